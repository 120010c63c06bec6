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
/// The most bytes that a refill reads beyond those, so as not to end within a character or a line end.
const MOST_EXTRA_BYTES: usize = 16;

/// The bytes that gzip may expand to, however small the file is.
const GZIP_ALLOWANCE: u64 = 32 << 20;
/// The allowance for text in which every short line costs time or memory.
const LOW_GZIP_ALLOWANCE: u64 = 8 << 20;

/// A place in the text. Both numbers count from 0, and a column is a character and not a byte.
#[derive(Clone, Copy, Default)]
struct TextPosition {
    line: u64,
    column: u64,
}

/// A parser looks at the [view](TextReader::view), and then consumes as much of it as it has used.
/// An error's place is given as an offset into the view.
pub struct TextReader<'a> {
    reader: Box<dyn Read + 'a>,
    /// Text that has been tidied: its only line end is `\n`.
    buffer: Vec<u8>,
    /// How much of the buffer has been consumed.
    consumed: usize,
    /// Whether the buffer has all that is left of the text.
    ended: bool,
    /// Where the buffer starts.
    start_position: TextPosition,
    /// The compressed bytes read so far, if the file is gzipped.
    counter: Option<ByteCounter>,
    /// The bytes of text read so far.
    unpacked: u64,
    /// The gzip allowance that now applies.
    allowance: u64,
}

impl<'a> TextReader<'a> {
    pub fn new(reader: Box<dyn Read + 'a>, counter: Option<ByteCounter>) -> Self {
        Self {
            reader,
            buffer: Vec::new(),
            consumed: 0,
            ended: false,
            start_position: TextPosition::default(),
            counter,
            unpacked: 0,
            allowance: GZIP_ALLOWANCE,
        }
    }

    /// Lowers gzip's allowance for text in which every short line costs time or memory.
    pub fn lower_gzip_allowance(&mut self) {
        self.allowance = LOW_GZIP_ALLOWANCE;
    }

    /// The buffered bytes that are not yet consumed; empty at the end of the text.
    #[inline]
    pub fn view(&mut self) -> Result<&[u8]> {
        while !self.ended && self.buffer.len() - self.consumed < VIEW {
            self.refill()?;
        }
        Ok(&self.buffer[self.consumed..])
    }

    /// Consumes so many bytes of the view.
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
        for _ in 0..MOST_EXTRA_BYTES {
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
            if view.is_empty() {
                return Ok(None);
            }
            let blank = blank_length(view);
            if blank == 0 {
                return Ok(Some(String::from_utf8_lossy(first_line(view)).trim_end().to_owned()));
            }
            self.skip(blank);
        }
    }

    /// The rest of the line without consuming it. Fails if it has [`VIEW`] bytes or more, with a
    /// message that calls it `what`.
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
            let length = line.len();
            let fills_the_view = length == view.len() && length > 0;
            self.skip(length);
            if !fills_the_view || self.view()?.is_empty() {
                return self.skip_line();
            }
        }
    }

    /// Consumes the rest of the line as one of an embedded rule's, without its first `skipped` bytes.
    pub fn take_rule_line(&mut self, header: &mut Header, skipped: usize) -> Result<()> {
        let line = self.whole_line("a line of a rule")?;
        let rule = header.embedded_rule.get_or_insert_with(|| EmbeddedRule {
            text: String::new(),
            first_line: self.position(0).line as usize + 1,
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

    /// Consumes all that is left as comments, and from any `@RULE` on as a rule. Returns the
    /// comments that this has added to the header.
    pub fn take_comments<'h>(&mut self, header: &'h mut Header) -> Result<&'h [String]> {
        let earlier_comments = header.metadata.comments.len();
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
        Ok(&header.metadata.comments[earlier_comments..])
    }

    /// The position of the byte at offset `ahead`. It is worked out only when it is asked for.
    fn position(&self, ahead: usize) -> TextPosition {
        let before = &self.buffer[..(self.consumed + ahead).min(self.buffer.len())];
        let line_ends = memchr::memchr_iter(b'\n', before).count() as u64;
        let last_line = &before[memchr::memrchr(b'\n', before).map_or(0, |end| end + 1)..];
        // In UTF-8, every byte of a character but its first begins with the bits 10.
        let characters = last_line.iter().filter(|&&byte| byte >> 6 != 0b10).count() as u64;
        let start = self.start_position;
        let column = if line_ends == 0 { start.column + characters } else { characters };
        TextPosition { line: start.line + line_ends, column }
    }

    /// The line and column of the byte at offset `ahead`, for a message.
    pub fn place(&self, ahead: usize) -> String {
        let TextPosition { line, column } = self.position(ahead);
        format!("line {}, column {}", line + 1, column + 1)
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

/// How many of the first bytes are line ends and indentation.
pub fn blank_length(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|&&byte| byte == b'\n' || is_indentation(byte)).count()
}

/// What follows `prefix`, whatever its case.
pub fn after<'a>(line: &'a str, prefix: &str) -> Option<&'a str> {
    line.split_at_checked(prefix.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(prefix))
        .map(|(_, rest)| rest)
}

/// The bytes before the first line end, or all of them.
pub fn first_line(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())]
}
