//! Numbers as people write them.

use std::borrow::Cow;

use crate::typing::cells::{Cells, Quick, Slots};

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '¤'];
const CURRENCY_CODES: [&str; 16] = [
    "R$", "US$", "A$", "C$", "HK$", "USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "INR", "Rs.",
    "kr.", "kr",
];
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// The most characters in a unit.
const MAX_UNIT: usize = 10;

/// A number, with all its digits if it is whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value {
    Whole(i128),
    Float(f64),
}

impl Value {
    pub(crate) fn whole(self) -> Option<i128> {
        match self {
            Self::Whole(whole) => Some(whole),
            Self::Float(_) => None,
        }
    }

    /// The whole number, if it fits into 64 bits.
    pub(crate) fn integer(self) -> Option<i64> {
        self.whole()?.try_into().ok()
    }

    pub(crate) fn float(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Float(float) => float,
        }
    }
}

/// The mark before a number's fraction. The other one may separate thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl Decimal {
    pub(crate) const BOTH: [Self; 2] = [Self::Point, Self::Comma];

    pub(crate) fn float(self, cell: &str) -> Option<f64> {
        if self == Self::Point
            && let Ok(number) = fast_float2::parse(cell)
        {
            return Some(number);
        }
        if self == Self::Comma
            && let Some(number) = with_plain_comma(cell)
        {
            return Some(number);
        }
        let (cell, divisor) = cell.strip_suffix('%').map_or((cell, 1.0), |cell| (cell, 100.0));
        fast_float2::parse::<f64, _>(self.plain(cell)?.as_ref()).ok().map(|number| number / divisor)
    }

    pub(crate) fn value(self, cell: &str) -> Option<Value> {
        let whole = cell.parse().ok().or_else(|| self.plain(cell)?.parse().ok());
        whole
            .map(Value::Whole)
            .or_else(|| self.float(cell).filter(|value| !value.is_nan()).map(Value::Float))
    }

    /// A whole number without a leading zero, which could make it a code.
    #[inline]
    pub(crate) fn quick_integer(mark: Option<Self>, cell: &str) -> Option<i64> {
        if cell.len() > 2 && cell.starts_with('0') {
            return None;
        }
        cell.parse()
            .ok()
            .or_else(|| mark.filter(|_| !cell.contains('%'))?.plain(cell)?.parse().ok())
    }

    /// A number without a unit, which no doubt about the mark could change.
    #[inline]
    pub(crate) fn quick_float(mark: Option<Self>, cell: &str) -> Option<f64> {
        if let Some(number) = mark.and_then(|mark| mark.short_float(cell.as_bytes())) {
            return Some(number);
        }
        let number = match mark {
            Some(mark) if !cell.ends_with('%') => mark.float(cell)?,
            None if !may_be_thousands(cell) => fast_float2::parse(cell).ok()?,
            _ => return None,
        };
        (!number.is_nan()).then_some(number)
    }

    /// A number of four to eight bytes with this mark among its digits, after any minus. All digits are read at once,
    /// as in Lemire, *Number parsing at a gigabyte per second* (2021), so that no branch depends on them.
    #[inline]
    fn short_float(self, cell: &[u8]) -> Option<f64> {
        const EACH: u64 = 0x0101_0101_0101_0101;
        const POWERS: [f64; 8] = [1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1.0];
        let is_negative = cell.first() == Some(&b'-');
        let cell = Some(&cell[usize::from(is_negative)..]).filter(|cell| cell.len() <= 8)?;
        let [first, last] = [cell.first_chunk()?, cell.last_chunk()?]
            .map(|four| u32::from_le_bytes(*four) ^ 0x3030_3030);
        // Each digit is now its value, the last is in the highest byte, and zeros lead.
        let bytes = (u64::from(first) << (64 - 8 * cell.len())) | (u64::from(last) << 32);
        let no_digits = (bytes.wrapping_add(0x76 * EACH) | bytes) & (0x80 * EACH);
        let place = no_digits.trailing_zeros() as usize / 8 % 8;
        let mark = if self == Self::Point { b'.' } else { b',' };
        if !no_digits.is_power_of_two() || (bytes >> (8 * place)) as u8 != mark ^ b'0' {
            return None;
        }
        let digits = ((bytes & ((1 << (8 * place)) - 1)) << 8) | (bytes & (!0xff << (8 * place)));
        let twos = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
        let whole = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32;
        // Both are exact, so their quotient is rounded correctly.
        let size = f64::from(whole) / POWERS[place];
        Some(f64::from_bits(size.to_bits() | (u64::from(is_negative) << 63)))
    }

    /// The number without its currency and thousands separators, and with a decimal point.
    fn plain(self, cell: &str) -> Option<Cow<'_, str>> {
        let is_dress = |c: char| c.is_whitespace() || CURRENCIES.contains(&c);
        let undressed = |cell| {
            let cell = CURRENCY_CODES
                .iter()
                .find_map(|code| str::strip_prefix(cell, code))
                .unwrap_or(cell);
            cell.trim_matches(is_dress)
        };
        // A code that stands close before a whole number is part of a name, as in USD1.
        let is_name = cell.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let cell = if is_name { cell } else { undressed(cell) };
        let in_brackets = cell.strip_prefix('(').and_then(|cell| cell.strip_suffix(')'));
        let negative = in_brackets
            .or_else(|| cell.strip_prefix(['-', '−', '–']))
            .or_else(|| cell.strip_suffix('-'));
        let digits = negative.or_else(|| cell.strip_prefix('+')).unwrap_or(cell);
        let digits = if is_name { digits } else { undressed(digits) };
        let sign = if negative.is_some() { "-" } else { "" };
        if digits == "∞"
            || digits.eq_ignore_ascii_case("inf")
            || digits.eq_ignore_ascii_case("infinity")
        {
            return Some(format!("{sign}inf").into());
        }
        let (mark, separator) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        if !digits.starts_with(|first: char| first.is_ascii_digit() || first == mark) {
            return None;
        }
        let (whole, fraction) = digits
            .split_once(mark)
            .map_or((digits, None), |(whole, fraction)| (whole, Some(fraction)));
        let groups: Vec<&str> = whole.split(|c| c == separator || SPACERS.contains(&c)).collect();
        if let [first, middle @ .., last] = groups.as_slice() {
            // Indian numbers have groups of two before the last.
            let is_regular = middle.iter().all(|group| group.len() == 3)
                || middle.iter().all(|group| group.len() == 2);
            let is_digits =
                groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
            if !(is_regular
                && is_digits
                && last.len() == 3
                && first.len() <= 3
                && !first.starts_with('0'))
            {
                return None;
            }
        }
        let point = if fraction.is_some() { "." } else { "" };
        // Fortran writes the exponent of a double with a D.
        let fraction = fraction.unwrap_or("").replacen(['D', 'd'], "e", 1);
        Some([sign, &groups.concat(), point, &fraction].concat().into())
    }
}

/// The common case of a decimal comma, without allocating.
fn with_plain_comma(cell: &str) -> Option<f64> {
    let mut buffer = [0; 32];
    let copy = buffer.get_mut(..cell.len())?;
    for (copy, byte) in copy.iter_mut().zip(cell.bytes()) {
        *copy = match byte {
            b',' => b'.',
            b'.' => return None,
            other => other,
        };
    }
    fast_float2::parse(copy).ok()
}

/// The number that a cell is with either mark.
pub(crate) fn any_number(cell: &str) -> Option<f64> {
    Decimal::BOTH.iter().find_map(|decimal| decimal.float(cell)).filter(|number| !number.is_nan())
}

pub(crate) fn is_number(cell: &str) -> bool {
    any_number(cell).is_some()
}

/// Whether the only mark of a number stands where it could also separate thousands.
pub(crate) fn may_be_thousands(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['-', '+']).as_bytes();
    matches!(digits, [b'1'..=b'9', .., b'.' | b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] if digits.len() <= 7)
}

/// The number and the unit of a cell such as `66.3 kg` or `12%`.
pub(crate) fn without_unit(cell: &str) -> (&str, &str) {
    let is_unit = |c: char| c.is_alphabetic() || "%°‰".contains(c);
    if !cell.ends_with('%') && is_number(cell) {
        return (cell, "");
    }
    match cell.find(is_unit).map(|at| cell.split_at(at)) {
        Some((number, unit))
            if unit.chars().count() <= MAX_UNIT
                && !unit.contains(|c: char| c.is_ascii_digit())
                && !number.ends_with('-') =>
        {
            (number.trim_end(), unit)
        }
        _ => (cell, ""),
    }
}

/// The decimal mark of the first cell that is a number with only one of them.
pub(crate) fn evident_decimal(cells: &Cells) -> Option<Decimal> {
    match (cells.quick, &cells.slots) {
        (Quick::Numbers(Some(known)), Slots::Floats(_)) => return Some(known),
        (Quick::Numbers(None), Slots::Floats(floats))
            if floats.iter().any(|value| value.fract() != 0.0) =>
        {
            return Some(Decimal::Point);
        }
        _ => {}
    }
    let marked = cells.texts.iter().filter(|text| text.contains([',', '.'])).take(1000);
    marked.map(|text| without_unit(text).0).find_map(|cell| {
        match Decimal::BOTH.map(|decimal| decimal.float(cell)) {
            [Some(_), None] => Some(Decimal::Point),
            [None, Some(_)] => Some(Decimal::Comma),
            _ => None,
        }
    })
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 5000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_short_float_is_read_as_the_standard_library_reads_it(cell in "-?[0-9]{0,7}[.][0-9]{0,7}|[-+.,/:e0-9é]{0,9}") {
        let digits = cell.strip_prefix('-').unwrap_or(&cell);
        let is_short = (4..=8).contains(&digits.len()) && digits.replace(|c: char| c.is_ascii_digit(), "") == ".";
        let expected = is_short.then(|| cell.parse::<f64>().unwrap().to_bits());
        assert_eq!(Decimal::Point.short_float(cell.as_bytes()).map(f64::to_bits), expected);
        if !cell.contains(',') {
            assert_eq!(Decimal::Comma.short_float(cell.replace('.', ",").as_bytes()).map(f64::to_bits), expected);
        }
    }
}
