//! The one test: the correlation of each feature of x with each of y, over its standard error.

use std::ops::Range;

use depmeter_regress::lanes::{LANES, Lanes, Matrix, products};
use depmeter_sample::{Weighting, Weights};
use depmeter_simd::vectorize;
use depmeter_stattests::{HarmonicMean, tails};
use itertools::iproduct;
use ndarray::ArrayView2;

use crate::clusters::{ClusterSums, Clustering};
use crate::design::RowDesign;
use crate::view::View;

/// A finer correlation with a z² below this counts as no evidence. Together they have too little weight to matter.
const FAINT: f64 = 9.0;

/// A feature of the degree d has the weight 1/d to this power. Most links show in the first few.
const WEIGHT_POWER: f64 = 1.5;

/// Each further row that agrees in sign halves the chance, which adds a little less than 2·ln 2 to z².
const Z_SQUARED_A_SIGN: f64 = 1.3;

/// The correlations of two views, and how they vary if the two are independent.
pub(crate) struct Correlations<'v> {
    views: [&'v View; 2],
    pub(crate) values: Matrix,
    /// The design effect of each: how many times its variance in independent rows it has.
    pub(crate) design_effects: Matrix,
    /// The sandwich variance of each over every clustering.
    sandwiches: Vec<Sandwich>,
    rows: f64,
}

/// Features of one side that are tested together.
struct Block {
    lanes: Range<usize>,
    weight: f64,
}

struct Sandwich {
    variances: [Lanes; LANES],
    freedom: f64,
    is_of_regions: bool,
}

/// V = 1 + Σ (pairs / n)·ρx·ρy over the classes of pairs of rows. With lags as the classes that is Bartlett's
/// formula (1935), with groups Moulton's factor (1986), and with distances that of Clifford, Richardson and Hémon
/// (1989).
pub(crate) fn design_effects([x, y]: [&View; 2]) -> Matrix {
    products(&x.profile, &y.profile).map(|sums| sums.map(|sum| (1.0 + sum).max(1.0)))
}

impl<'v> Correlations<'v> {
    pub(crate) fn new(views @ [x, y]: [&'v View; 2], design: &RowDesign) -> Self {
        let (rows, weights) = (design.weights.total(), design.weights.values());
        let weighed = x.features.weighed(weights);
        let mut of_clusters = vec![design.clusterings[0].sums::<true>(&weighed, &y.features.rows)];
        for further in &design.clusterings[1..] {
            of_clusters.push(further.sums::<false>(&weighed, &y.features.rows));
        }
        let values = total(&of_clusters[0], |sums| &sums.products);
        let values = values.map(|sums| sums.map(|sum| (sum / rows).clamp(-1.0, 1.0)));

        // Where both sides vary most on the same rows, or those rows weigh most, a few rows carry a sum. This is
        // White's sandwich (1980), over what it is for normal features. It takes the place of the 1 in V.
        let mut fourth_moments = total(&of_clusters[0], |sums| &sums.squares);
        if let Some(counts) = weights.filter(|_| design.weights.kind() == Some(Weighting::Counts)) {
            let roots = Vec::from_iter(counts.iter().map(|count| count.sqrt()));
            let counted_once = design.clusterings[0]
                .sums::<true>(&x.features.weighed(Some(&roots)), &y.features.rows);
            fourth_moments = total(&counted_once, |sums| &sums.squares);
        }
        let mut design_effects = design_effects(views);
        // Cycles that both sides have lost took the same degrees of freedom from both.
        let factor = leverage_factor(&design.weights, x.fitted_terms.max(y.fitted_terms))
            / (1.0 - x.absorbed.min(y.absorbed));
        for a in 0..LANES {
            for b in 0..LANES {
                let normal = rows * (1.0 + 2.0 * values[a][b].powi(2));
                let of_single_rows = (fourth_moments[a][b] / normal).max(1.0);
                design_effects[a][b] = factor * (of_single_rows + design_effects[a][b] - 1.0);
            }
        }

        let mut sandwiches = Vec::new();
        for (place, clustering) in
            design.clusterings.iter().enumerate().filter(|(_, own)| own.has_variance())
        {
            let squares = views.map(|view| &view.cluster_squares[place][..]);
            sandwiches.push(Sandwich::new(&of_clusters[place], squares, &values, clustering, rows));
        }
        Self { views, values, design_effects, sandwiches, rows }
    }

    /// For innovations, which have lost what reaches across a map. A few regions would only cost them power.
    pub(crate) fn without_regions(mut self) -> Self {
        self.sandwiches.retain(|sandwich| !sandwich.is_of_regions);
        self
    }

    /// Takes no design effect to be less than that of the same features of two other views.
    pub(crate) fn at_least(&mut self, others: [&View; 2]) {
        let floors = design_effects(others);
        let [x_last, y_last] = others.map(|view| view.features.count.saturating_sub(1));
        for (a, effects) in self.design_effects.iter_mut().enumerate() {
            for (b, effect) in effects.iter_mut().enumerate() {
                *effect = effect.max(floors[a.min(x_last)][b.min(y_last)]);
            }
        }
    }

    /// The square of the normal score of one correlation, by the most cautious of its variances.
    fn z_squared(&self, a: usize, b: usize) -> f64 {
        let r = self.values[a][b];
        let mut least = z_squared_of_rows(r, (self.rows - 1.0) / self.design_effects[a][b]);
        for Sandwich { variances, freedom, .. } in &self.sandwiches {
            let t_squared = r * r / f64::from(variances[a][b]).max(1e-30);
            least = least.min(wallace(t_squared / freedom, *freedom));
        }
        least
    }

    /// The same for a correlation beyond the features in hand. Finer features have shorter memories, so it takes the
    /// design effect of the finest in hand, or of the slowest category.
    fn finer_z_squared(&self, r: f64, cell: [usize; 2]) -> f64 {
        let [of_x, of_y] = [0, 1].map(|side| match self.views[side] {
            _ if cell[side] < LANES => cell[side]..cell[side] + 1,
            view if view.is_nominal => 0..LANES,
            _ => LANES - 2..LANES,
        });
        let effects = self.design_effects[of_x].iter().flat_map(|effects| &effects[of_y.clone()]);
        z_squared_of_rows(r, (self.rows - 1.0) / effects.copied().fold(1.0, f64::max))
    }

    /// The p-value of the first features of each side, up to these counts. Beyond the features in hand, `finer`
    /// has their correlations.
    ///
    /// The harmonic mean combines the cells, of which the coarse weigh most. Those of categories are summed.
    pub(crate) fn p_value(&self, counts: [usize; 2], finer: Option<ArrayView2<'_, f64>>) -> f64 {
        let counts = [0, 1].map(|side| {
            let in_hand = counts[side].min(self.views[side].features.count);
            finer
                .filter(|_| in_hand == LANES)
                .map_or(in_hand, |finer| finer.shape()[side].max(LANES))
        });
        let finer =
            |a: usize, b: usize| finer.and_then(|finer| finer.get([a, b]).copied()).unwrap_or(0.0);
        let z_squared = |(a, b): (usize, usize)| match a.max(b) < LANES {
            true => self.z_squared(a, b),
            false => self.finer_z_squared(finer(a, b), [a, b]),
        };
        // The contrasts of slow categories are correlated, so that their sum has fewer degrees of freedom.
        let unevenness = 1.5 - 0.5 / self.design_effects[0][0];
        let [of_x, of_y] = [0, 1].map(|side| blocks(self.views[side], counts[side]));
        let (mut all, mut faint_weight) = (HarmonicMean::default(), 0.0);
        for (x, y) in iproduct!(&of_x, &of_y) {
            let (weight, cells) = (x.weight * y.weight, (x.lanes.len() * y.lanes.len()) as f64);
            let (a, b) = (x.lanes.start, y.lanes.start);
            if cells > 1.0 {
                let sum: f64 = iproduct!(x.lanes.clone(), y.lanes.clone()).map(z_squared).sum();
                all.add(weight, tails::chi_squared(sum / unevenness, cells / unevenness));
            } else if a.max(b) < LANES || self.rows * finer(a, b).powi(2) >= FAINT {
                all.add(weight, 2.0 * tails::normal(z_squared((a, b)).sqrt()));
            } else {
                faint_weight += weight;
            }
        }
        if faint_weight > 0.0 {
            all.add(faint_weight, 0.5);
        }
        all.p_value()
    }

    /// How many independent rows would tell as much of the strongest correlation.
    pub(crate) fn effective_rows(&self) -> f64 {
        let (mut strongest, mut effect) = (-1.0, 1.0);
        for a in 0..self.views[0].features.count {
            for b in 0..self.views[1].features.count {
                let size = self.values[a][b].abs() / ((a + b + 2) as f64).sqrt();
                if size > strongest {
                    (strongest, effect) = (size, self.design_effects[a][b]);
                }
            }
        }
        self.rows / effect
    }
}

impl Sandwich {
    /// The cluster-robust variance of each correlation (Liang and Zeger, 1986). Over batches of time, that is the
    /// method of batch means. A correlation r varies as the mean of xy − r(x² + y²)/2 does.
    fn new(
        all: &[ClusterSums],
        [x_squares, y_squares]: [&[Lanes]; 2],
        correlations: &Matrix,
        clustering: &Clustering,
        rows: f64,
    ) -> Self {
        let halves = correlations.map(|values| values.map(|r| (r / 2.0) as f32));
        let mut variances = [Lanes::default(); LANES];
        let freedom = clustering.effective_count - 1.0;
        let scale = ((clustering.effective_count / freedom).sqrt() / rows) as f32;
        vectorize!(_simd => for ((sums, x), y) in all.iter().zip(x_squares).zip(y_squares) {
            for a in 0..LANES {
                for b in 0..LANES {
                    variances[a][b] += (scale * (sums.products[a][b] - halves[a][b] * (x[a] + y[b]))).powi(2);
                }
            }
        });
        Self { variances, freedom, is_of_regions: clustering.are_regions }
    }
}

/// One kind of sums, over all clusters.
fn total(all: &[ClusterSums], kind: impl Fn(&ClusterSums) -> &[Lanes; LANES]) -> Matrix {
    let mut totals = Matrix::default();
    vectorize!(_simd => for sums in all {
        for (total, &sum) in totals.as_flattened_mut().iter_mut().zip(kind(sums).as_flattened()) {
            *total += f64::from(sum);
        }
    });
    totals
}

/// Those of the first `count` features of a view: each by itself, or all contrasts of categories together.
fn blocks(view: &View, count: usize) -> Vec<Block> {
    if view.is_nominal {
        return Vec::from_iter((count > 0).then_some(Block { lanes: 0..count, weight: 1.0 }));
    }
    let degree = |lane: usize| view.degrees.get(lane).copied().unwrap_or(lane + 1) as f64;
    (0..count)
        .map(|lane| Block { lanes: lane..lane + 1, weight: degree(lane).powf(-WEIGHT_POWER) })
        .collect()
}

/// Student's test of a correlation that has this number of free and independent rows. So few may also all agree in
/// sign by chance, with 2^(1 − rows), and no correlation counts for more than that.
fn z_squared_of_rows(r: f64, rows: f64) -> f64 {
    let of_signs = (Z_SQUARED_A_SIGN * (rows - 2.0)).max(0.5);
    wallace(r * r / (1.0 - r * r).max(1e-12), (rows - 1.0).max(0.5)).min(of_signs)
}

/// The square of the normal score that has the tail of Student's t, from t²/`freedom` (Wallace, 1959).
pub(crate) fn wallace(ratio: f64, freedom: f64) -> f64 {
    ((8.0 * freedom + 1.0) / (8.0 * freedom + 3.0)).powi(2) * freedom * ratio.ln_1p()
}

/// The t²/`freedom` for which [`wallace`] gives this.
pub(crate) fn inverse_wallace(z_squared: f64, freedom: f64) -> f64 {
    (z_squared / wallace(std::f64::consts::E - 1.0, freedom)).exp_m1()
}

/// Means and fits follow their heaviest rows, whose residuals are then too small. This factor on a variance undoes that, as
/// HC3 does (MacKinnon and White, 1985), with the mean leverage of the rows that carry it.
fn leverage_factor(weights: &Weights, terms: usize) -> f64 {
    // The means of the two sides, and that of their product.
    const MEANS: f64 = 3.0;
    let Some(values) = weights.values().filter(|_| weights.kind() == Some(Weighting::Sampling))
    else {
        return 1.0;
    };
    let cubes: f64 = values.iter().map(|weight| weight.powi(3)).sum();
    // Sampling weights are scaled so that their squares add up to their total.
    (1.0 - ((MEANS + terms as f64) * cubes / weights.total().powi(2)).min(0.5)).powi(-2)
}
