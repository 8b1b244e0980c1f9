//! Which series leads which.

use depmeter_analysis::{Grid, Lags};
use depmeter_measure::{Autocorrelation, Error, PairMeasure};

use super::Study;
use crate::remark::rounded;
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
        let is_series = |&(series, &place): &(&depmeter_measure::Series<'_>, &usize)| {
            let is_clock = series.autocorrelation() == Autocorrelation::Clock
                || series.is_time()
                || self.related.clock.contains(&place);
            !is_clock && !self.related.names_groups(place)
        };
        self.series.iter().zip(&self.places).filter(is_series).map(|(_, &place)| place).collect()
    }

    /// `lag` steps of a grid in time, such as `2h`. Without a clock it is empty.
    pub(super) fn delay(&self, grid: &Grid, lag: usize) -> String {
        let Some((tick, step)) = self.related.tick.zip(grid.step()) else { return String::new() };
        let size = tick.size * step * lag as f64;
        if tick.is_seconds { duration(size) } else { rounded(size).to_string() }
    }

    pub(super) fn reach(&self, grid: &Grid) -> Remark {
        Remark::Reach { steps: grid.reach(), delay: self.delay(grid, grid.reach()) }
    }
}

/// In the largest unit of which it is a whole number, or else the largest of which it has two.
fn duration(seconds: f64) -> String {
    const DAY: f64 = 86_400.0;
    const UNITS: [(f64, &str); 7] = [
        (365.25 * DAY, "y"),
        (30.44 * DAY, "mo"),
        (DAY, "d"),
        (3600.0, "h"),
        (60.0, "min"),
        (1.0, "s"),
        (1e-3, "ms"),
    ];
    // Months and years differ in length.
    let slack = |unit: f64| if unit > DAY { 0.02 } else { 1e-3 };
    let is_whole = |&&(unit, _): &&(f64, &str)| {
        (seconds / unit / (seconds / unit).round() - 1.0).abs() <= slack(unit)
    };
    match UNITS.iter().find(|one| is_whole(one) || seconds >= 100.0 * one.0) {
        Some(one) if is_whole(&one) => format!("{}{}", (seconds / one.0).round(), one.1),
        _ if seconds == 0.0 => "0".to_owned(),
        _ => {
            let (unit, name) =
                UNITS.into_iter().find(|&(unit, _)| seconds >= 2.0 * unit).unwrap_or(UNITS[6]);
            format!("{}{name}", rounded(seconds / unit))
        }
    }
}

#[test]
fn a_delay_is_in_the_unit_that_people_would_use() {
    let (hour, day) = (3600.0, 86_400.0);
    let all =
        [0.0, 900.0, 2.0 * hour, 24.0 * hour, 36.0 * hour, 14.0 * day, 93.0 * day, 730.0 * day]
            .map(duration);
    assert_eq!(all, ["0", "15min", "2h", "1d", "36h", "14d", "3mo", "2y"]);
}
