//! The p-value of one block, with exact tails. `src/adaptive/null.rs` and `p_value.rs` give the reasons.

use depmeter_features::adaptive::Level;
use depmeter_stattests::tails;
const NO_VARIANCE: f64 = 1e-9;
const MAX_RATE: f64 = 1e9;
const BULK: f64 = 0.1;
const MAX_COINCIDENCE_TAIL: f64 = 0.3;
const BOUNDED_FEATURES: usize = 2;

pub(super) struct NullMoments {
    mean: f64,
    variance: f64,
    third_cumulant: f64,
    coincidences: Option<Coincidences>,
    ceiling: Option<f64>,
}

impl NullMoments {
    pub(super) fn of_block(x: &Level, y: &Level, rows: usize) -> Self {
        let n = rows as f64;
        let (a, b) = (x.count as f64, y.count as f64);
        let is_bounded = x.is_smooth && y.is_smooth && x.count.min(y.count) <= BOUNDED_FEATURES;
        Self {
            mean: a * b,
            variance: (n - 1.0).powi(2) * trace_variance(x, b, b, y.mean_square, rows),
            third_cumulant: third_cumulant(x, y, n),
            coincidences: (!is_bounded).then(|| Coincidences::new(x, y, n)),
            ceiling: is_bounded.then_some((n - 1.0) * a.min(b)),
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

    fn curve(&self, excess: f64) -> ChiSquared {
        let scale =
            (self.third_cumulant / (4.0 * self.variance)).max(self.variance / (4.0 * self.mean));
        match self.ceiling {
            Some(ceiling) if ceiling - self.mean > 4.0 * scale => {
                self.beta(excess, scale, ceiling - self.mean)
            }
            _ => {
                let freedom = self.variance / (2.0 * scale * scale);
                ChiSquared { value: freedom + excess / scale, freedom }
            }
        }
    }

    fn beta(&self, excess: f64, scale: f64, above: f64) -> ChiSquared {
        let below = (above - 2.0 * scale) / (1.0 + 2.0 * scale * above / self.variance);
        let size = below * above / self.variance - 1.0;
        let alpha = size * below / (below + above);
        let place = ((below + excess) / (below + above)).min(1.0);
        ChiSquared { value: -(2.0 * size - alpha - 1.0) * (-place).ln_1p(), freedom: 2.0 * alpha }
    }
}

fn of_both(x: &Level, y: &Level, term: impl Fn(&Level, f64) -> f64) -> f64 {
    term(x, x.count as f64) * term(y, y.count as f64)
}

fn trace_variance(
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

#[derive(Clone, Copy)]
struct Coincidences {
    cells: f64,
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

    fn tail(&self, excess: f64) -> f64 {
        let Self { cells, rate, x_rows, y_rows, rows: n } = *self;
        if rate > 1.0 {
            return cells * tails::poisson(rate + ((excess + 1.0) * rate).sqrt(), rate);
        }
        let rate = x_rows * y_rows / n;
        let variance = rate * (n - x_rows) * (n - y_rows) / (n * (n - 1.0));
        let needed = rate + ((excess + 1.0) * variance).sqrt();
        let count = needed.min(x_rows.min(y_rows).max(1.0));
        let ln_depletion = |rows: f64| {
            let rows = rows.max(count);
            libm::lgamma(rows + 1.0) - libm::lgamma(rows - count + 1.0) - count * rows.ln()
        };
        let depletion = (ln_depletion(x_rows) + ln_depletion(y_rows)).exp();
        let full_cells = cells * tails::poisson(count, rate) * depletion;
        let k = (needed / count).powi(2);
        (k * full_cells.ln() - libm::lgamma(k + 1.0)).exp()
    }
}

struct ChiSquared {
    value: f64,
    freedom: f64,
}

impl ChiSquared {
    fn tail(&self) -> f64 {
        tails::chi_squared(self.value, self.freedom)
    }
}
