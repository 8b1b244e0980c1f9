//! The regression against statsmodels, and the design against plain products.

use depmeter_copula::Ranking;
use depmeter_features::Spline;
use depmeter_regress::Regression;
use depmeter_regress::nuisance::{Design, Strata, Variable, standard};
use depmeter_regress::vectors::{Vector, dot, narrow};
use depmeter_sample::Weights;

/// sin(pace·i²), which looks random and which any program can repeat.
fn wave(pace: f64, rows: usize) -> Vec<f64> {
    (0..rows).map(|row| (pace * (row * row) as f64).sin()).collect()
}

/// The expected values are those of statsmodels 0.15's `OLS` on a, b and the three indicators.
#[test]
fn the_fit_equals_that_of_statsmodels() {
    let [a, b, own] = [1.0, 2.3, 0.7].map(|pace| narrow(&wave(pace, 60)));
    let y: Vector =
        (0..60).map(|row| a[row] - 2.0 * b[row] + (row % 3) as f32 + own[row]).collect();
    let strata = Strata::of_codes((0..60).map(|row| row % 3).collect(), &Weights::equal(60));
    let mut regression = Regression::of_design(Design::new(Vec::new(), strata));
    regression.enter(vec![a, b, y.clone()]);
    regression.include(0);
    assert!((regression.sums().partial_r2(1, 2) - 0.850_571_3).abs() < 1e-6);
    regression.include(1);
    let slopes = regression.sums().coefficients(2);
    assert!((slopes[0] - 1.093_809_6).abs() + (slopes[1] + 2.139_932).abs() < 1e-5);
    assert_eq!(regression.freedom(), 55);
    for residuals in [regression.residuals_of(2), regression.residuals(vec![y]).remove(0)] {
        assert!((dot(&residuals, &residuals) - 26.624_268).abs() < 1e-4);
        assert!((residuals[7] - 0.321_625_5).abs() < 1e-5);
    }
}

#[test]
fn the_design_equals_its_plain_products() {
    const ROWS: usize = 2500;
    let (mut variables, mut features) = (Vec::new(), Vec::new());
    for values in [1.0, 2.3].map(|pace| standard(wave(pace, ROWS), &Weights::equal(ROWS))) {
        let spline = Spline::new(&values, Ranking::new(&values).unwrap().order(), 9);
        features.push(spline.features(&values, 9));
        variables.push(Variable::Smooth { values, spline });
    }
    let design = Design::new(variables, Strata::new(&Weights::equal(ROWS), []));
    assert!(design.terms.len() > 50);
    design.visit(&Vec::from_iter(0..design.terms.len()), |rows, values| {
        for (term, values) in design.terms.iter().zip(values) {
            let plain = |row: usize| -> f64 {
                term.factors.iter().map(|one| features[one.column][one.index][row]).product()
            };
            let mean = (0..ROWS).map(plain).sum::<f64>() / ROWS as f64;
            for (row, &value) in rows.clone().zip(values) {
                assert!((plain(row) - mean - f64::from(value)).abs() < 1e-4);
            }
        }
    });
}

/// Each term adds a little to the one before it, so their rounding would multiply from step to step.
#[test]
fn a_chain_of_nearly_collinear_terms_leaves_true_residuals() {
    const ROWS: usize = 2000;
    let noise = |term: u32| wave(1.0 + f64::from(term) / 7.0, ROWS);
    let term = |term: u32| {
        let parts = noise(term).into_iter().zip(noise(term + 1));
        Vector::from_iter(parts.map(|(large, small)| (large + 0.02 * small) as f32))
    };
    let mut regression = Regression::new(ROWS);
    for number in
        regression.enter([narrow(&noise(0))].into_iter().chain((0..12).map(term)).collect())
    {
        regression.include(number);
    }
    // No term tells anything of it, so 13 of them explain about 13 rows' worth.
    let target = narrow(&noise(40));
    let residuals = regression.residuals(vec![target.clone()]).remove(0);
    assert!((0.98..=1.0).contains(&(dot(&residuals, &residuals) / dot(&target, &target))));
    let first = narrow(&noise(1));
    let residuals = regression.residuals(vec![first.clone()]).remove(0);
    assert!(dot(&residuals, &residuals) < 1e-4 * dot(&first, &first));
}

/// The first predictor is a noisy sum of the two causes: the best single term, and needless beside both.
#[test]
fn a_fit_that_has_dropped_a_term_equals_one_that_never_had_it() {
    let [a, b, blur, own] = [1.0, 2.3, 0.7, 3.1].map(|pace| narrow(&wave(pace, 200)));
    let sum = |noise: &Vector, size: f32| {
        Vector::from_iter((0..200).map(|row| a[row] + b[row] + size * noise[row]))
    };
    let vectors = vec![sum(&blur, 0.5), a.clone(), b.clone(), sum(&own, 0.1)];
    let (mut selected, mut plain) = (Regression::new(200), Regression::new(200));
    selected.enter(vectors.clone());
    assert_eq!(selected.select(&[0, 1, 2], 3..4, |_| 10.0, 1.0).len(), 2);
    plain.enter(vectors);
    plain.include(1);
    let gain_of_adding = plain.gain(2, 3..4);
    plain.include(2);
    assert!((selected.gain(2, 3..4) / gain_of_adding - 1.0).abs() < 1e-6);
    assert!((selected.gain(0, 3..4) - plain.gain(0, 3..4)).abs() < 1e-6);
    for (own, expected) in selected.residuals_of(3).iter().zip(plain.residuals_of(3)) {
        assert!((own - expected).abs() < 1e-5);
    }
}
