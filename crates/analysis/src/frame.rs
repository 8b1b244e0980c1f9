//! Columns with missing values.

use std::borrow::Cow;
use std::fmt;

use depmeter_measure::{Column, Error, Sample, Structure};

/// Text with more labels than this, most of them used once, names rows rather than kinds.
const FEW_LABELS: usize = 10;

/// A named column in which values may be missing.
#[derive(Clone, Debug)]
pub struct Series<'a> {
    /// One column, with zeros in the gaps.
    filled: Sample<'a>,
    /// Absent if no value is missing.
    present: Option<Vec<bool>>,
}

/// Why a column has nothing to say about any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unusable {
    /// Every value is missing.
    Empty,
    /// It has a single value.
    Constant,
    /// It names or counts the rows.
    Identifier,
}

impl fmt::Display for Unusable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Empty => "empty",
            Self::Constant => "constant",
            Self::Identifier => "identifier",
        })
    }
}

impl<'a> Series<'a> {
    /// Floats, in which NaN is missing. A slice without NaN is borrowed, not copied.
    ///
    /// # Errors
    ///
    /// If there are no rows or more than a billion.
    pub fn floats(
        name: impl Into<String>,
        values: impl Into<Cow<'a, [f64]>>,
    ) -> Result<Self, Error> {
        let values = values.into();
        if !values.iter().fold(false, |any, value| any | value.is_nan()) {
            return Ok(Column::floats(name, values)?.into());
        }
        Self::with_gaps(values.iter().map(|&value| (!value.is_nan()).then_some(value)), |values| {
            Column::floats(name, values)
        })
    }

    /// Integers or time stamps.
    ///
    /// # Errors
    ///
    /// If there are no rows or more than a billion.
    pub fn integers(
        name: impl Into<String>,
        values: impl IntoIterator<Item = Option<i64>>,
    ) -> Result<Self, Error> {
        Self::with_gaps(values, |values| Column::integers(name, values))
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
        Self::with_gaps(codes, |codes| Column::categories(name, codes))
    }

    fn with_gaps<T: Default>(
        values: impl IntoIterator<Item = Option<T>>,
        column: impl FnOnce(Vec<T>) -> Result<Column<'a>, Error>,
    ) -> Result<Self, Error> {
        let (present, values): (Vec<bool>, Vec<T>) =
            values.into_iter().map(|value| (value.is_some(), value.unwrap_or_default())).unzip();
        Ok(Self { present: present.contains(&false).then_some(present), ..column(values)?.into() })
    }

    /// The name.
    pub fn name(&self) -> &str {
        self.filled.column(0).name()
    }

    /// Why a question about a whole table should leave this column out, if it should.
    ///
    /// An identifier is text that seldom repeats, or distinct integers under a name such as `id`.
    pub fn unusable(&self) -> Option<Unusable> {
        let Ok(sample) = self.restricted(self.present.as_deref()) else {
            return Some(Unusable::Empty);
        };
        let column = sample.column(0);
        let is_identifier = || match column.is_categorical() {
            true => column.ranking().distinct() > FEW_LABELS.max(column.rows() / 2),
            false => {
                column.is_integer() && !column.ranking().has_ties() && is_identifier_name(column)
            }
        };
        if column.is_constant() {
            Some(Unusable::Constant)
        } else {
            is_identifier().then_some(Unusable::Identifier)
        }
    }

    fn restricted(&self, keep: Option<&[bool]>) -> Result<Sample<'a>, Error> {
        keep.map_or_else(
            || Ok(self.filled.clone()),
            |keep| Sample::new([self.filled.column(0).filtered(keep)?]),
        )
    }
}

fn is_identifier_name(column: &Column<'_>) -> bool {
    let name = column.name();
    let last_word =
        name.rsplit(['_', ' ', '-']).next().unwrap_or(name).trim_end_matches('.').to_lowercase();
    let counts_rows = column.ranking().order().is_sorted();
    let is_unnamed =
        name == "column1" || name.starts_with("Unnamed: ") || name.starts_with("__index_level_");
    ["id", "#"].contains(&last_word.as_str())
        || name.ends_with("Id")
        || (counts_rows
            && (is_unnamed
                || ["index", "row", "rownames", "no", "nr"].contains(&last_word.as_str())))
}

impl<'a> From<Column<'a>> for Series<'a> {
    fn from(column: Column<'a>) -> Self {
        Self { filled: column.into(), present: None }
    }
}

/// A table with missing values.
///
/// ```
/// use depmeter_analysis::{Frame, Series};
///
/// let frame = Frame::new([
///     Series::floats("depth", &[1.5, f64::NAN, 4.0, 2.0])?,
///     Series::integers("year", [Some(2007), Some(2008), None, Some(2009)])?,
/// ])?;
/// assert_eq!(frame.complete(&[0])?.rows(), 3);
/// assert_eq!(frame.complete(&[0, 1])?.rows(), 2);
/// # Ok::<(), depmeter_measure::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Frame<'a> {
    series: Vec<Series<'a>>,
    /// All columns, with zeros in the gaps.
    filled: Sample<'a>,
    /// The rows that have a group, if some have none.
    grouped: Option<Vec<bool>>,
}

impl<'a> Frame<'a> {
    /// Gathers columns into a frame.
    ///
    /// # Errors
    ///
    /// If there is no column, or the lengths differ.
    pub fn new(series: impl IntoIterator<Item = Series<'a>>) -> Result<Self, Error> {
        let series: Vec<Series<'a>> = series.into_iter().collect();
        Ok(Self {
            filled: Sample::concat(series.iter().map(|series| &series.filled))?,
            series,
            grouped: None,
        })
    }

    /// Says that the rows are a time series. See [`Structure::Ordered`].
    #[must_use]
    pub fn ordered(self) -> Self {
        let filled = self.filled.structured(Structure::Ordered).expect("any rows can be ordered");
        Self { filled, grouped: None, ..self }
    }

    /// Says that rows with the same value of `groups` belong together. See [`Structure::Grouped`].
    /// Rows without a value are left out.
    ///
    /// # Errors
    ///
    /// If the lengths differ, or there is only one group.
    pub fn grouped(self, groups: &Series<'_>) -> Result<Self, Error> {
        groups.restricted(groups.present.as_deref())?.require_variation(2)?;
        let codes = groups.filled.column(0).ranking().doubled_ranks();
        Ok(Self {
            filled: self.filled.structured(Structure::Grouped(codes.into()))?,
            grouped: groups.present.clone(),
            ..self
        })
    }

    /// How the rows relate.
    pub fn structure(&self) -> &Structure {
        self.filled.structure()
    }

    pub(crate) fn filled(&self) -> &Sample<'a> {
        &self.filled
    }

    /// The number of rows, complete or not.
    pub fn rows(&self) -> usize {
        self.filled.rows()
    }

    /// The columns, in order.
    pub fn series(&self) -> &[Series<'a>] {
        &self.series
    }

    /// The given columns, on the rows where none of them is missing.
    ///
    /// # Errors
    ///
    /// If there is no index, one is out of range, or no row is complete.
    pub fn complete(&self, columns: &[usize]) -> Result<Sample<'a>, Error> {
        self.restricted(columns, self.complete_rows(columns)?.as_deref())
    }

    /// The given columns on the marked rows, which must be complete in them.
    pub(crate) fn restricted(
        &self,
        columns: &[usize],
        keep: Option<&[bool]>,
    ) -> Result<Sample<'a>, Error> {
        let all = self.filled.select(columns)?;
        let Some(keep) = keep else { return Ok(all) };
        if !keep.contains(&true) {
            return Err(Error::undefined("no row has a value in all of these columns"));
        }
        let structure = match all.structure() {
            Structure::Grouped(codes) => Structure::Grouped(
                codes
                    .iter()
                    .zip(keep)
                    .filter_map(|(&code, &is_kept)| is_kept.then_some(code))
                    .collect(),
            ),
            other => other.clone(),
        };
        Sample::new(
            all.columns().map(|column| column.filtered(keep)).collect::<Result<Vec<_>, _>>()?,
        )?
        .structured(structure)
    }

    /// Marks the rows that are complete in the given columns, unless all are.
    ///
    /// # Errors
    ///
    /// If an index is out of range.
    pub fn complete_rows(&self, columns: &[usize]) -> Result<Option<Vec<bool>>, Error> {
        let mut keep = self.grouped.clone();
        for &index in columns {
            let series = self
                .series
                .get(index)
                .ok_or(Error::NoSuchColumn { index, columns: self.series.len() })?;
            if let Some(present) = &series.present {
                let keep = keep.get_or_insert_with(|| present.clone());
                keep.iter_mut().zip(present).for_each(|(keep, present)| *keep &= present);
            }
        }
        Ok(keep)
    }
}
