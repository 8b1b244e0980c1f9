//! The direct links.

use depmeter_analysis::{Graph, Grid, Hidden, Link, Links, Standing};
use depmeter_measure::{Error, PairMeasure};

use depmeter_sample::Stamps;

use super::Study;
use super::hidden::repeated_note;
use crate::erased::{DynPair, erased};
use crate::{Findings, Remark};

/// A series has lagged links from `LONG_SERIES` times, with at most `ROWS_A_TIME` rows at each.
const LONG_SERIES: usize = 50;
const ROWS_A_TIME: usize = 3;

/// They are sought in stretches with this many rows.
const MAX_LAGGED_ROWS: usize = 50_000;

/// Which links [`Study::graph`] gives.
#[derive(Clone, Copy, Debug)]
pub struct GraphOptions {
    /// The false discovery rate at which a pair enters, and the level at which it stays. The default
    /// is 0.05.
    pub level: f64,
    /// Adds the other dependent pairs, each with the columns that explain it.
    pub all: bool,
    /// As [`Graph::max_explained`].
    pub max_explained: Option<usize>,
    /// For series, the longest lag, as in [`Grid::new`]. With `Some(0)` the rows are taken as they are.
    pub max_lag: Option<usize>,
}

impl Default for GraphOptions {
    fn default() -> Self {
        Self { level: 0.05, all: false, max_explained: None, max_lag: None }
    }
}

impl Study<'_> {
    /// Lists the links that no other columns explain away, strongest first. The fields are
    /// `x, y, score, n, p_value, note`, with `all` also `explained_by`, and for series also `lag, delay`. A
    /// link has the score and the p-value of its test given the columns in its note.
    ///
    /// # Errors
    ///
    /// Those of [`Graph::run`].
    pub fn graph(
        &self,
        measure: &impl PairMeasure,
        options: &GraphOptions,
    ) -> Result<Findings, Error> {
        self.graph_under(&erased(measure), options)
    }

    fn graph_under(
        &self,
        measure: &DynPair<'_>,
        options: &GraphOptions,
    ) -> Result<Findings, Error> {
        self.require_no_segments()?;
        let graph = Graph::default()
            .level(options.level)
            .all(options.all)
            .max_explained(options.max_explained)
            .progress(self.callback());
        if !options.max_lag.map_or(self.has_long_series(), |reach| reach > 0) {
            return self.links_found(&graph.run(measure, &self.frame()?)?.links, options, false);
        }
        self.frame()?.filled().require_no_weights("a search for lags")?;
        let series = self.of_columns(&self.series_places()).of_rows(MAX_LAGGED_ROWS)?;
        let frame = series.in_time_order()?;
        let grid = Grid::new(&frame, None, options.max_lag)?;
        let mut links = graph.run_lagged(measure, &frame, &grid)?.links;

        // From here on the links are those of all columns, with the clock and the units.
        let place =
            |column: usize| self.places.iter().position(|&own| own == series.places[column]);
        for link in &mut links {
            for column in [&mut link.x, &mut link.y].into_iter().chain(&mut link.given) {
                *column = place(*column).unwrap_or(*column);
            }
        }
        let whole = self.of_rows(MAX_LAGGED_ROWS)?.frame()?;
        for column in 0..self.places.len() {
            let has_line =
                |link: &Link| link.standing.is_direct() && [link.x, link.y].contains(&column);
            if !links.iter().any(has_line)
                && let Some(new) = graph.strongest_link(measure, &whole, column)?
            {
                links.retain(|link| {
                    [link.x, link.y] != [new.x, new.y] && [link.y, link.x] != [new.x, new.y]
                });
                links.push(new);
            }
        }
        let links = Links::sorted(links).links;
        let mut findings = self.links_found(&links, options, true)?;
        findings.remarks.push(self.reach(&grid));
        findings.add_counts("lag", links.iter().map(|link| link.lag));
        findings.add_text("delay", links.iter().map(|link| self.delay(&grid, link.lag)));
        Ok(findings)
    }

    /// Whether the rows are series that are long enough for lags, with about one row for each time.
    fn has_long_series(&self) -> bool {
        let (layout, rows) = (&self.related.layout, self.rows());
        let units = layout.series(rows).len();
        let times = Stamps::of(layout).map_or(rows, |stamps| stamps.count());
        let is_long = times >= LONG_SERIES * units && ROWS_A_TIME * times >= rows;
        self.is_series()
            && is_long
            && self.series_places().len() > 1
            && self.scope.counts.or(self.scope.weights).is_none()
    }

    fn links_found(
        &self,
        links: &[Link],
        options: &GraphOptions,
        is_lagged: bool,
    ) -> Result<Findings, Error> {
        let mut findings = self.findings();
        findings.remarks.extend(links.is_empty().then_some(Remark::NoDiscovery(options.level)));
        findings.standings = links.iter().map(|link| link.standing).collect();
        findings.add_columns("x", links.iter().map(|link| self.places[link.x]));
        findings.add_columns("y", links.iter().map(|link| self.places[link.y]));
        findings.add_numbers("score", links.iter().map(|link| link.report.score));
        findings.add_counts("n", links.iter().map(|link| link.report.n));
        findings.add_numbers("p_value", links.iter().map(|link| link.report.p_value));
        let frame = self.frame()?;
        let hidden = Hidden::new(&frame);
        let note = |link: &Link| {
            let mut parts = vec![self.link_note(link, is_lagged)];
            if link.lag == 0 && link.standing.is_direct() {
                parts.extend(repeated_note(&hidden, &frame, [link.x, link.y]));
            }
            parts.retain(|part| !part.is_empty());
            parts.join("; ")
        };
        findings.add_text("note", links.iter().map(note));
        if options.all {
            let explained_by = |link: &Link| match link.standing {
                Standing::Explained => self.join(&link.given, ", "),
                _ => String::new(),
            };
            findings.add_text("explained_by", links.iter().map(explained_by));
        }
        Ok(findings)
    }

    fn link_note(&self, link: &Link, is_lagged: bool) -> String {
        let given = self.join(&link.given, ", ");
        match (link.standing, given.is_empty()) {
            _ if link.is_bridge => "no other path joins them".to_owned(),
            (Standing::Direct, true) if is_lagged => "given the past".to_owned(),
            (Standing::Direct, false) if is_lagged => format!("given the past and {given}"),
            (Standing::Direct, false) => format!("given {given}"),
            (Standing::Copies, _) => "near copies".to_owned(),
            (Standing::Weak, true) => "too weak for the graph".to_owned(),
            (Standing::Weak, false) => {
                format!("some is left beside {given}, but other links fit better")
            }
            (Standing::Untested, true) => "no test could be made".to_owned(),
            (Standing::Untested, false) => format!("no test beside {given} could tell"),
            _ => String::new(),
        }
    }
}

impl Findings {
    /// The links of a [graph](Study::graph) in Graphviz's language. An arrow means "comes first", and
    /// pairs that are no direct links are dotted.
    pub fn to_dot(&self) -> String {
        let quoted = |text: &str| {
            let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
            format!("\"{}\"", text.replace(char::is_control, " "))
        };
        let mut dot = "graph links {\n".to_owned();
        for row in 0..self.rows() {
            let [x, y] = ["x", "y"].map(|end| quoted(self.text(end, row).unwrap_or_default()));
            let score = self.number("score", row).unwrap_or(0.0);
            let style = match self.standings.get(row) {
                Some(standing) if !standing.is_direct() => "style=dotted".to_owned(),
                _ => format!("penwidth={:.1}", 0.5 + 4.0 * score.abs()),
            };
            let (after, arrow) = match self.number("lag", row).filter(|&lag| lag > 0.0) {
                Some(lag) => (format!(", lag {lag}"), ", dir=forward"),
                None => (String::new(), ""),
            };
            dot += &format!("  {x} -- {y} [label=\"{score:.2}{after}\", {style}{arrow}];\n");
        }
        dot + "}\n"
    }
}
