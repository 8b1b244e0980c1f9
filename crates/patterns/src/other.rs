//! Shapes that neither paper has, to show whether a measure is tuned to theirs.

use std::f64::consts::{PI, TAU};

use crate::Pattern;

/// Ten shapes of two columns that neither paper has. At 500 rows, each fades as the noise nears 1.
pub const OTHER: [Pattern; 10] = [
    Pattern::plane("spiral", |draws, noise| {
        let radius = draws.uniform().sqrt();
        let (sin, cos) = (2.5 * TAU * radius).sin_cos();
        draws.blur(0.25 * noise, [radius * cos, radius * sin])
    }),
    Pattern::plane("checkerboard", |draws, noise| {
        let column = draws.index(6);
        let row = 2 * draws.index(3) + column % 2;
        let point = [column, row].map(|cell| cell as f64 + draws.uniform());
        draws.blur(0.8 * noise, point)
    }),
    Pattern::plane("funnel", |draws, noise| {
        let x = draws.uniform();
        [x, (x + 8.0 * noise) * draws.normal()]
    }),
    Pattern::plane("shared-scale", |draws, noise| {
        let scale = (draws.normal() / (1.0 + 7.0 * noise)).exp();
        draws.blur(scale, [0.0; 2])
    }),
    Pattern::plane("upper-tail", |draws, noise| {
        let x = draws.normal();
        [x, 5.0 * (x - 1.6).max(0.0) + 6.0 * noise * draws.normal()]
    }),
    Pattern::plane("joint-extremes", |draws, noise| {
        let centre = if draws.uniform() < 0.02 { 5.0 * (1.0 - 0.8 * noise) } else { 0.0 };
        draws.blur(1.0, [centre; 2])
    }),
    Pattern::plane("small-cluster", |draws, noise| {
        if draws.uniform() < 0.08 {
            draws.blur(0.1 * noise, [0.3, 0.65])
        } else {
            [draws.uniform(), draws.uniform()]
        }
    }),
    Pattern::plane("hidden-line", |draws, noise| {
        let x = draws.uniform();
        [x, if draws.uniform() < 0.4 * (1.0 - 0.9 * noise) { x } else { draws.uniform() }]
    }),
    Pattern::plane("fast-wave", |draws, noise| draws.along(5.0 * noise, |x| (20.0 * PI * x).sin())),
    Pattern::plane("spike", |draws, noise| {
        draws.along(3.0 * noise, |x| 2.0 * f64::from((x - 0.7).abs() < 0.02))
    }),
];
