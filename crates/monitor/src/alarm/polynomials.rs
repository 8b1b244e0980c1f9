//! The features of one short block. They are nearly normal, as Fisher's scale needs, and quick to make
//! for a few dozen rows.

use depmeter_copula::{Ranking, gather};
use depmeter_features::adaptive::of_nodes;
use depmeter_simd::vectorize;
use depmeter_stattests::tails::normal_quantile;

/// Polynomials are taken of normal scores that leave out this much of each tail, so that no few rows
/// carry them.
const TRIMMED_TAIL: f64 = 0.03;

pub(super) type Vector = Vec<f64>;

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    vectorize!(simd => depmeter_simd::dot(simd, a, b))
}

pub(super) fn product(a: &[f64], b: &[f64]) -> Vector {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

pub(super) fn centred(mut vector: Vector) -> Vector {
    let mean = vector.iter().sum::<f64>() / vector.len() as f64;
    vector.iter_mut().for_each(|value| *value -= mean);
    vector
}

/// Orthonormal polynomials of trimmed normal scores, of degree 1 to at most `count`.
pub(super) fn rank_polynomials(ranking: &Ranking, count: usize) -> Vec<Vector> {
    let rows = ranking.len() as f64;
    let (mut nodes, mut shares) = (Vec::new(), Vec::new());
    let mut value_of_row = vec![0; ranking.len()];
    for (value, positions) in ranking.groups().enumerate() {
        let middle = (positions.start + positions.end) as f64 / (2.0 * rows);
        nodes.push(-normal_quantile(TRIMMED_TAIL + (1.0 - 2.0 * TRIMMED_TAIL) * middle));
        shares.push(positions.len() as f64 / rows);
        for &row in &ranking.order()[positions] {
            value_of_row[row as usize] = value as u32;
        }
    }
    let features = of_nodes(nodes, &shares, count.min(shares.len() - 1));
    features.chunks_exact(shares.len()).map(|feature| gather(feature, &value_of_row)).collect()
}
