//! The one list of a page's leads: those of each pair by itself, and those of the graph.

use std::collections::HashSet;

use depmeter::{AdaptiveRdc, Error, Frame, Query, Significance, Study, Tester, Timeline};

use super::answers::Answer;
use super::found::Found;

/// One series comes before another.
pub(super) struct Lead {
    /// Those of the earlier series and of the later one.
    pub(super) places: [usize; 2],
    pub(super) lag: usize,
    /// The lag in words.
    pub(super) delay: String,
    /// That of the shifted pair. It is the only score of a lead on the page.
    pub(super) score: f64,
    pub(super) shape: Option<String>,
    /// Whether the graph has it, so that no other series explains it.
    pub(super) is_direct: bool,
}

pub(super) struct Leads<'l> {
    study: Study<'l>,
    max_lag: Option<usize>,
    /// The direct ones first, and then by their scores.
    pub(super) all: Vec<Lead>,
    /// The longest lag that was tried, in words.
    pub(super) reach: String,
}

/// The earlier column and the later one of a row, if it has a lag.
fn lagged(found: Found<'_>) -> Option<([usize; 2], usize)> {
    let lag = found.number("lag").filter(|&lag| lag > 0.0)?;
    Some((["x", "y"].map(|end| found.columns(end)[0]), lag as usize))
}

impl<'l> Leads<'l> {
    pub(super) fn new(
        study: Study<'l>,
        max_lag: Option<usize>,
        graph: &Answer,
    ) -> Result<Self, Error> {
        let (of_pairs, timeline) = (study.lags(&AdaptiveRdc, max_lag)?, study.timeline(max_lag)?);
        let of_graph = graph.iter().flat_map(Found::all).filter(|link| link.is_direct());
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        for found in of_graph.chain(Found::discoveries(&of_pairs)) {
            let Some((places, lag)) = lagged(found).filter(|&lead| seen.insert(lead)) else {
                continue;
            };
            let report = timeline.shifted(places, lag).and_then(Frame::new).and_then(|pair| {
                Tester::new(&AdaptiveRdc, &pair, Significance::Skip)?.answer(Query::Among(&[0, 1]))
            });
            let Ok(report) = Error::split(report)? else { continue };
            all.push(Lead {
                places,
                lag,
                delay: timeline.delay(lag),
                score: report.score,
                shape: report.detail.shape.map(|shape| shape.to_string()),
                is_direct: found.is_direct(),
            });
        }
        all.sort_by(|a, b| b.is_direct.cmp(&a.is_direct).then(b.score.total_cmp(&a.score)));
        let reach = timeline.delay(timeline.reach());
        Ok(Self { study, max_lag, all, reach })
    }

    /// The rows in which the leads were found.
    pub(super) fn timeline(&self) -> Result<Timeline<'_>, Error> {
        self.study.timeline(self.max_lag)
    }

    /// The lead that a row of the graph or of the lags is about.
    pub(super) fn of(&self, found: Found<'_>) -> Option<&Lead> {
        let (places, lag) = lagged(found)?;
        self.all.iter().find(|lead| lead.places == places && lead.lag == lag)
    }
}
