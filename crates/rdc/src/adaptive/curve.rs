//! The name of the curve along which one column's level follows another column.

use depmeter_features::adaptive::Basis;
use depmeter_measure::Shape;
use ndarray::ArrayView2;

use super::share::Prediction;
use super::strength::MAX_SPREAD;

/// A curve is monotone if a monotone one explains this part of what it does. One period of a sine
/// reaches up to 0.9, and for a curve with one bend 0.95.
const MONOTONE_PART: f64 = 0.92;
const ONE_BEND_PART: f64 = 0.96;

/// Or else if it explains as much as a curve of four features does, and this part of the whole. The
/// rest is then ripples on a trend.
const TREND_PART: f64 = 0.6;

/// In simulation, the ratio of [`is_funnel`] is below 0.5 for a noisy U and above 0.7 for a funnel.
const FUNNEL_PART: f64 = 0.6;

/// Some consecutive bins, with the sum of a standard feature of the other column over their rows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stretch {
    pub(super) sum: f64,
    pub(super) rows: f64,
}

impl Stretch {
    fn squares(self) -> f64 {
        self.sum * self.sum / self.rows
    }
}

/// The shape, if the predictor's first features settle it. A monotone curve of them explains no more than the best
/// monotone curve does. The `correlations` have a row for each feature of the predictor.
pub(super) fn of_first_features(
    predictor: &Basis,
    level: &Prediction,
    correlations: ArrayView2<'_, f64>,
) -> Option<Shape> {
    let share = level.best.value;
    let needed = enough(MONOTONE_PART, share, coarse(level).unwrap_or(share));
    let cubic = Vec::from_iter(correlations.column(0).iter().take(3).copied());
    let is_monotone = |direction: &[f64]| {
        let curve = predictor.transform(direction);
        // Without an early exit, the loop vectorises.
        let mut keeps_direction = true;
        for (own, next) in curve.iter().zip(&curve[1..]) {
            keeps_direction &= (next - own) * cubic[0] >= 0.0;
        }
        keeps_direction
    };
    let is_settled = cubic[0].powi(2) >= needed
        || (cubic.iter().map(|r| r * r).sum::<f64>() >= needed && is_monotone(&cubic));
    is_settled.then_some(if cubic[0] > 0.0 { Shape::Rising } else { Shape::Falling })
}

/// The share that a curve of up to four features explains.
fn coarse(level: &Prediction) -> Option<f64> {
    level.tried.iter().rfind(|share| (1..=4).contains(&share.features)).map(|share| share.value)
}

/// What a simple curve must explain to name the shape.
fn enough(part: f64, share: f64, coarse: f64) -> f64 {
    (part * share).min(coarse.max(TREND_PART * share))
}

/// The curve of a prediction, from the sums of the predicted feature over the predictor's bins. The `correlations`
/// have a row for each feature of the predictor.
pub(super) fn of_prediction(
    bins: &[Stretch],
    level: &Prediction,
    correlations: ArrayView2<'_, f64>,
) -> Shape {
    // The bins may be too wide for a rare flag, and then no curve of them explains its share.
    let of_bins: f64 = bins.iter().map(|bin| bin.squares()).sum();
    let share = level.best.value.min(of_bins / bins.iter().map(|bin| bin.rows).sum::<f64>());
    match shape(bins, share, coarse(level).unwrap_or(share)) {
        Shape::U if share < MAX_SPREAD && is_funnel(correlations) => Shape::Spread,
        shape => shape,
    }
}

/// A funnel on its side is a loose U. But its tip is sharp, so the other column is most extreme in the very middle of
/// the predictor, while a U has a flat bottom and is most extreme at the ends.
fn is_funnel(correlations: ArrayView2<'_, f64>) -> bool {
    let at = |own: usize, other: usize| correlations.get([own, other]).copied();
    let (Some(bend), Some(at_ends), Some(in_middle)) = (at(1, 0), at(1, 1), at(3, 1)) else {
        return false;
    };
    in_middle - at_ends > FUNNEL_PART * bend * bend
}

/// `share` is the part of the feature that the best smooth curve explains, less chance, and `coarse`
/// the part that one of four features does.
fn shape(bins: &[Stretch], share: f64, coarse: f64) -> Shape {
    let rows: f64 = bins.iter().map(|bin| bin.rows).sum();
    let signed = |sign: f64| bins.iter().map(move |bin| Stretch { sum: sign * bin.sum, ..*bin });
    let [rising, falling] = [1.0, -1.0].map(|sign| rising_fits(signed(sign)));
    let count = bins.len();
    // A monotone fit to noise has about ln(bins) steps, each of which explains one row's worth.
    let chance = (count as f64).ln() * (1.0 - share);
    let explains = |squares: f64, part: f64| squares / rows >= enough(part, share, coarse);
    if explains(rising[count].max(falling[count]), MONOTONE_PART) {
        return if rising[count] >= falling[count] { Shape::Rising } else { Shape::Falling };
    }
    let mut one_bend = 0.0_f64;
    for (sign, from_left) in [(1.0, rising), (-1.0, falling)] {
        let from_right = rising_fits(signed(sign).rev());
        for bend in 0..=count {
            one_bend = one_bend.max(from_left[bend] + from_right[count - bend]);
        }
    }
    if explains(one_bend - chance, ONE_BEND_PART) { Shape::U } else { Shape::Wave }
}

/// The sum of squares of the best rising fit to the first 0, 1, 2, … bins, by pooling adjacent
/// violators.
fn rising_fits(bins: impl ExactSizeIterator<Item = Stretch>) -> Vec<f64> {
    let mut steps: Vec<Stretch> = Vec::with_capacity(bins.len());
    let mut fits = Vec::with_capacity(bins.len() + 1);
    fits.push(0.0);
    let mut squares = 0.0;
    for mut step in bins {
        while let Some(last) = steps.pop_if(|last| last.sum * step.rows >= step.sum * last.rows) {
            squares -= last.squares();
            step = Stretch { sum: step.sum + last.sum, rows: step.rows + last.rows };
        }
        squares += step.squares();
        steps.push(step);
        fits.push(squares);
    }
    fits
}

#[test]
fn a_rising_fit_pools_the_bins_that_fall() {
    // 1, 3, 2 is fitted by 1, 2.5, 2.5.
    let bins = [1.0, 3.0, 2.0].map(|sum| Stretch { sum, rows: 1.0 });
    assert_eq!(rising_fits(bins.into_iter()), [0.0, 1.0, 10.0, 13.5]);
}
