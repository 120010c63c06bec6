//! Where a pattern's bytes come from, so that they can be read more than once.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::allowance::Allowance;
use super::archive::{self, Archive};
use super::soup::NamedSoup;
use super::text::TextReader;
use super::{EmbeddedRule, apgcode, foreign, gzip, library};
use crate::rule::{Rule, RuleFinder, RuleSource};
use crate::util::error::refuse;
use crate::util::files::{self, File, TemporaryFile};
use crate::util::{format, text};
use crate::{Error, Result};

/// A pattern's bytes, and its name in messages.
#[derive(Clone, Debug)]
pub struct Source {
    /// Its name in messages.
    label: String,
    bytes: Bytes,
    /// The file, beside which its rule may be.
    path: Option<PathBuf>,
    /// If it is an archive, the member that was asked for.
    member: Option<String>,
    /// The rule files in each folder of the archive that it came from, the nearest folder first.
    rules: Arc<[Vec<RuleSource>]>,
    /// Where it starts among the bytes, if it is a part of an autosave.
    offset: u64,
    /// The most memory that its cells may take in an unbounded world, if not all that is free.
    memory_limit: Option<u64>,
    /// A soup has no bytes until its rule is known.
    soup: Option<Arc<NamedSoup>>,
}

/// Bytes that can be read in any order.
pub trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

#[derive(Clone, Debug)]
enum Bytes {
    File(Arc<Mutex<File>>),
    /// What came from a pipe or out of an archive.
    Temporary(Arc<Mutex<TemporaryFile>>),
    Memory(Arc<[u8]>),
}

impl Source {
    fn new(label: &str, bytes: Bytes) -> Self {
        Self {
            label: label.into(),
            bytes,
            path: None,
            member: None,
            rules: Arc::default(),
            offset: 0,
            memory_limit: None,
            soup: None,
        }
    }

    /// Refuses cells that would take more than so many bytes in an unbounded world.
    pub fn with_memory_limit(self, bytes: u64) -> Self {
        Self { memory_limit: Some(bytes), ..self }
    }

    pub(super) fn allowance(&self) -> Allowance {
        Allowance::new(self.memory_limit)
    }

    /// The source without its first so many bytes.
    pub(super) fn after(&self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes, ..self.clone() }
    }

    /// Whether it starts within an autosave.
    pub(super) fn is_a_part(&self) -> bool {
        self.offset > 0
    }

    /// What the name of a pattern means on the command line: a file, `-`, a built-in pattern, an apgcode or a soup.
    pub fn named(name: &Path) -> Result<Self> {
        let text = name.to_string_lossy();
        if text == "-" {
            return Self::spooled("standard input", io::stdin());
        }
        let missing = name.symlink_metadata().is_err();
        // A file comes before a built-in pattern of its name, and a folder does not.
        if let Some(source) = Self::built_in(&text).filter(|_| missing || name.is_dir()) {
            return source;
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

    /// A built-in pattern, an apgcode or a soup. `None` if the name is none of those.
    pub fn built_in(name: &str) -> Option<Result<Self>> {
        if let Some(entry) = library::find(name) {
            return Some(Ok(Self::memory(entry.name, entry.text().as_bytes())));
        }
        if apgcode::is_apgcode(name) {
            return Some(Ok(Self::memory("the apgcode", name.as_bytes())));
        }
        if apgcode::growth_period(name).is_some() {
            return Some(Err(Error::Input(format!(
                "{} names how something grows, and has no cells; open one of its sample soups",
                format::quoted(name)
            ))));
        }
        let of_soup = |soup| Self { soup: Some(Arc::new(soup)), ..Self::memory("the soup", &[]) };
        NamedSoup::parse(name).map(|soup| soup.map(of_soup))
    }

    /// A soup's cells under a rule. Any other source stays as it is.
    pub(super) fn under(self, rule: Rule) -> Result<Self> {
        let Some(soup) = &self.soup else { return Ok(self) };
        Ok(Self { bytes: Bytes::Memory(soup.text(rule)?.as_bytes().into()), ..self })
    }

    /// A file, or a member of an archive, which is named as if the archive were a folder.
    pub fn file(path: &Path) -> Result<Self> {
        if let Some(member) = Self::archive_member(path)? {
            return Ok(member);
        }
        let label = format::path(path);
        let file = File::open(path).or_else(|error| refuse!("cannot read {label}: {error}"))?;
        match file.metadata()?.file_type() {
            kind if kind.is_file() => Ok(Self {
                path: Some(path.into()),
                ..Self::new(&label, Bytes::File(Arc::new(file.into())))
            }),
            kind if kind.is_dir() => refuse!("{label} is a folder; give a pattern file"),
            _ => Self::spooled(&label, file),
        }
    }

    /// The member that a path such as `ships.zip/small/glider.rle` names. `None` if the path leads
    /// through no archive.
    fn archive_member(path: &Path) -> Result<Option<Self>> {
        let Some(archive) = path.ancestors().skip(1).find(|ancestor| ancestor.is_file()) else {
            return Ok(None);
        };
        let source = Self::file(archive)?;
        if !source.is_archive()? {
            return Ok(None);
        }
        let parts = path.iter().skip(archive.iter().count()).map(|part| part.to_string_lossy());
        Ok(Some(Self { member: Some(Vec::from_iter(parts).join("/")), ..source }))
    }

    pub fn memory(label: &str, bytes: &[u8]) -> Self {
        Self::new(label, Bytes::Memory(bytes.into()))
    }

    /// Copies a pipe's contents to a temporary file.
    fn spooled(label: &str, pipe: impl Read) -> Result<Self> {
        let spool = || {
            let mut pipe = BufReader::new(pipe);
            // A device such as /dev/zero would never end.
            if pipe.fill_buf()?.starts_with(&[0; 4]) {
                refuse!("{label} is not text");
            }
            let mut file = files::temporary_file();
            io::copy(&mut pipe, &mut file)?;
            Ok(Self::new(label, Bytes::Temporary(Arc::new(file.into()))))
        };
        spool().map_err(|error: Error| {
            error.while_doing(format!("keeping {label} in a temporary file"))
        })
    }

    pub(super) fn starts_with(&self, magic: &[u8]) -> Result<bool> {
        let mut start = Vec::new();
        self.with_bytes(|bytes| Ok(bytes.take(magic.len() as u64).read_to_end(&mut start)?))?;
        Ok(start == magic)
    }

    fn is_archive(&self) -> Result<bool> {
        for magic in archive::MAGICS {
            if self.starts_with(magic)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether it was given as bytes, as a visitor's pattern is, and not as a file.
    pub(super) fn is_in_memory(&self) -> bool {
        self.path.is_none() && matches!(self.bytes, Bytes::Memory(_))
    }

    /// The patterns that the user must choose among, if it is an archive of several.
    pub fn choices(&self) -> Result<Vec<String>> {
        if self.member.is_some() || !self.is_archive()? {
            return Ok(Vec::new());
        }
        let patterns = self.with_bytes(|bytes| Ok(Archive::new(bytes)?.patterns()))?;
        Ok(if patterns.len() > 1 { patterns } else { Vec::new() })
    }

    /// Chooses one of an archive's [`Source::choices`].
    pub fn with_member(self, member: Option<String>) -> Self {
        Self { member, ..self }
    }

    /// Its pattern, if it is an archive, and otherwise itself.
    pub(super) fn unpacked(self) -> Result<Self> {
        if !self.is_archive()? {
            return Ok(self);
        }
        self.with_bytes(|bytes| {
            let mut archive = Archive::new(bytes)?;
            let name = archive.choose(self.member.as_deref(), &self.label)?;
            let in_archive = |name: &str| format!("{}/{}", self.label, format::printable(name));
            let rules = archive.rules_for(&name, in_archive)?.into();
            let bytes = Bytes::Temporary(Arc::new(archive.unpack(&name)?.into()));
            Ok(Self {
                path: self.path.clone(),
                rules,
                memory_limit: self.memory_limit,
                ..Self::new(&in_archive(&name), bytes)
            })
        })
    }

    /// Adds its own places to a finder's: its folder, its archive, and any rule in its text.
    pub(super) fn finder(
        &self,
        mut finder: RuleFinder,
        embedded: Option<&EmbeddedRule>,
    ) -> RuleFinder {
        if let Some(path) = &self.path {
            finder = finder.beside(path);
        }
        // Each place goes before those that were added earlier.
        for folder in self.rules.iter().rev() {
            finder = finder.with_sources(folder.clone());
        }
        if let Some(EmbeddedRule { text, first_line }) = embedded {
            finder = finder.with_sources(vec![RuleSource::of_text(text, &self.label, *first_line)]);
        }
        finder
    }

    /// Calls `read` on the decoded text from its start, and adds the source's name to its errors.
    pub(super) fn scan<T>(&self, read: impl FnOnce(&mut TextReader) -> Result<T>) -> Result<T> {
        self.with_bytes(|bytes| read(&mut text_of(bytes)?))
    }

    /// Calls `read` on the raw bytes from their start, and adds the source's name to its errors.
    pub(super) fn with_bytes<T>(
        &self,
        read: impl FnOnce(&mut dyn Seekable) -> Result<T>,
    ) -> Result<T> {
        let read_from_offset = |bytes: &mut dyn Seekable| {
            bytes.seek(SeekFrom::Start(self.offset))?;
            read(bytes)
        };
        let result = match &self.bytes {
            Bytes::Memory(bytes) => read_from_offset(&mut io::Cursor::new(bytes)),
            Bytes::File(file) => {
                read_from_offset(&mut *file.lock().unwrap_or_else(PoisonError::into_inner))
            }
            Bytes::Temporary(file) => {
                read_from_offset(&mut *file.lock().unwrap_or_else(PoisonError::into_inner))
            }
        };
        result.map_err(|error| self.add_context(error))
    }

    /// Adds the source's name to an error. Of the readers, only gzip's calls its input invalid.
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

/// The text of a file, which may be gzipped.
fn text_of<'a>(raw: impl Read + 'a) -> Result<TextReader<'a>> {
    let (mut start, mut reader) = peek(Box::new(raw))?;
    let counter = start.starts_with(&gzip::MAGIC).then(gzip::ByteCounter::default);
    if let Some(counter) = &counter {
        (start, reader) = peek(Box::new(counter.unpack(reader)))?;
    }
    foreign::check_signature(&start)?;
    Ok(TextReader::new(Box::new(text::decode(reader)), counter))
}

/// A reader's first bytes, and a reader that still starts with them.
fn peek<'a>(mut reader: Box<dyn Read + 'a>) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut start = Vec::new();
    reader.by_ref().take(foreign::SIGNATURE_BYTES).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(io::Cursor::new(start).chain(reader))))
}
