//! The tables and figures of a power study.

use anyhow::Result;
use depmeter_report::{Figure, shaded};

use super::FULL_SAMPLES;
use super::study::{Paper, Powers, TOP_LEVEL};
use crate::chart::{self, Panel};
use crate::output::{Output, Table, optional};
use crate::trial::mean;

pub(super) fn write(output: &Output, paper: Paper, results: &[Powers]) -> Result<()> {
    let name = format!("{}-power", paper.name());
    output.csv(&name, &cells(paper, results))?;
    let mut blocks = vec![
        format!("# Power on the {} patterns", paper.name()),
        format!(
            "Mean power over the noise levels, at {} rows. Published figures are in brackets.",
            paper.rows()
        ),
    ];
    for powers in results {
        let dims = powers.study.dims;
        blocks.extend([format!("## {dims} columns"), summary(powers).markdown()]);
        if powers.study.measures.iter().any(|measure| measure.1 < FULL_SAMPLES) {
            blocks.push(format!(
                "Reduced from the papers' {FULL_SAMPLES} samples a cell; `--full` restores \
                 them, and every measure."
            ));
        }
        match paper {
            Paper::Mcde => output.figure(&format!("{name}-{dims}"), &heat_maps(powers))?,
            _ => output.figure(&name, &curves(powers)?)?,
        }
    }
    output.markdown(&name, &blocks)
}

impl Powers {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.study.measures.iter().map(|measure| measure.0.as_str())
    }

    fn curve(&self, pattern: usize, measure: usize) -> impl Iterator<Item = f64> {
        self.cells[pattern].iter().map(move |cell| cell[measure])
    }
}

fn cells(paper: Paper, results: &[Powers]) -> Table {
    let mut names: Vec<&str> = Vec::new();
    for name in results.iter().rev().flat_map(Powers::names) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let first_key = usize::from(paper != Paper::Mcde);
    let mut table = Table::new(&["dims", "pattern", "level"][first_key..], &names);
    for powers in results {
        for (pattern, cells) in paper.patterns().iter().zip(&powers.cells) {
            for (level, cell) in paper.levels().zip(cells) {
                let keys =
                    [powers.study.dims.to_string(), pattern.name().to_owned(), level.to_string()];
                let power = |&name: &&str| {
                    let index = powers.names().position(|own| own == name);
                    optional(index.map(|index| cell[index]))
                };
                table.push(&keys[first_key..], names.iter().map(power));
            }
        }
    }
    table
}

/// The published mean power of a measure on a pattern, or on all of them.
fn published(powers: &Powers, pattern: Option<&str>, measure: &str) -> Option<f64> {
    let (text, prefix) = match powers.study.paper {
        Paper::Rdc => (include_str!("../../published/rdc-paper-power.csv"), String::new()),
        Paper::Mcde => (
            include_str!("../../published/mcde-paper-power.csv"),
            format!("{},", powers.study.dims),
        ),
        Paper::Other => return None,
    };
    let prefix = prefix + &pattern.map_or(String::new(), |pattern| format!("{pattern},"));
    let column = text.lines().next()?.split(',').position(|name| name == measure)?;
    let lines = text.lines().skip(1).filter(|line| line.starts_with(&prefix));
    Some(mean(lines.filter_map(|line| line.split(',').nth(column)?.parse().ok())))
        .filter(|mean| mean.is_finite())
}

fn summary(powers: &Powers) -> Table {
    let patterns = powers.study.paper.patterns();
    let beside = |ours: f64, theirs: Option<f64>| {
        theirs.map_or(format!("{ours:.2}"), |theirs| format!("{ours:.2} ({theirs:.2})"))
    };
    let ours = |pattern: usize, measure: usize| mean(powers.curve(pattern, measure));
    let mut table = Table::new(&["pattern"], powers.names());
    for (index, pattern) in patterns.iter().enumerate() {
        table.push(
            &[pattern.name()],
            powers.names().enumerate().map(|(measure, name)| {
                beside(ours(index, measure), published(powers, Some(pattern.name()), name))
            }),
        );
    }
    let overall = |(measure, name)| {
        beside(
            mean((0..patterns.len()).map(|pattern| ours(pattern, measure))),
            published(powers, None, name),
        )
    };
    table.push(&["mean"], powers.names().enumerate().map(overall));
    let gaps = powers.names().enumerate().map(|(measure, name)| {
        let gaps = patterns.iter().enumerate().filter_map(|(index, pattern)| {
            Some((ours(index, measure) - published(powers, Some(pattern.name()), name)?).abs())
        });
        gaps.reduce(f64::max).map_or(String::new(), |gap| format!("{gap:.3}"))
    });
    let gaps: Vec<String> = gaps.collect();
    if gaps.iter().any(|gap| !gap.is_empty()) {
        table.push(&["largest gap"], gaps);
    }
    table.push(&["samples a cell"], powers.study.measures.iter().map(|measure| measure.1));
    table
}

fn curves(powers: &Powers) -> Result<Figure> {
    let paper = powers.study.paper;
    let panels = paper.patterns().iter().enumerate().map(|(index, pattern)| {
        let curve = |measure| {
            paper.levels().map(|level| level as f64).zip(powers.curve(index, measure)).collect()
        };
        let curves = powers
            .names()
            .enumerate()
            .map(|(measure, name)| (name.to_owned(), curve(measure)))
            .collect();
        let (shape, top) = (chart::points(&pattern.sample(400, 2, 0.01, 0)?), TOP_LEVEL as f64);
        Ok(Panel {
            // The room on the right keeps the shape clear of the curves.
            limits: [Some([0.0, 1.3 * top]), Some([0.0, 1.02])],
            dots: chart::fitted(&shape, [1.04 * top, 1.28 * top], [0.76, 0.99]),
            ..Panel::new(pattern.name(), ("noise level", false), ("power", false), curves)
        })
    });
    Ok(chart::grid(&panels.collect::<Result<Vec<_>>>()?, 4))
}

fn heat_maps(powers: &Powers) -> Figure {
    let patterns = powers.study.paper.patterns();
    let panel = |(measure, name): (usize, &str)| {
        let row = |pattern: usize| powers.curve(pattern, measure).collect();
        let labels = patterns.iter().rev().map(|pattern| pattern.name().to_owned()).collect();
        let levels = (0..=TOP_LEVEL)
            .map(|level| if level % 10 == 0 { level.to_string() } else { String::new() });
        shaded((0..patterns.len()).rev().map(row).collect(), 1.0).with(|layout| {
            layout
                .with_title(format!("Power of {name}, {} columns", powers.study.dims))
                .with_x_label("noise level")
                .with_x_categories(levels.collect())
                .with_y_categories(labels)
        })
    };
    Figure::grid(powers.names().enumerate().map(panel).collect(), 3, [460.0, 290.0])
}
