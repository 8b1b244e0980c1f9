//! What the texts of a column are to each way of reading them, and what that makes of them.

use depmeter_sample::{Column as Values, Error, Series, TimeScale};

use crate::typing::cells::{Cells, Quick, Slots};
use crate::typing::dates;
use crate::typing::number::Value;
use crate::typing::time::DateFormat;

/// A cell, for a message.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(crate) row: usize,
    pub(crate) cell: String,
}

/// Why a column cannot be read, with a cell that shows it.
#[derive(Clone, Debug)]
pub(crate) enum Fault {
    AmbiguousNumber(Place),
    AmbiguousDate(Place),
    MixedUnits(Place, Place),
    UnknownForm(Place),
}

/// The texts of a column that are no gaps among numbers, each with its first cell.
pub(crate) struct Present<'p> {
    pub(crate) cells: &'p Cells,
    /// Places among the distinct texts.
    pub(crate) texts: Vec<usize>,
    pub(crate) counts: Vec<usize>,
}

impl Present<'_> {
    pub(crate) fn text(&self, index: usize) -> &str {
        &self.cells.texts[index]
    }

    pub(crate) fn place(&self, index: usize) -> Place {
        let first = self.cells.kept.iter().find(|kept| kept.text as usize == index);
        Place { row: first.map_or(0, |kept| kept.row as usize), cell: shortened(self.text(index)) }
    }

    /// The number of cells with any of these texts.
    pub(crate) fn count(&self, texts: impl IntoIterator<Item = usize>) -> usize {
        texts.into_iter().map(|index| self.counts[index]).sum()
    }
}

/// What one way of reading makes of a column's distinct texts.
pub(crate) struct Reading {
    /// For each distinct text. A gap or a stray cell has none.
    pub(crate) values: Vec<Option<Value>>,
    pub(crate) quick: Quick,
    /// That of the times, if the values are any.
    pub(crate) format: Option<DateFormat>,
}

impl Reading {
    /// Puts the values of the kept cells among those that were read at once.
    pub(crate) fn series(&self, name: &str, cells: Cells) -> Series<'static> {
        let offsets = self.format.and_then(|format| dates::offsets(format, &cells));
        let series = self.filled(name, cells).unwrap_or_else(|_| empty(name));
        match offsets {
            Some(offsets) => dates::with_offsets(series, &offsets),
            None => series,
        }
    }

    fn filled(&self, name: &str, cells: Cells) -> Result<Series<'static>, Error> {
        let Cells { mut slots, kept, rows, .. } = cells;
        slots.resize(rows);
        let mut present = vec![true; rows];
        for cell in &kept {
            present[cell.row as usize] = self.values[cell.text as usize].is_some();
        }
        let values = kept
            .iter()
            .filter_map(|cell| Some((cell.row as usize, self.values[cell.text as usize]?)));
        let all = || self.values.iter().flatten();
        match slots {
            Slots::Integers(mut integers) if all().all(|value| value.integer().is_some()) => {
                for (row, value) in values {
                    integers[row] = value.integer().unwrap_or_default();
                }
                let series = Series::with_gaps(Values::integers(name, integers)?, &present)?;
                Ok(match self.format {
                    Some(format) => series.into_times_in(format.scale()),
                    None => series,
                })
            }
            Slots::Integers(integers) if all().all(|value| value.whole().is_some()) => {
                let widened = |(whole, has): (i64, bool)| has.then_some(whole.into());
                let mut wide = Vec::from_iter(integers.into_iter().zip(present).map(widened));
                for (row, value) in values {
                    wide[row] = value.whole();
                }
                self.wide(name, &wide)
            }
            mut slots => {
                let mut floats = std::mem::take(slots.floats());
                for (row, value) in values {
                    floats[row] = value.float();
                }
                Series::with_gaps(Values::floats(name, floats)?, &present)
            }
        }
    }

    /// Of whole numbers past 64 bits. Times are that before 1678 and after 2262, and become microseconds.
    fn wide(&self, name: &str, values: &[Option<i128>]) -> Result<Series<'static>, Error> {
        let Some(format) = self.format else { return depmeter_names::wide_integers(name, values) };
        let microseconds = values.iter().map(|&ticks| i64::try_from(ticks? / 1000).ok());
        let scale = TimeScale { seconds: 1e-6, ..format.scale() };
        Ok(Series::integers(name, microseconds)?.into_times_in(scale))
    }
}

pub(crate) fn shortened(cell: &str) -> String {
    const SHOWN: usize = 40;
    let shown: String =
        cell.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if cell.chars().nth(SHOWN).is_some() { shown + "…" } else { shown }
}

/// What stands for a column with no rows, as in the head of a table that has only its names.
pub(crate) fn empty(name: &str) -> Series<'static> {
    Series::integers(name, [None]).expect("one row is a valid length")
}
