//! Total correlation.

use depmeter_measure::{Error, JointMeasure, Sample};

use super::tree::{Maximum, Neighbour, Tree};
use super::{Search, psi};

/// Far past what neighbours can resolve. The largest table allowed then takes four minutes of one
/// core.
const MAX_COLUMNS: u64 = 200;

/// Total correlation (TC): the information that the columns share, Σ H(column) − H(all), in bits.
/// For two columns it is their mutual information. It has no upper bound, and may be slightly
/// negative.
///
/// For each row, the box that just holds its k nearest neighbours in the maximum norm is found, and
/// nⱼ counts the other rows within that box's reach in column j alone. Then
/// TC·ln 2 = ψ(k) − (d − 1)/k + (d − 1)·ψ(n) − mean Σ ψ(nⱼ). The columns are not standardised, so
/// they should have like units. Seeded jitter splits ties.
///
/// **Cost.** About O(n·2^d·d), and at most O(n²·d). More than a few minutes' work is refused,
/// and so are more than 200 columns.
///
/// **P-value.** By permutation.
///
/// **Errors.** Besides those of [`JointMeasure::score`]: an infinite value, or k rows or fewer.
///
/// ```
/// use depmeter_compare::{JointMeasure, TotalCorrelation};
///
/// // Two copies of a fair coin share one bit.
/// let coins = ndarray::Array2::from_shape_fn((2000, 2), |(row, _)| (row % 2) as f64);
/// assert!((TotalCorrelation::default().score(&coins)? - 1.0).abs() < 0.1);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
///
/// The second estimator of Kraskov, Stögbauer and Grassberger, *Estimating mutual information*,
/// Physical Review E 69, 2004.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct TotalCorrelation(Search);

impl TotalCorrelation {
    /// Sets the number of neighbours, from 1 to 100. The default is 4.
    #[must_use]
    pub fn k(self, k: usize) -> Self {
        Self(Search { k, ..self.0 })
    }

    /// Sets the deviation of the noise that splits ties, from 0 to 1. The default is 1e-10. It is
    /// scaled to suit data that are far smaller or larger than 1, and 0 leaves the data untouched.
    #[must_use]
    pub fn jitter(self, jitter: f64) -> Self {
        Self(Search { jitter, ..self.0 })
    }

    /// Sets the seed of the jitter.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self(Search { seed, ..self.0 })
    }
}

impl JointMeasure for TotalCorrelation {
    fn work(&self, rows: f64, columns: f64) -> f64 {
        (40.0 * columns.exp2()).min(rows) * rows * columns
    }

    fn validate(&self) -> Result<(), Error> {
        self.0.validate()
    }

    fn evaluate(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        Error::check_cost("columns", MAX_COLUMNS, sample.width())?;
        let k = self.0.k;
        let rows = sample.rows();
        let others = (sample.width() - 1) as f64;
        let mut columns = self.0.prepare(sample, 1.0)?;
        let tree = Tree::new(&columns.iter().map(Vec::as_slice).collect::<Vec<_>>());
        columns.iter_mut().for_each(|column| column.sort_unstable_by(f64::total_cmp));
        let mut psis = vec![0.0, psi(1)];
        for count in 1..rows {
            psis.push(psis[count] + 1.0 / count as f64);
        }

        let total = tree.sum_over_points::<Maximum>(k + 1, |point, nearest| {
            // Rows that tie with the k-th neighbour count as neighbours too.
            let tied = (nearest[k].distance == nearest[k - 1].distance).then(|| {
                let mut extents = vec![0.0; columns.len()];
                tree.widen(1, point, nearest[k].distance, &mut extents);
                extents
            });
            let mut sum = 0.0;
            for (axis, sorted) in columns.iter().enumerate() {
                let value = tree.coordinate(point, axis);
                let apart = |other: &Neighbour| (tree.coordinate(other.point, axis) - value).abs();
                let extent = match &tied {
                    Some(extents) => extents[axis],
                    None => nearest[..k].iter().map(apart).fold(0.0, f64::max),
                };
                // Differences are compared, because value ± extent rounds and can lose the boundary
                // row.
                let end = sorted.partition_point(|other| other - value <= extent);
                let start = sorted.partition_point(|other| value - other > extent);
                sum += psis[end - start - 1];
            }
            sum
        });
        Ok((psi(k) - others / k as f64 + others * psi(rows) - total / rows as f64)
            / std::f64::consts::LN_2)
    }
}
