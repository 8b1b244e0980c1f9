//! The links within one short block of rows. Ranks are taken within the block, so a new offset or
//! unit is forgotten when it ends.

use depmeter_copula::Ranking;
use depmeter_sample::spread_over;

use super::course::Stretch;
use super::polynomials::{Vector, centred, dot, product, rank_polynomials};

/// The polynomials of a column's ranks, or the indicators of its commonest categories.
pub(super) const FEATURES: usize = 3;

/// A correlation for each two features of two columns' steps, and then of their values. Steps show a
/// link in slow data, whose values agree by chance; values show a slow link under fast noise.
pub(super) const CELLS: usize = UNSIGNED + 1;

/// The last cell is the size of the first, less what chance gives. In slow data a curved link is
/// straight within each block, and now rises and now falls.
pub(super) const UNSIGNED: usize = 2 * FEATURES * FEATURES;

/// Each on Fisher's scale, or NaN where a feature does not vary.
pub(super) type Cells = [f32; CELLS];

/// Fewer common rows give no correlation.
const LEAST_ROWS: usize = 6;

/// Fisher's scale is atanh(SHRINK·r). Unshrunk, the wobble of a near-perfect link would hide its loss.
const SHRINK: f64 = 0.9;

/// The mean size of a correlation of n unrelated steps, on that scale, is about this over √n.
const BY_CHANCE: f64 = 0.85;

/// One column's part of a block.
#[derive(Clone, Default)]
pub(super) struct Part {
    values: Vec<f64>,
    /// The last value before the block.
    before: Option<f64>,
    /// For categories, the codes that have an indicator.
    pub(super) categories: Option<Vec<f64>>,
    pub(super) count: usize,
}

/// The features of a part: centred, and 0 in its gaps.
pub(super) struct Features {
    /// Those of the steps, and those of the values.
    kinds: [Vec<Vector>; 2],
    rows: usize,
    /// 1 where it has a value, if it has gaps.
    present: Option<Vector>,
    pub(super) stretch: Option<Stretch>,
}

impl Part {
    pub(super) fn push(&mut self, value: f64) {
        self.values.push(value);
        self.count += usize::from(!value.is_nan());
    }

    /// Ends the block.
    pub(super) fn take(&mut self) -> Features {
        let filled: Vec<f64> =
            self.values.iter().copied().filter(|value| !value.is_nan()).collect();
        let earlier = self.before.iter().chain(filled.first()).take(1).chain(&filled);
        let pairs = || earlier.clone().zip(&filled);
        let mut stretch = None;
        let kinds = match &self.categories {
            None => {
                // The step between two infinities is none.
                let step = |(old, new): (&f64, &f64)| if old == new { 0.0 } else { new - old };
                let steps: Vec<f64> = pairs().map(step).collect();
                stretch = Stretch::new(&filled, &steps);
                [polynomials(&steps), polynomials(&filled)]
            }
            Some(codes) => {
                let is = |code: &f64, value: &f64| f64::from(code == value);
                let steps = |code| {
                    centred(pairs().map(|(old, new)| is(code, new) - is(code, old)).collect())
                };
                let values = |code| centred(filled.iter().map(|value| is(code, value)).collect());
                [codes.iter().map(steps).collect(), codes.iter().map(values).collect()]
            }
        };
        let has = |row: usize| !self.values[row].is_nan();
        let spread = |feature| spread_over(self.values.len(), has, feature, 0.0);
        let features = Features {
            kinds: kinds.map(|features: Vec<Vector>| features.into_iter().map(spread).collect()),
            rows: self.values.len(),
            stretch,
            present: (filled.len() < self.values.len()).then(|| spread(vec![1.0; filled.len()])),
        };
        self.before = filled.last().copied().or(self.before);
        self.values.clear();
        self.count = 0;
        features
    }
}

fn polynomials(values: &[f64]) -> Vec<Vector> {
    match Ranking::new(values) {
        Ok(ranking) if values.len() >= LEAST_ROWS => rank_polynomials(&ranking, FEATURES),
        _ => Vec::new(),
    }
}

impl Features {
    /// The correlations with another column, on the rows that both have.
    pub(super) fn cells(&self, other: &Self) -> Cells {
        let mut cells = [f32::NAN; CELLS];
        let common = match (&self.present, &other.present) {
            (Some(own), Some(other)) => dot(own, other),
            (Some(only), None) | (None, Some(only)) => dot(only, only),
            (None, None) => self.rows as f64,
        };
        if common < LEAST_ROWS as f64 {
            return cells;
        }
        for (kind, cells) in cells.chunks_exact_mut(FEATURES * FEATURES).enumerate() {
            let (own, others) = (&self.kinds[kind], &other.kinds[kind]);
            let other_squares: Vec<f64> = others.iter().map(|b| self.squares(b)).collect();
            for (a, cells) in own.iter().zip(cells.chunks_mut(FEATURES)) {
                let squares = other.squares(a);
                for ((b, other_squares), cell) in others.iter().zip(&other_squares).zip(cells) {
                    if squares * other_squares > 1e-12 {
                        let r = dot(a, b) / (squares * other_squares).sqrt();
                        *cell = ((SHRINK * r) as f32).atanh();
                    }
                }
            }
        }
        cells[UNSIGNED] = cells[0].abs() - (BY_CHANCE / common.sqrt()) as f32;
        cells
    }

    /// The squares of another column's feature, on the rows that this one has.
    fn squares(&self, feature: &[f64]) -> f64 {
        match &self.present {
            Some(present) => dot(&product(feature, present), feature),
            None => dot(feature, feature),
        }
    }
}
