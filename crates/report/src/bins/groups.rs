//! Bins taken together, as the lines or the cells of a picture, and their names.

use super::Bins;

const OTHERS: &str = "(others)";

/// A range of whole numbers up to this is named by the last one that it holds.
const SMALL_WHOLE: f64 = 100.0;

#[derive(Clone)]
pub(crate) struct Groups {
    pub(crate) labels: Vec<String>,
    pub(crate) of_bins: Vec<usize>,
    /// The one that holds all rare categories.
    pub(crate) others: Option<usize>,
}

impl Groups {
    pub(crate) fn len(&self) -> usize {
        self.labels.len()
    }
}

impl Bins {
    /// At most `most` groups: neighbours of about equal size, or the commonest categories and all others.
    pub(crate) fn groups(&self, most: usize) -> Groups {
        if !self.is_ordered {
            return self.commonest(most);
        }
        if !self.has_ranges && self.all.len() <= most {
            return self.each();
        }
        let total: f64 = self.all.iter().map(|bin| bin.rows).sum();
        let (mut before, mut parts) = (0.0, Vec::new());
        for bin in &self.all {
            parts.push((most as f64 * (before + bin.rows / 2.0) / total) as usize);
            before += bin.rows;
        }
        self.runs(&parts)
    }

    /// A group for each run of bins that have the same part.
    fn runs(&self, parts: &[usize]) -> Groups {
        let mut groups = Groups { labels: Vec::new(), of_bins: Vec::new(), others: None };
        for run in parts.chunk_by(usize::eq) {
            let first = groups.of_bins.len();
            groups.of_bins.resize(first + run.len(), groups.len());
            groups.labels.push(self.label(first, first + run.len() - 1));
        }
        groups
    }

    /// A group for each bin.
    pub(crate) fn each(&self) -> Groups {
        if self.is_ordered {
            self.runs(&Vec::from_iter(0..self.all.len()))
        } else {
            self.commonest(usize::MAX)
        }
    }

    /// One group of all bins.
    pub(crate) fn together(&self) -> Groups {
        Groups { labels: vec![String::new()], of_bins: vec![0; self.all.len()], others: None }
    }

    /// The value on the axis that stands for one of some groups.
    pub(crate) fn value_of(&self, groups: &Groups, group: usize) -> f64 {
        let own = || self.all.iter().zip(&groups.of_bins).filter(|(_, own)| **own == group);
        let rows: f64 = own().map(|(bin, _)| self.privacy.rounded(bin.rows)).sum();
        own().map(|(bin, _)| self.privacy.rounded(bin.rows) / rows * bin.value).sum()
    }

    fn commonest(&self, most: usize) -> Groups {
        let mut named =
            Vec::from_iter((0..self.all.len()).filter(|&bin| self.all[bin].label.is_some()));
        if self.all.len() > most {
            named.sort_by(|&a, &b| self.all[b].rows.total_cmp(&self.all[a].rows));
            named.truncate(most - 1);
            named.sort_unstable();
        }
        let of_bins = (0..self.all.len())
            .map(|bin| named.binary_search(&bin).unwrap_or(named.len()))
            .collect();
        let others = (named.len() < self.all.len()).then_some(named.len());
        let labels =
            named.iter().map(|&bin| self.label(bin, bin)).chain(others.map(|_| OTHERS.to_owned()));
        Groups { labels: labels.collect(), of_bins, others }
    }

    /// That of the bins from `first` to `last`.
    pub(crate) fn label(&self, first: usize, last: usize) -> String {
        let (start, end) = (&self.all[first], &self.all[last]);
        let [low, high] = match self.axis.as_ref().filter(|_| self.has_ranges) {
            None => [start, end].map(|bin| bin.label.clone().unwrap_or_default()),
            Some(axis) => {
                let [below, above] =
                    if axis.is_calendar() { ["before", "or later"] } else { ["under", "or more"] };
                let round = |edge: f64| if self.is_whole { edge.ceil() } else { edge };
                match (first == 0, last + 1 == self.all.len()) {
                    (true, true) => return "any".to_owned(),
                    (true, false) => return format!("{below} {}", axis.text(round(end.high))),
                    (false, true) => return format!("{} {above}", axis.text(round(start.low))),
                    (false, false) => {}
                }
                let inside = f64::from(self.is_whole && end.high.abs() <= SMALL_WHOLE);
                [round(start.low), round(end.high) - inside].map(|edge| axis.text(edge))
            }
        };
        if low == high { low } else { format!("{low} to {high}") }
    }
}
