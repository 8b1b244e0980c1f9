//! Excel workbooks. Their cells take the same path as text, so both are read alike.

use std::io::Cursor;

use calamine::{Data, Range, Reader as _, SheetType, SheetVisible};
use csv::{Position, StringRecord};

use crate::layout::{Grid, filled};
use crate::{Error, Reader, Table};

pub(crate) fn read(reader: &Reader, bytes: &[u8]) -> Result<Table<'static>, Error> {
    let failed = Error::unreadable::<calamine::Error>("workbook");
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(&failed)?;
    let is_wanted = |sheet: &&calamine::Sheet| match &reader.sheet {
        Some(name) => sheet.name == *name,
        None => sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet,
    };
    let names: Vec<String> = workbook
        .sheets_metadata()
        .iter()
        .filter(is_wanted)
        .map(|sheet| sheet.name.clone())
        .collect();
    let mut largest: Option<(usize, String, Range<Data>)> = None;
    for name in names {
        let range = workbook.worksheet_range(&name).map_err(&failed)?;
        let cells = range.used_cells().count();
        if largest.as_ref().is_none_or(|largest| cells > largest.0) {
            largest = Some((cells, name, range));
        }
    }
    let no_sheet = || Error::Unreadable {
        kind: "workbook",
        cause: format!("name one of its sheets: {}", workbook.sheet_names().join(", ")),
    };
    let (_, name, range) = largest.ok_or_else(no_sheet)?;
    let first_line = range.start().map_or(0, |(row, _)| u64::from(row)) + 1;
    let records = range.rows().zip(first_line..).map(|(cells, line)| {
        let mut record: StringRecord = cells.iter().map(text).collect();
        record.set_position(Some(Position::new().set_line(line).clone()));
        record
    });
    Ok(Grid::new(reader, records.filter(|record| filled(record) > 0))?.into_table(
        reader,
        format!("sheet `{name}`"),
        b',',
    ))
}

fn text(cell: &Data) -> String {
    match cell {
        // The exponent rules out the reading of 1.234 as thousands.
        Data::Float(number) if number.fract() != 0.0 => format!("{number:e}"),
        Data::DateTime(time) if time.is_datetime() && time.as_f64() >= 0.0 => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
        Data::Error(_) => String::new(),
        other => other.to_string(),
    }
}
