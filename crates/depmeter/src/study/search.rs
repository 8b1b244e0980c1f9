//! The columns that matter only together.

use std::time::Duration;

use depmeter_analysis::{LinkChange, Place, Search, Subspace, Way};
use depmeter_measure::{Error, Frame, PairMeasure, Query, Significance, Tester};
use rayon::prelude::*;

use super::Study;
use crate::erased::{AnyPair, ardc};
use crate::{AnyJoint, Findings, Remark};

/// How far [`Study::search`] goes.
#[derive(Clone, Copy, Debug)]
pub struct SearchOptions {
    /// The fewest columns in a set. The default is 2.
    pub min_size: usize,
    /// The most columns in a set. The default is 3.
    pub max_size: usize,
    /// As [`Search::max_triples`].
    pub max_triples: Option<usize>,
    /// The time after which it returns what it has.
    pub budget: Option<Duration>,
    /// Keeps only this many of the strongest sets.
    pub top: Option<usize>,
    /// Keeps only the discoveries at this false discovery rate.
    pub fdr: Option<f64>,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { min_size: 2, max_size: 3, max_triples: None, budget: None, top: None, fdr: None }
    }
}

impl Study<'_> {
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
            .max_triples(options.max_triples)
            .budget(options.budget)
            .target(self.target())
            .progress(self.callback());
        if self.permutations > Some(0) {
            search = search.permutations(self.rearrangements());
        }
        let AnyJoint(of_sides) = measure;
        let mut found = match of_sides.abilities().interactions {
            Some(_) => search.run(of_sides, &frame)?,
            None => search.run_by(measure, ardc(), &frame)?,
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
        let tester = Tester::new(ardc(), &frame, Significance::Formula)?;
        let roles: Vec<Option<[usize; 3]>> =
            Vec::from_iter(sets()).into_par_iter().map(|set| self.roles(&tester, set)).collect();
        let note = |roles: &Option<[usize; 3]>| {
            roles.map_or(String::new(), |roles| self.roles_note(&frame, roles))
        };
        let notes: Vec<String> = roles.par_iter().map(note).collect();
        findings.add_text("note", notes.into_iter());
        findings.roles = roles
            .iter()
            .map(|roles| roles.map(|roles| roles.map(|column| self.places[column])))
            .collect();
        Ok(findings)
    }

    /// For a triple that is a discovery: the two columns that are linked most, and the one that changes their
    /// link. A response is always the second of the two.
    fn roles(&self, tester: &Tester<'_, AnyPair>, set: &Subspace) -> Option<[usize; 3]> {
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
            .filter(|roles| Some(roles[2]) != set.response);
        let [x, y, third] =
            all.map(|roles| (score(&roles), roles)).max_by(|a, b| a.0.total_cmp(&b.0))?.1;
        Some(if Some(x) == set.response { [y, x, third] } else { [x, y, third] })
    }

    fn roles_note(&self, frame: &Frame<'_>, roles: [usize; 3]) -> String {
        let [x, y, third] = roles.map(|column| &self.series[column]);
        let link = format!("the link of {} and {}", x.name(), y.name());
        let Some(LinkChange { way, place, .. }) = LinkChange::find(frame, roles) else {
            return format!("{link} changes with {}", third.name());
        };
        let way = match way {
            Way::Steeper => "steeper",
            Way::Flatter => "flatter",
            Way::Reversed => "reversed",
        };
        let place = match (place, third.is_time()) {
            (Place::Low, false) => "low".to_owned(),
            (Place::Low, true) => "early".to_owned(),
            (Place::Middle, _) => "in its middle third".to_owned(),
            (Place::High, false) => "high".to_owned(),
            (Place::High, true) => "late".to_owned(),
            (Place::SameAs(row), _) => {
                depmeter_table::as_categories(third).label(row).unwrap_or_default().to_owned()
            }
        };
        format!("{link} is {way} where {} is {place}", third.name())
    }
}
