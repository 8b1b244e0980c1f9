//! The picture that suits the kinds of two columns.

use std::collections::BTreeMap;

use depmeter::Series;
use depmeter::sample::sampler::Sampler;
use depmeter::sample::{Weighting, Weights};
use kuva::plot::{BoxPlot, LinePlot, ScatterPlot};
use kuva::render::plots::Plot;

use crate::axis::Axis;
use crate::figure::{BLUE, Figure, ORANGE, Panel, shaded, shortened};

/// More dots would not show more.
const MAX_DOTS: usize = 1000;

/// The trend and the scales rest on at most this many rows.
const MAX_ROWS: usize = 20_000;

/// This many counted rows are all drawn.
const MAX_COUNTED: usize = 200_000;

/// Numbers with at most this many values are drawn as categories in their order.
const FEW_VALUES: usize = 6;

/// The most categories of a column that are named. The rest are drawn as one.
const MAX_BOXES: usize = 24;
const MAX_CELLS: usize = 12;
const LABEL_LENGTH: usize = 18;

/// The trend joins the medians of at most `SLICES` slices, each with at least `ROWS_A_SLICE` rows.
const SLICES: usize = 24;
const ROWS_A_SLICE: usize = 20;

pub(crate) const SIZE: [f64; 2] = [480.0, 380.0];

/// Two columns: a scatter with the trend for numbers, a box for each category against numbers, and a
/// shaded table for two columns of categories.
pub fn pair(x: &Series<'_>, y: &Series<'_>) -> Figure {
    let panel = panel(x, y);
    let lines = panel.layout.y_categories.as_ref().map_or(0, Vec::len);
    Figure::new(panel, [SIZE[0], SIZE[1].max(100.0 + 17.0 * lines as f64)])
}

/// Several [`pair`]s side by side.
pub fn pairs(all: &[[&Series<'_>; 2]]) -> Figure {
    match all {
        [] => Figure::new(Panel::message("There is no pair to show."), SIZE),
        [[x, y]] => pair(x, y),
        _ => Figure::grid(all.iter().map(|[x, y]| panel(x, y)).collect(), 2 + all.len() / 5, SIZE),
    }
}

pub(crate) fn panel(x: &Series<'_>, y: &Series<'_>) -> Panel {
    let mut points = Vec::new();
    let mut infinite = 0;
    let (rows, repeats) = drawn_rows(x.column().weights());
    for row in rows {
        match x.number(row).zip(y.number(row)) {
            Some((x, y)) if x.is_finite() && y.is_finite() => points.push([x, y]),
            Some(_) => infinite += 1,
            None => {}
        }
    }
    if points.is_empty() {
        return Panel::message("No row has both values.");
    }
    let values = |side: usize| points.iter().map(move |point| point[side]);
    let swapped = || points.iter().map(|&[x, y]| [y, x]).collect::<Vec<_>>();
    let (panel, mut caption) = match (has_levels(x, values(0)), has_levels(y, values(1))) {
        (true, true) => table([x, y], &points),
        (true, false) => boxes([x, y], &points),
        (false, true) => boxes([y, x], &swapped()),
        (false, false) if y.is_time() && !x.is_time() => scatter([y, x], &swapped()),
        (false, false) => scatter([x, y], &points),
    };
    caption += repeats;
    if infinite > 0 {
        caption += &format!(" {infinite} infinite values are left out.");
    }
    panel.with(|layout| layout.with_subtitle(caption).with_subtitle_wrap(68))
}

/// The rows to draw, with the words that say how they were chosen. A row that weighs more comes more often,
/// by systematic sampling. Counts come in full unless they are very many.
pub(crate) fn drawn_rows(weights: &Weights) -> (Vec<usize>, &'static str) {
    let wanted = weights.reported().min(weights.rows().max(MAX_COUNTED));
    let (mut rows, mut reached) = (Vec::new(), 0.0);
    for row in 0..weights.rows() {
        reached += weights.of(row) * wanted as f64 / weights.total();
        rows.resize(reached.round() as usize, row);
    }
    let is_exact = weights.kind().is_none()
        || weights.kind() == Some(Weighting::Counts) && wanted == weights.reported();
    (rows, if is_exact { "" } else { " Rows are drawn by their weight." })
}

fn has_levels(series: &Series<'_>, values: impl Iterator<Item = f64>) -> bool {
    if series.is_categorical() || !series.labels().is_empty() {
        return true;
    }
    let (mut seen, mut count) = (Vec::new(), 0);
    for value in values {
        count += 1;
        if !seen.contains(&value) {
            seen.push(value);
        }
        if seen.len() > FEW_VALUES {
            return false;
        }
    }
    !series.is_time() && count >= 3 * seen.len()
}

/// A sample of about `count` points, with the extremes of each side.
fn thinned(points: &[[f64; 2]], count: usize) -> Vec<[f64; 2]> {
    let mut rows: Vec<usize> = Sampler { rows: count, seed: depmeter::DEFAULT_SEED }
        .draw(points.len(), &depmeter::Rows::default())
        .iter()
        .map(|&row| row as usize)
        .collect();
    for side in [0, 1] {
        let order = |a: &usize, b: &usize| points[*a][side].total_cmp(&points[*b][side]);
        rows.extend(
            (0..points.len()).min_by(order).into_iter().chain((0..points.len()).max_by(order)),
        );
    }
    rows.sort_unstable();
    rows.dedup();
    rows.into_iter().map(|row| points[row]).collect()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// How many of the rows the dots show.
fn dots_caption(shown: usize, rows: usize) -> String {
    if shown < rows {
        format!("Dots: {shown} of {rows} rows, extremes kept.")
    } else {
        format!("Dots: {rows} rows.")
    }
}

fn scatter(series: [&Series<'_>; 2], all: &[[f64; 2]]) -> (Panel, String) {
    let points = thinned(all, MAX_ROWS);
    let [across, up] =
        [0, 1].map(|side| Axis::new(series[side], points.iter().map(|point| point[side])));
    let mut places: Vec<[f64; 2]> =
        points.iter().map(|&[x, y]| [across.place_of_number(x), up.place_of_number(y)]).collect();
    let shown = thinned(&places, MAX_DOTS);
    let mut caption = dots_caption(shown.len(), all.len());
    let dots = ScatterPlot::new()
        .with_size(if shown.len() > 400 { 2.0 } else { 2.8 })
        .with_data(shown.into_iter().map(|[x, y]| (x, y)))
        .with_color(BLUE)
        .with_marker_opacity(0.45);
    let mut plots = vec![Plot::Scatter(dots)];

    places.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let trend = trend(&places);
    if trend.len() > 1 {
        plots.push(Plot::Line(
            LinePlot::new().with_data(trend).with_color(ORANGE).with_stroke_width(2.5),
        ));
        caption += " Line: the median.";
    }
    (Panel::new(plots).with(|layout| up.up(across.across(layout))), caption)
}

/// The medians of slices of some points in the order of x. No slice cuts through a tie.
fn trend(sorted: &[[f64; 2]]) -> Vec<(f64, f64)> {
    let least = (sorted.len() / SLICES).max(2 * sorted.len().isqrt()).max(ROWS_A_SLICE);
    let (mut trend, mut rest) = (Vec::new(), sorted);
    while rest.len() > least / 2 {
        let last = rest[least.min(rest.len()) - 1][0];
        let (slice, later) = rest.split_at(rest.partition_point(|point| point[0] <= last));
        let side = |side: usize| median(slice.iter().map(|point| point[side]).collect());
        trend.push((side(0), side(1)));
        rest = later;
    }
    trend
}

/// The categories of a column that occur, in their own order, with the rarest as one.
struct Levels {
    values: Vec<f64>,
    labels: Vec<String>,
}

impl Levels {
    fn new(series: &Series<'_>, values: impl Iterator<Item = f64>, most: usize) -> Self {
        let mut counts = BTreeMap::<u64, usize>::new();
        values.for_each(|value| *counts.entry((value + 0.0).to_bits()).or_default() += 1);
        let mut common: Vec<(u64, usize)> = counts.into_iter().collect();
        common.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let others = if common.len() > most { common.split_off(most - 1).len() } else { 0 };
        let mut values: Vec<f64> = common.iter().map(|&(bits, _)| f64::from_bits(bits)).collect();
        values.sort_by(f64::total_cmp);
        let label = |&value: &f64| {
            let known = series.labels().get(value as usize).filter(|_| value >= 0.0);
            shortened(&known.cloned().unwrap_or_else(|| value.to_string()), LABEL_LENGTH)
        };
        let mut labels: Vec<String> = values.iter().map(label).collect();
        if others > 0 {
            labels.push(format!("({others} others)"));
        }
        Self { values, labels }
    }

    fn place(&self, value: f64) -> usize {
        self.values.iter().position(|&own| own == value).unwrap_or(self.values.len())
    }
}

fn name(series: &Series<'_>) -> String {
    shortened(series.name(), crate::figure::NAME_LENGTH)
}

fn boxes([categories, numbers]: [&Series<'_>; 2], points: &[[f64; 2]]) -> (Panel, String) {
    let levels = Levels::new(categories, points.iter().map(|point| point[0]), MAX_BOXES);
    let axis = Axis::new(numbers, thinned(points, MAX_ROWS).iter().map(|point| point[1]));
    let mut groups = vec![Vec::new(); levels.labels.len()];
    for &[level, value] in points {
        groups[levels.place(level)].push(axis.place_of_number(value));
    }
    let mut groups: Vec<(String, Vec<f64>)> = levels.labels.into_iter().zip(groups).collect();
    groups.iter_mut().for_each(|(_, values)| values.sort_unstable_by(f64::total_cmp));
    if categories.is_categorical() {
        groups.sort_by(|(_, a), (_, b)| a[a.len() / 2].total_cmp(&b[b.len() / 2]));
    }
    // Evenly spaced quantiles keep the box and the extremes of a large group.
    let most = if points.len() > MAX_DOTS { (MAX_DOTS / groups.len()) | 1 } else { MAX_DOTS };
    let (mut plot, mut shown) = (BoxPlot::new(), 0);
    for (label, sorted) in groups {
        let count = sorted.len().min(most);
        let quantile = |place: usize| sorted[place * (sorted.len() - 1) / (count - 1).max(1)];
        plot = plot.with_group(label, (0..count).map(quantile));
        shown += count;
    }
    let plot = plot
        .with_horizontal(true)
        .with_color("#7fb2d9")
        .with_width(0.7)
        .with_strip(0.45)
        .with_overlay_color("#0b3c6d")
        .with_overlay_size(1.3);
    let caption = format!("{} Box: the middle half.", dots_caption(shown, points.len()));
    let panel = Panel::new(vec![Plot::Box(plot)]);
    (panel.with(|layout| axis.across(layout).with_y_label(name(categories))), caption)
}

fn table(series: [&Series<'_>; 2], points: &[[f64; 2]]) -> (Panel, String) {
    let levels =
        |side: usize| Levels::new(series[side], points.iter().map(|point| point[side]), MAX_CELLS);
    let mut sides = [(0, levels(0)), (1, levels(1))];
    // Labels are easier to read beside the rows.
    sides.sort_by_key(|(_, levels)| levels.labels.len());
    let [(across, columns), (up, rows)] = sides;
    let mut counts = vec![vec![0.0; columns.labels.len()]; rows.labels.len()];
    for point in points {
        counts[rows.place(point[up])][columns.place(point[across])] += 1.0;
    }
    let shares =
        |row: &Vec<f64>| Vec::from_iter(row.iter().map(|count| count / row.iter().sum::<f64>()));
    let mut panel = shaded(counts.iter().map(shares).collect(), 1.0);
    let height = 0.72 * SIZE[1] / counts.len() as f64;
    for (row, counts) in counts.iter().enumerate() {
        for (column, count) in counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
            panel.write([row, column], count.to_string(), height);
        }
    }
    panel.layout.show_colorbar = false;
    let is_crowded =
        columns.labels.iter().any(|label| label.chars().count() * columns.labels.len() > 40);
    panel.layout.x_tick_rotate = is_crowded.then_some(-45.0);
    let panel = panel.with(|layout| {
        let layout = layout.with_x_categories(columns.labels).with_y_categories(rows.labels);
        layout.with_x_label(name(series[across])).with_y_label(name(series[up]))
    });
    (panel, "Numbers: rows. Shade: their share of each line.".to_owned())
}
