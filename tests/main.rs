//! Tests that span the crates: reference values, awkward data, and what holds for every measure.

mod adaptive;
mod adaptive_twin;
mod agreement;
mod analysis;
mod data;
mod edge_cases;
mod errors;
mod fuzz;
mod given;
mod grid;
mod hidden;
mod layers;
mod leads;
mod posters;
mod properties;
mod rates;
mod rivals;
mod rows;
mod segments;
mod selection;
mod streams;
mod strength;
mod structure;
mod study;
mod weights;
