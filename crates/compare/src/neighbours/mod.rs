//! Information from the distances to nearest neighbours.

mod interaction;
mod total;
mod tree;

use depmeter_copula::gather;
use depmeter_measure::{DEFAULT_SEED, Error, Random, Sample};
use statrs::function::gamma::digamma;

use crate::units::OneScale;
pub use interaction::InteractionInformation;
pub use total::TotalCorrelation;

/// Coordinates compared in all searches together: under a minute's work for few columns.
const MAX_WORK: f64 = 1e11;

/// Jitter is at most this share of a column's typical spread, so that it cannot swamp tiny data,
/// and at least the other share of each value, so that it is not lost in rounding.
const LARGEST_JITTER: f64 = 1e-7;
const SMALLEST_JITTER: f64 = 1e-13;

/// The settings that both estimators share.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
struct Search {
    k: usize,
    jitter: f64,
    seed: u64,
}

impl Default for Search {
    fn default() -> Self {
        Self { k: 4, jitter: 1e-10, seed: DEFAULT_SEED }
    }
}

impl Search {
    fn validate(&self) -> Result<(), Error> {
        Error::check_range("k", 1..=100, self.k)?;
        Error::check_setting(
            (0.0..=1.0).contains(&self.jitter),
            "jitter",
            "from 0 to 1",
            self.jitter,
        )
    }

    /// The jittered columns, for a number of searches. Their rows and columns are in an order that the
    /// data fix, so the same value gets the same jitter however the file was arranged.
    fn prepare(&self, sample: &Sample<'_>, searches: f64) -> Result<Vec<Vec<f64>>, Error> {
        // A search visits about 32·2^d points, or all of them.
        let pairs = MAX_WORK / searches / sample.width() as f64;
        let visited = 32.0 * (sample.width() as f64).exp2();
        Error::check_cost("rows", pairs.sqrt().max(pairs / visited) as u64, sample.rows())?;
        sample.require_ranks(self.k + 1)?;
        let sample = sample.with_canonical_columns();
        let (scale, rows) = (OneScale::new(&sample)?, sample.canonical_rows());
        let mut columns = Vec::new();
        for (index, ranking) in sample.rankings().into_iter().enumerate() {
            let median = scale.columns[index][ranking.order()[rows.len() / 2] as usize];
            let mut values = gather(&scale.columns[index], &rows);
            if self.jitter > 0.0 {
                values.iter_mut().for_each(|value| *value -= median);
                let largest = LARGEST_JITTER.max(self.jitter) * median_size(&values);
                let size = scale.on_this_scale(self.jitter).min(largest);
                let mut random = Random::new(self.seed, "jitter", index as u64);
                for value in &mut values {
                    *value += size.max(SMALLEST_JITTER * value.abs()) * random.normal();
                }
            }
            columns.push(values);
        }
        Ok(columns)
    }
}

/// Of the values other than 0.
fn median_size(values: &[f64]) -> f64 {
    let mut sizes: Vec<f64> = values.iter().map(|value| value.abs()).collect();
    sizes.retain(|&size| size > 0.0);
    if sizes.is_empty() {
        return 0.0;
    }
    let middle = sizes.len() / 2;
    let (_, &mut median, _) = sizes.select_nth_unstable_by(middle, f64::total_cmp);
    median
}

fn psi(count: usize) -> f64 {
    digamma(count as f64)
}
