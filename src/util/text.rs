//! Turns the bytes of a text file into text.

use std::borrow::Cow;

/// Decodes as UTF-8 if valid, and otherwise as Windows-1252.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes)
        .map_or_else(|_| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::from)
}
