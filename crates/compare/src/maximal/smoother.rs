//! Friedman's supersmoother: running lines whose span adapts to the data.

use std::ops::Range;

use depmeter_simd::vectorize;

/// The tweeter, the midrange and the woofer.
const SPANS: [f64; 3] = [0.05, 0.2, 0.5];

/// 10 less the bass of 5 that acepack uses. A lower power favours the widest span more.
const TREBLE: i32 = 5;

/// A smoother for one set of abscissae. All that depends on them alone is computed once.
pub(super) struct Supersmoother<'x> {
    lines: [RunningLine<'x>; 3],
}

impl<'x> Supersmoother<'x> {
    /// `x` is sorted, has at least five values, and is not constant.
    pub(super) fn new(x: &'x [f64], ties: &'x [Range<u32>]) -> Self {
        let quarter = x.len() / 4;
        let widened = (0..).map(|step| {
            x[(3 * quarter - 1 + step).min(x.len() - 1)] - x[(quarter - 1).saturating_sub(step)]
        });
        let spread = widened.take(x.len()).find(|&spread| spread > 0.0).unwrap_or(0.0);
        Self { lines: SPANS.map(|span| RunningLine::new(x, ties, span, (0.001 * spread).powi(2))) }
    }

    pub(super) fn smooth(&self, z: &[f64]) -> Vec<f64> {
        let [narrow, middle, _] = &self.lines;
        let mut fits = self.lines.each_ref().map(|line| line.fit(z));
        let errors: [Vec<f64>; 3] = std::array::from_fn(|span| {
            let rows = z.iter().zip(&fits[span]).zip(&self.lines[span].inflations);
            let residuals: Vec<f64> =
                rows.map(|((z, fit), inflation)| (z - fit).abs() * inflation).collect();
            self.lines[span].level_ties(&mut fits[span]);
            middle.smooth(&residuals)
        });
        let errors = errors[0].iter().zip(&errors[1]).zip(&errors[2]);
        let spans = errors.map(|((&a, &b), &c)| best_span([a, b, c]));
        let spans: Vec<f64> = vectorize!(_ => spans.collect());
        let mut blended = middle.smooth(&spans);
        let fits = fits[0].iter().zip(&fits[1]).zip(&fits[2]);
        vectorize!(_ => for (span, ((&a, &b), &c)) in blended.iter_mut().zip(fits) {
            *span = blend(*span, [a, b, c]);
        });
        narrow.smooth(&blended)
    }
}

/// The span with the least error, moved towards the widest as far as that is nearly as good.
#[inline(always)]
fn best_span([narrow, middle, wide]: [f64; 3]) -> f64 {
    let (least, span) = if middle < narrow { (middle, SPANS[1]) } else { (narrow, SPANS[0]) };
    // Smoothed errors can be negative and their ratio huge. The upper limit keeps it finite.
    let raised = span + (SPANS[2] - span) * (least / wide).clamp(1e-4, 1e9).powi(TREBLE);
    if least < wide { raised } else { SPANS[2] }
}

/// The fit at any span, between those at the three.
#[inline(always)]
fn blend(span: f64, [narrow, middle, wide]: [f64; 3]) -> f64 {
    let offset = span.clamp(SPANS[0], SPANS[2]) - SPANS[1];
    middle
        + offset.max(0.0) * (wide - middle) / (SPANS[2] - SPANS[1])
        + offset.min(0.0) * (middle - narrow) / (SPANS[1] - SPANS[0])
}

/// A least-squares line through the window around each point.
struct RunningLine<'x> {
    x: &'x [f64],
    ties: &'x [Range<u32>],
    width: usize,
    /// Each window's mean x, less its anchor.
    means: Vec<f64>,
    /// (xᵢ − x̄)/V for each point, or 0 where the window's x hardly varies.
    gains: Vec<f64>,
    /// 1/(1 − leverage), which makes a residual the one that leaves the point out.
    inflations: Vec<f64>,
}

impl<'x> RunningLine<'x> {
    fn new(x: &'x [f64], ties: &'x [Range<u32>], span: f64, least_spread: f64) -> Self {
        let width = 2 * (((span * x.len() as f64 + 1.0) / 2.0) as usize).max(2) + 1;
        let sums = window_sums(x, x, width, |offset, _| [offset, offset * offset]);
        let means: Vec<f64> = sums.iter().map(|sums| sums[0] / width as f64).collect();
        let points = (0..x.len()).map(|point| {
            let window = point.saturating_sub(width / 2).min(x.len() - width);
            let spread = sums[window][1] - sums[window][0] * means[window];
            let offset = x[point] - x[window.next_multiple_of(width)] - means[window];
            let gain = if spread > least_spread { offset / spread } else { 0.0 };
            let rest = 1.0 - 1.0 / width as f64 - gain * offset;
            (gain, if rest < 1e-10 { 0.0 } else { 1.0 / rest })
        });
        let (gains, inflations) = points.unzip();
        Self { x, ties, width, means, gains, inflations }
    }

    fn smooth(&self, z: &[f64]) -> Vec<f64> {
        let mut fit = self.fit(z);
        self.level_ties(&mut fit);
        fit
    }

    fn fit(&self, z: &[f64]) -> Vec<f64> {
        let sums = window_sums(self.x, z, self.width, |offset, z| [z, offset * z]);
        let (half, share) = (self.width / 2, 1.0 / self.width as f64);
        let line = |[z, xz]: [f64; 2], mean: f64, gain: f64| z * share + gain * (xz - mean * z);
        let at_end = |window: usize, gains: &'_ [f64], fit: &mut Vec<f64>| {
            fit.extend(gains.iter().map(|&gain| line(sums[window], self.means[window], gain)))
        };
        let mut fit = Vec::with_capacity(z.len());
        at_end(0, &self.gains[..half], &mut fit);
        fit.extend(
            sums.iter()
                .zip(&self.means)
                .zip(&self.gains[half..])
                .map(|((&sums, &mean), &gain)| line(sums, mean, gain)),
        );
        at_end(sums.len() - 1, &self.gains[z.len() - half..], &mut fit);
        fit
    }

    fn level_ties(&self, fit: &mut [f64]) {
        for tie in self.ties {
            let tied = &mut fit[tie.start as usize..tie.end as usize];
            tied.fill(tied.iter().sum::<f64>() / tied.len() as f64);
        }
    }
}

/// The sums of `terms(x − anchor, z)` over every window of `width` points.
///
/// A window's anchor is the x at the multiple of `width` inside it, and its sum is gathered
/// outwards from there. A sliding sum would subtract, and so keep the rounding of an outlier long
/// gone.
#[inline(always)]
fn window_sums(
    x: &[f64],
    z: &[f64],
    width: usize,
    terms: impl Fn(f64, f64) -> [f64; 2],
) -> Vec<[f64; 2]> {
    let add = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
    // Indexed by the window's last point.
    let mut sums = vec![[0.0; 2]; x.len() + width];
    for anchor in (0..x.len()).step_by(width) {
        let origin = x[anchor];
        let first = (anchor + 1).saturating_sub(width);
        let mut sum = [0.0; 2];
        for ((target, x), &z) in
            sums[anchor..anchor + width].iter_mut().zip(&x[anchor..]).zip(&z[anchor..])
        {
            sum = add(sum, terms(x - origin, z));
            *target = sum;
        }
        sum = [0.0; 2];
        for ((target, x), &z) in sums[first + width - 1..anchor + width - 1]
            .iter_mut()
            .zip(&x[first..anchor])
            .zip(&z[first..anchor])
            .rev()
        {
            sum = add(sum, terms(x - origin, z));
            *target = add(*target, sum);
        }
    }
    sums.truncate(x.len());
    sums.drain(..width - 1);
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_running_line_equals_a_fresh_fit_of_each_window() {
        // An outlier and a far cluster defeat sliding and cumulative sums.
        let x: Vec<f64> = (0..90)
            .map(|i| if i == 0 { -1e12 } else { f64::from(i).sqrt() + 1e9 * f64::from(i > 70) })
            .collect();
        let z: Vec<f64> = (0..90).map(|i| f64::from(i * i).sin()).collect();
        for span in SPANS {
            let line = RunningLine::new(&x, &[], span, 0.0);
            for (point, got) in line.fit(&z).into_iter().enumerate() {
                let start = point.saturating_sub(line.width / 2).min(x.len() - line.width);
                let mut offsets: Vec<f64> =
                    x[start..start + line.width].iter().map(|other| other - x[point]).collect();
                let z = &z[start..start + line.width];
                let mean_offset = crate::units::mean(&offsets);
                crate::units::centre(&mut offsets);
                let slope = crate::units::mean_product(&offsets, z)
                    / crate::units::mean_product(&offsets, &offsets);
                assert!(
                    (got - (crate::units::mean(z) - slope * mean_offset)).abs() < 1e-9,
                    "{span} {point}"
                );
            }
        }
    }
}
