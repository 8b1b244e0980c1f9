//! A small canvas for depmeter's figures, saved as SVG or PNG with no system library.
//!
//! A [`Figure`] takes text and boxes in pixels. [`Axes`] map data into a box of it. Text always
//! stays text: markup and formulas in a column's name are shown as they are.
//!
//! ```
//! use depmeter_figure::{Area, Axes, Figure, PALETTE, Scale};
//!
//! let mut figure = Figure::new(300.0, 200.0);
//! let area = Area::new(50.0, 20.0, 230.0, 140.0);
//! let axes = Axes::new(area, Scale::linear(0.0, 1.0), Scale::log(1.0, 100.0));
//! axes.frame(&mut figure, "<b>$x_1$</b>", "y");
//! axes.line(&mut figure, [(0.0, 1.0), (1.0, 100.0)], PALETTE[0].into());
//! assert!(figure.svg().contains("&lt;b&gt;$x_1$&lt;/b&gt;"));
//! ```

mod axes;
mod canvas;

pub use axes::{Axes, Scale};
pub use canvas::{Anchor, Area, Figure, Stroke, shortened};

/// Colours that stay apart for colour-blind readers: Okabe and Ito's, and then Tol's.
pub const PALETTE: [&str; 12] = [
    "#d55e00", "#0072b2", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#000000", "#999933",
    "#882255", "#888888", "#332288", "#44aa99",
];
