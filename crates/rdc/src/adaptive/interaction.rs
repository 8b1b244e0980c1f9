//! What columns tell only together: the ladder of their products and a target, once all simpler
//! terms are projected out of both.

use std::borrow::Cow;

use depmeter_cca::Factor;
use depmeter_features::adaptive::terms::{self, Term};
use depmeter_features::adaptive::{Basis, Binned, Level, NEW_SHARE, combine};
use depmeter_measure::related::Fitted;
use depmeter_measure::{Column, Error, Gain, InteractionTest, Null, Sample, Structure, Test};
use itertools::Itertools;
use ndarray::{Array2, Axis, s};

use super::ladder::{Ladder, cumulative};
use super::strength::credit;
use super::{AdaptiveRdc, MIN_ROWS};

/// Finer features of a target add little to a prediction, and are hard to account for.
const TARGET_DEGREES: [usize; 2] = [1, 2];

/// The degree up to which each column alone is accounted for before its products are tested.
const ACCOUNTED_DEGREE: usize = 8;

/// Orthonormal features, one after another, with their levels.
#[derive(Debug)]
struct Dense {
    features: Array2<f64>,
    levels: Vec<Level>,
}

/// The terms of each level that are new beside `accounted` and the levels before.
fn orthonormal(columns: &[Binned<'_>], levels: &[Vec<Term>], accounted: &Array2<f64>) -> Dense {
    let (rows, terms) = (accounted.ncols(), levels.concat());
    let mut values = Array2::zeros((terms.len(), rows));
    if terms.is_empty() {
        return Dense { features: values, levels: Vec::new() };
    }
    terms::fill(
        columns,
        &terms,
        0..rows,
        values.as_slice_mut().expect("a fresh array is contiguous"),
    );
    let squares = values.map_axis(Axis(1), |term| term.dot(&term));
    values -= &combine((values.dot(&accounted.t()) / rows as f64).view(), accounted);
    for (mut term, before) in values.rows_mut().into_iter().zip(squares) {
        term -= term.sum() / rows as f64;
        term *= f64::from(term.dot(&term) > NEW_SHARE * NEW_SHARE * before);
    }
    let Ok(factor) = Factor::accumulate(rows, terms.len(), |rows, block| {
        for (target, term) in block.chunks_exact_mut(rows.len()).zip(values.rows()) {
            ndarray::aview_mut1(target).assign(&term.slice(s![rows.clone()]));
        }
        Ok::<_, std::convert::Infallible>(())
    });
    let basis = depmeter_cca::Basis::new(factor.coordinates(), NEW_SHARE);
    let features = combine((basis.weights * (rows as f64).sqrt()).t(), &values);
    let mut levels = Level::of_batches(levels, &basis.kept);
    Level::add_rows(&mut levels, features.view(), rows);
    Level::drop_fragile(&mut levels, rows);
    Dense { features, levels }
}

fn binned(sample: &Sample<'_>) -> Vec<Binned<'static>> {
    let binned = |(ranking, column): (&depmeter_copula::Ranking, &depmeter_measure::Column<'_>)| {
        Binned::new(
            Cow::Owned(Basis::new(ranking.into(), column.is_categorical())),
            ranking.order(),
        )
    };
    sample.rankings().into_iter().zip(sample.columns()).map(binned).collect()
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

/// The p-value that related rows allow, where they have memory.
fn related_p_value(sides: [&Dense; 2], structure: &Structure) -> Option<f64> {
    if *structure == Structure::Independent {
        return None;
    }
    let [x, y] = sides.map(|side| Vec::from_iter(side.features.outer_iter().map(|f| f.to_vec())));
    let values = [&x.first()?[..], y.first()?];
    let [Ok(first), Ok(second)] = values.map(|values| Column::floats("", values)) else {
        return None;
    };
    let fit = Fitted { columns: [&first, &second], values, remainders: [&x, &y], given: &[] };
    Some(fit.verdict(structure)?.p_value)
}

impl InteractionTest for AdaptiveRdc {
    fn interaction(&self, others: &Sample<'_>, target: &Sample<'_>) -> Result<Gain, Error> {
        others.require_several_columns()?;
        others.join(target.require_one_column()?)?.require_variation(MIN_ROWS)?;
        let (rows, columns, own) = (target.rows(), binned(others), binned(target));
        let limit = terms::budget(rows);
        let simpler = [simpler_terms(&columns, limit)];
        let accounted = orthonormal(&columns, &simpler, &Array2::zeros((0, rows))).features;
        target.require_variation(accounted.nrows() + MIN_ROWS)?;

        let all: Vec<usize> = (0..columns.len()).collect();
        let products = orthonormal(&columns, &terms::products(&columns, &all, limit), &accounted);
        let left = orthonormal(&own, &singles(&own, 0, &TARGET_DEGREES), &accounted);
        let (x, y) = (&products.features, &left.features);
        // What is left of the target may be noisier where the products are large.
        let variances = cumulative((x * x).dot(&(y * y).t()) / rows as f64);
        let squares = cumulative((x.dot(&y.t()) / rows as f64).pow2());
        let levels = [&products.levels[..], &left.levels];
        let ladder = Ladder::of_squares(levels, rows - accounted.nrows(), |[a, b]| {
            let inflation = variances[[a - 1, b - 1]] / (a * b) as f64;
            squares[[a - 1, b - 1]] / inflation.max(1.0)
        });

        let related = related_p_value([&products, &left], target.structure());
        let p_value = ladder.p_value().max(related.unwrap_or(0.0));
        let score = (share(&ladder) * credit(p_value)).sqrt();
        let test = Test::new(score, p_value, rows, Null::Formula);
        Ok(Gain { test, statistic: ladder.largest_statistic() })
    }
}
