//! The rows of some findings, one at a time.

use std::collections::HashMap;

use depmeter::Findings;
use depmeter::analysis::Standing;

use crate::findings::{RATE, discoveries};
use crate::graph::ends;

/// One row of some findings.
#[derive(Clone, Copy)]
pub(super) struct Found<'f> {
    pub(super) findings: &'f Findings,
    pub(super) row: usize,
}

impl<'f> Found<'f> {
    pub(super) fn all(findings: &'f Findings) -> impl Iterator<Item = Self> {
        (0..findings.rows()).map(move |row| Self { findings, row })
    }

    pub(super) fn discoveries(findings: &'f Findings) -> impl Iterator<Item = Self> {
        discoveries(findings).map(move |row| Self { findings, row })
    }

    pub(super) fn number(self, field: &str) -> Option<f64> {
        self.findings.number(field, self.row)
    }

    /// The words of a field, unless there are none.
    pub(super) fn text(self, field: &str) -> Option<&'f str> {
        self.findings.text(field, self.row).filter(|text| !text.is_empty())
    }

    pub(super) fn columns(self, field: &str) -> &'f [usize] {
        self.findings.columns(field, self.row)
    }

    pub(super) fn ends(self) -> [usize; 2] {
        ends(self.findings, self.row)
    }

    pub(super) fn is_discovery(self) -> bool {
        self.number("q_value").is_some_and(|q_value| q_value <= RATE)
    }

    /// Whether it is a direct link of a graph.
    pub(super) fn is_direct(self) -> bool {
        self.standing().is_some_and(Standing::is_direct)
    }

    pub(super) fn standing(self) -> Option<Standing> {
        self.findings.standings.get(self.row).copied()
    }
}

/// The rows of some findings about each pair of columns.
#[derive(Default)]
pub(super) struct Index(HashMap<[usize; 2], Vec<usize>>);

impl Index {
    pub(super) fn new(findings: Option<&Findings>) -> Self {
        let mut index = Self::default();
        for found in findings.into_iter().flat_map(Found::all) {
            index.0.entry(found.ends()).or_default().push(found.row);
        }
        index
    }

    pub(super) fn of<'f>(
        &self,
        findings: Option<&'f Findings>,
        pair: [usize; 2],
    ) -> Vec<Found<'f>> {
        let rows = self.0.get(&pair).into_iter().flatten();
        rows.filter_map(|&row| Some(Found { findings: findings?, row })).collect()
    }
}
