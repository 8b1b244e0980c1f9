//! What comes with a score: how sure, what kind, and which way.

use std::fmt;

use depmeter_sample::Common;

/// A normal number lies within this many standard deviations in 95% of all draws.
pub const Z_95: f64 = 1.959_963_984_540_054;

/// The p-value up to which a 95% interval may leave out 0.
pub const SIGNIFICANT: f64 = 0.05;

/// What a measure can tell beside its score. Most tell none of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Detail {
    /// A 95% interval for the score that very many rows would give.
    pub interval: Option<Interval>,
    /// The kind of the dependence, unless the score is 0.
    pub shape: Option<Shape>,
    /// The share of y's variation that x explains, from 0 to 1.
    pub x_predicts_y: Option<f64>,
    /// The share of x's variation that y explains.
    pub y_predicts_x: Option<f64>,
    /// For rows that are not independent: how many independent ones would tell as much.
    pub effective_rows: Option<usize>,
    /// For such rows: the p-value if they were independent after all.
    pub ordinary_p_value: Option<f64>,
    /// For two series: the strongest correlation between what their trends, their cycles and their own pasts
    /// leave. It is the same for every measure.
    pub beyond: Option<f64>,
    /// And what they have in common besides.
    pub common: Option<Common>,
    /// If the link shows only once the means of the groups, or the trend and the past, are taken out: its score then.
    pub within: Option<f64>,
}

impl Detail {
    /// No more than an interval, if there is one.
    pub fn of_interval(interval: Option<Interval>) -> Self {
        Self { interval, ..Self::default() }
    }
}

/// The ends of an interval.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// The 95% interval of a correlation whose inverse hyperbolic tangent has this variance.
    ///
    /// ```
    /// // R's cor.test gives 0.3366 to 0.6341 for r = 0.5 on 100 rows.
    /// let interval = depmeter_measure::Interval::fisher(0.5, 1.0 / 97.0);
    /// assert!((interval.low - 0.3366).abs() < 1e-4 && (interval.high - 0.6341).abs() < 1e-4);
    /// ```
    pub fn fisher(correlation: f64, variance: f64) -> Self {
        // By the addition theorem of the hyperbolic tangent.
        let reach = (Z_95 * variance.sqrt()).tanh();
        let end = |reach: f64| (correlation + reach) / (1.0 + correlation * reach);
        Self { low: end(-reach), high: end(reach) }.holding(correlation)
    }

    /// The size of the end that lies farther from 0.
    pub fn largest_size(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    /// The least interval that holds both this one and `value`.
    #[must_use]
    pub fn holding(self, value: f64) -> Self {
        Self { low: self.low.min(value), high: self.high.max(value) }
    }

    /// The interval whose ends lie `factor` times as far from the score of this number of rows, on
    /// Fisher's scale.
    #[must_use]
    pub fn stretched(self, score: f64, rows: usize, factor: f64) -> Self {
        // As if one more row had shown nothing, which keeps a score of 1 finite on that scale.
        let shrinkage = rows as f64 / (rows + 1) as f64;
        let centre = (score * shrinkage).atanh();
        let stretch = |end: f64| {
            let far = centre + factor * ((end * shrinkage).atanh() - centre);
            (far.tanh() / shrinkage).clamp(-1.0, 1.0)
        };
        Self { low: stretch(self.low), high: stretch(self.high) }.holding(score)
    }
}

/// The kind of a dependence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
#[non_exhaustive]
pub enum Shape {
    /// One side grows with the other.
    Rising,
    /// One side shrinks as the other grows.
    Falling,
    /// One side follows a curve of the other with one bend, either way up.
    U,
    /// That curve has more bends.
    Wave,
    /// One side sets how widely the other varies, more than its level.
    Spread,
    /// Any other figure, such as a ring, a cross or clusters.
    Pattern,
    /// A side has categories without an order, and the other differs between them.
    Groups,
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Rising => "rising",
            Self::Falling => "falling",
            Self::U => "u",
            Self::Wave => "wave",
            Self::Spread => "spread",
            Self::Pattern => "pattern",
            Self::Groups => "groups",
        })
    }
}
