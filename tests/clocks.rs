//! Which column is the clock, and what counts where there is none.

use depmeter::table::Reader;
use depmeter::{AdaptiveRdc, Error, Findings, PairsOptions, Scope, Study};
use rayon::prelude::*;

use crate::rates::assert_rare;
use crate::rows::{counter, noise, p_value, process, study};
use crate::structure::shuffled;

type Columns = Vec<(&'static str, Vec<f64>)>;

fn has_ordinary_p_values(columns: &Columns) -> bool {
    let [found, plain] = [false, true].map(|independent| {
        let study = study(columns, &Scope { independent, ..Scope::default() });
        study.pairs(&AdaptiveRdc, &PairsOptions::default()).unwrap()
    });
    found == plain
}

/// Three columns that follow a cause closely, beside that cause.
fn followers(name: &'static str, cause: Vec<f64>, seed: u64) -> Columns {
    let follower = |own: u64| {
        cause
            .iter()
            .zip(noise(cause.len(), 4 * seed + own))
            .map(|(cause, own)| cause + 0.02 * own)
            .collect()
    };
    vec![("x", follower(1)), ("y", follower(2)), ("z", follower(3)), (name, cause)]
}

#[test]
fn years_are_a_clock_under_any_name() {
    let table = |run: u64| {
        let walk = |seed: u64| process("walk with drift").sample(60, seed);
        let years = counter(60, 1).iter().map(|year| 1960.0 + year).collect();
        shuffled(vec![("x", walk(2 * run)), ("y", walk(2 * run + 1)), ("Jahr", years)], 1.0, run)
    };
    let p_values: Vec<f64> = (0..400).into_par_iter().map(|run| p_value(&table(run))).collect();
    assert_rare(&p_values, 0.05, 0.05, "Jahr");
    let mut linked = table(0);
    linked[1].1 = linked[0].1.iter().zip(noise(60, 1)).map(|(x, own)| x + 0.2 * own).collect();
    assert!(p_value(&linked) < 1e-4);
}

#[test]
fn a_duration_is_no_clock_however_closely_the_columns_follow_it() {
    for seed in 0..20 {
        let lengths =
            Vec::from_iter(noise(150, 4 * seed).into_iter().map(|normal| (0.5 * normal).exp()));
        let days = lengths.iter().map(|length| (20.0 * length).round()).collect();
        assert!(has_ordinary_p_values(&followers("time", lengths, seed)), "{seed}");
        assert!(has_ordinary_p_values(&followers("days", days, seed)), "{seed}");
    }
}

#[test]
fn uneven_times_that_count_up_within_each_unit_are_a_clock() {
    let steps = noise(120, 1);
    let times = (0..120).map(|row| steps[row - row % 6..=row].iter().map(|step| step.exp()).sum());
    let (levels, own) = (noise(20, 2), noise(120, 4));
    let y = (0..120).map(|row| 2.0 * levels[row / 6] + own[row]);
    let table = vec![("y", y.collect()), ("time", times.collect()), ("subject", counter(120, 6))];
    let series = |table: &Columns| {
        let table = [table.clone(), vec![("x", noise(120, 3))]].concat();
        study(&table, &Scope::default()).series_places().len()
    };
    // The clock and the unit are no series.
    assert_eq!(series(&table), 2);
    assert_eq!(series(&shuffled(table, 1.0, 1)), 3);
}

#[test]
fn a_file_that_is_sorted_by_a_cause_or_is_short_has_no_paths() {
    for (rows, seed) in itertools::iproduct!([40, 150, 2000], 0..10) {
        let mut cause = noise(rows, 4 * seed);
        cause.sort_by(f64::total_cmp);
        let mut table = followers("size", cause, seed);
        assert!(has_ordinary_p_values(&table), "{rows}, {seed}");
        // A sort puts the gaps last.
        table[3].1.rotate_left(rows / 10);
        table.iter_mut().take(3).for_each(|(_, values)| values.rotate_left(rows / 10));
        table[3].1[rows - rows / 10..].fill(f64::NAN);
        assert!(has_ordinary_p_values(&table), "{rows}, {seed}, with gaps");
    }
    let walk = |seed: u64| process("walk").sample(60, seed);
    assert!(has_ordinary_p_values(&vec![("x", walk(1)), ("y", walk(2))]));
}

fn read(text: &str, scope: &Scope) -> Study<'static> {
    Study::new(Reader::default().read(text.as_bytes()).unwrap(), scope).unwrap()
}

#[test]
fn orders_with_a_date_are_a_series_only_if_a_column_changes_over_time() {
    let orders = |growth: f64| {
        let (mut text, [days, x, y]) =
            ("order_date,length,x,y\n".to_owned(), [1, 2, 3].map(|seed| noise(600, seed)));
        for row in 0..600 {
            let (day, seconds) =
                ((days[row].abs() * 1e4) as usize % 84, (x[row].exp() * 60.0) as usize % 3600);
            let date = format!("2024-{:02}-{:02}", 1 + day / 28, 1 + day % 28);
            let [x, y] = [x[row], y[row]].map(|own| own + growth * day as f64);
            text += &format!("{date},0:{:02}:{:02},{x},{y}\n", seconds / 60, seconds % 60);
        }
        read(&text, &Scope::default())
    };
    assert!(!orders(0.0).is_series() && orders(0.0).remarks().is_empty());
    let summary = orders(0.03).summary();
    assert!(
        orders(0.03).is_series() && summary.contains("changes over `order_date` ("),
        "{summary}"
    );
}

/// The name of a column, and how it writes the number of a month.
type Form<Cell> = (&'static str, fn(usize) -> Cell);

/// The leads of 240 months, newest first, in which x leads y by two.
fn leads(name: &str, written: impl Fn(usize) -> String, scope: &Scope) -> Result<Findings, Error> {
    let ([x, own], mut text) = ([1, 2].map(|seed| noise(242, seed)), format!("{name},x,y\n"));
    for month in (0..240).rev() {
        text += &format!("{},{},{}\n", written(month), x[month + 2], x[month] + 0.5 * own[month]);
    }
    read(&text, scope).lags(&AdaptiveRdc, None)
}

#[test]
fn numbers_that_are_dates_give_a_lead_its_direction() {
    let forms: [Form<usize>; 4] = [
        ("period", |month| 200_001 + month / 12 * 100 + month % 12),
        ("Datum", |month| 20_000_101 + month / 12 * 10_000 + month % 12 * 100),
        ("date", |month| 36_526 + (30.44 * month as f64) as usize),
        ("timestamp", |month| 946_684_800 + 2_629_800 * month),
    ];
    for (name, number) in forms {
        let found = leads(name, |month| number(month).to_string(), &Scope::default()).unwrap();
        let lead = (found.text("x", 0), found.number("lag", 0), found.text("delay", 0));
        assert_eq!(lead, (Some("x"), Some(2.0), Some("2mo")), "{name}");
    }
}

#[test]
fn lags_do_not_take_the_order_of_the_file_beside_a_date_that_was_not_read() {
    let forms: [Form<String>; 3] = [
        ("fecha", |month| format!("mes {} de {}", 1 + month % 12, 2000 + month / 12)),
        ("Monat", |month| format!("{}'{:02}", 2000 + month / 12, 1 + month % 12)),
        ("time", |month| (month as f64 + (month as f64).sin() / 2.0).powi(2).to_string()),
    ];
    for (name, written) in forms {
        let error = leads(name, written, &Scope::default()).unwrap_err().to_string();
        assert!(error.contains(&format!("`{name}`")) && error.contains("ordered=True"), "{error}");
        let ordered = Scope { ordered: true, columns: vec![1, 2], ..Scope::default() };
        assert_eq!(leads(name, written, &ordered).unwrap().text("x", 0), Some("y"));
    }
}
