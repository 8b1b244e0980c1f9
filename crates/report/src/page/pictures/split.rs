//! A pair within each group of a third column.

use serde_json::Value;

use super::chart::LABEL_LENGTH;
use super::{Chart, Course, Pictures, RANGES, Style};
use crate::bins::Groups;
use crate::labels::labels;
use crate::page::counts::Cross;

/// The courses of an overlay, by a column of numbers and by one of categories.
const RANGE_COURSES: usize = 3;
pub(in crate::page) const MAX_COURSES: usize = 6;

/// Where x has categories, more lines than this would tangle.
const OVERLAID_CATEGORIES: usize = 10;

impl Pictures<'_> {
    /// A chart of a pair that is coarse enough to be split into this many courses.
    pub(in crate::page) fn chart_to_split(
        &self,
        places: [usize; 2],
        courses: usize,
    ) -> Option<Chart<'_>> {
        let x = &self.column(places[0])?.bins;
        // A share needs more rows than a mean does.
        let longest = if self.column(places[1])?.bins.has_ranges { 2 * RANGES } else { RANGES };
        let most = if x.has_ranges {
            self.points(places[1], courses).min(longest)
        } else {
            OVERLAID_CATEGORIES
        };
        self.chart_by(places, x.groups(most))
    }

    /// The course of a chart in each of some groups of a third column.
    pub(in crate::page) fn courses(
        &self,
        chart: &Chart<'_>,
        third: usize,
        groups: &Groups,
    ) -> Vec<Course> {
        let columns = [chart.places[0], chart.places[1], third].map(|place| self.column(place));
        let [Some(x), Some(y), Some(third)] = columns else { return Vec::new() };
        let names = labels(&groups.labels, LABEL_LENGTH);
        let mut courses = Vec::new();
        for (part, name) in Cross::split([x, y], third, groups).into_iter().zip(names) {
            courses.push(Course { name, style: Style::Named, lines: part.lines(&chart.groups) });
        }
        courses
    }

    /// The picture of a pair, with a course for each group of a third column.
    pub(in crate::page) fn split(&self, places: [usize; 2], third: usize) -> Option<Value> {
        let bins = &self.column(third)?.bins;
        let groups = bins.groups(if bins.has_ranges { RANGE_COURSES } else { MAX_COURSES });
        let chart = self.chart_to_split(places, groups.len())?;
        Some(chart.overlay(self.name(third), &self.courses(&chart, third, &groups)))
    }
}
