//! Series under dates: their cycles, their local hours, their crowded days and their change over time.

use std::f64::consts::TAU;

use depmeter::table::Reader;
use depmeter::{AdaptiveRdc, Findings, GraphOptions, PairsOptions, Scope, Study};
use depmeter_measure::Random;
use rayon::prelude::*;

use crate::grid::{ROWS, memory, normals};
use crate::rates::assert_rare;
use crate::rows::{counter, noise, study};

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn a_shared_sharp_cycle_makes_no_link() {
    // With these harmonics no hour resembles the one before it.
    let cycle = |hour: usize| {
        let angle = TAU * hour as f64 / 24.0;
        angle.cos() + (11.0 * angle).cos() + (6.0 * angle + 1.0).cos()
    };
    for (correlation, size) in [(0.0, 0.3), (0.0, 3.0), (0.98, 1.0)] {
        let p_value = |run: u64, shared: f64| {
            let random = &mut Random::new(run, "sharp cycle", 0);
            let [x, y] = [(); 2].map(|()| memory(correlation, random));
            let mut text = "at,x,y\n".to_owned();
            for hour in 0..ROWS {
                let own = [x[hour], y[hour] + shared * x[hour]];
                let [x, y] = own.map(|own| own + size * cycle(hour));
                text += &format!("2024-01-{:02} {:02}:00,{x},{y}\n", 1 + hour / 24, hour % 24);
            }
            dated_pair(&text).number("p_value", 0).unwrap()
        };
        assert!(p_value(0, 1.0) < 1e-6, "{correlation}, {size}");
        let p_values: Vec<f64> = (0..300).into_par_iter().map(|run| p_value(run, 0.0)).collect();
        assert_rare(&p_values, 0.05, 0.05, &format!("{correlation}, {size}"));
    }
}

/// Three years from 2021 on, with this share of the days. Two series follow the seasons, and y has the
/// multiple `shared` of x's noise.
fn seasonal_pair(share_of_days: f64, shared: f64, run: u64) -> Findings {
    const DAYS: [u32; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let (random, mut text) = (&mut Random::new(run, "three years", 0), "at,x,y\n".to_owned());
    let mut angle = 0.0_f64;
    for month in 0..36 {
        for day in 1..=DAYS[month % 12] {
            angle += TAU / 365.25;
            let [x, y] = [(); 2].map(|()| random.normal());
            let [x, y] = [x, y + shared * x].map(|own| 6.0 * angle.sin() + own);
            if random.uniform() < share_of_days {
                let (year, month) = (2021 + month / 12, 1 + month % 12);
                text += &format!("{year}-{month:02}-{day:02},{x},{y}\n");
            }
        }
    }
    dated_pair(&text)
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn a_season_that_goes_round_three_times_is_named_and_makes_no_link() {
    for share in [1.0, 0.5] {
        assert!(seasonal_pair(share, 1.0, 0).number("p_value", 0).unwrap() < 1e-6);
        let all: Vec<Findings> =
            (0..300).into_par_iter().map(|run| seasonal_pair(share, 0.0, run)).collect();
        let p_values = Vec::from_iter(all.iter().map(|found| found.number("p_value", 0).unwrap()));
        assert_rare(&p_values, 0.05, 0.05, &format!("{share} of the days"));
        for (found, _) in all.iter().zip(p_values).filter(|&(_, p_value)| p_value > 0.05) {
            let note = found.text("note", 0).unwrap();
            assert!(note.contains("both follow the yearly cycle"), "{share} of the days: {note}");
        }
    }
}

#[test]
fn rows_of_one_day_that_are_alike_make_no_lead_and_hide_none() {
    const A_DAY: usize = 5;
    let leads = |size: f64, run: u64| {
        let random = &mut Random::new(run, "days", 0);
        let [x, y] = [(); 2].map(|()| normals(300, random));
        let (mut leader, mut follower) = (Vec::new(), Vec::new());
        for day in (0..300 * A_DAY).map(|row| row / A_DAY) {
            leader.push(x[day] + 0.5 * random.normal());
            follower.push(y[day] + size * x[day.saturating_sub(2)] + 0.5 * random.normal());
        }
        let columns = [("x", leader), ("y", follower), ("day", counter(300 * A_DAY, A_DAY))];
        let study = study(&columns, &Scope { columns: vec![0, 1], ..Scope::default() });
        let options = GraphOptions { max_lag: Some(20), ..GraphOptions::default() };
        study.graph(&AdaptiveRdc, &options).unwrap().rows()
    };
    assert!((0..3).all(|run| leads(0.8, run) > 0));
    // The level 0.05 is for each of the two series.
    let verdicts: Vec<f64> =
        (0..200).into_par_iter().map(|run| f64::from(leads(0.0, run) == 0)).collect();
    assert_rare(&verdicts, 0.1, 0.1, "leads");
}

/// Of the two columns that follow the date in a CSV text.
fn dated_pair(text: &str) -> Findings {
    let table = Reader::default().read(text.as_bytes()).unwrap();
    let study = Study::new(table, &Scope { columns: vec![1, 2], ..Scope::default() }).unwrap();
    study.pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap()
}

#[test]
#[ignore = "long Monte Carlo: cargo xtask calibration"]
fn a_daily_cycle_follows_local_hours_across_a_change_of_the_clocks() {
    // Forty days of March and April 2024. The clocks go forward at 01:00 UTC on the 31st.
    let offices = |run: u64, is_linked: bool| {
        let (mut text, own) =
            ("at,x,y\n".to_owned(), [noise(960, 2 * run), noise(960, 2 * run + 1)]);
        for (hour, (first, second)) in own[0].iter().zip(&own[1]).enumerate() {
            let offset = if hour < 20 * 24 + 1 { 1 } else { 2 };
            let (day, local) = (11 + (hour + offset) / 24, (hour + offset) % 24);
            let (month, day) = if day > 31 { (4, day - 31) } else { (3, day) };
            let load = 8.0 * f64::from((8..18).contains(&local));
            let (x, y) = (load + first, load + second + if is_linked { *first } else { 0.0 });
            text += &format!("2024-{month:02}-{day:02} {local:02}:00:00+0{offset}:00,{x},{y}\n");
        }
        let table = Reader::default().read(text.as_bytes()).unwrap();
        assert!(table.columns[0].series.as_ref().is_ok_and(|times| times.zone().is_some()));
        dated_pair(&text).number("p_value", 0).unwrap()
    };
    assert!(offices(0, true) < 1e-9);
    assert_rare(
        &(0..300).into_par_iter().map(|run| offices(run, false)).collect::<Vec<_>>(),
        0.05,
        0.05,
        "offices",
    );
}

#[test]
fn a_series_that_falls_and_levels_off_changes_over_time() {
    let slow = crate::rows::process("AR(1), 0.5").sample(120, 1);
    let times = (0..120)
        .map(|year| 128.0 + 45.0 * (-(year as f64) / 35.0).exp() + 4.0 * slow[year])
        .collect();
    let study = study(
        &[("year", counter(120, 1)), ("minutes", times)],
        &Scope { time: Some(0), ..Scope::default() },
    );
    let found = study.pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap();
    assert!(found.number("p_value", 0).unwrap() < 0.01);
    assert!(found.text("note", 0).unwrap().contains("changes over time"));
}
