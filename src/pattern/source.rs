//! Where a pattern's bytes come from, so that they can be read more than once.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::text::Text;
use super::{apgcode, gzip, library};
use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};

/// A pattern's bytes, and its name in messages.
#[derive(Clone, Debug)]
pub struct Source {
    label: String,
    bytes: Bytes,
}

#[derive(Clone, Debug)]
enum Bytes {
    File(Arc<Mutex<File>>),
    Memory(Arc<[u8]>),
}

impl Source {
    /// What PATTERN means on the command line: a file, `-`, a built-in pattern or an apgcode.
    pub fn named(name: &Path) -> Result<Self> {
        let text = name.to_string_lossy();
        if text == "-" {
            return Self::spooled("standard input", io::stdin());
        }
        let missing = name.symlink_metadata().is_err();
        if let Some(source) = Self::built_in(&text).filter(|_| missing || name.is_dir()) {
            return Ok(source);
        }
        if missing && !text.contains(std::path::is_separator) {
            let unknown = format!("{} is no file and no built-in pattern", format::quoted(&text));
            match library::nearest(&text) {
                Some(name) => refuse!("{unknown}; did you mean {name}?"),
                None => refuse!(ListPatterns => "{unknown}"),
            }
        }
        Self::file(name)
    }

    /// A built-in pattern or an apgcode.
    pub fn built_in(name: &str) -> Option<Self> {
        let entry =
            library::find(name).map(|entry| Self::memory(entry.name, entry.text().as_bytes()));
        entry.or_else(|| {
            apgcode::is_apgcode(name).then(|| Self::memory("the apgcode", name.as_bytes()))
        })
    }

    pub fn file(path: &Path) -> Result<Self> {
        let label = format::path(path);
        let file = File::open(path).or_else(|error| refuse!("cannot read {label}: {error}"))?;
        match file.metadata()?.file_type() {
            kind if kind.is_file() => Ok(Self { label, bytes: Bytes::File(Arc::new(file.into())) }),
            kind if kind.is_dir() => refuse!("{label} is a folder; give a pattern file"),
            _ => Self::spooled(&label, file),
        }
    }

    pub fn memory(label: &str, bytes: &[u8]) -> Self {
        Self { label: label.into(), bytes: Bytes::Memory(bytes.into()) }
    }

    /// Copies a pipe's contents to a temporary file.
    fn spooled(label: &str, pipe: impl Read) -> Result<Self> {
        let spool = || {
            let mut pipe = BufReader::new(pipe);
            if pipe.fill_buf()?.starts_with(&[0; 4]) {
                refuse!("{label} is not text");
            }
            let mut file = tempfile::tempfile()?;
            io::copy(&mut pipe, &mut file)?;
            Ok(Self { label: label.into(), bytes: Bytes::File(Arc::new(file.into())) })
        };
        spool().map_err(|error: Error| {
            error.while_doing(format!("keeping {label} in a temporary file"))
        })
    }

    /// Calls `read` on the decoded text from its start, and adds the source's name to its errors.
    pub(super) fn scan<T>(&self, read: impl FnOnce(&mut Text) -> Result<T>) -> Result<T> {
        self.with_bytes(|bytes| read(&mut decode(bytes)?))
    }

    /// The same, for the raw bytes.
    pub(super) fn with_bytes<T>(&self, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        let scan = || match &self.bytes {
            Bytes::Memory(bytes) => read(&mut &bytes[..]),
            Bytes::File(file) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.rewind()?;
                read(&mut *file)
            }
        };
        scan().map_err(|error| self.add_context(error))
    }

    pub(super) fn add_context(&self, error: Error) -> Error {
        use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
        let label = &self.label;
        match error {
            _ if error.is_user_error() => error.map_text(|cause| format!("{label}: {cause}")),
            Error::Io { source, .. }
                if matches!(source.kind(), InvalidData | InvalidInput | UnexpectedEof) =>
            {
                Error::Input(format!("{label}: the gzip data is damaged or cut short ({source})"))
            }
            other => other.while_doing(format!("reading {label}")),
        }
    }
}

/// Decodes gzip and UTF-16, each detected from the first bytes.
fn decode<'a>(raw: impl Read + 'a) -> Result<Text<'a>> {
    let (mut start, mut reader) = peek(Box::new(raw))?;
    let counter = start.starts_with(&gzip::MAGIC).then(gzip::ByteCounter::default);
    if let Some(counter) = &counter {
        (start, reader) = peek(Box::new(counter.unpack(reader)))?;
    }
    let wide = match start[..] {
        [0xff, 0xfe, 0, 0] | [0, 0, 0xfe, 0xff] => {
            refuse!("UTF-32 is not supported; save it as UTF-8")
        }
        [b'P', b'K', 3, 4] => {
            refuse!("zip archives are not supported; unpack it and open a file in it")
        }
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0] => Some(encoding_rs::UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255] => Some(encoding_rs::UTF_16BE),
        _ => None,
    };
    if wide.is_some() {
        reader =
            Box::new(encoding_rs_io::DecodeReaderBytesBuilder::new().encoding(wide).build(reader));
    }
    Ok(Text::new(reader, counter))
}

/// A reader's first four bytes, and a reader that still starts with them.
fn peek<'a>(mut reader: Box<dyn Read + 'a>) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut start = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(io::Cursor::new(start).chain(reader))))
}
