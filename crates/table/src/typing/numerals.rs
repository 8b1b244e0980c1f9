//! A column as numbers.

use std::collections::HashSet;

use crate::Decimal;
use crate::typing::cells::{Quick, Slots};
use crate::typing::number::{Value, is_number, may_be_thousands, without_unit};
use crate::typing::reading::{Fault, Place, Present, Reading};

/// A column with this many distinct numbers and few distinct words is numeric, however often the
/// words occur: they are spellings of missing, such as "below limit".
const MANY_NUMBERS: usize = 10;
const FEW_WORDS: usize = 3;

/// Under such a name, 0830 and 007 are times of day and days of the year.
const CLOCK_WORDS: [&str; 7] = ["time", "hour", "hhmm", "day", "doy", "date", "week"];

/// One distinct text that is a number, with its unit.
struct Numeral<'n> {
    index: usize,
    digits: &'n str,
    unit: &'n str,
}

pub(crate) struct Numerals<'n> {
    present: &'n Present<'n>,
    separator: u8,
    /// The decimal mark, if anything shows it.
    known: Option<Decimal>,
    numerals: Vec<Numeral<'n>>,
    words: Vec<usize>,
}

impl<'n> Numerals<'n> {
    pub(crate) fn new(present: &'n Present<'n>, known: Option<Decimal>, separator: u8) -> Self {
        let (mut numerals, mut words) = (Vec::new(), Vec::new());
        for &index in &present.texts {
            let (digits, unit) = without_unit(present.text(index));
            if is_number(digits) {
                numerals.push(Numeral { index, digits, unit });
            } else {
                words.push(index);
            }
        }
        let mut all = Self { present, separator, known, numerals, words };
        if !all.has_units() {
            let named = all.numerals.extract_if(.., |numeral| !["", "%"].contains(&numeral.unit));
            all.words.extend(named.map(|numeral| numeral.index));
        }
        all
    }

    /// Whether the letters after the digits are units, and not parts of names such as 2nd or 12B.
    fn has_units(&self) -> bool {
        let with_unit = || self.numerals.iter().filter(|numeral| !numeral.unit.is_empty());
        let units: HashSet<&str> = with_unit().map(|numeral| numeral.unit).collect();
        let is_measured =
            |numeral: &Numeral<'_>| self.present.text(numeral.index).contains([' ', '.', ',']);
        let is_usual =
            2 * self.present.count(with_unit().map(|numeral| numeral.index)) > self.cells_present();
        match units.len() {
            1 => is_usual && (self.words.is_empty() || with_unit().count() >= MANY_NUMBERS),
            2..=FEW_WORDS => with_unit().count() >= MANY_NUMBERS && with_unit().any(is_measured),
            _ => false,
        }
    }

    fn cells_present(&self) -> usize {
        self.present.cells.quick_count() + self.present.count(self.present.texts.iter().copied())
    }

    /// Whether these are whole numbers with leading zeros, such as postcodes. Months and hours have
    /// too few digits.
    pub(crate) fn are_codes(&self, name: &str) -> bool {
        let is_digits = |numeral: &Numeral<'_>| {
            numeral.unit.is_empty() && numeral.digits.bytes().all(|byte| byte.is_ascii_digit())
        };
        let is_padded =
            |numeral: &Numeral<'_>| numeral.digits.len() >= 3 && numeral.digits.starts_with('0');
        let is_clock =
            crate::name_words(name).iter().any(|word| CLOCK_WORDS.contains(&word.as_str()));
        matches!(self.present.cells.slots, Slots::Integers(_))
            && self.numerals.iter().all(is_digits)
            && self.numerals.iter().any(is_padded)
            && !is_clock
    }

    pub(crate) fn are_most(&self) -> bool {
        let words = self.present.count(self.words.iter().copied());
        let distinct = self.numerals.len() + self.present.cells.quick_count();
        words == 0
            || self.cells_present() > 2 * words
            || distinct >= MANY_NUMBERS && self.words.len() <= FEW_WORDS
    }

    pub(crate) fn reading(&self) -> Result<Reading, Fault> {
        self.check_units()?;
        let has_comma = self.numerals.iter().any(|numeral| numeral.digits.contains(','));
        let decimal = match self.known {
            Some(known) => known,
            None => {
                self.check_marks()?;
                if self.separator != b',' && has_comma && !self.counts_thousands() {
                    Decimal::Comma
                } else {
                    Decimal::Point
                }
            }
        };
        let mut values = vec![None; self.present.cells.texts.len()];
        for numeral in &self.numerals {
            let value = decimal.value(numeral.digits);
            values[numeral.index] = if numeral.unit == "%" {
                value.map(|value| Value::Float(value.float() / 100.0))
            } else {
                value
            };
        }
        Ok(Reading { values, quick: Quick::Numbers(self.known), format: None })
    }

    /// A column that is all in one unit scores as its numbers do. A few percentages among fractions
    /// are fractions too, where they lie in the same range.
    fn check_units(&self) -> Result<(), Fault> {
        let size = |numeral: &Numeral<'_>| {
            crate::typing::number::any_number(numeral.digits).map_or(0.0, f64::abs)
        };
        let Some(first) = self.numerals.iter().find(|numeral| !numeral.unit.is_empty()) else {
            return Ok(());
        };
        let others =
            || self.numerals.iter().filter(|other| other.unit != first.unit && size(other) > 0.0);
        let is_clash = |other: &&Numeral<'_>| {
            let most = self
                .numerals
                .iter()
                .filter(|numeral| numeral.unit == "%")
                .map(size)
                .fold(100.0, f64::max);
            first.unit != "%" || !other.unit.is_empty() || size(other) > most / 100.0
        };
        let largest = others().max_by(|a, b| size(a).total_cmp(&size(b)));
        let place = self.present.place(first.index);
        let quick = self.quick_sizes().fold(0.0, f64::max);
        match others().find(|other| !other.unit.is_empty()).or(largest).filter(is_clash) {
            Some(other) => Err(Fault::MixedUnits(place, self.present.place(other.index))),
            None if quick > f64::from(first.unit == "%") => {
                Err(Fault::MixedUnits(place, Place { row: 0, cell: quick.to_string() }))
            }
            None => Ok(()),
        }
    }

    /// The sizes of the cells that were read at once, with zeros for the others.
    fn quick_sizes(&self) -> impl Iterator<Item = f64> {
        let (integers, floats) = match &self.present.cells.slots {
            Slots::Integers(integers) => (&integers[..], &[][..]),
            Slots::Floats(floats) => (&[][..], &floats[..]),
        };
        integers.iter().map(|&whole| whole as f64).chain(floats.iter().copied()).map(f64::abs)
    }

    /// The sizes of the cells without a mark.
    fn unmarked(&self) -> impl Iterator<Item = f64> {
        let kept = self.numerals.iter().filter(|numeral| !numeral.digits.contains(['.', ',']));
        let kept = kept
            .filter_map(|numeral| crate::typing::number::any_number(numeral.digits))
            .map(f64::abs);
        kept.chain(self.quick_sizes().filter(|&size| size > 0.0))
    }

    /// Whether each mark separates thousands: three digits follow every one, and many numbers have
    /// none, all below 1,000. As fractions, the marked ones would all be smaller than most of those.
    fn counts_thousands(&self) -> bool {
        let marked = || self.numerals.iter().filter(|numeral| numeral.digits.contains(['.', ',']));
        let largest = marked()
            .filter_map(|numeral| numeral.digits.split(['.', ',']).next()?.parse::<f64>().ok())
            .fold(0.0, f64::max);
        let above = self.unmarked().filter(|&size| size > 10.0 * largest).count();
        marked().count() >= 5
            && above >= 3
            && 2 * above > self.unmarked().count()
            && self.unmarked().all(|size| size < 1000.0)
            && marked().all(|numeral| may_be_thousands(numeral.digits))
    }

    /// Refuses a cell such as 1.234 beside one such as 950. Where every cell has the mark, the two
    /// readings differ only by a factor.
    fn check_marks(&self) -> Result<(), Fault> {
        let Some(marked) = self.numerals.iter().find(|numeral| numeral.digits.contains(['.', ',']))
        else {
            return Ok(());
        };
        let is_ambiguous = match (marked.digits.contains(','), self.separator) {
            (true, b',') => false,
            (true, _) => self.unmarked().next().is_some() && !self.counts_thousands(),
            (false, b';') => self.unmarked().next().is_some(),
            (false, _) => self.counts_thousands(),
        };
        if is_ambiguous {
            Err(Fault::AmbiguousNumber(self.present.place(marked.index)))
        } else {
            Ok(())
        }
    }
}
