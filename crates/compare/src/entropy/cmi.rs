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
        let mut total = 0.0;
        for (next, &column) in order.iter().enumerate().skip(1) {
            let clusters = cluster(&columns[..next], &rows);
            total += (data.entropies[column] - data.given(column, &clusters)).max(0.0);
        }
        Ok(data.scale.in_data_units(total))
    }
}

/// For each column, its coordinate of each centre. They lie along a diagonal from the mean.
fn first_centres(columns: &[&[f64]]) -> Vec<[f64; CLUSTERS]> {
    let mut centres = Vec::new();
    for (index, column) in columns.iter().enumerate() {
        let mean = mean(column);
        let squares: f64 = column.iter().map(|value| (value - mean).powi(2)).sum();
        let deviation = (squares / (column.len() - 1) as f64).sqrt();
        let sign = if index % 2 == 0 { 1.0 } else { -1.0 };
        let step = sign * deviation / (columns.len() * (CLUSTERS - 1)) as f64;
        centres.push(std::array::from_fn(|cluster| mean + cluster as f64 * step));
    }
    centres
}

fn nearest_centre(columns: &[&[f64]], centres: &[[f64; CLUSTERS]], row: usize) -> usize {
    let mut distances = [0.0; CLUSTERS];
    for (column, centres) in columns.iter().zip(centres) {
        for (distance, centre) in distances.iter_mut().zip(centres) {
            *distance += (column[row] - centre).powi(2);
        }
    }
    (1..CLUSTERS).fold(0, |best, next| if distances[next] < distances[best] { next } else { best })
}

/// Three passes of k-means. The first moves the centres every √n rows.
fn cluster(columns: &[&[f64]], order: &[u32]) -> Partition {
    let rows = order.len();
    let mut centres = first_centres(columns);
    let (mut cells, interval) = (vec![0; rows], rows.isqrt());
    for pass in 0..3 {
        let mut sums = vec![[0.0; CLUSTERS]; columns.len()];
        let mut sizes = [0.0; CLUSTERS];
        for (place, row) in order.iter().map(|&row| row as usize).enumerate() {
            let nearest = nearest_centre(columns, &centres, row);
            cells[row] = nearest as u32;
            sizes[nearest] += 1.0;
            for (sums, column) in sums.iter_mut().zip(columns) {
                sums[nearest] += column[row];
            }
            if place == rows - 1 || (pass == 0 && place % interval == 0) {
                for (centres, sums) in centres.iter_mut().zip(&sums) {
                    for cluster in (0..CLUSTERS).filter(|&cluster| sizes[cluster] > 0.0) {
                        centres[cluster] = sums[cluster] / sizes[cluster];
                    }
                }
            }
        }
    }
    Partition { cells, count: CLUSTERS }
}
