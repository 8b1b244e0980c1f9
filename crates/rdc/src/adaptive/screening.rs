//! The tests of very many pairs of short columns at once.
//!
//! Columns with hardly a tie have the same features but for the order of the rows. So all their
//! correlations are one matrix product, in single precision and with a column in each lane, and each
//! block's p-values come from one table.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use depmeter_features::adaptive::{Basis, Level, Ordered};
use depmeter_measure::{Column, Sample, Screening};
use depmeter_simd::prelude::*;
use depmeter_simd::vectorize;
use depmeter_stattests::{HarmonicMean, SMALLEST_P};
use rayon::prelude::*;

use super::MIN_ROWS;
use super::ladder::Ladder;
use super::null::NullMoments;

/// On more rows the product costs about as much as the kernel for one pair.
const MAX_ROWS: usize = 1000;

/// A tile of the product is `X_TILE` features of x by `Y_TILE` of y, which fills the registers.
const X_TILE: usize = 3;
const Y_TILE: usize = 4;

/// The most features of a column, in whole tiles.
const X_FEATURES: usize = 33;
const Y_FEATURES: usize = 32;

/// The columns of x in one piece of work. The widest vector holds as many.
const LANES: usize = 16;

/// A table reaches this p-value in `STEPS` steps, which keeps its error under 0.1%.
const LEAST_TABLED: f64 = 1e-12;
const STEPS: usize = 1024;

/// A column with ties may use the tables if the moments of its features are this near to theirs.
const MOMENT_TOLERANCE: f64 = 0.003;

/// A score is taken to be at most what the blocks explain, less chance, plus this many null deviations.
const CEILING_DEVIATIONS: f64 = 2.0;

/// The null of one block.
struct Table {
    /// The features of x and of y.
    counts: [usize; 2],
    null: NullMoments,
    /// Its weight over the p-value, at evenly spaced statistics.
    inverses: Vec<f32>,
    steps_a_unit: f32,
    /// A squared score is at most the sum of the squared correlations less the first, times the second.
    upper_bound: [f32; 2],
}

struct Tables {
    rows: usize,
    levels: Vec<Level>,
    blocks: Vec<Table>,
    weights: HarmonicMean,
}

/// That of a block with this number of cells. All sum to less than 1, so that no sum of inverses overflows.
fn weight(cells: usize) -> f64 {
    1.0 / (16 * cells) as f64
}

impl Table {
    fn new(x: &Level, y: &Level, rows: usize) -> Self {
        let (null, n) = (NullMoments::of_block(x, y, rows), rows as f64);
        let cells = (x.count * y.count) as f64;
        let mut end = cells;
        while end < n * x.count.min(y.count) as f64 && null.p_value(end) > LEAST_TABLED {
            end *= 1.1;
        }
        let inverse = |step: usize| {
            weight(x.count * y.count) / null.p_value(end * step as f64 / STEPS as f64)
        };
        let mut inverses: Vec<f32> = (0..=STEPS).map(|step| inverse(step) as f32).collect();
        inverses.retain(|&inverse| f64::from(inverse) < 1e3 / LEAST_TABLED);
        // The part of a squared correlation that the scores take for chance, at the most.
        let chance =
            (1.3 * ((x.count as f64).sqrt() + (y.count as f64).sqrt()).powi(2) / n).min(0.9);
        let expected = (cells - CEILING_DEVIATIONS * (2.0 * cells).sqrt()).max(0.0) / n;
        Self {
            counts: [x.count, y.count],
            null,
            inverses,
            steps_a_unit: ((n - 1.0) * STEPS as f64 / end) as f32,
            upper_bound: [expected as f32, (1.0 / (1.0 - chance)) as f32],
        }
    }

    /// The weight over the p-value, for this sum of squared correlations.
    #[inline(always)]
    fn inverse(&self, squares: f32, rows: usize) -> f64 {
        let place = squares * self.steps_a_unit;
        let step = place as i32;
        match self.inverses.get(step as usize..step as usize + 2) {
            Some(&[low, high]) => f64::from(low + (place - step as f32) * (high - low)),
            _ => {
                let p_value = self.null.p_value(f64::from(squares) * (rows - 1) as f64);
                weight(self.counts[0] * self.counts[1]) / p_value.max(SMALLEST_P)
            }
        }
    }
}

impl Tables {
    /// They take some milliseconds to make, so the latest are kept.
    fn shared(rows: usize) -> Arc<Self> {
        static LATEST: Mutex<Option<Arc<Tables>>> = Mutex::new(None);
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|tables| tables.rows != rows);
        Arc::clone(latest.get_or_insert_with(|| Arc::new(Self::new(rows))))
    }

    fn new(rows: usize) -> Self {
        let order: Vec<u32> = (0..rows as u32).collect();
        let levels =
            Basis::new(Ordered { order: &order, ties: &[], ranking: None, weights: None }, false)
                .levels;
        let (mut blocks, mut weights) = (Vec::new(), HarmonicMean::default());
        for block in Ladder::of_squares([&levels, &levels], rows, |_| 0.0).blocks {
            weights.add(weight(block.x.count * block.y.count), 1.0);
            blocks.push(Table::new(block.x, block.y, rows));
        }
        Self { rows, levels, blocks, weights }
    }

    /// The features of one row after another, with norm 1, if the tables hold for this column.
    fn features(&self, column: &Column<'_>) -> Option<Vec<[f32; Y_FEATURES]>> {
        let ranking = column.ranking();
        let basis = (!column.is_categorical() && ranking.distinct() > 2)
            .then(|| Basis::shared(ranking.into()))?;
        let is_alike = |(own, shared): (&Level, &Level)| {
            let error = (own.mean_square / shared.mean_square - 1.0).abs();
            own.count == shared.count
                && own.is_smooth == shared.is_smooth
                && error <= MOMENT_TOLERANCE
        };
        if basis.levels.len() != self.levels.len()
            || !basis.levels.iter().zip(&self.levels).all(is_alike)
        {
            return None;
        }
        let scale = (self.rows as f64).sqrt().recip();
        let of_row = |bin: u8| {
            let mut features = [0.0; Y_FEATURES];
            features
                .iter_mut()
                .zip(basis.of_bin(bin))
                .for_each(|(to, from)| *to = (from * scale) as f32);
            features
        };
        Some(basis.bins.of_rows(ranking.order(), self.rows).into_iter().map(of_row).collect())
    }

    /// The features of y that any block pairs with this feature of x.
    fn reach(&self, feature: usize) -> usize {
        let blocks = self.blocks.iter().filter(|block| block.counts[0] > feature);
        blocks.map(|block| block.counts[1]).max().unwrap_or(0)
    }
}

type Features = Option<Vec<[f32; Y_FEATURES]>>;

/// See `PairMeasure::screenings`.
pub(super) fn screenings(columns: &Sample<'_>, [xs, ys]: [Range<usize>; 2]) -> Vec<Screening> {
    if !(MIN_ROWS..=MAX_ROWS).contains(&columns.rows()) {
        return Vec::new();
    }
    let tables = Tables::shared(columns.rows());
    let of_column = |index: usize| tables.features(columns.column(index));
    let [of_xs, of_ys]: [Vec<Features>; 2] =
        [&xs, &ys].map(|side| side.clone().into_par_iter().map(of_column).collect());
    // A tile of y's features lies together, row after row.
    let tiled = |features: &Features| {
        let features = features.as_ref()?;
        let tile = |tile: usize| features.iter().map(move |row| row.as_chunks::<Y_TILE>().0[tile]);
        Some((0..Y_FEATURES / Y_TILE).flat_map(tile).collect())
    };
    let of_ys: Vec<Option<Vec<[f32; Y_TILE]>>> = of_ys.par_iter().map(tiled).collect();
    let panel = |(index, of_xs): (usize, &[Features])| {
        let panel = Panel { tables: &tables, first: xs.start + index * LANES, of_xs };
        vectorize!(simd => panel.screenings(simd, ys.start, &of_ys))
    };
    of_xs.par_chunks(LANES).enumerate().with_max_len(1).flat_map_iter(panel).collect()
}

/// Some columns of x.
struct Panel<'p> {
    tables: &'p Tables,
    first: usize,
    of_xs: &'p [Features],
}

impl Panel<'_> {
    #[inline(always)]
    fn screenings<S: Simd>(
        &self,
        simd: S,
        first_y: usize,
        of_ys: &[Option<Vec<[f32; Y_TILE]>>],
    ) -> Vec<Screening> {
        let (Tables { rows, blocks, weights, .. }, lanes) = (self.tables, S::f32s::LEN);
        let reaches: Vec<usize> =
            (0..X_FEATURES).step_by(X_TILE).map(|at| self.tables.reach(at)).collect();
        let mut sums = [[S::f32s::splat(simd, 0.0); Y_FEATURES]; X_FEATURES];
        let mut found = Vec::new();
        for (first, of_xs) in (self.first..).step_by(lanes).zip(self.of_xs.chunks(lanes)) {
            let packed = packed(simd, of_xs, *rows);
            for (y, of_y) in (first_y..).zip(of_ys).filter(|(y, _)| *y > first) {
                let Some(of_y) = of_y else { continue };
                leading_sums(simd, &packed, of_y, &reaches, &mut sums);
                let (mut inverses, mut upper_bounds) = ([0.0; LANES], [0.0_f32; LANES]);
                for block in blocks {
                    let mut squares = [0.0; LANES];
                    sums[block.counts[0] - 1][block.counts[1] - 1]
                        .store_slice(&mut squares[..lanes]);
                    for lane in 0..lanes {
                        inverses[lane] += block.inverse(squares[lane], *rows);
                    }
                    for lane in 0..lanes {
                        let upper_bound =
                            (squares[lane] - block.upper_bound[0]) * block.upper_bound[1];
                        upper_bounds[lane] = if upper_bound > upper_bounds[lane] {
                            upper_bound
                        } else {
                            upper_bounds[lane]
                        };
                    }
                }
                for lane in (0..of_xs.len().min(y - first)).filter(|&lane| of_xs[lane].is_some()) {
                    let p_value = weights.with_inverses(inverses[lane]).p_value();
                    let upper_bound = f64::from(upper_bounds[lane]).sqrt().min(1.0);
                    found.push(Screening { x: first + lane, y, p_value, upper_bound });
                }
            }
        }
        found
    }
}

/// The features of some columns with one in each lane: a tile at a time, row after row.
#[inline(always)]
fn packed<S: Simd>(simd: S, columns: &[Features], rows: usize) -> Vec<[S::f32s; X_TILE]> {
    let mut packed = vec![[S::f32s::splat(simd, 0.0); X_TILE]; X_FEATURES / X_TILE * rows];
    for feature in 0..Y_FEATURES {
        for row in 0..rows {
            let mut values = [0.0; LANES];
            for (value, column) in values.iter_mut().zip(columns) {
                *value = column.as_ref().map_or(0.0, |column| column[row][feature]);
            }
            packed[feature / X_TILE * rows + row][feature % X_TILE] =
                S::f32s::from_slice(simd, &values[..S::f32s::LEN]);
        }
    }
    packed
}

/// Sets each entry within reach to the sum of the squared correlations up to those two features.
#[inline(always)]
fn leading_sums<S: Simd>(
    simd: S,
    of_x: &[[S::f32s; X_TILE]],
    of_y: &[[f32; Y_TILE]],
    reaches: &[usize],
    sums: &mut [[S::f32s; Y_FEATURES]; X_FEATURES],
) {
    let (zero, rows) = (S::f32s::splat(simd, 0.0), of_x.len() / reaches.len());
    for (x_tile, (of_x, &reach)) in of_x.chunks_exact(rows).zip(reaches).enumerate() {
        let mut of_lines = [zero; X_TILE];
        for (y_tile, of_y) in of_y.chunks_exact(rows).take(reach.div_ceil(Y_TILE)).enumerate() {
            let mut tile = [[zero; X_TILE]; Y_TILE];
            for (x, y) in of_x.iter().zip(of_y) {
                for b in 0..Y_TILE {
                    for a in 0..X_TILE {
                        tile[b][a] = x[a].mul_add(y[b], tile[b][a]);
                    }
                }
            }
            for (b, correlations) in (y_tile * Y_TILE..).zip(tile) {
                for ((a, r), of_line) in (x_tile * X_TILE..).zip(correlations).zip(&mut of_lines) {
                    *of_line = r.mul_add(r, *of_line);
                    sums[a][b] = *of_line + if a == 0 { zero } else { sums[a - 1][b] };
                }
            }
        }
    }
}

#[test]
fn each_screening_is_near_the_test_of_its_pair_at_every_level() {
    use depmeter_measure::{PairMeasure, Random};

    let mut random = Random::new(1, "screening", 0);
    let signal: Vec<f64> = (0..150).map(|_| random.normal()).collect();
    let mut column = |index: u32| {
        let noisy = |value: &f64| {
            (value * f64::from(index % 4)).cos() + 0.1 * f64::from(index) * random.normal()
        };
        Column::floats("x", Vec::from_iter(signal.iter().map(noisy))).unwrap()
    };
    let sample = Sample::new(Vec::from_iter((1..20).map(&mut column))).unwrap();
    let scorer = super::AdaptiveRdc.bind(&sample).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for level in depmeter_simd::levels() {
        let all = pool
            .install(|| depmeter_simd::with_level(level, || screenings(&sample, [0..19, 0..19])));
        assert_eq!(all.len(), 19 * 18 / 2);
        for screening in all {
            let test = scorer.test(screening.x, screening.y).unwrap();
            assert!(
                (screening.p_value / test.p_value - 1.0).abs() < 0.003
                    && screening.upper_bound >= test.score
            );
        }
    }
}
