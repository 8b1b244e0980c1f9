//! Which files of a folder or of an archive hold tables.

use std::io::{Read, Seek};

use zip::ZipArchive;

use crate::text::json;
use crate::{Error, listed};

/// Names of delimited text and of JSON lines. `json` is not among them, since it often names a table's description.
pub(crate) const TEXT_EXTENSIONS: [&str; 4] = ["csv", "tsv", "jsonl", "ndjson"];
pub(crate) const PARQUET_EXTENSIONS: [&str; 3] = ["parquet", "pq", "parq"];
const OTHER_EXTENSIONS: [&str; 9] =
    ["feather", "arrow", "arrows", "ipc", "xlsx", "xlsm", "xlsb", "xls", "ods"];

/// The file to read from an archive: the one that was named, or its only table, or its only file.
pub(crate) fn choose(
    archive: &mut ZipArchive<impl Read + Seek>,
    wanted: Option<&str>,
) -> Result<String, Error> {
    let mut files = Vec::from_iter(archive.file_names().flatten().map(|name| name.to_string()));
    files.retain(|name| is_visible_file(name));
    let mut chosen = Vec::new();
    for name in &files {
        let extension = name.rsplit_once('.').map_or("", |(_, end)| end).to_lowercase();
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
        (&[name], _) => Ok(name.clone()),
        ([], [name]) if wanted.is_none() => Ok(name.clone()),
        (_, []) => Err(Error::Empty),
        _ => Err(Error::WhichTable { choices: listed(&files) }),
    }
}

fn is_visible_file(name: &str) -> bool {
    let is_hidden =
        |part: &str| part == "__MACOSX" || part.starts_with('.') && ![".", ".."].contains(&part);
    !name.ends_with('/') && !name.split('/').any(is_hidden)
}
