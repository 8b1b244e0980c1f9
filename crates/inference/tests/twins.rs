//! The fast sums beside plain ones. Here they need no second build of the Fourier transforms.

use depmeter_inference::lagged_sums;
use depmeter_regress::lanes::Lanes;

#[test]
fn lagged_sums_equal_the_sums_over_all_pairs_of_rows() {
    // Some rows share a step, and some steps have no row.
    let steps = Vec::from_iter((0..1350_u32).map(|row| row * 5 / 4 - row % 3 + 2));
    let wave =
        |row: u32| std::array::from_fn(|lane| ((row * row) as f32 * (lane + 1) as f32).sin());
    let rows: Vec<Lanes> = (0..1350).map(wave).collect();
    // The last series is too short for a transform.
    let series = [0..500, 500..999, 999..1300, 1300..1350];
    let quick = lagged_sums(&rows, &steps, &series, 8);

    let mut plain = vec![[0.0; 8]; quick.len()];
    for series in series {
        for first in series.clone() {
            for second in series.clone() {
                let lag = steps[first].abs_diff(steps[second]) as usize;
                for (lane, sum) in plain[lag].iter_mut().enumerate() {
                    *sum += f64::from(rows[first][lane] * rows[second][lane]);
                }
            }
        }
    }
    for (quick, plain) in quick.as_flattened().iter().zip(plain.as_flattened()) {
        assert!((f64::from(*quick) - plain).abs() < 1e-3, "{quick} and {plain}");
    }
}
