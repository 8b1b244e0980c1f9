//! The evidence that a column follows the structure of the rows.

use depmeter_features::adaptive::Basis;
use depmeter_measure::{Column, Rows, Series, Weights};
use depmeter_regress::nuisance::Strata;
use depmeter_sample::Stamps;

use super::key::Key;
use super::serial::{autocorrelation, intraclass};

/// A cycle of the calendar is cut into at most this many phases.
const PHASES: f64 = 24.0;

/// Each is a normal z.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Evidence {
    /// That the rows of a unit are alike.
    pub(super) of_units: f64,
    /// That rows which are near in time, or at one phase of a cycle, are.
    pub(super) of_time: f64,
}

impl Evidence {
    /// Of a column whose rows stand in the order of the structure.
    pub(super) fn new(series: &Series<'_>, structure: &Rows) -> Self {
        let mut evidence = Self::default();
        let Ok(complete) = series.complete() else { return evidence };
        let structure = match series.has_gaps() {
            true => {
                structure.filtered(&Vec::from_iter((0..series.rows()).map(|row| series.has(row))))
            }
            false => structure.clone(),
        };
        let stamps = Stamps::of(&structure);
        let strata = |codes: Vec<u32>| Strata::of_codes(codes, &Weights::equal(complete.rows()));
        let units = structure.units().map(|units| strata(units.to_vec()));
        // The rows of one time are those of a stamp, or else those of a panel's units.
        let of_one_time = match (&stamps, structure.times().filter(|_| units.is_some())) {
            (Some(stamps), _) => Some(strata(stamps.codes().to_vec())),
            (None, times) => times.map(|times| {
                strata(Key::of_numbers(&Vec::from_iter(times.iter().copied().map(u64::from))).codes)
            }),
        };
        // A sharp cycle makes no row resemble the one before it.
        let of_one_phase = Vec::from_iter(phases(&structure).map(strata));
        for scores in scores(complete.column(0)) {
            let within = |groups: &Option<Strata>| {
                groups.as_ref().map_or(0.0, |own| intraclass(&scores, own))
            };
            evidence.of_units = evidence.of_units.max(within(&units));
            evidence.of_time = evidence.of_time.max(within(&of_one_time));
            for phases in &of_one_phase {
                evidence.of_time = evidence.of_time.max(intraclass(&scores, phases));
            }
            let in_order = match stamps.as_ref().zip(of_one_time.as_ref()) {
                Some((stamps, strata)) => along(strata.means(&scores), stamps.structure()),
                None if structure.are_ordered() => along(scores, &structure),
                None => 0.0,
            };
            evidence.of_time = evidence.of_time.max(in_order);
        }
        evidence
    }

    pub(super) fn strongest(self) -> f64 {
        self.of_units.max(self.of_time)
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

/// The first two features of a column: its level and its spread, or two contrasts of its commonest categories.
pub(super) fn scores(column: &Column<'_>) -> Vec<Vec<f32>> {
    let ranking = column.ranking();
    match column.is_categorical() {
        true => Basis::with_categories(ranking.into(), 3).of_rows(ranking, 2),
        false => Basis::shared(ranking.into()).of_rows(ranking, 2),
    }
}

fn centre(values: &mut [f32]) {
    let mean = values.iter().copied().map(f64::from).sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean as f32);
}
