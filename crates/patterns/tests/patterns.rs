//! The patterns against their formulas.

use depmeter_patterns::{Error, GALLERY, MCDE_POWER, OTHER, Pattern, RDC_POWER};

fn mcde(name: &str) -> Pattern {
    *MCDE_POWER.iter().find(|pattern| pattern.name() == name).unwrap()
}

#[test]
fn every_pattern_is_finite_and_follows_its_seed() {
    let planes = RDC_POWER.iter().chain(&GALLERY).chain(&OTHER).map(|pattern| (pattern, 2));
    for (pattern, columns) in planes
        .chain(MCDE_POWER.iter().flat_map(|pattern| [2, 5, 40].map(|columns| (pattern, columns))))
    {
        let sample = |seed| pattern.sample(50, columns, 0.5, seed).unwrap();
        assert!(sample(1).iter().all(|value| value.is_finite()), "{}", pattern.name());
        assert!(sample(1) == sample(1) && sample(1) != sample(2), "{}", pattern.name());
    }
}

#[test]
fn the_parabola_is_its_recurrence_divided_by_its_top() {
    // At x₁ = 1 the coordinates are 1, 1, 4, 36 and 1764.
    for point in mcde("parabolic").sample(100, 5, 0.0, 1).unwrap().rows() {
        let point = (&point * 1764.0).to_vec();
        assert!(point[0].abs() <= 1.0);
        (1..5).for_each(|next| {
            assert!((point[next] - point[..next].iter().sum::<f64>().powi(2)).abs() < 1e-10)
        });
    }
}

#[test]
fn noise_has_the_stated_deviation() {
    // The standard error of a deviation from 10,000 rows is 0.7%.
    for (pattern, deviation) in [(RDC_POWER[0], 1.5), (mcde("linear"), 0.5_f64.sqrt())] {
        let points = pattern.sample(10_000, 2, 0.5, 1).unwrap();
        assert!(((&points.column(1) - &points.column(0)).std(0.0) / deviation - 1.0).abs() < 0.03);
    }
}

#[test]
fn bad_requests_are_errors() {
    assert_eq!(
        RDC_POWER[0].sample(5, 3, 0.0, 1),
        Err(Error::Columns { name: "linear", columns: 3 })
    );
    assert_eq!(
        MCDE_POWER[0].sample(5, 1, 0.0, 1),
        Err(Error::Columns { name: "cross", columns: 1 })
    );
    assert_eq!(MCDE_POWER[0].sample(5, 2, -1.0, 1), Err(Error::Noise(-1.0)));
}
