//! Seeded synthetic dependencies: those of the RDC and MCDE papers, and a few that neither has.
//!
//! ```
//! let mut patterns = depmeter_patterns::MCDE_POWER.iter();
//! let sphere = patterns.find(|pattern| pattern.name() == "hypersphere").unwrap();
//! let points = sphere.sample(100, 5, 0.0, 1)?;
//! for point in points.rows() {
//!     assert!((point.mapv(|x| (x - 0.5).powi(2)).sum() - 0.25).abs() < 1e-15);
//! }
//! # Ok::<(), depmeter_patterns::Error>(())
//! ```

pub mod confounded;
mod draws;
mod gallery;
mod mcde;
mod other;
mod rdc;
pub mod series;

use ndarray::{Array2, ArrayView1, ShapeBuilder};

use draws::Draws;
pub use gallery::GALLERY;
pub use mcde::{INDEPENDENT, MCDE_POWER};
pub use other::OTHER;
pub use rdc::RDC_POWER;

/// Why a pattern cannot be sampled.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The pattern is not defined for this number of columns.
    #[error("the pattern {name} cannot have {columns} columns")]
    Columns {
        /// The pattern.
        name: &'static str,
        /// The number asked for.
        columns: usize,
    },
    /// The noise is negative or not finite.
    #[error("the noise must be a finite number from 0, not {0}")]
    Noise(f64),
}

/// A way to draw dependent rows.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    name: &'static str,
    shape: Shape,
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    /// Draws a point at the given noise.
    Plane(fn(&mut Draws, f64) -> [f64; 2]),
    /// Changes a uniform point of any dimension. Normal noise is added afterwards.
    Space(fn(&mut Draws, f64, &mut [f64])),
}

impl Pattern {
    const fn plane(name: &'static str, draw: fn(&mut Draws, f64) -> [f64; 2]) -> Self {
        Self { name, shape: Shape::Plane(draw) }
    }

    const fn space(name: &'static str, change: fn(&mut Draws, f64, &mut [f64])) -> Self {
        Self { name, shape: Shape::Space(change) }
    }

    /// Its name in the tables and figures.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Draws a table whose columns are contiguous. The papers raise `noise` from 0 to 1 in 30
    /// steps.
    ///
    /// # Errors
    ///
    /// If the noise is negative or not finite, or the pattern does not have that many columns.
    /// Those of [`MCDE_POWER`] have any number from 2, and the others have 2.
    pub fn sample(
        &self,
        rows: usize,
        columns: usize,
        noise: f64,
        seed: u64,
    ) -> Result<Array2<f64>, Error> {
        if !(noise >= 0.0 && noise.is_finite()) {
            return Err(Error::Noise(noise));
        } else if columns < 2 || (columns > 2 && matches!(self.shape, Shape::Plane(_))) {
            return Err(Error::Columns { name: self.name, columns });
        }
        let (mut draws, mut point) = (Draws::new(seed), vec![0.0; columns]);
        let mut table = Array2::zeros((rows, columns).f());
        for mut row in table.rows_mut() {
            match self.shape {
                Shape::Plane(draw) => point.copy_from_slice(&draw(&mut draws, noise)),
                Shape::Space(change) => {
                    point.fill_with(|| draws.uniform());
                    change(&mut draws, noise, &mut point);
                    point.iter_mut().for_each(|value| *value += noise * draws.normal());
                }
            }
            row.assign(&ArrayView1::from(&point));
        }
        Ok(table)
    }
}
