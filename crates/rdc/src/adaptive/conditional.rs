//! What columns add to others: the ladder of two sets of features, once a third is projected out of
//! both.

use std::borrow::Cow;

use depmeter_cca::Factor;
use depmeter_features::adaptive::terms::{self, Term};
use depmeter_features::adaptive::{Basis, Binned, Level, NEW_SHARE, combine};
use depmeter_measure::{ConditionalModel, ConditionalTest, Error, Gain, Null, Sample, Test};
use itertools::Itertools;
use ndarray::{Array2, Axis, s};

use super::joint::MAX_PRODUCTS;
use super::ladder::{Ladder, cumulative};
use super::pair::Pair;
use super::strength::credit;
use super::{AdaptiveRdc, Features, MIN_ROWS};

/// Finer features of a target add little to a prediction, and are hard to account for.
const TARGET_DEGREES: [usize; 3] = [1, 2, 4];

/// The degree up to which each column alone is accounted for before its products are tested.
const ACCOUNTED_DEGREE: usize = 8;

/// Orthonormal features, one after another, with their levels.
#[derive(Debug)]
struct Dense {
    features: Array2<f64>,
    levels: Vec<Level>,
}

/// A target, less what the features of the given columns explain.
#[derive(Debug)]
struct Model {
    given: Vec<Binned<'static>>,
    accounted: Array2<f64>,
    target: Dense,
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

impl Model {
    fn new(
        given: Vec<Binned<'static>>,
        terms: Vec<Term>,
        target: &Sample<'_>,
        degrees: &[usize],
    ) -> Result<Self, Error> {
        let rows = target.rows();
        let accounted = orthonormal(&given, &[terms], &Array2::zeros((0, rows))).features;
        target.require_one_column()?.require_variation(accounted.nrows() + MIN_ROWS)?;
        let binned = binned(target);
        Ok(Self {
            target: orthonormal(&binned, &singles(&binned, 0, degrees), &accounted),
            given,
            accounted,
        })
    }

    fn gain_of(&self, columns: &[Binned<'_>], levels: &[Vec<Term>]) -> Gain {
        let new = orthonormal(columns, levels, &self.accounted);
        let n = self.accounted.ncols();
        let (x, y) = (&new.features, &self.target.features);
        // What is left of the target may be noisier where the new features are large.
        let variances = cumulative((x * x).dot(&(y * y).t()) / n as f64);
        let squares = cumulative((x.dot(&y.t()) / n as f64).pow2());
        let levels = [&new.levels[..], &self.target.levels];
        let ladder = Ladder::of_squares(levels, n - self.accounted.nrows(), |[a, b]| {
            let inflation = variances[[a - 1, b - 1]] / (a * b) as f64;
            squares[[a - 1, b - 1]]
                / if self.accounted.nrows() > 0 { inflation.max(1.0) } else { 1.0 }
        });
        gain(&ladder, n)
    }
}

fn gain(ladder: &Ladder<'_>, rows: usize) -> Gain {
    // The largest share of the target's features that is explained, less chance.
    let mut share = 0.0_f64;
    for block in &ladder.blocks {
        let excess = block.statistic - block.cells() - block.cells().sqrt();
        share = share.max(excess / (ladder.rows * block.y.count) as f64);
    }
    let p_value = ladder.p_value();
    let test = Test::new((share * credit(p_value)).sqrt(), p_value, rows, Null::Formula);
    Gain { test, share, statistic: ladder.largest_statistic() }
}

impl ConditionalModel for Model {
    /// The candidate's own features, and its products with the given columns.
    fn gain(&self, candidate: &Sample<'_>) -> Result<Gain, Error> {
        let (expected, found) = (self.accounted.ncols(), candidate.rows());
        if found != expected {
            let column = candidate.column(0).name().to_owned();
            return Err(Error::UnequalLengths { column, expected, found });
        }
        candidate.require_one_column()?.require_variation(MIN_ROWS)?;
        let columns = [&self.given[..], &binned(candidate)].concat();
        let own = self.given.len();
        let products: Vec<_> = (0..own)
            .map(|other| terms::products(&columns, &[other, own], MAX_PRODUCTS / own))
            .collect();
        let of_degree = |index: usize| {
            products.iter().filter_map(|levels| levels.get(index)).flatten().cloned().collect()
        };
        let mut levels = singles(&columns, own, &[1, 2, 4, 8, 16, 32]);
        levels.insert(3, of_degree(0));
        levels.insert(5, of_degree(1));
        let budget = terms::budget(found - self.accounted.nrows());
        while levels.len() > 1 && levels.iter().map(Vec::len).sum::<usize>() > budget {
            levels.pop();
        }
        Ok(self.gain_of(&columns, &levels))
    }
}

impl ConditionalTest for AdaptiveRdc {
    fn model(
        &self,
        given: Option<&Sample<'_>>,
        target: &Sample<'_>,
    ) -> Result<Box<dyn ConditionalModel>, Error> {
        given.map_or(Ok(()), |given| given.join(target).map(drop))?;
        let given = given.map_or_else(Vec::new, binned);
        let bases: Vec<_> = given.iter().map(|column| &*column.basis).collect();
        let terms = terms::by_degree(&bases, terms::budget(target.rows())).concat();
        Ok(Box::new(Model::new(given, terms, target, &TARGET_DEGREES)?))
    }

    /// The products of all others, once each alone and the products of fewer are accounted for.
    fn interaction(&self, others: &Sample<'_>, target: &Sample<'_>) -> Result<Gain, Error> {
        let both = others.join(target.require_one_column()?)?;
        let rows = target.rows();
        let width = others.width();
        both.require_variation(MIN_ROWS)?;
        if width == 1 {
            let features = Features::of_columns(&both);
            let pair = Pair::new([0, 1].map(|side| features.single(&both, side)), rows);
            return Ok(Gain { test: pair.test(), ..gain(&pair.ladder, rows) });
        }
        let (given, limit) = (binned(others), terms::budget(rows));
        let alone = (0..width).flat_map(|column| {
            singles(&given, column, &[ACCOUNTED_DEGREE.min(limit / width).max(1)])
        });
        let fewer = (2..width)
            .flat_map(|size| (0..width).combinations(size))
            .flat_map(|subset| terms::products(&given, &subset, limit));
        let (terms, levels) = (
            alone.chain(fewer).flatten().collect(),
            terms::products(&given, &(0..width).collect::<Vec<_>>(), limit),
        );
        let model = Model::new(given, terms, target, &TARGET_DEGREES[..2])?;
        Ok(model.gain_of(&model.given, &levels))
    }
}
