//! The questions that a page asks, each of as much of the table as it can afford.

use std::collections::HashMap;

use depmeter::{
    AdaptiveRdc, Error, Findings, GraphOptions, Layout, Measure, PairsOptions, Scope,
    SearchOptions, SelectOptions, Study,
};

use super::understated::{self, Understated};
use crate::findings::discoveries;
use crate::graph::ends;
use crate::numbers::written;

/// The most pairs that are listed, beside all those with a target.
const MAX_PAIRS: usize = 2000;

/// The columns of the heat map, the graph, the lags and the segments.
pub(super) const MAX_CORE: usize = 40;

/// The pairs beside the direct links for which the graph says what explains them. Each takes a conditional test.
const MAX_EXPLAINED: usize = 100;

/// The likeliest triples that are tested.
const MAX_TRIPLES: usize = 120;

/// The columns among which interactions are sought.
const MAX_SEARCHED: usize = 300;

/// Pairs times rows, about half a minute. Past it even the pairs take a sample, of at least `LEAST_ROWS`.
const PAIR_WORK: usize = 2_500_000_000;
const LEAST_ROWS: usize = 4000;

/// The search takes `SEARCH_CELLS` divided by the columns, within these numbers of rows.
const SEARCH_CELLS: usize = 50_000;
const SEARCH_ROWS: [usize; 2] = [2000, 10_000];

/// The rows of the lags and the segments.
const SLOW_ROWS: usize = 20_000;

const MAX_PICKS: usize = 10;

/// The answer to a question that a table may not allow.
pub(super) type Answer = Result<Findings, Error>;

/// One row of some findings.
#[derive(Clone, Copy)]
pub(super) struct Found<'f> {
    pub(super) findings: &'f Findings,
    pub(super) row: usize,
}

impl<'f> Found<'f> {
    pub(super) fn all(findings: &'f Findings) -> impl Iterator<Item = Self> {
        (0..findings.rows()).map(move |row| Self { findings, row })
    }

    pub(super) fn discoveries(findings: &'f Findings) -> impl Iterator<Item = Self> {
        discoveries(findings).map(move |row| Self { findings, row })
    }

    pub(super) fn number(self, field: &str) -> Option<f64> {
        self.findings.number(field, self.row)
    }

    /// The words of a field, unless there are none.
    pub(super) fn text(self, field: &str) -> Option<&'f str> {
        self.findings.text(field, self.row).filter(|text| !text.is_empty())
    }

    pub(super) fn columns(self, field: &str) -> &'f [usize] {
        self.findings.columns(field, self.row)
    }

    pub(super) fn ends(self) -> [usize; 2] {
        ends(self.findings, self.row)
    }

    pub(super) fn is_discovery(self) -> bool {
        self.number("q_value").is_some_and(|q_value| q_value <= crate::findings::RATE)
    }
}

/// The rows of some findings about each pair of columns.
#[derive(Default)]
struct Index(HashMap<[usize; 2], Vec<usize>>);

impl Index {
    fn new(findings: Option<&Findings>) -> Self {
        let mut index = Self::default();
        for found in findings.into_iter().flat_map(Found::all) {
            index.0.entry(found.ends()).or_default().push(found.row);
        }
        index
    }

    fn of<'f>(&self, findings: Option<&'f Findings>, pair: [usize; 2]) -> Vec<Found<'f>> {
        let rows = self.0.get(&pair).into_iter().flatten();
        rows.filter_map(|&row| Some(Found { findings: findings?, row })).collect()
    }
}

pub(super) struct Target {
    pub(super) place: usize,
    /// All its pairs.
    pub(super) pairs: Findings,
    pub(super) selection: Answer,
}

pub(super) struct Answers<'a> {
    /// The rows of the pairs and the pictures.
    pub(super) study: Study<'a>,
    /// The strongest pairs.
    pub(super) pairs: Findings,
    /// The places of the columns with the strongest pairs, in the table's order, and all their pairs.
    pub(super) core: Vec<usize>,
    pub(super) of_core: Findings,
    pub(super) graph: Answer,
    pub(super) understated: Result<Vec<Understated>, Error>,
    pub(super) interactions: Answer,
    pub(super) target: Option<Target>,
    pub(super) lags: Option<Answer>,
    pub(super) segments: Option<Answer>,
    /// What was asked of only a part of the table.
    pub(super) cuts: Vec<String>,
    /// For each of [`lists`](Self::lists), and for the graph and the lags.
    in_lists: [Index; 3],
    in_graph: Index,
    in_lags: Index,
}

/// Only a cancellation ends the page.
fn tolerated(answer: Answer) -> Result<Answer, Error> {
    if answer == Err(Error::Cancelled) { Err(Error::Cancelled) } else { Ok(answer) }
}

/// The first `count` columns that some lists of pairs name in turn, and then any others.
fn leading(study: &Study<'_>, lists: &[&Findings], count: usize) -> Vec<usize> {
    let longest = lists.iter().map(|list| list.rows()).max().unwrap_or(0);
    let of_row = |row: usize| {
        lists.iter().filter(move |list| row < list.rows()).flat_map(move |list| ends(list, row))
    };
    let mut places = Vec::new();
    for place in (0..longest).flat_map(of_row).chain(study.places().iter().copied()) {
        if places.len() < count && !places.contains(&place) && study.places().contains(&place) {
            places.push(place);
        }
    }
    places
}

/// Takes samples, and remembers which.
struct Cuts {
    rows: usize,
    all: Vec<String>,
}

impl Cuts {
    fn sample<'a>(
        &mut self,
        study: &Study<'a>,
        most: usize,
        what: &str,
    ) -> Result<Study<'a>, Error> {
        let sample = study.of_rows(most)?;
        if sample.rows() < study.rows() {
            let [part, whole] = [sample.rows(), self.rows].map(|rows| written(rows as f64));
            self.all.push(format!("{what} on a sample of {part} of the {whole} rows."));
        }
        Ok(sample)
    }
}

impl<'a> Answers<'a> {
    pub(super) fn new(
        study: &Study<'a>,
        scope: &Scope,
        max_lag: Option<usize>,
    ) -> Result<Self, Error> {
        let width = study.places().len();
        let mut cuts = Cuts { rows: study.rows(), all: Vec::new() };
        let affordable = (2 * PAIR_WORK / (width * width).max(1)).max(LEAST_ROWS);
        let study = cuts.sample(study, affordable, "All results rest")?;
        let (together, whole) =
            (study.clone().without_segments(), study.of_columns(study.places()));

        let square = PairsOptions { layout: Layout::ListAndMatrix, ..PairsOptions::default() };
        let strongest = PairsOptions { top: Some(MAX_PAIRS), ..PairsOptions::default() };
        let pairs =
            whole.pairs(&AdaptiveRdc, if width > MAX_CORE { &strongest } else { &square })?;
        let target = scope.target.map(|place| Target::new(&together, place)).transpose()?;
        let lists = Vec::from_iter(target.iter().map(|target| &target.pairs).chain([&pairs]));

        let core = whole.of_columns(&leading(&study, &lists, MAX_CORE));
        let of_core =
            if width > MAX_CORE { core.pairs(&AdaptiveRdc, &square)? } else { pairs.clone() };
        let options = GraphOptions {
            all: true,
            max_explained: Some(MAX_EXPLAINED),
            max_lag,
            ..GraphOptions::default()
        };
        let graph = tolerated(core.graph(&AdaptiveRdc, &options))?;

        let searched = together.keeping(&leading(&study, &lists, MAX_SEARCHED));
        let rows = (SEARCH_CELLS / width).clamp(SEARCH_ROWS[0], SEARCH_ROWS[1]);
        let searched = cuts.sample(&searched, rows, "The interactions rest")?;
        let options = SearchOptions {
            min_size: 3,
            max_triples: Some(MAX_TRIPLES),
            ..SearchOptions::default()
        };
        let interactions = tolerated(searched.search(&Measure::default().joint(), &options))?;

        let (mut lags, mut segments) = (None, None);
        if max_lag.map_or(study.is_series(), |lag| lag > 0) {
            let sample = cuts.sample(&core, SLOW_ROWS, "The leads rest")?;
            lags = Some(tolerated(sample.lags(&AdaptiveRdc, max_lag))?);
        }
        if study.has_segments() {
            let sample =
                cuts.sample(&study.keeping(core.places()), SLOW_ROWS, "The segments rest")?;
            segments = Some(tolerated(sample.pairs(&AdaptiveRdc, &PairsOptions::default()))?);
        }

        let mut cuts = cuts.all;
        if width > MAX_CORE {
            cuts.push(format!(
                "The heat map, the direct links, and any leads and segments are of the {MAX_CORE} of {width} columns that have the strongest pairs."
            ));
        }
        let indirect = graph
            .iter()
            .flat_map(|links| &links.standings)
            .filter(|standing| !standing.is_direct());
        if indirect.count() >= MAX_EXPLAINED {
            cuts.push(format!("What explains a pair that is no direct link was sought for the {MAX_EXPLAINED} strongest."));
        }
        if width > MAX_SEARCHED {
            cuts.push(format!("Interactions were sought among {MAX_SEARCHED} of the columns."));
        }
        let in_lists = [target.as_ref().map(|target| &target.pairs), Some(&pairs), Some(&of_core)]
            .map(Index::new);
        let (in_graph, in_lags) =
            (Index::new(graph.as_ref().ok()), Index::new(lags.iter().flatten().next()));
        let core = core.places().to_vec();
        let mut answers = Self {
            study,
            pairs,
            core,
            of_core,
            graph,
            understated: Ok(Vec::new()),
            interactions,
            target,
            lags,
            segments,
            cuts,
            in_lists,
            in_graph,
            in_lags,
        };
        answers.understated = understated::find(&answers, &whole, scope);
        Ok(answers)
    }

    /// The lists of pairs. The first that has a pair speaks for it.
    pub(super) fn lists(&self) -> [Option<&Findings>; 3] {
        [self.target.as_ref().map(|target| &target.pairs), Some(&self.pairs), Some(&self.of_core)]
    }

    pub(super) fn pair(&self, [x, y]: [usize; 2]) -> Option<Found<'_>> {
        let mut lists = self.in_lists.iter().zip(self.lists());
        lists.find_map(|(index, findings)| index.of(findings, [x.min(y), x.max(y)]).pop())
    }

    /// The rows of the graph about a pair, the strongest direct link first.
    pub(super) fn links(&self, pair: [usize; 2]) -> Vec<Found<'_>> {
        self.in_graph.of(self.graph.as_ref().ok(), pair)
    }

    pub(super) fn is_direct(&self, pair: [usize; 2]) -> bool {
        self.links(pair).iter().any(|link| link.findings.standings[link.row].is_direct())
    }

    /// The discoveries in which one series is ahead of the other.
    pub(super) fn leads(&self) -> impl Iterator<Item = Found<'_>> {
        self.lags.iter().flatten().flat_map(Found::all).filter(is_lead)
    }

    pub(super) fn leads_of(&self, pair: [usize; 2]) -> impl Iterator<Item = Found<'_>> {
        self.in_lags.of(self.lags.iter().flatten().next(), pair).into_iter().filter(is_lead)
    }

    pub(super) fn name(&self, place: usize) -> &str {
        &self.pairs.names[place]
    }
}

fn is_lead(found: &Found<'_>) -> bool {
    found.is_discovery() && found.number("lag") > Some(0.0)
}

impl Target {
    fn new(study: &Study<'_>, place: usize) -> Result<Self, Error> {
        let pairs = study.pairs(&AdaptiveRdc, &PairsOptions::default())?;
        let options = SelectOptions { max: MAX_PICKS, ..SelectOptions::default() };
        Ok(Self { place, pairs, selection: tolerated(study.select(&AdaptiveRdc, &options))? })
    }
}
