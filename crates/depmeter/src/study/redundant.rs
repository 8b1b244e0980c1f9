//! The columns that can go.

use depmeter_analysis::Redundancy;
use depmeter_measure::Error;
use depmeter_rdc::AdaptiveRdc;

use super::Study;
use crate::{Findings, Remark};

impl Study<'_> {
    /// Lists each column that a kept one predicts with a score of at least `at`, which is usually
    /// [0.9](Redundancy::USUAL_SCORE). The fields are `column, kept, score, shape`.
    ///
    /// Of columns that predict each other, it keeps the one that tells the scope's target best, or else the one with
    /// the fewest gaps.
    ///
    /// # Errors
    ///
    /// Those of [`Redundancy::run`], or if the scope has segments or given columns.
    pub fn redundant(&self, at: f64) -> Result<Findings, Error> {
        self.require_no_segments()?;
        if !self.given.is_empty() {
            return Err(Error::table("redundant columns are found with no given columns"));
        }
        let redundancy =
            Redundancy::default().at(at).target(self.target()).progress(self.callback());
        let found = redundancy.run(&AdaptiveRdc, &self.frame()?)?;

        let mut findings = self.findings();
        findings.total = found.len() as u64;
        findings.remarks.extend(found.is_empty().then_some(Remark::NothingRedundant(at)));
        findings.add_columns("column", found.iter().map(|one| self.places[one.column]));
        findings.add_columns("kept", found.iter().map(|one| self.places[one.by]));
        findings.add_numbers("score", found.iter().map(|one| one.score));
        findings.add_shapes(found.iter().map(|one| one.shape));
        Ok(findings)
    }
}
