//! Rows that belong together: by an identifier that repeats, or as exact copies.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use depmeter_measure::Series;
use depmeter_measure::related::memory;
use depmeter_sample::{Unusable, names_an_identifier};
use rayon::prelude::*;

use super::sampled::{RANKED_ROWS, Sampled, features};
use super::{Columns, Groups, numbered};

/// Fewer copies than this share of the rows change no test by much.
const COPIED_SHARE: f64 = 0.1;

/// Copies are first sought among so many rows.
const SAMPLE: usize = 8192;

/// A column rules out coincidence if this share of the copies have a value of their own. That is so
/// where it has half as many values as there are distinct rows.
const OWN_SHARE: f64 = 0.2;

/// A column is continuous if its grid has so many places for each value that occurs.
const FINENESS: f64 = 2.0;

/// Copies are a series if this share of them follow their like, and two columns have memory with this z.
const HELD_SHARE: f64 = 0.25;
const HELD_EVIDENCE: f64 = 4.0;

/// A row without a value is a group of its own.
pub(super) fn codes(series: &Series<'_>) -> Vec<u32> {
    let ranks = series.column().ranking().doubled_ranks();
    (0..series.rows())
        .map(|row| if series.has(row) { ranks[row] } else { u32::MAX - row as u32 })
        .collect()
}

pub(super) fn find(columns: &Columns<'_>, threshold: f64) -> Option<(Groups, Vec<u32>)> {
    let mut best: Option<(usize, Groups, Vec<u32>)> = None;
    for (index, series) in
        numbered(columns).filter(|(_, series)| names_an_identifier(series.name()))
    {
        let groups = series.distinct();
        if groups < 2 || groups as f64 > (1.0 - COPIED_SHARE) * series.count() as f64 {
            continue;
        }
        let codes = codes(series);
        let mut order: Vec<u32> = (0..codes.len() as u32).collect();
        order.sort_by_key(|&row| codes[row as usize]);
        let sampled =
            Sampled::new(columns, Some(&order), Some(&depmeter_copula::gather(&codes, &order)));
        let is_alike = |(other, features): (usize, &Option<_>)| {
            other != index
                && features
                    .as_ref()
                    .zip(sampled.codes.as_ref())
                    .is_some_and(|(features, codes)| memory::of_groups(features, codes) > threshold)
        };
        // The identifier with the most columns that follow it forms the groups.
        let alike =
            sampled.features.par_iter().enumerate().filter(|&column| is_alike(column)).count();
        if alike > best.as_ref().map_or(0, |best| best.0) {
            best = Some((alike, Groups::Column(index), codes));
        }
    }
    best.map(|(_, groups, codes)| (groups, codes))
        .or_else(|| Some((Groups::Copies, copies(columns)?)))
}

/// The first of each row's copies, where their times or continuous columns rule out coincidence.
fn copies(columns: &Columns<'_>) -> Option<Vec<u32>> {
    let rows = numbered(columns).next()?.1.rows();
    let floats = numbered(columns).find(|(_, series)| series.column().as_floats().is_some())?.1;
    if rows <= RANKED_ROWS && !floats.column().ranking().has_ties() {
        return None;
    }
    let is_data = |series: &&Series<'_>| {
        !names_an_identifier(series.name()) || series.unusable() != Some(Unusable::Identifier)
    };
    let data: Vec<&Series<'_>> =
        numbered(columns).map(|(_, series)| series).filter(is_data).collect();
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let key = |row: usize| {
        hasher.hash_one(Vec::from_iter(
            data.iter().map(|series| series.number(row).map(f64::to_bits)),
        ))
    };
    let firsts = |rows: &mut dyn Iterator<Item = usize>| {
        let mut seen = HashMap::new();
        rows.map(|row| *seen.entry(key(row)).or_insert(row as u32)).collect::<Vec<u32>>()
    };
    // The rows within a narrow range of one column hold all copies of each other, and so are a fair
    // sample.
    let pivot = floats.number(rows / 2).unwrap_or(0.0);
    let mut bound: Vec<f64> = (0..rows)
        .step_by(rows.div_ceil(SAMPLE))
        .filter_map(|row| floats.number(row))
        .map(|value| (value - pivot).abs())
        .collect();
    let place = (bound.len() * SAMPLE / 8 / rows.max(SAMPLE / 8)).min(bound.len().checked_sub(1)?);
    let reach = *bound.select_nth_unstable_by(place, f64::total_cmp).1;
    let values = floats.column().as_floats().unwrap_or_default().iter().enumerate();
    let near = values.filter(|&(row, value)| (value - pivot).abs() <= reach && floats.has(row));
    let near: Vec<usize> = near.map(|(row, _)| row).take(SAMPLE).collect();
    let copied = firsts(&mut near.iter().copied())
        .iter()
        .zip(&near)
        .filter(|&(&first, &row)| first as usize != row)
        .count();
    if (copied as f64) < COPIED_SHARE / 2.0 * near.len() as f64 {
        return None;
    }

    let codes = firsts(&mut (0..rows));
    if are_held_values(&data, &codes) {
        return None;
    }
    let distinct = codes.iter().zip(0..).filter(|&(&first, row)| first == row).count();
    let marks_copies = |series: &&&Series<'_>| {
        own_copies(series, &codes) as f64 >= OWN_SHARE * (rows - distinct) as f64
    };
    let (continuous, coarse): (Vec<&&Series<'_>>, Vec<_>) =
        data.iter().filter(marks_copies).partition(|series| is_continuous(series));
    // Equal values of a coarse column give equal rows, if the others are functions of it.
    let is_explained = coarse.iter().any(|series| series.distinct() == distinct);
    // With fewer than two other columns, rows of one time could agree by chance.
    let is_stamped = data.iter().any(|series| series.is_time() && series.distinct() == distinct);
    let is_no_coincidence = is_stamped && data.len() > 2 || continuous.len() >= 2 && !is_explained;
    (distinct as f64 <= (1.0 - COPIED_SHARE) * rows as f64 && is_no_coincidence).then_some(codes)
}

/// How many copies have a value that no other row has. Rows that agree by chance, as at night when
/// all sensors rest, have common values.
fn own_copies(series: &Series<'_>, codes: &[u32]) -> usize {
    let ranking = series.column().ranking();
    let mut count = 0;
    for tie in ranking.ties() {
        let rows = &ranking.order()[tie.start as usize..tie.end as usize];
        if rows.iter().all(|&row| codes[row as usize] == codes[rows[0] as usize]) {
            count += rows.len() - 1;
        }
    }
    count
}

/// Whether the copies are those of slow sensors: many follow their like, and the rows between them
/// resemble each other too.
fn are_held_values(data: &[&Series<'_>], codes: &[u32]) -> bool {
    let is_change = |&row: &u32| row == 0 || codes[row as usize] != codes[row as usize - 1];
    let changes: Vec<u32> = (0..codes.len() as u32).filter(is_change).collect();
    let copies = codes.iter().zip(0..).filter(|&(&first, row)| first != row).count();
    if ((codes.len() - changes.len()) as f64) < HELD_SHARE * copies as f64 {
        return false;
    }
    let has_memory = |series: &&&Series<'_>| {
        let features = features(&series.gathered(&changes[..changes.len().min(SAMPLE)]));
        features.is_some_and(|features| memory::of_neighbours(&features, false) > HELD_EVIDENCE)
    };
    data.iter().filter(has_memory).nth(1).is_some()
}

fn is_continuous(series: &Series<'_>) -> bool {
    let ranking = series.column().ranking();
    let values: Vec<f64> = ranking
        .groups()
        .filter_map(|value| series.number(ranking.order()[value.start] as usize))
        .collect();
    let mut steps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    steps.sort_by(f64::total_cmp);
    if steps.is_empty() {
        return false;
    }
    let mean =
        (values[values.len() * 9 / 10] - values[values.len() / 10]) / (0.8 * values.len() as f64);
    steps.first().is_some_and(|least| mean > FINENESS * least) && !series.is_categorical()
}
