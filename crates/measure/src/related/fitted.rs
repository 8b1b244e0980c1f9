//! The test of two columns in related rows, once given columns are accounted for.

use depmeter_cca::Cholesky;
use depmeter_copula::Ranking;
use depmeter_simd::{add_scaled, dot, vectorize};

use super::{
    Features, MOVE_FEATURES, Prepared, Verdict, effective, lags, memory, past, unpredicted,
};
use crate::Structure;

/// Below this z, what is left of a column has no memory.
const NO_MEMORY: f64 = 2.5;

/// A given series is taken out as it is now, and one and two rows before.
const GIVEN_LAGS: usize = 3;

/// Two columns after a fit on given ones.
#[derive(Clone, Copy, Debug)]
pub struct Fitted<'f> {
    /// The values that were fitted.
    pub values: [&'f [f64]; 2],
    /// The features of what the fit has left of each.
    pub remainders: [&'f [Vec<f64>]; 2],
    /// The fitted values, and the first features of the given columns.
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
        let remainders = self.remainders.map(Features::of_vectors);
        let mut sides = remainders.iter().zip(self.values);
        if !sides.all(|(remainder, values)| has_memory(remainder, values, structure)) {
            return None;
        }
        let covariates = Covariates::new(self.given, structure);
        let prepare = |features: Features, values: &[f64]| {
            let left = covariates.residual(moves(values, structure));
            Prepared {
                lags: lags(&features, structure),
                features,
                innovations: [Features::of_values(&left), Features::default()],
                drift_p_value: 1.0,
            }
        };
        let [x, y] = remainders;
        let (x, y) = (prepare(x, self.values[0]), prepare(y, self.values[1]));
        Some(x.verdict_above(&y, structure, self.slow_p_value(structure)))
    }

    /// Two trends that a noisy third was fitted to share its noise. So a slow link must show in the
    /// values too.
    fn slow_p_value(self, structure: &Structure) -> f64 {
        let [x, y] = self.values.map(|values| match Ranking::new(values) {
            Ok(ranking) => Features::of_ranks(&ranking, MOVE_FEATURES),
            Err(_) => Features::default(),
        });
        effective::p_value([&x, &y], [&lags(&x, structure), &lags(&y, structure)])
    }
}

/// Whether a remainder is told by its group, by its own past, or by that of the column's values. The
/// last finds the trace of a trend that a noisy given column has mostly taken out.
fn has_memory(remainder: &Features, values: &[f64], structure: &Structure) -> bool {
    let mut evidence = structure.codes().map_or(0.0, |codes| memory::of_groups(remainder, codes));
    if structure.is_ordered() {
        evidence = evidence.max(memory::of_neighbours(remainder, false));
        evidence = evidence.max(memory::of_past(remainder, &Features::of_values(values)));
    }
    evidence >= NO_MEMORY
}

/// The innovations of some values. The first rows have too short a past: their large errors would
/// decide a fit on other series, and so put those into what is left.
fn moves(values: &[f64], structure: &Structure) -> Vec<f64> {
    let mut moves = unpredicted(Features::of_values(values), structure).lane(0);
    if structure.is_ordered() {
        moves.iter_mut().take(past::LAGS).for_each(|first| *first = 0.0);
    }
    moves
}

/// The innovations and the recent values of the given columns.
struct Covariates {
    /// Those that add something to the ones before them.
    vectors: Vec<Vec<f64>>,
    factor: Cholesky,
}

impl Covariates {
    fn new(given: &[&[f64]], structure: &Structure) -> Self {
        let mut all = Vec::new();
        for values in given {
            all.push(moves(values, structure));
            let standard = Features::of_values(values).lane(0);
            for lag in (0..GIVEN_LAGS).filter(|_| structure.is_ordered()) {
                all.push((0..values.len()).map(|row| standard[row.saturating_sub(lag)]).collect());
            }
        }
        let (factor, kept) =
            Cholesky::of_gram(all.len(), |a, b| vectorize!(simd => dot(simd, &all[a], &all[b])));
        let vectors = kept.into_iter().map(|index| std::mem::take(&mut all[index])).collect();
        Self { vectors, factor }
    }

    fn residual(&self, mut target: Vec<f64>) -> Vec<f64> {
        let product = |vector: &Vec<f64>| vectorize!(simd => dot(simd, vector, &target));
        let coordinates = self.factor.coordinates(self.vectors.iter().map(product).collect());
        for (vector, weight) in self.vectors.iter().zip(self.factor.weights(coordinates)) {
            add_scaled(&mut target, -weight, vector);
        }
        target
    }
}
