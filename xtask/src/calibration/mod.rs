//! `cargo xtask calibration`

mod cell;
mod rows;
mod scores;

use anyhow::{Result, ensure};
use depmeter::Measure;

use crate::cargo;
use crate::chart::{self, Panel};
use crate::output::{Output, Table, progress};
use cell::{Cell, Rates};

/// Each level, with the multiple of it that the false positives may reach.
const LEVELS: [(f64, f64); 3] = [(0.05, 1.2), (0.01, 1.3), (0.001, 2.0)];

/// A cell fails beyond this many standard errors. With 2,000 cells, a smaller one would fail by
/// chance.
const STANDARD_ERRORS: f64 = 4.0;

/// A full cell has this many samples, which give a rate of 0.05 to within a tenth.
const FULL_CELL: usize = 2000;

const KINDS: [&str; 5] = ["continuous", "five-level", "2%-ones", "90%-zeros", "30-category"];

#[derive(Clone, Copy)]
struct Form {
    name: &'static str,
    width: usize,
    /// The columns of the first side. Without a split they are all one set.
    split: Option<usize>,
}

const FORMS: [Form; 5] = [
    Form { name: "pair", width: 2, split: Some(1) },
    Form { name: "2 against 1", width: 3, split: Some(2) },
    Form { name: "3 against 2", width: 5, split: Some(3) },
    Form { name: "set of 3", width: 3, split: None },
    Form { name: "set of 5", width: 5, split: None },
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
    /// Leave out the long Monte Carlo tests, which `cargo test` skips too
    #[arg(long)]
    no_tests: bool,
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
            ["at 0.05", "at 0.01", "at 0.001", "full cells", "their highest", "over the limit"],
        );
        let bar = progress("calibration", measures.len() * FORMS.len());
        let mut panels = Vec::new();
        for (measure, form) in measures.iter().flat_map(|measure| FORMS.map(|form| (measure, form)))
        {
            let mut results = Vec::new();
            for kinds in (0..KINDS.len())
                .flat_map(|x| (0..KINDS.len()).map(move |y| [x, y]))
                .filter(|&[x, y]| x <= y || form.split > Some(1) || measure.about().name == "xi")
            {
                for &rows in &self.rows {
                    let cell = Cell { measure, form, kinds, rows };
                    let Some(rates) = cell.rates(self.effort, seed)? else { continue };
                    let keys = [
                        &measure.to_string(),
                        form.name,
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
                        .filter(|_| form.name == "pair" || measure.about().name == "ardc"),
                );
            }
            bar.inc(1);
        }
        drop(bar);
        panels.retain(|panel: &Panel| panel.curves.iter().any(|curve| !curve.1.is_empty()));
        output.csv("calibration", &cells)?;
        output.figure("calibration", &chart::grid(&panels, 4))?;
        let about = "False positives on independent columns, for every pairing of continuous, \
                     five-level, 2%-ones, 90%-zeros and 30-category columns. The rates are \
                     pooled. A full cell has 2,000 samples or more, and its rate is that at 0.05.";
        output.markdown(
            "calibration",
            &[
                "# Calibration".to_owned(),
                about.to_owned(),
                summary.markdown(),
                "## Rows that are not independent".to_owned(),
                rows::table(self.effort, seed)?.markdown(),
                "## The score of ardc".to_owned(),
                scores::table(seed)?.markdown(),
            ],
        )?;
        if self.no_tests {
            return Ok(());
        }
        cargo::pass(cargo::test().args(["--tests", "--", "--ignored"]))
    }
}

fn summarise(table: &mut Table, results: &[(Cell<'_>, Rates)]) {
    let all = || results.iter().map(|(_, rates)| rates);
    let mut pooled = Rates::default();
    all().for_each(|rates| pooled.add(rates));
    let full = || all().filter(|rates| rates.samples >= FULL_CELL);
    let highest = full().map(|rates| rates.rate(0)).max_by(f64::total_cmp);
    let is_over = |rates: &&Rates| {
        let mut limits = LEVELS.iter().map(|(level, multiple)| level * multiple).enumerate();
        limits.any(|(level, limit)| rates.lower(level, STANDARD_ERRORS) > limit)
    };
    let (cell, _) = &results[0];
    let keys = [
        cell.measure.to_string(),
        cell.form.name.to_owned(),
        pooled.samples.to_string(),
        format!("{:.0}%", 100.0 * pooled.by_formula as f64 / pooled.samples as f64),
    ];
    let mut cells =
        Vec::from_iter((0..LEVELS.len()).map(|level| format!("{:.4}", pooled.rate(level))));
    cells.push(full().count().to_string());
    cells.push(highest.map(|rate| format!("{rate:.3}")).unwrap_or_default());
    cells.push(format!("{} of {}", all().filter(is_over).count(), results.len()));
    table.push(&keys, cells);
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
        format!("{}, {}", results[0].0.measure, results[0].0.form.name),
        ("rows", true),
        ("rejected at 0.05", false),
        curves,
    );
    panel.limits[1] = Some([0.0, 0.1]);
    panel
}
