//! From the shares that two sides explain of each other to a score and its interval.

use depmeter_features::adaptive::{Basis, Level};
use depmeter_measure::{Detail, Interval, Report, SIGNIFICANT, Shape};
use depmeter_stattests::tails;
use ndarray::{Array2, ArrayView2, Axis, s};

use super::pattern::Pattern;
use super::share::{Prediction, Share, Target};

/// A share counts in full from the second p-value down, and not at all from the first up. On few
/// rows, chance alone gives large shares.
const NO_EVIDENCE: f64 = 0.2;
const FULL_EVIDENCE: f64 = 0.005;

/// A link that explains no share rests on a few rows, and a smaller p-value than this does not make it stronger.
const LEAST_P: f64 = FULL_EVIDENCE;

/// The features rest on ranks, which vary from sample to sample. The variance of a correlation of
/// fixed features misses that, and simulation finds it too small by up to this factor.
const RANK_INFLATION: f64 = 1.1;

/// A level or a spread names the shape if it is at least this part of the squared score.
const MAIN_PART: f64 = 0.6;

/// A spread that is explained better than this is a figure, such as a ring.
pub(super) const MAX_SPREAD: f64 = 0.6;

/// The part of a share that counts, by the p-value of its test.
pub(super) fn credit(p_value: f64) -> f64 {
    ((NO_EVIDENCE / p_value).ln() / (NO_EVIDENCE / FULL_EVIDENCE).ln()).clamp(0.0, 1.0)
}

/// Even where no share stands out, a significant link has that of a straight one with its p-value.
pub(super) fn least_share(p_value: f64, rows: usize) -> f64 {
    let z = tails::normal_quantile(p_value.max(LEAST_P) / 2.0);
    (z * z - 1.0) / (rows as f64 + z * z)
}

/// Where a share comes from. A `side` is that which explains the other: 0 for x, and 1 for y.
#[derive(Clone, Copy, Debug)]
pub(super) enum Source<'s> {
    /// The first (0) or second (1) feature of a column of the other side.
    Feature {
        side: usize,
        column: usize,
        feature: usize,
        features: usize,
    },
    Pattern(&'s Pattern),
}

/// How well one side explains one column of the other.
#[derive(Clone, Debug, Default)]
pub(super) struct Explanation {
    pub(super) side: usize,
    pub(super) column: usize,
    pub(super) level: Prediction,
    pub(super) spread: Prediction,
}

impl Explanation {
    /// Of a column with an order. `explained` gives the R² of one of its features on a level.
    pub(super) fn of_features(
        side: usize,
        levels: &[Level],
        column: &Basis,
        rows: usize,
        explained: impl Fn(&Level, usize) -> f64,
    ) -> Self {
        let predict = |target: Target, feature: usize| {
            Prediction::new(levels, &target, rows, |level| explained(level, feature))
        };
        let spread = Target::spread(column).map(|target| predict(target, 1)).unwrap_or_default();
        Self { side, column: 0, level: predict(Target::level(column), 0), spread }
    }

    /// From the correlations of some features, a row for each, with those of a column. If the latter are
    /// residuals, the `loadings` give the residuals of the basis's own features from them.
    pub(super) fn of_correlations(
        side: usize,
        levels: &[Level],
        column: &Basis,
        rows: usize,
        with: ArrayView2<'_, f64>,
        loadings: Option<ArrayView2<'_, f64>>,
    ) -> Self {
        if !column.is_nominal {
            let explained = |level: &Level, feature: usize| {
                let known = with.slice(s![
                    ..level.count,
                    feature.min(with.ncols())..with.ncols().min(feature + 1)
                ]);
                known.fold(0.0, |sum, r| sum + r * r)
            };
            return Self::of_features(side, levels, column, rows, explained);
        }
        // Goodman and Kruskal's tau. A centred indicator is its category's share times the contrasts there.
        let (sizes, count) =
            (&column.bins.sizes, loadings.map_or(column.count(), |loadings| loadings.ncols()));
        let all_rows: f64 = sizes.iter().sum();
        let indicator =
            |(at, bin): (usize, usize)| column.of_bin(bin as u8)[at] * sizes[bin] / all_rows;
        let mut indicators = Array2::from_shape_fn((count, sizes.len()), indicator);
        if let Some(loadings) = loadings {
            indicators = loadings.dot(&indicators);
        }
        let (squares, total) =
            (with.dot(&indicators).pow2().sum_axis(Axis(1)), indicators.pow2().sum());
        let explained = |level: &Level| squares.slice(s![..level.count]).sum() / total;
        Self {
            side,
            level: Prediction::new(levels, &Target::level(column), rows, explained),
            ..Self::default()
        }
    }

    /// The larger of its shares.
    pub(super) fn share(&self) -> f64 {
        self.level.best.value.max(self.spread.best.value)
    }
}

/// Every estimate of the squared score of two sides. The largest counts.
#[derive(Clone, Debug, Default)]
pub(super) struct Strength {
    pub(super) explanations: Vec<Explanation>,
    pub(super) pattern: Option<Pattern>,
    pub(super) rows: usize,
}

impl Strength {
    fn largest(&self) -> Option<(Share, Source<'_>)> {
        let pattern = self.pattern.as_ref().filter(|best| best.share.value > 0.0);
        let mut largest = pattern.map(|best| (best.share, Source::Pattern(best)));
        for &Explanation { side, column, ref level, ref spread } in &self.explanations {
            for (feature, share) in [level.best, spread.best].into_iter().enumerate() {
                if share.value > largest.map_or(0.0, |(largest, _)| largest.value) {
                    let features = share.features;
                    largest = Some((share, Source::Feature { side, column, feature, features }));
                }
            }
        }
        largest
    }

    pub(super) fn share(&self) -> f64 {
        self.largest().map_or(0.0, |(share, _)| share.value)
    }

    pub(super) fn score(&self, p_value: f64) -> f64 {
        let mut share = self.share();
        if p_value <= SIGNIFICANT {
            share = share.max(least_share(p_value, self.rows));
        }
        (share * credit(p_value)).sqrt()
    }

    /// The mean share of the other side's levels that one side explains.
    pub(super) fn predicts(&self, side: usize) -> f64 {
        let own = || self.explanations.iter().filter(|explanation| explanation.side == side);
        own().map(|own| own.level.best.value).sum::<f64>() / own().count().max(1) as f64
    }

    /// `noise` gives that of [`Share::interval`] for the transforms of a source, and `curve` names
    /// the curve along which one side explains the level of the other.
    pub(super) fn describe(
        &self,
        p_value: f64,
        noise: impl FnOnce(Source<'_>) -> f64,
        curve: impl FnOnce(&Explanation) -> Shape,
    ) -> Report {
        let score = self.score(p_value);
        let predicts = |side: usize| Some(self.predicts(side) * credit(p_value));
        let mut detail = Detail::of_interval(Some(self.interval(p_value, noise).holding(score)));
        detail.shape = (score > 0.0).then(|| self.shape(curve));
        (detail.x_predicts_y, detail.y_predicts_x) = (predicts(0), predicts(1));
        Report::new(score, self.rows).with_detail(detail).at(p_value)
    }

    /// More rows would favour a finer resolution, so the upper end allows for every one.
    fn interval(&self, p_value: f64, noise: impl FnOnce(Source<'_>) -> f64) -> Interval {
        let largest = self.largest().filter(|_| p_value < NO_EVIDENCE);
        let noise = RANK_INFLATION
            * match largest {
                Some((share, source)) if share.diversity.is_none() => noise(source),
                _ => 1.0,
            };
        let low = largest.map_or(0.0, |(share, _)| share.interval(noise, self.rows).low);
        let levels = self.explanations.iter().flat_map(|own| &own.level.tried);
        // A spread seldom changes fast, so its unused resolutions would only add noise.
        let spreads = self.explanations.iter().flat_map(|Explanation { spread, .. }| {
            spread.tried.iter().filter(|share| share.features <= spread.best.features.max(2))
        });
        let tried = levels.chain(spreads);
        let mut high = None;
        for share in tried.chain(self.pattern.as_ref().map(|pattern| &pattern.unbiased)) {
            high = Some(share.interval(noise, self.rows).high.max(high.unwrap_or(0.0)));
        }
        Interval { low, high: high.unwrap_or(1.0) }
    }

    fn shape(&self, curve: impl FnOnce(&Explanation) -> Shape) -> Shape {
        let main_part = MAIN_PART * self.share();
        if main_part == 0.0 {
            return Shape::Pattern;
        }
        let is_spread =
            |own: &Explanation| (main_part..MAX_SPREAD).contains(&own.spread.best.value);
        let level = |explanation: &&Explanation| explanation.level.best.value;
        let best = self.explanations.iter().max_by(|a, b| level(a).total_cmp(&level(b)));
        let Some(best) = best.filter(|best| level(best) >= main_part) else {
            return if self.explanations.iter().any(is_spread) {
                Shape::Spread
            } else {
                Shape::Pattern
            };
        };
        // Along a funnel, the spread changes and the level hardly does.
        let widens =
            |own: &Explanation| is_spread(own) && level(&own) < MAIN_PART * own.spread.best.value;
        match curve(best) {
            Shape::Spread if !self.explanations.iter().any(widens) => Shape::U,
            shape => shape,
        }
    }
}
