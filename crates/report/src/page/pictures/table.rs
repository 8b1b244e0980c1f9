//! The picture of the shares of several categories in each group of x.

use serde_json::{Value, json};

use super::chart::{Chart, LABEL_LENGTH, size_text};
use super::gauge::Gauge;
use crate::labels::labels;
use crate::page::counts::Line;

/// The rounds in which the lines and the cells are ordered by each other.
const SORTING_ROUNDS: usize = 4;

impl Chart<'_> {
    pub(in crate::page) fn table(&self) -> Value {
        let (mut lines, mut cells) =
            (Vec::from_iter(&self.lines), Vec::from_iter(0..self.cross.cells.len()));
        self.gather_on_diagonal(&mut lines, &mut cells);
        let of_line = |line: &&Line| {
            let shares = Vec::from_iter(
                cells.iter().map(|&cell| Gauge::Share(cell).level(&self.cross, line)),
            );
            json!({
                "label": self.label(line),
                "size": size_text(line.size, self.cross.y.privacy),
                "shares": Vec::from_iter(shares.iter().map(|share| (100.0 * share.value).ceil() as u8)),
                "texts": Vec::from_iter(shares.iter().map(|share| &share.text)),
            })
        };
        let heads = labels(&self.cross.cells.labels, LABEL_LENGTH);
        json!({
            "kind": "table",
            "x": self.places[0],
            "y": self.places[1],
            "heads": Vec::from_iter(cells.iter().map(|&cell| &heads[cell])),
            "lines": Vec::from_iter(lines.iter().map(of_line)),
            "leftOut": self.left_out,
        })
    }

    /// Orders each column that has no order of its own by the other. Lines that were cut keep theirs.
    fn gather_on_diagonal(&self, lines: &mut [&Line], cells: &mut [usize]) {
        let share = |line: &Line, cell: usize| line.cells[cell] / line.total;
        for _ in 0..SORTING_ROUNDS {
            if !self.cross.y.is_ordered {
                let place = |cell: usize| mean_place(lines.iter().map(|line| share(line, cell)));
                cells.sort_by(|&a, &b| place(a).total_cmp(&place(b)));
            }
            if !self.cross.x.is_ordered && self.left_out == 0 {
                let place = |line: &Line| mean_place(cells.iter().map(|&cell| share(line, cell)));
                lines.sort_by(|a, b| place(a).total_cmp(&place(b)));
            }
        }
    }
}

/// The mean of the places 0, 1, 2 and so on, by these weights.
fn mean_place(weights: impl Iterator<Item = f64>) -> f64 {
    let (mut sum, mut total) = (0.0, f64::MIN_POSITIVE);
    for (place, weight) in weights.enumerate() {
        sum += place as f64 * weight;
        total += weight;
    }
    sum / total
}
