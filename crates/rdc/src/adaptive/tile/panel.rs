//! Short columns as 16-bit features, and the kernel that multiplies one of them with a vector of others.

use depmeter_features::adaptive::{LADDER, Level, MAX_FEATURES, Norm};
use depmeter_measure::Column;
use depmeter_simd::prelude::*;

use crate::adaptive::ladder::{MAX_CELLS, Weight};
use crate::adaptive::null::Factors;
use crate::adaptive::share::doublings;
use crate::adaptive::{flag, pattern};

/// The features of x and of y whose products stay in registers while the rows pass.
const X_STEP: usize = 2;
const Y_STEP: usize = 4;

/// One level of a column, or of a vector of columns.
#[derive(Clone, Copy, Default)]
pub(super) struct Rung<T> {
    pub(super) factors: Factors<T>,
    /// 0 in a column that has no such level.
    pub(super) weight: Weight<T>,
    /// The number of features, or the least of those in the vector.
    pub(super) count: usize,
    /// Whether patterns are sought at it, in any column.
    pub(super) has_patterns: bool,
}

/// One column.
pub(super) struct Short {
    /// `Y_STEP` features at a time, each with two rows in the halves of one number.
    features: Vec<[i32; Y_STEP]>,
    norms: [Norm<f64>; MAX_FEATURES],
    pub(super) rungs: Vec<Rung<f64>>,
    /// For each number of features, how many of its levels share a block with a level of that many.
    beside: [u8; MAX_FEATURES + 1],
    /// Its score then rests on more than the correlations.
    pub(super) is_rare_flag: bool,
}

impl Short {
    /// Unless the column is constant, or has no order.
    pub(super) fn new(column: &Column<'_>) -> Option<Self> {
        let (basis, rows) = (super::basis(column)?, column.rows());
        let (rounded, bins) = (basis.rounded(), column.ranking().quantiles());
        let mut features = Vec::with_capacity(basis.count().div_ceil(Y_STEP) * rows.div_ceil(2));
        for first in (0..basis.count()).step_by(Y_STEP) {
            let of_bin = |bin: Option<&u8>| {
                bin.map_or([0; Y_STEP], |&bin| rounded.values(bin.into(), first))
            };
            for two_rows in bins.chunks(2) {
                let (low, high) = (of_bin(two_rows.first()), of_bin(two_rows.get(1)));
                features.push(std::array::from_fn(|at| (low[at] & 0xffff) | (high[at] << 16)));
            }
        }
        let with_patterns = doublings(pattern::levels(&basis.levels));
        let rung = |level: &Level| Rung {
            factors: Factors::new(level, rows),
            weight: Weight::of_level(level),
            count: level.count,
            has_patterns: with_patterns.clone().any(|other| other.count == level.count),
        };
        Some(Self {
            features,
            norms: rounded.norms,
            rungs: basis.levels.iter().map(rung).collect(),
            beside: std::array::from_fn(|count| {
                basis.levels.partition_point(|own| own.count * count <= MAX_CELLS.min(rows)) as u8
            }),
            is_rare_flag: flag::is_rare(&basis),
        })
    }

    /// Its levels that share a block with a level of this number of features.
    #[inline(always)]
    pub(super) fn rungs_beside(&self, count: usize) -> &[Rung<f64>] {
        &self.rungs[..usize::from(self.beside[count])]
    }
}

/// As many columns as a vector has floats.
pub(super) struct Half<S: Simd> {
    norms: [Norm<S::f64s>; MAX_FEATURES],
    /// The features of each are the first so many of [`LADDER`], with zeros for those that a column lacks.
    pub(super) rungs: Vec<Rung<S::f64s>>,
    pub(super) is_used: S::mask64s,
    pub(super) is_rare_flag: S::mask64s,
}

impl<S: Simd> Half<S> {
    fn new(simd: S, columns: &[Option<Short>]) -> Self {
        let column = |lane: usize| columns.get(lane)?.as_ref();
        let vector = |value: &dyn Fn(&Short) -> Option<f64>| {
            S::f64s::from_fn(simd, |lane| column(lane).and_then(value).unwrap_or(0.0))
        };
        let mut rungs = Vec::new();
        for place in 0..LADDER.len() {
            let all = columns.iter().flatten().filter_map(|column| column.rungs.get(place));
            let Some(count) = all.clone().map(|rung| rung.count).min() else { break };
            let field =
                |read: &dyn Fn(&Rung<f64>) -> f64| vector(&|own| own.rungs.get(place).map(read));
            rungs.push(Rung {
                factors: Factors::packed(|read| field(&|rung| read(&rung.factors))),
                weight: Weight {
                    value: field(&|rung| rung.weight.value),
                    log: field(&|rung| rung.weight.log),
                },
                count,
                has_patterns: all.clone().any(|rung| rung.has_patterns),
            });
        }
        Self {
            norms: std::array::from_fn(|index| Norm {
                scale: vector(&|own| Some(own.norms[index].scale)),
                offset: vector(&|own| Some(own.norms[index].offset)),
            }),
            rungs,
            is_used: vector(&|_| Some(1.0)).simd_gt(0.0),
            is_rare_flag: vector(&|own| own.is_rare_flag.then_some(1.0)).simd_gt(0.0),
        }
    }
}

/// For each half of a panel, the correlation of each feature of its columns with each of y.
pub(super) type Correlations<S> = [Vec<[<S as Simd>::f64s; MAX_FEATURES]>; 2];

/// As many columns as a vector has 32-bit integers.
pub(super) struct Panel<S: Simd> {
    /// `X_STEP` features at a time, each with two rows of every column.
    features: Vec<[S::i16s; X_STEP]>,
    /// For each of those steps, the fewest features in a level that includes it.
    least_counts: Vec<usize>,
    pub(super) halves: [Half<S>; 2],
    rows: usize,
}

impl<S: Simd> Panel<S> {
    pub(super) fn new(simd: S, columns: &[Option<Short>], rows: usize) -> Self {
        let parts = columns.split_at(S::f64s::LEN.min(columns.len()));
        let halves = [parts.0, parts.1].map(|columns| Half::new(simd, columns));
        let levels = halves.iter().map(|half| half.rungs.len()).max().unwrap_or(0);
        let (mut features, mut least_counts, twos) = (Vec::new(), Vec::new(), rows.div_ceil(2));
        for first in (0..LADDER[..levels].last().copied().unwrap_or(0)).step_by(X_STEP) {
            let place = LADDER.partition_point(|&count| count <= first);
            least_counts
                .extend(halves.iter().filter_map(|half| Some(half.rungs.get(place)?.count)).min());
            for two_rows in 0..twos {
                let value = |lane: usize, feature: usize| {
                    let column = columns.get(lane)?.as_ref()?;
                    Some(column.features.get(feature / Y_STEP * twos + two_rows)?[feature % Y_STEP])
                };
                let vector =
                    |at: usize| S::i32s::from_fn(simd, |lane| value(lane, first + at).unwrap_or(0));
                features.push(std::array::from_fn(|at| vector(at).bitcast()));
            }
        }
        Self { features, least_counts, halves, rows }
    }

    /// Sets the correlations that lie in a block, and leaves the others as they were.
    #[inline(always)]
    pub(super) fn correlate(&self, simd: S, y: &Short, correlations: &mut Correlations<S>) {
        let twos = self.rows.div_ceil(2);
        for (x_step, (of_x, &count)) in
            self.features.chunks_exact(twos).zip(&self.least_counts).enumerate()
        {
            let reach = y.rungs_beside(count).last().map_or(0, |rung| rung.count);
            for y_step in 0..reach.div_ceil(Y_STEP) {
                let products = products(simd, of_x, &y.features[y_step * twos..][..twos]);
                for (index, half) in self.halves.iter().enumerate() {
                    for (a, products) in (x_step * X_STEP..).zip(&products) {
                        for (b, products) in (y_step * Y_STEP..).zip(products) {
                            let whole = &products.as_slice()[index * S::f64s::LEN..];
                            let products = S::f64s::from_fn(simd, |lane| f64::from(whole[lane]));
                            correlations[index][a][b] =
                                half.norms[a].correlations(products, y.norms[b]);
                        }
                    }
                }
            }
        }
    }
}

/// The sums over all rows of the products of some features of x with some of y.
#[inline(always)]
fn products<S: Simd>(
    simd: S,
    of_x: &[[S::i16s; X_STEP]],
    of_y: &[[i32; Y_STEP]],
) -> [[S::i32s; Y_STEP]; X_STEP] {
    let mut sums = [[S::i32s::splat(simd, 0); Y_STEP]; X_STEP];
    for (x, y) in of_x.iter().zip(of_y) {
        for b in 0..Y_STEP {
            let y: S::i16s = S::i32s::splat(simd, y[b]).bitcast();
            for a in 0..X_STEP {
                sums[a][b] += x[a].pairwise_dot_product(y);
            }
        }
    }
    sums
}
