//! The files in `reference/`.

use std::fs;
use std::path::{Path, PathBuf};

use depmeter::table::Reader;
use depmeter::{Frame, Sample};
use ndarray::Array2;
use serde_json::Value;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("reference").join(name)
}

pub(crate) fn json(name: &str) -> Value {
    serde_json::from_slice(&fs::read(path(name)).unwrap()).unwrap()
}

pub(crate) fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

pub(crate) fn frame(name: &str) -> Frame<'static> {
    let table = Reader::default().read(fs::File::open(path(name)).unwrap()).unwrap();
    Frame::new(table.columns.into_iter().map(|column| column.series.unwrap())).unwrap()
}

/// Every column, on the complete rows.
pub(crate) fn sample(name: &str) -> Sample<'static> {
    let frame = frame(name);
    frame.complete(&(0..frame.series().len()).collect::<Vec<_>>()).unwrap()
}

/// The columns that a JSON string or list names.
pub(crate) fn named(sample: &Sample<'static>, names: &Value) -> Sample<'static> {
    let names = names.as_array().map_or(std::slice::from_ref(names), Vec::as_slice);
    let position =
        |name: &Value| sample.columns().position(|column| name == column.name()).unwrap();
    sample.select(&names.iter().map(position).collect::<Vec<_>>()).unwrap()
}

/// The cells below the header.
pub(crate) fn cells(name: &str) -> Vec<Vec<String>> {
    fs::read_to_string(path(name))
        .unwrap()
        .lines()
        .skip(1)
        .map(|line| line.split(',').map(String::from).collect())
        .collect()
}

pub(crate) fn matrix(name: &str) -> Array2<f64> {
    let cells = cells(name);
    Array2::from_shape_fn((cells.len(), cells[0].len()), |(row, column)| {
        cells[row][column].parse().unwrap()
    })
}
