//! Pearson's and Spearman's correlation of weighted rows, alone or given other columns.

use depmeter_inference::Conditional;
use depmeter_inference::weighted::{Mean, leverage_factor};
use depmeter_measure::{Column, Error, Null, Sample, Side, Sign, Test, Weights};
use depmeter_regress::Regression;
use depmeter_regress::nuisance::{Strata, standard};
use depmeter_regress::vectors::{narrow, widen};
use depmeter_stattests::tails;

use super::interval::with_interval;
use super::partial::MAX_TERMS;
use super::student_test;

/// A coefficient: the numbers of a column that it correlates, and its textbook variance on Fisher's scale.
#[derive(Clone, Copy)]
pub(super) struct Coefficient {
    pub(super) values: fn(&Column<'_>) -> Result<Vec<f64>, Error>,
    pub(super) noise: fn(f64) -> f64,
}

impl Coefficient {
    /// The test of two sides, if their rows have weights.
    pub(super) fn if_weighted<Summary>(
        self,
        x: Side<'_, Summary>,
        y: Side<'_, Summary>,
    ) -> Result<Option<Test>, Error> {
        x.sample.weights().kind().map(|_| self.test([x.sample, y.sample], None)).transpose()
    }

    pub(super) fn test(
        self,
        [x, y]: [&Sample<'_>; 2],
        given: Option<&Sample<'_>>,
    ) -> Result<Test, Error> {
        let pair = x.require_one_column()?.join(y.require_one_column()?)?;
        pair.require_ranks(4)?;
        let weights = pair.weights();
        let standardised =
            |column: &Column<'_>| Ok::<_, Error>(standard((self.values)(column)?, weights));
        let values = [standardised(pair.column(0))?, standardised(pair.column(1))?];
        let Some(given) = given else { return Ok(self.of_values(&values, &pair, 0)) };

        let mut terms = Vec::new();
        for column in given.columns() {
            let count = if column.is_categorical() { column.ranking().distinct() } else { 1 };
            Error::check_limit(
                "given columns and categories",
                MAX_TERMS,
                (terms.len() + count) as u64,
                "give fewer",
            )?;
            match column.is_categorical() {
                true => terms.extend(Strata::new(weights, [column.ranking()]).indicators(count)),
                false => terms.push(narrow(&standardised(column)?)),
            }
        }
        let mut regression = Regression::weighted(weights);
        regression.add(terms.clone());
        let count = regression.sums().predictors().len();
        pair.require_rows(count + 4)?;
        let mut residuals = [Vec::new(), Vec::new()];
        for (side, number) in
            regression.enter(values.iter().map(|values| narrow(values)).collect()).enumerate()
        {
            if !regression.sums().is_new(number) {
                return Err(Error::Determined { column: pair.column(side).name().to_owned() });
            }
            residuals[side] = standard(widen(&regression.residuals_of(number)), weights);
        }
        let test = self.of_values(&residuals, &pair, count);
        if !pair.structure().is_ordered() {
            return Ok(test);
        }
        let terms: Vec<Vec<f64>> = terms.iter().map(|term| widen(term)).collect();
        let fit = Conditional {
            columns: [pair.column(0), pair.column(1)],
            values: [&values[0], &values[1]],
            residuals: [&residuals[..1], &residuals[1..]],
            given: &Vec::from_iter(terms.iter().map(Vec::as_slice)),
            is_explained: true,
        };
        Ok(test.allowing(fit.test(pair.structure()), Sign::Signed))
    }

    /// Of standard values, from which a number of fitted terms were taken.
    fn of_values(self, [x, y]: &[Vec<f64>; 2], pair: &Sample<'_>, terms: usize) -> Test {
        let (weights, clusters) = (pair.weights(), pair.structure().codes());
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            Mean::new(
                &Vec::from_iter(x.iter().zip(y).map(|(&x, &y)| term(x, y))),
                weights,
                clusters,
            )
        };
        let product = mean(&|x, y| x * y);
        let (r, left) = (product.value.clamp(-1.0, 1.0), weights.total() - terms as f64);
        // The delta method: r varies as the mean of this does, which Fisher's scale divides by 1 − r².
        let influence = mean(&|x, y| (x * y - r / 2.0 * (x * x + y * y)) / (1.0 - r * r).max(1e-6));
        let report =
            |noise: f64| with_interval(r, left as usize, noise.max((self.noise)(r)), left - 3.0);
        let test = if weights.need_sandwich(pair.structure()) {
            let p_value = score_p_value(product, weights, terms);
            report(influence.variance * left).at(p_value).tested(p_value, Null::Formula)
        } else {
            student_test(report(influence.scatter))
        };
        test.weighted(weights, None, Sign::Signed)
    }
}

/// The score test of the mean product, with its sandwich variance. That is too small in a sample that
/// lacks the rare heavy rows, so the variance of Kish's effective rows is its floor.
fn score_p_value(product: Mean, weights: &Weights, terms: usize) -> f64 {
    let variance =
        product.null_variance.max(1.0 / weights.total()) * leverage_factor(weights, terms);
    tails::chi_squared(product.value.powi(2) / variance.max(1e-300), 1.0)
}
