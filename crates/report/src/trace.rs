//! The picture of a stream.

use depmeter::JointMeasure;
use depmeter::analysis::{Estimate, Event, Monitor};
use kuva::plot::LinePlot;
use kuva::render::annotations::{ReferenceLine, ShadedRegion, TextAnnotation};
use kuva::render::plots::Plot;

use crate::figure::{BLUE, Figure, ORANGE, Panel};
use crate::labels::{NAME_LENGTH, labels, shortened};

/// More points of a line, marks or panels would not show more.
const MAX_POINTS: usize = 1500;
const MAX_MARKS: usize = 500;
const MAX_LABELS: usize = 12;
const MAX_SETS: usize = 6;
const MAX_COLUMNS: usize = 8;

/// The part of a column's strength that is drawn. A block beyond it lies on the edge.
const SHOWN: [f64; 2] = [-1.3, 1.8];

/// The scores of a stream and what its alarms rest on, thinned as it grows.
pub struct Trace {
    measure: String,
    learning: f64,
    sets: Vec<Set>,
}

struct Set {
    label: String,
    score: Line,
    columns: Vec<Column>,
}

struct Column {
    name: String,
    strength: Line,
    low: Option<f64>,
    marks: Vec<Mark>,
}

struct Mark {
    row: f64,
    /// What went wrong, or nothing for a recovery.
    change: Option<String>,
}

/// Each point is the mean of `stride` values, and NaN if there were none.
#[derive(Default)]
struct Line {
    points: Vec<(f64, f64)>,
    stride: usize,
    waiting: Vec<f64>,
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let known: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
    known.iter().sum::<f64>() / known.len() as f64
}

impl Line {
    fn add(&mut self, row: f64, value: f64) {
        self.waiting.push(value);
        if self.waiting.len() >= self.stride {
            self.points.push((row, mean(self.waiting.drain(..))));
        }
        if self.points.len() >= MAX_POINTS {
            let joined =
                |two: &[(f64, f64)]| (two[two.len() - 1].0, mean(two.iter().map(|point| point.1)));
            self.points = self.points.chunks(2).map(joined).collect();
            self.stride = 2 * self.stride.max(1);
        }
    }

    fn panel(&self, last: f64) -> Panel {
        let stretches = self.points.split(|point| point.1.is_nan()).filter(|part| part.len() > 1);
        let line = |part: &[(f64, f64)]| {
            Plot::Line(
                LinePlot::new().with_data(part.to_vec()).with_color(BLUE).with_stroke_width(1.2),
            )
        };
        let lines: Vec<Plot> = stretches.map(line).collect();
        let panel = if lines.is_empty() { Panel::message("") } else { Panel::new(lines) };
        panel.with(|mut layout| {
            layout.suppress_x_ticks = false;
            layout.with_x_axis_min(0.0).with_x_axis_max(last).with_force_margins(70.0, 30.0)
        })
    }
}

impl Trace {
    /// An empty trace of a monitor whose scores are by this measure.
    pub fn new(monitor: &Monitor<impl JointMeasure>, measure: &str) -> Self {
        let names = labels(monitor.names(), NAME_LENGTH);
        let column = |&column: &usize| Column {
            name: names[column].clone(),
            strength: Line::default(),
            low: None,
            marks: Vec::new(),
        };
        let set = |(index, columns): (usize, &Vec<usize>)| Set {
            label: shortened(&monitor.label(index), 80),
            score: Line::default(),
            columns: columns.iter().map(column).collect(),
        };
        let sets = monitor.subspaces().iter().enumerate().take(MAX_SETS).map(set).collect();
        Self { measure: measure.to_owned(), learning: monitor.learning() as f64, sets }
    }

    /// Takes an estimate that the monitor has just given.
    pub fn add(&mut self, monitor: &Monitor<impl JointMeasure>, estimate: &Estimate) {
        let Some(set) = self.sets.get_mut(estimate.subspace) else { return };
        let row = estimate.row as f64;
        set.score.add(row, estimate.score.clone().unwrap_or(f64::NAN));
        let strengths = monitor.strengths(estimate.subspace);
        for (column, strength) in set.columns.iter_mut().zip(strengths) {
            column.low = column.low.or(strength.map(|strength| strength.low));
            column
                .strength
                .add(row, strength.map_or(f64::NAN, |one| one.share.clamp(SHOWN[0], SHOWN[1])));
        }
        let (Some(event), Some(cause)) = (estimate.event, &estimate.cause) else { return };
        let (Event::Alarm(named) | Event::Recovered(named)) = event;
        for (column, &index) in set.columns.iter_mut().zip(&monitor.subspaces()[estimate.subspace])
        {
            if named.is_none_or(|named| named == index) && column.marks.len() < MAX_MARKS {
                let change = matches!(event, Event::Alarm(_)).then(|| cause.change.to_string());
                column.marks.push(Mark { row, change });
            }
        }
    }

    /// The score of each set, and under it the links of its columns, those with alarms first.
    pub fn figure(&self) -> Figure {
        let ends = self.sets.iter().filter_map(|set| set.score.points.last());
        let last = ends.map(|point| point.0).fold(1.0, f64::max);
        let mut panels = Vec::new();
        for set in &self.sets {
            let title = format!("{}: the score", set.label);
            panels.push(
                set.score
                    .panel(last)
                    .with(|layout| layout.with_title(title).with_y_label(&self.measure)),
            );
            let mut columns: Vec<&Column> = set.columns.iter().collect();
            columns.retain(|column| column.low.is_some() || !column.marks.is_empty());
            columns.sort_by_key(|column| std::cmp::Reverse(column.marks.len()));
            panels
                .extend(columns.iter().take(MAX_COLUMNS).map(|column| self.strength(column, last)));
        }
        if let Some(panel) = panels.last_mut() {
            panel.layout.x_label = Some("row".to_owned());
        }
        Figure::grid(panels, 1, [900.0, 210.0])
    }

    fn strength(&self, column: &Column, last: f64) -> Panel {
        let mut panel = column.strength.panel(last);
        let layout = &mut panel.layout;
        let learning = ShadedRegion::vertical(0.0, self.learning.min(last));
        layout.shaded_regions.push(learning.with_color("#999999").with_opacity(0.2));
        layout.annotations.push(
            TextAnnotation::new("learning", self.learning.min(last) / 2.0, 0.0).with_font_size(11),
        );
        if let Some(low) = column.low {
            layout.reference_lines.push(ReferenceLine::horizontal(low).with_color("#333333"));
        }
        let mut labelled = f64::MIN;
        for (index, mark) in column.marks.iter().enumerate() {
            let Some(change) = &mark.change else { continue };
            let end = column.marks.get(index + 1).map_or(last, |next| next.row);
            let fault = ShadedRegion::vertical(mark.row, end.max(mark.row + last / 400.0));
            layout.shaded_regions.push(fault.with_color(ORANGE).with_opacity(0.25));
            if mark.row - labelled >= last / MAX_LABELS as f64 {
                labelled = mark.row;
                let place = (mark.row + 0.03 * last).min(0.96 * last);
                layout
                    .annotations
                    .push(TextAnnotation::new(change, place, SHOWN[0]).with_font_size(11));
            }
        }
        let title = format!(
            "{}: its links, where 1 is normal. Staying under the dashes is an alarm",
            column.name
        );
        panel.with(|layout| {
            layout
                .with_title(title)
                .with_title_size(12)
                .with_y_label("strength")
                .with_y_axis_min(SHOWN[0] - 0.1)
                .with_y_axis_max(SHOWN[1] + 0.2)
                .with_y_tick_step(1.0)
        })
    }
}
