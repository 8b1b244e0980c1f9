//! The picture that suits the kinds of two columns.

use std::collections::BTreeSet;

use depmeter::Series;
use depmeter::sample::sampler::Sampler;
use depmeter::sample::{Weighting, Weights, median};
use kuva::plot::{BoxPlot, LinePlot, ScatterPlot};
use kuva::render::plots::Plot;

use crate::axis::Axis;
use crate::bins::{Binned, Groups};
use crate::figure::{BLUE, Figure, ORANGE, Panel, shaded};
use crate::labels::{NAME_LENGTH, labels};
use crate::privacy::Privacy;

/// More dots would not show more.
const MAX_DOTS: usize = 1000;

/// The trend rests on at most this many rows.
const MAX_ROWS: usize = 20_000;

/// This many counted rows are all drawn.
const MAX_COUNTED: usize = 200_000;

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
    let panel = panel([x, y], &labels(&[x.name(), y.name()], NAME_LENGTH));
    let lines = panel.layout.y_categories.as_ref().map_or(0, Vec::len);
    Figure::new(panel, [SIZE[0], SIZE[1].max(100.0 + 17.0 * lines as f64)])
}

/// Several [`pair`]s side by side.
pub fn pairs(all: &[[&Series<'_>; 2]]) -> Figure {
    match all {
        [] => Figure::new(Panel::message("There is no pair to show."), SIZE),
        [[x, y]] => pair(x, y),
        _ => {
            let names = Vec::from_iter(all.iter().flatten().map(|series| series.name()));
            let names = labels(&names, NAME_LENGTH);
            let panels = all.iter().zip(names.chunks(2)).map(|(&pair, names)| panel(pair, names));
            Figure::grid(panels.collect(), 2 + all.len() / 5, SIZE)
        }
    }
}

/// Two columns, with a label for each.
pub(crate) fn panel(series: [&Series<'_>; 2], names: &[String]) -> Panel {
    let (all, repeats) = drawn_rows(series[0].column().weights());
    let (mut rows, mut infinite) = (Vec::new(), 0);
    for row in all {
        match series.map(|series| series.number(row)) {
            [Some(x), Some(y)] if x.is_finite() && y.is_finite() => rows.push(row),
            [Some(_), Some(_)] => infinite += 1,
            _ => {}
        }
    }
    let [x, y] =
        [0, 1].map(|side| Binned::new(series[side].clone(), names[side].clone(), Privacy::Rows));
    rows.retain(|&row| x.bin(row).and(y.bin(row)).is_some());
    if rows.is_empty() {
        return Panel::message("No row has both values.");
    }
    let (panel, mut caption) = match [&x, &y].map(Numbers::of) {
        [None, None] => table([&x, &y], &rows),
        [None, Some(numbers)] => boxes(&x, numbers, &rows),
        [Some(numbers), None] => boxes(&y, numbers, &rows),
        [Some(x), Some(y)] if y.series.is_time() && !x.series.is_time() => scatter([y, x], &rows),
        [Some(x), Some(y)] => scatter([x, y], &rows),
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

/// A column that is drawn along an axis.
#[derive(Clone, Copy)]
struct Numbers<'n> {
    series: &'n Series<'n>,
    name: &'n str,
    axis: &'n Axis,
}

impl<'n> Numbers<'n> {
    fn of(column: &'n Binned<'n>) -> Option<Self> {
        let axis = column.bins.axis.as_ref().filter(|_| column.bins.has_ranges)?;
        Some(Self { series: &column.series, name: &column.bins.name, axis })
    }

    fn place(self, row: usize) -> f64 {
        self.axis.place_of_number(self.series.number(row).unwrap_or_default())
    }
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

/// How many of the rows the dots show.
fn dots_caption(shown: usize, rows: usize) -> String {
    if shown < rows {
        format!("Dots: {shown} of {rows} rows, extremes kept.")
    } else {
        format!("Dots: {rows} rows.")
    }
}

fn scatter([across, up]: [Numbers<'_>; 2], rows: &[usize]) -> (Panel, String) {
    let all = Vec::from_iter(rows.iter().map(|&row| [across.place(row), up.place(row)]));
    let mut places = thinned(&all, MAX_ROWS);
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
    (
        Panel::new(plots)
            .with(|layout| up.axis.up(up.name, across.axis.across(across.name, layout))),
        caption,
    )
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

/// The categories of a column that occur in some rows, with the rarest as one.
struct Levels {
    labels: Vec<String>,
    /// The place among them of each of the rows.
    of_rows: Vec<usize>,
}

impl Levels {
    fn new(column: &Binned<'_>, rows: &[usize], most: usize) -> Self {
        let Groups { labels: all, of_bins, .. } = column.bins.groups(most);
        let groups = || rows.iter().filter_map(|&row| Some(of_bins[column.bin(row)?]));
        let used = Vec::from_iter(BTreeSet::from_iter(groups()));
        Self {
            labels: labels(&Vec::from_iter(used.iter().map(|&group| &all[group])), LABEL_LENGTH),
            of_rows: groups().map(|group| used.partition_point(|&own| own < group)).collect(),
        }
    }
}

fn boxes(categories: &Binned<'_>, numbers: Numbers<'_>, rows: &[usize]) -> (Panel, String) {
    let levels = Levels::new(categories, rows, MAX_BOXES);
    let mut groups = vec![Vec::new(); levels.labels.len()];
    for (&row, level) in rows.iter().zip(levels.of_rows) {
        groups[level].push(numbers.place(row));
    }
    let mut groups: Vec<(String, Vec<f64>)> = levels.labels.into_iter().zip(groups).collect();
    groups.iter_mut().for_each(|(_, values)| values.sort_unstable_by(f64::total_cmp));
    if !categories.bins.is_ordered {
        groups.sort_by(|(_, a), (_, b)| a[a.len() / 2].total_cmp(&b[b.len() / 2]));
    }
    // Evenly spaced quantiles keep the box and the extremes of a large group.
    let most = if rows.len() > MAX_DOTS { (MAX_DOTS / groups.len()) | 1 } else { MAX_DOTS };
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
    let caption = format!("{} Box: the middle half.", dots_caption(shown, rows.len()));
    let panel = Panel::new(vec![Plot::Box(plot)]);
    (
        panel.with(|layout| {
            numbers.axis.across(numbers.name, layout).with_y_label(&categories.bins.name)
        }),
        caption,
    )
}

fn table(mut sides: [&Binned<'_>; 2], drawn: &[usize]) -> (Panel, String) {
    // Labels are easier to read beside the rows.
    sides.sort_by_key(|side| side.bins.all.len());
    let [across, up] = sides;
    let [columns, rows] = sides.map(|side| Levels::new(side, drawn, MAX_CELLS));
    let mut counts = vec![vec![0.0; columns.labels.len()]; rows.labels.len()];
    for (&row, &column) in rows.of_rows.iter().zip(&columns.of_rows) {
        counts[row][column] += 1.0;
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
        layout.with_x_label(&across.bins.name).with_y_label(&up.bins.name)
    });
    (panel, "Numbers: rows. Shade: their share of each line.".to_owned())
}
