//! The nuisance model: what some given columns explain of another column.
//!
//! Categories cut the rows into [`Strata`], whose means are taken out exactly. Each column of numbers
//! gets a [`Coordinate`] and a [`Spline`](depmeter_features::Spline) of it. A [`Design`] holds those features and their products.
//! [`Covariates`] makes the design once, and each column then gets its own [`LocationScale`] fit.
//! An [`Additive`] fit is the plainer one against which interactions are tested, and a [`PartiallyLinear`] one adjusts an effect.

mod additive;
mod coordinate;
mod covariates;
mod design;
mod index;
mod location_scale;
mod mean;
mod partially_linear;
mod scales;
mod spread;
mod steps;
mod strata;

pub use additive::Additive;
pub use coordinate::{Coordinate, normal_scores, standard};
pub use covariates::Covariates;
pub use design::{Design, GradedTerm, Variable};
pub use location_scale::LocationScale;
pub use partially_linear::PartiallyLinear;
pub use scales::{fitted_categories, own_values};
pub use strata::Strata;
