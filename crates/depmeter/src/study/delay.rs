//! A lag as a length of time.

use depmeter_analysis::{Grid, TickLength};

use crate::remark::rounded;

const DAY: f64 = 86_400.0;

struct Unit {
    seconds: f64,
    symbol: &'static str,
    word: &'static str,
}

const UNITS: [Unit; 7] = [
    Unit { seconds: 365.25 * DAY, symbol: "y", word: "year" },
    Unit { seconds: 30.44 * DAY, symbol: "mo", word: "month" },
    Unit { seconds: DAY, symbol: "d", word: "day" },
    Unit { seconds: 3600.0, symbol: "h", word: "hour" },
    Unit { seconds: 60.0, symbol: "min", word: "minute" },
    Unit { seconds: 1.0, symbol: "s", word: "second" },
    Unit { seconds: 1e-3, symbol: "ms", word: "millisecond" },
];

pub(super) enum Delay {
    /// There is no clock.
    Rows(usize),
    /// The clock has no known unit, and goes on by `size` in these steps.
    Steps {
        count: usize,
        size: f64,
    },
    BusinessDays(f64),
    /// The clock goes by weeks.
    Weeks(f64),
    Seconds(f64),
}

impl Delay {
    pub(super) fn new(tick: Option<TickLength>, grid: &Grid, lag: usize) -> Self {
        let Some((tick, step)) = tick.zip(grid.step()) else { return Self::Rows(lag) };
        let ticks = step * lag as f64;
        let weeks_a_step = tick.size * step / (7.0 * DAY);
        if !tick.is_seconds {
            Self::Steps { count: lag, size: tick.size * ticks }
        } else if tick.is_business_day {
            Self::BusinessDays(ticks)
        } else if weeks_a_step == 1.0 || weeks_a_step == 2.0 {
            Self::Weeks(weeks_a_step * lag as f64)
        } else {
            Self::Seconds(tick.size * ticks)
        }
    }

    /// As the field `delay` has it.
    pub(super) fn brief(&self) -> String {
        match *self {
            Self::Rows(_) => String::new(),
            Self::Steps { size, .. } => rounded(size).to_string(),
            Self::BusinessDays(0.0) | Self::Weeks(0.0) | Self::Seconds(0.0) => "0".to_owned(),
            Self::BusinessDays(_) => self.in_words(),
            Self::Weeks(weeks) => format!("{}d", 7.0 * weeks),
            Self::Seconds(seconds) => {
                let unit = Unit::of(seconds);
                format!("{}{}", unit.count(seconds), unit.symbol)
            }
        }
    }

    pub(super) fn in_words(&self) -> String {
        let (count, word) = match *self {
            Self::Rows(count) => (count as f64, "row"),
            Self::Steps { count, .. } => (count as f64, "step"),
            Self::BusinessDays(count) => (count, "business day"),
            Self::Weeks(count) => (count, "week"),
            Self::Seconds(seconds) => (Unit::of(seconds).count(seconds), Unit::of(seconds).word),
        };
        format!("{count} {word}{}", if count == 1.0 { "" } else { "s" })
    }
}

impl Unit {
    /// The largest of which a time is a whole number, or else the largest of which it has two.
    fn of(seconds: f64) -> &'static Self {
        let largest =
            UNITS.iter().find(|unit| unit.divides(seconds) || seconds >= 100.0 * unit.seconds);
        let whole = largest.filter(|unit| unit.divides(seconds));
        let twice = UNITS.iter().find(|unit| seconds >= 2.0 * unit.seconds);
        whole.or(twice).unwrap_or(&UNITS[UNITS.len() - 1])
    }

    fn divides(&self, seconds: f64) -> bool {
        // Months and years differ in length.
        let slack = if self.seconds > DAY { 0.02 } else { 1e-3 };
        let count = seconds / self.seconds;
        (count / count.round() - 1.0).abs() <= slack
    }

    fn count(&self, seconds: f64) -> f64 {
        let count = seconds / self.seconds;
        if self.divides(seconds) { count.round() } else { rounded(count) }
    }
}

#[test]
fn a_delay_is_in_the_unit_that_people_would_use() {
    let hour = 3600.0;
    let all =
        [0.0, 900.0, 2.0 * hour, 24.0 * hour, 36.0 * hour, 14.0 * DAY, 93.0 * DAY, 730.0 * DAY];
    let all = all.map(Delay::Seconds);
    assert_eq!(
        all.each_ref().map(Delay::brief),
        ["0", "15min", "2h", "1d", "36h", "14d", "3mo", "2y"]
    );
    assert_eq!([&all[1], &all[3]].map(Delay::in_words), ["15 minutes", "1 day"]);
}
