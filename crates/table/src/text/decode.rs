//! From bytes to text, a block at a time.

use std::io::{ErrorKind, Read};

use chardetng::EncodingDetector;
use encoding_rs::{Decoder, Encoding, UTF_8};

use crate::Error;

/// The bytes asked for at a time. A block stays in the cache while it is split.
pub(crate) const BLOCK: usize = 1 << 17;

/// To the detector, this domain says that Western European is the likeliest legacy encoding.
const WESTERN: &[u8] = b"fr";

pub(crate) struct Text<R> {
    input: R,
    bytes: Vec<u8>,
    /// Absent while all bytes have been ASCII, which every encoding reads alike.
    decoder: Option<Decoder>,
    is_named: bool,
    pub(crate) bytes_read: u64,
    /// Whether some bytes were no text in the encoding.
    pub(crate) is_damaged: bool,
    pub(crate) has_ended: bool,
}

impl<R: Read> Text<R> {
    pub(crate) fn new(input: R, encoding: Option<&str>) -> Result<Self, Error> {
        let named = |name: &str| {
            let encoding = Encoding::for_label(name.as_bytes())
                .or_else(|| Encoding::for_label(name.replace(['-', '_'], "").as_bytes()));
            encoding.ok_or_else(|| Error::unreadable("input")(format!("`{name}` is no encoding")))
        };
        let decoder = encoding.map(named).transpose()?.map(Encoding::new_decoder);
        Ok(Self {
            input,
            bytes: vec![0; BLOCK],
            is_named: decoder.is_some(),
            decoder,
            bytes_read: 0,
            is_damaged: false,
            has_ended: false,
        })
    }

    pub(crate) fn encoding(&self) -> &'static Encoding {
        self.decoder.as_ref().map_or(UTF_8, Decoder::encoding)
    }

    /// A legacy encoding that nobody has named. The bytes seldom show which of them is right.
    pub(crate) fn guessed_encoding(&self) -> Option<&'static str> {
        let is_unicode = self.encoding().output_encoding() == UTF_8;
        (!self.is_named && !is_unicode).then(|| self.encoding().name())
    }

    /// Adds a whole block to `text`, or if it is not to `wait` whatever has arrived.
    pub(crate) fn read(&mut self, text: &mut String, wait: bool) -> Result<(), Error> {
        let mut length = 0;
        while !self.has_ended && length < BLOCK && (wait || length == 0) {
            match self.input.read(&mut self.bytes[length..]) {
                Ok(0) => self.has_ended = true,
                Ok(more) => length += more,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Error::unreadable("input")(error)),
            }
        }
        self.bytes_read += length as u64;
        let bytes = &self.bytes[..length];
        if self.decoder.is_none() && !bytes.is_ascii() {
            let mut detector = EncodingDetector::new();
            detector.feed(bytes, self.has_ended);
            self.decoder = Some(detector.guess(Some(WESTERN), true).new_decoder());
        }
        match &mut self.decoder {
            Some(decoder) => {
                text.reserve(decoder.max_utf8_buffer_length(length).unwrap_or(0));
                self.is_damaged |= decoder.decode_to_string(bytes, text, self.has_ended).2;
            }
            None => text.push_str(str::from_utf8(bytes).unwrap_or_default()),
        }
        Ok(())
    }
}
