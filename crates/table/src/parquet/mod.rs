//! Parquet files and folders of them, whose columns bring their types.

mod chunk;
mod column;
mod schema;

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use rayon::prelude::*;

use crate::cells::{Cells, Quick};
use crate::limits::{HEAD_ROWS, check_size};
use crate::sampling::{Pool, Unit};
use crate::source::{Seekable, Stored};
use crate::wanted::tells_of_others;
use crate::{Column, Error, Reader, Table, distinct_names};
use column::Builder;
use schema::Hints;

/// Up to so many cells a table is read whole, so that nothing in it can depend on the columns asked
/// for.
const SMALL_CELLS: usize = 200_000;

/// The rows of a column of groups that are in memory while a sample is drawn.
const SAMPLED_AT_ONCE: usize = 1 << 21;

/// Folders within folders, beyond which a link must be going round.
const MAX_DEPTH: usize = 16;

impl Length for Stored {
    fn len(&self) -> u64 {
        self.length()
    }
}

impl ChunkReader for Stored {
    type T = Box<dyn Seekable>;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        let mut input = self.open()?;
        input.seek(SeekFrom::Start(start))?;
        Ok(input)
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        let mut bytes = Vec::with_capacity(length.min(self.length() as usize));
        self.get_read(start)?.take(length as u64).read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }
}

/// One file, with the values that the names of its folders give to further columns.
struct Part {
    file: SerializedFileReader<Stored>,
    keys: Vec<(String, String)>,
}

impl Part {
    fn new(stored: Stored, keys: Vec<(String, String)>) -> Result<Self, Error> {
        Ok(Self { file: guarded(|| SerializedFileReader::new(stored))?, keys })
    }

    fn rows(&self) -> usize {
        self.file
            .metadata()
            .row_groups()
            .iter()
            .map(|group| group.num_rows().max(0) as usize)
            .fold(0, usize::saturating_add)
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let fields = self.file.metadata().file_metadata().schema().get_fields().iter();
        fields.map(|field| field.name()).chain(self.keys.iter().map(|(key, _)| key.as_str()))
    }
}

/// The decoder panics on some damaged pages.
fn guarded<R>(work: impl FnOnce() -> parquet::errors::Result<R>) -> Result<R, Error> {
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)) {
        Ok(result) => result.map_err(Error::unreadable("Parquet file")),
        Err(_) => Err(Error::unreadable("Parquet file")("it is damaged")),
    }
}

pub(crate) fn read(reader: &Reader, stored: &Stored) -> Result<Table<'static>, Error> {
    table(reader, &[Part::new(stored.clone(), Vec::new())?], "Parquet".to_owned())
}

pub(crate) fn read_folder(reader: &Reader, folder: &Path) -> Result<Table<'static>, Error> {
    let mut paths = Vec::new();
    list(folder, MAX_DEPTH, &mut paths).map_err(Error::unreadable("folder"))?;
    // So that part-2 comes before part-10.
    paths.sort_by_cached_key(|path| {
        Vec::from_iter(path.iter().map(|part| (part.len(), part.to_owned())))
    });
    let mut parts = Vec::new();
    for path in paths {
        let folders = path.strip_prefix(folder).unwrap_or(&path).parent().into_iter().flatten();
        let keys = folders.filter_map(|name| name.to_str()?.split_once('='));
        let value = |text: &str| {
            text.replace("__HIVE_DEFAULT_PARTITION__", "").replace("%20", " ").replace("%3A", ":")
        };
        let keys = keys.map(|(key, text)| (key.to_owned(), value(text))).collect();
        parts.push(Part::new(Stored::File(path), keys)?);
    }
    let Some(first) = parts.first() else {
        return Err(Error::unreadable("folder")("it holds no .parquet file"));
    };
    if parts.iter().any(|part| !part.names().eq(first.names())) {
        return Err(Error::unreadable("folder")("its Parquet files have different columns"));
    }
    table(reader, &parts, format!("{} Parquet files", parts.len()))
}

fn list(folder: &Path, depth: usize, paths: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let path = entry.path();
        if entry.file_name().to_string_lossy().starts_with(['.', '_']) {
            continue;
        }
        if path.is_dir() && depth > 0 {
            list(&path, depth - 1, paths)?;
        } else if path.extension().is_some_and(|end| {
            ["parquet", "pq", "parq"].iter().any(|known| end.eq_ignore_ascii_case(known))
        }) {
            paths.push(path);
        }
    }
    Ok(())
}

fn table(reader: &Reader, parts: &[Part], mut form: String) -> Result<Table<'static>, Error> {
    let names = distinct_names(parts[0].names());
    let all = parts.iter().map(Part::rows).fold(0, usize::saturating_add);
    if all == 0 || names.is_empty() {
        return Err(Error::Empty);
    }
    let is_small = all.saturating_mul(names.len()) <= SMALL_CELLS;
    let is_wanted = reader.wanted(&names);
    let sampling = reader.sampling.as_ref().filter(|sampling| sampling.rows < all);
    check_size(1, names.len())?;
    let wanted_columns = is_wanted.iter().filter(|&&is_wanted| is_wanted).count();
    check_size(sampling.map_or(all, |sampling| sampling.rows), wanted_columns)?;

    let hints = Hints::new(parts[0].file.metadata().file_metadata());
    let read = |index: usize, rows: &[Range<usize>]| {
        column(reader, parts, index, &names[index], &hints, rows)
    };
    let stretch = |index: usize, rows: Range<usize>| read(index, std::slice::from_ref(&rows));
    let head = |index: usize| stretch(index, 0..HEAD_ROWS).ok()?.series.ok();
    let mut kept = Vec::from_iter(std::iter::once(0..all));
    if let Some(sampling) = sampling {
        let heads: Vec<_> = (0..names.len()).into_par_iter().map(head).collect();
        let (unit, mut pool) = (sampling.unit(&names, &heads), Pool::new(sampling.rows));
        for start in (0..all).step_by(SAMPLED_AT_ONCE) {
            let rows = start..all.min(start + SAMPLED_AT_ONCE);
            let group = if let Unit::Group(index) = unit {
                stretch(index, rows.clone())?.series.ok()
            } else {
                None
            };
            sampling.offer(unit, rows, group.as_ref(), &mut pool);
        }
        let (drawn, words) = pool.finish(unit, &names, all as u64)?;
        let runs = drawn.chunk_by(|a, b| a.row + 1 == b.row);
        kept = runs.map(|run| run[0].row as usize..run[0].row as usize + run.len()).collect();
        form.extend(words.map(|words| format!(", {words}")));
    }
    let read = |index: usize| {
        let tells = || head(index).is_some_and(|head| tells_of_others(&head));
        if is_wanted[index] || tells() || is_small && !column::is_text(&parts[0].file, index) {
            read(index, &kept)
        } else {
            Ok(Column::unread(&names[index]))
        }
    };
    let columns = (0..names.len()).into_par_iter().map(read).collect::<Result<_, _>>()?;
    Ok(Table { columns, rows: kept.iter().map(Range::len).sum(), form, is_typed: true })
}

/// Some rows of one column.
fn column(
    reader: &Reader,
    parts: &[Part],
    index: usize,
    name: &str,
    hints: &Hints,
    rows: &[Range<usize>],
) -> Result<Column<'static>, Error> {
    let fields = parts[0].names().count() - parts[0].keys.len();
    if let Some(key) = index.checked_sub(fields) {
        let mut cells = Cells::new(Quick::Nothing);
        let (mut wanted, mut end) = (rows.iter().cloned().flatten().peekable(), 0);
        for part in parts {
            end += part.rows();
            while wanted.next_if(|&row| row < end).is_some() {
                cells.push(&part.keys[key].1);
            }
        }
        return Ok(reader.typed_text(name, cells));
    }
    let Some(mut builder) = Builder::new(&parts[0].file, index, hints.is_ordered(index), rows)
    else {
        return Ok(Column::failed(name, Error::Nested { column: name.to_owned() }));
    };
    for part in parts {
        guarded(|| builder.read(&part.file))?;
    }
    let mut column = builder.finish(reader, name);
    if hints.is_index(name) {
        column.series = column.series.map(crate::Series::into_index);
    }
    Ok(column)
}
