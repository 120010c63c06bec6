//! A pattern's name, author and comments.

use std::io::{self, Write};
use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::library;
use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};

/// What each line is taken to cost in memory, beside its text.
const LINE_OVERHEAD: usize = 32;

/// No format writes more bytes than this before a line.
const LONGEST_PREFIX: u64 = 16;

/// What a format writes before each kind of line.
pub(super) struct LinePrefixes {
    pub name: &'static str,
    pub author: &'static str,
    pub comment: &'static str,
}

/// The descriptive text in a pattern file. An autosave and a Python pickle store these fields.
#[derive(Clone, Debug, Default, Eq, Serialize, Deserialize)]
pub struct Metadata {
    pub name: Option<String>,
    pub author: Option<String>,
    pub comments: Vec<String>,
    /// Whether the cells have been edited since the text was read, typed or saved.
    is_edited: bool,
    /// Whether a program has set the name. It then stays when the cells are edited.
    #[serde(default, skip_serializing_if = "Not::not")]
    is_name_set: bool,
    /// Whether a program has set the author, who then stays when the cells are edited.
    #[serde(default, skip_serializing_if = "Not::not")]
    is_author_set: bool,
    /// The size of all lines taken so far, including any that were dropped.
    #[serde(skip)]
    bytes_taken: usize,
}

/// Only the text is compared.
impl PartialEq for Metadata {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.author, &self.comments) == (&other.name, &other.author, &other.comments)
    }
}

impl Metadata {
    /// The most text that is kept, counting [`LINE_OVERHEAD`] for each line.
    pub const MAX_BYTES: usize = 4 << 20;

    /// From the fields of a form. A blank field is left out.
    pub fn from_fields(name: &str, author: &str, comments: &str) -> Self {
        Self {
            name: unless_blank(name),
            author: unless_blank(author),
            comments: lines_of(comments),
            ..Self::default()
        }
    }

    /// A copy with the name that a program has set.
    pub fn with_name(&self, name: &str) -> Result<Self> {
        Self { name: one_line("a name", name)?, is_name_set: true, ..self.clone() }.within_limit()
    }

    /// A copy with the author that a program has set.
    pub fn with_author(&self, author: &str) -> Result<Self> {
        let author = one_line("an author", author)?;
        Self { author, is_author_set: true, ..self.clone() }.within_limit()
    }

    /// A copy with the comments that a program has set.
    pub fn with_comments(&self, comments: &str) -> Result<Self> {
        Self { comments: lines_of(comments), ..self.clone() }.within_limit()
    }

    /// Refuses more text than would be read back from a file.
    fn within_limit(self) -> Result<Self> {
        let lines = self.comments.len() as u64 + 2;
        if self.bytes() + lines * LONGEST_PREFIX > Self::MAX_BYTES as u64 {
            let limit = format::bytes(Self::MAX_BYTES as u64);
            return Err(Error::Limit(format!(
                "the name, author and comments are past the limit of {limit}"
            )));
        }
        Ok(self)
    }

    /// Records that the cells have been edited. A built-in pattern then loses all its text.
    pub fn note_edit(&mut self) {
        if !self.is_edited && self.is_of_a_built_in_pattern() {
            *self = Self::default();
        }
        self.is_edited = true;
    }

    pub fn is_edited(&self) -> bool {
        self.is_edited
    }

    /// Whether it names an author, whose cells have been edited since.
    pub fn has_stale_credit(&self) -> bool {
        self.is_edited && self.author.is_some() && !self.is_author_set
    }

    /// The text that a file gets. Only its own file still gives an edited pattern's author.
    pub fn as_saved(&self, is_own_file: bool) -> Self {
        if self.has_stale_credit() && !is_own_file {
            return self.derived();
        }
        Self { is_edited: false, ..self.clone() }
    }

    /// Whether it is exactly what a built-in pattern says of itself.
    fn is_of_a_built_in_pattern(&self) -> bool {
        if self.is_name_set || self.is_author_set {
            return false;
        }
        let entry = self.name.as_deref().and_then(library::find);
        entry.is_some_and(|entry| {
            self.author.as_deref() == entry.discoverer && self.comments == [entry.description]
        })
    }

    /// For a new pattern that was built from this one. The name and the author move to a comment,
    /// but a name that a program has set is the new pattern's.
    fn derived(&self) -> Self {
        let (old_name, new_name) =
            if self.is_name_set { (None, self.name.clone()) } else { (self.name.as_deref(), None) };
        let name = old_name.unwrap_or("a pattern");
        let author =
            self.author.as_ref().map(|author| format!(", by {author}")).unwrap_or_default();
        let comments =
            [format!("Built from {name}{author}")].into_iter().chain(self.comments.iter().cloned());
        Self { name: new_name, comments: comments.collect(), ..Self::default() }
    }

    /// About the memory that it takes.
    pub fn bytes(&self) -> u64 {
        let lines = self.name.iter().chain(&self.author).chain(&self.comments);
        lines.map(|line| (line.len() + LINE_OVERHEAD) as u64).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.name.is_none() && self.author.is_none() && self.comments.is_empty()
    }

    /// Whether comments were dropped for exceeding [`Self::MAX_BYTES`].
    pub(super) fn is_truncated(&self) -> bool {
        self.bytes_taken > Self::MAX_BYTES
    }

    /// Takes a line of free text, or one that begins `#N` (name), `#O` (author), `#C`, `#D` or `!`.
    pub(super) fn take(&mut self, line: &str) {
        self.bytes_taken += line.len() + LINE_OVERHEAD;
        if self.is_truncated() {
            return;
        }
        let (tag, text) = match line.split_at_checked(2) {
            Some((tag @ ("#N" | "#O" | "#C" | "#D"), text)) => (tag, text),
            Some(("#c" | "#d", text)) if text.is_empty() || text.starts_with(' ') => ("", text),
            _ => ("", line.strip_prefix(['#', '!']).unwrap_or(line)),
        };
        let text = text.strip_prefix(' ').unwrap_or(text);
        // A name or an author has its own tag, or else a label within a comment. Only the first counts.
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
    pub(super) fn write(&self, out: &mut dyn Write, prefixes: LinePrefixes) -> io::Result<()> {
        let name = self.name.iter().map(|text| (prefixes.name, text));
        let author = self.author.iter().map(|text| (prefixes.author, text));
        let comments = self.comments.iter().map(|text| (prefixes.comment, text));
        for (prefix, text) in name.chain(author).chain(comments) {
            let line = format!("{prefix}{}", format::printable(text));
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

fn unless_blank(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// A name or an author, which every format holds on a single line.
fn one_line(what: &str, text: &str) -> Result<Option<String>> {
    if text.trim().contains(['\n', '\r']) {
        refuse!(
            "{what} is one line, and {} is not; comments may have several",
            format::quoted(text)
        );
    }
    Ok(unless_blank(text))
}

fn lines_of(comments: &str) -> Vec<String> {
    comments.trim_end().lines().map(String::from).collect()
}
