//! Cumulative mutual information.

use depmeter_measure::{DEFAULT_SEED, Error, JointMeasure, Random, Sample};

use super::cumulative::Cumulative;
use super::partition::Partition;
use crate::units::mean;

const CLUSTERS: usize = 10;

/// n·d², about a minute's work.
const MAX_WORK: u64 = 5_000_000_000;

/// Cumulative mutual information (CMI): how much clustering the rows on some columns lowers the
/// cumulative entropy h of the next. It has the units of the data, is positive under independence,
/// and grows with the spread and the number of columns, so scores of different tables do not
/// compare.
///
/// With the columns by decreasing h, CMI = Σ max(0, h(Yₘ₊₁) − h(Yₘ₊₁ | Pₘ)), where Pₘ is a k-means
/// clustering into 10 on the first m columns. The first pass of that clustering depends on the
/// order of the rows, so they are taken in a shuffled order that the data fix.
///
/// **Cost.** O(n·d²), refused beyond 5e9/d² rows.
///
/// **P-value.** By permutation.
///
/// **Errors.** Besides those of [`JointMeasure::score`]: an infinite value, or fewer than 10 rows.
///
/// ```
/// use depmeter_compare::{Cmi, JointMeasure};
///
/// let line = ndarray::Array2::from_shape_fn((100, 2), |(row, _)| (row * 37 % 100) as f64);
/// assert_eq!(Cmi.score(&(&line * 2.0))?, 2.0 * Cmi.score(&line)?);
/// # Ok::<(), depmeter_compare::Error>(())
/// ```
///
/// Nguyen, Müller, Vreeken, Keller and Böhm, SDM 2013. It follows their program, which orders the
/// columns by h and not greedily. That takes the rows as they stand, and its score moves by about a
/// tenth with their order.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Cmi;

impl JointMeasure for Cmi {
    fn work(&self, rows: f64, columns: f64) -> f64 {
        20.0 * rows * columns * columns
    }

    fn evaluate(&self, sample: &Sample<'_>) -> Result<f64, Error> {
        Error::check_cost("rows", MAX_WORK / (sample.width() as u64).pow(2), sample.rows())?;
        let sample = sample.with_canonical_columns();
        let mut rows = sample.canonical_rows();
        Random::new(DEFAULT_SEED, "cmi rows", 0).shuffle(&mut rows);
        let data = Cumulative::new(&sample)?;
        let order = data.h_order();
        let columns: Vec<&[f64]> =
            order.iter().map(|&column| data.scale.columns[column].as_slice()).collect();
        let gain = |next: usize| {
            (data.entropies[order[next]]
                - data.given(order[next], &cluster(&columns[..next], &rows)))
            .max(0.0)
        };
        Ok(data.scale.in_data_units((1..order.len()).map(gain).sum()))
    }
}

/// Three passes of k-means from centres along a diagonal. The first moves them every √n rows.
fn cluster(columns: &[&[f64]], order: &[u32]) -> Partition {
    let (rows, width) = (columns[0].len(), columns.len());
    let start = |(index, column): (usize, &&[f64])| {
        let mean = mean(column);
        let deviation = (column.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
            / (rows - 1) as f64)
            .sqrt();
        let step =
            if index % 2 == 0 { deviation } else { -deviation } / (width * (CLUSTERS - 1)) as f64;
        std::array::from_fn(|cluster| mean + cluster as f64 * step)
    };
    let mut centres: Vec<[f64; CLUSTERS]> = columns.iter().enumerate().map(start).collect();
    let (mut cells, interval) = (vec![0; rows], rows.isqrt());
    for pass in 0..3 {
        let mut sums = vec![[0.0; CLUSTERS]; width];
        let mut sizes = [0.0; CLUSTERS];
        for (place, row) in order.iter().map(|&row| row as usize).enumerate() {
            let mut distances = [0.0; CLUSTERS];
            for (column, centres) in columns.iter().zip(&centres) {
                distances
                    .iter_mut()
                    .zip(centres)
                    .for_each(|(distance, centre)| *distance += (column[row] - centre).powi(2));
            }
            let nearest = (1..CLUSTERS)
                .fold(0, |best, next| if distances[next] < distances[best] { next } else { best });
            cells[row] = nearest as u32;
            sizes[nearest] += 1.0;
            sums.iter_mut().zip(columns).for_each(|(sums, column)| sums[nearest] += column[row]);
            if place == rows - 1 || (pass == 0 && place % interval == 0) {
                for (centres, sums) in centres.iter_mut().zip(&sums) {
                    (0..CLUSTERS)
                        .filter(|&cluster| sizes[cluster] > 0.0)
                        .for_each(|cluster| centres[cluster] = sums[cluster] / sizes[cluster]);
                }
            }
        }
    }
    Partition { cells, count: CLUSTERS }
}
