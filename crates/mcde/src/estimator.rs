//! The estimator and its settings.

use std::time::Instant;

use depmeter_measure::{AsSample, DEFAULT_SEED, Error, JointMeasure, Sample};

use crate::anytime::{Anytime, MAX_ITERATIONS, Stop};
use crate::{Contrast, KolmogorovSmirnov, MannWhitney, Subspace, TwoSampleTest};

/// The smallest sample of the paper. Below it a slice is often empty, which counts as dependence.
const MIN_ROWS: usize = 10;

/// Mann-Whitney P: MCDE with the Mann-Whitney test on half of the reference column.
pub type Mwp = Mcde<MannWhitney>;

/// MCDE with the Kolmogorov-Smirnov test on all of the reference column.
pub type Ksp = Mcde<KolmogorovSmirnov>;

/// The contrast of a set of columns: the mean confidence that restricting the others changes the
/// distribution of one of them. It tells how sure the dependence is, not how strong: with enough
/// rows, any dependence scores near 1. Independent continuous columns score about 0.5.
///
/// One iteration, for n rows and d columns:
/// 1. Pick a reference column.
/// 2. In each other column take ⌈n·α^(1/(d−1))⌉ consecutive sorted rows. The *slice* is the rows
///    that lie in every such block.
/// 3. Take ⌈n·β⌉ consecutive sorted rows of the reference column, and test those inside the slice
///    against those outside. The result is 1 − p, or 0 if their values are all equal, or else 1 if
///    either group is empty.
///
/// Blocks cut through ties, which a seeded shuffle orders independently for each column. Heavy ties
/// pull the contrast below 0.5. A categorical column is sliced by whole categories in random order,
/// and as the reference it gets Pearson's chi-squared test. The result does not depend on the order
/// of the rows or of the columns. Infinities are ordinary values, and NaN is an error.
///
/// **Cost.** One ranking a column, then O(n·d) for each iteration, in O(n·d) memory.
///
/// **P-value.** By permutation, since ties change the contrast of independent data.
///
/// **Errors.** Besides those of [`JointMeasure::score`]: fewer than 10 rows, or so few for the
/// number of columns that a block would hold them all.
///
/// ```
/// use depmeter_mcde::{Column, JointMeasure, Mwp, Sample};
///
/// let species: Vec<u32> = (0..300).map(|row| row % 3).collect();
/// let mass: Vec<f64> = (0..300).map(|row| f64::from(row % 3) + f64::from(row).sin()).collect();
/// let columns = [Column::categories("species", species)?, Column::floats("mass", mass)?];
/// let sample = Sample::new(columns)?;
/// assert!(Mwp::default().test(&sample)?.p_value < 0.01);
/// # Ok::<(), depmeter_mcde::Error>(())
/// ```
///
/// Fouché and Böhm, *Monte Carlo Dependency Estimation*, SSDBM 2019. Block boundaries differ from
/// those of the authors' program by at most a row.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields, bound = "T: TwoSampleTest + Default")
)]
pub struct Mcde<T> {
    iterations: usize,
    alpha: f64,
    beta: f64,
    seed: u64,
    #[cfg_attr(feature = "serde", serde(skip))]
    test: T,
}

impl<T: TwoSampleTest + Default> Default for Mcde<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: TwoSampleTest> Mcde<T> {
    /// MCDE with the given two-sample test and the paper's settings.
    pub fn new(test: T) -> Self {
        Self { iterations: 50, alpha: 0.5, beta: T::RESTRICTION, seed: DEFAULT_SEED, test }
    }

    /// Sets the number of iterations, M, from 1 to 100,000,000. The default is 50.
    #[must_use]
    pub fn iterations(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// Sets α, the share of rows in a slice of independent columns, in (0, 1). The default is 0.5.
    #[must_use]
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// Sets β, the share of the reference column that is tested, in (0, 1]. The default is 0.5 for
    /// MWP and 1 for KSP.
    #[must_use]
    pub fn beta(self, beta: f64) -> Self {
        Self { beta, ..self }
    }

    /// Sets the seed of the slices and of the order within ties.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The contrast of all columns of `data`, after the set number of iterations.
    ///
    /// # Errors
    ///
    /// As [`JointMeasure::score`].
    pub fn contrast(&self, data: &(impl AsSample + ?Sized)) -> Result<Contrast, Error> {
        self.anytime(data)?.until(Stop::iterations(self.iterations))
    }

    /// An endless series of ever better estimates. The M-th equals the contrast of M iterations.
    ///
    /// # Errors
    ///
    /// As [`JointMeasure::score`].
    pub fn anytime<'d>(&self, data: &'d (impl AsSample + ?Sized)) -> Result<Anytime<'d, T>, Error> {
        self.begin(&self.admit(data)?.with_canonical_columns())
    }

    fn begin<'d>(&self, sample: &Sample<'d>) -> Result<Anytime<'d, T>, Error> {
        sample.require_variation(MIN_ROWS)?;
        let rows = sample.rows() as f64;
        let share = self.alpha.powf(1.0 / (sample.width() - 1) as f64);
        // A block must leave a row out, and a restriction must hold two.
        let needed = (1.0 / (1.0 - share)).ceil().max((1.0 / self.beta).floor() + 1.0);
        sample.require_rows(needed as usize)?;
        let block = (rows * share).ceil() as usize;
        let restriction = (rows * self.beta).ceil() as usize;
        Ok(Anytime::new(
            self.test.clone(),
            Subspace::new(sample.require_several_columns()?.clone(), block, restriction, self.seed),
        ))
    }
}

impl<T: TwoSampleTest> JointMeasure for Mcde<T> {
    fn shares_null(&self) -> bool {
        true
    }

    fn work(&self, rows: f64, columns: f64) -> f64 {
        (T::WORK_A_ROW + 0.3 * columns) * rows * self.iterations as f64
    }

    fn validate(&self) -> Result<(), Error> {
        let iterations = self.iterations;
        Error::check_range("iterations", 1..=MAX_ITERATIONS, iterations)?;
        Error::check_setting(
            self.alpha > 0.0 && self.alpha < 1.0,
            "alpha",
            "between 0 and 1",
            self.alpha,
        )?;
        Error::check_rate("beta", self.beta)
    }

    fn evaluate(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        Ok(self.contrast(sample)?.score)
    }

    /// The columns keep their order, so that every window meets the same slices.
    fn estimate(&self, sample: &Sample<'_>, deadline: Option<Instant>) -> Result<f64, Error> {
        let all = Stop::iterations(self.iterations);
        Ok(self
            .begin(sample)?
            .until(deadline.map_or(all, |deadline| all.or(Stop::deadline(deadline))))?
            .score)
    }
}
