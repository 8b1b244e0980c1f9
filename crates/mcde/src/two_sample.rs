//! The tests that compare a slice with the rest.

use std::f64::consts::FRAC_1_SQRT_2;

use depmeter_copula::tie_term;
use depmeter_stattests::tails;

use crate::scan::{RankSum, rank_sums};
use crate::{Gap, Slice};

/// A test of whether the rows inside a slice and those outside have the same distribution.
///
/// It sees only numeric reference columns with at least two distinct values among the tested rows.
///
/// ```
/// use depmeter_mcde::{Mcde, Slice, TwoSampleTest};
/// use depmeter_stattests::ChiSquared;
///
/// /// Mood's test: is the slice as common below the median as above?
/// #[derive(Clone)]
/// struct Median;
///
/// impl TwoSampleTest for Median {
///     fn confidence(&self, slice: &Slice<'_>) -> f64 {
///         let groups = slice.groups();
///         let mut counts = ndarray::Array2::zeros((2, 2));
///         for (index, group) in groups.iter().enumerate() {
///             counts[[2 * index / groups.len(), 0]] += group.inside as u64;
///             counts[[2 * index / groups.len(), 1]] += group.outside as u64;
///         }
///         ChiSquared::default().test(counts.view()).map_or(0.0, |outcome| 1.0 - outcome.p_value)
///     }
/// }
///
/// let line = ndarray::Array2::from_shape_fn((1000, 2), |(row, _)| row as f64);
/// assert!(Mcde::new(Median).contrast(&line)?.score > 0.8);
/// # Ok::<(), depmeter_mcde::Error>(())
/// ```
pub trait TwoSampleTest: Clone + Sync {
    /// The default share β of the reference column that is tested.
    const RESTRICTION: f64 = 1.0;

    /// The rough time of one test for each row, in nanoseconds, beyond that of finding the slice.
    const WORK_A_ROW: f64 = 2.4;

    /// 1 − p, from 0 to 1. By convention it is 1 if the slice holds none or all of the tested rows.
    fn confidence(&self, slice: &Slice<'_>) -> f64;

    /// The confidence of each slice, all from one subspace. Override it if they can share work.
    fn confidences(&self, slices: &[Slice<'_>]) -> Vec<f64> {
        slices.iter().map(|slice| self.confidence(slice)).collect()
    }
}

/// The two-sided Mann-Whitney test, in its normal approximation with the tie correction.
///
/// It sees a shift only. Testing a random half of the reference column lets it see other changes.
#[derive(Clone, Copy, Debug, Default)]
pub struct MannWhitney;

impl TwoSampleTest for MannWhitney {
    const RESTRICTION: f64 = 0.5;
    const WORK_A_ROW: f64 = 0.0;

    fn confidence(&self, slice: &Slice<'_>) -> f64 {
        self.confidences(std::slice::from_ref(slice))[0]
    }

    fn confidences(&self, slices: &[Slice<'_>]) -> Vec<f64> {
        let confidence = |(slice, RankSum { count, doubled_sum }): (&Slice<'_>, RankSum)| {
            let rows = slice.rows() as u64;
            if slice.is_constant() {
                return 0.0;
            } else if count == 0 || count == rows {
                return 1.0;
            }
            let excess = doubled_sum.abs_diff(count * (rows - 1)) as f64 / 2.0;
            let spread = match slice.tie_sum() {
                0 => (rows * (rows - 1)) as f64 * (rows + 1) as f64,
                ties => (tie_term(slice.rows()) - ties) as f64,
            };
            let variance =
                (count * (rows - count)) as f64 * spread / (12 * rows * (rows - 1)) as f64;
            libm::erf(excess / variance.sqrt() * FRAC_1_SQRT_2)
        };
        slices.iter().zip(rank_sums(slices)).map(confidence).collect()
    }
}

/// The two-sample Kolmogorov-Smirnov test, with its limiting distribution. The gap between the
/// distribution functions is taken at the ends of ties only.
#[derive(Clone, Copy, Debug, Default)]
pub struct KolmogorovSmirnov;

impl TwoSampleTest for KolmogorovSmirnov {
    fn confidence(&self, slice: &Slice<'_>) -> f64 {
        let Gap { distance, inside } = slice.largest_gap();
        let outside = slice.rows() - inside;
        if inside == 0 || outside == 0 {
            return 1.0;
        }
        // The gap to the rest is that to all rows, times rows/outside.
        1.0 - tails::kolmogorov(
            distance * (inside as f64 * slice.rows() as f64 / outside as f64).sqrt(),
        )
    }
}

/// Pearson's chi-squared test on the table of inside and outside by category.
fn categorical_confidence(slice: &Slice<'_>) -> f64 {
    let groups = slice.groups();
    let share = groups.iter().map(|group| group.inside).sum::<usize>() as f64 / slice.rows() as f64;
    if share == 0.0 || share == 1.0 {
        return 1.0;
    }
    let deviations = groups.iter().map(|group| {
        let size = (group.inside + group.outside) as f64;
        (group.inside as f64 - size * share).powi(2) / size
    });
    1.0 - tails::chi_squared(
        deviations.sum::<f64>() / (share * (1.0 - share)),
        (groups.len() - 1) as f64,
    )
}

/// The result of each iteration: from `test` where the reference column suits it.
pub(crate) fn confidences(test: &impl TwoSampleTest, slices: Vec<Slice<'_>>) -> Vec<f64> {
    let is_numeric =
        |slice: &Slice<'_>| !slice.is_constant() && !slice.subspace.is_categorical(slice.reference);
    let tested = |slices: &[Slice<'_>]| {
        test.confidences(slices).into_iter().map(|confidence| confidence.clamp(0.0, 1.0))
    };
    if slices.iter().all(is_numeric) {
        return tested(&slices).collect();
    }
    let mut results = vec![0.0; slices.len()];
    let (mut places, mut numeric) = (Vec::new(), Vec::new());
    for (place, slice) in slices.into_iter().enumerate().filter(|(_, slice)| !slice.is_constant()) {
        if slice.subspace.is_categorical(slice.reference) {
            results[place] = categorical_confidence(&slice);
        } else {
            places.push(place);
            numeric.push(slice);
        }
    }
    for (place, confidence) in places.into_iter().zip(tested(&numeric)) {
        results[place] = confidence;
    }
    results
}

#[cfg(test)]
mod tests {
    use depmeter_measure::{Column, Random, Sample, TieShuffler};
    use depmeter_simd::{levels, with_level};

    use super::*;
    use crate::Subspace;

    /// The reference ranks inside and outside the slice, found by marking rows one by one.
    fn plain_split(slice: &Slice<'_>, orders: &[Vec<u32>]) -> [Vec<f64>; 2] {
        let subspace = slice.subspace;
        let mut met = vec![0; subspace.rows()];
        let categories = slice.last_keys.iter().map(|(column, last_keys)| {
            let groups = subspace.ranking(*column).groups().zip(last_keys);
            (
                *column,
                groups
                    .flat_map(|(group, &last)| group.start..last as usize / 2)
                    .collect::<Vec<_>>(),
            )
        });
        for (column, positions) in slice
            .conditions()
            .map(|taken| (taken.column, taken.positions.collect()))
            .chain(categories)
        {
            assert_eq!(positions.len(), subspace.rows() * 3 / 4);
            positions.into_iter().for_each(|position| met[orders[column][position] as usize] += 1);
        }
        let ranks = subspace.ranking(slice.reference).ranks();
        let mut split = [Vec::new(), Vec::new()];
        for &row in &orders[slice.reference][slice.restriction.clone()] {
            split[usize::from(
                met[row as usize] < slice.conditions().count() + slice.last_keys.len(),
            )]
            .push(ranks[row as usize]);
        }
        split
    }

    fn mixed_sample(rows: usize) -> Sample<'static> {
        let mut random = Random::new(1, "data", rows as u64);
        let mut floats =
            |map: fn(f64) -> f64| (0..rows).map(|_| map(random.uniform())).collect::<Vec<_>>();
        let codes: Vec<u32> =
            floats(|u| 7.0 * u * u).into_iter().map(|value| value as u32).collect();
        let numeric =
            [floats(|u| u), floats(|u| (40.0 * u).floor()), floats(|u| (u - 0.7).max(0.0))];
        let columns = numeric.map(|values| Column::floats("x", values).unwrap());
        Sample::new(columns.into_iter().chain([Column::categories("c", codes).unwrap()])).unwrap()
    }

    #[test]
    fn each_iteration_equals_the_plain_test_on_its_rows() {
        use depmeter_stattests::{
            ChiSquared, KolmogorovSmirnov as Smirnov, MannWhitney as Whitney, Method,
        };
        // The sizes straddle the change from 16-bit to 32-bit lanes, and the carry of a sum.
        let sizes = [60, 1025, 2047, 2048, 32_767, 32_768, 70_000];
        for (rows, columns) in sizes.into_iter().flat_map(|rows| {
            [&[0, 1, 2, 3][..], &[0, 1, 2], &[0, 2]].map(|columns| (rows, columns))
        }) {
            let sample = mixed_sample(rows).select(columns).unwrap();
            let shuffler = TieShuffler::new(&sample, 5);
            let orders: Vec<_> = (0..columns.len()).map(|at| shuffler.order(at).to_vec()).collect();
            let mut subspace = Subspace::new(sample, rows * 3 / 4, rows / 2, 5);
            (0..16).for_each(|iteration| subspace.prepare(iteration..iteration + 1));
            let slices = || (0..16).map(|iteration| subspace.slice(iteration)).collect::<Vec<_>>();
            let expected: Vec<[f64; 2]> = slices()
                .iter()
                .map(|slice| {
                    let [inside, outside] = plain_split(slice, &orders);
                    if subspace.is_categorical(slice.reference) {
                        let mut counts = ndarray::Array2::zeros((2, 2 * rows + 1));
                        for (side, ranks) in [inside, outside].iter().enumerate() {
                            ranks
                                .iter()
                                .for_each(|rank| counts[[side, (2.0 * rank) as usize]] += 1);
                        }
                        return [1.0
                            - ChiSquared::default()
                                .yates(false)
                                .test(counts.view())
                                .unwrap()
                                .p_value; 2];
                    }
                    let whitney = Whitney::default().method(Method::Asymptotic).continuity(false);
                    let gap = Smirnov::default()
                        .method(Method::Asymptotic)
                        .test(&inside, &outside)
                        .unwrap()
                        .statistic;
                    let size = (inside.len() * outside.len()) as f64 / slice.rows() as f64;
                    [
                        1.0 - whitney.test(&inside, &outside).unwrap().p_value,
                        1.0 - tails::kolmogorov(gap * size.sqrt()),
                    ]
                })
                .collect();
            for level in levels() {
                let (mwp, ksp) = with_level(level, || {
                    (confidences(&MannWhitney, slices()), confidences(&KolmogorovSmirnov, slices()))
                });
                for ((mwp, ksp), expected) in mwp.into_iter().zip(ksp).zip(&expected) {
                    assert!(
                        (mwp - expected[0]).abs() + (ksp - expected[1]).abs() < 1e-11,
                        "{rows} rows"
                    );
                }
            }
        }
    }
}
