//! The periods of pandas, which it stores as a count of units and the name of their frequency.

use jiff::civil::Date;

/// In nanoseconds.
pub(crate) const SECOND: i64 = 1_000_000_000;
pub(crate) const DAY: i64 = 86_400 * SECOND;

const MONTHS: [&str; 12] =
    ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];
const WEEKDAYS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

/// What the ordinals of some pandas periods count.
///
/// ```
/// let fiscal_years = depmeter_table::Frequency::parse("Y-JUN").unwrap();
/// // The year 1971 of that kind begins on 1 July 1970.
/// assert_eq!((fiscal_years.start(1), fiscal_years.tick()), (Some(181), 86_400_000_000_000));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frequency(Unit);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Unit {
    /// This number of nanoseconds.
    Fixed(i64),
    BusinessDay,
    /// Week 0 ends on the day of the week with this number, counted from Sunday, 28 December 1969.
    Week(i64),
    /// Period 0 begins this number of months before 1970.
    Months {
        length: i64,
        early: i64,
    },
}

impl Frequency {
    /// From a name such as `15min` or `Q-MAR`, as pandas writes it now or wrote it before version 2.2.
    pub fn parse(name: &str) -> Option<Self> {
        // The ordinals of `15min` count single minutes.
        let name = name.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let (unit, end) = name.split_once('-').unwrap_or((name, ""));
        let place = |names: &[&str]| Some(names.iter().position(|&own| own == end)? as i64);
        let early = place(&MONTHS).map_or(0, |last| 11 - last);
        Some(Self(match unit {
            "ns" | "N" => Unit::Fixed(1),
            "us" | "U" => Unit::Fixed(1000),
            "ms" | "L" => Unit::Fixed(1_000_000),
            "s" | "S" => Unit::Fixed(SECOND),
            "min" | "T" => Unit::Fixed(60 * SECOND),
            "h" | "H" => Unit::Fixed(3600 * SECOND),
            "D" => Unit::Fixed(DAY),
            "B" => Unit::BusinessDay,
            "W" => Unit::Week(place(&WEEKDAYS).unwrap_or(0)),
            "M" | "ME" => Unit::Months { length: 1, early: 0 },
            "Q" | "QE" => Unit::Months { length: 3, early },
            "Y" | "YE" | "A" => Unit::Months { length: 12, early },
            _ => return None,
        }))
    }

    /// The nanoseconds in one step of [`start`](Self::start).
    pub fn tick(self) -> i64 {
        if let Unit::Fixed(nanoseconds) = self.0 { nanoseconds } else { DAY }
    }

    /// When the period with this ordinal begins, in ticks since 1970. Nothing if that is past the calendar.
    pub fn start(self, ordinal: i64) -> Option<i64> {
        match self.0 {
            Unit::Fixed(_) => Some(ordinal),
            Unit::BusinessDay => {
                // 1970 began on a Thursday.
                let since_monday = ordinal.checked_add(3)?;
                since_monday
                    .div_euclid(5)
                    .checked_mul(7)?
                    .checked_add(since_monday.rem_euclid(5) - 3)
            }
            Unit::Week(last_day) => ordinal.checked_mul(7)?.checked_add(last_day - 10),
            Unit::Months { length, early } => {
                let months = ordinal.checked_mul(length)?.checked_sub(early)?;
                let year = i16::try_from(1970 + months.div_euclid(12)).ok()?;
                let first = Date::new(year, months.rem_euclid(12) as i8 + 1, 1).ok()?;
                Some(first.duration_since(Date::constant(1970, 1, 1)).as_hours() / 24)
            }
        }
    }
}
