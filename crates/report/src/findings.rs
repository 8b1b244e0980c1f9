//! A picture of the findings of each question.

use depmeter::analysis::{Matrix, Standing};
use depmeter::{Error, Findings, Layout, PairsOptions, Study};
use kuva::plot::{BarPlot, NetworkLayout, NetworkPlot};
use kuva::render::annotations::TextAnnotation;
use kuva::render::plots::Plot;
use kuva::render::render::Primitive;

use crate::figure::{BLUE, Figure, NAME_LENGTH, Panel, TEXT_LIFT, shaded, shortened};

/// More columns would not be legible in a heat map, and take long to cluster.
const MAX_HEAT_COLUMNS: u64 = 300;

/// Up to so many, its cells have room for their scores.
const MAX_WRITTEN: usize = 30;

/// The most bars, pairs and links of one picture.
const MAX_BARS: usize = 30;
const MAX_PAIRS: usize = 6;
const MAX_LINKS: usize = 120;

/// The false discovery rate of what a picture or the page calls real.
pub(crate) const RATE: f64 = 0.05;

/// The pixels of a character.
const CHARACTER: f64 = 6.8;

/// The pixels from one bar to the next.
const BAR: f64 = 26.0;

const EMPTY: [f64; 2] = [480.0, 160.0];

fn name(findings: &Findings, field: &str, row: usize) -> String {
    shortened(findings.text(field, row).unwrap_or_default(), NAME_LENGTH)
}

fn widest(labels: &[String]) -> f64 {
    CHARACTER * labels.iter().map(|label| label.chars().count()).max().unwrap_or(0) as f64
}

/// The rows that are discoveries.
pub(crate) fn discoveries(findings: &Findings) -> impl Iterator<Item = usize> {
    (0..findings.rows()).filter(|&row| findings.number("q_value", row).is_some_and(|q| q <= RATE))
}

/// The pictures of the first few pairs of a list.
fn first_pairs(study: &Study<'_>, findings: &Findings) -> Figure {
    let end = |field: &str, row: usize| study.series(*findings.columns(field, row).first()?);
    let pair = |row: usize| Some([end("x", row)?, end("y", row)?]);
    crate::pairs(&Vec::from_iter((0..findings.rows()).filter_map(pair).take(MAX_PAIRS)))
}

/// Each column of one side of a study against each of the other, or the first pairs of its one set.
///
/// # Errors
///
/// Those of [`Study::frame`].
pub fn sides(study: &Study<'_>) -> Result<Figure, Error> {
    let (frame, all) = (study.frame()?, Vec::from_iter(0..study.places().len()));
    let [xs, ys] = study.sides().unwrap_or([all.clone(), all]);
    let pairs = xs.iter().flat_map(|&x| ys.iter().filter(move |&&y| x < y).map(move |&y| [x, y]));
    let series = |pair: [usize; 2]| pair.map(|column| &frame.series()[column]);
    Ok(crate::pairs(&Vec::from_iter(pairs.take(MAX_PAIRS).map(series))))
}

/// The picture of the findings of `pairs`: the heat map if they hold a matrix, or else the first few.
pub fn of_pairs(study: &Study<'_>, findings: &Findings, measure: &str) -> Figure {
    let Some(matrix) = &findings.matrix else { return first_pairs(study, findings) };
    let names: Vec<&str> = study.places().iter().map(|&place| &*findings.names[place]).collect();
    heat_map(matrix, &names, measure)
}

/// The options of `pairs` that also give what [`of_pairs`] draws.
///
/// # Errors
///
/// If a heat map would have more than 300 columns.
pub fn for_drawing(study: &Study<'_>, options: PairsOptions) -> Result<PairsOptions, Error> {
    if options.missed || study.has_target() {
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
    let labels: Vec<String> =
        order.iter().map(|&column| shortened(names[column], NAME_LENGTH)).collect();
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

/// The rows of a graph's findings that its picture shows.
pub(crate) fn direct(findings: &Findings) -> impl Iterator<Item = usize> {
    (0..findings.rows()).filter(|&row| findings.standings.get(row) != Some(&Standing::Explained))
}

/// The direct links of a graph. A thicker one is stronger.
pub fn links(findings: &Findings) -> Figure {
    marked_links(findings, |_| String::new())
}

/// The same, with these attributes on the link of each row.
pub(crate) fn marked_links(findings: &Findings, attributes: impl Fn(usize) -> String) -> Figure {
    let rows: Vec<usize> = direct(findings).take(MAX_LINKS).collect();
    if rows.is_empty() {
        return Figure::new(Panel::message("No direct link was found."), EMPTY);
    }
    // Nodes go by their places, since two shortened names may be equal. All edges weigh the same, so
    // that strong links do not draw their names on top of each other.
    let edges: Vec<[usize; 2]> =
        rows.iter().map(|&row| ["x", "y"].map(|end| findings.columns(end, row)[0])).collect();
    let mut network = NetworkPlot::new();
    for (edges, colour) in [(&edges, "#6fa3cc"), (&bridges(&edges), "none")] {
        for [x, y] in edges {
            network = network.with_edge_color(x.to_string(), y.to_string(), 1.0, colour);
        }
    }
    for node in &mut network.nodes {
        let place: usize = node.label.parse().unwrap_or_default();
        node.label = shortened(&findings.names[place], NAME_LENGTH - 8);
        node.color = Some("#0b3c6d".to_owned());
    }
    let side = (170.0 * (network.nodes.len() as f64).sqrt()).clamp(400.0, 1400.0);
    let network = network
        .with_layout(NetworkLayout::KamadaKawai)
        .with_node_radius(5.0)
        .with_edge_opacity(0.9)
        .with_label_size(12)
        .with_labels()
        .with_repel_labels();
    let mut caption = "Direct links. A thicker one is stronger.".to_owned();
    if direct(findings).count() > rows.len() {
        caption += &format!(" These are the {MAX_LINKS} strongest.");
    }
    let panel =
        Panel::new(vec![Plot::Network(network)]).with(|layout| layout.with_subtitle(caption));
    let mut figure = Figure::new(panel, [1.2 * side + 60.0, 0.85 * side]);
    // The library puts each link in a group with its opacity, in their order.
    let (mut rows, mut current) = (rows.into_iter(), None);
    for element in &mut figure.0.elements {
        match element {
            Primitive::GroupStart { extra_attrs: Some(own), .. } => {
                current = rows.next();
                own.extend(current.map(&attributes));
            }
            Primitive::Line { stroke_width, .. } => {
                let score = current.take().and_then(|row| findings.number("score", row));
                *stroke_width = score.map_or(*stroke_width, |score| 0.8 + 5.0 * score * score);
            }
            _ => {}
        }
    }
    figure
}

/// Edges that join each other part of a graph to a quiet node of the largest. Left apart, a lone pair
/// would be given as much room as all the rest.
fn bridges(edges: &[[usize; 2]]) -> Vec<[usize; 2]> {
    let mut parts: Vec<Vec<usize>> = Vec::new();
    for ends in edges {
        let touches = |part: &mut Vec<usize>| ends.iter().any(|end| part.contains(end));
        let mut joined: Vec<usize> = parts.extract_if(.., touches).flatten().chain(*ends).collect();
        joined.sort_unstable();
        joined.dedup();
        parts.push(joined);
    }
    parts.sort_by_key(Vec::len);
    for part in &mut parts {
        part.sort_by_key(|node| edges.iter().filter(|ends| ends.contains(node)).count());
    }
    let largest = parts.pop().unwrap_or_default();
    parts.iter().zip(largest.iter().cycle()).map(|(part, &node)| [node, part[0]]).collect()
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

/// A bar as long as its lag for each discovery of `lags`.
pub fn leads(findings: &Findings) -> Figure {
    let lag = |row: usize| findings.number("lag", row).unwrap_or(0.0);
    let bar = |row: usize| Bar {
        label: format!("{} leads {}", name(findings, "x", row), name(findings, "y", row)),
        length: lag(row),
        text: findings
            .number("score", row)
            .map(|score| format!("score {score:.2}"))
            .unwrap_or_default(),
    };
    let leads = discoveries(findings).filter(|&row| lag(row) > 0.0);
    bars(leads.map(bar), "Lag, in rows", "No series surely leads another.")
}

fn score_bar(findings: &Findings, row: usize, label: String) -> Bar {
    let score = findings.number("score", row).unwrap_or(0.0);
    Bar { label, length: score.abs(), text: format!("{score:.2}") }
}

/// How the score of a selection grows with each pick.
pub fn selection(findings: &Findings) -> Figure {
    let bar = |row: usize| {
        let sign = if row == 0 { "" } else { "+ " };
        score_bar(findings, row, format!("{sign}{}", name(findings, "column", row)))
    };
    bars(
        (0..findings.rows()).map(bar),
        "Score of the columns so far",
        "No column tells the target.",
    )
}

/// The scores of the discoveries of a search.
pub fn sets(findings: &Findings) -> Figure {
    let bar = |row: usize| {
        let name = |&place: &usize| shortened(&findings.names[place], NAME_LENGTH - 8);
        score_bar(
            findings,
            row,
            Vec::from_iter(findings.columns("columns", row).iter().map(name)).join(" + "),
        )
    };
    bars(discoveries(findings).map(bar), "Score", "No set is a discovery.")
}
