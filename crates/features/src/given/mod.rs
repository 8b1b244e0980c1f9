//! The terms with which given columns are accounted for.
//!
//! Categories cut the rows into [`Strata`], whose means are taken out exactly. Each column of
//! numbers gets a [`Coordinate`] and a smooth basis of it. A [`Design`] holds those bases and their
//! products, from low degrees to high.

mod coordinate;
mod design;
mod spline;
mod strata;

pub use coordinate::{Coordinate, normal_scores, polynomials, rank_polynomials, standard};
pub use design::{Design, Given, Term};
pub use spline::Spline;
pub use strata::Strata;
