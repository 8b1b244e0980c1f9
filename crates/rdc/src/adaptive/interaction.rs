//! What columns tell only together: the test of their products against what no additive fit explains of a target.
//!
//! A sum need not look like one on the scale in which the target was recorded, as with the logarithm of a product. So
//! the products must show both on that scale and on the one where the additive fit is best.

use std::borrow::Cow;

use depmeter_features::adaptive::terms::{self, Term};
use depmeter_features::adaptive::{Basis, Binned};
use depmeter_inference::{Prepared, Residuals, RowDesign};
use depmeter_measure::{Column, Error, Gain, InteractionTest, Null, Sample, Test};
use depmeter_regress::nuisance::{Additive, own_values};
use depmeter_regress::vectors::{Vector, narrow, widen};
use itertools::Itertools;

use super::conditional::{CrossProducts, Spread, View};
use super::ladder::Ladder;
use super::strength::credit;
use super::{AdaptiveRdc, MIN_ROWS};

/// Rarer categories are pooled. Each product of theirs would rest on a row or two.
const MAX_CATEGORIES: usize = 16;

/// The features of each column's own curve, and the rows that each needs.
const CURVE_FEATURES: usize = 12;
const ROWS_A_FEATURE: usize = 8;

/// Above this p-value on the target's own scale, no other is tried.
const WORTH_RESCALING: f64 = 0.2;

fn values(columns: &[Binned<'_>], terms: &[Term]) -> Vec<Vector> {
    let mut values = vec![0.0; columns[0].bins.len()];
    let of_term = |term: &Term| {
        terms::fill(columns, std::slice::from_ref(term), 0..values.len(), &mut values);
        narrow(&values)
    };
    terms.iter().map(of_term).collect()
}

fn binned(sample: &Sample<'_>) -> Vec<Binned<'static>> {
    let binned = |column: &Column<'_>| {
        let basis = Basis::with_categories(
            column.ranking().into(),
            if column.is_categorical() { MAX_CATEGORIES } else { 0 },
        );
        Binned::new(Cow::Owned(basis), column.ranking().order())
    };
    sample.columns().map(binned).collect()
}

/// The first features of one column: those of its slope, or all its categories.
fn first_terms(columns: &[Binned<'_>], column: usize) -> Vec<Term> {
    terms::singles(column, 0..columns[column].basis.count_up_to(1))
}

/// Each column alone, and the products of fewer than all.
fn simpler_terms(others: &Sample<'_>, columns: &[Binned<'_>], limit: usize) -> Vec<Vector> {
    let (width, mut simpler) = (columns.len(), Vec::new());
    let count = (others.rows() / (ROWS_A_FEATURE * width)).clamp(2, CURVE_FEATURES);
    for (place, column) in others.columns().enumerate() {
        simpler.extend(match column.is_categorical() {
            true => values(columns, &first_terms(columns, place)),
            false => Additive::curve(column, count),
        });
    }
    for subset in (2..width).flat_map(|size| (0..width).combinations(size)) {
        simpler.extend(values(columns, &terms::products(columns, &subset, limit).concat()));
    }
    simpler
}

/// The largest share of the target's features that is explained, less chance.
fn share(ladder: &Ladder<'_>) -> f64 {
    let mut share = 0.0_f64;
    for block in &ladder.blocks {
        let excess = block.statistic - block.cells() - block.cells().sqrt();
        share = share.max(excess / (ladder.rows * block.y.count) as f64);
    }
    share
}

/// The p-value that the target's rows allow, if they are related. `terms` are the first product and the target's
/// values as they were before the fit, and `given` the first features of the other columns.
fn related_p_value(
    sides: [&View; 2],
    terms: [&[f32]; 2],
    given: &[Vector],
    target: &Sample<'_>,
) -> Result<f64, Error> {
    let design = RowDesign::new(target.structure(), target.rows());
    let product = Column::floats("product", widen(terms[0]))?;
    let columns = [&product, target.column(0)];
    let [x, y] = [0, 1].map(|side| {
        let (column, features, values) = (columns[side], &sides[side].features[..], terms[side]);
        let is_nominal = column.is_categorical();
        Prepared::of_residuals(
            Residuals {
                column,
                features,
                is_nominal,
                values,
                given,
                terms: sides[side].terms(target.weights()),
            },
            &design,
        )
    });
    Ok(design.test([&x, &y], None, &[]).p_value)
}

/// The test of some products against some residuals, as if the rows were independent.
fn plain_gain(products: &View, left: &View, target: &Sample<'_>) -> Gain {
    let ladder = CrossProducts::new([products, left], [usize::MAX; 2], target.weights()).ladder;
    let test = Test::new(share(&ladder).sqrt(), ladder.p_value(), target.rows(), Null::Formula);
    Gain { test, statistic: ladder.largest_statistic() }
}

impl InteractionTest for AdaptiveRdc {
    fn interaction(&self, others: &Sample<'_>, target: &Sample<'_>) -> Result<Gain, Error> {
        others.require_several_columns()?;
        others.join(target.require_one_column()?)?.require_variation(MIN_ROWS)?;
        let (rows, columns, own) = (target.rows(), binned(others), target.column(0));
        let limit = terms::budget(rows);
        let additive = Additive::new(simpler_terms(others, &columns, limit), rows);
        let regression = &additive.regression;
        target.require_variation(regression.sums().predictors().len() + MIN_ROWS)?;

        let all: Vec<usize> = (0..columns.len()).collect();
        let levels = terms::products(&columns, &all, limit);
        let ends =
            Vec::from_iter((1..=levels.len()).map(|end| levels[..end].iter().map(Vec::len).sum()));
        let of_products = levels.concat();
        let products = View::new(regression, values(&columns, &of_products), &ends, Spread::Uneven);
        let view = |residuals| View::new(regression, residuals, &[usize::MAX], Spread::Uneven);
        let left = view(additive.on_own_scale(own));
        let mut gain = plain_gain(&products, &left, target);
        if gain.test.p_value <= WORTH_RESCALING
            && let Some(residuals) = additive.on_best_scale(own)
        {
            let rescaled = plain_gain(&products, &view(residuals), target);
            if rescaled.test.p_value > gain.test.p_value {
                gain = rescaled;
            }
        }

        if !target.structure().are_plain()
            && !products.features.is_empty()
            && !left.features.is_empty()
        {
            let firsts = Vec::from_iter(all.iter().flat_map(|&place| first_terms(&columns, place)));
            let (given, product) = (values(&columns, &firsts), values(&columns, &of_products[..1]));
            let terms = [&product[0][..], &own_values(own)];
            let related = related_p_value([&products, &left], terms, &given, target)?;
            gain.test.p_value = gain.test.p_value.max(related);
        }
        gain.test.score *= credit(gain.test.p_value).sqrt();
        Ok(gain)
    }
}
