//! Scores as a square.

use depmeter_measure::{Error, PairMeasure, Progress};
use rayon::prelude::*;

use crate::progress::Counter;
use crate::{Frame, Pair};

/// The score of every column against every column.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    scores: Vec<Vec<Option<f64>>>,
}

impl Matrix {
    /// Lays out the pairs of a frame. It also scores each column against itself and, unless the
    /// measure is symmetric, each pair the other way round.
    ///
    /// # Errors
    ///
    /// On cancellation.
    ///
    /// # Panics
    ///
    /// If the pairs are of a wider frame.
    pub fn new<M: PairMeasure>(
        measure: &M,
        frame: &Frame<'_>,
        pairs: &[Pair],
        progress: Option<Progress<'_>>,
    ) -> Result<Self, Error> {
        let width = frame.series().len();
        let mut scores = vec![vec![None; width]; width];
        let mut unscored: Vec<_> = (0..width).map(|column| (column, column)).collect();
        for pair in pairs {
            scores[pair.x][pair.y] = pair.score.as_ref().ok().copied();
            if measure.is_symmetric() {
                scores[pair.y][pair.x] = scores[pair.x][pair.y];
            } else {
                unscored.push((pair.y, pair.x));
            }
        }
        let counter = Counter::new(progress, unscored.len());
        let score = |&(x, y): &(usize, usize)| {
            counter.step()?;
            Ok(frame.sides(&[x], &[y]).and_then(|[x, y]| measure.score(&x, &y)).ok())
        };
        let further: Vec<_> = unscored.par_iter().map(score).collect::<Result<_, Error>>()?;
        for ((x, y), score) in unscored.into_iter().zip(further) {
            scores[x][y] = score;
        }
        Ok(Self { scores })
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
