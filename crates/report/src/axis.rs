//! The scale on which a column stays readable.

use std::sync::Arc;

use depmeter::Series;
use kuva::render::datetime::DateTimeAxis;
use kuva::render::layout::{Layout, TickFormat};

use crate::figure::{NAME_LENGTH, shortened};

/// A column is skewed if the middle 80% of its values take less than this share of the axis.
const CROWDED: f64 = 0.25;

/// A logarithmic scale needs values that differ by this factor.
const LEAST_RATIO: f64 = 15.0;

const DAY: f64 = 86_400.0;

/// The ticks in a second of each unit of time, with the most ticks that it has before the year 2286.
const CLOCKS: [(f64, f64); 4] = [(1.0 / DAY, 1.2e5), (1.0, 1e10), (1e3, 1e13), (1e6, 1e16)];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scale {
    /// The values less an origin, in a unit. Both are plain unless the ticks could not be told apart.
    Linear { origin: f64, unit: f64 },
    /// The power of ten.
    Log,
    /// Straight up to this size, and beyond it a step for each power of ten, on both sides of 0.
    SignedLog(f64),
    /// Seconds, from so many ticks in each.
    Time(f64),
}

pub(crate) struct Axis {
    name: String,
    scale: Scale,
    /// The least and the greatest place.
    range: [f64; 2],
}

impl Axis {
    /// For some finite values of a column, of which there is at least one.
    pub(crate) fn new(series: &Series<'_>, values: impl Iterator<Item = f64>) -> Self {
        let mut sorted: Vec<f64> = values.collect();
        sorted.sort_by(f64::total_cmp);
        let (low, high) = (sorted[0], sorted[sorted.len() - 1]);
        let scale = if series.is_time() { time_scale(low, high) } else { None };
        let scale =
            scale.or_else(|| skewed_scale(&sorted)).unwrap_or_else(|| linear_scale(low, high));
        let mut axis = Self { name: shortened(series.name(), NAME_LENGTH), scale, range: [0.0; 2] };
        axis.range = [low, high].map(|value| axis.place(value));
        axis
    }

    pub(crate) fn place(&self, value: f64) -> f64 {
        match self.scale {
            Scale::Linear { origin, unit } => value / unit - origin / unit,
            Scale::Log => value.log10(),
            Scale::SignedLog(size) if value.abs() <= size => value / size,
            Scale::SignedLog(size) => value.signum() * (1.0 + value.abs().log10() - size.log10()),
            Scale::Time(ticks) => value / ticks,
        }
    }

    fn label(&self) -> String {
        let name = &self.name;
        match self.scale {
            Scale::Log | Scale::SignedLog(_) => format!("{name} (log scale)"),
            Scale::Linear { origin, unit } if origin != 0.0 => {
                format!("({name} − {origin:e}) / {unit:e}")
            }
            Scale::Linear { unit, .. } if unit != 1.0 => format!("{name} / {unit:e}"),
            _ => name.clone(),
        }
    }

    fn limits(&self) -> [f64; 2] {
        let [low, high] = self.range;
        let room = if high > low { 0.04 * (high - low) } else { 0.5 };
        [low - room, high + room]
    }

    /// The distance between ticks, and their text, unless the library's own will do.
    fn ticks(&self) -> Option<(f64, TickFormat)> {
        let power = |exponent: f64| {
            let text = format!("{:.1e}", 10_f64.powf(exponent)).replace(".0e", "e");
            let is_short = (-3.0..6.0).contains(&exponent);
            text.parse::<f64>().ok().filter(|_| is_short).map_or(text, |value| value.to_string())
        };
        let format = match self.scale {
            Scale::Log => TickFormat::Custom(Arc::new(power)),
            Scale::SignedLog(size) => TickFormat::Custom(Arc::new(move |place: f64| {
                let sign = if place < 0.0 { "-" } else { "" };
                let size = || format!("{sign}{}", power(place.abs() - 1.0 + size.log10()));
                if place.abs() < 0.5 { "0".to_owned() } else { size() }
            })),
            _ => return None,
        };
        let decades = self.range[1] - self.range[0];
        let is_short = self.scale == Scale::Log && decades < 2.5;
        Some((if is_short { 0.5 } else { (decades / 6.0).ceil().max(1.0) }, format))
    }

    fn dates(&self) -> Option<DateTimeAxis> {
        let Scale::Time(_) = self.scale else { return None };
        let [low, high] = self.limits();
        let mut dates = DateTimeAxis::auto(low, high);
        if self.range[0] >= 0.0 && self.range[1] < DAY {
            dates.format = "%H:%M".to_owned();
        }
        let step = dates.generate_ticks(low, high).len().div_ceil(4).max(1);
        Some(dates.with_step(step))
    }

    pub(crate) fn across(&self, layout: Layout) -> Layout {
        let [low, high] = self.limits();
        let mut layout =
            layout.with_x_label(self.label()).with_x_axis_min(low).with_x_axis_max(high);
        layout.x_datetime = self.dates();
        match self.ticks() {
            Some((step, format)) => layout.with_x_tick_step(step).with_x_tick_format(format),
            None => layout,
        }
    }

    pub(crate) fn up(&self, layout: Layout) -> Layout {
        let [low, high] = self.limits();
        let mut layout =
            layout.with_y_label(self.label()).with_y_axis_min(low).with_y_axis_max(high);
        layout.y_datetime = self.dates();
        match self.ticks() {
            Some((step, format)) => layout.with_y_tick_step(step).with_y_tick_format(format),
            None => layout,
        }
    }
}

/// A series does not know the size of its ticks. Only one size puts its times in a likely year.
fn time_scale(low: f64, high: f64) -> Option<Scale> {
    let size = low.abs().max(high.abs());
    let is_time_of_day = low >= 0.0 && (1e13..DAY * 1e9).contains(&high);
    let likely = CLOCKS.iter().find(|(_, most)| size < *most && !is_time_of_day);
    let ticks = likely.map_or(1e9, |(ticks, _)| *ticks);
    ((high - low) / ticks >= 4.0).then_some(Scale::Time(ticks))
}

fn skewed_scale(sorted: &[f64]) -> Option<Scale> {
    let (low, high, tenth) = (sorted[0], sorted[sorted.len() - 1], sorted.len() / 10);
    let bulk = sorted[sorted.len() - 1 - tenth] / 2.0 - sorted[tenth] / 2.0;
    if bulk >= CROWDED * (high / 2.0 - low / 2.0) {
        return None;
    }
    if low > 0.0 {
        return (high / low >= LEAST_RATIO).then_some(Scale::Log);
    }
    let mut sizes: Vec<f64> =
        sorted.iter().map(|value| value.abs()).filter(|&size| size > 0.0).collect();
    sizes.sort_by(f64::total_cmp);
    let size = 10_f64.powf(sizes.get(sizes.len() / 4)?.log10().floor().max(-300.0));
    (high.max(-low) / size >= LEAST_RATIO).then_some(Scale::SignedLog(size))
}

fn linear_scale(low: f64, high: f64) -> Scale {
    let (half, size) = (high / 2.0 - low / 2.0, low.abs().max(high.abs()));
    let origin = if half < 1e-5 * size && (half > 0.0 || size > 1e6) { low } else { 0.0 };
    let is_plain = origin == 0.0 && (half == 0.0 || (1e-4..1e9).contains(&half));
    let unit =
        if is_plain || half == 0.0 { 1.0 } else { 10_f64.powf(half.log10().floor().max(-300.0)) };
    Scale::Linear { origin, unit }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn axis(values: &[f64]) -> Axis {
        Axis::new(&Series::floats("x", values).unwrap(), values.iter().copied())
    }

    #[test]
    fn a_skewed_column_gets_powers_of_ten() {
        let mut values: Vec<f64> = (10..100).map(f64::from).chain([1e6]).collect();
        assert_eq!(axis(&values).range, [1.0, 6.0]);
        values.push(-1000.0);
        assert_eq!(axis(&values).range, [-3.0, 6.0]);
        assert_eq!(axis(&values[..90]).range, [10.0, 99.0]);
    }

    #[test]
    fn every_unit_of_time_gives_the_same_seconds() {
        for ticks in [1.0 / DAY, 1.0, 1e3, 1e6, 1e9] {
            assert_eq!(time_scale(1.6e9 * ticks, 1.7e9 * ticks), Some(Scale::Time(ticks)));
        }
    }
}
