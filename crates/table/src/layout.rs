//! From rows of text to columns: where the table begins and ends, and whether it has a header.

use csv::StringRecord;
use rayon::prelude::*;

use crate::cells::{Cells, Typing};
use crate::number::is_number;
use crate::reader::check_size;
use crate::time::is_time;
use crate::{Column, Decimal, Error, Reader, Table, distinct_names};

/// The rows from which the layout is told.
const SAMPLE_ROWS: usize = 100;

/// The text of a table's cells.
pub(crate) struct Grid {
    names: Vec<String>,
    columns: Vec<Cells>,
    lines: Vec<u64>,
    remarks: Vec<String>,
}

/// What stands above the first row of data.
pub(crate) struct Head {
    pub(crate) names: Vec<String>,
    remarks: Vec<String>,
}

impl Head {
    /// Removes the titles and the header from the first rows.
    pub(crate) fn take(reader: &Reader, head: &mut Vec<StringRecord>) -> Result<Self, Error> {
        let width = commonest(&head.iter().map(StringRecord::len).collect::<Vec<_>>());
        check_size(1, width)?;
        let titles = head.drain(..count_titles(head, width)).count();
        let first = head.first().ok_or(Error::Empty)?;
        let mut remarks: Vec<String> = skipped(titles, "title").into_iter().collect();
        let names: Vec<String> =
            if reader.header.unwrap_or_else(|| is_header(reader, first, &head[1..])) {
                header_names(&head.remove(0), head, width)
            } else {
                remarks.push("no header".to_owned());
                vec![String::new(); width]
            };
        Ok(Self { names, remarks })
    }
}

impl Grid {
    /// Takes rows that are not blank, each with its position.
    pub(crate) fn new(
        reader: &Reader,
        mut records: impl Iterator<Item = StringRecord>,
    ) -> Result<Self, Error> {
        let mut head: Vec<StringRecord> = records.by_ref().take(SAMPLE_ROWS).collect();
        let Head { names, remarks } = Head::take(reader, &mut head)?;
        let mut grid = Self {
            columns: vec![Cells::default(); names.len()],
            names,
            lines: Vec::new(),
            remarks,
        };
        grid.fill(head.into_iter().chain(records))?;
        if grid.lines.is_empty() { Err(Error::Empty) } else { Ok(grid) }
    }

    fn fill(&mut self, records: impl Iterator<Item = StringRecord>) -> Result<(), Error> {
        // Rows that look like notes are held back: at the end they are a footer, and elsewhere
        // data.
        let mut held = Vec::new();
        for record in records {
            if self.is_note(&record) {
                held.push(record);
            } else {
                held.drain(..).try_for_each(|note| self.push(&note))?;
                self.push(&record)?;
            }
        }
        self.remarks.extend(skipped(held.len(), "footer"));
        Ok(())
    }

    fn is_note(&self, record: &StringRecord) -> bool {
        let first = record[0].trim().trim_end_matches(':');
        if ["total", "totals", "grand total", "sum"]
            .iter()
            .any(|word| first.eq_ignore_ascii_case(word))
        {
            // It is data if the same label has a row above.
            return !self.columns[0].iter().take(SAMPLE_ROWS).any(|cell| cell == first);
        }
        let is_narrow = self.columns.len() <= 2 && record.len() == self.columns.len();
        !is_narrow
            && filled(record) == 1
            && !record[0].trim().is_empty()
            && !is_value(record[0].trim())
    }

    fn push(&mut self, record: &StringRecord) -> Result<(), Error> {
        let line = record.position().map_or(0, csv::Position::line);
        let expected = self.columns.len();
        check_width(record, line, expected)?;
        // Files that were joined end to end repeat their header.
        if record.iter().map(str::trim).eq(self.names.iter().map(String::as_str))
            && !record.iter().any(is_number)
        {
            return Ok(());
        }
        self.lines.push(line);
        self.columns.iter_mut().zip(record).for_each(|(column, cell)| column.push(cell.trim()));
        check_size(self.lines.len(), expected)
    }

    /// Types the columns. `separator` is a hint for numbers that read two ways.
    pub(crate) fn into_table(self, reader: &Reader, kind: String, separator: u8) -> Table<'static> {
        let Self { names, columns, lines, mut remarks } = self;
        let marks: Vec<Option<Decimal>> = columns.par_iter().map(Cells::evident_decimal).collect();
        let shows = |decimal| marks.contains(&Some(decimal));
        let usual = Decimal::BOTH
            .into_iter()
            .find(|&decimal| shows(decimal))
            .filter(|_| !Decimal::BOTH.into_iter().all(shows));
        if reader.decimal.or(usual) == Some(Decimal::Comma) {
            remarks.push("decimal commas".to_owned());
        }
        let typing = Typing { reader, lines: &lines, usual, separator };
        let named = distinct_names(names.iter().map(String::as_str))
            .into_par_iter()
            .zip(&names)
            .zip(columns)
            .zip(marks);
        let columns = named.filter_map(|(((name, header), cells), mark)| {
            let is_padding = header.is_empty() && cells.is_blank();
            (!is_padding).then(|| Column::new(name.clone(), typing.values(&name, &cells, mark)))
        });
        remarks.insert(0, kind);
        Table { columns: columns.collect(), rows: lines.len(), form: remarks.join(", ") }
    }
}

pub(crate) fn check_width(record: &StringRecord, line: u64, expected: usize) -> Result<(), Error> {
    if record.len() < expected || record.iter().skip(expected).any(|cell| !cell.trim().is_empty()) {
        return Err(Error::Ragged { line, found: record.len(), expected });
    }
    Ok(())
}

fn skipped(rows: usize, kind: &str) -> Option<String> {
    (rows > 0).then(|| format!("{rows} {kind} row{} skipped", if rows == 1 { "" } else { "s" }))
}

pub(crate) fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !is_blank(cell)).count()
}

/// Most cells show with their first byte that they are not.
fn is_blank(cell: &str) -> bool {
    !cell.as_bytes().first().is_some_and(u8::is_ascii_graphic) && cell.trim().is_empty()
}

/// The most frequent value, and the later one in a draw.
pub(crate) fn commonest(values: &[usize]) -> usize {
    let mut counts = std::collections::HashMap::new();
    values.iter().for_each(|value| *counts.entry(value).or_insert(0_usize) += 1);
    values.iter().copied().max_by_key(|value| counts[value]).unwrap_or(0)
}

fn is_value(cell: &str) -> bool {
    is_number(cell) || is_time(cell)
}

/// The number of rows above the table.
fn count_titles(head: &[StringRecord], width: usize) -> usize {
    let fullest = head.iter().map(filled).max().unwrap_or(0).min(width);
    let has_value = |record: &StringRecord| record.iter().any(|cell| is_value(cell.trim()));
    let begins_with_text = |record: &StringRecord| {
        record
            .iter()
            .map(str::trim)
            .find(|cell| !cell.is_empty())
            .is_some_and(|cell| !is_value(cell))
    };
    // A header may lack the name of an index column, and a title may hold a date or a number.
    let is_title = |record: &StringRecord| {
        let is_index_header = record.len() == 2 && record[0].is_empty();
        let is_sparse = 2 * filled(record) <= fullest && !is_index_header;
        begins_with_text(record) && (is_sparse || record.len() + 1 < width)
    };
    let titles = head.iter().take_while(|record| is_title(record)).count();
    // Lines such as `Exported,2024-01-31` can be as wide as a narrow table. A header follows them.
    let is_full_header = |record: &StringRecord| filled(record) == fullest && !has_value(record);
    match head.get(titles) {
        Some(first) if titles > 0 && has_value(first) => {
            let preamble = head[titles..].iter().take(10).take_while(|record| filled(record) <= 2);
            let header = (titles..=titles + preamble.count())
                .find(|&index| head.get(index).is_some_and(is_full_header));
            header.unwrap_or(titles)
        }
        _ => titles,
    }
}

/// Whether `first` differs in kind from the rows below it.
fn is_header(reader: &Reader, first: &StringRecord, below: &[StringRecord]) -> bool {
    let is_present = |cell: &&str| !reader.missing.in_numbers(cell);
    let column = |index: usize| {
        below.iter().filter_map(move |record| record.get(index)).map(str::trim).filter(is_present)
    };
    let (mut values, mut recurs) = (Vec::new(), false);
    for (index, cell) in
        first.iter().map(str::trim).enumerate().filter(|(_, cell)| is_present(cell))
    {
        if 2 * column(index).filter(|cell| is_value(cell)).count() > column(index).count() {
            if !is_value(cell) {
                return true;
            }
            values.push((cell.parse::<i64>().ok(), index));
        } else {
            recurs |= column(index).any(|other| other == cell);
        }
    }
    // Years, and the 0, 1, 2 that pandas writes, are names too, unless the next row counts alike.
    let counts_up = |numbers: &[Option<i64>]| {
        numbers
            .windows(2)
            .all(|pair| pair[0].is_some_and(|number| number.checked_add(1) == pair[1]))
    };
    let numbers: Vec<_> = values.iter().map(|value| value.0).collect();
    let next: Vec<_> = values
        .iter()
        .map(|value| column(value.1).next().and_then(|cell| cell.parse().ok()))
        .collect();
    let are_labels = matches!(numbers[..], [Some(0 | 1800..=2200), _, ..])
        && counts_up(&numbers)
        && !counts_up(&next);
    are_labels || (values.is_empty() && !recurs)
}

fn header_names(header: &StringRecord, below: &[StringRecord], width: usize) -> Vec<String> {
    let mut names: Vec<String> = header.iter().map(|name| name.trim().to_owned()).collect();
    // R writes no name over its row names.
    if names.len() + 1 == width
        && below.iter().all(|record| record.get(width - 1).is_some_and(|cell| !cell.is_empty()))
    {
        names.insert(0, String::new());
    }
    while names.len() > width && names.last().is_some_and(String::is_empty) {
        names.pop();
    }
    names
}
