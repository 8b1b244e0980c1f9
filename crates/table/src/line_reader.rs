//! Text a line at a time, each as soon as it has arrived.

use std::io::Read;

use crate::Error;
use crate::decode::Text;

/// A longer line is malformed, and is not kept in memory.
const MAX_LINE: usize = 1 << 20;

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

    /// The first lines, until so many are neither blank nor comments. They will be given again.
    pub(crate) fn peek(&mut self, count: usize) -> Result<String, Error> {
        let (mut first, mut counted) = (String::new(), 0);
        while counted < count
            && first.len() < MAX_PEEKED
            && let Some(line) = self.next()?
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

    /// The next line. One line is one row, so a stray quote cannot swallow those after it.
    pub(crate) fn next(&mut self) -> Result<Option<&str>, Error> {
        loop {
            let rest = &self.buffer.as_bytes()[self.start..];
            let end = memchr::memchr2(b'\n', b'\r', rest)
                .or((self.text.has_ended && !rest.is_empty()).then_some(rest.len()));
            if let Some(length) = end {
                let is_second_half = self.is_after_return && rest.starts_with(b"\n");
                self.is_after_return = rest.get(length) == Some(&b'\r');
                let line = self.start..self.start + length;
                self.start = self.buffer.len().min(line.end + 1);
                if !is_second_half {
                    self.line += 1;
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
