//! The features of a column as whole numbers.
//!
//! Sums of whole numbers are exact. So the correlations of two columns are the same to the last bit whichever
//! kernel adds them up, in whatever order of the rows, and with whatever instructions.

use std::ops::{Mul, Sub};

use depmeter_simd::prelude::*;
use depmeter_simd::{dot, sum};

use super::{Basis, LADDER};

/// The most features of a column that meet those of another.
pub const MAX_FEATURES: usize = LADDER[LADDER.len() - 1];

/// Up to this number of rows the products of two features add up within 32 bits.
pub const SHORT_ROWS: usize = 512;

/// The norm of such a feature. With what rounding adds, its square stays below 2³¹.
const SHORT_NORM: f64 = 46_000.0;

/// The features of two bins, in the low and the high 16 bits.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Line(pub(super) [i32; MAX_FEATURES]);

/// Features that are scaled up and rounded to 16 bits. That moves a correlation by about 1e-5.
#[derive(Clone, Debug)]
pub struct Rounded {
    pub(super) lines: Vec<Line>,
    /// Both fields are 0 past the last feature.
    pub norms: [Norm<f64>; MAX_FEATURES],
}

/// What turns the products of a rounded feature, or of a vector of them, into correlations.
#[derive(Clone, Copy, Debug, Default)]
pub struct Norm<T> {
    /// One over its norm once it is centred.
    pub scale: T,
    /// Its mean, which rounding has moved from 0, over its standard deviation.
    pub offset: T,
}

impl<T: Mul<Output = T> + Mul<f64, Output = T> + Sub<Output = T>> Norm<T> {
    /// From the sums of the products with another feature.
    #[inline(always)]
    pub fn correlations(self, products: T, other: Norm<f64>) -> T {
        products * (self.scale * other.scale) - self.offset * other.offset
    }
}

impl Rounded {
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, basis: &Basis) -> Self {
        let (sizes, count) = (&basis.bins.sizes, basis.count().min(MAX_FEATURES));
        let total = sum(simd, sizes);
        let rows = total.round().max(1.0);
        let largest_unit =
            if rows <= SHORT_ROWS as f64 { SHORT_NORM / rows.sqrt() } else { f64::INFINITY };
        let mut rounded = Self {
            lines: vec![Line::default(); sizes.len().div_ceil(2)],
            norms: Default::default(),
        };
        let (mut whole, mut weighted) =
            (vec![0.0; 2 * rounded.lines.len()], vec![0.0; sizes.len()]);
        for index in 0..count {
            // Positive floats are in the order of their bits, whose maximum vectorises.
            let largest =
                basis.feature(index).iter().fold(0, |most, value| value.abs().to_bits().max(most));
            let unit = largest_unit.min(f64::from(i16::MAX) / f64::from_bits(largest));
            for (whole, value) in whole.iter_mut().zip(basis.feature(index)) {
                *whole = (unit * value).round_ties_even();
            }
            for ((weighted, whole), size) in weighted.iter_mut().zip(&whole).zip(sizes) {
                *weighted = whole * size;
            }
            for (line, &[even, odd]) in rounded.lines.iter_mut().zip(whole.as_chunks().0) {
                line.0[index] = (low_bits(even) & 0xffff) | (low_bits(odd) << 16);
            }
            let mean = sum(simd, &weighted) / total;
            let deviation = (dot(simd, &weighted, &whole) / total - mean * mean).sqrt();
            rounded.norms[index] =
                Norm { scale: 1.0 / (deviation * total.sqrt()), offset: mean / deviation };
        }
        rounded
    }

    /// `N` features of one bin from the `first` on, with 0 past the last.
    ///
    /// # Panics
    ///
    /// If there is no such bin, or they reach past the 32nd.
    #[inline(always)]
    pub fn values<const N: usize>(&self, bin: usize, first: usize) -> [i32; N] {
        let both = &self.lines[bin / 2].0[first..][..N];
        std::array::from_fn(|at| (both[at] << (16 - 16 * (bin % 2))) >> 16)
    }
}

/// A whole number as an integer. Adding 1.5·2⁵² leaves it in the low bits, which is faster than a cast that saturates.
#[inline(always)]
fn low_bits(whole: f64) -> i32 {
    (whole + 6_755_399_441_055_744.0).to_bits() as i32
}
