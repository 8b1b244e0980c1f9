//! From text to rows of cells.

use std::borrow::Cow;

use depmeter_simd::prelude::*;
use depmeter_simd::{u8x64, vectorize};

/// The first wins a draw. A comma comes late, because it may be a decimal mark.
const SEPARATORS: [(u8, &str); 5] =
    [(b'\t', "tab"), (b';', "semicolon"), (b'|', "bar"), (b',', "comma"), (b' ', "space")];

/// The lines from which the separator is told.
const SAMPLE_LINES: usize = 1000;

/// A quotation mark that is not closed within this many bytes is an ordinary character. No row may be
/// much longer.
const MAX_QUOTED: usize = 50_000_000;

/// The bytes that are searched for marks at a time.
const LANES: usize = 64;

/// One row, with the number of its first line.
pub(crate) struct Row<'r, 't> {
    pub(crate) line: u64,
    pub(crate) cells: &'r [Cell<'t>],
}

impl<'t> Row<'_, 't> {
    /// A row may omit the empty cells at its end.
    #[inline(always)]
    pub(crate) fn cell(&self, index: usize) -> Cow<'t, str> {
        self.cells.get(index).map_or(Cow::Borrowed(""), |cell| cell.text())
    }
}

/// The text of a cell as it stands in the file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell<'t> {
    raw: &'t str,
    pub(crate) is_quoted: bool,
}

impl<'t> Cell<'t> {
    pub(crate) fn new(raw: &'t str) -> Self {
        Self { raw, is_quoted: false }
    }

    #[inline(always)]
    pub(crate) fn text(self) -> Cow<'t, str> {
        let bytes = self.raw.as_bytes();
        let is_trim = bytes
            .first()
            .zip(bytes.last())
            .is_some_and(|(first, last)| first.is_ascii_graphic() && last.is_ascii_graphic());
        let text = if is_trim { self.raw } else { self.raw.trim() };
        if self.is_quoted && text.contains('"') {
            text.replace("\"\"", "\"").into()
        } else {
            text.into()
        }
    }
}

/// How a file separates its cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    pub(crate) separator: u8,
    /// Among spaces: whether a time of day belongs to the date before it.
    pub(crate) joins_times: bool,
}

/// What a quotation mark at the start of a cell does.
enum Quote {
    ClosedAt(usize),
    Ordinary,
    /// The text ends too soon to tell.
    Unknown,
}

impl Dialect {
    pub(crate) fn new(separator: u8) -> Self {
        Self { separator, joins_times: false }
    }

    /// The separator that cuts the most rows into one number of cells.
    pub(crate) fn find(text: &str) -> Self {
        let lines = || text.split_inclusive(['\n', '\r']).filter(|line| !line.trim().is_empty());
        let mut sample: String =
            lines().filter(|line| !line.starts_with('#')).take(SAMPLE_LINES).collect();
        if sample.lines().nth(1).is_none() {
            sample = lines().take(SAMPLE_LINES).collect();
        }
        let (mut best, mut best_agreement) = (b',', 0.0);
        for (separator, _) in SEPARATORS {
            let (mut widths, mut misquoted) = (Vec::new(), 0);
            if sample.as_bytes().contains(&separator) {
                Self::new(separator).split(&sample, 1, |row| {
                    widths.push(row.cells.len());
                    let has_stray_quote =
                        |cell: &Cell<'_>| !cell.is_quoted && cell.raw.contains('"');
                    misquoted += usize::from(row.cells.iter().any(has_stray_quote));
                });
            }
            let width = commonest(&widths);
            // A separator under which the quoting is valid beats one that stands inside the quotes.
            let agreeing = widths.iter().filter(|&&other| other == width).count() as f64
                * (1.0 - 0.4 * misquoted as f64 / widths.len().max(1) as f64);
            // Spaces occur in titles and in text, so they separate only where nothing else does.
            let handicap = if separator == b' ' { 0.5 } else { 0.0 };
            let agreement = agreeing / widths.len().max(1) as f64 - handicap;
            if width > 1 && agreement > best_agreement {
                (best, best_agreement) = (separator, agreement);
            }
        }
        Self::new(best)
    }

    pub(crate) fn name(self) -> String {
        match SEPARATORS.iter().find(|(separator, _)| *separator == self.separator) {
            Some((_, name)) => format!("{name}-separated"),
            None => format!("separated by `{}`", char::from(self.separator)),
        }
    }

    /// Hands over each row of a text that ends where a row does, but for empty lines.
    pub(crate) fn split<'t>(self, text: &'t str, mut line: u64, mut take: impl FnMut(Row<'_, 't>)) {
        let bytes = text.as_bytes();
        let mut cells: Vec<Cell<'t>> = Vec::new();
        let (mut start, mut cell_start, mut row_line) = (0, 0, line);
        let mut quoted: Option<Cell<'t>> = None;
        // The commonest mark takes the shortest way, unless it is a space. No mark is 0.
        let plain_end = if self.separator == b' ' { 0 } else { self.separator };
        for at in marks(bytes, self.separator) {
            let at = at as usize;
            if at < start {
                continue;
            }
            let byte = bytes.get(at).copied().unwrap_or(b'\n');
            if byte == plain_end && quoted.is_none() {
                cells.push(Cell::new(&text[start..at]));
                start = at + 1;
                continue;
            }
            if byte == b'"' {
                if let Quote::ClosedAt(end) = self.quote(bytes, at, true) {
                    quoted = Some(Cell { raw: &text[at + 1..end], is_quoted: true });
                    line += count_lines(&bytes[at..end]);
                    start = end + 1;
                }
                continue;
            }
            let cell = quoted.take().unwrap_or_else(|| Cell::new(&text[start..at]));
            if self.separator != b' ' {
                cells.push(cell);
            } else if self.joins_times && is_time_of_day(cell.raw) && !cells.is_empty() {
                cells.pop();
                cells.push(Cell::new(&text[cell_start..at]));
            } else if cell.is_quoted || !cell.raw.is_empty() {
                cells.push(cell);
                cell_start = start;
            }
            start = at + 1;
            if byte != self.separator {
                if !matches!(cells[..], [] | [Cell { raw: "", .. }]) {
                    take(Row { line: row_line, cells: &cells });
                }
                cells.clear();
                line += u64::from(byte == b'\n' || bytes.get(start) != Some(&b'\n'));
                row_line = line;
            }
        }
    }

    /// The length of the whole rows at the start of a text that goes on.
    pub(crate) fn whole_rows(self, text: &str) -> usize {
        let bytes = text.as_bytes();
        // A carriage return at the very end may yet get its line feed.
        let last_end = |from: usize, to: usize| {
            let to = to - usize::from(to == bytes.len() && bytes[from..].ends_with(b"\r"));
            memchr::memrchr2(b'\n', b'\r', &bytes[from..to]).map(|at| from + at + 1)
        };
        let (mut whole, mut from) = (0, 0);
        while let Some(at) = memchr::memchr(b'"', &bytes[from..]).map(|at| from + at) {
            whole = last_end(from, at).unwrap_or(whole);
            from = match self.quote(bytes, at, false) {
                Quote::ClosedAt(end) => end + 1,
                Quote::Ordinary => at + 1,
                Quote::Unknown => return whole,
            };
        }
        last_end(from, bytes.len()).unwrap_or(whole)
    }

    /// A mark opens a cell only if it comes first in it, and its partner comes last. That is the rule of
    /// RFC 4180, so only a file that breaks it has marks that are ordinary characters.
    fn quote(self, bytes: &[u8], open: usize, is_whole: bool) -> Quote {
        let is_padding = |byte: &&u8| **byte == b' ' && self.separator != b' ';
        let ends_cell = |byte: &u8| [self.separator, b'\n', b'\r'].contains(byte);
        if !bytes[..open].iter().rev().find(|byte| !is_padding(byte)).is_none_or(ends_cell) {
            return Quote::Ordinary;
        }
        let limit = bytes.len().min(open + MAX_QUOTED);
        let mut end = open + 1;
        loop {
            match memchr::memchr(b'"', &bytes[end.min(limit)..limit]) {
                Some(at) if bytes.get(end + at + 1) == Some(&b'"') => end += at + 2,
                Some(at) => break end += at,
                None if is_whole || limit < bytes.len() => return Quote::Ordinary,
                None => return Quote::Unknown,
            }
        }
        match bytes[end + 1..].iter().find(|byte| !is_padding(byte)) {
            None if !is_whole => Quote::Unknown,
            Some(next) if !ends_cell(next) => Quote::Ordinary,
            _ => Quote::ClosedAt(end),
        }
    }

    /// Where the first row of a text that goes on ends, if that shows yet.
    pub(crate) fn first_row_end(self, bytes: &[u8]) -> Option<usize> {
        let mut from = 0;
        loop {
            let at = from + memchr::memchr3(b'"', b'\n', b'\r', &bytes[from..])?;
            if bytes[at] != b'"' {
                return Some(at);
            }
            from = match self.quote(bytes, at, false) {
                Quote::ClosedAt(end) => end + 1,
                Quote::Ordinary => at + 1,
                Quote::Unknown => return None,
            };
        }
    }
}

fn is_time_of_day(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'0'..=b'9', b'0'..=b'9', b':', ..] | [b'0'..=b'9', b':', ..])
}

/// The places of all separators, quotation marks and ends of lines, and then that of the end.
fn marks(bytes: &[u8], separator: u8) -> Vec<u32> {
    let mut marks = Vec::with_capacity(bytes.len() / 4 + 1);
    let (chunks, rest) = bytes.as_chunks::<LANES>();
    let mut last = [0; LANES];
    last[..rest.len()].copy_from_slice(rest);
    vectorize!(simd => for (index, chunk) in chunks.iter().chain([&last]).enumerate() {
        let chunk = u8x64::from_slice(simd, chunk);
        let found = chunk.simd_eq(separator) | chunk.simd_eq(b'"') | chunk.simd_eq(b'\n') | chunk.simd_eq(b'\r');
        let mut bits = found.to_bitmask();
        marks.extend((0..bits.count_ones()).map(|_| {
            let place = bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
            (index * LANES) as u32 + place
        }));
    });
    marks.push(bytes.len() as u32);
    marks
}

/// The ends of lines: line feeds, or where there are none carriage returns.
pub(crate) fn count_lines(bytes: &[u8]) -> u64 {
    match memchr::memchr_iter(b'\n', bytes).count() {
        0 => memchr::memchr_iter(b'\r', bytes).count() as u64,
        feeds => feeds as u64,
    }
}

/// The most frequent value, and the later one in a draw.
pub(crate) fn commonest(values: &[usize]) -> usize {
    let mut counts = std::collections::HashMap::new();
    for value in values {
        *counts.entry(value).or_insert(0_usize) += 1;
    }
    values.iter().copied().max_by_key(|value| counts[value]).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        Dialect::new(b',').split(text, 1, |row| {
            rows.push(row.cells.iter().map(|cell| cell.text().into()).collect())
        });
        rows
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn what_the_csv_crate_writes_is_read_back_wherever_it_is_cut(
            cells in proptest::collection::vec(["é([a,\"\n ]{0,9}b)?"; 3], 1..30),
            cut in 0..400_usize,
        ) {
            let mut writer = csv::Writer::from_writer(Vec::new());
            cells.iter().for_each(|row| writer.write_record(row).unwrap());
            let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            let cut = (0..=cut).rfind(|&cut| text.is_char_boundary(cut)).unwrap();
            let whole = Dialect::new(b',').whole_rows(&text[..cut]);
            for level in depmeter_simd::levels() {
                let read = depmeter_simd::with_level(level, || [rows(&text[..whole]), rows(&text[whole..])].concat());
                assert_eq!(read, cells);
            }
        }
    }
}
