//! An axis of a picture in the page. The script gets each value as a share of its length.

use kuva::render::render_utils::generate_ticks;
use serde_json::{Value, json};

use crate::axis::{Axis, Tick};
use crate::bins::Bins;
use crate::numbers::{significant, written};

/// The room at each end of a scale that is fitted to some values, as a share of their range.
const ROOM: f64 = 0.06;

/// Finer positions would only make the page larger.
const POSITIONS: f64 = 500.0;

#[derive(Clone)]
pub(in crate::page) struct Scale<'s> {
    title: String,
    /// Without one, the values are plain numbers.
    axis: Option<&'s Axis>,
    /// The places of its ends.
    ends: [f64; 2],
    ticks: Vec<Tick>,
}

fn range(values: &[f64]) -> [f64; 2] {
    let all = || values.iter().copied();
    [all().fold(f64::MAX, f64::min), all().fold(f64::MIN, f64::max)]
}

impl<'s> Scale<'s> {
    /// From 0 to the furthest of some numbers on each side.
    pub(in crate::page) fn of_numbers(title: String, values: &[f64]) -> Self {
        let [low, high] = range(&[values, &[0.0]].concat());
        let ends = if low < high { [low, high] } else { [0.0, 1.0] };
        let tick = |value: f64| Tick { value, text: written(significant(value, 12)) };
        let ticks = generate_ticks(ends[0], ends[1], 5).into_iter().map(tick).collect();
        Self { title, axis: None, ends, ticks }
    }

    /// From 0 to the largest of some shares of 1.
    pub(in crate::page) fn of_shares(title: String, shares: &[f64]) -> Self {
        let mut scale = Self::of_numbers(title, shares);
        for tick in &mut scale.ticks {
            tick.text = format!("{}%", significant(100.0 * tick.value, 12));
        }
        scale
    }

    /// All ranges of a column of numbers.
    pub(in crate::page) fn of_column(bins: &'s Bins) -> Self {
        let [low, high] = [bins.all[0].low, bins.all[bins.all.len() - 1].high];
        Self::between(bins, [low, high].map(|edge| edge - bins.half_step()), 0.0)
    }

    /// The part of a column of numbers in which some values lie.
    pub(in crate::page) fn of_values(bins: &'s Bins, values: &[f64]) -> Self {
        match range(values) {
            [low, high] if low < high => Self::between(bins, [low, high], ROOM),
            _ => Self::of_column(bins),
        }
    }

    fn between(bins: &'s Bins, values: [f64; 2], room: f64) -> Self {
        let Some(axis) = &bins.axis else { return Self::of_numbers(bins.name.clone(), &values) };
        let [low, high] = values.map(|value| axis.place(value));
        let ends = [low - room * (high - low), high + room * (high - low)];
        let ticks = axis.ticks(ends.map(|place| axis.value_at(place)));
        Self { title: axis.title(&bins.name), axis: Some(axis), ends, ticks }
    }

    /// Where a value lies, from 0 to 1.
    pub(in crate::page) fn at(&self, value: f64) -> f64 {
        let [low, high] = self.ends;
        let place = self.axis.map_or(value, |axis| axis.place(value));
        // A value that has no place, as 0 on a logarithmic scale, goes to the low end.
        let share = f64::max((place - low) / (high - low), 0.0).min(1.0);
        (POSITIONS * share).round() / POSITIONS
    }

    pub(in crate::page) fn json(&self) -> Value {
        let ticks = self.ticks.iter().map(|tick| json!([self.at(tick.value), tick.text]));
        json!({ "title": self.title, "ticks": Vec::from_iter(ticks) })
    }
}
