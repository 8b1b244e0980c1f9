//! Arrow's own files: Feather, and the stream format.

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, SchemaRef};

use super::int128::Rewritten;
use crate::limits::MAX_BYTES;
use crate::source::{Format, Stored};

pub(super) fn read(
    stored: &Stored,
    format: Format,
) -> Result<(SchemaRef, Vec<RecordBatch>), ArrowError> {
    let (reader, rewritten) = match open(stored, format) {
        Ok(reader) => (reader, Rewritten::default()),
        Err(error) => {
            let mut bytes = stored.bytes()?;
            let rewritten = match format {
                Format::Feather => Rewritten::in_file(&mut bytes),
                _ => Rewritten::in_stream(&mut bytes),
            };
            let rewritten = rewritten.ok_or(error)?;
            (open(&Stored::Memory(bytes.into()), format)?, rewritten)
        }
    };
    let schema = rewritten.marked(&reader.schema()).into();
    let (mut batches, mut bytes) = (Vec::new(), 0);
    for batch in reader {
        let batch = batch?;
        for column in batch.columns() {
            bytes += column.to_data().get_slice_memory_size()? as u64;
        }
        if bytes > MAX_BYTES {
            let cause = format!("it unpacks to more than {MAX_BYTES} bytes, which is the limit");
            return Err(ArrowError::MemoryError(cause));
        }
        batches.push(batch);
    }
    Ok((schema, batches))
}

fn open(stored: &Stored, format: Format) -> Result<Box<dyn RecordBatchReader>, ArrowError> {
    Ok(match format {
        Format::Feather => Box::new(FileReader::try_new(stored.open()?, None)?),
        _ => Box::new(StreamReader::try_new(stored.open()?, None)?),
    })
}
