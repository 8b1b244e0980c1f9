//! Every measure names the cause of bad input.

use depmeter::{
    Column, Error, JointMeasure, Measure, PairMeasure, Query, Sample, Significance, Tester,
};

fn wave(rows: u32) -> Vec<f64> {
    (0..rows).map(|row| f64::from(row * row).sin()).collect()
}

#[test]
fn bad_data() {
    let mut with_nan = wave(60);
    with_nan[7] = f64::NAN;
    for measure in Measure::all() {
        let score = |x: &[f64], y: &[f64]| measure.pair().score(x, y).unwrap_err();
        let y = || "y".to_owned();
        assert_eq!(
            score(&wave(60), &wave(59)),
            Error::UnequalLengths { column: y(), expected: 60, found: 59 },
            "{measure}"
        );
        assert_eq!(score(&[], &[]), Error::Empty, "{measure}");
        assert_eq!(
            score(&wave(60), &with_nan),
            Error::Missing { column: y(), row: 7 },
            "{measure}"
        );
        assert_eq!(score(&wave(60), &[0.1; 60]), Error::Constant { column: y() }, "{measure}");
        assert!(matches!(score(&[1.0], &[2.0]), Error::TooFewRows { found: 1, .. }), "{measure}");
        assert!(
            matches!(measure.joint().score(&wave(60)), Err(Error::ColumnCount { found: 1, .. })),
            "{measure}"
        );
    }
}

#[test]
fn codes_of_categories_are_never_taken_for_numbers() {
    let level = Sample::from(Column::floats("level", wave(90)).unwrap());
    let kinds = Sample::from(
        Column::categories("kind", (0..90).map(|row| row % 3).collect::<Vec<_>>()).unwrap(),
    );
    for measure in Measure::all() {
        match measure.pair().score(&kinds, &level) {
            Ok(_) => assert!(["ardc", "mwp", "ksp"].contains(&measure.about().name), "{measure}"),
            Err(error) => assert_eq!(
                error,
                Error::Unordered { column: "kind".into(), categories: 3 },
                "{measure}"
            ),
        }
    }
}

#[test]
fn bad_settings() {
    for (text, message) in [
        ("rdc:k=0", "k must be from 1 to 1000, not 0"),
        ("rdc:k=1.5", "cannot use `k=1.5`: k must be a whole number from 0"),
        ("rdc:s=nan", "cannot use `s=nan`: s must be a number"),
        ("mwp:alpha=1", "alpha must be between 0 and 1, not 1"),
        ("dcor:unbiased", "cannot use `unbiased=`: unbiased must be true or false"),
        ("dcor:k=3", "cannot use `k`: it is no setting of dcor; choose from unbiased"),
        ("pearson:seed=3", "cannot use `seed`: it is no setting of pearson; there are none"),
    ] {
        assert_eq!(text.parse::<Measure>().unwrap_err().to_string(), message);
    }
}

#[test]
fn settings_survive_text_and_json() {
    for measure in Measure::all().into_iter().map(|measure| measure.seed(u64::MAX)) {
        let from_json: Measure =
            serde_json::from_str(&serde_json::to_string(&measure).unwrap()).unwrap();
        assert_eq!(from_json.settings(), measure.settings());
        assert_eq!(measure.to_string().parse::<Measure>().unwrap().settings(), measure.settings());
    }
}

#[test]
fn many_iterations_are_not_permuted_unasked() {
    let columns = [wave(300), wave(300)];
    let frame = crate::analysis::frame(&columns);
    let answer = |measure: &str| {
        let measure = measure.parse::<Measure>().unwrap().pair();
        let tester = Tester::new(&measure, &frame, Significance::Affordable(Default::default()));
        tester.unwrap().answer(Query::Among(&[0, 1])).unwrap().p_value
    };
    assert!(answer("ksp").is_some() && answer("ksp:iterations=20000").is_none());
}
