//! Numbers that stand for a gap, such as −999.

use depmeter_sample::Series;
use rayon::prelude::*;

use crate::{Column, Note, Reader};

/// A code lies so many ranges of the other values below them, or above them. Data are far more often
/// skewed or capped upwards.
const FAR_BELOW: f64 = 1.0;
const FAR_ABOVE: f64 = 5.0;

/// Less is enough for a value that is far in other columns, and to name one that looks like a code.
const SHARED_DISTANCE: f64 = 0.1;
const SUSPECT_DISTANCE: f64 = 0.5;

/// Past this size, a run of one digit is seldom chance.
const LARGE_CODE: f64 = 50.0;

/// A column needs so many other values to show what is far, unless they are the points of a scale.
const MANY_VALUES: usize = 10;

/// Codes that are no run of one digit.
const OTHER_CODES: [f64; 5] = [-999.25, -32767.0, -32768.0, -2_147_483_648.0, 65535.0];

/// Whether a number is a run of nines, eights or sevens, such as −999.9 or 88, or ends one as 98 does.
fn looks_like_code(value: f64) -> bool {
    let text = format!("{}", value.abs() as f32).replace('.', "");
    let is_run = match text.as_bytes() {
        [nines @ .., b'7'..=b'9'] if nines.iter().all(|&digit| digit == b'9') => {
            !nines.is_empty() || value.abs() == 9.0
        }
        [digit @ (b'7' | b'8'), rest @ ..] => {
            rest.iter().all(|other| other == digit)
                && value.abs() > LARGE_CODE
                && value.fract() == 0.0
        }
        _ => false,
    };
    is_run && (value.abs() > LARGE_CODE || value.fract() == 0.0)
        || value == -1.0
        || OTHER_CODES.contains(&value)
}

/// The values at one end of a column that may be codes, and the range of the rest.
struct End {
    /// The outermost first.
    values: Vec<f64>,
    low: f64,
    high: f64,
}

impl End {
    /// Takes the outermost value, and any next to it that look like codes as it does.
    fn new(series: &Series<'_>, [least, most]: [f64; 2], is_low: bool) -> Option<Self> {
        let mut end =
            Self { values: vec![if is_low { least } else { most }], low: least, high: most };
        loop {
            let outer = end.values[end.values.len() - 1];
            // A code at the other end is no part of the range either.
            let (from, to) = match is_low {
                true => {
                    (outer, if looks_like_code(most) && most > 90.0 { most } else { f64::INFINITY })
                }
                false => (
                    if looks_like_code(least) && least < -8.0 { least } else { f64::NEG_INFINITY },
                    outer,
                ),
            };
            [end.low, end.high] = series.range_between(from, to)?;
            let next = if is_low { end.low } else { end.high };
            if end.values.len() == 4
                || !looks_like_code(outer)
                || !looks_like_code(next)
                || next.abs() < LARGE_CODE
            {
                return Some(end);
            }
            end.values.push(next);
        }
    }

    /// How many ranges of the rest lie between them and these values.
    fn distance(&self) -> f64 {
        let inner = self.values[self.values.len() - 1];
        (self.low - inner).max(inner - self.high) / (self.high - self.low)
    }

    fn is_far(&self) -> bool {
        let is_low = self.values[0] < self.low;
        self.low < self.high && self.distance() > if is_low { FAR_BELOW } else { FAR_ABOVE }
    }

    fn is_lone_negative(&self) -> bool {
        self.values[0] < 0.0 && self.low >= 0.0
    }

    /// `is_shared` says that several columns have the outermost value as a far one.
    fn is_code(&self, series: &Series<'_>, is_shared: bool) -> bool {
        let outer = self.values[0];
        if is_shared {
            return self.is_lone_negative() || self.distance() > SHARED_DISTANCE;
        }
        if !looks_like_code(outer) {
            return false;
        }
        if outer < -LARGE_CODE {
            return self.is_far() || self.is_lone_negative();
        }
        // A −1 or a 9 is too often a value.
        let is_plain = outer <= -9.0 || outer > LARGE_CODE;
        is_plain && self.is_far() && shows_its_range(series, self)
    }

    /// Whether a value that is kept should be named.
    fn is_suspect(&self, series: &Series<'_>) -> bool {
        let is_below_counts = self.is_lone_negative() && self.distance() > 0.0 && self.high > 10.0;
        let is_apart = self.distance() > SUSPECT_DISTANCE || is_below_counts;
        let is_odd = self.is_far() || looks_like_code(self.values[0]) && is_apart;
        is_odd && self.low < self.high && is_repeated(series, self.values[0])
    }
}

/// Both ends of a column of numbers.
fn ends(series: &Series<'_>) -> Vec<End> {
    if series.is_time() || !series.labels().is_empty() || series.is_categorical() {
        return Vec::new();
    }
    let Some(range) = series.range_between(f64::NEG_INFINITY, f64::INFINITY) else {
        return Vec::new();
    };
    [true, false].into_iter().filter_map(|is_low| End::new(series, range, is_low)).collect()
}

/// Whether the head of a column has a value that other columns may share as a code.
pub(crate) fn has_far_value(series: &Series<'_>) -> bool {
    ends(series).iter().any(|end| end.is_far() && is_repeated(series, end.values[0]))
}

fn count(series: &Series<'_>, value: f64) -> usize {
    (0..series.rows()).filter(|&row| series.number(row) == Some(value)).count()
}

fn is_repeated(series: &Series<'_>, value: f64) -> bool {
    value != 0.0 && count(series, value) >= 3
}

/// Whether the rest of a column is a scale such as 1 to 5, or has many values. Four prices are neither.
fn shows_its_range(series: &Series<'_>, end: &End) -> bool {
    let mut seen: Vec<f64> = Vec::new();
    for value in (0..series.rows()).filter_map(|row| series.number(row)) {
        if (end.low..=end.high).contains(&value) && !seen.contains(&value) {
            seen.push(value);
        }
        if seen.len() == MANY_VALUES {
            return true;
        }
    }
    seen.iter().all(|value| value.fract() == 0.0) && end.high - end.low < 1.5 * seen.len() as f64
}

/// Makes gaps of the numbers that the user names, and of those that the columns show to be codes.
pub(crate) fn mark(reader: &Reader, columns: &mut [Column<'_>], finds_codes: bool) {
    let all_ends: Vec<Vec<End>> = columns
        .par_iter_mut()
        .map(|column| {
            let Ok(series) = &mut column.series else { return Vec::new() };
            if !series.is_time() && series.labels().is_empty() && reader.missing.has_numbers() {
                *series = series.without(|value| reader.missing.is_number(value));
            }
            if finds_codes { ends(series) } else { Vec::new() }
        })
        .collect();

    let mut far = Vec::new();
    for (column, ends) in columns.iter().zip(&all_ends) {
        let Ok(series) = &column.series else { continue };
        let is_shown = |end: &&End| {
            end.is_far() && is_repeated(series, end.values[0]) && shows_its_range(series, end)
        };
        far.extend(ends.iter().filter(is_shown).map(|end| end.values[0]));
    }
    let is_shared = |value: f64| far.iter().filter(|&&other| other == value).nth(1).is_some();

    columns.par_iter_mut().zip(&all_ends).for_each(|(column, ends)| {
        let Ok(series) = &mut column.series else { return };
        // A column that is nothing but a shared code is empty.
        if ends.is_empty()
            && let Some([only, same]) = series.range_between(f64::NEG_INFINITY, f64::INFINITY)
            && only == same
            && is_shared(only)
        {
            *series = series.without(|_| true);
        }
        for end in ends.iter().filter(|end| !reader.missing.is_kept_number(end.values[0])) {
            let outer = end.values[0];
            // A code lies on the far side of zero or of the data, never between them.
            if (outer < end.low) != (outer < 0.0) {
                continue;
            }
            if end.is_code(series, is_shared(outer)) {
                column.notes.extend(end.values.iter().map(|&value| Note::Gap(value as f32)));
                *series = series.without(|value| end.values.contains(&value));
            } else if end.is_suspect(series) {
                column.notes.push(Note::Suspect(outer as f32));
            }
        }
    });
}
