//! Units: the subjects, shops or countries that have several rows each.

use depmeter_measure::Series;
use depmeter_names::{ClockName, Timing, UnitName};

use super::key::Key;
use super::{Columns, is_nearly_full, numbered};

/// With a telling name, this many values that repeat make units, if all have this many rows on average. Fewer repeats change no
/// test by much.
const LEAST_NAMED: usize = 4;
const LEAST_NAMED_ROWS: f64 = 1.1;

/// With any other name it takes more. Fewer values are too often the treatments of an experiment. Pairs, such as
/// eyes, may lack a few rows.
pub(super) const LEAST_UNNAMED: usize = 20;
const LEAST_UNNAMED_ROWS: f64 = 1.8;

/// No unit has more than this share of the rows, or twice its even share. Years of schooling, under the name
/// `school`, have. But among many with a telling name one may, as the guests of a shop do.
const LARGEST_SHARE: f64 = 0.25;

/// Another name for the units agrees with this share of them.
const AGREEMENT: f64 = 0.9;

#[derive(Clone, Debug)]
pub(super) struct Unit {
    /// One, or those whose combinations are the units.
    pub(super) columns: Vec<usize>,
    pub(super) key: Key,
}

impl Unit {
    pub(super) fn new(column: usize, series: &Series<'_>) -> Self {
        Self { columns: vec![column], key: Key::new(series) }
    }

    /// The combinations of the values of some columns, if there are any.
    pub(super) fn of_all(indices: &[usize], columns: &Columns<'_>) -> Option<Self> {
        let each = indices.iter().filter_map(|&column| Some(Self::new(column, columns[column]?)));
        each.reduce(|all, next| all.combined(&next))
    }

    /// The combinations of these units and some others.
    pub(super) fn combined(&self, other: &Self) -> Self {
        let columns = [&self.columns[..], &other.columns].concat();
        Self { columns, key: self.key.crossed(&other.key) }
    }

    pub(super) fn has_many_that_repeat(&self, is_named: bool) -> bool {
        let (least, least_rows) = match is_named {
            true => (LEAST_NAMED, LEAST_NAMED_ROWS),
            false => (LEAST_UNNAMED, LEAST_UNNAMED_ROWS),
        };
        let (count, rows) = (self.key.count as f64, self.key.rows() as f64);
        let largest = rows * LARGEST_SHARE.max(2.0 / count);
        let sizes = self.key.sizes();
        let repeated = sizes.iter().filter(|&&size| size > 1).count();
        let is_even = sizes.iter().all(|&size| size as f64 <= largest);
        repeated >= least
            && least_rows * count <= rows
            && (is_even || is_named && repeated >= LEAST_UNNAMED)
    }

    /// The columns that name these units, as both `country` and `iso3` do. Numbers count only under a telling name, or
    /// if they are consecutive: a town's population is no name, though no other town has it.
    pub(super) fn labels(&self, columns: &Columns<'_>) -> Vec<usize> {
        let is_label = |(_, series): &(usize, &Series<'_>)| {
            let range = series.could_label().then(|| self.range_if_named_by(series));
            let Some([low, high]) = range.flatten() else { return false };
            let is_consecutive = AGREEMENT * (high - low + 1.0) <= self.key.count as f64;
            !series.is_whole() || is_consecutive || name(series).is_some()
        };
        numbered(columns).filter(is_label).map(|(column, _)| column).collect()
    }

    /// The least and the greatest value of a column in which nearly each unit has one value, which no other has.
    fn range_if_named_by(&self, series: &Series<'_>) -> Option<[f64; 2]> {
        let (mut values, mut is_mixed) = (vec![None; self.key.count], vec![false; self.key.count]);
        let mut spare = ((1.0 - AGREEMENT) * self.key.count as f64) as usize;
        for (row, &code) in self.key.codes.iter().enumerate() {
            let (Some(value), unit) = (series.number(row), code as usize) else { continue };
            if *values[unit].get_or_insert(value) != value && !is_mixed[unit] {
                is_mixed[unit] = true;
                spare = spare.checked_sub(1)?;
            }
        }
        let mut values = Vec::from_iter(values.into_iter().flatten());
        let named = values.len() as f64;
        values.sort_by(f64::total_cmp);
        values.dedup();
        let are_distinct = values.len() as f64 >= AGREEMENT * named;
        (are_distinct && 2 * values.len() > self.key.count)
            .then(|| [values[0], values[values.len() - 1]])
    }
}

/// The column's name, if it says that these are units.
pub(super) fn name(series: &Series<'_>) -> Option<UnitName> {
    UnitName::of(series.name()).filter(|name| series.is_categorical() || !name.may_be_amount())
}

/// Whether it holds words or whole numbers that are no times.
pub(super) fn could_be_unit(series: &Series<'_>) -> bool {
    let is_month = matches!(ClockName::of(series.name()), Some(ClockName::Part(_)));
    series.could_label() && series.clock_name().is_none() && !is_month && is_nearly_full(series)
}
