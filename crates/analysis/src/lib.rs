//! Answers about a whole table, with any measure of dependence.
//!
//! A [`Frame`] holds columns with missing values. Every question uses the rows that are complete
//! for its own columns, and no column is sorted twice.

mod frame;

pub use frame::{Frame, Series, Unusable};
