//! Numbers as people write them.

use std::borrow::Cow;

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '¤'];
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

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
        let (cell, divisor) = cell.strip_suffix('%').map_or((cell, 1.0), |cell| (cell, 100.0));
        fast_float2::parse::<f64, _>(self.plain(cell)?.as_ref()).ok().map(|number| number / divisor)
    }

    pub(crate) fn integer(self, cell: &str) -> Option<i128> {
        cell.parse().ok().or_else(|| self.plain(cell)?.parse().ok())
    }

    /// The number without its currency and thousands separators, and with a decimal point.
    fn plain(self, cell: &str) -> Option<Cow<'_, str>> {
        let is_dress = |c: char| c.is_whitespace() || CURRENCIES.contains(&c);
        let cell = cell.trim_matches(is_dress);
        let in_brackets = cell.strip_prefix('(').and_then(|cell| cell.strip_suffix(')'));
        let negative = in_brackets.or_else(|| cell.strip_prefix(['-', '−', '–']));
        let digits =
            negative.or_else(|| cell.strip_prefix('+')).unwrap_or(cell).trim_matches(is_dress);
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
        Some([sign, &groups.concat(), point, fraction.unwrap_or("")].concat().into())
    }
}

/// Whether the cell is a number with either mark.
pub(crate) fn is_number(cell: &str) -> bool {
    Decimal::BOTH.iter().any(|decimal| decimal.float(cell).is_some_and(|number| !number.is_nan()))
}
