//! Whether the other columns are alike within the groups of one: their intraclass correlations, from the analysis of
//! variance of their ranks.

use std::ops::Range;

use depmeter_measure::{Series, Weights};
use depmeter_regress::lanes::{FeatureRows, LANES, Lanes, lane_products, minus};
use depmeter_regress::nuisance::Strata;
use depmeter_stattests::tails;

use super::key::Key;

/// What is left of standard ranks below this mean square is rounding.
const NOTHING: f64 = 1e-6;

/// The means of neighbouring numbers count as unrelated if they differ by this share of what any two do. Villages are
/// numbered along the road.
const UNRELATED_SHARE: f64 = 0.5;

/// Numbers are amounts if a column follows them this closely with related neighbours, as carats follow prices. One that
/// follows them exactly may be an arm or the number of the row.
const FOLLOWS: Range<f64> = 0.7..0.995;

/// The standard ranks of some columns, side by side, less the means of the groups that are known.
#[derive(Clone)]
pub(super) struct Ranks {
    columns: Vec<usize>,
    blocks: Vec<FeatureRows>,
    /// The degrees of freedom that those means have left.
    freedom: f64,
}

/// How alike one column is within some groups.
pub(super) struct Intraclass {
    pub(super) column: usize,
    /// The share of its whole variance that lies between the groups.
    pub(super) correlation: f64,
    between: Variance,
    within: Variance,
}

#[derive(Clone, Copy)]
struct Variance {
    mean_square: f64,
    freedom: f64,
}

/// Which differences between groups count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Contrast {
    /// All.
    Any,
    /// Those between a number and its neighbours (Gasser, Sroka and Jennen-Steinmetz, 1986). Neighbouring subjects
    /// differ as much as any two, and neighbouring ages do not.
    Successive,
}

impl Intraclass {
    /// That of the F test.
    pub(super) fn p_value(&self) -> f64 {
        let [between, within] =
            [self.between, self.within].map(|part| part.mean_square * part.freedom);
        if between + within < NOTHING * self.within.freedom {
            return 1.0;
        }
        tails::explained(between / (between + within), self.between.freedom, self.within.freedom)
    }
}

impl Ranks {
    /// Of columns with this number of rows, each with its index.
    pub(super) fn new(columns: &[(usize, Series<'_>)], rows: usize) -> Self {
        let block = |columns: &[(usize, Series<'_>)]| {
            let ranks = Vec::from_iter(columns.iter().map(|(_, series)| centred_ranks(series)));
            FeatureRows::of_vectors(&ranks, rows).standardised(&Weights::equal(rows))
        };
        Self {
            columns: columns.iter().map(|&(column, _)| column).collect(),
            blocks: columns.chunks(LANES).map(block).collect(),
            freedom: rows as f64 - 1.0,
        }
    }

    /// Those of the first columns.
    pub(super) fn first(&self, count: usize) -> Self {
        let blocks = Vec::from_iter(self.blocks.iter().take(count / LANES).cloned());
        let columns = self.columns.iter().copied().take(count).collect();
        Self { columns, blocks, freedom: self.freedom }
    }

    pub(super) fn count(&self) -> usize {
        self.columns.len()
    }

    pub(super) fn remove_means(&mut self, groups: &Key) {
        let strata = groups.strata();
        self.blocks.iter_mut().for_each(|block| block.remove_means(&strata));
        self.freedom -= (groups.count - 1) as f64;
    }

    /// With one row for each group.
    pub(super) fn of_means(&self, groups: &Key) -> Self {
        let (strata, weights) = (groups.strata(), Weights::equal(groups.count));
        let means = |block: &FeatureRows| {
            let mut means = FeatureRows { rows: block.means_in(&strata), count: block.count };
            means.remove_means(&Strata::new(&weights, None));
            means
        };
        Self {
            columns: self.columns.clone(),
            blocks: self.blocks.iter().map(means).collect(),
            freedom: groups.count as f64 - 1.0,
        }
    }

    /// That of each column, unless the groups are amounts, or too few or too many to tell.
    pub(super) fn within(&self, groups: &Key, contrast: Contrast) -> Vec<Intraclass> {
        let (strata, between_freedom) = (groups.strata(), groups.count as f64 - 1.0);
        let (sizes, rows, within_freedom) =
            (&strata.sizes, groups.rows() as f64, self.freedom - between_freedom);
        let bends = (contrast == Contrast::Successive).then(|| Bends::new(sizes));
        if between_freedom < 1.0
            || within_freedom < 1.0
            || bends.as_ref().is_some_and(|bends| bends.precisions.is_empty())
        {
            return Vec::new();
        }
        let usual_size =
            (rows - sizes.iter().map(|size| size * size).sum::<f64>() / rows) / between_freedom;
        let mut all = Vec::new();
        for (block, columns) in self.blocks.iter().zip(self.columns.chunks(LANES)) {
            let (means, totals) =
                (block.means_in(&strata), lane_products(&block.rows, &block.rows));
            let explained = weighted_squares(means.iter().copied(), sizes);
            let of_bends = bends.as_ref().map(|bends| (bends, bends.variances(&means)));
            for (lane, &column) in columns.iter().enumerate() {
                let left = (f64::from(totals[lane]) - explained[lane]).max(0.0);
                let within =
                    Variance { mean_square: left / within_freedom, freedom: within_freedom };
                let mut between = Variance {
                    mean_square: explained[lane] / between_freedom,
                    freedom: between_freedom,
                };
                let mut correlation = (between.mean_square - within.mean_square) / usual_size;
                if let Some((bends, variances)) = &of_bends {
                    between = variances[lane];
                    let of_neighbours =
                        (between.mean_square - within.mean_square) / bends.usual_size;
                    if FOLLOWS.contains(&correlation)
                        && of_neighbours < UNRELATED_SHARE * correlation
                    {
                        return Vec::new();
                    }
                    correlation = correlation.min(of_neighbours / UNRELATED_SHARE);
                }
                all.push(Intraclass { column, correlation, between, within });
            }
        }
        all
    }
}

/// How far the mean of each group lies from those of its two neighbours, so that no trend counts. Single rows are left
/// out: they show nothing of the variance within a group, which may be another in the thin tail of some amounts.
struct Bends {
    groups: Vec<usize>,
    /// The variance of each second difference is that of a row, divided by this.
    precisions: Vec<f64>,
    usual_size: f64,
}

impl Bends {
    fn new(sizes: &[f64]) -> Self {
        let groups = Vec::from_iter((0..sizes.len()).filter(|&group| sizes[group] > 1.0));
        let precision = |three: &[usize]| {
            1.0 / (1.0 / sizes[three[0]] + 4.0 / sizes[three[1]] + 1.0 / sizes[three[2]])
        };
        let precisions = Vec::from_iter(groups.windows(3).map(precision));
        let usual_size = 6.0 * precisions.iter().sum::<f64>() / precisions.len() as f64;
        Self { groups, precisions, usual_size }
    }

    /// Each mean enters three of them, which leaves half of the degrees of freedom.
    fn variances(&self, means: &[Lanes]) -> [Variance; LANES] {
        let bend = |three: &[usize]| {
            let [before, own, after] = [0, 1, 2].map(|place| means[three[place]]);
            minus(minus(after, &own), &minus(own, &before))
        };
        let count = self.precisions.len() as f64;
        let sums = weighted_squares(self.groups.windows(3).map(bend), &self.precisions);
        sums.map(|sum| Variance { mean_square: sum / count, freedom: count / 2.0 })
    }
}

fn weighted_squares(rows: impl Iterator<Item = Lanes>, weights: &[f64]) -> [f64; LANES] {
    let mut sums = [0.0; LANES];
    for (row, weight) in rows.zip(weights) {
        for (sum, value) in sums.iter_mut().zip(row) {
            *sum += weight * f64::from(value * value);
        }
    }
    sums
}

/// From −1 to 1, with 0 in the gaps.
pub(super) fn centred_ranks(series: &Series<'_>) -> Vec<f32> {
    let mut centred = vec![0.0; series.rows()];
    let Ok(complete) = series.complete() else { return centred };
    let ranks = complete.column(0).ranking().doubled_ranks();
    let mean = ranks.iter().map(|&rank| f64::from(rank)).sum::<f64>() / ranks.len() as f64;
    let present = (0..series.rows()).filter(|&row| series.has(row));
    for (row, &rank) in present.zip(ranks) {
        centred[row] = ((f64::from(rank) - mean) / ranks.len() as f64) as f32;
    }
    centred
}

#[test]
fn the_analysis_of_variance_is_that_of_scipy() {
    // `f_oneway` of these ranks gives F = 4.7419 and p = 0.058186. With n₀ = 26/9, the component between the groups
    // is (MSB − MSW) / n₀, of the variance 60/9.
    let values = Series::floats("y", vec![1.0, 2.0, 3.0, 5.0, 7.0, 4.0, 6.0, 8.0, 9.0]).unwrap();
    let groups = Key::of_codes(&[0, 0, 1, 1, 1, 2, 2, 2, 2]);
    let found = Ranks::new(&[(0, values)], 9).within(&groups, Contrast::Any).remove(0);
    assert!((found.p_value() - 0.058186).abs() < 1e-5, "{}", found.p_value());
    assert!((found.correlation - 0.752885).abs() < 1e-5, "{}", found.correlation);
}
