//! Whether the products of what is left of two columns have the mean 0.

use depmeter_cca::Cholesky;
use depmeter_features::adaptive::terms::blocks;
use depmeter_simd::add_products;
use depmeter_stattests::{HarmonicMean, tails};
use itertools::{Itertools, iproduct};

use super::fit::{Vector, dot, parts};
use super::model::Remainders;

/// The features of x and of y in each block, and its share of the evidence.
const BLOCKS: [([usize; 2], f64); 7] = [
    ([1, 1], 0.4),
    ([2, 1], 0.07),
    ([1, 2], 0.07),
    ([2, 2], 0.06),
    ([6, 1], 0.05),
    ([1, 6], 0.05),
    ([4, 4], 0.04),
];

/// The same for so many features of one column itself, against the level of the other.
const OWN_BLOCKS: [(usize, f64); 2] = [(4, 0.06), (8, 0.02)];

/// The share of the block that sees a link turn round along a given column.
const TURNING_WEIGHT: f64 = 0.12;

/// A feature of x times one of y, times a moderator unless that is 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Product {
    x: usize,
    y: usize,
    moderator: usize,
}

fn weighted_blocks(remainders: &Remainders, moderators: usize) -> Vec<(Vec<Product>, f64)> {
    let [x, y] = &remainders.sides;
    let mut all: Vec<(Vec<Product>, f64)> = Vec::new();
    let mut add = |[xs, ys]: [std::ops::Range<usize>; 2], moderators: usize, weight: f64| {
        let block = iproduct!(xs, ys, 0..=moderators)
            .map(|(x, y, moderator)| Product { x, y, moderator })
            .collect();
        match all.iter_mut().find(|(known, _)| *known == block) {
            Some((_, known)) => *known += weight,
            None => all.push((block, weight)),
        }
    };
    let leading = |side: usize, start: usize, count: usize| {
        let side = &remainders.sides[side];
        start..side.features.len().min(start + count.max(side.level))
    };
    for ([x_count, y_count], weight) in BLOCKS {
        add([leading(0, 0, x_count), leading(1, 0, y_count)], 0, weight);
    }
    for (count, weight) in OWN_BLOCKS {
        add([leading(0, x.own, count), 0..y.level], 0, weight);
        add([0..x.level, leading(1, y.own, count)], 0, weight);
    }
    add([0..1, 0..1], moderators, TURNING_WEIGHT);
    all
}

/// The product of each of some vectors with each.
pub(super) fn gram(vectors: &[&[f64]]) -> impl Fn(usize, usize) -> f64 + use<> {
    let (mut sums, width) = (vec![0.0; vectors.len().pow(2)], vectors.len());
    for rows in blocks(vectors[0].len()) {
        let parts: Vec<&[f64]> = vectors.iter().map(|vector| &vector[rows.clone()]).collect();
        add_products(&parts, &parts, &mut sums);
    }
    move |row, column| sums[row * width + column]
}

/// Each block of products is judged by S′V⁻¹S, where S is their sum. V comes once from the products
/// themselves, which holds where both columns vary most on the same rows, and once from the two
/// sides apart, which holds where few rows carry a product. The larger p-value counts.
pub(super) fn p_value(remainders: &Remainders, moderators: &[Vector]) -> f64 {
    let rows = remainders.leverages.len();
    let (x, y) = (&remainders.sides[0].features, &remainders.sides[1].features);
    let ones = vec![1.0; rows];
    let moderators = [vec![&ones[..]], parts(moderators, 0..rows)].concat();
    let all_blocks = weighted_blocks(remainders, moderators.len() - 1);
    let products: Vec<Product> =
        all_blocks.iter().flat_map(|(block, _)| block).copied().unique().collect();

    let (mut sums, mut squares) =
        (vec![0.0; products.len()], vec![0.0; products.len() * products.len()]);
    for rows in blocks(rows) {
        // A fitted row's residuals are too small by its leverage.
        let scales: Vector = remainders.leverages[rows.clone()]
            .iter()
            .map(|leverage| 1.0 / (1.0 - leverage).sqrt())
            .collect();
        let mut values = Vec::new();
        for (product, sum) in products.iter().zip(&mut sums) {
            let mut of_rows: Vector = x[product.x][rows.clone()]
                .iter()
                .zip(&y[product.y][rows.clone()])
                .map(|(x, y)| x * y)
                .collect();
            let moderator = &moderators[product.moderator][rows.clone()];
            *sum += dot(&of_rows, moderator);
            of_rows
                .iter_mut()
                .zip(moderator)
                .zip(&scales)
                .for_each(|((value, moderator), scale)| *value *= moderator * scale);
            values.push(of_rows);
        }
        let values = parts(&values, 0..rows.len());
        add_products(&values, &values, &mut squares);
    }

    let (of_x, of_y, of_moderators) =
        (gram(&parts(x, 0..rows)), gram(&parts(y, 0..rows)), gram(&moderators));
    let pooled_rows = (rows * remainders.freedom) as f64;
    let own = |a: usize, b: usize| squares[a * products.len() + b];
    let apart = |a: usize, b: usize| {
        let (a, b) = (products[a], products[b]);
        of_x(a.x, b.x) * of_y(a.y, b.y) * of_moderators(a.moderator, b.moderator) / pooled_rows
    };
    let mut all = HarmonicMean::default();
    for (block, weight) in &all_blocks {
        // A feature that the given columns explain is nothing but rounding.
        let is_left = |&place: &usize| apart(place, place) > 1e-12 * rows as f64;
        let places: Vec<usize> = block
            .iter()
            .filter_map(|own| products.iter().position(|other| other == own))
            .filter(is_left)
            .collect();
        let tail = |covariance: &dyn Fn(usize, usize) -> f64| {
            let (factor, kept) =
                Cholesky::of_gram(places.len(), |a, b| covariance(places[a], places[b]));
            let whitened =
                factor.coordinates(kept.iter().map(|&index| sums[places[index]]).collect());
            let count = kept.len() as f64;
            tails::explained(dot(&whitened, &whitened) / rows as f64, count, rows as f64 - count)
        };
        all.add(*weight, tail(&own).max(tail(&apart)));
    }
    all.p_value()
}
