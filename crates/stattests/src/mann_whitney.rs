//! The Mann-Whitney U test.

use crate::pooled::{Group, pool};
use crate::{Error, MAX_EXACT_STEPS, Method, Outcome, tails};

/// SciPy's limit on the smaller sample for choosing the exact method.
const MAX_AUTO_EXACT: usize = 8;

/// The product formula subtracts. Up to this size of the smaller sample it keeps 12 digits.
const MAX_PRODUCT_FORMULA: usize = 20;

/// The most numbers that the exact method stores: 800 MB.
const MAX_EXACT_CELLS: f64 = 1e8;

/// Which departure from the null hypothesis counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Alternative {
    /// Either sample tends to be larger. The p-value is twice the smaller tail.
    #[default]
    TwoSided,
    /// The first sample tends to be smaller.
    Less,
    /// The first sample tends to be larger.
    Greater,
}

/// Tests whether one of two samples tends to be larger than the other.
///
/// The statistic is the first sample's U: the number of pairs in which it holds the larger value,
/// with a tie counting a half. The defaults are those of SciPy's `mannwhitneyu`: exact if there are
/// no ties and a sample has at most 8 values, and otherwise normal, with tie and continuity
/// corrections.
///
/// With ties, [`Method::Exact`] counts the arrangements of the tied ranks themselves, as SciPy's
/// `PermutationMethod` does. SciPy's own exact method ignores ties.
///
/// ```
/// use depmeter_stattests::{Alternative, MannWhitney, Method};
///
/// let test = MannWhitney::default().alternative(Alternative::Less).method(Method::Exact);
/// let outcome = test.test(&[1.0, 2.0], &[2.0, 3.0])?;
/// assert_eq!(outcome.statistic, 0.5);
/// assert!((outcome.p_value - 2.0 / 6.0).abs() < 1e-15);
/// # Ok::<(), depmeter_stattests::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct MannWhitney {
    alternative: Alternative,
    method: Method,
    continuity: bool,
}

impl Default for MannWhitney {
    fn default() -> Self {
        Self { alternative: Alternative::TwoSided, method: Method::Auto, continuity: true }
    }
}

impl MannWhitney {
    /// Chooses which departure counts.
    #[must_use]
    pub fn alternative(self, alternative: Alternative) -> Self {
        Self { alternative, ..self }
    }

    /// Chooses how the p-value is found.
    #[must_use]
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Whether the normal approximation moves U half a step towards its mean.
    #[must_use]
    pub fn continuity(self, continuity: bool) -> Self {
        Self { continuity, ..self }
    }

    /// Runs the test.
    ///
    /// # Errors
    ///
    /// If a sample is empty or holds NaN, or the exact method was asked for and would take more
    /// than a few seconds.
    pub fn test(&self, first: &[f64], second: &[f64]) -> Result<Outcome, Error> {
        let (m, n) = (first.len(), second.len());
        let groups = pool(first, second)?;
        let u = doubled_u(&groups) as f64 / 2.0;
        if groups.len() == 1 {
            return Ok(Outcome::new(u, 1.0, true));
        }
        let exact = match self.method {
            Method::Auto => m.min(n) <= MAX_AUTO_EXACT && groups.len() == m + n,
            method => method == Method::Exact,
        };
        if exact {
            match self.exact_p_value(&groups, m, n) {
                Some(p_value) => return Ok(Outcome::new(u, p_value, true)),
                None if self.method == Method::Auto => {}
                None => return Err(Error::TooLargeForExact { first: m, second: n }),
            }
        }
        Ok(Outcome::new(u, self.normal_p_value(&groups, u, m, n), false))
    }

    fn normal_p_value(&self, groups: &[Group], u: f64, m: usize, n: usize) -> f64 {
        let cube = |size: usize| (size as u128).pow(3);
        let spread = cube(m + n) - groups.iter().map(|group| cube(group.size())).sum::<u128>();
        let (pairs, total) = (m as f64 * n as f64, (m + n) as f64);
        let deviation = (pairs * spread as f64 / (12.0 * total * (total - 1.0))).sqrt();
        let correction = if self.continuity { 0.5 } else { 0.0 };
        let tail = |excess: f64| tails::normal((excess - correction) / deviation);
        let excess = u - pairs / 2.0;
        match self.alternative {
            Alternative::TwoSided => 2.0 * tail(excess.abs()),
            Alternative::Less => tail(-excess),
            Alternative::Greater => tail(excess),
        }
    }

    fn exact_p_value(&self, groups: &[Group], m: usize, n: usize) -> Option<f64> {
        let reversed: Vec<Group> = groups.iter().rev().copied().collect();
        let less = || lower_tail(groups, m, n);
        let greater = || lower_tail(&reversed, m, n);
        match self.alternative {
            Alternative::Less => less(),
            Alternative::Greater => greater(),
            Alternative::TwoSided => {
                let below_mean = doubled_u(groups) <= m as u128 * n as u128;
                let near = if below_mean { less()? } else { greater()? };
                // Ties skew the distribution, so the tail across the mean can be the smaller.
                let skewed = near > 0.5 && groups.len() < m + n;
                let far = if !skewed {
                    1.0
                } else if below_mean {
                    greater()?
                } else {
                    less()?
                };
                Some(2.0 * near.min(far))
            }
        }
    }
}

fn doubled_u(groups: &[Group]) -> u128 {
    let mut second_below = 0;
    let wins = groups.iter().map(|group| {
        second_below += group.second;
        group.first as u128 * (2 * second_below - group.second) as u128
    });
    wins.sum()
}

/// P(U ≤ the observed U), or `None` if that takes too long.
fn lower_tail(groups: &[Group], m: usize, n: usize) -> Option<f64> {
    if m > n {
        // Exchanging the samples and reversing the order leaves U as it is.
        let swap = |group: &Group| Group { first: group.second, second: group.first };
        return lower_tail(&groups.iter().rev().map(swap).collect::<Vec<_>>(), n, m);
    }
    if groups.len() == m + n && m <= MAX_PRODUCT_FORMULA {
        untied_lower_tail(doubled_u(groups) / 2, m, n)
    } else {
        rank_sum_lower_tail(groups, m, n)
    }
}

/// The counts of U are the coefficients of Π (1 − qⁿ⁺ⁱ)/(1 − qⁱ) over i = 1..m.
fn untied_lower_tail(u: u128, m: usize, n: usize) -> Option<f64> {
    if u as f64 > MAX_EXACT_CELLS {
        return None;
    }
    let mut chances = vec![0.0; u as usize + 1];
    chances[0] = 1.0;
    for i in 1..=m {
        for k in (n + i..chances.len()).rev() {
            chances[k] -= chances[k - n - i];
        }
        for k in i..chances.len() {
            chances[k] += chances[k - i];
        }
        chances.iter_mut().for_each(|chance| *chance *= i as f64 / (n + i) as f64);
    }
    Some(chances.iter().sum())
}

/// Deals the pooled ranks to the first sample one at a time. The state is the number dealt and the
/// excess of their sum over that of the smallest ranks, which can only grow.
fn rank_sum_lower_tail(groups: &[Group], m: usize, n: usize) -> Option<f64> {
    let (mut doubled_ranks, mut observed) = (Vec::with_capacity(m + n), 0);
    for group in groups {
        let doubled = 2 * doubled_ranks.len() + group.size();
        doubled_ranks.extend(std::iter::repeat_n(doubled, group.size()));
        observed += doubled as u128 * group.first as u128;
    }
    let least: u128 = doubled_ranks[..m].iter().map(|&rank| rank as u128).sum();
    let cells = (m + 1) as f64 * (observed - least + 1) as f64;
    if cells > MAX_EXACT_CELLS || cells * (n + 1) as f64 > MAX_EXACT_STEPS {
        return None;
    }
    let mut chances = vec![vec![0.0; (observed - least) as usize + 1]; m + 1];
    chances[0][0] = 1.0;
    for (seen, rank) in doubled_ranks.iter().enumerate() {
        for dealt in (seen.saturating_sub(n)..=seen.min(m - 1)).rev() {
            let left = (m + n - seen) as f64;
            let take = (m - dealt) as f64 / left;
            let pass = (n + dealt - seen) as f64 / left;
            let (fewer, more) = chances.split_at_mut(dealt + 1);
            let targets = more[0].iter_mut().skip(rank - doubled_ranks[dealt]);
            targets.zip(&fewer[dealt]).for_each(|(target, source)| *target += take * source);
            fewer[dealt].iter_mut().for_each(|chance| *chance *= pass);
        }
    }
    Some(chances[m].iter().sum())
}
