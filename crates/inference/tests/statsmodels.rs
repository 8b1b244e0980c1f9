//! The variances against those of statsmodels 0.15, for the mean product of two standard columns. `make_expected.py`
//! prints the expected values.

use depmeter_inference::{RobustTest, RowDesign, View};
use depmeter_regress::lanes::FeatureRows;
use depmeter_regress::vectors::narrow;
use depmeter_sample::{Rows, Series, Weighting, Weights};

fn noise(count: usize, pace: f64) -> Vec<f64> {
    (1..=count).map(|row| (pace * (row * row) as f64).sin()).collect()
}

fn test(columns: [Vec<f64>; 2], rows: &Rows) -> RobustTest {
    let design = RowDesign::new(rows, columns[0].len());
    let view = |values: Vec<f64>| {
        View::new(FeatureRows::of_vectors(&[narrow(&values)], values.len()), false, &design)
    };
    design.test_views(columns.map(view).each_ref())
}

fn codes(count: u32, code: fn(u32) -> u32) -> Vec<u32> {
    (0..count).map(code).collect()
}

/// The two estimate one variance in different ways, so they differ by the standard error of a sandwich.
#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found / expected - 1.0).abs() < tolerance, "{found} and not {expected}");
}

#[test]
fn a_series_has_the_variance_of_newey_and_west() {
    let columns = [1.0, 2.3].map(|pace| {
        let mut values = noise(20_000, pace);
        (1..values.len()).for_each(|row| values[row] += 0.7 * values[row - 1]);
        values
    });
    // With 60 lags, that has a standard error of √(4·60 / (3·20,000)) = 6%.
    assert_near(test(columns, &Rows::ordered()).effective_rows, 7103.1, 0.12);
}

#[test]
fn groups_have_the_cluster_robust_variance() {
    let columns = [1.0, 2.3].map(|pace| {
        let (levels, own) = (noise(1000, pace), noise(8000, pace + 0.4));
        (0..8000).map(|row| levels[row / 8] + own[row]).collect()
    });
    // Over 1,000 clusters, that has a standard error of 5%.
    assert_near(
        test(columns, &Rows::default().grouped(codes(8000, |row| row / 8))).effective_rows,
        2890.2,
        0.1,
    );
}

#[test]
fn crossed_groups_have_the_two_way_variance() {
    let columns = [1.0, 2.3].map(|pace| {
        let (first, second, own) =
            (noise(300, pace), noise(200, pace + 0.4), noise(60_000, pace + 0.9));
        (0..60_000).map(|row| first[row / 200] + second[row % 200] + own[row]).collect()
    });
    let rows = Rows::default()
        .grouped(codes(60_000, |row| row / 200))
        .grouped(codes(60_000, |row| row % 200));
    // Over 300 and 200 clusters, that has a standard error of 6%.
    assert_near(test(columns, &rows).effective_rows, 1213.6, 0.12);
}

#[test]
fn weights_that_go_with_the_columns_have_the_variance_of_hc3() {
    let (x, y, own) = (noise(5000, 1.0), noise(5000, 2.3), noise(5000, 0.7));
    let weights =
        Vec::from_iter((0..5000).map(|row| (x[row] * x[row] + y[row] * y[row] + own[row]).exp()));
    let weights =
        Weights::new(&Series::floats("w", weights).unwrap(), Weighting::Sampling).unwrap();
    // It is the same sum, with a slightly larger allowance for leverage.
    assert_near(test([x, y], &Rows::default().weighted(&weights)).effective_rows, 2125.0, 0.01);
}

/// Neither column is alike within the groups, so only the sandwich sees that each has a slope of its own.
#[test]
fn slopes_that_differ_between_groups_have_the_cluster_robust_p_value() {
    let (x, slopes, own) = (noise(600, 1.0), noise(12, 0.7), noise(600, 2.3));
    let y = (0..600).map(|row| (0.4 + slopes[row / 50]) * x[row] + own[row]).collect();
    // Wallace's approximation of Student's tail is good to a few percent.
    assert_near(
        test([x, y], &Rows::default().grouped(codes(600, |row| row / 50))).p_value,
        4.199e-03,
        0.05,
    );
}
