//! Counts and sampling weights.

use depmeter::table::Table;
use depmeter::{
    AdaptiveRdc, Error, Findings, GraphOptions, NamedMeasure, Remark, Scope, SelectOptions, Series,
    Study,
};
use depmeter_measure::Random;
use rayon::prelude::*;

use crate::rates::assert_rare;
use crate::rows::{counter, noise, study};

const MEASURES: [&str; 3] = ["ardc", "pearson", "spearman"];

fn score(study: &Study<'_>, measure: &str) -> Result<Findings, Error> {
    study.score(&[NamedMeasure::parse(measure, 0)?])
}

/// x, y and z with this number of values each, of which the first `nominal` columns are categories, and counts.
fn counted(rows: usize, values: f64, nominal: usize, seed: u64) -> [Table<'static>; 2] {
    let mut random = Random::new(seed, "counts", 0);
    let (mut compact, mut expanded) = (vec![Vec::new(); 4], vec![Vec::new(); 3]);
    for _ in 0..rows {
        let [x, y, z] = [(); 3].map(|()| random.uniform());
        let count = (12.0 * random.uniform() * (1.0 - (x - y).abs()).powi(3)).floor();
        let row = [x, y, z].map(|value| (value * values).floor());
        compact
            .iter_mut()
            .zip(row.into_iter().chain([count]))
            .for_each(|(column, value)| column.push(value));
        expanded
            .iter_mut()
            .zip(row)
            .for_each(|(column, value)| column.extend(vec![value; count as usize]));
    }
    [compact, expanded].map(|columns| {
        let column = |(place, values): (usize, Vec<f64>)| {
            let series = Series::floats(["x", "y", "z", "n"][place], values).unwrap();
            if place < nominal { series.to_categories() } else { series }.into()
        };
        Table::new(columns.into_iter().enumerate().map(column).collect(), "drawn")
    })
}

#[test]
fn counts_equal_the_expanded_table() {
    for (values, nominal, given) in
        [(4.0, 0, 0), (30.0, 1, 0), (30.0, 2, 0), (1e6, 0, 0), (4.0, 0, 1), (5.0, 3, 1)]
    {
        let [compact, expanded] = counted(400, values, nominal, 1);
        let scope = Scope {
            columns: vec![0, 1],
            given: vec![2; given],
            independent: true,
            ..Scope::default()
        };
        let compact = Study::new(compact, &Scope { counts: Some(3), ..scope.clone() }).unwrap();
        let expanded = Study::new(expanded, &scope).unwrap();
        for measure in if nominal == 0 { &MEASURES[..] } else { &MEASURES[..1] } {
            let both = [&compact, &expanded].map(|study| score(study, measure).unwrap());
            let of = |field: &str| both.each_ref().map(|found| found.number(field, 0).unwrap());
            let ([first, second], [first_p, second_p]) = (of("score"), of("p_value"));
            let what = format!("{measure}, {values} values, {nominal} nominal, {given} given");
            assert!(
                (first - second).abs() < if given == 0 { 1e-9 } else { 1e-3 },
                "{what}: {first}, {second}"
            );
            assert!(
                (first_p.ln() / second_p.ln() - 1.0).abs() < 0.02,
                "{what}: {first_p}, {second_p}"
            );
            assert_eq!(of("n")[0], of("n")[1], "{what}");
        }
    }
}

#[test]
fn counts_of_billions_are_never_expanded() {
    let columns = [
        ("x", vec![0.0, 0.0, 1.0, 1.0]),
        ("y", vec![0.0, 1.0, 0.0, 1.0]),
        ("n", vec![3e12, 1e12, 1e12, 3e12]),
    ];
    for measure in MEASURES {
        let found =
            score(&study(&columns, &Scope { counts: Some(2), ..Scope::default() }), measure)
                .unwrap();
        // The phi coefficient is (9 − 1)/16.
        assert!(
            (found.number("score", 0).unwrap() - 0.5).abs() < 1e-6
                && found.number("n", 0) == Some(8e12)
        );
    }
}

/// A sample of a population with this correlation given z. Rows are the likelier the higher x + y is, up to
/// 30 times, and each five are a cluster.
fn survey(rows: usize, rho: f64, seed: u64) -> Vec<(&'static str, Vec<f64>)> {
    let (mut random, mut columns) = (Random::new(seed, "survey", 0), vec![Vec::new(); 4]);
    while columns[0].len() < rows {
        let [x, own, z] = [(); 3].map(|()| random.normal());
        let y = rho * x + (1.0 - rho * rho).sqrt() * own;
        let chance = (1.0 + 29.0 / (1.0 + (-1.5 * (x + y)).exp())) / 30.0;
        if random.uniform() < chance {
            columns
                .iter_mut()
                .zip([x, y, z, 1.0 / chance])
                .for_each(|(column, value)| column.push(value));
        }
    }
    ["x", "y", "z", "w"].into_iter().zip(columns).chain([("psu", counter(rows, 5))]).collect()
}

fn weighted(given: Vec<usize>, group: Option<usize>) -> Scope {
    let groups = Vec::from_iter(group.map(|column| vec![column]));
    Scope { columns: vec![0, 1], given, weights: Some(3), groups, ..Scope::default() }
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn informative_weights_hold_the_level() {
    for (measure, scope) in [
        ("ardc", weighted(vec![], None)),
        ("ardc", weighted(vec![2], None)),
        ("ardc", weighted(vec![], Some(4))),
        ("pearson", weighted(vec![], None)),
        ("spearman", weighted(vec![2], Some(4))),
    ] {
        let p_value = |run| {
            score(&study(&survey(500, 0.0, run), &scope), measure)
                .unwrap()
                .number("p_value", 0)
                .unwrap()
        };
        assert_rare(
            &(0..600).into_par_iter().map(p_value).collect::<Vec<_>>(),
            0.05,
            0.055,
            measure,
        );
    }
}

#[test]
fn a_weighted_correlation_is_no_surer_than_its_effective_rows() {
    for run in 0..100 {
        let columns = survey(200, 0.0, run);
        let weights = &columns[3].1;
        let squares: f64 = weights.iter().map(|weight| weight * weight).sum();
        let effective_rows = weights.iter().sum::<f64>().powi(2) / squares;
        let found = score(&study(&columns, &weighted(vec![], None)), "pearson").unwrap();
        let r = found.number("score", 0).unwrap();
        let least = depmeter::stattests::tails::chi_squared(r * r * effective_rows, 1.0);
        assert!(found.number("p_value", 0).unwrap() >= least - 1e-9, "run {run}");
    }
}

#[test]
fn weights_give_the_score_of_the_population() {
    for (measure, given) in [("ardc", vec![]), ("ardc", vec![2]), ("pearson", vec![])] {
        let scope = weighted(given, None);
        let of = |run| {
            score(&study(&survey(1000, 0.5, run), &scope), measure)
                .unwrap()
                .number("score", 0)
                .unwrap()
        };
        // Each score has a standard error of 0.06, and without weights their mean is 0.3.
        assert!(
            ((0..100).into_par_iter().map(of).sum::<f64>() / 100.0 - 0.5).abs() < 0.04,
            "{measure}"
        );
    }
}

/// statsmodels 0.15: the correlation of `DescrStatsW`, and the t of the mean product by `WLS` with HC3.
#[test]
fn weighted_pearson_equals_statsmodels() {
    let wave =
        |pace: f64| Vec::from_iter((0..200_u32).map(|row| (pace * f64::from(row * row)).sin()));
    let y = wave(1.0).iter().zip(wave(2.3)).map(|(x, own)| 0.3 * x + own).collect();
    let columns = [
        ("x", wave(1.0)),
        ("y", y),
        ("w", wave(0.7).iter().map(|value| (2.0 * value).exp()).collect()),
    ];
    let study = study(&columns, &Scope { weights: Some(2), ..Scope::default() });
    let found = score(&study, "pearson").unwrap();
    assert!((found.number("score", 0).unwrap() - 0.414073088617).abs() < 1e-9);
    // A score test with a larger allowance for leverage is the more cautious, by up to a fifth in z.
    let z = depmeter::stattests::tails::normal_quantile(found.number("p_value", 0).unwrap() / 2.0);
    assert!((0.8..1.0).contains(&(z / 4.09972)), "{z}");
    assert_eq!(study.remarks(), [Remark::UnequalWeights(90)]);
}

#[test]
fn the_graph_and_the_selection_are_those_of_the_population() {
    // Without the weights, x and y seem to be linked.
    let mut columns = survey(3000, 0.0, 1);
    columns[2].1 = columns[0].1.iter().zip(noise(3000, 2)).map(|(x, own)| x + own).collect();
    let of = |weights, target| {
        study(&columns, &Scope { columns: vec![0, 1, 2], weights, target, ..Scope::default() })
    };
    let links = |weights| {
        of(weights, None)
            .graph(&AdaptiveRdc, &GraphOptions { level: 0.001, ..Default::default() })
            .unwrap()
            .rows()
    };
    assert_eq!([links(None), links(Some(3))], [2, 1]);
    let picks = |weights| {
        of(weights, Some(0))
            .select(&AdaptiveRdc, &SelectOptions { level: 0.001, max: 5 })
            .unwrap()
            .rows()
    };
    assert_eq!([picks(None), picks(Some(3))], [2, 1]);
}

#[test]
fn bad_weights_and_other_measures_are_refused_by_name() {
    let with = |weight: f64, scope: Scope| {
        let weights =
            (0..20).map(|row| if row == 6 { weight } else { f64::from(1 + row % 3) }).collect();
        let columns = [("x", noise(20, 1)), ("y", noise(20, 2)), ("w", weights)];
        Study::new(
            Table::new(
                columns.map(|(name, values)| Series::floats(name, values).unwrap().into()).into(),
                "drawn",
            ),
            &scope,
        )
    };
    let (weights, counts) = (
        Scope { weights: Some(2), ..Scope::default() },
        Scope { counts: Some(2), ..Scope::default() },
    );
    for (weight, scope, fault) in
        [(-1.0, &weights, "negative"), (f64::NAN, &weights, "missing"), (0.5, &counts, "no whole")]
    {
        let message = with(weight, scope.clone()).err().unwrap().to_string();
        assert!(message.contains("row 7") && message.contains(fault), "{message}");
    }
    let study = with(0.0, weights).unwrap();
    assert_eq!(score(&study, "pearson").unwrap().number("n", 0), Some(19.0));
    assert!(
        score(&study, "kendall")
            .unwrap_err()
            .to_string()
            .starts_with("kendall: this measure takes no")
    );
    assert!(
        study.lags(&AdaptiveRdc, None).is_err()
            && score(&study.permutations(Some(99)), "ardc").is_err()
    );
}

#[test]
fn a_cross_with_a_column_of_counts_gets_a_remark() {
    let remarks = |text: &str| {
        let table = depmeter::table::Reader::default().read(text.as_bytes()).unwrap();
        Study::new(table, &Scope::default()).unwrap().remarks().to_vec()
    };
    let cross = "hair,eye,Freq\nred,blue,7\nred,green,12\ndark,blue,30\ndark,green,0\n";
    assert_eq!(remarks(cross), [Remark::MayBeCounts("Freq".into())]);
    assert_eq!(remarks(&format!("{cross}red,blue,3\n")), []);
}
