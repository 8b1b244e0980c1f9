//! A part of a study, for questions that would take too long of the whole.

use depmeter_analysis::sampled_rows;
use depmeter_sample::{Error, Series, Structure};

use super::Study;

/// A sample of related rows is cut into so many stretches. Their few seams hardly change a test.
const STRETCHES: usize = 8;

impl Study<'_> {
    /// The same study of only the columns at these places in the table, and with no target.
    #[must_use]
    pub fn of_columns(&self, places: &[usize]) -> Self {
        let mut part = self.clone();
        part.places.retain(|place| places.contains(place));
        part.series = part.places.iter().filter_map(|&place| self.series(place)).cloned().collect();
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
        let mut keep = vec![false; rows];
        match &self.related.structure {
            Structure::Independent => {
                sampled_rows(rows, count).into_iter().for_each(|row| keep[row as usize] = true);
            }
            Structure::Grouped(codes) if has_small_groups(codes, count) => {
                for (keep, &code) in keep.iter_mut().zip(codes.iter()) {
                    // Multiples of the golden ratio spread evenly over the circle.
                    let turn = (f64::from(code) * 0.618_033_988_749_895).fract();
                    *keep = turn * (rows as f64) < count as f64;
                }
            }
            _ => {
                for stretch in 0..STRETCHES {
                    keep[stretch * rows / STRETCHES..][..count / STRETCHES].fill(true);
                }
            }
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

/// Whether so many rows would hold some dozens of whole groups.
fn has_small_groups(codes: &[u32], count: usize) -> bool {
    let groups = codes.iter().collect::<std::collections::HashSet<_>>().len();
    groups * count >= 30 * codes.len()
}
