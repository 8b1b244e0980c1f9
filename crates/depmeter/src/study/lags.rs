//! Which series leads which.

use depmeter_analysis::{Grid, Lags};
use depmeter_measure::{Autocorrelation, Error, Frame, PairMeasure, Series};

use super::Study;
use super::delay::Delay;
use crate::erased::{DynPair, erased};
use crate::{Findings, Remark};

impl Study<'_> {
    /// Lists each pair's best lag, and any other that stands by itself. The fields are
    /// `x, y, lag, score, n, p_value, q_value, delay`. x leads y by `lag` steps of the clock, and `delay` says
    /// that in time. Any given columns are accounted for at every lag.
    ///
    /// The pairs are those of the scope's columns with its other side, or else all but the clock's and
    /// the group's. `max_lag` is as in [`Lags::max_lag`].
    ///
    /// # Errors
    ///
    /// Those of [`Lags::run`], if no pair is left, or if there is no clock while a column looks like one.
    pub fn lags(
        &self,
        measure: &impl PairMeasure,
        max_lag: Option<usize>,
    ) -> Result<Findings, Error> {
        self.lags_under(&erased(measure), max_lag)
    }

    fn lags_under(&self, measure: &DynPair<'_>, max_lag: Option<usize>) -> Result<Findings, Error> {
        self.require_no_segments()?;
        let frame = if max_lag == Some(0) { self.frame()? } else { self.in_time_order()? };
        let (width, against, places) =
            (self.series.len(), self.scope.against.len(), self.series_places());
        let is_series =
            |column: usize| !self.scope.columns.is_empty() || places.contains(&self.places[column]);
        let series = Vec::from_iter((0..width).filter(|&column| is_series(column)));
        let (xs, others) =
            series.split_at(series.partition_point(|&column| column < width - against));
        let (ys, count) = match against {
            0 => (xs, xs.len() as u64 * xs.len().saturating_sub(1) as u64 / 2),
            _ => (others, xs.len() as u64 * others.len() as u64),
        };
        Lags::check_pairs(count)?;
        let mut pairs = Vec::new();
        for &y in ys {
            pairs.extend(xs.iter().take_while(|&&x| x < y).map(|&x| [x, y]));
        }
        if pairs.is_empty() {
            return Err(Error::table("this needs two series besides the clock"));
        }
        let lags =
            Lags::default().max_lag(max_lag).given(self.given.len()).progress(self.callback());
        let leads = lags.significance(self.significance()).run(measure, &frame, &pairs)?;

        let mut findings = Findings { total: leads.len() as u64, ..self.findings() };
        findings.add_columns("x", leads.iter().map(|lead| self.places[lead.x]));
        findings.add_columns("y", leads.iter().map(|lead| self.places[lead.y]));
        findings.add_counts("lag", leads.iter().map(|lead| lead.lag));
        findings.add_numbers("score", leads.iter().map(|lead| lead.score));
        findings.add_counts("n", leads.iter().map(|lead| lead.n));
        findings.add_numbers("p_value", leads.iter().map(|lead| lead.p_value));
        findings.add_numbers("q_value", leads.iter().map(|lead| lead.q_value));
        let grid = Grid::new(&frame, None, max_lag)?;
        findings.add_text("delay", leads.iter().map(|lead| self.delay(&grid, lead.lag)));
        findings.remarks.push(self.reach(&grid));
        findings.profiles = leads.into_iter().map(|lead| lead.profile).collect();
        Ok(findings)
    }

    /// The places in the table of the columns that are neither the clock nor the unit.
    #[doc(hidden)]
    pub fn series_places(&self) -> Vec<usize> {
        let is_series = |&(series, &place): &(&Series<'_>, &usize)| {
            let is_clock = series.autocorrelation() == Autocorrelation::Clock
                || series.is_time()
                || self.related.clock.contains(&place);
            !is_clock && !self.related.names_groups(place)
        };
        self.series.iter().zip(&self.places).filter(is_series).map(|(_, &place)| place).collect()
    }

    /// The rows at even steps of time, as [`lags`](Self::lags) takes them.
    ///
    /// # Errors
    ///
    /// Those of [`Grid::new`], or if there is no clock while a column looks like one.
    pub fn timeline(&self, max_lag: Option<usize>) -> Result<Timeline<'_>, Error> {
        let frame = self.in_time_order()?;
        Ok(Timeline { study: self, grid: Grid::new(&frame, None, max_lag)?, frame })
    }

    /// `lag` steps of a grid in time, such as `2h`. Without a clock it is empty.
    pub(super) fn delay(&self, grid: &Grid, lag: usize) -> String {
        Delay::new(self.related.tick, grid, lag).brief()
    }

    pub(super) fn reach(&self, grid: &Grid) -> Remark {
        Remark::Reach { steps: grid.reach(), delay: self.delay(grid, grid.reach()) }
    }
}

/// The series of a study at even steps of time.
pub struct Timeline<'t> {
    study: &'t Study<'t>,
    frame: Frame<'t>,
    grid: Grid,
}

impl Timeline<'_> {
    /// The longest lag.
    pub fn reach(&self) -> usize {
        self.grid.reach()
    }

    /// A lag in words, such as "2 weeks" or "1 business day".
    pub fn delay(&self, lag: usize) -> String {
        Delay::new(self.study.related.tick, &self.grid, lag).in_words()
    }

    /// The columns at two places in the table, where each row of the second stands beside the first of `lag` steps before.
    ///
    /// # Errors
    ///
    /// If a column is not in use, or no rows meet at this lag.
    pub fn shifted(&self, places: [usize; 2], lag: usize) -> Result<[Series<'static>; 2], Error> {
        let all = &self.study.places;
        let series = |index: usize| match all.iter().position(|&place| place == index) {
            Some(column) => Ok(&self.frame.series()[column]),
            None => Err(Error::NoSuchColumn { index, columns: self.study.width }),
        };
        self.grid.shifted([series(places[0])?, series(places[1])?], lag)
    }
}
