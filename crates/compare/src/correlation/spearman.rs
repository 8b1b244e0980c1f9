//! Spearman's rho.

use depmeter_copula::{Ranking, tie_term};
use depmeter_measure::{Abilities, Error, Null, PairMeasure, Report, Sample, Side, Test};
use depmeter_simd::vectorize;

use super::interval::{inflation_of_ranks, spearman_noise, with_interval};
use super::moments::Moments;
use super::partial::Coefficient;
use super::student_test;

/// The 9! arrangements take a few milliseconds to count.
const MAX_EXACT_ROWS: usize = 9;

/// Spearman's correlation: how close two columns are to rising or falling together, from −1 to 1.
///
/// It is Pearson's correlation of the average ranks, summed in exact integers. Infinities are
/// ordinary values.
///
/// **Cost.** One ranking a column, then O(n).
///
/// **P-value.** Two-sided: exact up to 9 rows, with or without ties, and Student's t beyond. Where
/// both columns are nearly all one value, [`test`](PairMeasure::test) permutes instead.
///
/// **Interval.** Bonett and Wright's, widened where the rows show clearly more variance.
///
/// **Errors.** Besides those of [`PairMeasure::score`]: several columns a side.
///
/// ```
/// use depmeter_compare::{PairMeasure, Spearman};
///
/// let test = Spearman.test(&[1.0, 2.0, 3.0, 4.0], &[0.0, -1.0, -100.0, f64::NEG_INFINITY])?;
/// assert_eq!((test.score, test.p_value), (-1.0, 2.0 / 24.0));
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Spearman;

const COEFFICIENT: Coefficient = Coefficient {
    values: |column| Ok(column.weights().mid_ranks(column.ranking())),
    noise: spearman_noise,
};

impl PairMeasure for Spearman {
    type Summary = Moments;

    fn is_symmetric(&self) -> bool {
        true
    }

    fn work(&self, rows: f64, _columns: f64) -> f64 {
        10.0 * rows
    }

    fn is_signed(&self) -> bool {
        true
    }

    fn abilities(&self) -> Abilities<'_> {
        Abilities { takes_weights: true, given: Some(&COEFFICIENT), ..Abilities::default() }
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<Moments, Error> {
        side.require_one_column()?.require_ranks(2)?;
        Ok(Moments::of_ranks(side.column(0).ranking()))
    }

    fn compare(&self, x: Side<'_, Moments>, y: Side<'_, Moments>) -> Result<f64, Error> {
        if let Some(test) = COEFFICIENT.if_weighted(x, y)? {
            return Ok(test.score);
        }
        Ok(rho(x.ranking(), y.ranking()))
    }

    fn describe(&self, x: Side<'_, Moments>, y: Side<'_, Moments>) -> Result<Report, Error> {
        if let Some(test) = COEFFICIENT.if_weighted(x, y)? {
            return Ok(test.untested());
        }
        let rho = self.compare(x, y)?;
        let inflation = inflation_of_ranks([x, y], rho);
        Ok(with_interval(rho, x.rows(), inflation * spearman_noise(rho), x.rows() as f64 - 3.0))
    }

    fn closed_form_test(
        &self,
        x: Side<'_, Moments>,
        y: Side<'_, Moments>,
    ) -> Result<Option<Test>, Error> {
        if let Some(test) = COEFFICIENT.if_weighted(x, y)? {
            return Ok(Some(test));
        }
        let (score, rows) = (self.describe(x, y)?, x.rows());
        if rows <= MAX_EXACT_ROWS {
            return Ok(Some(score.tested(exact_p_value(x.ranking(), y.ranking()), Null::Exact)));
        }
        Ok(x.summary.is_near_normal_with(*y.summary, rows).then(|| student_test(score)))
    }
}

pub(super) fn rho(x: &Ranking, y: &Ranking) -> f64 {
    let product = centred_product(x.doubled_ranks(), y.doubled_ranks());
    (product as f64 / (centred_squares(x) * centred_squares(y)).sqrt()).clamp(-1.0, 1.0)
}

/// Σ (x − x̄)(y − ȳ) for doubled ranks, whose mean is n + 1.
fn centred_product(x: &[u32], y: &[u32]) -> i128 {
    let rows = x.len() as i64;
    let centred = |rank: u32| i64::from((rank as i32).wrapping_sub(rows as i32 + 1));
    // A product is below n², so this many fit 64 bits.
    let block = (i64::MAX / (rows * rows)) as usize;
    let mut total = 0;
    vectorize!(_ => for (x, y) in x.chunks(block).zip(y.chunks(block)) {
        let products = x.iter().zip(y).map(|(&x, &y)| centred(x).wrapping_mul(centred(y)));
        total += i128::from(products.fold(0, i64::wrapping_add));
    });
    total
}

fn centred_squares(ranking: &Ranking) -> f64 {
    let lost: u128 = ranking.ties().iter().map(|tie| tie_term(tie.len())).sum();
    ((tie_term(ranking.len()) - lost) / 3) as f64
}

fn exact_p_value(x: &Ranking, y: &Ranking) -> f64 {
    /// The arrangements of `y` that take `partial` to at least `observed`, on either side of 0.
    fn count(x: &[i32], y: &mut [i32], partial: i32, observed: i32) -> u32 {
        let Some((&first, rest)) = x.split_first() else {
            return u32::from(partial.abs() >= observed);
        };
        let choices = (0..y.len()).map(|choice| {
            y.swap(0, choice);
            let partial = partial + first * y[0];
            let found = count(rest, &mut y[1..], partial, observed);
            y.swap(0, choice);
            found
        });
        choices.sum()
    }
    let rows = x.len() as i32;
    let centred = |ranking: &Ranking| {
        ranking.doubled_ranks().iter().map(|&rank| rank as i32 - rows - 1).collect::<Vec<_>>()
    };
    let observed = centred_product(x.doubled_ranks(), y.doubled_ranks()).abs() as i32;
    f64::from(count(&centred(x), &mut centred(y), 0, observed))
        / f64::from((1..=rows).product::<i32>())
}
