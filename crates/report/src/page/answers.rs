//! The questions that a page asks, each of as much of the table as it can afford.

use std::collections::HashMap;

use depmeter::analysis::{self, Matrix};
use depmeter::{
    AdaptiveRdc, Error, Findings, GraphOptions, Layout, Measure, Memory, PairsOptions, Scope,
    SearchOptions, SelectOptions, Study,
};

use crate::findings::discoveries;

/// The most pairs that are listed.
pub(super) const MAX_PAIRS: usize = 2000;

/// The columns of the heat map, the graph and the lags.
const MAX_CORE: usize = 40;

/// The columns among which interactions are sought.
const MAX_SEARCHED: usize = 300;

/// Pairs times rows, about half a minute. Past it even the pairs take a sample.
const PAIR_WORK: usize = 2_500_000_000;

/// The rows of the slower questions. The search takes more of a narrow table, up to so
/// many cells.
const GRAPH_ROWS: usize = 4000;
const SEARCH_ROWS: usize = 2000;
const CELLS: usize = 100_000;
const SELECT_ROWS: usize = 10_000;
const MISSED_ROWS: usize = 20_000;

const MAX_PICKS: usize = 10;

/// A pair is missed if the size of its correlation is this much below its score.
const MISSED_GAP: f64 = 0.2;

/// The answer to a question that a table may not allow.
pub(super) type Answer = Result<Findings, Error>;

/// The places in the table of the two columns of a row, the lower first.
pub(super) fn ends(findings: &Findings, row: usize) -> [usize; 2] {
    let [x, y] = ["x", "y"].map(|end| findings.columns(end, row)[0]);
    [x.min(y), x.max(y)]
}

pub(super) struct Answers {
    pub(super) columns: Findings,
    /// The strongest pairs, and how many of all are discoveries.
    pub(super) pairs: Findings,
    /// The places of the columns with the strongest pairs, in the table's order, and their scores.
    pub(super) core: Vec<usize>,
    pub(super) of_core: Findings,
    pub(super) graph: Answer,
    pub(super) missed: Answer,
    pub(super) interactions: Answer,
    /// With a target, its name.
    pub(super) selection: Option<(String, Answer)>,
    pub(super) lags: Option<Answer>,
    /// What was asked of only a part of the table.
    pub(super) left_out: Vec<String>,
    /// The row of each pair in the graph.
    in_graph: HashMap<[usize; 2], usize>,
}

/// Only a cancellation ends the page.
fn tolerated(answer: Answer) -> Result<Answer, Error> {
    if answer == Err(Error::Cancelled) { Err(Error::Cancelled) } else { Ok(answer) }
}

/// The first `count` columns that some pairs name, after the target.
fn leading(study: &Study<'_>, pairs: &Findings, target: Option<usize>, count: usize) -> Vec<usize> {
    let mut places = Vec::from_iter(target);
    let named = (0..pairs.rows()).flat_map(|row| ends(pairs, row));
    for place in named.chain(study.places().iter().copied()) {
        if places.len() < count && !places.contains(&place) {
            places.push(place);
        }
    }
    places
}

impl Answers {
    pub(super) fn new(study: &Study<'_>, scope: &Scope, columns: Findings) -> Result<Self, Error> {
        let (width, rows) = (study.places().len(), study.rows());
        let mut left_out = Vec::new();
        let mut sample = |study: &Study<'_>, most: usize, what: &str| {
            if study.rows() > most {
                left_out.push(format!("{what} on a sample of about {most} of the {rows} rows."));
            }
            most
        };
        let whole = study.of_columns(study.places());
        let affordable = (2 * PAIR_WORK / (width * width).max(1)).max(GRAPH_ROWS);
        let whole = whole.of_rows(sample(&whole, affordable, "The pairs rest"))?;
        let pairs = whole.pairs(
            &AdaptiveRdc,
            &PairsOptions { top: Some(MAX_PAIRS), ..PairsOptions::default() },
        )?;

        let core = whole.of_columns(&leading(study, &pairs, scope.target, MAX_CORE));
        let square = PairsOptions { layout: Layout::ListAndMatrix, ..PairsOptions::default() };
        let of_core = core.pairs(&AdaptiveRdc, &square)?;
        // Stretches of a series would show the clock links that the whole does not have.
        let is_clock =
            |place: usize| study.series(place).is_some_and(|one| one.memory() == Memory::Clock);
        let mut linked = core.places().to_vec();
        linked.retain(|&place| core.rows() <= GRAPH_ROWS || !is_clock(place));
        let graph =
            core.of_columns(&linked).of_rows(sample(&core, GRAPH_ROWS, "The direct links rest"))?;
        let graph = tolerated(
            graph.graph(&AdaptiveRdc, &GraphOptions { all: true, ..GraphOptions::default() }),
        )?;

        let missed = whole.of_rows(sample(
            &whole,
            MISSED_ROWS,
            "The comparison with a correlation rests",
        ))?;
        let options =
            PairsOptions { missed: true, top: Some(MAX_PAIRS), ..PairsOptions::default() };
        let missed = tolerated(missed.pairs(&AdaptiveRdc, &options))?;

        let searched = whole.of_columns(&leading(study, &pairs, scope.target, MAX_SEARCHED));
        let most = (CELLS / width / 1000 * 1000).clamp(SEARCH_ROWS, SELECT_ROWS);
        let searched = searched.of_rows(sample(&searched, most, "The interactions rest"))?;
        let options = SearchOptions { min_size: 3, ..SearchOptions::default() };
        let interactions = tolerated(searched.search(&Measure::default().joint(), &options))?;

        let mut selection = None;
        if let Some(target) = scope.target {
            let part = study.of_rows(sample(study, SELECT_ROWS, "The selection rests"))?;
            let options = SelectOptions { max: MAX_PICKS, ..SelectOptions::default() };
            selection = Some((
                pairs.names[target].clone(),
                tolerated(part.select(&AdaptiveRdc, &options))?,
            ));
        }
        let lags =
            study.is_series().then(|| tolerated(core.lags(&AdaptiveRdc, None))).transpose()?;

        if width > MAX_CORE {
            left_out.push(format!(
                "The heat map, the direct links and any lags are of the {MAX_CORE} of {width} columns that have the strongest pairs."
            ));
        }
        if width > MAX_SEARCHED {
            left_out.push(format!("Interactions were sought among {MAX_SEARCHED} of the columns."));
        }
        if pairs.total > pairs.rows() as u64 {
            left_out.push(format!(
                "The list holds the strongest {} of {} pairs.",
                pairs.rows(),
                pairs.total
            ));
        }
        let rows_of =
            |graph: &Findings| (0..graph.rows()).map(|row| (ends(graph, row), row)).collect();
        let in_graph = graph.as_ref().map(rows_of).unwrap_or_default();
        let core = core.places().to_vec();
        Ok(Self {
            columns,
            pairs,
            core,
            of_core,
            graph,
            missed,
            interactions,
            selection,
            lags,
            left_out,
            in_graph,
        })
    }

    pub(super) fn matrix(&self) -> Option<&Matrix> {
        self.of_core.matrix.as_ref()
    }

    /// How a pair stands in the graph, if it is there.
    pub(super) fn standing(&self, pair: [usize; 2]) -> Option<Standing<'_>> {
        let (graph, &row) = (self.graph.as_ref().ok()?, self.in_graph.get(&pair)?);
        Some(match graph.standings[row] {
            analysis::Standing::Copies => Standing::Copies,
            analysis::Standing::Direct | analysis::Standing::Joining => Standing::Direct,
            analysis::Standing::Explained => Standing::Explained(graph.text("explained_by", row)?),
        })
    }

    /// The rows of the pairs that a correlation clearly understates.
    pub(super) fn missed_rows(&self) -> Vec<usize> {
        let Ok(missed) = &self.missed else { return Vec::new() };
        let size = |field: &str, row: usize| missed.number(field, row).map(f64::abs);
        let is_missed = |&row: &usize| {
            size("score", row)
                .zip(size("spearman", row))
                .is_some_and(|(score, rho)| score - rho >= MISSED_GAP)
        };
        discoveries(missed).filter(is_missed).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing<'s> {
    Direct,
    Copies,
    /// By these columns.
    Explained(&'s str),
}
