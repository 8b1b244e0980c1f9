//! Tests that span the crates: reference values, awkward data, and what holds for every measure.

mod data;
mod edge_cases;
mod errors;
mod posters;
mod properties;
mod rivals;
