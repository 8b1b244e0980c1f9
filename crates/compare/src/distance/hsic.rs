//! The Hilbert-Schmidt independence criterion.

use depmeter_measure::{Error, PairMeasure, Sample, Side};

use super::median::median_distance;
use super::pairwise::{self, Kernel};
use super::points::Points;

/// The Hilbert-Schmidt independence criterion (HSIC): 0 in the limit only under independence. It is
/// not normalised, and stays below ¼. A side may have any number of columns.
///
/// HSIC = tr(KHLH)/n², where H centres and K and L are the Gaussian kernels exp(−d²/m) of x and y.
/// m is the median of the squared distances that are not zero, so ties cannot make it 0. The
/// columns of one side are not standardised, so their units matter.
///
/// **Cost.** O(n²·d) time in O(n·d) memory, refused beyond √(1.6e11/(d + 3)) rows, which is 200,000
/// for one column a side.
///
/// **P-value.** By permutation.
///
/// **Errors.** Besides those of [`PairMeasure::score`]: an infinite value.
///
/// ```
/// use depmeter_compare::{Hsic, PairMeasure};
///
/// let hsic = Hsic.score(&[0.0, 1.0], &[5.0, 7.0])?;
/// assert!((hsic - (1.0 - (-1.0_f64).exp()).powi(2) / 4.0).abs() < 1e-15);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
///
/// Gretton, Bousquet, Smola and Schölkopf, *Measuring statistical dependence with Hilbert-Schmidt
/// norms*, ALT 2005. They divide by (n − 1)²; this follows the RDC paper.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Hsic;

/// Copula HSIC (CHSIC): [`Hsic`] of the average ranks, at the same cost. Increasing maps of a
/// column do not change it, and infinities are ordinary values.
///
/// ```
/// use depmeter_compare::{CopulaHsic, Hsic, PairMeasure};
///
/// let of_ranks = Hsic.score(&[1.0, 2.0, 3.0, 4.0], &[2.0, 1.0, 4.0, 3.0])?;
/// let chsic = CopulaHsic.score(&[1.0, 2.0, 3.0, 1e9], &[0.1, 0.0, 7.0, 6.0])?;
/// assert!((chsic - of_ranks).abs() < 1e-15);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
///
/// Póczos, Ghahramani and Schneider, *Copula-based kernel dependency measures*, ICML 2012.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CopulaHsic;

/// The width of a side's kernel.
#[derive(Clone, Copy, Debug)]
pub struct Width(f64);

type Embed = fn(&Sample<'_>) -> Result<Points, Error>;

const RANKS: Embed = |side| Ok(Points::of_ranks(side));

impl PairMeasure for Hsic {
    type Summary = Width;

    fn is_symmetric(&self) -> bool {
        true
    }

    fn work(&self, rows: f64, columns: f64) -> f64 {
        columns * rows * rows
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<Width, Error> {
        width(Points::of_values, side)
    }

    fn compare(&self, x: Side<'_, Width>, y: Side<'_, Width>) -> Result<f64, Error> {
        criterion(Points::of_values, x, y)
    }
}

impl PairMeasure for CopulaHsic {
    type Summary = Width;

    fn is_symmetric(&self) -> bool {
        true
    }

    fn work(&self, rows: f64, columns: f64) -> f64 {
        Hsic.work(rows, columns)
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<Width, Error> {
        width(RANKS, side)
    }

    fn compare(&self, x: Side<'_, Width>, y: Side<'_, Width>) -> Result<f64, Error> {
        criterion(RANKS, x, y)
    }
}

fn width(embed: Embed, side: &Sample<'_>) -> Result<Width, Error> {
    Points::check_size(side)?;
    side.require_ranks(2)?;
    Ok(Width(median_distance(&embed(side)?, side.column(0).ranking().order())))
}

fn criterion(embed: Embed, x: Side<'_, Width>, y: Side<'_, Width>) -> Result<f64, Error> {
    let x = embed(x.sample)?.in_units_of(x.summary.0);
    let y = embed(y.sample)?.in_units_of(y.summary.0);
    Ok(pairwise::sums(Kernel::Gaussian, &x, &y).covariances(false)[0].max(0.0))
}
