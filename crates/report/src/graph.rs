//! The picture of the direct links.

use std::collections::HashSet;

use depmeter::Findings;
use kuva::render::render::{Primitive, Scene, TextAnchor};

use crate::figure::{EMPTY, FONTS, Figure, Panel};
use crate::labels::{NAME_LENGTH, labels};
use crate::network::{Point, distance, layout};
use crate::route::Router;

/// More lines could not be told apart.
pub(crate) const MAX_LINKS: usize = 80;

/// In pixels.
pub(crate) const FONT: u32 = 13;
const BOX_HEIGHT: f64 = 22.0;
const MARGIN: f64 = 8.0;
const ARROW: f64 = 11.0;

const LINE_COLOUR: &str = "#6fa3cc";
const INK: &str = "#0b3c6d";

/// The places in the table of the two columns of a row, the lower first.
pub(crate) fn ends(findings: &Findings, row: usize) -> [usize; 2] {
    let [x, y] = ["x", "y"].map(|end| findings.columns(end, row)[0]);
    [x.min(y), x.max(y)]
}

/// The rows of a graph's findings that are its direct links, strongest first. Two columns that are linked at several
/// lags have one link.
pub(crate) fn direct(findings: &Findings) -> Vec<usize> {
    let mut seen = HashSet::new();
    let is_direct = |&row: &usize| findings.standings.get(row).is_none_or(|own| own.is_direct());
    (0..findings.rows()).filter(is_direct).filter(|&row| seen.insert(ends(findings, row))).collect()
}

/// One line of the picture.
pub(crate) struct Edge {
    /// The places in the table of its columns. An arrow points to the second.
    pub(crate) places: [usize; 2],
    pub(crate) score: f64,
    pub(crate) is_arrow: bool,
    pub(crate) attributes: Option<String>,
}

impl Edge {
    pub(crate) fn new(findings: &Findings, row: usize) -> Self {
        Self {
            places: ["x", "y"].map(|end| findings.columns(end, row)[0]),
            score: findings.number("score", row).unwrap_or(0.0),
            is_arrow: findings.number("lag", row) > Some(0.0),
            attributes: None,
        }
    }
}

/// The direct links of a graph. A thicker one is stronger.
pub fn links(findings: &Findings) -> Figure {
    let rows = direct(findings);
    if rows.is_empty() {
        return Figure::new(Panel::message("No direct link was found."), EMPTY);
    }
    let mut captions = vec!["Direct links. A thicker one is stronger.".to_owned()];
    captions
        .extend(findings.field("lag").map(|_| "An arrow points to the later series.".to_owned()));
    if rows.len() > MAX_LINKS {
        captions.push(format!("These are the strongest {MAX_LINKS}."));
    }
    let edges = Vec::from_iter(rows.iter().take(MAX_LINKS).map(|&row| Edge::new(findings, row)));
    let mut scene = scene(&findings.names, &edges, |_| None);
    for caption in captions {
        scene.width = scene.width.max(text_width(&caption) + 2.0 * MARGIN);
        scene.elements.push(text([MARGIN, scene.height + 8.0], caption, TextAnchor::Start));
        scene.height += BOX_HEIGHT;
    }
    scene.into()
}

/// Some links between the columns that have these names. The name at each place may get attributes.
pub(crate) fn scene(
    names: &[String],
    links: &[Edge],
    of_column: impl Fn(usize) -> Option<String>,
) -> Scene {
    let mut places = Vec::from_iter(links.iter().flat_map(|link| link.places));
    places.sort_unstable();
    places.dedup();
    let node = |place: usize| places.partition_point(|&own| own < place);
    let edges = Vec::from_iter(links.iter().map(|link| link.places.map(node)));
    let labels =
        labels(&Vec::from_iter(places.iter().map(|&place| &names[place])), NAME_LENGTH - 8);
    let sizes = Vec::from_iter(labels.iter().map(|label| [text_width(label) + 10.0, BOX_HEIGHT]));
    let mut points = layout(&sizes, &edges);
    let mut router = Router::new(&points, &sizes);
    let mut paths = Vec::from_iter(edges.iter().map(|&edge| router.path(edge)));
    let [width, height] = [0, 1].map(|axis| move_to_margin(&mut points, &sizes, &mut paths, axis));

    let mut scene = Scene::new(width, height);
    scene.font_family = Some(FONTS.to_owned());
    let group = |extra_attrs: Option<String>| Primitive::GroupStart {
        transform: None,
        title: None,
        extra_attrs,
    };
    for (link, path) in links.iter().zip(&paths).rev() {
        let width = 0.8 + 6.0 * link.score.abs().min(1.0);
        let mut legs = Vec::from_iter(path.windows(2));
        // The longest leg comes first, since it bears the arrow and is the one to click.
        legs.sort_by(|a, b| distance(b[0], b[1]).total_cmp(&distance(a[0], a[1])));
        scene.elements.push(group(link.attributes.clone()));
        scene.elements.extend(legs.iter().map(|leg| line(leg[0], leg[1], LINE_COLOUR, width)));
        if link.is_arrow {
            scene.elements.extend(arrow_head(legs[0][0], legs[0][1]));
        }
        scene.elements.push(Primitive::GroupEnd);
    }
    for (node, label) in labels.into_iter().enumerate() {
        let ([x, y], [width, height]) = (points[node], sizes[node]);
        let frame = Primitive::Rect {
            x: x - width / 2.0,
            y: y - height / 2.0,
            width,
            height,
            fill: "#ffffff".into(),
            stroke: Some(INK.into()),
            stroke_width: Some(1.0),
            opacity: None,
        };
        let label = text([x, y + 4.5], label, TextAnchor::Middle);
        scene.elements.extend([group(of_column(places[node])), frame, label, Primitive::GroupEnd]);
    }
    scene
}

/// Makes the boxes and the lines start at the margin of one axis, and gives the size that they then need.
fn move_to_margin(
    points: &mut [Point],
    sizes: &[Point],
    paths: &mut [Vec<Point>],
    axis: usize,
) -> f64 {
    let mut ends = Vec::from_iter(paths.iter().flatten().map(|point| point[axis]));
    for (point, size) in points.iter().zip(sizes) {
        ends.extend([point[axis] - size[axis] / 2.0, point[axis] + size[axis] / 2.0]);
    }
    let low = ends.iter().copied().fold(f64::MAX, f64::min);
    let high = ends.iter().copied().fold(f64::MIN, f64::max);
    for point in points.iter_mut().chain(paths.iter_mut().flatten()) {
        point[axis] = (point[axis] - low + MARGIN).round();
    }
    (high - low + 2.0 * MARGIN).ceil()
}

/// A generous guess, since the reader's font is not known.
fn text_width(text: &str) -> f64 {
    let share = |character: char| match character {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ' ' | '\'' => 0.35,
        'f' | 'r' | 't' | '-' | '(' | ')' => 0.43,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 1.0,
        'a'..='z' | '0'..='9' | '_' => 0.64,
        ..='\u{4ff}' => 0.78,
        _ => 1.1,
    };
    (f64::from(FONT) * text.chars().map(share).sum::<f64>()).ceil()
}

fn text([x, y]: Point, content: String, anchor: TextAnchor) -> Primitive {
    Primitive::Text { x, y, content, size: FONT, anchor, rotate: None, bold: false, color: None }
}

fn line([x1, y1]: Point, [x2, y2]: Point, colour: &str, stroke_width: f64) -> Primitive {
    Primitive::Line { x1, y1, x2, y2, stroke: colour.into(), stroke_width, stroke_dasharray: None }
}

/// Two strokes at the middle of a line, which no name covers.
fn arrow_head(from: Point, to: Point) -> [Primitive; 2] {
    let angle = (to[1] - from[1]).atan2(to[0] - from[0]);
    let step = |[x, y]: Point, angle: f64, by: f64| [x + by * angle.cos(), y + by * angle.sin()];
    let tip = step([from[0].midpoint(to[0]), from[1].midpoint(to[1])], angle, ARROW / 2.0);
    [-0.55, 0.55].map(|turn| line(tip, step(tip, angle + turn, -ARROW), INK, 2.0))
}
