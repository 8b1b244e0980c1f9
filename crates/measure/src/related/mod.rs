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
//! | Ordered | Nothing, for a slow link under fast noise | Effective rows |
//! | Grouped | Each group's mean | Stretches of rows |
//! | Grouped | Nothing | Whole groups |

mod drift;
mod effective;
mod features;
pub mod memory;
mod past;
mod season;
mod stretches;

use depmeter_cca::Cholesky;
use depmeter_copula::Ranking;
use depmeter_stattests::tails;

use crate::{Column, Described, Sample, Structure};
use effective::Lag;
pub use features::{Features, LANES, Lanes, products};

/// The shares of the evidence that go to the innovations of the features, to those of the values,
/// and to the features as they are.
const WEIGHTS: [f64; 3] = [0.4, 0.3, 0.3];

/// The features of the innovations of the values.
const MOVE_FEATURES: usize = 4;

/// Below this z, what is left of a column has no memory.
const NO_MEMORY: f64 = 2.5;

/// What these tests need of one column.
#[derive(Clone, Debug)]
pub struct Prepared {
    features: Features,
    /// What the past and the group leave of the features, and of the values.
    innovations: [Features; 2],
    lags: Vec<Lag>,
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

fn stretch_length(rows: usize, structure: &Structure) -> usize {
    if structure.is_ordered() { ((rows as f64).cbrt() as usize).max(2) } else { 1 }
}

fn left_of(features: &Features, structure: &Structure) -> Features {
    match structure {
        Structure::Grouped(codes) => features.within(codes).orthonormal(),
        Structure::Panel(codes) => {
            season::remove(past::innovations(&features.within(codes), Some(codes)))
        }
        _ => season::remove(past::innovations(features, None)),
    }
}

fn lags(features: &Features, structure: &Structure) -> Vec<Lag> {
    match structure {
        Structure::Batched(codes) => effective::autocorrelations(&features.within(codes).rows),
        _ if structure.is_ordered() => effective::autocorrelations(&features.rows),
        _ => Vec::new(),
    }
}

impl Prepared {
    /// For a column whose rows have this structure.
    pub fn new(column: &Column<'_>, structure: &Structure) -> Self {
        let features = Features::of_column(column, LANES);
        let innovations = [left_of(&features, structure), Features::default()];
        let mut prepared =
            Self { innovations, lags: lags(&features, structure), features, drift_p_value: 1.0 };
        // The ranks of a rising series say nothing, but its steps do.
        let has_steps =
            structure.is_ordered() && !column.is_categorical() && column.ranking().distinct() > 2;
        let Some(values) = column.scaled().ok().filter(|_| has_steps) else { return prepared };
        let moves = left_of(&Features::of_vectors(std::slice::from_ref(&values.values)), structure);
        if let Ok(ranking) =
            Ranking::new(&Vec::from_iter(moves.rows.iter().map(|row| f64::from(row[0]))))
        {
            prepared.innovations[1] =
                left_of(&Features::of_ranks(&ranking, MOVE_FEATURES), structure);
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
        self.verdict_above(other, structure, 0.0)
    }

    /// The test of the features as they are gives at `least` this p-value.
    fn verdict_above(&self, other: &Self, structure: &Structure, least: f64) -> Verdict {
        let (both, rows) = ([&self.features, &other.features], self.features.rows.len());
        let of_innovations = |kind: usize| {
            let sides = [&self.innovations[kind], &other.innovations[kind]];
            stretches::of_runs(
                sides,
                sides.map(|side| &side.rows[..]),
                stretch_length(rows, structure),
            )
        };
        if let Structure::Grouped(codes) = structure {
            let p_value =
                2.0 * of_innovations(0).min(stretches::of_groups(both[0], both[1], codes));
            return Verdict {
                p_value: p_value.min(1.0),
                effective_rows: effective::rows_of_groups(both[0], both[1], codes),
            };
        }
        let lags = [&self.lags[..], &other.lags];
        let p_values =
            [of_innovations(0), of_innovations(1), effective::p_value(both, lags).max(least)];
        let p_value = p_values
            .iter()
            .zip(WEIGHTS)
            .map(|(p_value, weight)| p_value / weight)
            .fold(1.0, f64::min);
        Verdict { p_value, effective_rows: effective::rows_of_series(both, lags) }
    }

    /// Tests whether this column drifts with the clock.
    pub fn drift(&self, clock: &Self) -> Verdict {
        let [p_value, effective_rows] = drift::test(&clock.features, &self.features);
        Verdict { p_value: (p_value / 0.7).min(self.drift_p_value / 0.3).min(1.0), effective_rows }
    }
}

/// The test of innovations that have been shifted against each other.
pub fn shifted_p_value(sides: [&Features; 2], rows: [&[Lanes]; 2]) -> f64 {
    stretches::of_runs(sides, rows, stretch_length(rows[0].len(), &Structure::Ordered))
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

/// Two columns after a fit on given ones.
#[derive(Clone, Copy, Debug)]
pub struct Fitted<'f> {
    /// The values that were fitted.
    pub values: [&'f [f64]; 2],
    /// The features of what the fit has left of each.
    pub remainders: [&'f [Vec<f64>]; 2],
    /// The fitted values, and the given columns.
    pub given: &'f [&'f [f64]],
}

impl Fitted<'_> {
    /// Tests what is left, unless either side of it has no memory.
    ///
    /// A fit of series on series is partly spurious, and so puts the steps of the given columns into
    /// both remainders. The innovations are therefore those of the values, less those of the given.
    pub fn verdict(self, structure: &Structure) -> Option<Verdict> {
        if *structure == Structure::Independent {
            return None;
        }
        let features = self.remainders.map(Features::of_vectors);
        let evidence = |features: &Features| {
            let of_groups =
                structure.codes().map_or(0.0, |codes| memory::of_groups(features, codes));
            of_groups.max(if structure.is_ordered() {
                memory::of_neighbours(features, false)
            } else {
                0.0
            })
        };
        if features.iter().any(|side| evidence(side) < NO_MEMORY) {
            return None;
        }
        let first = |features: &Features, lag: usize| {
            Vec::from_iter(
                (0..features.rows.len())
                    .map(|row| f64::from(features.rows[row.saturating_sub(lag)][0])),
            )
        };
        let single = |values: &[f64]| Features::of_vectors(&[values.to_vec()]);
        let mut covariates = Vec::new();
        for level in self.given.iter().map(|values| single(values)) {
            covariates.push(first(&left_of(&level, structure), 0));
            covariates
                .extend((0..3).filter(|_| structure.is_ordered()).map(|lag| first(&level, lag)));
        }
        let dot = |a: &[f64], b: &[f64]| depmeter_simd::vectorize!(simd => depmeter_simd::dot(simd, a, b));
        let (factor, kept) =
            Cholesky::of_gram(covariates.len(), |a, b| dot(&covariates[a], &covariates[b]));
        let prepare = |features: Features, values: &[f64]| {
            let mut left = first(&left_of(&single(values), structure), 0);
            let weights = factor.weights(
                factor.coordinates(kept.iter().map(|&at| dot(&covariates[at], &left)).collect()),
            );
            kept.iter().zip(weights).for_each(|(&at, weight)| {
                depmeter_simd::add_scaled(&mut left, -weight, &covariates[at])
            });
            Prepared {
                lags: lags(&features, structure),
                features,
                innovations: [single(&left), Features::default()],
                drift_p_value: 1.0,
            }
        };
        let [x, y] = features;
        // Two trends that a noisy third was fitted to share its noise. So a slow link must show in
        // the values too.
        let whole = self.values.map(|values| {
            Ranking::new(values)
                .map(|ranking| Features::of_ranks(&ranking, MOVE_FEATURES))
                .unwrap_or_default()
        });
        let least = effective::p_value(
            whole.each_ref(),
            [&lags(&whole[0], structure), &lags(&whole[1], structure)],
        );
        Some(prepare(x, self.values[0]).verdict_above(
            &prepare(y, self.values[1]),
            structure,
            least,
        ))
    }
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
