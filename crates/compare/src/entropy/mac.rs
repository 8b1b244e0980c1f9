//! Multivariate maximal correlation.

use depmeter_measure::{Error, JointMeasure, Sample};

use super::cumulative::{Cumulative, MIN_ROWS};
use super::merge::{Costs, Merge, Shannon};
use super::partition::{Partition, floored_equipartition, sizes};
use super::{DEFAULT_BINS, best, check_bins};

/// d²·bins²·(n + bins³/20), about a minute's work.
const MAX_WORK: u64 = 100_000_000_000;

/// Multivariate maximal correlation (MAC): the total correlation of the best binning that a greedy
/// search finds, normalised to lie from 0 to 1.
///
/// It bins the best pair of columns by cumulative entropy, then adds one column at a time. With lⱼ
/// bins in column j, the score is (Σ H(column) − H(all)) / (Σ lg lⱼ − max lg lⱼ). It is **strongly
/// biased**: at 300 rows, independent columns score 0.25 for two and 0.77 for five.
///
/// **Cost.** O(d²·n·bins²), refused beyond about 2.5e8/d² rows at the default settings.
///
/// **P-value.** By permutation.
///
/// **Errors.** Besides those of [`JointMeasure::score`]: an infinite value, or fewer than 10 rows.
///
/// ```
/// use depmeter_compare::{JointMeasure, Mac};
///
/// let line = ndarray::Array2::from_shape_fn((200, 3), |(row, _)| row as f64);
/// assert!(Mac::default().score(&line)? > 0.999);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
///
/// Nguyen, Müller, Vreeken, Efros and Böhm, *Multivariate maximal correlation analysis*, ICML 2014.
/// It follows their program in allowing any grid at any n. That program always starts from the last
/// pair of columns; this starts from the best.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Mac {
    bins: usize,
}

impl Default for Mac {
    fn default() -> Self {
        Self { bins: DEFAULT_BINS }
    }
}

impl Mac {
    /// Sets the number of equal bins from which each column's are merged, from 2 to 100. The
    /// default is 20.
    #[must_use]
    pub fn bins(self, bins: usize) -> Self {
        Self { bins }
    }
}

/// What the normalised total correlation needs of some binned columns, besides their joint entropy.
#[derive(Clone, Copy, Default)]
struct Margins {
    entropy: f64,
    bits: f64,
    most_bits: f64,
}

impl Margins {
    fn with(self, data: &Cumulative<'_>, ends: &[usize]) -> Self {
        let bits = (ends.len() as f64).log2();
        Self {
            entropy: self.entropy + data.logs.entropy(sizes(ends)),
            bits: self.bits + bits,
            most_bits: self.most_bits.max(bits),
        }
    }

    fn score(self, joint_entropy: f64) -> f64 {
        (self.entropy - joint_entropy) / (self.bits - self.most_bits)
    }
}

/// A column cut into bins, each a run of its atoms.
#[derive(Clone)]
struct Binned {
    column: usize,
    /// The sorted positions where the bins end.
    ends: Vec<usize>,
    /// 0, and the number of atoms up to each end.
    edges: Vec<usize>,
}

impl JointMeasure for Mac {
    fn work(&self, rows: f64, columns: f64) -> f64 {
        (200.0 * rows + 1e5) * columns * columns
    }

    fn validate(&self) -> Result<(), Error> {
        check_bins(self.bins)
    }

    fn evaluate(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        let (width, bins) = (sample.width(), self.bins as u64);
        let overhead = bins.pow(3) / 20;
        let most_columns = (MAX_WORK / (overhead + MIN_ROWS as u64)).isqrt() / bins;
        Error::check_cost("columns", most_columns, width)?;
        let most_rows = MAX_WORK / (width as u64 * bins).pow(2) - overhead;
        Error::check_cost("rows", most_rows, sample.rows())?;
        let data = Cumulative::new(sample)?;
        let atoms: Vec<Vec<usize>> =
            data.rankings.iter().map(|ranking| floored_equipartition(ranking, self.bins)).collect();
        let pairs =
            (0..width).flat_map(|first| (first + 1..width).map(move |second| [first, second]));
        let (mut score, pair) = best(pairs.map(|pair| best_pair(&data, &atoms, pair)));

        let mut partition = Partition::trivial(sample.rows());
        let mut margins = Margins::default();
        for binned in &pair {
            partition = partition.refined(data.rankings[binned.column], &binned.ends);
            margins = margins.with(&data, &binned.ends);
        }
        let is_left = |column: &usize| pair.iter().all(|binned| binned.column != *column);
        let mut rest: Vec<usize> = (0..width).filter(is_left).collect();
        while !rest.is_empty() {
            let next = next_column(&data, &partition, margins, &rest);
            rest.retain(|&other| other != next);
            let (ranking, atoms) = (data.rankings[next], &atoms[next]);
            let costs = Shannon::new(&data.logs, &partition, ranking, atoms);
            let scored = binnings(next, costs, atoms).into_iter().map(|Binned { ends, .. }| {
                let joint = data.logs.entropy(partition.refined(ranking, &ends).sizes());
                (margins.with(&data, &ends).score(joint), ends)
            });
            let ends;
            (score, ends) = best(scored);
            partition = partition.refined(ranking, &ends);
            margins = margins.with(&data, &ends);
        }
        Ok(score.clamp(0.0, 1.0))
    }
}

/// The cheapest binning for each number of bins from 2.
fn binnings(column: usize, costs: impl Costs, atoms: &[usize]) -> Vec<Binned> {
    let mut merge = Merge::new(costs, atoms, atoms.len());
    let mut binnings = Vec::new();
    for bins in 2..=atoms.len() {
        let ends = merge.ends(bins);
        let mut edges = vec![0];
        edges.extend(ends.iter().map(|end| atoms.partition_point(|atom| atom <= end)));
        binnings.push(Binned { column, ends, edges });
    }
    binnings
}

/// Entry `[a][b]` counts the rows in the first a atoms of one column and the first b of another.
struct CountsBelow(Vec<Vec<usize>>);

impl CountsBelow {
    fn new(first: &Partition, second: &Partition) -> Self {
        let mut below = vec![vec![0; second.count + 1]; first.count + 1];
        for (&a, &b) in first.cells.iter().zip(&second.cells) {
            below[a as usize + 1][b as usize + 1] += 1;
        }
        for a in 1..=first.count {
            for b in 1..=second.count {
                below[a][b] += below[a - 1][b] + below[a][b - 1] - below[a - 1][b - 1];
            }
        }
        Self(below)
    }

    /// The rows in each cell of a grid.
    fn cells(&self, first: &Binned, second: &Binned) -> impl Iterator<Item = usize> {
        first.edges.windows(2).flat_map(|a| {
            let (low, high) = (&self.0[a[0]], &self.0[a[1]]);
            second.edges.windows(2).map(|b| high[b[1]] + low[b[0]] - low[b[1]] - high[b[0]])
        })
    }
}

/// The best grid of two columns, each binned to explain the other.
fn best_pair(data: &Cumulative<'_>, atoms: &[Vec<usize>], pair: [usize; 2]) -> (f64, [Binned; 2]) {
    depmeter_simd::interrupt::checkpoint();
    let all = Partition::trivial(data.rankings[0].len());
    let [x, y] = pair;
    let [x_atoms, y_atoms] =
        pair.map(|column| Partition::of_bins(data.rankings[column], &atoms[column]));
    let counts = CountsBelow::new(&x_atoms, &y_atoms);
    let firsts = binnings(x, data.costs(y, &all, &x_atoms), &atoms[x]);
    let seconds = binnings(y, data.costs(x, &all, &y_atoms), &atoms[y]);
    let mut grids = Vec::new();
    for first in &firsts {
        for second in &seconds {
            let margins = Margins::default().with(data, &first.ends).with(data, &second.ends);
            let joint = data.logs.entropy(counts.cells(first, second));
            grids.push((margins.score(joint), [first, second]));
        }
    }
    let (score, grid) = best(grids.into_iter());
    (score, grid.map(Binned::clone))
}

/// This adds bits to cumulative entropies, as the authors' program does, so the units matter.
fn next_column(
    data: &Cumulative<'_>,
    partition: &Partition,
    margins: Margins,
    rest: &[usize],
) -> usize {
    let shared = margins.entropy - data.logs.entropy(partition.sizes());
    let promise = |column: usize| {
        let [entropy, given] = [data.entropies[column], data.given(column, partition)]
            .map(|h| data.scale.in_data_units(h));
        (shared + (entropy - given)) / (margins.bits - margins.most_bits + entropy)
    };
    best(rest.iter().map(|&column| (promise(column), column))).1
}
