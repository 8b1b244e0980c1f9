//! What the commands that write a page share. It may be sent on, and a folder can name a client or a person, so it
//! holds none.

use std::path::Path;

use anyhow::Result;
use depmeter::Spelling;

use crate::input::shown;
use crate::output::remark;

/// That of a file, for a heading.
pub(crate) fn name(file: &Path) -> String {
    shown(last_part(file)).to_string()
}

/// The command that is running, which names these paths.
pub(crate) fn command(paths: &[&Path]) -> String {
    let words = std::env::args_os().skip(1);
    let words = words.map(|word| Spelling::quoted(&without_folder(&word.to_string_lossy(), paths)));
    format!("depmeter {}", Vec::from_iter(words).join(" "))
}

pub(crate) fn write(output: &Path, html: &str) -> Result<()> {
    depmeter_report::write_whole(output, html.as_bytes())?;
    remark(format_args!("Wrote {}.", output.display()));
    Ok(())
}

fn last_part(path: &Path) -> &Path {
    path.components().next_back().map_or(path, |part| Path::new(part.as_os_str()))
}

/// A word of the command that ends in one of these paths keeps only its last part.
fn without_folder(word: &str, paths: &[&Path]) -> String {
    let with_folder = paths.iter().copied().filter(|&path| last_part(path) != path);
    let shortened = with_folder.filter_map(|path| {
        let option = word.strip_suffix(&*path.to_string_lossy())?;
        Some(format!("{option}{}", last_part(path).display()))
    });
    shortened.min_by_key(String::len).unwrap_or_else(|| word.to_owned())
}
