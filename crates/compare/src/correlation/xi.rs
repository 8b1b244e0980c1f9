//! Chatterjee's xi.

use depmeter_copula::Ranking;
use depmeter_measure::{DEFAULT_SEED, Error, Null, PairMeasure, Sample, Side, Test, TieShuffler};
use depmeter_stattests::tails;

/// The normal limit holds once this many neighbours are expected to lie both off y's commonest
/// value.
const MIN_NEIGHBOURS: f64 = 50.0;

/// Chatterjee's xi: how nearly y is a function of x. It tends to 0 under independence and to 1 for
/// any function, and it is not symmetric.
///
/// With the rows in order of x, rᵢ the number of y that are at most yᵢ, and lᵢ the number that are
/// at least yᵢ: ξ = 1 − n·Σ|rᵢ₊₁ − rᵢ| / (2·Σ lᵢ(n − lᵢ)). A seeded shuffle orders ties in x, so a
/// sorted file looks no more dependent than any other. Infinities are ordinary values.
///
/// **Cost.** One ranking a column, then O(n).
///
/// **P-value.** One-sided and normal, as in SciPy. For about 50 rows or fewer, or a y that is
/// nearly all one value, [`test`](PairMeasure::test) permutes instead.
///
/// ```
/// use depmeter_compare::{PairMeasure, Xi};
///
/// let x: Vec<f64> = (0..1000).map(f64::from).collect();
/// let y: Vec<f64> = x.iter().map(|x| (x / 30.0).sin()).collect();
/// assert!(Xi::default().score(&x, &y)? > 0.95);
/// assert!(Xi::default().score(&y, &x)? < 0.5);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
///
/// Chatterjee, *A new coefficient of correlation*, JASA 116, 2021.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Xi {
    seed: u64,
}

impl Default for Xi {
    fn default() -> Self {
        Self { seed: DEFAULT_SEED }
    }
}

impl Xi {
    /// Sets the seed of the order within ties.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed }
    }
}

impl PairMeasure for Xi {
    /// Σ l(n − l)
    type Summary = f64;

    fn work(&self, rows: f64, _columns: f64) -> f64 {
        15.0 * rows
    }

    fn summarise(&self, side: &Sample<'_>) -> Result<f64, Error> {
        side.require_one_column()?.require_ranks(2)?;
        let rows = side.rows() as f64;
        Ok(side
            .column(0)
            .ranking()
            .groups()
            .map(|group| (group.len() * group.start) as f64 * (rows - group.start as f64))
            .sum())
    }

    fn compare(&self, x: Side<'_, f64>, y: Side<'_, f64>) -> Result<f64, Error> {
        let shuffler = TieShuffler::new(&x.sample.join(y.sample)?, self.seed);
        let order = shuffler.order(0);
        let mut doubled = std::borrow::Cow::from(y.ranking().doubled_ranks());
        for tie in y.ranking().ties() {
            let highest = doubled.to_mut();
            y.ranking().order()[tie.start as usize..tie.end as usize]
                .iter()
                .for_each(|&row| highest[row as usize] = 2 * tie.end);
        }
        let steps: u64 = order
            .windows(2)
            .map(|rows| u64::from(doubled[rows[0] as usize].abs_diff(doubled[rows[1] as usize])))
            .sum();
        Ok(1.0 - x.rows() as f64 * steps as f64 / (4.0 * y.summary))
    }

    fn closed_form_test(&self, x: Side<'_, f64>, y: Side<'_, f64>) -> Result<Option<Test>, Error> {
        let rows = x.rows();
        let commonest = y.ranking().ties().iter().map(|tie| tie.len()).max().unwrap_or(1);
        if ((rows - commonest) as f64).powi(2) < MIN_NEIGHBOURS * rows as f64 {
            return Ok(None);
        }
        let score = self.compare(x, y)?;
        let deviation = (variance(y.ranking(), *y.summary) / rows as f64).sqrt();
        Ok(Some(Test::new(score, tails::normal(score / deviation), rows, Null::Formula)))
    }
}

/// The variance of √n·ξ under independence, by Chatterjee's theorem 2.3.
fn variance(y: &Ranking, spread: f64) -> f64 {
    let n = y.len() as f64;
    let [mut a, mut b, mut c, mut running] = [0.0; 4];
    for group in y.groups() {
        let rank = group.end as f64;
        for position in group {
            let after = n - position as f64 - 1.0;
            running += rank;
            a += (2.0 * after + 1.0) * rank * rank;
            b += (running + after * rank).powi(2);
            c += (2.0 * after + 1.0) * rank;
        }
    }
    (a / n.powi(4) - 2.0 * b / n.powi(5) + (c / n.powi(3)).powi(2)) / (spread / n.powi(3)).powi(2)
}
