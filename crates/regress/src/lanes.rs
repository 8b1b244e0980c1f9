//! Least squares on up to eight features of a column at once. They stand side by side in each row, so that one
//! vector instruction serves them all.

use std::borrow::Cow;

use depmeter_features::adaptive::SortedBasis;
use depmeter_sample::Weights;
use depmeter_simd::prelude::*;
use depmeter_simd::{f32x8, vectorize};

use crate::LeastSquares;
use crate::nuisance::Strata;
use crate::vectors::Vector;

/// One vector of single floats. Their precision is ample for a test.
pub const LANES: usize = 8;

/// The features of one row.
pub type Lanes = [f32; LANES];

/// A number for each feature of x and each of y.
pub type Matrix = [[f64; LANES]; LANES];

/// Rows whose products are summed in single precision.
const CHUNK: usize = 256;

/// What is left of a standard feature below this mean square is rounding.
const ROUNDING: f64 = 1e-12;

/// Features of a column, from coarse to fine. Unused lanes are 0.
#[derive(Clone, Debug, Default)]
pub struct FeatureRows {
    /// The features of each row.
    pub rows: Vec<Lanes>,
    /// The lanes in use.
    pub count: usize,
}

/// New features as linear combinations of old ones.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mixture {
    /// For each old feature, its weight in each new one.
    weights: [Lanes; LANES],
    offsets: Lanes,
    count: usize,
}

impl FeatureRows {
    /// At most `count` leading features of a basis.
    pub fn of_basis(sorted: SortedBasis<'_>, count: usize) -> Self {
        let count = count.min(LANES).min(sorted.basis.count());
        let of_bin = |bin: usize| {
            std::array::from_fn(|lane| {
                if lane < count { sorted.basis.of_bin(bin as u8)[lane] as f32 } else { 0.0 }
            })
        };
        let of_bins: Vec<Lanes> = (0..sorted.basis.bins.sizes.len()).map(of_bin).collect();
        let bins = sorted.bins(sorted.order.len());
        Self { rows: bins.iter().map(|&bin| of_bins[usize::from(bin)]).collect(), count }
    }

    /// The first eight of some vectors, which have this number of rows.
    pub fn of_vectors(vectors: &[impl AsRef<[f32]>], rows: usize) -> Self {
        let mut features = Self { rows: vec![Lanes::default(); rows], count: 0 };
        for vector in vectors.iter().take(LANES) {
            features.push(vector.as_ref());
        }
        features
    }

    /// Fills the next lane.
    fn push(&mut self, values: &[f32]) {
        for (row, &value) in self.rows.iter_mut().zip(values) {
            row[self.count] = value;
        }
        self.count += 1;
    }

    /// One feature of every row.
    pub fn lane(&self, lane: usize) -> Vector {
        self.rows.iter().map(|row| row[lane]).collect()
    }

    /// Each feature by itself.
    pub fn vectors(&self) -> Vec<Vector> {
        (0..self.count).map(|lane| self.lane(lane)).collect()
    }

    /// Each row times its weight, if there are any.
    pub fn weighed(&self, weights: Option<&[f64]>) -> Cow<'_, [Lanes]> {
        let weigh = |(row, &weight): (&Lanes, &f64)| row.map(|value| value * weight as f32);
        weights.map_or(self.rows[..].into(), |weights| {
            self.rows.iter().zip(weights).map(weigh).collect()
        })
    }

    /// The mean and the mean square of each feature.
    fn moments(&self, weights: &Weights) -> [[f64; LANES]; 2] {
        let (weighed, mut moments) = (self.weighed(weights.values()), [[0.0; LANES]; 2]);
        vectorize!(simd => for (weighed, rows) in weighed.chunks(CHUNK).zip(self.rows.chunks(CHUNK)) {
            let [mut sums, mut squares] = [f32x8::splat(simd, 0.0); 2];
            for (weighed, row) in weighed.iter().zip(rows) {
                let weighed = f32x8::from_slice(simd, weighed);
                (sums, squares) = (sums + weighed, weighed.mul_add(f32x8::from_slice(simd, row), squares));
            }
            for (totals, sums) in moments.iter_mut().zip([sums, squares]) {
                *totals = std::array::from_fn(|lane| totals[lane] + f64::from(sums.as_slice()[lane]));
            }
        });
        moments.map(|totals| totals.map(|total| total / weights.total()))
    }

    /// Each with the mean 0 and the mean square 1, or 0 throughout if only rounding is left of it. No mean may be
    /// large beside its spread.
    #[must_use]
    pub fn standardised(mut self, weights: &Weights) -> Self {
        let [means, squares] = self.moments(weights);
        let (mut scales, offsets) = (Lanes::default(), means.map(|mean| mean as f32));
        for lane in 0..self.count {
            let variance = squares[lane] - means[lane].powi(2);
            if variance > ROUNDING.max(1e-5 * means[lane].powi(2)) {
                scales[lane] = variance.sqrt().recip() as f32;
            }
        }
        vectorize!(simd => for row in &mut self.rows {
            let centred = f32x8::from_slice(simd, row) - f32x8::from_slice(simd, &offsets);
            (centred * f32x8::from_slice(simd, &scales)).store_slice(row);
        });
        self
    }

    /// Centred and orthonormal, without the features that add nothing.
    #[must_use]
    pub fn orthonormal(self, weights: &Weights) -> Self {
        let mixture = self.orthonormaliser(weights);
        self.mixed(&mixture)
    }

    /// The mixture that makes them so.
    pub fn orthonormaliser(&self, weights: &Weights) -> Mixture {
        let ([means, _], mut fit) = (self.moments(weights), LeastSquares::default());
        let sums = products(&self.weighed(weights.values()), &self.rows);
        for lane in 0..self.count {
            let covariance =
                |other: usize| sums[lane][other] / weights.total() - means[lane] * means[other];
            fit.enter(&std::array::from_fn::<f64, LANES, _>(covariance));
            if fit.left(lane) > ROUNDING.max(1e-5 * means[lane].powi(2)) {
                fit.include(lane);
            }
        }
        let mut mixture = Mixture { count: fit.predictors().len(), ..Mixture::default() };
        for new in 0..mixture.count {
            for (&old, weight) in fit.predictors().iter().zip(fit.basis_vector(new)) {
                mixture.weights[old][new] = weight as f32;
                mixture.offsets[new] -= (weight * means[old]) as f32;
            }
        }
        mixture
    }

    /// The new features of a mixture of these.
    #[must_use]
    pub fn mixed(mut self, mixture: &Mixture) -> Self {
        vectorize!(simd => for row in &mut self.rows {
            let mut mixed = f32x8::from_slice(simd, &mixture.offsets);
            for (&value, weights) in row.iter().zip(&mixture.weights) {
                mixed = f32x8::from_slice(simd, weights).mul_add(value, mixed);
            }
            mixed.store_slice(row);
        });
        self.count = mixture.count;
        self
    }

    /// For each of some orthonormal terms, the least-squares slope of each feature.
    pub fn slopes(&self, terms: &Self) -> [Lanes; LANES] {
        let rows = self.rows.len() as f64;
        products(&terms.rows, &self.rows).map(|sums| sums.map(|sum| (sum / rows) as f32))
    }

    /// Takes out that fit.
    pub fn remove_terms(&mut self, terms: &Self) {
        self.add_terms(-1.0, terms, self.slopes(terms));
    }

    /// Adds a multiple of the fit with these slopes.
    pub fn add_terms(&mut self, multiple: f32, terms: &Self, slopes: [Lanes; LANES]) {
        let slopes = slopes.map(|slopes| slopes.map(|slope| multiple * slope));
        vectorize!(simd => for (row, values) in self.rows.iter_mut().zip(&terms.rows) {
            let mut left = f32x8::from_slice(simd, row);
            for (&value, slopes) in values.iter().zip(&slopes) {
                left = f32x8::from_slice(simd, slopes).mul_add(value, left);
            }
            left.store_slice(row);
        });
    }

    /// The mean of each feature in each stratum.
    pub fn means_in(&self, strata: &Strata) -> Vec<Lanes> {
        sums_in(self.weighed(strata.weights.values()).iter().copied(), strata)
            .iter()
            .zip(&strata.sizes)
            .map(|(sums, size)| sums.map(|sum| (sum / size) as f32))
            .collect()
    }

    /// Takes those out.
    pub fn remove_means(&mut self, strata: &Strata) {
        let means = self.means_in(strata);
        vectorize!(_simd => for (row, &code) in self.rows.iter_mut().zip(&strata.codes) {
            *row = minus(*row, &means[code as usize]);
        });
    }

    /// Cuts each feature at this many times its mean size, so that a few jumps decide nothing.
    pub fn clip(&mut self, times: f32) {
        let mut limits = Lanes::default();
        let scale = times / self.rows.len() as f32;
        vectorize!(_simd => {
            for row in &self.rows {
                limits = std::array::from_fn(|lane| limits[lane] + scale * row[lane].abs());
            }
            for row in &mut self.rows {
                *row = std::array::from_fn(|lane| row[lane].min(limits[lane]).max(-limits[lane]));
            }
        });
    }
}

/// The sum of each feature over some rows.
#[inline(always)]
pub fn sum(rows: &[Lanes]) -> Lanes {
    rows.iter().fold(Lanes::default(), plus)
}

/// Lane by lane.
#[inline(always)]
pub fn plus(sums: Lanes, row: &Lanes) -> Lanes {
    std::array::from_fn(|lane| sums[lane] + row[lane])
}

/// Lane by lane.
#[inline(always)]
pub fn minus(sums: Lanes, row: &Lanes) -> Lanes {
    std::array::from_fn(|lane| sums[lane] - row[lane])
}

/// The sum over the rows of each feature times the same of the other side.
pub fn lane_products(x: &[Lanes], y: &[Lanes]) -> Lanes {
    vectorize!(simd => {
        let mut sums = f32x8::splat(simd, 0.0);
        for (x, y) in x.iter().zip(y) {
            sums = f32x8::from_slice(simd, x).mul_add(f32x8::from_slice(simd, y), sums);
        }
        *sums.as_array()
    })
}

/// The sum over the rows of each feature of x times each of y.
pub fn products(x: &[Lanes], y: &[Lanes]) -> Matrix {
    let mut totals = Matrix::default();
    vectorize!(simd => for (x, y) in x.chunks(CHUNK).zip(y.chunks(CHUNK)) {
        let mut sums = [f32x8::splat(simd, 0.0); LANES];
        for (x, y) in x.iter().zip(y) {
            for (sum, &value) in sums.iter_mut().zip(x) {
                *sum = f32x8::from_slice(simd, y).mul_add(value, *sum);
            }
        }
        for (totals, sums) in totals.iter_mut().zip(sums) {
            *totals = std::array::from_fn(|lane| totals[lane] + f64::from(sums.as_slice()[lane]));
        }
    });
    totals
}

/// The sum of each feature in each stratum.
pub fn sums_in(rows: impl Iterator<Item = Lanes>, strata: &Strata) -> Vec<[f64; LANES]> {
    let mut all = vec![[0.0; LANES]; strata.sizes.len()];
    vectorize!(_simd => {
        // The sums stay in a register for as long as the stratum stays the same.
        let (mut latest, mut sums) = (0, [0.0; LANES]);
        for (row, &code) in rows.zip(&strata.codes) {
            if code as usize != latest {
                all[latest] = sums;
                (latest, sums) = (code as usize, all[code as usize]);
            }
            sums = std::array::from_fn(|lane| sums[lane] + f64::from(row[lane]));
        }
        all[latest] = sums;
    });
    all
}

#[test]
fn products_are_plain_sums_and_orthonormal_features_have_the_identity() {
    let wave =
        |row: u32| std::array::from_fn(|lane| 0.3 + ((row * row) as f32 * (lane + 1) as f32).sin());
    let [x, y] = [0..700, 700..1400]
        .map(|rows| FeatureRows { rows: rows.map(wave).collect(), count: LANES });
    let plain = |x: &FeatureRows, y: &FeatureRows, a: usize, b: usize| -> f64 {
        x.rows.iter().zip(&y.rows).map(|(x, y)| f64::from(x[a]) * f64::from(y[b])).sum()
    };
    for level in depmeter_simd::levels() {
        let (sums, own) = depmeter_simd::with_level(level, || {
            (products(&x.rows, &y.rows), x.clone().orthonormal(&Weights::equal(700)))
        });
        for (a, b) in (0..LANES * LANES).map(|cell| (cell / LANES, cell % LANES)) {
            assert!((sums[a][b] - plain(&x, &y, a, b)).abs() < 1e-3);
            assert!((plain(&own, &own, a, b) / 700.0 - f64::from(a == b)).abs() < 1e-4);
        }
    }
}
