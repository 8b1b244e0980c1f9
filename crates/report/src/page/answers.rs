//! The questions that a page asks, each of as much of the table as it can afford.

use depmeter::analysis::Redundancy;
use depmeter::{
    AdaptiveRdc, Error, Findings, GraphOptions, Layout, Measure, PairsOptions, Remark, Scope,
    SearchOptions, SelectOptions, Study,
};

use super::cuts::{Cuts, IN_SHORT, WHOLE_PAGE};
use super::found::{Found, Index};
use super::leads::{Lead, Leads};
use super::understated::{self, Understated};
use crate::graph::{direct, ends};
use crate::numbers::written;

/// The most pairs that are listed, beside all those with a target.
const MAX_PAIRS: usize = 2000;

/// The columns of the heat map, the graph, the lags and the segments.
const MAX_CORE: usize = 40;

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

/// The rows on which the effects of the picks are adjusted. A rate needs more than a mean, since it may be of a rare event.
const ROWS_FOR_MEANS: usize = 20_000;
const ROWS_FOR_RATES: usize = 100_000;

/// Above this, the graph and the selection take no more rows for a step than it needs.
const LONG_TABLE: usize = 2000;

/// Only columns with a pair of this score are tried for redundancy. A prediction never scores much above its pair.
const NEARLY_REDUNDANT: f64 = 0.8;

/// The answer to a question that a table may not allow.
pub(super) type Answer = Result<Findings, Error>;

pub(super) struct Target<'t> {
    pub(super) place: usize,
    /// All its pairs.
    pub(super) pairs: Findings,
    pub(super) selection: Answer,
    /// The rows on which effects are adjusted.
    pub(super) sample: Study<'t>,
}

pub(super) struct Answers<'a> {
    /// The rows of the pairs and the pictures.
    pub(super) study: Study<'a>,
    /// The strongest pairs.
    pub(super) pairs: Findings,
    /// The places of the columns with the strongest pairs, in the table's order, and all their pairs.
    pub(super) core: Vec<usize>,
    pub(super) of_core: Findings,
    /// The remarks on columns that add up to a constant.
    pub(super) sums: Vec<Remark>,
    pub(super) graph: Answer,
    pub(super) redundant: Answer,
    pub(super) understated: Result<Vec<Understated>, Error>,
    pub(super) interactions: Answer,
    pub(super) target: Option<Target<'a>>,
    pub(super) leads: Option<Result<Leads<'a>, Error>>,
    pub(super) segments: Option<Segments<'a>>,
    pub(super) cuts: Cuts,
    /// For each of [`lists`](Self::lists), and for the graph.
    in_lists: [Index; 3],
    in_graph: Index,
}

pub(super) struct Segments<'s> {
    /// The place of the column that names them.
    pub(super) by: usize,
    pub(super) study: Study<'s>,
    pub(super) pairs: Answer,
}

/// Only a cancellation ends the page.
fn tolerated<T>(answer: Result<T, Error>) -> Result<Result<T, Error>, Error> {
    if matches!(answer, Err(Error::Cancelled)) { Err(Error::Cancelled) } else { Ok(answer) }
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

/// The direct links of the `core` of a table that has this many columns.
fn graph(
    core: &Study<'_>,
    width: usize,
    max_lag: Option<usize>,
    cuts: &mut Cuts,
) -> Result<Answer, Error> {
    let options = GraphOptions {
        all: true,
        max_explained: Some(MAX_EXPLAINED),
        max_lag,
        ..GraphOptions::default()
    };
    let graph = tolerated(core.graph(&AdaptiveRdc, &options))?;
    if width > MAX_CORE {
        let text = format!(
            "The direct links, the heat map, and any leads and segments are of the {MAX_CORE} of {width} columns that have the strongest pairs."
        );
        cuts.add(&["findings", "links", "map", "lags", "segments"], text);
    }
    if core.rows() > LONG_TABLE {
        let text = "The direct links were sought and tested on samples of the rows, each as large as its test needed.";
        cuts.add(&["links"], text.to_owned());
    }
    if graph.iter().flat_map(Found::all).filter(|link| !link.is_direct()).count() >= MAX_EXPLAINED {
        let text = format!(
            "What explains a pair that is no direct link was sought for the {MAX_EXPLAINED} strongest."
        );
        cuts.add(&["pairs"], text);
    }
    Ok(graph)
}

fn interactions(study: &Study<'_>, lists: &[&Findings], cuts: &mut Cuts) -> Result<Answer, Error> {
    const SECTIONS: &[&str] = &["interactions"];
    let width = study.places().len();
    let searched = study.keeping(&leading(study, lists, MAX_SEARCHED));
    let rows = (SEARCH_CELLS / width).clamp(SEARCH_ROWS[0], SEARCH_ROWS[1]);
    let searched = cuts.sample(&searched, rows, SECTIONS, "The interactions")?;
    if width > MAX_SEARCHED {
        cuts.add(
            SECTIONS,
            format!("Interactions were sought among {MAX_SEARCHED} of the columns."),
        );
    }
    if width * (width - 1) * width.saturating_sub(2) / 6 > MAX_TRIPLES {
        cuts.add(
            SECTIONS,
            format!("At most the {MAX_TRIPLES} likeliest interactions were tested."),
        );
    }
    let options =
        SearchOptions { min_size: 3, max_triples: Some(MAX_TRIPLES), ..SearchOptions::default() };
    tolerated(searched.search(&Measure::default().joint(), &options))
}

/// The redundant columns among those that have a strong pair. If the list may have cut such a pair, that is all.
fn redundant(study: &Study<'_>, pairs: &Findings) -> Answer {
    let strong = Found::all(pairs).filter(|found| found.number("score") >= Some(NEARLY_REDUNDANT));
    let places = Vec::from_iter(strong.flat_map(Found::ends));
    if places.is_empty() {
        return Ok(Findings::default());
    }
    // Each strong pair has two places, so half of the list is then strong.
    let may_be_cut = places.len() >= MAX_PAIRS;
    let tried = if may_be_cut { study.clone() } else { study.keeping(&places) };
    tried.redundant(Redundancy::USUAL_SCORE)
}

impl<'a> Answers<'a> {
    pub(super) fn new(
        study: &Study<'a>,
        scope: &Scope,
        max_lag: Option<usize>,
        sums: Vec<Remark>,
    ) -> Result<Self, Error> {
        let (width, mut cuts) = (study.places().len(), Cuts::new(study));
        let affordable = (2 * PAIR_WORK / (width * width).max(1)).max(LEAST_ROWS);
        let study = cuts.sample(study, affordable, &[WHOLE_PAGE], "All results")?;
        let (together, whole) =
            (study.clone().without_segments(), study.of_columns(study.places()));

        let square = PairsOptions { layout: Layout::ListAndMatrix, ..PairsOptions::default() };
        let strongest = PairsOptions { top: Some(MAX_PAIRS), ..PairsOptions::default() };
        let pairs =
            whole.pairs(&AdaptiveRdc, if width > MAX_CORE { &strongest } else { &square })?;
        if pairs.total as usize > pairs.rows() {
            let [part, all] = [pairs.rows() as f64, pairs.total as f64].map(written);
            cuts.add(&["pairs"], format!("The list has the strongest {part} of the {all} pairs."));
        }
        let target =
            scope.target.map(|place| Target::new(&together, place, &mut cuts)).transpose()?;
        let lists = Vec::from_iter(target.iter().map(|target| &target.pairs).chain([&pairs]));

        let core = whole.of_columns(&leading(&study, &lists, MAX_CORE));
        let of_core =
            if width > MAX_CORE { core.pairs(&AdaptiveRdc, &square)? } else { pairs.clone() };
        let graph = graph(&core, width, max_lag, &mut cuts)?;
        let interactions = interactions(&together, &lists, &mut cuts)?;
        let (mut leads, mut segments) = (None, None);
        if max_lag.map_or(study.is_series(), |lag| lag > 0) {
            let sample = cuts.sample(&core, SLOW_ROWS, &["lags"], "The leads")?;
            leads = Some(tolerated(Leads::new(sample, max_lag, &graph))?);
        }
        if let Some(by) = scope.by {
            let study = cuts.sample(
                &study.keeping(core.places()),
                SLOW_ROWS,
                &["segments"],
                "The tests of the segments",
            )?;
            let pairs = tolerated(study.pairs(&AdaptiveRdc, &PairsOptions::default()))?;
            segments = Some(Segments { by, study, pairs });
        }

        let in_lists = [target.as_ref().map(|target| &target.pairs), Some(&pairs), Some(&of_core)];
        let mut answers = Self {
            in_lists: in_lists.map(Index::new),
            in_graph: Index::new(graph.as_ref().ok()),
            redundant: tolerated(redundant(&together, &pairs))?,
            core: core.places().to_vec(),
            understated: Ok(Vec::new()),
            study,
            pairs,
            sums,
            of_core,
            graph,
            interactions,
            target,
            leads,
            segments,
            cuts,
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

    /// One row of the graph for each pair that is a direct link. Every count of those is of this list.
    pub(super) fn direct_links(&self) -> Vec<Found<'_>> {
        let Ok(findings) = &self.graph else { return Vec::new() };
        direct(findings).into_iter().map(|row| Found { findings, row }).collect()
    }

    pub(super) fn leads(&self) -> impl Iterator<Item = &Lead> {
        self.leads.iter().flatten().flat_map(|leads| &leads.all)
    }

    /// The lead that a row of the graph is, if it has a lag.
    pub(super) fn lead(&self, link: Found<'_>) -> Option<&Lead> {
        self.leads.as_ref()?.as_ref().ok()?.of(link)
    }

    pub(super) fn name(&self, place: usize) -> &str {
        &self.pairs.names[place]
    }
}

impl<'t> Target<'t> {
    fn new(study: &Study<'t>, place: usize, cuts: &mut Cuts) -> Result<Self, Error> {
        let pairs = study.pairs(&AdaptiveRdc, &PairsOptions::default())?;
        let options = SelectOptions { max: MAX_PICKS, ..SelectOptions::default() };
        let selection = tolerated(study.select(&AdaptiveRdc, &options))?;
        if selection.as_ref().is_ok_and(|steps| steps.rows() == MAX_PICKS) {
            let text = format!(
                "The page stops at {MAX_PICKS} picks. More columns may add something, and select lists them."
            );
            cuts.add(&[IN_SHORT], text);
        }
        if study.rows() > LONG_TABLE {
            let text =
                "The columns were picked on samples of the rows, each as large as its test needed.";
            cuts.add(&["picks"], text.to_owned());
        }
        let is_rate = study.series(place).is_some_and(|series| series.distinct() == 2);
        let sample = cuts.sample(
            study,
            if is_rate { ROWS_FOR_RATES } else { ROWS_FOR_MEANS },
            &["selection"],
            "The adjustments and the intervals of the effects",
        )?;
        Ok(Self { place, pairs, selection, sample })
    }
}
