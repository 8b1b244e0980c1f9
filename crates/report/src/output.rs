//! Writing a file without harm to the input, or to what the file held before.

use std::io::{self, Write};
use std::path::Path;

use same_file::Handle;

/// A page or a picture under such a name would replace data, or pass for them.
const DATA_EXTENSIONS: [&str; 24] = [
    "csv", "tsv", "txt", "dat", "json", "jsonl", "ndjson", "parquet", "pq", "parq", "feather",
    "arrow", "xlsx", "xlsm", "xlsb", "xls", "ods", "dta", "sav", "gz", "bz2", "xz", "zst", "zip",
];

/// Checks, before any work, that a file may be written. `input` is a file, a folder, or `-` for
/// standard input.
///
/// # Errors
///
/// If the output is the input under whatever name, lies inside it, has the extension of a data file, or
/// has no folder to go into.
pub fn check_output(output: &Path, input: Option<&Path>) -> io::Result<()> {
    let refuse = |why: &str| {
        Err(io::Error::other(format!("{} {why}; choose another name", output.display())))
    };
    let target = resolved(output)?;
    if let Some(input) = input {
        // To open a pipe only for a look would take from it, or wait.
        let of_file = |path: &Path| Handle::from_path(path.is_file().then_some(path)?).ok();
        let source = if input == Path::new("-") { Handle::stdin().ok() } else { of_file(input) };
        if source.is_some() && source == of_file(output) {
            return refuse("is the input");
        }
        if input.is_dir() && target.starts_with(input.canonicalize()?) {
            return refuse("is inside the input");
        }
    }
    let is_data = |path: &Path| {
        path.extension()
            .is_some_and(|own| DATA_EXTENSIONS.iter().any(|data| own.eq_ignore_ascii_case(data)))
    };
    if is_data(output) { refuse("has the extension of a data file") } else { Ok(()) }
}

/// Writes a file whole or not at all: the bytes go to a temporary file, which then takes its name.
///
/// # Errors
///
/// If it cannot be written. The message names it.
pub fn write_whole(output: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(output, bytes).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", output.display()))
    })
}

fn replace(output: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = output.metadata().ok();
    if existing.as_ref().is_some_and(|file| !file.is_file()) {
        // A pipe or a device has no content to keep, and must not be replaced.
        return std::fs::write(output, bytes);
    }
    let target = resolved(output)?;
    let folder = target.parent().unwrap_or(&target);
    // Made like any other file, it gets the usual permissions and not those of a private one.
    let mut file =
        tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    if let Some(existing) = existing {
        if existing.permissions().readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(bytes)?;
    file.persist(target)?;
    Ok(())
}

/// The path without links, of a file that may not exist yet.
fn resolved(output: &Path) -> io::Result<std::path::PathBuf> {
    output.canonicalize().or_else(|_| {
        let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty());
        let missing =
            |_| io::Error::other(format!("the folder of {} does not exist", output.display()));
        let folder = folder.unwrap_or(Path::new(".")).canonicalize().map_err(missing)?;
        Ok(folder.join(output.file_name().unwrap_or_default()))
    })
}
