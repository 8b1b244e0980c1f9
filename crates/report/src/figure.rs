//! A finished picture, and the look that all of them share.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use kuva::RasterBackend;
use kuva::backend::svg::SvgBackend;
use kuva::plot::{ColorMap, Heatmap, ScatterPlot};
use kuva::render::annotations::TextAnnotation;
use kuva::render::layout::Layout;
use kuva::render::plots::Plot;
use kuva::render::render::{Primitive, Scene, render_multiple};

/// Colours that stay apart for colour-blind readers: Okabe and Ito's, and then Tol's.
pub const PALETTE: [&str; 12] = [
    "#d55e00", "#0072b2", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#000000", "#999933",
    "#882255", "#888888", "#332288", "#44aa99",
];
pub(crate) const ORANGE: &str = PALETTE[0];
pub(crate) const BLUE: &str = PALETTE[1];

pub(crate) const FONTS: &str = "DejaVu Sans, Verdana, sans-serif";

/// The size of a figure that has only a message.
pub(crate) const EMPTY: [f64; 2] = [480.0, 160.0];

/// The library sets a text this many pixels above the middle of its place.
pub(crate) const TEXT_LIFT: f64 = 10.0;

/// Some plots on one pair of axes.
pub struct Panel {
    /// What is drawn.
    pub plots: Vec<Plot>,
    /// The axes, the titles and the size.
    pub layout: Layout,
}

impl Panel {
    /// Axes that hold the plots.
    pub fn new(plots: Vec<Plot>) -> Self {
        let layout = Layout::auto_from_plots(&plots)
            .with_font_family(FONTS)
            .with_title_size(14)
            .with_subtitle_size(11)
            .with_label_size(13)
            .with_tick_size(11)
            .with_body_size(11)
            .with_ticks(5);
        Self { plots, layout }
    }

    /// Changes the layout.
    #[must_use]
    pub fn with(self, change: impl FnOnce(Layout) -> Layout) -> Self {
        Self { layout: change(self.layout), ..self }
    }

    /// A panel that only says why there is nothing to draw.
    pub(crate) fn message(text: &str) -> Self {
        // A grid would skip a panel without any plot.
        let corners = ScatterPlot::new().with_data([(0.0, 0.0), (1.0, 1.0)]).with_color("none");
        let mut panel = Self::new(vec![Plot::Scatter(corners)]);
        panel.layout.suppress_x_ticks = true;
        panel.layout.suppress_y_ticks = true;
        let text = TextAnnotation::new(text, 0.5, 0.5);
        panel.with(|layout| layout.with_show_grid(false).with_annotation(text))
    }

    /// Writes in a cell of a [`shaded`] table whose rows are about `height` pixels high.
    pub(crate) fn write(&mut self, [row, column]: [usize; 2], text: String, height: f64) {
        let place =
            TextAnnotation::new(text, column as f64 + 1.0, row as f64 + 1.0 - TEXT_LIFT / height);
        self.layout.annotations.push(place.with_font_size(10));
    }
}

/// From white at 0 to blue at 1. It reads in grey too, and under black text. NaN is grey.
pub(crate) fn shade(share: f64) -> String {
    if share.is_nan() {
        return "#dddddd".to_owned();
    }
    let (light, dark) = ([250.0, 252.0, 255.0], [45.0, 135.0, 210.0]);
    let mix =
        |at: usize| (light[at] + share.clamp(0.0, 1.0).powf(1.5) * (dark[at] - light[at])) as u8;
    format!("#{:02x}{:02x}{:02x}", mix(0), mix(1), mix(2))
}

/// A table of values from 0 to `top` as shades, with the first row at the bottom.
pub fn shaded(rows: Vec<Vec<f64>>, top: f64) -> Panel {
    // The library stretches its colours over the values that occur, so that is undone here.
    let values = || rows.iter().flatten().copied();
    let (low, high) = (values().fold(top, f64::min), values().fold(0.0, f64::max));
    let colour = move |share: f64| shade((low + share * (high - low)) / top);
    let map = Heatmap::new().with_data(rows).with_color_map(ColorMap::Custom(Arc::new(colour)));
    Panel::new(vec![Plot::Heatmap(map.with_cell_size(1.0))])
        .with(|layout| layout.with_show_grid(false))
}

/// A picture that can be saved as SVG or PNG.
#[derive(Debug)]
pub struct Figure(pub(crate) Scene);

impl Figure {
    /// One panel, of this size in pixels.
    pub fn new(panel: Panel, [width, height]: [f64; 2]) -> Self {
        let layout = panel.layout.with_width(width).with_height(height);
        Self::from(render_multiple(panel.plots, layout))
    }

    /// Panels of this size, `columns` in a row.
    pub fn grid(panels: Vec<Panel>, columns: usize, size: [f64; 2]) -> Self {
        Self::from(Self::arranged(panels, columns, size).render())
    }

    /// The same, for a caller that adds to it before it is drawn.
    pub fn arranged(
        panels: Vec<Panel>,
        columns: usize,
        [width, height]: [f64; 2],
    ) -> kuva::render::figure::Figure {
        let columns = columns.min(panels.len()).max(1);
        let grid =
            kuva::render::figure::Figure::new(panels.len().div_ceil(columns).max(1), columns);
        let (plots, layouts) = panels.into_iter().map(|panel| (panel.plots, panel.layout)).unzip();
        grid.with_plots(plots).with_layouts(layouts).with_cell_size(width, height).with_spacing(4.0)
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

impl From<Scene> for Figure {
    fn from(mut scene: Scene) -> Self {
        // Finer positions would only make the file larger.
        let round = |pixels: &mut f64| *pixels = (*pixels * 2.0).round() / 2.0;
        for element in &mut scene.elements {
            match element {
                // The backend reads text between dollar signs as a formula.
                Primitive::Text { content, .. } => {
                    *content = printable(content).replace('$', "\\$")
                }
                Primitive::Circle { cx, cy, .. } => [cx, cy].into_iter().for_each(round),
                Primitive::CircleBatch { cx, cy, .. } => cx.iter_mut().chain(cy).for_each(round),
                // Several figures may stand in one page, where equal names must mean equal boxes.
                Primitive::ClipStart { x, y, width, height, id } => {
                    *id = format!("{id}-{x:.0}-{y:.0}-{width:.0}-{height:.0}");
                }
                _ => {}
            }
        }
        Self(scene)
    }
}

/// Text without what XML forbids, and without the marks that turn the text after them round.
pub(crate) fn printable(text: &str) -> String {
    let is_mark = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
    text.replace(|c: char| c.is_control() || is_mark(c), " ")
}

/// A file whose name ends in `.svg` or `.png`, in a folder that exists.
#[derive(Clone, Debug)]
pub struct Destination {
    path: PathBuf,
    is_png: bool,
}

impl FromStr for Destination {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let path = PathBuf::from(text);
        if path.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
            return Err("its folder does not exist");
        }
        match path.extension().map(std::ffi::OsStr::to_ascii_lowercase) {
            Some(extension) if extension == "svg" || extension == "png" => {
                Ok(Self { is_png: extension == "png", path })
            }
            _ => Err("the name must end in .svg or .png"),
        }
    }
}

impl Destination {
    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes a figure there.
    ///
    /// # Errors
    ///
    /// If the file cannot be written. The message names it.
    pub fn save(&self, figure: &Figure) -> std::io::Result<()> {
        let bytes = if self.is_png { figure.png()? } else { figure.svg().into_bytes() };
        crate::write_whole(&self.path, &bytes)
    }
}
