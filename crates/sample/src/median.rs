//! The median of a short list.

/// The middle value, or the midpoint of the middle two. There must be at least one value.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

#[test]
fn odd_and_even_counts() {
    assert_eq!(median(vec![9.0, -1.0, 2.0]), 2.0);
    assert_eq!(median(vec![9.0, -1.0, 2.0, 3.0]), 2.5);
    assert_eq!(median(vec![f64::MAX, f64::MAX]), f64::MAX);
}
