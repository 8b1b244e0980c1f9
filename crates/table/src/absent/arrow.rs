//! The answer to Parquet and Feather files in a build without the feature `arrow`.

use indexmap::IndexSet;

use crate::folder::Key;
use crate::source::{Format, Stored};
use crate::{Error, Reader, Table};

const ABSENT: Error =
    Error::Foreign { format: "Parquet or Arrow", mend: "turn on the Cargo feature `arrow`" };

/// None can be opened.
pub(crate) enum Part {}

impl Part {
    pub(crate) fn open(_: Stored, _: Format, _: Vec<Key>) -> Result<Self, Error> {
        Err(ABSENT)
    }

    pub(crate) fn names(&self) -> &IndexSet<String> {
        match *self {}
    }
}

pub(crate) fn read(_: &Reader, _: &[Part], _: String) -> Result<Table<'static>, Error> {
    Err(ABSENT)
}
