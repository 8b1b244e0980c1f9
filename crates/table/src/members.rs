//! Which files of a folder or of an archive hold tables.

use std::io::{Read, Seek};
use std::path::Path;

use zip::ZipArchive;

use crate::text::json;
use crate::{Error, listed};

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

/// Whether a file that was passed over may be the real table, of which the `table_bytes` that were chosen are only the
/// code book.
pub(crate) fn is_rival(path: &Path, bytes: u64, table_bytes: u64) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_document = DOCUMENT_EXTENSIONS.contains(&extension(&name).as_str())
        || DOCUMENT_WORDS.iter().any(|word| name.contains(word));
    bytes > table_bytes && !is_document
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
    let mut size = |name: &str| archive.by_name(name).map_or(0, |file| file.size());
    let table_bytes = size(table);
    files.iter().any(|name| is_rival(Path::new(name), size(name), table_bytes))
}

fn is_visible_file(name: &str) -> bool {
    let is_hidden =
        |part: &str| part == "__MACOSX" || part.starts_with('.') && ![".", ".."].contains(&part);
    !name.ends_with('/') && !name.split('/').any(is_hidden)
}
