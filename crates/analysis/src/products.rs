//! A quick look at very many interactions, through the products of a few features of each column.

use std::ops::Range;

use depmeter_features::adaptive::Basis;
use depmeter_measure::{Frame, Series, Weights};
use depmeter_regress::vectors::{Orthonormal, Vector};
use depmeter_sample::spread_over;
use rayon::prelude::*;

/// A slope and a bend, or the commonest categories.
const DEGREES: usize = 2;
const CATEGORIES: usize = 3;

/// Near p = 1e-7, each degree of freedom raises the χ² that is needed by about this much.
const COST_OF_A_TERM: f64 = 2.5;

/// A few orthonormal features of each column. They have mean 0 and mean square 1, and are 0 in its gaps.
pub(crate) struct LowFeatures {
    vectors: Vec<Vector>,
    /// Where each column's begin, and last their number.
    starts: Vec<usize>,
}

impl LowFeatures {
    pub(crate) fn new(columns: &[Series<'_>]) -> Self {
        let of_columns: Vec<Vec<Vector>> = columns.par_iter().map(features).collect();
        let mut all = Self { vectors: Vec::new(), starts: vec![0] };
        for features in of_columns {
            all.vectors.extend(features);
            all.starts.push(all.vectors.len());
        }
        all
    }

    pub(crate) fn width(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn of(&self, column: usize) -> &[Vector] {
        &self.vectors[self.starts[column]..self.starts[column + 1]]
    }

    /// Those of all columns from `first` on.
    pub(crate) fn from(&self, first: usize) -> &[Vector] {
        &self.vectors[self.starts[first]..]
    }

    /// Where those of a column stand among the features [`from`](Self::from) `first` on.
    pub(crate) fn places(&self, column: usize, first: usize) -> Range<usize> {
        self.starts[column] - self.starts[first]..self.starts[column + 1] - self.starts[first]
    }
}

fn features(series: &Series<'_>) -> Vec<Vector> {
    let Ok(filled) = Frame::new([series.clone()]).and_then(|frame| frame.complete(&[0])) else {
        return Vec::new();
    };
    let ranking = filled.column(0).ranking();
    let count = if series.is_categorical() { CATEGORIES } else { DEGREES };
    let features = Basis::new(ranking.into(), series.is_categorical()).of_rows(ranking, count);
    let features = features.into_iter().map(|feature| spread(series, feature, 0.0));
    Orthonormal::new(&Vec::from_iter(features), &Weights::equal(series.rows()), 0.0).vectors
}

/// From a value for each filled row of a column to one for every row.
pub(crate) fn spread<T: Copy>(series: &Series<'_>, of_filled: Vec<T>, in_gaps: T) -> Vec<T> {
    spread_over(series.rows(), |row| series.has(row), of_filled, in_gaps)
}

/// The evidence in some dot products, on the scale of χ² with one degree of freedom: that of the
/// first alone, or of all together. `scale` turns a square into a χ².
pub(crate) fn evidence<'d>(dots: impl Iterator<Item = &'d f64>, scale: f64) -> f64 {
    let mut squares = dots.map(|dot| scale * dot * dot);
    let first = squares.next().unwrap_or(0.0);
    let others: f64 = squares.map(|square| square - COST_OF_A_TERM).sum();
    first + others.max(0.0)
}

/// A set of columns, and the [`evidence`] for it.
#[derive(Clone, Copy)]
pub(crate) struct Lead<const SIZE: usize> {
    pub(crate) evidence: f64,
    pub(crate) columns: [usize; SIZE],
}

/// The best of very many sets, in bounded memory.
pub(crate) struct Shortlist<const SIZE: usize> {
    leads: Vec<Lead<SIZE>>,
    length: usize,
    /// Sets with less evidence have already been dropped.
    floor: f64,
}

impl<const SIZE: usize> Shortlist<SIZE> {
    pub(crate) fn new(length: usize) -> Self {
        Self { leads: Vec::new(), length, floor: 0.0 }
    }

    pub(crate) fn offer(&mut self, lead: Lead<SIZE>) {
        if lead.evidence >= self.floor {
            self.leads.push(lead);
            if self.leads.len() > 2 * self.length {
                self.trim();
                self.floor = self.leads.last().map_or(0.0, |last| last.evidence);
            }
        }
    }

    pub(crate) fn merged(mut self, other: Self) -> Self {
        for lead in other.leads {
            self.offer(lead);
        }
        self
    }

    /// The best first. Equals go by their columns, so that threads cannot change the result.
    pub(crate) fn best(mut self) -> Vec<Lead<SIZE>> {
        self.trim();
        self.leads
    }

    fn trim(&mut self) {
        self.leads
            .sort_by(|a, b| b.evidence.total_cmp(&a.evidence).then(a.columns.cmp(&b.columns)));
        self.leads.truncate(self.length);
    }
}
