//! How much of one column the features of the other side explain.

use depmeter_features::adaptive::{Basis, Categories, Level};
use depmeter_measure::{Interval, Z_95};

use super::null::trace_variance;

/// A resolution is judged by its share less `LEVEL_MARGIN` null standard deviations. The spread is a
/// second look at the same rows, and must clear more.
const LEVEL_MARGIN: f64 = 2.5;
const SPREAD_MARGIN: f64 = 3.0;

/// Past this kurtosis a few rows hold a feature. It is that of a flag on an eighth of them.
pub(super) const MAX_KURTOSIS: f64 = 6.0;

/// The ranks of n rows jitter about the values, which blurs a fast curve. Simulation puts the loss at
/// up to this times the squared degree of the curve, over n.
const JITTER: f64 = 0.15;

/// The variance of a proportion is too small by this factor for an interval near 1 to hold.
const TRIALS_INFLATION: f64 = 1.25;

/// Shares this close to 1 are 1 but for the rounding of the features to 16 bits.
const ROUNDING: f64 = 3e-4;

/// A finer resolution is no better if its bound is higher by less than this.
const TIE: f64 = 1e-12;

/// What is to be explained: one feature, or the indicators of all categories, each weighted by its
/// variance. W is its Gram matrix over the rows, scaled to the trace 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    /// The trace of W².
    pub(super) concentration: f64,
    /// The mean of (n·Wᵢᵢ)², which for one feature is its kurtosis.
    pub(super) kurtosis: f64,
    /// For categories and flags: the chance that two rows differ, which is the variance of all
    /// indicators together.
    pub(super) diversity: Option<f64>,
    margin: f64,
}

impl Target {
    /// The first feature of a column with an order, or all categories of one without.
    pub(super) fn level(basis: &Basis) -> Self {
        let sizes = &basis.bins.sizes;
        if basis.is_nominal || sizes.len() == 2 {
            let rows: f64 = sizes.iter().sum();
            return Self::of_shares(&sizes.iter().map(|size| size / rows).collect::<Vec<_>>());
        }
        let kurtosis = basis.levels[0].mean_square;
        Self { concentration: 1.0, kurtosis, diversity: None, margin: LEVEL_MARGIN }
    }

    /// The second feature, which grows with the distance from the median, unless few rows hold it.
    pub(super) fn spread(basis: &Basis) -> Option<Self> {
        if basis.is_nominal || basis.count() < 2 {
            return None;
        }
        let kurtosis = basis.kurtosis(&[0.0, 1.0]);
        let target = Self { concentration: 1.0, kurtosis, diversity: None, margin: SPREAD_MARGIN };
        (kurtosis < MAX_KURTOSIS).then_some(target)
    }

    /// One feature that is near normal.
    pub(super) fn normal() -> Self {
        Self { concentration: 1.0, kurtosis: 3.0, diversity: None, margin: LEVEL_MARGIN }
    }

    pub(super) fn categories(categories: &Categories) -> Self {
        Self::of_shares(&categories.shares)
    }

    /// The indicators have the covariance diag(p) − ppᵀ, and a row of category c lies at the squared
    /// distance 1 − 2·p_c + Σp² from their mean.
    fn of_shares(shares: &[f64]) -> Self {
        let power = |exponent| shares.iter().map(|share| share.powi(exponent)).sum::<f64>();
        let (squares, cubes) = (power(2), power(3));
        let diversity = 1.0 - squares;
        let fourth: f64 = shares.iter().map(|p| p * (1.0 - 2.0 * p + squares).powi(2)).sum();
        Self {
            concentration: (squares - 2.0 * cubes + squares * squares) / diversity.powi(2),
            kurtosis: fourth / diversity.powi(2),
            diversity: Some(diversity),
            margin: LEVEL_MARGIN,
        }
    }
}

/// One estimate of the squared score.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Share {
    /// What is explained, less chance. It may be negative.
    pub(super) value: f64,
    /// Its variance over all arrangements of the rows.
    pub(super) null_variance: f64,
    /// The number of features that explain it.
    pub(super) features: usize,
    /// That of its [`Target`].
    pub(super) diversity: Option<f64>,
}

impl Share {
    /// From the R² of a target on the features of a level, of which chance gives k/(n − 1).
    fn new(explained: f64, level: &Level, target: &Target, rows: usize) -> Option<Self> {
        let left = 1.0 - level.count as f64 / (rows - 1) as f64;
        if left <= 0.0 {
            return None;
        }
        let variance = trace_variance(level, 1.0, target.concentration, target.kurtosis, rows);
        Some(Self {
            value: rounded(1.0 - (1.0 - explained) / left),
            null_variance: variance.max(0.0) / (left * left),
            features: level.count,
            diversity: target.diversity,
        })
    }

    /// The 95% interval of the root of the share s. `noise` is n times the variance that Fisher's
    /// transform of the fitted correlation has, which for normal data is 1.
    ///
    /// Var s is about (1 − s)²·(4·noise·s/n + σ²) for numbers, where σ² is the null variance. For
    /// categories it is at most (1 − s)·(s/N + σ²): that of a proportion of N = n·diversity/2
    /// trials. Either is proportional to s + k for some offset k, and so is constant for the
    /// inverse hyperbolic tangent, or the inverse sine, of √((s + k)/(1 + k)).
    pub(super) fn interval(&self, noise: f64, rows: usize) -> Interval {
        let (n, share) = (rows as f64, self.value.max(0.0));
        let (offset, low, high);
        if let Some(diversity) = self.diversity {
            let trials = n * diversity / 2.0 / TRIALS_INFLATION;
            offset = trials * self.null_variance;
            let angle = |share: f64| ((share.max(0.0) + offset) / (1.0 + offset)).sqrt().asin();
            let reach = Z_95 / (4.0 * trials).sqrt();
            // Half an imagined miss gives the rule of three where none was seen.
            low = (angle(share.min(1.0 - 0.5 / trials)) - reach).max(0.0).sin();
            high = (angle(share) + reach).min(std::f64::consts::FRAC_PI_2).sin();
        } else {
            offset = n * self.null_variance / (4.0 * noise);
            let root = ((share + offset) / (1.0 + offset)).sqrt();
            let freedom = (n - 3.0).max(1.0);
            let interval = Interval::fisher(root, noise * (1.0 + offset) / freedom);
            (low, high) = (interval.low.max(0.0), interval.high);
        }
        let score = |end: f64| (end * end * (1.0 + offset) - offset).clamp(0.0, 1.0).sqrt();
        Interval { low: score(low), high: score(high) }
    }
}

pub(super) fn rounded(share: f64) -> f64 {
    if share > 1.0 - ROUNDING { 1.0 } else { share }
}

/// How well one side explains one target.
#[derive(Clone, Debug, Default)]
pub(super) struct Prediction {
    /// At the resolution with the highest lower bound. It is 0 if none clears chance.
    pub(super) best: Share,
    /// At every resolution, with what the jitter of the ranks has cost the best.
    pub(super) tried: Vec<Share>,
}

impl Prediction {
    /// `explained` gives the R² on the features of a level.
    pub(super) fn new(
        levels: &[Level],
        target: &Target,
        rows: usize,
        explained: impl Fn(&Level) -> f64,
    ) -> Self {
        let mut prediction = Self { tried: Vec::with_capacity(levels.len()), ..Self::default() };
        let mut highest_bound = 0.0;
        for level in doublings(levels) {
            let Some(share) = Share::new(explained(level), level, target, rows) else { continue };
            let error = share.null_variance.sqrt() * (1.0 - share.value.max(0.0));
            let bound = share.value - target.margin * error;
            if bound > highest_bound + TIE {
                (highest_bound, prediction.best) = (bound, share);
            }
            prediction.tried.push(share);
        }
        if levels.first().is_some_and(|level| level.is_smooth) {
            let loss = JITTER * prediction.squared_degree() / rows as f64;
            prediction
                .tried
                .iter_mut()
                .for_each(|share| share.value = (share.value + loss).min(1.0));
        }
        prediction
    }

    /// The degrees beyond the first of the best fit, squared and weighted by what each explains.
    fn squared_degree(&self) -> f64 {
        let mut sum = 0.0;
        for steps in self.tried.windows(2).filter(|steps| steps[1].features <= self.best.features) {
            let degree = (steps[0].features + 1 + steps[1].features) as f64 / 2.0;
            sum += (steps[1].value - steps[0].value).max(0.0) * degree * degree;
        }
        sum
    }
}

/// The levels that are scored: each with twice the features of the one before, and the last. Every
/// further one would be one more chance for noise.
pub(super) fn doublings(levels: &[Level]) -> impl Iterator<Item = &Level> + Clone {
    let mut next_count = 0;
    levels.iter().enumerate().filter_map(move |(index, level)| {
        let is_kept = level.count >= next_count || index + 1 == levels.len();
        if is_kept {
            next_count = 2 * level.count;
        }
        is_kept.then_some(level)
    })
}
