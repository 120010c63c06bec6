//! Recognises files that are not patterns, so that an error can say what they are.

use crate::Result;
use crate::util::error::refuse;

/// How many of a file's first bytes [`check_signature`] needs. The furthest signature is tar's.
pub const SIGNATURE_BYTES: u64 = 262;

const AS_PNG: &str = "of pictures, only PNG is read";
const UNPACK: &str = "unpack it first";
const COPY_TEXT: &str = "copy the pattern's text out of it";
const AS_UTF8: &str = "save it as UTF-8";

/// A kind of file, which is known by some bytes at a fixed offset.
struct ForeignKind {
    offset: usize,
    signature: &'static [u8],
    /// What follows "it is" in a message.
    name: &'static str,
    remedy: &'static str,
}

const fn kind(
    offset: usize,
    signature: &'static [u8],
    name: &'static str,
    remedy: &'static str,
) -> ForeignKind {
    ForeignKind { offset, signature, name, remedy }
}

const KINDS: [ForeignKind; 24] = [
    kind(0, b"\xff\xd8\xff", "a JPEG picture", AS_PNG),
    kind(0, b"GIF87a", "a GIF picture", AS_PNG),
    kind(0, b"GIF89a", "a GIF picture", AS_PNG),
    kind(8, b"WEBPVP8", "a WebP picture", AS_PNG),
    kind(0, b"II*\0", "a TIFF picture", AS_PNG),
    kind(0, b"MM\0*", "a TIFF picture", AS_PNG),
    kind(4, b"ftyp", "a video, or a HEIC or AVIF picture", AS_PNG),
    kind(0, b"%PDF-", "a PDF document", COPY_TEXT),
    kind(0, b"{\\rtf", "an RTF document", COPY_TEXT),
    kind(0, b"\xd0\xcf\x11\xe0", "a Microsoft Office document", COPY_TEXT),
    kind(
        0,
        b"\x93NUMPY",
        "a NumPy array",
        "write it with numpy.savetxt, or give it to Python's World",
    ),
    kind(0, b"7z\xbc\xaf", "a 7z archive", UNPACK),
    kind(0, b"Rar!\x1a", "a RAR archive", UNPACK),
    kind(257, b"ustar", "a tar archive", UNPACK),
    kind(4, b"1AY&SY", "packed with bzip2", UNPACK),
    kind(0, b"\xfd7zXZ", "packed with xz", UNPACK),
    kind(0, b"\x28\xb5\x2f\xfd", "packed with zstd", UNPACK),
    // These are read by themselves, and so come here only from within gzip or a zip archive.
    kind(0, b"PK\x03\x04", "a zip archive within another packed file", UNPACK),
    kind(0, b"\x1f\x8b", "packed with gzip twice", UNPACK),
    kind(0, b"\x89PNG", "a gzipped PNG", UNPACK),
    kind(0, b"\x89TLIFE", "a .tlife file, which opens only by itself", UNPACK),
    kind(0, b"\x7fELF", "a program", "give a pattern file"),
    kind(0, b"\xff\xfe\0\0", "in UTF-32", AS_UTF8),
    kind(0, b"\0\0\xfe\xff", "in UTF-32", AS_UTF8),
];

/// Refuses a file whose first bytes show that it is of another kind.
pub fn check_signature(start: &[u8]) -> Result<()> {
    for ForeignKind { offset, signature, name, remedy } in KINDS {
        if start.get(offset..).is_some_and(|rest| rest.starts_with(signature)) {
            refuse!("it is {name}; {remedy}");
        }
    }
    // BMP's signature is two letters, with which text may begin too.
    if start.starts_with(b"BM") && start.get(6..10) == Some(&[0; 4]) {
        refuse!("it is a BMP picture; {AS_PNG}");
    }
    Ok(())
}

/// Whether the start of a file has too many control characters to be text. The limit is one byte in
/// twenty, and a tenth of random bytes are such characters.
pub fn is_binary(view: &[u8]) -> bool {
    const ESCAPE: u8 = 0x1b;
    const SAMPLE_BYTES: usize = 4096;
    const ALWAYS_ALLOWED: usize = 4;
    // Some programs pad a file with zeros.
    let Some(last) = view.iter().rposition(|&byte| byte != 0) else { return !view.is_empty() };
    let start = &view[..=last.min(SAMPLE_BYTES)];
    let is_control =
        |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace() && **byte != ESCAPE;
    start.iter().filter(is_control).count() > (start.len() / 20).max(ALWAYS_ALLOWED)
}
