//! The random numbers that the patterns are made of.

use ndarray_rand::rand::{Rng, SeedableRng};
use ndarray_rand::rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

pub(crate) struct Draws(Xoshiro256PlusPlus);

impl Draws {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// On [0, 1).
    pub(crate) fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// On [−1, 1).
    pub(crate) fn symmetric(&mut self) -> f64 {
        2.0 * self.uniform() - 1.0
    }

    pub(crate) fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    pub(crate) fn index(&mut self, len: usize) -> usize {
        self.0.random_range(0..len)
    }

    pub(crate) fn one_of(&mut self, choices: &[f64]) -> f64 {
        choices[self.index(choices.len())]
    }

    pub(crate) fn sign(&mut self) -> f64 {
        self.one_of(&[-1.0, 1.0])
    }

    /// A uniform x, and `curve(x)` with normal noise.
    pub(crate) fn along(&mut self, deviation: f64, curve: impl Fn(f64) -> f64) -> [f64; 2] {
        let x = self.uniform();
        [x, curve(x) + deviation * self.normal()]
    }

    /// As [`along`](Self::along), for the curve or its mirror image.
    pub(crate) fn along_either(&mut self, deviation: f64, curve: impl Fn(f64) -> f64) -> [f64; 2] {
        let sign = self.sign();
        self.along(deviation, |x| sign * curve(x))
    }

    pub(crate) fn blur(&mut self, deviation: f64, point: [f64; 2]) -> [f64; 2] {
        point.map(|value| value + deviation * self.normal())
    }
}
