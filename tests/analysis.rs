//! Pairs, selection, search, and rows that are not independent.

use std::ops::ControlFlow;

use depmeter::analysis::{Frame, Pair, Pairs, Search, Select, Series};
use depmeter::{AdaptiveRdc, Error, Measure, Mwp, Null, PairMeasure, Query, Significance, Tester};
use depmeter_measure::Random;
use rayon::prelude::*;

use crate::rates::{assert_rare, runs_to_tell};

fn uniform(columns: usize, rows: usize, random: &mut Random) -> Vec<Vec<f64>> {
    (0..columns).map(|_| (0..rows).map(|_| random.uniform()).collect()).collect()
}

pub(crate) fn frame(columns: &[Vec<f64>]) -> Frame<'_> {
    Frame::new(columns.iter().map(|values| Series::floats("x", values).unwrap())).unwrap()
}

#[test]
fn each_pair_equals_its_complete_rows_alone() {
    let mut random = Random::new(1, "pairs", 0);
    let mut columns = uniform(7, 400, &mut random);
    columns[1] = columns[0].iter().map(|x| (9.0 * x * x + random.uniform()).floor()).collect();
    columns[2].fill(1.0);
    for column in [1, 3, 4] {
        columns[column]
            .iter_mut()
            .filter(|_| random.uniform() < 0.1)
            .for_each(|value| *value = f64::NAN);
    }
    columns[5][4..].fill(f64::NAN);
    for measure in ["ardc", "rdc", "kendall", "mwp", "dcor"]
        .map(|name| name.parse::<Measure>().unwrap().pair())
    {
        let found = Pairs::default()
            .significance(Significance::Formula)
            .run(&measure, &frame(&columns))
            .unwrap();
        assert_eq!(found.pairs.len(), 21);
        assert!(found.pairs.is_sorted_by(|a, b| a.bound >= b.bound));
        for pair in found.pairs {
            let rows = columns[pair.x]
                .iter()
                .zip(&columns[pair.y])
                .filter(|(x, y)| !x.is_nan() && !y.is_nan());
            let (x, y): (Vec<f64>, Vec<f64>) = rows.unzip();
            assert_eq!((pair.n, pair.score.ok()), (x.len(), measure.score(&x, &y).ok()));
            assert!(
                pair.p_value.is_none_or(|p_value| p_value == measure.test(&x, &y).unwrap().p_value)
            );
        }
    }
}

#[test]
fn keeping_fewer_pairs_changes_no_q_value() {
    // More columns than one tile holds.
    let mut random = Random::new(1, "top", 0);
    let mut columns = uniform(520, 30, &mut random);
    (0..9).for_each(|column| {
        columns[519 - column] = columns[column].iter().map(|x| x + 0.1 * random.uniform()).collect()
    });
    let run =
        |pairs: Pairs<'_>| pairs.run(&depmeter::compare::Spearman, &frame(&columns)).unwrap().pairs;
    let all = run(Pairs::default());
    assert_eq!((all.len(), &run(Pairs::default().top(Some(12)))[..]), (520 * 519 / 2, &all[..12]));
    let discoveries: Vec<_> =
        all.into_iter().filter(|pair| pair.q_value.unwrap() <= 0.05).collect();
    assert!(discoveries.len() >= 9 && run(Pairs::default().fdr(Some(0.05))) == discoveries);
}

#[test]
fn a_shared_null_is_calibrated() {
    let columns = uniform(64, 100, &mut Random::new(1, "shared", 0));
    let measure = Measure::Mwp(Mwp::default());
    let found = Pairs::default()
        .significance(Significance::Affordable(Default::default()))
        .run(&measure.pair(), &frame(&columns))
        .unwrap();
    assert!(found.pairs.iter().all(|pair| pair.null == Some(Null::Permutations(9999))));
    let p_values: Vec<f64> = found.pairs.iter().filter_map(|pair| pair.p_value).collect();
    // The shared null's own 95th percentile is off by a standard error of 0.002.
    assert_rare(&p_values, 0.05, 0.055, "low");
    assert_rare(
        &p_values.iter().map(|p_value| 1.0 - p_value).collect::<Vec<_>>(),
        0.05,
        0.055,
        "high",
    );
}

#[test]
fn selection_finds_friedmans_five_and_names_a_copy() {
    let outcomes = (0..12).into_par_iter().filter(|&run| {
        let mut random = Random::new(1, "friedman", run);
        let mut c = uniform(15, 1000, &mut random);
        let target = |row: usize| {
            10.0 * (std::f64::consts::PI * c[0][row] * c[1][row]).sin()
                + 20.0 * (c[2][row] - 0.5).powi(2)
                + 10.0 * c[3][row]
                + 5.0 * c[4][row]
        };
        let target: Vec<f64> = (0..1000).map(|row| target(row) + random.normal()).collect();
        c.extend([target, c[3].iter().map(|x| x.exp()).collect()]);
        let steps = Select::new(15).run(&AdaptiveRdc, &AdaptiveRdc, &frame(&c)).unwrap();
        steps.len() == 5
            && steps.iter().all(|step| {
                // Either of a column and its copy may stand for the other.
                match step.column {
                    3 => step.substitutes == [16],
                    16 => step.substitutes == [3],
                    column => column < 5 && step.substitutes.is_empty(),
                }
            })
    });
    // At the promised 95% a run, four failures in twelve have a chance of 0.002.
    assert!(outcomes.count() >= 9);
}

/// Columns 3, 7 and 9 are a noisy exclusive or, and 0, 1 and 2 a chain.
fn planted(width: usize) -> Vec<Vec<f64>> {
    let mut random = Random::new(1, "planted", 0);
    let mut c = uniform(width, 600, &mut random);
    c[9] = (0..600)
        .map(|row| {
            f64::from((c[3][row] > 0.5) ^ (c[7][row] > 0.5) ^ (random.uniform() < 0.1))
                + random.uniform()
        })
        .collect();
    (1..3).for_each(|column| {
        c[column] = c[column - 1].iter().map(|x| x + 0.2 * random.normal()).collect()
    });
    c
}

#[test]
fn search_finds_an_exclusive_or_and_no_bystander_or_chain() {
    let columns = planted(12);
    for found in [
        Search::default().run(&AdaptiveRdc, &frame(&columns)),
        Search::default().run_by(&Mwp::default(), &AdaptiveRdc, &frame(&columns)),
    ] {
        let significant = found
            .unwrap()
            .subspaces
            .into_iter()
            .filter(|set| set.columns.len() == 3 && set.q_value < 0.001);
        assert_eq!(significant.map(|set| set.columns).collect::<Vec<_>>(), [[3, 7, 9]]);
    }
}

#[test]
fn a_stopped_search_keeps_its_best_and_other_work_is_cancelled() {
    let columns = planted(12);
    let stop = |done, _| if done > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let found = Search::default().progress(&stop).run(&AdaptiveRdc, &frame(&columns)).unwrap();
    assert!(found.was_stopped && found.subspaces[0].columns.iter().all(|&column| column < 3));
    assert_eq!(
        Pairs::default().progress(&stop).run(&AdaptiveRdc, &frame(&columns)),
        Err(Error::Cancelled)
    );
    assert_eq!(
        Select::new(0).progress(&stop).run(&AdaptiveRdc, &AdaptiveRdc, &frame(&columns)),
        Err(Error::Cancelled)
    );
}

#[test]
fn ordered_and_grouped_rows_get_honest_p_values() {
    let groups: Vec<f64> =
        (0..30).flat_map(|group| vec![f64::from(group); 5 + group as usize / 2]).collect();
    for is_ordered in [true, false] {
        let p_value = |run: u64, link: f64, is_declared: bool| {
            let mut random = Random::new(1, "rows", run);
            let [x, noise] = [(); 2].map(|()| {
                let levels = uniform(1, 30, &mut random).remove(0);
                let mut memory = 3.0 * random.normal();
                let value = |&group: &f64| {
                    memory = 0.95 * memory + random.normal();
                    if is_ordered { memory } else { levels[group as usize] + 0.1 * random.normal() }
                };
                groups.iter().map(value).collect::<Vec<f64>>()
            });
            let columns = [x.iter().zip(noise).map(|(x, noise)| link * x + noise).collect(), x];
            let frame = match (is_declared, is_ordered) {
                (false, _) => frame(&columns),
                (true, true) => frame(&columns).ordered(),
                (true, false) => {
                    frame(&columns).grouped(&Series::floats("group", &groups).unwrap()).unwrap()
                }
            };
            let tester = Tester::new(&AdaptiveRdc, &frame, Significance::default()).unwrap();
            tester.answer(Query::Among(&[0, 1])).unwrap().p_value.unwrap()
        };
        let runs = |count: u64, link, is_declared| {
            (0..count)
                .into_par_iter()
                .map(|run| p_value(run, link, is_declared))
                .collect::<Vec<_>>()
        };
        let rejected =
            |p_values: Vec<f64>| p_values.iter().filter(|&&p_value| p_value <= 0.05).count();
        assert_rare(&runs(runs_to_tell(0.05), 0.0, true), 0.05, 0.06, "declared");
        assert!(rejected(runs(20, 0.0, false)) > 10 && rejected(runs(10, 3.0, true)) > 7);
    }
}

#[test]
fn a_spent_budget_leaves_the_first_sets() {
    let mut random = Random::new(1, "budget", 0);
    let mut column = |_| Series::floats("x", [(); 50].map(|()| random.uniform()).to_vec()).unwrap();
    let frame = Frame::new((0..40).map(&mut column)).unwrap();
    let search = Search::default().budget(Some(std::time::Duration::ZERO));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let found = pool.install(|| search.run(&AdaptiveRdc, &frame)).unwrap();
    assert!(found.was_stopped && (1..40).contains(&found.subspaces.len()));
}

/// More columns than a tile holds: linked, curved, tied, gappy and categorical columns.
fn wide(rows: usize) -> Vec<Series<'static>> {
    let mut random = Random::new(1, "wide", 0);
    let factors = uniform(20, rows, &mut random);
    let column = |index: usize| {
        let strength = 3.0 * random.uniform().powi(4);
        let value = |&factor: &f64| {
            let value = strength * (factor * (1 + index % 9) as f64).sin() + 0.3 * random.normal();
            match index % 50 {
                0 => value.round(),
                1 if random.uniform() < 0.1 => f64::NAN,
                2..20 => (value * 1e3).round(),
                _ => value,
            }
        };
        let series =
            Series::floats("x", Vec::from_iter(factors[index % 20].iter().map(value))).unwrap();
        if index.is_multiple_of(100) { series.to_categories() } else { series }
    };
    (0..520).map(column).collect()
}

#[test]
fn tiles_list_exactly_the_pairs_that_scoring_all_would() {
    let frame = Frame::new(wide(90)).unwrap();
    let all = Pairs::default().run(&AdaptiveRdc, &frame).unwrap().pairs;
    for (top, fdr) in [
        (Some(5), None),
        (Some(9000), None),
        (Some(5), Some(0.01)),
        (Some(2000), Some(0.01)),
        (None, Some(0.01)),
    ] {
        let found = Pairs::default().top(top).fdr(fdr).run(&AdaptiveRdc, &frame).unwrap().pairs;
        let is_listed = |pair: &&Pair| fdr.is_none_or(|fdr| pair.q_value.unwrap() <= fdr);
        assert!(
            found.iter().eq(all.iter().filter(is_listed).take(top.unwrap_or(usize::MAX))),
            "{top:?} {fdr:?}"
        );
    }
}

#[test]
fn a_late_pair_with_weak_evidence_gets_the_q_value_of_all_pairs() {
    // The first pair is so sure that the later tiles skip faint p-values. The last, on few rows, may then outrank it.
    let mut random = Random::new(1, "late", 0);
    let mut columns = uniform(520, 400, &mut random);
    columns[1] = Vec::from_iter(columns[0].iter().zip(&columns[1]).map(|(x, own)| 0.38 * x + own));
    let (noise, mut weak_winners) = (columns[519].clone(), 0);
    for link in [0.8, 0.85, 1.2] {
        let value =
            |row: usize| if row < 80 { link * columns[518][row] + noise[row] } else { f64::NAN };
        columns[519] = (0..400).map(value).collect();
        let (best, frame) = (Pairs::default().top(Some(1)), frame(&columns));
        let found = best.run(&AdaptiveRdc, &frame).unwrap();
        // A part of a table never skips.
        let whole = best.screen(&AdaptiveRdc, &frame, [0..520, 0..520], 520 * 519 / 2).unwrap();
        assert_eq!(found, whole.finish().unwrap());
        weak_winners += usize::from(found.pairs[0].x == 518 && found.pairs[0].q_value > Some(1e-6));
    }
    assert!(weak_winners > 0);
}

#[test]
fn waiting_for_the_last_discovery_lists_what_scoring_each_candidate_does() {
    let frame = Frame::new(wide(90)).unwrap();
    let pairs = Pairs::default().fdr(Some(0.01));
    let at_once = pairs.screen(&AdaptiveRdc, &frame, [0..520, 0..520], 520 * 519 / 2).unwrap();
    let found = pairs.run(&AdaptiveRdc, &frame).unwrap();
    assert!(found.pairs.len() > 100 && found == at_once.finish().unwrap());
}

#[test]
fn a_fluke_among_many_pairs_does_not_lead_the_significant_ones() {
    let columns = uniform(150, 200, &mut Random::new(1, "flukes", 0));
    let pairs = Pairs::default().top(Some(10)).run(&AdaptiveRdc, &frame(&columns)).unwrap().pairs;
    // Of 11,175 unrelated pairs, about 56 have a p-value below this.
    assert!(pairs.iter().all(|pair| pair.p_value.unwrap() < 0.005));
}

#[test]
fn very_many_discoveries_are_those_of_the_full_list() {
    let mut random = Random::new(1, "many discoveries", 0);
    let common: Vec<f64> = (0..40).map(|_| random.normal()).collect();
    let mut column = |_| {
        let values: Vec<f64> = common.iter().map(|common| common + random.normal()).collect();
        Series::floats("x", values).unwrap()
    };
    let frame = Frame::new((0..300).map(&mut column).collect::<Vec<_>>()).unwrap();
    let run =
        |fdr| Pairs::default().fdr(fdr).run(&depmeter::compare::Spearman, &frame).unwrap().pairs;
    let mut expected = run(None);
    expected.retain(|pair| pair.q_value.unwrap() <= 0.05);
    assert!((20_000..44_000).contains(&expected.len()), "{}", expected.len());
    assert!(run(Some(0.05)) == expected);
}
