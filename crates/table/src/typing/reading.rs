//! What the texts of a column are to each way of reading them, and what that makes of them.

use depmeter_sample::Series;

use crate::typing::cells::{Cells, Quick};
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
