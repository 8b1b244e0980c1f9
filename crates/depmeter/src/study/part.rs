//! A part of a study, for questions that would take too long of the whole.

use std::collections::HashSet;

use depmeter_sample::sampler::Sampler;
use depmeter_sample::{Autocorrelation, Error, Series};
use rayon::prelude::*;

use super::Study;

impl Study<'_> {
    /// The same study of only the columns at these places in the table, with no target and no segments.
    #[must_use]
    pub fn of_columns(&self, places: &[usize]) -> Self {
        let mut part = self.clone().without_segments();
        part.scope.target = None;
        part.keeping(places)
    }

    /// The same study of only its target and the columns at these places.
    #[must_use]
    #[doc(hidden)]
    pub fn keeping(&self, places: &[usize]) -> Self {
        let wanted: HashSet<&usize> = places.iter().chain(&self.scope.target).collect();
        let all = self.places.iter().copied().zip(self.series.iter().cloned());
        let mut part = self.clone();
        (part.places, part.series) = all.filter(|(place, _)| wanted.contains(place)).unzip();
        part
    }

    /// The same study without these columns of the frame.
    pub(super) fn without(&self, columns: &[usize]) -> Self {
        let kept = (0..self.places.len()).filter(|column| !columns.contains(column));
        self.keeping(&Vec::from_iter(kept.map(|column| self.places[column])))
    }

    /// The same study of all rows together.
    #[must_use]
    #[doc(hidden)]
    pub fn without_segments(self) -> Self {
        Self { by: None, ..self }
    }

    /// The same study of at most about `count` rows: random ones, whole groups, or stretches of a series.
    ///
    /// # Errors
    ///
    /// If `count` is 0.
    pub fn of_rows(&self, count: usize) -> Result<Self, Error> {
        Error::check_setting(count > 0, "the rows of a sample", "at least 1", count)?;
        let rows = self.rows();
        // Some of the cells of a table of counts are no sample of what it counts.
        if rows <= count || self.scope.counts.is_some() {
            return Ok(self.clone());
        }
        let frame = self.frame_of_any_width()?.numbered();
        self.filtered(&Sampler { rows: count, seed: self.seed }.marks(rows, frame.structure()))
    }

    /// The same study of columns [without their extremes](Series::without_extremes). The scores of pairs rest on ranks,
    /// and stay. Tests given other columns also use the values, and may move a little.
    ///
    /// Columns that follow the clock stay as they are, since a moved peak would be a step that their test takes for real.
    ///
    /// # Errors
    ///
    /// Those of [`Series::without_extremes`].
    pub fn without_extremes(&self, rank: usize) -> Result<Self, Error> {
        let (mut part, has_time) = (self.clone(), self.related.structure.are_ordered());
        part.series.par_iter_mut().chain(&mut part.given).try_for_each(|series| {
            if !has_time || series.autocorrelation() == Autocorrelation::None {
                *series = series.without_extremes(rank)?;
            }
            Ok::<(), Error>(())
        })?;
        Ok(part)
    }

    /// Replaces every column.
    pub(super) fn change_series(
        &mut self,
        change: impl for<'s> Fn(&Series<'s>) -> Result<Series<'s>, Error>,
    ) -> Result<(), Error> {
        for series in self.series.iter_mut().chain(&mut self.given) {
            *series = change(series)?;
        }
        for series in self.gaps.iter_mut().map(|gaps| &mut gaps.series).chain(&mut self.by) {
            *series = change(series)?;
        }
        Ok(())
    }

    /// The same study of the rows that `keep` marks.
    pub(super) fn filtered(&self, keep: &[bool]) -> Result<Self, Error> {
        let mut part = self.clone();
        part.change_series(|series| series.filtered(keep))?;
        part.related = self.related.filtered(keep);
        Ok(part)
    }
}
