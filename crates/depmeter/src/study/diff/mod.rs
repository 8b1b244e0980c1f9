//! What has changed from one table to another.
//!
//! 1. [`stack`] matches the columns by name, and puts the rows of the new table below those of the old.
//! 2. [`comparison`] finds how the rows of that table relate, and tests its two parts against each other.
//! 3. [`distribution`] sizes and words what a column has done.

mod comparison;
mod distribution;
mod join;
mod stack;

use depmeter_measure::{DEFAULT_SEED, Progress, Report};
use depmeter_sample::{Error, Series};
use depmeter_stattests::{FalseDiscovery, QValues};
use depmeter_table::{Names, Table};

use super::{Scope, Study};
use crate::{Findings, Remark, Verdict};
use comparison::Comparison;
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
    /// For a link, the pair in the old table and in the new.
    links: [Option<Report>; 2],
}

impl Change {
    /// That of its column, or the two of its link.
    fn names(&self, all: &[String]) -> Vec<String> {
        [self.x].into_iter().chain(self.y).map(|place| all[place].clone()).collect()
    }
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
    Ok(Diff::new(old, new, scope, options)?.findings)
}

/// The findings of [`diff`], with the rows that were compared.
pub struct Diff<'d> {
    /// As [`diff`] gives them.
    pub findings: Findings,
    /// For each of their rows that is a link, the score of the pair in the old table and in the new.
    pub links: Vec<[Option<Report>; 2]>,
    comparison: Option<Comparison<'d>>,
}

impl<'d> Diff<'d> {
    /// Compares two tables.
    ///
    /// # Errors
    ///
    /// Those of [`diff`].
    pub fn new(
        old: &Table<'_>,
        new: &Table<'_>,
        scope: &Scope,
        options: &DiffOptions<'d>,
    ) -> Result<Self, Error> {
        let limit = options.fail_above.unwrap_or(0.0);
        Error::check_setting(limit >= 0.0, "the size above which to fail", "at least 0", limit)?;
        if scope.target.or(scope.by).is_some()
            || !scope.given.is_empty()
            || !scope.against.is_empty()
        {
            return Err(Error::table(
                "two tables are compared with no target, given columns or segments",
            ));
        }
        let Stack { table, scope, roles, mut changes, mut remarks } = Stack::new(old, new, scope)?;
        let (mut comparison, mut outcomes) = (None, Vec::new());
        if !scope.columns.is_empty() {
            let mut study = Study::new(table, &scope)?.seed(options.seed);
            study.progress = options.progress;
            remarks.extend(study.remarks.iter().cloned());
            let comparison = comparison.insert(Comparison::new(study, old.rows, &roles)?);
            remarks.extend(comparison.remark_on_clock());
            outcomes = comparison.tests()?;
        }
        let untested = outcomes.iter().filter(|outcome| outcome.is_none()).count();
        let mut tested = Vec::from_iter(outcomes.into_iter().flatten());
        let comparisons = changes.len() + tested.len();
        if comparisons == 0 && (untested > 0 || remarks.iter().any(Remark::sets_aside)) {
            return Err(Error::table(
                "the tables have too few rows or no usable column to compare",
            ));
        }

        let mut tests = FalseDiscovery::new(comparisons as u64);
        tests.extend(changes.iter().map(|change| change.p_value));
        tests.extend(tested.iter().map(|test| test.p_value));
        let q_values = tests.q_values(0);
        tested.retain(|test| q_values.of(test.p_value) <= RATE);
        if let Some(comparison) = &comparison {
            changes.extend(comparison.described(&tested)?);
        }
        let names = Vec::from_iter(stack::names(old, new).into_iter().map(str::to_owned));
        changes.sort_by(|a, b| {
            let by_name = || a.names(&names).cmp(&b.names(&names));
            b.size.total_cmp(&a.size).then(a.p_value.total_cmp(&b.p_value)).then_with(by_name)
        });
        remarks.push(Remark::Verdict(Verdict {
            changes: changes.len(),
            comparisons,
            untested,
            largest: changes.first().map_or(0.0, |worst| worst.size),
            worst: changes.first().map(|worst| worst.names(&names)).unwrap_or_default(),
            fail_above: options.fail_above,
        }));
        let mut findings = Findings { names, remarks, ..Findings::default() };
        add_rows(&mut findings, &changes, &q_values);
        Ok(Self {
            findings,
            links: changes.iter().map(|change| change.links).collect(),
            comparison,
        })
    }

    /// Lets go of the rows.
    pub fn into_findings(self) -> Findings {
        self.findings
    }

    /// The column that says for each row whether it is `old` or `new`, if any values were compared.
    pub fn tables(&self) -> Option<&Series<'d>> {
        self.comparison.as_ref()?.tables()
    }

    /// The values of both tables in the column at this place among the [`diff_names`], if they were compared.
    pub fn values(&self, place: usize) -> Option<&Series<'d>> {
        self.comparison.as_ref()?.series(Role::Values(place))
    }

    /// The column that is 1 where that one has a gap, if those were compared.
    pub fn gaps(&self, place: usize) -> Option<&Series<'d>> {
        self.comparison.as_ref()?.series(Role::Gaps(place))
    }
}

fn add_rows(findings: &mut Findings, changes: &[Change], q_values: &QValues) {
    findings.total = changes.len() as u64;
    findings.add_sets("x", "", changes.iter().map(|change| vec![change.x]));
    findings.add_sets("y", "", changes.iter().map(|change| Vec::from_iter(change.y)));
    findings.add_text("change", changes.iter().map(|change| change.kind));
    findings.add_numbers("difference", changes.iter().map(|change| change.size));
    findings.add_numbers("p_value", changes.iter().map(|change| change.p_value));
    findings.add_numbers("q_value", changes.iter().map(|change| q_values.of(change.p_value)));
    findings.add_text("note", changes.iter().map(|change| &change.note));
}
