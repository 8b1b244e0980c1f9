//! Scores as a square.

use depmeter_measure::{Error, PairMeasure};
use rayon::prelude::*;

use crate::{Frame, Pair};

/// The score of every column against every column.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    scores: Vec<Vec<Option<f64>>>,
}

impl Matrix {
    /// Lays out the pairs of a frame, and scores each column against itself. For a measure that is
    /// not symmetric, `is_symmetric` false also scores each pair the other way round.
    pub fn new<M: PairMeasure>(
        measure: &M,
        frame: &Frame<'_>,
        pairs: &[Pair],
        is_symmetric: bool,
    ) -> Self {
        let score = |x: usize, y: usize| -> Result<f64, Error> {
            let both = frame.complete(&[x, y])?;
            measure.score(&both.select(&[0])?, &both.select(&[1])?)
        };
        let width = frame.series().len();
        let row =
            |x: usize| (0..width).map(|y| if x == y { score(x, y).ok() } else { None }).collect();
        let mut scores: Vec<Vec<Option<f64>>> = (0..width).into_par_iter().map(row).collect();
        let mirror = |pair: &Pair| {
            if is_symmetric {
                pair.score.as_ref().ok().copied()
            } else {
                score(pair.y, pair.x).ok()
            }
        };
        for (pair, mirrored) in pairs.iter().zip(pairs.par_iter().map(mirror).collect::<Vec<_>>()) {
            scores[pair.x][pair.y] = pair.score.as_ref().ok().copied();
            scores[pair.y][pair.x] = mirrored;
        }
        Self { scores }
    }

    /// A row for each x, with a cell for each y. `None` is undefined, or a pair that was left out.
    pub fn rows(&self) -> &[Vec<Option<f64>>] {
        &self.scores
    }

    /// The columns in an order that puts dependent ones side by side, by average linkage. O(d³).
    pub fn clustered_order(&self) -> Vec<usize> {
        let size = |x: usize, y: usize| self.scores[x][y].map_or(0.0, f64::abs);
        let mut clusters: Vec<Vec<usize>> =
            (0..self.scores.len()).map(|column| vec![column]).collect();
        while clusters.len() > 1 {
            let link = |(a, b): (usize, usize)| {
                let sum: f64 = clusters[a]
                    .iter()
                    .flat_map(|&x| clusters[b].iter().map(move |&y| size(x, y)))
                    .sum();
                (sum / (clusters[a].len() * clusters[b].len()) as f64, a, b)
            };
            let links = (0..clusters.len()).flat_map(|b| (0..b).map(move |a| (a, b))).map(link);
            let (_, a, b) =
                links.fold((-1.0, 0, 1), |best, next| if next.0 > best.0 { next } else { best });
            let (mut second, first) = (clusters.remove(b), &mut clusters[a]);
            // Each is turned so that the ends which meet are the most alike.
            let ends = |cluster: &[usize]| [cluster[0], cluster[cluster.len() - 1]];
            let best_with =
                |end: usize, others: [usize; 2]| size(end, others[0]).max(size(end, others[1]));
            if best_with(first[0], ends(&second)) > best_with(ends(first)[1], ends(&second)) {
                first.reverse();
            }
            if size(ends(first)[1], ends(&second)[1]) > size(ends(first)[1], second[0]) {
                second.reverse();
            }
            first.extend(second);
        }
        clusters.concat()
    }
}
