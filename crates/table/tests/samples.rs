//! `Reader::sample`, on text that is too long to be read whole first.

use std::collections::BTreeMap;

use depmeter_table::{Reader, Sampling, Table};

const ROWS: usize = 120_000;

fn text(header: &str, cell: impl Fn(usize) -> String) -> String {
    let line = |row: usize| format!("{},{row},{}\n", cell(row), (row as f64).sin());
    format!("{header},place,value\n{}", String::from_iter((0..ROWS).map(line)))
}

fn sample(text: &str, rows: usize, seed: u64) -> Table<'static> {
    let sampling = Sampling { rows, seed, ..Sampling::default() };
    Reader::default().sample(Some(sampling)).read(text.as_bytes()).unwrap()
}

fn places(table: &Table<'_>) -> Vec<usize> {
    let places = table.columns[1].series.as_ref().unwrap().to_floats();
    places.into_iter().map(|place| place as usize).collect()
}

#[test]
fn single_rows_come_evenly_from_the_whole_table_and_follow_the_seed() {
    let text = text("x", |row| (row % 7).to_string());
    let table = sample(&text, 4000, 1);
    let kept = places(&table);
    assert!(kept.len() == 4000 && kept.is_sorted() && table.form.ends_with("of 120000 rows"));
    let values = table.columns[2].series.as_ref().unwrap().to_floats();
    assert!(kept.iter().zip(values).all(|(&row, value)| (row as f64).sin() == value));
    // Each quarter expects 1,000 rows, with a deviation of 27.
    for quarter in 0..4 {
        assert!(kept.iter().filter(|&&row| 4 * row / ROWS == quarter).count().abs_diff(1000) < 120);
    }
    assert!(kept == places(&sample(&text, 4000, 1)) && kept != places(&sample(&text, 4000, 2)));
    assert_eq!(sample(&text, 10 * ROWS, 1).rows, ROWS);
}

#[test]
fn groups_stay_whole_whether_they_stand_together_or_not() {
    let groups: [fn(usize) -> usize; 2] = [|row| row / 30, |row| row % 4000];
    for group in groups {
        let mut sizes = BTreeMap::<usize, usize>::new();
        for row in places(&sample(&text("patient_id", |row| format!("p{}", group(row))), 1000, 1)) {
            *sizes.entry(group(row)).or_default() += 1;
        }
        assert!(sizes.len() == 1000 / 30 && sizes.values().all(|&size| size == 30));
    }
}

#[test]
fn a_clock_gives_stretches() {
    let time = |row: usize| {
        format!(
            "2024-01-{:02}T{:02}:{:02}:{:02}",
            1 + row / 86_400,
            row / 3600 % 24,
            row / 60 % 60,
            row % 60
        )
    };
    let kept = places(&sample(&text("time", time), 3200, 1));
    assert!(kept.len() > 3000 && kept.chunk_by(|a, b| a + 1 == *b).count() <= 17);
}
