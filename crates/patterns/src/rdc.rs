//! The RDC paper's power study.

use std::f64::consts::{PI, TAU};

use crate::Pattern;

/// The eight patterns of the RDC paper's power study: a uniform x, and a curve with normal noise.
pub const RDC_POWER: [Pattern; 8] = [
    Pattern::plane("linear", |draws, noise| draws.along(3.0 * noise, |x| x)),
    Pattern::plane("quadratic", |draws, noise| {
        draws.along(3.0 * noise, |x| 4.0 * (x - 0.5).powi(2))
    }),
    Pattern::plane("cubic", |draws, noise| {
        draws.along(30.0 * noise, |x| 80.0 * (x - 1.0 / 3.0).powi(3) - 12.0 * (x - 1.0 / 3.0))
    }),
    Pattern::plane("cosine", |draws, noise| draws.along(9.0 * noise, |x| (3.0 * PI * x).cos())),
    Pattern::plane("circle", |draws, noise| {
        draws.along_either(0.75 * noise, |x| (1.0 - (2.0 * x - 1.0).powi(2)).sqrt())
    }),
    Pattern::plane("step", |draws, noise| draws.along(15.0 * noise, |x| f64::from(x > 0.5))),
    Pattern::plane("bell", |draws, noise| {
        draws.along(12.0 * noise, |x| (-50.0 * (x - 0.5).powi(2)).exp() / (0.1 * TAU.sqrt()))
    }),
    Pattern::plane("two-waves", |draws, noise| draws.along_either(noise, |x| (3.0 * PI * x).sin())),
];
