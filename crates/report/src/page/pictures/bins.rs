//! A column as bins, none of which has fewer rows than may be shown.

use depmeter::Series;
use depmeter::sample::Weighting;

use crate::axis::Axis;

/// Numbers with at most `FEW_VALUES` values, each in `ROWS_A_VALUE` rows on average, are drawn as categories.
const FEW_VALUES: usize = 7;
const ROWS_A_VALUE: f64 = 3.0;

/// The bins of numbers are this share of the root of the rows, within `BINS`. A ring then shows from 200 rows.
const BINS_A_ROOT: f64 = 0.95;
const BINS: [usize; 2] = [4, 26];

/// The most categories with a bin of their own.
const MAX_CATEGORIES: usize = 1000;

const OTHERS: &str = "(others)";
const NO_BIN: u16 = u16::MAX;

#[derive(Clone, Default)]
pub(super) struct Bin {
    /// That of a category. A range of numbers has none, and neither have the rare categories together.
    label: Option<String>,
    /// A range holds its low end and not its high one. The outer ranges also hold all that lies beyond them.
    pub(super) low: f64,
    pub(super) high: f64,
    rows: f64,
}

pub(in crate::page) struct Binned<'b> {
    pub(super) series: Series<'b>,
    /// For numbers and times, however few their values.
    pub(super) axis: Option<Axis>,
    pub(super) bins: Vec<Bin>,
    /// Whether the bins are ranges, and not categories.
    pub(super) has_ranges: bool,
    /// Whether the values on the axis are whole numbers.
    pub(super) is_whole: bool,
    /// The rows that have a finite value, in the order of those.
    pub(super) sorted: Vec<u32>,
    codes: Vec<u16>,
}

/// Bins taken together, as the lines or the cells of a picture.
#[derive(Clone)]
pub(super) struct Groups {
    pub(super) labels: Vec<String>,
    pub(super) of_bins: Vec<usize>,
    /// The one that holds all rare categories.
    pub(super) others: Option<usize>,
}

/// The rows that one row of a table stands for.
pub(super) fn observations(series: &Series<'_>, row: usize) -> f64 {
    let weights = series.column().weights();
    if weights.kind() == Some(Weighting::Counts) { weights.of(row) } else { 1.0 }
}

/// The rows that share a value.
struct Tie<'t> {
    number: f64,
    rows: &'t [u32],
    count: f64,
}

impl<'b> Binned<'b> {
    /// No bin has fewer than `least` rows.
    pub(super) fn new(series: Series<'b>, least: f64) -> Self {
        let number = |row: &u32| series.number(*row as usize).filter(|number| number.is_finite());
        let order = series.column().ranking().order();
        let sorted = Vec::from_iter(order.iter().copied().filter(|row| number(row).is_some()));
        let mut ties = Vec::new();
        for rows in sorted.chunk_by(|a, b| number(a) == number(b)) {
            let count = rows.iter().map(|&row| observations(&series, row as usize)).sum();
            ties.push(Tie { number: number(&rows[0]).unwrap_or_default(), rows, count });
        }
        let total: f64 = ties.iter().map(|tie| tie.count).sum();
        let is_numeric = !series.is_categorical() && series.labels().is_empty();
        let axis = (is_numeric && total >= least).then(|| inner_axis(&series, &ties, least));
        let is_few = ties.len() <= FEW_VALUES && total >= ROWS_A_VALUE * ties.len() as f64;
        let is_whole = series.is_whole() && !series.is_time();

        let mut codes = vec![NO_BIN; series.rows()];
        let mut assign = |tie: &Tie<'_>, bin: usize| {
            tie.rows.iter().for_each(|&row| codes[row as usize] = bin as u16)
        };
        let bins = match axis.as_ref().filter(|_| !is_few) {
            Some(axis) => {
                let count = ((BINS_A_ROOT * total.sqrt()) as usize).clamp(BINS[0], BINS[1]);
                ranges(axis, &axis.edges(count, is_whole), &ties, least, &mut assign)
            }
            None => categories(&series, axis.as_ref(), &ties, least, &mut assign),
        };
        let has_ranges = axis.is_some() && !is_few;
        Self { series, axis, bins, has_ranges, is_whole, sorted, codes }
    }

    pub(super) fn bin(&self, row: usize) -> Option<usize> {
        Some(self.codes[row]).filter(|&code| code != NO_BIN).map(usize::from)
    }

    pub(super) fn is_ordered(&self) -> bool {
        !self.series.is_categorical()
    }

    /// Whether a category has enough rows to be named.
    pub(in crate::page) fn names(&self, label: &str) -> bool {
        self.bins.iter().any(|bin| bin.label.as_deref() == Some(label))
    }

    /// At most `most` groups: neighbours of about equal size, or the commonest categories and all others.
    pub(super) fn groups(&self, most: usize) -> Groups {
        if !self.is_ordered() {
            return self.commonest(most);
        }
        let total: f64 = self.bins.iter().map(|bin| bin.rows).sum();
        let (mut before, mut parts) = (0.0, Vec::new());
        for (index, bin) in self.bins.iter().enumerate() {
            let part = (most as f64 * (before + bin.rows / 2.0) / total) as usize;
            parts.push(if self.bins.len() <= most { index } else { part });
            before += bin.rows;
        }
        let mut groups = Groups { labels: Vec::new(), of_bins: Vec::new(), others: None };
        for run in parts.chunk_by(usize::eq) {
            let first = groups.of_bins.len();
            groups.of_bins.resize(first + run.len(), groups.labels.len());
            groups.labels.push(self.label(first, first + run.len() - 1));
        }
        groups
    }

    fn commonest(&self, most: usize) -> Groups {
        let mut named =
            Vec::from_iter((0..self.bins.len()).filter(|&bin| self.bins[bin].label.is_some()));
        if self.bins.len() > most {
            named.sort_by(|&a, &b| self.bins[b].rows.total_cmp(&self.bins[a].rows));
            named.truncate(most - 1);
            named.sort_unstable();
        }
        let of_bins = (0..self.bins.len())
            .map(|bin| named.binary_search(&bin).unwrap_or(named.len()))
            .collect();
        let others = (named.len() < self.bins.len()).then_some(named.len());
        let labels =
            named.iter().map(|&bin| self.label(bin, bin)).chain(others.map(|_| OTHERS.to_owned()));
        Groups { labels: labels.collect(), of_bins, others }
    }

    /// That of the bins from `first` to `last`.
    fn label(&self, first: usize, last: usize) -> String {
        let (start, end) = (&self.bins[first], &self.bins[last]);
        let [low, high] = match self.axis.as_ref().filter(|_| self.has_ranges) {
            None => [start, end].map(|bin| bin.label.clone().unwrap_or_default()),
            Some(axis) => {
                let [below, above] =
                    if axis.is_calendar() { ["before", "or later"] } else { ["under", "or more"] };
                let round = |edge: f64| if self.is_whole { edge.ceil() } else { edge };
                match (first == 0, last + 1 == self.bins.len()) {
                    (true, true) => return "any".to_owned(),
                    (true, false) => return format!("{below} {}", axis.text(round(end.high))),
                    (false, true) => return format!("{} {above}", axis.text(round(start.low))),
                    (false, false) => {}
                }
                // Small whole numbers are named by the last one that the range holds.
                let inside = f64::from(self.is_whole && end.high.abs() <= 100.0);
                [round(start.low), round(end.high) - inside].map(|edge| axis.text(edge))
            }
        };
        if low == high { low } else { format!("{low} to {high}") }
    }
}

/// An axis that ends at the value of the `least` most extreme row of each side, so that it tells nothing of those beyond.
fn inner_axis(series: &Series<'_>, ties: &[Tie<'_>], least: f64) -> Axis {
    let inner = |ties: &mut dyn Iterator<Item = &Tie<'_>>| {
        let mut count = 0.0;
        for tie in ties {
            count += tie.count;
            if count >= least {
                return tie.number;
            }
        }
        0.0
    };
    let (low, high) = (inner(&mut ties.iter()), inner(&mut ties.iter().rev()));
    let clamped = |tie: &Tie<'_>| {
        std::iter::repeat_n(tie.number.clamp(low.min(high), low.max(high)), tie.rows.len())
    };
    Axis::new(series, ties.iter().flat_map(clamped))
}

/// A bin for each stretch between two edges that has rows. One with fewer than `least` joins its nearer
/// neighbour, so that the room between two clusters stays empty.
fn ranges(
    axis: &Axis,
    edges: &[f64],
    ties: &[Tie<'_>],
    least: f64,
    assign: &mut impl FnMut(&Tie<'_>, usize),
) -> Vec<Bin> {
    let upper_edge = |tie: &Tie<'_>| {
        edges.partition_point(|&edge| edge <= axis.value(tie.number)).clamp(1, edges.len() - 1)
    };
    let mut bins = Vec::new();
    for own in ties.chunk_by(|a, b| upper_edge(a) == upper_edge(b)) {
        let (upper, rows) = (upper_edge(&own[0]), own.iter().map(|tie| tie.count).sum());
        bins.push(Bin { label: None, low: edges[upper - 1], high: edges[upper], rows });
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
        assign(tie, bins.partition_point(|bin| bin.high < edges[upper_edge(tie)]));
    }
    bins
}

/// A bin for each value with `least` rows. Rarer categories share one if they have no order and enough rows
/// together, and are else left out.
fn categories(
    series: &Series<'_>,
    axis: Option<&Axis>,
    ties: &[Tie<'_>],
    least: f64,
    assign: &mut impl FnMut(&Tie<'_>, usize),
) -> Vec<Bin> {
    let mut counts = Vec::from_iter(ties.iter().map(|tie| tie.count));
    counts.sort_by(|a, b| b.total_cmp(a));
    let too_few = counts.get(MAX_CATEGORIES).copied().unwrap_or(0.0);
    let (common, rare): (Vec<_>, Vec<_>) =
        ties.iter().partition(|tie| tie.count >= least && tie.count > too_few);
    let mut bins = Vec::new();
    for tie in common {
        let label = match (series.label(tie.rows[0] as usize), axis) {
            (Some(label), _) => label.to_owned(),
            (None, Some(axis)) if series.is_time() => axis.text(axis.value(tie.number)),
            (None, _) => crate::numbers::written(tie.number),
        };
        assign(tie, bins.len());
        bins.push(Bin { label: Some(label), rows: tie.count, ..Bin::default() });
    }
    let rows: f64 = rare.iter().map(|tie| tie.count).sum();
    if series.is_categorical() && rows >= least {
        rare.into_iter().for_each(|tie| assign(tie, bins.len()));
        bins.push(Bin { rows, ..Bin::default() });
    }
    bins
}

#[cfg(test)]
mod tests {
    use depmeter::measure::Random;

    use super::*;

    #[test]
    fn every_range_has_five_rows_and_holds_its_values() {
        let shapes: [fn(f64) -> f64; 8] = [
            |z| z,
            |z| (3.0 * z).exp(),
            |z| (z * z * z * 50.0).round(),
            |z| (z - 1.0).max(0.0),
            |z| 1e9 + z * 1e-3,
            |z| z * 1e307,
            |z| z * 1e-310,
            |z| z + if z > 0.0 { 100.0 } else { 0.0 },
        ];
        for (seed, rows) in [5, 9, 12, 40, 300, 5000].into_iter().enumerate() {
            for shape in shapes {
                let mut random = Random::new(seed as u64, "bins", 0);
                let values = Vec::from_iter((0..rows).map(|_| shape(random.normal())));
                let binned = Binned::new(Series::floats("x", &values).unwrap(), 5.0);
                for (index, bin) in binned.bins.iter().enumerate() {
                    let own =
                        Vec::from_iter((0..rows).filter(|&row| binned.bin(row) == Some(index)));
                    assert!(own.len() >= 5);
                    if binned.has_ranges {
                        assert!(index == 0 || own.iter().all(|&row| values[row] >= bin.low));
                        assert!(
                            index + 1 == binned.bins.len()
                                || own.iter().all(|&row| values[row] < bin.high)
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn ranges_are_named_by_round_numbers_and_never_by_an_extreme() {
        let ages = (0..400).map(|row| Some(20 + row % 40)).chain([Some(97)]);
        let binned = Binned::new(Series::integers("age", ages).unwrap(), 5.0);
        assert_eq!(binned.groups(3).labels, ["under 33", "33 to 47", "48 or more"]);
    }
}
