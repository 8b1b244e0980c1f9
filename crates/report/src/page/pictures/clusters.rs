//! The clusters that a grid shows. Their means may well trace a U, but no reader would call them a curve.
//!
//! The cells are flooded from the fullest down, and a peak counts if the saddle to a higher one is deep: clustering by
//! persistence (Chazal, Guibas, Oudot and Skraba, 2013).

use crate::bins::Bins;
use crate::page::counts::{Cross, Line};

/// A saddle has at most this share of its peak's rows, and this many standard errors fewer.
const SADDLE_SHARE: f64 = 0.65;
const SADDLE_Z: f64 = 2.2;

/// A cluster has at least this share of the rows.
const LEAST_SHARE: f64 = 0.1;

/// The empty cells that stand for the room between two bins that do not touch.
const GAP: usize = 3;

struct Cluster {
    peak: f64,
    rows: f64,
}

/// The place of each bin in a row of cells that starts with an empty one.
fn places(bins: &Bins) -> Vec<usize> {
    let mut places = vec![1];
    for pair in bins.all.windows(2) {
        places.push(places[places.len() - 1] + 1 + GAP * usize::from(pair[0].high < pair[1].low));
    }
    places
}

/// `columns` has a line for each bin of x.
pub(super) fn count(cross: &Cross<'_>, columns: &[Line]) -> usize {
    let [across, up] = [cross.x, cross.y].map(places);
    let [width, height] = [&across, &up].map(|places| places[places.len() - 1] + 2);
    let mut rows = vec![0.0; width * height];
    for line in columns {
        for (&own, place) in line.cells.iter().zip(&up) {
            rows[across[line.group] * height + place] = own;
        }
    }
    let around = |cell: usize| {
        [cell - height, cell, cell + height].into_iter().flat_map(|middle| middle - 1..=middle + 1)
    };
    let density = |cell: usize| around(cell).map(|near| rows[near]).sum::<f64>();
    let mut cells = Vec::from_iter((0..rows.len()).filter(|&cell| rows[cell] > 0.0));
    cells.sort_by(|&a, &b| density(b).total_cmp(&density(a)));

    // The clusters stand in the order of their peaks.
    let (mut clusters, mut owners) = (Vec::new(), vec![None; rows.len()]);
    for cell in cells {
        let (level, near) =
            (density(cell), Vec::from_iter(around(cell).filter_map(|near| owners[near])));
        let highest = near.iter().copied().min().unwrap_or(clusters.len());
        if highest == clusters.len() {
            clusters.push(Cluster { peak: level, rows: 0.0 });
        }
        clusters[highest].rows += rows[cell];
        owners[cell] = Some(highest);
        for other in near.into_iter().filter(|&other| other != highest) {
            let peak = clusters[other].peak;
            if level > SADDLE_SHARE * peak || peak - level < SADDLE_Z * (peak + level).sqrt() {
                clusters[highest].rows += std::mem::take(&mut clusters[other].rows);
                owners
                    .iter_mut()
                    .filter(|own| **own == Some(other))
                    .for_each(|own| *own = Some(highest));
            }
        }
    }
    let total: f64 = rows.iter().sum();
    clusters.iter().filter(|cluster| cluster.rows >= LEAST_SHARE * total).count()
}

#[test]
fn three_clusters_are_found_and_a_loose_curve_is_seldom_taken_for_any() {
    use crate::{bins::Binned, privacy::Privacy};
    use depmeter::measure::Random;

    let with_clusters = |point: fn(usize, &mut Random) -> [f64; 2]| {
        let has_clusters = |&seed: &u64| {
            let mut random = Random::new(seed, "clusters", 0);
            let points =
                Vec::from_iter((0..300 + 20 * seed as usize).map(|row| point(row, &mut random)));
            let [x, y] = [0, 1].map(|side| {
                let values = Vec::from_iter(points.iter().map(|point| point[side]));
                Binned::new(
                    depmeter::Series::floats("", values).unwrap(),
                    String::new(),
                    Privacy::Counts,
                )
            });
            let cross = Cross::new(&x, &y);
            count(&cross, &cross.lines(&x.bins.each())) > 1
        };
        (0..100).filter(has_clusters).count()
    };
    let clusters = with_clusters(|row, random| {
        let centre = [[0.0, 0.0], [4.0, 4.0], [8.0, 0.0]][row % 3];
        centre.map(|own| own + random.normal())
    });
    let of_u = with_clusters(|row, random| {
        let x = (row as f64 * 0.618).fract() * 2.0 - 1.0;
        [x, x * x + 0.25 * random.normal()]
    });
    let of_wave = with_clusters(|_, random| {
        let x = random.normal();
        [x, (3.0 * x).sin() + 0.6 * random.normal()]
    });
    // The name of a shape is a hint, which may be wrong for one table in ten.
    assert!(clusters >= 90 && of_u <= 10 && of_wave <= 10, "{clusters} {of_u} {of_wave}");
}
