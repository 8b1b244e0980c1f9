//! Drawing in the units of the data.

use kuva::render::render_utils::generate_ticks;

use crate::canvas::INK;
use crate::{Anchor, Area, Figure, Stroke};

/// The range of one axis.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    low: f64,
    high: f64,
    is_log: bool,
}

impl Scale {
    /// From `low` to `high`.
    pub fn linear(low: f64, high: f64) -> Self {
        let pad = if high > low { 0.0 } else { low.abs().max(1.0) / 2.0 };
        Self { low: low - pad, high: high + pad, is_log: false }
    }

    /// The whole decades that cover the positive numbers `low` and `high`.
    pub fn log(low: f64, high: f64) -> Self {
        let low = low.log10().floor();
        Self { low, high: high.log10().ceil().max(low + 1.0), is_log: true }
    }

    /// A linear scale that holds the finite values, with a little room.
    pub fn around(values: impl IntoIterator<Item = f64>) -> Self {
        let finite =
            values.into_iter().filter(|value| value.is_finite()).map(|value| (value, value));
        let (low, high) = finite.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let room = 0.04 * high - 0.04 * low;
        Self::linear(low - room, high + room)
    }

    fn share(self, value: f64) -> f64 {
        (((if self.is_log { value.log10() } else { value }) - self.low) / (self.high - self.low))
            .clamp(0.0, 1.0)
    }

    fn ticks(self) -> Vec<f64> {
        let span = self.high - self.low;
        if self.is_log {
            (self.low as i32..=self.high as i32)
                .step_by((span / 6.0).ceil() as usize)
                .map(|power| 10_f64.powi(power))
                .collect()
        } else if span.is_finite() && span > 1e-9 * self.high.abs() {
            // Ticks are chosen at a size near 1, where their rounding is harmless.
            let unit = 10_f64.powf(span.log10().floor());
            generate_ticks(self.low / unit, self.high / unit, 4)
                .into_iter()
                .map(|tick| tick * unit)
                .collect()
        } else {
            Vec::new()
        }
    }
}

pub(crate) fn label(value: f64) -> String {
    let value = format!("{value:.9e}").parse().unwrap_or(value) + 0.0;
    if value == 0.0 || (1e-3..1e6).contains(&f64::abs(value)) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

/// An area with a scale in each direction.
#[derive(Clone, Copy, Debug)]
pub struct Axes {
    area: Area,
    x: Scale,
    y: Scale,
}

impl Axes {
    /// Maps the two scales onto `area`.
    pub fn new(area: Area, x: Scale, y: Scale) -> Self {
        Self { area, x, y }
    }

    /// Axes that hold the points.
    pub fn around(area: Area, points: &[(f64, f64)]) -> Self {
        Self::new(
            area,
            Scale::around(points.iter().map(|point| point.0)),
            Scale::around(points.iter().map(|point| point.1)),
        )
    }

    /// Where a point lies on the page. One outside the scales lies on the edge.
    pub fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (
            self.area.left + self.x.share(x) * self.area.width,
            self.area.bottom() - self.y.share(y) * self.area.height,
        )
    }

    /// The outline, the ticks and the labels. They need 45 pixels to the left and 35 below.
    pub fn frame(&self, figure: &mut Figure, x_label: &str, y_label: &str) {
        let (area, thin) = (self.area, Stroke { width: 0.7, ..INK.into() });
        figure.outline(area);
        for tick in self.x.ticks() {
            let x = self.place((tick, 1.0)).0;
            figure.line([(x, area.bottom()), (x, area.bottom() + 3.0)], thin);
            figure.text(x, area.bottom() + 15.0, Anchor::Middle, &label(tick));
        }
        let mut widest = 0;
        for tick in self.y.ticks() {
            let y = self.place((1.0, tick)).1;
            figure.line([(area.left - 3.0, y), (area.left, y)], thin);
            figure.text(area.left - 5.0, y + 4.0, Anchor::End, &label(tick));
            widest = label(tick).len().max(widest);
        }
        figure.text(area.centre(), area.bottom() + 30.0, Anchor::Middle, x_label);
        figure.text(
            area.left - 12.0 - 6.5 * widest as f64,
            area.top + area.height / 2.0,
            Anchor::MiddleUpright,
            y_label,
        );
    }

    /// A line through points.
    pub fn line(
        &self,
        figure: &mut Figure,
        points: impl IntoIterator<Item = (f64, f64)>,
        stroke: Stroke<'_>,
    ) {
        figure.line(points.into_iter().map(|point| self.place(point)), stroke);
    }

    /// A dot at each point.
    pub fn dots(
        &self,
        figure: &mut Figure,
        points: impl IntoIterator<Item = (f64, f64)>,
        radius: f64,
        colour: &str,
    ) {
        figure.dots(points.into_iter().map(|point| self.place(point)), radius, colour);
    }
}
