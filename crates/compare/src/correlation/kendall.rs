//! Kendall's tau-b.

use depmeter_copula::{Ranking, gather, invert, middle};
use depmeter_measure::{Error, Null, PairMeasure, Report, Sample, Side, Test};
use depmeter_simd::vectorize;
use depmeter_stattests::tails;

use super::interval::{inflation_of_ranks, with_interval};
use super::moments::Moments;
use super::spearman::rho;
use crate::prefix::PrefixCounts;

/// SciPy's limit, so that the two agree. 33! also just fits 128 bits.
const MAX_EXACT_ROWS: usize = 33;

/// A table of the rows by their two values is the faster way up to this many cells for each row.
const CELLS_A_ROW: u64 = 8;

/// Rows whose values are looked up before any is counted, so that the look-ups overlap.
const BLOCK: usize = 256;

/// Kendall's tau-b: how much more often two rows are ordered alike in both columns than oppositely,
/// from −1 to 1.
///
/// τ = (concordant − discordant) / √(pairs untied in x · pairs untied in y)
///
/// Infinities are ordinary values.
///
/// **Cost.** One ranking a column, then O(n log n), or O(n) for columns with few values.
///
/// **P-value.** Two-sided: exact up to 33 rows without ties, and otherwise normal with the variance
/// corrected for ties. Where both columns are nearly all one value,
/// [`test`](PairMeasure::test) permutes instead.
///
/// **Interval.** Fieller's, corrected for ties, and widened as that of [`Spearman`](crate::Spearman).
///
/// **Errors.** Besides those of [`PairMeasure::score`]: several columns a side.
///
/// ```
/// use depmeter_compare::{Kendall, PairMeasure};
///
/// // Five of the six pairs are concordant.
/// assert_eq!(Kendall.score(&[1.0, 2.0, 3.0, 4.0], &[1.0, 3.0, 2.0, 4.0])?, 4.0 / 6.0);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
///
/// Kendall, *The treatment of ties in ranking problems*, Biometrika 33, 1945.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Kendall;

impl PairMeasure for Kendall {
    type Summary = Moments;

    fn is_symmetric(&self) -> bool {
        true
    }

    fn work(&self, rows: f64, _columns: f64) -> f64 {
        25.0 * rows
    }

    fn is_signed(&self) -> bool {
        true
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<Moments, Error> {
        side.require_one_column()?.require_ranks(2)?;
        Ok(Moments::of_ranks(side.column(0).ranking()))
    }

    fn compare(&self, x: Side<'_, Moments>, y: Side<'_, Moments>) -> Result<f64, Error> {
        Ok(tau(surplus(x.ranking(), y.ranking()), x.ranking(), y.ranking()))
    }

    fn describe(&self, x: Side<'_, Moments>, y: Side<'_, Moments>) -> Result<Report, Error> {
        Ok(described(surplus(x.ranking(), y.ranking()), [x, y]))
    }

    fn closed_form_test(
        &self,
        x: Side<'_, Moments>,
        y: Side<'_, Moments>,
    ) -> Result<Option<Test>, Error> {
        if !x.summary.is_near_normal_with(*y.summary, x.rows()) {
            return Ok(None);
        }
        let sides = [x, y];
        let (rows, x, y) = (x.rows(), x.ranking(), y.ranking());
        let surplus = surplus(x, y);
        let (p_value, null) = if rows <= MAX_EXACT_ROWS && !x.has_ties() && !y.has_ties() {
            (exact_p_value(surplus, rows), Null::Exact)
        } else {
            (2.0 * tails::normal(surplus.abs() as f64 / variance(x, y).sqrt()), Null::Formula)
        };
        Ok(Some(described(surplus, sides).tested(p_value, null)))
    }
}

fn pairs(rows: usize) -> i64 {
    rows as i64 * (rows as i64 - 1) / 2
}

fn untied_pairs(ranking: &Ranking) -> i64 {
    pairs(ranking.len()) - ranking.ties().iter().map(|tie| pairs(tie.len())).sum::<i64>()
}

fn tau(surplus: i64, x: &Ranking, y: &Ranking) -> f64 {
    (surplus as f64 / (untied_pairs(x) as f64 * untied_pairs(y) as f64).sqrt()).clamp(-1.0, 1.0)
}

/// On Fisher's scale τ has about its null variance throughout: 0.437/(n − 4) without ties, by
/// Fieller, Hartley and Pearson (1957).
fn described(surplus: i64, sides: [Side<'_, Moments>; 2]) -> Report {
    let [x, y] = sides.map(|side| side.ranking());
    let (tau, n) = (tau(surplus, x, y), x.len() as f64);
    if x.len() <= 4 {
        return Report::new(tau, x.len());
    }
    let null_variance = variance(x, y) / (untied_pairs(x) as f64 * untied_pairs(y) as f64);
    // With few values τ is nearly Spearman's correlation, whose variance grows with it.
    let tied = 1.0 - untied_pairs(x).min(untied_pairs(y)) as f64 / pairs(x.len()) as f64;
    let inflation = inflation_of_ranks(sides, rho(x, y));
    with_interval(tau, x.len(), n * null_variance * (1.0 + tied * tau * tau) * inflation, n - 4.0)
}

/// Concordant less discordant pairs.
fn surplus(x: &Ranking, y: &Ranking) -> i64 {
    if x.distinct() as u64 * y.distinct() as u64 <= CELLS_A_ROW * x.len() as u64 {
        surplus_by_table(x, y)
    } else {
        surplus_by_inversions(x, y)
    }
}

/// Counts the rows of each two values, one value of x at a time.
fn surplus_by_table(x: &Ranking, y: &Ranking) -> i64 {
    // Each value's code is stored at its middle position.
    let mut codes = vec![0_u32; y.len()];
    y.groups().zip(0..).for_each(|(group, code)| codes[(group.start + group.end - 1) / 2] = code);
    let mut current = vec![0_u32; y.distinct()];
    let mut earlier = vec![0_u32; y.distinct()];
    let (mut surplus, mut block) = (0, [0; BLOCK]);
    for group in x.groups() {
        for rows in x.order()[group.clone()].chunks(BLOCK) {
            for (code, &row) in block.iter_mut().zip(rows) {
                *code = codes[middle(y.doubled_ranks()[row as usize])];
            }
            block[..rows.len()].iter().for_each(|&code| current[code as usize] += 1);
        }
        // Of the rows with a smaller x: those with a smaller y, less those with a larger one.
        let mut lead = -(group.start as i64);
        for (current, earlier) in current.iter_mut().zip(&mut earlier) {
            surplus += i64::from(*current) * (lead + i64::from(*earlier));
            lead += 2 * i64::from(*earlier);
            *earlier += std::mem::take(current);
        }
    }
    surplus
}

fn surplus_by_inversions(x: &Ranking, y: &Ranking) -> i64 {
    // Each column's ties are split by the other, so that only discordant pairs are inversions.
    let order = if x.has_ties() { &x.order_splitting_ties(y.order()) } else { x.order() };
    let mut keys = gather(y.doubled_ranks(), order);
    let mut tied_in_both = 0;
    if y.has_ties() {
        let ties = x.ties().iter().map(|tie| &keys[tie.start as usize..tie.end as usize]);
        tied_in_both = ties.flat_map(|tie| tie.chunk_by(u32::eq)).map(|run| pairs(run.len())).sum();
        keys = gather(&invert(&y.order_splitting_ties(order)), order);
    } else {
        keys.iter_mut().for_each(|key| *key = middle(*key) as u32);
    }
    let (mut seen, mut in_order) = (PrefixCounts::new(keys.len()), 0);
    vectorize!(_ => for &key in &keys {
        in_order += i64::from(seen.add(key as usize));
    });
    let all = pairs(keys.len());
    let untied_in_both = untied_pairs(x) + untied_pairs(y) - all + tied_in_both;
    untied_in_both - 2 * (all - in_order)
}

/// The variance of the surplus over all arrangements. This form has no cancelling terms:
/// Tₓ·Tᵧ / (9n(n − 1)(n − 2)) + Pₓ·Pᵧ / (2n(n − 1)), where P counts the ordered pairs, and T the
/// ordered triples, that are not all tied.
fn variance(x: &Ranking, y: &Ranking) -> f64 {
    let triples = |size: usize| size as u128 * (size as u128 - 1) * (size as u128 - 2);
    let untied = |ranking: &Ranking| {
        triples(ranking.len()) - ranking.ties().iter().map(|tie| triples(tie.len())).sum::<u128>()
    };
    let from_triples = untied(x) as f64 * untied(y) as f64 / (9 * triples(x.len())) as f64;
    from_triples + untied_pairs(x) as f64 * untied_pairs(y) as f64 / pairs(x.len()) as f64
}

fn exact_p_value(surplus: i64, rows: usize) -> f64 {
    let fewer = ((pairs(rows) - surplus.abs()) / 2) as usize;
    // The arrangements with each number of inversions. The k-th row adds from 0 to k − 1.
    let mut counts = vec![0_u128; fewer + 1];
    counts[0] = 1;
    for row in 2..=rows {
        (1..=fewer).for_each(|index| counts[index] += counts[index - 1]);
        (row..=fewer).rev().for_each(|index| counts[index] -= counts[index - row]);
    }
    2.0 * counts.iter().sum::<u128>() as f64 / (1..=rows as u128).product::<u128>() as f64
}
