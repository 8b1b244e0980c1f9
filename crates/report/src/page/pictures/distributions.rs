//! The picture of one column in an old table and a new one: the share of each table's rows along its values.

use serde_json::json;

use super::chart::{Chart, size_text};
use super::gauge::written;
use super::{Gauge, Picture, Pictures, Scale};
use crate::page::counts::Line;
use crate::page::html::{Html, html, name};

impl Pictures<'_> {
    /// The rows of the old table and of the new. The column at `tables` tells them apart.
    pub(in crate::page) fn sizes(&self, tables: usize) -> Option<Html> {
        let chart = self.chart([tables, tables], 2)?;
        let [old, new] = [chart.line(0)?, chart.line(1)?]
            .map(|line| size_text(line.size, chart.cross.y.privacy));
        Some(html!("The old table has {} rows, and the new one {}.", old, new))
    }

    pub(in crate::page) fn distributions(&self, place: usize, tables: usize) -> Picture {
        let chart = self.chart([tables, place], 2);
        chart
            .and_then(|chart| chart.distributions([chart.line(0)?, chart.line(1)?]))
            .unwrap_or_default()
    }
}

impl Chart<'_> {
    /// Of the old line and the new.
    fn distributions(&self, both: [&Line; 2]) -> Option<Picture> {
        let (cross, cells) = (&self.cross, 0..self.cross.cells.len());
        let across = cross.y.has_ranges.then(|| Scale::of_column(cross.y));
        // Bins that were joined are wider, and would else look fuller.
        let width = |cell: usize| {
            across.as_ref().map_or(1.0, |scale| {
                (scale.at(cross.y.all[cell].high) - scale.at(cross.y.all[cell].low)).max(0.002)
            })
        };
        let mut widths = Vec::from_iter(cells.clone().map(width));
        widths.sort_by(f64::total_cmp);
        let height = |line: &Line, cell: usize| {
            line.cells[cell] / line.total * widths[widths.len() / 2] / width(cell)
        };

        let heights = Vec::from_iter(
            both.iter().flat_map(|line| cells.clone().map(|cell| height(line, cell))),
        );
        let scale = Scale::of_shares("Share of the table's rows".to_owned(), &heights);
        let course = |line: &Line| {
            let point = |cell: usize| {
                let text = Gauge::Share(cell).level(cross, line).text;
                json!({ "at": scale.at(height(line, cell)), "text": text })
            };
            json!({ "name": self.label(line), "points": Vec::from_iter(cells.clone().map(point)) })
        };
        let of_cell = |cell: usize| json!({ "label": cross.cells.labels[cell], "at": across.as_ref().map(|scale| scale.at(cross.y.all[cell].value)) });
        let drawing = json!({
            "kind": if across.is_some() { "lines" } else { "pairedBars" },
            "x": self.places[1],
            "scale": scale.json(),
            "across": across.as_ref().map(Scale::json),
            "legend": cross.x.name,
            "lines": Vec::from_iter(cells.clone().map(of_cell)),
            "courses": both.map(course),
        });
        Some(Picture { drawing: Some(drawing), sentence: self.change(both), has_clusters: false })
    }

    /// For numbers the level and the middle half, and for categories the one whose share has moved most.
    fn change(&self, both: [&Line; 2]) -> Option<Html> {
        let (cross, title) = (&self.cross, name(&self.cross.y.name));
        let [old, new] = both.map(|line| self.level(line).text);
        if let Gauge::Share(cell) = self.gauge {
            let category = name(&cross.cells.labels[cell]);
            return (old != new).then(|| {
                html!(
                    "{} is {} in <b>{}</b> of the new rows, and was in <b>{}</b> of the old.",
                    title,
                    category,
                    new,
                    old
                )
            });
        }
        let half = |line: &Line| {
            Some(
                self.gauge
                    .quartiles(cross, line)?
                    .map(|end| written(cross, line, end))
                    .join(" to "),
            )
        };
        let halves = half(both[0]).zip(half(both[1])).filter(|(old, new)| old != new);
        let halves = halves.map(|(old, new)| {
            html!(" The middle half of its rows runs from {}, and ran from {}.", new, old)
        });
        match old == new {
            true => halves
                .map(|halves| html!("{} still {} {}.{}", title, self.gauge.verb(), new, halves)),
            false => Some(html!(
                "{} {} <b>{}</b> in the new table, against <b>{}</b> in the old.{}",
                title,
                self.gauge.verb(),
                new,
                old,
                halves
            )),
        }
    }
}
