//! Workbooks. Their cells take the same path as text, so both are read alike.

mod merged;

use std::collections::{BTreeSet, HashMap};
use std::io::Cursor;

use calamine::{Data, Dimensions, Reader as _, SheetType, SheetVisible, Sheets};

use crate::layout::Layout;
use crate::layout::grid::{Batch, Grid, Plan};
use crate::layout::record::Record;
use crate::limits::HEAD_ROWS;
use crate::source::Stored;
use crate::text::split::{Cell, Row};
use crate::{Error, Reader, Table, listed};
use merged::Merged;

/// A sheet with up to this many rows is small, and read whole.
const SMALL_ROWS: usize = 10_000;

/// The cells of one row that are not empty.
#[derive(Default)]
struct SparseRow {
    number: u32,
    cells: Vec<(u32, String)>,
}

struct Workbook<'b> {
    sheets: Sheets<Cursor<&'b [u8]>>,
    /// Of an OpenDocument file, by the name of the sheet.
    ods_merges: HashMap<String, Vec<Dimensions>>,
}

impl<'b> Workbook<'b> {
    fn open(bytes: &'b [u8]) -> Result<Self, Error> {
        let sheets = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(failed)?;
        let is_ods = matches!(sheets, Sheets::Ods(_));
        Ok(Self {
            sheets,
            ods_merges: if is_ods { merged::in_ods(bytes)? } else { HashMap::new() },
        })
    }

    fn merges(&mut self, sheet: &str) -> Result<Vec<Dimensions>, Error> {
        match &mut self.sheets {
            Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(failed),
            Sheets::Xlsb(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(failed),
            Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(failed),
            Sheets::Ods(_) => Ok(self.ods_merges.get(sheet).cloned().unwrap_or_default()),
        }
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::unreadable("workbook")(cause)
}

pub(crate) fn read(reader: &Reader, stored: &Stored) -> Result<Table<'static>, Error> {
    let bytes = stored.bytes().map_err(failed)?;
    let mut workbook = Workbook::open(&bytes)?;
    let name = sheet(reader, &mut workbook)?;

    // Only the columns that the head uses count, so that a stray far cell costs nothing.
    let mut head = Vec::new();
    visit_rows(&mut workbook, &name, |row| {
        if row.number as usize >= reader.skip {
            head.push(row);
        }
        Ok(head.len() <= SMALL_ROWS)
    })?;
    let is_small = head.len() <= SMALL_ROWS;
    head.truncate(HEAD_ROWS);
    let used: BTreeSet<u32> = head.iter().flat_map(|row| &row.cells).map(|cell| cell.0).collect();
    let used = Vec::from_iter(used);
    let mut records = Vec::new();
    for row in &head {
        records.extend(Record::new(&Row {
            line: u64::from(row.number) + 1,
            cells: &row.dense(&used),
        }));
    }
    let layout = Layout::take(reader, &mut records, b',')?;
    let plan = Plan::new(reader, layout, &records, is_small);

    let (mut grid, mut batch) = (Grid::new(&plan), Batch::new(&plan));
    visit_rows(&mut workbook, &name, |row| {
        batch.push(&plan, &Row { line: u64::from(row.number) + 1, cells: &row.dense(&used) });
        if (row.number as usize).is_multiple_of(HEAD_ROWS) {
            grid.append(std::mem::replace(&mut batch, Batch::new(&plan)))?;
        }
        Ok(true)
    })?;
    grid.append(batch)?;
    grid.into_table(format!("sheet `{name}`"))
}

/// The sheet that was named, or the visible one with the most cells.
fn sheet(reader: &Reader, workbook: &mut Workbook<'_>) -> Result<String, Error> {
    let is_wanted = |sheet: &&calamine::Sheet| match &reader.sheet {
        Some(name) => sheet.name == *name,
        None => sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet,
    };
    let names: Vec<String> = workbook
        .sheets
        .sheets_metadata()
        .iter()
        .filter(is_wanted)
        .map(|sheet| sheet.name.clone())
        .collect();
    let mut largest: Option<(usize, &String)> = None;
    for name in &names {
        let mut cells = 0;
        visit_rows(workbook, name, |row| {
            cells += row.cells.len();
            Ok(names.len() > 1)
        })?;
        if largest.is_none_or(|(most, _)| cells > most) {
            largest = Some((cells, name));
        }
    }
    largest
        .map(|(_, name)| name.clone())
        .ok_or_else(|| Error::WhichTable { choices: listed(&workbook.sheets.sheet_names()) })
}

impl SparseRow {
    fn dense(&self, used: &[u32]) -> Vec<Cell<'_>> {
        let mut cells = vec![Cell::new(""); used.len()];
        for (column, text) in &self.cells {
            if let Ok(index) = used.binary_search(column) {
                cells[index] = Cell::new(text);
            }
        }
        cells
    }
}

/// Hands over each row that has a cell, for as long as `take` asks for more.
fn visit_rows(
    workbook: &mut Workbook<'_>,
    name: &str,
    mut take: impl FnMut(SparseRow) -> Result<bool, Error>,
) -> Result<(), Error> {
    let mut merged = Merged::new(workbook.merges(name)?);
    let mut finish = |mut row: SparseRow| {
        merged.fill(&mut row);
        if row.cells.is_empty() { Ok(true) } else { take(row) }
    };
    let mut row = SparseRow::default();
    let mut add = |(number, column): (u32, u32), value: &Data| {
        let goes_on = number == row.number
            || finish(std::mem::replace(&mut row, SparseRow { number, cells: Vec::new() }))?;
        row.cells.extend(Some((column, text(value))).filter(|cell| !cell.1.is_empty()));
        Ok::<_, Error>(goes_on)
    };
    if let Sheets::Xlsx(workbook) = &mut workbook.sheets {
        let mut cells = workbook.worksheet_cells_reader(name).map_err(failed)?;
        while let Some(cell) = cells.next_cell().map_err(failed)? {
            if !add(cell.get_position(), &cell.get_value().clone().into())? {
                return Ok(());
            }
        }
    } else {
        let range = workbook.sheets.worksheet_range(name).map_err(failed)?;
        let (top, left) = range.start().unwrap_or_default();
        for (number, column, value) in range.used_cells() {
            if !add((top + number as u32, left + column as u32), value)? {
                return Ok(());
            }
        }
    }
    finish(row).map(drop)
}

fn text(cell: &Data) -> String {
    match cell {
        // The exponent rules out the reading of 1.234 as thousands, and of 1.2019 as a month.
        Data::Float(number) if number.fract() != 0.0 => format!("{number:e}"),
        Data::DateTime(time) if time.is_datetime() && time.as_f64() >= 0.0 => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
        Data::Error(_) => String::new(),
        other => other.to_string(),
    }
}
