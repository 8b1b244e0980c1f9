//! The test of two sides, from the tests of their views.

use depmeter_features::adaptive::{Cells, Ordered};
use depmeter_regress::lanes::LANES;
use depmeter_sample::{Column, Common, RobustTest};
use depmeter_stattests::HarmonicMean;
use ndarray::{Array2, ArrayView2};

use crate::course::Role;
use crate::design::RowDesign;
use crate::prepared::{COARSE, Prepared};
use crate::score_test::{Correlations, design_effects};
use crate::time_test;
use crate::view::View;

/// The weight of the levels in a series, beside 1 for the innovations. In other rows the two weigh the same.
const LEVELS_WEIGHT: f64 = 0.5;

/// A side with a smaller design effect than this has hardly any memory.
const NEARLY_WHITE: f64 = 1.5;

/// Further features of two sides that a question tests.
#[derive(Clone, Copy)]
pub struct Comparison<'c> {
    /// Those of each side.
    pub views: [&'c View; 2],
    /// The correlations of all of them, which may be more than a view holds.
    pub correlations: ArrayView2<'c, f64>,
    /// Beside 1 for the levels of the sides.
    pub weight: f64,
}

impl RowDesign {
    /// Tests two columns, which were prepared as these sides.
    pub fn test_columns(&self, columns: [&Column<'_>; 2], sides: [&Prepared; 2]) -> RobustTest {
        let has_finer = sides.iter().any(|side| side.levels.features.count == LANES);
        let finer =
            (has_finer && have_fine_levels(sides)).then(|| self.finer(columns, sides)).flatten();
        self.test(sides, finer.as_ref().map(|finer| finer.view()), &[])
    }

    /// The correlations of all features, by the kernel of the plain pair.
    fn finer(&self, columns: [&Column<'_>; 2], sides: [&Prepared; 2]) -> Option<Array2<f64>> {
        let sorted = |side: usize| {
            let ordered = Ordered::from(columns[side].ranking()).weighted(self.weights.values());
            Some(sides[side].basis.as_ref().filter(|basis| basis.count() > 0)?.over(ordered))
        };
        Some(Cells::new(sorted(0)?, sorted(1)?, self.count()).correlations())
    }

    /// Tests two sides. `finer` has the correlations of all their features, if they have more than eight.
    pub fn test(
        &self,
        sides @ [x, y]: [&Prepared; 2],
        finer: Option<ArrayView2<'_, f64>>,
        further: &[Comparison<'_>],
    ) -> RobustTest {
        match sides.map(|side| side.course.role == Role::Measured) {
            [true, true] => {}
            [true, false] => return time_test::test(y, x, self),
            [false, true] => return time_test::test(x, y, self),
            // Two times go together as they do, and not by chance.
            [false, false] => return RobustTest::new(0.0, f64::INFINITY),
        }
        let of_levels = |views| {
            let mut correlations = Correlations::new(views, self);
            if let (Some(x), Some(y)) = (&x.before_fit, &y.before_fit) {
                // Two slow columns that a noisy third was fitted to share its noise, which hides how slow they are.
                correlations.at_least([x, y]);
            }
            correlations
        };
        let (levels, mut all) = (of_levels([&x.levels, &y.levels]), HarmonicMean::default());
        let mut test = RobustTest::new(1.0, levels.effective_rows());
        // Any two columns that only climb have the same ranks.
        if !(x.course.has_trend && y.course.has_trend) {
            let weight = if self.timeline.is_some() { LEVELS_WEIGHT } else { 1.0 };
            let (finer, further) =
                if have_fine_levels(sides) { (finer, further) } else { (None, &[][..]) };
            all.add(weight, levels.p_value([LANES; 2], finer));
            for &Comparison { views, correlations, weight: part } in further {
                let counts = correlations.dim().into();
                all.add(weight * part, of_levels(views).p_value(counts, Some(correlations)));
            }
        }
        if let (Some(first), Some(second)) = (&x.innovations, &y.innovations) {
            let innovations = Correlations::new([first, second], self).without_regions();
            // Under a large cycle, what is left of a rank is mostly that cycle's slope, which both would share.
            let count = if x.course.is_timed && y.course.is_timed { COARSE } else { LANES };
            all.add(1.0, innovations.p_value([count; 2], None));
            if self.timeline.is_some() {
                test.beyond =
                    (!first.is_nominal && !second.is_nominal).then(|| self.beyond(&innovations));
                test.common = Some(common(sides));
            }
        }
        test.at(all.p_value())
    }

    /// Tests two views as they are.
    pub fn test_views(&self, views: [&View; 2]) -> RobustTest {
        let correlations = Correlations::new(views, self);
        RobustTest::new(correlations.p_value([LANES; 2], None), correlations.effective_rows())
    }

    fn beyond(&self, innovations: &Correlations<'_>) -> f64 {
        let mut largest = 0.0_f64;
        for (a, values) in innovations.values.iter().enumerate().take(COARSE) {
            for (b, value) in values.iter().enumerate().take(COARSE) {
                // Two lines are charged as in Akaike's criterion. Finer features are many, and cost more.
                let charge = (2.0 + 4.0 * (((a + 1) * (b + 1)) as f64).ln()) / self.weights.total();
                largest = largest.max(value * value - charge * (1.0 - value * value));
            }
        }
        largest.sqrt()
    }
}

/// Features beyond the first eight, and any further ones, keep their trend and their cycles. So one side must be
/// without a trend, and cycles count only against a side that has no memory.
fn have_fine_levels(sides: [&Prepared; 2]) -> bool {
    let is_acyclic = |side: &&Prepared| side.course.cycles.is_empty();
    let is_white = |side: &&Prepared| {
        let own = side.before_fit.as_ref().unwrap_or(&side.levels);
        is_acyclic(side) && design_effects([own; 2])[0][0] < NEARLY_WHITE
    };
    sides.iter().all(|side| side.course.role == Role::Measured)
        && sides.iter().any(|side| !side.course.has_trend)
        && (sides.iter().all(is_acyclic) || sides.iter().any(is_white))
}

fn common([x, y]: [&Prepared; 2]) -> Common {
    let cycles = y.course.calendar_cycles();
    let shared = x.course.calendar_cycles().into_iter().find(|own| cycles.contains(own));
    match (x.course.has_trend, y.course.has_trend, shared) {
        (true, true, _) => Common::Trend,
        (false, false, Some(cycle)) => Common::Cycle(cycle),
        _ => Common::Drift,
    }
}
