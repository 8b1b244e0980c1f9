//! From a column's text to its values.

use std::collections::HashSet;

use crate::number::is_number;
use crate::time::{DATE_FORMATS, DateFormat, ticks};
use crate::{Decimal, Error, Reader, Values, labels};

/// The cells from which the format of dates is narrowed down.
const DATE_SAMPLE: usize = 20;

/// A column with this many distinct numbers and few distinct words is numeric, however often the
/// words occur: they are spellings of missing, such as "below limit".
const MANY_NUMBERS: usize = 10;
const FEW_WORDS: usize = 3;

/// The text of one column, in one allocation.
#[derive(Clone, Default)]
pub(crate) struct Cells {
    text: String,
    ends: Vec<usize>,
}

impl Cells {
    pub(crate) fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.ends.iter().scan(0, |start, &end| Some(&self.text[std::mem::replace(start, end)..end]))
    }

    /// Every cell parsed, or nothing if one fails.
    fn parse_all<T>(&self, parse: impl Fn(&str) -> Option<T>) -> Option<Vec<T>> {
        let mut values = Vec::with_capacity(self.ends.len());
        for cell in self.iter() {
            values.push(parse(cell)?);
        }
        Some(values)
    }

    /// The decimal mark of the first cell that is a number with only one of them.
    pub(crate) fn evident_decimal(&self) -> Option<Decimal> {
        if !self.text.contains('.') && !self.text.contains(',') {
            return None;
        }
        let marked = self.iter().filter(|cell| {
            cell.contains([',', '.']) && cell.contains(|c: char| c.is_ascii_digit())
        });
        marked.take(1000).find_map(|cell| match Decimal::BOTH.map(|decimal| decimal.float(cell)) {
            [Some(_), None] => Some(Decimal::Point),
            [None, Some(_)] => Some(Decimal::Comma),
            _ => None,
        })
    }
}

/// What is known of the whole table while one column is typed.
pub(crate) struct Typing<'t> {
    pub(crate) reader: &'t Reader,
    pub(crate) lines: &'t [u64],
    /// The decimal mark of the columns that show one, if they agree.
    pub(crate) usual: Option<Decimal>,
    pub(crate) separator: u8,
}

impl Typing<'_> {
    pub(crate) fn values(
        &self,
        name: &str,
        cells: &Cells,
        evident: Option<Decimal>,
    ) -> Result<Values, Error> {
        let missing = &self.reader.missing;
        let text = || {
            labels::categories(cells.iter().map(|cell| (!missing.in_text(cell)).then_some(cell)))
        };
        if self.reader.categorical.iter().any(|column| column == name) {
            return Ok(text());
        }
        let known = self.reader.decimal.or(evident).or(self.usual);
        let decimal = known.unwrap_or(if self.separator != b',' && cells.text.contains(',') {
            Decimal::Comma
        } else {
            Decimal::Point
        });
        if let Some(values) = self.numbers(cells, decimal) {
            return match known.is_none().then(|| self.ambiguous_number(cells)).flatten() {
                Some((line, cell)) => Err(Error::AmbiguousNumber {
                    column: name.to_owned(),
                    line,
                    cell: shortened(cell),
                }),
                None => Ok(values),
            };
        }
        if let Some(times) = self.times(name, cells) {
            return times.map(Values::Times);
        }
        let (numbers, words): (Vec<&str>, Vec<&str>) =
            self.present(cells).map(|(_, cell)| cell).partition(|cell| is_number(cell));
        let distinct = |cells: &[&str]| cells.iter().collect::<HashSet<_>>().len();
        if numbers.len() > words.len()
            || (distinct(&numbers) >= MANY_NUMBERS && distinct(&words) <= FEW_WORDS)
        {
            return Err(self.stray(name, "numbers", cells, |cell| decimal.float(cell).is_some()));
        }
        Ok(text())
    }

    /// The cells that are not missing, with their lines.
    fn present<'c>(&'c self, cells: &'c Cells) -> impl Iterator<Item = (u64, &'c str)> + Clone {
        self.lines
            .iter()
            .copied()
            .zip(cells.iter())
            .filter(|(_, cell)| !self.reader.missing.in_numbers(cell))
    }

    fn numbers(&self, cells: &Cells, decimal: Decimal) -> Option<Values> {
        let missing = &self.reader.missing;
        let whole = |cell: &str| match missing.in_numbers(cell) {
            true => Some(None),
            false => decimal
                .integer(cell)
                .map(|number| Some(number).filter(|&number| !missing.is_whole_number(number))),
        };
        let fitted =
            |cell: &str| whole(cell)?.map_or(Some(None), |number| number.try_into().ok().map(Some));
        if let Some(integers) = cells.parse_all(fitted) {
            return Some(Values::Integers(integers));
        }
        if let Some(huge) = cells.parse_all(whole) {
            return Some(crate::whole_numbers(huge.into_iter()));
        }
        let float = |cell: &str| match missing.in_numbers(cell) {
            true => Some(f64::NAN),
            false => decimal.float(cell).map(|number| missing.float(number)),
        };
        cells.parse_all(float).map(Values::Floats)
    }

    /// A cell such as 1.234 beside one such as 950, in a file whose separator allows either
    /// reading. Where every cell has the mark, the two readings differ only by a factor.
    fn ambiguous_number<'c>(&'c self, cells: &'c Cells) -> Option<(u64, &'c str)> {
        let marks: &[char] = match self.separator {
            b',' => &[],
            b';' => &[',', '.'],
            _ => &[','],
        };
        let marked = self.present(cells).find(|(_, cell)| cell.contains(marks))?;
        self.present(cells).any(|(_, cell)| !cell.contains(marks)).then_some(marked)
    }

    /// `None` if the column does not hold dates or times.
    fn times(&self, name: &str, cells: &Cells) -> Option<Result<Vec<Option<i64>>, Error>> {
        let present = || self.present(cells).map(|(_, cell)| cell);
        let hits = |format: &DateFormat, limit: usize| {
            present().take(limit).filter(|cell| format.nanoseconds(cell).is_some()).count()
        };
        let is_allowed = |format: &DateFormat| {
            format.1.zip(self.reader.date_order).is_none_or(|(own, asked)| own == asked)
        };
        let likely: Vec<DateFormat> = DATE_FORMATS
            .into_iter()
            .filter(|format| is_allowed(format) && hits(format, DATE_SAMPLE) > 0)
            .collect();
        let mut readings = likely.iter().filter_map(|format| {
            let time = |cell: &str| match self.reader.missing.in_numbers(cell) {
                true => Some(None),
                false => format.nanoseconds(cell).map(Some),
            };
            Some((format, cells.parse_all(time)?))
        });
        let Some((format, times)) = readings.next() else {
            let (count, best) = likely
                .iter()
                .map(|format| (hits(format, usize::MAX), format))
                .max_by_key(|best| best.0)?;
            let stray = || {
                Err(self
                    .stray(name, "dates or times", cells, |cell| best.nanoseconds(cell).is_some()))
            };
            return (2 * count > present().count()).then(stray);
        };
        let rival = readings.find(|(other, _)| format.1.is_some() && other.1.is_some());
        match rival.and_then(|(other, _)| {
            self.present(cells)
                .find(|(_, cell)| format.nanoseconds(cell) != other.nanoseconds(cell))
        }) {
            Some((line, cell)) => Some(Err(Error::AmbiguousDate {
                column: name.to_owned(),
                line,
                cell: shortened(cell),
            })),
            None => Some(Ok(ticks(&times))),
        }
    }

    fn stray(
        &self,
        name: &str,
        kind: &'static str,
        cells: &Cells,
        fits: impl Fn(&str) -> bool,
    ) -> Error {
        let (line, cell) = self.present(cells).find(|(_, cell)| !fits(cell)).unwrap_or_default();
        Error::Stray { column: name.to_owned(), kind, line, cell: shortened(cell) }
    }
}

pub(crate) fn shortened(cell: &str) -> String {
    const SHOWN: usize = 40;
    let shown: String =
        cell.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if cell.chars().count() > SHOWN { shown + "…" } else { shown }
}
