//! One column below another.

use std::collections::BTreeSet;

use depmeter_sample::{Error, Series};

use crate::study::columns;

/// Labels are compared as such, with an order or without.
pub(super) fn kind(series: &Series<'_>) -> &'static str {
    if series.labels().is_empty() { columns::kind(series) } else { "categories" }
}

/// Two columns of the same kind as one. An empty column takes the kind of the other.
pub(super) fn stacked(parts: [&Series<'_>; 2]) -> Result<Series<'static>, Error> {
    let filled = || parts.into_iter().filter(|part| part.count() > 0);
    let model = filled().next().unwrap_or(parts[0]);
    let (name, scales) = (model.name(), filled().filter_map(Series::time_scale));
    let mut series = if kind(model) == "categories" {
        stacked_labels(name, parts)?
    } else if let Some(finest) = scales.min_by(|a, b| a.seconds.total_cmp(&b.seconds)) {
        let ticks = parts.into_iter().flat_map(|part| {
            let ratio = part.time_scale().map_or(1.0, |own| own.seconds / finest.seconds).round();
            let ticks = whole(part).unwrap_or_default().into_iter();
            ticks.map(move |tick| Some((tick? as i64).saturating_mul(ratio as i64)))
        });
        Series::integers(name, ticks)?.into_times_in(finest)
    } else if let [Some(old), Some(new)] = parts.map(whole) {
        depmeter_names::wide_integers(name, &[old, new].concat())?
    } else {
        Series::floats(name, parts.map(Series::to_floats).concat())?
    };
    if let Some(zone) = model.zone() {
        series = series.in_zone(zone.clone());
    }
    Ok(if model.is_index() { series.into_index() } else { series })
}

/// The whole numbers or ticks of a column that has those, or nothing but gaps.
fn whole(series: &Series<'_>) -> Option<Vec<Option<i128>>> {
    let values = Vec::from_iter((0..series.rows()).map(|row| series.whole(row)));
    (values.iter().flatten().count() == series.count()).then_some(values)
}

/// Each table has its own codes, so they are matched by their labels.
fn stacked_labels(name: &str, parts: [&Series<'_>; 2]) -> Result<Series<'static>, Error> {
    let parts = parts.map(Series::to_categories);
    let labels =
        Vec::from_iter(BTreeSet::from_iter(parts.iter().flat_map(Series::labels).cloned()));
    let mut codes = Vec::new();
    for part in &parts {
        let place = |label: &String| labels.partition_point(|known| known < label) as u32;
        let places = Vec::from_iter(part.labels().iter().map(place));
        codes.extend((0..part.rows()).map(|row| Some(places[part.number(row)? as usize])));
    }
    Ok(Series::categories(name, codes)?.with_labels(labels))
}
