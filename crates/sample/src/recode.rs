//! What a reader does to a column once it has seen all of it.

use depmeter_simd::prelude::*;
use depmeter_simd::{f64x8, vectorize};

use crate::column::{Data, kept};
use crate::{Column, Error, Series};

/// Up to here, floats hold every whole number.
pub(crate) const EXACT: f64 = (1_u64 << 53) as f64;

/// Values that are compared side by side.
const LANES: usize = 8;

impl<'a> Series<'a> {
    /// The least and the greatest value strictly between two bounds.
    ///
    /// ```
    /// let series = depmeter_sample::Series::floats("x", Vec::from_iter((0..21).map(f64::from)))?;
    /// assert_eq!(series.range_between(3.0, 12.0), Some([4.0, 11.0]));
    /// assert_eq!(series.range_between(17.5, f64::INFINITY), Some([18.0, 20.0]));
    /// assert_eq!(series.range_between(3.0, 4.0), None);
    /// # Ok::<(), depmeter_sample::Error>(())
    /// ```
    pub fn range_between(&self, from: f64, to: f64) -> Option<[f64; 2]> {
        let (mut low, mut high, mut done) = (f64::INFINITY, f64::NEG_INFINITY, 0);
        if let (Data::Floats(values), None) = (&self.column().data, &self.present) {
            let chunks = values.as_chunks::<LANES>().0;
            vectorize!(simd => {
                let (mut lows, mut highs) = (f64x8::splat(simd, low), f64x8::splat(simd, high));
                for chunk in chunks {
                    let values = f64x8::from_slice(simd, chunk);
                    let is_between = values.simd_gt(from) & values.simd_lt(to);
                    lows = lows.min(is_between.select(values, f64x8::splat(simd, low)));
                    highs = highs.max(is_between.select(values, f64x8::splat(simd, high)));
                }
                low = lows.as_slice().iter().copied().fold(low, f64::min);
                high = highs.as_slice().iter().copied().fold(high, f64::max);
            });
            done = chunks.len() * LANES;
        }
        for value in (done..self.rows()).filter_map(|row| self.number(row)) {
            if from < value && value < to {
                (low, high) = (low.min(value), high.max(value));
            }
        }
        (low <= high).then_some([low, high])
    }

    /// The same column, with gaps in the place of some values.
    #[must_use]
    pub fn without(&self, is_gap: impl Fn(f64) -> bool) -> Self {
        let present: Vec<bool> = (0..self.rows())
            .map(|row| self.number(row).is_some_and(|value| !is_gap(value)))
            .collect();
        self.with_present(present)
    }

    /// Undoes [`without`](Self::without) for some values.
    #[must_use]
    pub fn with_again(&self, is_value: impl Fn(f64) -> bool) -> Self {
        let mut present = Vec::new();
        for (row, stored) in self.column().to_floats().into_iter().enumerate() {
            present.push(self.has(row) || is_value(stored));
        }
        self.with_present(present)
    }

    fn with_present(&self, present: Vec<bool>) -> Self {
        let mut series = self.clone();
        series.present = present.contains(&false).then(|| present.into());
        series
    }

    /// A column that is 1 in this one's gaps and 0 elsewhere, if it has both.
    pub fn gaps(&self) -> Option<Series<'static>> {
        let present = self.present.as_ref().filter(|present| present.contains(&true))?;
        let flags = Series::integers(self.name(), present.iter().map(|&has| Some((!has).into())));
        Some(self.passing_on(flags.ok()?))
    }

    /// Columns without gaps that tell all that this one does. Categories get one more category.
    /// Numbers get their median, and their [`gaps`](Self::gaps) as a second column.
    ///
    /// # Errors
    ///
    /// If no row has a value.
    pub fn with_gaps_as_values(&self) -> Result<Vec<Self>, Error> {
        if self.present.is_none() {
            return Ok(vec![self.clone()]);
        }
        let (filled, rows) = (self.complete()?, 0..self.rows());
        let order = filled.column(0).ranking().order();
        if self.is_categorical() {
            let codes = rows.map(|row| Some(self.number(row).map_or(0, |code| code as u32 + 1)));
            return Ok(vec![self.passing_on(Series::categories(self.name(), codes)?)]);
        }
        let numbers = filled.column(0).to_distinct_floats();
        let mut values = vec![numbers[order[order.len() / 2] as usize]; self.rows()];
        for (row, number) in rows.filter(|&row| self.has(row)).zip(numbers) {
            values[row] = number;
        }
        let values = self.passing_on(Series::floats(self.name(), values)?);
        Ok([values].into_iter().chain(self.gaps()).collect())
    }

    /// Gives a column that was made of this one, row for row, its autocorrelation and its weights.
    #[must_use]
    pub fn passing_on<'o>(&self, other: Series<'o>) -> Series<'o> {
        other.with_autocorrelation(self.autocorrelation()).weighted(self.column().weights())
    }

    /// The rows that `keep` marks.
    ///
    /// # Errors
    ///
    /// If no row is kept.
    pub fn filtered(&self, keep: &[bool]) -> Result<Series<'static>, Error> {
        let mut series = Series::from(self.column().kept(keep)?);
        series.present = self
            .present
            .as_ref()
            .map(|present| kept(present, keep))
            .filter(|present| present.contains(&false))
            .map(Into::into);
        Ok(self.marked_alike(series))
    }

    /// Without the labels that no row has, and with floats that are all whole as whole numbers.
    #[must_use]
    pub fn simplified(self) -> Self {
        let rows = || (0..self.rows()).map(|row| self.number(row));
        let simpler = match &self.column().data {
            Data::Floats(_) if self.is_whole() => {
                Series::integers(self.name(), rows().map(|value| value.map(|value| value as i64)))
            }
            Data::Categories(_) if !self.labels().is_empty() => return self.to_categories(),
            _ => return self,
        };
        simpler.unwrap_or(self)
    }

    /// Each distinct value as a category, in their order.
    #[must_use]
    pub fn to_categories(&self) -> Series<'static> {
        self.to_categories_named(|row| self.text(row))
    }

    /// The same, where `label` names the value of a row.
    #[must_use]
    pub fn to_categories_named(&self, label: impl Fn(usize) -> Option<String>) -> Series<'static> {
        let ranking = self.column().ranking();
        let (mut codes, mut labels) = (vec![None; self.rows()], Vec::new());
        for value in ranking.groups() {
            let mut rows = ranking.order()[value]
                .iter()
                .map(|&row| row as usize)
                .filter(|&row| self.has(row))
                .peekable();
            let Some(&first) = rows.peek() else { continue };
            rows.for_each(|row| codes[row] = Some(labels.len() as u32));
            labels.push(label(first).unwrap_or_default());
        }
        let mut series = Series::categories(self.name(), codes)
            .expect("a series has a valid number of rows")
            .with_labels(labels);
        series.is_index = self.is_index;
        series
    }

    /// Whether all values are whole numbers, if only as floats.
    pub fn is_whole(&self) -> bool {
        match &self.column().data {
            Data::Floats(values) => {
                values.iter().all(|value| value.fract() == 0.0 && value.abs() < EXACT)
            }
            Data::Integers(_) => !self.is_time() && self.labels().is_empty(),
            Data::Categories(_) => false,
        }
    }

    /// Whether these are more than two whole numbers, of which some occur again.
    pub fn has_repeated_whole_numbers(&self) -> bool {
        self.is_whole() && (3..self.count()).contains(&self.distinct())
    }
}

impl Column<'_> {
    /// The rows that `keep` marks, not yet ranked.
    pub(crate) fn kept(&self, keep: &[bool]) -> Result<Column<'static>, Error> {
        let mut column = match &self.data {
            Data::Floats(values) => Column::floats(self.name(), kept(values, keep)),
            Data::Integers(values) => Column::integers(self.name(), kept(values, keep)),
            Data::Categories(codes) => Column::categories(self.name(), kept(codes, keep)),
        }?;
        column.origin = self.origin;
        column.is_clock = self.is_clock;
        column.weights = self.weights.filtered(keep);
        Ok(column)
    }
}
