//! The universal dependency score.

use depmeter_measure::{Error, JointMeasure, Sample};

use super::cumulative::Cumulative;
use super::merge::Merge;
use super::partition::{Partition, floored_equipartition};
use super::{DEFAULT_BINS, best, check_bins};

/// The universal dependency score (UDS): the share of the columns' cumulative entropy h that
/// binning the columns before them explains, from 0 to 1.
///
/// The columns are taken by decreasing h. Each is binned to lower h of the next the most, with a
/// penalty for the entropy of the bins. The penalty often chooses a single bin, so the score is
/// **exactly 0** for independent data and also for many clear shapes, such as a circle. It depends
/// on the units of the columns.
///
/// **Cost.** O(d·n·bins²).
///
/// **P-value.** By permutation.
///
/// **Errors.** Besides those of [`JointMeasure::score`]: an infinite value, or fewer than 10 rows.
///
/// ```
/// use depmeter_compare::{JointMeasure, Uds};
///
/// let line = ndarray::Array2::from_shape_fn((200, 2), |(row, _)| row as f64);
/// assert!(Uds::default().score(&line)? > 0.6);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
///
/// Nguyen, Mandros and Vreeken, *Universal dependency analysis*, SDM 2016. Their program divides by
/// h of all columns but the first given, which makes its score depend on their order; this divides
/// by h of the columns explained.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Uds {
    bins: usize,
}

impl Default for Uds {
    fn default() -> Self {
        Self { bins: DEFAULT_BINS }
    }
}

impl Uds {
    /// Sets the number of equal bins from which each column's are merged, from 2 to 100. The
    /// default is 20.
    #[must_use]
    pub fn bins(self, bins: usize) -> Self {
        Self { bins }
    }
}

impl JointMeasure for Uds {
    fn work(&self, rows: f64, columns: f64) -> f64 {
        300.0 * rows * columns
    }

    fn validate(&self) -> Result<(), Error> {
        check_bins(self.bins)
    }

    fn evaluate(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        let data = Cumulative::new(sample)?;
        let mut partition = Partition::trivial(sample.rows());
        let mut bits = 0.0;
        let mut gain = 0.0;
        let mut total = 0.0;
        for pair in data.h_order().windows(2) {
            let (binned, explained) = (pair[0], pair[1]);
            let (ranking, entropy) = (data.rankings[binned], data.entropies[explained]);
            let atoms = floored_equipartition(ranking, self.bins);
            let costs = data.costs(explained, &partition, &Partition::of_bins(ranking, &atoms));
            let mut merge = Merge::new(costs, &atoms, atoms.len());
            let most_bits = bits + (atoms.len() as f64).log2();
            let (_, bins) = best((1..=atoms.len()).map(|bins| {
                let refined = partition.refined(ranking, &merge.ends(bins));
                let penalty = data.logs.entropy(refined.sizes()) / most_bits;
                (-merge.cost(bins) / entropy - penalty, bins)
            }));
            partition = partition.refined(ranking, &merge.ends(bins));
            bits += (bins as f64).log2();
            gain += entropy - merge.cost(bins);
            total += entropy;
        }
        Ok((gain / total).clamp(0.0, 1.0))
    }
}
