//! One column of a table.

use std::borrow::Cow;
use std::sync::Arc;

use crate::column::{Data, are_finite};
use crate::{Autocorrelation, Column, Error, Sample, TimeKind, TimeScale, Weights, Zone};

/// The values of a column. `None` or NaN is a missing value.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers.
    Floats(Vec<f64>),
    /// Whole numbers, with all their 64 bits.
    Integers(Vec<Option<i64>>),
    /// Dates and times, as ticks of one size since 1970 or since midnight.
    Times(Vec<Option<i64>>),
    /// Text.
    Categories {
        /// Each row's index into `labels`.
        codes: Vec<Option<u32>>,
        /// The distinct texts, or none if the categories have only their codes.
        labels: Vec<String>,
    },
}

/// A named column in which values may be missing. A clone shares its values and its ranks.
#[derive(Clone, Debug)]
pub struct Series<'a> {
    /// One column, with any value in the gaps.
    pub(crate) filled: Sample<'a>,
    /// Absent if no value is missing.
    pub(crate) present: Option<Arc<[bool]>>,
    time_scale: Option<TimeScale>,
    zone: Option<Arc<Zone>>,
    autocorrelation: Autocorrelation,
    pub(crate) is_index: bool,
    labels: Arc<[String]>,
}

impl<'a> Series<'a> {
    /// Values of any kind.
    ///
    /// # Errors
    ///
    /// If there are no rows or more than a billion.
    pub fn new(name: impl Into<String>, values: Values) -> Result<Self, Error> {
        match values {
            Values::Floats(values) => Self::floats(name, values),
            Values::Integers(values) => Self::integers(name, values),
            Values::Times(ticks) => Ok(Self::integers(name, ticks)?.into_times()),
            Values::Categories { codes, labels } => {
                Ok(Self::categories(name, codes)?.with_labels(labels))
            }
        }
    }

    /// Floats, in which NaN is missing. A slice without NaN is borrowed, not copied.
    ///
    /// # Errors
    ///
    /// If there are no rows or more than a billion.
    pub fn floats(
        name: impl Into<String>,
        values: impl Into<Cow<'a, [f64]>>,
    ) -> Result<Self, Error> {
        let mut values = values.into();
        if are_finite(&values) {
            return Ok(Column::new(name.into(), Data::Floats(values))?.into());
        }
        let present: Vec<bool> = values.iter().map(|value| !value.is_nan()).collect();
        for value in values.to_mut() {
            *value = if value.is_nan() { 0.0 } else { *value };
        }
        Self::with_gaps(Column::floats(name, values)?, &present)
    }

    /// Whole numbers.
    ///
    /// # Errors
    ///
    /// If there are no rows or more than a billion.
    pub fn integers(
        name: impl Into<String>,
        values: impl IntoIterator<Item = Option<i64>>,
    ) -> Result<Self, Error> {
        let (values, present) = split_gaps(values);
        Self::with_gaps(Column::integers(name, values)?, &present)
    }

    /// Categories without an order, given by any codes.
    ///
    /// # Errors
    ///
    /// If there are no rows or more than a billion.
    pub fn categories(
        name: impl Into<String>,
        codes: impl IntoIterator<Item = Option<u32>>,
    ) -> Result<Self, Error> {
        let (codes, present) = split_gaps(codes);
        Self::with_gaps(Column::categories(name, codes)?, &present)
    }

    /// A column of which only the rows marked `present` count.
    ///
    /// # Errors
    ///
    /// If the lengths differ.
    pub fn with_gaps(column: Column<'a>, present: &[bool]) -> Result<Self, Error> {
        let (expected, found) = (present.len(), column.rows());
        if found != expected {
            return Err(Error::UnequalLengths { column: column.name().into(), expected, found });
        }
        Ok(Self { present: present.contains(&false).then(|| present.into()), ..column.into() })
    }

    /// Says that these whole numbers are dates, in nanoseconds since 1970.
    #[must_use]
    pub fn into_times(self) -> Self {
        self.into_times_in(TimeScale { seconds: 1e-9, kind: TimeKind::Date, is_utc: false })
    }

    /// Says that they are times on this scale.
    #[must_use]
    pub fn into_times_in(self, scale: TimeScale) -> Self {
        Self { time_scale: Some(scale), ..self }
    }

    /// For times, what their numbers count.
    pub fn time_scale(&self) -> Option<TimeScale> {
        self.time_scale
    }

    /// Says that these times, which count in UTC, were seen in this zone. Their daily cycle then follows its hours.
    #[must_use]
    pub fn in_zone(self, zone: Zone) -> Self {
        Self { zone: Some(zone.into()), ..self }
    }

    /// What [`in_zone`](Self::in_zone) has said.
    pub fn zone(&self) -> Option<&Zone> {
        self.zone.as_deref()
    }

    /// Says that this is the index of a frame, which labels its rows and is no feature.
    #[must_use]
    pub fn into_index(self) -> Self {
        Self { is_index: true, ..self }
    }

    /// What [`into_index`](Self::into_index) has said.
    pub fn is_index(&self) -> bool {
        self.is_index
    }

    /// Gives the text of each code. Whole numbers with labels are categories in an order.
    #[must_use]
    pub fn with_labels(self, labels: Vec<String>) -> Self {
        Self { labels: labels.into(), ..self }
    }

    /// Says how far this column follows the structure of the rows.
    #[must_use]
    pub fn with_autocorrelation(mut self, autocorrelation: Autocorrelation) -> Self {
        if self.column().is_clock != (autocorrelation == Autocorrelation::Clock) {
            let mut column = self.column().clone();
            column.is_clock = autocorrelation == Autocorrelation::Clock;
            self.filled = column.into();
        }
        Self { autocorrelation, ..self }
    }

    /// What [`with_autocorrelation`](Self::with_autocorrelation) has said.
    pub fn autocorrelation(&self) -> Autocorrelation {
        self.autocorrelation
    }

    /// The column whose row i is row `rows[i]` of this one.
    ///
    /// # Panics
    ///
    /// If a row is out of range.
    pub fn gathered(&self, rows: &[u32]) -> Series<'static> {
        self.with_column(self.column().gathered(rows, false), rows)
    }

    /// As [`gathered`](Self::gathered), where `rows` has each row once. The ranks move along.
    ///
    /// # Panics
    ///
    /// If a row is out of range.
    pub fn permuted(&self, rows: &[u32]) -> Series<'static> {
        self.with_column(self.column().gathered(rows, true), rows)
    }

    fn with_column(&self, column: Column<'static>, rows: &[u32]) -> Series<'static> {
        let mut series = Series::from(column);
        series.present =
            self.present.as_ref().map(|present| depmeter_copula::gather(present, rows).into());
        self.marked_alike(series)
    }

    /// Gives its rows these weights. A frame takes them from any of its columns.
    ///
    /// # Panics
    ///
    /// If they are of another number of rows.
    #[must_use]
    pub fn weighted(mut self, weights: &Weights) -> Self {
        assert_eq!(weights.rows(), self.rows(), "each row needs one weight");
        if weights.kind().is_some() {
            let mut column = self.column().clone();
            column.weights = weights.clone();
            self.filled = column.into();
        }
        self
    }

    /// The name.
    pub fn name(&self) -> &str {
        self.column().name()
    }

    /// The number of rows, missing or not.
    pub fn rows(&self) -> usize {
        self.filled.rows()
    }

    /// A copy of the values.
    ///
    /// ```
    /// use depmeter_sample::{Series, Values};
    ///
    /// let days = Values::Times(vec![Some(18_640), None]);
    /// assert_eq!(Series::new("day", days.clone())?.values(), days);
    /// # Ok::<(), depmeter_sample::Error>(())
    /// ```
    pub fn values(&self) -> Values {
        match &self.column().data {
            Data::Floats(_) => Values::Floats(self.to_floats()),
            Data::Integers(ticks) if self.is_time() => Values::Times(self.options(ticks).collect()),
            Data::Integers(values) => Values::Integers(self.options(values).collect()),
            Data::Categories(codes) => Values::Categories {
                codes: self.options(codes).collect(),
                labels: self.labels.to_vec(),
            },
        }
    }

    /// The numbers, ticks or codes as floats, with NaN in the gaps.
    pub fn to_floats(&self) -> Vec<f64> {
        match &self.column().data {
            Data::Floats(values) => self.options(values).map(|x| x.unwrap_or(f64::NAN)).collect(),
            Data::Integers(values) => {
                let float = |stored: i64| self.column().float_of(stored);
                self.options(values).map(|stored| stored.map_or(f64::NAN, float)).collect()
            }
            Data::Categories(codes) => {
                self.options(codes).map(|code| code.map_or(f64::NAN, f64::from)).collect()
            }
        }
    }

    fn options<T: Copy>(&self, values: &[T]) -> impl Iterator<Item = Option<T>> {
        let is_present = |row: usize| self.present.as_ref().is_none_or(|present| present[row]);
        values.iter().enumerate().map(move |(row, &value)| is_present(row).then_some(value))
    }

    /// Whether the values are times.
    pub fn is_time(&self) -> bool {
        self.time_scale.is_some()
    }

    /// Whether the values are words or whole numbers, and so could name groups of rows.
    pub fn could_label(&self) -> bool {
        self.is_categorical() || !self.labels.is_empty() || self.is_whole()
    }

    /// Whether the values are categories without an order.
    pub fn is_categorical(&self) -> bool {
        self.column().is_categorical()
    }

    /// The text of each code, if there is any.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Whether any value is missing.
    pub fn has_gaps(&self) -> bool {
        self.present.is_some()
    }

    /// Whether a row has a value.
    #[inline]
    pub fn has(&self, row: usize) -> bool {
        row < self.rows() && self.present.as_ref().is_none_or(|present| present[row])
    }

    /// The number, tick or code of one row.
    #[inline]
    pub fn number(&self, row: usize) -> Option<f64> {
        self.has(row).then(|| self.column().number(row))
    }

    /// The whole number or the tick of one row, with all its digits. Floats and categories have none.
    pub fn whole(&self, row: usize) -> Option<i128> {
        let Data::Integers(values) = &self.column().data else { return None };
        self.has(row).then(|| i128::from(values[row]) + self.column().origin)
    }

    /// The label of one row, or else its number as text.
    pub fn text(&self, row: usize) -> Option<String> {
        match (self.label(row), self.whole(row)) {
            (Some(label), _) => Some(label.to_owned()),
            (None, Some(whole)) => Some(whole.to_string()),
            (None, None) => Some(self.number(row)?.to_string()),
        }
    }

    /// The [`number`](Self::number) of each row that has one.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        (0..self.rows()).filter_map(|row| self.number(row))
    }

    /// The label of one row.
    pub fn label(&self, row: usize) -> Option<&str> {
        Some(self.labels.get(self.number(row)? as usize)?)
    }

    /// The number of rows that have a value.
    pub fn count(&self) -> usize {
        self.present
            .as_ref()
            .map_or(self.rows(), |present| present.iter().filter(|&&has| has).count())
    }

    /// The number of distinct values.
    pub fn distinct(&self) -> usize {
        self.complete().map_or(0, |sample| sample.column(0).ranking().distinct())
    }

    /// Another series with this one's labels and marks.
    pub(crate) fn marked_alike<'o>(&self, other: Series<'o>) -> Series<'o> {
        Series {
            time_scale: self.time_scale,
            zone: self.zone.clone(),
            autocorrelation: self.autocorrelation,
            is_index: self.is_index,
            labels: self.labels.clone(),
            ..other
        }
    }

    /// All rows, with any value in the gaps.
    pub fn column(&self) -> &Column<'a> {
        self.filled.column(0)
    }

    /// The rows that have a value.
    ///
    /// # Errors
    ///
    /// If there is none.
    pub fn complete(&self) -> Result<Sample<'a>, Error> {
        match &self.present {
            Some(present) => Ok(self.column().filtered(present)?.into()),
            None => Ok(self.filled.clone()),
        }
    }
}

/// The values with zeros in the gaps, and which of them are present.
fn split_gaps<T: Default>(values: impl IntoIterator<Item = Option<T>>) -> (Vec<T>, Vec<bool>) {
    let (present, filled) =
        values.into_iter().map(|value| (value.is_some(), value.unwrap_or_default())).unzip();
    (filled, present)
}

impl<'a> From<Column<'a>> for Series<'a> {
    fn from(column: Column<'a>) -> Self {
        Self {
            filled: column.into(),
            present: None,
            time_scale: None,
            zone: None,
            autocorrelation: Autocorrelation::default(),
            is_index: false,
            labels: Arc::default(),
        }
    }
}
