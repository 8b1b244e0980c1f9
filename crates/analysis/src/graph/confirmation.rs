//! The conditional test of each link, and what it makes of a pair.

use depmeter_measure::{Error, Interval, PairMeasure, Query, Report, Significance, Tester};
use rayon::prelude::*;

use super::discoveries::are_copies;
use super::order::Ordering;
use super::{CLEAR_PART, Graph, Link, Standing, alone};
use crate::confirm::{self, Stopping};
use crate::progress::Counter;
use crate::{Frame, Pair};

/// The pairs that are no candidates are tested on this many rows.
const EXPLAINED_ROWS: usize = 2000;

/// A candidate whose score is surely below this needs no more rows.
const NEGLIGIBLE: f64 = 0.1;

impl Graph<'_> {
    /// Tests a candidate given as many of some columns as a test can take, from the first on.
    pub(super) fn confirmed(
        &self,
        measure: &impl PairMeasure,
        frame: &Frame<'_>,
        pair: &Pair,
        mut given: Vec<usize>,
    ) -> Result<Link, Error> {
        let stopping = Stopping { settled: CLEAR_PART * self.level, negligible: NEGLIGIBLE };
        while !given.is_empty() && !are_copies(pair) {
            let columns = [pair.x, pair.y].into_iter().chain(given.iter().copied());
            let own = Frame::new(columns.map(|column| frame.series()[column].clone()))?
                .structured(frame.structure().clone())?;
            match confirm::confirm(measure, &own, Significance::Formula, stopping) {
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                result @ (Ok(_) | Err(Error::Determined { .. })) => {
                    return Ok(self.classified(pair, given, result, Standing::Direct));
                }
                Err(_) => given.pop(),
            };
        }
        let standing = if are_copies(pair) { Standing::Copies } else { Standing::Direct };
        Ok(Link { standing, ..alone(pair) })
    }

    /// Tests each pair given the parents of its later column. Those of one column share their fit.
    pub(super) fn explained(
        &self,
        measure: &impl PairMeasure,
        frame: &Frame<'_>,
        ordering: &Ordering,
        pairs: &[&Pair],
    ) -> Result<Vec<Link>, Error> {
        let (part, counter) =
            (confirm::part(frame, EXPLAINED_ROWS, &[])?, Counter::new(self.progress, pairs.len()));
        let of_child = |child: usize| {
            let (own, given) = (
                Vec::from_iter(pairs.iter().filter(|pair| ordering.later(pair) == child)),
                &ordering.parents[child],
            );
            let tester = Tester::new(measure, &part, Significance::Formula)?
                .for_given(if own.len() > 1 { given } else { &[] });
            let mut links = Vec::new();
            for pair in own {
                counter.step()?;
                links.push(self.classified(
                    pair,
                    given.clone(),
                    tester.answer(Query::Given { x: pair.x, y: pair.y, given }),
                    Standing::Weak,
                ));
            }
            Ok(links)
        };
        Ok((0..frame.series().len())
            .into_par_iter()
            .map(of_child)
            .collect::<Result<Vec<_>, Error>>()?
            .concat())
    }

    /// The link of a pair after its test. `if_left` is its standing if the test is significant.
    fn classified(
        &self,
        pair: &Pair,
        given: Vec<usize>,
        test: Result<Report, Error>,
        if_left: Standing,
    ) -> Link {
        let standing = match &test {
            Ok(report) if report.p_value <= Some(self.level) && report.score != 0.0 => if_left,
            Ok(report) => {
                let most = report.detail.interval.map_or(0.0, Interval::largest_size);
                if most < pair.strength().max(NEGLIGIBLE) && !given.is_empty() {
                    Standing::Explained
                } else {
                    Standing::Untested
                }
            }
            Err(Error::Determined { .. }) => Standing::Explained,
            Err(_) => Standing::Untested,
        };
        match test {
            // A common effect among the given columns would inflate the link, so it never counts for more than alone.
            Ok(report) if standing == Standing::Direct && report.score.abs() > pair.strength() => {
                Link { standing, ..alone(pair) }
            }
            Ok(report) if standing == Standing::Direct => {
                Link { report, standing, given, ..alone(pair) }
            }
            _ => Link { standing, given, ..alone(pair) },
        }
    }
}
