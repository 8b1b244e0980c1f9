//! Where the bytes are, what they are, and how they are unpacked.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::PathBuf;

use bytes::Bytes;

use crate::limits::MAX_BYTES;
use crate::{Error, foreign, members};

/// Enough bytes to tell every format.
const SIGNATURE: u64 = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    Gzip,
    Zstd,
    Bzip2,
    Xz,
    /// A workbook too.
    Zip,
    OldWorkbook,
    Parquet,
    Feather,
    ArrowStream,
    JsonLines,
}

impl Format {
    /// Whether it stores columns with their types.
    pub(crate) fn is_typed(self) -> bool {
        matches!(self, Self::Parquet | Self::Feather | Self::ArrowStream)
    }
}

/// Tells the format, and gives the input back whole. It waits for no more than one read.
pub(crate) fn sniff<'i>(mut input: impl Read + 'i) -> Result<(Format, impl Read + 'i), Error> {
    let mut start = vec![0; SIGNATURE as usize];
    let mut length = 0;
    // A pipe may give less than a signature at first.
    while length < 8 && !start[..length].contains(&b'\n') {
        match input.read(&mut start[length..]).map_err(Error::unreadable("input"))? {
            0 => break,
            more => length += more,
        }
    }
    start.truncate(length);
    Ok((format(&start)?, Cursor::new(start).chain(input)))
}

fn format(start: &[u8]) -> Result<Format, Error> {
    foreign::refuse(start)?;
    let text = start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(start);
    let visible: Vec<u8> = text
        .iter()
        .filter(|byte| !byte.is_ascii_whitespace())
        .map(u8::to_ascii_lowercase)
        .collect();
    let begins = |all: &[&str]| all.iter().any(|one| visible.starts_with(one.as_bytes()));
    match start {
        [0x1f, 0x8b, ..] => Ok(Format::Gzip),
        // The second is a skippable frame, with which pzstd begins.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Ok(Format::Zstd),
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => Ok(Format::Bzip2),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Ok(Format::Xz),
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => Ok(Format::Feather),
        [0xff, 0xff, 0xff, 0xff, ..] => Ok(Format::ArrowStream),
        [b'P', b'K', 3, 4, ..] => Ok(Format::Zip),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Ok(Format::OldWorkbook),
        [b'P', b'A', b'R', b'1', 0x15 | 0x16 | 0x19, ..] => Ok(Format::Parquet),
        _ if begins(&["{\""]) => Ok(Format::JsonLines),
        _ if begins(&["[{", "[["]) => {
            Err(Error::Foreign { format: "JSON", mend: "save it with one object on each line" })
        }
        _ if begins(&["<?xml", "<!doctype", "<html", "<table"]) => {
            Err(Error::Foreign { format: "HTML or XML", mend: foreign::CONVERT })
        }
        _ => Ok(Format::Text),
    }
}

/// Bytes that can be read again, and from any place.
#[derive(Clone, Debug)]
pub(crate) enum Stored {
    File(PathBuf),
    Memory(Bytes),
}

pub(crate) trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

impl Stored {
    pub(crate) fn of(input: impl Read) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        input.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(Error::unreadable("input"))?;
        Error::check_limit("bytes", MAX_BYTES, bytes.len() as u64)?;
        Ok(Self::Memory(bytes.into()))
    }

    /// A reader with a position of its own.
    pub(crate) fn open(&self) -> io::Result<Box<dyn Seekable>> {
        Ok(match self {
            Self::File(path) => Box::new(BufReader::new(File::open(path)?)),
            Self::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }

    pub(crate) fn bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open()?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub(crate) fn length(&self) -> u64 {
        match self {
            Self::File(path) => path.metadata().map_or(0, |file| file.len()),
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }
}

/// Stored bytes, and how they are packed.
pub(crate) struct Packed<'p> {
    pub(crate) stored: &'p Stored,
    pub(crate) format: Format,
    /// The file to take from an archive.
    pub(crate) member: Option<&'p str>,
}

impl Packed<'_> {
    /// Hands the unpacked bytes to `work`.
    pub(crate) fn unpack<R>(
        &self,
        work: impl FnOnce(&mut dyn Read) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let input = self.stored.open().map_err(Error::unreadable("input"))?;
        if self.format != Format::Zip {
            return work(&mut decompressed(self.format, input)?);
        }
        let failed = Error::unreadable::<zip::result::ZipError>("zip file");
        let mut archive = zip::ZipArchive::new(input).map_err(&failed)?;
        let name = members::choose(&mut archive, self.member)?;
        work(&mut archive.by_name(&name).map_err(&failed)?)
    }

    /// Counts the lines and keeps nothing, so that input past the limit takes no memory.
    pub(crate) fn count_lines(&self) -> Result<u64, Error> {
        self.unpack(|input| {
            let (mut buffer, mut bytes, mut lines) = (vec![0; 1 << 18], 0, 0);
            loop {
                let length = input.read(&mut buffer).map_err(Error::unreadable("input"))?;
                if length == 0 {
                    return Ok(lines);
                }
                bytes += length as u64;
                lines += crate::text::split::count_lines(&buffer[..length]);
                Error::check_limit("bytes", MAX_BYTES, bytes)?;
            }
        })
    }

    /// Whether this zip file is a workbook.
    pub(crate) fn is_workbook(&self) -> bool {
        let archive = self.stored.open().ok().and_then(|input| zip::ZipArchive::new(input).ok());
        archive.is_none_or(|archive| {
            ["[Content_Types].xml", "mimetype"]
                .iter()
                .any(|name| archive.index_for_name(name).is_some())
        })
    }
}

pub(crate) fn decompressed<'i>(
    format: Format,
    input: impl Read + 'i,
) -> Result<Box<dyn Read + 'i>, Error> {
    Ok(match format {
        Format::Gzip => Box::new(flate2::read::MultiGzDecoder::new(input)),
        Format::Zstd => {
            Box::new(zstd::Decoder::new(input).map_err(Error::unreadable("zstd file"))?)
        }
        Format::Bzip2 => Box::new(bzip2::read::MultiBzDecoder::new(input)),
        Format::Xz => Box::new(lzma_rust2::XzReader::new(BufReader::new(input), true)),
        _ => Box::new(input),
    })
}
