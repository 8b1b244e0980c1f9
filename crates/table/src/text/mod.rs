//! Tables as text: from bytes to rows of cells, in blocks or as a stream.

pub(crate) mod decode;
pub(crate) mod delimited;
pub(crate) mod json;
pub(crate) mod legibility;
pub(crate) mod line_reader;
pub(crate) mod split;
mod standard_json;
pub(crate) mod stream;
