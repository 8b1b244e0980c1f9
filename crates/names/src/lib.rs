//! What the name of a column says it holds: an identifier, a unit, a clock or a coordinate. Every list of such
//! words is here, so that the measures need none.
//!
//! ```
//! use depmeter_names::{Named, Unusable};
//! use depmeter_sample::Series;
//!
//! let numbers = |name| Series::integers(name, [3, 17, 8].map(Some));
//! assert_eq!(numbers("order_id")?.unusable(), Some(Unusable::Identifier));
//! assert_eq!(numbers("orders")?.unusable(), None);
//! # Ok::<(), depmeter_sample::Error>(())
//! ```

mod clock;
mod unusable;
mod words;

use depmeter_sample::{Error, Series};

pub use clock::{ClockName, DatePart, Timing};
pub use unusable::{Named, Unusable};
pub use words::{Axis, CoordinateName, UnitName, name_words, names_an_identifier};

/// [`Series::wide_integers`], which name things if the column has the name of an identifier.
///
/// # Errors
///
/// If there are no rows or more than a billion.
pub fn wide_integers(name: &str, values: &[Option<i128>]) -> Result<Series<'static>, Error> {
    Series::wide_integers(name, values, names_an_identifier(name))
}
