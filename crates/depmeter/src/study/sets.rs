//! Selection and search: the questions about sets of columns.

use std::time::Duration;

use depmeter_analysis::{Search, Select};
use depmeter_measure::{Error, PairMeasure, Structure};
use depmeter_rdc::AdaptiveRdc;

use super::Study;
use crate::{AnyJoint, Findings, Remark};

/// When [`Study::select`] stops.
#[derive(Clone, Copy, Debug)]
pub struct SelectOptions {
    /// The most columns to choose. The default is 20.
    pub max: usize,
    /// The highest p-value of a pick. The default is 0.05, and 1 never stops early.
    pub level: f64,
}

impl Default for SelectOptions {
    fn default() -> Self {
        Self { max: 20, level: 0.05 }
    }
}

/// How far [`Study::search`] goes.
#[derive(Clone, Copy, Debug)]
pub struct SearchOptions {
    /// The most columns in a set. The default is 3.
    pub max_size: usize,
    /// The time after which it returns what it has.
    pub budget: Option<Duration>,
    /// Keeps only so many of the strongest sets.
    pub top: Option<usize>,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { max_size: 3, budget: None, top: None }
    }
}

impl Study<'_> {
    /// Chooses the columns that together explain the scope's target. The fields are
    /// `step, column, score, p_value, gain, n, substitutes, note`.
    ///
    /// Unless the measure has a conditional test of its own, the adaptive RDC decides which columns
    /// add something, and the measure picks among those by its score of the enlarged set.
    ///
    /// # Errors
    ///
    /// Those of [`Select::run`], or if the scope has no target.
    pub fn select(
        &self,
        measure: &impl PairMeasure,
        options: &SelectOptions,
    ) -> Result<Findings, Error> {
        let frame = self.frame()?;
        let select = Select::new(self.target().ok_or_else(|| Error::table("there is no target"))?)
            .max(options.max)
            .level(options.level)
            .permutations(self.rearrangements())
            .progress(self.callback());
        let steps = match measure.conditional() {
            Some(_) => select.run(measure, measure, &frame)?,
            None => select.by_score(true).run(measure, &AdaptiveRdc, &frame)?,
        };

        let mut findings = self.findings();
        if steps.len() < options.max.min(self.series.len() - 1) {
            findings
                .remarks
                .push(Remark::NothingAdds { level: options.level, chosen: steps.len() });
        }
        findings.add_counts("step", 1..=steps.len());
        findings.add_columns("column", steps.iter().map(|step| self.places[step.column]));
        findings.add_numbers("score", steps.iter().map(|step| step.score));
        findings.add_numbers("p_value", steps.iter().map(|step| step.p_value));
        findings.add_numbers("gain", steps.iter().map(|step| step.gain));
        findings.add_counts("n", steps.iter().map(|step| step.n));
        findings
            .add_text("substitutes", steps.iter().map(|step| self.join(&step.substitutes, ", ")));
        findings.add_text("note", steps.iter().map(|_| frame.structure().note()));
        Ok(findings)
    }

    /// Finds the sets of columns that matter only together. The fields are
    /// `columns, score, p_value, q_value`, and for rows that are not independent also `note`.
    ///
    /// Unless the measure has a conditional test of its own, the adaptive RDC gives the p-values,
    /// and the measure ranks the sets. A cancelled search returns what it has.
    ///
    /// # Errors
    ///
    /// Those of [`Search::run_by`].
    pub fn search(&self, measure: &AnyJoint, options: &SearchOptions) -> Result<Findings, Error> {
        let frame = self.frame()?;
        let search = Search::default()
            .max_size(options.max_size)
            .budget(options.budget)
            .permutations(self.rearrangements())
            .progress(self.callback());
        let AnyJoint(of_sides) = measure;
        let found = match of_sides.conditional() {
            Some(_) => search.run(of_sides, &frame)?,
            None => search.run_by(measure, &AdaptiveRdc, &frame)?,
        };

        let mut findings = Findings { total: found.subspaces.len() as u64, ..self.findings() };
        if found.was_stopped {
            findings.remarks.push(Remark::StoppedEarly(found.subspaces.len()));
        } else if let Some(size) = found.beam_from {
            findings.remarks.push(Remark::NotAllTried(size));
        }
        let sets = || found.subspaces.iter().take(options.top.unwrap_or(usize::MAX));
        findings.add_text("columns", sets().map(|set| self.join(&set.columns, "+")));
        findings.add_numbers("score", sets().map(|set| set.score));
        findings.add_numbers("p_value", sets().map(|set| set.p_value));
        findings.add_numbers("q_value", sets().map(|set| set.q_value));
        if *frame.structure() != Structure::Independent {
            findings.add_text("note", sets().map(|_| frame.structure().note()));
        }
        Ok(findings)
    }

    pub(super) fn join(&self, columns: &[usize], separator: &str) -> String {
        columns.iter().map(|&column| self.series[column].name()).collect::<Vec<_>>().join(separator)
    }
}
