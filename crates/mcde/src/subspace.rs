//! A set of columns, laid out for slicing.

use std::ops::Range;

use depmeter_copula::Ranking;
use depmeter_measure::{Random, Sample};

use depmeter_simd::vectorize;

use crate::scan::Lane;
use crate::slice::Slice;

/// Up to here a doubled rank fits 16 bits, so that a vector holds twice the rows.
const MAX_NARROW_ROWS: usize = (u16::MAX / 2) as usize;

/// The 16-bit lanes that an unrolled loop takes at a time.
const PADDING: usize = 128;

/// Columns from which random slices are drawn. Building it takes O(n·d) time and no sort.
#[derive(Debug)]
pub(crate) struct Subspace<'d> {
    sample: Sample<'d>,
    axes: Vec<Axis>,
    block: usize,
    restriction: usize,
    stream: u64,
    rows: usize,
    /// The columns of each kind.
    pub(crate) numeric: Vec<usize>,
    categorical: Vec<usize>,
}

/// What slicing needs of a column beyond its ranking.
///
/// A row's *key* is twice its sorted position, counted from 1, once ties are shuffled. Without ties
/// that is its doubled rank.
#[derive(Debug, Default)]
pub(crate) struct Axis {
    /// The shuffled order and its keys, if there are ties.
    shuffled: Option<(Vec<u32>, Vec<u32>)>,
    /// Keys and doubled ranks in 16 bits, if they fit.
    pub(crate) narrow_keys: Option<Vec<u16>>,
    pub(crate) narrow_ranks: Vec<u16>,
    /// Σ (t³ − t) over the ties before each tie, and over all.
    tie_sums: Vec<u128>,
    /// For a categorical column, each row's category and each category's positions.
    pub(crate) codes: Vec<u32>,
    categories: Vec<Range<usize>>,
}

impl<'d> Subspace<'d> {
    /// Prepares slices that take `block` sorted rows of each other column, and test `restriction`
    /// sorted rows of a numeric reference column.
    pub(crate) fn new(sample: Sample<'d>, block: usize, restriction: usize, seed: u64) -> Self {
        let columns = sample.columns().zip(sample.shuffled_orders(seed));
        let axes = columns
            .map(|(column, order)| Axis::new(column.ranking(), order, column.is_categorical()))
            .collect();
        let (categorical, numeric) =
            (0..sample.width()).partition(|&column| sample.column(column).is_categorical());
        Self {
            rows: sample.rows(),
            sample,
            axes,
            block,
            restriction,
            stream: Random::new(seed, "slices", 0).seed(),
            numeric,
            categorical,
        }
    }

    /// The slice of one iteration. It depends on the seed and `iteration` alone.
    pub(crate) fn slice(&self, iteration: usize) -> Slice<'_> {
        let (rows, width) = (self.rows(), self.axes.len());
        let reference = self.draw(iteration, width, width - 1);
        let size = if self.is_categorical(reference) { rows } else { self.restriction };
        let start = self.draw(iteration, reference, rows - size);
        let (ranking, end) = (self.ranking(reference), start + size);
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

    /// A number from 0 to `last`: SplitMix64 at the place that belongs to one choice of one
    /// iteration. Seeding a generator for each slice would take as long as scanning a thousand
    /// rows.
    #[inline(always)]
    fn draw(&self, iteration: usize, choice: usize, last: usize) -> usize {
        let place = (iteration * (self.axes.len() + 1) + choice) as u64;
        let state = self.stream.wrapping_add(place.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let state = (state ^ (state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let state = (state ^ (state >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((u128::from(state ^ (state >> 31)) * (last as u128 + 1)) >> 64) as usize
    }

    /// The sorted positions that one iteration takes of a numeric column.
    #[inline(always)]
    pub(crate) fn block(&self, iteration: usize, column: usize) -> Range<usize> {
        let start = self.draw(iteration, column, self.rows - self.block);
        start..start + self.block
    }

    /// The last key that one iteration takes of each category.
    fn last_keys(&self, iteration: usize, column: usize) -> Vec<u32> {
        let categories = &self.axes[column].categories;
        let mut sequence: Vec<usize> = (0..categories.len()).collect();
        Random::new(self.stream, "categories", (iteration * self.axes.len() + column) as u64)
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
        self.rows() * self.axes.len()
    }

    pub(crate) fn is_narrow(&self) -> bool {
        self.rows() <= MAX_NARROW_ROWS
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

    pub(crate) fn order(&self, column: usize) -> &[u32] {
        self.axes[column].shuffled.as_ref().map_or(self.ranking(column).order(), |(order, _)| order)
    }

    pub(crate) fn wide_keys(&self, column: usize) -> &[u32] {
        self.axes[column]
            .shuffled
            .as_ref()
            .map_or(self.ranking(column).doubled_ranks(), |(_, keys)| keys)
    }

    /// Σ (t³ − t) over the ties that lie wholly within `positions`, whose ends cut no tie.
    pub(crate) fn tie_sum(&self, column: usize, positions: Range<usize>) -> u128 {
        let ties = self.ranking(column).ties();
        let before = |position| {
            self.axes[column].tie_sums[ties.partition_point(|tie| (tie.start as usize) < position)]
        };
        before(positions.end) - before(positions.start)
    }
}

impl Axis {
    pub(crate) fn is_untied(&self) -> bool {
        self.shuffled.is_none()
    }

    fn new(ranking: &Ranking, shuffled_order: Option<Vec<u32>>, is_categorical: bool) -> Self {
        let shuffled = shuffled_order.map(|order| {
            let mut keys = depmeter_copula::invert(&order);
            keys.iter_mut().for_each(|key| *key = 2 * *key + 2);
            (order, keys)
        });
        let mut axis = Self { shuffled, tie_sums: vec![0], ..Self::default() };
        if ranking.len() <= MAX_NARROW_ROWS {
            let narrow = |values: &[u32]| {
                let mut narrow = vec![0; values.len().next_multiple_of(PADDING)];
                vectorize!(_ => narrow.iter_mut().zip(values).for_each(|(narrow, &value)| *narrow = u16::truncate(value)));
                narrow
            };
            axis.narrow_ranks = narrow(ranking.doubled_ranks());
            axis.narrow_keys = axis.shuffled.as_ref().map(|(_, keys)| narrow(keys));
        }
        let mut total = 0;
        axis.tie_sums.extend(ranking.ties().iter().map(|tie| {
            total += tie_term(tie.len());
            total
        }));
        if is_categorical {
            axis.categories = ranking.groups().collect();
            axis.codes = vec![0; ranking.len()];
            for (positions, code) in axis.categories.iter().zip(0..) {
                ranking.order()[positions.clone()]
                    .iter()
                    .for_each(|&row| axis.codes[row as usize] = code);
            }
        }
        axis
    }
}

/// t³ − t, which passes 64 bits at three million rows.
pub(crate) fn tie_term(size: usize) -> u128 {
    (size as u128).pow(3) - size as u128
}
