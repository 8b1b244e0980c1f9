//! The adaptive RDC of a set of columns.

use depmeter_measure::{Error, JointMeasure, Null, Permutations, Sample, Test};
use depmeter_stattests::tails;
use rayon::prelude::*;

use super::ladder::Ladder;
use super::null::{Chance, Combination, Level};
use super::span::Span;
use super::terms::{self, Binned};
use super::{MIN_ROWS, bases, columns};

/// Pairs times rows, about a minute's work. A pair also costs as much as some rows.
const MAX_WORK: u64 = 30_000_000_000;
const ROWS_A_PAIR: u64 = 10_000;

/// Subsets of three or more columns are searched while they number at most this many, size by size.
const MAX_SUBSETS: usize = 300;

/// Categories multiply into many products, and past this number they are not tried.
pub(super) const MAX_PRODUCTS: usize = 64;

/// The numbers of features a column at which the pairs' statistics are summed.
const SUMMED: [usize; 3] = [1, 2, 4];

/// The shares of the evidence that go to the single pairs, to each of their sums, to a shared
/// spread, and to triples. Each further order gets half of the one before.
const PAIRS_WEIGHT: f64 = 0.2;
const SUM_WEIGHTS: [f64; 3] = [0.2, 0.15, 0.05];
const SPREAD_WEIGHT: f64 = 0.15;
const TRIPLES_WEIGHT: f64 = 0.2;

/// In a small set the formula's many cautious terms add up to half the power of a test. There,
/// permutations are cheap, and replace the p-values that they can resolve.
const SMALL_ROWS: usize = 200;
const SMALL_COLUMNS: usize = 12;
const REFINED: std::ops::Range<f64> = 0.001..0.2;

/// The [adaptive RDC](super::AdaptiveRdc) of a set of columns: the strongest dependence within it,
/// from 0 to 1. For two columns it equals that of the pair.
///
/// The score is the highest of any pair, or of any column with the product of two or more others.
/// The p-value combines three kinds of evidence: each pair; sums over all pairs, which find weak
/// dependence that is spread out; and the products, which find dependence that no pair shows.
/// Products are searched size by size while there are at most 300 subsets, so triples up to 13
/// columns.
///
/// Below 200 rows, a p-value from 0.001 to 0.2 is made exact by permutations with a fixed seed.
///
/// **Cost.** O(n·d²), refused beyond 6e10/d² − 10,000 rows.
///
/// ```
/// use depmeter_rdc::{AdaptiveRdc, JointMeasure};
///
/// // Any two of these coins are independent, and fix the third.
/// let coins = ndarray::Array2::from_shape_fn((200, 3), |(row, column)| {
///     [row, row / 2, row + row / 2][column] as i64 % 2
/// });
/// let test = AdaptiveRdc.jointly().test(&coins)?;
/// assert!(test.score > 0.99 && test.p_value < 1e-30);
/// # Ok::<(), depmeter_rdc::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct JointAdaptiveRdc;

/// What one pair or one product shows.
struct Evidence {
    score: f64,
    p_value: f64,
    standout: f64,
    summed: [(f64, Chance); SUMMED.len()],
    /// The correlation of the second features, which grow with the distance from the median.
    spread: Option<f64>,
}

impl JointMeasure for JointAdaptiveRdc {
    fn evaluate(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        Ok(test(sample)?.0.score)
    }

    fn statistic(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        Ok(test(sample)?.1)
    }

    fn closed_form_test(&self, sample: &Sample<'_>) -> Result<Option<Test>, Error> {
        let formula = test(sample)?.0;
        let is_small = sample.rows() < SMALL_ROWS && (3..=SMALL_COLUMNS).contains(&sample.width());
        if !is_small || !REFINED.contains(&formula.p_value) {
            return Ok(Some(formula));
        }
        let permuted =
            Permutations::default().test_joint(&Surprise, &sample.with_canonical_columns())?;
        Ok(Some(Test::new(formula.score, permuted.p_value, formula.n, permuted.null)))
    }
}

/// The formula's p-value, as a statistic to permute.
struct Surprise;

impl JointMeasure for Surprise {
    fn evaluate(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        Ok(-test(sample)?.0.p_value.ln())
    }
}

/// The test by formula, and the statistic for permutations.
fn test(sample: &Sample<'_>) -> Result<(Test, f64), Error> {
    let (rows, width) = (sample.rows(), sample.width());
    Error::check_cost("columns", (2 * MAX_WORK / (rows as u64 + ROWS_A_PAIR)).isqrt(), width)?;
    sample.require_variation(MIN_ROWS)?;
    let sample = if width > 2 { sample.with_canonical_columns() } else { sample.clone() };
    let bases = bases(&sample);
    let side = |column: usize| (&bases[column], sample.column(column).ranking().order());
    let pairs: Vec<Evidence> = subsets(width, 2)
        .into_par_iter()
        .map(|pair| evidence(&columns::ladder(side(pair[0]), side(pair[1]), rows)))
        .collect();
    let mut score = pairs.iter().map(|pair| pair.score).fold(0.0, f64::max);
    let mut standout = pairs.iter().map(|pair| pair.standout).fold(0.0, f64::max);
    let mut all = Combination::from_iter([(PAIRS_WEIGHT, any_of(&pairs))]);
    if width == 2 {
        return Ok((Test::new(score, pairs[0].p_value, rows, Null::Formula), standout));
    }
    for (index, weight) in SUM_WEIGHTS.into_iter().enumerate() {
        let (statistic, mut chance) = pairs
            .iter()
            .map(|pair| pair.summed[index])
            .fold((0.0, Chance::default()), |sum, next| (sum.0 + next.0, sum.1.plus(next.1)));
        // The three pairs of a triangle are uncorrelated, but large together more often than by
        // chance.
        let features = bases
            .iter()
            .map(|basis| {
                level(&basis.levels, SUMMED[index]).map_or(0.0, |level| level.count as f64)
            })
            .sum::<f64>()
            / width as f64;
        chance.third_cumulant +=
            8.0 * features.powi(3) * (width * (width - 1) * (width - 2)) as f64 / rows as f64;
        all.add(weight, chance.p_value(statistic));
        standout = standout.max(statistic / (chance.mean + 3.0 * chance.mean.sqrt()));
    }
    if let Some(p_value) = shared_spread(&pairs, rows) {
        all.add(SPREAD_WEIGHT, p_value);
    }

    let binned = Binned::all(&bases, &sample);
    let mut count = pairs.len();
    let mut room = MAX_SUBSETS;
    let mut weight = TRIPLES_WEIGHT;
    for size in 3..=width {
        count = count * (width + 1 - size) / size;
        let Some(left) = room.checked_sub(count) else { break };
        let products: Vec<Evidence> = subsets(width, size)
            .into_par_iter()
            .filter_map(|subset| product(&binned, &subset))
            .collect();
        score = products.iter().map(|product| product.score).fold(score, f64::max);
        standout = products.iter().map(|product| product.standout).fold(standout, f64::max);
        if !products.is_empty() {
            all.add(weight, any_of(&products));
        }
        (room, weight) = (left, weight / 2.0);
    }
    Ok((Test::new(score, all.p_value(), rows, Null::Formula), standout))
}

/// Do the columns lie far from their medians together, or in turn? Unlike a trend, that has the
/// same sign in every pair however the columns are turned, so the pairs can be summed with it.
fn shared_spread(pairs: &[Evidence], rows: usize) -> Option<f64> {
    let spreads: Vec<f64> = pairs.iter().filter_map(|pair| pair.spread).collect();
    let (count, n) = (spreads.len() as f64, rows as f64 - 1.0);
    let z = spreads.iter().sum::<f64>() * (n / count).sqrt();
    // Each pair adds at most 1 to the third cumulant, and each of its triangles 2.
    let skewness = ((8.0 * count + 1.0).sqrt() - 2.0) / (count * n).sqrt();
    let freedom = 8.0 / (skewness * skewness);
    let tail = || {
        if z < 0.0 {
            tails::normal(-z)
        } else {
            tails::chi_squared(freedom + z * (2.0 * freedom).sqrt(), freedom)
        }
    };
    (spreads.len() > 1).then(|| (2.0 * tail()).min(1.0))
}

fn any_of(parts: &[Evidence]) -> f64 {
    parts.iter().map(|part| (1.0, part.p_value)).collect::<Combination>().p_value()
}

/// The finest level with at most `limit` features, or else the first.
fn level(levels: &[Level], limit: usize) -> Option<&Level> {
    levels.iter().rfind(|level| level.count <= limit).or(levels.first())
}

fn evidence(ladder: &Ladder<'_>) -> Evidence {
    let summed = SUMMED.map(|limit| match ladder.levels.map(|levels| level(levels, limit)) {
        [Some(x), Some(y)] => ladder.statistic(x, y),
        _ => Default::default(),
    });
    let is_smooth =
        ladder.levels.iter().all(|levels| levels.get(1).is_some_and(|level| level.is_smooth));
    Evidence {
        spread: is_smooth.then(|| ladder.correlations[[1, 1]]),
        score: ladder.peak().score,
        p_value: ladder.p_value(),
        standout: ladder.standout(),
        summed,
    }
}

/// The last column of the subset against the products of the others' first features. Only the last
/// is rearranged under the null, so the p-value is that of a pair.
fn product(binned: &[Binned<'_>], subset: &[usize]) -> Option<Evidence> {
    let (&last, others) = subset.split_last()?;
    let levels =
        terms::products(binned, others, terms::budget(binned[0].bins.len()).min(MAX_PRODUCTS));
    levels.first()?;
    let products = Span::new(binned, &levels);
    let single = Span::of_column(last, &binned[last].basis, levels.len());
    Span::ladder((&products, binned), (&single, binned)).ok().as_ref().map(evidence)
}

/// Every choice of `size` of the numbers below `count`, in increasing order.
pub(super) fn subsets(count: usize, size: usize) -> Vec<Vec<usize>> {
    let grow = |subsets: Vec<Vec<usize>>, _| {
        subsets
            .iter()
            .flat_map(|subset| {
                (subset.last().map_or(0, |last| last + 1)..count)
                    .map(move |next| [&subset[..], &[next]].concat())
            })
            .collect()
    };
    (0..size).fold(vec![Vec::new()], grow)
}
