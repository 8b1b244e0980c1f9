//! Tests that span the crates: reference values, awkward data, and what holds for every measure.

mod adaptive;
mod adaptive_twin;
mod analysis;
mod data;
mod edge_cases;
mod errors;
mod fuzz;
mod given;
mod layers;
mod posters;
mod properties;
mod rates;
mod rivals;
mod rows;
mod selection;
mod streams;
mod strength;
mod study;
