//! One question, under several measures.

use depmeter_analysis::{Effect, Hidden};
use depmeter_measure::{Error, PairMeasure, Query, Report, Significance, Tester, work};

use super::Study;
use super::effects::{self, Described};
use crate::{AnyPair, Findings, Measure, Spelling, Takes};

/// Shown when no measure is named, as far as they suit the columns.
const USUAL: [&str; 9] =
    ["ardc", "rdc", "mwp", "ksp", "pearson", "spearman", "kendall", "dcor", "hsic"];

/// The time that a measure which was not asked for may take, in rough nanoseconds.
const USUAL_WORK: f64 = 1.5e8;

/// Those that take given columns and weights.
const USUAL_GIVEN: [&str; 3] = ["ardc", "pearson", "spearman"];

/// A measure with the name of its row in a result.
pub struct NamedMeasure {
    name: String,
    measure: AnyPair,
    /// Absent for a measure that is not in the list.
    takes: Option<Takes>,
}

impl NamedMeasure {
    /// Any measure.
    pub fn new(name: &str, measure: impl PairMeasure + Send + 'static) -> Self {
        Self { name: name.to_owned(), measure: AnyPair::new(measure), takes: None }
    }

    /// One of the list, under the text that [`Measure::parse`] reads.
    ///
    /// # Errors
    ///
    /// As that.
    pub fn parse(text: &str, seed: u64) -> Result<Self, Error> {
        Ok(Self { name: text.to_owned(), ..Measure::parse(text, seed)?.into() })
    }
}

impl From<Measure> for NamedMeasure {
    fn from(measure: Measure) -> Self {
        let about = measure.about();
        Self { name: about.name.to_owned(), measure: measure.pair(), takes: Some(about.takes) }
    }
}

struct Row<'r> {
    named: &'r NamedMeasure,
    report: Option<Report>,
    note: String,
}

impl Study<'_> {
    /// Scores the scope's columns against its other side, or else as one set. The fields are
    /// `measure, score, n, p_value, note, low, high, shape, x_predicts_y, y_predicts_x`, with a row
    /// for each measure. The adaptive RDC adds the [`Effect`] of x on y, as `effect, effect_low, effect_high, contrast`.
    ///
    /// With segments it has a row for each of those too, and also the fields
    /// `segment, difference, difference_p, difference_q`.
    ///
    /// With no measures it takes the usual ones, as far as they suit the columns and are quick.
    ///
    /// # Errors
    ///
    /// If no row is complete or a setting is out of range; if every measure refuses that number of columns
    /// or rows; or on cancellation. Any other cause is a row's note.
    pub fn score(&self, measures: &[NamedMeasure]) -> Result<Findings, Error> {
        let frame = self.frame()?;
        let all: Vec<usize> = (0..frame.series().len()).collect();
        if frame.count_complete(&all)? == 0 {
            frame.complete(&all)?;
        }
        if self.by.is_some() { self.score_by_segment(measures) } else { self.scores(measures) }
    }

    pub(super) fn scores(&self, measures: &[NamedMeasure]) -> Result<Findings, Error> {
        self.check_permutations()?;
        let frame = self.frame()?;
        let all: Vec<usize> = (0..frame.series().len()).collect();
        let (n, hidden) = (frame.count_complete(&all)?, Hidden::new(&frame));
        let sides = self.sides();
        let given = &all[self.series.len()..];
        let query = match &sides {
            Some([x, y]) if given.is_empty() => Query::Between { x, y },
            None if given.is_empty() => Query::Among(&all),
            _ if self.series.len() == 2 => Query::Given { x: 0, y: 1, given },
            _ => return Err(Error::table("given columns go with one column on each side")),
        };
        let is_usual = measures.is_empty();
        let usual = if is_usual { self.usual(query, all.len())? } else { Vec::new() };

        let mut rows = Vec::new();
        let mut refusals = Vec::new();
        for named @ NamedMeasure { name, measure, .. } in measures.iter().chain(&usual) {
            let is_slow = |scores: f64| {
                is_usual && work(measure, n.min(frame.rows()), all.len(), scores) > USUAL_WORK
            };
            if name != USUAL[0] && is_slow(1.0) {
                let option = match self.scope.spelling {
                    Spelling::Flags => format!("-m {name}"),
                    Spelling::Keywords => "its name".to_owned(),
                };
                let note = format!("slow at this size; ask for it with {option}");
                rows.push(Row { named, report: None, note });
                continue;
            }
            let significance = match self.significance() {
                Significance::Affordable(permutations) if is_slow(permutations.count() as f64) => {
                    Significance::Formula
                }
                asked => asked,
            };
            match Tester::new(measure, &frame, significance).and_then(|tester| tester.answer(query))
            {
                Ok(report) => {
                    let note = self.note(named, query, &report, &hidden);
                    rows.push(Row { named, report: Some(report), note });
                }
                Err(Error::Unordered { .. }) if is_usual => {}
                Err(error @ (Error::Setting { .. } | Error::Cancelled)) => return Err(error),
                Err(error) => {
                    if matches!(
                        error,
                        Error::TooLarge { .. }
                            | Error::ColumnCount { .. }
                            | Error::NoGiven
                            | Error::NoWeights(_)
                    ) {
                        refusals.push(Error::undefined(format!("{name}: {error}")));
                    }
                    rows.push(Row { named, report: None, note: error.to_string() });
                }
            }
        }
        if refusals.len() == rows.len() {
            return Err(refusals.remove(0));
        }

        let mut findings = self.findings();
        findings.add_text("measure", rows.iter().map(|row| &row.named.name));
        findings.add_numbers("score", rows.iter().map(|row| Some(row.report?.score)));
        findings.add_counts("n", rows.iter().map(|_| n));
        findings.add_numbers("p_value", rows.iter().map(|row| row.report?.p_value));
        findings.add_text("note", rows.iter().map(|row| &row.note));
        let details = rows.iter().map(|row| row.report.map(|report| report.detail));
        findings.add_details(details.clone().map(Option::unwrap_or_default));
        if self.related.structure.are_ordered() {
            findings.add_numbers("beyond", details.map(|detail| detail?.beyond));
        }
        let has_effect = |named: &NamedMeasure| named.measure.abilities().interactions.is_some();
        if let Query::Between { x: &[x], y: &[y] } | Query::Given { x, y, .. } = query
            && measures.iter().chain(&usual).any(has_effect)
        {
            let effect = |row: &Row<'_>| {
                let link = row.report.filter(|_| has_effect(row.named))?;
                let effect = Effect::find(&frame, [x, y], given, Some(link))?;
                Some(Described::new(effect, [&self.series[x], &self.series[y]]))
            };
            effects::add(&mut findings, &Vec::from_iter(rows.iter().map(effect)));
        }
        Ok(findings)
    }

    /// The columns of the frame on each side of [`score`](Self::score), unless they are one set.
    pub fn sides(&self) -> Option<[Vec<usize>; 2]> {
        let width = self.series.len();
        let split = match self.scope.against.len() {
            0 if width == 2 => 1,
            0 => return None,
            against => width - against,
        };
        Some([(0..split).collect(), (split..width).collect()])
    }

    fn usual(&self, query: Query<'_>, width: usize) -> Result<Vec<NamedMeasure>, Error> {
        let mut usual = Vec::new();
        for name in USUAL {
            let named = NamedMeasure::parse(name, self.seed)?;
            let suits = match named.takes {
                _ if !self.given.is_empty() || self.scope.weighting()?.is_some() => {
                    USUAL_GIVEN.contains(&name)
                }
                Some(Takes::Columns) => width == 2,
                Some(Takes::Groups) => matches!(query, Query::Between { .. }),
                _ => true,
            };
            usual.extend(suits.then_some(named));
        }
        Ok(usual)
    }

    fn note(
        &self,
        named: &NamedMeasure,
        query: Query<'_>,
        report: &Report,
        hidden: &Hidden<'_>,
    ) -> String {
        let mut parts = Vec::new();
        if let Query::Between { x, y } = query
            && named.takes == Some(Takes::Set)
            && x.len() + y.len() > 2
        {
            parts.push("scores all columns jointly".to_owned());
        }
        if let Query::Between { x: &[x], y: &[y] } | Query::Given { x, y, .. } = query
            && named.measure.is_signed()
        {
            parts.extend(self.order_note(&[x, y]));
        }
        parts.extend(Some(report.note()).filter(|note| !note.is_empty()));
        parts.extend(self.ordinary_note(report.detail));
        if let Query::Between { x: &[x], y: &[y] } = query {
            parts.extend(self.hidden_note(hidden, &named.measure, [x, y], *report));
        }
        if report.null.is_none() && self.permutations.is_none() {
            let option = self.scope.spelling.option("permutations", 999);
            parts.push(format!("for a p-value pass {option}"));
        }
        parts.join("; ")
    }
}
