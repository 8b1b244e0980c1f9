//! Distance correlation.

use depmeter_measure::{Error, PairMeasure, Sample, Side};

use super::pairwise::{self, Kernel};
use super::points::Points;
use super::sorted::{self, Line};

/// An unbiased variance below this share of the mean squared distance is rounding error.
const ROUNDING: f64 = 1e-14;

/// Distance correlation (dCor): from 0 to 1, and 0 in the limit only under independence. It is 1
/// only for a straight line, and a side may have any number of columns.
///
/// With A and B the doubly centred matrices of Euclidean distances between the rows of x and of y,
/// dCor = √(⟨A, B⟩ / √(⟨A, A⟩·⟨B, B⟩)). That is the V-statistic, not squared, as R's
/// `energy::dcor`. The columns of one side are not standardised, so their units matter.
///
/// **Cost.** O(n log n) for two single columns. Otherwise O(n²·d) time in O(n·d) memory, refused
/// beyond √(1.6e11/(d + 3)) rows, which is 141,000 for five columns.
///
/// **P-value.** By permutation.
///
/// **Errors.** Besides those of [`PairMeasure::score`]: an infinite value.
///
/// ```
/// use depmeter_compare::{DistanceCorrelation, PairMeasure};
///
/// let dcor = DistanceCorrelation::default().score(&[2.0, 5.0, 6.0], &[30.0, 10.0, 25.0])?;
/// assert!((dcor - 0.7372097807744856).abs() < 1e-14);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
///
/// Székely, Rizzo and Bakirov, *Measuring and testing dependence by correlation of distances*,
/// Annals of Statistics 35, 2007.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct DistanceCorrelation {
    unbiased: bool,
}

impl DistanceCorrelation {
    /// Whether to give the bias-corrected estimate of **dCor²** instead (Székely and Rizzo, 2014),
    /// as R's `energy::bcdcor`. It is near 0 under independence, can be negative, and needs 4 rows.
    #[must_use]
    pub fn unbiased(self, unbiased: bool) -> Self {
        Self { unbiased }
    }
}

impl PairMeasure for DistanceCorrelation {
    /// Present for a single column.
    type Summary = Option<Line>;

    fn is_symmetric(&self) -> bool {
        true
    }

    fn work(&self, rows: f64, columns: f64) -> f64 {
        if columns > 2.0 { (0.6 + 0.1 * columns) * rows * rows } else { 70.0 * rows }
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<Option<Line>, Error> {
        side.require_ranks(if self.unbiased { 4 } else { 2 })?;
        match side.width() {
            1 => Line::new(side.column(0)).map(Some),
            _ => Points::check_size(side).map(|()| None),
        }
    }

    fn compare(&self, x: Side<'_, Option<Line>>, y: Side<'_, Option<Line>>) -> Result<f64, Error> {
        let sums = match (x.summary, y.summary) {
            (Some(a), Some(b)) => sorted::sums([a, b], [x.ranking(), y.ranking()]),
            _ => pairwise::sums(
                Kernel::Distance,
                &Points::of_values(x.sample)?,
                &Points::of_values(y.sample)?,
            ),
        };
        let [covariance, x_variance, y_variance] = sums.covariances(self.unbiased);
        let is_lost = |variance: f64, squares: f64| {
            variance <= ROUNDING * squares / (x.rows() as f64).powi(2)
        };
        if is_lost(x_variance, sums.margins[0].squares)
            || is_lost(y_variance, sums.margins[1].squares)
        {
            return Err(Error::undefined(
                "the unbiased distance variance is 0: all rows of a side but its extremes are \
                 equal",
            ));
        }
        let squared = (covariance / (x_variance * y_variance).sqrt()).clamp(-1.0, 1.0);
        Ok(if self.unbiased { squared } else { squared.max(0.0).sqrt() })
    }
}
