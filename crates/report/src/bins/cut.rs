//! Where a column is clamped and cut.

use depmeter::Series;

use super::{Bin, Bins, NO_BIN, Start};
use crate::axis::Axis;
use crate::numbers::written;
use crate::privacy::Privacy;

/// Numbers with at most `FEW_VALUES` values, each in `ROWS_A_VALUE` rows on average, are drawn as categories.
const FEW_VALUES: usize = 7;
const ROWS_A_VALUE: f64 = 3.0;

/// The bins of numbers are this share of the root of the rows, within `BINS`. A ring then shows from 200 rows.
/// The bins of few rows are mostly joined, until each is just large enough.
const BINS_A_ROOT: f64 = 0.95;
const BINS: [usize; 2] = [10, 26];

/// The most categories with a bin of their own.
const MAX_CATEGORIES: usize = 1000;

/// The rows that share a value, once the column is clamped.
struct Tie {
    number: f64,
    /// One of the rows that have the value itself, and their count.
    row: usize,
    own: f64,
    /// With the rows that were moved here.
    count: f64,
    weight: f64,
    bin: u16,
}

pub(super) fn bins(series: &Series<'_>, name: String, privacy: Privacy) -> Bins {
    let (mut ties, least) = (ties(series), privacy.least());
    let total: f64 = ties.iter().map(|tie| tie.count).sum();
    let is_numeric = !series.is_categorical() && series.labels().is_empty() && total >= least;
    if is_numeric {
        clamp(&mut ties, least);
    }
    let ends = ties.first().zip(ties.last());
    let limits = ends.map_or([0.0; 2], |(low, high)| [low.number, high.number]);
    let is_few = ties.len() <= FEW_VALUES
        && total >= ROWS_A_VALUE * ties.len() as f64
        && ends.is_some_and(|(low, high)| low.own.min(high.own) >= least);
    let is_whole = !series.is_time() && ties.iter().all(|tie| tie.number.fract() == 0.0);

    let clamped = (0..series.rows()).filter_map(|row| series.number(row));
    let clamped = clamped.filter(|own| own.is_finite()).map(|own| own.clamp(limits[0], limits[1]));
    let axis = is_numeric.then(|| Axis::new(series, clamped));
    let all = match axis.as_ref().filter(|_| !is_few) {
        Some(axis) => {
            let count = ((BINS_A_ROOT * total.sqrt()) as usize).clamp(BINS[0], BINS[1]);
            let mut all = ranges(axis, &axis.edges(count, is_whole), &mut ties, least);
            for (bin, own) in all.iter_mut().zip(ties.chunk_by(|a, b| a.bin == b.bin)) {
                bin.value = blurred_mean(axis, bin, own, is_whole);
            }
            all
        }
        None => categories(series, axis.as_ref(), &mut ties, least),
    };
    ties.dedup_by_key(|tie| tie.bin);
    Bins {
        name,
        privacy,
        has_ranges: axis.is_some() && !is_few,
        axis,
        all,
        is_ordered: !series.is_categorical(),
        is_whole,
        limits,
        starts: ties.iter().map(|tie| Start { number: tie.number, bin: tie.bin }).collect(),
    }
}

/// Those of the finite values, in their order.
fn ties(series: &Series<'_>) -> Vec<Tie> {
    let mut ties: Vec<Tie> = Vec::new();
    for row in series.column().ranking().order().iter().map(|&row| row as usize) {
        let Some(number) = series.number(row).filter(|number| number.is_finite()) else { continue };
        if ties.last().is_none_or(|last| last.number != number) {
            ties.push(Tie { number, row, own: 0.0, count: 0.0, weight: 0.0, bin: NO_BIN });
        }
        let last = ties.len() - 1;
        ties[last].own += series.column().weights().observations(row);
        ties[last].count = ties[last].own;
        ties[last].weight += series.column().weights().of(row);
    }
    ties
}

/// Moves the rows beyond the `least` most extreme of each side to its value, so that nothing later can tell theirs.
fn clamp(ties: &mut Vec<Tie>, least: f64) {
    for _side in 0..2 {
        while ties.len() > 1
            && let Some(outer) = ties.pop_if(|outer| outer.count < least)
        {
            let inner = ties.len() - 1;
            ties[inner].count += outer.count;
            ties[inner].weight += outer.weight;
        }
        ties.reverse();
    }
}

/// A bin for each stretch between two edges that has rows. One with fewer than `least` joins its nearer
/// neighbour, so that the room between two clusters stays empty.
fn ranges(axis: &Axis, edges: &[f64], ties: &mut [Tie], least: f64) -> Vec<Bin> {
    let upper_edge = |tie: &Tie| {
        edges.partition_point(|&edge| edge <= axis.value(tie.number)).clamp(1, edges.len() - 1)
    };
    let mut bins = Vec::new();
    for own in ties.chunk_by(|a, b| upper_edge(a) == upper_edge(b)) {
        let (upper, rows) = (upper_edge(&own[0]), own.iter().map(|tie| tie.count).sum());
        bins.push(Bin { low: edges[upper - 1], high: edges[upper], rows, ..Bin::default() });
    }
    while let Some(small) = bins.iter().position(|bin| bin.rows < least).filter(|_| bins.len() > 1)
    {
        // The room to the next bin, and for neighbours that touch, the rows of both.
        let cost = |first: usize| {
            let [own, next] = [&bins[first], &bins[first + 1]];
            (axis.place(next.low) - axis.place(own.high), own.rows + next.rows)
        };
        let joins_earlier = small + 1 == bins.len() || small > 0 && cost(small - 1) < cost(small);
        let first = small - usize::from(joins_earlier);
        let next = bins.remove(first + 1);
        bins[first].high = next.high;
        bins[first].rows += next.rows;
    }
    for tie in ties {
        tie.bin = bins.partition_point(|bin| bin.high < edges[upper_edge(tie)]) as u16;
    }
    bins
}

/// The mean of a range's rows, as the middle of one of as many slices as it has rows of its own. Someone who knows all
/// of them but one learns from it no more than the range of the last.
fn blurred_mean(axis: &Axis, bin: &Bin, ties: &[Tie], is_whole: bool) -> f64 {
    let weight: f64 = ties.iter().map(|tie| tie.weight).sum();
    let mean: f64 = ties.iter().map(|tie| tie.weight / weight * axis.within(tie.number)).sum();
    let [low, high] =
        if is_whole { [bin.low.ceil(), bin.high.ceil() - 1.0] } else { [bin.low, bin.high] };
    let slices: f64 = ties.iter().map(|tie| tie.own).sum();
    // In halves, the widest range cannot overflow.
    let share = (mean / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0).max(f64::MIN_POSITIVE);
    let share = ((share * slices).floor().clamp(0.0, (slices - 1.0).max(0.0)) + 0.5) / slices;
    (1.0 - share) * low + share * high
}

/// A bin for each value with `least` rows. Rarer categories share one if they have no order and enough rows
/// together, and are else left out.
fn categories(series: &Series<'_>, axis: Option<&Axis>, ties: &mut [Tie], least: f64) -> Vec<Bin> {
    let mut counts = Vec::from_iter(ties.iter().map(|tie| tie.count));
    counts.sort_by(|a, b| b.total_cmp(a));
    let too_few = counts.get(MAX_CATEGORIES).copied().unwrap_or(0.0);
    let (common, rare): (Vec<_>, Vec<_>) =
        ties.iter_mut().partition(|tie| tie.own >= least && tie.count > too_few);
    let mut bins = Vec::new();
    for tie in common {
        let value = axis.map_or(tie.number, |axis| axis.value(tie.number));
        let mut label = match (series.label(tie.row), axis) {
            (Some(label), _) => label.to_owned(),
            (None, Some(axis)) if series.is_time() => axis.text(value),
            (None, _) => written(tie.number),
        };
        if tie.count > tie.own {
            label += if bins.is_empty() { " or less" } else { " or more" };
        }
        tie.bin = bins.len() as u16;
        bins.push(Bin { label: Some(label), low: value, high: value, value, rows: tie.count });
    }
    let rows: f64 = rare.iter().map(|tie| tie.count).sum();
    if series.is_categorical() && rows >= least {
        rare.into_iter().for_each(|tie| tie.bin = bins.len() as u16);
        bins.push(Bin { rows, ..Bin::default() });
    }
    bins
}
