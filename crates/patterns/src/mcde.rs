//! The MCDE paper's power study.

use std::f64::consts::TAU;

use crate::{Draws, Pattern};

/// Independent uniform columns, in any number.
pub const INDEPENDENT: Pattern = Pattern::space("independent", |_, _, _| {});

/// The twelve patterns of the MCDE paper, in any dimension. Every coordinate gets normal noise.
pub const MCDE_POWER: [Pattern; 12] = [
    Pattern::space("cross", |draws, _, point| follow(draws, point, |x| [x, 1.0 - x])),
    Pattern::space("double-linear", |draws, _, point| follow(draws, point, |x| [x, x / 4.0])),
    Pattern::space("hourglass", |draws, _, point| follow(draws, point, |x| [x, 1.0 - x, 0.0, 1.0])),
    Pattern::space("hypercube", |draws, _, point| {
        point[draws.index(point.len())] = draws.one_of(&[0.0, 1.0])
    }),
    Pattern::space("hypercube-graph", |draws, _, point| {
        point.fill_with(|| draws.one_of(&[0.0, 1.0]));
        point[draws.index(point.len())] = draws.uniform();
    }),
    Pattern::space("hypersphere", |draws, _, point| {
        point.fill_with(|| draws.normal());
        let diameter = 2.0 * point.iter().map(|value| value * value).sum::<f64>().sqrt();
        point.iter_mut().for_each(|value| *value = 0.5 + *value / diameter);
    }),
    Pattern::space("linear", |draws, _, point| follow(draws, point, |x| [x])),
    Pattern::space("parabolic", |draws, _, point| parabolic(draws.symmetric(), point)),
    Pattern::space("sine-1", |_, _, point| sine(1.0, point)),
    Pattern::space("sine-5", |_, _, point| sine(5.0, point)),
    Pattern::space("star", |draws, _, point| {
        follow(draws, point, |x| [x, 1.0 - x]);
        if draws.sign() > 0.0 {
            point[draws.index(point.len())] = 0.5;
        }
    }),
    Pattern::space("z-inverted", |draws, noise, point| {
        follow(draws, point, |x| [1.0 - x, 0.0, 1.0]);
        point.iter_mut().for_each(|value| *value += noise * (draws.uniform() - 0.5));
    }),
];

/// Each further coordinate is one of the choices that the first offers.
fn follow<const N: usize>(draws: &mut Draws, point: &mut [f64], choices: fn(f64) -> [f64; N]) {
    let choices = choices(point[0]);
    point[1..].fill_with(|| draws.one_of(&choices));
}

fn sine(periods: f64, point: &mut [f64]) {
    let mut sum = point[0];
    for value in &mut point[1..] {
        *value = (1.0 + (TAU * periods * sum).sin()) / 2.0;
        sum += *value;
    }
}

/// Each coordinate is the square of the sum of those before it, and all are divided by the last
/// one's value at x₁ = 1. That value passes the largest float at 13 columns, so the sums are kept
/// as shares of their own value at x₁ = 1.
fn parabolic(first: f64, point: &mut [f64]) {
    // At x₁ = 1: the sum so far, and its ratio to the sum before.
    let (mut share, mut sum, mut growth) = (first, 1.0_f64, 1.0_f64);
    point[0] = first;
    for next in 1..point.len() {
        point[..next].iter_mut().for_each(|value| *value /= growth * growth);
        point[next] = share * share;
        growth = 1.0 + sum;
        share = share / growth + share * share * (1.0 - 1.0 / growth);
        sum *= growth;
    }
}
