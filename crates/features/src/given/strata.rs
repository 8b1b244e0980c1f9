//! The rows that agree in all of some categories.

use std::collections::HashMap;

use depmeter_copula::Ranking;

/// A partition of the rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Strata {
    /// The stratum of each row.
    pub codes: Vec<u32>,
    /// The rows in each stratum.
    pub sizes: Vec<f64>,
}

impl Strata {
    /// The combinations of values that occur. With no column, all rows are one stratum.
    pub fn new<'r>(rows: usize, columns: impl IntoIterator<Item = &'r Ranking>) -> Self {
        let mut strata = Self { codes: vec![0; rows], sizes: vec![rows as f64] };
        for column in columns {
            let mut known = HashMap::new();
            strata.sizes.clear();
            for (code, &rank) in strata.codes.iter_mut().zip(column.doubled_ranks()) {
                let next = known.len() as u32;
                *code = *known.entry((*code, rank)).or_insert(next);
                strata.sizes.resize(known.len(), 0.0);
                strata.sizes[*code as usize] += 1.0;
            }
        }
        strata
    }

    /// The strata of some small codes, which need not all occur.
    pub fn of_codes(mut codes: Vec<u32>) -> Self {
        let mut sizes = vec![0.0; codes.iter().max().map_or(0, |&most| most as usize + 1)];
        for &code in &codes {
            sizes[code as usize] += 1.0;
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
        Self { codes, sizes }
    }

    /// The mean of each stratum.
    pub fn means(&self, values: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.sizes.len()];
        self.add(0, values, &mut sums);
        sums.iter().zip(&self.sizes).map(|(sum, size)| sum / size).collect()
    }

    /// Takes its stratum's mean from each value.
    pub fn centre(&self, values: &mut [f64]) {
        self.subtract(0, &self.means(values), values);
    }

    /// Adds the values of the rows from `first` on to the sums of their strata.
    pub(super) fn add(&self, first: usize, values: &[f64], sums: &mut [f64]) {
        if let [only] = sums {
            *only += depmeter_simd::vectorize!(simd => depmeter_simd::sum(simd, values));
        } else {
            values
                .iter()
                .zip(&self.codes[first..])
                .for_each(|(value, &code)| sums[code as usize] += value);
        }
    }

    pub(super) fn subtract(&self, first: usize, means: &[f64], values: &mut [f64]) {
        if let [only] = means {
            let only = *only;
            depmeter_simd::vectorize!(_ => values.iter_mut().for_each(|value| *value -= only));
        } else {
            values
                .iter_mut()
                .zip(&self.codes[first..])
                .for_each(|(value, &code)| *value -= means[code as usize]);
        }
    }

    /// The centred indicators of the largest strata, at most `count` and never all.
    pub fn indicators(&self, count: usize) -> Vec<Vec<f64>> {
        let mut largest: Vec<u32> = (0..self.sizes.len() as u32).collect();
        largest.sort_by(|&a, &b| self.sizes[b as usize].total_cmp(&self.sizes[a as usize]));
        let indicator = |&code: &u32| {
            let share = self.sizes[code as usize] / self.codes.len() as f64;
            self.codes.iter().map(|&own| f64::from(own == code) - share).collect()
        };
        largest[..count.min(largest.len() - 1)].iter().map(indicator).collect()
    }
}
