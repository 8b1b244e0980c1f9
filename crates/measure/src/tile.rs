//! The p-values of many pairs at once, for a table of which few pairs are listed.

use std::ops::Range;

use crate::{Autocorrelation, Column, Frame, PairMeasure};

/// Some columns that a measure has packed, to test each with many others. All have the same rows, which are
/// independent and have no weights.
pub trait Tile: Sync {
    /// Whether it tests the pairs of this column, be that one of its own or another.
    fn takes(&self, column: &Column<'_>) -> bool;

    /// The pairs of interest of its columns with these. A pair is tested only if the place of x is below that of y
    /// plus `lead`.
    fn test(&self, ys: &[&Column<'_>], lead: usize, interest: Interest) -> Vec<TilePair>;
}

/// Which pairs a [`Tile`] must give. It saves work on the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interest {
    /// All with a p-value up to this.
    pub counted: f64,
    /// And those up to this, if they may reach the least score.
    pub listed: f64,
    /// That score.
    pub least_score: f64,
}

impl Interest {
    /// If no higher p-values are counted, a tile need not work out most of the others.
    pub const FAINT: f64 = 1e-6;
}

/// What a [`Tile`] tells of two columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TilePair {
    /// The place of one column.
    pub x: usize,
    /// That of the other.
    pub y: usize,
    /// The p-value that their own test gives.
    pub p_value: f64,
    /// If not, their score is below the least of interest.
    pub may_reach: bool,
}

/// A tile of some columns of a frame. It covers the pairs that need no more than the measure's plain test.
pub struct FrameTile<'f> {
    frame: &'f Frame<'f>,
    tile: Box<dyn Tile>,
    xs: Range<usize>,
}

/// The pairs that a [`FrameTile`] has tested.
#[derive(Debug, Default)]
pub struct Covered {
    /// Those of interest, with the indices of their columns in the frame.
    pub pairs: Vec<TilePair>,
    sides: [CoveredColumns; 2],
}

#[derive(Debug, Default)]
struct CoveredColumns {
    first: usize,
    /// Absent for a column that is not covered.
    autocorrelations: Vec<Option<Autocorrelation>>,
}

impl Covered {
    /// Whether the pair of these columns is among them, be it of interest or not.
    #[inline]
    pub fn contains(&self, x: usize, y: usize) -> bool {
        let of = |side: &CoveredColumns, column: usize| {
            *side.autocorrelations.get(column - side.first)?
        };
        of(&self.sides[0], x).zip(of(&self.sides[1], y)).is_some_and(|(x, y)| !x.matters(y))
    }
}

impl<'f> FrameTile<'f> {
    pub(crate) fn new(
        measure: &impl PairMeasure,
        frame: &'f Frame<'f>,
        xs: Range<usize>,
    ) -> Option<Self> {
        let is_plain =
            frame.filled().weights().kind().is_none() && frame.complete_rows(&[]) == Ok(None);
        let tile = is_plain.then(|| measure.tile(&columns(frame, xs.clone())))??;
        Some(Self { frame, tile, xs })
    }

    /// Tests its columns with the later ones among `ys`, which begin no earlier than its own.
    pub fn test(&self, ys: Range<usize>, interest: Interest) -> Covered {
        let sides = [self.xs.clone(), ys.clone()].map(|columns| self.covered(columns));
        let mut covered = Covered { pairs: Vec::new(), sides };
        let mut pairs =
            self.tile.test(&columns(self.frame, ys.clone()), ys.start - self.xs.start, interest);
        pairs.retain_mut(|pair| {
            (pair.x, pair.y) = (self.xs.start + pair.x, ys.start + pair.y);
            covered.contains(pair.x, pair.y)
        });
        covered.pairs = pairs;
        covered
    }

    fn covered(&self, columns: Range<usize>) -> CoveredColumns {
        let are_related = !self.frame.structure().are_independent();
        let mut autocorrelations = Vec::new();
        for series in &self.frame.series()[columns.clone()] {
            let own = if are_related { series.autocorrelation() } else { Autocorrelation::None };
            autocorrelations
                .push((!series.has_gaps() && self.tile.takes(series.column())).then_some(own));
        }
        CoveredColumns { first: columns.start, autocorrelations }
    }
}

fn columns<'f>(frame: &'f Frame<'f>, indices: Range<usize>) -> Vec<&'f Column<'f>> {
    indices.map(|index| frame.filled().column(index)).collect()
}
