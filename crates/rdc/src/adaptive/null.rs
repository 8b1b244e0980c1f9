//! P-values that hold for sparse data too.
//!
//! The statistic of a block is T = m·‖C‖², where C correlates a features of x with b features of y
//! over n rows, and m = n − 1. With P and Q the projections on the two sets of features, that is
//! m·tr(PQ). Over all arrangements of the rows it is near χ² with a·b degrees of freedom, unless a
//! few rows carry the features. Their leverages h = n·Pᵢᵢ tell how far that is so.
//!
//! The p-value is the larger of two tails. One is that of a curve with T's first three cumulants.
//! It falls too fast where T is made of a few coincidences of rare values, so the other is the
//! chance of those.

use depmeter_features::adaptive::Level;
use depmeter_stattests::tails;

/// With a variance below this share of the mean, every arrangement gives one T but for rounding.
const NO_VARIANCE: f64 = 1e-9;

/// A rate of coincidences beyond this is as good as infinite, and keeps the tail finite.
const MAX_RATE: f64 = 1e9;

/// Above this p-value the curve is right, provided that coincidences are common.
const BULK: f64 = 0.1;

/// The tail of the coincidences adds up the chances of the cells, and so overshoots once it is
/// large. Past this it would only hide the curve, and no usual level is affected.
const MAX_COINCIDENCE_TAIL: f64 = 0.3;

/// The first features of an untied column are bounded, so that no few rows can carry a product.
const BOUNDED_FEATURES: usize = 2;

/// The distribution of a statistic over all arrangements of the rows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NullMoments {
    pub(super) mean: f64,
    pub(super) variance: f64,
    pub(super) third_cumulant: f64,
    coincidences: Option<Coincidences>,
    /// The largest possible value, where the statistic approaches it smoothly.
    ceiling: Option<f64>,
}

impl NullMoments {
    pub(super) fn of_block(x: &Level, y: &Level, rows: usize) -> Self {
        let n = rows as f64;
        let (a, b) = (x.count as f64, y.count as f64);
        let is_bounded = x.is_smooth && y.is_smooth && x.count.min(y.count) <= BOUNDED_FEATURES;
        Self {
            // An arrangement takes Q, on average, to b/m of the projection on all centred vectors.
            mean: a * b,
            variance: (n - 1.0).powi(2) * trace_variance(x, b, b, y.mean_square, rows),
            third_cumulant: third_cumulant(x, y, n),
            coincidences: (!is_bounded).then(|| Coincidences::new(x, y, n)),
            // At most min(a, b) canonical correlations can be 1.
            ceiling: is_bounded.then_some((n - 1.0) * a.min(b)),
        }
    }

    /// Where a few of the correlations vary most, as in a block with fewer degrees of freedom
    /// (Satterthwaite, 1946).
    pub(super) fn uneven(self, factor: f64) -> Self {
        Self {
            variance: self.variance * factor,
            third_cumulant: self.third_cumulant * factor * factor,
            ..self
        }
    }

    /// The sum with a statistic that is uncorrelated with this one.
    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            mean: self.mean + other.mean,
            variance: self.variance + other.variance,
            third_cumulant: self.third_cumulant + other.third_cumulant,
            coincidences: self.coincidences.into_iter().chain(other.coincidences).reduce(pooled),
            ceiling: None,
        }
    }

    pub(super) fn p_value(&self, statistic: f64) -> f64 {
        if self.variance <= NO_VARIANCE * self.mean {
            return 1.0;
        }
        let excess = statistic - self.mean;
        let curve = self.curve(excess);
        let p_value = curve.tail();
        if excess <= 0.0 {
            // A curve with less than one degree of freedom calls even the commonest value unusual.
            let textbook = ChiSquared { value: statistic, freedom: self.mean };
            return if curve.freedom < 1.0 { p_value.max(textbook.tail()) } else { p_value };
        }
        match self.coincidences {
            Some(coincidences) if p_value <= BULK || coincidences.rate <= 1.0 => {
                p_value.max(coincidences.tail(excess).min(MAX_COINCIDENCE_TAIL))
            }
            _ => p_value,
        }
    }

    /// An excess over the mean, as a value of χ² with the same tail.
    fn curve(&self, excess: f64) -> ChiSquared {
        // T = mean + scale·(χ² − f) has the variance 2·scale²·f and the third cumulant 8·scale³·f.
        // A bounded T can have any small skewness, which no such curve follows, so the scale is
        // kept to at least half that of a χ² that starts at 0.
        let scale =
            (self.third_cumulant / (4.0 * self.variance)).max(self.variance / (4.0 * self.mean));
        match self.ceiling {
            // Nearer to the ceiling, the beta would have to start above the mean, or barely below.
            Some(ceiling) if ceiling - self.mean > 4.0 * scale => {
                self.beta(excess, scale, ceiling - self.mean)
            }
            _ => {
                let freedom = self.variance / (2.0 * scale * scale);
                ChiSquared { value: freedom + excess / scale, freedom }
            }
        }
    }

    /// A beta(α, β) that ends so far `above` the mean. With s = α + β, its variance is
    /// below·above/(s + 1), and its third cumulant 2·variance·(above − below)/(s + 2).
    fn beta(&self, excess: f64, scale: f64, above: f64) -> ChiSquared {
        let below = (above - 2.0 * scale) / (1.0 + 2.0 * scale * above / self.variance);
        let size = below * above / self.variance - 1.0;
        let alpha = size * below / (below + above);
        let place = ((below + excess) / (below + above)).min(1.0);
        // Bartlett: −(2β + α − 1)·ln(1 − place) is near χ² with 2α degrees of freedom.
        ChiSquared { value: -(2.0 * size - alpha - 1.0) * (-place).ln_1p(), freedom: 2.0 * alpha }
    }
}

/// The product of one term for each side, from its level and its number of features.
fn of_both(x: &Level, y: &Level, term: impl Fn(&Level, f64) -> f64) -> f64 {
    term(x, x.count as f64) * term(y, y.count as f64)
}

/// The exact variance of tr(PW) over all arrangements, from Kazi-Aoual, Hitier, Sabatier and
/// Lebreton, *Refined approximations to permutation tests for multivariate inference* (1995).
///
/// P projects on the k features of a level, so tr P = tr P² = k. The centred matrix W is given by
/// tr W, tr W² and the mean of (n·Wᵢᵢ)².
pub(super) fn trace_variance(
    level: &Level,
    trace: f64,
    trace_of_square: f64,
    mean_square: f64,
    rows: usize,
) -> f64 {
    let (n, m, k) = (rows as f64, rows as f64 - 1.0, level.count as f64);
    let normal = 2.0 * k * (m - k) * (m * trace_of_square - trace * trace);
    let kurtosis = ((n + 1.0) * level.mean_square - m * k * (k + 2.0))
        * ((n + 1.0) * mean_square - m * (trace * trace + 2.0 * trace_of_square));
    (normal + kurtosis * m / (n * (n - 3.0))) / (m * m * (n + 1.0) * (n - 2.0))
}

/// That of Pillai's trace for normal features, plus the leading terms in 1/n and 1/n².
///
/// For one standard z with cumulants κ, the third cumulant of z² is 8 + 10κ₃² + 12κ₄ + κ₆. Summed
/// over a block, 10κ₃² parts into 4·Σκᵢⱼₖ² + 6·Σₖ(Σᵢκᵢᵢₖ)². Each cumulant of a correlation is the
/// product of the two sides' own, over a power of √n, and a side's sums are moments of h. Those of
/// the third order are exact for indicators, and upper bounds for other features.
fn third_cumulant(x: &Level, y: &Level, n: f64) -> f64 {
    let m = n - 1.0;
    let normal = 8.0 * of_both(x, y, |_, k| k * (m - k) * (m - 2.0 * k))
        / ((m - 1.0) * (m - 2.0) * (m + 2.0) * (m + 4.0));
    let skewness = of_both(x, y, |level, k| level.mean_square - k);
    let skewness_of_traces = of_both(x, y, |level, k| level.mean_square - k * k);
    let kurtosis = of_both(x, y, |level, k| level.mean_square - k * (k + 2.0));
    let sixth = of_both(x, y, |level, k| {
        (level.mean_cube - 3.0 * k * level.mean_square + 2.0 * k.powi(3)).max(0.0)
    });
    normal + (4.0 * skewness + 6.0 * skewness_of_traces + 12.0 * kurtosis) / n + sixth / (n * n)
}

/// A block as if it were a table of equally rare cells, each where a rare value of x meets one of
/// y.
///
/// The indicator of a share p of the rows has the leverage h = (1 − p)/p on them, and the skewness
/// (h − 1)/√h. So a side's largest leverage gives the size of its rarest values, and its mean cube
/// their number.
#[derive(Clone, Copy, Debug)]
struct Coincidences {
    cells: f64,
    /// That of the Poisson count which is as skewed as a cell: about the rows to expect in it.
    rate: f64,
    x_rows: f64,
    y_rows: f64,
    rows: f64,
}

impl Coincidences {
    fn new(x: &Level, y: &Level, n: f64) -> Self {
        let skewness =
            of_both(x, y, |level, _| (level.largest - 1.0).max(0.0) / level.largest.sqrt());
        let cells = of_both(x, y, |level, k| {
            (level.mean_cube * (1.0 + level.largest) / level.largest.powi(3)).clamp(1.0, k)
        });
        Self {
            cells,
            rate: (n / skewness.powi(2)).min(MAX_RATE),
            x_rows: n / (1.0 + x.largest),
            y_rows: n / (1.0 + y.largest),
            rows: n,
        }
    }

    /// The chance that the cells supply the whole excess. One with c rows adds
    /// (c − rate)²/variance to T, where its usual part is 1.
    fn tail(&self, excess: f64) -> f64 {
        let Self { cells, rate, x_rows, y_rows, rows: n } = *self;
        if rate > 1.0 {
            return cells * tails::poisson(rate + ((excess + 1.0) * rate).sqrt(), rate);
        }
        // With less than one row to expect, the mean and the variance are the hypergeometric ones.
        let rate = x_rows * y_rows / n;
        let variance = rate * (n - x_rows) * (n - y_rows) / (n * (n - 1.0));
        let needed = rate + ((excess + 1.0) * variance).sqrt();
        // A cell holds no more rows than its values have, and each that it takes leaves fewer.
        let count = needed.min(x_rows.min(y_rows).max(1.0));
        let ln_depletion = |rows: f64| {
            let rows = rows.max(count);
            libm::lgamma(rows + 1.0) - libm::lgamma(rows - count + 1.0) - count * rows.ln()
        };
        let depletion = (ln_depletion(x_rows) + ln_depletion(y_rows)).exp();
        let full_cells = cells * tails::poisson(count, rate) * depletion;
        // An excess that one cannot supply takes k full cells, with the chance full_cellsᵏ/k!.
        let k = (needed / count).powi(2);
        (k * full_cells.ln() - libm::lgamma(k + 1.0)).exp()
    }
}

/// The rarer cells rule the tail of a sum. The others count for a share that falls quickly with
/// their rate, since they need more rows to supply as much.
fn pooled(first: Coincidences, second: Coincidences) -> Coincidences {
    let (rarer, other) = if first.rate <= second.rate { (first, second) } else { (second, first) };
    Coincidences { cells: rarer.cells + other.cells * (rarer.rate / other.rate).powi(3), ..rarer }
}

struct ChiSquared {
    value: f64,
    freedom: f64,
}

impl ChiSquared {
    /// Wilson and Hilferty's cube root is several times as fast as the exact tail. It serves for
    /// p-values above a tenth, and from where the density has no sharp peak at 0.
    const QUICK_BELOW_Z: f64 = 1.2;
    const QUICK_ABOVE_FREEDOM: f64 = 1.5;

    fn tail(&self) -> f64 {
        let variance = 2.0 / (9.0 * self.freedom);
        let z = (cube_root(self.value / self.freedom) - 1.0 + variance) / variance.sqrt();
        if z < Self::QUICK_BELOW_Z && self.freedom > Self::QUICK_ABOVE_FREEDOM {
            tails::normal(z)
        } else {
            tails::chi_squared(self.value, self.freedom)
        }
    }
}

/// Twice as fast as `cbrt`, which rounds the last bit correctly.
fn cube_root(value: f64) -> f64 {
    (value.abs().ln() / 3.0).exp().copysign(value)
}

#[test]
fn the_mean_and_variance_are_those_of_all_arrangements() {
    // Two indicators, of 2 and of 3 rows among 9. Their overlap is hypergeometric.
    let level = |ones: f64| {
        let zeros = 9.0 - ones;
        Level::new(1, &[zeros / ones, ones / zeros], &[ones / 9.0, zeros / 9.0])
    };
    let (mut mean, mut mean_square) = (0.0, 0.0);
    for (overlap, ways) in [(0.0_f64, 15.0), (1.0, 18.0), (2.0, 3.0)] {
        let statistic = 8.0 * (9.0 * overlap - 6.0).powi(2) / (2.0 * 7.0 * 3.0 * 6.0);
        mean += ways / 36.0 * statistic;
        mean_square += ways / 36.0 * statistic * statistic;
    }
    let null = NullMoments::of_block(&level(2.0), &level(3.0), 9);
    assert!((null.mean - mean).abs() + (null.variance - (mean_square - mean * mean)).abs() < 1e-13);
}
