//! A set of columns, laid out for slicing.

use std::ops::Range;

use depmeter_copula::Ranking;
use depmeter_measure::{Draws, Random, Sample, TieShuffler};

use crate::axis::{Axis, MAX_NARROW_ROWS};
use crate::slice::Slice;

/// Columns from which random slices are drawn. Building it takes O(n·d) time and no sort.
#[derive(Debug)]
pub(crate) struct Subspace<'d> {
    sample: Sample<'d>,
    shuffler: TieShuffler<'d>,
    axes: Vec<Axis>,
    rows: usize,
    block: usize,
    restriction: usize,
    seed: u64,
    draws: Draws,
    /// The columns of each kind.
    pub(crate) numeric: Vec<usize>,
    categorical: Vec<usize>,
}

impl<'d> Subspace<'d> {
    /// Prepares slices that take `block` sorted rows of each other column, and test `restriction`
    /// sorted rows of a numeric reference column.
    pub(crate) fn new(sample: Sample<'d>, block: usize, restriction: usize, seed: u64) -> Self {
        let (categorical, numeric) =
            (0..sample.width()).partition(|&column| sample.column(column).is_categorical());
        Self {
            shuffler: TieShuffler::new(&sample, seed),
            axes: sample.columns().map(Axis::new).collect(),
            rows: sample.rows(),
            sample,
            block,
            restriction,
            seed,
            draws: Draws::new(seed, "slices", 0),
            numeric,
            categorical,
        }
    }

    /// Shuffles the ties that the slices of some iterations cut. It must come before those slices.
    pub(crate) fn prepare(&mut self, iterations: Range<usize>) {
        for column in 0..self.axes.len() {
            let whole_ties = self.axes[column].whole_ties;
            if whole_ties == 0 {
                continue;
            }
            let ranking = self.sample.column(column).ranking();
            let ties = ranking.ties();
            let indices = if self.is_categorical(column) || whole_ties <= iterations.len() / 2 {
                (0..ties.len()).collect()
            } else {
                let cut_at = |boundary: usize| {
                    let index = ties.partition_point(|tie| tie.end as usize <= boundary);
                    ties.get(index).filter(|tie| (tie.start as usize) < boundary).and(Some(index))
                };
                let taken = iterations.clone().map(|iteration| match self.reference(iteration) {
                    reference if reference == column => self.restriction(iteration, column),
                    _ => self.block(iteration, column),
                });
                taken.flat_map(|taken| [taken.start, taken.end]).filter_map(cut_at).collect()
            };
            self.axes[column].shuffle(indices, ranking, &self.shuffler, column);
        }
    }

    /// The slice of one iteration. It depends on the seed and `iteration` alone.
    pub(crate) fn slice(&self, iteration: usize) -> Slice<'_> {
        let reference = self.reference(iteration);
        let Range { start, end } = self.restriction(iteration, reference);
        let ranking = self.ranking(reference);
        let end_groups = [
            start..ranking.group_at(start).end.min(end),
            ranking.group_at(end - 1).start.max(start)..end,
        ];
        let categorical = self.categorical.iter().filter(|&&column| column != reference);
        let last_keys =
            categorical.map(|&column| (column, self.last_keys(iteration, column))).collect();
        Slice {
            subspace: self,
            iteration,
            reference,
            restriction: start..end,
            end_groups,
            last_keys,
        }
    }

    /// A number from 0 to `last`, for one choice of one iteration.
    #[inline(always)]
    fn draw(&self, iteration: usize, choice: usize, last: usize) -> usize {
        self.draws.up_to((iteration * (self.axes.len() + 1) + choice) as u64, last)
    }

    fn reference(&self, iteration: usize) -> usize {
        self.draw(iteration, self.axes.len(), self.axes.len() - 1)
    }

    /// The sorted positions that one iteration tests of its reference column.
    fn restriction(&self, iteration: usize, reference: usize) -> Range<usize> {
        let size = if self.is_categorical(reference) { self.rows } else { self.restriction };
        let start = self.draw(iteration, reference, self.rows - size);
        start..start + size
    }

    /// The sorted positions that one iteration takes of any other numeric column.
    #[inline(always)]
    pub(crate) fn block(&self, iteration: usize, column: usize) -> Range<usize> {
        let start = self.draw(iteration, column, self.rows - self.block);
        start..start + self.block
    }

    /// The last key that one iteration takes of each category.
    fn last_keys(&self, iteration: usize, column: usize) -> Vec<u32> {
        let categories = &self.axes[column].categories;
        let mut sequence: Vec<usize> = (0..categories.len()).collect();
        Random::new(self.seed, "categories", (iteration * self.axes.len() + column) as u64)
            .shuffle(&mut sequence);
        let (mut last_keys, mut room) = (vec![0; categories.len()], self.block);
        for category in sequence {
            let taken = room.min(categories[category].len());
            last_keys[category] = 2 * (categories[category].start + taken) as u32;
            room -= taken;
        }
        last_keys
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn cells(&self) -> usize {
        self.rows * self.axes.len()
    }

    pub(crate) fn is_narrow(&self) -> bool {
        self.rows <= MAX_NARROW_ROWS
    }

    pub(crate) fn is_categorical(&self, column: usize) -> bool {
        !self.axes[column].categories.is_empty()
    }

    pub(crate) fn axis(&self, column: usize) -> &Axis {
        &self.axes[column]
    }

    pub(crate) fn ranking(&self, column: usize) -> &Ranking {
        self.sample.column(column).ranking()
    }

    /// Σ (t³ − t) over the ties that lie wholly within `positions`, whose ends cut no tie.
    pub(crate) fn tie_sum(&self, column: usize, positions: Range<usize>) -> u128 {
        let before = |position| self.axes[column].tie_sum_before(self.ranking(column), position);
        before(positions.end) - before(positions.start)
    }
}
