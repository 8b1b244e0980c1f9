//! Dates that are written as numbers: 202403, 20240315, a spreadsheet's 45366, or the seconds since 1970.

use std::ops::Range;

use depmeter_names::{ClockName, name_words, names_an_identifier};
use depmeter_sample::{Series, TimeKind, TimeScale};
use jiff::civil::Date;

const DAY_SECONDS: f64 = 86_400.0;

/// The years in which dates are expected.
const YEARS: Range<i64> = 1600..2200;

/// The days since the end of 1899 that spreadsheets count, from 1954 to 2064, and their number for 1 January 1970.
const SERIALS: Range<f64> = 20_000.0..60_000.0;
const SERIAL_OF_1970: f64 = 25_569.0;

/// The seconds since 1970, from 1985 to 2065.
const UNIX_SECONDS: Range<f64> = 5e8..3e9;

/// Any amount could be a serial or a count of seconds. Those take a name with one of these words, or that is one of the
/// short ones.
const DATE_WORDS: [&str; 3] = ["date", "datetime", "timestamp"];
const SERIAL_NAMES: [&str; 3] = ["day", "week", "month"];
const UNIX_NAMES: [&str; 4] = ["time", "ts", "t", "epoch"];

/// A way to write a date as a number.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    YearMonth,
    YearMonthDay,
    Serial,
    /// The number of its steps in a second.
    Unix(f64),
}

impl Form {
    /// The one that fits all of a column's numbers, if its name or their count rules out chance.
    fn of(series: &Series<'_>) -> Option<Self> {
        if series.is_categorical()
            || series.is_time()
            || !series.labels().is_empty()
            || series.count() == 0
        {
            return None;
        }
        let all =
            [Self::YearMonth, Self::YearMonthDay, Self::Serial, Self::Unix(1.0), Self::Unix(1e3)];
        let form = all
            .into_iter()
            .find(|form| series.numbers().all(|number| form.seconds(number).is_some()))?;
        let (name, words) = (series.name(), name_words(series.name()));
        let is_clock = ClockName::of(name).is_some_and(|name| name != ClockName::Age);
        let is_date = words.iter().any(|word| DATE_WORDS.contains(&word.as_str()))
            && !words.iter().any(|word| word == "to" || word == "per" || word == "since");
        let is_one_of = |names: &[&str]| names.contains(&name.to_lowercase().as_str());
        // Numbers that only count up soon reach a thirteenth month or a 32nd day.
        let passes =
            |most: usize| is_clock || !names_an_identifier(name) && series.distinct() > most;
        let counts = match form {
            Self::YearMonth => passes(12),
            Self::YearMonthDay => passes(31),
            Self::Serial => is_date || is_one_of(&SERIAL_NAMES),
            Self::Unix(_) => is_date || is_one_of(&UNIX_NAMES),
        };
        counts.then_some(form)
    }

    /// The seconds since 1970 that a number stands for, if it is a date of this form.
    fn seconds(self, number: f64) -> Option<f64> {
        match self {
            Self::YearMonth => {
                (number.fract() == 0.0).then(|| Self::YearMonthDay.seconds(100.0 * number + 1.0))?
            }
            Self::YearMonthDay => {
                let digits = number as i64;
                if number.fract() != 0.0 || !YEARS.contains(&(digits / 10_000)) {
                    return None;
                }
                let date = Date::new(
                    (digits / 10_000) as i16,
                    (digits / 100 % 100) as i8,
                    (digits % 100) as i8,
                );
                Some(date.ok()?.duration_since(Date::constant(1970, 1, 1)).as_secs_f64())
            }
            Self::Serial => SERIALS
                .contains(&number)
                .then(|| ((number - SERIAL_OF_1970) * DAY_SECONDS * 1e3).round() / 1e3),
            Self::Unix(steps) => {
                Some(number / steps).filter(|seconds| UNIX_SECONDS.contains(seconds))
            }
        }
    }
}

/// The column as dates, if it holds such numbers.
pub(crate) fn read(series: &Series<'_>) -> Option<Series<'static>> {
    let form = Form::of(series)?;
    let microseconds = |row: usize| Some((form.seconds(series.number(row)?)? * 1e6).round() as i64);
    let scale = TimeScale { seconds: 1e-6, kind: TimeKind::Date, is_utc: false };
    let dates = Series::integers(series.name(), (0..series.rows()).map(microseconds))
        .ok()?
        .into_times_in(scale);
    Some(if series.is_index() { dates.into_index() } else { dates })
}
