//! How much the correlation of two transforms varies from sample to sample.

use depmeter_features::adaptive::PowerSums;
use depmeter_measure::Weights;

/// The moments of two centred transforms f and g, from which their correlation r has its variance.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Influence {
    pub(super) sums: PowerSums,
}

impl Influence {
    /// The `noise` is kept within these, which nearly exact fits would leave by rounding.
    const RANGE: [f64; 2] = [0.5, 1e3];

    #[inline(always)]
    pub(super) fn add(&mut self, f: f64, g: f64, count: f64) {
        let [ff, fg, gg] = [f * f, f * g, g * g];
        self.sums.rows += count;
        for (sum, term) in self.sums.second.iter_mut().zip([ff, fg, gg]) {
            *sum += count * term;
        }
        for (sum, term) in
            self.sums.fourth.iter_mut().zip([ff * ff, ff * fg, fg * fg, fg * gg, gg * gg])
        {
            *sum += count * term;
        }
    }

    pub(super) fn of_rows(f: &[f64], g: &[f64], weights: &Weights) -> Self {
        let mut influence = Self::default();
        for (row, (&f, &g)) in f.iter().zip(g).enumerate() {
            influence.add(f, g, weights.of(row));
        }
        influence
    }

    /// For standard f and g, n·Var r = Var(fg − r(f² + g²)/2). Fisher's scale divides that by
    /// (1 − r²)².
    pub(super) fn noise(&self) -> f64 {
        let [ff, fg, gg] = self.sums.second.map(|sum| sum / self.sums.rows);
        let (f, g) = (ff.sqrt(), gg.sqrt());
        let r = fg / (f * g);
        let [f4, f3g, f2g2, fg3, g4] = std::array::from_fn(|at| {
            self.sums.fourth[at] / self.sums.rows / (f.powi(4 - at as i32) * g.powi(at as i32))
        });
        let variance = f2g2 - r * (f3g + fg3) + r * r / 4.0 * (f4 + 2.0 * f2g2 + g4);
        let noise = variance / (1.0 - r * r).max(1e-6).powi(2);
        let [least, most] = Self::RANGE;
        // A side without spread has no noise to speak of.
        if noise.is_nan() { least } else { noise.clamp(least, most) }
    }
}
