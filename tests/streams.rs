//! The sliding index and the monitor.

use std::time::Duration;

use depmeter::analysis::{Change, Estimate, Event, Watch};
use depmeter::compare::Spearman;
use depmeter::copula::{Ranking, Sliding};
use depmeter::{Measure, PairMeasure};
use depmeter_measure::Random;
use rayon::prelude::*;

fn follow(watch: Watch, measure: &str, rows: &[[f64; 3]]) -> Vec<Estimate> {
    let mut monitor =
        watch.start(measure.parse::<Measure>().unwrap().joint(), vec![String::new(); 3]).unwrap();
    rows.iter().flat_map(|row| monitor.push(row).unwrap()).collect()
}

fn linked(rows: usize, autocorrelation: f64, random: &mut Random) -> Vec<[f64; 3]> {
    let mut signal = random.normal();
    let row = |_| {
        signal = autocorrelation * signal
            + (1.0 - autocorrelation * autocorrelation).sqrt() * random.normal();
        [(); 3].map(|()| 0.95 * signal + 0.3 * random.normal())
    };
    (0..rows).map(row).collect()
}

#[test]
fn a_sliding_ranking_equals_a_fresh_one() {
    let mut random = Random::new(1, "sliding", 0);
    for (capacity, levels, gaps) in
        [(1, 2.0, 0.3), (7, 3.0, 0.5), (7, 30.0, 0.0), (40, 1e9, 0.0), (40, 5.0, 0.1)]
    {
        let (mut window, mut all) = (Sliding::new(capacity), Vec::new());
        for _ in 0..500 {
            let value = [(levels * random.normal()).round(), -0.0, f64::INFINITY]
                [if levels < 1e9 { random.up_to(9).saturating_sub(7) } else { 0 }];
            all.push(if random.uniform() < gaps { f64::NAN } else { value });
            window.push(all[all.len() - 1]);
            let latest = &all[all.len().saturating_sub(capacity)..];
            assert_eq!(window.is_finite(), !latest.contains(&f64::INFINITY));
            let marks: Vec<bool> = latest.iter().map(|_| random.uniform() < 0.8).collect();
            for keep in [None, Some(&marks[..])] {
                let kept = (0..latest.len())
                    .filter(|&row| !latest[row].is_nan() && keep.is_none_or(|keep| keep[row]));
                let fresh = Ranking::new(&kept.map(|row| latest[row]).collect::<Vec<_>>()).unwrap();
                let slid = window.ranking(keep);
                assert_eq!(
                    (slid.doubled_ranks(), slid.order(), slid.ties()),
                    (fresh.doubled_ranks(), fresh.order(), fresh.ties())
                );
            }
        }
    }
}

#[test]
fn estimates_are_the_smoothed_scores_of_the_complete_rows() {
    let mut rows = linked(300, 0.0, &mut Random::new(1, "scores", 0));
    rows.iter_mut().step_by(7).for_each(|row| row[2] = f64::NAN);
    let estimates = follow(
        Watch::new(50).step(Some(25)).smoothing(0.25).subspaces(vec![vec![0, 2]]),
        "spearman",
        &rows,
    );
    assert!(estimates.iter().map(|estimate| estimate.row).eq((50..=300).step_by(25)));
    let mut smoothed = None;
    for estimate in estimates {
        let window = rows[estimate.row as usize - 50..estimate.row as usize]
            .iter()
            .filter(|row| !row[2].is_nan());
        let (x, y): (Vec<f64>, Vec<f64>) = window.map(|row| (row[0], row[2])).unzip();
        let fresh = Spearman.score(&x, &y).unwrap();
        smoothed = Some(smoothed.map_or(fresh, |before: f64| 0.25 * before + 0.75 * fresh));
        assert_eq!(estimate.score.ok(), smoothed);
    }
}

#[test]
fn a_spent_budget_leaves_one_iteration() {
    let rows = linked(200, 0.0, &mut Random::new(1, "budget", 0));
    assert_eq!(
        follow(Watch::new(100).budget(Some(Duration::ZERO)), "mwp", &rows),
        follow(Watch::new(100), "mwp:iterations=1", &rows)
    );
}

#[test]
fn a_fault_is_named_within_a_window_and_so_is_its_end() {
    let outcomes = (0..36_usize).into_par_iter().filter(|&run| {
        let mut random = Random::new(1, "fault", run as u64);
        let broken = run % 3;
        let mut rows = linked(6000, if run < 18 { 0.0 } else { 0.9 }, &mut random);
        rows[4000..5000]
            .iter_mut()
            .for_each(|row| row[broken] = [random.normal(), 1.5, f64::NAN][run / 3 % 3]);
        let events: Vec<_> = follow(Watch::new(500), "mwp", &rows)
            .iter()
            .filter_map(|estimate| Some(((estimate.row - 1) / 500, estimate.event?)))
            .collect();
        events == [(8, Event::Alarm(Some(broken))), (10, Event::Recovered(Some(broken)))]
    });
    // A run has a false alarm at most 7% of the time, so eight misses have a chance below 0.003.
    assert!(outcomes.count() >= 29);
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn false_alarms_keep_to_their_rate() {
    for autocorrelation in [0.0, 0.95] {
        let alarms = (0..20).into_par_iter().map(|run| {
            let estimates = follow(
                Watch::new(200).step(Some(20)),
                "mwp",
                &linked(105 * 200, autocorrelation, &mut Random::new(1, "quiet", run)),
            );
            estimates
                .iter()
                .filter(|estimate| matches!(estimate.event, Some(Event::Alarm(_))))
                .count()
        });
        // The set rate is 20 in these 2,000 windows.
        assert!(alarms.sum::<usize>() <= 20, "{autocorrelation}");
    }
}

/// The events of 4,000 rows in windows of 200, whose middle sensor is rewritten from row 2,001 on.
fn events(seed: u64, fault: impl Fn(f64, f64, f64) -> f64) -> Vec<Estimate> {
    let mut random = Random::new(seed, "changes", 0);
    let mut rows = linked(4000, 0.5, &mut random);
    for (index, row) in rows[2000..].iter_mut().enumerate() {
        row[1] = fault(row[1], random.normal(), index as f64 / 2000.0);
    }
    let mut estimates = follow(Watch::new(200).false_alarms(1e-4), "mwp", &rows);
    estimates.retain(|estimate| estimate.event.is_some());
    estimates
}

#[test]
fn one_alarm_says_what_changed_and_when() {
    type Fault = fn(f64, f64, f64) -> f64;
    let faults: [(Fault, Change); 4] = [
        (|value, _, _| -value, Change::Reversed),
        (|_, noise, _| noise, Change::Weaker),
        (|_, _, _| 7.0, Change::Stuck),
        (|_, _, _| f64::NAN, Change::Missing),
    ];
    for (seed, (fault, change)) in faults.into_iter().enumerate() {
        let [alarm] = &events(seed as u64, fault)[..] else { panic!("not one event: {change}") };
        let cause = alarm.cause.as_ref().unwrap();
        assert_eq!((alarm.event, cause.change), (Some(Event::Alarm(Some(1))), change));
        // The start is known to a few blocks of 14 rows.
        assert!(cause.since.row.abs_diff(2001) <= 45 && alarm.row <= 2100, "{alarm:?}");
    }
}

#[test]
fn a_sensor_with_an_alarm_may_still_stick_or_fall_silent() {
    for (dead, change) in [(7.0, Change::Stuck), (f64::NAN, Change::Missing)] {
        let found = events(7, |value, noise, share| match share {
            ..0.2 => noise,
            ..0.4 => dead,
            ..0.6 => noise,
            _ => value,
        });
        let said = |one: &Estimate| (one.event.unwrap(), one.cause.as_ref().unwrap().change);
        let (alarm, recovered) = (Event::Alarm(Some(1)), Event::Recovered(Some(1)));
        assert_eq!(
            Vec::from_iter(found.iter().map(said)),
            [
                (alarm, Change::Weaker),
                (alarm, change),
                (recovered, change),
                (recovered, Change::Weaker)
            ]
        );
        // The links return at row 3,201.
        assert!(found[3].row > 3200);
    }
}

#[test]
fn a_slow_fade_is_an_alarm_and_a_new_unit_is_none() {
    let fade = events(5, |value, noise, share| (1.0 - share) * value + share * noise);
    assert!(fade.iter().map(|one| one.event).eq([Some(Event::Alarm(Some(1)))]));
    assert!(fade[0].row <= 3200);
    assert_eq!(events(6, |celsius, _, _| 1.8 * celsius + 32.0), []);
}

#[test]
fn a_link_that_keeps_fading_does_not_recover() {
    let recoveries = |run: u64| {
        let mut random = Random::new(1, "fading", run);
        let row = |index: usize| {
            let (signal, share) = (random.normal(), index.saturating_sub(3000) as f64 / 27_000.0);
            let [a, b, c] = [(); 3].map(|()| 0.6 * signal + 0.8 * random.normal());
            [a, (1.0 - share) * b + share * random.normal(), c]
        };
        let rows: Vec<[f64; 3]> = (0..30_000).map(row).collect();
        let estimates = follow(Watch::new(500).step(Some(500)), "mwp", &rows);
        let events: Vec<Event> = estimates.iter().filter_map(|one| one.event).collect();
        let mut recoveries = events.clone();
        recoveries.retain(|event| matches!(event, Event::Recovered(_)));
        assert!(events.len() > 2 * recoveries.len(), "no alarm stands: {events:?}");
        recoveries
    };
    let runs: Vec<Vec<Event>> = (0..30).into_par_iter().map(recoveries).collect();
    // The fading column is said to recover in one run of 200, so three in 30 have a chance below 0.001.
    assert!(runs.iter().filter(|run| run.contains(&Event::Recovered(Some(1)))).count() <= 2);
    // A false alarm on a sound column is rightly taken back, in one run of 25. Six have a chance of 0.001.
    assert!(runs.iter().filter(|run| !run.is_empty()).count() <= 5);
}

#[test]
fn a_rare_flag_and_a_daily_cycle_keep_to_the_rate() {
    let alarms = (0..20).into_par_iter().map(|run| {
        let mut random = Random::new(1, "cycle", run);
        let mut row = |hour: usize| {
            let sun = (hour as f64 * std::f64::consts::TAU / 24.0).sin().max(0.0);
            let flag = f64::from(random.uniform() < 0.02);
            [sun + 0.1 * random.normal(), sun + 0.1 * random.normal(), flag]
        };
        let rows: Vec<[f64; 3]> = (0..105 * 168).map(&mut row).collect();
        let estimates = follow(Watch::new(168).step(Some(168)), "mwp", &rows);
        estimates.iter().filter(|one| matches!(one.event, Some(Event::Alarm(_)))).count()
    });
    // The set rate is 20 in these 2,000 windows.
    assert!(alarms.sum::<usize>() <= 20);
}

#[test]
fn a_seldom_sampled_sensor_is_watched() {
    let mut random = Random::new(1, "seldom", 0);
    let mut rows = linked(3000, 0.0, &mut random);
    for (index, row) in rows.iter_mut().enumerate() {
        let value = if index < 2000 { row[1] } else { random.normal() };
        row[1] = if index % 3 == 0 { value } else { f64::NAN };
    }
    let estimates = follow(Watch::new(200).false_alarms(1e-3), "mwp", &rows);
    assert!(estimates.iter().filter_map(|one| one.event).eq([Event::Alarm(Some(1))]));
}

/// Three slow sensors. Two follow the square and the size of the signal.
fn curved(rows: usize, link: f64, random: &mut Random) -> Vec<[f64; 3]> {
    let mut state = [(); 4].map(|()| random.normal());
    let row = |_| {
        state = state.map(|value| 0.99 * value + 0.141 * random.normal());
        let z = state[3];
        let signals = [z, (z * z - 1.0) / 1.41, (z.abs() - 0.8) / 0.6];
        [0, 1, 2].map(|sensor| link.sqrt() * signals[sensor] + (1.0 - link).sqrt() * state[sensor])
    };
    (0..rows).map(row).collect()
}

#[test]
fn a_slow_sensor_that_turns_to_noise_is_named_though_its_link_is_weak_and_curved() {
    let is_named = |&run: &usize| {
        let mut random = Random::new(1, "rough", run as u64);
        let mut rows = curved(4000, 0.6, &mut random);
        rows[3500..].iter_mut().for_each(|row| row[run % 3] = random.normal());
        let estimates = follow(Watch::new(500), "mwp:iterations=1", &rows);
        estimates.iter().filter_map(|one| one.event).eq([Event::Alarm(Some(run % 3))])
    };
    // The links alone name three in four. At 98%, six misses have a chance below 0.002.
    assert!((0..60).into_par_iter().filter(is_named).count() >= 55);
}

#[test]
fn the_far_side_of_a_curve_is_no_fault() {
    // The signal drifts from 3 to −1, so that all links of the first sensor turn round.
    let mut random = Random::new(1, "far side", 0);
    let mut row = |row: u32| {
        let z = 3.0 - f64::from(row) / 500.0 + 0.02 * random.normal();
        [z, z * z, 2.0 * z * z].map(|signal| signal + 0.01 * random.normal())
    };
    let rows: Vec<[f64; 3]> = (0..2000).map(&mut row).collect();
    let estimates = follow(Watch::new(200), "mwp:iterations=1", &rows);
    assert!(estimates.iter().all(|one| one.event.is_none()));
}

#[test]
fn a_column_is_not_judged_by_a_weak_link_while_its_strong_one_is_excused() {
    // As humidity does, the second sensor follows a drifting temperature, and a gas only loosely.
    let mut random = Random::new(1, "weather", 0);
    let watch =
        Watch::new(500).start(depmeter::Mwp::default().iterations(1), vec![String::new(); 4]);
    let mut monitor = watch.unwrap();
    for row in 0..5000 {
        let [day, wind, gas, odd, noise] = [(); 5].map(|()| random.normal());
        let warmth = f64::from(row) / 50.0 + if (3000..3100).contains(&row) { odd } else { day };
        let blown = if row < 3000 { 0.5 * wind } else { -0.5 * wind };
        let estimates = monitor.push(&[warmth, day + 0.5 * wind, gas + blown, gas + 0.3 * noise]);
        assert!(estimates.unwrap().iter().all(|one| one.event.is_none()), "row {row}");
    }
}
