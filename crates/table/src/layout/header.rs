//! Whether a first row that could be data holds names.

use std::collections::HashSet;

use crate::Reader;
use crate::layout::record::Record;
use crate::typing::number::{any_number, is_number};
use crate::typing::time::is_time;

const YEARS: std::ops::RangeInclusive<f64> = 1800.0..=2200.0;

pub(crate) fn is_value(cell: &str) -> bool {
    is_number(cell) || is_time(cell)
}

/// A label without its number, so that `site07` and `site12` are alike.
pub(crate) fn stem(cell: &str) -> String {
    if is_number(cell) {
        "0".to_owned()
    } else {
        cell.chars().filter(|c| !c.is_ascii_digit()).collect()
    }
}

/// Whether a row with words among its numbers is data all the same, as one with `<LOD` is. Names are
/// no limits, do not recur below, and do not stand among numbers that are like those below them.
pub(crate) fn is_odd_data(
    row: &Record,
    below: &[Record],
    of_values: &[usize],
    reader: &Reader,
) -> bool {
    let is_present = |index: &&usize| !reader.missing.in_numbers(row.cell(**index));
    let (values, words): (Vec<usize>, Vec<usize>) =
        of_values.iter().filter(is_present).partition(|&&index| is_value(row.cell(index)));
    let column = |index: usize| below.iter().map(move |other| other.cell(index));
    let is_reading = |&index: &usize| {
        let cell = row.cell(index);
        cell.starts_with(['<', '>', '≤', '≥']) || column(index).any(|other| other == cell)
    };
    let is_repeated_header = below.iter().any(|other| other.cells == row.cells);
    if values.is_empty() || is_repeated_header {
        return false;
    }
    let numbers: Vec<f64> =
        values.iter().filter_map(|&index| any_number(row.cell(index))).collect();
    let fits = |(&index, &number): (&usize, &f64)| {
        !is_foreign(number, &Vec::from_iter(column(index).filter_map(any_number)))
    };
    let is_axis = numbers.is_sorted() || numbers.iter().rev().is_sorted();
    let are_like_data =
        numbers.len() == values.len() && !is_axis && values.iter().zip(&numbers).all(fits);
    words.iter().all(is_reading) || values.len() > words.len() && are_like_data
}

/// `of_values` are the columns of numbers or times, in which `first` has those too.
pub(crate) fn are_names(
    first: &Record,
    below: &[Record],
    of_values: &[usize],
    reader: &Reader,
) -> bool {
    let column = |index: usize| {
        below.iter().map(move |row| row.cell(index)).filter(|cell| !reader.missing.in_numbers(cell))
    };
    let mut is_label_foreign = false;
    for index in (0..first.cells.len()).filter(|index| !of_values.contains(index)) {
        let cell = first.cell(index);
        if !cell.is_empty() && column(index).any(|other| other == cell) {
            return false;
        }
        let stems: HashSet<String> = column(index).map(stem).collect();
        is_label_foreign |= !stems.contains(&stem(cell)) && 3 * stems.len() < column(index).count();
    }
    let cells: Vec<&str> = of_values.iter().map(|&index| first.cell(index)).collect();
    if cells.is_empty() {
        return true;
    }
    if cells.iter().collect::<HashSet<_>>().len() < cells.len() {
        return false;
    }
    let is_date_over_numbers = |&index: &usize| {
        !is_number(first.cell(index))
            && is_time(first.cell(index))
            && column(index).next().is_some_and(is_number)
    };
    if of_values.iter().any(is_date_over_numbers) {
        return true;
    }

    let numbers = |row: &Record| {
        of_values.iter().map(|&index| any_number(row.cell(index))).collect::<Option<Vec<f64>>>()
    };
    let Some(names) = numbers(first) else { return false };
    let next = below.first().and_then(numbers).unwrap_or_default();
    let is_foreign = |(&index, &name): (&usize, &f64)| {
        is_foreign(name, &column(index).filter_map(any_number).collect::<Vec<_>>())
    };
    let are_foreign = of_values.iter().zip(&names).all(is_foreign);
    // A row of outliers is foreign too, but it does not count along an axis.
    let is_ordered = names.is_sorted() || names.iter().rev().is_sorted();
    let are_years = names.iter().all(|name| YEARS.contains(name) && name.fract() == 0.0);
    let is_axis = is_even(&names) && names.len() >= 3
        || is_ordered && (names.len() >= 6 || are_years && names.len() > 1);
    // Years, and the 0, 1, 2 that pandas writes, are names even among their like.
    let counts_up = is_even(&names)
        && names.len() > 1
        && (are_years && (names.len() > 2 || names[1] == names[0] + 1.0)
            || names[..2] == [0.0, 1.0]);
    let next_counts_alike = next.len() > 1
        && is_even(&next)
        && names.len() > 1
        && next[1] - next[0] == names[1] - names[0];
    // Beside a word, as in `state,2022`, a year names a column in which such numbers are rare.
    let has_few_years = |&index: &usize| {
        let years = column(index).filter_map(any_number).filter(|number| YEARS.contains(number));
        20 * years.count() < column(index).count()
    };
    let is_labelled_year =
        are_years && of_values.len() < first.filled() && of_values.iter().all(has_few_years);
    let next_rises = next.len() > 1 && next.is_sorted_by(|a, b| a < b);
    let are_many_years =
        are_years && names.len() >= 6 && names.is_sorted_by(|a, b| a < b) && !next_rises;
    is_labelled_year
        || are_many_years
        || are_foreign && (is_axis || is_label_foreign)
        || counts_up && !next_counts_alike
}

/// Whether a number lies well outside its column, or is whole where hardly another is.
fn is_foreign(number: f64, column: &[f64]) -> bool {
    let low = column.iter().copied().fold(f64::INFINITY, f64::min);
    let high = column.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let whole = column.iter().filter(|value| value.fract() == 0.0).count();
    let is_outside = number < low - (high - low) / 2.0 || number > high + (high - low) / 2.0;
    column.len() >= 3 && (is_outside || number.fract() == 0.0 && 5 * whole < column.len())
}

fn is_even(numbers: &[f64]) -> bool {
    numbers.windows(3).all(|three| {
        (three[0] - 2.0 * three[1] + three[2]).abs() <= 0.01 * (three[1] - three[0]).abs()
    })
}
