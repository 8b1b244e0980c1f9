//! What the name and the kind of a column say of it as a clock.

use depmeter_sample::{Series, TimeKind};

use crate::words::{UnitName, name_words, stem};

/// Numbers that all lie in this range look like years.
const YEARS: std::ops::RangeInclusive<f64> = 1600.0..=2100.0;

/// Times such as 0:21:12 are lengths under one of these words, or if most lie before six in the morning.
const LENGTH_WORDS: [&str; 3] = ["length", "duration", "elapsed"];
const MORNING_SECONDS: f64 = 6.0 * 3600.0;

/// A part of a date or a time of day, from coarse to fine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum DatePart {
    Year,
    Quarter,
    Month,
    Week,
    Day,
    Hour,
    Minute,
}

impl DatePart {
    fn of(word: &str) -> Option<Self> {
        Some(match word {
            "year" | "yr" => Self::Year,
            "quarter" | "qtr" => Self::Quarter,
            "month" => Self::Month,
            "week" => Self::Week,
            "day" => Self::Day,
            "hour" | "hr" => Self::Hour,
            "minute" => Self::Minute,
            _ => return None,
        })
    }

    /// After how many values it may start again.
    pub fn cycle(self) -> usize {
        match self {
            Self::Year => 0,
            Self::Quarter => 4,
            Self::Month => 12,
            Self::Week => 53,
            Self::Day => 31,
            Self::Hour => 24,
            Self::Minute => 60,
        }
    }
}

/// Other words that name a clock.
const CLOCK_WORDS: [&str; 8] =
    ["t", "timestamp", "timestep", "timepoint", "epoch", "date", "datetime", "decade"];

/// Words for a time that is as often a duration, a length or an outcome.
const DOUBTFUL_WORDS: [&str; 15] = [
    "time", "times", "ts", "years", "months", "weeks", "days", "hours", "seconds", "period",
    "visit", "wave", "cycle", "step", "frame",
];

/// A date under one of these words describes its row.
const DESCRIBING_WORDS: [&str; 12] = [
    "birth",
    "birthday",
    "birthdate",
    "born",
    "dob",
    "death",
    "hire",
    "hired",
    "built",
    "founded",
    "expiry",
    "expiration",
];

/// How surely a name says that its column is the time of each row.
///
/// ```
/// use depmeter_names::{ClockName, DatePart};
///
/// assert_eq!(ClockName::of("Week_No"), Some(ClockName::Part(DatePart::Week)));
/// assert_eq!(ClockName::of("survival_time"), Some(ClockName::Doubtful));
/// assert_eq!(ClockName::of("birth_year"), Some(ClockName::Describing));
/// assert_eq!(ClockName::of("weight"), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockName {
    /// It is, as under `date` or `t`.
    Sure,
    /// It is, and other columns may hold further parts, as beside `year`.
    Part(DatePart),
    /// It may be a duration or an outcome, as under `time`, `days` or `cycle`.
    Doubtful,
    /// It is only for an individual that is followed: `age`.
    Age,
    /// It is not, though it holds times, as a date of birth does.
    Describing,
}

impl ClockName {
    /// If the name speaks of time at all.
    pub fn of(name: &str) -> Option<Self> {
        let words = stem(name);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let is_clock = |word: &&str| DatePart::of(word).is_some() || CLOCK_WORDS.contains(word);
        match words[..] {
            _ if words.iter().any(|word| DESCRIBING_WORDS.contains(word)) => Some(Self::Describing),
            ["age"] => Some(Self::Age),
            [word] | ["time", word] if is_clock(&word) => {
                Some(DatePart::of(word).map_or(Self::Sure, Self::Part))
            }
            _ => {
                let is_timely = |word: &&str| is_clock(word) || DOUBTFUL_WORDS.contains(word);
                words.iter().any(is_timely).then_some(Self::Doubtful)
            }
        }
    }

    /// Whether even uneven numbers under it are times. Without a day, `hour` is a time of day, and `hr` may be a
    /// heart rate.
    pub fn is_sure(self) -> bool {
        self == Self::Sure || matches!(self, Self::Part(part) if part <= DatePart::Day)
    }
}

/// What a column may say of the time.
pub trait Timing {
    /// How surely this column is the time of each row, if it may be at all.
    ///
    /// ```
    /// use depmeter_names::{ClockName, Timing};
    /// use depmeter_sample::Series;
    ///
    /// let name = |name, values: [f64; 2]| Series::floats(name, values.to_vec()).unwrap().clock_name();
    /// assert_eq!(name("Jahr", [1990.0, 1991.0]), Some(ClockName::Doubtful));
    /// assert_eq!(name("Jahr", [90.0, 91.0]), None);
    /// assert_eq!(name("built", [1990.0, 1991.0]), None);
    /// ```
    fn clock_name(&self) -> Option<ClockName>;

    /// Whether its numbers could all be years of the calendar.
    fn looks_like_years(&self) -> bool;

    /// Whether it holds many words that seem to be dates, each with a year, or under a clock's name with any digit.
    fn looks_like_dates_in_words(&self) -> bool;
}

impl Timing for Series<'_> {
    fn clock_name(&self) -> Option<ClockName> {
        match ClockName::of(self.name()) {
            Some(ClockName::Describing) => None,
            _ if is_length_of_time(self) => Some(ClockName::Doubtful),
            _ if self.is_time() => Some(ClockName::Sure),
            _ if self.is_categorical() || !self.labels().is_empty() => None,
            None if self.looks_like_years() && UnitName::of(self.name()).is_none() => {
                Some(ClockName::Doubtful)
            }
            name => name,
        }
    }

    fn looks_like_years(&self) -> bool {
        !self.is_time() && self.numbers().all(|number| YEARS.contains(&number))
    }

    fn looks_like_dates_in_words(&self) -> bool {
        let has_year = |label: &String| {
            let mut numbers = label.split(|letter: char| !letter.is_ascii_digit());
            numbers.any(|digits| digits.parse().is_ok_and(|number| YEARS.contains(&number)))
        };
        let labels = self.labels();
        self.is_categorical()
            && labels.len() > DatePart::Month.cycle()
            && match ClockName::of(self.name()) {
                Some(ClockName::Describing | ClockName::Age) => false,
                Some(_) => labels
                    .iter()
                    .all(|label| label.contains(|letter: char| letter.is_ascii_digit())),
                None => labels.iter().all(has_year),
            }
    }
}

fn is_length_of_time(series: &Series<'_>) -> bool {
    let Some(scale) = series.time_scale() else { return false };
    let is_named =
        name_words(series.name()).iter().any(|word| LENGTH_WORDS.contains(&word.as_str()));
    let early = || series.numbers().filter(|time| time * scale.seconds < MORNING_SECONDS).count();
    match scale.kind {
        TimeKind::Date => false,
        TimeKind::OfDay => is_named || 2 * early() > series.count(),
        TimeKind::Duration => true,
    }
}
