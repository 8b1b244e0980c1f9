//! One tested column, once the given ones are accounted for.

use std::sync::OnceLock;

use depmeter_copula::Ranking;
use depmeter_features::adaptive::{Basis, Ordered};
use depmeter_inference::Prepared;
use depmeter_measure::{Column, Error, Weights};
use depmeter_regress::nuisance::{Covariates, LocationScale, fitted_categories, normal_scores};
use depmeter_regress::vectors::{Vector, narrow, product};

use super::view::{Spread, View};

/// The numbers of features at which a column with an order is looked at.
const LADDER: [usize; 6] = [1, 2, 4, 8, 16, 32];

/// A discrete column that the given ones explain keeps this many. The means of finer features are too
/// hard to fit.
const DISCRETE_FEATURES: usize = 4;

/// Features times rows. It lowers the resolution of very long columns, down to the least.
const MAX_VALUES: usize = 32_000_000;
const LEAST_FEATURES: usize = 8;

/// The plain pair's features of some ranks, less what the given columns explain.
pub(super) struct Ranked {
    pub(super) view: View,
    pub(super) basis: Basis,
    pub(super) ranking: Ranking,
}

/// All have their rows in the table's order.
pub(super) struct Side {
    /// Of its standardised residuals, or of the column itself where it has none.
    pub(super) primary: Ranked,
    /// Of the column itself, if those are not the primary ones. The other side may follow it, and not its
    /// residuals.
    pub(super) own: Option<Ranked>,
    /// The primary normal scores, and their products with each effect modifier. Categories have none.
    pub(super) scores: View,
    /// Its values or its categories, as a textbook regression takes them.
    pub(super) line: View,
    pub(super) is_discrete: bool,
    pub(super) values: Vector,
    pub(super) fitted: Vector,
    pub(super) is_explained: bool,
    /// For the test of related rows.
    pub(super) prepared: OnceLock<Prepared>,
}

impl Side {
    pub(super) fn new(covariates: &Covariates, column: &Column<'_>) -> Result<Self, Error> {
        let determined = || Error::Determined { column: column.name().to_owned() };
        let mut fit = LocationScale::new(covariates, column);
        if fit.is_determined {
            return Err(determined());
        }
        let ranking = fit.residuals.as_ref().unwrap_or(&fit.own).clone();
        let basis = Basis::new(
            Ordered::from(&ranking).weighted(fit.regression.weights().values()),
            column.is_categorical(),
        );
        let most = (MAX_VALUES / column.rows()).max(LEAST_FEATURES);
        let is_coarse = !basis.is_nominal && fit.is_explained && fit.residuals.is_none();
        let features = basis.of_rows(&ranking, if is_coarse { DISCRETE_FEATURES } else { most });
        let terms = if basis.is_nominal { features.clone() } else { vec![fit.raw.clone()] };
        let line = View::new(&fit.regression, terms, &[usize::MAX], Spread::Uneven)
            .reordered(|vector| fit.restored(vector));
        if fit.residuals.is_none() {
            let fitted = if basis.is_nominal {
                fitted_categories(&basis.bins.sizes)
            } else {
                DISCRETE_FEATURES
            };
            fit.account_for(features.iter().take(fitted).cloned().collect());
        }

        let scores = if basis.is_nominal {
            View::default()
        } else {
            modified_scores(covariates, &fit, &ranking)
        };
        let mut primary = Ranked::new(&fit, basis, &ranking, features);
        if primary.view.features.is_empty() {
            return Err(determined());
        }
        let is_smooth = primary.basis.levels[0].is_smooth;
        primary.view.levels.iter_mut().for_each(|level| level.is_smooth = is_smooth);
        let own = fit.residuals.is_some().then(|| {
            let basis = Basis::new(
                Ordered::from(&fit.own).weighted(fit.regression.weights().values()),
                false,
            );
            let features = basis.of_rows(&fit.own, most);
            Ranked::new(&fit, basis, &fit.own, features)
        });
        let (values, fitted) = (fit.restored(&fit.values), fit.restored(&fit.fitted));
        Ok(Self {
            primary,
            own,
            scores,
            line,
            is_discrete: fit.is_discrete,
            values,
            fitted,
            is_explained: fit.is_explained,
            prepared: OnceLock::new(),
        })
    }
}

impl Ranked {
    pub(super) fn ordered<'r>(&'r self, weights: &'r Weights) -> Ordered<'r> {
        Ordered::from(&self.ranking).weighted(weights.values())
    }

    fn new(fit: &LocationScale, basis: Basis, ranking: &Ranking, features: Vec<Vector>) -> Self {
        let ends = if basis.is_nominal { &[usize::MAX][..] } else { &LADDER };
        let spread = if fit.residuals.is_none() && fit.is_explained {
            Spread::Discrete
        } else {
            Spread::Uneven
        };
        let view = View::new(&fit.regression, features, ends, spread)
            .reordered(|vector| fit.restored(vector));
        Self { view, basis, ranking: fit.restored_ranking(ranking) }
    }
}

fn modified_scores(covariates: &Covariates, fit: &LocationScale, ranking: &Ranking) -> View {
    let mut features =
        fit.regression.residuals(vec![narrow(&normal_scores(ranking, fit.regression.weights()))]);
    for modifier in covariates.modifiers() {
        features.push(product(&features[0], &modifier));
    }
    let spread = if fit.is_uneven { Spread::Uneven } else { Spread::Even };
    View::new(&fit.regression, features, &[1, usize::MAX], spread)
        .reordered(|vector| fit.restored(vector))
}
