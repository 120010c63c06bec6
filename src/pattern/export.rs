//! Writes a world in the format that a file's name asks for, and says what that format loses.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Format, Metadata, gzip, life105, life106, macrocell, plaintext, rle};
use crate::Result;
use crate::grid::{Cells, Rect};
use crate::rule::{Rule, RuleText};
use crate::util::error::refuse;
use crate::util::{atomic_file, format};

/// A world as a file is to have it.
pub struct Export<'a> {
    pub rule: RuleText,
    pub generation: u64,
    pub metadata: &'a Metadata,
    /// The smallest rectangle around the cells.
    pub bounds: Option<Rect>,
    pub read: &'a mut dyn FnMut(Rect) -> Result<Cells>,
    /// The pattern's apgcode, if that is what is written. Finding it takes an engine.
    pub apgcode: Option<String>,
}

impl Export<'_> {
    pub(super) fn each_band(&mut self, mut each: impl FnMut(&Cells) -> Result<()>) -> Result<()> {
        self.bounds.into_iter().flat_map(Rect::bands).try_for_each(|band| each(&(self.read)(band)?))
    }

    pub fn write(&mut self, format: Format, out: &mut dyn Write) -> Result<()> {
        match format {
            Format::Rle => rle::write(self, out),
            Format::Plaintext => plaintext::write(self, out),
            Format::Life105 => life105::write(self, out),
            Format::Life106 => life106::write(self, out),
            Format::Macrocell => macrocell::write(self, out),
            Format::Apgcode => {
                Ok(writeln!(out, "{}", self.apgcode.as_deref().unwrap_or_default())?)
            }
        }
    }

    /// A note on what a file of this format will not hold, if anything.
    pub fn losses(&self, format: Format) -> Option<String> {
        use Format::*;
        let rule = self.rule.rule;
        let whole = format.holds_a_world();
        let lost = [
            ("the maximum age and the cells' ages", rule.max_age().is_some()),
            ("dying states", rule.states() > 2 && !whole),
            ("the rule", rule.without_max_age() != Rule::default() && !format.holds_the_rule()),
            ("the world's size and edges", !whole),
            ("the position", matches!(format, Plaintext | Apgcode)),
            ("the generation", self.generation > 0 && !whole),
            (
                "names and comments",
                !self.metadata.is_empty() && matches!(format, Life106 | Apgcode),
            ),
        ];
        let lost: Vec<_> =
            lost.into_iter().filter_map(|(what, is_lost)| is_lost.then_some(what)).collect();
        let name = match format {
            Rle => "RLE",
            Plaintext => "plaintext",
            Life105 => "Life 1.05",
            Life106 => "Life 1.06",
            Macrocell => "macrocell",
            Apgcode => "an apgcode",
        };
        (!lost.is_empty()).then(|| format!("{name} does not hold: {}", lost.join("; ")))
    }
}

/// A place to save to, which was writable when it was named.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    /// `None` for `.tlife`.
    pub format: Option<Format>,
    gzipped: bool,
}

impl Output {
    /// A file, or `-` for RLE on standard output.
    pub fn new(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let (name, gzipped) =
            name.strip_suffix(".gz").map_or((&name[..], false), |name| (name, true));
        let format = match name.rsplit_once('.') {
            None | Some((_, "rle")) => Some(Format::Rle),
            Some((_, "cells" | "txt")) => Some(Format::Plaintext),
            Some((stem, "lif" | "life")) if stem.ends_with("106") => Some(Format::Life106),
            Some((_, "lif" | "life" | "l105")) => Some(Format::Life105),
            Some((_, "l106")) => Some(Format::Life106),
            Some((_, "mc")) => Some(Format::Macrocell),
            Some((_, "apg" | "apgcode")) => Some(Format::Apgcode),
            Some((_, "tlife")) if gzipped => refuse!(".tlife is compressed already; leave out .gz"),
            Some((_, "tlife")) => None,
            Some(_) => refuse!(
                "cannot tell a format from the name {}; \
                 end it in .tlife, .rle, .cells, .lif, .l106, .mc or .apg",
                format::path(path)
            ),
        };
        let output = Self { path: path.into(), format, gzipped };
        if !output.is_standard_output() {
            atomic_file::check(path)?;
        }
        Ok(output)
    }

    pub fn is_standard_output(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let fill = |out: &mut dyn Write| {
            let mut packer;
            let out = if self.gzipped {
                packer = gzip::Packer::new(out);
                &mut packer
            } else {
                out
            };
            write(out)?;
            Ok(out.flush()?)
        };
        match self.is_standard_output() {
            true => fill(&mut io::BufWriter::new(io::stdout().lock())),
            false => atomic_file::replace(&self.path, fill),
        }
    }
}
