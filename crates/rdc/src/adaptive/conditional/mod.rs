//! Does x depend on y, once given columns are accounted for?
//!
//! It is the test of a plain pair, on features less what the given columns explain of them. Each column
//! is fitted by itself. What the two fits miss then enters the test only as a product, as in the
//! generalised covariance measure (Shah and Peters, 2020).
//!
//! 1. `depmeter_regress` fits each column's mean and spread.
//! 2. [`side`] makes its features, and takes the fit's terms out of them.
//! 3. [`products`] tests their correlations on the plain pair's ladder.
//! 4. [`score`] scores them by the plain pair's rules.

mod products;
mod score;
mod side;
mod view;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use depmeter_inference::{Conditional, FeatureRows, RobustTest, weighted};
use depmeter_measure::{
    Column, ConditionalTest, Error, Null, PARALLEL_ROWS, Sample, Sign, Structure, Test,
};
use depmeter_regress::nuisance::Covariates;
use depmeter_regress::vectors::widen;

use super::MIN_ROWS;
pub(super) use products::CrossProducts;
use products::Products;
use side::Side;
pub(super) use view::View;

/// The most given columns.
const MAX_GIVEN: u64 = 50;

/// Each given column needs this many rows.
const ROWS_A_COLUMN: usize = 5;

/// In related rows, the past of `MOST_SERIES` features of a given column is fitted too. Each needs some rows.
const MOST_SERIES: usize = 6;
const ROWS_A_SERIES: usize = 50;

type Fitted = OnceLock<Result<Side, Error>>;

/// Some given columns, and the columns that have been fitted on them.
pub(super) struct Conditioned {
    covariates: Covariates,
    width: usize,
    fitted: Mutex<HashMap<usize, Arc<Fitted>>>,
}

impl Conditioned {
    pub(super) fn new(given: &Sample<'_>) -> Result<Self, Error> {
        Error::check_limit("given columns", MAX_GIVEN, given.width() as u64, "give fewer")?;
        given.require_rows(MIN_ROWS + ROWS_A_COLUMN * given.width())?;
        Ok(Self {
            covariates: Covariates::new(given)?,
            width: given.width(),
            fitted: Mutex::default(),
        })
    }

    /// What rows that are not independent say of the residuals.
    fn robust_test(&self, pair: &Sample<'_>, sides: [&Side; 2]) -> Option<RobustTest> {
        // With weights, groups are the clusters of their test.
        if *pair.structure() == Structure::Independent
            || pair.weights().kind().is_some() && !pair.structure().is_ordered()
        {
            return None;
        }
        let count = (pair.rows() / (ROWS_A_SERIES * self.width)).clamp(1, MOST_SERIES);
        let features = self.covariates.features(count);
        let given = sides.iter().map(|side| &side.fitted).chain(&features);
        let given: Vec<Vec<f64>> = given.map(|values| widen(values)).collect();
        let values = sides.map(|side| widen(&side.values));
        let residuals = sides.map(|side| side.primary.view.leading_features());
        let fit = Conditional {
            columns: [pair.column(0), pair.column(1)],
            values: [&values[0], &values[1]],
            residuals: [&residuals[0], &residuals[1]],
            given: &Vec::from_iter(given.iter().map(Vec::as_slice)),
            is_explained: sides.iter().any(|side| side.is_explained),
        };
        fit.test(pair.structure())
    }
}

impl ConditionalTest for Conditioned {
    fn test(&self, pair: &Sample<'_>, keys: [Option<usize>; 2]) -> Result<Test, Error> {
        pair.require_variation(MIN_ROWS)?;
        let cells = {
            let mut fitted = self.fitted.lock().unwrap_or_else(PoisonError::into_inner);
            keys.map(|key| {
                key.map_or_else(Arc::default, |key| Arc::clone(fitted.entry(key).or_default()))
            })
        };
        let fit = |side: usize| {
            let column: &Column<'_> = pair.column(side);
            cells[side]
                .get_or_init(|| Side::new(&self.covariates, column))
                .as_ref()
                .map_err(Error::clone)
        };
        let (x, y) = if pair.rows() >= PARALLEL_ROWS {
            rayon::join(|| fit(0), || fit(1))
        } else {
            (fit(0), fit(1))
        };
        let sides = [x?, y?];
        let products = Products::new(sides, pair.weights());
        let p_value = products.p_value();
        let has_categories = pair.columns().any(Column::is_categorical);
        let mut test =
            score::describe(&products, has_categories, p_value).tested(p_value, Null::Formula);
        let (weights, structure) = (pair.weights(), pair.structure());
        let of_weights = weights.need_sandwich(structure).then(|| {
            let [x, y] = sides.map(|side| {
                FeatureRows::of_features(&side.primary.view.features, side.primary.basis.is_nominal)
            });
            let terms =
                (weights.total().round() as usize).saturating_sub(products.primary.ladder.rows);
            weighted::test([&x, &y], weights, structure.codes(), terms)
        });
        // So far it counts only the rows that the fits leave free.
        test.n = weights.total().round() as usize;
        let test = test.weighted(weights, of_weights, Sign::Unsigned);
        Ok(test.allowing(self.robust_test(pair, sides), Sign::Unsigned))
    }

    fn forget(&mut self) {
        self.fitted = Mutex::default();
    }
}
