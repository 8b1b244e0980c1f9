//! The tables that the selection experiment runs on.

use std::f64::consts::PI;
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use depmeter_measure::Random;
use depmeter_table::{Reader, Values};
use ndarray::{Array2, Axis};

/// Tried when no target is named: the usual names, and those of the paper's tables.
const USUAL_TARGETS: [&str; 7] =
    ["target", "y", "rings", "price", "median_house_value", "total_UPDRS", "strength"];

/// Halves of fewer rows cannot hold the features of ten columns.
const MIN_ROWS: usize = 40;

/// Standardised numeric columns, with the target last.
pub(super) struct Dataset {
    pub(super) name: String,
    pub(super) columns: Vec<String>,
    pub(super) values: Array2<f64>,
}

impl Dataset {
    fn new(name: &str, columns: Vec<String>, values: &Array2<f64>) -> Self {
        let means = values.sum_axis(Axis(0)) / values.nrows() as f64;
        let deviations =
            values.std_axis(Axis(0), 0.0).mapv(|deviation| deviation.max(f64::MIN_POSITIVE));
        Self { name: name.to_owned(), columns, values: (values - means) / deviations }
    }
}

/// Friedman's first problem, with 5 useful columns of 15, and one with no linear trend at all.
pub(super) fn generated(rows: usize, seed: u64) -> Vec<Dataset> {
    let mut random = Random::new(seed, "selection data", 0);
    let mut dataset = |name: &str, target: fn(&[f64]) -> f64| {
        let mut values = Array2::from_shape_simple_fn((rows, 16), || random.uniform());
        for mut row in values.rows_mut() {
            row[15] = target(&row.to_vec()) + random.normal();
        }
        Dataset::new(name, (1..=16).map(|column| format!("x{column}")).collect(), &values)
    };
    vec![
        dataset("friedman", |x| {
            10.0 * (PI * x[0] * x[1]).sin() + 20.0 * (x[2] - 0.5).powi(2) + 10.0 * x[3] + 5.0 * x[4]
        }),
        dataset("bowls", |x| {
            30.0 * (x[0] - 0.5).powi(2)
                + 20.0 * (x[1] - 0.5).powi(2)
                + 20.0 * (x[2] - 0.5) * (x[3] - 0.5)
        }),
    ]
}

/// Every CSV file of a folder that has one of the targets.
pub(super) fn read_folder(
    folder: &Path,
    targets: &[String],
    reader: &Reader,
) -> Result<Vec<Dataset>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"))
    });
    paths.sort();
    let targets = if targets.is_empty() {
        USUAL_TARGETS.into()
    } else {
        targets.iter().map(String::as_str).collect::<Vec<_>>()
    };
    let mut datasets = Vec::new();
    for path in paths {
        match read(&path, &targets, reader).with_context(|| path.display().to_string())? {
            Some(dataset) => datasets.push(dataset),
            None => eprintln!(
                "Skipped {}, which has none of the targets {}.",
                path.display(),
                targets.join(", ")
            ),
        }
    }
    ensure!(
        !datasets.is_empty(),
        "no CSV file in {} has a target; name it with --target",
        folder.display()
    );
    Ok(datasets)
}

fn read(path: &Path, targets: &[&str], reader: &Reader) -> Result<Option<Dataset>> {
    let mut table = reader.read(File::open(path)?)?;
    let Some(target) = targets
        .iter()
        .find_map(|target| table.columns.iter().position(|column| column.name == *target))
    else {
        return Ok(None);
    };
    table.columns[target..].rotate_left(1);
    let target = table.columns[table.columns.len() - 1].name.clone();
    let mut names = Vec::new();
    let mut columns = Vec::<Vec<Option<f64>>>::new();
    for column in table.columns {
        columns.push(match column.values()? {
            Values::Floats(values) => values.into_iter().map(Some).collect(),
            Values::Integers(values) => {
                values.iter().map(|value| value.map(|value| value as f64)).collect()
            }
            Values::Categories { codes, labels } if labels.len() == 2 => {
                codes.iter().map(|code| code.map(f64::from)).collect()
            }
            _ => continue,
        });
        names.push(column.name);
    }
    ensure!(
        names.len() > 1 && names.last() == Some(&target),
        "the target `{target}` and another column must hold numbers"
    );
    let complete = (0..table.rows).filter_map(|row| {
        columns
            .iter()
            .map(|column| column[row].filter(|value| value.is_finite()))
            .collect::<Option<Vec<f64>>>()
    });
    let values: Vec<f64> = complete.flatten().collect();
    ensure!(values.len() >= MIN_ROWS * names.len(), "fewer than {MIN_ROWS} rows are complete");
    let values = Array2::from_shape_vec((values.len() / names.len(), names.len()), values)?;
    Ok(Some(Dataset::new(&path.file_stem().unwrap_or_default().to_string_lossy(), names, &values)))
}
