//! The picture that ranks some findings by one number.

use serde_json::{Value, json};

use super::scale::Scale;
use crate::page::views::Key;

/// An interval may widen the scale by this share of the longest bar on each side. A wider one runs to the edge.
const REACH: f64 = 0.5;

#[derive(Default)]
pub(in crate::page) struct Bar {
    pub(in crate::page) name: String,
    /// A second line under the name.
    pub(in crate::page) detail: String,
    pub(in crate::page) value: f64,
    pub(in crate::page) text: String,
    pub(in crate::page) interval: Option<[f64; 2]>,
    /// A second value, which is drawn as a ring.
    pub(in crate::page) ring: Option<f64>,
    /// What shows on hover.
    pub(in crate::page) tip: String,
    /// The view that it opens.
    pub(in crate::page) view: Option<Key>,
    pub(in crate::page) is_warning: bool,
}

/// The bars stand in their order. The `key` says what the marks mean.
pub(in crate::page) fn ranking(bars: Vec<Bar>, title: String, key: &str) -> Value {
    let longest = bars.iter().map(|bar| bar.value).fold(0.0, f64::max);
    let within_reach = |end: f64| end.clamp(-REACH * longest, longest + REACH * longest);
    let mut extent = Vec::new();
    for bar in &bars {
        extent.push(bar.value);
        extent.extend(bar.interval.into_iter().flatten().map(within_reach).chain(bar.ring));
    }
    let scale = Scale::of_numbers(title, &extent);
    let of_bar = |bar: &Bar| {
        json!({
            "name": bar.name,
            "detail": bar.detail,
            "at": scale.at(bar.value),
            "text": bar.text,
            "interval": bar.interval.map(|ends| ends.map(|end| scale.at(end))),
            "isCut": bar.interval.map(|ends| ends.map(|end| end != within_reach(end))),
            "ring": bar.ring.map(|value| scale.at(value)),
            "tip": bar.tip,
            "view": bar.view.as_ref().map(Key::address),
            "isWarning": bar.is_warning,
        })
    };
    let bars = Vec::from_iter(bars.iter().map(of_bar));
    json!({ "kind": "ranking", "scale": scale.json(), "zero": scale.at(0.0), "bars": bars, "key": key })
}
