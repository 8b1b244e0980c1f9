//! Functions of some bins that are orthonormal under the bins' shares of the rows.

use std::f64::consts::PI;

use depmeter_simd::prelude::*;
use depmeter_simd::{MAX_LANES, add_scaled, dot, vectorize};

/// The features are polynomials in sin(π·WARP·(u − ½)). At 1 they are cosines of the copula value
/// u, which are blind at the tails; near 0 they are Legendre's, which resolve the middle less well.
const WARP: f64 = 0.7;

/// The first `count` features of bins with these shares of the rows, one feature after another. There
/// must be more bins than that, and none may be empty.
pub fn of_shares(shares: &[f64], count: usize, is_nominal: bool) -> Vec<f64> {
    if !is_nominal {
        let mut nodes = angles(shares);
        depmeter_simd::sin_in_place(&mut nodes);
        return of_nodes(nodes, shares, count);
    }
    let mut features = contrasts(shares);
    features.truncate(count * shares.len());
    features
}

/// The same for polynomials in any `nodes`, of which each bin has its own.
pub fn of_nodes(nodes: Vec<f64>, shares: &[f64], count: usize) -> Vec<f64> {
    vectorize!(simd => polynomials(simd, nodes, shares, count))
}

/// Each category against those after it, one feature after another.
fn contrasts(shares: &[f64]) -> Vec<f64> {
    let mut features = vec![0.0; (shares.len() - 1) * shares.len()];
    for (own, feature) in features.chunks_exact_mut(shares.len()).enumerate() {
        let share = shares[own];
        let later: f64 = shares[own + 1..].iter().sum();
        let scale = 1.0 / (share * later * (share + later)).sqrt();
        feature[own] = scale * later;
        feature[own + 1..].fill(scale * -share);
    }
    features
}

/// The polynomials of degree 1 to `count` by Lanczos's recurrence, one after another.
#[inline(always)]
fn polynomials<S: Simd>(simd: S, mut nodes: Vec<f64>, shares: &[f64], count: usize) -> Vec<f64> {
    let bins = shares.len();
    let is_even = bins >= 3 * count && shares.iter().all(|share| share * bins as f64 <= 2.0);
    // Zeros fill whole vectors.
    let len = bins.next_multiple_of(MAX_LANES);
    nodes.resize(len, 0.0);

    // Scaled by the roots of the shares, the polynomials are orthonormal in the plain sense.
    let mut vectors = vec![0.0; (count + 1) * len];
    for (constant, share) in vectors.iter_mut().zip(shares) {
        *constant = share.sqrt();
    }
    let mut overlaps = vec![0.0; count + 2];
    for degree in 1..=count {
        let (earlier, next) = vectors[..(degree + 1) * len].split_at_mut(degree * len);
        let previous = &earlier[(degree - 1) * len..];
        for ((next, previous), node) in next.iter_mut().zip(previous).zip(&nodes) {
            *next = previous * node;
        }
        // Two terms are enough in exact arithmetic. Around an isolated node, rounding needs them
        // all.
        for terms in [2, if is_even { 0 } else { degree }] {
            for (overlap, earlier) in overlaps[..terms].iter_mut().zip(earlier.rchunks_exact(len)) {
                *overlap = dot(simd, next, earlier);
            }
            for (overlap, earlier) in overlaps[..terms].iter().zip(earlier.rchunks_exact(len)) {
                add_scaled(next, -overlap, earlier);
            }
        }
        let scale = 1.0 / dot(simd, next, next).sqrt();
        next.iter_mut().for_each(|value| *value *= scale);
    }
    let inverse_roots = Vec::from_iter(vectors[..bins].iter().map(|root| 1.0 / root));
    let mut features = vec![0.0; count * bins];
    for (feature, vector) in features.chunks_exact_mut(bins).zip(vectors.chunks_exact(len).skip(1))
    {
        for ((value, scaled), factor) in feature.iter_mut().zip(vector).zip(&inverse_roots) {
            *value = scaled * factor;
        }
    }
    features
}

/// The angle whose sine the polynomials are of, at the mid-rank of each bin.
#[inline(always)]
fn angles(shares: &[f64]) -> Vec<f64> {
    let (mut angles, mut below) = (Vec::with_capacity(shares.len() + MAX_LANES), 0.0);
    for share in shares {
        angles.push(PI * WARP * (below + share / 2.0 - 0.5));
        below += share;
    }
    angles
}

/// The derivative by the copula value of each polynomial that [`of_shares`] has given, at every bin.
///
/// It differentiates their recurrence in the node t, which is βₖ₊₁·fₖ₊₁ = (t − αₖ)·fₖ − βₖ·fₖ₋₁.
///
/// ```
/// use depmeter_features::adaptive::{of_shares, slopes};
///
/// let shares = [0.01; 100];
/// let features = of_shares(&shares, 3, false);
/// let (cubic, slope) = (&features[200..], slopes(&shares, &features)[250]);
/// assert!(((cubic[51] - cubic[49]) / 0.02 / slope - 1.0).abs() < 0.01);
/// ```
pub fn slopes(shares: &[f64], features: &[f64]) -> Vec<f64> {
    let (bins, angles) = (shares.len(), angles(shares));
    let (mut nodes, mut cosines) = (angles.clone(), angles);
    depmeter_simd::sin_in_place(&mut nodes);
    depmeter_simd::cos_in_place(&mut cosines);
    let moment = |first: &[f64], second: &[f64]| -> f64 {
        (0..bins).map(|bin| shares[bin] * nodes[bin] * first[bin] * second[bin]).sum()
    };
    // They begin with those of the degrees −1 and 0.
    let (mut slopes, constant) = (vec![0.0; 2 * bins], vec![1.0; bins]);
    let (mut own, mut beta) = (&constant[..], 0.0);
    for (degree, next) in features.chunks_exact(bins).enumerate() {
        let (alpha, next_beta) = (moment(own, own), moment(own, next));
        for bin in 0..bins {
            let (earlier, latest) =
                (slopes[degree * bins + bin], slopes[(degree + 1) * bins + bin]);
            let of_node = PI * WARP * cosines[bin] * own[bin];
            slopes.push((of_node + (nodes[bin] - alpha) * latest - beta * earlier) / next_beta);
        }
        (own, beta) = (next, next_beta);
    }
    slopes.split_off(2 * bins)
}
