//! The features of one column: orthonormal functions of its bin, from coarse to fine.

use std::f64::consts::PI;

use depmeter_simd::prelude::*;
use depmeter_simd::{MAX_LANES, add_scaled, dot, vectorize};

use super::bins::{Bins, Ordered};
use super::null::Level;

/// The numbers of features at which a numeric column is looked at.
pub(super) const LADDER: [usize; 10] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32];

/// The features are polynomials in sin(π·WARP·(u − ½)). At 1 they are cosines of the copula value
/// u, which are blind at the tails; near 0 they are Legendre's, which resolve the middle less well.
const WARP: f64 = 0.7;

/// A column is smooth if no tie holds more than one row in this many.
const SMOOTH_VALUES: usize = 10;

/// A feature needs this many rows to tell more than noise.
pub(super) const ROWS_A_FEATURE: usize = 4;

/// Functions of a column with mean 0 and mean square 1, uncorrelated over its rows.
#[derive(Clone, Debug)]
pub(super) struct Basis {
    pub(super) bins: Bins,
    /// The features of one bin after another. Each is padded with zeros to `stride`.
    pub(super) values: Vec<f64>,
    pub(super) stride: usize,
    pub(super) levels: Vec<Level>,
    /// Whether the features are contrasts of categories, which have no order from coarse to fine.
    pub(super) is_nominal: bool,
}

impl Basis {
    pub(super) fn new(column: Ordered<'_>, is_categorical: bool) -> Self {
        let rows = column.order.len();
        let is_nominal = is_categorical && column.distinct() > 2;
        let bins = if is_nominal { Bins::of_categories(column) } else { Bins::of_numbers(column) };
        let shares: Vec<f64> = bins.sizes.iter().map(|size| size / rows as f64).collect();
        let count = if is_nominal {
            shares.len() - 1
        } else {
            (shares.len() - 1).min(LADDER[LADDER.len() - 1]).min(rows / ROWS_A_FEATURE)
        };
        let features = if is_nominal {
            contrasts(&shares)
        } else {
            vectorize!(simd => polynomials(simd, &shares, count, !column.ties.is_empty()))
        };

        let stride = count.next_multiple_of(MAX_LANES);
        let mut values = vec![0.0; shares.len() * stride];
        let mut leverages = vec![0.0; shares.len()];
        let mut levels = Vec::new();
        for (index, feature) in features.chunks_exact(shares.len()).enumerate() {
            values[index..]
                .iter_mut()
                .step_by(stride)
                .zip(feature)
                .for_each(|(target, &value)| *target = value);
            leverages
                .iter_mut()
                .zip(feature)
                .for_each(|(leverage, value)| *leverage += value * value);
            if index + 1 == count || (!is_nominal && LADDER.contains(&(index + 1))) {
                levels.push(Level::new(
                    index + 1,
                    leverages.iter().copied().zip(shares.iter().copied()),
                ));
            }
        }
        let is_smooth =
            !is_nominal && column.ties.iter().all(|tie| tie.len() * SMOOTH_VALUES <= rows);
        levels.iter_mut().for_each(|level| level.is_smooth = is_smooth);
        Level::drop_fragile(&mut levels, rows);
        Self { bins, values, stride, levels, is_nominal }
    }

    /// The number of features in use. It is 0 only if no category occurs twice.
    pub(super) fn count(&self) -> usize {
        self.levels.last().map_or(0, |level| level.count)
    }

    #[cfg(test)]
    pub(super) fn of_bin(&self, bin: u8) -> &[f64] {
        &self.values[usize::from(bin) * self.stride..][..self.stride]
    }
}

/// Each category against those after it, one feature after another.
fn contrasts(shares: &[f64]) -> Vec<f64> {
    let feature = |own: usize| {
        let share = shares[own];
        let later = shares[own + 1..].iter().sum::<f64>();
        let scale = 1.0 / (share * later * (share + later)).sqrt();
        (0..shares.len()).map(move |bin| {
            scale
                * if bin == own {
                    later
                } else if bin > own {
                    -share
                } else {
                    0.0
                }
        })
    };
    (0..shares.len() - 1).flat_map(feature).collect()
}

/// The polynomials of degree 1 to `count` by Lanczos's recurrence, one after another.
#[inline(always)]
fn polynomials<S: Simd>(simd: S, shares: &[f64], count: usize, is_uneven: bool) -> Vec<f64> {
    let middles = shares
        .iter()
        .scan(0.0, |below, share| Some(std::mem::replace(below, *below + share) + share / 2.0));
    let mut nodes: Vec<f64> = middles.map(|middle| PI * WARP * (middle - 0.5)).collect();
    depmeter_simd::sin_in_place(&mut nodes);
    let len = shares.len();
    let roots = shares.iter().map(|share| share.sqrt()).collect::<Vec<_>>();
    let mut vectors = [roots.clone(), vec![0.0; count * len]].concat();
    for degree in 1..=count {
        let (earlier, next) = vectors[..(degree + 1) * len].split_at_mut(degree * len);
        for ((next, previous), node) in
            next.iter_mut().zip(&earlier[(degree - 1) * len..]).zip(&nodes)
        {
            *next = previous * node;
        }
        // Two terms are enough in exact arithmetic. Around an isolated node, rounding needs them
        // all.
        let all =
            earlier.rchunks_exact(len).take(if is_uneven || len < 4 * count { degree } else { 0 });
        for earlier in earlier.rchunks_exact(len).take(2).chain(all) {
            let overlap = dot(simd, next, earlier);
            add_scaled(next, -overlap, earlier);
        }
        let scale = 1.0 / dot(simd, next, next).sqrt();
        next.iter_mut().for_each(|value| *value *= scale);
    }
    let inverse_roots: Vec<f64> = roots.iter().map(|root| 1.0 / root).collect();
    vectors.drain(..len);
    vectors.chunks_exact_mut(len).for_each(|vector| {
        vector.iter_mut().zip(&inverse_roots).for_each(|(value, factor)| *value *= factor)
    });
    vectors
}

#[cfg(test)]
mod tests {
    use depmeter_copula::Ranking;
    use depmeter_measure::Random;

    use super::*;

    #[test]
    fn features_are_centred_and_orthonormal_and_no_value_is_split() {
        let shapes: [fn(f64) -> f64; 6] = [
            |u| u,
            |u| (u - 0.9).max(0.0),
            |u| (u - 0.9995).max(0.0),
            |u| (300.0 * u * u).floor(),
            |u| (1.0 / u).floor(),
            |u| (u * 40.0).floor().min(9.0) + (u - 0.7).max(0.0),
        ];
        for (rows, shape) in
            [20, 129, 1000, 30_000].into_iter().flat_map(|rows| shapes.map(|shape| (rows, shape)))
        {
            let mut random = Random::new(1, "column", rows as u64);
            let ranking = Ranking::new(
                &(1..rows).map(|_| shape(random.uniform())).chain([1e9]).collect::<Vec<_>>(),
            )
            .unwrap();
            for is_categorical in [false, true] {
                let basis = Basis::new((&ranking).into(), is_categorical);
                assert!(
                    basis
                        .bins
                        .runs
                        .iter()
                        .all(|run| ranking.group_at(run.0.start).start == run.0.start)
                );
                let mean = |term: &dyn Fn(&[f64]) -> f64| {
                    (0..=u8::MAX)
                        .zip(&basis.bins.sizes)
                        .map(|(bin, size)| size * term(basis.of_bin(bin)))
                        .sum::<f64>()
                        / rows as f64
                };
                for (a, b) in (0..basis.count()).flat_map(|a| (0..=a).map(move |b| (a, b))) {
                    assert!(
                        mean(&|values| values[a]).abs()
                            + (mean(&|values| values[a] * values[b]) - f64::from(a == b)).abs()
                            < 1e-10,
                        "{rows} {a} {b}"
                    );
                }
            }
        }
    }
}
