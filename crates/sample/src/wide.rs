//! Whole numbers that may not fit into 64 bits.

use crate::{Error, Series, names_an_identifier};

impl Series<'_> {
    /// Whole numbers of up to 128 bits. No two of them become one.
    ///
    /// Those that span no more than 64 bits are stored from an origin, which changes no score. Others become floats. If
    /// that would merge two, or the name is an identifier's, they name things, and become categories.
    ///
    /// ```
    /// let cards = [Some(89_014_103_211_118_510_720), None, Some(89_014_103_211_118_510_721)];
    /// let series = depmeter_sample::Series::wide_integers("card", &cards)?;
    /// assert_eq!([0, 1, 2].map(|row| series.whole(row)), cards);
    /// # Ok::<(), depmeter_sample::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there are no rows or more than a billion.
    pub fn wide_integers(name: &str, values: &[Option<i128>]) -> Result<Series<'static>, Error> {
        let least = values.iter().flatten().min().copied().unwrap_or(0);
        let greatest = values.iter().flatten().max().copied().unwrap_or(0);
        let stored = |whole: i128, origin: i128| i64::try_from(whole.checked_sub(origin)?).ok();
        // All unsigned columns share an origin, so that the parts of a table store a value alike.
        for origin in [0, 1 << 63, least.midpoint(greatest)] {
            if stored(least, origin).is_some() && stored(greatest, origin).is_some() {
                let values = values.iter().map(|&whole| stored(whole?, origin));
                let mut series = Series::integers(name, values)?;
                series.origin = origin;
                return Ok(series);
            }
        }
        let mut distinct = Vec::from_iter(values.iter().flatten().copied());
        distinct.sort_unstable();
        distinct.dedup();
        let would_merge = distinct.windows(2).any(|two| two[0] as f64 == two[1] as f64);
        if would_merge || names_an_identifier(name) {
            let code = |whole: i128| distinct.partition_point(|&known| known < whole) as u32;
            let categories = Series::categories(name, values.iter().map(|whole| whole.map(code)))?;
            return Ok(categories.with_labels(distinct.iter().map(i128::to_string).collect()));
        }
        let floats = values.iter().map(|whole| whole.map_or(f64::NAN, |whole| whole as f64));
        Series::floats(name, Vec::from_iter(floats))
    }
}
