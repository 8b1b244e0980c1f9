//! Parts in text. They are written out as one table, a block at a time, and that is then read. Each
//! column is thus typed once, from all its cells.

use std::fs::File;
use std::io::{self, Cursor, Read};

use indexmap::IndexSet;

use super::{Member, check_overlap, failed, in_part};
use crate::layout::Role;
use crate::source::{Format, decompressed, sniff};
use crate::text::delimited::{self, Opened};
use crate::text::json;
use crate::{Error, Reader, Table};

type Input = Box<dyn Read>;

impl Member {
    fn unpacked(&self) -> Result<(Format, Input), Error> {
        let file = File::open(&self.path).map_err(failed)?;
        let (format, input) = sniff(decompressed(self.format, file)?)?;
        Ok((format, Box::new(input)))
    }

    pub(super) fn has_json_rows(&self) -> bool {
        self.unpacked().is_ok_and(|(_, input)| json::has_several_rows(input))
    }

    fn open(&self, reader: &Reader) -> Result<Opened<Input>, Error> {
        let opened = self.unpacked().and_then(|(_, input)| Opened::new(reader, input));
        opened.map_err(|error| in_part(&self.path, error))
    }
}

pub(super) fn read(reader: &Reader, members: &[Member]) -> Result<Table<'static>, Error> {
    // A part without rows shows no format.
    let is_json = |member: &Member| matches!(member.unpacked(), Ok((Format::JsonLines, _)));
    if members.iter().any(is_json) {
        return read_json(reader, members);
    }
    let (mut of_parts, mut separator, mut guessed_encoding) = (Vec::new(), b',', None);
    for member in members {
        let part = member.open(reader)?;
        let own = part.layout.columns.iter().map(|&index| part.layout.names[index].clone());
        of_parts.push(Vec::from_iter(own.chain(member.keys.iter().map(|key| key.name.clone()))));
        separator = part.dialect.separator;
        guessed_encoding = guessed_encoding.or(part.guessed_encoding());
    }
    check_overlap(&Vec::from_iter(of_parts.iter().map(Vec::from_iter)))?;
    let names: IndexSet<String> = of_parts.into_iter().flatten().collect();

    let mut header = String::new();
    write_row(&mut header, names.iter().map(String::as_str), separator);
    let block = Cursor::new(header.into_bytes());
    let joined = Joined { reader, members, names, separator, part: None, block };
    let (header, encoding) = (Some(true), Some("utf-8".to_owned()));
    let plain = Reader { header, encoding, skip: 0, separator: Some(separator), ..reader.clone() };
    Ok(Table { guessed_encoding, ..delimited::read(&plain, joined, None)? })
}

fn read_json(reader: &Reader, members: &[Member]) -> Result<Table<'static>, Error> {
    let (mut rows, mut of_parts) = (json::Rows::default(), Vec::new());
    for member in members {
        let names = member.unpacked().and_then(|(_, input)| rows.add(input, &member.keys));
        of_parts.push(names.map_err(|error| in_part(&member.path, error))?);
    }
    of_parts.retain(|names| !names.is_empty());
    check_overlap(&Vec::from_iter(of_parts.iter().map(Vec::from_iter)))?;
    rows.into_table(reader)
}

struct Joined<'j> {
    reader: &'j Reader,
    /// Those that are not done yet. `part` is the first, once it is open.
    members: &'j [Member],
    part: Option<Opened<Input>>,
    names: IndexSet<String>,
    separator: u8,
    block: Cursor<Vec<u8>>,
}

impl Joined<'_> {
    /// The next rows of this member, with their cells in the order of the names.
    fn next_block(&mut self, member: &Member) -> Result<Option<String>, Error> {
        let part = match &mut self.part {
            Some(part) => part,
            None => self.part.insert(member.open(self.reader)?),
        };
        let Some(block) = part.next_block()? else { return Ok(None) };
        let mut cells = vec![String::new(); self.names.len()];
        for key in &member.keys {
            cells[self.names.get_index_of(&key.name).unwrap_or_default()] = key.value.clone();
        }
        let layout = &part.layout;
        let places = Vec::from_iter(layout.names.iter().map(|name| self.names.get_index_of(name)));
        let (mut text, mut result) = (String::new(), Ok(()));
        part.dialect.split(&block.text, block.line, |row| {
            if matches!(layout.role(&row), Role::Data | Role::Note) {
                result = result.clone().and(layout.check_width(&row));
                for (index, place) in places.iter().enumerate() {
                    if let Some(place) = place {
                        cells[*place].replace_range(.., &row.cell(index));
                    }
                }
                write_row(&mut text, cells.iter().map(String::as_str), self.separator);
            }
        });
        result.map(|()| Some(text))
    }
}

impl Read for Joined<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.block.read(buffer)?;
            let Some(member) = self.members.first().filter(|_| length == 0) else {
                return Ok(length);
            };
            let named = |error| io::Error::other(format!("{}: {error}", member.path.display()));
            match self.next_block(member).map_err(named)? {
                Some(text) => self.block = Cursor::new(text.into_bytes()),
                None => (self.members, self.part) = (&self.members[1..], None),
            }
        }
    }
}

fn write_row<'c>(text: &mut String, cells: impl Iterator<Item = &'c str>, separator: u8) {
    for cell in cells {
        text.extend(["\"", &cell.replace('"', "\"\""), "\""]);
        text.push(separator.into());
    }
    text.pop();
    text.push('\n');
}
