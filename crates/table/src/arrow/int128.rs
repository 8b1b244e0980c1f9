//! Polars writes integers of 128 bits, which Arrow's format lacks. The decoders refuse a whole file for one such column.
//! So its type is rewritten, in the encoded schema, as 16 plain bytes, which are stored in the same way.

use arrow_ipc::{Field, Int, Type};
use arrow_schema::Schema;

use super::extension::as_int128;

/// The marker and the length before a message. Older writers leave out the marker.
const CONTINUATION: [u8; 4] = [0xff; 4];
const LENGTH_BYTES: usize = 4;

/// A Feather file ends with its footer, the length of that, and its signature.
const TRAILER_BYTES: usize = 10;

/// The columns that were rewritten.
#[derive(Default)]
pub(super) struct Rewritten(Vec<Column>);

struct Column {
    place: usize,
    is_signed: bool,
}

/// One byte of the encoded schema, and its new value.
struct Edit {
    place: usize,
    byte: u8,
}

impl Rewritten {
    /// Rewrites the schema with which an Arrow stream begins.
    pub(super) fn in_stream(bytes: &mut [u8]) -> Option<Self> {
        let marker = if bytes.starts_with(&CONTINUATION) { CONTINUATION.len() } else { 0 };
        let message = bytes.get_mut(marker + LENGTH_BYTES..)?;
        Self::new(message, |message| arrow_ipc::root_as_message(message).ok()?.header_as_schema())
    }

    /// Rewrites the schema in the footer of a Feather file.
    pub(super) fn in_file(bytes: &mut [u8]) -> Option<Self> {
        let (content, trailer) = bytes.split_last_chunk_mut::<TRAILER_BYTES>()?;
        let length = arrow_ipc::reader::read_footer_length(*trailer).ok()?;
        let start = content.len().checked_sub(length)?;
        Self::new(&mut content[start..], |footer| arrow_ipc::root_as_footer(footer).ok()?.schema())
    }

    fn new(bytes: &mut [u8], schema: fn(&[u8]) -> Option<arrow_ipc::Schema<'_>>) -> Option<Self> {
        let (mut columns, mut edits) = (Vec::new(), Vec::new());
        for (place, field) in schema(bytes)?.fields()?.iter().enumerate() {
            if let Some(integer) = retype(field, &mut edits) {
                columns.push(Column { place, is_signed: integer.is_signed() });
            }
        }
        for Edit { place, byte } in edits {
            bytes[place] = byte;
        }
        Some(Self(columns))
    }

    /// The decoded schema, in which those columns are marked as whole numbers again.
    pub(super) fn marked(&self, schema: &Schema) -> Schema {
        let mut fields = schema.fields().to_vec();
        for &Column { place, is_signed } in &self.0 {
            fields[place] = as_int128(&fields[place], is_signed).into();
        }
        Schema::new_with_metadata(fields, schema.metadata().clone())
    }
}

/// Adds the edits for a field and its children, and gives its own type if that has 128 bits. An integer's width in bits
/// stands where a fixed-size binary has its width in bytes.
fn retype<'f>(field: Field<'f>, edits: &mut Vec<Edit>) -> Option<Int<'f>> {
    for child in field.children().into_iter().flatten() {
        retype(child, edits);
    }
    let integer = field.type_as_int().filter(|integer| integer.bitWidth() == 128)?;
    let kind = field._tab.loc() + usize::from(field._tab.vtable().get(Field::VT_TYPE_TYPE));
    let width = integer._tab.loc() + usize::from(integer._tab.vtable().get(Int::VT_BITWIDTH));
    edits.push(Edit { place: kind, byte: Type::FixedSizeBinary.0 });
    edits.push(Edit { place: width, byte: 16 });
    Some(integer)
}
