//! A smooth basis of one coordinate.

use depmeter_cca::Factor;
use depmeter_simd::{add_combinations, vectorize};
use depmeter_stattests::tails;

/// The knots reach so far into the tails, in normal scores.
const REACH: f64 = 2.6;

/// The line, the parabola, two bounded curves and the cubic come before the knots.
const SMOOTH: usize = 5;

/// The features are made orthonormal over at most this many rows, at even steps of the order.
const SAMPLE: usize = 2048;

/// Low polynomials and then cubic splines with ever closer knots, nearly orthonormal.
#[derive(Clone, Debug)]
pub struct Spline {
    knots: Vec<Knot>,
    means: Vec<f64>,
    /// Each feature as a combination of the centred raw ones.
    weights: Vec<Vec<f64>>,
}

#[derive(Clone, Copy, Debug)]
struct Knot {
    place: f64,
    /// Its cubic grows towards the nearer end.
    direction: f64,
}

impl Spline {
    /// At most `count` features of standard values, whose rows have this sorted order.
    ///
    /// # Panics
    ///
    /// If there is no row.
    pub fn new(values: &[f64], order: &[u32], count: usize) -> Self {
        let sorted = |position: usize| values[order[position.min(order.len() - 1)] as usize];
        // Each round puts a knot between every two, at even steps of the normal scores.
        let knot = |number: usize| {
            let round = 1 << number.ilog2();
            let score = REACH * ((2 * (number - round) + 1) as f64 / round as f64 - 1.0);
            Knot {
                place: sorted((tails::normal(-score) * order.len() as f64) as usize),
                direction: 1_f64.copysign(score),
            }
        };
        let knots = (1..=count.saturating_sub(SMOOTH)).map(knot).collect();
        let mut spline = Self { knots, means: Vec::new(), weights: Vec::new() };

        // A value that occurs seldom must not be missed.
        let mut sample: Vec<f64> =
            (0..order.len()).step_by(order.len().div_ceil(SAMPLE)).map(sorted).collect();
        sample.push(sorted(order.len()));
        let raw_count = SMOOTH + spline.knots.len();
        let Ok(factor) = Factor::accumulate(sample.len(), raw_count, |rows, block| {
            spline.raw(&sample[rows], block);
            Ok::<_, std::convert::Infallible>(())
        });
        spline.means = (0..raw_count).map(|index| factor.mean(index)).collect();
        let basis = depmeter_cca::Basis::new(factor.coordinates(), depmeter_cca::DEFAULT_TOLERANCE);
        for (weights, &last) in basis.weights.columns().into_iter().zip(&basis.kept).take(count) {
            spline.weights.push(
                weights
                    .iter()
                    .take(last + 1)
                    .map(|weight| weight * (sample.len() as f64).sqrt())
                    .collect(),
            );
        }
        spline
    }

    /// The number of features.
    pub fn count(&self) -> usize {
        self.weights.len()
    }

    /// The first `count` features at some values, or all if there are fewer.
    pub fn features(&self, values: &[f64], count: usize) -> Vec<Vec<f64>> {
        let mut features = vec![0.0; count.min(self.count()) * values.len()];
        self.fill(values, &mut features);
        features.chunks_exact(values.len()).map(Vec::from).collect()
    }

    /// Writes as many features as fit at some values, one feature after another.
    pub fn fill(&self, values: &[f64], features: &mut [f64]) {
        let count = self.count().min(features.len() / values.len());
        let needed = self.weights[..count].last().map_or(0, Vec::len).max(SMOOTH);
        let mut raw = vec![0.0; needed * values.len()];
        self.raw(values, &mut raw);
        for (raw, mean) in raw.chunks_exact_mut(values.len()).zip(&self.means) {
            raw.iter_mut().for_each(|value| *value -= mean);
        }
        let raw: Vec<&[f64]> = raw.chunks_exact(values.len()).collect();
        features.fill(0.0);
        let mut features: Vec<&mut [f64]> =
            features.chunks_exact_mut(values.len()).take(count).collect();
        add_combinations(&mut features, &self.weights[..count], &raw);
    }

    fn raw(&self, values: &[f64], block: &mut [f64]) {
        let (smooth, cubics) = block.split_at_mut(SMOOTH * values.len());
        let len = values.len();
        vectorize!(_ => {
            for (row, &value) in values.iter().enumerate() {
                // Close to tanh, for what saturates. Its square is a bump.
                let stretched = value * (1.25 + 0.3 * value * value);
                let bounded = stretched / (1.0 + stretched * stretched).sqrt();
                for (index, term) in [value, value * value, bounded, bounded * bounded, value.powi(3)].into_iter().enumerate() {
                    smooth[index * len + row] = term;
                }
            }
            for (cubic, knot) in cubics.chunks_exact_mut(len).zip(&self.knots) {
                for (cubic, value) in cubic.iter_mut().zip(values) {
                    *cubic = ((value - knot.place) * knot.direction).max(0.0).powi(3);
                }
            }
        });
    }
}
