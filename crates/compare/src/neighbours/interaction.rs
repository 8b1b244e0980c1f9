//! Interaction information.

use std::f64::consts::{LN_2, PI};

use depmeter_measure::{Column, Error, JointMeasure, Sample};

use super::tree::{SquaredEuclidean, Tree};
use super::{LARGEST_JITTER, Search, psi};

/// Each further column doubles the number of searches.
const MAX_COLUMNS: u64 = 12;

/// Interaction information (II), in bits. For two columns it is their mutual information. For
/// three, positive means synergy and negative means redundancy. It is signed and has no bound.
///
/// II = −Σ (−1)^(d − |T|)·H(T) over the non-empty sets T of columns, with each entropy estimated
/// from the Euclidean distance to the k-th nearest neighbour. The columns should have like units.
///
/// **Ties.** Where more than k rows share a value, that distance is the jitter's, and would set the
/// score. So there is none, unless the jitter is raised above 1e-7 to stand for a rounding error.
///
/// **Cost.** 2^d − 1 searches, for at most 12 columns. More than a minute's work is refused.
///
/// **P-value.** By permutation.
///
/// **Errors.** Besides those of [`JointMeasure::score`]: an infinite value, or k rows or fewer.
///
/// ```
/// use depmeter_compare::{InteractionInformation, JointMeasure};
///
/// // Three noisy copies of one column are redundant.
/// let copies = ndarray::Array2::from_shape_fn((1000, 3), |(row, column)| {
///     row as f64 + 30.0 * ((3 * row + column).pow(2) as f64).sin()
/// });
/// assert!(InteractionInformation::default().score(&copies)? < -1.0);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
///
/// McGill, *Multivariate information transmission*, 1954, with the entropies of Kozachenko and
/// Leonenko.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct InteractionInformation(Search);

impl InteractionInformation {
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

impl JointMeasure for InteractionInformation {
    fn work(&self, rows: f64, columns: f64) -> f64 {
        400.0 * rows * columns.exp2()
    }

    fn is_signed(&self) -> bool {
        true
    }

    fn validate(&self) -> Result<(), Error> {
        self.0.validate()
    }

    fn evaluate(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        let width = sample.width();
        Error::check_cost("columns", MAX_COLUMNS, width)?;
        let columns = self.0.prepare(sample, (width as f64).exp2() / 2.0)?;
        let is_tied =
            |column: &&Column<'_>| column.ranking().ties().iter().any(|tie| tie.len() > self.0.k);
        if let Some(column) =
            sample.columns().find(is_tied).filter(|_| self.0.jitter <= LARGEST_JITTER)
        {
            return Err(Error::undefined(format!(
                "more than {} rows of column `{}` share a value, so it has no entropy by neighbours",
                self.0.k,
                column.name()
            )));
        }
        let mut nats = 0.0;
        for set in 1..1_u32 << width {
            let members = (0..width).filter(|column| set >> column & 1 == 1);
            let members: Vec<&[f64]> = members.map(|column| &columns[column][..]).collect();
            let sign = if (width - members.len()).is_multiple_of(2) { -1.0 } else { 1.0 };
            nats += sign * entropy(&members, self.0.k);
        }
        let bits = nats / LN_2;
        if bits.is_finite() {
            Ok(bits)
        } else {
            Err(Error::undefined(
                "more than k rows coincide, so an entropy is undefined; set a jitter",
            ))
        }
    }
}

/// In nats. The scale of the data adds a term that cancels in the alternating sum.
fn entropy(columns: &[&[f64]], k: usize) -> f64 {
    let (rows, half_width) = (columns[0].len(), columns.len() as f64 / 2.0);
    let log_squares = Tree::new(columns)
        .sum_over_points::<SquaredEuclidean>(k, |_, nearest| nearest[k - 1].distance.ln());
    psi(rows) - psi(k) + half_width * PI.ln() - libm::lgamma(half_width + 1.0)
        + half_width * log_squares / rows as f64
}
