//! The columns that can go.

use depmeter_analysis::Redundancy;
use depmeter_measure::Error;
use depmeter_names::{UnitName, name_words};

use super::Study;
use crate::erased::ardc;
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
        // A patient's name fixes the sex and the treatment, and cannot stand for them.
        let names =
            Vec::from_iter((0..self.places.len()).filter(|&column| self.names_individuals(column)));
        let study = self.without(&names);
        let mut findings = study.redundant_among_all(at)?;
        let remark = |&name: &usize| Remark::NamesRows(self.series[name].name().to_owned());
        findings.remarks.splice(0..0, names.iter().map(remark));
        Ok(findings)
    }

    /// Whether a column of the frame names groups that are people or the like, or have no name but `id`.
    fn names_individuals(&self, column: usize) -> bool {
        let (name, place) = (self.series[column].name(), self.places[column]);
        let is_individual =
            UnitName::of(name).is_some_and(UnitName::is_individual) || name_words(name) == ["id"];
        let is_wanted = self.scope.columns.contains(&place) || self.scope.target == Some(place);
        is_individual && !is_wanted && self.related.names_groups(place)
    }

    fn redundant_among_all(&self, at: f64) -> Result<Findings, Error> {
        let locating = Vec::from_iter(
            (0..self.places.len()).filter(|&column| self.locates_rows(self.places[column])),
        );
        let redundancy = Redundancy::default().at(at).target(self.target()).locating(&locating);
        let found = match self.series.len() {
            1 => Vec::new(),
            _ => redundancy.progress(self.callback()).run(ardc(), &self.frame()?)?,
        };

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
