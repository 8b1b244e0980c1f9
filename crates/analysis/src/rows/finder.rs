//! Trying the ways in which rows may relate, the likeliest first, until the columns follow one.

use depmeter_copula::gather;
use depmeter_measure::{Autocorrelation, Error, PARALLEL_ROWS, Rows, Series};
use depmeter_sample::{Stamps, Unusable, name_words};
use depmeter_stattests::tails;
use rayon::prelude::*;

use super::arrangement::{Arrangement, Ties, arranged};
use super::clock::{self, Clock};
use super::course::{Course, windows};
use super::evidence::Evidence;
use super::key::Key;
use super::unit::{Panel, Unit};
use super::{Columns, Declared, FileOrder, FoundRows, Groups, copies, numbered};

/// The chance that any column of independent rows seems to have clear autocorrelation, and about the number of
/// tests of each.
const FALSE_ALARM: f64 = 0.012;
const TESTS_A_COLUMN: f64 = 8.0;

/// The z from which a column may have autocorrelation.
const POSSIBLE: f64 = 2.0;

/// The z from which it is taken to have some where the user says that the rows are related.
const DECLARED: f64 = 1.5;

/// With fewer rows or stamps than this, autocorrelation that matters may not show.
const FEW_ROWS: usize = 100;

/// A long table gives its evidence in windows of this many rows. They still show a slow share of a
/// column's variance that is as small as 0.3%.
const EVIDENCE_WINDOW: usize = 2048;

/// This many panels are tried. Each costs a pass over all columns.
const TRIED_PANELS: usize = 3;

/// Short columns are looked at on other threads from this many cells. On fewer, handing the work over
/// costs as much as the test of a pair.
const PARALLEL_CELLS: usize = 8 * PARALLEL_ROWS;

pub(super) struct Finder<'f> {
    columns: &'f Columns<'f>,
    rows: usize,
    /// The z from which a column clearly has autocorrelation.
    clear: f64,
}

/// An arrangement, with what each column says of it.
struct Trial {
    arrangement: Arrangement,
    /// Absent for a column that was not read, is constant or names the rows.
    evidence: Vec<Option<Evidence>>,
}

impl<'f> Finder<'f> {
    pub(super) fn new(columns: &'f Columns<'f>, rows: usize) -> Self {
        let clear = tails::normal_quantile(FALSE_ALARM / TESTS_A_COLUMN / columns.len() as f64);
        Self { columns, rows, clear }
    }

    /// With what the user has said. A clock or a unit that goes with it is still found.
    pub(super) fn declared(&self, declared: &Declared) -> Result<FoundRows, Error> {
        let groups = declared.groups.iter().map(|columns| self.group(columns));
        let groups: Vec<Unit> = groups.collect::<Result<_, _>>()?;
        let mut rows = match groups.first() {
            None if declared.time.is_none() && !declared.ordered => self.found(),
            first => self.of_units_and_time(first.cloned(), declared)?,
        };
        for crossed in groups.iter().skip(1) {
            rows = rows.crossed(Groups::Columns(crossed.columns.clone()), &crossed.key.codes);
        }
        if let Some(place) = declared.place {
            rows = rows.placed(place, &self.coordinates(place)?);
        }
        // A row without a group or a place is left out.
        for &column in declared.groups.iter().flatten().chain(declared.place.iter().flatten()) {
            let series = rows.arranged(self.named(column)?, column);
            if series.has_gaps() {
                rows =
                    rows.filtered(&Vec::from_iter((0..series.rows()).map(|row| series.has(row))));
            }
        }
        match &rows.order {
            Some(order) if order.is_empty() => {
                Err(Error::table("no row has all of its groups and its place"))
            }
            _ => Ok(rows),
        }
    }

    fn of_units_and_time(
        &self,
        group: Option<Unit>,
        declared: &Declared,
    ) -> Result<FoundRows, Error> {
        let mut clocks = match declared.time {
            Some(index) => vec![self.clock(index)?],
            None => Clock::candidates(self.columns),
        };
        clocks.retain(|clock| {
            !clock
                .columns
                .iter()
                .any(|&column| declared.groups.iter().flatten().any(|&own| own == column))
        });
        let ties = if declared.ordered { Ties::ByFile } else { Ties::ByValue };
        let arrange = |unit: Option<&Unit>, clock: Option<&Clock>| self.arrange(unit, clock, ties);

        let arrangement = if declared.time.is_some() {
            let units = || {
                self.panels(&clocks).into_iter().find(|(panel, trial)| self.is_panel(panel, trial))
            };
            let unit = group.clone().or_else(|| Some(units()?.0.unit));
            arrange(unit.as_ref(), Some(&clocks[0]))
        } else if declared.ordered {
            // A clock that agrees with the file still tells where the gaps are.
            let in_file = arrange(group.as_ref(), None);
            let agrees = |clock: &&Clock| {
                clock.is_sure()
                    && self.columns[clock.columns[0]].is_some_and(|time| in_file.keeps_rising(time))
            };
            let timed =
                clocks.iter().filter(agrees).map(|clock| arrange(group.as_ref(), Some(clock)));
            let timed = timed.into_iter().find(|timed| timed.order == in_file.order);
            timed.unwrap_or(in_file)
        } else {
            let panels = Panel::of_units(group.as_slice(), &clocks);
            let mut timed =
                panels.iter().map(|panel| (panel, arrange(group.as_ref(), Some(&panel.clock))));
            let timed = timed.find(|(panel, timed)| self.trusts_clock(panel, timed));
            timed.map_or_else(|| arrange(group.as_ref(), None), |(_, timed)| timed)
        };
        let autocorrelation = |z: f64| {
            if z > DECLARED || self.rows < FEW_ROWS {
                Autocorrelation::Clear
            } else {
                Autocorrelation::None
            }
        };
        Ok(self.rows_of(self.trial(arrangement), autocorrelation))
    }

    /// With no word from the user.
    pub(super) fn found(&self) -> FoundRows {
        let copies = copies::find(self.columns);
        // A clock that changes no test still gives the order for lags.
        let mut idle = None;
        for trial in self.trials() {
            let is_short =
                !trial.arrangement.clock.is_empty() && stamps(&trial.arrangement) < FEW_ROWS;
            let rows = self.rows_of(trial, |z| match z {
                _ if z > self.clear || is_short && z > DECLARED => Autocorrelation::Clear,
                _ if z > POSSIBLE || is_short => Autocorrelation::Possible,
                _ => Autocorrelation::None,
            });
            if rows.changes_a_test() {
                // Copies share their unit and their time, so the structure allows for them too.
                return if copies.is_some() { rows.followed_by_all() } else { rows };
            }
            idle = idle.or((!rows.clock.is_empty()).then_some(rows));
        }
        if let Some(copies) = copies {
            return self.of_copies(&copies);
        }
        let of_file = self.of_file_order();
        match idle {
            Some(rows) if of_file.structure.are_independent() => rows.into_independent(),
            _ => of_file,
        }
    }

    /// Panels, then a clock that tells the rows apart, then units, and last a crowded date.
    fn trials(&self) -> impl Iterator<Item = Trial> {
        let clocks = Clock::candidates(self.columns);
        let panels = self.panels(&clocks).filter(|(panel, trial)| self.is_panel(panel, trial));
        let crowded = clocks.iter().find(|clock| clock.is_crowded_date()).cloned();
        let of_clock = |clock: &Clock| self.arrange(None, Some(clock), Ties::ByValue);
        let fine = clocks.into_iter().filter(Clock::is_fine).filter_map(move |clock| {
            let arrangement = of_clock(&clock);
            let is_trusted = clock.is_sure()
                || clock.is_evenly_stepped(self.columns)
                || self.has_paths(&arrangement);
            is_trusted.then_some(arrangement)
        });
        let units = Unit::named(self.columns).into_iter();
        let units = units.map(|unit| self.arrange(Some(&unit), None, Ties::ByValue));
        let others =
            fine.take(1).chain(units).chain(crowded.into_iter().map(move |clock| of_clock(&clock)));
        panels.map(|(_, trial)| trial).chain(others.map(|arrangement| self.trial(arrangement)))
    }

    fn panels<'s>(
        &'s self,
        clocks: &[Clock],
    ) -> impl Iterator<Item = (Panel, Trial)> + use<'s, 'f> {
        let panels = match clocks {
            [] => Vec::new(),
            _ => Panel::find(self.columns, &Unit::named(self.columns), clocks),
        };
        panels.into_iter().take(TRIED_PANELS).map(|panel| {
            let trial =
                self.trial(self.arrange(Some(&panel.unit), Some(&panel.clock), Ties::ByValue));
            (panel, trial)
        })
    }

    /// A label beside a single series, such as the operator on duty, makes no panel.
    fn is_panel(&self, panel: &Panel, trial: &Trial) -> bool {
        let mut others = trial.evidence.iter().enumerate().filter(|&(column, _)| {
            !panel.unit.columns.contains(&column) && !panel.clock.columns.contains(&column)
        });
        let are_alike =
            others.any(|(_, evidence)| evidence.is_some_and(|z| z.of_units > self.clear));
        (are_alike || panel.is_grid || !panel.clock.is_fine())
            && self.trusts_clock(panel, &trial.arrangement)
    }

    fn trusts_clock(&self, panel: &Panel, arrangement: &Arrangement) -> bool {
        panel.clock.is_sure()
            || panel.is_grid
            || panel.unit.is_followed()
            || self.has_paths(arrangement)
    }

    /// Whether two columns besides the clock are paths in this order.
    fn has_paths(&self, arrangement: &Arrangement) -> bool {
        let mut order = arrangement.order.clone();
        if let Some(stamps) = Stamps::of(&arrangement.structure) {
            let mut codes = stamps.codes().iter();
            let mut last = None;
            order.retain(|_| std::mem::replace(&mut last, codes.next()) != last);
        }
        let courses = self.each(|series| Course::of(series, Some(&order), f64::INFINITY));
        let is_path = |&column: &usize| {
            courses[column] == Some(Course::Path) && !arrangement.clock.contains(&column)
        };
        (0..courses.len()).filter(is_path).count() >= 2
    }

    fn of_copies(&self, copies: &Key) -> FoundRows {
        let mut arrangement = Arrangement::of_copied_series(copies);
        if !self.has_paths(&arrangement) {
            arrangement =
                Arrangement::new(self.columns, Some((Groups::Copies, copies)), None, Ties::ByValue);
        }
        FoundRows::new(arrangement, vec![Autocorrelation::Clear; self.columns.len()])
    }

    /// Without a clock, the order of the file counts only for two paths.
    fn of_file_order(&self) -> FoundRows {
        let courses = self.each(|series| Course::of(series, None, self.clear));
        let columns = |wanted: &[Course]| {
            let is_wanted =
                |&column: &usize| courses[column].is_some_and(|own| wanted.contains(&own));
            Vec::from_iter((0..courses.len()).filter(is_wanted))
        };
        let mut rows = FoundRows::independent(self.columns.len());
        let paths = columns(&[Course::Path]);
        if paths.len() >= 2 {
            paths.iter().for_each(|&column| rows.autocorrelations[column] = Autocorrelation::Clear);
            (rows.structure, rows.layout) = (Rows::ordered(), Rows::ordered());
            rows.file_order.paths = paths;
        }
        if columns(&[Course::Sorted]).is_empty() {
            rows.file_order =
                FileOrder { alike: columns(&[Course::Alike, Course::Path]), ..rows.file_order };
        }
        rows
    }

    fn arrange(&self, unit: Option<&Unit>, clock: Option<&Clock>, ties: Ties) -> Arrangement {
        Arrangement::new(
            self.columns,
            unit.map(|unit| (Groups::Columns(unit.columns.clone()), &unit.key)),
            clock,
            ties,
        )
    }

    fn trial(&self, arrangement: Arrangement) -> Trial {
        let Arrangement { order, structure, .. } = &arrangement;
        let places = windows(order.len(), EVIDENCE_WINDOW);
        let (order, structure) = (gather(order, &places), structure.gathered(&places));
        let evidence = self.each(|series| Evidence::new(&arranged(series, &order), &structure));
        Trial { arrangement, evidence }
    }

    /// With the `autocorrelation` that each column's z shows.
    fn rows_of(
        &self,
        Trial { arrangement, evidence }: Trial,
        autocorrelation: impl Fn(f64) -> Autocorrelation,
    ) -> FoundRows {
        let of_column = |evidence: &Option<Evidence>| {
            evidence.map_or(Autocorrelation::None, |z| autocorrelation(z.strongest()))
        };
        let mut autocorrelations: Vec<Autocorrelation> = evidence.iter().map(of_column).collect();
        if let Some(unit) = arrangement.groups.as_ref().and_then(Groups::column) {
            autocorrelations[unit] = Autocorrelation::None;
        }
        if let Some(&clock) = arrangement.clock.first() {
            autocorrelations[clock] = Autocorrelation::Clock;
            // The year beside a date, or the age beside a visit, is the clock under another name.
            for (column, series) in numbered(self.columns) {
                let is_plain = series.is_time() || name_words(series.name()).len() == 1;
                let is_named = clock::name(series).is_some() && is_plain;
                if is_named && arrangement.keeps_rising(series) || arrangement.counts_ticks(series)
                {
                    autocorrelations[column] = Autocorrelation::Clock;
                }
            }
        }
        FoundRows::new(arrangement, autocorrelations)
    }

    /// Looks at each column that was read, varies and does not name the rows.
    fn each<T: Send>(&self, look: impl Fn(&Series<'_>) -> T + Sync) -> Vec<Option<T>> {
        let of_column = |series: &Option<&Series<'_>>| {
            let is_data =
                |series: &&Series<'_>| matches!(series.unusable(), None | Some(Unusable::Index));
            series.filter(is_data).map(&look)
        };
        if self.rows < PARALLEL_ROWS && self.rows * self.columns.len() < PARALLEL_CELLS {
            return self.columns.iter().map(of_column).collect();
        }
        self.columns.par_iter().map(of_column).collect()
    }

    fn named(&self, index: usize) -> Result<&Series<'f>, Error> {
        let series = self.columns.get(index).copied().flatten();
        series.ok_or(Error::NoSuchColumn { index, columns: self.columns.len() })
    }

    /// The combinations of the values of some columns.
    fn group(&self, columns: &[usize]) -> Result<Unit, Error> {
        let mut units = Vec::new();
        for &index in columns {
            units.push(Unit::new(index, self.named(index)?));
        }
        let unit = units
            .into_iter()
            .reduce(Unit::combined)
            .ok_or_else(|| Error::table("a group needs a column"))?;
        if columns.iter().flat_map(|&index| self.columns[index]).all(|series| series.distinct() < 2)
        {
            return Err(Error::Constant { column: self.named(columns[0])?.name().to_owned() });
        }
        Ok(unit)
    }

    /// Those of each row, with 0 in a gap.
    fn coordinates(&self, columns: [usize; 2]) -> Result<Vec<[f64; 2]>, Error> {
        let both = [self.named(columns[0])?, self.named(columns[1])?];
        for series in both {
            let is_number =
                !series.is_categorical() && series.labels().is_empty() && !series.is_time();
            if !is_number || series.column().scaled().is_err() {
                let name = series.name();
                return Err(Error::table(format!(
                    "the coordinate `{name}` must hold finite numbers"
                )));
            }
        }
        Ok((0..self.rows).map(|row| both.map(|series| series.number(row).unwrap_or(0.0))).collect())
    }

    fn clock(&self, index: usize) -> Result<Clock, Error> {
        let series = self.named(index)?;
        if series.is_categorical() || series.count() == 0 {
            return Err(Error::table(format!(
                "the clock `{}` must hold times or numbers",
                series.name()
            )));
        }
        Ok(Clock::declared(index, series))
    }
}

/// The length of the series, or of all in a panel together.
fn stamps(arrangement: &Arrangement) -> usize {
    Stamps::of(&arrangement.structure).map_or(arrangement.order.len(), |stamps| stamps.count())
}
