//! A table and options in, findings out. Every rule that the front ends share lives here.

mod columns;
mod graph;
mod lags;
mod pairs;
mod part;
mod score;
mod sets;

use std::collections::HashSet;

use depmeter_analysis::{Declared, Groups, Rows};
use depmeter_measure::{DEFAULT_SEED, Permutations, Progress, Significance};
use depmeter_sample::{Error, Frame, Memory, Series, Structure};
use depmeter_table::Table;

pub use columns::columns;
pub use graph::GraphOptions;
pub use pairs::{Layout, PairsOptions};
pub use score::NamedMeasure;
pub use sets::{SearchOptions, SelectOptions};

use crate::{Findings, Remark, Spelling};

/// Which columns of a table are studied, each given by its place there, and how the rows relate.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// The columns. With none, all that vary and are no identifiers.
    pub columns: Vec<usize>,
    /// For [`Study::score`]: the other side, against the named columns. With none, the columns are
    /// scored as one set.
    pub against: Vec<usize>,
    /// The column to explain, or to pair with each other.
    pub target: Option<usize>,
    /// The columns to account for, in a score, the pairs or a selection.
    pub given: Vec<usize>,
    /// Columns to leave out, where none are named.
    pub exclude: Vec<usize>,
    /// Takes each row as a separate observation. By default the study finds out.
    pub independent: bool,
    /// The column that is the clock.
    pub time: Option<usize>,
    /// Whether the rows are a time series.
    pub ordered: bool,
    /// Rows that share a value of this column belong together.
    pub group: Option<usize>,
    /// How messages name options.
    pub spelling: Spelling,
}

/// The questions about one table. See [the guide](crate#from-a-file-to-findings).
#[derive(Clone)]
pub struct Study<'a> {
    scope: Scope,
    /// The columns in use, and the place of each in the table.
    series: Vec<Series<'a>>,
    places: Vec<usize>,
    given: Vec<Series<'a>>,
    /// The gaps of columns that were set aside, by their places. They may still tell a target.
    gaps_aside: Vec<(usize, Series<'static>)>,
    clock: Option<Series<'a>>,
    related: Rows,
    names: Vec<String>,
    rows: usize,
    form: String,
    remarks: Vec<Remark>,
    seed: u64,
    permutations: Option<usize>,
    progress: Option<Progress<'a>>,
}

impl<'a> Study<'a> {
    /// Takes the columns of a scope from a table.
    ///
    /// # Errors
    ///
    /// If one of them is not in the table or cannot be read, or those of [`Rows::find`].
    pub fn new(table: Table<'a>, scope: &Scope) -> Result<Self, Error> {
        let columns = table.columns.len();
        let take = |index: usize| {
            let column = table.columns.get(index).ok_or(Error::NoSuchColumn { index, columns })?;
            column.series.clone().map_err(|error| scope.spelling.explain(error))
        };
        let mut places = scope.columns.clone();
        places.extend(scope.target.filter(|target| !places.contains(target)));
        places.extend(&scope.against);
        let mut series = places.iter().map(|&place| take(place)).collect::<Result<Vec<_>, _>>()?;
        let mut given =
            scope.given.iter().map(|&place| take(place)).collect::<Result<Vec<_>, _>>()?;
        if let Some(&place) = scope.given.iter().find(|place| places.contains(place)) {
            let name = &table.columns[place].name;
            return Err(Error::table(format!(
                "column `{name}` is both scored and given; name it once"
            )));
        }
        scope.group.into_iter().chain(scope.time).try_for_each(|place| take(place).map(drop))?;

        let (mut remarks, mut gaps_aside) = (Vec::new(), Vec::new());
        if scope.columns.is_empty() && scope.against.is_empty() {
            let named = places.iter().chain(&scope.group).chain(&scope.exclude).chain(&scope.given);
            let named: HashSet<usize> = named.copied().collect();
            let rest: Vec<usize> = (0..columns).filter(|place| !named.contains(place)).collect();
            let usable = columns::usable(&table, &rest, scope.spelling, &mut remarks)?;
            for place in rest {
                if usable.binary_search(&place).is_ok() {
                    places.push(place);
                    series.push(take(place)?);
                } else if scope.target.is_some() {
                    let gaps = table.columns[place].series.as_ref().ok().and_then(Series::gaps);
                    gaps_aside.extend(gaps.map(|gaps| (place, gaps)));
                }
            }
        }
        remarks.extend(columns::guesses(&table, &[&places[..], &scope.given].concat()));

        let readable: Vec<_> =
            table.columns.iter().map(|column| column.series.as_ref().ok()).collect();
        let &Scope { independent, ordered, time, group, .. } = scope;
        let related = Rows::find(&readable, Declared { independent, ordered, time, group })?;
        let mut clock = related.clock.map(take).transpose()?;
        let all = series.iter_mut().zip(&places).chain(given.iter_mut().zip(&scope.given));
        for (series, &place) in all.chain(clock.iter_mut().zip(&related.clock)) {
            *series = related.arranged(series, place);
        }
        for (place, gaps) in &mut gaps_aside {
            *gaps = related.arranged(gaps, *place);
        }
        let names: Vec<String> = table.columns.iter().map(|column| column.name.clone()).collect();
        if !ordered && time.is_none() && group.is_none() && is_related(&related, &series) {
            remarks.push(Remark::Rows(describe(&related, &names)));
        }
        Ok(Self {
            scope: scope.clone(),
            series,
            places,
            given,
            gaps_aside,
            clock,
            related,
            names,
            rows: table.rows,
            form: table.form,
            remarks,
            seed: DEFAULT_SEED,
            permutations: None,
            progress: None,
        })
    }

    /// Sets the seed of any permutations.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Takes every p-value from so many permutations, or with 0 gives none. `None` takes a formula
    /// where one holds, and otherwise permutes if that is quick.
    #[must_use]
    pub fn permutations(self, permutations: Option<usize>) -> Self {
        Self { permutations, ..self }
    }

    /// Sets a callback that follows the work and can cancel it.
    #[must_use]
    pub fn progress(self, progress: Progress<'a>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// What holds for every question about this table, such as the columns that were set aside.
    pub fn remarks(&self) -> &[Remark] {
        &self.remarks
    }

    /// One sentence: what was read, the [`remarks`](Self::remarks), and how the rows are taken.
    pub fn summary(&self) -> String {
        let Self { rows, form, .. } = self;
        let mut parts = vec![format!("Read {rows} rows and {} columns ({form})", self.names.len())];
        parts.extend(self.remarks.iter().map(|remark| remark.describe(self.scope.spelling)));
        if !self.remarks.iter().any(|remark| matches!(remark, Remark::Rows(_))) {
            let Scope { ordered, time, group, .. } = self.scope;
            let is_declared = ordered || time.is_some() || group.is_some();
            parts.push(if is_declared {
                describe(&self.related, &self.names)
            } else {
                "rows taken as independent".to_owned()
            });
        }
        parts.join("; ") + "."
    }

    /// The place in the table of each column of the [`frame`](Self::frame).
    pub fn places(&self) -> &[usize] {
        &self.places
    }

    /// The column at this place in the table, if it is in use.
    pub fn series(&self, place: usize) -> Option<&Series<'a>> {
        Some(&self.series[self.places.iter().position(|&own| own == place)?])
    }

    /// The number of rows in use.
    pub fn rows(&self) -> usize {
        self.series.first().map_or(0, Series::rows)
    }

    /// Whether the scope has a target.
    pub fn has_target(&self) -> bool {
        self.scope.target.is_some()
    }

    /// Whether the rows are a time series by a clock, or because the scope says so.
    pub fn is_series(&self) -> bool {
        self.clock.is_some() || self.scope.ordered
    }

    /// Replaces what was found of the rows, for a part of a table whose whole has been studied. There
    /// is a memory for each column of the [`frame`](Self::frame).
    #[must_use]
    pub fn related(mut self, structure: Structure, memories: &[Memory]) -> Self {
        for (series, &memory) in self.series.iter_mut().chain(&mut self.given).zip(memories) {
            *series = series.clone().with_memory(memory);
        }
        self.related.structure = structure;
        self
    }

    /// The columns in use: those that the scope names, in its order, then any others, and last the
    /// given ones.
    ///
    /// # Errors
    ///
    /// If there are fewer than two, their lengths differ, or there is only one group.
    pub fn frame(&self) -> Result<Frame<'a>, Error> {
        if let found @ ..2 = self.series.len() {
            return Err(Error::table(format!("this needs two columns that vary, and has {found}")));
        }
        self.frame_of_any_width()
    }

    fn frame_of_any_width(&self) -> Result<Frame<'a>, Error> {
        Frame::new([&self.series[..], &self.given].concat())?
            .structured(self.related.structure.clone())
    }

    /// The place of the target in the frame.
    fn target(&self) -> Option<usize> {
        self.places.iter().position(|&place| Some(place) == self.scope.target)
    }

    fn rearrangements(&self) -> Permutations<'a> {
        let mut all = self.permutations.map_or_else(Permutations::default, Permutations::new);
        if let Some(progress) = self.progress {
            all = all.progress(progress);
        }
        all.seed(self.seed)
    }

    fn significance(&self) -> Significance<'a> {
        match self.permutations {
            Some(0) => Significance::Skip,
            Some(_) => Significance::Permutations(self.rearrangements()),
            None => Significance::Affordable(self.rearrangements()),
        }
    }

    fn callback(&self) -> Progress<'a> {
        self.progress.unwrap_or(&|_, _| std::ops::ControlFlow::Continue(()))
    }

    /// Says which of two words counts as higher, since a signed score rests on that.
    fn order_note(&self, columns: [usize; 2]) -> Option<String> {
        let note = |column: &usize| match (
            self.series[*column].is_categorical(),
            self.series[*column].labels(),
        ) {
            (true, [lower, higher]) => Some(format!("`{higher}` counts as higher than `{lower}`")),
            _ => None,
        };
        let notes: Vec<String> = columns.iter().filter_map(note).collect();
        (!notes.is_empty()).then(|| notes.join("; "))
    }

    fn findings(&self) -> Findings {
        Findings { names: self.names.clone(), ..Findings::default() }
    }
}

/// Whether the structure of the rows changes the test of any two of some columns.
fn is_related(rows: &Rows, series: &[Series<'_>]) -> bool {
    let mut memories: Vec<Memory> = series.iter().map(Series::memory).collect();
    memories.sort_unstable();
    rows.structure != Structure::Independent
        && matches!(memories[..], [.., second, most] if second.matters(most))
}

fn describe(rows: &Rows, names: &[String]) -> String {
    let grouped = match rows.groups {
        Some(Groups::Column(group)) => Some(format!("grouped by {}", names[group])),
        Some(Groups::Copies) => Some("groups of exact copies".to_owned()),
        None => None,
    };
    let ordered = rows.structure.is_ordered().then(|| match rows.clock {
        Some(clock) => format!("ordered by {}", names[clock]),
        None => "ordered".to_owned(),
    });
    format!("rows taken as {}", Vec::from_iter(grouped.into_iter().chain(ordered)).join(" and "))
}
