//! Finding out how the rows of a table relate.
//!
//! The danger runs both ways: unrelated series look dependent, but most ordinary tables have some
//! order in them too. So what the user says comes first. Then come groups and a clock, then the keys
//! that a file is sorted by and steps between stacked batches. Only what those leave is memory.

pub(crate) mod clock;
mod groups;
mod keys;
mod sampled;
mod steps;

use depmeter_measure::related::{Features, memory};
use depmeter_measure::{Error, Memory, Series, Structure};
use depmeter_sample::Unusable;
use depmeter_stattests::tails;
use rayon::prelude::*;

use sampled::Sampled;

/// With fewer rows, no memory can be told from chance.
const MIN_ROWS: usize = 20;

/// The chance that any column of independent rows seems to have clear memory, and about the number of
/// tests of each.
const FALSE_ALARM: f64 = 0.012;
const TESTS_A_COLUMN: f64 = 8.0;

/// The z from which a column may have memory.
const POSSIBLE: f64 = 2.2;

/// The z from which it is taken to have some where the user says that the rows are related. On few
/// rows it always is.
const DECLARED: f64 = 1.5;
const FEW_ROWS: usize = 100;

/// The quick look has other features, and so asks for this much less.
const QUICK_MARGIN: f64 = 0.7;

/// What the user says of the rows. Columns are given by their index.
#[derive(Clone, Copy, Debug, Default)]
pub struct Declared {
    /// Each row is a separate observation, whatever the data show.
    pub independent: bool,
    /// The rows are a time series.
    pub ordered: bool,
    /// The clock.
    pub time: Option<usize>,
    /// Rows that share a value of this column belong together.
    pub group: Option<usize>,
}

/// What makes rows belong together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Groups {
    /// They share the value of this column.
    Column(usize),
    /// They are exact copies of each other.
    Copies,
}

/// How the rows of a table relate.
///
/// ```
/// use depmeter_analysis::{Declared, Rows, Series};
/// use depmeter_measure::{Memory, Structure};
///
/// let wave = |pace: f64| Vec::from_iter((0..300).map(|row| (pace * f64::from(row)).sin()));
/// let slow = [Series::floats("a", wave(0.1))?, Series::floats("b", wave(0.23))?];
/// let rows = Rows::find(&[Some(&slow[0]), Some(&slow[1])], Declared::default())?;
/// assert_eq!((rows.structure, rows.memories), (Structure::Ordered, vec![Memory::Clear; 2]));
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Rows {
    /// The rows to use, in the order that the structure refers to, unless that is the table's own.
    pub order: Option<Vec<u32>>,
    /// How they relate.
    pub structure: Structure,
    /// For each column.
    pub memories: Vec<Memory>,
    /// The column that is the clock.
    pub clock: Option<usize>,
    /// What forms the groups.
    pub groups: Option<Groups>,
    /// The code of each row's group in that order, even where the groups change no test.
    pub codes: Option<Vec<u32>>,
}

/// The columns of a table that could be read.
type Columns<'c> = [Option<&'c Series<'c>>];

fn numbered<'c>(columns: &'c Columns<'c>) -> impl Iterator<Item = (usize, &'c Series<'c>)> + Clone {
    columns.iter().enumerate().filter_map(|(index, series)| Some((index, (*series)?)))
}

impl Rows {
    /// Looks at all columns that are there, so that no result depends on which a question names.
    ///
    /// # Errors
    ///
    /// If what is declared contradicts itself, names a column that is not there or a clock that is
    /// no number, or leaves only one group.
    pub fn find(columns: &Columns<'_>, declared: Declared) -> Result<Self, Error> {
        let is_declared = declared.ordered || declared.time.is_some() || declared.group.is_some();
        if declared.independent && is_declared {
            return Err(Error::table(
                "rows are either independent, or ordered or grouped; say one of the two",
            ));
        }
        let independent = Self { memories: vec![Memory::None; columns.len()], ..Self::default() };
        let rows = numbered(columns).next().map_or(0, |(_, series)| series.rows());
        let is_even = numbered(columns).all(|(_, series)| series.rows() == rows);
        if declared.independent || !is_even || rows < MIN_ROWS && !is_declared {
            return Ok(independent);
        }
        let threshold = tails::normal_quantile(FALSE_ALARM / TESTS_A_COLUMN / columns.len() as f64);
        let mut found = independent.arrange(columns, declared, threshold)?;
        if found.groups == Some(Groups::Copies)
            && let Some(series) = found.of_copied_series(columns)?
        {
            return Ok(series);
        }
        let is_arranged = is_declared || found.codes.is_some() || found.clock.is_some();
        if !is_arranged && !sampled::may_have_memory(columns, threshold - QUICK_MARGIN) {
            return Ok(found);
        }
        let sampled = Sampled::new(columns, found.order.as_deref(), found.codes.as_deref());
        let evidence = found.judge(columns, &sampled, declared, threshold);
        let clear = if is_declared { DECLARED } else { threshold };
        let memory = |z: f64| match z {
            _ if z > clear || is_declared && rows < FEW_ROWS && z > f64::MIN => Memory::Clear,
            _ if z > POSSIBLE => Memory::Possible,
            _ => Memory::None,
        };
        found.memories = evidence.into_iter().map(memory).collect();
        if let Some(Groups::Column(group)) = found.groups {
            found.memories[group] = Memory::None;
        }
        if let Some(clock) = found.clock {
            found.memories[clock] = Memory::Clock;
        }
        let with_memory = found.memories.iter().filter(|&&memory| memory > Memory::None).count();
        let has_clear = found.memories.contains(&Memory::Clear);
        if !is_declared && (!has_clear || with_memory < 2) {
            found.structure = Structure::Independent;
            found.memories.fill(Memory::None);
        }
        Ok(found)
    }

    /// The column that had this index, in the [`order`](Self::order) and with its memory.
    ///
    /// # Panics
    ///
    /// If it was not among the columns, or is shorter than they were.
    pub fn arranged<'a>(&self, series: &Series<'a>, index: usize) -> Series<'a> {
        let ordered =
            self.order.as_ref().map_or_else(|| series.clone(), |order| series.gathered(order));
        ordered.with_memory(self.memories[index])
    }

    /// Finds the groups and the clock, and puts the rows in their order.
    fn arrange(
        mut self,
        columns: &Columns<'_>,
        declared: Declared,
        threshold: f64,
    ) -> Result<Self, Error> {
        let named = |index: usize| {
            columns
                .get(index)
                .copied()
                .flatten()
                .ok_or(Error::NoSuchColumn { index, columns: columns.len() })
        };
        let is_free = !declared.ordered && declared.time.is_none() && declared.group.is_none();
        let mut codes = None;
        if let Some(group) = declared.group {
            let series = named(group)?;
            if series.distinct() < 2 {
                return Err(Error::Constant { column: series.name().to_owned() });
            }
            (self.groups, codes) = (Some(Groups::Column(group)), Some(groups::codes(series)));
        } else if is_free && let Some((groups, found)) = groups::find(columns, threshold) {
            (self.groups, codes) = (Some(groups), Some(found));
        }
        self.clock = declared.time;
        if let Some(series) =
            declared.time.map(named).transpose()?.filter(|series| series.is_categorical())
        {
            return Err(Error::table(format!(
                "the clock `{}` must hold times or numbers",
                series.name()
            )));
        }
        if self.clock.is_none() && self.groups != Some(Groups::Copies) {
            self.clock = clock::find(columns, codes.as_deref());
        }
        if declared.group.is_none()
            && codes.is_none()
            && let Some((group, clock)) = clock::find_panel(columns, self.clock)
        {
            (self.groups, self.clock, codes) =
                (Some(Groups::Column(group)), Some(clock), Some(groups::codes(named(group)?)));
        }

        let rows = numbered(columns).next().map_or(0, |(_, series)| series.rows());
        let mut order: Vec<u32> = Vec::new();
        if codes.is_some() || self.clock.is_some() {
            order.extend(0..rows as u32);
        }
        if let Some(times) = self.clock.map(named).transpose()?.map(clock::carried) {
            order.sort_by(|&a, &b| times[a as usize].total_cmp(&times[b as usize]));
        }
        if let Some(codes) = &codes {
            order.sort_by_key(|&row| codes[row as usize]);
        }
        if let Some(groups) = declared.group.map(named).transpose()? {
            order.retain(|&row| groups.has(row as usize));
        }
        self.codes = codes.map(|codes| depmeter_copula::gather(&codes, &order));
        let is_own = order.is_empty() || order.len() == rows && order.is_sorted();
        Ok(Self { order: (!is_own).then_some(order), ..self })
    }

    /// Where rows were copied, how they relate if the distinct ones are a series. Each is then
    /// followed by its copies, as if its values were held.
    fn of_copied_series(&self, columns: &Columns<'_>) -> Result<Option<Self>, Error> {
        let codes = self.codes.as_deref().unwrap_or_default();
        let order = self.order.clone().unwrap_or_else(|| (0..codes.len() as u32).collect());
        let mut rest = &order[..];
        let mut copies: Vec<&[u32]> = Vec::new();
        for group in codes.chunk_by(u32::eq) {
            copies.extend(rest.split_off(..group.len()));
        }
        let firsts: Vec<u32> = copies.iter().map(|rows| rows[0]).collect();
        let distinct: Vec<Option<Series<'_>>> =
            columns.iter().map(|series| series.map(|series| series.gathered(&firsts))).collect();
        let inner =
            Self::find(&Vec::from_iter(distinct.iter().map(Option::as_ref)), Declared::default())?;
        if !inner.structure.is_ordered() {
            return Ok(None);
        }

        // For each row in the new order, the place of its original among the distinct rows.
        let (mut order, mut places) = (Vec::new(), Vec::new());
        for place in 0..firsts.len() {
            let rows = copies[inner.order.as_ref().map_or(place, |order| order[place] as usize)];
            order.extend(rows);
            places.extend(std::iter::repeat_n(place as u32, rows.len()));
        }
        Ok(Some(Self {
            order: Some(order),
            structure: inner.structure.gathered(&places),
            memories: inner.memories.iter().map(|&memory| memory.max(Memory::Clear)).collect(),
            codes: inner.codes.map(|codes| depmeter_copula::gather(&codes, &places)),
            ..inner
        }))
    }

    /// Sets the structure, and returns the z of each column's memory under it.
    fn judge(
        &mut self,
        columns: &Columns<'_>,
        sampled: &Sampled,
        declared: Declared,
        threshold: f64,
    ) -> Vec<f64> {
        let each = |evidence: &(dyn Fn(&Features) -> f64 + Sync)| -> Vec<f64> {
            sampled
                .features
                .par_iter()
                .map(|features| features.as_ref().map_or(f64::MIN, evidence))
                .collect()
        };
        let count_clear = |evidence: &[f64]| evidence.iter().filter(|&&z| z > threshold).count();
        let is_timed = declared.ordered || declared.time.is_some();
        if let (Some(codes), Some(sampled_codes)) = (&self.codes, &sampled.codes) {
            let between = each(&|features| memory::of_groups(features, sampled_codes));
            let within =
                each(&|features| memory::of_neighbours(&features.within(sampled_codes), true));
            if !is_timed && count_clear(&within) < 2 {
                self.structure = Structure::Grouped(codes[..].into());
                return between;
            }
            self.structure = Structure::Panel(codes[..].into());
            return between
                .into_iter()
                .zip(within)
                .map(|(between, within)| between.max(within))
                .collect();
        }
        self.structure = Structure::Ordered;
        let evidence = each(&|features| memory::of_neighbours(features, false));
        if let Some(clock) = self.clock.and_then(|clock| columns[clock]) {
            self.structure = Structure::at_ticks(&clock::ticks(clock, self.order.as_deref()));
            return evidence;
        }
        if is_timed || count_clear(&evidence) == 0 {
            return evidence;
        }

        // A sorted file is no time series, and nor are stacked batches.
        let is_suspect = |&(index, _): &(usize, &Series<'_>)| evidence[index] > POSSIBLE;
        let is_key_like =
            |(_, series): &(usize, &Series<'_>)| series.unusable() != Some(Unusable::Identifier);
        let mut runs = keys::Runs::find(&Vec::from_iter(
            numbered(columns).filter(is_suspect).filter(is_key_like),
        ));
        let left = |runs: &keys::Runs| {
            let mut evidence = each(&|features| runs.evidence(features, sampled));
            runs.keys.iter().for_each(|&key| evidence[key] = f64::MIN);
            evidence
        };
        let mut evidence = if runs.keys.is_empty() { evidence } else { left(&runs) };
        let remembering = sampled.features.iter().zip(&evidence).filter(|(_, z)| **z > threshold);
        let remainders: Vec<Features> = remembering
            .filter_map(|(features, _)| Some(runs.remainder(features.as_ref()?, sampled)))
            .collect();
        if let Some(cuts) = steps::find(&remainders) {
            runs.cut(cuts.into_iter().map(|cut| sampled.row(cut)));
            evidence = left(&runs);
        }
        // A key of a few runs may be a series that seldom switches. It is, if the runs leave memory.
        if runs.are_few() {
            runs.keys.iter().for_each(|&key| evidence[key] = threshold);
        }
        if let Some(codes) = runs.codes() {
            self.structure = Structure::Batched(codes.into());
        }
        evidence
    }
}
