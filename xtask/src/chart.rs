//! A grid of line charts under one legend.

use std::sync::Arc;

use depmeter_report::{Figure, PALETTE};
use kuva::plot::{LegendEntry, LegendShape, LinePlot, ScatterPlot};
use kuva::render::layout::TickFormat;
use kuva::render::plots::Plot;

pub(crate) type Curve = Vec<(f64, f64)>;

/// The first colours differ enough by themselves. Later ones are dashed too.
const SOLID: usize = 7;

pub(crate) struct Panel {
    pub(crate) title: String,
    /// Each axis is a label, and whether it is logarithmic.
    pub(crate) axes: [(&'static str, bool); 2],
    /// By default an axis holds the curves.
    pub(crate) limits: [Option<[f64; 2]>; 2],
    pub(crate) curves: Vec<(String, Curve)>,
    /// Small dots that belong to no curve.
    pub(crate) dots: Curve,
}

impl Panel {
    pub(crate) fn new(
        title: impl ToString,
        x: (&'static str, bool),
        y: (&'static str, bool),
        curves: Vec<(String, Curve)>,
    ) -> Self {
        Self { title: title.to_string(), axes: [x, y], limits: [None; 2], curves, dots: Vec::new() }
    }

    fn drawn(&self, names: &[&str]) -> depmeter_report::Panel {
        let [(x_label, is_log_x), (y_label, is_log_y)] = self.axes;
        let mut plots = Vec::new();
        for (name, curve) in self.curves.iter().rev() {
            let index = names.iter().position(|other| other == name).unwrap_or(0);
            let fits = |&(x, y): &(f64, f64)| {
                (x + y).is_finite() && (x > 0.0 || !is_log_x) && (y > 0.0 || !is_log_y)
            };
            let curve: Curve = curve.iter().copied().filter(fits).collect();
            plots.extend(match curve.len() {
                0 => None,
                1 => Some(dots(curve, colour(index), 2.5)),
                _ => {
                    let line = LinePlot::new()
                        .with_data(curve)
                        .with_color(colour(index))
                        .with_stroke_width(1.5);
                    Some(Plot::Line(if index < SOLID { line } else { line.with_dashed() }))
                }
            });
        }
        if !self.dots.is_empty() {
            plots.push(dots(self.dots.clone(), "black", 0.6));
        }
        let has_plots = !plots.is_empty();
        depmeter_report::Panel::new(plots).with(|mut layout| {
            (layout.log_x, layout.log_y) = (is_log_x && has_plots, is_log_y && has_plots);
            if is_log_y {
                // The default mixes 0.20 and 1e-1.
                layout.y_tick_format =
                    TickFormat::Custom(Arc::new(|tick| format!("{}", tick as f32)));
            }
            if let Some([low, high]) = self.limits[0] {
                layout = layout.with_x_axis_min(low).with_x_axis_max(high);
            }
            if let Some([low, high]) = self.limits[1] {
                layout = layout.with_y_axis_min(low).with_y_axis_max(high);
            }
            layout.with_title(&self.title).with_x_label(x_label).with_y_label(y_label)
        })
    }
}

fn colour(index: usize) -> &'static str {
    PALETTE[index % PALETTE.len()]
}

pub(crate) fn dots(points: Curve, colour: &str, size: f64) -> Plot {
    Plot::Scatter(ScatterPlot::new().with_data(points).with_color(colour).with_size(size))
}

pub(crate) fn grid(panels: &[Panel], columns: usize) -> Figure {
    let mut names: Vec<&str> = Vec::new();
    for (name, _) in panels.iter().flat_map(|panel| &panel.curves) {
        if !names.contains(&name.as_str()) {
            names.push(name);
        }
    }
    let entry = |(index, name): (usize, &&str)| LegendEntry {
        label: (*name).to_owned(),
        color: colour(index).to_owned(),
        shape: LegendShape::Line,
        dasharray: (index >= SOLID).then(|| "4 3".to_owned()),
    };
    let size = if columns > 3 { [290.0, 250.0] } else { [440.0, 320.0] };
    let grid =
        Figure::arranged(panels.iter().map(|panel| panel.drawn(&names)).collect(), columns, size);
    let legend = names.iter().enumerate().map(entry).collect();
    grid.with_shared_legend().with_shared_legend_entries(legend).render().into()
}

/// The first two columns, as points.
pub(crate) fn points(table: &ndarray::Array2<f64>) -> Curve {
    table.rows().into_iter().map(|row| (row[0], row[1])).collect()
}

/// Points moved and stretched to fill a box.
pub(crate) fn fitted(points: &Curve, [left, right]: [f64; 2], [bottom, top]: [f64; 2]) -> Curve {
    let share = |side: fn(&(f64, f64)) -> f64| {
        let low = points.iter().map(side).fold(f64::MAX, f64::min);
        let high = points.iter().map(side).fold(f64::MIN, f64::max);
        move |point: &(f64, f64)| (side(point) - low) / (high - low).max(f64::MIN_POSITIVE)
    };
    let (across, up) = (share(|point| point.0), share(|point| point.1));
    let place =
        |point| (left + across(point) * (right - left), bottom + up(point) * (top - bottom));
    points.iter().map(place).collect()
}
