//! Numbers that stand for a gap, such as −999.
//!
//! Only a value that the column cannot hold is dropped: a far negative code, or one such as 99 beside
//! a short scale. Any other suspect stays, and is named. Each column is judged alone, so it reads the
//! same in any company.

use depmeter_sample::Series;

use crate::{Column, Note, Reader};

/// A far value lies `FAR_BELOW` ranges of the other values below them, or `FAR_ABOVE` above. Data are far more
/// often skewed or capped upwards.
const FAR_BELOW: f64 = 1.0;
const FAR_ABOVE: f64 = 5.0;

/// Less is enough to name a value that looks like a code.
const SUSPECT_DISTANCE: f64 = 0.5;

/// Past this size, a run of one digit is seldom chance.
const LARGE_CODE: f64 = 50.0;

/// From here down, a number that is a code in no other way is one if it repeats, as the −200 of some
/// loggers does. A loss of 100 percent is a value.
const FAR_NEGATIVE: f64 = -200.0;

/// A short scale has at most this many points, as one from 0 to 10 has. With more, a column is a
/// measurement, and shows what is far from it.
const SCALE_POINTS: usize = 11;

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

    fn is_code(&self, series: &Series<'_>) -> bool {
        let outer = self.values[0];
        let is_apart = self.is_far() || self.is_lone_negative();
        match (looks_like_code(outer), outer) {
            (true, _) if outer < -LARGE_CODE => is_apart,
            (true, ..=-9.0) => self.is_far() && self.rest(series) != Rest::FewValues,
            // A −1 or a 9 is too often a value.
            (true, LARGE_CODE..) => self.is_far() && self.rest(series) == Rest::Scale,
            (false, ..=FAR_NEGATIVE) => {
                is_apart && is_repeated(series, outer) && self.rest(series) == Rest::Measurement
            }
            _ => false,
        }
    }

    /// Whether a value that is kept should be named.
    fn is_suspect(&self, series: &Series<'_>) -> bool {
        let outer = self.values[0];
        let is_below_counts = self.is_lone_negative() && self.distance() > 0.0 && self.high > 10.0;
        let is_apart = self.distance() > SUSPECT_DISTANCE || is_below_counts;
        let is_odd = self.is_far() || looks_like_code(outer) && is_apart;
        let is_plain_code = self.is_far() && looks_like_code(outer) && outer > LARGE_CODE;
        is_odd && self.low < self.high && (is_plain_code || is_repeated(series, outer))
    }

    fn rest(&self, series: &Series<'_>) -> Rest {
        let mut seen: Vec<f64> = Vec::new();
        for value in (0..series.rows()).filter_map(|row| series.number(row)) {
            if (self.low..=self.high).contains(&value) && !seen.contains(&value) {
                seen.push(value);
            }
            if seen.len() > SCALE_POINTS {
                return Rest::Measurement;
            }
        }
        let is_dense = self.high - self.low < 1.5 * seen.len() as f64;
        let is_scale = is_dense
            && self.high < SCALE_POINTS as f64
            && seen.iter().all(|value| value.fract() == 0.0);
        if is_scale { Rest::Scale } else { Rest::FewValues }
    }
}

/// What a column holds besides the values at one end.
#[derive(PartialEq)]
enum Rest {
    /// Whole numbers such as 1 to 5.
    Scale,
    Measurement,
    /// Such as four prices, which cannot show what is far.
    FewValues,
}

fn is_repeated(series: &Series<'_>, value: f64) -> bool {
    let mut equal = (0..series.rows()).filter(|&row| series.number(row) == Some(value));
    value != 0.0 && equal.nth(2).is_some()
}

/// Makes gaps of the numbers that the user names, and of those that the column shows to be codes.
pub(crate) fn mark(reader: &Reader, column: &mut Column<'_>, finds_codes: bool) {
    let Ok(series) = &mut column.series else { return };
    if series.is_time() || !series.labels().is_empty() {
        return;
    }
    if reader.missing.has_numbers() {
        *series = series.without(|value| reader.missing.is_number(value));
    }
    if !finds_codes || series.is_categorical() {
        return;
    }
    let Some(range) = series.range_between(f64::NEG_INFINITY, f64::INFINITY) else { return };
    for end in [true, false].map(|is_low| End::new(series, range, is_low)).iter().flatten() {
        let outer = end.values[0];
        // A code lies on the far side of zero or of the data, never between them.
        if (outer < end.low) != (outer < 0.0) || reader.missing.is_kept_number(outer) {
            continue;
        }
        if end.is_code(series) {
            column.notes.extend(end.values.iter().map(|&value| Note::Gap(value as f32)));
            *series = series.without(|value| end.values.contains(&value));
        } else if end.is_suspect(series) {
            column.notes.push(Note::Suspect(outer as f32));
        }
    }
}
