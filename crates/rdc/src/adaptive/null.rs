//! P-values that hold for sparse data too.
//!
//! The statistic of a block is T = (n − 1)·‖C‖², where C correlates a features with b features.
//! Over all arrangements of the rows it is near χ² with a·b degrees of freedom, unless a few rows
//! carry the features. A row's *leverage*, the sum of its squared features, tells how far that is
//! so.

use depmeter_stattests::{SMALLEST_P, tails};
use ndarray::{Array1, ArrayView2, s};

/// A level is dropped if one row holds more than this share of a feature.
const MAX_ROW_SHARE: f64 = 0.5;

/// The harmonic mean of dependent p-values is too small by about this much for each nat of entropy
/// in the weights. Simulation gives 1.8 for the ladder, and up to 2.9 for independent terms.
const SHIFT_A_NAT: f64 = 2.0;

/// The first so many features of a side, with the moments of their leverage.
#[derive(Clone, Copy, Debug)]
pub(super) struct Level {
    /// Also the mean leverage.
    pub(super) count: usize,
    mean_square: f64,
    mean_cube: f64,
    largest: f64,
    /// Whether these are polynomials of a column with hardly a tie.
    pub(super) is_smooth: bool,
}

impl Level {
    /// From leverages, each with the share of the rows that have it.
    pub(super) fn new(count: usize, leverages: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut level =
            Self { count, mean_square: 0.0, mean_cube: 0.0, largest: 0.0, is_smooth: false };
        leverages.for_each(|(leverage, share)| level.add(leverage, share));
        level
    }

    /// A level for each batch of terms of which some were kept, with no rows yet.
    pub(super) fn empty(kept: &[usize], batches: impl Iterator<Item = usize>) -> Vec<Self> {
        let ends = batches.scan(0, |end, batch| Some(std::mem::replace(end, *end + batch) + batch));
        let mut counts: Vec<usize> = ends
            .map(|end| kept.partition_point(|&term| term < end))
            .filter(|&count| count > 0)
            .collect();
        counts.dedup();
        counts.into_iter().map(|count| Self::new(count, std::iter::empty())).collect()
    }

    /// Takes in some of the `rows`, given with one feature after another.
    pub(super) fn add_rows(levels: &mut [Self], features: ArrayView2<'_, f64>, rows: usize) {
        let mut leverages = Array1::<f64>::zeros(features.ncols());
        let mut done = 0;
        for level in levels {
            for feature in features
                .slice(s![std::mem::replace(&mut done, level.count)..level.count, ..])
                .rows()
            {
                leverages.zip_mut_with(&feature, |leverage, value| *leverage += value * value);
            }
            leverages.iter().for_each(|&leverage| level.add(leverage, 1.0 / rows as f64));
        }
    }

    #[inline(always)]
    fn add(&mut self, leverage: f64, share: f64) {
        self.mean_square += share * leverage * leverage;
        self.mean_cube += share * leverage * leverage * leverage;
        self.largest = if leverage > self.largest { leverage } else { self.largest };
    }

    /// Drops the levels, after the first, at which a feature singles out one or two rows.
    pub(super) fn drop_fragile(levels: &mut Vec<Self>, rows: usize) {
        levels.truncate(
            levels
                .iter()
                .take_while(|level| level.largest <= MAX_ROW_SHARE * rows as f64)
                .count()
                .max(1),
        );
    }

    /// The side as if it were indicators of equally rare cells: their skewness and their number.
    fn rarest_cells(&self) -> (f64, f64) {
        let cells = self.mean_cube * (1.0 + self.largest) / self.largest.powi(3);
        ((self.largest - 1.0).max(0.0) / self.largest.sqrt(), cells.clamp(1.0, self.count as f64))
    }
}

/// The distribution of a statistic over all arrangements of the rows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Chance {
    pub(super) mean: f64,
    pub(super) variance: f64,
    pub(super) third_cumulant: f64,
    /// The rows expected in a rarest cell of x and of y at once, and the number of such cells.
    collisions: f64,
    cells: f64,
    /// The rows in a rarest cell of x, in one of y, and in all.
    cell_rows: [f64; 3],
    /// The largest possible value, where the statistic approaches it smoothly.
    ceiling: Option<f64>,
}

impl Chance {
    /// The mean and the variance are exact (Kazi-Aoual and others, 1995). The third cumulant is
    /// that of normal features plus its terms in 1/n and 1/n², which are exact for indicators.
    pub(super) fn of_block(x: &Level, y: &Level, rows: usize) -> Self {
        let n = rows as f64;
        let m = rows as f64 - 1.0;
        let a = x.count as f64;
        let b = y.count as f64;
        let both = |term: &dyn Fn(&Level, f64) -> f64| term(x, a) * term(y, b);
        let spread = both(&|_, k| k * (m - k));
        let kurtosis = both(&|level, k| (n + 1.0) * level.mean_square - m * k * (k + 2.0));
        let variance = (2.0 * spread + kurtosis * m / (n * (n - 3.0))) / ((n + 1.0) * (n - 2.0));
        let normal = 8.0 * spread * both(&|_, k| m - 2.0 * k)
            / ((m - 1.0) * (m - 2.0) * (m + 2.0) * (m + 4.0));
        let first_order = 4.0 * both(&|level, k| level.mean_square - k)
            + 6.0 * both(&|level, k| level.mean_square - k * k)
            + 12.0 * both(&|level, k| level.mean_square - k * (k + 2.0));
        let second_order = both(&|level, k| {
            (level.mean_cube - 3.0 * k * level.mean_square + 2.0 * k.powi(3)).max(0.0)
        });
        let (x_skew, x_cells) = x.rarest_cells();
        let (y_skew, y_cells) = y.rarest_cells();
        // No few rows can carry a product with a coarse, bounded feature.
        let is_smooth = x.is_smooth && y.is_smooth && x.count.min(y.count) <= 2;
        Self {
            mean: a * b,
            variance,
            third_cumulant: normal + first_order / n + second_order / (n * n),
            collisions: n / (x_skew * y_skew).powi(2).max(1e-9 * n),
            cells: if is_smooth { 0.0 } else { x_cells * y_cells },
            cell_rows: [n / (1.0 + x.largest), n / (1.0 + y.largest), n],
            ceiling: is_smooth.then_some(m * a.min(b)),
        }
    }

    /// The sum with a statistic that is uncorrelated with this one.
    pub(super) fn plus(self, other: Self) -> Self {
        let sparse = || [self, other].into_iter().filter(|part| part.cells > 0.0);
        let collisions = sparse().map(|part| part.collisions).fold(f64::INFINITY, f64::min);
        Self {
            mean: self.mean + other.mean,
            variance: self.variance + other.variance,
            third_cumulant: self.third_cumulant + other.third_cumulant,
            collisions,
            cells: sparse().map(|part| part.cells * (collisions / part.collisions).powi(3)).sum(),
            cell_rows: sparse()
                .find(|part| part.collisions == collisions)
                .map_or([0.0; 3], |part| part.cell_rows),
            ceiling: None,
        }
    }

    /// The larger of two tails: a curve with the three cumulants, and the Poisson chance that rare
    /// cells collide often enough to supply the whole excess. The curve alone falls too fast.
    pub(super) fn p_value(&self, statistic: f64) -> f64 {
        if self.variance <= 1e-9 * self.mean {
            return 1.0;
        }
        let (excess, rate) = (statistic - self.mean, self.collisions);
        let (curve, freedom) = self.curve(excess);
        if excess <= 0.0 && freedom < 1.0 {
            // A very skewed curve calls even the commonest value unusual.
            curve.max(quick_chi_squared(statistic, self.mean))
        } else if excess <= 0.0 || self.cells == 0.0 || (curve > 0.1 && rate > 1.0) {
            curve
        } else {
            curve.max(self.collision_tail(excess).min(0.3))
        }
    }

    fn collision_tail(&self, excess: f64) -> f64 {
        if self.collisions > 1.0 {
            let rate = self.collisions;
            return self.cells * tails::poisson(rate + ((excess + 1.0) * rate).sqrt(), rate);
        }
        // With less than one collision to expect, the count is taken from the exact 2 × 2 table.
        let [x_rows, y_rows, n] = self.cell_rows;
        let rate = x_rows * y_rows / n;
        let needed =
            rate + ((excess + 1.0) * rate * (n - x_rows) * (n - y_rows) / (n * (n - 1.0))).sqrt();
        // Small cells run out of rows, and an excess that one cannot supply takes several.
        let count = needed.min(x_rows.min(y_rows).max(1.0));
        let depletion = |rows: f64| {
            libm::lgamma(rows.max(count) + 1.0)
                - libm::lgamma(rows.max(count) - count + 1.0)
                - count * rows.max(count).ln()
        };
        let in_one = self.cells
            * tails::poisson(count, rate)
            * (depletion(x_rows) + depletion(y_rows)).exp();
        let cells_needed = (needed / count).powi(2);
        (cells_needed * in_one.ln() - libm::lgamma(cells_needed + 1.0)).exp()
    }

    /// The tail of a shifted gamma, or of a beta that ends at the ceiling, and its degrees of
    /// freedom.
    fn curve(&self, excess: f64) -> (f64, f64) {
        // A bounded statistic can have any small skewness, which these curves cannot follow.
        let scale =
            (self.third_cumulant / (4.0 * self.variance)).max(self.variance / (4.0 * self.mean));
        let (value, freedom) = match self.ceiling.map(|ceiling| ceiling - self.mean) {
            Some(above) if above > 4.0 * scale => {
                let below = (above - 2.0 * scale) / (1.0 + 2.0 * scale * above / self.variance);
                let size = below * above / self.variance - 1.0;
                let range = below + above;
                // Bartlett's logarithm takes a beta to a chi-squared.
                let freedom = 2.0 * size * below / range;
                (
                    -(2.0 * size - freedom / 2.0 - 1.0)
                        * (-((below + excess) / range).min(1.0)).ln_1p(),
                    freedom,
                )
            }
            _ => {
                let freedom = self.variance / (2.0 * scale * scale);
                (freedom + excess / scale, freedom)
            }
        };
        (quick_chi_squared(value, freedom), freedom)
    }
}

/// Wilson and Hilferty's cube root, except in the tail, where the digits matter.
fn quick_chi_squared(x: f64, freedom: f64) -> f64 {
    let variance = 2.0 / (9.0 * freedom);
    let z = ((x / freedom).cbrt() - 1.0 + variance) / variance.sqrt();
    if z < 1.2 && freedom > 1.5 { tails::normal(z) } else { tails::chi_squared(x, freedom) }
}

/// One p-value from many dependent ones, by their weighted harmonic mean.
#[derive(Clone, Copy, Default)]
pub(super) struct Combination {
    weight: f64,
    weighted_logs: f64,
    inverses: f64,
}

impl Combination {
    pub(super) fn add(&mut self, weight: f64, p_value: f64) {
        self.weight += weight;
        self.weighted_logs += weight * weight.ln();
        // Scaled, so that the sum of many inverses of the least p-value stays finite.
        self.inverses += weight * (HEADROOM / p_value.max(SMALLEST_P));
    }

    /// With x = 1/mean − 1, the odds against are x²/(x + shift). In the tail that is x − shift.
    pub(super) fn p_value(self) -> f64 {
        if self.weight == 0.0 {
            return 1.0;
        }
        let odds = (self.inverses / self.weight / HEADROOM).min(f64::MAX) - 1.0;
        let shift = SHIFT_A_NAT * (self.weight.ln() - self.weighted_logs / self.weight).max(0.0);
        if odds > 0.0 { 1.0 / (1.0 + odds / (1.0 + shift / odds)) } else { 1.0 }
    }
}

const HEADROOM: f64 = 1e-20;

impl FromIterator<(f64, f64)> for Combination {
    fn from_iter<I: IntoIterator<Item = (f64, f64)>>(terms: I) -> Self {
        let mut combination = Self::default();
        terms.into_iter().for_each(|(weight, p_value)| combination.add(weight, p_value));
        combination
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_and_variance_are_those_of_all_arrangements() {
        // Two indicators, of 2 and of 3 rows among 9. Their overlap is hypergeometric.
        let level = |ones: f64| {
            Level::new(
                1,
                [((9.0 - ones) / ones, ones / 9.0), (ones / (9.0 - ones), 1.0 - ones / 9.0)]
                    .into_iter(),
            )
        };
        let statistic =
            |overlap: f64| 8.0 * (9.0 * overlap - 6.0).powi(2) / (2.0 * 7.0 * 3.0 * 6.0);
        let moment = |power| {
            [15.0, 18.0, 3.0]
                .iter()
                .zip([0.0, 1.0, 2.0])
                .map(|(ways, overlap)| ways / 36.0 * statistic(overlap).powi(power))
                .sum::<f64>()
        };
        let chance = Chance::of_block(&level(2.0), &level(3.0), 9);
        assert!(
            (chance.mean - moment(1)).abs() + (chance.variance - (moment(2) - 1.0)).abs() < 1e-13
        );
    }

    #[test]
    fn one_p_value_combines_to_itself() {
        for p_value in [1.0, 0.3, 1e-200] {
            assert!(
                (Combination::from_iter([(0.25, p_value)]).p_value() / p_value - 1.0).abs() < 1e-12
            );
        }
    }
}
