//! The RDC poster's gallery.

use std::f64::consts::PI;

use crate::{Draws, Pattern};

/// The fourteen shapes of the RDC poster's gallery, in its order. They have their own fixed noise.
pub const GALLERY: [Pattern; 14] = [
    Pattern::plane("normal 1", |draws, _| normal(draws, 1.0)),
    Pattern::plane("normal 0.8", |draws, _| normal(draws, 0.8)),
    Pattern::plane("normal 0.4", |draws, _| normal(draws, 0.4)),
    Pattern::plane("normal 0", |draws, _| normal(draws, 0.0)),
    Pattern::plane("normal -0.4", |draws, _| normal(draws, -0.4)),
    Pattern::plane("normal -0.8", |draws, _| normal(draws, -0.8)),
    Pattern::plane("normal -1", |draws, _| normal(draws, -1.0)),
    Pattern::plane("w", |draws, _| {
        let x = draws.symmetric();
        [x, 4.0 * (x * x - 0.5).powi(2) + 0.1 * draws.symmetric()]
    }),
    Pattern::plane("tilted square", |draws, _| square(draws, PI / 8.0)),
    Pattern::plane("diamond", |draws, _| square(draws, PI / 4.0)),
    Pattern::plane("parabola", |draws, _| {
        let x = draws.symmetric();
        [x, 2.0 * x * x + 0.3 * draws.symmetric()]
    }),
    Pattern::plane("two parabolas", |draws, _| {
        let x = draws.symmetric();
        [x, draws.sign() * (x * x + 0.15 * draws.uniform())]
    }),
    Pattern::plane("ring", |draws, _| {
        let point = (PI * draws.symmetric()).sin_cos();
        draws.blur(0.0375, point.into())
    }),
    Pattern::plane("four clusters", |draws, _| {
        let centre = [3.0 * draws.sign(), 3.0 * draws.sign()];
        draws.blur(0.3_f64.sqrt(), centre)
    }),
];

fn normal(draws: &mut Draws, correlation: f64) -> [f64; 2] {
    let x = draws.normal();
    [x, correlation * x + (1.0 - correlation * correlation).sqrt() * draws.normal()]
}

fn square(draws: &mut Draws, angle: f64) -> [f64; 2] {
    let x = draws.symmetric();
    let y = draws.symmetric();
    let (sin, cos) = angle.sin_cos();
    [x * cos - y * sin, x * sin + y * cos]
}
