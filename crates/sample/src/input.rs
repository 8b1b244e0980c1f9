//! Slices and arrays as samples.

use std::borrow::Cow;

use ndarray::{ArrayBase, ArrayView1, Data, Ix1, Ix2};

use crate::{Column, Error, Sample};

/// Data that a measure takes: a slice, `Vec` or array of numbers, an ndarray of one or two
/// dimensions in any memory order, or a [`Sample`]. Rows are observations.
///
/// Contiguous columns of `f64` or `i64` are borrowed, not copied.
pub trait AsSample {
    /// Validates the data. Errors call a lone column `name`, and others `name[0]`, `name[1]`, ….
    ///
    /// # Errors
    ///
    /// If the data are empty or hold NaN.
    fn as_sample(&self, name: &str) -> Result<Sample<'_>, Error>;
}

/// An element type that converts to a column without loss.
pub trait Number: Copy {
    /// Makes a column of the values.
    ///
    /// # Errors
    ///
    /// If the values are empty or hold NaN.
    fn column(name: String, values: Cow<'_, [Self]>) -> Result<Column<'_>, Error>;
}

impl Number for f64 {
    fn column(name: String, values: Cow<'_, [Self]>) -> Result<Column<'_>, Error> {
        Column::floats(name, values)
    }
}

impl Number for f32 {
    fn column(name: String, values: Cow<'_, [Self]>) -> Result<Column<'_>, Error> {
        Column::floats(name, values.iter().map(|&value| value.into()).collect::<Vec<f64>>())
    }
}

impl Number for i64 {
    fn column(name: String, values: Cow<'_, [Self]>) -> Result<Column<'_>, Error> {
        Column::integers(name, values)
    }
}

impl Number for i32 {
    fn column(name: String, values: Cow<'_, [Self]>) -> Result<Column<'_>, Error> {
        Column::integers(name, values.iter().map(|&value| value.into()).collect::<Vec<i64>>())
    }
}

impl AsSample for Sample<'_> {
    fn as_sample(&self, _name: &str) -> Result<Sample<'_>, Error> {
        Ok(self.clone())
    }
}

impl<T: AsSample + ?Sized> AsSample for &T {
    fn as_sample(&self, name: &str) -> Result<Sample<'_>, Error> {
        T::as_sample(self, name)
    }
}

impl<T: Number> AsSample for [T] {
    fn as_sample(&self, name: &str) -> Result<Sample<'_>, Error> {
        Sample::new([T::column(name.to_owned(), self.into())?])
    }
}

impl<T: Number, const N: usize> AsSample for [T; N] {
    fn as_sample(&self, name: &str) -> Result<Sample<'_>, Error> {
        self.as_slice().as_sample(name)
    }
}

impl<T: Number> AsSample for Vec<T> {
    fn as_sample(&self, name: &str) -> Result<Sample<'_>, Error> {
        self.as_slice().as_sample(name)
    }
}

impl<T: Number, S: Data<Elem = T>> AsSample for ArrayBase<S, Ix1, T> {
    fn as_sample(&self, name: &str) -> Result<Sample<'_>, Error> {
        Sample::new([from_view(name.to_owned(), self.view())?])
    }
}

impl<T: Number, S: Data<Elem = T>> AsSample for ArrayBase<S, Ix2, T> {
    fn as_sample(&self, name: &str) -> Result<Sample<'_>, Error> {
        let columns = (0..self.ncols())
            .map(|index| from_view(format!("{name}[{index}]"), self.column(index)));
        Sample::new(columns.collect::<Result<Vec<_>, _>>()?)
    }
}

fn from_view<T: Number>(name: String, view: ArrayView1<'_, T>) -> Result<Column<'_>, Error> {
    T::column(name, view.to_slice().map_or_else(|| view.to_vec().into(), Cow::Borrowed))
}
