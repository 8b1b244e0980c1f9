//! The rows that agree in all of some categories.

use std::ops::Range;

use depmeter_copula::Ranking;
use depmeter_sample::Weights;
use depmeter_stattests::tails;

use crate::vectors::{Vector, sum};

/// A partition of the rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Strata {
    /// The stratum of each row.
    pub codes: Vec<u32>,
    /// The observations in each stratum.
    pub sizes: Vec<f64>,
    /// Those of the rows.
    pub weights: Weights,
}

impl Strata {
    /// The combinations of values that occur. With no column, all rows are one stratum.
    pub fn new<'r>(weights: &Weights, columns: impl IntoIterator<Item = &'r Ranking>) -> Self {
        let all = Self {
            codes: vec![0; weights.rows()],
            sizes: vec![weights.total()],
            weights: weights.clone(),
        };
        columns.into_iter().fold(all, |strata, column| strata.crossed(column))
    }

    /// These strata, cut further by the values of a column. The largest comes first.
    #[must_use]
    pub fn crossed(&self, column: &Ranking) -> Self {
        let (mut codes, mut sizes) = (vec![0; self.codes.len()], Vec::new());
        // For each of these strata, its latest part and the value of the column there.
        let mut latest = vec![(0, usize::MAX); self.sizes.len()];
        for (value, positions) in column.groups().enumerate() {
            for row in column.order()[positions].iter().map(|&row| row as usize) {
                let part = &mut latest[self.codes[row] as usize];
                if part.1 != value {
                    *part = (sizes.len(), value);
                    sizes.push(0.0_f64);
                }
                codes[row] = part.0;
                sizes[part.0] += self.weights.of(row);
            }
        }
        let mut by_size: Vec<usize> = (0..sizes.len()).collect();
        by_size.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
        let mut places = vec![0; sizes.len()];
        by_size.iter().zip(0..).for_each(|(&part, place)| places[part] = place);
        Self {
            codes: codes.iter().map(|&part| places[part]).collect(),
            sizes: by_size.iter().map(|&part| sizes[part]).collect(),
            weights: self.weights.clone(),
        }
    }

    /// The strata of some small codes, which need not all occur.
    pub fn of_codes(mut codes: Vec<u32>, weights: &Weights) -> Self {
        let mut sizes = vec![0.0; codes.iter().max().map_or(0, |&most| most as usize + 1)];
        for (row, &code) in codes.iter().enumerate() {
            sizes[code as usize] += weights.of(row);
        }
        let (mut places, mut next) = (Vec::new(), 0);
        for &size in &sizes {
            places.push(next);
            next += u32::from(size > 0.0);
        }
        for code in &mut codes {
            *code = places[*code as usize];
        }
        sizes.retain(|&size| size > 0.0);
        Self { codes, sizes, weights: weights.clone() }
    }

    /// The mean of each stratum.
    pub fn means(&self, values: &[f32]) -> Vector {
        let mut sums = vec![0.0; self.sizes.len()];
        self.add(0, values, &mut sums);
        sums.iter().zip(&self.sizes).map(|(sum, size)| (sum / size) as f32).collect()
    }

    /// The sum of squares that the means of the strata explain of some values about 0.
    pub fn between(&self, values: &[f32]) -> f64 {
        let mut sums = vec![0.0; self.sizes.len()];
        self.add(0, values, &mut sums);
        sums.iter().zip(&self.sizes).map(|(sum, size)| sum * sum / size).sum()
    }

    /// The p-value of the one-way analysis of variance, for values about 0 with this sum of squares and these
    /// degrees of freedom.
    pub fn anova(&self, values: &[f32], squares: f64, freedom: f64) -> f64 {
        let share = self.between(values) / squares.max(f64::MIN_POSITIVE);
        let terms = (self.sizes.len() - 1) as f64;
        tails::explained(share.min(1.0), terms, (freedom - terms).max(1.0))
    }

    /// For each row, the mean of its stratum.
    pub fn means_by_row(&self, values: &[f32]) -> Vector {
        depmeter_copula::gather(&self.means(values), &self.codes)
    }

    /// Takes its stratum's mean from each value.
    pub fn centre(&self, values: &mut [f32]) {
        self.subtract(0, &self.means(values), values);
    }

    /// Adds the values of the rows from `first` on to the sums of their strata.
    pub(super) fn add(&self, first: usize, values: &[f32], sums: &mut [f64]) {
        if let ([only], None) = (&mut *sums, self.weights.values()) {
            *only += sum(values);
            return;
        }
        for (row, (&value, &code)) in (first..).zip(values.iter().zip(&self.codes[first..])) {
            sums[code as usize] += f64::from(value) * self.weights.of(row);
        }
    }

    pub(super) fn subtract(&self, first: usize, means: &[f32], values: &mut [f32]) {
        if let &[only] = means {
            return depmeter_simd::vectorize!(_ => values.iter_mut().for_each(|value| *value -= only));
        }
        for (value, &code) in values.iter_mut().zip(&self.codes[first..]) {
            *value -= means[code as usize];
        }
    }

    /// The standardised indicators of the first strata, at most `count` and never all.
    pub fn indicators(&self, count: usize) -> Vec<Vector> {
        self.indicators_at(count, 0..self.codes.len())
    }

    pub(super) fn indicators_at(&self, count: usize, rows: Range<usize>) -> Vec<Vector> {
        let indicator = |code: usize| {
            let share = self.sizes[code] / self.weights.total();
            let spread = (share * (1.0 - share)).sqrt();
            let [outside, inside] = [-share, 1.0 - share].map(|value| (value / spread) as f32);
            self.codes[rows.clone()]
                .iter()
                .map(|&own| if own as usize == code { inside } else { outside })
                .collect()
        };
        (0..count.min(self.sizes.len() - 1)).map(indicator).collect()
    }
}
