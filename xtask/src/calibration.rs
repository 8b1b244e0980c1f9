//! `cargo xtask calibration`

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use depmeter::{
    AdaptiveRdc, Column, Error, Measure, Null, PairMeasure, Permutations, Question, Sample,
    Significance,
};
use depmeter_measure::Random;
use rayon::prelude::*;

use crate::chart::{self, Panel};
use crate::output::{Output, Table, progress};
use crate::trial::{mean, seed_of};

/// Each level, with the multiple of it that the false positives may reach.
const LEVELS: [(f64, f64); 3] = [(0.05, 1.2), (0.01, 1.3), (0.001, 2.0)];

/// A cell fails beyond this many standard errors. With 2,000 cells, a smaller one would fail by
/// chance.
const STANDARD_ERRORS: f64 = 4.0;

const KINDS: [&str; 5] = ["continuous", "five-level", "2%-ones", "90%-zeros", "30-category"];

/// How the columns are split between two sides. Without a split they are a set.
const FORMS: [(&str, usize, Option<usize>); 5] = [
    ("pair", 2, Some(1)),
    ("2 against 1", 3, Some(2)),
    ("3 against 2", 5, Some(3)),
    ("set of 3", 3, None),
    ("set of 5", 5, None),
];

#[derive(clap::Args)]
pub(crate) struct Calibration {
    /// The measures, comma separated
    #[arg(
        long,
        value_delimiter = ',',
        value_name = "NAMES",
        default_value = "ardc,rdc,pearson,spearman,kendall,cca,xi,mwp,ksp"
    )]
    measures: Vec<String>,
    /// The numbers of rows
    #[arg(
        long,
        value_delimiter = ',',
        value_name = "N",
        default_value = "20,50,200,1000,10000,100000"
    )]
    rows: Vec<usize>,
    /// Seconds of one core, roughly, for each cell; that sets its number of samples
    #[arg(long, value_name = "SECONDS", default_value_t = 0.12)]
    effort: f64,
}

struct Cell<'m> {
    measure: &'m Measure,
    form: (&'static str, usize, Option<usize>),
    kinds: [usize; 2],
    rows: usize,
}

impl Calibration {
    pub(crate) fn run(self, output: &Output, seed: u64) -> Result<()> {
        ensure!(self.rows.iter().all(|&rows| rows >= 10), "--rows must be 10 or more");
        let measures =
            self.measures.iter().map(|name| name.parse()).collect::<Result<Vec<Measure>, _>>()?;
        let mut cells = Table::new(
            &["measure", "form", "x", "y", "n", "samples", "by_formula"],
            LEVELS.map(|level| format!("rate_{}", level.0)),
        );
        let mut summary = Table::new(
            &["measure", "form", "samples", "by formula"],
            [
                "worst at 0.05",
                "worst at 0.01",
                "worst at 0.001",
                "continuous at 0.05",
                "cells over the limit",
            ],
        );
        let (bar, mut panels) = (progress("calibration", measures.len() * FORMS.len()), Vec::new());
        for (measure, form) in measures.iter().flat_map(|measure| FORMS.map(|form| (measure, form)))
        {
            let mut results = Vec::new();
            for kinds in (0..KINDS.len())
                .flat_map(|x| (0..KINDS.len()).map(move |y| [x, y]))
                .filter(|&[x, y]| x <= y || form.2 > Some(1) || measure.about().name == "xi")
            {
                for &rows in &self.rows {
                    let cell = Cell { measure, form, kinds, rows };
                    let Some(rates) = cell.rates(self.effort, seed)? else { continue };
                    let keys = [
                        &measure.to_string(),
                        form.0,
                        KINDS[kinds[0]],
                        KINDS[kinds[1]],
                        &rows.to_string(),
                        &rates.samples.to_string(),
                        &rates.by_formula.to_string(),
                    ];
                    cells.push(
                        &keys,
                        rates
                            .rejected
                            .map(|count| format!("{:.5}", count as f64 / rates.samples as f64)),
                    );
                    results.push((cell, rates));
                }
            }
            if !results.is_empty() {
                summarise(&mut summary, &results);
                panels.extend(
                    Some(panel(&results))
                        .filter(|_| form.0 == "pair" || measure.about().name == "ardc"),
                );
            }
            bar.inc(1);
        }
        drop(bar);
        output.csv("calibration", &cells)?;
        output.figure("calibration", &chart::grid(&panels, 4))?;
        let about = "False positives on independent columns, for every pairing of continuous, five-level, 2%-ones, 90%-zeros and 30-category columns. \
            The worst rate is that of the cell which is highest once two standard errors are taken off.";
        output.markdown(
            "calibration",
            &[
                "# Calibration".to_owned(),
                about.to_owned(),
                summary.markdown(),
                "## The score of ardc".to_owned(),
                scores(seed)?.markdown(),
            ],
        )
    }
}

#[derive(Default)]
struct Rates {
    samples: usize,
    by_formula: usize,
    rejected: [usize; LEVELS.len()],
}

impl Rates {
    fn rate(&self, level: usize) -> f64 {
        self.rejected[level] as f64 / self.samples as f64
    }

    /// The rate less so many standard errors, on the root scale, where small counts are near
    /// normal.
    fn lower(&self, level: usize, errors: f64) -> f64 {
        ((self.rejected[level] as f64).sqrt() - errors / 2.0).max(0.0).powi(2) / self.samples as f64
    }
}

impl Cell<'_> {
    /// Independent sides. The columns of one side depend on each other, as real ones do.
    fn draw(&self, seed: u64) -> Result<Question<'static>, Error> {
        let (mut random, (_, width, split)) = (Random::new(seed, "columns", 0), self.form);
        let mut before: Vec<f64> = Vec::new();
        let columns = (0..width).map(|index| {
            let is_linked = split.is_some_and(|split| index != 0 && index != split);
            before = (0..self.rows)
                .map(|row| {
                    if is_linked && random.uniform() < 0.3 { before[row] } else { random.uniform() }
                })
                .collect();
            let shaped = |shape: fn(f64) -> f64| {
                Column::floats("x", before.iter().map(|&u| shape(u)).collect::<Vec<_>>())
            };
            match self.kinds[split.map_or(index % 2, |split| usize::from(index >= split))] {
                0 => shaped(|u| u),
                1 => shaped(|u| (5.0 * u).floor()),
                2 => shaped(|u| f64::from(u > 0.98)),
                3 => shaped(|u| -(10.0 * (1.0 - u)).ln().min(0.0)),
                _ => Column::categories(
                    "x",
                    before.iter().map(|u| (30.0 * u) as u32).collect::<Vec<_>>(),
                ),
            }
        });
        let (sample, all) =
            (Sample::new(columns.collect::<Result<Vec<_>, _>>()?)?, (0..width).collect::<Vec<_>>());
        Ok(match split {
            Some(split) => {
                Question::Between(sample.select(&all[..split])?, sample.select(&all[split..])?)
            }
            None => Question::Among(sample),
        })
    }

    /// `None` if the measure does not take such columns, or the effort does not reach to ten tests.
    fn rates(&self, effort: f64, seed: u64) -> Result<Option<Rates>> {
        let name = format!("{} {:?} {}", self.form.0, self.kinds, self.rows);
        if !self.draw(seed)?.suits(self.measure)
            || (self.measure.about().takes == depmeter::Takes::Set && self.form.2 > Some(1))
        {
            return Ok(None);
        }
        let work = self.measure.work(self.rows, self.form.1);
        if 10.0 * work > 1e9 * effort {
            return Ok(None);
        }
        let can_permute = 2000.0 * work <= 1e9 * effort;
        let (mut rates, mut spent, mut drawn) = (Rates::default(), 0.0, 0);
        // Batches run until the estimated work, not the clock, passes the effort, so results
        // repeat.
        while spent < 1e9 * effort {
            let batch = (drawn / 4).max(8);
            let tests = (drawn..drawn + batch).into_par_iter().map(|index| {
                let seed = seed_of(seed, &name, index);
                let question = self.draw(seed)?;
                let permutations = Significance::Automatic(Permutations::default().seed(seed));
                let report = question
                    .report(
                        self.measure,
                        if can_permute { permutations } else { Significance::Formula },
                    )
                    .ok();
                let scores = report.as_ref().map_or(1, |report| {
                    if let Some(Null::Permutations(count)) = report.null { count } else { 1 }
                });
                Ok((report, scores as f64 * work + 30.0 * ((self.rows + 30) * self.form.1) as f64))
            });
            for (report, work) in tests.collect::<Result<Vec<_>, Error>>()? {
                spent += work;
                let Some((p_value, null)) =
                    report.and_then(|report| report.p_value.zip(report.null))
                else {
                    continue;
                };
                rates.samples += 1;
                rates.by_formula += usize::from(!matches!(null, Null::Permutations(_)));
                rates
                    .rejected
                    .iter_mut()
                    .zip(LEVELS)
                    .for_each(|(count, level)| *count += usize::from(p_value <= level.0));
            }
            drawn += batch;
            if rates.samples == 0 && drawn * self.rows > 4000 {
                break;
            }
        }
        Ok((rates.samples > 0).then_some(rates))
    }
}

fn summarise(table: &mut Table, results: &[(Cell<'_>, Rates)]) {
    let all = || results.iter().map(|result| &result.1);
    let samples: usize = all().map(|rates| rates.samples).sum();
    let worst = |level: usize| {
        all()
            .max_by(|a, b| a.lower(level, 2.0).total_cmp(&b.lower(level, 2.0)))
            .map_or(0.0, |rates| rates.rate(level))
    };
    let continuous =
        || results.iter().filter(|result| result.0.kinds == [0, 0]).map(|result| &result.1);
    let pooled = continuous().map(|rates| rates.rejected[0]).sum::<usize>() as f64
        / continuous().map(|rates| rates.samples).sum::<usize>() as f64;
    let failed = all().filter(|rates| {
        LEVELS
            .iter()
            .enumerate()
            .any(|(index, (level, room))| rates.lower(index, STANDARD_ERRORS) > level * room)
    });
    let formula = format!(
        "{:.0}%",
        100.0 * all().map(|rates| rates.by_formula).sum::<usize>() as f64 / samples as f64
    );
    let keys = [
        results[0].0.measure.to_string(),
        results[0].0.form.0.to_owned(),
        samples.to_string(),
        formula,
    ];
    table.push(
        &keys,
        [worst(0), worst(1), worst(2), pooled]
            .map(|rate| format!("{rate:.4}"))
            .into_iter()
            .chain([format!("{} of {}", failed.count(), results.len())]),
    );
}

/// The rate at 0.05 where both sides are of one kind, for the cells with enough samples to show it.
fn panel(results: &[(Cell<'_>, Rates)]) -> Panel {
    let curve = |kind: usize| {
        results
            .iter()
            .filter(move |(cell, rates)| cell.kinds == [kind; 2] && rates.samples >= 500)
            .map(|(cell, rates)| (cell.rows as f64, rates.rate(0)))
    };
    let curves =
        (0..KINDS.len()).map(|kind| (KINDS[kind].to_owned(), curve(kind).collect())).collect();
    let mut panel = Panel::new(
        format!("{}, {}", results[0].0.measure, results[0].0.form.0),
        ("rows", true),
        ("rejected at 0.05", false),
        curves,
    );
    panel.scales[1] = depmeter_figure::Scale::linear(0.0, 0.1);
    panel
}

/// What the score is, where it is known what it should be.
fn scores(seed: u64) -> Result<Table> {
    let score =
        |rows: usize, samples: usize, point: &(dyn Fn(&mut Random) -> (f64, f64) + Sync)| {
            let scores = (0..samples as u64).into_par_iter().map(|sample| {
                let mut random = Random::new(seed, "scores", sample);
                let (x, y): (Vec<f64>, Vec<f64>) = (0..rows).map(|_| point(&mut random)).unzip();
                AdaptiveRdc.score(&x, &y)
            });
            Ok::<_, Error>([
                rows.to_string(),
                format!("{:.3}", mean(scores.collect::<Result<Vec<_>, _>>()?)),
            ])
        };
    let mut table = Table::new(&["data"], ["rows", "mean score"]);
    for rows in [20, 50, 1000] {
        table.push(
            &["independent"],
            score(rows, 2000, &|random| (random.uniform(), random.uniform()))?,
        );
    }
    for rho in [0.2, 0.4, 0.6, 0.8, 0.95_f64] {
        let normal = |random: &mut Random| {
            let x = random.normal();
            (x, rho * x + (1.0 - rho * rho).sqrt() * random.normal())
        };
        table.push(&[format!("normal, ρ = {rho}")], score(10_000, 50, &normal)?);
    }
    for turns in [2.0, 4.0, 8.0, 16.0] {
        table.push(
            &[format!("sin {turns}πx")],
            score(1000, 50, &|random| {
                let x = random.uniform();
                (x, (turns * PI * x).sin())
            })?,
        );
    }
    Ok(table)
}
