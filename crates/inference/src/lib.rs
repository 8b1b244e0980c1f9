//! Tests for rows that are not independent. They serve every measure: a measure's own test must
//! reject, and so must these.
//!
//! Each takes out of the features of both sides what something else explains, and tests the products
//! of what is left with a variance that the rows themselves supply.
//!
//! | Rows | What is taken out | Variance |
//! |---|---|---|
//! | Ordered | Each feature's trend, its own past and any cycle | Batches of n^⅓ rows |
//! | Ordered | The past of the values, and then that of their features | The same |
//! | Ordered | Only a cycle, for a slow link under fast noise | Effective rows |
//! | Against a calendar | The other side's past | Batches of n^⅓ rows |
//! | Grouped | Each group's mean | Whole groups, or rows if there are under eight groups |
//! | Grouped | Nothing | Whole groups |
//!
//! Rows that share a time stamp are a group, and their means are the series.

mod autoregression;
mod calendar;
mod conditional;
mod detrended;
mod effective_size;
mod features;
mod innovations;
mod levels;
mod period;
mod sandwich;
mod seasons;
pub mod serial;
mod trend;
pub mod weighted;

use depmeter_sample::Stamps;
use depmeter_stattests::{simes, tails};

pub use autoregression::past;
pub use conditional::Conditional;
use depmeter_sample::{Column, Cycle, Sample, Series, Structure};
pub use detrended::Detrended;
pub use features::{FeatureRows, LANES, Lanes, products};
use innovations::{Cycles, batch_length, beyond_past, unpredicted};
use levels::Levels;
pub use sandwich::LEAST_CLUSTERS;

/// The shares of the evidence that go to the innovations of the features, to those of the values
/// or to a calendar, and to the features as they are.
const WEIGHTS: [f64; 3] = [0.4, 0.3, 0.3];

/// Against the clock, the share that goes to the mean step. The rest goes to a trend.
const STEP_WEIGHT: f64 = 0.3;

/// In a series with seasons, their wave first takes this share.
const WAVE_WEIGHT: f64 = 0.2;

/// A series climbs or falls if its ranks correlate so strongly with time.
const STEADY_TREND: f64 = 0.85;

/// What these tests need of one column.
#[derive(Clone, Debug)]
pub struct Prewhitened {
    levels: Levels,
    /// What a cycle leaves of them, if there is one.
    deseasonalised: Option<Levels>,
    /// Those of the calendar that it follows.
    cycles: Vec<Cycle>,
    /// What the past and the group leave of the features, and of the values.
    innovations: [FeatureRows; 2],
    /// The rows of one period, if the column is a calendar.
    period_rows: Option<usize>,
    /// Whether it is a single series whose ranks tell little but the time.
    is_trend: bool,
    /// The evidence that the values rise or fall from row to row.
    drift_p_value: f64,
    is_clock: bool,
    /// If rows share a time stamp. All of the above is then of their means.
    shared: Option<Box<SharedStamps>>,
}

#[derive(Clone, Debug)]
struct SharedStamps {
    stamps: Stamps,
    /// Those of all rows.
    features: FeatureRows,
}

/// What the rows say of two sides, once their structure is allowed for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RobustTest {
    /// The p-value.
    pub p_value: f64,
    /// How many independent rows would tell as much.
    pub effective_rows: f64,
}

/// What two series have in common that is no link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Common {
    /// Both climb or fall steadily.
    Trend,
    /// Both follow this cycle.
    Cycle(Cycle),
    /// Both move slowly.
    Drift,
}

impl RobustTest {
    /// For grouped rows, with the p-value of the differences `within` them.
    fn of_groups(both: [&FeatureRows; 2], within: f64, codes: &[u32]) -> Self {
        Self {
            p_value: simes([within, sandwich::of_clusters(both, codes, 1.0)], [0.5; 2]),
            effective_rows: effective_size::rows_of_groups(both, codes, 1.0),
        }
    }

    /// From this test of the means at some stamps, that on all rows. Their differences within the
    /// stamps get up to half of the level, by their share of the degrees of freedom.
    fn with_stamps(self, [x, y]: [&FeatureRows; 2], stamps: &Stamps) -> Self {
        let (codes, count) = (stamps.codes(), stamps.count() as f64);
        let within = sandwich::within_clusters([&x.within(codes), &y.within(codes)], codes);
        let weight = (1.0 - count / codes.len() as f64).min(0.5);
        let stamps_alike = (count / self.effective_rows.max(1.0)).max(1.0);
        Self {
            p_value: simes([self.p_value, within], [1.0 - weight, weight]),
            effective_rows: effective_size::rows_of_groups([x, y], codes, stamps_alike),
        }
    }
}

impl Prewhitened {
    /// For a column whose rows have this structure.
    pub fn new(column: &Column<'_>, structure: &Structure) -> Self {
        let features = FeatureRows::of_column(column, LANES);
        if let Some(stamps) = Stamps::of(structure) {
            let means = Self::new(&stamps.column(column), stamps.structure());
            return Self {
                shared: Some(Box::new(SharedStamps { stamps, features })),
                is_clock: column.is_clock(),
                ..means
            };
        }
        let cycles = Cycles::find(&features, structure);
        let left = unpredicted(features.clone(), structure, &cycles).orthonormal();
        let levels = Levels::new(features, structure);
        let mut prepared = Self {
            deseasonalised: (!cycles.is_empty()).then(|| levels.without_cycles(&cycles, structure)),
            cycles: cycles.seasons.cycles(),
            levels,
            innovations: [left, FeatureRows::default()],
            period_rows: structure.is_ordered().then(|| calendar::period_rows(column)).flatten(),
            is_trend: false,
            drift_p_value: 1.0,
            is_clock: column.is_clock(),
            shared: None,
        };
        // The ranks of a rising series say nothing, but its steps do.
        let has_steps =
            structure.is_ordered() && !column.is_categorical() && column.ranking().distinct() > 2;
        let Some(values) = column.scaled().ok().filter(|_| has_steps) else { return prepared };
        let mut values = FeatureRows::of_values(&values.values);
        if !cycles.is_empty() {
            // Under a large cycle, the rest of a rank is noise times that cycle's slope, which another series shares.
            if let Ok(ranking) =
                depmeter_copula::Ranking::new(&cycles.removed(values.clone(), structure).lane(0))
            {
                prepared.deseasonalised =
                    Some(Levels::new(FeatureRows::of_ranking(&ranking, false, LANES), structure));
            }
        }
        if structure.codes().is_none() {
            let time = innovations::trend(structure, column.rows());
            let with_time = |features: &FeatureRows| {
                products(&time.rows, &features.rows)[0][0].abs() / column.rows() as f64
            };
            prepared.is_trend = with_time(&prepared.levels.features) >= STEADY_TREND;
            prepared.drift_p_value = mean_step_p_value(&values.lane(0));
            // Exponential growth is a line on the log scale, and its steps are of one size there.
            let logs = prepared.is_trend.then(|| logarithms(column)).flatten();
            if let Some(logs) = logs.filter(|logs| with_time(logs) > with_time(&values)) {
                values = logs;
            }
        }
        prepared.innovations[1] = innovations::ranked(
            &unpredicted(values, structure, &cycles),
            structure,
            &cycles.seasons,
        );
        prepared
    }

    /// What the past leaves of the features, and of the values.
    pub fn innovations(&self) -> &[FeatureRows; 2] {
        &self.innovations
    }

    /// How strongly two series go together beyond their trends, their cycles and their own pasts: the largest
    /// correlation between two features of their innovations, less what chance gives. Categories have none.
    pub fn beyond(&self, other: &Self) -> Option<f64> {
        let [x, y] = [self, other]
            .map(|side| side.innovations.iter().rev().find(|own| own.count > 0 && !own.is_nominal));
        let (x, y) = x.zip(y)?;
        let (sums, rows) = (products(&x.rows, &y.rows), x.rows.len() as f64);
        let mut largest = 0.0_f64;
        for (a, sums) in sums.iter().enumerate().take(x.count) {
            for (b, sum) in sums.iter().enumerate().take(y.count) {
                // Two lines are charged as in Akaike's criterion. Finer features are many, and cost more.
                let charge = (2.0 + 4.0 * (((a + 1) * (b + 1)) as f64).ln()) / rows;
                let square = (sum / rows).powi(2).min(1.0);
                largest = largest.max(square - charge * (1.0 - square));
            }
        }
        Some(largest.sqrt())
    }

    /// Whether it is a clock or a calendar column, which no past explains away.
    pub fn is_time(&self) -> bool {
        self.is_clock || self.period_rows.is_some()
    }

    /// What would make two series look alike without any link.
    pub fn common(&self, other: &Self) -> Common {
        match self.cycles.iter().find(|cycle| other.cycles.contains(cycle)) {
            _ if self.is_trend && other.is_trend => Common::Trend,
            Some(&cycle) if !self.is_trend && !other.is_trend => Common::Cycle(cycle),
            _ => Common::Drift,
        }
    }

    /// Tests this column against another on the same rows. Against the clock, that is a test for a trend.
    pub fn test(&self, other: &Self, structure: &Structure) -> RobustTest {
        match (self.is_clock, other.is_clock) {
            (false, false) => self.on_all_rows(other, structure, Self::link),
            (false, true) => self.on_all_rows(other, structure, Self::trend),
            (true, false) => other.on_all_rows(self, structure, Self::trend),
            // Two clocks go together for certain.
            (true, true) => RobustTest { p_value: 0.0, effective_rows: f64::INFINITY },
        }
    }

    /// A test of one row for each stamp, joined with that of any rows which share one.
    fn on_all_rows(
        &self,
        other: &Self,
        structure: &Structure,
        test: fn(&Self, &Self, &Structure) -> RobustTest,
    ) -> RobustTest {
        let (Some(x), Some(y)) = (&self.shared, &other.shared) else {
            return test(self, other, structure);
        };
        test(self, other, x.stamps.structure()).with_stamps([&x.features, &y.features], &x.stamps)
    }

    fn link(&self, other: &Self, structure: &Structure) -> RobustTest {
        let both = [&self.levels.features, &other.levels.features];
        let of_innovations = |kind: usize| {
            innovations::p_value([&self.innovations[kind], &other.innovations[kind]], structure)
        };
        if let Structure::Grouped(codes) = structure {
            return RobustTest::of_groups(both, of_innovations(0), codes);
        }
        let period_rows = self.period_rows.max(other.period_rows);
        let [x, y] = [self, other].map(|side| {
            side.deseasonalised.as_ref().filter(|_| period_rows.is_none()).unwrap_or(&side.levels)
        });
        let effective_rows = self.levels.effective_rows(&other.levels, period_rows);
        // Any two growing series have the same ranks.
        if self.is_trend && other.is_trend {
            return RobustTest { p_value: of_innovations(1), effective_rows };
        }
        let slow = match (many_units(structure), structure.times()) {
            (Some(units), Some(times)) => innovations::of_units(both, units, times),
            _ => x.p_value(y),
        };
        let of_calendar = calendar::p_value(both, [self.period_rows, other.period_rows], |side| {
            beyond_past(both[side].clone(), structure).orthonormal()
        });
        let of_wave = match [self.period_rows, other.period_rows] {
            _ if structure.codes().is_some() => None,
            [Some(period_rows), None] => {
                Some(calendar::wave_p_value(both[1], period_rows, structure))
            }
            [None, Some(period_rows)] => {
                Some(calendar::wave_p_value(both[0], period_rows, structure))
            }
            _ => None,
        };
        // A calendar has no innovations, so the wave takes their place.
        let p_values = [
            of_wave.unwrap_or_else(|| of_innovations(0)),
            of_calendar.unwrap_or_else(|| of_innovations(1)),
            slow,
        ];
        RobustTest { p_value: simes(p_values, WEIGHTS), effective_rows }
    }

    /// One series may drift by chance. Many units that all move the same way are replicates.
    fn trend(&self, clock: &Self, structure: &Structure) -> RobustTest {
        let (own, time) = (&self.levels.features, &clock.levels.features);
        if let Some(units) = many_units(structure) {
            let within =
                sandwich::within_clusters([&own.within(units), &time.within(units)], units);
            return RobustTest::of_groups([own, time], within, units);
        }
        let trend = trend::test(time, own);
        let p_value = (trend.p_value / (1.0 - STEP_WEIGHT)).min(self.drift_p_value / STEP_WEIGHT);
        let of_trend = RobustTest { p_value: p_value.min(1.0), ..trend };
        // A series that follows the seasons depends on its clock too, and they are no sign of wandering.
        let followed = structure.calendar().periods().filter(|(own, _)| self.cycles.contains(own));
        let (Some((_, period)), Some(left), None) =
            (followed.last(), &self.deseasonalised, structure.codes())
        else {
            return of_trend;
        };
        let span =
            structure.times().and_then(<[u32]>::last).map_or(1.0, |&last| f64::from(last + 1));
        let period_rows = (period * own.rows.len() as f64 / span).round().max(2.0) as usize;
        let wave = calendar::wave_p_value(own, period_rows, structure);
        let counted =
            if wave < of_trend.p_value { trend::test(time, &left.features) } else { trend };
        RobustTest {
            p_value: simes([of_trend.p_value, wave], [1.0 - WAVE_WEIGHT, WAVE_WEIGHT]),
            ..counted
        }
    }
}

/// If all values are positive.
fn logarithms(column: &Column<'_>) -> Option<FeatureRows> {
    let series = Series::from(column.clone());
    let logs =
        (0..column.rows()).map(|row| series.number(row).filter(|&value| value > 0.0).map(f64::ln));
    Some(FeatureRows::of_values(&logs.collect::<Option<Vec<f64>>>()?))
}

/// The unit of each row of a panel, if there are enough to be the replicates.
fn many_units(structure: &Structure) -> Option<&[u32]> {
    structure.codes().filter(|_| structure.unit_count() >= LEAST_CLUSTERS)
}

/// The test of innovations that have been shifted against each other.
pub fn shifted_p_value(sides: [&FeatureRows; 2], rows: [&[Lanes]; 2]) -> f64 {
    let inflation = period::inflation(sides, rows, rows[0].len());
    sandwich::of_runs(sides, rows, batch_length(rows[0].len()), inflation)
}

/// Whether the mean step over a dozen batches is 0, as for a random walk.
fn mean_step_p_value(values: &[f64]) -> f64 {
    const BATCHES: usize = 12;
    let at = |end: usize| values[end * (values.len() - 1) / BATCHES];
    let steps: Vec<f64> = (0..BATCHES).map(|index| at(index + 1) - at(index)).collect();
    let squares = steps.iter().map(|step| step * step).sum::<f64>().max(1e-300);
    tails::correlation(
        steps.iter().sum::<f64>() / (BATCHES as f64 * squares).sqrt(),
        BATCHES as f64 - 1.0,
    )
}

/// The test of the likeliest of some pairs of columns, allowing for their number.
pub(crate) fn of_pairs(tests: &[RobustTest]) -> Option<RobustTest> {
    let best = tests.iter().min_by(|a, b| a.p_value.total_cmp(&b.p_value))?;
    Some(RobustTest { p_value: (best.p_value * tests.len() as f64).min(1.0), ..*best })
}

/// The test of each column of x against each of y, or with no y on all pairs of x.
pub fn of_samples(x: &Sample<'_>, y: Option<&Sample<'_>>) -> Option<RobustTest> {
    let structure = y.map_or(x.structure(), |y| x.structure_with(y));
    if *structure == Structure::Independent {
        return None;
    }
    let prepare = |side: &Sample<'_>| {
        Vec::from_iter(side.columns().map(|column| Prewhitened::new(column, structure)))
    };
    let (left, right) = (prepare(x), y.map(prepare));
    let mut tests = Vec::new();
    for (index, own) in left.iter().enumerate() {
        tests.extend(
            right
                .as_deref()
                .unwrap_or(&left[index + 1..])
                .iter()
                .map(|other| own.test(other, structure)),
        );
    }
    of_pairs(&tests)
}
