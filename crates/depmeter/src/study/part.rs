//! A part of a study, for questions that would take too long of the whole.

use std::collections::HashSet;

use depmeter_sample::{Error, Series, Structure};
use depmeter_table::Sampling;

use super::Study;

/// Groups are kept whole if the sample then holds so many.
const LEAST_GROUPS: usize = 30;

impl Study<'_> {
    /// The same study of only the columns at these places in the table, and with no target.
    #[must_use]
    pub fn of_columns(&self, places: &[usize]) -> Self {
        let wanted: HashSet<&usize> = places.iter().collect();
        let all = self.places.iter().copied().zip(self.series.iter().cloned());
        let mut part = self.clone();
        (part.places, part.series) = all.filter(|(place, _)| wanted.contains(place)).unzip();
        part.scope.target = None;
        part
    }

    /// The same study of at most about so many rows: random ones, whole groups, or stretches of a series.
    ///
    /// # Errors
    ///
    /// If `count` is 0.
    pub fn of_rows(&self, count: usize) -> Result<Self, Error> {
        Error::check_setting(count > 0, "the rows of a sample", "at least 1", count)?;
        let rows = self.rows();
        if rows <= count {
            return Ok(self.clone());
        }
        let groups = match &self.related.structure {
            Structure::Grouped(codes) if has_small_groups(codes, count) => {
                Some(Series::categories("group", codes.iter().copied().map(Some))?)
            }
            _ => None,
        };
        let ordered = self.related.structure != Structure::Independent;
        let sampling = Sampling { rows: count, seed: self.seed, ordered, ..Sampling::default() };
        let mut keep = vec![false; rows];
        for row in sampling.draw(rows, groups.as_ref()) {
            keep[row] = true;
        }
        let mut part = self.clone();
        for series in part.series.iter_mut().chain(&mut part.given).chain(&mut part.clock) {
            *series = series.filtered(&keep)?;
        }
        for (_, gaps) in &mut part.gaps_aside {
            *gaps = Series::filtered(gaps, &keep)?;
        }
        part.related.structure = self.related.structure.filtered(&keep);
        if let Some(codes) = &mut part.related.codes {
            let mut is_kept = keep.iter();
            codes.retain(|_| is_kept.next() == Some(&true));
        }
        Ok(part)
    }
}

fn has_small_groups(codes: &[u32], count: usize) -> bool {
    codes.iter().collect::<HashSet<_>>().len() * count >= LEAST_GROUPS * codes.len()
}
