//! The p-values of very many pairs of short columns, with a pair in each lane of a vector.
//!
//! The products are those of [`Cells`](depmeter_features::adaptive::Cells), since both are exact, and the tails are
//! those of a [`Ladder`](super::ladder::Ladder). So each p-value is that of its pair alone, to the last bit.
//!
//! 1. [`panel`] packs the columns of x once, and multiplies them with one y after another.
//! 2. [`blocks`] sums the squared correlations, and tests the pairs that may matter.

mod blocks;
mod panel;

use std::sync::Arc;

use depmeter_features::adaptive::{Basis, SHORT_ROWS};
use depmeter_measure::{Column, Interest, Tile, TilePair};
use depmeter_simd::prelude::*;
use depmeter_simd::vectorize;
use rayon::prelude::*;

use super::MIN_ROWS;
use blocks::Blocks;
use panel::{Panel, Short};

/// See `PairMeasure::tile`.
pub(super) fn new(columns: &[&Column<'_>]) -> Option<Box<dyn Tile>> {
    let rows = columns.first()?.rows();
    (MIN_ROWS..=SHORT_ROWS).contains(&rows).then(|| vectorize!(simd => packed(simd, columns, rows)))
}

fn packed<S: Simd>(simd: S, columns: &[&Column<'_>], rows: usize) -> Box<dyn Tile> {
    let pack = |columns: &[&Column<'_>]| {
        Panel::new(simd, &Vec::from_iter(columns.iter().map(|column| Short::new(column))), rows)
    };
    Box::new(Panels { simd, rows, all: columns.par_chunks(S::i32s::LEN).map(pack).collect() })
}

fn has_order(column: &Column<'_>) -> bool {
    match column.ranking().distinct() {
        1 => false,
        distinct => !column.is_categorical() || distinct == 2,
    }
}

fn basis(column: &Column<'_>) -> Option<Arc<Basis>> {
    has_order(column).then(|| Basis::shared(column.ranking().into()))
}

struct Panels<S: Simd> {
    simd: S,
    rows: usize,
    all: Vec<Panel<S>>,
}

impl<S: Simd> Tile for Panels<S> {
    fn takes(&self, column: &Column<'_>) -> bool {
        has_order(column)
    }

    fn test(&self, ys: &[&Column<'_>], lead: usize, interest: Interest) -> Vec<TilePair> {
        let ys: Vec<Option<Short>> = ys.par_iter().map(|column| Short::new(column)).collect();
        let of_panel = |index: usize| {
            self.simd.vectorize(
                #[inline(always)]
                || self.test_panel(index, &ys, lead, interest),
            )
        };
        (0..self.all.len()).into_par_iter().with_max_len(1).flat_map_iter(of_panel).collect()
    }
}

impl<S: Simd> Panels<S> {
    /// One panel stays in the cache while the columns of y pass.
    #[inline(always)]
    fn test_panel(
        &self,
        index: usize,
        ys: &[Option<Short>],
        lead: usize,
        interest: Interest,
    ) -> Vec<TilePair> {
        let (panel, first) = (&self.all[index], index * S::i32s::LEN);
        let (mut blocks, mut found) = (Blocks::new(self.simd, self.rows, interest), Vec::new());
        for (y, short) in ys.iter().enumerate().skip((first + 1).saturating_sub(lead)) {
            let Some(short) = short else { continue };
            panel.correlate(self.simd, short, &mut blocks.correlations);
            for (half, xs) in panel.halves.iter().enumerate() {
                blocks.test(xs, half, short, |lane, p_value, may_reach| {
                    let x = first + half * S::f64s::LEN + lane;
                    found.extend((x < y + lead).then_some(TilePair { x, y, p_value, may_reach }));
                });
            }
        }
        found
    }
}
