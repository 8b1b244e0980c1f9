//! The fast path for one column.
//!
//! Each feature is a polynomial of low degree in the rank. Expanded in the polynomials that are
//! orthonormal under the column's own ranks, the features become a small matrix with the same inner
//! products as their n rows. The rank cut is made there, and only the survivors are ever evaluated.

use depmeter_cca::{Basis, DEFAULT_TOLERANCE};
use depmeter_copula::Ranking;
use depmeter_simd::prelude::*;
use depmeter_simd::{dot, vectorize};
use ndarray::{Array2, ArrayView2};

use super::quadrature::Quadrature;

/// Rows evaluated together: enough independent chains of multiply-adds to fill the pipeline.
const GROUP: usize = 32;

/// Orthonormal polynomials in t = 2·rank/n − 1 that span a column's kept features.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Polynomials {
    /// The coefficients of each polynomial, highest power first.
    coefficients: Vec<Vec<f64>>,
    rows: usize,
}

impl Polynomials {
    /// `features` has a row for each power of t and a column for each feature.
    pub(super) fn new(features: ArrayView2<'_, f64>, ranking: &Ranking) -> Self {
        let powers = Recurrence::new(ranking, features.nrows() - 1).expand_powers(features.nrows());
        let orthonormalise = |polynomials: ArrayView2<'_, f64>| {
            polynomials.dot(&Basis::new(powers.dot(&polynomials).view(), DEFAULT_TOLERANCE).weights)
        };
        // Weights of up to 1e9 leave the first result slightly skew. The second round is exact.
        let mut basis = orthonormalise(features);
        basis.row_mut(0).fill(0.0);
        let basis = orthonormalise(basis.view());
        let centred = basis.columns().into_iter().map(|polynomial| {
            let mut coefficients = polynomial.to_vec();
            coefficients[0] -= powers.row(0).dot(&polynomial);
            coefficients.reverse();
            coefficients
        });
        Self { coefficients: centred.collect(), rows: ranking.len() }
    }

    pub(super) fn count(&self) -> usize {
        self.coefficients.len()
    }

    /// Writes the values at the given ranks, one polynomial after another.
    pub(super) fn evaluate(&self, doubled_ranks: &[u32], block: &mut [f64]) {
        vectorize!(simd => self.evaluate_with(simd, doubled_ranks, block));
    }

    #[inline(always)]
    fn evaluate_with<S: Simd>(&self, simd: S, doubled_ranks: &[u32], block: &mut [f64]) {
        let scale = 1.0 / self.rows as f64;
        let len = doubled_ranks.len();
        let lanes = S::f64s::LEN;
        let (mut points, mut values) = ([0.0; GROUP], [0.0; GROUP]);
        for (group, ranks) in doubled_ranks.chunks(GROUP).enumerate() {
            for (point, &rank) in points.iter_mut().zip(ranks) {
                *point = f64::from(rank as i32) * scale - 1.0;
            }
            for (index, coefficients) in self.coefficients.iter().enumerate() {
                let mut sums = [S::f64s::splat(simd, 0.0); GROUP / 2];
                for &coefficient in coefficients {
                    for (sum, points) in sums.iter_mut().zip(points.chunks_exact(lanes)) {
                        *sum = sum.mul_add(S::f64s::from_slice(simd, points), coefficient);
                    }
                }
                let target = &mut block[index * len + group * GROUP..][..ranks.len()];
                let whole =
                    if ranks.len() == GROUP { &mut target[..GROUP] } else { &mut values[..] };
                for (sum, whole) in sums.iter().zip(whole.chunks_exact_mut(lanes)) {
                    sum.store_slice(whole);
                }
                if ranks.len() < GROUP {
                    target.copy_from_slice(&values[..ranks.len()]);
                }
            }
        }
    }
}

/// The orthonormal polynomials of a column's ranks, by their recurrence
/// t·pⱼ = βⱼ₊₁·pⱼ₊₁ + αⱼ·pⱼ + βⱼ·pⱼ₋₁.
struct Recurrence {
    /// αⱼ from j = 0.
    centres: Vec<f64>,
    /// βⱼ from j = 1.
    spreads: Vec<f64>,
}

impl Recurrence {
    fn new(ranking: &Ranking, degree: usize) -> Self {
        // m distinct values carry no polynomial above degree m − 1.
        let degree = degree.min(ranking.distinct() - 1);
        if ranking.has_ties() {
            return vectorize!(simd => Self::lanczos(simd, Quadrature::new(ranking), degree));
        }
        // Equally spaced ranks have the discrete Chebyshev polynomials.
        let n = ranking.len() as f64;
        let spread = |j: f64| j * ((1.0 - (j / n).powi(2)) / (4.0 * j * j - 1.0)).sqrt();
        Self {
            centres: vec![1.0 / n; degree + 1],
            spreads: (1..=degree).map(|j| spread(j as f64)).collect(),
        }
    }

    #[inline(always)]
    fn lanczos<S: Simd>(simd: S, rule: Quadrature, degree: usize) -> Self {
        let mut current: Vec<f64> = rule.weights.iter().map(|weight| weight.sqrt()).collect();
        let mut next = vec![0.0; current.len()];
        let mut centres = Vec::new();
        let mut spreads = Vec::new();
        let mut spread = 0.0;
        loop {
            for ((next, current), node) in next.iter_mut().zip(&current).zip(&rule.nodes) {
                *next = node * current - spread * *next;
            }
            let centre = dot(simd, &next, &current);
            centres.push(centre);
            depmeter_simd::add_scaled(&mut next, -centre, &current);
            spread = dot(simd, &next, &next).sqrt();
            if spreads.len() == degree || spread == 0.0 {
                return Self { centres, spreads };
            }
            spreads.push(spread);
            next.iter_mut().for_each(|value| *value *= 1.0 / spread);
            std::mem::swap(&mut current, &mut next);
        }
    }

    /// Column i holds the coordinates of tⁱ in p₀, p₁, ….
    fn expand_powers(&self, count: usize) -> Array2<f64> {
        let mut powers = Array2::zeros((self.centres.len(), count));
        powers[[0, 0]] = 1.0;
        for power in 1..count {
            for (j, centre) in self.centres.iter().enumerate().take(power) {
                let coordinate: f64 = powers[[j, power - 1]];
                powers[[j, power]] += centre * coordinate;
                if let Some(spread) = self.spreads.get(j) {
                    powers[[j + 1, power]] += spread * coordinate;
                }
                if j > 0 {
                    powers[[j - 1, power]] += self.spreads[j - 1] * coordinate;
                }
            }
        }
        powers
    }
}
