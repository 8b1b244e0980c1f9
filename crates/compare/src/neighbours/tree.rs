//! A flat k-d tree that finds every point's nearest neighbours.

use std::ops::Range;

use depmeter_copula::gather;
use depmeter_measure::PARALLEL_ROWS;
use depmeter_simd::vectorize;
use rayon::prelude::*;

/// A leaf is scanned whole with vector instructions, which is cheaper than descending further.
const LEAF: usize = 32;

pub(super) trait Norm {
    /// Takes one more coordinate's difference into a distance.
    fn extend(distance: f64, difference: f64) -> f64;
}

pub(super) struct Maximum;

pub(super) struct SquaredEuclidean;

impl Norm for Maximum {
    #[inline(always)]
    fn extend(distance: f64, difference: f64) -> f64 {
        larger(distance, difference.abs())
    }
}

impl Norm for SquaredEuclidean {
    #[inline(always)]
    fn extend(distance: f64, difference: f64) -> f64 {
        distance + difference * difference
    }
}

/// `f64::max` spends instructions on NaN, which cannot occur here.
#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// Points in the order of the leaves. Node i has the children 2i and 2i + 1, and the root is 1.
pub(super) struct Tree {
    /// Padded with infinities, so that a whole leaf can be loaded from any point.
    columns: Vec<Vec<f64>>,
    spans: Vec<Range<usize>>,
    /// The lowest and highest value of each column, one node after another.
    boxes: Vec<[f64; 2]>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Neighbour {
    pub(super) distance: f64,
    pub(super) point: usize,
}

impl Tree {
    pub(super) fn new(columns: &[&[f64]]) -> Self {
        let (rows, width) = (columns[0].len(), columns.len());
        let nodes = 2 * rows.div_ceil(LEAF).next_power_of_two();
        let mut spans = vec![0..rows; nodes];
        let mut boxes = vec![[0.0; 2]; nodes * width];
        let mut order: Vec<u32> = (0..rows as u32).collect();
        for node in 1..nodes {
            let Range { start, end } = spans[node];
            let points = &mut order[start..end];
            let sides = &mut boxes[node * width..][..width];
            for (side, column) in sides.iter_mut().zip(columns) {
                let values = points.iter().map(|&row| column[row as usize]);
                *side = values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| {
                    [-larger(-low, -value), larger(high, value)]
                });
            }
            if 2 * node < nodes {
                let length = |axis: usize| sides[axis][1] - sides[axis][0];
                let longest = columns
                    [(0..width).max_by(|&a, &b| length(a).total_cmp(&length(b))).unwrap_or(0)];
                let middle = points.len().div_ceil(LEAF).div_ceil(2) * LEAF;
                if middle < points.len() {
                    points.select_nth_unstable_by(middle, |&a, &b| {
                        longest[a as usize].total_cmp(&longest[b as usize])
                    });
                }
                let middle = end.min(start + middle);
                (spans[2 * node], spans[2 * node + 1]) = (start..middle, middle..end);
            }
        }
        let padded = |column: &&[f64]| [gather(column, &order), vec![f64::INFINITY; LEAF]].concat();
        Self { columns: columns.iter().map(padded).collect(), spans, boxes }
    }

    pub(super) fn coordinate(&self, point: usize, axis: usize) -> f64 {
        self.columns[axis][point]
    }

    /// Σ `term(point, neighbours)` over the points, each with its `count` nearest others, nearest
    /// first. If there are too few, the last are infinitely far.
    pub(super) fn sum_over_points<N: Norm>(
        &self,
        count: usize,
        term: impl Fn(usize, &[Neighbour]) -> f64 + Sync,
    ) -> f64 {
        let rows = self.spans[1].end;
        // A search costs more with each column, so fewer make a task that is worth a thread.
        let task_rows = (PARALLEL_ROWS / self.columns.len().pow(2)).max(LEAF);
        let part = |first: usize| {
            let mut nearest = vec![Neighbour::default(); count];
            let mut pending = Vec::new();
            let mut query = Vec::new();
            let mut sum = 0.0;
            vectorize!(_ => for point in first..rows.min(first + task_rows) {
                depmeter_simd::interrupt::checkpoint();
                query.clear();
                query.extend(self.columns.iter().map(|column| column[point]));
                self.search::<N>(point, &query, &mut nearest, &mut pending);
                sum += term(point, &nearest);
            });
            sum
        };
        if rows <= task_rows {
            return part(0);
        }
        (0..rows).into_par_iter().step_by(task_rows).map(part).collect::<Vec<f64>>().iter().sum()
    }

    /// Begins in the point's own leaf, and then takes the sibling at each level, lowest first.
    #[inline(always)]
    fn search<N: Norm>(
        &self,
        point: usize,
        query: &[f64],
        nearest: &mut [Neighbour],
        pending: &mut Vec<usize>,
    ) {
        let (first_leaf, last) = (self.spans.len() / 2, nearest.len() - 1);
        nearest.fill(Neighbour { distance: f64::INFINITY, point });
        let mut own = 1;
        while own < first_leaf {
            own = 2 * own + usize::from(point >= self.spans[2 * own].end);
            pending.push(own ^ 1);
        }
        pending.push(own);
        while let Some(node) = pending.pop() {
            let gaps = self
                .sides(node)
                .iter()
                .zip(query)
                .map(|(&[low, high], value)| larger(larger(low - value, value - high), 0.0));
            if gaps.fold(0.0, N::extend) >= nearest[last].distance {
                continue;
            } else if node < first_leaf {
                pending.extend([2 * node, 2 * node + 1]);
                continue;
            }
            let (start, mut distances) = (self.spans[node].start, [0.0; LEAF]);
            for (column, value) in self.columns.iter().zip(query) {
                for (distance, other) in distances.iter_mut().zip(&column[start..start + LEAF]) {
                    *distance = N::extend(*distance, other - value);
                }
            }
            let mut closer = (0..LEAF).fold(0_u32, |bits, lane| {
                bits | u32::from(distances[lane] < nearest[last].distance) << lane
            });
            while closer != 0 {
                let lane = closer.trailing_zeros() as usize;
                closer &= closer - 1;
                // The newcomer sinks to its place without a branch.
                let is_itself = start + lane == point;
                let distance = if is_itself { f64::INFINITY } else { distances[lane % LEAF] };
                let mut carried = Neighbour { distance, point: start + lane };
                for kept in nearest.iter_mut() {
                    (*kept, carried) = std::hint::select_unpredictable(
                        carried.distance < kept.distance,
                        (carried, *kept),
                        (*kept, carried),
                    );
                }
            }
        }
    }

    /// Widens `extents` to the largest difference, in each column, from `point` to the points of
    /// `node` that lie within `radius` in the maximum norm.
    pub(super) fn widen(&self, node: usize, point: usize, radius: f64, extents: &mut [f64]) {
        let offsets = || {
            self.sides(node)
                .iter()
                .enumerate()
                .map(|(axis, side)| side.map(|edge| edge - self.coordinate(point, axis)))
        };
        if offsets().any(|[low, high]| low > radius || -high > radius) {
            return;
        }
        if offsets().all(|[low, high]| -low <= radius && high <= radius) {
            for (extent, [low, high]) in extents.iter_mut().zip(offsets()) {
                *extent = extent.max(-low).max(high);
            }
        } else if 2 * node < self.spans.len() {
            self.widen(2 * node, point, radius, extents);
            self.widen(2 * node + 1, point, radius, extents);
        } else {
            for other in self.spans[node].clone() {
                let differences =
                    self.columns.iter().map(|column| (column[other] - column[point]).abs());
                if differences.clone().all(|difference| difference <= radius) {
                    for (extent, difference) in extents.iter_mut().zip(differences) {
                        *extent = extent.max(difference);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn sides(&self, node: usize) -> &[[f64; 2]] {
        &self.boxes[node * self.columns.len()..][..self.columns.len()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<N: Norm>(tree: &Tree, rows: usize) {
        let visited = tree.sum_over_points::<N>(3, |point, nearest| {
            let distance = |other: usize| {
                tree.columns.iter().map(|column| column[other] - column[point]).fold(0.0, N::extend)
            };
            let mut all: Vec<f64> =
                (0..rows).filter(|&other| other != point).map(distance).collect();
            all.sort_by(f64::total_cmp);
            for (neighbour, expected) in nearest.iter().zip(all) {
                assert_eq!([neighbour.distance, distance(neighbour.point)], [expected; 2]);
            }
            1.0
        });
        assert_eq!(visited, rows as f64);
    }

    #[test]
    fn neighbours_equal_those_of_an_exhaustive_search() {
        let mut random = depmeter_measure::Random::new(1, "points", 0);
        for (rows, width, levels) in
            [(4, 1, 1e9), (33, 2, 3.0), (64, 1, 1e9), (700, 3, 1e9), (1025, 4, 2.0)]
        {
            let columns: Vec<Vec<f64>> = (0..width)
                .map(|_| (0..rows).map(|_| (levels * random.normal()).round()).collect())
                .collect();
            let tree = Tree::new(&columns.iter().map(Vec::as_slice).collect::<Vec<_>>());
            for level in depmeter_simd::levels() {
                depmeter_simd::with_level(level, || {
                    (check::<Maximum>(&tree, rows), check::<SquaredEuclidean>(&tree, rows))
                });
            }
        }
    }
}
