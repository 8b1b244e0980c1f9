//! The test of two columns in related rows, once given columns are accounted for.

use depmeter_cca::Cholesky;
use depmeter_simd::{add_scaled, dot, vectorize};
use depmeter_stattests::{simes, tails};

use super::innovations::{self, beyond_past, period, unpredicted};
use super::{Features, Levels, MOVE_FEATURES, Verdict, WEIGHTS, calendar, memory, past};
use crate::{Column, Structure};

/// Below this z, what is left of a column has no memory.
const NO_MEMORY: f64 = 2.5;

/// A given series is taken out as it is now, and one and two rows before.
const GIVEN_LAGS: usize = 3;

/// Two columns after a fit on given ones.
#[derive(Clone, Copy, Debug)]
pub struct Fitted<'f> {
    /// The columns as they were.
    pub columns: [&'f Column<'f>; 2],
    /// The values that were fitted.
    pub values: [&'f [f64]; 2],
    /// The features of what the fit has left of each.
    pub remainders: [&'f [Vec<f64>]; 2],
    /// The fitted values, and the first features of the given columns.
    pub given: &'f [&'f [f64]],
}

impl Fitted<'_> {
    /// Tests what is left of rows that are not independent, unless either side has no memory.
    ///
    /// A fit of series on series is partly spurious, and so puts the steps of the given columns into
    /// both remainders. The innovations are therefore those of the values, less those of the given.
    pub fn verdict(self, structure: &Structure) -> Option<Verdict> {
        let remainders = self.remainders.map(Features::of_vectors);
        let both = remainders.each_ref();
        let covariates = Covariates::new(self.given, structure, beyond_cycle);
        if !(0..2).all(|side| has_memory(both[side], self.values[side], &covariates)) {
            return None;
        }
        let [x, y] = self.values.map(|values| covariates.residual(values));
        let of_moves = innovations::p_value([&x, &y], structure);
        if let Structure::Grouped(codes) = structure {
            return Some(Verdict::of_groups(both, of_moves, codes));
        }

        let turns = self.columns.map(calendar::turn);
        let turn = turns[0].max(turns[1]);
        let of_calendar = calendar::p_value(both, turns, |side| {
            Covariates::new(self.given, structure, beyond_past).residual(self.values[side])
        });
        let remainders = remainders.map(|features| Levels::new(features, structure));
        let effective_rows = remainders[0].effective_rows(&remainders[1], turn);
        let slow = self.slow_p_value(remainders, structure, turn.is_some());
        let p_value = simes([of_moves, of_calendar.unwrap_or(1.0), slow], WEIGHTS);
        Some(Verdict { p_value, effective_rows })
    }

    /// Two trends that a noisy third was fitted to share its noise. So a slow link must show in the
    /// columns as well as in the remainders. Against a calendar, cycles are the link and stay in.
    fn slow_p_value(
        self,
        mut remainders: [Levels; 2],
        structure: &Structure,
        has_calendar: bool,
    ) -> f64 {
        let mut columns = self
            .columns
            .map(|column| Levels::new(Features::of_column(column, MOVE_FEATURES), structure));
        for (column, remainder) in columns.iter_mut().zip(&mut remainders) {
            if !has_calendar && let Some(period) = period(&column.features, structure) {
                *column = column.without_cycle(period, structure);
                *remainder = remainder.without_cycle(period, structure);
            }
        }
        remainders[0].p_value(&remainders[1]).max(columns[0].p_value(&columns[1]))
    }
}

/// Whether a remainder is told by its group, by its own past, or by that of the column's values or of
/// the given columns. The last two find the trace of a trend that a noisy given column has taken out.
fn has_memory(remainder: &Features, values: &[f64], covariates: &Covariates<'_>) -> bool {
    let structure = covariates.structure;
    let mut evidence = structure.codes().map_or(0.0, |codes| memory::of_groups(remainder, codes));
    if structure.is_ordered() {
        evidence = evidence.max(memory::of_neighbours(remainder, false));
        evidence = evidence.max(memory::of_past(remainder, &Features::of_values(values)));
        evidence = evidence.max(covariates.evidence(remainder));
    }
    evidence >= NO_MEMORY
}

/// A way from features to their innovations.
type Innovate = fn(Features, &Structure) -> Features;

fn beyond_cycle(features: Features, structure: &Structure) -> Features {
    let period = period(&features, structure);
    unpredicted(features, structure, period)
}

/// The innovations and the recent values of the given columns.
struct Covariates<'c> {
    structure: &'c Structure,
    innovate: Innovate,
    /// Those that add something to the ones before them.
    vectors: Vec<Vec<f64>>,
    factor: Cholesky,
}

impl<'c> Covariates<'c> {
    fn new(given: &[&[f64]], structure: &'c Structure, innovate: Innovate) -> Self {
        let mut all = Vec::new();
        for values in given {
            all.push(moves(values, structure, innovate).lane(0));
            let standard = Features::of_values(values).lane(0);
            for lag in (0..GIVEN_LAGS).filter(|_| structure.is_ordered()) {
                all.push((0..values.len()).map(|row| standard[row.saturating_sub(lag)]).collect());
            }
        }
        let (factor, kept) =
            Cholesky::of_gram(all.len(), |a, b| vectorize!(simd => dot(simd, &all[a], &all[b])));
        let vectors = kept.into_iter().map(|index| std::mem::take(&mut all[index])).collect();
        Self { structure, innovate, vectors, factor }
    }

    fn coordinates(&self, target: &[f64]) -> Vec<f64> {
        let product = |vector: &Vec<f64>| vectorize!(simd => dot(simd, vector, target));
        self.factor.coordinates(self.vectors.iter().map(product).collect())
    }

    /// The z of the F test that they tell the first of some orthonormal features.
    fn evidence(&self, features: &Features) -> f64 {
        let (rows, terms) = (features.rows.len() as f64, self.vectors.len() as f64);
        let explained: f64 = self.coordinates(&features.lane(0)).iter().map(|c| c * c).sum();
        tails::normal_quantile(
            tails::explained(explained / rows, terms, rows - terms).clamp(1e-300, 0.5),
        )
    }

    /// What they leave of the innovations of some values.
    fn residual(&self, values: &[f64]) -> Features {
        let moves = moves(values, self.structure, self.innovate);
        let mut left = moves.lane(0);
        let weights = self.factor.weights(self.coordinates(&left));
        for (vector, weight) in self.vectors.iter().zip(weights) {
            add_scaled(&mut left, -weight, vector);
        }
        Features { period: moves.period, ..Features::of_values(&left) }
    }
}

/// The innovations of some values. The first rows have too short a past: their large errors would
/// decide a fit on other series, and so put those into what is left.
fn moves(values: &[f64], structure: &Structure, innovate: Innovate) -> Features {
    let mut moves = innovate(Features::of_values(values), structure);
    if structure.is_ordered() {
        moves.rows.iter_mut().take(past::LAGS).for_each(|first| first[0] = 0.0);
    }
    moves
}
