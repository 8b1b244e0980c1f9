//! One page about a whole table. It needs no network.

mod answers;
mod html;
mod list;
mod pictures;
mod sections;
mod understated;
mod views;
mod words;

use depmeter::table::Table;
use depmeter::{DEFAULT_SEED, Error, Progress, Scope, Study};

use answers::{Answers, Found};
use html::Markup;
use pictures::Pictures;
use sections::{Page, Reading};
use views::Views;

/// The settings of a page. Unless it has [dots](Self::dots), it holds counts in bins and no row of the table.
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
    has_dots: bool,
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
            has_dots: false,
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
        Self { has_dots, ..self }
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
    pub fn html(&self, table: Table<'_>, scope: &Scope) -> Result<String, Error> {
        let reading = Reading::new(&table, scope.spelling);
        let mut study = Study::new(table, scope)?.seed(self.seed);
        if let Some(progress) = self.progress {
            study = study.progress(progress);
        }
        let answers = Answers::new(&study, scope, self.max_lag)?;
        let listed =
            answers.lists().into_iter().flatten().flat_map(Found::all).flat_map(Found::ends);
        let triples = answers
            .interactions
            .iter()
            .flat_map(|sets| sets.roles.iter().flatten().flatten().copied());
        let mut places = Vec::from_iter(listed.chain(triples).chain(scope.by));
        places.sort_unstable();
        places.dedup();
        let pictures = Pictures::new(&answers.study, &places, reading.width(), self.has_dots);
        let mut page =
            Page::new(&answers, Views::new(&answers, &pictures), self.has_dots, scope.spelling);
        let body = page.body(scope, &reading, &self.command);
        Ok(format!(
            include_str!("browser/page.html"),
            title = self.title.markup(),
            style = include_str!("browser/page.css"),
            body = body,
            data = page.views.into_json(),
            script = concat!(
                include_str!("browser/draw.js"),
                include_str!("browser/lists.js"),
                include_str!("browser/page.js")
            ),
        ))
    }
}
