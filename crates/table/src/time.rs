//! Dates and times as people write them.

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;

/// What comes first in a date such as 01/02/2024.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// The first of February.
    DayFirst,
    /// The second of January.
    MonthFirst,
}

/// One way to write a date, with the order that it assumes where there is a rival.
#[derive(Clone, Copy)]
pub(crate) struct DateFormat(&'static str, pub(crate) Option<DateOrder>);

pub(crate) const DATE_FORMATS: [DateFormat; 23] = {
    let day = Some(DateOrder::DayFirst);
    let month = Some(DateOrder::MonthFirst);
    [
        DateFormat("%Y-%m-%d", None),
        DateFormat("%Y/%m/%d", None),
        DateFormat("%Y.%m.%d", None),
        DateFormat("%Y-%m", None),
        DateFormat("%d/%m/%Y", day),
        DateFormat("%m/%d/%Y", month),
        DateFormat("%d-%m-%Y", day),
        DateFormat("%m-%d-%Y", month),
        DateFormat("%d/%m/%y", day),
        DateFormat("%m/%d/%y", month),
        DateFormat("%d.%m.%Y", None),
        // A time of day alone. It comes before the date that 18.10.00 could also be.
        DateFormat("", None),
        DateFormat("%d.%m.%y", None),
        DateFormat("%d %B %Y", None),
        DateFormat("%d %b %Y", None),
        DateFormat("%d-%b-%Y", None),
        DateFormat("%d-%b-%y", None),
        DateFormat("%B %d, %Y", None),
        DateFormat("%b %d, %Y", None),
        DateFormat("%b %d %Y", None),
        DateFormat("%a, %d %b %Y", None),
        DateFormat("%B %Y", None),
        DateFormat("%b %Y", None),
    ]
};

const TIME_FORMATS: [&str; 5] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M", "%H.%M.%S"];

impl DateFormat {
    /// Nanoseconds since 1970, or since midnight. A time of day and an offset may follow the date.
    pub(crate) fn nanoseconds(self, cell: &str) -> Option<i128> {
        let epoch = Date::constant(1970, 1, 1);
        let (date, rest) = if self.0.is_empty() {
            (epoch, cell)
        } else {
            let (parts, used) = BrokenDownTime::parse_prefix(self.0, cell).ok()?;
            let year = parts.year().filter(|&year| year >= 1000)?;
            (Date::new(year, parts.month()?, parts.day().unwrap_or(1)).ok()?, cell.get(used..)?)
        };
        let (time, offset) = match rest.trim_start_matches(['T', ' ', ',']) {
            "" => (Time::MIN, 0),
            time if time.len() < rest.len() || self.0.is_empty() => time_and_offset(time)?,
            _ => return None,
        };
        Some(
            date.to_datetime(time).duration_since(epoch.to_datetime(Time::MIN)).as_nanos()
                - offset * 1_000_000_000,
        )
    }
}

/// The time of day, and its offset from UTC in seconds.
fn time_and_offset(text: &str) -> Option<(Time, i128)> {
    TIME_FORMATS.iter().find_map(|format| {
        let (parts, used) = BrokenDownTime::parse_prefix(format, text).ok()?;
        let offset = match text.get(used..)?.trim() {
            "" | "Z" | "UTC" | "GMT" => 0,
            zone => ["%:z", "%z", "%:::z"]
                .iter()
                .find_map(|format| BrokenDownTime::parse(format, zone).ok()?.offset())?
                .seconds(),
        };
        Some((parts.to_time().ok()?, offset.into()))
    })
}

/// Whether the cell is a date or a time in any format.
pub(crate) fn is_time(cell: &str) -> bool {
    !cell.is_empty() && DATE_FORMATS.iter().any(|format| format.nanoseconds(cell).is_some())
}

/// Nanoseconds where they fit 64 bits, which is from 1678 to 2262, and otherwise microseconds.
pub(crate) fn ticks(nanoseconds: &[Option<i128>]) -> Vec<Option<i64>> {
    let size = if nanoseconds.iter().flatten().all(|&time| i64::try_from(time).is_ok()) {
        1
    } else {
        1000
    };
    nanoseconds.iter().map(|time| time.map(|time| (time / size) as i64)).collect()
}
