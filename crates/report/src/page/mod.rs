//! One page about a whole table. It needs no network.

mod adjustment;
mod answers;
mod changes;
mod counts;
mod cuts;
mod document;
mod drivers;
mod found;
mod html;
mod leads;
mod list;
mod pictures;
mod sections;
mod understated;
mod views;
mod words;

use std::collections::BTreeSet;

use depmeter::table::Table;
use depmeter::{DEFAULT_SEED, Diff, Error, Progress, Scope, Series, Spelling, Study};

use crate::privacy::Privacy;
use answers::Answers;
use found::Found;
use pictures::Pictures;
use sections::{Page, Reading};

/// The settings of a page. Unless it has [dots](Self::dots), it holds rounded counts in bins and no row of the table.
///
/// ```
/// use depmeter::Scope;
/// use depmeter::table::Reader;
/// use depmeter_report::Report;
///
/// let line = |row: i32| {
///     let x = f64::from(row * row).sin();
///     format!("{x},{}\n", x * x)
/// };
/// let rows: String = (0..200).map(line).collect();
/// let table = Reader::default().read(format!("x,y\n{rows}").as_bytes())?;
/// let page = Report::new("A parabola").html(table, &Scope::default())?;
/// assert!(page.contains("A rank correlation understates the link"));
/// # Ok::<(), depmeter::Error>(())
/// ```
#[derive(Clone)]
pub struct Report<'r> {
    title: String,
    command: String,
    seed: u64,
    privacy: Privacy,
    max_lag: Option<usize>,
    progress: Option<Progress<'r>>,
}

impl<'r> Report<'r> {
    /// A page with this heading.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            command: String::new(),
            seed: DEFAULT_SEED,
            privacy: Privacy::Counts,
            max_lag: None,
            progress: None,
        }
    }

    /// Sets the command that the page gives for repeating it.
    #[must_use]
    pub fn command(self, command: impl Into<String>) -> Self {
        Self { command: command.into(), ..self }
    }

    /// Sets the seed of any permutations.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Draws single rows as dots, and names every category. The page then says so at its top.
    #[must_use]
    pub fn dots(self, has_dots: bool) -> Self {
        Self { privacy: if has_dots { Privacy::Rows } else { Privacy::Counts }, ..self }
    }

    /// Sets the longest lag of the leads and the graph, as in [`Study::lags`].
    #[must_use]
    pub fn max_lag(self, max_lag: Option<usize>) -> Self {
        Self { max_lag, ..self }
    }

    /// Sets a callback that follows each question in turn, and can cancel the work.
    #[must_use]
    pub fn progress(self, progress: Progress<'r>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Studies the columns of a scope, and with a target also selects for it. The slower questions
    /// take only a part of a large table, and the page says which.
    ///
    /// # Errors
    ///
    /// Those of [`Study::new`] and [`Study::pairs`], or on cancellation.
    pub fn html(&self, mut table: Table<'_>, scope: &Scope) -> Result<String, Error> {
        scope.keep_all_weights(&mut table);
        let reading = Reading::new(&table, scope.spelling);
        let mut study = Study::new(table, scope)?.seed(self.seed);
        if let Some(progress) = self.progress {
            study = study.progress(progress);
        }
        // A sum holds only with the extremes as they are.
        let sums = study.constant_sums()?;
        study = study.without_extremes(self.privacy.least() as usize)?;
        let answers = Answers::new(&study, scope, self.max_lag, sums)?;
        let pictures =
            Pictures::new(drawn_columns(&answers, reading.width()), scope.target, self.privacy);
        let page = Page::new(&answers, &pictures, self.privacy, scope.spelling);
        let dots_option = match scope.spelling {
            Spelling::Flags => "--dots",
            Spelling::Keywords => "dots=True",
        };
        let document = page.document(scope, &reading, &self.command);
        Ok(document.html(&self.title, &pictures, self.privacy, Some(dots_option)))
    }

    /// The page about what has changed between two tables. It holds rounded counts, whatever [`dots`](Self::dots) says.
    /// Its messages name options in this spelling.
    pub fn of_diff(&self, diff: &Diff<'_>, spelling: Spelling) -> String {
        changes::html(diff, &self.title, &self.command, spelling)
    }
}

/// The columns that some answer names, by their places. Those from `width` on are the gaps of others.
fn drawn_columns<'a>(answers: &Answers<'a>, width: usize) -> Vec<(usize, Series<'a>)> {
    let mut places = BTreeSet::from_iter(answers.segments.as_ref().map(|segments| segments.by));
    places.extend(answers.lists().into_iter().flatten().flat_map(Found::all).flat_map(Found::ends));
    places
        .extend(answers.interactions.iter().flat_map(|sets| sets.roles.iter().flatten().flatten()));
    let mut columns = Vec::new();
    for place in places {
        let Some(series) = answers.study.series(place) else { continue };
        let series =
            if place < width { series.clone() } else { labelled_gaps(series, series.name()) };
        columns.push((place, series));
    }
    columns
}

/// A column that is 1 where the one of this name has a gap, with words for its values.
fn labelled_gaps<'a>(gaps: &Series<'a>, name: &str) -> Series<'a> {
    let named = Series::floats(name, gaps.to_floats())
        .map_or_else(|_| gaps.clone(), |own| gaps.passing_on(own));
    named.with_labels(["present", "missing"].map(str::to_owned).to_vec())
}
