//! A column as the model of the target takes it. A gap is one more value.

use depmeter_features::Spline;
use depmeter_features::adaptive::terms::blocks;
use depmeter_measure::{Error, Frame, Series};
use depmeter_regress::nuisance::{Coordinate, Strata};
use depmeter_regress::vectors::{Vector, narrow};

use crate::products::spread;

/// The finest curve of a column, and the rows that each of its features needs.
const MAX_FEATURES: usize = 36;
const ROWS_A_FEATURE: usize = 8;

/// Numbers are also cut into up to `MAX_BINS` bins, which show a curve too fine for the first features.
const MAX_BINS: usize = 48;
const ROWS_A_BIN: usize = 12;

pub(super) struct Candidate<'a> {
    pub(super) series: Series<'a>,
    /// Absent for categories.
    curve: Option<Curve>,
    /// Its categories or its bins, with the gaps as one more.
    pub(super) cells: Strata,
}

struct Curve {
    /// On a scale near to normal, and NaN in the gaps.
    values: Vec<f64>,
    spline: Spline,
}

impl<'a> Candidate<'a> {
    pub(super) fn new(series: Series<'a>) -> Result<Self, Error> {
        let weights = &series.column().weights().clone();
        if series.count() == 0 {
            return Ok(Self { cells: Strata::new(weights, []), series, curve: None });
        }
        if series.is_categorical() || series.distinct() < 2 {
            let whole = series.with_gaps_as_values()?;
            let cells = Strata::new(weights, whole.iter().map(|part| part.column().ranking()));
            return Ok(Self { series, curve: None, cells });
        }
        let filled = Frame::new([series.clone()])?.complete(&[0])?;
        let (column, rows) = (filled.column(0), filled.rows());
        let ranking = column.ranking();
        let values = Coordinate::of_column(column).values;
        let count = (column.weights().total() as usize / ROWS_A_FEATURE)
            .clamp(1, MAX_FEATURES)
            .min(ranking.distinct() - 1);
        let spline = Spline::new(&values, ranking.order(), count);

        let bins = (rows / ROWS_A_BIN).clamp(1, MAX_BINS);
        let bin = |&rank: &u32| ((rank as usize - 1) * bins / (2 * rows)) as u32;
        let codes = spread(&series, ranking.doubled_ranks().iter().map(bin).collect(), bins as u32);
        let curve = Some(Curve { values: spread(&series, values, f64::NAN), spline });
        Ok(Self { series, curve, cells: Strata::of_codes(codes, weights) })
    }

    pub(super) fn varies(&self) -> bool {
        self.curve.is_some() || self.cells.sizes.len() > 1
    }

    /// Whether each of its categories has only one value of another column, as a product has one category.
    pub(super) fn determines(&self, other: &Self) -> bool {
        let mut first_rows = vec![None; self.cells.sizes.len()];
        let is_same = |(row, &code): (usize, &u32)| {
            other.series.is_same(row, *first_rows[code as usize].get_or_insert(row))
        };
        self.is_categorical() && self.cells.codes.iter().enumerate().all(is_same)
    }

    pub(super) fn is_categorical(&self) -> bool {
        self.curve.is_none()
    }

    /// Its first features: those of a spline, which are 0 in the gaps, or its commonest categories.
    pub(super) fn features(&self, count: usize) -> Vec<Vector> {
        let Some(Curve { values, spline }) = &self.curve else {
            return self.cells.indicators(count);
        };
        let mut all = vec![Vec::with_capacity(values.len()); count.min(spline.count())];
        let mut block = Vec::new();
        for rows in blocks(values.len()) {
            let values = &values[rows];
            block.resize(all.len() * values.len(), 0.0);
            spline.fill(values, &mut block);
            for (feature, part) in all.iter_mut().zip(block.chunks_exact(values.len())) {
                feature.extend(
                    part.iter().map(|&value| if value.is_nan() { 0.0 } else { value as f32 }),
                );
            }
        }
        all
    }

    /// The indicator of the gaps in a column of numbers. Those of categories are a category.
    pub(super) fn gaps(&self) -> Option<Vector> {
        self.curve.as_ref()?;
        Some(narrow(&self.series.gaps()?.to_floats()))
    }
}
