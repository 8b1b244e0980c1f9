//! From bytes to rows of text.

use std::borrow::Cow;

use csv::StringRecord;

use crate::layout::{self, Grid};
use crate::reader::{MAX_CELLS, check_size};
use crate::{Error, Reader, Table};

/// The first wins a draw. A comma comes late, because it may be a decimal mark.
const SEPARATORS: [(u8, &str); 5] =
    [(b'\t', "tab"), (b';', "semicolon"), (b'|', "bar"), (b',', "comma"), (b' ', "space")];

/// The lines from which the encoding and the separator are told.
const SAMPLE_LINES: usize = 1000;

pub(crate) fn read(reader: &Reader, bytes: Vec<u8>) -> Result<Table<'static>, Error> {
    let text = decode(&bytes)?;
    let (separator, name) = separator(&text);
    refuse_early(&text, separator)?;
    let mut last_start = csv::Position::new();
    let rows = records(&text, separator).inspect(|record| {
        last_start = record.position().cloned().unwrap_or_else(csv::Position::new)
    });
    let grid = Grid::new(reader, rows);
    // The parser lets an open quote swallow the rest of the file without complaint.
    let last = text[last_start.byte() as usize..].trim();
    if grid.is_ok() && last.contains('\n') && last.matches('"').count() % 2 == 1 {
        return Err(Error::OpenQuote { line: last_start.line() });
    }
    drop(text);
    drop(bytes);
    Ok(grid?.into_table(reader, format!("{name}-separated"), separator))
}

/// Counting separators is far quicker than parsing up to the limit. Lines with quotes, and spaces,
/// may hold separators that end no cell, and are left to the parser.
fn refuse_early(text: &str, separator: u8) -> Result<(), Error> {
    if separator == b' ' || text.len() as u64 <= MAX_CELLS {
        return Ok(());
    }
    let cells = |line: &str| 1 + line.bytes().filter(|&byte| byte == separator).count();
    check_size(text.lines().filter(|line| !line.contains('"')).map(cells).sum(), 1)
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    let mut detector = chardetng::EncodingDetector::new();
    for line in bytes
        .split_inclusive(|&byte| byte == b'\n')
        .filter(|line| !line.is_ascii())
        .take(SAMPLE_LINES)
    {
        detector.feed(line, false);
    }
    let (text, encoding, is_damaged) = detector.guess(None, true).decode(bytes);
    if is_damaged || text.contains('\0') {
        return Err(Error::Unreadable {
            kind: "input",
            cause: format!("it is not text in {}; save it as CSV in UTF-8", encoding.name()),
        });
    }
    // The parser counts only line feeds, and needs a cell's quote to come first.
    let text = if text.contains('\n') { text } else { text.replace('\r', "\n").into() };
    Ok(if text.contains(", \"") && !text.contains(",\"") {
        text.replace(", \"", ",\"").into()
    } else {
        text
    })
}

/// The rows that are not blank.
pub(crate) fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let parser = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // Text in memory, with rows of any length, cannot fail to parse.
    let records = parser.into_records().flatten().filter(|record| layout::filled(record) > 0);
    records.map(move |record| {
        // A row's position is where the last one ended, before any blank lines.
        let mut position = record.position().cloned().unwrap_or_else(csv::Position::new);
        let breaks = text.as_bytes()[position.byte() as usize..]
            .iter()
            .take_while(|byte| b"\r\n".contains(byte));
        position.set_line(position.line() + breaks.filter(|&&byte| byte == b'\n').count() as u64);
        let mut record = if separator == b' ' {
            record.iter().filter(|cell| !cell.is_empty()).collect()
        } else {
            record
        };
        record.set_position(Some(position));
        record
    })
}

/// The separator that cuts the most rows into one number of cells.
pub(crate) fn separator(text: &str) -> (u8, &'static str) {
    let sample = &text[..text.split_inclusive('\n').take(SAMPLE_LINES).map(str::len).sum()];
    let agreement = |separator: u8| {
        let widths: Vec<usize> = records(sample, separator).map(|record| record.len()).collect();
        let width = layout::commonest(&widths);
        let share = widths.iter().filter(|&&other| other == width).count() as f64
            / widths.len().max(1) as f64;
        // Spaces occur in titles and in text, so they separate only where nothing else does.
        if width < 2 {
            0.0
        } else if separator == b' ' {
            share - 0.5
        } else {
            share
        }
    };
    let present =
        SEPARATORS.into_iter().filter(|&(separator, _)| sample.as_bytes().contains(&separator));
    let scored = present.map(|candidate| (agreement(candidate.0), candidate));
    scored.fold((0.0, (b',', "comma")), |best, next| if next.0 > best.0 { next } else { best }).1
}
