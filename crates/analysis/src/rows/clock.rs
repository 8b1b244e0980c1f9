//! The columns that may give the time of each row.

use std::cmp::Reverse;

use depmeter_measure::Series;
use depmeter_names::{ClockName, DatePart, Timing};
use depmeter_sample::TimeKind;
use itertools::Itertools;

use super::key::Key;
use super::{Columns, by_name, is_nearly_full};

/// A clock tells rows apart if it has at most this many rows a stamp.
pub(super) const ROWS_A_STAMP: usize = 3;

/// With fewer stamps, no trend can be told from chance.
const LEAST_STAMPS: usize = 6;

/// A more crowded date counts from this many values. With fewer it is an ordinary column, as the year of
/// a survey is.
const LEAST_CROWDED_STAMPS: usize = 30;

/// Stamps are equally frequent if this share of the rows have one of the usual size.
const USUAL_SHARE: f64 = 0.7;

/// More columns than this under the names of times are a wide table of measurements.
const MAX_CANDIDATES: usize = 8;

/// A column, or several that hold the parts of one date.
#[derive(Clone, Debug)]
pub(super) struct Clock {
    /// From coarse to fine.
    pub(super) columns: Vec<usize>,
    pub(super) stamps: Key,
    name: ClockName,
    /// Whether its times are evenly spaced and equally frequent, as those of no duration or outcome are.
    pub(super) is_evenly_stepped: bool,
}

/// The part of a date that a column may hold beside others.
fn part(series: &Series<'_>) -> Option<DatePart> {
    match series.clock_name()? {
        ClockName::Part(part) => Some(part),
        _ if series.name().eq_ignore_ascii_case("time") => Some(DatePart::Minute),
        _ if series.time_scale().is_some_and(|scale| scale.kind == TimeKind::OfDay) => {
            Some(DatePart::Minute)
        }
        _ if series.is_time() || series.name().eq_ignore_ascii_case("date") => Some(DatePart::Day),
        _ => None,
    }
}

impl Clock {
    fn new(indices: Vec<usize>, stamps: Key, name: ClockName, columns: &Columns<'_>) -> Self {
        let mut clock = Self { columns: indices, stamps, name, is_evenly_stepped: false };
        clock.is_evenly_stepped = clock.has_equal_stamps() && clock.has_even_steps(columns);
        clock
    }

    pub(super) fn declared(column: usize, series: &Series<'_>, columns: &Columns<'_>) -> Self {
        Self::new(vec![column], Key::new(series), ClockName::Sure, columns)
    }

    /// All that may be one: the sure before the doubtful, and of those the finest first.
    pub(super) fn candidates(columns: &Columns<'_>) -> Vec<Self> {
        let mut named = Vec::new();
        for (column, series) in by_name(columns) {
            let name = series.clock_name().filter(|_| is_nearly_full(series));
            named.extend(name.map(|name| (column, series, name)));
        }
        named.sort_by_key(|&(_, _, name)| !name.is_sure());
        named.truncate(MAX_CANDIDATES);

        let (mut clocks, mut parts) = (Vec::new(), Vec::new());
        for (column, series, name) in named {
            let clock = Self::new(vec![column], Key::new(series), name, columns);
            parts.extend(part(series).map(|part| (part, clock.clone())));
            clocks.push(clock);
        }
        parts.sort_by_key(|(part, clock)| (*part, clock.rank()));
        // A start and an end are two dates, and a time of day needs a day.
        parts.dedup_by_key(|(part, _)| *part);
        if !parts.iter().any(|(part, _)| matches!(part, DatePart::Day | DatePart::Hour)) {
            parts.retain(|&(part, _)| part < DatePart::Day);
        }
        clocks.extend(Self::joined(parts.into_iter().map(|(_, clock)| clock), columns));
        clocks.retain(|clock| clock.stamps.count > 1);
        clocks.sort_by_key(Self::rank);
        clocks
    }

    /// The likeliest has the least.
    fn rank(&self) -> impl Ord + use<> {
        (!self.is_sure(), !self.is_trusted(), Reverse(self.stamps.count))
    }

    /// The parts of a date as one clock, if each adds to the coarser ones.
    fn joined(mut parts: impl Iterator<Item = Self>, columns: &Columns<'_>) -> Option<Self> {
        let mut whole = parts.find(|part| part.stamps.count > 1)?;
        for part in parts {
            // An hour goes round within each day. A duration has ever new values, or some far more often than others.
            let goes_round = ROWS_A_STAMP * part.stamps.count <= 2 * part.stamps.rows()
                && (part.name != ClockName::Doubtful || part.has_equal_stamps());
            if part.is_sure() || goes_round {
                let stamps = whole.stamps.crossed(&part.stamps);
                if stamps.count > whole.stamps.count.max(part.stamps.count) {
                    whole.columns.extend(&part.columns);
                    whole.stamps = stamps;
                }
            }
        }
        (whole.columns.len() > 1)
            .then(|| Self::new(whole.columns, whole.stamps, whole.name, columns))
    }

    /// Whether most stamps have the same number of rows, give or take a tenth.
    fn has_equal_stamps(&self) -> bool {
        let sizes = self.stamps.sizes().into_iter().sorted_unstable().collect_vec();
        let usual = sizes[sizes.len() / 2];
        let rows: usize = sizes.iter().filter(|size| 10 * size.abs_diff(usual) <= usual + 5).sum();
        rows as f64 >= USUAL_SHARE * self.stamps.rows() as f64
    }

    pub(super) fn is_sure(&self) -> bool {
        self.name.is_sure()
    }

    /// Whether it holds times and no durations, whatever the other columns hold.
    pub(super) fn is_trusted(&self) -> bool {
        self.is_sure() || self.is_evenly_stepped && self.name != ClockName::Age
    }

    /// Whether it tells the rows of a single series apart.
    pub(super) fn is_fine(&self) -> bool {
        self.stamps.count >= LEAST_STAMPS && ROWS_A_STAMP * self.stamps.count >= self.stamps.rows()
    }

    /// Whether it is a clock even if no unit is followed over it. The day of the month is none.
    pub(super) fn stands_alone(&self) -> bool {
        let cycle = if let ClockName::Part(part) = self.name { part.cycle() } else { 0 };
        self.is_trusted()
            && (self.is_fine() || self.stamps.count >= LEAST_CROWDED_STAMPS.max(cycle + 1))
    }
}
