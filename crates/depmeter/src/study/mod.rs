//! A table and options in, findings out. Every rule that the front ends share lives here.

mod columns;
mod delay;
mod diff;
mod effects;
mod graph;
mod hidden;
mod lags;
mod leaks;
mod order;
mod pairs;
mod part;
mod redundant;
mod rows;
mod score;
mod search;
mod segments;
mod select;
mod weights;
mod words;

use std::collections::HashSet;

use depmeter_analysis::{Declared, FoundRows};
use depmeter_measure::{DEFAULT_SEED, Detail, Permutations, Progress, Significance};
use depmeter_sample::{Autocorrelation, Error, Frame, Rows, Series, Weighting, Weights};
use depmeter_table::Table;

pub use columns::columns;
pub use diff::{Diff, DiffOptions, diff, diff_names};
pub use graph::GraphOptions;
pub use lags::Timeline;
pub use pairs::{Layout, PairsOptions};
pub use score::NamedMeasure;
pub use search::SearchOptions;
pub use select::SelectOptions;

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
    /// Rows that agree in all columns of one of these lists belong together. The lists may cross, as subjects and
    /// items do, and the first gives the units of a panel.
    pub groups: Vec<Vec<usize>>,
    /// The latitude and the longitude of each row. Near rows may be alike.
    pub place: Option<[usize; 2]>,
    /// Each row stands for as many equal rows as this column says.
    pub counts: Option<usize>,
    /// The column of sampling weights.
    pub weights: Option<usize>,
    /// For [`Study::score`] and [`Study::pairs`]: each value of this column is a segment of the rows. Each is
    /// scored by itself, and their links are compared.
    pub by: Option<usize>,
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
    /// With a target, the gaps of the other columns, even of those that were set aside.
    gaps: Vec<Gaps>,
    /// The segment of each row.
    by: Option<Series<'static>>,
    related: FoundRows,
    /// Why the order of the file cannot stand for time, if it cannot.
    unread_date: Option<Error>,
    /// Those of the table, and then those of the gaps.
    names: Vec<String>,
    width: usize,
    /// The size and the form of what was read.
    input: String,
    remarks: Vec<Remark>,
    seed: u64,
    permutations: Option<usize>,
    progress: Option<Progress<'a>>,
}

impl Scope {
    /// What it says of how the rows relate.
    fn declared(&self) -> Declared {
        let &Self { independent, ordered, time, place, .. } = self;
        let mut declared =
            Declared { independent, ordered, time, groups: self.groups.clone(), place };
        // The cells of a table of counts are no observations, so they show no series and no copies.
        declared.independent |= self.counts.is_some() && !declared.relates_rows();
        declared
    }

    /// The columns of the groups and of the place.
    fn locating(&self) -> impl Iterator<Item = &usize> {
        self.groups.iter().flatten().chain(self.place.iter().flatten())
    }
}

/// Whether a column has a value, as a column of its own.
#[derive(Clone)]
struct Gaps {
    /// The place in the table of the column that has them.
    of: usize,
    series: Series<'static>,
}

impl<'a> Study<'a> {
    /// Takes the columns of a scope from a table.
    ///
    /// # Errors
    ///
    /// If one of them is not in the table or cannot be read, or those of [`FoundRows::find`].
    pub fn new(mut table: Table<'a>, scope: &Scope) -> Result<Self, Error> {
        let mut places = scope.columns.clone();
        places.extend(scope.target.filter(|target| !places.contains(target)));
        places.extend(&scope.against);
        let weighting = scope.weighting()?;
        let of_rows = Vec::from_iter(scope.by.into_iter().chain(weighting.map(|(place, _)| place)));
        let named = places
            .iter()
            .chain(&scope.given)
            .chain(scope.locating())
            .chain(&scope.time)
            .chain(&of_rows);
        columns::require(&table, &Vec::from_iter(named.copied()), scope.spelling)?;
        scope.keep_all_weights(&mut table);
        let take = |places: &[usize]| -> Vec<Series<'a>> {
            places.iter().flat_map(|&place| table.columns[place].series.clone()).collect()
        };
        let (mut series, mut given) = (take(&places), take(&scope.given));
        if let Some(&place) = scope.given.iter().find(|place| places.contains(place)) {
            let name = &table.columns[place].name;
            return Err(Error::table(format!(
                "column `{name}` is both scored and given; name it once"
            )));
        }
        if let Some(&place) =
            of_rows.iter().find(|place| places.contains(place) || scope.given.contains(place))
        {
            let name = &table.columns[place].name;
            return Err(Error::table(format!(
                "column `{name}` describes the rows, so it cannot be scored or given too"
            )));
        }

        let mut remarks = Vec::new();
        let mut looked_at = [&places[..], &scope.given].concat();
        if scope.columns.is_empty() && scope.against.is_empty() {
            let named =
                places.iter().chain(scope.locating()).chain(&scope.exclude).chain(&scope.given);
            let named: HashSet<usize> = named.chain(&of_rows).copied().collect();
            let rest: Vec<usize> =
                (0..table.columns.len()).filter(|place| !named.contains(place)).collect();
            let mut usable = columns::usable(&table, &rest, scope.target.is_some(), &mut remarks);
            looked_at.extend(&rest);
            for place in rest {
                if let Some(own) = usable.remove(&place) {
                    places.push(place);
                    series.push(own);
                }
            }
            remarks.extend(weighting.is_none().then(|| weights::hint(&table, &places)).flatten());
        }
        remarks.extend(columns::guesses(&table, &looked_at));

        let mut readable: Vec<_> =
            table.columns.iter().map(|column| column.series.as_ref().ok()).collect();
        columns::require_one_length(
            series.iter().chain(of_rows.iter().flat_map(|&place| readable[place])),
        )?;
        let weights =
            weighting.and_then(|(place, kind)| Some((readable[place].take()?, place, kind)));
        weights.map_or(Ok(()), |(column, _, kind)| Weights::check(column, kind))?;
        let mut related = FoundRows::find(&readable, &scope.declared())?;
        if weights.is_some() && !related.structure.are_independent() {
            // The weights may be alike within a cluster, whatever the columns are.
            related = related.followed_by_all();
        }
        let all = series.iter_mut().zip(&places).chain(given.iter_mut().zip(&scope.given));
        for (series, &place) in all {
            *series = related.arranged(series, place);
        }
        let mut names: Vec<String> =
            table.columns.iter().map(|column| column.name.clone()).collect();
        let mut gaps = Vec::new();
        for &of in looked_at.iter().filter(|&&place| {
            scope.target.is_some_and(|target| target != place) && !scope.given.contains(&place)
        }) {
            if let Some(series) = readable[of].and_then(Series::gaps) {
                names.push(format!("{} (missing)", names[of]));
                gaps.push(Gaps { of, series: related.arranged(&series, of) });
            }
        }
        let by = scope
            .by
            .and_then(|place| Some(segments::of_column(&related.arranged(readable[place]?, place))))
            .transpose()?;
        let weights = weights.map(|(column, place, kind)| (related.arranged(column, place), kind));
        let mut study = Self {
            unread_date: order::unread_date(&table, &related, scope),
            scope: scope.clone(),
            series,
            places,
            given,
            gaps,
            by,
            related,
            names,
            width: table.columns.len(),
            input: table.summary(),
            remarks,
            seed: DEFAULT_SEED,
            permutations: None,
            progress: None,
        };
        if let Some((column, kind)) = weights {
            study = study.weighted(&column, kind)?;
        }
        study.remarks.extend(study.remarks_on_rows());
        Ok(study)
    }

    /// Sets the seed of any permutations, and of the samples that questions take of a long table.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        (self.related.structure.seed, self.related.layout.seed) = (seed, seed);
        Self { seed, ..self }
    }

    /// Takes every p-value from this number of permutations, or with 0 gives none. `None` takes a formula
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

    /// One sentence: what was read, the [`remarks`](Self::remarks), and any structure that was declared.
    pub fn summary(&self) -> String {
        let mut parts = vec![self.describe_input()];
        parts.extend(self.remarks.iter().map(|remark| remark.describe(self.scope.spelling)));
        parts.extend(self.declared_rows().map(|rows| format!("the p-values allow for {rows}")));
        if let Some(weights) = self.series.first().map(|series| series.column().weights()) {
            parts.extend(
                (weights.kind() == Some(Weighting::Counts))
                    .then(|| format!("they count {} observations", weights.reported())),
            );
        }
        parts.join("; ") + "."
    }

    /// The size and the form of what was read.
    #[doc(hidden)]
    pub fn describe_input(&self) -> String {
        self.input.clone()
    }

    /// How the rows relate, if that was declared.
    #[doc(hidden)]
    pub fn declared_rows(&self) -> Option<String> {
        self.scope.declared().relates_rows().then(|| rows::describe(&self.related, &self.names))
    }

    /// The place in the table of each column of the [`frame`](Self::frame).
    pub fn places(&self) -> &[usize] {
        &self.places
    }

    /// With a target, the place that [`Findings::names`] gives to the gaps of the column at this one.
    #[doc(hidden)]
    pub fn gaps_of(&self, place: usize) -> Option<usize> {
        Some(self.width + self.gaps.iter().position(|gaps| gaps.of == place)?)
    }

    /// The column at this place in the table, if it is in use.
    pub fn series(&self, place: usize) -> Option<&Series<'a>> {
        match place.checked_sub(self.width) {
            _ if Some(place) == self.scope.by => self.by.as_ref(),
            Some(made) => Some(&self.gaps.get(made)?.series),
            None => Some(&self.series[self.places.iter().position(|&own| own == place)?]),
        }
    }

    /// The number of rows in use.
    pub fn rows(&self) -> usize {
        self.series.first().map_or(0, Series::rows)
    }

    /// Whether the scope has a target.
    #[doc(hidden)]
    pub fn has_target(&self) -> bool {
        self.scope.target.is_some()
    }

    /// Whether it has segments.
    #[doc(hidden)]
    pub fn has_segments(&self) -> bool {
        self.by.is_some()
    }

    /// Whether the rows are a time series by a clock, or because the scope says so. Orders with a date are none,
    /// unless a column changes over time.
    pub fn is_series(&self) -> bool {
        self.related.is_series
    }

    /// Replaces what was found of the rows, for a part of a table whose whole has been studied. There
    /// is an autocorrelation for each column of the [`frame`](Self::frame).
    #[must_use]
    #[doc(hidden)]
    pub fn related(mut self, structure: Rows, autocorrelations: &[Autocorrelation]) -> Self {
        for (series, &autocorrelation) in
            self.series.iter_mut().chain(&mut self.given).zip(autocorrelations)
        {
            *series = series.clone().with_autocorrelation(autocorrelation);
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
            let mut parts = vec![format!("this needs two columns that vary, and has {found}")];
            let causes =
                self.remarks.iter().filter(|remark| matches!(remark, Remark::Unreadable(_)));
            parts.extend(causes.map(|remark| remark.describe(self.scope.spelling)));
            return Err(Error::table(parts.join("; ")));
        }
        self.frame_of_any_width()
    }

    fn frame_of_any_width(&self) -> Result<Frame<'a>, Error> {
        Frame::new([&self.series[..], &self.given].concat())?
            .structured(self.related.structure.clone())
    }

    /// For the questions that are asked of all rows together.
    fn require_no_segments(&self) -> Result<(), Error> {
        self.by
            .as_ref()
            .map_or(Ok(()), |_| Err(Error::table("segments are compared by score and pairs alone")))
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

    /// Permuting a column would cut its links with the given ones too.
    fn check_permutations(&self) -> Result<(), Error> {
        match self.permutations {
            Some(count @ 1..) if !self.given.is_empty() => Err(Error::table(format!(
                "with given columns the p-value comes from a formula; leave out {}",
                self.scope.spelling.option("permutations", count)
            ))),
            _ => Ok(()),
        }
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

    fn join(&self, columns: &[usize], separator: &str) -> String {
        columns.iter().map(|&column| self.series[column].name()).collect::<Vec<_>>().join(separator)
    }

    /// Says which of two words counts as higher, since a signed score rests on that.
    fn order_note(&self, columns: &[usize]) -> Option<String> {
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

    /// A pair that is taken as two series for the order of the file alone gives the other p-value too.
    fn ordinary_note(&self, detail: Detail) -> Option<String> {
        let p_value =
            detail.ordinary_p_value.filter(|_| !self.related.file_order.paths.is_empty())?;
        let shown =
            if p_value < 0.001 { format!("{p_value:.1e}") } else { format!("{p_value:.3}") };
        Some(format!("tested as two series; the ordinary p-value is {shown}"))
    }

    fn findings(&self) -> Findings {
        Findings { names: self.names.clone(), ..Findings::default() }
    }
}
