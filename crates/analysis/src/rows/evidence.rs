//! The evidence that a column follows the structure of the rows.

use depmeter_features::adaptive::Basis;
use depmeter_measure::{Column, Rows, Series, Weights};
use depmeter_regress::nuisance::Strata;
use depmeter_sample::Stamps;
use depmeter_stattests::tails;

use super::key::Key;
use super::serial::{autocorrelation, centre, intraclass};

/// A cycle of the calendar is cut into at most this many phases.
const PHASES: f64 = 24.0;

/// The chance that any column of independent rows seems to have clear autocorrelation, and about the number of
/// tests of each.
const FALSE_ALARM: f64 = 0.012;
const TESTS_A_COLUMN: f64 = 8.0;

/// The evidence from which one column of a table clearly follows a structure.
#[derive(Clone, Copy)]
pub(super) struct Threshold {
    pub(super) p_value: f64,
    pub(super) z: f64,
}

impl Threshold {
    pub(super) fn among(columns: usize) -> Self {
        let p_value = FALSE_ALARM / TESTS_A_COLUMN / columns.max(1) as f64;
        Self { p_value, z: tails::normal_quantile(p_value) }
    }
}

/// Each is a normal z.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Evidence {
    /// That the rows of a group, or of a cell of the map, are alike.
    of_groups: f64,
    /// That rows which are near in time, or at one phase of a cycle, are.
    pub(super) of_time: f64,
}

impl Evidence {
    pub(super) fn strongest(self) -> f64 {
        self.of_groups.max(self.of_time)
    }
}

/// The rows that may be alike. They are worked out once, for all columns without gaps.
pub(super) struct Neighbours {
    structure: Rows,
    cells: Vec<Vec<u32>>,
    /// The groups of each partition, and the cells of the map.
    groups: Vec<Strata>,
    stamps: Option<Stamps>,
    /// The rows of one time: those of a stamp, or else those of a panel's units.
    of_one_time: Option<Strata>,
    /// A sharp cycle makes no row resemble the one before it.
    of_one_phase: Vec<Strata>,
}

impl Neighbours {
    /// Of this number of rows, with each one's cell of the map at several scales.
    pub(super) fn new(structure: Rows, cells: Vec<Vec<u32>>, rows: usize) -> Self {
        let strata = |codes: Vec<u32>| Strata::of_codes(codes, &Weights::equal(rows));
        let groups = structure.groups.iter().map(|codes| codes.to_vec()).chain(cells.clone());
        let stamps = Stamps::of(&structure);
        let of_one_time = match (&stamps, structure.times().filter(|_| structure.units().is_some()))
        {
            (Some(stamps), _) => Some(strata(stamps.codes().to_vec())),
            (None, times) => times.map(|times| Key::of_codes(times).strata()),
        };
        Self {
            groups: groups.map(strata).collect(),
            of_one_phase: phases(&structure).map(strata).collect(),
            structure,
            cells,
            stamps,
            of_one_time,
        }
    }

    /// Of a column whose rows stand in the order of the structure.
    pub(super) fn evidence(&self, series: &Series<'_>) -> Evidence {
        let Ok(complete) = series.complete() else { return Evidence::default() };
        if !series.has_gaps() {
            return self.of_complete(complete.column(0));
        }
        let keep = Vec::from_iter((0..series.rows()).map(|row| series.has(row)));
        let kept = |codes: &Vec<u32>| {
            Vec::from_iter(
                codes.iter().zip(&keep).filter_map(|(&code, &is_kept)| is_kept.then_some(code)),
            )
        };
        let own = Self::new(
            self.structure.filtered(&keep),
            self.cells.iter().map(kept).collect(),
            complete.rows(),
        );
        own.of_complete(complete.column(0))
    }

    fn of_complete(&self, column: &Column<'_>) -> Evidence {
        let mut evidence = Evidence::default();
        // Its level and its spread.
        for scores in scores(column, 2) {
            for groups in &self.groups {
                evidence.of_groups = evidence.of_groups.max(intraclass(&scores, groups));
            }
            for rows in self.of_one_time.iter().chain(&self.of_one_phase) {
                evidence.of_time = evidence.of_time.max(intraclass(&scores, rows));
            }
            let in_order = match self.stamps.as_ref().zip(self.of_one_time.as_ref()) {
                Some((stamps, strata)) => along(strata.means(&scores), stamps.structure()),
                None if self.structure.are_ordered() => along(scores, &self.structure),
                None => 0.0,
            };
            evidence.of_time = evidence.of_time.max(in_order);
        }
        evidence
    }
}

/// For each cycle of the calendar that goes round twice, the phase of each row.
fn phases(structure: &Rows) -> impl Iterator<Item = Vec<u32>> {
    let ticks = structure.times().unwrap_or_default();
    let span = ticks.iter().max().map_or(0.0, |&last| f64::from(last));
    let periods = structure.calendar().periods().map(|(_, period)| period);
    periods.filter(move |period| 2.0 * period <= span).map(|period| {
        let ticks_a_phase = (period / PHASES).max(1.0);
        ticks.iter().map(|&tick| (f64::from(tick) % period / ticks_a_phase) as u32).collect()
    })
}

/// The evidence of autocorrelation within each unit.
fn along(mut scores: Vec<f32>, structure: &Rows) -> f64 {
    let Some(units) = structure.units() else { return autocorrelation(&scores, false) };
    let mut rest = &mut scores[..];
    for unit in units.chunk_by(u32::eq) {
        centre(rest.split_off_mut(..unit.len()).unwrap_or_default());
    }
    autocorrelation(&scores, true)
}

/// The first features of a column, or as many contrasts of its commonest categories.
pub(super) fn scores(column: &Column<'_>, count: usize) -> Vec<Vec<f32>> {
    let ranking = column.ranking();
    match column.is_categorical() {
        true => Basis::with_categories(ranking.into(), count + 1).of_rows(ranking, count),
        false => Basis::shared(ranking.into()).of_rows(ranking, count),
    }
}
