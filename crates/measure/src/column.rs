//! One validated column.

use std::borrow::Cow;
use std::sync::OnceLock;

use depmeter_copula::{MAX_ROWS, Ranking, Sliding, gather};
use depmeter_simd::{sum, vectorize};

use crate::{Error, Scaled};

/// A named column without missing values. It is ranked at most once, when first needed.
#[derive(Clone, Debug)]
pub struct Column<'a> {
    name: String,
    values: Values<'a>,
    first_infinite: Option<usize>,
    ranking: OnceLock<Ranking>,
    scaled: OnceLock<Scaled>,
}

#[derive(Clone, Debug)]
enum Values<'a> {
    Floats(Cow<'a, [f64]>),
    Integers(Cow<'a, [i64]>),
    Categories(Cow<'a, [u32]>),
}

impl<'a> Column<'a> {
    /// A column of floats. A slice is borrowed, not copied.
    ///
    /// # Errors
    ///
    /// If a value is NaN, or there are no rows or more than a billion.
    pub fn floats(
        name: impl Into<String>,
        values: impl Into<Cow<'a, [f64]>>,
    ) -> Result<Self, Error> {
        let (name, values) = (name.into(), values.into());
        let mut first_infinite = None;
        // A finite sum clears them all, in half the time of testing each.
        if !vectorize!(simd => sum(simd, &values)).is_finite() {
            if let Some(row) = values.iter().position(|value| value.is_nan()) {
                return Err(Error::Missing { column: name, row });
            }
            first_infinite = values.iter().position(|value| value.is_infinite());
        }
        Ok(Self { first_infinite, ..Self::new(name, Values::Floats(values))? })
    }

    /// A column of integers, such as time stamps. All 64 bits count.
    ///
    /// # Errors
    ///
    /// If there are no rows or more than a billion.
    pub fn integers(
        name: impl Into<String>,
        values: impl Into<Cow<'a, [i64]>>,
    ) -> Result<Self, Error> {
        Self::new(name.into(), Values::Integers(values.into()))
    }

    /// A column of categories without an order, given by any codes.
    ///
    /// Measures that need numbers refuse it unless it has two categories, which they order by code.
    ///
    /// # Errors
    ///
    /// If there are no rows or more than a billion.
    pub fn categories(
        name: impl Into<String>,
        codes: impl Into<Cow<'a, [u32]>>,
    ) -> Result<Self, Error> {
        Self::new(name.into(), Values::Categories(codes.into()))
    }

    /// The values of a window that are no gaps and that `keep` marks, with their ranking and no
    /// sort.
    ///
    /// # Errors
    ///
    /// If no row is left.
    pub fn of_window(
        name: &str,
        window: &'a Sliding,
        keep: Option<&[bool]>,
        is_categorical: bool,
    ) -> Result<Self, Error> {
        let kept = window
            .values()
            .iter()
            .enumerate()
            .filter(|&(row, value)| !value.is_nan() && keep.is_none_or(|keep| keep[row]));
        let ranking = window.ranking(keep);
        let column = match (is_categorical, ranking.len() == window.values().len()) {
            (true, _) => Self::categories(name, ranking.doubled_ranks().to_vec()),
            (false, true) if window.is_finite() => {
                Self::new(name.into(), Values::Floats(window.values().into()))
            }
            (false, true) => Self::floats(name, window.values()),
            (false, false) => Self::floats(name, kept.map(|entry| *entry.1).collect::<Vec<_>>()),
        };
        Ok(Self { ranking: ranking.into(), ..column? })
    }

    fn new(name: String, values: Values<'a>) -> Result<Self, Error> {
        let column = Self {
            name,
            values,
            first_infinite: None,
            ranking: OnceLock::new(),
            scaled: OnceLock::new(),
        };
        Error::check_limit("rows", MAX_ROWS as u64, column.rows() as u64, "use fewer")?;
        if column.rows() == 0 { Err(Error::Empty) } else { Ok(column) }
    }

    /// The name that errors give this column.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of rows, at least 1.
    pub fn rows(&self) -> usize {
        match &self.values {
            Values::Floats(values) => values.len(),
            Values::Integers(values) => values.len(),
            Values::Categories(codes) => codes.len(),
        }
    }

    /// Whether the values are categories.
    pub fn is_categorical(&self) -> bool {
        matches!(self.values, Values::Categories(_))
    }

    /// The values as they were given, if they are floats. They may be infinite.
    pub fn as_floats(&self) -> Option<&[f64]> {
        if let Values::Floats(values) = &self.values { Some(values) } else { None }
    }

    /// Whether the values are integers.
    pub fn is_integer(&self) -> bool {
        matches!(self.values, Values::Integers(_))
    }

    /// Whether all values are exactly equal.
    pub fn is_constant(&self) -> bool {
        fn all_equal<T: PartialEq>(values: &[T]) -> bool {
            values.iter().all(|value| *value == values[0])
        }
        match &self.values {
            Values::Floats(values) => all_equal(values),
            Values::Integers(values) => all_equal(values),
            Values::Categories(codes) => all_equal(codes),
        }
    }

    /// The order, ranks and ties. Categories are ordered by code.
    pub fn ranking(&self) -> &Ranking {
        self.ranking.get_or_init(|| {
            let ranking = match &self.values {
                Values::Floats(values) => Ranking::new(values),
                Values::Integers(values) => Ranking::new(values),
                Values::Categories(codes) => Ranking::new(codes),
            };
            ranking.expect("the constructors refuse what cannot be ranked")
        })
    }

    pub(crate) fn is_ranked(&self) -> bool {
        self.ranking.get().is_some()
    }

    /// The values, freed of their offset and scale.
    ///
    /// # Errors
    ///
    /// If a value is infinite.
    ///
    /// ```
    /// let nanoseconds = [1_700_000_000_000_000_001, 1_700_000_000_000_000_004];
    /// let column = depmeter_measure::Column::integers("time", &nanoseconds)?;
    /// assert_eq!(column.scaled()?.values, [0.0, 1.5]);
    /// assert_eq!(column.scaled()?.exponent, 1);
    /// # Ok::<(), depmeter_measure::Error>(())
    /// ```
    pub fn scaled(&self) -> Result<&Scaled, Error> {
        self.require_finite()?;
        Ok(self.scaled.get_or_init(|| self.values.clone().into_scaled()))
    }

    /// The [`scaled`](Self::scaled) values in increasing order. The column keeps no copy.
    ///
    /// # Errors
    ///
    /// If a value is infinite.
    pub fn scaled_in_order(&self) -> Result<Vec<f64>, Error> {
        self.require_finite()?;
        Ok(self.values.gathered(self.ranking().order()).into_scaled().values)
    }

    fn require_finite(&self) -> Result<(), Error> {
        self.first_infinite
            .map_or(Ok(()), |row| Err(Error::Infinite { column: self.name.clone(), row }))
    }

    /// The rows that `keep` marks. Their ranking comes from this column's, with no further sort.
    ///
    /// # Errors
    ///
    /// If no row is kept.
    ///
    /// # Panics
    ///
    /// If `keep` is shorter than the column.
    pub fn filtered(&self, keep: &[bool]) -> Result<Column<'static>, Error> {
        fn filter<T: Copy>(values: &[T], keep: &[bool]) -> Vec<T> {
            values
                .iter()
                .zip(keep)
                .filter_map(|(&value, &is_kept)| is_kept.then_some(value))
                .collect()
        }
        let column = match &self.values {
            Values::Floats(values) => Column::floats(&self.name, filter(values, keep)),
            Values::Integers(values) => Column::integers(&self.name, filter(values, keep)),
            Values::Categories(codes) => Column::categories(&self.name, filter(codes, keep)),
        };
        Ok(Column { ranking: self.ranking().filtered(keep).into(), ..column? })
    }

    /// The column whose row i is row `rows[i]` of this one. If that takes each row once, what was
    /// computed moves along.
    pub(crate) fn gathered(&self, rows: &[u32], is_permutation: bool) -> Column<'static> {
        let scaled =
            |old: &Scaled| Scaled { values: gather(&old.values, rows), exponent: old.exponent };
        Column {
            name: self.name.clone(),
            values: self.values.gathered(rows),
            first_infinite: self
                .first_infinite
                .and_then(|old| rows.iter().position(|&row| row as usize == old)),
            ranking: if is_permutation {
                self.ranking().permuted(rows).into()
            } else {
                OnceLock::new()
            },
            scaled: self
                .scaled
                .get()
                .filter(|_| is_permutation)
                .map(scaled)
                .map_or_else(OnceLock::new, OnceLock::from),
        }
    }
}

impl Values<'_> {
    fn gathered(&self, rows: &[u32]) -> Values<'static> {
        match self {
            Self::Floats(values) => Values::Floats(gather(values, rows).into()),
            Self::Integers(values) => Values::Integers(gather(values, rows).into()),
            Self::Categories(codes) => Values::Categories(gather(codes, rows).into()),
        }
    }

    fn into_scaled(self) -> Scaled {
        match self {
            Self::Floats(values) => Scaled::from_floats(values.into_owned()),
            Self::Integers(values) => Scaled::from_integers(values.iter().copied()),
            Self::Categories(codes) => Scaled::from_integers(codes.iter().map(|&code| code.into())),
        }
    }
}
