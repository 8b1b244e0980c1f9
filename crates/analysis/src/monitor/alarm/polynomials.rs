//! The features of one short block. They are nearly normal, as Fisher's scale needs, and quick to make
//! for a few dozen rows.

use depmeter_copula::Ranking;
use depmeter_measure::Weights;
use depmeter_regress::nuisance::standard;
use depmeter_simd::{add_scaled, vectorize};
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
    let (rows, count) = (ranking.len() as f64, count.min(ranking.distinct() - 1));
    let score = |&rank: &u32| {
        let middle = f64::from(rank - 1) / (2.0 * rows);
        -normal_quantile(TRIMMED_TAIL + (1.0 - 2.0 * TRIMMED_TAIL) * middle)
    };
    let mut all = vec![standard(
        ranking.doubled_ranks().iter().map(score).collect(),
        &Weights::equal(ranking.len()),
    )];
    while all.len() < count {
        let mut next = product(&all[0], &all[all.len() - 1]);
        for earlier in &all {
            let overlap = dot(&next, earlier) / rows;
            add_scaled(&mut next, -overlap, earlier);
        }
        all.push(standard(next, &Weights::equal(ranking.len())));
    }
    all.truncate(count);
    all
}
