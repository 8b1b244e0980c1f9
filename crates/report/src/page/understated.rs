//! The listed discoveries that a rank correlation clearly understates.

use std::collections::{BTreeSet, HashMap};

use depmeter::compare::Spearman;
use depmeter::{Error, PairMeasure, Scope, Study};

use super::answers::Answers;
use super::found::Found;

/// A rank correlation understates a link if its size is this far below the score, and half as far below
/// the score's interval.
const GAP: f64 = 0.2;

pub(super) struct Understated {
    /// The places of its columns.
    pub(super) pair: [usize; 2],
    pub(super) spearman: f64,
    gap: f64,
}

/// The widest gap first. `whole` is the study of all pairs.
pub(super) fn find(
    answers: &Answers<'_>,
    whole: &Study<'_>,
    scope: &Scope,
) -> Result<Vec<Understated>, Error> {
    if !scope.given.is_empty() {
        return Err(Error::table("what a correlation missed is found with no given columns"));
    }
    let (frame, in_frame) = (
        whole.frame()?,
        HashMap::<usize, usize>::from_iter(whole.places().iter().copied().zip(0..)),
    );
    let of_pair = |pair: [usize; 2]| {
        let found = answers.pair(pair).filter(|found| found.is_discovery())?;
        let (score, low) =
            (found.number("score").filter(|&score| score >= GAP)?, found.number("low")?);
        let [x, y] = frame.sides(&[*in_frame.get(&pair[0])?], &[*in_frame.get(&pair[1])?]).ok()?;
        let spearman = Spearman.score(&x, &y).ok()?;
        let gap = score - spearman.abs();
        (gap >= GAP && low - spearman.abs() >= GAP / 2.0).then_some(Understated {
            pair,
            spearman,
            gap,
        })
    };
    let listed =
        answers.lists().into_iter().flatten().flat_map(Found::discoveries).map(Found::ends);
    let mut all = Vec::from_iter(BTreeSet::from_iter(listed).into_iter().filter_map(of_pair));
    all.sort_by(|a, b| b.gap.total_cmp(&a.gap));
    Ok(all)
}

impl Answers<'_> {
    /// Each such pair, with its rank correlation.
    pub(super) fn understated(&self) -> impl Iterator<Item = (Found<'_>, f64)> {
        self.understated
            .iter()
            .flatten()
            .filter_map(|own| Some((self.pair(own.pair)?, own.spearman)))
    }
}
