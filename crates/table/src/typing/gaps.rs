//! Numbers that stand for a gap, such as −999.
//!
//! Only a value that the column cannot hold is dropped: a far negative code, or one such as 99 beside
//! a short scale. Any other suspect stays, and is named. Each column is judged alone, so it reads the
//! same in any company. Several codes, such as 96 to 99, are judged together, so that none hides another.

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

/// The most codes at one end of a column, as 95 to 99 are.
const MAX_CODES: usize = 5;

/// Several codes stand apart from the rest by this share of their size. So 7 to 9 are codes beside 5, and not beside 6.
const LEAST_GAP: f64 = 0.2;

/// A value repeats if it has this many rows. Two may be chance.
const REPEATS: usize = 3;

/// From −9 down and from 97 up, what looks like a code is left out of the range when the other end is judged. A −1 or a 9
/// is too often a value.
const PLAIN_LOW_CODE: f64 = -8.0;
const PLAIN_HIGH_CODE: f64 = 90.0;

/// A rating often ends at 5, so that is never among the codes below 9.
const USUAL_TOP: f64 = 5.0;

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

/// Whether a number may be one of several codes: it looks like a large one, repeats one digit as 66 does, or lies just
/// short of a run of nines, as −7 and 96 do.
fn may_be_among_codes(value: f64) -> bool {
    let size = value.abs();
    let digits = size.to_string();
    let is_one_digit = digits.bytes().all(|digit| digit == digits.as_bytes()[0]);
    let nines = 10_f64.powi(digits.len() as i32) - 1.0;
    let is_near_nines = size.fract() == 0.0 && size > USUAL_TOP && nines - size < MAX_CODES as f64;
    is_near_nines || size > LARGE_CODE && (looks_like_code(value) || is_one_digit)
}

/// The outermost value at one end of a column, and those next to it for as long as all may be codes.
fn outer_values(series: &Series<'_>, outermost: f64, is_low: bool) -> Vec<f64> {
    let (mut values, mut inner) = (vec![outermost], outermost);
    while values.len() < MAX_CODES && may_be_among_codes(inner) {
        let next = match is_low {
            true => series.range_between(inner, 0.0).map(|[least, _]| least),
            false => series.range_between(0.0, inner).map(|[_, most]| most),
        };
        match next {
            Some(next) if may_be_among_codes(next) => inner = next,
            _ => break,
        }
        values.push(inner);
    }
    values
}

/// The values at one end of a column that may be codes, and the range of the rest.
struct End<'e> {
    /// The outermost first.
    values: &'e [f64],
    low: f64,
    high: f64,
}

impl<'e> End<'e> {
    /// Each way to part some of the `outer` values from the rest, which ends before `opposite`. The first parts most.
    fn all(series: &Series<'_>, outer: &'e [f64], opposite: f64) -> Vec<Self> {
        let mut ends = Vec::new();
        for count in (1..=outer.len()).rev() {
            let inner = outer[count - 1];
            let Some([low, high]) = series.range_between(inner.min(opposite), inner.max(opposite))
            else {
                continue;
            };
            // A code lies on the far side of zero or of the data, never between them.
            let is_outside = (inner < low) == (inner < 0.0);
            let gap = (low - inner).max(inner - high);
            if is_outside && (count == 1 || gap > LEAST_GAP * inner.abs()) {
                ends.push(Self { values: &outer[..count], low, high });
            }
        }
        ends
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
                is_apart && self.is_repeated(series) && self.rest(series) == Rest::Measurement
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
        is_odd && self.low < self.high && (is_plain_code || self.is_repeated(series))
    }

    fn is_repeated(&self, series: &Series<'_>) -> bool {
        let mut equal = series.numbers().filter(|value| self.values.contains(value));
        self.values[0] != 0.0 && equal.nth(REPEATS * self.values.len() - 1).is_some()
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
    let Some([least, most]) = series.range_between(f64::NEG_INFINITY, f64::INFINITY) else {
        return;
    };
    let (lows, highs) = (outer_values(series, least, true), outer_values(series, most, false));
    // Codes at the other end are no part of the range either.
    let floor = lows.last().filter(|_| looks_like_code(least) && least < PLAIN_LOW_CODE);
    let ceiling = highs.last().filter(|_| looks_like_code(most) && most > PLAIN_HIGH_CODE);
    let low_ends = End::all(series, &lows, ceiling.copied().unwrap_or(f64::INFINITY));
    let high_ends = End::all(series, &highs, floor.copied().unwrap_or(f64::NEG_INFINITY));
    for mut ends in [low_ends, high_ends] {
        ends.retain(|end| !end.values.iter().any(|&value| reader.missing.is_kept_number(value)));
        if let Some(end) = ends.iter().find(|end| end.is_code(series)) {
            column.notes.extend(end.values.iter().map(|&value| Note::Gap(value as f32)));
            *series = series.without(|value| end.values.contains(&value));
        } else if let Some(end) = ends.iter().find(|end| end.is_suspect(series)) {
            column.notes.extend(end.values.iter().map(|&value| Note::Suspect(value as f32)));
        }
    }
}

impl Column<'_> {
    /// Takes back the guess that some numbers stand for gaps. Counts and weights have no such codes.
    pub fn keep_all_numbers(&mut self) {
        let has_codes = self.notes.iter().any(|note| matches!(note, Note::Gap(_)));
        if has_codes && let Ok(series) = &mut self.series {
            *series = series.with_again(|value| self.notes.contains(&Note::Gap(value as f32)));
        }
        self.notes.retain(|note| !matches!(note, Note::Gap(_) | Note::Suspect(_)));
    }
}
