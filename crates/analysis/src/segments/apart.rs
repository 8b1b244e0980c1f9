//! Which segments make a difference.

use depmeter_measure::SIGNIFICANT;
use depmeter_sample::median;
use depmeter_stattests::tails;
use ndarray::Axis;

use super::estimates::Estimates;

/// The rows of the estimates that lie apart, the clearest first.
///
/// Each is compared with the median segment, since an odd one would draw the mean away from all others. A segment lies
/// apart if one of its correlations does, or all of them together, with Bonferroni's correction.
pub(super) fn find(estimates: &Estimates) -> Vec<usize> {
    let Estimates { values, variances, .. } = estimates;
    let (segments, correlations) = (values.nrows() as f64, values.ncols() as f64);
    let usual = values.map_axis(Axis(0), |column| median(column.to_vec()));
    // The median of k normal values has π/2k times their variance.
    let of_median = variances.map_axis(Axis(0), |column| median(column.to_vec()))
        * (std::f64::consts::FRAC_PI_2 / segments);
    let squares = (values - usual).pow2() / (variances + of_median);

    let mut apart = Vec::new();
    for (row, own) in squares.rows().into_iter().enumerate() {
        let largest = own.fold(0.0, |most: f64, &square| most.max(square));
        let of_one = correlations * tails::chi_squared(largest, 1.0);
        let of_all = tails::chi_squared(own.sum(), correlations);
        if 2.0 * segments * of_one.min(of_all) <= SIGNIFICANT {
            apart.push(row);
        }
    }
    apart.sort_by(|&a, &b| squares.row(b).sum().total_cmp(&squares.row(a).sum()));
    apart
}

#[test]
fn the_one_store_of_ten_that_differs_is_named_and_hardly_any_other() {
    use crate::{Frame, Segments, Series};

    let stores = Vec::from_iter((0..2000).map(|row| Some(row % 10)));
    let (mut found, mut with_others) = (0, 0);
    for seed in 0..40 {
        let mut random = depmeter_measure::Random::new(seed, "stores", 0);
        let x = Vec::from_iter((0..2000).map(|_| random.normal()));
        let y = |row: usize| f64::from(row % 10 != 7) * x[row] + random.normal();
        let y = Vec::from_iter((0..2000).map(y));
        let frame = Frame::new([&x, &y].map(|values| Series::floats("", values).unwrap())).unwrap();
        let apart = Segments::new(&frame, &stores, 0).apart(0, 1).unwrap();
        found += usize::from(apart.first() == Some(&7));
        with_others += usize::from(apart.len() > 1);
    }
    // The store lies ten standard errors away. At the level 0.05, more than 6 of 40 has a chance of 0.003.
    assert_eq!(found, 40);
    assert!(with_others <= 6, "{with_others}");
}
