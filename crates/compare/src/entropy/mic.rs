//! The maximal information coefficient.

use depmeter_copula::Ranking;
use depmeter_measure::{Error, PairMeasure, Sample, Side};
use rayon::prelude::*;

use super::merge::{Merge, Shannon};
use super::partition::{Logs, Partition, equipartition, sizes};

/// c²·B³, which the default settings reach at 200,000 rows, after about a minute.
const MAX_WORK: f64 = 7.835e11;

/// The maximal information coefficient (MIC): the most mutual information that a grid of at most
/// n^α cells can capture, normalised to lie from 0 to 1. Independent columns score well above 0:
/// about 0.16 at 300 rows.
///
/// One axis is cut into equal bins, and the other optimally among at most c times as many clumps as
/// it may have bins. Tied rows stay together, and infinities are ordinary values.
///
/// **Cost.** O(c²·n^(3α)), refused beyond 200,000 rows at the default settings.
///
/// **P-value.** By permutation.
///
/// **Errors.** Besides those of [`PairMeasure::score`]: several columns a side, or fewer than 10
/// rows.
///
/// ```
/// use depmeter_compare::{Mic, PairMeasure};
///
/// let x: Vec<f64> = (0..500).map(f64::from).collect();
/// let y: Vec<f64> = x.iter().map(|x| (x / 20.0).sin()).collect();
/// assert!(Mic::default().score(&x, &y)? > 0.999);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
///
/// Reshef and others, *Detecting novel associations in large data sets*, Science 334, 2011. It
/// equals R's minerva, except that minerva gives 0 for a column of small variance.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Mic {
    alpha: f64,
    c: usize,
}

impl Default for Mic {
    fn default() -> Self {
        Self { alpha: 0.6, c: 15 }
    }
}

impl Mic {
    /// Sets α, in (0, 1]. The default is 0.6.
    #[must_use]
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// Sets c, from 1 to 1,000. The default is 15.
    #[must_use]
    pub fn c(self, c: usize) -> Self {
        Self { c, ..self }
    }

    /// The best normalised information with `v` cut into `bins` equal bins, and `u` into at most
    /// `columns`.
    fn best_grid(&self, logs: &Logs, u: &Ranking, v: &Ranking, bins: usize, columns: usize) -> f64 {
        depmeter_simd::interrupt::checkpoint();
        let rows = u.len();
        let ends = equipartition(v.groups().map(|group| group.end), rows, bins, |target| target);
        let partition = Partition::of_bins(v, &ends);
        let mut atoms = clumps(u, &partition);
        if atoms.len() > self.c * columns {
            atoms = equipartition(atoms.into_iter(), rows, self.c * columns, |target| target);
        }
        let merge = Merge::new(Shannon::new(logs, &partition, u, &atoms), &atoms, columns);
        let entropy = logs.entropy(sizes(&ends));
        let candidates = (2..=merge.max_bins()).filter(|_| ends.len() > 1);
        candidates
            .map(|columns| {
                (entropy - merge.cost(columns)) / (columns.min(ends.len()) as f64).log2()
            })
            .fold(0.0, f64::max)
    }
}

/// The ends of the runs along `u` that lie in one cell. A tie that meets several is a run by
/// itself.
fn clumps(u: &Ranking, partition: &Partition) -> Vec<usize> {
    let (mut ends, mut previous) = (Vec::new(), None);
    for group in u.groups() {
        let mut cells = u.order()[group.clone()].iter().map(|&row| partition.cells[row as usize]);
        let only = cells.next().filter(|&first| cells.all(|cell| cell == first));
        if only.is_some() && only == previous {
            ends.pop();
        }
        ends.push(group.end);
        previous = only;
    }
    ends
}

impl PairMeasure for Mic {
    type Summary = ();

    fn is_symmetric(&self) -> bool {
        true
    }

    fn work(&self, rows: f64, _columns: f64) -> f64 {
        25.0 * rows.powf(1.8)
    }

    fn validate(&self) -> Result<(), Error> {
        Error::check_rate("alpha", self.alpha)?;
        Error::check_range("c", 1..=1000, self.c)
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<(), Error> {
        let limit = (MAX_WORK / (self.c as f64).powi(2)).powf(1.0 / (3.0 * self.alpha));
        Error::check_cost("rows", limit as u64, side.rows())?;
        side.require_one_column()?.require_ranks(10)
    }

    fn compare(&self, x: Side<'_, ()>, y: Side<'_, ()>) -> Result<f64, Error> {
        let cells = (x.rows() as f64).powf(self.alpha).max(4.0);
        let logs = Logs::new(x.rows());
        let (x, y) = (x.ranking(), y.ranking());
        let grids = (2..=(cells / 2.0) as usize)
            .into_par_iter()
            .flat_map(|bins| [(x, y, bins), (y, x, bins)]);
        let scores = grids
            .map(|(u, v, bins)| self.best_grid(&logs, u, v, bins, (cells / bins as f64) as usize));
        Ok(scores.reduce(|| 0.0, f64::max).min(1.0))
    }
}
