//! Vector maths and run-time dispatch for the depmeter kernels.
//!
//! A kernel is an `#[inline(always)]` function, generic over [`Simd`]. [`vectorize!`] compiles it
//! once for each instruction set and runs the widest that the processor has, without `unsafe`.
//!
//! ```
//! use depmeter_simd::{dot, sin_in_place, vectorize};
//!
//! let mut values = [0.0, std::f64::consts::FRAC_PI_2, 100.0];
//! sin_in_place(&mut values);
//! assert!((values[2] - 100_f64.sin()).abs() < 1e-15);
//! assert_eq!(vectorize!(simd => dot(simd, &[1.0, 2.0], &[3.0, 4.0])), 11.0);
//! ```

mod dispatch;
pub mod interrupt;
mod linear;
mod maths;

pub use dispatch::{level, levels, with_level};
#[doc(hidden)]
pub use fearless_simd::dispatch as dispatch_at;
pub use fearless_simd::{Level, Simd, f32x4, f32x8, f64x4, f64x8, i32x8, prelude, u8x64};
pub use linear::{Float, add_combinations, add_products, add_scaled, dot, sum};
pub use maths::{cos_in_place, exp, ln, map_in_place, sin_in_place};

/// Lanes of `f64` in the widest vector. A buffer of a multiple of this length has no scalar tail.
pub const MAX_LANES: usize = 8;
