//! Columns of one length.

use std::sync::Arc;

use depmeter_copula::Ranking;
use rayon::prelude::*;

use crate::{Column, Error, PARALLEL_ROWS, Rows, Weights};

/// One or more validated columns of the same length: the index that all measures work on.
///
/// Each column is ranked at most once. Selections share their columns, and so their ranks, with the
/// sample that they come from, so any number of subspaces and measures cost one sort a column.
///
/// ```
/// use depmeter_sample::{Column, Sample};
///
/// let sample = Sample::new([
///     Column::floats("depth", &[1.5, 2.5, 4.0])?,
///     Column::integers("year", &[2007, 2008, 2009])?,
///     Column::categories("site", &[0, 1, 0])?,
/// ])?;
/// let part = sample.select(&[2, 0])?;
/// assert!(std::ptr::eq(part.column(1).ranking(), sample.column(0).ranking()));
/// # Ok::<(), depmeter_sample::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sample<'a> {
    columns: Vec<Arc<Column<'a>>>,
    structure: Rows,
}

impl<'a> Sample<'a> {
    /// Gathers columns into a sample.
    ///
    /// # Errors
    ///
    /// If there is no column, or the lengths differ.
    pub fn new(columns: impl IntoIterator<Item = Column<'a>>) -> Result<Self, Error> {
        Self::checked(columns.into_iter().map(Arc::new).collect())
    }

    /// Borrows columns of floats, and names them `column[0]`, `column[1]` and so on.
    ///
    /// # Errors
    ///
    /// If the input is empty, the lengths differ, or a value is NaN.
    ///
    /// ```
    /// let sample = depmeter_sample::Sample::from_columns(&[[1.0, 2.0, 3.0], [4.0, 5.0, 7.0]])?;
    /// assert_eq!((sample.rows(), sample.width()), (3, 2));
    /// # Ok::<(), depmeter_sample::Error>(())
    /// ```
    pub fn from_columns<C: AsRef<[f64]> + ?Sized + 'a>(
        columns: impl IntoIterator<Item = &'a C>,
    ) -> Result<Self, Error> {
        let named = |(index, values): (usize, &'a C)| {
            Column::floats(format!("column[{index}]"), values.as_ref())
        };
        Self::new(columns.into_iter().enumerate().map(named).collect::<Result<Vec<_>, _>>()?)
    }

    fn checked(columns: Vec<Arc<Column<'a>>>) -> Result<Self, Error> {
        let expected = columns.first().ok_or(Error::Empty)?.rows();
        match columns.iter().find(|column| column.rows() != expected) {
            Some(odd) => Err(Error::UnequalLengths {
                column: odd.name().to_owned(),
                expected,
                found: odd.rows(),
            }),
            None => Ok(Self::weighted_alike(columns, Rows::default())),
        }
    }

    /// The weights of any column, or else those of the rows, become those of all.
    fn weighted_alike(mut columns: Vec<Arc<Column<'a>>>, mut structure: Rows) -> Self {
        let mut of_columns = columns.iter().map(|column| column.weights());
        if let Some(weights) = of_columns.find(|weights| weights.kind().is_some()) {
            structure.weights = Some(weights.clone());
        }
        if let Some(weights) = &structure.weights {
            for column in columns.iter_mut().filter(|column| column.weights().kind().is_none()) {
                Arc::make_mut(column).weights = weights.clone();
            }
        }
        Self { columns, structure }
    }

    /// The weights of the rows.
    pub fn weights(&self) -> &Weights {
        self.columns[0].weights()
    }

    /// The number of rows, n.
    pub fn rows(&self) -> usize {
        self.columns[0].rows()
    }

    /// The number of columns, d.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// One column.
    ///
    /// # Panics
    ///
    /// If `index` is not below [`width`](Self::width).
    pub fn column(&self, index: usize) -> &Column<'a> {
        &self.columns[index]
    }

    /// The columns, in order.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = &Column<'a>> + Clone {
        self.columns.iter().map(Arc::as_ref)
    }

    /// The ranking of every column. Those still to be made are made in parallel.
    pub fn rankings(&self) -> Vec<&Ranking> {
        if self.rows() >= PARALLEL_ROWS
            && self.columns().filter(|column| !column.is_ranked()).count() > 1
        {
            self.columns.par_iter().map(|column| column.ranking()).collect()
        } else {
            self.columns().map(Column::ranking).collect()
        }
    }

    /// Some of the columns, without copying them.
    ///
    /// # Errors
    ///
    /// If there is no index, or one is out of range.
    pub fn select(&self, indices: &[usize]) -> Result<Self, Error> {
        let pick = |&index: &usize| {
            self.columns
                .get(index)
                .cloned()
                .ok_or(Error::NoSuchColumn { index, columns: self.width() })
        };
        Self::checked(indices.iter().map(pick).collect::<Result<_, _>>()?)?
            .structured(self.structure.clone())
    }

    /// The columns before `place`, and the rest.
    ///
    /// # Errors
    ///
    /// If either part would have no column.
    pub fn split_at(&self, place: usize) -> Result<[Self; 2], Error> {
        let parts = self.columns.split_at_checked(place);
        let Some((first @ [_, ..], second @ [_, ..])) = parts else { return Err(Error::Empty) };
        Ok([first, second]
            .map(|part| Self { columns: part.to_vec(), structure: self.structure.clone() }))
    }

    /// These columns followed by those of `other`, without copying them.
    ///
    /// # Errors
    ///
    /// If the lengths differ.
    pub fn join(&self, other: &Self) -> Result<Self, Error> {
        Self::checked([self.columns.as_slice(), &other.columns].concat())?
            .structured(self.structure_with(other).clone())
    }

    /// Says how the rows relate. Selections and joins keep it, and every test follows it. Weights that the
    /// columns already have stay.
    ///
    /// # Errors
    ///
    /// If its times, groups, places or weights are of another length than the columns.
    ///
    /// ```
    /// use depmeter_sample::{Rows, Sample};
    ///
    /// let sample = Sample::from_columns(&[[1.0, 2.0, 3.0], [4.0, 5.0, 7.0]])?;
    /// let series = sample.structured(Rows::ordered())?;
    /// assert!(series.select(&[1])?.structure().are_ordered());
    /// # Ok::<(), depmeter_sample::Error>(())
    /// ```
    pub fn structured(self, structure: Rows) -> Result<Self, Error> {
        structure.check(self.rows())?;
        Ok(Self::weighted_alike(self.columns, structure))
    }

    /// The same columns and weights, with rows that are related in no way.
    #[must_use]
    pub fn unrelated(&self) -> Self {
        Self { columns: self.columns.clone(), structure: self.structure.unrelated() }
    }

    /// How the rows relate.
    pub fn structure(&self) -> &Rows {
        &self.structure
    }

    /// The structure that either of two samples of the same rows declares.
    pub fn structure_with<'s>(&'s self, other: &'s Sample<'_>) -> &'s Rows {
        if self.structure.are_independent() { &other.structure } else { &self.structure }
    }

    /// The columns of several samples, without copying them.
    ///
    /// # Errors
    ///
    /// If there is none, or the lengths differ.
    pub fn concat<'s>(parts: impl IntoIterator<Item = &'s Self>) -> Result<Self, Error>
    where
        'a: 's,
    {
        Self::checked(parts.into_iter().flat_map(|part| part.columns.iter().cloned()).collect())
    }

    /// The sample in which `change` has replaced some of the columns, by others of the same length.
    #[must_use]
    pub fn changed(
        &self,
        mut change: impl FnMut(usize, &Column<'a>) -> Option<Column<'static>>,
    ) -> Self {
        let columns = self.columns.iter().enumerate().map(|(index, column)| {
            change(index, column).map_or_else(|| Arc::clone(column), Arc::new)
        });
        Self { columns: columns.collect(), structure: self.structure.clone() }
    }
}

/// The checks with which a measure begins.
impl Sample<'_> {
    /// Requires exactly one column.
    ///
    /// # Errors
    ///
    /// [`Error::ColumnCount`] otherwise.
    pub fn require_one_column(&self) -> Result<&Self, Error> {
        match self.width() {
            1 => Ok(self),
            found => Err(Error::ColumnCount { expected: "one column a side", found }),
        }
    }

    /// Requires rows that all count once. The message names `what` cannot use weights.
    ///
    /// # Errors
    ///
    /// [`Error::NoWeights`] otherwise.
    pub fn require_no_weights(&self, what: &'static str) -> Result<(), Error> {
        self.weights().kind().map_or(Ok(()), |_| Err(Error::NoWeights(what)))
    }

    /// Requires at least two columns.
    ///
    /// # Errors
    ///
    /// [`Error::ColumnCount`] otherwise.
    pub fn require_several_columns(&self) -> Result<&Self, Error> {
        match self.width() {
            1 => Err(Error::ColumnCount { expected: "two or more columns", found: 1 }),
            _ => Ok(self),
        }
    }

    /// Requires at least `needed` rows.
    ///
    /// # Errors
    ///
    /// [`Error::TooFewRows`] otherwise.
    pub fn require_rows(&self, needed: usize) -> Result<(), Error> {
        let found = self.weights().total().round() as usize;
        if found < needed { Err(Error::TooFewRows { needed, found }) } else { Ok(()) }
    }

    /// Requires `min_rows` rows and no constant column.
    ///
    /// # Errors
    ///
    /// [`Error::TooFewRows`] or [`Error::Constant`].
    pub fn require_variation(&self, min_rows: usize) -> Result<(), Error> {
        self.require_rows(min_rows)?;
        match self.columns().find(|column| column.is_constant()) {
            Some(column) => Err(Error::Constant { column: column.name().to_owned() }),
            None => Ok(()),
        }
    }

    /// Requires that every column has an order: numbers, or at most two categories.
    ///
    /// # Errors
    ///
    /// [`Error::Unordered`] otherwise.
    pub fn require_order(&self) -> Result<(), Error> {
        match self
            .columns()
            .find(|column| column.is_categorical() && column.ranking().distinct() > 2)
        {
            Some(column) => Err(Error::Unordered {
                column: column.name().to_owned(),
                categories: column.ranking().distinct(),
            }),
            None => Ok(()),
        }
    }

    /// What a measure of ranks requires: variation and order.
    ///
    /// # Errors
    ///
    /// Those of [`require_variation`](Self::require_variation) and
    /// [`require_order`](Self::require_order).
    pub fn require_ranks(&self, min_rows: usize) -> Result<(), Error> {
        self.require_variation(min_rows)?;
        self.require_order()
    }
}

impl<'a> From<Column<'a>> for Sample<'a> {
    fn from(column: Column<'a>) -> Self {
        Self::weighted_alike(vec![Arc::new(column)], Rows::default())
    }
}
