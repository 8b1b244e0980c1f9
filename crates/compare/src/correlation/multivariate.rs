//! Multivariate Spearman.

use depmeter_measure::{Error, JointMeasure, Sample};

use crate::units::mean;

/// 2^d stays far from overflow.
const MAX_COLUMNS: u64 = 500;

/// Multivariate Spearman (MS): how far all columns rise together. It is signed, near 0 under
/// independence, and near 1 for columns in one order. It sees monotone dependence only.
///
/// With u the average ranks divided by n, MS = (d + 1)/(2^d − d − 1) · (2^(d−1)·mean(Π u + Π(1 −
/// u)) − 1). There is no correction for ties, and the score can pass 1 slightly.
///
/// **Cost.** One ranking a column, then O(n·d), for at most 500 columns.
///
/// **P-value.** By permutation.
///
/// ```
/// use depmeter_compare::{JointMeasure, MultivariateSpearman};
///
/// let table = ndarray::Array2::from_shape_fn((1000, 3), |(row, at)| (row * (at + 1)) as f64);
/// assert!((MultivariateSpearman.score(&table)? - 1.0).abs() < 1e-5);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
///
/// Schmid and Schmidt, *Multivariate extensions of Spearman's rho and related statistics*,
/// Statistics & Probability Letters 77, 2007. This is the mean of their ρ₁ and ρ₂, as in the MCDE
/// paper.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MultivariateSpearman;

impl JointMeasure for MultivariateSpearman {
    fn work(&self, rows: f64, columns: f64) -> f64 {
        10.0 * rows * columns
    }

    fn is_signed(&self) -> bool {
        true
    }

    fn evaluate(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        Error::check_cost("columns", MAX_COLUMNS, sample.width())?;
        sample.require_ranks(2)?;
        let (rows, width) = (sample.rows(), sample.width() as f64);
        let (mut rising, mut falling) = (vec![1.0; rows], vec![1.0; rows]);
        for ranking in sample.rankings() {
            for ((rising, falling), &rank) in
                rising.iter_mut().zip(&mut falling).zip(ranking.doubled_ranks())
            {
                let doubled = f64::from(rank) / rows as f64;
                *rising *= doubled;
                *falling *= 2.0 - doubled;
            }
        }
        Ok((width + 1.0) / (width.exp2() - width - 1.0)
            * (mean(&rising).midpoint(mean(&falling)) - 1.0))
    }
}
