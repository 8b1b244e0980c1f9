//! The slopes within the small cells of a map.
//!
//! A smooth field less its cells' means is a sawtooth. Two of those agree wherever their slopes do, which is over whole
//! regions, and no band of distance shows that. So each cell loses its plane.

use depmeter_regress::lanes::{FeatureRows, sums_in};
use depmeter_regress::nuisance::Strata;

/// A cell has no extent in a direction that holds less than this share of its squared distances. That is so for the
/// third on a globe.
const FLAT: f64 = 1e-3;

pub(crate) struct Slopes {
    cells: Strata,
    /// For each row, its place along each axis. Within each cell they are orthonormal, or else 0.
    axes: Vec<Vec<f64>>,
}

impl Slopes {
    pub(crate) fn new(places: &[[f64; 3]], cells: Strata) -> Self {
        let cell_of = |row: usize| cells.codes[row] as usize;
        let products = |a: &[f64], b: &[f64]| {
            let mut sums = vec![0.0; cells.sizes.len()];
            (0..a.len())
                .for_each(|row| sums[cell_of(row)] += cells.weights.of(row) * a[row] * b[row]);
            sums
        };
        let remove = |values: &mut [f64], term: &[f64]| {
            let slopes = products(values, term);
            (0..term.len()).for_each(|row| values[row] -= slopes[cell_of(row)] * term[row]);
        };
        let level =
            Vec::from_iter((0..places.len()).map(|row| cells.sizes[cell_of(row)].sqrt().recip()));
        let mut axes = Vec::from_iter(
            (0..3).map(|axis| Vec::from_iter(places.iter().map(|place| place[axis]))),
        );
        let mut extents = vec![0.0; cells.sizes.len()];
        for axis in &mut axes {
            remove(axis, &level);
            extents.iter_mut().zip(products(axis, axis)).for_each(|(extent, own)| *extent += own);
        }
        for next in 0..axes.len() {
            let (done, rest) = axes.split_at_mut(next);
            let axis = &mut rest[0];
            done.iter().for_each(|term| remove(axis, term));
            let squares = products(axis, axis);
            for (row, value) in axis.iter_mut().enumerate() {
                let cell = cell_of(row);
                *value = if squares[cell] > FLAT * extents[cell] {
                    *value / squares[cell].sqrt()
                } else {
                    0.0
                };
            }
        }
        Self { cells, axes }
    }

    pub(crate) fn remove(&self, features: &mut FeatureRows) {
        for axis in &self.axes {
            let rows = features.rows.iter().zip(axis).enumerate();
            let products = rows.map(|(row, (own, place))| {
                own.map(|value| value * (self.cells.weights.of(row) * place) as f32)
            });
            let slopes = sums_in(products, &self.cells);
            for ((own, place), &cell) in features.rows.iter_mut().zip(axis).zip(&self.cells.codes) {
                for (value, slope) in own.iter_mut().zip(slopes[cell as usize]) {
                    *value -= (slope * place) as f32;
                }
            }
        }
    }
}

#[test]
fn a_plane_in_each_cell_leaves_nothing_and_a_bump_stays() {
    let places = Vec::from_iter((0..18).map(|row| [f64::from(row % 3), f64::from(row / 3), 0.0]));
    let cells = Strata::of_codes(
        (0..18).map(|row| row / 9).collect(),
        &depmeter_sample::Weights::equal(18),
    );
    let plane = |(row, [east, north, _]): (usize, &[f64; 3])| {
        (if row < 9 { 2.0 * east - north } else { 5.0 * north }) as f32
    };
    let bump = Vec::from_iter((0..18).map(|row| if row == 4 { 9.0 } else { 0.0 }));
    let mut features =
        FeatureRows::of_vectors(&[places.iter().enumerate().map(plane).collect(), bump], 18);
    features.remove_means(&cells);
    Slopes::new(&places, cells).remove(&mut features);
    assert!(features.lane(0).iter().all(|left| left.abs() < 1e-5));
    assert!((features.lane(1)[4] - 8.0).abs() < 1e-5);
}
