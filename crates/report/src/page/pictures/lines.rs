//! The picture of several courses of y along x, overlaid on one scale.

use serde_json::{Value, json};

use super::chart::{Chart, size_text};
use super::scale::Scale;
use crate::page::counts::Line;

/// The middle halves of more courses would hide each other.
const MAX_BANDS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::page) enum Style {
    /// It has a colour, and stands in the key.
    Named,
    /// It is one of many, which share a name in the key.
    Muted,
    /// It is of all rows.
    Overall,
}

/// y along x in some of the rows.
pub(in crate::page) struct Course {
    pub(in crate::page) name: String,
    pub(in crate::page) style: Style,
    pub(in crate::page) lines: Vec<Line>,
}

impl Course {
    pub(in crate::page) fn line(&self, group: usize) -> Option<&Line> {
        self.lines.iter().find(|line| line.group == group)
    }
}

impl Chart<'_> {
    /// The scale of an overlay.
    pub(in crate::page) fn scale_of(&self, courses: &[Course]) -> Scale<'_> {
        let mut extent = Vec::new();
        for Course { lines, .. } in courses {
            match courses.len() <= MAX_BANDS {
                true => extent.extend(self.extent(lines)),
                false => extent.extend(lines.iter().map(|line| self.level(line).value)),
            }
        }
        self.gauge.scale(&self.cross, &extent)
    }

    /// The `legend` says what the courses are of.
    pub(in crate::page) fn overlay(&self, legend: &str, courses: &[Course]) -> Value {
        let (scale, has_bands) = (self.scale_of(courses), courses.len() <= MAX_BANDS);
        let of_course = |course: &Course| {
            let point = |own: &Line| {
                let line = course.line(own.group)?;
                let (level, size) = (self.level(line), size_text(line.size, self.cross.y.privacy));
                let quartiles = self.gauge.quartiles(&self.cross, line).filter(|_| has_bands);
                let band = quartiles.map(|ends| ends.map(|end| scale.at(end)));
                Some(match course.style {
                    Style::Muted => json!({ "at": scale.at(level.value) }),
                    _ => {
                        json!({ "at": scale.at(level.value), "text": level.text, "size": size, "band": band })
                    }
                })
            };
            json!({
                "name": course.name,
                "isMuted": course.style == Style::Muted,
                "isOverall": course.style == Style::Overall,
                "points": Vec::from_iter(self.lines.iter().map(point)),
            })
        };
        let value = |line: &Line| self.cross.x.value_of(&self.groups, line.group);
        let values = Vec::from_iter(self.lines.iter().map(value));
        let across = self.cross.x.has_ranges.then(|| Scale::of_values(self.cross.x, &values));
        let of_line = |line: &Line| json!({ "label": self.label(line), "at": across.as_ref().map(|scale| scale.at(value(line))) });
        json!({
            "kind": "lines",
            "x": self.places[0],
            "y": self.places[1],
            "gauge": self.gauge.name(),
            "scale": scale.json(),
            "across": across.as_ref().map(Scale::json),
            "legend": legend,
            "lines": Vec::from_iter(self.lines.iter().map(of_line)),
            "courses": Vec::from_iter(courses.iter().filter(|course| !course.lines.is_empty()).map(of_course)),
        })
    }
}
