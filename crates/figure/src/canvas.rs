//! Drawing in pixels.

use kuva::RasterBackend;
use kuva::backend::svg::SvgBackend;
use kuva::plot::ColorMap;
use kuva::render::render::{Primitive, Scene, TextAnchor};

pub(crate) const TEXT_SIZE: u32 = 11;
pub(crate) const INK: &str = "#222222";

/// A rectangle in pixels, measured from the top left.
#[derive(Clone, Copy, Debug)]
pub struct Area {
    /// Its left edge.
    pub left: f64,
    /// Its top edge.
    pub top: f64,
    /// Its width.
    pub width: f64,
    /// Its height.
    pub height: f64,
}

impl Area {
    /// The rectangle with this corner and size.
    pub fn new(left: f64, top: f64, width: f64, height: f64) -> Self {
        Self { left, top, width, height }
    }

    /// Its right edge.
    pub fn right(self) -> f64 {
        self.left + self.width
    }

    /// Its bottom edge.
    pub fn bottom(self) -> f64 {
        self.top + self.height
    }

    /// Halfway between its left and right edges.
    pub fn centre(self) -> f64 {
        self.left + self.width / 2.0
    }
}

/// Which part of a text stands at its point, and which way it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    /// Its start.
    Start,
    /// Its middle.
    Middle,
    /// Its end.
    End,
    /// Its middle, and it runs upwards.
    MiddleUpright,
    /// Its end, and it runs upwards.
    EndUpright,
}

/// How a line is drawn.
#[derive(Clone, Copy, Debug)]
pub struct Stroke<'c> {
    /// A CSS colour.
    pub colour: &'c str,
    /// In pixels.
    pub width: f64,
    /// Whether it is dashed.
    pub dashed: bool,
}

impl<'c> From<&'c str> for Stroke<'c> {
    fn from(colour: &'c str) -> Self {
        Self { colour, width: 1.4, dashed: false }
    }
}

/// A white page.
#[derive(Debug)]
pub struct Figure(Scene);

impl Figure {
    /// An empty page of this size in pixels.
    pub fn new(width: f64, height: f64) -> Self {
        let mut scene = Scene::new(width, height);
        scene.font_family = Some("DejaVu Sans, Verdana, sans-serif".to_owned());
        Self(scene)
    }

    /// Text whose baseline passes through (x, y).
    pub fn text(&mut self, x: f64, y: f64, anchor: Anchor, text: &str) {
        self.write(x, y, anchor, text, false);
    }

    /// Bold text, centred above an area.
    pub fn title(&mut self, area: Area, text: &str) {
        self.write(area.centre(), area.top - 7.0, Anchor::Middle, text, true);
    }

    fn write(&mut self, x: f64, y: f64, anchor: Anchor, text: &str, bold: bool) {
        let rotate = matches!(anchor, Anchor::MiddleUpright | Anchor::EndUpright).then_some(-90.0);
        let anchor = match anchor {
            Anchor::Start => TextAnchor::Start,
            Anchor::Middle | Anchor::MiddleUpright => TextAnchor::Middle,
            Anchor::End | Anchor::EndUpright => TextAnchor::End,
        };
        // XML has no control characters, and the backend reads text between dollar signs as a
        // formula.
        let content = text
            .replace(|c: char| c.is_control() || ['\u{fffe}', '\u{ffff}'].contains(&c), " ")
            .replace('$', "\\$");
        self.0.add(Primitive::Text {
            x,
            y,
            content,
            size: TEXT_SIZE,
            anchor,
            rotate,
            bold,
            color: Some(INK.into()),
        });
    }

    /// A filled rectangle.
    pub fn fill(&mut self, area: Area, colour: &str) {
        let [x, y, width, height] = [area.left, area.top, area.width, area.height].map(rounded);
        self.0.add(Primitive::Rect {
            x,
            y,
            width,
            height,
            fill: colour.into(),
            stroke: None,
            stroke_width: None,
            opacity: None,
        });
    }

    /// A cell of a heat map, from dark at 0 to light at 1. `None` is grey.
    pub fn heat(&mut self, area: Area, share: Option<f64>) {
        // The overlap hides the seams that smoothing leaves between cells.
        let area = Area { width: area.width + 0.4, height: area.height + 0.4, ..area };
        self.fill(
            area,
            &share
                .map_or("#dddddd".to_owned(), |share| ColorMap::Viridis.map(share.clamp(0.0, 1.0))),
        );
    }

    /// The upright key to [`heat`](Self::heat), for values from 0 to `top`.
    pub fn heat_key(&mut self, area: Area, top: f64, label: &str) {
        const STEPS: u32 = 50;
        let height = area.height / f64::from(STEPS);
        for step in (0..STEPS).map(f64::from) {
            self.heat(
                Area { top: area.top + step * height, height, ..area },
                Some(1.0 - step / f64::from(STEPS - 1)),
            );
        }
        for share in [0.0, 0.5, 1.0] {
            self.text(
                area.right() + 4.0,
                area.bottom() - share * area.height + 4.0,
                Anchor::Start,
                &crate::axes::label(share * top),
            );
        }
        self.text(area.left - 6.0, area.top + area.height / 2.0, Anchor::MiddleUpright, label);
    }

    /// A line through points.
    pub fn line(&mut self, points: impl IntoIterator<Item = (f64, f64)>, stroke: Stroke<'_>) {
        let points: Vec<_> = points.into_iter().map(|(x, y)| (rounded(x), rounded(y))).collect();
        let stroke_dasharray = stroke.dashed.then(|| "4 3".to_owned());
        if points.len() > 1 {
            self.0.add(Primitive::PolyLine {
                points,
                stroke: stroke.colour.into(),
                stroke_width: stroke.width,
                stroke_dasharray,
            });
        }
    }

    /// A thin line around an area.
    pub fn outline(&mut self, area: Area) {
        let corners = [
            (area.left, area.top),
            (area.right(), area.top),
            (area.right(), area.bottom()),
            (area.left, area.bottom()),
        ];
        self.line(corners.into_iter().chain([corners[0]]), Stroke { width: 0.7, ..INK.into() });
    }

    /// Translucent dots.
    pub fn dots(
        &mut self,
        points: impl IntoIterator<Item = (f64, f64)>,
        radius: f64,
        colour: &str,
    ) {
        let (cx, cy) = points.into_iter().map(|(x, y)| (rounded(x), rounded(y))).unzip();
        self.0.add(Primitive::CircleBatch {
            cx,
            cy,
            r: radius,
            fill: colour.into(),
            fill_opacity: Some(0.6),
            stroke: None,
            stroke_width: None,
        });
    }

    /// One row of line samples with their labels, centred on (x, y).
    pub fn legend(&mut self, x: f64, y: f64, entries: &[(&str, Stroke<'_>)]) {
        let width = |label: &str| 42.0 + 6.5 * label.chars().count() as f64;
        let mut left = x - entries.iter().map(|entry| width(entry.0)).sum::<f64>() / 2.0;
        for &(label, stroke) in entries {
            self.line([(left, y - 4.0), (left + 22.0, y - 4.0)], stroke);
            self.text(left + 27.0, y, Anchor::Start, label);
            left += width(label);
        }
    }

    /// The figure as SVG.
    pub fn svg(&self) -> String {
        SvgBackend.render_scene(&self.0)
    }

    /// The figure as PNG, at two dots a pixel.
    ///
    /// # Errors
    ///
    /// If the image cannot be encoded.
    pub fn png(&self) -> std::io::Result<Vec<u8>> {
        RasterBackend::new().with_scale(2.0).render_scene(&self.0).map_err(std::io::Error::other)
    }
}

/// Finer positions would only make the file larger.
fn rounded(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0
}

/// At most `limit` characters, with the middle left out if need be.
pub fn shortened(text: &str, limit: usize) -> String {
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= limit {
        return text.to_owned();
    }
    characters[..limit / 2]
        .iter()
        .chain(&['…'])
        .chain(&characters[characters.len() - limit.saturating_sub(1) / 2..])
        .collect()
}
