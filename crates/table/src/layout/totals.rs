//! Rows of totals, subtotals and means.
//!
//! Such a row is known by arithmetic that is too exact for chance, together with its place at an end
//! of the table or a label that is foreign to its column. Evidence is counted in bits: the logarithm
//! of how many other values a cell might as well have had.

use std::collections::HashMap;

use depmeter_sample::Series;

use crate::layout::header::stem;
use crate::layout::lines::Lines;
use crate::listed;
use crate::typing::Draft;

/// This many rows at either end have a total's place.
const EDGE_ROWS: usize = 8;

/// The most columns of numbers, and of labels, that are looked at.
const MAX_NUMBERS: usize = 16;
const MAX_LABELS: usize = 3;

/// A sum may begin after any of this many earlier totals, as nested ones do.
const MAX_STARTS: usize = 32;

/// The bits that a sum needs with a foreign label, and with its place alone. A mean lies among the
/// data, and so needs more.
const LABELLED_BITS: f64 = 10.0;
const PLACED_BITS: f64 = 17.0;
const MEAN_EXTRA_BITS: f64 = 4.0;

/// Under a label that says so, a total may be off by this share, as when small parts are left out.
const NAMED_SLACK: f64 = 0.05;

/// A long sum of floats may be off by this share.
const FLOAT_SLACK: f64 = 1e-12;

/// Words for a total, in the languages that most tables come in.
const TOTAL_WORDS: [&str; 16] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "gesamt",
    "insgesamt",
    "summe",
    "totaal",
    "totale",
    "totalt",
    "summa",
    "suma",
    "razem",
    "celkem",
    "итого",
    "合计",
];

/// The values from which a column's step and spread are taken.
const SAMPLE: usize = 2000;

pub(crate) struct Total {
    pub(crate) row: usize,
    label: String,
}

#[derive(Clone, Default)]
struct Candidate {
    label: String,
    is_foreign: bool,
}

impl Candidate {
    fn says_total(&self) -> bool {
        crate::name_words(&self.label).iter().any(|word| TOTAL_WORDS.contains(&word.as_str()))
    }
}

/// The rows to drop, in order.
pub(crate) fn find(drafts: &[Draft], rows: usize) -> Vec<Total> {
    let series = || drafts.iter().filter_map(|draft| draft.series.as_ref().ok());
    let is_numeric = |series: &&Series<'_>| !series.is_time() && !series.is_categorical();
    let columns: Vec<Numbers<'_>> =
        series().filter(is_numeric).filter_map(Numbers::new).take(MAX_NUMBERS).collect();
    let candidates = candidates(drafts, rows);
    let mut dropped = Vec::new();
    for is_upward in [false, true] {
        let mut scan = Scan {
            columns: &columns,
            rows,
            is_upward,
            candidates: &candidates,
            dropped: &dropped,
            running: vec![Running::default(); columns.len()],
            starts: Vec::new(),
        };
        let found = scan.run();
        dropped.extend(found);
        dropped.sort_unstable();
    }
    // Other summaries, such as the deviation and the largest value, follow a total or a mean.
    let is_summary =
        |row: usize| candidates.get(&row).is_some_and(|candidate| candidate.is_foreign);
    let first = dropped.iter().find(|&&first| {
        first + EDGE_ROWS >= rows && 2 * first > rows && (first + 1..rows).all(is_summary)
    });
    dropped.extend(first.map_or(0..0, |&first| first..rows));
    dropped.sort_unstable();
    dropped.dedup();
    dropped.into_iter().map(|row| Total { row, label: candidates[&row].label.clone() }).collect()
}

pub(crate) fn describe(totals: &[Total], lines: &Lines) -> Option<String> {
    let named = |total: &Total| match total.label.as_str() {
        "" => format!("line {}", lines.of(total.row)),
        label => format!("`{label}` on line {}", lines.of(total.row)),
    };
    let all: Vec<String> = totals.iter().map(named).collect();
    crate::layout::skipped(all.len(), "total").map(|count| format!("{count}: {}", listed(&all)))
}

/// The rows at the ends, and those with a foreign label.
fn candidates(drafts: &[Draft], rows: usize) -> HashMap<usize, Candidate> {
    let edges = (0..rows.min(EDGE_ROWS)).chain(rows.saturating_sub(EDGE_ROWS)..rows);
    let mut candidates: HashMap<usize, Candidate> =
        edges.map(|row| (row, Candidate::default())).collect();
    for stray in drafts.iter().flat_map(|draft| &draft.strays) {
        candidates.insert(stray.row, Candidate { label: stray.cell.clone(), is_foreign: true });
    }
    let all = drafts.iter().filter_map(|draft| draft.series.as_ref().ok());
    let labels: Vec<&Series<'_>> =
        all.clone().filter(|series| series.is_categorical()).take(MAX_LABELS).collect();
    // A blank under the first column's dates or numbers is a label too.
    for series in labels.iter().copied().chain(all.take(1)) {
        for row in foreign_rows(series) {
            candidates.entry(row).or_default().is_foreign = true;
        }
    }
    for (&row, candidate) in
        candidates.iter_mut().filter(|(_, candidate)| candidate.label.is_empty())
    {
        candidate.label = labels
            .iter()
            .find_map(|series| series.label(row))
            .map(crate::typing::reading::shortened)
            .unwrap_or_default();
    }
    // A label with a number, such as `22-23` or `65+`, names a class.
    for candidate in candidates.values_mut() {
        let is_class = candidate.label.starts_with(|c: char| !c.is_alphabetic())
            && candidate.label.contains(|c: char| c.is_ascii_digit());
        candidate.is_foreign &= !is_class || candidate.says_total();
    }
    candidates
}

fn foreign_rows(series: &Series<'_>) -> Vec<usize> {
    let rows = series.rows();
    let mut foreign: Vec<usize> = (0..rows).filter(|&row| !series.has(row)).collect();
    if 3 * foreign.len() > rows {
        foreign.clear();
    }
    if !series.is_categorical() {
        return foreign;
    }
    let stems: Vec<String> = series.labels().iter().map(|label| stem(label)).collect();
    let code = |row: usize| series.number(row).map(|code| code as usize);
    let mut of_code = vec![0; stems.len()];
    (0..rows).filter_map(code).for_each(|code| of_code[code] += 1);
    let mut of_stem = HashMap::<&str, usize>::new();
    for (stem, count) in stems.iter().zip(&of_code) {
        *of_stem.entry(stem).or_default() += count;
    }
    let has_runs = 2 * (1..rows).filter(|&row| code(row) == code(row - 1)).count() >= rows;
    let is_odd = |(code, label): (usize, &String)| {
        let count = of_stem[stems[code].as_str()];
        let says_total = Candidate { label: label.clone(), is_foreign: false }.says_total();
        count == 1 && (2 * of_stem.len() <= rows || says_total)
            || says_total && 4 * count <= rows && has_runs
    };
    let is_odd: Vec<bool> = series.labels().iter().enumerate().map(is_odd).collect();
    let is_alone = |row: usize| {
        (row == 0 || code(row - 1) != code(row)) && (row + 1 == rows || code(row + 1) != code(row))
    };
    // A label that stands in a run elsewhere is one of the data.
    let mut has_run = vec![false; stems.len()];
    (0..rows).filter(|&row| !is_alone(row)).filter_map(code).for_each(|own| has_run[own] = true);
    for row in (0..rows).filter(|&row| is_alone(row)) {
        if code(row).is_some_and(|own| is_odd[own] || has_runs && !has_run[own]) {
            foreign.push(row);
        }
    }
    foreign
}

/// A column of numbers.
struct Numbers<'n> {
    series: &'n Series<'static>,
    /// The least difference between its values, such as 0.01 for prices or 50 for a design's levels.
    step: f64,
    /// The distance between its quartiles.
    spread: f64,
}

impl<'n> Numbers<'n> {
    fn new(series: &'n Series<'static>) -> Option<Self> {
        let mut values: Vec<f64> = (0..series.rows())
            .filter_map(|row| series.number(row))
            .filter(|value| value.is_finite())
            .take(SAMPLE)
            .collect();
        values.sort_unstable_by(f64::total_cmp);
        let spread = values.get(values.len() * 3 / 4)? - values[values.len() / 4];
        let is_whole = |value: f64| (value - value.round()).abs() < 1e-6;
        // A row of means may have more decimals than the data.
        let suits = |scale: &f64| {
            5 * values.iter().filter(|&&value| !is_whole(value * scale)).count() < values.len()
        };
        let scale = (0..9).map(|decimals| 10_f64.powi(decimals)).find(suits).unwrap_or(1e9);
        let wholes = values.iter().map(|value| value * scale).filter(|&value| is_whole(value));
        let divisor =
            wholes.fold(0, |divisor, value| greatest_divisor(divisor, value.round().abs() as u64));
        Some(Self { series, step: divisor.max(1) as f64 / scale, spread })
    }
}

fn greatest_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_divisor(b, a % b) }
}

/// What the rows of data so far add up to in one column.
#[derive(Clone, Copy, Default)]
struct Running {
    sum: f64,
    count: f64,
    /// Equal terms, such as zeros, add up to no surprise.
    changes: f64,
    last: f64,
    /// The size of the largest term.
    largest: f64,
}

impl Running {
    fn add(&mut self, values: impl Iterator<Item = f64>) {
        let mut all = *self;
        for value in values {
            all.changes += f64::from(all.count > 0.0 && value != all.last);
            all.sum += value;
            all.count += 1.0;
            all.last = value;
            all.largest = all.largest.max(value.abs());
        }
        *self = all;
    }
}

/// One walk over the rows, for the totals that follow their parts in its direction.
struct Scan<'s> {
    columns: &'s [Numbers<'s>],
    rows: usize,
    is_upward: bool,
    candidates: &'s HashMap<usize, Candidate>,
    dropped: &'s [usize],
    running: Vec<Running>,
    /// Where a sum may begin, besides the start.
    starts: Vec<Vec<Running>>,
}

impl Scan<'_> {
    fn run(&mut self) -> Vec<usize> {
        let row_at = |step: usize| if self.is_upward { self.rows - 1 - step } else { step };
        let mut steps: Vec<usize> = self.candidates.keys().map(|&row| row_at(row)).collect();
        steps.sort_unstable();
        let labelled = self.candidates.values().filter(|candidate| candidate.is_foreign).count();
        let (mut found, mut done) = (Vec::new(), 0);
        for step in steps {
            for (running, column) in self.running.iter_mut().zip(self.columns) {
                let rows = (done..step).map(row_at);
                match column.series.column().as_floats().filter(|_| !column.series.has_gaps()) {
                    Some(values) => running.add(rows.map(|row| values[row])),
                    None => running.add(rows.filter_map(|row| column.series.number(row))),
                }
            }
            done = step;
            let (row, is_last) = (row_at(step), step + EDGE_ROWS >= self.rows);
            let candidate = &self.candidates[&row];
            let needed = match (candidate.is_foreign, is_last) {
                (true, true) => LABELLED_BITS,
                (true, false) => LABELLED_BITS + (labelled as f64).log2(),
                (false, true) => PLACED_BITS,
                (false, false) => f64::INFINITY,
            };
            let origin = vec![Running::default(); self.columns.len()];
            let was_dropped = self.dropped.binary_search(&row).is_ok();
            if was_dropped
                || self.starts.iter().chain([&origin]).any(|start| self.bits(row, start) >= needed)
            {
                if !was_dropped {
                    found.push(row);
                }
                done += 1;
                self.starts.insert(0, self.running.clone());
                self.starts.truncate(MAX_STARTS);
            }
        }
        found
    }

    /// The evidence that a row sums up those since `start`.
    fn bits(&self, row: usize, start: &[Running]) -> f64 {
        let candidate = &self.candidates[&row];
        let is_named = candidate.is_foreign && candidate.says_total();
        let (mut filled, mut sums, mut means, mut bits) = (0_u32, 0, 0, 0.0);
        for ((column, now), start) in self.columns.iter().zip(&self.running).zip(start) {
            let Some(value) = column.series.number(row) else { continue };
            let (sum, count) = (now.sum - start.sum, now.count - start.count);
            filled += 1;
            if count < 2.0
                || !(value + sum).is_finite()
                || now.changes - start.changes < 1.0 + f64::from(start.count > 0.0 && !is_named)
            {
                continue;
            }
            // Rounded figures add up to within a few steps of their rounded total.
            let rounding = if candidate.is_foreign { 1.0 + count.sqrt() } else { 1.0 };
            let blur = FLOAT_SLACK * now.sum.abs();
            let slack = column.step * rounding / 2.0 + blur;
            // A huge term, such as a fill value, swallows the others. To meet it again is no surprise.
            let is_repeat = blur > column.step && (value.abs() - now.largest).abs() <= blur;
            let surprise = |range: f64, slack: f64| (range / (2.0 * slack)).log2().max(0.0);
            let (error, distance) = ((value - sum).abs(), (sum - sum / count).abs());
            if is_named && error <= slack.max(NAMED_SLACK * sum.abs()) && distance > column.spread {
                return f64::MAX;
            } else if error <= slack && !is_repeat {
                sums += 1;
                bits += surprise(distance.max(column.spread), error.max(column.step / 2.0));
            } else if (value - sum / count).abs() <= column.step * 0.501 {
                means += 1;
                let error = (value - sum / count).abs();
                // A mean with more decimals than the data is exact to those.
                let is_finer = (value / column.step - (value / column.step).round()).abs() > 1e-3;
                bits += surprise(
                    column.spread,
                    if is_finer { error.max(column.step / 200.0) } else { column.step / 2.0 },
                );
            }
        }
        // Among many columns, some agree by chance.
        let agreeing = sums + means;
        bits -= (0..agreeing)
            .map(|taken| (f64::from(filled - taken) / f64::from(taken + 1)).log2())
            .sum::<f64>();
        match (sums, candidate.is_foreign) {
            (0, true) if 2 * means > filled => bits - MEAN_EXTRA_BITS,
            (0, false) if means == filled && means > 1 => bits - MEAN_EXTRA_BITS,
            (1.., true) => bits,
            (1.., false) if 2 * (sums + means) > filled => bits,
            _ => 0.0,
        }
    }
}
