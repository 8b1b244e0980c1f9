//! Which of the columns that predict each other are kept.

use std::collections::BTreeSet;

use depmeter_measure::{Error, Frame, PairMeasure, Query, Series, Significance, Tester};
use depmeter_regress::nuisance::{own_values, standard};
use depmeter_regress::vectors::{dot, narrow};
use rayon::prelude::*;

use super::{Predicted, predicted_share};

/// For each column that is in a prediction, its place from the one most worth keeping.
pub(super) fn preferences(
    target: Option<usize>,
    measure: &impl PairMeasure,
    frame: &Frame<'_>,
    all: &[Predicted],
) -> Result<Vec<usize>, Error> {
    let tester = Tester::new(measure, frame, Significance::Skip)?;
    let mut explained = vec![0; frame.series().len()];
    for one in all {
        explained[one.by] += (1000.0 * one.score.powi(2)).round() as u64;
    }
    let merit = |column: usize| {
        let mut merit = Merit::new(&frame.series()[column], column, explained[column])?;
        if let Some(target) = target
            && let Ok(report) = Error::split(tester.answer(Query::Among(&[column, target])))?
        {
            merit.told = predicted_share(report) * report.n as f64;
        }
        Ok(merit)
    };
    let columns = BTreeSet::from_iter(all.iter().flat_map(|one| [one.column, one.by]));
    let mut merits = columns.into_par_iter().map(merit).collect::<Result<Vec<_>, Error>>()?;
    merits.sort_by(|a, b| {
        (b.told.total_cmp(&a.told))
            .then(b.filled.cmp(&a.filled))
            .then(b.explained.cmp(&a.explained))
            .then(b.distinct.cmp(&a.distinct))
            .then(b.evenness.cmp(&a.evenness))
            .then(a.name.cmp(b.name))
    });
    let mut ranks = vec![usize::MAX; frame.series().len()];
    for (rank, merit) in merits.iter().enumerate() {
        ranks[merit.column] = rank;
    }
    Ok(ranks)
}

/// What speaks for keeping a column, from the weightiest field down. None depends on its place in the table.
struct Merit<'m> {
    column: usize,
    /// The share of the target that it explains, times the rows on which it does.
    told: f64,
    filled: usize,
    /// The shares that it explains of the columns which it predicts, in thousandths.
    explained: u64,
    distinct: usize,
    /// The correlation of its values with their ranks, in hundredths. It is higher for x than for x³.
    evenness: u32,
    name: &'m str,
}

impl<'m> Merit<'m> {
    fn new(series: &'m Series<'_>, column: usize, explained: u64) -> Result<Self, Error> {
        let complete = series.complete()?;
        let (own, weights) = (complete.column(0), complete.weights());
        let ranks = narrow(&standard(own.ranking().ranks(), weights));
        let correlation = dot(&weights.weigh(&ranks), &own_values(own)) / weights.total();
        Ok(Self {
            column,
            told: 0.0,
            filled: own.rows(),
            explained,
            distinct: own.ranking().distinct(),
            evenness: if own.is_categorical() { 0 } else { (100.0 * correlation).round() as u32 },
            name: series.name(),
        })
    }
}

/// Keeps one column at a time, and drops all that it predicts. A column waits for those that predict it one way only,
/// as x² waits for x. A dropped column drops no other, so nothing goes through a chain.
pub(super) fn kept(all: &[Predicted], ranks: &[usize]) -> Vec<bool> {
    let width = ranks.len();
    let (mut predicted_by, mut awaited) = (vec![Vec::new(); width], vec![0_usize; width]);
    for one in all {
        predicted_by[one.by].push(one);
        awaited[one.column] += usize::from(!one.is_mutual);
    }
    let turn = |column: usize, awaited: &[usize]| Turn {
        is_waiting: awaited[column] > 0,
        rank: ranks[column],
        column,
    };
    let mut open = BTreeSet::from_iter((0..width).map(|column| turn(column, &awaited)));
    let mut is_kept = vec![false; width];
    while let Some(Turn { column: next, .. }) = open.pop_first() {
        is_kept[next] = true;
        let mut decided = vec![next];
        for one in &predicted_by[next] {
            if open.remove(&turn(one.column, &awaited)) {
                decided.push(one.column);
            }
        }
        for one in decided.iter().flat_map(|&column| &predicted_by[column]) {
            if !one.is_mutual && open.remove(&turn(one.column, &awaited)) {
                awaited[one.column] -= 1;
                open.insert(turn(one.column, &awaited));
            }
        }
    }
    is_kept
}

/// The least is decided next.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    is_waiting: bool,
    rank: usize,
    column: usize,
}
