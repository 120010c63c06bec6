//! A pattern's name, author and comments.

use std::io::{self, Write};

use crate::util::format;

/// The descriptive text in a pattern file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Metadata {
    pub name: Option<String>,
    pub author: Option<String>,
    pub comments: Vec<String>,
    bytes: usize,
}

impl Metadata {
    /// The most text that is kept, counting 32 bytes more for each line.
    pub const MAX_BYTES: usize = 4 << 20;

    pub fn is_empty(&self) -> bool {
        self.name.is_none() && self.author.is_none() && self.comments.is_empty()
    }

    /// Whether comments were dropped for exceeding [`Self::MAX_BYTES`].
    pub(super) fn is_truncated(&self) -> bool {
        self.bytes > Self::MAX_BYTES
    }

    /// Takes a line of free text, or one that begins `#N` (name), `#O` (author), `#C`, `#D` or `!`.
    pub(super) fn take(&mut self, line: &str) {
        self.bytes += line.len() + 32;
        if self.is_truncated() {
            return;
        }
        let (tag, text) = match line.split_at_checked(2) {
            Some((tag @ ("#N" | "#O" | "#C" | "#D"), text)) => (tag, text),
            Some(("#c" | "#d", text)) if text.is_empty() || text.starts_with(' ') => ("", text),
            _ => ("", line.strip_prefix(['#', '!']).unwrap_or(line)),
        };
        let text = text.strip_prefix(' ').unwrap_or(text);
        let labelled = |own_tag: &str, label: &str| {
            let value = if tag == own_tag { Some(text) } else { text.strip_prefix(label) };
            value.map(str::trim).filter(|value| !value.is_empty()).map(str::to_owned)
        };
        if let (None, Some(name)) = (&self.name, labelled("#N", "Name:")) {
            self.name = Some(name);
        } else if let (None, Some(author)) = (&self.author, labelled("#O", "Author:")) {
            self.author = Some(author);
        } else {
            self.comments.push(text.to_owned());
        }
    }

    /// Writes the name, the author and each comment as a line, after its prefix.
    pub(super) fn write(
        &self,
        out: &mut dyn Write,
        [name, author, comment]: [&str; 3],
    ) -> io::Result<()> {
        let lines = (self.name.iter().map(|text| (name, text)))
            .chain(self.author.iter().map(|text| (author, text)))
            .chain(self.comments.iter().map(|text| (comment, text)));
        for (prefix, text) in lines {
            writeln!(out, "{}", format!("{prefix}{}", format::printable(text)).trim_end())?;
        }
        Ok(())
    }
}
