//! Which series leads which.

use depmeter_analysis::Lags;
use depmeter_measure::{Error, Memory, PairMeasure, Structure};

use super::Study;
use crate::Findings;

impl Study<'_> {
    /// Lists each pair's best lag, and any other that stands by itself. The fields are
    /// `x, y, lag, score, n, p_value, q_value`, where x leads y by `lag` rows.
    ///
    /// The pairs are those of the scope's columns with its other side, or else all but the clock's and
    /// the group's. `max_lag` is as in [`Lags::max_lag`].
    ///
    /// # Errors
    ///
    /// Those of [`Lags::run`], or if no pair is left.
    pub fn lags(
        &self,
        measure: &impl PairMeasure,
        max_lag: Option<usize>,
    ) -> Result<Findings, Error> {
        let structure = self
            .related
            .codes
            .as_ref()
            .map_or(Structure::Ordered, |codes| Structure::Panel(codes[..].into()));
        let frame = self.frame()?.structured(structure)?;
        let (width, against) = (self.series.len(), self.scope.against.len());
        let is_series = |column: usize| {
            let (series, place) = (&self.series[column], self.places[column]);
            let is_group = self.related.groups == Some(depmeter_analysis::Groups::Column(place));
            let is_clock = series.memory() == Memory::Clock
                || series.is_time()
                || self.related.clock == Some(place);
            !self.scope.columns.is_empty() || !is_clock && !is_group
        };
        let mut pairs = Vec::new();
        for y in (if against > 0 { width - against } else { 1 }..width).filter(|&y| is_series(y)) {
            pairs.extend((0..y.min(width - against)).filter(|&x| is_series(x)).map(|x| [x, y]));
        }
        if pairs.is_empty() {
            return Err(Error::table("this needs two series besides the clock"));
        }
        let lags =
            Lags::default().max_lag(max_lag).clock(self.clock.as_ref()).progress(self.callback());
        let leads = lags.run(measure, &frame, &pairs)?;

        let mut findings = Findings { total: leads.len() as u64, ..self.findings() };
        findings.add_columns("x", leads.iter().map(|lead| self.places[lead.x]));
        findings.add_columns("y", leads.iter().map(|lead| self.places[lead.y]));
        findings.add_counts("lag", leads.iter().map(|lead| lead.lag));
        findings.add_numbers("score", leads.iter().map(|lead| lead.score));
        findings.add_counts("n", leads.iter().map(|lead| lead.n));
        findings.add_numbers("p_value", leads.iter().map(|lead| lead.p_value));
        findings.add_numbers("q_value", leads.iter().map(|lead| lead.q_value));
        Ok(findings)
    }
}
