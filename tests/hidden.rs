//! What one score hides.

use depmeter::{AdaptiveRdc, Findings, PairsOptions, Remark, Scope};

use crate::rows::{counter, noise, study};

fn pairs(columns: &[(&str, Vec<f64>)], target: Option<usize>) -> Findings {
    study(columns, &Scope { target, ..Scope::default() })
        .pairs(&AdaptiveRdc, &PairsOptions::default())
        .unwrap()
}

fn sum(a: &[f64], factor: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + factor * b).collect()
}

#[test]
fn rows_filled_with_zeros_are_named_unless_the_link_holds_without_them() {
    let filled = |values: Vec<f64>| {
        Vec::from_iter(
            values.iter().zip(0..).map(|(value, row)| f64::from(row % 8 != 0) * (10.0 + value)),
        )
    };
    let note = |y| {
        pairs(&[("x", filled(noise(488, 1))), ("y", filled(y))], None)
            .text("note", 0)
            .unwrap()
            .to_owned()
    };
    assert_eq!(note(noise(488, 2)), "0.00 without the 61 rows where both are 0");
    assert_eq!(note(sum(&noise(488, 2), 1.0, &noise(488, 1))), "");
}

#[test]
fn a_few_filled_rows_are_named_by_every_question() {
    // Many real values are commoner than the 27 zeros.
    let [x, y] = [1, 2].map(|seed| {
        let values = noise(900, seed).into_iter().enumerate();
        values.map(|(row, value)| f64::from(row >= 27) * (50.0 + 6.0 * value).round()).collect()
    });
    let columns = [("x", x), ("y", y)];
    let scope = |target| Scope { target, independent: true, ..Scope::default() };
    let all = [
        study(&columns, &scope(None)).pairs(&AdaptiveRdc, &PairsOptions::default()),
        study(&columns, &scope(None)).graph(&AdaptiveRdc, &depmeter::GraphOptions::default()),
        study(&columns, &scope(Some(1))).select(&AdaptiveRdc, &depmeter::SelectOptions::default()),
    ];
    for found in all.map(Result::unwrap) {
        assert!(found.text("note", 0).unwrap().ends_with("without the 27 rows where both are 0"));
    }
}

#[test]
fn a_shared_category_that_carries_a_link_is_named() {
    let mut text = "backup,support\n".to_owned();
    for row in 0..400 {
        let answer = |bit: usize| if row < 80 { "offline" } else { ["no", "yes"][row >> bit & 1] };
        text += &format!("{},{}\n", answer(0), answer(1));
    }
    let table = depmeter::table::Reader::default().read(text.as_bytes()).unwrap();
    let study = depmeter::Study::new(table, &Scope { independent: true, ..Scope::default() });
    let found = study.unwrap().pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap();
    assert_eq!(found.text("note", 0), Some("0.00 without the 80 rows where both are `offline`"));
}

#[test]
fn a_link_that_turns_round_within_units_says_so() {
    let level = Vec::from_iter(noise(40, 1).iter().flat_map(|&own| [4.0 * own; 10]));
    let note = |slope: f64| {
        let y = sum(&sum(&level, slope, &noise(400, 2)), 0.5, &noise(400, 3));
        let found = pairs(
            &[("x", sum(&level, 1.0, &noise(400, 2))), ("y", y), ("subject", counter(400, 10))],
            None,
        );
        let row = (0..found.rows()).find(|&row| found.text("y", row) == Some("y")).unwrap();
        found.text("note", row).unwrap().to_owned()
    };
    assert!(note(-1.0).contains("falling within each subject: 0.8"), "{}", note(-1.0));
    assert!(!note(1.0).contains("within"));
}

#[test]
fn telling_gaps_are_a_row_beside_a_target_and_otherwise_a_remark() {
    let outcome = noise(500, 1);
    let without = |seed: u64, tells: &[f64]| {
        Vec::from_iter(
            noise(500, seed)
                .iter()
                .zip(tells)
                .map(|(&own, &tells)| if tells > 0.5 { f64::NAN } else { own }),
        )
    };
    let columns =
        [("deck", without(2, &outcome)), ("age", without(3, &noise(500, 4))), ("outcome", outcome)];
    let found = pairs(&columns, Some(2));
    assert_eq!((found.rows(), found.text("x", 0)), (3, Some("deck (missing)")));
    assert_eq!(
        pairs(&columns, None).remarks,
        [Remark::TellingGaps(vec![["deck".into(), "outcome".into()]])]
    );
}

#[test]
fn rounded_shares_get_one_remark_and_a_total_gets_none() {
    let parts = [1, 2, 3].map(|seed| Vec::from_iter(noise(300, seed).into_iter().map(f64::exp)));
    let total = sum(&sum(&parts[0], 1.0, &parts[1]), 1.0, &parts[2]);
    let share = |part: usize| {
        parts[part]
            .iter()
            .zip(&total)
            .map(|(part, total)| (1000.0 * part / total).round() / 10.0)
            .collect()
    };
    let found =
        pairs(&[("a", share(0)), ("other", noise(300, 4)), ("b", share(1)), ("c", share(2))], None);
    let [remark] = &found.remarks[..] else { panic!("{:?}", found.remarks) };
    assert!(
        remark.describe(Default::default()).starts_with("a, b, c add up to 100,"),
        "{remark:?}"
    );
    let [a, b, c] = parts.clone();
    assert_eq!(pairs(&[("a", a), ("b", b), ("c", c), ("total", total)], None).remarks, []);
}
