//! Tests for rows that are not independent. They serve every measure: a measure's own test must
//! reject, and so must these.
//!
//! Each takes out of the features of both sides what something else explains, and tests the products
//! of what is left with a variance that the rows themselves supply.
//!
//! | Rows | What is taken out | Variance |
//! |---|---|---|
//! | Ordered | Each feature's own past, and any cycle | Stretches of n^⅓ rows |
//! | Ordered | The past of the values, and then that of their features | The same |
//! | Ordered | Only a cycle, for a slow link under fast noise | Effective rows |
//! | Against a calendar | The other side's past | Stretches of n^⅓ rows |
//! | Grouped | Each group's mean | Stretches of rows |
//! | Grouped | Nothing | Whole groups |

mod calendar;
mod drift;
mod effective;
mod features;
mod fitted;
mod innovations;
mod levels;
pub mod memory;
mod past;
mod season;
mod stretches;

use depmeter_copula::Ranking;
use depmeter_stattests::{simes, tails};

use crate::{Column, Described, Sample, Structure};
pub use features::{Features, LANES, Lanes, products};
pub use fitted::Fitted;
use innovations::{beyond_past, period, stretch_length, unpredicted};
use levels::Levels;

/// The shares of the evidence that go to the innovations of the features, to those of the values
/// or to a calendar, and to the features as they are.
const WEIGHTS: [f64; 3] = [0.4, 0.3, 0.3];

/// Against the clock, the share that goes to the mean step. The rest goes to a trend.
const STEP_WEIGHT: f64 = 0.3;

/// The features of the innovations of the values.
const MOVE_FEATURES: usize = 4;

/// What these tests need of one column.
#[derive(Clone, Debug)]
pub struct Prepared {
    levels: Levels,
    /// What a cycle leaves of them, if there is one.
    steady: Option<Levels>,
    /// What the past and the group leave of the features, and of the values.
    innovations: [Features; 2],
    /// The rows of one turn, if the column is a calendar.
    turn: Option<usize>,
    /// The evidence that the values rise or fall from row to row.
    drift_p_value: f64,
}

/// What the rows say of two sides, once their structure is allowed for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    /// The p-value.
    pub p_value: f64,
    /// How many independent rows would tell as much.
    pub effective_rows: f64,
}

impl Verdict {
    /// For grouped rows, with the p-value of the differences `within` them.
    fn of_groups([x, y]: [&Features; 2], within: f64, codes: &[u32]) -> Self {
        Self {
            p_value: simes([within, stretches::of_groups(x, y, codes)], [0.5; 2]),
            effective_rows: effective::rows_of_groups(x, y, codes),
        }
    }

    /// A result for so many independent rows, with its interval widened to the effective ones.
    pub fn widen(self, mut described: Described, rows: usize) -> Described {
        let effective = self.effective_rows.max(2.0).min(rows as f64);
        if let Some(interval) = described.detail.interval {
            let mut wide = interval.stretched(
                described.score,
                effective as usize,
                (rows as f64 / effective).sqrt(),
            );
            // A score without a sign stays without one.
            wide.low =
                if described.detail.x_predicts_y.is_some() { wide.low.max(0.0) } else { wide.low };
            described.detail.interval = Some(wide);
        }
        described.detail.effective_rows = Some(effective.round() as usize);
        described.at(self.p_value)
    }
}

impl Prepared {
    /// For a column whose rows have this structure.
    pub fn new(column: &Column<'_>, structure: &Structure) -> Self {
        let features = Features::of_column(column, LANES);
        let period = period(&features, structure);
        let left = unpredicted(features.clone(), structure, period).orthonormal();
        let levels = Levels::new(features, structure);
        let mut prepared = Self {
            steady: period.map(|period| levels.without_cycle(period, structure)),
            levels,
            innovations: [left, Features::default()],
            turn: structure.is_ordered().then(|| calendar::turn(column)).flatten(),
            drift_p_value: 1.0,
        };
        // The ranks of a rising series say nothing, but its steps do.
        let has_steps =
            structure.is_ordered() && !column.is_categorical() && column.ranking().distinct() > 2;
        let Some(values) = column.scaled().ok().filter(|_| has_steps) else { return prepared };
        let moves = unpredicted(Features::of_values(&values.values), structure, period);
        if let Ok(ranking) = Ranking::new(&moves.lane(0)) {
            // What is left of the values' cycle is in these too.
            let period = moves.period;
            drop(moves);
            let features = Features { period, ..Features::polynomials(&ranking, MOVE_FEATURES) };
            prepared.innovations[1] = unpredicted(features, structure, None).orthonormal();
        }
        if structure.codes().is_none() {
            prepared.drift_p_value = mean_step_p_value(&values.values);
        }
        prepared
    }

    /// What the past leaves of the features, and of the values.
    pub fn innovations(&self) -> &[Features; 2] {
        &self.innovations
    }

    /// Tests this column against another on the same rows.
    pub fn verdict(&self, other: &Self, structure: &Structure) -> Verdict {
        let both = [&self.levels.features, &other.levels.features];
        let of_innovations = |kind: usize| {
            innovations::p_value([&self.innovations[kind], &other.innovations[kind]], structure)
        };
        if let Structure::Grouped(codes) = structure {
            return Verdict::of_groups(both, of_innovations(0), codes);
        }
        let turn = self.turn.max(other.turn);
        let [x, y] = [self, other]
            .map(|side| side.steady.as_ref().filter(|_| turn.is_none()).unwrap_or(&side.levels));
        let slow = x.p_value(y);
        let of_calendar = calendar::p_value(both, [self.turn, other.turn], |side| {
            beyond_past(both[side].clone(), structure).orthonormal()
        });
        let p_values = [of_innovations(0), of_calendar.unwrap_or_else(|| of_innovations(1)), slow];
        let effective_rows = self.levels.effective_rows(&other.levels, turn);
        Verdict { p_value: simes(p_values, WEIGHTS), effective_rows }
    }

    /// Tests whether this column drifts with the clock.
    pub fn drift(&self, clock: &Self) -> Verdict {
        let trend = drift::test(&clock.levels.features, &self.levels.features);
        let p_value = (trend.p_value / (1.0 - STEP_WEIGHT)).min(self.drift_p_value / STEP_WEIGHT);
        Verdict { p_value: p_value.min(1.0), ..trend }
    }
}

/// The test of innovations that have been shifted against each other.
pub fn shifted_p_value(sides: [&Features; 2], rows: [&[Lanes]; 2]) -> f64 {
    let inflation = season::inflation(sides, rows, rows[0].len());
    stretches::of_runs(sides, rows, stretch_length(rows[0].len()), inflation)
}

/// Whether the mean step over a dozen stretches is 0, as for a random walk.
fn mean_step_p_value(values: &[f64]) -> f64 {
    const STRETCHES: usize = 12;
    let at = |end: usize| values[end * (values.len() - 1) / STRETCHES];
    let steps: Vec<f64> = (0..STRETCHES).map(|index| at(index + 1) - at(index)).collect();
    let squares = steps.iter().map(|step| step * step).sum::<f64>().max(1e-300);
    tails::correlation(
        steps.iter().sum::<f64>() / (STRETCHES as f64 * squares).sqrt(),
        STRETCHES as f64 - 1.0,
    )
}

/// The verdict on the likeliest of some pairs of columns, allowing for their number.
pub(crate) fn of_pairs(verdicts: &[Verdict]) -> Option<Verdict> {
    let best = verdicts.iter().min_by(|a, b| a.p_value.total_cmp(&b.p_value))?;
    Some(Verdict { p_value: (best.p_value * verdicts.len() as f64).min(1.0), ..*best })
}

/// The verdict on each column of x against each of y, or with no y on all pairs of x.
pub(crate) fn of_samples(x: &Sample<'_>, y: Option<&Sample<'_>>) -> Option<Verdict> {
    let structure = y.map_or(x.structure(), |y| x.structure_with(y));
    if *structure == Structure::Independent {
        return None;
    }
    let prepare = |side: &Sample<'_>| {
        Vec::from_iter(side.columns().map(|column| Prepared::new(column, structure)))
    };
    let (left, right) = (prepare(x), y.map(prepare));
    let mut verdicts = Vec::new();
    for (index, own) in left.iter().enumerate() {
        verdicts.extend(
            right
                .as_deref()
                .unwrap_or(&left[index + 1..])
                .iter()
                .map(|other| own.verdict(other, structure)),
        );
    }
    of_pairs(&verdicts)
}
