//! How far a difference of means, or any other linear estimate, may be off.

use depmeter_regress::lanes::FeatureRows;
use depmeter_regress::nuisance::Strata;
use depmeter_regress::vectors::squares;
use depmeter_sample::{Rows, Weighting};
use depmeter_stattests::tails;

use crate::clusters::Clustering;
use crate::design::RowDesign;
use crate::score_test::{design_effects, inverse_wallace, wallace};
use crate::timeline::Timeline;
use crate::view::View;

/// Fewer effective draws than this count as this many. Two go into the means, and one must be left.
const LEAST_DRAWS: f64 = 3.0;

/// A contrast with less than this share of its squares between some groups is balanced within them.
const BETWEEN_SHARE: f64 = 0.1;

/// A longer series has batches enough, and long enough, to tell the variance by themselves.
const LONG_ROWS: usize = 1 << 16;

/// Andrews and Monahan's bound, which keeps the design effect of a random walk finite.
const MOST_PERSISTENCE: f64 = 0.97;

/// An estimate that is the weighted mean of a contrast times some values. Each field has a value for each row.
#[derive(Clone, Copy)]
pub struct LinearEstimate<'e> {
    /// What each value is multiplied by.
    pub contrast: &'e [f32],
    /// What the model leaves of the values.
    pub residuals: &'e [f32],
    /// The error of the estimate is the weighted mean of these. Mostly they are the product of the other two.
    pub influence: &'e [f32],
}

/// One or more estimates of a variance, of which the most cautious counts.
///
/// ```
/// // Student's t with 18 degrees of freedom passes ±2.101 in 5% of all draws.
/// let uncertainty = depmeter_inference::Uncertainty::new(1.0, 18.0);
/// assert!((uncertainty.margin(0.05) - 2.101).abs() < 1e-3);
/// assert!((uncertainty.p_value(2.101) - 0.05).abs() < 1e-4);
/// ```
#[derive(Clone, Debug)]
pub struct Uncertainty(Vec<Variance>);

#[derive(Clone, Copy, Debug)]
struct Variance {
    value: f64,
    freedom: f64,
}

impl Uncertainty {
    /// From one variance with its degrees of freedom.
    pub fn new(variance: f64, freedom: f64) -> Self {
        Self(vec![Variance { value: variance, freedom }])
    }

    /// The same, with this added to each variance.
    #[must_use]
    pub fn plus(mut self, variance: f64) -> Self {
        self.0.iter_mut().for_each(|own| own.value += variance);
        self
    }

    /// Half the width of an interval that misses with this chance.
    pub fn margin(&self, risk: f64) -> f64 {
        let z = tails::normal_quantile(risk / 2.0);
        let squared =
            |own: &Variance| own.value * own.freedom * inverse_wallace(z * z, own.freedom);
        self.0.iter().map(squared).fold(0.0, f64::max).sqrt()
    }

    /// The chance of an estimate this far from a true value of 0.
    pub fn p_value(&self, estimate: f64) -> f64 {
        let z_squared = |own: &Variance| {
            wallace(estimate.powi(2) / (own.value * own.freedom).max(f64::EPSILON), own.freedom)
        };
        2.0 * tails::normal(self.0.iter().map(z_squared).fold(f64::INFINITY, f64::min).sqrt())
    }
}

/// Sums over independent draws, which are rows or clusters. A draw's leverage is the sum of its squared contrasts.
#[derive(Default)]
struct Draws {
    squared_influence: f64,
    leverage: f64,
    squared_leverage: f64,
}

impl Draws {
    fn add(&mut self, copies: f64, influence: f64, leverage: f64) {
        self.squared_influence += copies * influence * influence;
        self.leverage += copies * leverage;
        self.squared_leverage += copies * leverage * leverage;
    }

    /// The sandwich variance, for as many equal draws as these are worth (Carter, Schnepel and Steigerwald, 2017).
    fn variance(&self, design_effect: f64) -> Variance {
        let count =
            (self.leverage.powi(2) / self.squared_leverage / design_effect).max(LEAST_DRAWS);
        let value = design_effect * self.squared_influence * count / (count - 2.0);
        Variance { value, freedom: count - 1.0 }
    }
}

/// The design effect of the sums over batches of time, as if they followed an autoregression of the first order
/// (Andrews and Monahan, 1992). A contrast that changes slowly needs it, since a slow series outlasts a batch.
fn persistence(totals: &[f64]) -> f64 {
    let squares: f64 = totals.iter().map(|total| total * total).sum();
    let products: f64 = totals.windows(2).map(|pair| pair[0] * pair[1]).sum();
    let seen = products / squares.max(f64::MIN_POSITIVE);
    // Two means have been taken out, which lowers it (Kendall, 1954).
    let correlation =
        (seen + (2.0 + 4.0 * seen) / totals.len() as f64).clamp(0.0, MOST_PERSISTENCE);
    (1.0 + correlation) / (1.0 - correlation)
}

impl RowDesign {
    /// As [`new`](Self::new), for [`uncertainty`](Self::uncertainty) alone. That spares a long series its lags.
    pub fn for_means(rows: &Rows, count: usize) -> Self {
        if count <= LONG_ROWS || !rows.are_ordered() {
            return Self::new(rows, count);
        }
        let mut untimed = rows.clone();
        untimed.time = None;
        let mut design = Self::new(&untimed, count);
        design
            .clusterings
            .push(Clustering::of_batches(&Timeline::new(rows, count), &design.weights));
        design
    }

    /// It has the variances of the one test: that of single rows times the design effect, and the cluster-robust one
    /// (Liang and Zeger, 1986) over each clustering.
    pub fn uncertainty(&self, estimate: LinearEstimate<'_>) -> Uncertainty {
        let (weights, mut of_rows) = (&self.weights, Draws::default());
        let are_counts = weights.kind() == Some(Weighting::Counts);
        let (mut influences, mut leverages) = (Vec::new(), Vec::new());
        for (row, (&influence, &contrast)) in
            estimate.influence.iter().zip(estimate.contrast).enumerate()
        {
            let copies = if are_counts { weights.of(row) } else { 1.0 };
            let share = weights.of(row) / copies / weights.total();
            let influence = share * f64::from(influence);
            let leverage = (share * f64::from(contrast)).powi(2);
            of_rows.add(copies, influence, leverage);
            influences.push(copies * influence);
            leverages.push(copies * leverage);
        }

        // However few the groups are, their sums must tell the variance of a contrast that lies between them.
        let is_between = |groups: &&Strata| {
            groups.between(estimate.contrast) > BETWEEN_SHARE * squares(estimate.contrast, weights)
        };
        let mut few_groups =
            Vec::from_iter(self.groups.iter().filter(is_between).map(Clustering::new));
        few_groups.retain(|groups| !groups.has_variance());
        let mut all = Vec::new();
        for clustering in
            self.clusterings.iter().filter(|own| own.has_variance()).chain(&few_groups)
        {
            let (totals, mut draws) = (clustering.totals(&influences), Draws::default());
            for (&influence, leverage) in totals.iter().zip(clustering.totals(&leverages)) {
                draws.add(1.0, influence, leverage);
            }
            let design_effect = if clustering.are_batches { persistence(&totals) } else { 1.0 };
            all.push(draws.variance(design_effect));
        }
        // One partition into many groups needs no more, and a comparison within them is then as precise as a paired one.
        let has_one_partition =
            self.groups.len() == 1 && !self.rows.are_ordered() && self.rows.places.is_none();
        if !(has_one_partition && self.clusterings[0].has_variance()) {
            let view =
                |values| View::new(FeatureRows::of_vectors(&[values], self.count()), false, self);
            let views = [view(estimate.contrast), view(estimate.residuals)];
            all.push(of_rows.variance(design_effects(views.each_ref())[0][0]));
        }
        Uncertainty(all)
    }
}
