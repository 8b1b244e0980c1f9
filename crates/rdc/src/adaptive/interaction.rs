//! What columns tell only together: the ladder of their products and a target, once all simpler
//! terms are projected out of both.

use std::borrow::Cow;

use depmeter_features::adaptive::terms::{self, Term};
use depmeter_features::adaptive::{Basis, Binned};
use depmeter_inference::{Prepared, Residuals, RowDesign};
use depmeter_measure::{Column, Error, Gain, InteractionTest, Null, Sample, Test};
use depmeter_regress::Regression;
use depmeter_regress::vectors::{Vector, narrow, widen};
use itertools::Itertools;

use super::conditional::{CrossProducts, View};
use super::ladder::Ladder;
use super::strength::credit;
use super::{AdaptiveRdc, MIN_ROWS};

/// Finer features of a target add little to a prediction, and are hard to account for.
const TARGET_DEGREES: [usize; 2] = [1, 2];

/// Rarer categories are pooled. Each product of theirs would rest on a row or two.
const MAX_CATEGORIES: usize = 16;

/// The degree up to which each column alone is accounted for before its products are tested.
const ACCOUNTED_DEGREE: usize = 8;

fn values(columns: &[Binned<'_>], terms: &[Term]) -> Vec<Vector> {
    let mut values = vec![0.0; columns[0].bins.len()];
    let of_term = |term: &Term| {
        terms::fill(columns, std::slice::from_ref(term), 0..values.len(), &mut values);
        narrow(&values)
    };
    terms.iter().map(of_term).collect()
}

/// What a regression leaves of the terms of some levels.
fn view(regression: &Regression, columns: &[Binned<'_>], levels: &[Vec<Term>]) -> View {
    let ends =
        Vec::from_iter((1..=levels.len()).map(|end| levels[..end].iter().map(Vec::len).sum()));
    View::new(regression, values(columns, &levels.concat()), &ends, false)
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

/// The features of one column, in levels that end at the given degrees.
fn singles(binned: &[Binned<'_>], column: usize, degrees: &[usize]) -> Vec<Vec<Term>> {
    let ends = degrees.iter().map(|&degree| binned[column].basis.count_up_to(degree));
    let ranges = [0].into_iter().chain(ends).tuple_windows();
    ranges.map(|(start, end)| terms::singles(column, start..end)).collect()
}

/// Each column alone, and the products of fewer than all.
fn simpler_terms(columns: &[Binned<'_>], limit: usize) -> Vec<Term> {
    let (width, mut simpler) = (columns.len(), Vec::new());
    let degree = ACCOUNTED_DEGREE.min(limit / width).max(1);
    for column in 0..width {
        simpler.extend(singles(columns, column, &[degree]).concat());
    }
    for subset in (2..width).flat_map(|size| (0..width).combinations(size)) {
        simpler.extend(terms::products(columns, &subset, limit).concat());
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

/// The p-value that the target's rows allow, if they are related. `terms` are the first product and the target's first
/// feature as they were before the fit, and `given` the first features of the other columns.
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

impl InteractionTest for AdaptiveRdc {
    fn interaction(&self, others: &Sample<'_>, target: &Sample<'_>) -> Result<Gain, Error> {
        others.require_several_columns()?;
        others.join(target.require_one_column()?)?.require_variation(MIN_ROWS)?;
        let (rows, columns, own) = (target.rows(), binned(others), binned(target));
        let limit = terms::budget(rows);
        let mut regression = Regression::new(rows);
        regression.add(values(&columns, &simpler_terms(&columns, limit)));
        target.require_variation(regression.sums().predictors().len() + MIN_ROWS)?;

        let all: Vec<usize> = (0..columns.len()).collect();
        let (of_products, of_target) =
            (terms::products(&columns, &all, limit), singles(&own, 0, &TARGET_DEGREES));
        let products = view(&regression, &columns, &of_products);
        let left = view(&regression, &own, &of_target);
        let ladder =
            CrossProducts::new([&products, &left], [usize::MAX; 2], target.weights()).ladder;

        let mut p_value = ladder.p_value();
        if !target.structure().are_plain() && !ladder.blocks.is_empty() {
            let (product, level) = (
                values(&columns, &of_products.concat()[..1]),
                values(&own, &of_target.concat()[..1]),
            );
            let firsts = Vec::from_iter(
                all.iter().flat_map(|&column| singles(&columns, column, &[1]).concat()),
            );
            let given = values(&columns, &firsts);
            p_value = p_value.max(related_p_value(
                [&products, &left],
                [&product[0], &level[0]],
                &given,
                target,
            )?);
        }
        let score = (share(&ladder) * credit(p_value)).sqrt();
        let test = Test::new(score, p_value, rows, Null::Formula);
        Ok(Gain { test, statistic: ladder.largest_statistic() })
    }
}
