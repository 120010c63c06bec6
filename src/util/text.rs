//! Turns the bytes of a pattern or a rule file into text.

use std::io::{self, Read};

/// What [`tidy`] replaces, and with what: line ends, and the invisible characters that web pages and
/// old programs leave in text. Where several match, the first is used.
const REPLACEMENTS: [(&str, &str); 15] = [
    ("\r\r\n", "\n"),
    ("\r\0\n", "\n"),
    ("\r\n", "\n"),
    ("\r", "\n"),
    ("\u{85}", "\n"),
    ("\u{2028}", "\n"),
    ("\u{a0}", " "),
    ("\u{202f}", " "),
    ("\u{2212}", "-"),
    ("\u{ad}", ""),
    ("\u{200b}", ""),
    ("\u{feff}", ""),
    // DOS's end of file.
    ("\x1a", ""),
    // A lone zero pads a character. A run of zeros is damage, and stays for a reader to refuse.
    ("\0\0", "\0\0"),
    ("\0", ""),
];

/// The no-break space as one byte. UTF-8 never has this byte after an ASCII one.
const NO_BREAK_SPACE: u8 = 0xa0;

/// Reads bytes as UTF-8, or in the encoding that their byte-order mark names. Bytes that are not
/// valid UTF-8 are passed on.
#[cfg(not(target_family = "wasm"))]
pub fn decode(bytes: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

#[cfg(target_family = "wasm")]
pub use super::small_decoder::decode;

/// A whole file's text, decoded and tidied.
pub fn read_to_string(bytes: impl Read) -> io::Result<String> {
    let mut text = Vec::new();
    decode(bytes).read_to_end(&mut text)?;
    tidy(&mut text, 0);
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// Whether text that ends with this byte may end in the middle of something that [`tidy`] replaces.
pub fn may_be_unfinished(last: u8) -> bool {
    matches!(last, b'\r' | 0) || !last.is_ascii()
}

/// From `start` on, makes every line end `\n`, and removes invisible characters.
pub fn tidy(text: &mut Vec<u8>, start: usize) {
    // The first byte of each of the replacements, and the one-byte no-break space.
    let may_need_replacing =
        |byte: u8| matches!(byte, 0 | b'\r' | 0x1a | NO_BREAK_SPACE | 0xc2 | 0xe2 | 0xef);
    // Most text needs nothing done. `fold` finds that with vector instructions, where `any` cannot.
    if !text[start..].iter().fold(false, |found, &byte| found | may_need_replacing(byte)) {
        return;
    }
    let raw = text.split_off(start);
    let mut rest = &raw[..];
    while let Some(at) = rest.iter().position(|&byte| may_need_replacing(byte)) {
        text.extend(&rest[..at]);
        rest = &rest[at..];
        let found = REPLACEMENTS.iter().find(|(from, _)| rest.starts_with(from.as_bytes()));
        let (length, replacement) = match found {
            Some((from, to)) => (from.len(), to.as_bytes()),
            None if rest[0] == NO_BREAK_SPACE && text.last().is_none_or(u8::is_ascii) => {
                (1, &b" "[..])
            }
            None => (1, &rest[..1]),
        };
        text.extend(replacement);
        rest = &rest[length..];
    }
    text.extend(rest);
}
