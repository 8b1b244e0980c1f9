//! The adaptive RDC of a set of columns.

use depmeter_features::adaptive::{Binned, Level, Span, terms};
use depmeter_measure::{Detail, Error, JointMeasure, Null, PairMeasure, Report, Sample, Test};
use depmeter_stattests::{HarmonicMean, tails};
use itertools::Itertools;
use rayon::prelude::*;

use super::group::discounted;
use super::ladder::relative_statistic;
use super::null::NullMoments;
use super::p_value;
use super::pair::Pair;
use super::spans::{Spanned, Spans};
use super::{AdaptiveRdc, Features, MIN_ROWS};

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
/// The score is the highest of any pair, or of any column with the product of two or more others,
/// each counted as far as its p-value allows for their number.
/// The p-value combines three kinds of evidence: each pair; sums over all pairs, which find weak
/// dependence that is spread out; and the products, which find dependence that no pair shows.
/// Products are searched size by size while there are at most 300 subsets, so triples up to 13
/// columns.
///
/// Below 200 rows, a p-value from 0.001 to 0.2 is made exact by permutations.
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

/// What one pair, one product or a whole set shows.
#[derive(Clone, Copy, Default)]
struct Evidence {
    report: Report,
    p_value: f64,
    /// What permutations compare.
    statistic: f64,
}

/// What a pair adds to the sums over all pairs.
struct PairEvidence {
    alone: Evidence,
    summands: [Summand; SUMMED.len()],
    /// The correlation of the second features, which grow with the distance from the median.
    spread: Option<f64>,
}

#[derive(Clone, Copy, Default)]
struct Summand {
    statistic: f64,
    null: NullMoments<f64>,
}

impl JointMeasure for JointAdaptiveRdc {
    fn work(&self, rows: f64, columns: f64) -> f64 {
        AdaptiveRdc.work(rows, columns)
    }

    fn evaluate(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        Ok(of_set(sample)?.report.score)
    }

    fn describe(&self, sample: &Sample<'_>) -> Result<Report, Error> {
        Ok(of_set(sample)?.report)
    }

    fn statistic(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        Ok(of_set(sample)?.statistic)
    }

    fn closed_form_test(&self, sample: &Sample<'_>) -> Result<Option<Test>, Error> {
        let Evidence { report, p_value, .. } = of_set(sample)?;
        Ok(Some(report.tested(p_value, Null::Formula)))
    }

    fn is_formula_rough(&self, sample: &Sample<'_>, p_value: f64) -> bool {
        let is_small = sample.rows() < SMALL_ROWS && (3..=SMALL_COLUMNS).contains(&sample.width());
        is_small && REFINED.contains(&p_value)
    }
}

fn of_set(sample: &Sample<'_>) -> Result<Evidence, Error> {
    let (rows, width) = (sample.rows(), sample.width());
    Error::check_cost("columns", (2 * MAX_WORK / (rows as u64 + ROWS_A_PAIR)).isqrt(), width)?;
    sample.require_variation(MIN_ROWS)?;
    let sample = if width > 2 { sample.with_canonical_columns() } else { sample.clone() };
    let features = Features::of_columns(&sample);
    let side = |column: usize| features.single(&sample, column);
    let pairs: Vec<PairEvidence> = subsets(width, 2)
        .into_par_iter()
        .map(|pair| of_pair(&Pair::new([side(pair[0]), side(pair[1])], rows)))
        .collect();
    if let [only] = &pairs[..] {
        return Ok(only.alone);
    }

    let binned = features.binned(&sample);
    let mut parts = vec![(
        PAIRS_WEIGHT,
        any_of(&pairs.iter().map(|pair| (1.0, pair.alone)).collect::<Vec<_>>()),
    )];
    for (index, weight) in SUM_WEIGHTS.into_iter().enumerate() {
        parts.push((weight, summed(&pairs, index, &binned)));
    }
    if let Some(p_value) = shared_spread(&pairs, rows) {
        parts.push((SPREAD_WEIGHT, Evidence { p_value, ..Evidence::default() }));
    }
    let mut count = pairs.len();
    let mut searched = 0;
    let mut weight = TRIPLES_WEIGHT;
    for size in 3..=width {
        count = count * (width + 1 - size) / size;
        searched += count;
        if searched > MAX_SUBSETS {
            break;
        }
        let sets = subsets(width, size).into_par_iter();
        let products: Vec<_> =
            sets.filter_map(|set| Some((1.0, product(&binned, &set)?))).collect();
        if !products.is_empty() {
            parts.push((weight, any_of(&products)));
        }
        weight /= 2.0;
    }
    let mut all = any_of(&parts);
    all.report.n = rows;
    // A set has no two sides to give a shape or a direction.
    all.report.detail = Detail::of_interval(all.report.detail.interval);
    Ok(all)
}

/// The strongest of some parts, each with its weight in the p-value.
fn any_of(parts: &[(f64, Evidence)]) -> Evidence {
    let mut p_values = HarmonicMean::default();
    for (weight, part) in parts {
        p_values.add(*weight, part.p_value);
    }
    let mut all = Evidence { p_value: p_values.p_value(), ..Evidence::default() };
    let total: f64 = parts.iter().map(|(weight, _)| weight).sum();
    let mut high = 0.0_f64;
    for (weight, part) in parts {
        let report = discounted(part.report, all.p_value.max(part.p_value * total / weight));
        if report.score > all.report.score || all.report.detail.interval.is_none() {
            all.report = report;
        }
        high = high.max(report.detail.interval.map_or(0.0, |interval| interval.high));
        all.statistic = all.statistic.max(part.statistic);
    }
    all.report.detail.interval = all.report.detail.interval.map(|own| own.holding(high));
    all
}

/// The sum of the pairs' statistics at one of the [`SUMMED`] resolutions.
fn summed(pairs: &[PairEvidence], index: usize, columns: &[Binned<'_>]) -> Evidence {
    let mut statistic = 0.0;
    let mut null = NullMoments::default();
    for pair in pairs {
        statistic += pair.summands[index].statistic;
        null = null.plus(pair.summands[index].null);
    }
    // The three pairs of a triangle are uncorrelated, but large together more often than by chance:
    // each ordered triple of features adds 8/n to the third cumulant.
    let levels = columns.iter().filter_map(|column| level(&column.basis.levels, SUMMED[index]));
    let width = columns.len() as f64;
    let features = levels.map(|level| level.count as f64).sum::<f64>() / width;
    let triples = features.powi(3) * width * (width - 1.0) * (width - 2.0);
    null.third_cumulant += 8.0 * triples / columns[0].bins.len() as f64;
    let p_value = p_value::of_one(&null, statistic, columns[0].bins.len());
    Evidence { p_value, statistic: relative_statistic(statistic, null.mean), ..Evidence::default() }
}

/// Do the columns lie far from their medians together, or in turn? Unlike a trend, that has the
/// same sign in every pair however the columns are turned, so the pairs can be summed with it.
fn shared_spread(pairs: &[PairEvidence], rows: usize) -> Option<f64> {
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

/// The finest level with at most `limit` features, or else the first.
fn level(levels: &[Level], limit: usize) -> Option<&Level> {
    levels.iter().rfind(|level| level.count <= limit).or(levels.first())
}

fn of_pair(pair: &Pair<'_>) -> PairEvidence {
    let ladder = &pair.ladder;
    let summands = SUMMED.map(|limit| {
        let counts = ladder.levels.map(|levels| level(levels, limit).map(|level| level.count));
        let block =
            ladder.blocks.iter().find(|block| [Some(block.x.count), Some(block.y.count)] == counts);
        block.map_or_else(Summand::default, |block| Summand {
            statistic: block.statistic,
            null: NullMoments::of_block(block.x, block.y, ladder.rows),
        })
    });
    let is_smooth =
        ladder.levels.iter().all(|levels| levels.get(1).is_some_and(|level| level.is_smooth));
    let spread = pair.correlations().filter(|_| is_smooth).map(|correlations| correlations[[1, 1]]);
    let test = pair.test();
    let statistic = ladder.largest_statistic();
    let alone = Evidence { report: test.untested(), p_value: test.p_value, statistic };
    PairEvidence { alone, summands, spread }
}

/// The last column of the subset against the products of the others' first features. Only the last
/// is rearranged under the null, so the p-value is that of a pair.
fn product(binned: &[Binned<'_>], subset: &[usize]) -> Option<Evidence> {
    let (&last, others) = subset.split_last()?;
    let levels =
        terms::products(binned, others, terms::budget(binned[0].bins.len()).min(MAX_PRODUCTS));
    levels.first()?;
    let products = Span::new(binned, &levels);
    let single = Span::of_column(0, &binned[last].basis, levels.len());
    let target = Spanned { span: &single, columns: &binned[last..=last] };
    let spans = Spans::new([Spanned { span: &products, columns: binned }, target]).ok()?;
    let p_value = spans.ladder.p_value();
    let report = spans.describe(&spans.strength(), p_value);
    Some(Evidence { report, p_value, statistic: spans.ladder.largest_statistic() })
}

fn subsets(count: usize, size: usize) -> Vec<Vec<usize>> {
    (0..count).combinations(size).collect()
}
