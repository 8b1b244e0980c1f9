//! Alternating conditional expectations.

use depmeter_copula::{gather, invert};
use depmeter_measure::{
    AsSample, DEFAULT_SEED, Error, PairMeasure, Sample, Side, TieShuffler, with_sides,
};

use super::smoother::Supersmoother;
use crate::units::{centre, mean_product, standardised};

/// acepack's stopping rule: the last three R² within this much, or this many rounds.
const SETTLED: f64 = 0.01;
const MAX_ROUNDS: usize = 20;

/// A transform with a smaller mean square is constant but for rounding.
const FLAT: f64 = 1e-24;

/// Alternating conditional expectations (ACE): the correlation of smooth transforms φ(x) and θ(y)
/// that are fitted to each other in turn. It is at most 1, and not quite symmetric.
///
/// Each step is Friedman's supersmoother. A seeded shuffle orders ties.
///
/// **Cost.** One ranking a column, then O(n) for each of 3 to 20 rounds.
///
/// **P-value.** By permutation.
///
/// **Errors.** Besides those of [`PairMeasure::score`]: an infinite value, several columns a side,
/// or fewer than 10 rows, with which any data fit well.
///
/// ```
/// let x: Vec<f64> = (-100..=100).map(f64::from).collect();
/// let y: Vec<f64> = x.iter().map(|x| x * x).collect();
/// let fit = depmeter_compare::Ace::default().fit(&x, &y)?;
/// assert!(fit.score > 0.99 && fit.r_squared > 0.99);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
///
/// Breiman and Friedman, *Estimating optimal transformations for multiple regression and
/// correlation*, JASA 80, 1985. It follows R's acepack 1.4.1, and equals it on data without ties.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Ace {
    seed: u64,
}

/// Everything that [`Ace::fit`] finds.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct AceFit {
    /// The correlation of the two transforms.
    pub score: f64,
    /// 1 − mean (θ − φ)², which acepack reports and the RDC paper's power study uses.
    pub r_squared: f64,
    /// φ(x) for each row, with mean 0.
    pub transform_x: Vec<f64>,
    /// θ(y) for each row, with mean 0 and mean square 1.
    pub transform_y: Vec<f64>,
}

impl Default for Ace {
    fn default() -> Self {
        Self { seed: DEFAULT_SEED }
    }
}

impl Ace {
    /// Sets the seed of the order within ties.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed }
    }

    /// The score with R² and the transforms.
    ///
    /// # Errors
    ///
    /// As [`PairMeasure::score`].
    pub fn fit(
        &self,
        x: &(impl AsSample + ?Sized),
        y: &(impl AsSample + ?Sized),
    ) -> Result<AceFit, Error> {
        with_sides(self, x, y, |x, y| self.alternate(&x.sample.join(y.sample)?))
    }

    fn alternate(&self, both: &Sample<'_>) -> Result<AceFit, Error> {
        let values = [&both.column(0).scaled()?.values, &both.column(1).scaled()?.values];
        let rankings = both.rankings();
        let shuffler = TieShuffler::new(both, self.seed);
        let orders = [0, 1].map(|side| shuffler.order(side));
        let orders = orders.each_ref().map(|order| &order[..]);
        let sorted = [0, 1].map(|side| gather(values[side], orders[side]));
        let smoothers = [0, 1].map(|side| Supersmoother::new(&sorted[side], rankings[side].ties()));
        // The transforms are kept in order of x. The choice of spans magnifies rounding, and this
        // makes even that independent of the order of the rows.
        let places = invert(orders[0]);
        let y_order = gather(&places, orders[1]);
        let y_places = invert(&y_order);
        let expect_on_x = |z: &[f64]| centred(smoothers[0].smooth(z));
        let expect_on_y =
            |z: &[f64]| centred(gather(&smoothers[1].smooth(&gather(z, &y_order)), &y_places));
        let explained =
            |theta: &[f64], phi: &[f64]| 2.0 * mean_product(theta, phi) - mean_product(phi, phi);

        let [mut phi, mut theta] = values.map(|values| standardised(gather(values, orders[0])));
        let slope = mean_product(&phi, &theta);
        phi.iter_mut().for_each(|value| *value *= slope);
        let fit = |score, r_squared, phi: &[f64], theta: &[f64]| AceFit {
            score,
            r_squared,
            transform_x: gather(phi, &places),
            transform_y: gather(theta, &places),
        };
        let mut history = vec![0.0];
        for round in 1..=MAX_ROUNDS {
            depmeter_simd::interrupt::checkpoint();
            let candidate = expect_on_x(&theta);
            if explained(&theta, &candidate) > history[round - 1] {
                phi = candidate;
            }
            let next = expect_on_y(&phi);
            if mean_product(&next, &next) < FLAT {
                return Ok(fit(0.0, 0.0, &phi, &theta));
            }
            theta = standardised(next);
            history.push(explained(&theta, &phi));
            if let [_, .., a, b, c] = history[..]
                && a.max(b).max(c) - a.min(b).min(c) <= SETTLED
            {
                break;
            }
        }
        let score = (mean_product(&theta, &phi) / mean_product(&phi, &phi).sqrt()).clamp(-1.0, 1.0);
        Ok(fit(score, history[history.len() - 1], &phi, &theta))
    }
}

impl PairMeasure for Ace {
    type Summary = ();

    fn work(&self, rows: f64, _columns: f64) -> f64 {
        400.0 * rows
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<(), Error> {
        side.require_one_column()?.require_ranks(10)
    }

    fn compare(&self, x: Side<'_, ()>, y: Side<'_, ()>) -> Result<f64, Error> {
        Ok(self.alternate(&x.sample.join(y.sample)?)?.score)
    }
}

fn centred(mut values: Vec<f64>) -> Vec<f64> {
    centre(&mut values);
    values
}
