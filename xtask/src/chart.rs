//! A grid of line charts under one legend.

use depmeter_figure::{Area, Axes, Figure, PALETTE, Scale, Stroke};

pub(crate) type Curve = Vec<(f64, f64)>;

pub(crate) struct Panel {
    pub(crate) title: String,
    pub(crate) x_label: &'static str,
    pub(crate) y_label: &'static str,
    pub(crate) scales: [Scale; 2],
    pub(crate) curves: Vec<(String, Curve)>,
    /// A scatter for the top right corner.
    pub(crate) inset: Curve,
}

impl Panel {
    /// A panel whose scales hold the curves. Each axis is a label, and whether it is logarithmic.
    pub(crate) fn new(
        title: impl ToString,
        x: (&'static str, bool),
        y: (&'static str, bool),
        curves: Vec<(String, Curve)>,
    ) -> Self {
        let scale = |is_log: bool, pick: fn(&(f64, f64)) -> f64| {
            let values = || curves.iter().flat_map(|curve| &curve.1).map(pick);
            let positive = || values().filter(|&value| value > 0.0);
            match positive().reduce(f64::min) {
                Some(low) if is_log => Scale::log(low, positive().fold(low, f64::max)),
                _ => Scale::around(values()),
            }
        };
        let scales = [scale(x.1, |point| point.0), scale(y.1, |point| point.1)];
        Self {
            title: title.to_string(),
            x_label: x.0,
            y_label: y.0,
            scales,
            curves,
            inset: Vec::new(),
        }
    }
}

pub(crate) fn grid(panels: &[Panel], columns: usize) -> Figure {
    let columns = columns.min(panels.len()).max(1);
    let mut names: Vec<&str> = Vec::new();
    for (name, _) in panels.iter().flat_map(|panel| &panel.curves) {
        names.extend((!names.contains(&name.as_str())).then_some(name.as_str()));
    }
    let stroke =
        |index: usize| Stroke { dashed: index >= 7, ..PALETTE[index % PALETTE.len()].into() };
    let legend: Vec<_> =
        names.iter().enumerate().map(|(index, &name)| (name, stroke(index))).collect();
    let step_x = (1000.0 / columns as f64).min(420.0);
    let step_y = if columns > 3 { 220.0 } else { 280.0 };
    let width = step_x * columns as f64 + 10.0;
    let height = step_y * panels.len().div_ceil(columns) as f64;
    let lines: Vec<_> = legend.chunks(if columns > 2 { 10 } else { 4 * columns }).collect();
    let mut figure = Figure::new(width, height + 15.0 + 18.0 * lines.len() as f64);
    for (index, panel) in panels.iter().enumerate() {
        let area = Area::new(
            62.0 + step_x * (index % columns) as f64,
            28.0 + step_y * (index / columns) as f64,
            step_x - 72.0,
            step_y - 66.0,
        );
        let axes = Axes::new(area, panel.scales[0], panel.scales[1]);
        for (name, curve) in panel.curves.iter().rev() {
            let stroke = stroke(names.iter().position(|other| other == name).unwrap_or(0));
            match curve[..] {
                [point] => axes.dots(&mut figure, [point], 2.5, stroke.colour),
                _ => axes.line(&mut figure, curve.iter().copied(), stroke),
            }
        }
        axes.frame(&mut figure, panel.x_label, panel.y_label);
        figure.title(area, &panel.title);
        if !panel.inset.is_empty() {
            let corner = Area::new(area.right() - 46.0, area.top + 4.0, 42.0, 42.0);
            figure.fill(corner, "white");
            figure.outline(corner);
            Axes::around(corner, &panel.inset).dots(
                &mut figure,
                panel.inset.iter().copied(),
                0.6,
                "black",
            );
        }
    }
    for (line, entries) in lines.iter().enumerate() {
        figure.legend(width / 2.0, height + 18.0 + 18.0 * line as f64, entries);
    }
    figure
}

/// The first two columns, as points.
pub(crate) fn points(table: &ndarray::Array2<f64>) -> Curve {
    table.rows().into_iter().map(|row| (row[0], row[1])).collect()
}
