//! The adaptive estimator.

mod conditional;
mod joint;
mod ladder;
mod null;

use std::borrow::Cow;

use depmeter_features::adaptive::{Basis, Binned, Ordered, Span, terms};
use depmeter_measure::{
    AsSample, Column, ConditionalTest, Error, JointMeasure, PairMeasure, Sample, Side, Test,
    with_sides,
};

pub use joint::JointAdaptiveRdc;
use ladder::Ladder;

/// With fewer rows there are too few arrangements for a curve to describe.
const MIN_ROWS: usize = 10;

/// The most columns on a side, counting each category as one.
const MAX_FEATURES: u64 = 2000;

/// The adaptive RDC: the highest correlation between functions of x and of y, less what chance
/// would give. It is 0 or near it for independent data, 1 where one side determines the other, and
/// |ρ| for normal data. It has no settings and no seed, and increasing maps of a column do not
/// change it.
///
/// Like [`Rdc`](crate::Rdc) it finds the canonical correlation of features of the ranks, but it
/// does so at every resolution from 1 to 32 features a side. With r the correlation at one
/// resolution and e the r² that chance reaches there, the score is the largest √((r² − e)/(1 − e)),
/// or 0.
///
/// A side may be numbers, with any ties, or categories, or a group of such columns. A group's
/// features include products of its columns' features. Categories that occur once are pooled, as
/// are those beyond the 255 commonest. Infinities are ordinary values, and NaN is an error.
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
    /// The number of features of x behind the score. 1 means monotone, and k allows k − 1 turns.
    pub resolution_x: usize,
    /// Likewise for y.
    pub resolution_y: usize,
    /// f(x) for each row, with mean 0 and mean square 1. Its sign is chosen so that it does not
    /// fall with the first column of x.
    pub transform_x: Vec<f64>,
    /// g(y) for each row, scaled likewise. Its correlation with f(x) is the score before chance is
    /// taken off.
    pub transform_y: Vec<f64>,
}

/// The features of one side.
#[derive(Clone, Debug)]
pub struct Features {
    bases: Vec<Basis>,
    /// Absent for a single column.
    group: Option<Span>,
}

impl Features {
    fn span(&self) -> Cow<'_, Span> {
        self.group.as_ref().map_or_else(
            || Cow::Owned(Span::of_column(0, &self.bases[0], usize::MAX)),
            Cow::Borrowed,
        )
    }
}

fn bases(sample: &Sample<'_>) -> Vec<Basis> {
    sample
        .rankings()
        .into_iter()
        .zip(sample.columns())
        .map(|(ranking, column)| Basis::new(ranking.into(), column.is_categorical()))
        .collect()
}

fn binned<'b>(bases: &'b [Basis], sample: &Sample<'_>) -> Vec<Binned<'b>> {
    let columns = bases.iter().zip(sample.rankings());
    columns.map(|(basis, ranking)| Binned::new(Cow::Borrowed(basis), ranking.order())).collect()
}

impl AdaptiveRdc {
    /// The form that scores a set of columns together.
    pub fn jointly(self) -> JointAdaptiveRdc {
        JointAdaptiveRdc
    }

    /// The numbers of features of x and of y behind the score, as in [`AdaptiveFit`].
    ///
    /// # Errors
    ///
    /// As [`PairMeasure::score`].
    pub fn resolution(
        &self,
        x: &(impl AsSample + ?Sized),
        y: &(impl AsSample + ?Sized),
    ) -> Result<[usize; 2], Error> {
        with_sides(self, x, y, |x, y| with_ladder(x, y, |ladder| ladder.peak().counts))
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
            let (test, [f, g]) = with_ladder(x, y, |ladder| {
                ladder.directions(ladder.peak().counts).map(|found| (ladder.test(), found))
            })??;
            let mut transforms = [(x, &f), (y, &g)].map(|(side, direction)| {
                side.summary.span().transform(&binned(&side.summary.bases, side.sample), direction)
            });
            crate::orient(&mut transforms, x.ranking());
            let [transform_x, transform_y] = transforms;
            Ok(AdaptiveFit {
                test,
                resolution_x: f.len(),
                resolution_y: g.len(),
                transform_x,
                transform_y,
            })
        })
    }
}

fn with_ladder<R>(
    x: Side<'_, Features>,
    y: Side<'_, Features>,
    work: impl FnOnce(&Ladder<'_>) -> R,
) -> Result<R, Error> {
    if let ([x_basis], [y_basis]) = (&x.summary.bases[..], &y.summary.bases[..]) {
        let (x, y) = (x_basis.over(x.ranking().order()), y_basis.over(y.ranking().order()));
        return Ok(work(&Ladder::of_columns(x, y, x.order.len())));
    }
    let [x_span, y_span] = [x, y].map(|side| side.summary.span());
    let [x_columns, y_columns] = [x, y].map(|side| binned(&side.summary.bases, side.sample));
    Ok(work(&Ladder::of_spans(&x_span, &x_columns, &y_span, &y_columns)?))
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

    fn of_sets(&self) -> Option<&dyn JointMeasure> {
        Some(&JointAdaptiveRdc)
    }

    fn conditional(&self) -> Option<&dyn ConditionalTest> {
        Some(self)
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<Features, Error> {
        Error::check_cost("columns", MAX_FEATURES, side.width())?;
        side.require_variation(MIN_ROWS)?;
        let bases = bases(side);
        Error::check_cost(
            "columns and categories",
            MAX_FEATURES,
            bases.iter().map(|basis| basis.of_degree(1).len()).sum(),
        )?;
        let levels =
            || terms::by_degree(&bases.iter().collect::<Vec<_>>(), terms::budget(side.rows()));
        let group = (bases.len() > 1).then(|| Span::new(&binned(&bases, side), &levels()));
        Ok(Features { bases, group })
    }

    fn compare(&self, x: Side<'_, Features>, y: Side<'_, Features>) -> Result<f64, Error> {
        with_ladder(x, y, |ladder| ladder.peak().score)
    }

    fn closed_form_test(
        &self,
        x: Side<'_, Features>,
        y: Side<'_, Features>,
    ) -> Result<Option<Test>, Error> {
        with_ladder(x, y, |ladder| Some(ladder.test()))
    }

    fn statistic(&self, x: Side<'_, Features>, y: Side<'_, Features>) -> Result<f64, Error> {
        with_ladder(x, y, |ladder| ladder.largest_statistic())
    }

    fn test_kept_rows(&self, x: &Column<'_>, y: &Column<'_>, keep: &[bool]) -> Option<Test> {
        let [x_sorted, y_sorted] = [x, y].map(|column| column.ranking().kept(keep));
        let basis = |sorted: Ordered<'_>, column: &Column<'_>| {
            (sorted.order.len() >= MIN_ROWS && sorted.distinct() > 1)
                .then(|| Basis::new(sorted, column.is_categorical()))
        };
        let x_basis = basis((&x_sorted).into(), x)?;
        // A basis depends on the ties alone, so columns without any share one.
        let is_shared = x_sorted.ties == y_sorted.ties && x.is_categorical() == y.is_categorical();
        let y_basis = if is_shared {
            Cow::Borrowed(&x_basis)
        } else {
            Cow::Owned(basis((&y_sorted).into(), y)?)
        };
        let (x, y) = (x_basis.over(&x_sorted.order), y_basis.over(&y_sorted.order));
        Some(Ladder::of_columns(x, y, keep.len()).test())
    }
}
