//! The picture of one number for each group of x: a bar for a share, and else a mark with the middle half.

use serde_json::{Value, json};

use super::FEW_ROWS;
use super::chart::{Chart, size_text};
use super::gauge::{Level, written};
use super::scale::Scale;
use crate::page::counts::Line;

impl Chart<'_> {
    /// With a rule at the `overall` level.
    pub(in crate::page) fn levels(&self, scale: &Scale<'_>, overall: &Level) -> Value {
        let of_line = |line: &Line| {
            let level = self.level(line);
            let quartiles = self.gauge.quartiles(&self.cross, line);
            json!({
                "label": self.label(line),
                "size": size_text(line.size, self.cross.y.privacy),
                "at": scale.at(level.value),
                "text": level.text,
                "band": quartiles.map(|ends| ends.map(|end| scale.at(end))),
                "half": quartiles.map(|ends| ends.map(|end| written(&self.cross, line, end))),
            })
        };
        json!({
            "kind": "levels",
            "x": self.places[0],
            "y": self.places[1],
            "gauge": self.gauge.name(),
            "scale": scale.json(),
            "overall": { "at": scale.at(overall.value), "text": overall.text },
            "lines": Vec::from_iter(self.lines.iter().map(of_line)),
            "hasFewRows": self.cross.y.rows() < FEW_ROWS,
            "leftOut": self.left_out,
        })
    }
}
