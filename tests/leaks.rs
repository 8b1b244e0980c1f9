//! Which columns are called leaks.

use depmeter::{AdaptiveRdc, Findings, PairsOptions, Remark, Scope, SelectOptions, Spelling};
use depmeter_measure::Random;

use crate::rows::{noise, study};

const ROWS: usize = 2000;

pub(crate) fn suspects(findings: &Findings) -> Vec<&str> {
    let Some(Remark::Leak { suspects, .. }) = findings.remarks.first() else { return Vec::new() };
    suspects.iter().map(|suspect| suspect.column.as_str()).collect()
}

/// The pairs of a target with one column, which `rule` makes of the target and a uniform number.
fn pairs_with(target: &[f64], rule: impl Fn(f64, f64) -> f64) -> Findings {
    let mut random = Random::new(1, "leaks", 0);
    let column = target.iter().map(|&own| rule(own, random.uniform())).collect();
    let columns = [("target", target.to_vec()), ("column", column), ("noise", noise(ROWS, 9))];
    let study = study(&columns, &Scope { target: Some(0), ..Scope::default() });
    study.pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap()
}

fn churn(rate: f64) -> Vec<f64> {
    let mut random = Random::new(0, "churn", 0);
    (0..ROWS).map(|_| f64::from(random.uniform() < rate)).collect()
}

#[test]
fn each_sign_is_seen_whatever_the_rate_of_the_target() {
    type Rule = fn(f64, f64) -> f64;
    let rules: [(Rule, &str); 5] = [
        (|left, draw| if draw < 0.99 { left } else { 1.0 - left }, "almost gives"),
        (
            |left, draw| if draw < 0.3 { left * draw } else { 0.0 },
            "never varies where `target` is 0",
        ),
        (|left, draw| if left == 1.0 { draw } else { f64::NAN }, "the gaps in"),
        (|left, draw| if left == 1.0 && draw < 0.3 { 1.0 } else { f64::NAN }, "the gaps in"),
        (
            |left, draw| if left == 1.0 && draw < 0.15 { f64::NAN } else { draw.sin() },
            "the gaps in",
        ),
    ];
    for rate in [0.05, 0.25, 0.5] {
        for (rule, reason) in rules {
            let found = pairs_with(&churn(rate), rule);
            assert_eq!(suspects(&found), ["column"], "{reason} at {rate}");
            let remark = found.remarks[0].describe(Spelling::Flags);
            assert!(
                remark.contains(reason) && remark.ends_with("pass --exclude column"),
                "{remark}"
            );
            assert!(found.text("note", 0).unwrap().contains("may be a leak"), "{reason} at {rate}");
        }
    }
}

#[test]
fn an_honest_strong_predictor_is_none() {
    let silent = |found: Findings| assert_eq!(suspects(&found), [""; 0]);
    silent(pairs_with(&churn(0.25), |left, draw| if draw < 0.93 { left } else { 1.0 - left }));
    // Three rows of a flag are all in one class by chance.
    silent(pairs_with(&churn(0.5), |left, draw| f64::from(draw < 0.003) * left));
    // These have correlations of 0.96 and 0.998.
    silent(pairs_with(&noise(ROWS, 1), |price, draw| price + draw));
    assert_eq!(
        suspects(&pairs_with(&noise(ROWS, 1), |price, draw| price + 0.2 * draw)),
        ["column"]
    );
}

#[test]
fn a_stand_in_is_named_with_its_leak_and_the_option_drops_both() {
    let (left, claim) = (churn(0.3), noise(ROWS, 1));
    let refund = Vec::from_iter(left.iter().zip(&claim).map(|(left, claim)| left * claim.max(0.0)));
    let booked =
        refund.iter().zip(noise(ROWS, 2)).map(|(refund, own)| refund + 0.001 * own).collect();
    let columns =
        [("churn", left), ("refund", refund), ("as booked", booked), ("age", noise(ROWS, 3))];
    let select = |exclude: Vec<usize>| {
        let study = study(&columns, &Scope { target: Some(0), exclude, ..Scope::default() });
        study.select(&AdaptiveRdc, &SelectOptions::default()).unwrap()
    };
    let found = select(Vec::new());
    let [flags, keywords] =
        [Spelling::Flags, Spelling::Keywords].map(|own| found.remarks[0].describe(own));
    assert!(flags.contains("`as booked` may be a leak: it can stand in for `refund`"), "{flags}");
    assert!(flags.ends_with("--exclude 'refund,as booked'"), "{flags}");
    assert!(keywords.ends_with(r#"exclude=["refund", "as booked"]"#), "{keywords}");
    assert_eq!(found.text("note", 0), Some("may be a leak"));
    assert_eq!(suspects(&select(vec![1, 2])), [""; 0]);
}
