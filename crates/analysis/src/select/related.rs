//! The screen takes the rows as independent, so in related rows very many columns pass it by chance. This spares most
//! of those the conditional test, which is far slower.

use std::sync::OnceLock;

use depmeter_inference::{Prepared, RowDesign};
use depmeter_measure::{Autocorrelation, Column, Frame};
use depmeter_regress::vectors::widen;

use super::candidate::Candidate;
use super::screen::Screen;

/// A column goes on if a test that allows for the rows has at most this p-value. It is lenient, since neither test
/// here accounts for the chosen columns in full.
const LEVEL: f64 = 0.01;

pub(super) struct RelatedScreen<'r> {
    frame: &'r Frame<'r>,
    design: RowDesign,
    columns: Vec<OnceLock<Prepared>>,
}

impl<'r> RelatedScreen<'r> {
    /// `None` unless the rows are related and the target follows them.
    pub(super) fn new(frame: &'r Frame<'r>, target: usize) -> Option<Self> {
        let follows = frame.series()[target].autocorrelation() == Autocorrelation::Clear;
        (follows && !frame.structure().are_independent()).then(|| Self {
            frame,
            design: RowDesign::new(frame.structure(), frame.rows()),
            columns: frame.series().iter().map(|_| OnceLock::new()).collect(),
        })
    }

    /// For one step, whose screen has what is left of the target.
    pub(super) fn step<'s>(&'s self, screen: &'s Screen<'s>) -> Step<'s> {
        let columns = Vec::from_iter(
            screen.level.iter().flat_map(|level| Column::floats("left", widen(level))),
        );
        let prepared = columns.iter().map(|column| Prepared::new(column, &self.design)).collect();
        Step { related: self, screen, columns, prepared }
    }

    /// Columns with gaps or without memory have none, and are spared nothing.
    fn prepared(&self, column: usize) -> Option<&Prepared> {
        let series = &self.frame.series()[column];
        let prepare = || Prepared::new(series.column(), &self.design);
        (!series.has_gaps() && series.autocorrelation() != Autocorrelation::None)
            .then(|| self.columns[column].get_or_init(prepare))
    }
}

pub(super) struct Step<'s> {
    related: &'s RelatedScreen<'s>,
    screen: &'s Screen<'s>,
    /// What is left of the target.
    columns: Vec<Column<'static>>,
    prepared: Vec<Prepared>,
}

impl Step<'_> {
    /// How many rows tell as much of a column and the target as one independent row.
    pub(super) fn design_effect(&self, column: usize) -> f64 {
        let Some(own) = self.related.prepared(column) else { return 1.0 };
        self.prepared
            .iter()
            .map(|left| own.design_effect_with(left))
            .reduce(f64::min)
            .unwrap_or(1.0)
    }

    /// Whether a column passes the screen on its effective rows too, or the robust test links it with what is left.
    pub(super) fn keeps(&self, column: usize, candidate: &Candidate<'_>) -> bool {
        let Some(own) = self.related.prepared(column) else { return true };
        let is_linked = |(left, prepared): (&Column<'_>, &Prepared)| {
            self.related
                .design
                .test_columns([candidate.series.column(), left], [own, prepared])
                .p_value
                <= LEVEL
        };
        self.columns.iter().zip(&self.prepared).any(is_linked)
            || self.screen.gain_in_related_rows(candidate, self.design_effect(column)).p_value
                <= LEVEL
    }
}
