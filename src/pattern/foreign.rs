//! Recognises files that are not patterns, so that an error can say what they are.

use crate::Result;
use crate::util::error::refuse;

/// How many of a file's first bytes [`check_signature`] needs.
pub const SIGNATURE_BYTES: u64 = 262;

const AS_PNG: &str = "of pictures, only PNG is read";
const UNPACK: &str = "unpack it first";
const COPY_TEXT: &str = "copy the pattern's text out of it";
const AS_UTF8: &str = "save it as UTF-8";

/// Each kind of file: the offset of its signature, that signature, its name, and what to do.
const KINDS: [(usize, &[u8], &str, &str); 24] = [
    (0, b"\xff\xd8\xff", "a JPEG picture", AS_PNG),
    (0, b"GIF87a", "a GIF picture", AS_PNG),
    (0, b"GIF89a", "a GIF picture", AS_PNG),
    (8, b"WEBPVP8", "a WebP picture", AS_PNG),
    (0, b"II*\0", "a TIFF picture", AS_PNG),
    (0, b"MM\0*", "a TIFF picture", AS_PNG),
    (4, b"ftyp", "a video, or a HEIC or AVIF picture", AS_PNG),
    (0, b"%PDF-", "a PDF document", COPY_TEXT),
    (0, b"{\\rtf", "an RTF document", COPY_TEXT),
    (0, b"\xd0\xcf\x11\xe0", "a Microsoft Office document", COPY_TEXT),
    (0, b"\x93NUMPY", "a NumPy array", "write it with numpy.savetxt, or give it to Python's World"),
    (0, b"7z\xbc\xaf", "a 7z archive", UNPACK),
    (0, b"Rar!\x1a", "a RAR archive", UNPACK),
    (257, b"ustar", "a tar archive", UNPACK),
    (4, b"1AY&SY", "packed with bzip2", UNPACK),
    (0, b"\xfd7zXZ", "packed with xz", UNPACK),
    (0, b"\x28\xb5\x2f\xfd", "packed with zstd", UNPACK),
    // These are read by themselves, and so come here only from within gzip or a zip archive.
    (0, b"PK\x03\x04", "a zip archive within another packed file", UNPACK),
    (0, b"\x1f\x8b", "packed with gzip twice", UNPACK),
    (0, b"\x89PNG", "a gzipped PNG", UNPACK),
    (0, b"\x89TLIFE", "a .tlife file, which opens only by itself", UNPACK),
    (0, b"\x7fELF", "a program", "give a pattern file"),
    (0, b"\xff\xfe\0\0", "in UTF-32", AS_UTF8),
    (0, b"\0\0\xfe\xff", "in UTF-32", AS_UTF8),
];

/// Refuses a file whose first bytes show that it is of another kind.
pub fn check_signature(start: &[u8]) -> Result<()> {
    for (offset, signature, kind, remedy) in KINDS {
        if start.get(offset..).is_some_and(|rest| rest.starts_with(signature)) {
            refuse!("it is {kind}; {remedy}");
        }
    }
    // BMP's signature is two letters, with which text may begin too.
    if start.starts_with(b"BM") && start.get(6..10) == Some(&[0; 4]) {
        refuse!("it is a BMP picture; {AS_PNG}");
    }
    Ok(())
}

/// Whether the start of a file has too many control characters to be text. A tenth of random bytes
/// are such.
pub fn is_binary(view: &[u8]) -> bool {
    const ESCAPE: u8 = 0x1b;
    // Some programs pad a file with zeros.
    let Some(last) = view.iter().rposition(|&byte| byte != 0) else { return !view.is_empty() };
    let start = &view[..=last.min(4096)];
    let is_control =
        |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace() && **byte != ESCAPE;
    start.iter().filter(is_control).count() > (start.len() / 20).max(4)
}
