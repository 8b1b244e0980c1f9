//! Seeded random streams.

use ndarray_rand::rand::{Rng, RngCore, SeedableRng};
use ndarray_rand::rand_distr::StandardNormal;
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// The seed of every measure that is not given one. It is fixed, so results repeat.
pub const DEFAULT_SEED: u64 = 0;

/// A random stream that belongs to one piece of work, and so to no thread.
///
/// ```
/// use depmeter_measure::Random;
///
/// let draw = |item| Random::new(7, "slice", item).uniform();
/// assert_eq!(draw(3), draw(3));
/// assert_ne!(draw(3), draw(4));
/// ```
#[derive(Clone, Debug)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// The stream of the `item`-th piece of work of one `purpose`. Streams that differ in any of
    /// the three arguments are independent.
    pub fn new(seed: u64, purpose: &str, item: u64) -> Self {
        let purpose = purpose
            .bytes()
            .fold(0_u64, |hash, byte| hash.wrapping_mul(257).wrapping_add(byte.into()));
        let mix = |state: u64, word: u64| SplitMix64::seed_from_u64(state ^ word).next_u64();
        Self(Xoshiro256PlusPlus::seed_from_u64([seed, purpose, item].into_iter().fold(0, mix)))
    }

    /// A seed for other work.
    pub fn seed(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A whole number from 0 to `last`, inclusive.
    pub fn up_to(&mut self, last: usize) -> usize {
        self.0.random_range(0..=last)
    }

    /// A uniform number in [0, 1).
    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// A standard normal number.
    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    /// Puts the items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, scale(self.0.next_u64(), last));
        }
    }
}

/// Random whole numbers that can be drawn in any order, each for two multiplications. It is for
/// work so small that seeding a [`Random`] would cost more.
///
/// ```
/// let draws = depmeter_measure::Draws::new(7, "slices", 0);
/// assert_eq!(draws.up_to(3, 999), draws.up_to(3, 999));
/// assert_ne!(draws.up_to(3, 999), draws.up_to(4, 999));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Draws(u64);

impl Draws {
    /// The numbers of one piece of work, as [`Random::new`].
    pub fn new(seed: u64, purpose: &str, item: u64) -> Self {
        Self(Random::new(seed, purpose, item).seed())
    }

    /// The number at `place` in the series, from 0 to `last`, inclusive.
    #[inline(always)]
    pub fn up_to(self, place: u64, last: usize) -> usize {
        // SplitMix64, whose state at any place is one product away.
        let state = self.0.wrapping_add(place.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let state = (state ^ (state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let state = (state ^ (state >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        scale(state ^ (state >> 31), last)
    }
}

/// Takes 64 random bits to 0..=last. That is biased by less than 1e-10, and needs no division.
#[inline(always)]
fn scale(bits: u64, last: usize) -> usize {
    ((u128::from(bits) * (last as u128 + 1)) >> 64) as usize
}
