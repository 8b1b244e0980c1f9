//! Does x depend on y, once given columns are accounted for?
//!
//! 1. [`columns`] puts each column on a smooth scale near to normal.
//! 2. [`model`] fits both tested columns on terms of the given ones, ranks the residuals, and takes
//!    the given columns out of their features too.
//! 3. [`products`] tests whether the products of those features have the mean 0.
//! 4. [`detail`] scores them as a pair is scored.

mod columns;
mod detail;
mod fit;
mod model;
mod products;

use depmeter_measure::related::{Fitted, Verdict};
use depmeter_measure::{Error, Null, Sample, Structure, Test};

use super::MIN_ROWS;
use columns::{Known, Tested};
use model::{Means, Remainders};

/// The most given columns.
const MAX_GIVEN: u64 = 10;

/// Each given column needs so many rows.
const ROWS_A_COLUMN: usize = 5;

/// The most categories of a tested column that are told apart, against numbers and against
/// categories. Each needs some rows.
const CATEGORIES: [usize; 2] = [24, 8];

pub(super) fn test(x: &Sample<'_>, y: &Sample<'_>, given: &Sample<'_>) -> Result<Test, Error> {
    Error::check_limit("given columns", MAX_GIVEN, given.width() as u64, "give fewer")?;
    let pair = x.require_one_column()?.join(y.require_one_column()?)?;
    pair.require_variation(MIN_ROWS + ROWS_A_COLUMN * given.width())?;

    // The same data give the same result, however the rows and the columns stand.
    let (pair, given) = (pair.with_canonical_columns(), given.with_canonical_columns());
    let is_swapped = !std::ptr::eq(pair.column(0).ranking(), x.column(0).ranking());
    let all = pair.join(&given)?;
    let order = if *all.structure() == Structure::Independent {
        all.canonical_rows()
    } else {
        (0..all.rows() as u32).collect()
    };
    let [pair, given] = all.changed(|_, column| Some(column.gathered(&order, true))).split_at(2)?;

    let (rows, mut known) = (pair.rows(), Known::new(&given)?);
    let categories = match pair.columns().all(|column| column.is_categorical()) {
        true => (rows / 5).isqrt().clamp(2, CATEGORIES[1]),
        false => (rows / 10).clamp(2, CATEGORIES[0]),
    };
    let mut remainders = model::remainders(
        [0, 1].map(|side| Tested::new(pair.column(side), side, categories)),
        &mut known,
    );
    if let Some(side) =
        remainders.sides.iter().position(|side| side.is_determined || side.features.is_empty())
    {
        return Err(Error::Determined { column: pair.column(side).name().to_owned() });
    }
    let moderators = known.moderators();
    let p_value = products::p_value(&remainders, &moderators);
    let verdict = verdict(&pair, &remainders, &known, all.structure());
    remainders.sides.rotate_left(usize::from(is_swapped));
    let has_categories = pair.columns().any(|column| column.is_categorical());
    Ok(Test::new(
        detail::describe(&remainders, &moderators, has_categories, p_value),
        p_value,
        rows,
        Null::Formula,
    )
    .allowing(verdict))
}

/// What rows that are not independent say of the remainders.
fn verdict(
    pair: &Sample<'_>,
    remainders: &Remainders,
    known: &Known<'_>,
    structure: &Structure,
) -> Option<Verdict> {
    if *structure == Structure::Independent {
        return None;
    }
    let Means { targets, fitted } = &remainders.means;
    let features = known.first_features();
    let fit = Fitted {
        columns: [pair.column(0), pair.column(1)],
        values: [&targets[0], &targets[1]],
        remainders: remainders.sides.each_ref().map(|side| &side.features[..]),
        given: &Vec::from_iter(fitted.iter().chain(&features).map(Vec::as_slice)),
    };
    fit.verdict(structure)
}
