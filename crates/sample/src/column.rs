//! One validated column.

use std::borrow::Cow;
use std::sync::OnceLock;

use depmeter_copula::{MAX_ROWS, Quantiles, Ranking, Sliding, gather};
use depmeter_simd::{sum, vectorize};

use crate::{Error, Scaled, Weights};

/// From this length on, a histogram gives the quantiles sooner than a ranking does.
const LONG_ROWS: usize = 1 << 13;

/// A named column without missing values. It is ranked at most once, when first needed.
#[derive(Clone, Debug)]
pub struct Column<'a> {
    name: String,
    pub(crate) data: Data<'a>,
    /// What must be added to the stored whole numbers, if the true ones do not fit into 64 bits.
    pub(crate) origin: i128,
    first_infinite: Option<usize>,
    pub(crate) is_clock: bool,
    pub(crate) weights: Weights,
    ranking: OnceLock<Ranking>,
    /// Absent if they come from the ranking.
    quantiles: OnceLock<Option<Quantiles>>,
    scaled: OnceLock<Scaled>,
}

#[derive(Clone, Debug)]
pub(crate) enum Data<'a> {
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
        if !are_finite(&values) {
            if let Some(row) = values.iter().position(|value| value.is_nan()) {
                return Err(Error::Missing { column: name, row });
            }
            first_infinite = values.iter().position(|value| value.is_infinite());
        }
        Ok(Self { first_infinite, ..Self::new(name, Data::Floats(values))? })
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
        Self::new(name.into(), Data::Integers(values.into()))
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
        Self::new(name.into(), Data::Categories(codes.into()))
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
                Self::new(name.into(), Data::Floats(window.values().into()))
            }
            (false, true) => Self::floats(name, window.values()),
            (false, false) => Self::floats(name, kept.map(|entry| *entry.1).collect::<Vec<_>>()),
        };
        Ok(Self { ranking: ranking.into(), ..column? })
    }

    pub(crate) fn new(name: String, data: Data<'a>) -> Result<Self, Error> {
        let mut column = Self {
            name,
            weights: Weights::equal(0),
            data,
            origin: 0,
            first_infinite: None,
            is_clock: false,
            ranking: OnceLock::new(),
            quantiles: OnceLock::new(),
            scaled: OnceLock::new(),
        };
        column.weights = Weights::equal(column.rows());
        Error::check_limit("rows", MAX_ROWS as u64, column.rows() as u64, "use fewer")?;
        if column.rows() == 0 { Err(Error::Empty) } else { Ok(column) }
    }

    /// The name that errors give this column.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of rows, at least 1.
    pub fn rows(&self) -> usize {
        match &self.data {
            Data::Floats(values) => values.len(),
            Data::Integers(values) => values.len(),
            Data::Categories(codes) => codes.len(),
        }
    }

    /// Whether the values are categories.
    pub fn is_categorical(&self) -> bool {
        matches!(self.data, Data::Categories(_))
    }

    /// The values as they were given, if they are floats. They may be infinite.
    pub fn as_floats(&self) -> Option<&[f64]> {
        if let Data::Floats(values) = &self.data { Some(values) } else { None }
    }

    /// The numbers or codes as floats.
    pub fn to_floats(&self) -> Vec<f64> {
        match &self.data {
            Data::Floats(values) => values.to_vec(),
            Data::Integers(values) => values.iter().map(|&stored| self.float_of(stored)).collect(),
            Data::Categories(codes) => codes.iter().map(|&code| code.into()).collect(),
        }
    }

    /// The number or code of one row.
    ///
    /// # Panics
    ///
    /// If the row is out of range.
    #[inline]
    pub fn number(&self, row: usize) -> f64 {
        match &self.data {
            Data::Floats(values) => values[row],
            Data::Integers(values) => self.float_of(values[row]),
            Data::Categories(codes) => codes[row].into(),
        }
    }

    /// The true value of a stored whole number.
    #[inline]
    pub(crate) fn float_of(&self, stored: i64) -> f64 {
        // Converting 128 bits is many times slower.
        if self.origin == 0 { stored as f64 } else { (i128::from(stored) + self.origin) as f64 }
    }

    /// Whether all values are exactly equal.
    pub fn is_constant(&self) -> bool {
        fn all_equal<T: PartialEq>(values: &[T]) -> bool {
            values.iter().all(|value| *value == values[0])
        }
        match &self.data {
            Data::Floats(values) => all_equal(values),
            Data::Integers(values) => all_equal(values),
            Data::Categories(codes) => all_equal(codes),
        }
    }

    /// The order, ranks and ties. Categories are ordered by code.
    pub fn ranking(&self) -> &Ranking {
        self.ranking.get_or_init(|| {
            let ranking = match &self.data {
                Data::Floats(values) => Ranking::new(values),
                Data::Integers(values) => Ranking::new(values),
                Data::Categories(codes) => Ranking::new(codes),
            };
            ranking.expect("the constructors refuse what cannot be ranked")
        })
    }

    /// The quantiles of its [`ranking`](Self::ranking). Most long columns need not be ranked for them.
    pub fn quantiles(&self) -> &Quantiles {
        let unranked = self.quantiles.get_or_init(|| match &self.data {
            _ if self.rows() < LONG_ROWS || self.is_ranked() => None,
            Data::Floats(values) => Quantiles::of_values(values),
            Data::Integers(values) => Quantiles::of_values(values),
            Data::Categories(_) => None,
        });
        unranked.as_ref().unwrap_or_else(|| self.ranking().cut())
    }

    /// Whether it is the time of the rows, as [`Autocorrelation::Clock`](crate::Autocorrelation::Clock) says.
    pub fn is_clock(&self) -> bool {
        self.is_clock
    }

    /// The weights of its rows. They stay with it when rows are dropped or moved.
    pub fn weights(&self) -> &Weights {
        &self.weights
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
    /// let column = depmeter_sample::Column::integers("time", &nanoseconds)?;
    /// assert_eq!(column.scaled()?.values, [0.0, 1.5]);
    /// assert_eq!(column.scaled()?.exponent, 1);
    /// # Ok::<(), depmeter_sample::Error>(())
    /// ```
    pub fn scaled(&self) -> Result<&Scaled, Error> {
        self.require_finite()?;
        Ok(self.scaled.get_or_init(|| self.data.clone().into_scaled()))
    }

    /// The [`scaled`](Self::scaled) values in increasing order. The column keeps no copy.
    ///
    /// # Errors
    ///
    /// If a value is infinite.
    pub fn scaled_in_order(&self) -> Result<Vec<f64>, Error> {
        self.require_finite()?;
        Ok(self.data.gathered(self.ranking().order()).into_scaled().values)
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
        Ok(Column { ranking: self.ranking().filtered(keep).into(), ..self.kept(keep)? })
    }

    /// The column whose row i is row `rows[i]` of this one. If that takes each row once, what was
    /// computed moves along.
    ///
    /// # Panics
    ///
    /// If a row is out of range.
    pub fn gathered(&self, rows: &[u32], is_permutation: bool) -> Column<'static> {
        let (mut ranking, mut scaled) = (OnceLock::new(), OnceLock::new());
        if is_permutation {
            ranking = self.ranking().permuted(rows).into();
            if let Some(Scaled { values, exponent }) = self.scaled.get() {
                scaled = Scaled { values: gather(values, rows), exponent: *exponent }.into();
            }
        }
        let floats = self.first_infinite.and(self.as_floats());
        let find_infinite =
            |floats: &[f64]| rows.iter().position(|&row| floats[row as usize].is_infinite());
        Column {
            name: self.name.clone(),
            data: self.data.gathered(rows),
            origin: self.origin,
            first_infinite: floats.and_then(find_infinite),
            is_clock: self.is_clock,
            weights: self.weights.gathered(rows),
            ranking,
            quantiles: OnceLock::new(),
            scaled,
        }
    }
}

/// A finite sum clears all values, in half the time of testing each. Very large ones may fail it too.
pub(crate) fn are_finite(values: &[f64]) -> bool {
    vectorize!(simd => sum(simd, values)).is_finite()
}

/// The values that `keep` marks.
pub(crate) fn kept<T: Copy>(values: &[T], keep: &[bool]) -> Vec<T> {
    // Every value is written, and a dropped one overwritten, so that there is no branch.
    let (mut kept, mut len) = (values.to_vec(), 0);
    for (&value, &is_kept) in values.iter().zip(keep) {
        kept[len] = value;
        len += usize::from(is_kept);
    }
    kept.truncate(len);
    kept.shrink_to_fit();
    kept
}

impl Data<'_> {
    fn gathered(&self, rows: &[u32]) -> Data<'static> {
        match self {
            Self::Floats(values) => Data::Floats(gather(values, rows).into()),
            Self::Integers(values) => Data::Integers(gather(values, rows).into()),
            Self::Categories(codes) => Data::Categories(gather(codes, rows).into()),
        }
    }

    pub(crate) fn into_scaled(self) -> Scaled {
        match self {
            Self::Floats(values) => Scaled::from_floats(values.into_owned()),
            Self::Integers(values) => Scaled::from_integers(values.iter().copied()),
            Self::Categories(codes) => Scaled::from_integers(codes.iter().map(|&code| code.into())),
        }
    }
}

#[test]
fn a_part_of_a_column_knows_of_an_infinity_after_the_first() {
    let column = Column::floats("x", &[f64::INFINITY, 1.0, f64::INFINITY]).unwrap();
    assert!(matches!(
        column.gathered(&[1, 2], false).scaled(),
        Err(Error::Infinite { row: 1, .. })
    ));
    assert!(column.gathered(&[1], false).scaled().is_ok());
}
