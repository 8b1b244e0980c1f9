//! Series that only climb. Any two have the same ranks, so all that they tell of each other is in their steps.

use depmeter_inference::{Prepared, RowDesign};

use crate::{Error, Frame, Sample, Series};

/// Whether the column with this index is a series that climbs or falls steadily.
pub fn climbs(frame: &Frame<'_>, column: usize) -> bool {
    let Some(own) = frame.complete(&[column]).ok().filter(|own| own.structure().are_ordered())
    else {
        return false;
    };
    Prepared::new(own.column(0), &RowDesign::new(own.structure(), own.rows())).has_trend()
}

/// The frame in which each column of numbers is replaced by its innovations: what its trend, its cycles and its own
/// past leave. Times, categories and flags stay as they are.
///
/// # Errors
///
/// Those of [`Frame::new`].
pub fn innovations<'f>(frame: &Frame<'f>) -> Result<Frame<'f>, Error> {
    let of_all_rows = RowDesign::new(frame.structure(), frame.rows());
    let replaced = |index: usize| {
        let (own, keep) = (frame.complete(&[index]).ok()?, frame.complete_rows(&[index]).ok()?);
        let design = keep.as_ref().map(|_| RowDesign::new(own.structure(), own.rows()));
        let prepared = Prepared::new(own.column(0), design.as_ref().unwrap_or(&of_all_rows));
        let mut values =
            prepared.values().and(prepared.first_innovations())?.column(0).to_floats().into_iter();
        let has = |row: usize| keep.as_ref().is_none_or(|keep| keep[row]);
        let all = (0..frame.rows())
            .map(|row| has(row).then(|| values.next()).flatten().unwrap_or(f64::NAN));
        Series::floats(own.column(0).name(), Vec::from_iter(all)).ok()
    };
    let all = frame
        .series()
        .iter()
        .enumerate()
        .map(|(index, series)| replaced(index).unwrap_or_else(|| series.clone()));
    Frame::new(all)?.structured(frame.structure().clone())
}

/// The innovations of some series, if either of the first two climbs. Any other that climbs seems to determine it.
pub(super) fn steps_of_climbers<'s>(all: &Sample<'s>) -> Option<Sample<'s>> {
    let frame = Frame::new(all.columns().map(|column| column.clone().into())).ok()?;
    let frame = frame.structured(all.structure().clone()).ok()?;
    let has_clock = all.columns().take(2).any(|column| column.is_clock());
    let has_climber = !has_clock && (0..2).any(|column| climbs(&frame, column));
    Some(innovations(has_climber.then_some(&frame)?).ok()?.filled().clone())
}
