//! When a correlation is close enough to normal for its textbook p-value.

use depmeter_copula::Ranking;

/// Up to this much squared skewness and excess kurtosis of the coefficient, a test at level 0.001
/// rejects less than twice as often as it should.
const MAX_DEPARTURE: f64 = 0.15;

/// The third and fourth standardised moments of a column.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    skewness: f64,
    excess_kurtosis: f64,
}

impl Shape {
    /// From deviations about the mean, each with the number of rows that have it.
    fn new(deviations: impl Iterator<Item = (f64, f64)>) -> Self {
        let [mut rows, mut second, mut third, mut fourth] = [0.0; 4];
        for (deviation, count) in deviations {
            let square = deviation * deviation;
            rows += count;
            second += count * square;
            third += count * square * deviation;
            fourth += count * square * square;
        }
        let variance = second / rows;
        Self {
            skewness: third / rows / variance.powf(1.5),
            excess_kurtosis: fourth / rows / (variance * variance) - 3.0,
        }
    }

    pub(super) fn of_values(values: &[f64]) -> Self {
        let mean = crate::units::mean(values);
        Self::new(values.iter().map(|value| (value - mean, 1.0)))
    }

    pub(super) fn of_ranks(ranking: &Ranking) -> Self {
        if !ranking.has_ties() {
            return Self { skewness: 0.0, excess_kurtosis: -1.2 };
        }
        let rows = ranking.len() as f64;
        Self::new(
            ranking
                .groups()
                .map(|group| ((group.start + group.end) as f64 - rows, group.len() as f64)),
        )
    }

    /// Over all arrangements, the coefficient has skewness γₓγᵧ/√n and excess kurtosis about
    /// κₓκᵧ/n.
    pub(super) fn is_near_normal_with(self, other: Self, rows: usize) -> bool {
        let kurtosis = self.excess_kurtosis.max(0.0) * other.excess_kurtosis.max(0.0);
        (self.skewness * other.skewness).powi(2) + kurtosis <= MAX_DEPARTURE * rows as f64
    }
}
