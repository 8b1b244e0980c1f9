//! All that centring needs of two symmetric matrices, a and b, with zero diagonals.

use depmeter_simd::{dot, sum, vectorize};

/// So few terms are added plainly, and only their sums with care.
pub(super) const BLOCK: usize = 256;

pub(super) struct Sums {
    pub(super) rows: usize,
    /// Σ aᵢⱼbᵢⱼ
    pub(super) product: f64,
    /// Σ aᵢbᵢ, where aᵢ = Σⱼ aᵢⱼ
    pub(super) row_product: f64,
    pub(super) margins: [Margin; 2],
}

/// The sums of one matrix alone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Margin {
    /// Σ aᵢⱼ²
    pub(super) squares: f64,
    /// Σ aᵢ²
    row_squares: f64,
    /// Σ aᵢ
    total: f64,
}

impl Margin {
    pub(super) fn new(squares: f64, row_sums: &[f64]) -> Self {
        Self {
            squares,
            row_squares: accurate_dot(row_sums, row_sums),
            total: accurate_sum(row_sums),
        }
    }
}

impl Sums {
    /// The mean product of the doubly centred matrices, for (a, b), (a, a) and (b, b).
    pub(super) fn covariances(&self, unbiased: bool) -> [f64; 3] {
        let n = self.rows as f64;
        let [n1, n2, n3] = if unbiased { [n - 1.0, n - 2.0, n - 3.0] } else { [n; 3] };
        let centred = |cells: f64, rows: f64, totals: f64| {
            (cells - 2.0 * rows / n2 + totals / (n1 * n2)) / (n * n3)
        };
        let [a, b] = self.margins;
        let variance = |own: Margin| centred(own.squares, own.row_squares, own.total * own.total);
        [centred(self.product, self.row_product, a.total * b.total), variance(a), variance(b)]
    }
}

/// A sum that carries its rounding errors along. The three terms of a covariance nearly cancel
/// for independent data, and a square root then magnifies what is left.
#[derive(Clone, Copy, Default)]
pub(super) struct Total {
    sum: f64,
    error: f64,
}

impl Total {
    #[inline(always)]
    pub(super) fn add(&mut self, term: f64) {
        let sum = self.sum + term;
        let taken = sum - self.sum;
        self.error += (self.sum - (sum - taken)) + (term - taken);
        self.sum = sum;
    }

    #[inline(always)]
    pub(super) fn value(self) -> f64 {
        self.sum + self.error
    }
}

pub(super) fn accurate_sum(terms: &[f64]) -> f64 {
    let mut total = Total::default();
    vectorize!(simd => for block in terms.chunks(BLOCK) {
        total.add(sum(simd, block));
    });
    total.value()
}

pub(super) fn accurate_dot(a: &[f64], b: &[f64]) -> f64 {
    let mut total = Total::default();
    vectorize!(simd => for (a, b) in a.chunks(BLOCK).zip(b.chunks(BLOCK)) {
        total.add(dot(simd, a, b));
    });
    total.value()
}
