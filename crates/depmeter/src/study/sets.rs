//! Selection and search: the questions about sets of columns.

use std::time::Duration;

use depmeter_analysis::{Pair, Pairs, Search, Select, Step, Subspace};
use depmeter_measure::{Error, Frame, PairMeasure, Query, Series, Significance, Tester};
use depmeter_rdc::AdaptiveRdc;
use rayon::prelude::*;

use super::Study;
use crate::{AnyJoint, Findings, Remark};

/// The gaps of a column tell the target if they explain this share of it, at this level.
const LEAK_SHARE: f64 = 0.2;
const LEAK_LEVEL: f64 = 0.01;

/// With fewer effective rows, even a correlation of 0.4 is mostly missed among several candidates.
const FEW_ROWS: usize = 50;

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
    /// The fewest columns in a set. The default is 2.
    pub min_size: usize,
    /// The most columns in a set. The default is 3.
    pub max_size: usize,
    /// The time after which it returns what it has.
    pub budget: Option<Duration>,
    /// Keeps only this many of the strongest sets.
    pub top: Option<usize>,
    /// Keeps only the discoveries at this false discovery rate.
    pub fdr: Option<f64>,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { min_size: 2, max_size: 3, budget: None, top: None, fdr: None }
    }
}

impl Study<'_> {
    /// Chooses the columns that together explain the scope's target, beside its given ones. The fields are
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
        if let Some(unit) = self.panel_unit() {
            let mut rest = self.clone();
            rest.places.remove(unit);
            let column = rest.series.remove(unit).name().to_owned();
            let mut findings = rest.select(measure, options)?;
            findings.remarks.insert(0, Remark::NamesRows(column));
            return Ok(findings);
        }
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
        let steps = match measure.interactions() {
            Some(_) => select.run(measure, measure, &frame)?,
            None => select.by_score(true).run(measure, &AdaptiveRdc, &frame)?,
        };

        let mut findings = self.findings();
        let name = |column: usize| frame.series()[column].name().to_owned();
        let leaks = self.leaks(&frame, target, places.len())?;
        if !leaks.is_empty() {
            findings.remarks.push(Remark::Leak(leaks.iter().map(|&leak| name(leak)).collect()));
        }
        if steps.len() < options.max.min(places.len() - 1) {
            findings
                .remarks
                .push(Remark::NothingAdds { level: options.level, chosen: steps.len() });
        }
        if steps.is_empty() {
            findings.remarks.extend(self.few_rows(&frame, target)?.map(Remark::FewRows));
        }
        let note = |step: &Step| {
            let mut parts = Vec::from_iter(step.partner.map(|p| format!("only with {}", name(p))));
            if leaks.contains(&step.column) {
                parts.push("its gaps tell the target, which may be a leak".to_owned());
            } else if step.column >= self.series.len() {
                parts.push("only its gaps are used".to_owned());
            } else if step.column == steps[0].column
                && self.gaps_tell_more(measure, &frame, [step.column, target])
            {
                parts.push("its gaps tell more than its values".to_owned());
            }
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
        Ok(findings)
    }

    /// What the rows are worth in the strongest pair with the target, if that is too little to show a link.
    fn few_rows(&self, frame: &Frame<'_>, target: usize) -> Result<Option<usize>, Error> {
        let pairs = Pairs::default()
            .target(Some(target))
            .significance(Significance::Formula)
            .run(&AdaptiveRdc, frame)?
            .pairs;
        let strongest =
            pairs.iter().filter_map(Pair::report).max_by(|a, b| a.score.total_cmp(&b.score));
        Ok(strongest
            .map(|report| report.detail.effective_rows.unwrap_or(report.n))
            .filter(|&rows| rows < FEW_ROWS))
    }

    fn gaps_tell_more(
        &self,
        measure: &impl PairMeasure,
        frame: &Frame<'_>,
        [column, target]: [usize; 2],
    ) -> bool {
        let score = |own: Series<'_>| {
            let [x, y] =
                Frame::new([own, frame.series()[target].clone()]).ok()?.sides(&[0], &[1]).ok()?;
            measure.score(&x, &y).ok()
        };
        frame.series()[column]
            .gaps()
            .is_some_and(|gaps| score(gaps) > score(frame.series()[column].clone()))
    }

    /// The place in the frame of a panel's unit, unless the user named it. With the clock it names each
    /// row, and so would explain any target.
    fn panel_unit(&self) -> Option<usize> {
        let is_panel = self.related.is_panel && !self.related.clock.is_empty();
        let labels = self.related.labels.first().filter(|_| is_panel && self.places.len() > 2)?;
        let is_named =
            |place: &usize| self.scope.columns.contains(place) || self.scope.target == Some(*place);
        self.places.iter().position(|place| labels.contains(place) && !is_named(place))
    }

    /// Those of the first `count` columns of a frame whose gaps alone tell the target.
    fn leaks(&self, frame: &Frame<'_>, target: usize, count: usize) -> Result<Vec<usize>, Error> {
        let tells = |column: usize| {
            let series = &frame.series()[column];
            let gaps =
                if column < self.series.len() { series.gaps() } else { Some(series.clone()) };
            let Some(gaps) = gaps.filter(|_| column != target) else { return Ok(None) };
            let pair = Frame::new([gaps, frame.series()[target].clone()])?;
            let pair = pair.structured(frame.structure().clone())?;
            let tester = Tester::new(&AdaptiveRdc, &pair, Significance::Formula)?;
            let Ok(report) = tester.answer(Query::Among(&[0, 1])) else { return Ok(None) };
            let is_sure =
                report.p_value.is_some_and(|p_value| p_value * count as f64 <= LEAK_LEVEL);
            Ok((is_sure && report.detail.x_predicts_y >= Some(LEAK_SHARE)).then_some(column))
        };
        (0..count).into_par_iter().map(tells).filter_map(Result::transpose).collect()
    }

    /// Finds the sets of columns that matter only together. The fields are
    /// `columns, score, p_value, q_value, note`. With a target, it finds the pairs of columns that interact in
    /// their effect on it.
    ///
    /// Unless the measure has a conditional test of its own, the adaptive RDC gives the p-values,
    /// and the measure ranks the sets. A cancelled search returns what it has.
    ///
    /// # Errors
    ///
    /// Those of [`Search::run_by`].
    pub fn search(&self, measure: &AnyJoint, options: &SearchOptions) -> Result<Findings, Error> {
        let frame = self.frame()?;
        self.require_no_segments()?;
        frame.filled().require_no_weights("a search")?;
        let rate = options.fdr.unwrap_or(1.0);
        Error::check_rate("the false discovery rate", rate)?;
        let mut search = Search::default()
            .min_size(options.min_size)
            .max_size(options.max_size)
            .budget(options.budget)
            .target(self.target())
            .progress(self.callback());
        if self.permutations > Some(0) {
            search = search.permutations(self.rearrangements());
        }
        let AnyJoint(of_sides) = measure;
        let mut found = match of_sides.interactions() {
            Some(_) => search.run(of_sides, &frame)?,
            None => search.run_by(measure, &AdaptiveRdc, &frame)?,
        };

        let mut findings = self.findings();
        if found.was_stopped {
            findings.remarks.push(Remark::StoppedEarly(found.subspaces.len()));
        } else if let Some(size) = found.beam_from {
            findings.remarks.push(Remark::NotAllTried(size));
        }
        if found.is_crowded {
            findings.remarks.push(Remark::Crowded);
        }
        found.subspaces.retain(|set| set.q_value <= rate);
        if found.subspaces.is_empty() && options.fdr.is_some() {
            findings.remarks.push(Remark::NoDiscovery(rate));
        }
        findings.total = found.subspaces.len() as u64;
        let places = |set: &[usize]| set.iter().map(|&column| self.places[column]).collect();
        let sets = || found.subspaces.iter().take(options.top.unwrap_or(usize::MAX));
        findings.add_sets("columns", "+", sets().map(|set| places(&set.columns)));
        findings.add_numbers("score", sets().map(|set| set.score));
        findings.add_numbers("p_value", sets().map(|set| set.p_value));
        findings.add_numbers("q_value", sets().map(|set| set.q_value));
        let tester = Tester::new(&AdaptiveRdc, &frame, Significance::Formula)?;
        let roles: Vec<Option<[usize; 3]>> =
            Vec::from_iter(sets()).into_par_iter().map(|set| self.roles(&tester, set)).collect();
        findings.add_text(
            "note",
            roles.iter().map(|roles| roles.map_or(String::new(), |roles| self.roles_note(roles))),
        );
        findings.roles = roles
            .iter()
            .map(|roles| roles.map(|roles| roles.map(|column| self.places[column])))
            .collect();
        Ok(findings)
    }

    /// For a triple that is a discovery: the two columns that are linked most, and the one that changes their
    /// link. A target is always one of the two.
    fn roles(&self, tester: &Tester<'_, AdaptiveRdc>, set: &Subspace) -> Option<[usize; 3]> {
        let &[a, b, c] =
            Some(&set.columns[..]).filter(|_| set.q_value <= depmeter_measure::SIGNIFICANT)?
        else {
            return None;
        };
        let score = |&[x, y, _]: &[usize; 3]| {
            tester.answer(Query::Among(&[x, y])).map_or(0.0, |report| report.score)
        };
        let all = [[b, c, a], [a, c, b], [a, b, c]]
            .into_iter()
            .filter(|roles| Some(roles[2]) != self.target());
        let [x, y, third] =
            all.map(|roles| (score(&roles), roles)).max_by(|a, b| a.0.total_cmp(&b.0))?.1;
        Some(if Some(x) == self.target() { [y, x, third] } else { [x, y, third] })
    }

    fn roles_note(&self, roles: [usize; 3]) -> String {
        let [x, y, third] = roles.map(|column| self.series[column].name());
        format!("the link of {x} and {y} changes with {third}")
    }

    pub(super) fn join(&self, columns: &[usize], separator: &str) -> String {
        columns.iter().map(|&column| self.series[column].name()).collect::<Vec<_>>().join(separator)
    }
}
