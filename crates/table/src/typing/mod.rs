//! What a column holds: numbers, times or categories.

pub(crate) mod cells;
pub(crate) mod dates;
pub(crate) mod gaps;
pub(crate) mod labels;
pub(crate) mod missing;
pub(crate) mod number;
pub(crate) mod numbered_dates;
pub(crate) mod numerals;
pub(crate) mod reading;
pub(crate) mod time;
pub(crate) mod written;

use depmeter_sample::Series;

use crate::layout::Layout;
use crate::layout::lines::Lines;
use crate::{Column, Decimal, Error, Note, Reader};
use cells::{Cells, Quick};
use numerals::Numerals;
use reading::{Fault, Place, Present, Reading, shortened};

/// A column with stray cells makes fair categories if it has at most `FEW_VALUES` values, and `ROWS_A_VALUE` rows
/// for each.
const FEW_VALUES: usize = 20;
const ROWS_A_VALUE: usize = 3;

/// What is known of the whole table while one column is typed.
pub(crate) struct Typing<'t> {
    reader: &'t Reader,
    /// The decimal mark of the columns that show one, if they agree.
    pub(crate) usual: Option<Decimal>,
    separator: u8,
    /// Whether the source has gaps of its own, so that a word among words is never one.
    is_typed: bool,
    /// The columns in which `NA` occurs.
    columns_with_na: usize,
    /// Whether it does among numbers, which shows that the file writes its gaps that way.
    is_na_a_gap: bool,
    /// The columns that the user has given a kind, by their exact names.
    categorical: Vec<String>,
    numeric: Vec<String>,
}

/// A typed column, from which rows may yet be dropped.
pub(crate) struct Draft {
    pub(crate) name: String,
    /// Stray cells are gaps in it.
    pub(crate) series: Result<Series<'static>, Fault>,
    /// The cells that are not what the column holds.
    pub(crate) strays: Vec<Place>,
    /// How further cells of the column can be read at once.
    pub(crate) quick: Quick,
    pub(crate) notes: Vec<Note>,
    /// See [`Column::as_categories`].
    as_categories: Option<Series<'static>>,
}

impl<'t> Typing<'t> {
    pub(crate) fn of_text(
        reader: &'t Reader,
        layout: &Layout,
        columns: &[Cells],
        usual: Option<Decimal>,
    ) -> Self {
        let marks: Vec<Decimal> =
            columns.iter().filter_map(number::evident_decimal).chain(usual).collect();
        let with_na = || columns.iter().filter(|cells| cells.texts.contains("NA"));
        Self {
            usual: marks.first().copied().filter(|first| marks.iter().all(|mark| mark == first)),
            separator: layout.separator,
            is_typed: false,
            columns_with_na: with_na().count(),
            is_na_a_gap: with_na().any(|cells| cells.quick != Quick::Nothing),
            ..Self::of_typed(reader, &layout.names)
        }
    }

    pub(crate) fn of_typed(reader: &'t Reader, names: &[String]) -> Self {
        let exact = |lists: &[String]| {
            crate::wanted::named(names, lists)
                .into_iter()
                .map(|index| names[index].clone())
                .collect()
        };
        let (categorical, numeric) = (exact(&reader.categories_named()), exact(&reader.numeric));
        Self {
            reader,
            usual: None,
            separator: b',',
            is_typed: true,
            columns_with_na: 0,
            is_na_a_gap: false,
            categorical,
            numeric,
        }
    }

    pub(crate) fn draft(&self, name: &str, cells: Cells) -> Draft {
        let mut draft = Draft {
            name: name.to_owned(),
            series: Err(Fault::UnknownForm(Place { row: 0, cell: String::new() })),
            strays: Vec::new(),
            quick: Quick::Nothing,
            notes: Vec::new(),
            as_categories: None,
        };
        let counts = cells.counts();
        let is_present = |&index: &usize| {
            counts[index] > 0 && !self.reader.missing.in_numbers(&cells.texts[index])
        };
        let present = Present {
            cells: &cells,
            texts: (0..counts.len()).filter(is_present).collect(),
            counts,
        };
        match self.reading(name, &present, &mut draft.notes) {
            Err(fault) => draft.series = Err(fault),
            Ok(None) => {
                draft.series = Ok(self.categories(name, cells.into_text(), &mut draft.notes))
            }
            Ok(Some(reading)) => {
                let mut is_stray = vec![false; cells.texts.len()];
                present
                    .texts
                    .iter()
                    .for_each(|&index| is_stray[index] = reading.values[index].is_none());
                for kept in cells.kept.iter().filter(|kept| is_stray[kept.text as usize]) {
                    draft.strays.push(Place {
                        row: kept.row as usize,
                        cell: shortened(&cells.texts[kept.text as usize]),
                    });
                }
                let few = FEW_VALUES.min(cells.rows / ROWS_A_VALUE);
                if !draft.strays.is_empty() && reading.format.is_none() && cells.has_at_most(few) {
                    let is_gap = |text: &str| self.reader.missing.in_numbers(text);
                    draft.as_categories =
                        Some(labels::categories(name, &cells.clone().into_text(), is_gap));
                }
                draft.quick = reading.quick;
                draft.series = Ok(reading.series(name, cells));
            }
        }
        draft
    }

    /// Nothing for categories.
    fn reading(
        &self,
        name: &str,
        present: &Present<'_>,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Reading>, Fault> {
        if self.categorical.iter().any(|column| column == name) {
            return Ok(None);
        }
        let is_numeric = self.numeric.iter().any(|column| column == name);
        let has_numbers =
            matches!(present.cells.quick, Quick::Numbers(_)) && present.cells.quick_count() > 0;
        let may_be_times = !is_numeric && !has_numbers;
        if may_be_times && let Some(reading) = dates::reading(self.reader, present)? {
            return Ok(Some(reading));
        }
        let numerals = Numerals::new(present, self.known_decimal(present.cells), self.separator);
        if !is_numeric && numerals.are_codes(name) {
            notes.push(Note::Codes);
            return Ok(None);
        }
        if is_numeric || numerals.are_most() {
            return numerals.reading().map(Some);
        }
        match labels::unknown_form(name, present) {
            Some(place) => Err(Fault::UnknownForm(place)),
            None => Ok(None),
        }
    }

    /// The decimal mark of a column, if anything shows it.
    fn known_decimal(&self, cells: &Cells) -> Option<Decimal> {
        self.reader.decimal.or(number::evident_decimal(cells)).or(self.usual)
    }

    fn categories(&self, name: &str, cells: Cells, notes: &mut Vec<Note>) -> Series<'static> {
        let missing = &self.reader.missing;
        let has_na = !self.is_typed && cells.texts.contains("NA") && !missing.is_named("NA");
        let is_among_codes =
            has_na && labels::are_codes_like_na(cells.texts.iter().map(|text| &**text));
        let is_na_a_code = is_among_codes && self.columns_with_na == 1;
        let is_gap = |text: &str| match text {
            _ if self.is_typed || text == "NA" && is_na_a_code => {
                text.is_empty() || missing.is_named(text)
            }
            _ => missing.in_text(text),
        };
        if is_na_a_code {
            notes.push(Note::Word("NA".to_owned()));
        } else if has_na && is_gap("NA") && (is_among_codes || !self.is_na_a_gap) {
            notes.push(Note::MaybeWord("NA".to_owned()));
        }
        labels::categories(name, &cells, is_gap)
    }
}

impl Draft {
    /// The column without the `dropped` rows, which are in increasing order.
    pub(crate) fn finish(self, dropped: &[usize], lines: &Lines) -> Column<'static> {
        let column = self.name.clone();
        let stray =
            self.strays.into_iter().find(|stray| dropped.binary_search(&stray.row).is_err());
        let kept = |series: Series<'static>| {
            if dropped.is_empty() {
                return Ok(series);
            }
            let mut keep = vec![true; series.rows()];
            dropped.iter().for_each(|&row| keep[row] = false);
            series.filtered(&keep).map(Series::simplified).or(Err(Error::Empty))
        };
        let as_categories =
            self.as_categories.filter(|_| stray.is_some()).and_then(|series| kept(series).ok());
        let series = match (self.series, stray) {
            (Ok(series), Some(Place { row, cell })) => {
                let kind = if series.is_time() { crate::error::DATES } else { "numbers" };
                Err(Error::Stray { column, kind, line: lines.of(row), cell })
            }
            (Ok(series), None) => kept(series),
            (Err(Fault::AmbiguousNumber(Place { row, cell })), _) => {
                Err(Error::AmbiguousNumber { column, line: lines.of(row), cell })
            }
            (Err(Fault::AmbiguousDate(Place { row, cell })), _) => {
                Err(Error::AmbiguousDate { column, line: lines.of(row), cell })
            }
            (Err(Fault::MixedUnits(first, second)), _) => {
                Err(Error::MixedUnits { column, cells: [first.cell, second.cell] })
            }
            (Err(Fault::UnknownForm(Place { cell, .. })), _) => {
                Err(Error::UnknownForm { column, cell })
            }
        };
        Column { name: self.name, series, notes: self.notes, as_categories }
    }
}
