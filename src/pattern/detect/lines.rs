//! The lines that detection looks at, and what one line says by itself.

use crate::pattern::format::{Format, Syntax};
use crate::pattern::text::{after, is_indentation};
use crate::pattern::{rle, table};

/// Where a pattern begins, and how it is written.
#[derive(Clone, Copy)]
pub struct FoundPattern {
    pub syntax: Syntax,
    /// An index into [`lines_in`], and so the number of lines before it that are not blank.
    pub line: usize,
}

impl FoundPattern {
    pub fn new(format: Format, line: usize) -> Self {
        Self { syntax: Syntax::Format(format), line }
    }
}

/// The lines that are not blank, without their indentation or trailing spaces.
pub fn lines_in(view: &[u8]) -> impl Iterator<Item = String> {
    indented_lines_in(view).map(|(_, line)| line)
}

/// Each of [`lines_in`], after the number of bytes by which it was indented.
pub fn indented_lines_in(view: &[u8]) -> impl Iterator<Item = (usize, String)> {
    view.split(|&byte| byte == b'\n').filter_map(|line| {
        let indentation = line.iter().position(|&byte| !is_indentation(byte))?;
        Some((indentation, String::from_utf8_lossy(&line[indentation..]).trim_end().to_owned()))
    })
}

/// Whether a line is marked as a comment. A row of `#` and `.` passes for one too.
pub fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '!']) && !is_a_spreadsheets_row(line)
}

/// A spreadsheet's errors, such as `#N/A`, begin as comments do.
fn is_a_spreadsheets_row(line: &str) -> bool {
    line.contains([',', ';', '\t']) && !line.contains(' ') && table::is_nearly_row(line)
}

/// Whether a line has only `#`, dots and spaces. It is either a row of cells or a part of a banner.
pub fn is_hashes(line: &str) -> bool {
    line.chars().all(|c| matches!(c, '#' | '.' | ' '))
}

/// The format that a line announces: `#Life 1.05`, `#Life 1.06`, `[M2]`, or RLE's `x = 3, y = 3`.
pub fn announced_format(line: &str) -> Option<Format> {
    // A forum's tag may be in front.
    let line = after(line, "[code]").unwrap_or(line);
    let version = after(line, "#Life").unwrap_or_default().trim_start();
    if version.starts_with("1.05") {
        Some(Format::Life105)
    } else if version.starts_with("1.06") {
        Some(Format::Life106)
    } else if after(line, "[M2]").is_some() {
        Some(Format::Macrocell)
    } else if !is_comment(line) && rle::size_line_start(line).is_some() {
        Some(Format::Rle)
    } else {
        None
    }
}
