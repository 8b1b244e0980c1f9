//! Lists of row numbers, applied and inverted.

/// The value at each of the given rows.
///
/// # Panics
///
/// If a row is out of range.
///
/// ```
/// assert_eq!(depmeter_copula::gather(&['a', 'b', 'c'], &[2, 0]), ['c', 'a']);
/// ```
pub fn gather<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|&row| values[row as usize]).collect()
}

/// The inverse of a permutation of 0..n.
///
/// # Panics
///
/// If an entry is n or more.
///
/// ```
/// assert_eq!(depmeter_copula::invert(&[2, 0, 1]), [1, 2, 0]);
/// ```
pub fn invert(permutation: &[u32]) -> Vec<u32> {
    let mut inverse = vec![0; permutation.len()];
    for (&entry, index) in permutation.iter().zip(0..) {
        inverse[entry as usize] = index;
    }
    inverse
}
