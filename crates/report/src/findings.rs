//! A picture of the findings of each question.

use depmeter::analysis::Matrix;
use depmeter::{Error, Findings, Layout, PairsOptions, Study};
use kuva::plot::{BarPlot, LinePlot, ScatterPlot};
use kuva::render::annotations::TextAnnotation;
use kuva::render::plots::Plot;

use crate::figure::{BLUE, EMPTY, Figure, ORANGE, Panel, TEXT_LIFT, shaded};
use crate::labels::{NAME_LENGTH, labels};
use crate::pair;

/// More columns would not be legible in a heat map, and take long to cluster.
const MAX_HEAT_COLUMNS: u64 = 300;

/// Up to this many, its cells have room for their scores.
const MAX_WRITTEN: usize = 30;

/// The most bars and pairs of one picture.
const MAX_BARS: usize = 30;
const MAX_PAIRS: usize = 6;

/// More panels side by side would not fit a screen.
const SEGMENTS_A_ROW: usize = 4;

/// The false discovery rate of what a picture or the page calls real.
pub(crate) const RATE: f64 = 0.05;

/// The pixels of a character.
const CHARACTER: f64 = 6.8;

/// The pixels from one bar to the next.
const BAR: f64 = 26.0;

/// The labels of the columns that the entries of some findings name.
struct Names<'n> {
    findings: &'n Findings,
    labels: Vec<String>,
}

impl<'n> Names<'n> {
    fn new(findings: &'n Findings, limit: usize) -> Self {
        Self { findings, labels: labels(&findings.names, limit) }
    }

    fn of(&self, field: &str, row: usize) -> String {
        let places = self.findings.columns(field, row);
        Vec::from_iter(places.iter().map(|&place| self.labels[place].as_str())).join(" + ")
    }
}

fn widest(labels: &[String]) -> f64 {
    CHARACTER * labels.iter().map(|label| label.chars().count()).max().unwrap_or(0) as f64
}

/// The rows that are discoveries.
pub(crate) fn discoveries(findings: &Findings) -> impl Iterator<Item = usize> {
    (0..findings.rows()).filter(|&row| findings.number("q_value", row).is_some_and(|q| q <= RATE))
}

/// The pictures of the first few of some rows, whose two columns these fields name.
fn first_pairs(
    study: &Study<'_>,
    findings: &Findings,
    [x, y]: [&str; 2],
    rows: impl Iterator<Item = usize>,
) -> Figure {
    let end = |field: &str, row: usize| study.series(*findings.columns(field, row).first()?);
    let pair = |row: usize| Some([end(x, row)?, end(y, row)?]);
    crate::pairs(&Vec::from_iter(rows.filter_map(pair).take(MAX_PAIRS)))
}

/// The redundant columns that are predicted least well, each against the column that is kept.
pub fn predictions(study: &Study<'_>, findings: &Findings) -> Figure {
    if findings.rows() == 0 {
        return Figure::new(Panel::message("No column is redundant."), EMPTY);
    }
    first_pairs(study, findings, ["kept", "column"], (0..findings.rows()).rev())
}

/// A panel for each segment, for each of some pairs of places in the table.
fn by_segment(study: &Study<'_>, pairs: &[[usize; 2]]) -> Result<Figure, Error> {
    let (segments, mut panels) = (study.segments()?, Vec::new());
    let titles = labels(&Vec::from_iter(segments.iter().map(|(label, _)| label)), NAME_LENGTH);
    for &[x, y] in pairs {
        for ((_, part), title) in segments.iter().zip(&titles) {
            if let Some((x, y)) = part.series(x).zip(part.series(y)) {
                let names = labels(&[x.name(), y.name()], NAME_LENGTH);
                panels.push(pair::panel([x, y], &names).with(|layout| layout.with_title(title)));
            }
        }
    }
    if panels.is_empty() {
        return Ok(crate::pairs(&[]));
    }
    Ok(Figure::grid(panels, segments.len().min(SEGMENTS_A_ROW), pair::SIZE))
}

/// Each column of one side of a study against each of the other, or the first pairs of its one set.
///
/// # Errors
///
/// Those of [`Study::frame`].
pub fn sides(study: &Study<'_>) -> Result<Figure, Error> {
    if let (&[x, y], true) = (study.places(), study.has_segments()) {
        return by_segment(study, &[[x, y]]);
    }
    let (frame, all) = (study.frame()?, Vec::from_iter(0..study.places().len()));
    let [xs, ys] = study.sides().unwrap_or([all.clone(), all]);
    let pairs = xs.iter().flat_map(|&x| ys.iter().filter(move |&&y| x < y).map(move |&y| [x, y]));
    let series = |pair: [usize; 2]| pair.map(|column| &frame.series()[column]);
    Ok(crate::pairs(&Vec::from_iter(pairs.take(MAX_PAIRS).map(series))))
}

/// The picture of the findings of `pairs`: the heat map if they hold a matrix, or else the first few.
pub fn of_pairs(study: &Study<'_>, findings: &Findings, measure: &str) -> Figure {
    if study.has_segments() {
        let mut pairs = Vec::from_iter(
            (0..findings.rows()).map(|row| ["x", "y"].map(|end| findings.columns(end, row)[0])),
        );
        pairs.dedup();
        pairs.truncate(MAX_PAIRS / 2);
        return by_segment(study, &pairs)
            .unwrap_or_else(|error| Figure::new(Panel::message(&error.to_string()), EMPTY));
    }
    let Some(matrix) = &findings.matrix else {
        return first_pairs(study, findings, ["x", "y"], 0..findings.rows());
    };
    let names: Vec<&str> = study.places().iter().map(|&place| &*findings.names[place]).collect();
    heat_map(matrix, &names, measure)
}

/// The options of `pairs` that also give what [`of_pairs`] draws.
///
/// # Errors
///
/// If a heat map would have more than 300 columns.
pub fn for_drawing(study: &Study<'_>, options: PairsOptions) -> Result<PairsOptions, Error> {
    if options.missed || study.has_target() || study.has_segments() {
        return Ok(options);
    }
    Error::check_limit(
        "columns in a heat map",
        MAX_HEAT_COLUMNS,
        study.places().len() as u64,
        "name fewer",
    )?;
    let layout =
        if options.layout == Layout::List { Layout::ListAndMatrix } else { options.layout };
    Ok(PairsOptions { layout, ..options })
}

/// The size of each score, with related columns side by side.
fn heat_map(matrix: &Matrix, names: &[&str], measure: &str) -> Figure {
    let (order, scores) = (matrix.clustered_order(), matrix.rows());
    let labels = labels(&Vec::from_iter(order.iter().map(|&column| names[column])), NAME_LENGTH);
    // A column against itself says nothing.
    let line = |&x: &usize| {
        order.iter().map(|&y| scores[x][y].filter(|_| x != y).unwrap_or(f64::NAN)).collect()
    };
    let lines: Vec<Vec<f64>> = order.iter().rev().map(line).collect();
    let sizes: Vec<Vec<f64>> =
        lines.iter().map(|line| line.iter().map(|score| score.abs()).collect()).collect();
    // Scores without a natural top, or far below 1 by nature, are scaled to their largest.
    let largest = sizes.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    let top =
        if largest > 1.0 || scores[0][0].is_some_and(|own| own < 0.5) { largest } else { 1.0 };
    let cell =
        (300.0 / order.len() as f64).max(if order.len() <= MAX_WRITTEN { 36.0 } else { 14.0 });
    let mut panel = shaded(sizes, top);
    for (row, line) in lines.iter().enumerate().filter(|_| order.len() <= MAX_WRITTEN) {
        for (column, score) in line.iter().enumerate().filter(|(_, score)| !score.is_nan()) {
            panel.write([row, column], format!("{score:.2}"), cell);
        }
    }
    let side = cell * order.len() as f64 + widest(&labels);
    let panel = panel.with(|layout| {
        layout
            .with_title(format!("The score of each pair, by {measure}"))
            .with_y_categories(labels.iter().rev().cloned().collect())
            .with_x_categories(labels)
            .with_x_tick_rotate(-90.0)
    });
    Figure::new(panel, [side + 130.0, side + 70.0])
}

/// One bar, with a text at its end.
struct Bar {
    label: String,
    length: f64,
    text: String,
}

fn bars(all: impl Iterator<Item = Bar>, axis: &str, if_none: &str) -> Figure {
    let mut all: Vec<Bar> = all.take(MAX_BARS + 1).collect();
    if all.is_empty() {
        return Figure::new(Panel::message(if_none), EMPTY);
    }
    let caption = if all.len() > MAX_BARS {
        format!("{axis}; the first {MAX_BARS}")
    } else {
        axis.to_owned()
    };
    all.truncate(MAX_BARS);
    all.reverse();
    let longest = all.iter().map(|bar| bar.length).fold(1.0, f64::max);
    let plot = BarPlot::new()
        .with_bars(all.iter().map(|bar| (bar.label.clone(), bar.length)).collect::<Vec<_>>());
    let mut panel = Panel::new(vec![Plot::Bar(plot.with_color(BLUE).with_horizontal(true))]);
    for (place, bar) in all.iter().enumerate() {
        let text = TextAnnotation::new(
            &bar.text,
            bar.length + 0.14 * longest,
            place as f64 + 1.0 - TEXT_LIFT / BAR,
        );
        panel.layout.annotations.push(text.with_font_size(11));
    }
    let labels: Vec<String> = all.iter().map(|bar| bar.label.clone()).collect();
    let panel = panel.with(|layout| {
        layout.with_x_label(caption).with_x_axis_min(0.0).with_x_axis_max(1.28 * longest)
    });
    Figure::new(panel, [440.0 + widest(&labels), 90.0 + BAR * all.len() as f64])
}

/// For each pair of `lags` that is a discovery, how strongly the two go together at each lag.
pub fn leads(findings: &Findings) -> Figure {
    let names = Names::new(findings, NAME_LENGTH);
    let (mut shown, mut panels) = (Vec::new(), Vec::new());
    for row in discoveries(findings).filter(|&row| findings.number("lag", row) > Some(0.0)) {
        let ends = ["x", "y"].map(|end| names.of(end, row));
        let Some(profile) = findings
            .profiles
            .get(row)
            .filter(|_| !shown.contains(&ends) && shown.len() < MAX_PAIRS)
        else {
            continue;
        };
        let points = || {
            profile
                .iter()
                .zip(-(profile.len() as i32 / 2)..)
                .map(|(&score, lag)| (f64::from(lag), score))
        };
        let line = LinePlot::new().with_data(points()).with_color(BLUE).with_stroke_width(2.0);
        let lag = findings.number("lag", row).unwrap_or(0.0);
        let best = ScatterPlot::new()
            .with_data(points().filter(|point| point.0 == lag))
            .with_color(ORANGE)
            .with_size(5.0);
        let delay = findings
            .text("delay", row)
            .filter(|delay| !delay.is_empty())
            .map_or(format!("{lag} rows"), str::to_owned);
        panels.push(Panel::new(vec![Plot::Line(line), Plot::Scatter(best)]).with(|layout| {
            let layout = layout
                .with_title(format!("{} leads {} by {delay}", ends[0], ends[1]))
                .with_y_axis_min(0.0);
            layout.with_x_label("Lag, in steps").with_y_label("Score beyond the past")
        }));
        shown.push(ends);
    }
    if panels.is_empty() {
        return Figure::new(Panel::message("No series surely leads another."), EMPTY);
    }
    Figure::grid(panels, 2, [480.0, 280.0])
}

fn score_bar(findings: &Findings, row: usize, label: String) -> Bar {
    let score = findings.number("score", row).unwrap_or(0.0);
    Bar { label, length: score.abs(), text: format!("{score:.2}") }
}

/// How the score of a selection grows with each pick.
pub fn selection(findings: &Findings) -> Figure {
    let names = Names::new(findings, NAME_LENGTH);
    let bar = |row: usize| {
        let sign = if row == 0 { "" } else { "+ " };
        score_bar(findings, row, format!("{sign}{}", names.of("column", row)))
    };
    bars(
        (0..findings.rows()).map(bar),
        "Score of the columns so far",
        "No column tells the target.",
    )
}

/// The scores of the discoveries of a search.
pub fn sets(findings: &Findings) -> Figure {
    let names = Names::new(findings, NAME_LENGTH - 8);
    let bar = |row: usize| score_bar(findings, row, names.of("columns", row));
    bars(discoveries(findings).map(bar), "Score", "No set is a discovery.")
}

/// The size of each change between two tables.
pub fn changes(findings: &Findings) -> Figure {
    let names = Names::new(findings, NAME_LENGTH);
    let bar = |row: usize| {
        let [x, y] = ["x", "y"].map(|field| names.of(field, row));
        let change = findings.text("change", row).unwrap_or_default();
        let label =
            if y.is_empty() { format!("{x}: {change}") } else { format!("{x} and {y}: {change}") };
        let size = findings.number("difference", row).unwrap_or(0.0);
        Bar { label, length: size, text: format!("{size:.2}") }
    };
    bars((0..findings.rows()).map(bar), "Size of the change", "The tables are alike.")
}
