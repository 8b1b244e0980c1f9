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
        // Scaling 64 bits to the range is biased by less than 1e-10, and needs no division.
        for last in (1..items.len()).rev() {
            items.swap(last, ((u128::from(self.0.next_u64()) * (last as u128 + 1)) >> 64) as usize);
        }
    }
}
