//! How much one column differs between high and low values of another, in its own units.
//!
//! 1. [`bands`] cuts the rows by x, and [`outcome`] takes y.
//! 2. [`comparison`] picks two sets of bands.
//! 3. [`estimate`] takes out of y what any given columns add to it, and gives the uncertainty of the difference.

mod bands;
mod comparison;
mod estimate;
mod outcome;

use depmeter_measure::{
    Autocorrelation, Frame, Interval, Report, Rows, SIGNIFICANT, Series, Shape, Z_95,
};
use depmeter_stattests::tails;

use estimate::{Cut, Estimate};
use outcome::Outcome;

/// Above this p-value, chance often decides the name of a link's shape.
const SURE_SHAPE: f64 = 1e-3;

/// The mean of y in some rows, less its mean in others.
///
/// Categories with an order compare the last with the first, and those without one the highest mean with the lowest.
/// Numbers compare their highest quarter with their lowest.
///
/// ```
/// use depmeter_analysis::{Contrast, Effect, Frame, Series};
///
/// let x = Series::floats("dose", &[0.0, 0.0, 0.0, 5.0, 5.0, 5.0])?;
/// let y = Series::floats("height", &[1.0, 2.0, 3.0, 11.0, 12.0, 13.0])?;
/// let effect = Effect::find(&Frame::new([x, y])?, [0, 1], &[], None).unwrap();
/// assert_eq!((effect.size, effect.contrast), (10.0, Contrast::Values { high: 5.0, low: 0.0 }));
/// // R's t.test gives 7.73 to 12.27.
/// assert!((effect.interval.low - 7.73).abs() < 0.02);
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// In the units of y, or in percentage points if y has two values.
    pub size: f64,
    /// Its 95% interval.
    pub interval: Interval,
    /// What is compared.
    pub contrast: Contrast,
    /// If y has two values: the higher value or code, whose share is compared.
    pub event: Option<f64>,
}

/// The two sets of rows that an [`Effect`] compares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Contrast {
    /// Those with two values or codes of x.
    Values {
        /// The one whose mean comes first in the difference.
        high: f64,
        /// The other.
        low: f64,
    },
    /// The outer quarters of x.
    Quarters {
        /// The mean of x in the highest.
        high: f64,
        /// That in the lowest.
        low: f64,
    },
}

impl Effect {
    /// The effect of x on y beside some given columns, on the rows that are complete in all of them.
    ///
    /// There is none if y has no mean, if a side of the contrast has under three rows, or if the given columns leave it
    /// undecided. Nor is there one if the mean of y turns along x, or stays flat though their `link` is strong, as in a ring.
    pub fn find(
        frame: &Frame<'_>,
        columns: [usize; 2],
        given: &[usize],
        link: Option<Report>,
    ) -> Option<Self> {
        Self::estimate(frame, columns, None, given, link)
    }

    /// As [`find`](Self::find), where x holds groups that were cut from the column `numbers`. The curve of y along those
    /// numbers counts as the groups' own, and so not as that of a given column that goes with them.
    pub fn of_groups(
        frame: &Frame<'_>,
        columns: [usize; 2],
        numbers: Option<usize>,
        given: &[usize],
    ) -> Option<Self> {
        Self::estimate(frame, columns, numbers, given, None)
    }

    fn estimate(
        frame: &Frame<'_>,
        columns: [usize; 2],
        numbers: Option<usize>,
        given: &[usize],
        link: Option<Report>,
    ) -> Option<Self> {
        let all = frame.complete(&[&columns, given, numbers.as_slice()].concat()).ok()?;
        let [x, y] = columns.map(|column| &frame.series()[column]);
        let cut = Cut::new(x, all.column(0), numbers.map(|_| all.column(all.width() - 1)));
        let outcome = Outcome::new(y, all.column(1))?;
        let rows = rows_that_count(all.structure(), y, &[x]);
        let given = all.select(&Vec::from_iter(2..2 + given.len())).ok();
        let Estimate { comparison, mut uncertainty, scale } = match given {
            None if rows.are_plain() => cut.plain(&outcome)?,
            given => cut.robust(&outcome, given.as_ref(), &rows)?,
        };
        if outcome.event.is_some() {
            uncertainty = uncertainty.plus(comparison.one_more_event() / (scale * scale));
        }
        if !comparison.is_telling(&uncertainty, link.map_or(0.0, score_to_tell)) {
            return None;
        }

        let limit = if outcome.event.is_some() { 100.0 } else { f64::INFINITY };
        let in_units = |value: f64| (outcome.unit * scale * value).clamp(-limit, limit);
        let (size, mut margin) = (comparison.size(), comparison.margin(&uncertainty));
        // Series that only drift together differ surely between their quarters. So an effect is no surer than the link,
        // as in a test-based interval (Miettinen, 1976), down to one standard error.
        let p_value = link.and_then(|link| link.p_value);
        if let Some(p_value) =
            p_value.filter(|&p_value| rows.are_ordered() && p_value > SIGNIFICANT)
        {
            margin = margin.max(Z_95 * size.abs() / tails::normal_quantile(p_value / 2.0).max(1.0));
        }
        let interval = Interval { low: in_units(size - margin), high: in_units(size + margin) };
        let contrast = cut.contrast(&comparison);
        let effect = Self { size: in_units(size), interval, contrast, event: outcome.event };
        (interval.high - interval.low).is_finite().then_some(effect)
    }
}

/// The score that a contrast must be able to account for, unless it is clear by itself.
fn score_to_tell(link: Report) -> f64 {
    match link.detail.shape {
        // A long tail can hide the rise of the mean, though the ranks show it.
        Some(Shape::Rising | Shape::Falling) => 0.0,
        Some(Shape::Groups) | None => link.score,
        // No contrast accounts for a link that surely has another shape.
        Some(_) if link.p_value <= Some(SURE_SHAPE) => f64::INFINITY,
        Some(_) => link.score,
    }
}

/// The parts of the structure that widen the interval of a mean of `outcome`: none unless it follows them, and never
/// those that it or one of the `others` defines.
pub(crate) fn rows_that_count(
    structure: &Rows,
    outcome: &Series<'_>,
    others: &[&Series<'_>],
) -> Rows {
    if outcome.autocorrelation() == Autocorrelation::None {
        return structure.unrelated();
    }
    structure
        .without_defined(others.iter().chain([&outcome]).map(|series| series.autocorrelation()))
}
