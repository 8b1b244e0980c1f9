//! Which bands are compared, and whether that tells the link.

use std::ops::Range;

use depmeter_inference::Uncertainty;
use depmeter_measure::{Column, SIGNIFICANT, Series, Z_95};
use depmeter_regress::vectors::Vector;
use itertools::Itertools;

use super::bands::{Bands, Sums, outer_quarters};

/// Fewer observations cannot tell their own variance.
const LEAST_ROWS: f64 = 3.0;

/// The mean turns if it goes back between two eighths by `TURN_PART` of the effect, and by `TURN_Z` standard errors.
/// Chance gives as many for one of the 28 pairs of eighths in about one table of 200.
const TURN_PART: f64 = 0.25;
const TURN_Z: f64 = 3.5;

/// The mean is flat if the effect lies within `FLAT_Z` standard errors of 0, and even the far end of its interval would
/// give less than `FLAT_PART` of the link's score.
const FLAT_Z: f64 = 3.0;
const FLAT_PART: f64 = 0.5;

/// A category within this many standard errors of the highest or the lowest might have been picked in its place.
const RIVAL_Z: f64 = 2.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Numbers,
    /// Two values, or labels in an order.
    Ordered,
    Categories,
}

impl Kind {
    /// That of a series, which has these complete rows.
    pub(super) fn of(series: &Series<'_>, column: &Column<'_>) -> Self {
        if column.quantiles().ends.len() <= 2 {
            Self::Ordered
        } else if series.is_categorical() {
            Self::Categories
        } else if series.labels().is_empty() {
            Self::Numbers
        } else {
            Self::Ordered
        }
    }
}

/// One of the two sets of rows.
pub(super) struct End {
    pub(super) bands: Range<usize>,
    pub(super) sums: Sums,
}

pub(super) struct Comparison {
    kind: Kind,
    /// Those of every band.
    sums: Vec<Sums>,
    high: End,
    low: End,
}

impl Comparison {
    /// The one of some bands with an order. Categories have one for each two, the largest difference first.
    pub(super) fn all(kind: Kind, sums: Vec<Sums>) -> impl Iterator<Item = Self> {
        let only = |band: usize| band..band + 1;
        let choices = match kind {
            _ if sums.len() < 2 => Vec::new(),
            Kind::Numbers => vec![outer_quarters(|eighth| sums[eighth].size > 0.0)],
            Kind::Ordered => vec![[sums.len() - 1, 0].map(only)],
            Kind::Categories => {
                let gap = |[high, low]: &[usize; 2]| sums[*high].mean() - sums[*low].mean();
                let mut pairs =
                    Vec::from_iter((0..sums.len()).tuple_combinations().map(|(a, b)| [a, b]));
                pairs.iter_mut().filter(|pair| gap(pair) < 0.0).for_each(|pair| pair.reverse());
                pairs.sort_by(|a, b| gap(b).total_cmp(&gap(a)));
                pairs.into_iter().map(|pair| pair.map(only)).collect()
            }
        };
        choices.into_iter().filter_map(move |ends| {
            let [high, low] =
                ends.map(|bands| End { sums: Sums::pooled(&sums[bands.clone()]), bands });
            let has_rows = high.sums.size.min(low.sums.size) >= LEAST_ROWS;
            has_rows.then(|| Self { kind, sums: sums.clone(), high, low })
        })
    }

    pub(super) fn ends(&self) -> [&End; 2] {
        [&self.high, &self.low]
    }

    pub(super) fn size(&self) -> f64 {
        self.high.sums.mean() - self.low.sums.mean()
    }

    /// Welch's (1947), for independent rows.
    pub(super) fn welch(&self) -> Uncertainty {
        let (mut variance, mut spread_of_variance) = (0.0, 0.0);
        for End { sums, .. } in self.ends() {
            variance += sums.variance() / sums.size;
            spread_of_variance += (sums.variance() / sums.size).powi(2) / (sums.size - 1.0);
        }
        Uncertainty::new(variance, (variance * variance / spread_of_variance).max(LEAST_ROWS - 1.0))
    }

    /// What one more event in each end adds to the variance of two shares, as in Agresti and Caffo's interval (2000).
    /// Without it, an end that has no event would seem certain.
    pub(super) fn one_more_event(&self) -> f64 {
        self.high.sums.size.powi(-2) + self.low.sums.size.powi(-2)
    }

    /// The factor of each row's value in the difference of the means, times a scale.
    pub(super) fn of_rows(&self, bands: &Bands, scale: f64) -> Vector {
        let mut factors = vec![0.0; bands.count + 1];
        factors[self.high.bands.clone()].fill((scale / self.high.sums.size) as f32);
        factors[self.low.bands.clone()].fill((-scale / self.low.sums.size) as f32);
        bands.of_rows.iter().map(|&band| factors[usize::from(band)]).collect()
    }

    /// Each value less the mean of its end, or of its band.
    pub(super) fn deviations(&self, bands: &Bands, values: &[f32]) -> Vector {
        let mut means =
            Vec::from_iter(self.sums.iter().map(|sums| sums.mean() as f32).chain([0.0]));
        for end in self.ends() {
            means[end.bands.clone()].fill(end.sums.mean() as f32);
        }
        values
            .iter()
            .zip(&bands.of_rows)
            .map(|(value, &band)| value - means[usize::from(band)])
            .collect()
    }

    /// The standard error of the difference between two sets of rows, in proportion to that of the ends.
    fn error(&self, uncertainty: &Uncertainty, [first, second]: [Sums; 2]) -> f64 {
        let ratio = (first.size.recip() + second.size.recip()) / self.inverse_sizes();
        uncertainty.margin(SIGNIFICANT) / Z_95 * ratio.sqrt()
    }

    /// Half the width of the 95% interval. Categories that were picked for their means have Bonferroni's correction for
    /// the pairs that could as well have been.
    pub(super) fn margin(&self, uncertainty: &Uncertainty) -> f64 {
        let sums = &self.sums;
        let rivals = |end: &End| {
            let is_near = |other: &&Sums| {
                (other.mean() - end.sums.mean()).abs()
                    <= RIVAL_Z * self.error(uncertainty, [**other, end.sums])
            };
            sums.iter().filter(is_near).count()
        };
        let pairs = match self.kind {
            Kind::Categories => {
                (rivals(&self.high) * rivals(&self.low)).min(sums.len() * (sums.len() - 1) / 2)
            }
            _ => 1,
        };
        uncertainty.margin(SIGNIFICANT / pairs.max(1) as f64)
    }

    /// Whether it tells a link with this score. Along numbers, the mean must neither turn nor stay flat.
    pub(super) fn is_telling(&self, uncertainty: &Uncertainty, score: f64) -> bool {
        self.kind != Kind::Numbers || !self.turns(uncertainty) && !self.is_flat(uncertainty, score)
    }

    fn turns(&self, uncertainty: &Uncertainty) -> bool {
        let filled = self.sums.iter().filter(|own| own.size > 0.0);
        filled.tuple_combinations().any(|(&earlier, &later)| {
            let back = self.size().signum() * (earlier.mean() - later.mean());
            back > TURN_PART * self.size().abs()
                && back > TURN_Z * self.error(uncertainty, [earlier, later])
        })
    }

    fn is_flat(&self, uncertainty: &Uncertainty, score: f64) -> bool {
        let (all, size) = (Sums::pooled(&self.sums), self.size().abs());
        let error = self.error(uncertainty, [self.high.sums, self.low.sums]);
        // The effect at which the contrast would correlate perfectly with y.
        let perfect = (all.variance() * all.size * self.inverse_sizes()).sqrt();
        size < FLAT_Z * error && size + Z_95 * error < FLAT_PART * score * perfect
    }

    fn inverse_sizes(&self) -> f64 {
        self.high.sums.size.recip() + self.low.sums.size.recip()
    }
}
