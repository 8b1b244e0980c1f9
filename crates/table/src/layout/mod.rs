//! Where a table begins, what its columns are called, and which later rows are no data.

pub(crate) mod grid;
pub(crate) mod header;
pub(crate) mod lines;
pub(crate) mod record;
pub(crate) mod totals;

use std::collections::HashSet;

use crate::limits::check_size;
use crate::text::split::{Row, commonest};
use crate::{Column, Error, Reader, Series, distinct_names};
use header::{are_names, is_odd_data, is_value, stem};
use record::Record;

/// A preamble that looks like data, and ends with a blank line, has at most this many rows.
const MAX_PREAMBLE: usize = 50;

/// What a row below the header is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Data,
    Blank,
    Comment,
    /// Words alone. At the end that is a footer, and elsewhere data.
    Note,
}

/// What the head shows of a table.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// The distinct name of each cell of a row.
    pub(crate) names: Vec<String>,
    /// Whether the file names it.
    pub(crate) is_named: Vec<bool>,
    pub(crate) first_line: u64,
    pub(crate) separator: u8,
    pub(crate) remarks: Vec<String>,
    /// The cells that are part of the table, and not beside it.
    pub(crate) columns: Vec<usize>,
    body: Body,
    /// Files that were joined end to end repeat these.
    headers: Vec<Record>,
}

/// What the rows of data are like.
#[derive(Clone, Debug)]
struct Body {
    width: usize,
    /// The cells that most rows fill.
    dense: Vec<usize>,
    /// Those that mostly hold numbers or times.
    of_values: Vec<usize>,
    /// The stems of the first cells, unless a `#` is usual there.
    first_stems: Option<HashSet<String>>,
    reader: Reader,
}

impl Body {
    fn new(reader: &Reader, rows: &[Record]) -> Self {
        let width = Layout::width(rows);
        let mut full: Vec<&Record> = rows.iter().filter(|row| row.cells.len() == width).collect();
        // Comments and titles stand at the top.
        full.drain(..full.len().div_ceil(3).min(full.len().saturating_sub(1)));
        let count = |index: usize, is: &dyn Fn(&str) -> bool| {
            full.iter().filter(|row| is(row.cell(index))).count()
        };
        let is_present = |cell: &str| !reader.missing.in_numbers(cell);
        let dense =
            (0..width).filter(|&index| 2 * count(index, &|cell| !cell.is_empty()) >= full.len());
        let of_values =
            (0..width).filter(|&index| 2 * count(index, &is_value) > count(index, &is_present));
        let marked = count(0, &|cell| cell.starts_with('#'));
        let stems = full.iter().map(|row| stem(row.cell(0)));
        let first_stems = (marked <= 1 || 5 * marked <= full.len()).then(|| stems.collect());
        Self {
            width,
            dense: dense.collect(),
            of_values: of_values.collect(),
            first_stems,
            reader: reader.clone(),
        }
    }

    fn values(&self, row: &Record) -> usize {
        self.of_values.iter().filter(|&&index| is_value(row.cell(index))).count()
    }

    /// The words where numbers or times belong.
    fn words(&self, row: &Record) -> usize {
        let is_word = |cell: &str| !is_value(cell) && !self.reader.missing.in_numbers(cell);
        self.of_values.iter().filter(|&&index| is_word(row.cell(index))).count()
    }

    /// Whether a row fills too much of the table to be a title. A header may lack the name of an
    /// index column.
    fn is_wide(&self, row: &Record) -> bool {
        let is_index_header = self.width == 2 && row.cells.len() == 2 && row.cell(0).is_empty();
        row.cells.len() + 1 >= self.width
            && (2 * row.filled() > self.dense.len() || is_index_header)
    }

    fn is_data(&self, row: &Record) -> bool {
        let has_values = self.values(row) > 0 || self.of_values.is_empty();
        row.cells.len() >= self.width && self.is_wide(row) && has_values && self.words(row) == 0
    }

    /// A `#` may also begin an order number, a colour or a spreadsheet's error.
    fn is_comment(&self, row: &Record) -> bool {
        let Some(rest) = row.cell(0).strip_prefix('#') else { return false };
        if self.reader.missing.in_text(row.cell(0)) || !row.is_marked() {
            return false;
        }
        let mut unmarked = row.clone();
        unmarked.cells[0].clear();
        let is_row =
            row.cells.len() == self.width && unmarked.filled() > 0 && self.words(&unmarked) == 0;
        let is_commented_out =
            self.first_stems.as_ref().is_some_and(|stems| stems.contains(&stem(rest.trim())));
        !is_row || is_commented_out
    }
}

impl Layout {
    /// The number of cells that most rows have.
    pub(crate) fn width(rows: &[Record]) -> usize {
        let widths = |is_counted: fn(&&Record) -> bool| {
            rows.iter().filter(is_counted).map(|row| row.cells.len()).collect::<Vec<_>>()
        };
        let unmarked = widths(|row| !row.is_marked());
        commonest(&if unmarked.len() > 1 { unmarked } else { widths(|_| true) })
    }

    /// Removes all that stands above the data from the first rows of a table.
    pub(crate) fn take(
        reader: &Reader,
        rows: &mut Vec<Record>,
        separator: u8,
    ) -> Result<Self, Error> {
        let body = Body::new(reader, rows);
        check_size(1, body.width)?;
        if separator == b' ' {
            rows.iter_mut().filter(|row| row.cells.len() > body.width).for_each(join_units);
        }
        let top = Top::find(&body, rows);
        let above: Vec<Record> = rows.drain(..top.data).collect();
        let first_line = above.last().map_or(reader.skip as u64, |row| row.line) + 1;
        let mut remarks = Vec::new();
        remarks.extend(skipped(above.len() - top.headers.len(), "title"));
        remarks.extend(skipped(top.headers.len().saturating_sub(1), "further header"));
        remarks.extend(top.headers.is_empty().then(|| "no header".to_owned()));

        let names = names(&top.headers, rows, body.width);
        let is_named: Vec<bool> = names.iter().map(|name| !name.is_empty()).collect();
        let last = (0..names.len()).rfind(|index| is_named[*index] || body.dense.contains(index));
        let columns: Vec<usize> =
            (0..last.filter(|_| !top.headers.is_empty()).map_or(names.len(), |last| last + 1))
                .collect();
        if rows
            .iter()
            .any(|row| (columns.len()..names.len()).any(|index| !row.cell(index).is_empty()))
        {
            remarks.push("cells beside the table skipped".to_owned());
        }
        let names = distinct_names(names.iter().map(String::as_str));
        let layout = Self {
            names,
            is_named,
            first_line,
            separator,
            remarks,
            columns,
            body,
            headers: top.headers,
        };
        rows.retain(|row| layout.role_of(row) == Role::Data);
        Ok(layout)
    }

    /// Distinct whole numbers under an empty first header cell are the index that pandas or R saved.
    pub(crate) fn marked<'c>(&self, index: usize, mut column: Column<'c>) -> Column<'c> {
        if index == 0 && !self.is_named[0] && !self.headers.is_empty() {
            let is_index =
                |series: &Series<'_>| series.is_whole() && series.distinct() == series.rows();
            column.series =
                column.series.map(|one| if is_index(&one) { one.into_index() } else { one });
        }
        column
    }

    /// Most rows show in two or three cells that they are data.
    #[inline(always)]
    pub(crate) fn role(&self, row: &Row<'_, '_>) -> Role {
        if row.line < self.first_line {
            return Role::Blank;
        }
        if row.cells.len() == self.names.len()
            && let [first, .., last] = self.body.dense[..]
            && last < self.columns.len()
        {
            let (first_cell, last_cell) = (row.cells[first].text(), row.cells[last].text());
            let is_header = self.headers.iter().any(|header| header.cell(last) == last_cell);
            if !first_cell.is_empty()
                && !last_cell.is_empty()
                && !is_header
                && !row.cells[0].text().starts_with('#')
            {
                return Role::Data;
            }
        }
        self.role_of_odd(row)
    }

    #[cold]
    fn role_of_odd(&self, row: &Row<'_, '_>) -> Role {
        Record::new(row).map_or(Role::Blank, |record| self.role_of(&record))
    }

    fn role_of(&self, row: &Record) -> Role {
        let cells = || self.columns.iter().map(|&index| row.cell(index));
        let filled = cells().filter(|cell| !cell.is_empty()).count();
        let repeats = |header: &Record| {
            self.columns.iter().all(|&index| header.cell(index) == row.cell(index))
        };
        if filled == 0 || (self.headers.iter().any(repeats) && !cells().all(is_value)) {
            return Role::Blank;
        }
        if self.body.is_comment(row) {
            return Role::Comment;
        }
        let is_short = row.cells.len() < self.names.len();
        let is_lone = filled == 1
            && (self.body.dense.len() > 2 || self.body.words(row) > 0 && !row.cell(0).is_empty());
        let is_prose = is_short && (filled == 1 || self.body.words(row) > 0);
        let is_note = (is_lone || is_prose) && !cells().any(is_value);
        if is_note { Role::Note } else { Role::Data }
    }

    /// A row may go on with blank cells, or omit them. Between spaces, any cell may be the missing one.
    #[inline]
    pub(crate) fn check_width(&self, row: &Row<'_, '_>) -> Result<(), Error> {
        let (found, expected) = (row.cells.len(), self.names.len());
        let is_long = row.cells.iter().skip(expected).any(|cell| !cell.text().is_empty());
        if is_long || found < expected && self.separator == b' ' {
            return Err(Error::Ragged { line: row.line, found, expected });
        }
        Ok(())
    }
}

/// What stands above the data.
struct Top {
    /// The row of names first, and then any of units or the like.
    headers: Vec<Record>,
    /// The place of the first row of data.
    data: usize,
}

impl Top {
    fn find(body: &Body, rows: &[Record]) -> Self {
        let start = preamble(body, rows);
        let is_data = |&index: &usize| {
            let (row, may_be_odd) = (&rows[index], body.reader.header != Some(true));
            let is_odd = || {
                may_be_odd
                    && body.is_wide(row)
                    && is_odd_data(row, &rows[index + 1..], &body.of_values, &body.reader)
            };
            (body.is_data(row) || is_odd()) && !body.is_comment(row)
        };
        let Some(first) = (start..rows.len()).find(is_data) else {
            // No row is whole, so the first must say what one would be.
            let has_header = body.reader.header != Some(false);
            let headers: Vec<Record> =
                rows.first().filter(|_| has_header).into_iter().cloned().collect();
            return Self { data: headers.len(), headers };
        };
        let alone = |index: usize, row: Record| Self { headers: vec![row], data: index + 1 };
        if body.reader.header == Some(false) {
            let wide = (start..first)
                .find(|&index| body.is_wide(&rows[index]) && !rows[index].is_marked());
            return Self { headers: Vec::new(), data: wide.unwrap_or(first) };
        }

        let mut best: Option<(usize, Record)> = None;
        let merit = |row: &Record| {
            let distinct: HashSet<&String> =
                row.cells.iter().filter(|cell| !cell.is_empty()).collect();
            (body.words(row), distinct.len().min(body.width))
        };
        for (index, row) in rows.iter().enumerate().take(first).skip(start) {
            let is_last_comment = index + 1 == first || !rows[index + 1].is_marked();
            let row = unmarked(row);
            let fits = row.cells.len() <= body.width || row.filled() <= body.width;
            let is_candidate = body.is_wide(&row)
                && body.words(&row) > 0
                && (!rows[index].is_marked() || is_last_comment && fits);
            // A row of names that no `#` marks wins over a comment.
            let beats =
                |(at, best): &(usize, Record)| rows[*at].is_marked() || merit(&row) > merit(best);
            if is_candidate && best.as_ref().is_none_or(beats) {
                best = Some((index, row));
            }
        }
        let below = &rows[first + 1..];
        let Some((index, header)) =
            best.filter(|(index, _)| !body.of_values.is_empty() || !rows[*index].is_marked())
        else {
            let has_names = body
                .reader
                .header
                .unwrap_or_else(|| are_names(&rows[first], below, &body.of_values, &body.reader));
            if has_names {
                return alone(first, rows[first].clone());
            }
            let sparse = (start..first).rev().take_while(|&index| {
                body.values(&rows[index]) > 0
                    && body.words(&rows[index]) == 0
                    && !rows[index].is_marked()
            });
            let data = sparse.filter(|&index| rows[index].cells.len() == body.width).last();
            return Self { headers: Vec::new(), data: data.unwrap_or(first) };
        };

        // A row of units has words or dashes where values belong, and no cell that the data have too.
        let recurs = |row: &Record| {
            let is_own = |index: &usize| !body.reader.missing.in_numbers(row.cell(*index));
            (0..body.width)
                .filter(is_own)
                .any(|index| rows[first..].iter().any(|other| other.cell(index) == row.cell(index)))
        };
        let has_no_unit = |row: &Record| body.of_values.iter().any(|&index| row.cell(index) == "-");
        let is_further = |row: &&Record| {
            (body.words(row) > 0 || has_no_unit(row)) && body.values(row) == 0 && !recurs(row)
        };
        let mut top = alone(index, header);
        top.headers.extend(rows[index + 1..first].iter().take_while(is_further).cloned());
        top.data = index + top.headers.len();
        // The upper row of two may hold the names that a merged cell gave to both.
        let upper = rows[start..index].last().filter(|row| {
            row.line + 1 == rows[index].line && body.is_wide(row) && !row.is_marked()
        });
        top.headers.extend(upper.cloned());
        top
    }
}

/// The rows before a header that follows a blank line. Pairs such as `Interval,10` can look like the
/// data of a narrow table.
fn preamble(body: &Body, rows: &[Record]) -> usize {
    let is_start = |&index: &usize| {
        let row = &rows[index];
        let is_header = body.is_wide(row)
            && body.words(row) == body.of_values.len()
            && !body.of_values.is_empty();
        let is_narrow = rows[..index].iter().all(|row| row.filled() <= 2 || !body.is_data(row));
        row.line > rows[index - 1].line + 1 && is_header && is_narrow && row.cells != rows[0].cells
    };
    let is_spaced = rows.windows(2).rev().take(3).all(|pair| pair[1].line > pair[0].line + 1);
    (1..(rows.len() / 2).min(MAX_PREAMBLE)).find(is_start).filter(|_| !is_spaced).unwrap_or(0)
}

/// A header without the `#` that NumPy and others put before it.
fn unmarked(row: &Record) -> Record {
    let mut row = row.clone();
    match row.cell(0).strip_prefix("# ") {
        Some(name) if !name.starts_with("of ") => row.cells[0] = name.trim().to_owned(),
        _ => {}
    }
    row
}

/// Where spaces separate the cells, a unit in brackets belongs to its name, and a `#` to no name.
fn join_units(row: &mut Record) {
    row.cells.dedup_by(|next, name| {
        let is_joined = next.starts_with(['(', '[']) || name == "#";
        if is_joined {
            *name = format!("{name} {next}");
        }
        is_joined
    });
}

fn names(headers: &[Record], below: &[Record], width: usize) -> Vec<String> {
    let Some(header) = headers.first() else { return vec![String::new(); width] };
    let mut names = header.cells.clone();
    for (index, name) in names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
        *name = headers
            .iter()
            .map(|row| row.cell(index))
            .find(|cell| !cell.is_empty())
            .unwrap_or("")
            .to_owned();
    }
    // R writes no name over its row names.
    if names.len() + 1 == width {
        let has_row_names = below.iter().all(|row| !row.cell(width - 1).is_empty());
        if has_row_names {
            names.insert(0, String::new());
        }
    }
    while names.len() > width && names.last().is_some_and(String::is_empty) {
        names.pop();
    }
    names
}

pub(crate) fn skipped(rows: usize, kind: &str) -> Option<String> {
    (rows > 0).then(|| format!("{rows} {kind} row{} skipped", if rows == 1 { "" } else { "s" }))
}
