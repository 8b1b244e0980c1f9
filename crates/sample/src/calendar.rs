//! The cycles that a clock goes through.

use std::fmt;

/// What the numbers of a column of times count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeScale {
    /// The length of one step of the numbers.
    pub seconds: f64,
    /// What they count from.
    pub kind: TimeKind,
    /// Whether the times had a zone, and were converted to UTC.
    pub is_utc: bool,
}

/// When the clocks of a time zone change, as they do for summer.
///
/// ```
/// use depmeter_sample::{LocalTime, Zone};
///
/// let moments = [(50.0, 7200), (0.0, 3600), (60.0, 7200)];
/// let zone = Zone::new(moments.map(|(seconds, offset)| LocalTime { seconds, offset }).into());
/// assert_eq!([-9.0, 49.0, 50.0].map(|seconds| zone.offset(seconds)), [3600, 3600, 7200]);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Zone {
    changes: Vec<LocalTime>,
}

/// How far the clocks of a zone are ahead at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocalTime {
    /// The moment, in seconds since 1970 in UTC.
    pub seconds: f64,
    /// The seconds by which local time is ahead of UTC.
    pub offset: i32,
}

impl Zone {
    /// From some moments in any order. Each offset holds until the next moment.
    pub fn new(mut changes: Vec<LocalTime>) -> Self {
        changes.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        changes.dedup_by_key(|change| change.offset);
        Self { changes }
    }

    /// The offset at a moment.
    pub fn offset(&self, seconds: f64) -> i32 {
        // Half a second covers the rounding of a time that falls on a change.
        let passed = self.changes.partition_point(|change| change.seconds <= seconds + 0.5);
        self.changes.get(passed.saturating_sub(1)).map_or(0, |change| change.offset)
    }
}

/// What a time is counted from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeKind {
    /// From the start of 1970.
    Date,
    /// From midnight.
    OfDay,
    /// From a start of its own.
    Duration,
}

/// A period is kept to a hundredth of a tick.
const PARTS: f64 = 100.0;

/// A period is whole if it is within this share of a whole number. Months differ in length, and holidays
/// leave gaps.
const NEARLY_WHOLE: f64 = 0.005;

/// Longer periods are never rounded, since a year has a quarter of a day more than 365.
const LONGEST_ROUNDED: f64 = 200.0;

/// A cycle of the calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Cycle {
    /// The hours of the day.
    Day,
    /// The days of the week.
    Week,
    /// The seasons.
    Year,
}

impl Cycle {
    const ALL: [Self; 3] = [Self::Day, Self::Week, Self::Year];

    /// Its length.
    pub fn seconds(self) -> f64 {
        86_400.0 * [1.0, 7.0, 365.25][self as usize]
    }
}

impl fmt::Display for Cycle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(["daily", "weekly", "yearly"][*self as usize])
    }
}

/// How many ticks of a clock each cycle takes.
///
/// ```
/// use depmeter_sample::{Calendar, Cycle};
///
/// let of_days = Calendar::of_tick(86_400.0);
/// assert!(of_days.periods().eq([(Cycle::Week, 7.0), (Cycle::Year, 365.25)]));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Calendar([u32; 3]);

impl Calendar {
    /// For a clock whose ticks take this number of seconds on average. A cycle needs at least two.
    pub fn of_tick(seconds: f64) -> Self {
        Self(Cycle::ALL.map(|cycle| {
            let ticks = cycle.seconds() / seconds;
            let is_whole =
                ticks < LONGEST_ROUNDED && (ticks / ticks.round() - 1.0).abs() < NEARLY_WHOLE;
            let ticks = if is_whole { ticks.round() } else { ticks };
            if (2.0..f64::from(u32::MAX) / PARTS).contains(&ticks) {
                (PARTS * ticks).round() as u32
            } else {
                0
            }
        }))
    }

    /// Each cycle that it has, from the shortest on, with its ticks.
    pub fn periods(self) -> impl Iterator<Item = (Cycle, f64)> + Clone {
        Cycle::ALL
            .into_iter()
            .zip(self.0)
            .filter(|&(_, parts)| parts > 0)
            .map(|(cycle, parts)| (cycle, f64::from(parts) / PARTS))
    }
}
