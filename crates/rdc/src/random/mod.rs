//! The poster's estimator.

mod features;
mod polynomial;
mod quadrature;
mod solve;
mod table;

use depmeter_features::{Nonlinearity, Projection, RandomFeatures};
use depmeter_measure::{AsSample, Error, Null, PairMeasure, Sample, Side, Test};
use depmeter_stattests::bartlett_canonical;

use features::{Features, feature_error};
use solve::Problem;

/// The fewest rows for which the score can be below 1: a direction on each side, and the mean.
const MIN_ROWS: usize = 3;

/// Bartlett's test is used while one row can add at most this much to the statistic, for each
/// degree of freedom. Beyond it, a few rows decide the score and the statistic is not chi-squared.
const MAX_ROW_INFLUENCE: f64 = 0.5;

/// That is for two columns, which keep 4 × 4 features. With more, the limit falls with the root, as
/// the statistic's relative spread does.
const USUAL_FREEDOM: f64 = 16.0;

/// With fewer rows than these, and these for each degree of freedom, the statistic's logarithms run
/// wild.
const SPARE_ROWS: usize = 15;
const ROWS_A_FREEDOM: usize = 2;

/// The Randomized Dependence Coefficient: the highest correlation between smooth functions of the
/// ranks of x and of y. It is near 0 for independent data and near 1 where one side determines the
/// other. Increasing maps of a column do not change it, and rdc(x, y) = rdc(y, x) exactly.
///
/// For each side, with d columns:
/// 1. Replace each column by its average ranks divided by n.
/// 2. Take k features f(wᵀu + b), with w and b normal of standard deviation s/(d + 1).
/// 3. Centre the features, and keep each one that adds at least 1e-7 of its norm to those before.
///
/// The score is the largest canonical correlation between the kept features. The cut is part of
/// the definition: by default about 4 features survive for one column and 11 for two.
///
/// Tied rows share a rank. Infinities are ordinary values, and NaN is an error.
///
/// **Cost.** One ranking a column. Then a single column with a sine or cosine and a small s needs
/// one pass over the rows, and other sides need O(n·k²) time. Memory is O(n·d).
///
/// **P-value.** Bartlett's test on the kept ranks. Where a few rows carry the features (small
/// samples, sparse ties) it fails, and [`test`](PairMeasure::test) permutes instead.
///
/// **Errors.** Besides those of [`PairMeasure::score`]: more than two categories in a column, and
/// kept ranks that add up to n or more, which would force a score of 1.
///
/// **Limits of the estimator.** It looks at one coarse resolution. At n = 1,000, a noise-free
/// sin(8πx) scores about 0.33 and sin(16πx) 0.21, and sin(4πx) scores 0.59 or 0.97 by seed. It is
/// biased upwards: independent noise scores about 0.67 at n = 20, 0.30 at 100 and 0.10 at 1,000.
///
/// ```
/// use depmeter_rdc::{PairMeasure, Rdc};
///
/// // Neither column of x says anything about y alone.
/// let x = ndarray::Array2::from_shape_fn((400, 2), |(row, column)| {
///     [row / 20, row % 20][column] as f64 - 9.5
/// });
/// let y = &x.column(0) * &x.column(1);
/// let rdc = Rdc::default().k(30).s(0.5).seed(7);
/// assert!(rdc.score(&x, &y)? > 0.99);
/// # Ok::<(), depmeter_rdc::Error>(())
/// ```
///
/// Lopez-Paz, Hennig and Schölkopf, *The Randomized Dependence Coefficient*, NIPS 2013. This
/// follows their R listing, in which s scales the standard deviation. It departs from it in one
/// way: the draws depend on the seed and d alone, so two sides of equal width share them.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Rdc {
    features: RandomFeatures,
}

/// Everything that [`Rdc::fit`] finds.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct RdcFit {
    /// The RDC: the first canonical correlation.
    pub score: f64,
    /// All canonical correlations, largest first.
    pub correlations: Vec<f64>,
    /// The number of features of x that were kept.
    pub rank_x: usize,
    /// The number of features of y that were kept.
    pub rank_y: usize,
    /// f(x) for each row, with mean 0 and mean square 1. Its sign is chosen so that it does not
    /// fall with the first column of x.
    pub transform_x: Vec<f64>,
    /// g(y) for each row, scaled likewise. Its correlation with f(x) is the score.
    pub transform_y: Vec<f64>,
}

impl Rdc {
    /// Sets the number of features a side, from 1 to 1,000. The default is 20.
    #[must_use]
    pub fn k(self, k: usize) -> Self {
        Self { features: self.features.k(k) }
    }

    /// Sets the scale of the weights, from 1e-6 to 1e6. The default is 1/6. A larger scale keeps
    /// more features: it resolves faster changes, and scores noise higher.
    #[must_use]
    pub fn s(self, s: f64) -> Self {
        Self { features: self.features.s(s) }
    }

    /// Sets the function applied to each projection. The default is the sine.
    #[must_use]
    pub fn nonlinearity(self, nonlinearity: Nonlinearity) -> Self {
        Self { features: self.features.nonlinearity(nonlinearity) }
    }

    /// Sets the seed of the weights.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { features: self.features.seed(seed) }
    }

    /// The score with all canonical correlations, the kept ranks and the fitted transforms.
    ///
    /// # Errors
    ///
    /// As [`PairMeasure::score`].
    ///
    /// ```
    /// let x: Vec<f64> = (-50..=50).map(f64::from).collect();
    /// let y: Vec<f64> = x.iter().map(|x| x.abs()).collect();
    /// let fit = depmeter_rdc::Rdc::default().fit(&x, &y)?;
    /// // The transform of x folds it about its middle.
    /// assert!((fit.transform_x[10] - fit.transform_x[90]).abs() < 0.05);
    /// assert_eq!(fit.correlations.len(), fit.rank_x.min(fit.rank_y));
    /// # Ok::<(), depmeter_rdc::Error>(())
    /// ```
    pub fn fit(
        &self,
        x: &(impl AsSample + ?Sized),
        y: &(impl AsSample + ?Sized),
    ) -> Result<RdcFit, Error> {
        depmeter_measure::with_sides(self, x, y, |x, y| Problem::new(x, y)?.fit())
    }

    /// As [`fit`](Self::fit), with a given projection for each side: to use other settings for x
    /// than for y, or to reproduce a run of another program from its draws.
    ///
    /// # Errors
    ///
    /// As [`PairMeasure::score`], and if a projection has another dimension than its side.
    pub fn fit_projections(
        x: &(impl AsSample + ?Sized),
        x_projection: Projection,
        y: &(impl AsSample + ?Sized),
        y_projection: Projection,
    ) -> Result<RdcFit, Error> {
        let (x, y) = (x.as_sample("x")?, y.as_sample("y")?);
        x.join(&y)?.require_ranks(MIN_ROWS)?;
        let x_features = Features::new(&x, x_projection)?;
        let y_features = Features::new(&y, y_projection)?;
        Problem::new(
            Side { sample: &x, summary: &x_features },
            Side { sample: &y, summary: &y_features },
        )?
        .fit()
    }
}

impl PairMeasure for Rdc {
    type Summary = Features;

    fn is_symmetric(&self) -> bool {
        true
    }

    fn work(&self, rows: f64, columns: f64) -> f64 {
        let a_row = if columns > 2.0 { 300.0 } else { 20.0 };
        a_row * rows * (self.features.count() as f64 / 20.0).powi(2)
    }

    fn validate(&self) -> Result<(), Error> {
        self.features.validate().map_err(feature_error)
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<Features, Error> {
        side.require_ranks(MIN_ROWS)?;
        Features::new(side, self.features.draw(side.width()).map_err(feature_error)?)
    }

    fn compare(&self, x: Side<'_, Features>, y: Side<'_, Features>) -> Result<f64, Error> {
        Ok(Problem::new(x, y)?.correlations()?[0])
    }

    fn closed_form_test(
        &self,
        x: Side<'_, Features>,
        y: Side<'_, Features>,
    ) -> Result<Option<Test>, Error> {
        let problem = Problem::new(x, y)?;
        let [rank_x, rank_y] = problem.ranks();
        let freedom = rank_x * rank_y;
        let limit = MAX_ROW_INFLUENCE * (USUAL_FREEDOM / freedom as f64).sqrt().min(1.0);
        if x.rows() < SPARE_ROWS + ROWS_A_FREEDOM * freedom || problem.row_influence()? > limit {
            return Ok(None);
        }
        let correlations = problem.correlations()?;
        let outcome = bartlett_canonical(&correlations, x.rows(), rank_x, rank_y)
            .map_err(Error::undefined)?;
        Ok(Some(Test::new(correlations[0], outcome.p_value, x.rows(), Null::Formula)))
    }
}
