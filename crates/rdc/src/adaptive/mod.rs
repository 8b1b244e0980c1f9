//! The adaptive estimator.

mod conditional;
mod curve;
mod flag;
mod gamma;
mod group;
mod influence;
mod interaction;
mod joint;
mod ladder;
mod null;
mod p_value;
mod pair;
mod pattern;
mod share;
mod spans;
mod strength;
mod tile;

use std::borrow::Cow;

use depmeter_features::adaptive::{Binned, Ordered, Span};
use depmeter_measure::{
    Abilities, AsSample, Column, Conditional, ConditionalTest, Error, PairMeasure, Report, Sample,
    Shortcuts, Side, Test, Tile, with_sides,
};

pub use joint::JointAdaptiveRdc;
use pair::{Pair, Rows, Single, Variable};
use spans::Spans;

/// With fewer rows there are too few arrangements for a curve to describe.
const MIN_ROWS: usize = 10;

/// The most columns on a side, counting each category as one.
const MAX_FEATURES: u64 = 2000;

/// The adaptive RDC: how strongly the bulk of the rows ties x to y. It is 0 or near it for
/// independent data, 1 where one side determines the other, and |ρ| for normal data. It has no
/// settings and no seed, and increasing maps of a column do not change it.
///
/// Like [`Rdc`](crate::Rdc) it correlates features of the ranks, but at every resolution from 1 to
/// 32 features a side. The score is the root of the largest of three shares, each less chance:
///
/// - of one side's **level** (its first feature, or its categories) that the other explains;
/// - of its **spread** (its second feature);
/// - a finer **pattern**: a squared canonical correlation, discounted if few rows carry it.
///
/// A share counts in full at p ≤ 0.005, and not at all at p ≥ 0.2. The [`Test`] also has an
/// interval, a shape and the two shares of the levels.
///
/// A side may be numbers, with any ties, or any number of categories, or a group of such columns. A
/// group's features include products of its columns' features, for which it pools the categories
/// beyond the 255 commonest. Infinities are ordinary values, and NaN is an error.
///
/// **Cost.** One ranking a column, then one pass for two single columns. A group with k features
/// takes O(n·k²), where k is at most 256 unless it has more columns, up to 2,000.
///
/// **P-value.** Always in closed form, and accurate or conservative far into the tail, for sparse
/// data too. It combines the resolutions, so it is not a function of the score.
///
/// **Errors.** Besides those of [`PairMeasure::score`]: fewer than 10 rows, or groups with as many
/// columns as rows.
///
/// ```
/// use depmeter_rdc::{AdaptiveRdc, PairMeasure};
///
/// let x: Vec<f64> = (0..1000).map(f64::from).collect();
/// let fast_wave: Vec<f64> = x.iter().map(|x| (x / 20.0).sin()).collect();
/// let test = AdaptiveRdc.test(&x, &fast_wave)?;
/// assert!(test.score > 0.97 && test.p_value < 1e-50);
/// # Ok::<(), depmeter_rdc::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AdaptiveRdc;

/// Everything that [`AdaptiveRdc::fit`] finds.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct AdaptiveFit {
    /// The score and its p-value.
    pub test: Test,
    /// The number of features of x in its transform. 1 means monotone, and k allows k − 1 turns.
    pub resolution_x: usize,
    /// Likewise for y.
    pub resolution_y: usize,
    /// f(x) for each row, with mean 0 and mean square 1. Its sign is chosen so that it does not
    /// fall with the first column of x.
    pub transform_x: Vec<f64>,
    /// g(y) for each row, scaled likewise. No other functions at this resolution correlate more
    /// than f(x) and g(y).
    pub transform_y: Vec<f64>,
}

/// The features of one side.
#[derive(Clone, Debug)]
pub struct Features {
    variables: Vec<Variable>,
    /// Absent for a single column.
    group: Option<Span>,
}

impl Features {
    fn of_columns(sample: &Sample<'_>) -> Self {
        if sample.width() > 1 {
            // This ranks them in parallel.
            sample.rankings();
        }
        let variables = sample
            .columns()
            .map(|column| Variable::new(Rows::All(column), column.is_categorical()));
        Self { variables: variables.collect(), group: None }
    }

    fn single<'s>(&'s self, sample: &'s Sample<'_>, index: usize) -> Single<'s> {
        let column = sample.column(index);
        Single {
            variable: &self.variables[index],
            rows: Rows::All(column),
            is_categorical: column.is_categorical(),
        }
    }

    fn binned(&self, sample: &Sample<'_>) -> Vec<Binned<'_>> {
        let columns = self.variables.iter().zip(sample.rankings());
        columns
            .map(|(variable, ranking)| Binned::new(variable.basis(ranking.into()), ranking.order()))
            .collect()
    }

    fn span(&self, columns: &[Binned<'_>]) -> Cow<'_, Span> {
        match &self.group {
            Some(span) => Cow::Borrowed(span),
            None => Cow::Owned(Span::of_column(0, &columns[0].basis, usize::MAX)),
        }
    }
}

/// Both sides as a pair, unless one has several columns.
fn pair<'s>(x: Side<'s, Features>, y: Side<'s, Features>) -> Option<Pair<'s>> {
    let is_pair = x.sample.width() == 1 && y.sample.width() == 1;
    is_pair.then(|| Pair::new([x, y].map(|side| side.summary.single(side.sample, 0)), x.rows()))
}

fn test(x: Side<'_, Features>, y: Side<'_, Features>) -> Result<Test, Error> {
    let Some(pair) = pair(x, y) else { return group::test([x, y]) };
    Ok(pair.test().weighted(x.sample.weights()))
}

/// The directions of the best block, or where none clears chance those of the first.
fn directions(spans: &Spans<'_>) -> Result<[Vec<f64>; 2], Error> {
    if let Some(pattern) = spans.pattern(0.0) {
        return Ok(pattern.directions);
    }
    let Some(first) = spans.ladder.blocks.first() else { return Ok(Default::default()) };
    let block = spans.correlations.slice(ndarray::s![..first.x.count, ..first.y.count]);
    let svd = depmeter_cca::svd::decompose(block)?;
    Ok([svd.left, svd.right].map(|vectors| vectors.column(0).to_vec()))
}

impl AdaptiveRdc {
    /// The form that scores a set of columns together.
    pub fn jointly(self) -> JointAdaptiveRdc {
        JointAdaptiveRdc
    }

    /// The test, with the resolution at which the dependence shows and the transforms that show it.
    ///
    /// # Errors
    ///
    /// As [`PairMeasure::score`].
    ///
    /// ```
    /// let x: Vec<f64> = (-200..=200).map(f64::from).collect();
    /// let y: Vec<f64> = x.iter().map(|x| x.abs() + 60.0 * (x * x * x).sin()).collect();
    /// let fit = depmeter_rdc::AdaptiveRdc.fit(&x, &y)?;
    /// // x must be folded about its middle.
    /// assert!(fit.resolution_x > 1 && fit.transform_x[10] * fit.transform_x[390] > 0.0);
    /// # Ok::<(), depmeter_rdc::Error>(())
    /// ```
    pub fn fit(
        &self,
        x: &(impl AsSample + ?Sized),
        y: &(impl AsSample + ?Sized),
    ) -> Result<AdaptiveFit, Error> {
        with_sides(self, x, y, |x, y| {
            x.sample.require_no_weights("a fit of the transforms")?;
            let test = test(x, y)?;
            group::with_spans([x, y], |spans| {
                let directions = directions(spans)?;
                let mut transforms =
                    [0, 1].map(|side| spans.sides[side].transform(&directions[side]));
                crate::orient(&mut transforms, x.ranking());
                let [transform_x, transform_y] = transforms;
                let [resolution_x, resolution_y] = directions.map(|direction| direction.len());
                Ok(AdaptiveFit { test, resolution_x, resolution_y, transform_x, transform_y })
            })?
        })
    }
}

impl PairMeasure for AdaptiveRdc {
    type Summary = Features;

    fn is_symmetric(&self) -> bool {
        true
    }

    fn work(&self, rows: f64, columns: f64) -> f64 {
        if columns > 2.0 {
            rows * (30.0 * columns * columns + (2.0 * rows).min(7000.0))
        } else {
            60.0 * rows.min(1e3) + 5.0 * rows
        }
    }

    fn abilities(&self) -> Abilities<'_> {
        Abilities {
            takes_weights: true,
            shares_null: false,
            sets: Some(&JointAdaptiveRdc),
            given: Some(self),
            interactions: Some(self),
            shortcuts: Some(self),
        }
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<Features, Error> {
        Error::check_cost("columns", MAX_FEATURES, side.width())?;
        side.require_variation(MIN_ROWS)?;
        let features = Features::of_columns(side);
        if side.width() == 1 {
            return Ok(features);
        }
        side.require_no_weights("a side of several columns")?;
        let columns = features.binned(side);
        let first_terms = columns.iter().map(|column| column.basis.of_degree(1).len()).sum();
        Error::check_cost("columns and categories", MAX_FEATURES, first_terms)?;
        let group = Some(Span::of_group(&columns));
        Ok(Features { group, ..features })
    }

    fn compare(&self, x: Side<'_, Features>, y: Side<'_, Features>) -> Result<f64, Error> {
        match pair(x, y) {
            Some(pair) => Ok(pair.score(pair.ladder.p_value())),
            None => Ok(group::test([x, y])?.score),
        }
    }

    fn describe(&self, x: Side<'_, Features>, y: Side<'_, Features>) -> Result<Report, Error> {
        test(x, y).map(Test::untested)
    }

    fn closed_form_test(
        &self,
        x: Side<'_, Features>,
        y: Side<'_, Features>,
    ) -> Result<Option<Test>, Error> {
        test(x, y).map(Some)
    }

    fn statistic(&self, x: Side<'_, Features>, y: Side<'_, Features>) -> Result<f64, Error> {
        match pair(x, y) {
            Some(pair) => Ok(pair.ladder.largest_statistic()),
            None => group::with_spans([x, y], |spans| spans.ladder.largest_statistic()),
        }
    }
}

impl Conditional for AdaptiveRdc {
    fn test_pair(&self, pair: &Sample<'_>, given: &Sample<'_>) -> Result<Test, Error> {
        self.condition(given)?.test(pair, [None; 2])
    }

    fn condition(&self, given: &Sample<'_>) -> Result<Box<dyn ConditionalTest>, Error> {
        Ok(Box::new(conditional::Conditioned::new(given)?))
    }
}

impl Shortcuts for AdaptiveRdc {
    fn tile(&self, columns: &[&Column<'_>]) -> Option<Box<dyn Tile>> {
        tile::new(columns)
    }

    fn test_kept_rows(&self, x: &Column<'_>, y: &Column<'_>, keep: &[bool]) -> Option<Test> {
        let [x_sorted, y_sorted] = [x, y].map(|column| column.ranking().kept(keep));
        let variable = |sorted: Ordered<'_>, column: &Column<'_>| {
            (sorted.order.len() >= MIN_ROWS && sorted.distinct() > 1)
                .then(|| Variable::new(Rows::Kept(sorted), column.is_categorical()))
        };
        let x_variable = variable((&x_sorted).into(), x)?;
        // A variable depends on the ties alone, so columns without any share one.
        let is_shared = x_sorted.ties == y_sorted.ties && x.is_categorical() == y.is_categorical();
        let y_variable = if is_shared {
            Cow::Borrowed(&x_variable)
        } else {
            Cow::Owned(variable((&y_sorted).into(), y)?)
        };
        let x = Single {
            variable: &x_variable,
            rows: Rows::Kept((&x_sorted).into()),
            is_categorical: x.is_categorical(),
        };
        let y = Single {
            variable: &y_variable,
            rows: Rows::Kept((&y_sorted).into()),
            is_categorical: y.is_categorical(),
        };
        Some(Pair::new([x, y], keep.len()).test())
    }
}
