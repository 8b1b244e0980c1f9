//! Text a line at a time, each as soon as it has arrived.

use std::io::Read;

use crate::Error;
use crate::text::decode::Text;
use crate::text::split::{Dialect, count_lines};

/// A longer line is malformed, and is not kept in memory.
const MAX_LINE: usize = 1 << 20;

/// A quoted cell may span this many lines. A stray quotation mark delays the stream by as many.
const MAX_QUOTED_LINES: u64 = 100;

/// The most bytes that are held to learn a layout from.
const MAX_PEEKED: usize = 16 * MAX_LINE;

pub(crate) struct LineReader<'i> {
    text: Text<Box<dyn Read + 'i>>,
    buffer: String,
    /// Where the next line begins.
    start: usize,
    /// The number of the latest line.
    pub(crate) line: u64,
    is_after_return: bool,
}

impl<'i> LineReader<'i> {
    pub(crate) fn new(text: Text<Box<dyn Read + 'i>>) -> Self {
        Self { text, buffer: String::new(), start: 0, line: 0, is_after_return: false }
    }

    /// The first lines, until `count` are neither blank nor comments. They will be given again.
    pub(crate) fn peek(&mut self, count: usize) -> Result<String, Error> {
        let (mut first, mut counted) = (String::new(), 0);
        while counted < count
            && first.len() < MAX_PEEKED
            && let Some(line) = self.next(None)?
        {
            counted += usize::from(!line.trim().is_empty() && !line.starts_with("# "));
            first.extend([line, "\n"]);
        }
        self.buffer.replace_range(..self.start, &first);
        (self.start, self.line, self.is_after_return) = (0, 0, false);
        if self.buffer[first.len()..].starts_with('\n') {
            self.buffer.remove(first.len());
        }
        Ok(first)
    }

    pub(crate) fn guessed_encoding(&self) -> Option<&'static str> {
        self.text.guessed_encoding()
    }

    /// The next line. With a dialect, it goes on to the end of any quoted cell.
    pub(crate) fn next(&mut self, dialect: Option<Dialect>) -> Result<Option<&str>, Error> {
        loop {
            let rest = &self.buffer.as_bytes()[self.start..];
            let line_end = || {
                memchr::memchr2(b'\n', b'\r', rest)
                    .or((self.text.has_ended && !rest.is_empty()).then_some(rest.len()))
            };
            let is_stray = |quoted: &[u8]| count_lines(quoted) > MAX_QUOTED_LINES;
            let end = match dialect.map(|dialect| dialect.first_row_end(rest)) {
                Some(Some(end)) if !is_stray(&rest[..end]) => Some(end),
                Some(None) if !is_stray(rest) && !self.text.has_ended => None,
                Some(None) if rest.ends_with(b"\"") && !is_stray(rest) => Some(rest.len()),
                _ => line_end(),
            };
            if let Some(length) = end {
                let is_second_half = self.is_after_return && rest.starts_with(b"\n");
                self.is_after_return = rest.get(length) == Some(&b'\r');
                let line = self.start..self.start + length;
                self.start = self.buffer.len().min(line.end + 1);
                if !is_second_half {
                    self.line += 1 + count_lines(&rest[..length]);
                    return Ok(Some(&self.buffer[line]));
                }
            } else if self.text.has_ended {
                return Ok(None);
            } else {
                self.buffer = if rest.len() > MAX_LINE {
                    "…".to_owned()
                } else {
                    self.buffer.split_off(self.start)
                };
                self.start = 0;
                self.text.read(&mut self.buffer, false)?;
            }
        }
    }
}
