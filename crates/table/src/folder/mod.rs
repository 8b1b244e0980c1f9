//! A folder whose files are the parts of one table, as Spark, Hive and DuckDB write them.

mod text;

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::arrow::{self, Part};
use crate::members::{PARQUET_EXTENSIONS, TEXT_EXTENSIONS, is_rival};
use crate::source::{Format, Stored, sniff};
use crate::{Error, Reader, Table};

/// Folders within folders, beyond which a link must be going round.
const MAX_DEPTH: usize = 16;

/// What Hive and DuckDB call the folder of a key's missing values.
const KEY_GAPS: [&str; 2] = ["__HIVE_DEFAULT_PARTITION__", "NULL"];

/// The value that a folder such as `year=2024` gives to the rows in it.
#[derive(Clone)]
pub(crate) struct Key {
    pub(crate) name: String,
    pub(crate) value: String,
}

struct Member {
    path: PathBuf,
    format: Format,
    keys: Vec<Key>,
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::unreadable("folder")(cause)
}

pub(crate) fn read(reader: &Reader, folder: &Path) -> Result<Table<'static>, Error> {
    let whole = folder.canonicalize().map_err(failed)?;
    whole.ancestors().try_for_each(refuse_versioned)?;
    let mut paths = Vec::new();
    list(folder, MAX_DEPTH, &mut paths)?;
    // So that part-2 comes before part-10.
    paths.sort_by_cached_key(|path| {
        Vec::from_iter(path.iter().map(|part| (part.len(), part.to_owned())))
    });
    let (mut typed, mut texts, mut json) = (Vec::new(), Vec::new(), Vec::new());
    for path in &paths {
        let member =
            |format| Member { path: path.clone(), format, keys: keys(reader, folder, path) };
        match sniff(File::open(path).map_err(failed)?).map(|(format, _)| format) {
            Ok(format) if format.is_typed() => typed.push(member(format)),
            // Its first bytes may be damaged, and its rows must not be lost in silence.
            _ if has_extension(path, &PARQUET_EXTENSIONS) => typed.push(member(Format::Parquet)),
            Ok(format) if is_text_part(path) => texts.push(member(format)),
            Ok(format) if has_extension(path, &["json"]) => json.push(member(format)),
            _ => {}
        }
    }
    // Beside other text, files of one object each describe the table.
    if texts.is_empty() || json.iter().any(Member::has_json_rows) {
        texts.append(&mut json);
    }
    let used = if typed.is_empty() { texts.len() } else { typed.len() };
    let mut form = format!("{used} file{}", if used == 1 { "" } else { "s" });
    if used < paths.len() {
        form += &format!(" of {} in the folder", paths.len());
    }
    if used == 0 {
        return Err(failed("it holds no file of Parquet, Arrow, CSV or JSON lines"));
    }
    if typed.is_empty() {
        refuse_rivals(&texts, &paths)?;
        let table = text::read(reader, &texts)?;
        return Ok(Table { form: format!("{form}, {}", table.form), ..table });
    }
    let open = |Member { path, format, keys }: Member| {
        Part::open(Stored::File(path.clone()), format, keys).map_err(|error| in_part(&path, error))
    };
    let parts: Vec<Part> = typed.into_iter().map(open).collect::<Result<_, _>>()?;
    check_overlap(&Vec::from_iter(parts.iter().map(|part| Vec::from_iter(part.names()))))?;
    arrow::read(reader, &parts, form)
}

/// Text may be only the code book of another file, in a format that no part has.
fn refuse_rivals(parts: &[Member], all: &[PathBuf]) -> Result<(), Error> {
    let size = |path: &Path| path.metadata().map_or(0, |file| file.len());
    let table_bytes = parts.iter().map(|part| size(&part.path)).sum();
    let stems = HashSet::<_>::from_iter(parts.iter().map(|part| part.path.file_stem()));
    for path in all.iter().filter(|path| !stems.contains(&path.file_stem())) {
        if is_rival(path, size(path), File::open(path).map_err(failed)?, table_bytes) {
            let rival = path.display();
            return Err(failed(format!(
                "{rival} may be the table, so name the file that you mean"
            )));
        }
    }
    Ok(())
}

fn in_part(path: &Path, error: Error) -> Error {
    failed(format!("{}: {error}", path.display()))
}

/// A part may have gained or lost a few columns, but a different table has mostly others.
fn check_overlap(names: &[Vec<&String>]) -> Result<(), Error> {
    let first: HashSet<_> = names.first().into_iter().flatten().collect();
    for own in names {
        let shared = own.iter().filter(|name| first.contains(name)).count();
        if 2 * shared <= own.len().min(first.len()) {
            return Err(failed("its files have different columns, so name one of them"));
        }
    }
    Ok(())
}

/// Such tables keep the files of deleted and changed rows, and only their logs say which count.
fn refuse_versioned(folder: &Path) -> Result<(), Error> {
    let is_snapshot =
        |entry: std::fs::DirEntry| entry.file_name().to_string_lossy().ends_with(".metadata.json");
    let mut metadata = folder.join("metadata").read_dir().into_iter().flatten().flatten();
    let format = if folder.join("_delta_log").is_dir() {
        "Delta Lake"
    } else if folder.join(".hoodie").is_dir() {
        "Hudi"
    } else if metadata.any(is_snapshot) {
        "Iceberg"
    } else {
        return Ok(());
    };
    Err(failed(format!(
        "it belongs to a {format} table, whose files include deleted rows; load the table in Python, \
         or export it as plain Parquet"
    )))
}

fn list(folder: &Path, depth: usize, paths: &mut Vec<PathBuf>) -> Result<(), Error> {
    refuse_versioned(folder)?;
    for entry in folder.read_dir().map_err(failed)? {
        let entry = entry.map_err(failed)?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if name.starts_with(['.', '_']) && !name.contains('=') {
            continue;
        }
        if path.is_dir() && depth > 0 {
            list(&path, depth - 1, paths)?;
        } else if path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
            paths.push(path);
        }
    }
    Ok(())
}

/// Any of its extensions counts, as in `part-0.csv.gz`.
fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.split('.').skip(1).any(|own| extensions.contains(&own))
}

/// Without an extension a part has a number, as `README` has not.
fn is_text_part(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    has_extension(path, &TEXT_EXTENSIONS)
        || !name.contains('.') && name.contains(|letter: char| letter.is_ascii_digit())
}

fn keys(reader: &Reader, folder: &Path, path: &Path) -> Vec<Key> {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let is_gap = |value: &str| KEY_GAPS.contains(&value) && !reader.missing.is_kept(value);
    let key = |(name, value): (&str, &str)| Key {
        name: decoded(name),
        value: if is_gap(value) { String::new() } else { decoded(value) },
    };
    let folders = path.strip_prefix(folder).unwrap_or(path).parent().into_iter().flatten();
    folders.filter_map(|name| name.to_str()?.split_once('=')).map(key).collect()
}
