//! Which files of a folder or of an archive hold tables.

use std::io::{Read, Seek};
use std::path::Path;

use zip::ZipArchive;

use crate::text::json;
use crate::{Error, foreign, listed};

/// Names of delimited text and of JSON lines. `json` is not among them, since it often names a table's description.
pub(crate) const TEXT_EXTENSIONS: [&str; 4] = ["csv", "tsv", "jsonl", "ndjson"];
pub(crate) const PARQUET_EXTENSIONS: [&str; 3] = ["parquet", "pq", "parq"];
const OTHER_EXTENSIONS: [&str; 9] =
    ["feather", "arrow", "arrows", "ipc", "xlsx", "xlsm", "xlsb", "xls", "ods"];

/// Files that describe a table, by their extensions or by a word in their names.
const DOCUMENT_EXTENSIONS: [&str; 12] =
    ["pdf", "doc", "docx", "odt", "rtf", "md", "htm", "html", "ipynb", "png", "jpg", "svg"];
const DOCUMENT_WORDS: [&str; 7] =
    ["readme", "license", "licence", "copying", "metadata", "datapackage", "about"];

/// A file shows this many of its first bytes, and a table has at least this many lines in them.
const START_BYTES: u64 = 16_384;
const LEAST_LINES: usize = 3;

/// Whether a file that was passed over may be the real table, of which the `table_bytes` that were chosen are only the
/// code book. It is no document, and is either larger or begins as data do. Files that differ from the chosen one only
/// in their extensions hold the same table, and are not asked about.
pub(crate) fn is_rival(path: &Path, bytes: u64, content: impl Read, table_bytes: u64) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_document = DOCUMENT_EXTENSIONS.contains(&extension(&name).as_str())
        || DOCUMENT_WORDS.iter().any(|word| name.contains(word));
    !is_document && (bytes > table_bytes || begins_as_data(content))
}

/// It has the signature of a statistics program, or lines with equally many cells, of which one is a number.
fn begins_as_data(content: impl Read) -> bool {
    let mut start = Vec::new();
    if content.take(START_BYTES).read_to_end(&mut start).is_err() {
        return false;
    }
    let text = String::from_utf8_lossy(&start);
    let mut lines = Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty()));
    if start.len() as u64 == START_BYTES {
        lines.pop();
    }
    let has_rows = |cells: &dyn Fn(&str) -> Vec<&str>| {
        // The first line may be a header with fewer cells.
        let rows = Vec::from_iter(lines[1..].iter().map(|line| cells(line)));
        rows.iter().all(|row| row.len() > 1 && row.len() == rows[0].len())
            && rows.iter().flatten().any(|cell| cell.trim().parse::<f64>().is_ok())
    };
    let is_delimited = |delimiter: char| has_rows(&|line| line.split(delimiter).collect());
    foreign::other_format(&start).is_some()
        || lines.len() >= LEAST_LINES
            && (['\t', ',', ';', '|'].into_iter().any(is_delimited)
                || has_rows(&|line| line.split_whitespace().collect()))
}

fn extension(name: &str) -> String {
    name.rsplit_once('.').map_or("", |(_, end)| end).to_lowercase()
}

/// The file to read from an archive: the one that was named, or its only table, or its only file.
pub(crate) fn choose(
    archive: &mut ZipArchive<impl Read + Seek>,
    wanted: Option<&str>,
) -> Result<String, Error> {
    let mut files = Vec::from_iter(archive.file_names().flatten().map(|name| name.to_string()));
    files.retain(|name| is_visible_file(name));
    let mut chosen = Vec::new();
    for name in &files {
        let extension = extension(name);
        let is_chosen = match wanted {
            Some(wanted) => name.trim_start_matches("./") == wanted.trim_start_matches("./"),
            None if extension == "json" => archive.by_name(name).is_ok_and(json::has_several_rows),
            None => [&TEXT_EXTENSIONS[..], &PARQUET_EXTENSIONS, &OTHER_EXTENSIONS]
                .iter()
                .any(|extensions| extensions.contains(&extension.as_str())),
        };
        if is_chosen {
            chosen.push(name);
        }
    }
    match (&chosen[..], &files[..]) {
        (&[name], _) if wanted.is_some() || !has_rival(archive, name, &files) => Ok(name.clone()),
        ([], [name]) if wanted.is_none() => Ok(name.clone()),
        (_, []) => Err(Error::Empty),
        _ => Err(Error::WhichTable { choices: listed(&files) }),
    }
}

fn has_rival(archive: &mut ZipArchive<impl Read + Seek>, table: &str, files: &[String]) -> bool {
    let table_bytes = archive.by_name(table).map_or(0, |file| file.size());
    let stem = Path::new(table).file_stem();
    let mut others = files.iter().filter(|name| Path::new(name).file_stem() != stem);
    others.any(|name| {
        let file = archive.by_name(name);
        file.is_ok_and(|file| is_rival(Path::new(name), file.size(), file, table_bytes))
    })
}

fn is_visible_file(name: &str) -> bool {
    let is_hidden =
        |part: &str| part == "__MACOSX" || part.starts_with('.') && ![".", ".."].contains(&part);
    !name.ends_with('/') && !name.split('/').any(is_hidden)
}
