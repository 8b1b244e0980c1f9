//! What the script needs to know of each column, once for all its pictures.

use serde_json::{Value, json};

use super::{Pictures, Scale};
use crate::bins::Binned;

impl Pictures<'_> {
    /// By the places of the columns.
    pub(in crate::page) fn axes(&self) -> Value {
        self.columns.iter().map(|(place, column)| (place.to_string(), self.axis(column))).collect()
    }

    /// The name of a column, and for numbers its bins, its ticks and any dots as shares of the axis.
    fn axis(&self, column: &Binned<'_>) -> Value {
        let bins = &column.bins;
        if !bins.has_ranges {
            return json!({ "name": bins.name });
        }
        let scale = Scale::of_column(bins);
        let edge = |edge: f64| scale.at(edge - bins.half_step());
        let dot = |&row: &usize| Some(scale.at(column.value(row)?));
        let mut axis = scale.json();
        axis["name"] = bins.name.as_str().into();
        axis["bins"] = bins.all.iter().map(|bin| json!([edge(bin.low), edge(bin.high)])).collect();
        axis["labels"] = bins.each().labels.into();
        axis["dots"] = json!(self.dots.as_ref().map(|rows| Vec::from_iter(rows.iter().map(dot))));
        axis
    }
}
