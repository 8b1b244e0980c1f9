//! Batches that were stacked without a column to say so, as the classes of a collection often are.

use std::f64::consts::PI;

use depmeter_measure::related::Features;

/// The most steps, and the most columns that are asked.
const MAX_STEPS: usize = 4;
const MAX_COLUMNS: usize = 64;

/// A batch has at least so many rows.
const LEAST_ROWS: usize = 8;

/// Each step must explain so many residual variances more than two terms of a smooth curve do, which
/// the best of all cuts of noise would not. They must leave a mean correlation of neighbours below the
/// second number.
const MARGIN: f64 = 10.0;
const LEFT_MEMORY: f64 = 0.25;

/// The rows at which all columns step together, if that is all their memory.
pub(super) fn find(columns: &[Features]) -> Option<Vec<usize>> {
    let standard = |features: &Features| {
        let size = features
            .rows
            .iter()
            .map(|row| f64::from(row[0]).powi(2))
            .sum::<f64>()
            .sqrt()
            .max(1e-300);
        Vec::from_iter(features.rows.iter().map(|row| f64::from(row[0]) / size))
    };
    let columns: Vec<Vec<f64>> = columns.iter().take(MAX_COLUMNS).map(standard).collect();
    let (rows, count) = (columns.get(1)?.len(), columns.len() as f64);
    let cumulative = |values: &Vec<f64>| {
        let mut sums = vec![0.0];
        values.iter().for_each(|value| sums.push(sums[sums.len() - 1] + value));
        sums
    };
    let sums: Vec<Vec<f64>> = columns.iter().map(cumulative).collect();
    let explained = |from: usize, to: usize| {
        sums.iter().map(|sums| (sums[to] - sums[from]).powi(2)).sum::<f64>() / (to - from) as f64
    };
    let best_cut = |from: usize, to: usize| {
        let gain =
            |cut: usize| (explained(from, cut) + explained(cut, to) - explained(from, to), cut);
        (from + LEAST_ROWS..=to.saturating_sub(LEAST_ROWS))
            .map(gain)
            .max_by(|a, b| a.0.total_cmp(&b.0))
    };

    let (mut ends, mut smooth, mut best) = (vec![0, rows], 0.0, (0.0, None));
    for steps in 1..=MAX_STEPS {
        let Some((_, cut)) = ends
            .windows(2)
            .filter_map(|ends| best_cut(ends[0], ends[1]))
            .max_by(|a, b| a.0.total_cmp(&b.0))
        else {
            break;
        };
        ends.insert(ends.partition_point(|&end| end < cut), cut);
        // An early cut may have fallen between two true ones.
        for at in 1..=steps {
            ends[at] = best_cut(ends[at - 1], ends[at + 1]).map_or(ends[at], |(_, cut)| cut);
        }
        for wave in [2 * steps - 1, 2 * steps] {
            let cosine: Vec<f64> = (0..rows)
                .map(|row| (PI * wave as f64 * (row as f64 + 0.5) / rows as f64).cos())
                .collect();
            let product = |values: &Vec<f64>| {
                values
                    .iter()
                    .zip(&cosine)
                    .map(|(value, cosine)| value * cosine)
                    .sum::<f64>()
                    .powi(2)
            };
            smooth += columns.iter().map(product).sum::<f64>() * 2.0 / rows as f64;
        }
        let stepped: f64 = ends.windows(2).map(|ends| explained(ends[0], ends[1])).sum();
        let lead = (stepped - smooth) * rows as f64 / (count - stepped).max(1e-9) * count
            - MARGIN * steps as f64;
        let memory = columns
            .iter()
            .zip(&sums)
            .map(|(values, sums)| left_memory(values, sums, &ends))
            .sum::<f64>()
            / count;
        if lead > best.0 && memory < LEFT_MEMORY {
            best = (lead, Some(ends[1..=steps].to_vec()));
        }
    }
    best.1
}

/// The correlation of neighbours about the means of the batches. It is 1 if nothing is left.
fn left_memory(values: &[f64], sums: &[f64], ends: &[usize]) -> f64 {
    let (mut products, mut squares) = (1e-9, 1e-9);
    for ends in ends.windows(2) {
        let (batch, mean) = (
            &values[ends[0]..ends[1]],
            (sums[ends[1]] - sums[ends[0]]) / (ends[1] - ends[0]) as f64,
        );
        products += batch.windows(2).map(|pair| (pair[0] - mean) * (pair[1] - mean)).sum::<f64>();
        squares += batch.iter().map(|value| (value - mean).powi(2)).sum::<f64>();
    }
    products / squares
}
