//! Formats that are not read, so that a message can name them.

use crate::Error;

const UNPACK: &str = "unpack it first, or pipe it in";
pub(crate) const CONVERT: &str = "save it as CSV or Parquet, or load it in Python";

/// Random bytes are control characters one time in nine. Text has hardly any.
const BINARY_SHARE: f64 = 0.02;

/// Refuses an input that begins with the signature of such a format.
pub(crate) fn refuse(start: &[u8]) -> Result<(), Error> {
    match (archive(start), other_format(start)) {
        (Some(format), _) => Err(Error::Foreign { format, mend: UNPACK }),
        (_, Some(format)) => Err(Error::Foreign { format, mend: CONVERT }),
        _ => Ok(()),
    }
}

fn has_at(start: &[u8], place: usize, signature: &[u8]) -> bool {
    start.get(place..).is_some_and(|rest| rest.starts_with(signature))
}

fn archive(start: &[u8]) -> Option<&'static str> {
    let begins = |signature: &[u8]| start.starts_with(signature);
    Some(match start {
        _ if begins(b"7z\xbc\xaf") => "7z",
        _ if begins(b"Rar!\x1a") => "RAR",
        _ if begins(b"\x04\x22\x4d\x18") => "LZ4",
        _ if begins(b"\xff\x06\0\0sNaPpY") => "Snappy",
        _ if begins(b"\x5d\0\0") => "LZMA",
        _ if begins(b"LZIP\x01") => "lzip",
        _ if begins(b"\x1f\x9d") => "compress (.Z)",
        _ if has_at(start, 257, b"ustar") => "tar",
        _ => return None,
    })
}

pub(crate) fn other_format(start: &[u8]) -> Option<&'static str> {
    let begins = |signature: &[u8]| start.starts_with(signature);
    Some(match start {
        [0x69..=0x73, 1 | 2, 1, 0, ..] => "Stata",
        _ if begins(b"<stata_dta>") => "Stata",
        _ if begins(b"$FL2@(#)") || begins(b"$FL3@(#)") => "SPSS",
        _ if has_at(start, 12, b"\xc2\xea\x81\x60") || begins(b"HEADER RECORD*******") => "SAS",
        _ if begins(b"X\n\0\0\0") || begins(b"RDX2\nX\n") || begins(b"RDX3\n") => "R data",
        _ if begins(b"\x89HDF") => "HDF5",
        [b'C', b'D', b'F', 1 | 2 | 5, ..] => "netCDF",
        _ if begins(b"MATLAB 5") || begins(b"MATLAB 7.3 MAT") => "MATLAB",
        _ if begins(b"\x93NUMPY") => "NumPy",
        [0x80, 2..=5, ..] => "pickle",
        _ if begins(b"SQLite format 3") => "SQLite",
        _ if has_at(start, 8, b"DUCK") && start.get(15) == Some(&0) => "DuckDB",
        _ if begins(b"\0\x01\0\0Standard ") => "Access",
        [0x03, _, 1..=12, 1..=31, ..] => "dBase",
        _ if begins(b"Obj\x01") => "Avro",
        [b'O', b'R', b'C', ..] if is_binary(start) => "ORC",
        [b'F', b'E', b'A', b'1', ..] if is_binary(start) => "Feather, version 1",
        [b'P', b'A', b'R', b'E', ..] if is_binary(start) => "encrypted Parquet",
        _ if begins(b"%PDF-") => "PDF",
        _ if begins(b"\x89PNG") => "PNG",
        _ if begins(b"\xff\xd8\xff") => "JPEG",
        _ => return None,
    })
}

/// Whether some bytes are no text in any encoding that has ASCII in it.
pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    let is_odd = |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    bytes.iter().filter(is_odd).count() as f64 > BINARY_SHARE * bytes.len() as f64
}
