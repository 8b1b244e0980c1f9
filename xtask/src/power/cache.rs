//! Finished cells, kept on disk so that an interrupted study carries on.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result};

pub(super) struct Cache {
    cells: HashMap<String, f64>,
    file: File,
    /// A hash of this program. A cell of any other may rest on a measure that has since changed.
    program: String,
}

impl Cache {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let file = File::options().read(true).append(true).create(true).open(path);
        let mut file = file.with_context(|| format!("cannot open {}", path.display()))?;
        let mut text = String::new();
        file.read_to_string(&mut text)?;
        // An interruption may have cut the last line short.
        text.truncate(text.rfind('\n').map_or(0, |end| end + 1));
        file.set_len(text.len() as u64)?;
        let cell = |line: &str| {
            line.split_once('\t')
                .and_then(|(key, value)| Some((key.to_owned(), value.parse().ok()?)))
        };
        let mut hasher = DefaultHasher::new();
        hasher.write(&std::fs::read(std::env::current_exe()?)?);
        let program = format!("{:016x}", hasher.finish());
        let own = text.lines().filter(|line| line.starts_with(&program));
        let cells: HashMap<String, f64> = own.filter_map(cell).collect();
        if !cells.is_empty() {
            eprintln!(
                "{} holds {} finished cells; delete it to compute them again.",
                path.display(),
                cells.len()
            );
        }
        Ok(Self { cells, file, program })
    }

    /// One number for each measure. `compute` gets those that are not yet known.
    pub(super) fn get(
        &self,
        cell: &str,
        measures: &[(&str, usize)],
        compute: impl FnOnce(&[(&str, usize)]) -> Result<Vec<f64>>,
    ) -> Result<Vec<f64>> {
        let key =
            |(name, samples): &(&str, usize)| format!("{} {cell} {name} {samples}", self.program);
        let missing: Vec<_> = measures
            .iter()
            .copied()
            .filter(|measure| !self.cells.contains_key(&key(measure)))
            .collect();
        let fresh: Vec<(String, f64)> = missing.iter().map(key).zip(compute(&missing)?).collect();
        (&self.file).write_all(
            fresh
                .iter()
                .map(|(key, value)| format!("{key}\t{value}\n"))
                .collect::<String>()
                .as_bytes(),
        )?;
        let fresh: HashMap<String, f64> = fresh.into_iter().collect();
        Ok(measures
            .iter()
            .map(key)
            .map(|key| self.cells.get(&key).copied().unwrap_or_else(|| fresh[&key]))
            .collect())
    }
}
