//! depmeter's findings as pictures, and as one page that a colleague can read.
//!
//! Names and labels stay text everywhere: markup or a formula in them is shown as it is.
//!
//! ```
//! use depmeter::Series;
//!
//! let x = Series::floats("<b>$x_1$</b>", &[1.0, 2.0, 3.0])?;
//! let y = Series::floats("y", &[1.0, 4.0, 9.0])?;
//! assert!(depmeter_report::pair(&x, &y).svg().contains("&lt;b&gt;$x_1$&lt;/b&gt;"));
//! # Ok::<(), depmeter::Error>(())
//! ```

mod axis;
mod bins;
mod figure;
mod findings;
mod graph;
mod labels;
mod network;
mod numbers;
mod output;
mod page;
mod pair;
mod privacy;
mod route;
mod trace;

pub use figure::{Destination, Figure, PALETTE, Panel, shaded};
pub use findings::{changes, for_drawing, leads, of_pairs, predictions, selection, sets, sides};
pub use graph::links;
pub use labels::shortened;
pub use output::{check_output, write_whole};
pub use page::Report;
pub use pair::{pair, pairs};
pub use trace::Trace;
