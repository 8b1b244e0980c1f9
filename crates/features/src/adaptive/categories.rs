//! The kernels for a single column of categories. They need only sums within each category, so
//! their cost does not grow with the number of categories.

use depmeter_copula::gather;
use depmeter_simd::{add_scaled, vectorize};

use super::bins::REPEATED;
use super::{Level, Ordered, SortedBasis};

/// The indicators of a column's categories, as features. Like a [`Basis`](super::Basis), they
/// depend on its ties alone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Categories {
    /// The share of the rows in each category.
    pub shares: Vec<f64>,
    /// The one level of all indicators.
    pub each: Level,
    /// The same, with the categories that occur once taken as one. Those would add only noise to a
    /// test. It is absent if no category occurs twice.
    pub pooled: Option<Level>,
}

/// The squared correlations of one feature with the categories of another column.
#[derive(Clone, Copy, Debug, Default)]
pub struct Explained {
    /// The share of the feature that the categories explain.
    pub by_each: f64,
    /// The same, for the [pooled](Categories::pooled) categories.
    pub by_pooled: f64,
    /// The variance of the indicators that the feature explains, summed over them.
    pub of_indicators: f64,
}

/// How two columns of categories go together.
#[derive(Clone, Copy, Debug)]
pub struct Contingency {
    /// The variance of y's indicators that x explains, and that of x's which y does.
    pub of_indicators: [f64; 2],
    /// Pearson's χ²/n of the [pooled](Categories::pooled) categories.
    pub mean_square: f64,
}

impl Categories {
    /// The categories of a column, which are its distinct values.
    pub fn new(column: Ordered<'_>) -> Self {
        let rows = column.total();
        let shares: Vec<f64> = column.values().map(|value| column.size(value) / rows).collect();
        let pooled: Vec<f64> = pooled_sizes(column).iter().map(|size| size / rows).collect();
        Self { each: level(&shares), pooled: (pooled.len() > 1).then(|| level(&pooled)), shares }
    }

    /// What the categories of `column` share with each feature of another column.
    ///
    /// # Panics
    ///
    /// If the two have other rows, or a row's number is not below `all_rows`.
    pub fn explained(
        column: Ordered<'_>,
        other: SortedBasis<'_>,
        all_rows: usize,
    ) -> Vec<Explained> {
        let (basis, rows) = (other.basis, column.total());
        let bins = gather(&other.bins(all_rows), column.order);
        let zeros = || vec![0.0; basis.padded(0).len()];
        let (mut sums, mut squares, mut between) = (zeros(), zeros(), zeros());
        let (mut lone_sums, mut lone_squares, mut lone) = (zeros(), zeros(), 0.0_f64);
        vectorize!(_ => for category in column.values() {
            let size = column.size(category.clone());
            sums.fill(0.0);
            for (&bin, &row) in bins[category.clone()].iter().zip(&column.order[category]) {
                add_scaled(&mut sums, column.weight(row), basis.padded(bin));
            }
            add_squares(&mut squares, 1.0, &sums);
            if size < REPEATED {
                lone += size;
                add_scaled(&mut lone_sums, 1.0, &sums);
                add_squares(&mut lone_squares, 1.0 / size, &sums);
            } else {
                add_squares(&mut between, 1.0 / size, &sums);
            }
        });
        let of_feature = |at: usize| Explained {
            by_each: (between[at] + lone_squares[at]) / rows,
            by_pooled: (between[at] + lone_sums[at].powi(2) / lone.max(1.0)) / rows,
            of_indicators: squares[at] / (rows * rows),
        };
        (0..basis.count()).map(of_feature).collect()
    }

    /// The table of two columns of categories, of which only the filled cells are visited.
    ///
    /// # Panics
    ///
    /// As [`explained`](Self::explained).
    pub fn contingency(x: Ordered<'_>, y: Ordered<'_>, all_rows: usize) -> Contingency {
        let rows = x.total();
        let (x_sizes, y_sizes) = (pooled_sizes(x), pooled_sizes(y));
        let (x_ties, y_ties) = (x.repeated(), y.repeated());
        let y_pool = y_ties.len();
        let mut codes = vec![y_pool as u32; all_rows];
        for (code, tie) in y_ties.into_iter().enumerate() {
            for &row in &y.order[tie] {
                codes[row as usize] = code as u32;
            }
        }
        let lone = x.values().filter(|value| x.size(value.clone()) < REPEATED);
        let lone_rows: Vec<u32> = lone.flat_map(|value| &x.order[value]).copied().collect();
        let tied_rows = x_ties.iter().map(|tie| &x.order[tie.clone()]);

        // Σ count² over the size of x's category, of y's, and of both.
        let (mut over_x, mut over_y, mut over_both) = (0.0, 0.0, 0.0);
        let mut counts = vec![0.0; y_pool + 1];
        let mut filled = Vec::new();
        for (x_code, category) in tied_rows.chain([&lone_rows[..]]).enumerate() {
            for &row in category {
                let y_code = codes[row as usize] as usize;
                if counts[y_code] == 0.0 {
                    filled.push(y_code);
                }
                counts[y_code] += x.weight(row);
            }
            for y_code in filled.drain(..) {
                let count = std::mem::take(&mut counts[y_code]);
                let (x_size, y_size) = (x_sizes[x_code], y_sizes[y_code]);
                over_both += count * count / (x_size * y_size);
                // A cell of a pool stands for this many cells of one row.
                let (is_x_pool, is_y_pool) = (x_code == x_ties.len(), y_code == y_pool);
                let squares = if is_x_pool || is_y_pool { count } else { count * count };
                over_x += if is_x_pool { squares } else { squares / x_size };
                over_y += if is_y_pool { squares } else { squares / y_size };
            }
        }
        let chance = |column: Ordered<'_>| {
            column.values().map(|value| (column.size(value) / rows).powi(2)).sum::<f64>()
        };
        Contingency {
            of_indicators: [over_x / rows - chance(y), over_y / rows - chance(x)],
            mean_square: (over_both - 1.0).max(0.0),
        }
    }
}

#[inline(always)]
fn add_squares(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source * source;
    }
}

/// The rows of each category that occurs twice or more, and then of all others if there are any.
fn pooled_sizes(column: Ordered<'_>) -> Vec<f64> {
    let mut sizes: Vec<f64> = column.repeated().into_iter().map(|tie| column.size(tie)).collect();
    let lone: f64 =
        column.values().map(|value| column.size(value)).filter(|&size| size < REPEATED).sum();
    if lone > 0.0 {
        sizes.push(lone);
    }
    sizes
}

/// A row in a category with the share p has the leverage (1 − p)/p.
fn level(shares: &[f64]) -> Level {
    let leverages: Vec<f64> = shares.iter().map(|share| (1.0 - share) / share).collect();
    Level::new(shares.len() - 1, &leverages, shares)
}
