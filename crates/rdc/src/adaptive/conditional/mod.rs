//! Does x depend on y, once given columns are accounted for?
//!
//! It is the test of a plain pair, on features less what the given columns explain of them. Each column
//! is fitted by itself. What the two fits miss then enters the test only as a product, as in the
//! generalised covariance measure (Shah and Peters, 2020).
//!
//! 1. `depmeter_regress` fits each column's mean and spread.
//! 2. [`side`] makes its features, and takes the fit's terms out of them.
//! 3. [`products`] tests their correlations on the plain pair's ladder, and the straight link as a regression would.
//! 4. [`score`] scores them by the plain pair's rules.

mod products;
mod score;
mod side;
mod view;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use depmeter_inference::{Prepared, Residuals, RobustTest, RowDesign};
use depmeter_measure::{Column, ConditionalTest, Error, Null, PARALLEL_ROWS, Sample, Sign, Test};
use depmeter_regress::nuisance::Covariates;

use super::MIN_ROWS;
pub(super) use products::CrossProducts;
use products::Products;
use side::Side;
pub(super) use view::{Spread, View};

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
    /// Whether their rows are independent, and the design of those.
    are_independent: bool,
    design: OnceLock<RowDesign>,
    fitted: Mutex<HashMap<usize, Arc<Fitted>>>,
}

impl Conditioned {
    pub(super) fn new(given: &Sample<'_>) -> Result<Self, Error> {
        Error::check_limit("given columns", MAX_GIVEN, given.width() as u64, "give fewer")?;
        given.require_rows(MIN_ROWS + ROWS_A_COLUMN * given.width())?;
        Ok(Self {
            covariates: Covariates::new(given)?,
            width: given.width(),
            are_independent: given.structure().are_independent(),
            design: OnceLock::new(),
            fitted: Mutex::default(),
        })
    }

    /// What rows that are not plain say of the residuals.
    fn robust_test(&self, pair: &Sample<'_>, products: &Products<'_>) -> Option<RobustTest> {
        let rows = Some(pair.structure()).filter(|rows| !rows.are_plain())?;
        let (own_design, own_cells) = (OnceLock::new(), [OnceLock::new(), OnceLock::new()]);
        // A pair that ignores the structure of the rows is left with their weights.
        let (design, cells) = match rows.are_independent() == self.are_independent {
            true => (&self.design, products.sides.map(|side| &side.prepared)),
            false => (&own_design, own_cells.each_ref()),
        };
        let design = design.get_or_init(|| RowDesign::new(rows, pair.rows()));
        let prepare = |side: &Side, column: &Column<'_>| {
            let count = (pair.rows() / (ROWS_A_SERIES * self.width)).clamp(1, MOST_SERIES);
            let mut given = self.covariates.features(count);
            // The fit is one more series. In a short one it follows the column's own steps.
            let has_room = pair.rows() >= 2 * ROWS_A_SERIES;
            given.extend((side.is_explained && has_room).then(|| side.fitted.clone()));
            let residuals = Residuals {
                column,
                features: &side.primary.view.features,
                is_nominal: side.primary.basis.is_nominal,
                values: &side.values,
                given: &given,
                terms: side.primary.view.terms(pair.weights()),
            };
            Prepared::of_residuals(residuals, design)
        };
        let prepared = [0, 1].map(|side| {
            cells[side].get_or_init(|| prepare(products.sides[side], pair.column(side)))
        });
        Some(products.robust_test(prepared, design))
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
        let products = Products::new([x?, y?], pair.weights());
        let p_value = products.p_value();
        let has_categories = pair.columns().any(Column::is_categorical);
        let mut test =
            score::describe(&products, has_categories, p_value).tested(p_value, Null::Formula);
        // So far it counts only the rows that the fits leave free.
        test.n = pair.weights().total().round() as usize;
        Ok(test
            .weighted(pair.weights())
            .allowing(self.robust_test(pair, &products), Sign::Unsigned))
    }

    fn forget(&mut self) {
        self.fitted = Mutex::default();
    }
}
