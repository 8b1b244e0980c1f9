//! Dependence in a stream. A [`Watch`] starts a [`Monitor`], which takes rows and gives an [`Estimate`] at each step.
//! It works with any joint measure, such as those of `depmeter-mcde`.
//!
//! ```
//! use depmeter_monitor::{Event, Watch};
//! use depmeter_mcde::Mwp;
//!
//! let names = ["pressure", "temperature", "density"].map(String::from).to_vec();
//! let mut monitor = Watch::new(200).start(Mwp::default(), names)?;
//! let mut events = Vec::new();
//! for row in 0..3000 {
//!     let [heat, noise] = [1.0, 1.7].map(|pace: f64| (pace * f64::from(row * row)).sin());
//!     let temperature = if row < 2500 { heat + 0.1 * noise } else { noise };
//!     let estimates = monitor.push(&[heat, temperature, -heat])?;
//!     events.extend(estimates.into_iter().filter_map(|estimate| estimate.event));
//! }
//! assert_eq!(events, [Event::Alarm(Some(1))]);
//! # Ok::<(), depmeter_monitor::Error>(())
//! ```

mod alarm;

use std::time::{Duration, Instant};

use depmeter_copula::Sliding;
use depmeter_measure::{Column, Sample};
pub use depmeter_measure::{Error, JointMeasure};

use alarm::{Alarms, Sizes};
pub use alarm::{Cause, Change, Event, Moment, Strength};

const WINDOWS: std::ops::RangeInclusive<usize> = 20..=1_000_000;

/// Every pair of a subspace is watched, so its cost grows with the square of this.
const MAX_COLUMNS: u64 = 100;

/// The settings of a [`Monitor`].
#[derive(Clone, Debug)]
pub struct Watch {
    window: usize,
    step: Option<usize>,
    smoothing: f64,
    false_alarms: f64,
    learning: Option<usize>,
    budget: Option<Duration>,
    subspaces: Vec<Vec<usize>>,
    categorical: Vec<usize>,
}

/// The state of one subspace, over the latest window.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The rows pushed so far.
    pub row: u64,
    /// The index of the subspace.
    pub subspace: usize,
    /// The score, or why there is none.
    pub score: Result<f64, Error>,
    /// The columns that the score leaves out, because they are stuck or mostly missing.
    pub left_out: Vec<usize>,
    /// What has just changed.
    pub event: Option<Event>,
    /// The fault that the event is about.
    pub cause: Option<Cause>,
}

impl Estimate {
    /// Why there is no score, or which columns it leaves out.
    pub fn note(&self, names: &[String]) -> String {
        let left_out: Vec<&str> =
            self.left_out.iter().filter_map(|&column| Some(names.get(column)?.as_str())).collect();
        let parts =
            (!left_out.is_empty()).then(|| format!("stuck or missing: {}", left_out.join(", ")));
        parts
            .into_iter()
            .chain(self.score.as_ref().err().map(ToString::to_string))
            .collect::<Vec<_>>()
            .join("; ")
    }
}

impl Watch {
    /// Estimates over the latest `window` rows, from 20 to 1,000,000.
    pub fn new(window: usize) -> Self {
        Self {
            window,
            step: None,
            smoothing: 0.0,
            false_alarms: 0.01,
            learning: None,
            budget: None,
            subspaces: Vec::new(),
            categorical: Vec::new(),
        }
    }

    /// Sets the rows from one estimate to the next. `None` is a twentieth of the window.
    #[must_use]
    pub fn step(self, step: Option<usize>) -> Self {
        Self { step, ..self }
    }

    /// Sets γ in [0, 1): each score is γ times the one before, plus 1 − γ times the new estimate.
    /// The default is 0. Alarms do not wait for it.
    #[must_use]
    pub fn smoothing(self, smoothing: f64) -> Self {
        Self { smoothing, ..self }
    }

    /// Sets the false alarms to accept in each window's worth of rows, over all subspaces, from 0
    /// to 1. The default is 0.01, and 0 turns alarms off.
    #[must_use]
    pub fn false_alarms(self, false_alarms: f64) -> Self {
        Self { false_alarms, ..self }
    }

    /// Sets the rows that are taken as normal, at least three windows. `None` is five windows.
    #[must_use]
    pub fn learning(self, rows: Option<usize>) -> Self {
        Self { learning: rows, ..self }
    }

    /// Sets the time for each score. An anytime measure, such as MWP, then stops early rather than
    /// late.
    #[must_use]
    pub fn budget(self, budget: Option<Duration>) -> Self {
        Self { budget, ..self }
    }

    /// Sets the sets of 2 to 100 columns to watch. With none, all columns are one set.
    #[must_use]
    pub fn subspaces(self, subspaces: Vec<Vec<usize>>) -> Self {
        Self { subspaces, ..self }
    }

    /// Names the columns whose values are codes of categories.
    #[must_use]
    pub fn categorical(self, columns: Vec<usize>) -> Self {
        Self { categorical: columns, ..self }
    }

    /// A monitor of rows with these columns. `measure` gives the scores; alarms do not use it.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or a subspace has too few, too many or unknown columns.
    pub fn start<M: JointMeasure>(
        mut self,
        measure: M,
        names: Vec<String>,
    ) -> Result<Monitor<M>, Error> {
        let window = self.window;
        let step = self.step.unwrap_or(self.window / 20);
        Error::check_range("the rows in a window", WINDOWS, window)?;
        let learning = *self.learning.get_or_insert(5 * window);
        Error::check_setting(step > 0, "the step", "at least 1", step)?;
        Error::check_setting(
            learning >= 3 * window,
            "the rows to learn from",
            "at least three windows",
            learning,
        )?;
        Error::check_setting(
            (0.0..1.0).contains(&self.smoothing),
            "the smoothing",
            "from 0 to below 1",
            self.smoothing,
        )?;
        Error::check_setting(
            (0.0..=1.0).contains(&self.false_alarms),
            "the false-alarm rate",
            "from 0 to 1",
            self.false_alarms,
        )?;
        measure.validate()?;
        if self.subspaces.is_empty() {
            self.subspaces.push((0..names.len()).collect());
        }
        if let Some(&index) = self
            .subspaces
            .iter()
            .flatten()
            .chain(&self.categorical)
            .find(|&&index| index >= names.len())
        {
            return Err(Error::NoSuchColumn { index, columns: names.len() });
        }
        for columns in &self.subspaces {
            Error::check_limit("columns in a set", MAX_COLUMNS, columns.len() as u64, "use fewer")?;
            if columns.len() < 2 {
                return Err(Error::ColumnCount {
                    expected: "two or more columns",
                    found: columns.len(),
                });
            }
        }
        let sizes =
            Sizes { window, learning, rate: self.false_alarms / self.subspaces.len() as f64 };
        let alarms = |columns: &Vec<usize>| {
            Alarms::new(columns.iter().map(|column| self.categorical.contains(column)), sizes)
        };
        Ok(Monitor {
            measure,
            windows: vec![Sliding::new(window); names.len()],
            names,
            smoothed: vec![None; self.subspaces.len()],
            alarms: self.subspaces.iter().filter(|_| sizes.rate > 0.0).map(alarms).collect(),
            rows: 0,
            step: step as u64,
            settings: self,
        })
    }
}

/// Follows the dependence of some columns as rows arrive, in memory that does not grow.
///
/// It learns the link between each two columns of a subspace from the first rows. It raises an
/// [`Event`] when a column loses its links, sticks or goes missing, and another when it returns. A shift
/// of level breaks no link, and raises none.
pub struct Monitor<M> {
    measure: M,
    settings: Watch,
    names: Vec<String>,
    windows: Vec<Sliding>,
    /// For each subspace.
    smoothed: Vec<Option<f64>>,
    alarms: Vec<Alarms>,
    rows: u64,
    step: u64,
}

impl<M: JointMeasure> Monitor<M> {
    /// The names of the columns.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of first rows that are taken as normal.
    pub fn learning(&self) -> usize {
        self.settings.learning.unwrap_or_default()
    }

    /// The sets of columns that are watched.
    pub fn subspaces(&self) -> &[Vec<usize>] {
        &self.settings.subspaces
    }

    /// The names of a subspace's columns, as in `pressure+density`.
    ///
    /// # Panics
    ///
    /// If there is no such subspace.
    pub fn label(&self, subspace: usize) -> String {
        let names = self.subspaces()[subspace].iter().map(|&column| self.names[column].as_str());
        names.collect::<Vec<_>>().join("+")
    }

    /// Where the links of a subspace's columns stand, for each that has any. There are none while it
    /// learns.
    pub fn strengths(&self, subspace: usize) -> Vec<Option<Strength>> {
        let Some(alarms) = self.alarms.get(subspace) else { return Vec::new() };
        (0..self.subspaces()[subspace].len()).map(|place| alarms.strength(place)).collect()
    }

    /// Takes one row, in which NaN is missing. At each step it returns an estimate for each
    /// subspace, or one for each of its events if there are several.
    ///
    /// # Errors
    ///
    /// If the row has the wrong length, and then it is not taken; or if the measure does not take
    /// such a subspace or so long a window.
    pub fn push(&mut self, row: &[f64]) -> Result<Vec<Estimate>, Error> {
        self.push_at(row, None)
    }

    /// As [`push`](Self::push), for a stream with a clock. Alarms then tell their times by it.
    ///
    /// # Errors
    ///
    /// Those of `push`.
    pub fn push_at(&mut self, row: &[f64], time: Option<&str>) -> Result<Vec<Estimate>, Error> {
        Error::check_setting(
            row.len() == self.windows.len(),
            "the length of a row",
            "the number of columns",
            row.len(),
        )?;
        self.windows.iter_mut().zip(row).for_each(|(window, &value)| window.push(value));
        self.rows += 1;
        let now = Moment { row: self.rows, time: time.map(Into::into) };
        for (alarms, columns) in self.alarms.iter_mut().zip(&self.settings.subspaces) {
            if self.rows == self.settings.window as u64 {
                for (place, &column) in columns.iter().enumerate() {
                    alarms.learn_categories(place, self.windows[column].values());
                }
            }
            alarms.push(columns.iter().map(|&column| row[column]), &now);
        }
        let since = self.rows.checked_sub(self.settings.window as u64);
        let is_step = since.is_some_and(|since| since.is_multiple_of(self.step));
        let mut estimates = Vec::new();
        for subspace in 0..self.smoothed.len() {
            if is_step {
                let estimate = self.estimate(subspace)?;
                estimates.extend(self.with_events(estimate));
            }
        }
        Ok(estimates)
    }

    fn with_events(&mut self, estimate: Estimate) -> Vec<Estimate> {
        let columns = &self.settings.subspaces[estimate.subspace];
        let alarms = self.alarms.get_mut(estimate.subspace);
        let Some(alarms) = alarms.filter(|alarms| !alarms.events.is_empty()) else {
            return vec![estimate];
        };
        let with_event = |(event, cause): (Event, Cause)| Estimate {
            event: Some(event.map(|place| columns[place])),
            cause: Some(cause),
            ..estimate.clone()
        };
        alarms.events.drain(..).map(with_event).collect()
    }

    fn estimate(&mut self, subspace: usize) -> Result<Estimate, Error> {
        let columns = &self.settings.subspaces[subspace];
        let (usable, left_out): (Vec<usize>, Vec<usize>) =
            columns.iter().partition(|&&column| self.is_usable(column));
        let deadline = self.settings.budget.and_then(|budget| Instant::now().checked_add(budget));
        let score = self.score(&usable, deadline)?;
        let (smoothed, weight) = (&mut self.smoothed[subspace], self.settings.smoothing);
        let score =
            score.map(|new| smoothed.map_or(new, |old| weight * old + (1.0 - weight) * new));
        *smoothed = score.as_ref().ok().copied();
        Ok(Estimate { row: self.rows, subspace, score, left_out, event: None, cause: None })
    }

    fn is_usable(&self, column: usize) -> bool {
        self.windows[column].varies() && 2 * self.windows[column].gaps() <= self.settings.window
    }

    fn score(
        &self,
        columns: &[usize],
        deadline: Option<Instant>,
    ) -> Result<Result<f64, Error>, Error> {
        if columns.len() < 2 {
            return Ok(Err(Error::undefined("fewer than two columns vary")));
        }
        let windows = || columns.iter().map(|&column| &self.windows[column]);
        let is_complete = |row: usize| windows().all(|window| !window.values()[row].is_nan());
        let keep: Option<Vec<bool>> = windows()
            .any(|window| window.gaps() > 0)
            .then(|| (0..self.settings.window).map(is_complete).collect());
        let column = |&index: &usize| {
            Column::of_window(
                &self.names[index],
                &self.windows[index],
                keep.as_deref(),
                self.settings.categorical.contains(&index),
            )
        };
        let sample =
            columns.iter().map(column).collect::<Result<Vec<_>, _>>().and_then(Sample::new);
        Error::split(sample.and_then(|sample| self.measure.estimate(&sample, deadline)))
    }
}
