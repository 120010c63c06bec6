//! Writes a world in the format that a file's name asks for.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::gzip::GzipWriter;
use super::{Export, Format, life105, life106, macrocell, plaintext, rle};
use crate::Result;
use crate::util::error::refuse;
use crate::util::{files, format};

/// The format of a saved file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    /// `.tlife`, which holds all of a world.
    Tlife,
    Pattern(Format),
}

impl FileFormat {
    /// The format that a file's name asks for.
    pub fn of(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(match name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.') {
            None | Some((_, "rle")) => Self::Pattern(Format::Rle),
            Some((_, "cells" | "txt")) => Self::Pattern(Format::Plaintext),
            Some((stem, "lif" | "life")) if stem.ends_with("106") => Self::Pattern(Format::Life106),
            Some((_, "lif" | "life" | "l105")) => Self::Pattern(Format::Life105),
            Some((_, "l106")) => Self::Pattern(Format::Life106),
            Some((_, "mc")) => Self::Pattern(Format::Macrocell),
            Some((_, "apg" | "apgcode")) => Self::Pattern(Format::Apgcode),
            Some((_, "tlife")) if is_gzipped(path) => {
                refuse!(".tlife is compressed already; leave out .gz")
            }
            Some((_, "tlife")) => Self::Tlife,
            Some(_) => refuse!(
                "cannot tell a format from the name {}; \
                 end it in .tlife, .rle, .cells, .lif, .l106, .mc or .apg",
                format::path(path)
            ),
        })
    }
}

fn is_gzipped(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

impl Export<'_> {
    pub fn write(&mut self, format: Format, out: &mut dyn Write) -> Result<()> {
        self.check(format)?;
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
}

/// An output path, checked to be writable by [`Output::new`].
#[derive(Clone, Debug)]
pub struct Output {
    pub path: PathBuf,
    pub format: FileFormat,
}

impl Output {
    /// A file, or `-` for RLE on standard output.
    pub fn new(path: &Path) -> Result<Self> {
        let output = Self { path: path.into(), format: FileFormat::of(path)? };
        if !output.is_standard_output() {
            files::check_writable(path)?;
        }
        Ok(output)
    }

    /// A file, even if its name is `-`.
    pub fn file(path: &Path) -> Result<Self> {
        Self::new(if path.as_os_str() == "-" { Path::new("./-") } else { path })
    }

    pub fn is_standard_output(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    /// Calls `write` to fill the output, through gzip if its name asks for that. A file is replaced
    /// only once it is whole.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let fill = |out: &mut dyn Write| {
            let out: &mut dyn Write =
                if is_gzipped(&self.path) { &mut GzipWriter::new(out) } else { out };
            write(out)?;
            Ok(out.flush()?)
        };
        if self.is_standard_output() {
            return fill(&mut io::BufWriter::new(io::stdout().lock()));
        }
        files::replace(&self.path, fill)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dash_is_standard_output_unless_a_file_is_asked_for() {
        assert!(Output::new(Path::new("-")).unwrap().is_standard_output());
        let file = Output::file(Path::new("-")).unwrap();
        assert!(!file.is_standard_output() && file.path.ends_with("-"));
    }
}
