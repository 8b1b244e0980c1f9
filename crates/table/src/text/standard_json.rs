//! JSON as Python writes it, made into JSON that a strict parser reads without loss.

use std::io::{self, BufRead, BufReader, Cursor, Read};

/// A whole number with more digits may not fit into 64 bits, and the parser would round it.
const SAFE_DIGITS: usize = 18;

/// Turns `NaN` into `null`, puts infinities and long whole numbers into quotes, and drops a byte-order mark.
pub(super) struct Standard<R> {
    input: BufReader<R>,
    written: Vec<u8>,
    /// The latest line, rewritten. No string spans two lines.
    line: Cursor<Vec<u8>>,
}

impl<R: Read> Standard<R> {
    pub(super) fn new(input: R) -> Self {
        Self { input: BufReader::new(input), written: Vec::new(), line: Cursor::default() }
    }
}

impl<R: Read> Read for Standard<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.fill_buf()?.is_empty() {
            self.written.clear();
            self.input.read_until(b'\n', &mut self.written)?;
            self.line.set_position(0);
            self.line.get_mut().clear();
            let text = self.written.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&self.written);
            rewrite(text, self.line.get_mut());
        }
        self.line.read(buffer)
    }
}

fn rewrite(mut rest: &[u8], line: &mut Vec<u8>) {
    while !rest.is_empty() {
        let token = rest.split_off(..token_length(rest)).unwrap_or_default();
        let size = token.strip_prefix(b"-").unwrap_or(token);
        if size == b"NaN" {
            line.extend(b"null");
        } else if size == b"Infinity"
            || size.len() > SAFE_DIGITS && size.iter().all(u8::is_ascii_digit)
        {
            line.extend([b"\"", token, b"\""].concat());
        } else {
            line.extend(token);
        }
    }
}

/// That of the string, the word or number, or else the one byte with which `text` begins.
fn token_length(text: &[u8]) -> usize {
    if text[0] != b'"' {
        let is_bare = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        return text.iter().take_while(is_bare).count().max(1);
    }
    let mut place = 1;
    while place < text.len() && text[place] != b'"' {
        place += if text[place] == b'\\' { 2 } else { 1 };
    }
    text.len().min(place + 1)
}
