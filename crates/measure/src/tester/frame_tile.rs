//! A measure's tile, kept to the pairs of a frame that it may test.

use std::ops::Range;

use crate::{Autocorrelation, Column, Frame, Interest, Shortcuts, Tile, TilePair};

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
    pub(super) fn new(
        measure: &dyn Shortcuts,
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
