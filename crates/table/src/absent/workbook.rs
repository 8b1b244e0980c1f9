//! The answer to workbooks in a build without the feature `excel`.

use crate::source::Stored;
use crate::{Error, Reader, Table};

pub(crate) fn read(_: &Reader, _: &Stored) -> Result<Table<'static>, Error> {
    Err(Error::Foreign {
        format: "Excel or OpenDocument",
        mend: "turn on the Cargo feature `excel`",
    })
}
