//! Measures built on the distances between all pairs of rows.

mod dcor;
mod hsic;
mod median;
mod pairwise;
mod points;
mod sorted;

pub use dcor::DistanceCorrelation;
pub use hsic::{CopulaHsic, Hsic};

/// All that centring needs of two symmetric matrices, a and b, with zero diagonals.
struct Sums {
    /// Σ aᵢⱼbᵢⱼ
    product: f64,
    /// Σ aᵢⱼ² and Σ bᵢⱼ²
    squares: [f64; 2],
    /// Σⱼ aᵢⱼ and Σⱼ bᵢⱼ
    rows: [Vec<f64>; 2],
}

impl Sums {
    /// The mean product of the doubly centred matrices, for (a, b), (a, a) and (b, b).
    fn covariances(&self, unbiased: bool) -> [f64; 3] {
        let [a, b] = &self.rows;
        let n = a.len() as f64;
        let [n1, n2, n3] = if unbiased { [n - 1.0, n - 2.0, n - 3.0] } else { [n; 3] };
        let [a, b] = [a, b].map(|rows| (rows, accurate_sum(rows.iter().copied())));
        [(self.product, a, b), (self.squares[0], a, a), (self.squares[1], b, b)].map(
            |(product, a, b)| {
                let rows = accurate_sum(a.0.iter().zip(b.0).map(|(a, b)| a * b));
                (product - 2.0 * rows / n2 + a.1 * b.1 / (n1 * n2)) / (n * n3)
            },
        )
    }
}

/// A sum that carries its rounding errors along. The three terms of a covariance nearly cancel
/// for independent data, and a square root then magnifies what is left.
#[derive(Clone, Copy, Default)]
struct Total {
    sum: f64,
    error: f64,
}

impl Total {
    #[inline(always)]
    fn add(&mut self, term: f64) {
        let sum = self.sum + term;
        let taken = sum - self.sum;
        self.error += (self.sum - (sum - taken)) + (term - taken);
        self.sum = sum;
    }

    #[inline(always)]
    fn value(self) -> f64 {
        self.sum + self.error
    }
}

fn accurate_sum(terms: impl Iterator<Item = f64>) -> f64 {
    let mut total = Total::default();
    terms.for_each(|term| total.add(term));
    total.value()
}
