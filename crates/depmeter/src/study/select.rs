//! The columns that together explain a target.

use depmeter_analysis::{Hidden, Pair, Pairs, Select, Step};
use depmeter_measure::{Error, Frame, PairMeasure, Significance};

use super::Study;
use super::effects::{self, Described};
use super::hidden::repeated_note;
use crate::erased::{DynPair, ardc, erased};
use crate::{Findings, Remark};

/// With fewer effective rows, even a correlation of 0.4 is mostly missed among several candidates.
const FEW_ROWS: usize = 50;

/// A column with more than `FEW_CATEGORIES` categories is a name, unless they have `ROWS_A_KIND` rows each.
const FEW_CATEGORIES: usize = 30;
const ROWS_A_KIND: usize = 10;

/// A target is a property of the units if it has this score with their names.
const PROPERTY_SCORE: f64 = 0.85;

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
        Self { max: Select::USUAL_MAX, level: Select::USUAL_LEVEL }
    }
}

impl Study<'_> {
    /// Chooses the columns that together explain the scope's target, beside its given ones. The fields are
    /// `step, column, score, p_value, gain, n, substitutes, note`, and with the adaptive RDC also
    /// `effect, effect_low, effect_high, contrast`. Columns that may be leaks get a note and a [remark](Remark::Leak).
    ///
    /// A column that only names the rows or their units is no candidate, unless the target is a property of those units
    /// that no other column tells.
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
        self.select_under(&erased(measure), options)
    }

    fn select_under(
        &self,
        measure: &DynPair<'_>,
        options: &SelectOptions,
    ) -> Result<Findings, Error> {
        let target = self.target().ok_or_else(|| Error::table("there is no target"))?;
        let mut names = self.naming_columns();
        let mut findings = self.without(&names).select_among_all(measure, options)?;
        if findings.rows() == 0
            && let Some(owner) = names.iter().position(|&name| self.has_property(name, target))
        {
            names.remove(owner);
            findings = self.without(&names).select_among_all(measure, options)?;
        }
        let remark = |&name: &usize| Remark::NamesRows(self.series[name].name().to_owned());
        findings.remarks.splice(0..0, names.iter().map(remark));
        self.add_leaks(&mut findings, "column")?;
        Ok(findings)
    }

    fn select_among_all(
        &self,
        measure: &DynPair<'_>,
        options: &SelectOptions,
    ) -> Result<Findings, Error> {
        let target = self.target().ok_or_else(|| Error::table("there is no target"))?;
        let (mut series, mut places) = (self.series.clone(), self.places.clone());
        self.require_no_segments()?;
        for gaps in self
            .gaps
            .iter()
            .filter(|gaps| !self.places.contains(&gaps.of) && !self.related.names_groups(gaps.of))
        {
            series.push(gaps.series.clone());
            places.push(gaps.of);
        }
        let given: Vec<usize> = (series.len()..series.len() + self.given.len()).collect();
        if series.len() < 2 {
            self.frame()?;
        }
        let frame = Frame::new([series, self.given.clone()].concat())?;
        let frame = frame.structured(self.related.structure.clone())?;
        let select = Select::new(target)
            .given(&given)
            .max(options.max)
            .level(options.level)
            .permutations(self.rearrangements())
            .progress(self.callback());
        let steps = match measure.abilities().interactions {
            Some(_) => select.run(measure, measure, &frame)?,
            None => select.by_score(true).run(measure, ardc(), &frame)?,
        };

        let mut findings = self.findings();
        let name = |column: usize| frame.series()[column].name().to_owned();
        if steps.len() < options.max.min(places.len() - 1) {
            findings
                .remarks
                .push(Remark::NothingAdds { level: options.level, chosen: steps.len() });
        }
        if steps.is_empty() {
            findings.remarks.extend(self.few_rows(&frame, target)?.map(Remark::FewRows));
        }
        let hidden = Hidden::new(&frame);
        let note = |step: &Step| {
            let mut parts = Vec::from_iter(step.partner.map(|p| format!("only with {}", name(p))));
            if step.column >= self.series.len() {
                parts.push("only its gaps are used".to_owned());
            } else if step.is_by_gaps {
                parts.push("its gaps tell more than its values".to_owned());
            }
            parts.extend(repeated_note(&hidden, &frame, [step.column, target]));
            parts.join("; ")
        };
        let substitutes = |step: &Step| step.substitutes.iter().map(|&one| places[one]).collect();
        findings.add_counts("step", 1..=steps.len());
        findings.add_columns("column", steps.iter().map(|step| places[step.column]));
        findings.add_numbers("score", steps.iter().map(|step| step.score));
        findings.add_numbers("p_value", steps.iter().map(|step| step.p_value));
        findings.add_numbers("gain", steps.iter().map(|step| step.gain));
        findings.add_counts("n", steps.iter().map(|step| step.n));
        findings.add_sets("substitutes", ", ", steps.iter().map(substitutes));
        findings.add_text("note", steps.iter().map(note));
        if measure.abilities().interactions.is_some() {
            let (outcome, mut described) = (&frame.series()[target], Vec::new());
            for (step, effect) in steps.iter().zip(select.effects(&frame, &steps)?) {
                described.push(effect.map(|effect| match self.series.get(step.column) {
                    Some(own) if !step.is_by_gaps => Described::new(effect, [own, outcome]),
                    _ => Described::of_gaps(effect, outcome),
                }));
            }
            effects::add(&mut findings, &described);
        }
        Ok(findings)
    }

    /// What the rows are worth in the strongest pair with the target, if that is too little to show a link.
    fn few_rows(&self, frame: &Frame<'_>, target: usize) -> Result<Option<usize>, Error> {
        let pairs = Pairs::default()
            .target(Some(target))
            .significance(Significance::Formula)
            .run(ardc(), frame)?
            .pairs;
        let strongest =
            pairs.iter().filter_map(Pair::report).max_by(|a, b| a.score.total_cmp(&b.score));
        Ok(strongest
            .map(|report| report.detail.effective_rows.unwrap_or(report.n))
            .filter(|&rows| rows < FEW_ROWS))
    }

    /// The columns of the frame that only name the rows or their units, unless the user asked for them or there are no
    /// others. They would explain any target, and tell nothing of a new row or unit.
    fn naming_columns(&self) -> Vec<usize> {
        let is_name = |&column: &usize| {
            let (series, place) = (&self.series[column], self.places[column]);
            let is_wanted = self.scope.columns.contains(&place) || self.scope.target == Some(place);
            let is_rich = series.is_categorical()
                && self.scope.counts.is_none()
                && series.distinct() > FEW_CATEGORIES.max(series.count() / ROWS_A_KIND);
            !is_wanted && (is_rich || self.related.names_groups(place))
        };
        let names = Vec::from_iter((0..self.places.len()).filter(is_name));
        if names.len() + 1 < self.places.len() { names } else { Vec::new() }
    }

    /// Whether the target is a property of the units that a column names, as a tree's treatment is.
    fn has_property(&self, name: usize, target: usize) -> bool {
        let pair = Frame::new([name, target].map(|column| self.series[column].clone()));
        let sides = pair.and_then(|pair| pair.sides(&[0], &[1]));
        let score = sides.and_then(|[name, target]| ardc().score(&name, &target));
        score.is_ok_and(|score| score >= PROPERTY_SCORE)
    }
}
