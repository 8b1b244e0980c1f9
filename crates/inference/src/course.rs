//! How a column moves in time: its trend and its cycles, and what they leave of it.

use depmeter_regress::lanes::{FeatureRows, Lanes, lane_products};
use depmeter_regress::nuisance::standard;
use depmeter_regress::vectors::{Vector, dot, narrow};
use depmeter_sample::{Column, Cycle};

use crate::autoregression;
use crate::cycles::{self, Season};
use crate::design::RowDesign;
use crate::trend::DEGREE;
use crate::view::View;

/// A series climbs or falls if its ranks correlate so strongly with time.
const STEADY_TREND: f64 = 0.85;

/// Ranks tell mostly the time if the trend and the cycles leave less than this share of them, or of their steps.
const TIMED_SHARE: f32 = 0.3;

/// The phases of several cycles overlap, so together they take no more than this share of the rows.
const MOST_ABSORBED: f64 = 0.5;

#[derive(Default)]
pub(crate) struct Course {
    pub(crate) cycles: Vec<Season>,
    /// Whether its ranks climb or fall steadily.
    pub(crate) has_trend: bool,
    /// Whether its ranks tell mostly the time.
    pub(crate) is_timed: bool,
    pub(crate) role: Role,
    /// If it is constant within some groups, and there are larger ones: the number of those in which it is.
    constant_within: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Measured,
    /// It repeats exactly with a cycle, as the hour does.
    Calendar,
    Clock,
}

/// The sums of squares of one feature.
struct Squares {
    of_levels: f32,
    of_steps: f32,
}

impl Squares {
    fn new(FeatureRows { rows, .. }: &FeatureRows, lane: usize) -> Self {
        let of_levels = lane_products(rows, rows)[lane];
        Self { of_levels, of_steps: 2.0 * (of_levels - lane_products(&rows[1..], rows)[lane]) }
    }
}

impl Course {
    /// From a column's features and any standard values. If those grow exponentially they become their logarithms,
    /// whose steps are all of one size.
    pub(crate) fn find(
        column: &Column<'_>,
        features: &FeatureRows,
        values: &mut Option<Vector>,
        design: &RowDesign,
    ) -> Self {
        let constant_within = design.inner_groups_that_fix(features).filter(|_| !column.is_clock());
        let (Some(timeline), Some(trend), None) =
            (&design.timeline, &design.trend, constant_within)
        else {
            return Self { constant_within, ..Self::default() };
        };
        if column.is_clock() {
            return Self { role: Role::Clock, ..Self::default() };
        }
        let (line, ranks, rows) = (trend.lane(0), features.lane(0), design.count());
        let with_time = |values: &[f32]| dot(values, &line).abs() / rows as f64;
        let mut course = Self { has_trend: with_time(&ranks) >= STEADY_TREND, ..Self::default() };
        if let Some(values) = values.as_mut().filter(|_| course.has_trend) {
            let logs = Vec::from_iter(column.to_floats().into_iter().map(f64::ln));
            let logs = logs
                .iter()
                .all(|log| log.is_finite())
                .then(|| narrow(&standard(logs, &design.weights)));
            if let Some(logs) = logs.filter(|logs| with_time(logs) > with_time(values)) {
                *values = logs;
            }
        }

        // A cycle may be in the values, in their ranks or in the size of their steps.
        let mut probes = match values {
            Some(values) => {
                let sizes =
                    (0..rows).map(|row| (values[row] - values[row.saturating_sub(1)]).abs());
                let sizes = narrow(&standard(sizes.map(f64::from).collect(), &design.weights));
                FeatureRows::of_vectors(&[values, &ranks, &sizes], rows)
            }
            None => features.clone(),
        };
        course.remove_nuisance(&mut probes, design);
        let of_ranks = usize::from(values.is_some());
        let all_steps = Squares::new(&probes, of_ranks).of_steps;
        course.cycles = cycles::find(&mut probes, timeline, design);
        let left = Squares::new(&probes, of_ranks);
        course.is_timed = timeline.series.len() == 1
            && (left.of_levels < TIMED_SHARE * rows as f32
                || left.of_steps < TIMED_SHARE * all_steps);
        let own = values.as_ref().unwrap_or(&ranks);
        if course.cycles.iter().any(|season| season.determines(own, timeline)) {
            course.role = Role::Calendar;
        }
        course
    }

    /// Takes the cycles out of some features, and leaves the trend that they have beside those.
    pub(crate) fn remove_cycles(&self, features: &mut FeatureRows, design: &RowDesign) {
        let Some(trend) = design.trend.as_ref().filter(|_| !self.cycles.is_empty()) else { return };
        for season in &self.cycles {
            features.add_terms(-1.0, &season.whole_waves, features.slopes(&season.waves));
        }
        // The means of the phases would hold a part of the trend.
        let mut slopes = features.slopes(trend);
        features.add_terms(-1.0, trend, slopes);
        self.cycles.iter().for_each(|season| season.remove(features));
        // The terms of the gaps stay out, since a gap in each night is a part of the day's cycle.
        slopes[DEGREE..].fill(Lanes::default());
        features.add_terms(1.0, trend, slopes);
    }

    /// Takes out the means of the groups, the trend and the cycles. A pupil's sex loses only the means of the schools,
    /// since those of the pupils would leave nothing.
    pub(crate) fn remove_nuisance(&self, features: &mut FeatureRows, design: &RowDesign) {
        if let Some(count) = self.constant_within {
            let larger = design.absorbed.iter().filter(|groups| groups.sizes.len() < count);
            return larger.for_each(|groups| features.remove_means(groups));
        }
        design.absorbed.iter().for_each(|groups| features.remove_means(groups));
        design.slopes.iter().for_each(|slopes| slopes.remove(features));
        if let Some(trend) = &design.trend {
            features.remove_terms(trend);
        }
        self.cycles.iter().for_each(|season| season.remove(features));
    }

    /// What those and its own past leave of each feature. They go before the past does, or each gap would leave a
    /// jump of them, and again after it, since the steps of a growing series grow too. The second round also takes
    /// out what crossed partitions have left of each other's means (Gaure, 2013).
    pub(crate) fn unpredicted(&self, mut features: FeatureRows, design: &RowDesign) -> FeatureRows {
        self.remove_nuisance(&mut features, design);
        if let (Some(timeline), None) = (&design.timeline, self.constant_within) {
            features = autoregression::innovations(features, timeline);
        }
        self.remove_nuisance(&mut features, design);
        features
    }

    /// Of features that have lost the cycles.
    pub(crate) fn view(&self, features: FeatureRows, is_nominal: bool, design: &RowDesign) -> View {
        let terms: usize = self.cycles.iter().map(Season::terms).sum();
        let absorbed = (terms as f64 / design.count() as f64).min(MOST_ABSORBED);
        View::new(features, is_nominal, design).absorbing(absorbed)
    }

    /// The cycles of the calendar that it follows.
    pub(crate) fn calendar_cycles(&self) -> Vec<Cycle> {
        self.cycles.iter().filter_map(|season| season.cycle).collect()
    }
}
