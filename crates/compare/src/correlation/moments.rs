//! When a correlation is close enough to normal for its textbook p-value.

use depmeter_copula::Ranking;

/// Up to this much squared skewness and excess kurtosis of the coefficient, a test at level 0.001
/// rejects less than twice as often as it should.
const MAX_DEPARTURE: f64 = 0.15;

/// The first four moments of a column, or of its doubled ranks.
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    pub(super) mean: f64,
    pub(super) deviation: f64,
    skewness: f64,
    excess_kurtosis: f64,
}

impl Moments {
    /// From the sums of the second, third and fourth powers of the deviations about the mean.
    fn new(rows: usize, mean: f64, powers: impl Iterator<Item = [f64; 3]>) -> Self {
        let add = |sums: [f64; 3], terms: [f64; 3]| [0, 1, 2].map(|at| sums[at] + terms[at]);
        let [second, third, fourth] = powers.fold([0.0; 3], add).map(|sum| sum / rows as f64);
        Self {
            mean,
            deviation: second.sqrt(),
            skewness: third / second.powf(1.5),
            excess_kurtosis: fourth / second.powi(2) - 3.0,
        }
    }

    pub(super) fn of_values(values: &[f64]) -> Self {
        let mean = crate::units::mean(values);
        let powers = |deviation: f64| [deviation.powi(2), deviation.powi(3), deviation.powi(4)];
        Self::new(values.len(), mean, values.iter().map(|value| powers(value - mean)))
    }

    pub(super) fn of_ranks(ranking: &Ranking) -> Self {
        // The variance and the fourth moment of `size` untied doubled ranks.
        let spread = |size: f64| {
            let variance = (size * size - 1.0) / 3.0;
            [variance, variance * (3.0 * size * size - 7.0) / 5.0]
        };
        let rows = ranking.len() as f64;
        let [variance, fourth] = spread(rows);
        // Each tie takes away the spread of its rows about their centre.
        let ties = ranking.ties().iter().map(|tie| {
            let size = tie.len() as f64;
            let centre = f64::from(tie.start + tie.end) - rows;
            let [variance, fourth] = spread(size);
            let lost =
                [variance, 3.0 * centre * variance, 6.0 * centre * centre * variance + fourth];
            lost.map(|lost| -size * lost)
        });
        Self::new(ranking.len(), rows + 1.0, ties.chain([[rows * variance, 0.0, rows * fourth]]))
    }

    /// Over all arrangements, the coefficient has skewness γₓγᵧ/√n and excess kurtosis about
    /// κₓκᵧ/n.
    pub(super) fn is_near_normal_with(self, other: Self, rows: usize) -> bool {
        let kurtosis = self.excess_kurtosis.max(0.0) * other.excess_kurtosis.max(0.0);
        (self.skewness * other.skewness).powi(2) + kurtosis <= MAX_DEPARTURE * rows as f64
    }
}

#[test]
fn the_moments_of_ranks_equal_those_of_their_values() {
    let columns: [fn(u32) -> u32; 4] =
        [|row| row, |row| row.min(3), |row| row.isqrt(), |row| row.max(99_997)];
    for column in columns {
        let ranking = Ranking::new(&(0..100_000).map(column).collect::<Vec<_>>()).unwrap();
        let fast = Moments::of_ranks(&ranking);
        let plain = Moments::of_values(&ranking.ranks());
        assert!((fast.skewness - plain.skewness).abs() < 1e-6 * (1.0 + plain.skewness.abs()));
        assert!((fast.excess_kurtosis / plain.excess_kurtosis - 1.0).abs() < 1e-6);
    }
}
