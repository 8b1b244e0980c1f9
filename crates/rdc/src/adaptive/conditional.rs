//! What columns add to others: the ladder of two sets of features, once a third is projected out of
//! both.

use depmeter_cca::Factor;
use depmeter_measure::{ConditionalTest, Error, Gain, Sample};
use ndarray::{Array2, Axis, s};

use super::joint::{MAX_PRODUCTS, subsets};
use super::ladder::Ladder;
use super::null::Level;
use super::span::{NEW_SHARE, combine};
use super::terms::{self, Binned, Term};
use super::{AdaptiveRdc, MIN_ROWS, columns};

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
pub struct Model {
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
    let mut levels = Level::empty(&basis.kept, levels.iter().map(Vec::len));
    Level::add_rows(&mut levels, features.view(), rows);
    Level::drop_fragile(&mut levels, rows);
    Dense { features, levels }
}

/// The features of one column, in levels that end at the given degrees.
fn singles(binned: &[Binned<'_>], column: usize, degrees: &[usize]) -> Vec<Vec<Term>> {
    let ranges = degrees.iter().scan(0, |done, &top| Some(std::mem::replace(done, top) + 1..=top));
    ranges
        .map(|range| {
            range
                .flat_map(|degree| binned[column].basis.of_degree(degree))
                .map(|index| vec![(column, index)])
                .collect()
        })
        .collect()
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
        let binned = Binned::owned(target);
        Ok(Self {
            target: orthonormal(&binned, &singles(&binned, 0, degrees), &accounted),
            given,
            accounted,
        })
    }

    fn gain(&self, columns: &[Binned<'_>], levels: &[Vec<Term>]) -> Gain {
        let new = orthonormal(columns, levels, &self.accounted);
        let n = self.accounted.ncols();
        let (x, y) = (&new.features, &self.target.features);
        // What is left of the target may be noisier where the new features are large.
        let variances = (self.accounted.nrows() > 0).then(|| (x * x).dot(&(y * y).t()) / n as f64);
        gain(
            &Ladder {
                correlations: x.dot(&y.t()) / n as f64,
                levels: [&new.levels, &self.target.levels],
                rows: n - self.accounted.nrows(),
                variances,
            },
            n,
        )
    }
}

fn gain(ladder: &Ladder<'_>, rows: usize) -> Gain {
    let mut test = ladder.test();
    test.n = rows;
    Gain { test, share: ladder.share(), statistic: ladder.standout() }
}

impl ConditionalTest for AdaptiveRdc {
    type Model = Model;

    fn model(&self, given: Option<&Sample<'_>>, target: &Sample<'_>) -> Result<Model, Error> {
        given.map_or(Ok(()), |given| given.join(target).map(drop))?;
        let given = given.map_or_else(Vec::new, Binned::owned);
        let bases: Vec<_> = given.iter().map(|column| &*column.basis).collect();
        let terms = terms::by_degree(&bases, terms::budget(target.rows())).concat();
        Model::new(given, terms, target, &TARGET_DEGREES)
    }

    /// The candidate's own features, and its products with the given columns.
    fn gain(&self, model: &Model, candidate: &Sample<'_>) -> Result<Gain, Error> {
        let (expected, found) = (model.accounted.ncols(), candidate.rows());
        if found != expected {
            return Err(Error::UnequalLengths {
                column: candidate.column(0).name().to_owned(),
                expected,
                found,
            });
        }
        candidate.require_one_column()?.require_variation(MIN_ROWS)?;
        let columns = [&model.given[..], &Binned::owned(candidate)].concat();
        let own = model.given.len();
        let products: Vec<_> = (0..own)
            .map(|other| terms::products(&columns, &[other, own], MAX_PRODUCTS / own))
            .collect();
        let of_degree = |index: usize| {
            products.iter().filter_map(|levels| levels.get(index)).flatten().cloned().collect()
        };
        let mut levels = singles(&columns, own, &[1, 2, 4, 8, 16, 32]);
        levels.insert(3, of_degree(0));
        levels.insert(5, of_degree(1));
        let room = terms::budget(found - model.accounted.nrows());
        let fitting = levels
            .iter()
            .scan(0, |count, level| {
                Some(std::mem::replace(count, *count + level.len()) + level.len())
            })
            .take_while(|&count| count <= room)
            .count();
        Ok(model.gain(&columns, &levels[..fitting.max(1)]))
    }

    /// The products of all others, once each alone and the products of fewer are accounted for.
    fn interaction(&self, others: &Sample<'_>, target: &Sample<'_>) -> Result<Gain, Error> {
        let both = others.join(target.require_one_column()?)?;
        let rows = target.rows();
        let width = others.width();
        both.require_variation(MIN_ROWS)?;
        if width == 1 {
            let bases = super::bases(&both);
            return Ok(gain(
                &columns::ladder(
                    (&bases[0], both.column(0).ranking().order()),
                    (&bases[1], both.column(1).ranking().order()),
                    rows,
                ),
                rows,
            ));
        }
        let (given, limit) = (Binned::owned(others), terms::budget(rows));
        let alone = (0..width).flat_map(|column| {
            singles(&given, column, &[ACCOUNTED_DEGREE.min(limit / width).max(1)])
        });
        let fewer = (2..width)
            .flat_map(|size| subsets(width, size))
            .flat_map(|subset| terms::products(&given, &subset, limit));
        let (terms, levels) = (
            alone.chain(fewer).flatten().collect(),
            terms::products(&given, &(0..width).collect::<Vec<_>>(), limit),
        );
        let model = Model::new(given, terms, target, &TARGET_DEGREES[..2])?;
        Ok(model.gain(&model.given, &levels))
    }
}
