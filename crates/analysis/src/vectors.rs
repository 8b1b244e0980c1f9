//! The little linear algebra that the analyses share.

use depmeter_features::adaptive::terms::blocks;
use depmeter_simd::{add_products, add_scaled, vectorize};

/// A value for each row.
pub(crate) type Vector = Vec<f64>;

/// A vector is new beside others if they leave this share of its squares. Less may be rounding.
pub(crate) const NEW_SHARE: f64 = 1e-8;

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    vectorize!(simd => depmeter_simd::dot(simd, a, b))
}

/// Row by row.
pub(crate) fn product(a: &[f64], b: &[f64]) -> Vector {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

/// Less its mean.
pub(crate) fn centred(mut vector: Vector) -> Vector {
    let mean = vectorize!(simd => depmeter_simd::sum(simd, &vector)) / vector.len() as f64;
    vector.iter_mut().for_each(|value| *value -= mean);
    vector
}

pub(crate) fn slices(vectors: &[impl AsRef<[f64]>]) -> Vec<&[f64]> {
    vectors.iter().map(AsRef::as_ref).collect()
}

/// The dot product of each left vector with each right one, a row for each on the left.
pub(crate) fn dots(left: &[&[f64]], right: &[&[f64]]) -> Vec<f64> {
    let mut sums = vec![0.0; left.len() * right.len()];
    for rows in blocks(left.first().map_or(0, |vector| vector.len())) {
        let [left, right] = [left, right]
            .map(|side| side.iter().map(|vector| &vector[rows.clone()]).collect::<Vec<_>>());
        add_products(&left, &right, &mut sums);
    }
    sums
}

/// Takes from a vector its part along one of norm 1.
pub(crate) fn project_out(vector: &mut [f64], unit: &[f64]) {
    let overlap = dot(vector, unit);
    vectorize!(_ => add_scaled(vector, -overlap, unit));
}

/// What an orthonormal basis leaves of a vector, with norm 1, unless that is nothing.
pub(crate) fn new_part(mut vector: Vector, basis: &[&[f64]]) -> Option<Vector> {
    let before = dot(&vector, &vector);
    for unit in basis {
        project_out(&mut vector, unit);
    }
    let left = dot(&vector, &vector);
    if left <= NEW_SHARE * before {
        return None;
    }
    let scale = left.sqrt().recip();
    for value in &mut vector {
        *value *= scale;
    }
    Some(vector)
}

/// The new part of each vector, beside a basis and those before it: Gram and Schmidt's method.
pub(crate) fn orthonormal(
    vectors: impl IntoIterator<Item = Vector>,
    basis: &[&[f64]],
) -> Vec<Vector> {
    let mut units: Vec<Vector> = Vec::new();
    for vector in vectors {
        let unit = new_part(vector, &[basis, &slices(&units)].concat());
        units.extend(unit);
    }
    units
}

/// The constant vector of norm 1.
pub(crate) fn constant(rows: usize) -> Vector {
    vec![(rows as f64).sqrt().recip(); rows]
}
