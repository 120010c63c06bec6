//! A buffered text reader that tracks its line and column. It converts every kind of line end to
//! `\n`, and removes the invisible characters that web pages leave in pasted text.

use std::fmt::Display;
use std::io::Read;

use super::gzip::ByteCounter;
use super::{EmbeddedRule, Header, Metadata};
use crate::rule::file::MAX_BYTES as MAX_RULE_BYTES;
use crate::util::{format, text};
use crate::{Error, Result};

/// The least lookahead in bytes, except near the end. A longer comment is read as several.
const VIEW: usize = 1 << 18;
/// The bytes that are read at a time.
const REFILL: u64 = 1 << 20;

pub struct TextReader<'a> {
    reader: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// How much of the buffer has been consumed.
    consumed: usize,
    ended: bool,
    /// The line and column, from 0, at which the buffer starts.
    start_position: [u64; 2],
    /// The compressed bytes read so far, if the file is gzipped.
    counter: Option<ByteCounter>,
    /// The bytes of text read so far.
    unpacked: u64,
    /// The bytes that gzip may expand to, however small the file is.
    allowance: u64,
}

impl<'a> TextReader<'a> {
    pub fn new(reader: Box<dyn Read + 'a>, counter: Option<ByteCounter>) -> Self {
        Self {
            reader,
            buffer: Vec::new(),
            consumed: 0,
            ended: false,
            start_position: [0; 2],
            counter,
            unpacked: 0,
            allowance: 32 << 20,
        }
    }

    /// Lowers gzip's allowance for text in which every short line costs time or memory.
    pub fn lower_gzip_allowance(&mut self) {
        self.allowance = 8 << 20;
    }

    /// The buffered bytes that are not yet consumed; empty at the end of the text.
    #[inline]
    pub fn view(&mut self) -> Result<&[u8]> {
        while !self.ended && self.buffer.len() - self.consumed < VIEW {
            self.refill()?;
        }
        Ok(&self.buffer[self.consumed..])
    }

    #[inline]
    pub fn skip(&mut self, bytes: usize) {
        self.consumed += bytes;
    }

    fn refill(&mut self) -> Result<()> {
        self.start_position = self.position(0);
        self.buffer.drain(..self.consumed);
        self.consumed = 0;
        let start = self.buffer.len();
        self.ended = self.reader.by_ref().take(REFILL).read_to_end(&mut self.buffer)? == 0;
        for _ in 0..16 {
            if self.buffer.last().is_some_and(|&last| text::may_be_unfinished(last)) {
                self.reader.by_ref().take(1).read_to_end(&mut self.buffer)?;
            }
        }
        self.unpacked += (self.buffer.len() - start) as u64;
        if let Some(counter) = &self.counter {
            counter.check(self.unpacked, self.allowance)?;
        }
        text::tidy(&mut self.buffer, start);
        Ok(())
    }

    /// Skips blank lines and indentation, and returns the rest of the line without consuming it.
    pub fn next_line(&mut self) -> Result<Option<String>> {
        loop {
            let view = self.view()?;
            match view.iter().position(|&byte| byte != b'\n' && !is_indentation(byte)) {
                _ if view.is_empty() => return Ok(None),
                Some(0) => {
                    return Ok(Some(
                        String::from_utf8_lossy(first_line(view)).trim_end().to_owned(),
                    ));
                }
                blank => self.consumed += blank.unwrap_or(view.len()),
            }
        }
    }

    /// The rest of the line without consuming it. Fails if it has [`VIEW`] bytes or more.
    pub fn whole_line(&mut self, what: &str) -> Result<String> {
        let line = first_line(self.view()?);
        if line.len() >= VIEW {
            return Err(Error::Limit(format!(
                "{}: {what} may have up to {}",
                self.place(0),
                format::bytes(VIEW as u64)
            )));
        }
        Ok(String::from_utf8_lossy(line).into())
    }

    /// Consumes the rest of the line.
    pub fn skip_line(&mut self) -> Result<()> {
        let view = self.view()?;
        self.consumed += (first_line(view).len() + 1).min(view.len());
        Ok(())
    }

    /// Consumes the rest of the line as a comment.
    pub fn take_comment(&mut self, metadata: &mut Metadata) -> Result<()> {
        if metadata.is_truncated() {
            self.lower_gzip_allowance();
        }
        loop {
            let view = self.view()?;
            let line = first_line(view);
            if !metadata.is_truncated() {
                metadata.take(String::from_utf8_lossy(line).trim_end());
            }
            let (length, continues) = (line.len(), line.len() == view.len() && !line.is_empty());
            self.consumed += length;
            if !continues || self.view()?.is_empty() {
                return self.skip_line();
            }
        }
    }

    /// Consumes the rest of the line as one of an embedded rule's, without its first `skipped` bytes.
    pub fn take_rule_line(&mut self, header: &mut Header, skipped: usize) -> Result<()> {
        let line = self.whole_line("a line of a rule")?;
        let rule = header.embedded_rule.get_or_insert_with(|| EmbeddedRule {
            text: String::new(),
            first_line: self.position(0)[0] as usize + 1,
        });
        rule.text.extend([line.get(skipped..).unwrap_or(""), "\n"]);
        if rule.text.len() > MAX_RULE_BYTES {
            return Err(Error::Limit(format!(
                "its rule is longer than the limit of {}",
                format::bytes(MAX_RULE_BYTES as u64)
            )));
        }
        self.skip_line()
    }

    /// Consumes all that is left as comments, and from any `@RULE` on as a rule.
    pub fn take_comments(&mut self, header: &mut Header) -> Result<()> {
        while !header.metadata.is_truncated()
            && let Some(line) = self.next_line()?
        {
            if line.starts_with("@RULE") {
                while !self.view()?.is_empty() {
                    self.take_rule_line(header, 0)?;
                }
            } else {
                self.take_comment(&mut header.metadata)?;
            }
        }
        // Gzip's checksum is at the very end.
        while let length @ 1.. = self.view()?.len() {
            self.skip(length);
        }
        Ok(())
    }

    /// The line and column, from 0, of the byte at offset `ahead`.
    fn position(&self, ahead: usize) -> [u64; 2] {
        let before = &self.buffer[..(self.consumed + ahead).min(self.buffer.len())];
        let lines = memchr::memchr_iter(b'\n', before).count() as u64;
        let last_line = &before[memchr::memrchr(b'\n', before).map_or(0, |end| end + 1)..];
        let characters = last_line.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u64;
        [
            self.start_position[0] + lines,
            characters + if lines == 0 { self.start_position[1] } else { 0 },
        ]
    }

    /// The line and column of the byte at offset `ahead`, for a message.
    pub fn place(&self, ahead: usize) -> String {
        let [lines, characters] = self.position(ahead);
        format!("line {}, column {}", lines + 1, characters + 1)
    }

    /// An error at offset `ahead`.
    pub fn error(&self, ahead: usize, cause: impl Display) -> Error {
        Error::Input(format!("{}: {cause}", self.place(ahead)))
    }

    /// An error for the character at offset `ahead`, which is not what was `expected`.
    pub fn unexpected(&self, ahead: usize, expected: &str) -> Error {
        let rest = &self.buffer[self.consumed + ahead..];
        let character: String = String::from_utf8_lossy(first_line(rest)).chars().take(1).collect();
        self.error(ahead, format!("unexpected {}; {expected}", format::quoted(&character)))
    }

    /// An error at `part`, which is a slice of the `line` that comes next.
    pub fn error_in(&self, line: &str, part: &str, cause: impl Display) -> Error {
        self.error(offset(line, part), cause)
    }
}

/// Where `part`, a slice of `line`, starts in it.
pub fn offset(line: &str, part: &str) -> usize {
    part.as_ptr().addr() - line.as_ptr().addr()
}

/// Spaces, tabs, and the `>` of a quoted post.
pub fn is_indentation(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\x0c' | b'>')
}

/// What follows `prefix`, whatever its case.
pub fn after<'a>(line: &'a str, prefix: &str) -> Option<&'a str> {
    line.split_at_checked(prefix.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(prefix))
        .map(|(_, rest)| rest)
}

pub fn first_line(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())]
}
