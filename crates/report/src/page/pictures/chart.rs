//! y in some groups of x: what every picture of a pair starts from, and the sentence that it shows.

use super::gauge::{Gauge, Level};
use crate::bins::Groups;
use crate::labels::labels;
use crate::numbers::{significant, written};
use crate::page::counts::{Cross, Line};
use crate::page::html::{Html, html, name};
use crate::privacy::Privacy;

/// The most lines of categories. Of more, the highest and the lowest are drawn.
const MAX_LINES: usize = 24;

/// The characters of a category's name.
pub(super) const LABEL_LENGTH: usize = 40;

/// A category counts as high or low by its distance from the whole, times rows / (rows + `PRIOR_ROWS`). So a
/// small one does not lead by chance.
const PRIOR_ROWS: f64 = 20.0;

pub(in crate::page) struct Chart<'c> {
    /// Those of x and y in the table.
    pub(in crate::page) places: [usize; 2],
    pub(in crate::page) cross: Cross<'c>,
    pub(in crate::page) groups: Groups,
    /// Those that are drawn, in their order.
    pub(in crate::page) lines: Vec<Line>,
    pub(in crate::page) gauge: Gauge,
    /// The lines between the highest and the lowest that have no room.
    pub(super) left_out: usize,
}

impl<'c> Chart<'c> {
    /// There is none unless y has two groups that may be shown.
    pub(super) fn new(
        places: [usize; 2],
        cross: Cross<'c>,
        mut groups: Groups,
        is_target: bool,
    ) -> Option<Self> {
        let mut lines = cross.lines(&groups);
        if lines.is_empty() || cross.cells.len() < 2 {
            return None;
        }
        let (gauge, mut left_out) = (Gauge::new(&cross, &lines, is_target), 0);
        if !cross.x.is_ordered {
            let level = |line: &Line| gauge.level(&cross, line).value;
            lines.sort_by(|a, b| level(b).total_cmp(&level(a)));
            if lines.len() > MAX_LINES {
                left_out = lines.len() - MAX_LINES;
                lines.drain(MAX_LINES / 2..MAX_LINES / 2 + left_out);
            }
        }
        groups.labels = labels(&groups.labels, LABEL_LENGTH);
        Some(Self { places, cross, groups, lines, gauge, left_out })
    }

    pub(in crate::page) fn level(&self, line: &Line) -> Level {
        self.gauge.level(&self.cross, line)
    }

    pub(in crate::page) fn line(&self, group: usize) -> Option<&Line> {
        self.lines.iter().find(|line| line.group == group)
    }

    pub(in crate::page) fn label(&self, line: &Line) -> &str {
        &self.groups.labels[line.group]
    }

    /// Whether y has three or more categories, so that no one number sums it up.
    pub(in crate::page) fn has_classes(&self) -> bool {
        matches!(self.gauge, Gauge::Share(_)) && self.cross.cells.len() > 2
    }

    /// Whether a difference between two levels means anything to a reader. That of two dates, in seconds, does not.
    pub(in crate::page) fn has_differences(&self) -> bool {
        !self.has_classes() && self.cross.y.axis.is_none_or(|axis| !axis.is_calendar())
    }

    /// The levels and the quartiles of some lines, which a scale must hold.
    pub(in crate::page) fn extent(&self, lines: &[Line]) -> Vec<f64> {
        let quartiles = lines.iter().filter_map(|line| self.gauge.quartiles(&self.cross, line));
        lines.iter().map(|line| self.level(line).value).chain(quartiles.flatten()).collect()
    }

    /// A difference between two levels as a reader counts it: for shares in percentage points.
    pub(in crate::page) fn in_units(&self, difference: f64) -> f64 {
        if matches!(self.gauge, Gauge::Share(_)) { 100.0 * difference } else { difference }
    }

    pub(in crate::page) fn difference_text(&self, difference: f64) -> String {
        match (self.gauge, &self.cross.y.axis) {
            (Gauge::Mean | Gauge::Median, Some(axis)) => axis.difference_text(difference),
            _ => format!("{} points", written(significant(self.in_units(difference), 2))),
        }
    }

    pub(in crate::page) fn difference_title(&self) -> String {
        let Cross { y, cells, .. } = &self.cross;
        match self.gauge {
            Gauge::Share(cell) => format!(
                "Difference in percentage points of rows in which {} is {}",
                y.name, cells.labels[cell]
            ),
            _ => format!("Difference in the mean of {}", y.name),
        }
    }

    /// The line in which y is surely highest, and that in which it is lowest.
    pub(in crate::page) fn extremes(&self) -> Option<[&Line; 2]> {
        let usual = self.level(&self.cross.whole()?).value;
        let prior = if self.cross.x.has_ranges { 0.0 } else { PRIOR_ROWS };
        let excess =
            |line: &Line| (self.level(line).value - usual) * line.size / (line.size + prior);
        let named = || self.lines.iter().filter(|line| Some(line.group) != self.groups.others);
        let order = |a: &&Line, b: &&Line| excess(a).total_cmp(&excess(b));
        Some([named().max_by(order)?, named().min_by(order)?])
    }

    /// Says where y is highest and where lowest, unless the picture shows no difference.
    pub(in crate::page) fn sentence(&self) -> Option<Html> {
        self.contrast(self.extremes()?)
    }

    /// The same for any two lines.
    pub(in crate::page) fn contrast(&self, mut ends: [&Line; 2]) -> Option<Html> {
        ends.sort_by(|a, b| self.level(b).value.total_cmp(&self.level(a).value));
        let [most, least] = ends.map(|line| self.level(line));
        let [first, second] = ends.map(|line| name(self.label(line)));
        let [x, y] = [self.cross.x, self.cross.y].map(|side| name(&side.name));
        most.differs_from(&least).then(|| match self.gauge {
            Gauge::Share(cell) => html!(
                "{} is {} in <b>{}</b> of the rows where {} is {}, and in <b>{}</b> where it is {}.",
                y, name(&self.cross.cells.labels[cell]), most.text, x, first, least.text, second
            ),
            centre => html!(
                "{} {} <b>{}</b> where {} is {}, and <b>{}</b> where it is {}.",
                y, centre.verb(), most.text, x, first, least.text, second
            ),
        })
    }
}

/// A number of rows that was rounded, without the digits that would make it seem exact.
pub(in crate::page) fn size_text(rows: f64, privacy: Privacy) -> String {
    match privacy {
        Privacy::Counts => format!("≈{}", written(significant(privacy.rounded(rows), 2))),
        Privacy::Rows => written(rows),
    }
}
