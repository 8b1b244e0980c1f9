//! Dates, times and durations as people write them.

use depmeter_sample::{TimeKind, TimeScale};
use jiff::civil::{Date, DateTime, ISOWeekDate, Time, Weekday};
use jiff::fmt::strtime::BrokenDownTime;

use crate::zones;

const SECOND: i128 = 1_000_000_000;
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// What comes first in a date such as 01/02/24.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// The first of February.
    DayFirst,
    /// The second of January.
    MonthFirst,
    /// The 24th of February 2001.
    YearFirst,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Pattern {
    /// As for strptime. A time of day and a zone may follow it.
    Date(&'static str),
    Quarter,
    Week,
    TimeOfDay,
    Duration,
}

/// One way to write a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DateFormat {
    pattern: Pattern,
    /// The order that it assumes, where there is a rival.
    pub(crate) order: Option<DateOrder>,
    /// The latest year that two digits stand for.
    last_year: i16,
    /// If the column's times have a zone: the seconds by which the first is ahead of UTC.
    pub(crate) offset: Option<i32>,
}

/// One time as it was read.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    /// Since 1970 or since midnight, in UTC.
    pub(crate) nanoseconds: i128,
    /// The seconds by which its zone is ahead of that.
    pub(crate) offset: i32,
}

impl Moment {
    fn in_utc(nanoseconds: i128) -> Self {
        Self { nanoseconds, offset: 0 }
    }
}

const fn format(pattern: Pattern, order: Option<DateOrder>) -> DateFormat {
    DateFormat { pattern, order, last_year: 2068, offset: None }
}

const fn date(pattern: &'static str) -> DateFormat {
    format(Pattern::Date(pattern), None)
}

const fn ordered(pattern: &'static str, order: DateOrder) -> DateFormat {
    format(Pattern::Date(pattern), Some(order))
}

const ISO: &str = "%Y-%m-%d";

/// Of those that fit a whole column, the first counts.
pub(crate) const DATE_FORMATS: [DateFormat; 44] = {
    use DateOrder::{DayFirst, MonthFirst, YearFirst};
    [
        date(ISO),
        date("%Y/%m/%d"),
        date("%Y.%m.%d"),
        date("%Y-%m"),
        date("%Y/%m"),
        date("%YM%m"),
        ordered("%d/%m/%Y", DayFirst),
        ordered("%m/%d/%Y", MonthFirst),
        ordered("%d-%m-%Y", DayFirst),
        ordered("%m-%d-%Y", MonthFirst),
        ordered("%d/%m/%y", DayFirst),
        ordered("%m/%d/%y", MonthFirst),
        ordered("%y/%m/%d", YearFirst),
        ordered("%d-%m-%y", DayFirst),
        ordered("%m-%d-%y", MonthFirst),
        ordered("%y-%m-%d", YearFirst),
        date("%d.%m.%Y"),
        // 18.10.00 is a time of day too, but a column of those soon has a minute that is no month.
        date("%d.%m.%y"),
        date("%m/%Y"),
        date("%m.%Y"),
        date("%m-%Y"),
        date("%d %B %Y"),
        date("%d %b %Y"),
        date("%d-%b-%Y"),
        date("%d-%b-%y"),
        date("%d/%b/%Y"),
        date("%d%b%Y"),
        date("%B %d, %Y"),
        date("%b %d, %Y"),
        date("%b %d %Y"),
        date("%a, %d %b %Y"),
        date("%A, %B %d, %Y"),
        date("%a %b %d %H:%M:%S %Y"),
        date("%B %Y"),
        date("%b %Y"),
        date("%b-%Y"),
        date("%b-%y"),
        date("%Y-%b"),
        date("%Y %B"),
        date("%Y %b"),
        format(Pattern::Quarter, None),
        format(Pattern::Week, None),
        format(Pattern::TimeOfDay, None),
        format(Pattern::Duration, None),
    ]
};

const TIME_FORMATS: [&str; 5] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M", "%H.%M.%S"];

impl DateFormat {
    pub(crate) fn has_short_year(self) -> bool {
        matches!(self.pattern, Pattern::Date(pattern) if pattern.contains("%y"))
    }

    pub(crate) fn has_date(self) -> bool {
        !matches!(self.pattern, Pattern::TimeOfDay | Pattern::Duration)
    }

    /// The same, for a column whose times have a zone if this cell's has.
    pub(crate) fn zoned_as(self, cell: &str) -> Self {
        let time = cell.split_once(':').map_or("", |(_, time)| time);
        let last_word = time.rsplit(|letter: char| !letter.is_ascii_uppercase()).next();
        let is_named = last_word.and_then(zones::offset).is_some();
        let has_zone = self.pattern != Pattern::Duration && (is_named || time.contains(['+', '-']));
        Self { offset: self.moment(cell).filter(|_| has_zone).map(|moment| moment.offset), ..self }
    }

    /// That of its [`nanoseconds`](Self::nanoseconds).
    pub(crate) fn scale(self) -> TimeScale {
        let kind = match self.pattern {
            Pattern::TimeOfDay => TimeKind::OfDay,
            Pattern::Duration => TimeKind::Duration,
            _ => TimeKind::Date,
        };
        TimeScale { seconds: 1e-9, kind, is_utc: self.offset.is_some() }
    }

    pub(crate) fn ending_in(self, last_year: i16) -> Self {
        Self { last_year, ..self }
    }

    pub(crate) fn year(self, cell: &str) -> Option<i16> {
        let Pattern::Date(pattern) = self.pattern else { return None };
        BrokenDownTime::parse_prefix(pattern, cell).ok()?.0.year()
    }

    /// Nanoseconds since 1970, or since midnight.
    pub(crate) fn nanoseconds(self, cell: &str) -> Option<i128> {
        Some(self.moment(cell)?.nanoseconds)
    }

    pub(crate) fn moment(self, cell: &str) -> Option<Moment> {
        let since_epoch = |time: DateTime| Moment::in_utc(time.duration_since(EPOCH).as_nanos());
        match self.pattern {
            Pattern::Date(pattern) => {
                // The commonest form has a far quicker parser, which would ignore a zone.
                let has_zone = cell.bytes().skip(10).any(|byte| b"+-Z[".contains(&byte));
                if pattern == ISO
                    && !has_zone
                    && cell.get(4..5) == Some("-")
                    && let Ok(time) = cell.parse()
                {
                    return Some(since_epoch(time));
                }
                let (parts, used) = BrokenDownTime::parse_prefix(pattern, cell).ok()?;
                let mut year = parts.year().filter(|&year| year >= 1000)?;
                if self.has_short_year() {
                    year = self.last_year - (self.last_year - year).rem_euclid(100);
                } else if parts.day().is_none() && !(1800..2200).contains(&year) {
                    return None;
                }
                let date = Date::new(year, parts.month()?, parts.day().unwrap_or(1)).ok()?;
                let rest = cell.get(used..)?;
                let time = match rest.trim_start_matches(['T', ' ', ',', ':']) {
                    "" => Moment::in_utc(0),
                    time if time.len() < rest.len() => time_of_day(time)?,
                    _ => return None,
                };
                let day = since_epoch(date.to_datetime(parts.to_time().unwrap_or(Time::MIN)));
                Some(Moment { nanoseconds: day.nanoseconds + time.nanoseconds, ..time })
            }
            Pattern::Quarter => {
                let (year, quarter) = year_and_part(cell, ['Q', 'q'])?;
                Some(since_epoch(Date::new(year, quarter.checked_mul(3)? - 2, 1).ok()?.into()))
            }
            Pattern::Week => {
                let (year, week) = year_and_part(cell, ['W', 'w'])?;
                Some(since_epoch(ISOWeekDate::new(year, week, Weekday::Monday).ok()?.date().into()))
            }
            Pattern::TimeOfDay => time_of_day(cell),
            Pattern::Duration => duration(cell).map(Moment::in_utc),
        }
    }
}

/// From 2015Q1, 2015-Q1 or Q1 2015.
fn year_and_part(cell: &str, letter: [char; 2]) -> Option<(i16, i8)> {
    let joints = [' ', '-', '/', '_'];
    let (year, part) = match cell.split_once(letter)? {
        ("", rest) => rest.split_once(joints).map(|(part, year)| (year, part))?,
        (year, part) => (year.trim_end_matches(joints), part),
    };
    Some((
        year.parse().ok().filter(|year| (1800..2200).contains(year))?,
        part.parse().ok().filter(|&part| part > 0)?,
    ))
}

fn time_of_day(text: &str) -> Option<Moment> {
    let text = text.replacen(',', ".", 1);
    TIME_FORMATS.iter().find_map(|format| {
        let (parts, used) = BrokenDownTime::parse_prefix(format, &text).ok()?;
        let zone = text.get(used..)?.trim();
        let offset = match zones::offset(zone) {
            _ if zone.is_empty() => 0,
            Some(offset) => offset,
            None => ["%:z", "%z", "%:::z"]
                .iter()
                .find_map(|format| BrokenDownTime::parse(format, zone).ok()?.offset())?
                .seconds(),
        };
        let local = parts.to_time().ok()?.duration_since(Time::MIN).as_nanos();
        Some(Moment { nanoseconds: local - i128::from(offset) * SECOND, offset })
    })
}

/// From 59:30, 26:15:00, `2 days 01:00:00` or PT1H30M.
fn duration(cell: &str) -> Option<i128> {
    if cell.trim_start_matches('-').starts_with("PT") {
        return Some(cell.parse::<jiff::SignedDuration>().ok()?.as_nanos());
    }
    let (days, clock) = match cell.split_once(" day") {
        Some((days, clock)) => {
            (days.parse::<i32>().ok()?, clock.trim_start_matches(['s', ',', ' ', '+']))
        }
        None if cell.contains(':') => (0, cell),
        None => return None,
    };
    let (sign, clock) = clock.strip_prefix('-').map_or((1.0, clock), |clock| (-1.0, clock));
    let mut seconds = 0.0;
    for (index, part) in clock.split_terminator(':').enumerate() {
        let is_digits = part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let value: f64 = part.parse().ok().filter(|_| is_digits && index < 3)?;
        let fits = if index == 0 {
            value < 1e6
        } else {
            value < 60.0 && part.find('.').unwrap_or(part.len()) == 2
        };
        seconds = fits.then_some(60.0 * seconds + value)?;
    }
    Some(i128::from(days) * 86_400 * SECOND + (sign * seconds * 1e9).round() as i128)
}

/// Whether the cell is a date or a time in any format.
pub(crate) fn is_time(cell: &str) -> bool {
    cell.len() <= 60
        && cell.bytes().any(|byte| byte.is_ascii_digit())
        && DATE_FORMATS.iter().any(|format| format.nanoseconds(cell).is_some())
}
