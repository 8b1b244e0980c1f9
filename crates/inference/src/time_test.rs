//! A column against the time itself: the clock, the hour or the month. Its trend and its cycles are then the link,
//! so the rows are taken without their time.
//!
//! Many units that all move one way are replicates. One series has only its own steps, so both sides first pass
//! through the filter of Prais and Winsten (1954). That leaves white noise as it is, and of a random walk the steps.

use std::f32::consts::PI;

use depmeter_regress::lanes::{FeatureRows, LANES, Lanes, sum};
use depmeter_sample::Weights;
use depmeter_simd::vectorize;
use depmeter_stattests::HarmonicMean;
use itertools::Itertools;

use crate::course::Role;
use crate::design::RowDesign;
use crate::prepared::Prepared;
use crate::score_test::Correlations;
use crate::timeline::Timeline;
use crate::view::View;
use crate::{Common, RobustTest};

/// The level and the spread of a column are tested.
const TESTED: usize = 2;

/// The cycles of a series weigh this much beside its trend.
const CYCLE_WEIGHT: f64 = 0.25;

/// Some features of time.
struct Times {
    features: FeatureRows,
    is_nominal: bool,
    /// The number of them about which the persistence of a series is measured. More curves of the clock than a line
    /// would explain much of any slow series.
    fitted: usize,
}

pub(crate) fn test(time: &Prepared, series: &Prepared, design: &RowDesign) -> RobustTest {
    let Some(timeline) = &design.timeline else { return RobustTest::new(1.0, 1.0) };
    let of_cycle = |features: &FeatureRows, is_nominal: bool| {
        let with_cycles = series.with_cycles.as_ref().unwrap_or(&series.levels.features);
        Times { features: features.clone(), is_nominal, fitted: LANES }.test(
            with_cycles.clone(),
            series,
            design,
        )
    };
    if time.course.role == Role::Calendar {
        return of_cycle(&time.levels.features, time.levels.is_nominal);
    }
    let trend = Times { features: curves(timeline), is_nominal: false, fitted: 1 };
    let (test, mut all) =
        (trend.test(series.levels.features.clone(), series, design), HarmonicMean::default());
    all.add(1.0, test.p_value);
    // A series that follows the seasons depends on its clock too.
    if let Some(slowest) = series.course.cycles.last() {
        all.add(CYCLE_WEIGHT, of_cycle(&slowest.waves, true).p_value);
    }
    let mut test = test.at(all.p_value());
    test.common = Some(Common::Clock);
    test
}

/// A line in time, and then ever faster cosines.
fn curves(timeline: &Timeline) -> FeatureRows {
    let last = timeline.ticks.iter().copied().max().unwrap_or(0).max(1) as f32;
    let at = |&tick: &u32| {
        let mut row = [(PI * tick as f32 / last).cos(); LANES];
        // Chebyshev's recurrence.
        for lane in 1..LANES {
            row[lane] = 2.0 * row[0] * row[lane - 1] - if lane > 1 { row[lane - 2] } else { 1.0 };
        }
        row[0] = 2.0 * tick as f32 / last - 1.0;
        row
    };
    FeatureRows {
        rows: timeline.ticks.iter().map(at).collect(),
        count: (timeline.span / 4).clamp(1, LANES),
    }
}

impl Times {
    /// Against some features of a series, beside the terms of any given columns.
    fn test(self, mut own: FeatureRows, series: &Prepared, design: &RowDesign) -> RobustTest {
        let (mut times, rows, equal) =
            (self.features, design.count(), Weights::equal(design.count()));
        if let Some(units) = design.units() {
            times.remove_means(units);
            own.remove_means(units);
        }
        let (mut persistence, mut terms) = (Lanes::default(), series.given.clone());
        let single = design.timeline.as_ref().filter(|_| !design.has_many_units());
        if let Some(timeline) = single {
            let fitted = FeatureRows { count: times.count.min(self.fitted), ..times.clone() }
                .orthonormal(&equal);
            let mut residuals = own.clone();
            residuals.remove_terms(&fitted);
            persistence =
                cautious_persistence(&residuals, fitted.count + timeline.series.len(), timeline);
            filter(&mut own, persistence, timeline);
            filter(&mut times, [persistence[0]; LANES], timeline);
            terms.push(vec![1.0; rows]);
        }
        let mut removed: Vec<FeatureRows> = Vec::new();
        for chunk in terms.chunks(LANES) {
            let mut terms = FeatureRows::of_vectors(chunk, rows);
            single.inspect(|timeline| filter(&mut terms, [persistence[0]; LANES], timeline));
            removed.iter().for_each(|earlier| terms.remove_terms(earlier));
            let terms = terms.orthonormal(&equal);
            own.remove_terms(&terms);
            times.remove_terms(&terms);
            removed.push(terms);
        }

        let (untimed, is_nominal) = (design.untimed(), series.levels.is_nominal);
        let times = View::new(times.orthonormal(&design.weights), self.is_nominal, untimed);
        let own = View::new(own, is_nominal, untimed);
        let correlations = Correlations::new([&times, &own], untimed);
        let p_value = correlations.p_value([LANES, if is_nominal { LANES } else { TESTED }], None);
        let share = f64::from((1.0 - persistence[0]) / (1.0 + persistence[0]));
        RobustTest::new(p_value, share * correlations.effective_rows())
    }
}

/// The autocorrelation from one stamp to the next of the residuals of a fit with this number of terms. It is corrected
/// for its bias, and raised by a standard error, since too low a value would make any slow series a trend.
fn cautious_persistence(residuals: &FeatureRows, terms: usize, timeline: &Timeline) -> Lanes {
    let [mut products, mut squares] = [Lanes::default(); 2];
    for series in &timeline.series {
        for (earlier, later) in
            timeline.stamps_of(series).map(|rows| mean(&residuals.rows[rows])).tuple_windows()
        {
            products = std::array::from_fn(|lane| products[lane] + earlier[lane] * later[lane]);
            squares = std::array::from_fn(|lane| squares[lane] + earlier[lane] * earlier[lane]);
        }
    }
    let count = (timeline.stamps - timeline.series.len()).max(1) as f32;
    std::array::from_fn(|lane| {
        let own = (products[lane] / squares[lane].max(1e-30)).clamp(-1.0, 1.0);
        let bias = (terms as f32 * (1.0 + own) + 2.0 * own) / count;
        (own + bias + ((1.0 - own * own) / count).sqrt()).clamp(0.0, 1.0)
    })
}

/// Takes from each row a share of the mean of the stamp before it.
///
/// Every other stamp also changes its sign. That changes no product of two sides, and keeps the constant steps of a
/// line from being taken out as a mean.
fn filter(features: &mut FeatureRows, shares: Lanes, timeline: &Timeline) {
    let mut sign = 1.0;
    vectorize!(_simd => for series in &timeline.series {
        // The first stamp has none before it, and is scaled to the size of a step.
        let (mut before, mut scales) = (Lanes::default(), shares.map(|share| (1.0 - share * share).sqrt()));
        for rows in timeline.stamps_of(series) {
            let own = mean(&features.rows[rows.clone()]);
            for row in &mut features.rows[rows] {
                *row = std::array::from_fn(|lane| sign * (scales[lane] * row[lane] - shares[lane] * before[lane]));
            }
            (before, scales, sign) = (own, [1.0; LANES], -sign);
        }
    });
}

#[inline(always)]
fn mean(rows: &[Lanes]) -> Lanes {
    let share = 1.0 / rows.len() as f32;
    sum(rows).map(|sum| share * sum)
}
