//! The picture of two columns of numbers: a shade for the rows in each cell, and the curve of the means.

use serde_json::{Value, json};

use super::chart::Chart;
use super::scale::Scale;
use crate::numbers::{significant, written};
use crate::page::counts::Line;

/// More could not be told apart in a key.
const SHADES: usize = 6;

/// The fewest rows of a cell that is not blank.
const FEWEST: f64 = 2.0;

/// Above this, one row more or less does not matter to the key.
const SMALL: f64 = 30.0;

impl Chart<'_> {
    /// `columns` has a line for each bin of x.
    pub(super) fn grid(&self, columns: &[Line], has_curve: bool) -> Value {
        let fullest =
            columns.iter().flat_map(|line| line.cells.iter().copied()).fold(0.0, f64::max);
        let steps = steps(fullest);
        let digit = |&rows: &f64| {
            // A light row of a survey still gets the first shade.
            let shade = steps.partition_point(|&step| step <= rows).max(usize::from(rows > 0.0));
            char::from(b'0' + shade as u8)
        };
        let [across, up] = [self.cross.x, self.cross.y].map(Scale::of_column);
        let point = |line: &Line| {
            let level = self.level(line);
            let x = across.at(self.cross.x.value_of(&self.groups, line.group));
            json!([x, up.at(level.value), self.label(line), level.text])
        };
        json!({
            "kind": "grid",
            "x": self.places[0],
            "y": self.places[1],
            "bins": Vec::from_iter(columns.iter().map(|line| line.group)),
            "shades": Vec::from_iter(columns.iter().map(|line| String::from_iter(line.cells.iter().map(digit)))),
            "steps": Vec::from_iter(steps.iter().copied().map(written)),
            "gauge": self.gauge.name(),
            "curve": has_curve.then(|| Vec::from_iter(self.lines.iter().map(point))),
        })
    }
}

/// The rows from which each shade starts. They grow as squares, so that thin parts show beside a full cell.
fn steps(fullest: f64) -> Vec<f64> {
    let mut steps = vec![FEWEST];
    for shade in 1..SHADES {
        let rows = fullest * (shade as f64 / SHADES as f64).powi(2);
        // A small step lies between two multiples of three, and so is true of the count before it was rounded.
        let step =
            if rows < SMALL { 3.0 * (rows / 3.0).ceil() - 1.0 } else { significant(rows, 2) };
        if step > steps[steps.len() - 1] && step <= fullest {
            steps.push(step);
        }
    }
    steps
}
