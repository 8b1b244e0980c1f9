//! The pictures of a page, as data that its script draws. All are made from [rounded counts](super::counts).

mod axes;
mod chart;
mod clusters;
mod distributions;
mod gauge;
mod grid;
mod levels;
mod lines;
mod ranking;
mod scale;
mod split;
mod table;

use std::collections::BTreeMap;
use std::sync::Arc;

use depmeter::sample::sampler::Sampler;
use depmeter::{Rows, Series};
use rayon::prelude::*;
use serde_json::Value;

use super::counts::Cross;
use super::html::Html;
use crate::bins::{Binned, Bins, Groups};
use crate::labels::labels;
use crate::privacy::Privacy;
pub(super) use chart::{Chart, size_text};
pub(super) use gauge::{Gauge, Level};
pub(super) use lines::{Course, Style};
pub(super) use ranking::{Bar, ranking};
pub(super) use scale::Scale;
pub(super) use split::MAX_COURSES;

/// With dots, the most rows that are drawn.
const MAX_DOTS: usize = 1000;

/// The characters of a column's name. The script breaks it into lines.
const NAME_LENGTH: usize = 100;

/// The lines that a column of numbers is cut into, beside categories.
pub(super) const RANGES: usize = 8;

/// With fewer rows, a grid would be a handful of rectangles.
const FEW_ROWS: f64 = 100.0;

/// A course has half the root of its rows as points, within these.
const POINTS: [usize; 2] = [4, 26];

pub(super) struct Pictures<'p> {
    columns: BTreeMap<usize, Binned<'p>>,
    target: Option<usize>,
    /// The rows that are drawn singly, if any are.
    dots: Option<Vec<usize>>,
}

/// What the test of a pair has found, which decides whether its picture gets a curve of the means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trend {
    /// The curve would mislead, as through a ring or through noise.
    None,
    Curve,
    /// A loose curve with bends, which may as well be clusters.
    CurveOrClusters,
}

/// The picture of y against x.
#[derive(Default)]
pub(super) struct Picture {
    pub(super) drawing: Option<Value>,
    /// Where it shows y as high and where as low.
    pub(super) sentence: Option<Html>,
    /// Whether it shows clusters in place of a curve.
    pub(super) has_clusters: bool,
}

impl<'p> Pictures<'p> {
    /// For some columns of one length, by their places in the table.
    pub(super) fn new(
        all: Vec<(usize, Series<'p>)>,
        target: Option<usize>,
        privacy: Privacy,
    ) -> Self {
        let names =
            labels(&Vec::from_iter(all.iter().map(|(_, series)| series.name())), NAME_LENGTH);
        let binned = |((place, series), name)| (place, Binned::new(series, name, privacy));
        Self::of(all.into_par_iter().zip(names).map(binned).collect(), target)
    }

    fn of(columns: BTreeMap<usize, Binned<'p>>, target: Option<usize>) -> Self {
        let first = columns.values().next().filter(|column| column.bins.privacy == Privacy::Rows);
        let dots = first.map(|column| {
            let (rows, _) = crate::pair::drawn_rows(column.series.column().weights());
            let sampler = Sampler { rows: MAX_DOTS, seed: depmeter::DEFAULT_SEED };
            let drawn = sampler.draw(rows.len(), &Rows::default());
            drawn.iter().map(|&index| rows[index as usize]).collect()
        });
        Self { columns, target, dots }
    }

    /// Other rows of some of the columns, in the same bins.
    pub(super) fn of_other_rows<'o>(
        &self,
        all: impl IntoIterator<Item = (usize, Series<'o>)>,
    ) -> Pictures<'o> {
        let binned = |(place, series): (usize, Series<'o>)| {
            Some((place, Binned::with_bins(series, self.column(place)?.bins.clone())))
        };
        Pictures::of(all.into_iter().filter_map(binned).collect(), self.target)
    }

    /// Adds some words to the name of a column.
    pub(super) fn qualify(&mut self, place: usize, words: &str) {
        if let Some(column) = self.columns.get_mut(&place) {
            let bins = Arc::make_mut(&mut column.bins);
            bins.name = format!("{} {words}", bins.name);
        }
    }

    pub(super) fn column(&self, place: usize) -> Option<&Binned<'p>> {
        self.columns.get(&place)
    }

    /// Whether the page may name this category of the column at a place.
    pub(super) fn names(&self, place: usize, label: &str) -> bool {
        self.column(place).is_some_and(|column| column.bins.names(label))
    }

    /// The name of a column, as its pictures have it.
    pub(super) fn name(&self, place: usize) -> &str {
        self.column(place).map_or("", |column| &column.bins.name)
    }

    /// The same two places as x and y. A target is y, and else numbers are, or the fewer categories. A date is x.
    pub(super) fn oriented(&self, mut pair: [usize; 2]) -> [usize; 2] {
        let fitness = |bins: &Bins| match bins.has_ranges {
            true if bins.axis.as_ref().is_some_and(|axis| axis.is_calendar()) => 0,
            true => 1,
            false => -(bins.all.len() as isize),
        };
        pair.sort_by_key(|&place| self.column(place).map(|column| fitness(&column.bins)));
        pair.sort_by_key(|&place| Some(place) == self.target);
        pair
    }

    /// y by every category of x, or by at most this many ranges.
    pub(super) fn chart(&self, places: [usize; 2], ranges: usize) -> Option<Chart<'_>> {
        let x = &self.column(places[0])?.bins;
        self.chart_by(places, if x.has_ranges { x.groups(ranges) } else { x.each() })
    }

    /// There is none unless each column has two groups that may be shown.
    fn chart_by(&self, places: [usize; 2], groups: Groups) -> Option<Chart<'_>> {
        let cross = Cross::new(self.column(places[0])?, self.column(places[1])?);
        let chart = Chart::new(places, cross, groups, self.target == Some(places[1]))?;
        (chart.lines.len() > 1).then_some(chart)
    }

    /// All rows of a target as one line.
    pub(super) fn whole(&self, place: usize) -> Option<Chart<'_>> {
        let column = self.column(place)?;
        Chart::new([place; 2], Cross::new(column, column), column.bins.together(), true)
    }

    /// The picture that suits the kinds of two columns.
    pub(super) fn pair(&self, places: [usize; 2], trend: Trend) -> Picture {
        let has_ranges = |&place: &usize| self.column(place).is_some_and(|own| own.bins.has_ranges);
        let are_numbers = places.iter().all(has_ranges);
        let ranges = if are_numbers { self.points(places[1], 1) } else { RANGES };
        let Some(chart) = self.chart(places, ranges) else { return Picture::default() };
        let Some(whole) = chart.cross.whole() else { return Picture::default() };
        let mut picture = Picture::default();
        picture.drawing = Some(if !are_numbers {
            let scale = chart.gauge.scale(&chart.cross, &chart.extent(&chart.lines));
            self.by_lines(&chart, &scale, &chart.level(&whole))
        } else if whole.size < FEW_ROWS && self.dots.is_none() {
            let all =
                Course { name: String::new(), style: Style::Named, lines: chart.lines.clone() };
            chart.overlay("", &[all])
        } else {
            let columns = chart.cross.lines(&chart.cross.x.each());
            picture.has_clusters =
                trend == Trend::CurveOrClusters && clusters::count(&chart.cross, &columns) > 1;
            chart.grid(&columns, trend != Trend::None && !picture.has_clusters)
        });
        picture.sentence =
            chart.sentence().filter(|_| trend != Trend::None && !picture.has_clusters);
        picture
    }

    /// The picture of a chart with a line for each group. The scale and the overall level may be those of several.
    pub(super) fn by_lines(&self, chart: &Chart<'_>, scale: &Scale<'_>, overall: &Level) -> Value {
        if chart.has_classes() {
            return chart.table();
        }
        let mut drawing = chart.levels(scale, overall);
        if let (Some(rows), Some(x), true) =
            (&self.dots, self.column(chart.places[0]), chart.cross.y.has_ranges)
        {
            // A letter gives the line of each dot.
            let letter = |&row: &usize| {
                let group = x.bin(row).map(|bin| chart.groups.of_bins[bin]);
                let line = chart.lines.iter().position(|line| Some(line.group) == group);
                line.and_then(|line| char::from_u32(u32::from('A') + line as u32)).unwrap_or('-')
            };
            drawing["dots"] = String::from_iter(rows.iter().map(letter)).into();
        }
        drawing
    }

    /// Those of each course, where the rows of a column are split into this many.
    fn points(&self, place: usize, courses: usize) -> usize {
        let rows = self.column(place).map_or(0.0, |column| column.bins.rows());
        (((rows / courses as f64).sqrt() / 2.0) as usize).clamp(POINTS[0], POINTS[1])
    }
}
