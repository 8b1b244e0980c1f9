//! What has changed from one table to another.
//!
//! 1. [`stack`] matches the columns by name, and puts the rows of the new table below those of the old.
//! 2. A study of that table finds how its rows relate, and takes the two parts as segments.
//! 3. Each column, its gaps and each pair are tested. [`distribution`] sizes and words what a column has done.

mod distribution;
mod stack;

use depmeter_analysis::{Difference, test_shift};
use depmeter_measure::{DEFAULT_SEED, Progress, Query, Significance, Tester};
use depmeter_rdc::AdaptiveRdc;
use depmeter_sample::{Error, Frame, Series};
use depmeter_stattests::FalseDiscovery;
use depmeter_table::{Names, Table};
use itertools::Itertools;
use rayon::prelude::*;

use super::segments::check_pair_count;
use super::{Scope, Study};
use crate::{Findings, Remark, Verdict};
use distribution::Distributions;
use stack::{Role, Stack};

/// The false discovery rate of the list.
const RATE: f64 = 0.05;

/// How [`diff`] runs and judges.
#[derive(Clone, Copy)]
pub struct DiffOptions<'p> {
    /// The [`Verdict`] fails if a change is larger than this.
    pub fail_above: Option<f64>,
    /// The seed of the comparison of links.
    pub seed: u64,
    /// A callback that follows the work and can cancel it.
    pub progress: Option<Progress<'p>>,
}

impl Default for DiffOptions<'_> {
    fn default() -> Self {
        Self { fail_above: None, seed: DEFAULT_SEED, progress: None }
    }
}

/// One row of the list.
struct Change {
    /// The places among the [`diff_names`] of a column or a pair.
    x: usize,
    y: Option<usize>,
    kind: &'static str,
    size: f64,
    /// It is 0 for what chance has no part in.
    p_value: f64,
    note: String,
}

/// What a test compares, as columns of the study's frame.
#[derive(Clone, Copy)]
enum Subject {
    Column(usize),
    Link([usize; 2]),
}

struct Tested {
    subject: Subject,
    p_value: f64,
    /// That of a link. A column is sized only if it has changed.
    size: f64,
}

/// The names to which the [`Scope`] of a [`diff`] refers: those of the old table, and then those that only the new has.
pub fn diff_names<'t>(old: &'t Table<'_>, new: &'t Table<'_>) -> Names<'t> {
    stack::names(old, new).into_iter().collect()
}

/// Lists what has changed between two tables, the largest change first. The fields are
/// `x, y, change, difference, p_value, q_value, note`, and the last remark is the [`Verdict`].
///
/// A `change` is `absent`, `retyped`, `constant`, `relabelled`, `distribution`, `gaps` or `link`. Only the discoveries
/// at a false discovery rate of 0.05 are listed.
///
/// ```
/// use depmeter::table::Reader;
/// use depmeter::{DiffOptions, Scope, diff};
///
/// let table = |sign: f64| {
///     let line = |row: u32| {
///         let [x, noise] = [1.0, 2.3].map(|pace| (pace * f64::from(row * row)).sin());
///         format!("{x},{}\n", sign * x + noise)
///     };
///     Reader::default().read(format!("x,y\n{}", String::from_iter((0..300).map(line))).as_bytes())
/// };
/// let changes = diff(&table(1.0)?, &table(-1.0)?, &Scope::default(), &DiffOptions::default())?;
/// assert_eq!((changes.rows(), changes.text("change", 0)), (1, Some("link")));
/// # Ok::<(), depmeter::Error>(())
/// ```
///
/// # Errors
///
/// If the scope has a target, given columns or segments, or says how the rows relate by a column that the tables do
/// not share; if a name repeats; if nothing can be compared; past 200,000 pairs; or on cancellation.
pub fn diff(
    old: &Table<'_>,
    new: &Table<'_>,
    scope: &Scope,
    options: &DiffOptions<'_>,
) -> Result<Findings, Error> {
    let limit = options.fail_above.unwrap_or(0.0);
    Error::check_setting(limit >= 0.0, "the size above which to fail", "at least 0", limit)?;
    if scope.target.or(scope.by).is_some() || !scope.given.is_empty() || !scope.against.is_empty() {
        return Err(Error::table(
            "two tables are compared with no target, given columns or segments",
        ));
    }
    let Stack { table, scope, roles, mut changes, mut remarks } = Stack::new(old, new, scope)?;
    let (mut tests, mut untested) = (FalseDiscovery::new(0), 0);
    let (mut study, mut tested) = (None, Vec::new());
    if !scope.columns.is_empty() {
        let mut stacked = Study::new(table, &scope)?.seed(options.seed);
        stacked.progress = options.progress;
        remarks.extend(stacked.remarks.iter().cloned());
        let comparison = Comparison::new(stacked, old.rows, &roles)?;
        remarks.extend(comparison.remark_on_clock());
        let all = comparison.tests()?;
        untested = all.iter().filter(|test| test.is_none()).count();
        tested.extend(all.into_iter().flatten());
        study = Some(comparison);
    }
    let comparisons = changes.len() + tested.len();
    if comparisons == 0 && (untested > 0 || remarks.iter().any(Remark::sets_aside)) {
        return Err(Error::table("the tables have too few rows or no usable column to compare"));
    }

    tests.extend(changes.iter().map(|change| change.p_value));
    tests.extend(tested.iter().map(|test| test.p_value));
    let q_values = tests.q_values(0);
    tested.retain(|test| q_values.of(test.p_value) <= RATE);
    if let Some(comparison) = study {
        changes.extend(comparison.described(&tested)?);
    }
    let names = Vec::from_iter(stack::names(old, new).into_iter().map(str::to_owned));
    changes.sort_by(|a, b| {
        let name =
            |change: &Change| [Some(change.x), change.y].map(|end| end.map(|end| &names[end]));
        b.size.total_cmp(&a.size).then(a.p_value.total_cmp(&b.p_value)).then(name(a).cmp(&name(b)))
    });

    let worst = changes.first();
    remarks.push(Remark::Verdict(Verdict {
        changes: changes.len(),
        comparisons,
        untested,
        largest: worst.map_or(0.0, |worst| worst.size),
        worst: worst
            .into_iter()
            .flat_map(|worst| [Some(worst.x), worst.y])
            .flatten()
            .map(|end| names[end].clone())
            .collect(),
        fail_above: options.fail_above,
    }));
    let mut findings =
        Findings { names, remarks, total: changes.len() as u64, ..Findings::default() };
    findings.add_sets("x", "", changes.iter().map(|change| vec![change.x]));
    findings.add_sets("y", "", changes.iter().map(|change| Vec::from_iter(change.y)));
    findings.add_text("change", changes.iter().map(|change| change.kind));
    findings.add_numbers("difference", changes.iter().map(|change| change.size));
    findings.add_numbers("p_value", changes.iter().map(|change| change.p_value));
    findings.add_numbers("q_value", changes.iter().map(|change| q_values.of(change.p_value)));
    findings.add_text("note", changes.iter().map(|change| &change.note));
    Ok(findings)
}

/// The study of the stacked tables.
struct Comparison<'c> {
    study: Study<'c>,
    /// Its columns, and last the one that is 1 in the new rows.
    frame: Frame<'c>,
    /// That of each of its columns.
    roles: Vec<Role>,
    /// The columns that are times and have only moved on.
    clocks: Vec<usize>,
}

impl<'c> Comparison<'c> {
    fn new(mut study: Study<'c>, old_rows: usize, roles: &[Role]) -> Result<Self, Error> {
        let order = study.related.order.as_deref();
        let is_new = |row: usize| order.map_or(row, |order| order[row] as usize) >= old_rows;
        let parts =
            Series::categories("table", (0..study.rows()).map(|row| Some(is_new(row).into())))?;
        let parts = parts.with_labels(vec!["old".to_owned(), "new".to_owned()]);
        let frame = shift_frame(&study, &parts)?;
        let roles = Vec::from_iter(study.places.iter().map(|&place| roles[place]));
        let has_moved_on = |&column: &usize| {
            let series = &study.series[column];
            study.related.clock.contains(&study.places[column])
                || series.is_time() && Distributions::new(series, &parts).is_later()
        };
        let clocks = (0..roles.len()).filter(has_moved_on).collect();
        study.by = Some(parts);
        Ok(Self { study, frame, roles, clocks })
    }

    fn remark_on_clock(&self) -> Option<Remark> {
        let names = self.clocks.iter().map(|&clock| self.study.series[clock].name().to_owned());
        (!self.clocks.is_empty()).then(|| Remark::ClockNotCompared(names.collect()))
    }

    /// Those of each column and of each pair, where there is one.
    fn tests(&self) -> Result<Vec<Option<Tested>>, Error> {
        let parts = self.roles.len();
        let columns = Vec::from_iter((0..parts).filter(|column| !self.clocks.contains(column)));
        let linked =
            columns.iter().filter(|&&column| matches!(self.roles[column], Role::Values(_)));
        check_pair_count(linked.clone().count() as u64, false)?;
        let pairs = Vec::from_iter(linked.tuple_combinations().map(|(&x, &y)| [x, y]));

        let of_column = |&column: &usize| {
            let p_value = Error::split(test_shift(&AdaptiveRdc, &self.frame, column, parts))?.ok();
            Ok(p_value.map(|p_value| Tested {
                subject: Subject::Column(column),
                p_value,
                size: 0.0,
            }))
        };
        let mut all = columns.par_iter().map(of_column).collect::<Result<Vec<_>, Error>>()?;
        if !pairs.is_empty() {
            for (&pair, difference) in pairs.iter().zip(self.study.differences(&pairs)?) {
                all.push(difference.ok().map(|Difference { size, p_value, .. }| Tested {
                    subject: Subject::Link(pair),
                    // A change that has no size is none.
                    p_value: if size > 0.0 { p_value } else { 1.0 },
                    size,
                }));
            }
        }
        Ok(all)
    }

    fn described(&self, discoveries: &[Tested]) -> Result<Vec<Change>, Error> {
        let mut frames = Vec::new();
        for (_, part) in self.study.segments()? {
            frames.push(part.frame_of_any_width()?.unrelated());
        }
        let testers =
            frames.iter().map(|frame| Tester::new(&AdaptiveRdc, frame, Significance::Skip));
        let testers = testers.collect::<Result<Vec<_>, _>>()?;
        let describe = |&Tested { subject, p_value, size }: &Tested| match subject {
            Subject::Column(column) => {
                let all = self.frame.series();
                let both = Distributions::new(&all[column], &all[self.roles.len()]);
                both.change(self.roles[column], p_value)
            }
            Subject::Link(pair) => {
                let [x, y] = pair.map(|column| self.roles[column].place());
                let [before, now] = [0, 1].map(|part| link_in_words(&testers[part], pair));
                let note = format!("score {now}, was {before}");
                Change { x, y: Some(y), kind: "link", size, p_value, note }
            }
        };
        Ok(discoveries.par_iter().map(describe).collect())
    }
}

/// The columns of a study, and last the parts. Those may follow the times or the units as any column does, so these count
/// even where they change the test of no pair.
fn shift_frame<'s>(study: &Study<'s>, parts: &Series<'static>) -> Result<Frame<'s>, Error> {
    let mut related = study.related.clone();
    if related.structure.are_independent() {
        related.structure = related.layout.clone();
        related = related.followed_by_all();
    }
    let follows = |(series, &place): (&Series<'s>, &usize)| {
        series.clone().with_autocorrelation(related.autocorrelations[place])
    };
    let columns = study.series.iter().zip(&study.places).map(follows);
    Frame::new(columns.chain([parts.clone()]))?.structured(related.structure)
}

/// Such as "0.85 (u)".
fn link_in_words(tester: &Tester<'_, AdaptiveRdc>, pair: [usize; 2]) -> String {
    let Ok(report) = tester.answer(Query::Among(&pair)) else { return "undefined".to_owned() };
    let shape = report.detail.shape.map(|shape| format!(" ({shape})"));
    format!("{:.2}{}", report.score, shape.unwrap_or_default())
}
