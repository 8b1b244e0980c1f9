//! One page about a whole table. It needs no network.

mod answers;
mod html;
mod sections;
mod viewer;
mod words;

use depmeter::table::Table;
use depmeter::{DEFAULT_SEED, Error, Progress, Scope, Study};

use answers::Answers;
use html::escaped;
use viewer::Viewer;

/// The settings of a page.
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
/// assert!(page.contains("A correlation would have missed"));
/// # Ok::<(), depmeter::Error>(())
/// ```
#[derive(Clone)]
pub struct Report<'r> {
    title: String,
    command: String,
    seed: u64,
    progress: Option<Progress<'r>>,
}

impl<'r> Report<'r> {
    /// A page with this heading.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), command: String::new(), seed: DEFAULT_SEED, progress: None }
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
        let columns = depmeter::columns(&table, scope.spelling);
        let mut study = Study::new(table, scope)?.seed(self.seed);
        if let Some(progress) = self.progress {
            study = study.progress(progress);
        }
        let answers = Answers::new(&study, scope, columns)?;
        let viewer = Viewer::new(&study, &answers);
        let body = sections::all(&study, &answers, &viewer, &self.command);
        Ok(format!(
            include_str!("page.html"),
            title = escaped(&self.title),
            style = include_str!("page.css"),
            body = body,
            pairs = viewer.json(),
            script = include_str!("page.js"),
        ))
    }
}
