//! What one score can hide: a repeated pair of values, a reversal within units, telling gaps, and columns
//! that add up to a constant. Each check is cheap unless it finds something.

use std::ops::Range;
use std::sync::OnceLock;

use depmeter_measure::{
    Autocorrelation, Error, Frame, PairMeasure, Query, Series, Significance, Tester, Weights,
};
use depmeter_regress::LeastSquares;
use depmeter_regress::nuisance::{Strata, standard};
use depmeter_regress::vectors::{Vector, dot, gram, narrow, product};
use depmeter_sample::FEW_VALUES;
use itertools::iproduct;

/// A repeated pair is sought in columns with more than `FEW_VALUES` values, among the `COMMON_VALUES` commonest of them
/// and the two extremes, each with at least `REPEATS` rows.
const COMMON_VALUES: usize = 2;
const REPEATS: usize = 5;

/// In two columns of three or more categories, it is sought among this many of each.
const COMMON_CATEGORIES: usize = 6;

/// A repeated pair is suspect if having its one value correlates with having its other by `SUSPECT_PART` of the
/// score. It carries the link if less than `LEFT_PART` of the score is left without its rows.
const SUSPECT_PART: f64 = 0.6;
const LEFT_PART: f64 = 0.5;

/// A link runs the other way within units if its rank correlation there has this size, and this z.
const REVERSED_SIZE: f64 = 0.2;
const REVERSED_Z: f64 = 3.0;

/// The rows by which gaps and sums are screened.
const SCREENED_ROWS: usize = 256;

/// Gaps go with a column at this z in the screen, and with this score and p-value in its test.
const GAPS_Z: f64 = 4.0;
const GAPS_SCORE: f64 = 0.3;
const GAPS_LEVEL: f64 = 1e-3;

/// Sums are sought among `MAX_SUMMED` columns. Rounding may leave `ROUNDED_SHARE` of a column's variance,
/// and put a sum off by `ROUNDED_SUM` of itself.
const MAX_SUMMED: usize = 100;
const ROUNDED_SHARE: f64 = 1e-2;
const ROUNDED_SUM: f64 = 0.02;

/// The checks of one frame.
pub struct Hidden<'h> {
    frame: &'h Frame<'h>,
    /// The sorted positions of each column's commonest values.
    common: Vec<OnceLock<Vec<Range<usize>>>>,
    units: OnceLock<Option<Strata>>,
    /// Each column's ranks less the mean of their unit, and 0 in its gaps.
    within: Vec<OnceLock<Vector>>,
    places: Vec<OnceLock<Places>>,
}

/// One pair of values that carries a link.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RepeatedPair {
    /// The two values, or the codes of the two categories.
    pub values: [f64; 2],
    /// The rows that have both.
    pub rows: usize,
    /// The score of the other rows.
    pub score_without: f64,
}

/// Some columns whose sum is the same in every row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ConstantSum {
    /// Their indices.
    pub columns: Vec<usize>,
    /// The sum.
    pub total: f64,
}

impl<'h> Hidden<'h> {
    /// Nothing is computed until it is asked for.
    pub fn new(frame: &'h Frame<'h>) -> Self {
        let columns = || frame.series().iter();
        Self {
            frame,
            common: columns().map(|_| OnceLock::new()).collect(),
            units: OnceLock::new(),
            within: columns().map(|_| OnceLock::new()).collect(),
            places: columns().map(|_| OnceLock::new()).collect(),
        }
    }

    fn common(&self, column: usize) -> &[Range<usize>] {
        self.common[column].get_or_init(|| commonest(&self.frame.series()[column]))
    }

    /// Whether two columns both repeat a value often enough to have a [`repeated_pair`](Self::repeated_pair).
    pub fn may_repeat(&self, columns: [usize; 2]) -> bool {
        let [x, y] = columns.map(|column| &self.frame.series()[column]);
        x.is_categorical() == y.is_categorical()
            && columns.iter().all(|&column| !self.common(column).is_empty())
    }

    /// The pair of values without which two columns would lose most of this score.
    ///
    /// # Panics
    ///
    /// If an index is out of range, as do the other checks.
    pub fn repeated_pair(
        &self,
        measure: &impl PairMeasure,
        columns: [usize; 2],
        score: f64,
    ) -> Option<RepeatedPair> {
        let [x, y] = columns.map(|column| &self.frame.series()[column]);
        if !self.may_repeat(columns) {
            return None;
        }
        let [x_values, y_values] = columns.map(|column| self.common(column));
        let (x_ranking, y_ranks) = (x.column().ranking(), y.column().ranking().doubled_ranks());
        for (x_value, y_value) in iproduct!(x_values, y_values) {
            let y_rank = (y_value.start + y_value.end + 1) as u32;
            let has_both = |&row: &usize| y_ranks[row] == y_rank && x.has(row) && y.has(row);
            let rows = || {
                x_ranking.order()[x_value.clone()].iter().map(|&row| row as usize).filter(has_both)
            };
            let [both, of_x, of_y] = [rows().count(), x_value.len(), y_value.len()]
                .map(|count| count as f64 / x.rows() as f64);
            let phi = (both - of_x * of_y) / (of_x * (1.0 - of_x) * of_y * (1.0 - of_y)).sqrt();
            let Some(first) = rows().nth(REPEATS - 1).filter(|_| phi >= SUSPECT_PART * score.abs())
            else {
                continue;
            };

            let mut keep = self.frame.complete_rows(&columns).ok()?.unwrap_or(vec![true; x.rows()]);
            rows().for_each(|row| keep[row] = false);
            let [x_rest, y_rest] =
                self.frame.restricted(&columns, Some(&keep)).ok()?.split_at(1).ok()?;
            let score_without = measure.score(&x_rest, &y_rest).ok()?;
            let repeated = RepeatedPair {
                values: [x.number(first)?, y.number(first)?],
                rows: rows().count(),
                score_without,
            };
            if score_without.abs() < LEFT_PART * score.abs() {
                return Some(repeated);
            }
        }
        None
    }

    /// The rank correlation of two columns within the frame's units, if it clearly runs against this sign.
    pub fn reversal(&self, columns: [usize; 2], sign: f64) -> Option<f64> {
        let (codes, weights) = (self.frame.structure().units()?, self.frame.filled().weights());
        let series = columns.map(|column| &self.frame.series()[column]);
        if series.iter().any(|series| series.autocorrelation() == Autocorrelation::None) {
            return None;
        }
        let units = self
            .units
            .get_or_init(|| {
                Some(Strata::new(weights, [&depmeter_copula::Ranking::new(codes).ok()?]))
            })
            .as_ref()?;
        let [x, y] = [0, 1]
            .map(|side| self.within[columns[side]].get_or_init(|| within(series[side], units)));
        let weighted = [x, y].map(|values| weights.weigh(values));
        let correlation =
            dot(&weighted[0], y) / (dot(&weighted[0], x) * dot(&weighted[1], y)).sqrt();
        if correlation.is_nan() || correlation * sign > -REVERSED_SIZE {
            return None;
        }
        // Each unit is one replicate.
        let sums = Vec::from_iter(
            units
                .means(&product(x, y))
                .iter()
                .zip(&units.sizes)
                .map(|(&mean, size)| f64::from(mean) * size),
        );
        let (count, total) = (sums.len() as f64, sums.iter().sum::<f64>());
        let spread = |(sum, size): (&f64, &f64)| (sum - total * size / weights.total()).powi(2);
        let variance =
            sums.iter().zip(&units.sizes).map(spread).sum::<f64>() * count / (count - 1.0).max(1.0);
        (total.abs() >= REVERSED_Z * variance.sqrt()).then_some(correlation)
    }

    /// The column that the gaps of this one go with most clearly, among the first `count`.
    ///
    /// # Errors
    ///
    /// On cancellation.
    pub fn partner_of_gaps(
        &self,
        measure: &impl PairMeasure,
        column: usize,
        count: usize,
    ) -> Result<Option<usize>, Error> {
        let all = self.frame.series();
        let (series, rows) = (&all[column], self.frame.rows());
        let are_gaps_few = 2 * series.count() > rows;
        let fewer: Vec<usize> =
            (0..rows).filter(|&row| series.has_gaps() && series.has(row) != are_gaps_few).collect();
        let (screened, rest) = (evenly(&fewer), 1.0 - fewer.len() as f64 / rows as f64);
        let others = (0..count).filter(|&other| other != column && screened.len() >= REPEATS);
        let best = others
            .map(|other| (other, self.departure(other, &screened) / rest.sqrt()))
            .max_by(|a, b| a.1.total_cmp(&b.1));
        let Some(((other, _), gaps)) = best.filter(|&(_, z)| z >= GAPS_Z).zip(series.gaps()) else {
            return Ok(None);
        };
        let pair =
            Frame::new([gaps, all[other].clone()])?.structured(self.frame.structure().clone())?;
        let report = Error::split(
            Tester::new(measure, &pair, Significance::Formula)?.answer(Query::Among(&[0, 1])),
        )?;
        let tells = report.is_ok_and(|report| {
            report.score.abs() >= GAPS_SCORE
                && report.p_value.is_some_and(|p_value| p_value <= GAPS_LEVEL)
        });
        Ok(tells.then_some(other))
    }

    /// The larger z of two tests that some rows are a random sample of a column: of the mean of their ranks, and
    /// of their distance from the middle. Both are cautious with ties.
    fn departure(&self, column: usize, rows: &[usize]) -> f64 {
        let series = &self.frame.series()[column];
        let (own, all) =
            (Places::of(series, rows), self.places[column].get_or_init(|| Places::of_all(series)));
        let z = |own_sum: f64, sum: f64| {
            let usual = sum / all.count.max(1.0);
            let variance = all.squares / all.count.max(1.0) - usual * usual;
            (own_sum / own.count.max(1.0) - usual).abs() * (own.count / variance.max(1e-3)).sqrt()
        };
        z(own.sum, all.sum).max(z(own.distances, all.distances))
    }

    /// The sets among the first `count` columns that add up to a constant, as shares do.
    pub fn constant_sums(&self, count: usize) -> Vec<ConstantSum> {
        let all = self.frame.series();
        let is_summable = |series: &Series<'_>| {
            series.labels().is_empty()
                && !series.is_categorical()
                && !series.is_time()
                && 10 * series.count() >= 9 * series.rows()
        };
        let columns: Vec<usize> =
            (0..count).filter(|&column| is_summable(&all[column])).take(MAX_SUMMED).collect();
        let mut rows = Vec::from_iter(
            (0..self.frame.rows()).step_by(self.frame.rows().div_ceil(SCREENED_ROWS)),
        );
        rows.retain(|&row| {
            columns.iter().all(|&column| all[column].number(row).is_some_and(f64::is_finite))
        });
        if rows.len() < columns.len() + REPEATS {
            return Vec::new();
        }
        let (weights, mut spreads, mut vectors) =
            (Weights::equal(rows.len()), Vec::new(), Vec::new());
        for &column in &columns {
            let values: Vec<f64> = rows.iter().filter_map(|&row| all[column].number(row)).collect();
            let scaled = standard(values.clone(), &weights);
            spreads.push(
                values.iter().zip(&scaled).map(|(value, scaled)| value * scaled).sum::<f64>()
                    / rows.len() as f64,
            );
            vectors.push(narrow(&scaled));
        }
        let (mut fit, mut sums) = (LeastSquares::default(), Vec::new());
        for products in gram(&vectors, &weights) {
            let last = fit.enter(&products);
            if fit.left(last) > ROUNDED_SHARE * fit.squares(last) {
                fit.include(last);
                continue;
            }
            // In the columns' own units, each part of a sum has the slope −1 and any other 0.
            let slopes = fit.predictors().iter().zip(fit.coefficients(last));
            let parts = slopes.filter(|&(&part, slope)| {
                (slope * spreads[last] / spreads[part] + 1.0).abs() < 0.5
            });
            sums.extend(self.constant_sum(
                parts.map(|(&part, _)| columns[part]).chain([columns[last]]).collect(),
            ));
        }
        sums
    }

    /// If the sum of these columns holds in nearly all rows, and is far steadier than any of them.
    fn constant_sum(&self, columns: Vec<usize>) -> Option<ConstantSum> {
        let parts =
            |row: usize| columns.iter().map(move |&column| self.frame.series()[column].number(row));
        let mut sums: Vec<f64> =
            (0..self.frame.rows()).filter_map(|row| parts(row).sum()).collect();
        let middle = sums.len().checked_sub(1).filter(|_| columns.len() > 1)? / 2;
        let total = *sums.select_nth_unstable_by(middle, f64::total_cmp).1;
        let ranges = columns
            .iter()
            .filter_map(|&column| self.frame.series()[column].range_between(f64::MIN, f64::MAX));
        let widest = ranges.map(|[low, high]| high - low).fold(0.0, f64::max);
        let slack = ROUNDED_SUM
            * if total == 0.0 { widest * ROUNDED_SUM } else { total.abs().min(2.0 * widest) };
        let misses = sums.iter().filter(|&&sum| (sum - total).abs() > slack).count();
        (100 * misses <= sums.len()).then_some(ConstantSum { columns, total })
    }
}

/// The sorted positions of the commonest values, in a column that has many.
fn commonest(series: &Series<'_>) -> Vec<Range<usize>> {
    let ranking = series.column().ranking();
    if ranking.distinct() <= if series.is_categorical() { 2 } else { FEW_VALUES } {
        return Vec::new();
    }
    let ties = ranking.ties().iter().map(|tie| tie.start as usize..tie.end as usize);
    let has_value = |tie: &Range<usize>, times: usize| {
        let rows = ranking.order()[tie.clone()].iter();
        rows.filter(|&&row| series.has(row as usize)).nth(times - 1).is_some()
    };
    let mut ties: Vec<Range<usize>> = ties.filter(|tie| has_value(tie, REPEATS)).collect();
    ties.sort_by_key(|tie| std::cmp::Reverse(tie.len()));
    if series.is_categorical() || ties.len() <= COMMON_VALUES {
        ties.truncate(COMMON_CATEGORIES);
        return ties;
    }
    // A filler such as 0 lies apart from the real values, of which many may be commoner.
    let filled = || ranking.groups().filter(|value| has_value(value, 1));
    let extremes = [filled().next(), filled().last()];
    let rarer = ties.split_off(COMMON_VALUES);
    ties.extend(rarer.into_iter().filter(|tie| extremes.contains(&Some(tie.clone()))));
    ties
}

fn within(series: &Series<'_>, units: &Strata) -> Vector {
    let Ok(own) = series.complete() else { return vec![0.0; series.rows()] };
    let ranks = crate::products::spread(series, narrow(&own.column(0).ranking().copula()), 0.0);
    let present: Vector = (0..series.rows()).map(|row| f32::from(series.has(row))).collect();
    let (means, shares) = (units.means_by_row(&ranks), units.means_by_row(&present));
    // What is left of a column that is constant within units is rounding.
    let left = |row: usize| {
        Some(ranks[row] - means[row] / shares[row])
            .filter(|left| series.has(row) && left.abs() > 1e-6)
    };
    (0..series.rows()).map(|row| left(row).unwrap_or(0.0)).collect()
}

fn evenly(rows: &[usize]) -> Vec<usize> {
    rows.iter().step_by(rows.len().div_ceil(SCREENED_ROWS).max(1)).copied().collect()
}

/// Where some rows with a value lie in a column's order, from −1 to 1.
#[derive(Default)]
struct Places {
    count: f64,
    sum: f64,
    /// That of their distances from the middle.
    distances: f64,
    squares: f64,
}

impl Places {
    fn of(series: &Series<'_>, rows: &[usize]) -> Self {
        let (ranks, mut places) = (series.column().ranking().doubled_ranks(), Self::default());
        let step = 1.0 / ranks.len() as f64;
        for &row in rows.iter().filter(|&&row| series.has(row)) {
            let place = f64::from(ranks[row]) * step - 1.0;
            places.count += 1.0;
            places.sum += place;
            places.distances += place.abs();
            places.squares += place * place;
        }
        places
    }

    /// Those of some rows at even steps of the order, which therefore stand for all.
    fn of_all(series: &Series<'_>) -> Self {
        let order = series.column().ranking().order();
        let step = order.len().div_ceil(SCREENED_ROWS);
        Self::of(
            series,
            &Vec::from_iter(order[step / 2..].iter().step_by(step).map(|&row| row as usize)),
        )
    }
}
