//! Plaintext: a line for each row, `.` for dead and `O` for alive. Its reader also takes the
//! lines of [`dblife`].

use std::io::Write;

use super::metadata::LinePrefixes;
use super::prose::take_trailing_prose;
use super::text::{TextReader, blank_length, first_line, is_indentation};
use super::{Canvas, Export, Header, dblife};
use crate::Result;
use crate::grid::{Cells, Point, Rect};

const EXPECTED: &str = "a row has only . for dead and O or * for alive";

pub fn is_alive(c: char) -> bool {
    matches!(c, 'O' | 'o' | '*')
}

fn is_cell(c: char) -> bool {
    c == '.' || is_alive(c)
}

pub fn is_row(line: &str) -> bool {
    line.chars().all(is_cell)
}

pub fn is_live_row(line: &str) -> bool {
    is_row(line) && line.contains(is_alive)
}

/// Whether a line is a row with a live cell, with or without counts.
fn is_any_live_row(line: &str) -> bool {
    is_live_row(line) || dblife::is_live_row(line)
}

/// Whether a line is a row with a live cell, and could not be a divider of `*`.
fn is_live_row_and_no_divider(line: &str) -> bool {
    is_any_live_row(line) && line.contains(|c| c != '*')
}

/// Whether a line is more likely a row with a typo than a word: three fifths of its characters are
/// the usual ones, or it is a row with a remark after it.
pub fn is_nearly_row(line: &str) -> bool {
    let is_usual = |c: &char| match c {
        '.' | 'O' | '*' => true,
        // Some people write another mark for dead.
        '-' | '_' | '·' | &char::REPLACEMENT_CHARACTER => line.contains('O'),
        _ => false,
    };
    let is_mostly_usual = || 5 * line.chars().filter(is_usual).count() >= 3 * line.chars().count();
    let first_word = line.split(' ').next().unwrap_or_default();
    let begins_with_a_row =
        || first_word.len() >= 3 && first_word.contains('O') && is_row(first_word);
    is_row(line) || is_mostly_usual() || begins_with_a_row()
}

/// Reads rows, with any comments among them, up to the end or to the first line of prose.
pub fn read(text: &mut TextReader, header: &mut Header, canvas: &mut dyn Canvas) -> Result<()> {
    let mut y = 0;
    // Whether a row has had an `O`. A line of `*` after a blank line is then a divider, and not cells.
    let mut has_letters = false;
    let mut is_after_a_gap = false;
    loop {
        let view = text.view()?;
        if view.is_empty() {
            return Ok(());
        }
        let blank = blank_length(view);
        if blank > 0 {
            let blank_rows = view[..blank].iter().filter(|&&byte| byte == b'\n').count() as i64;
            // Blank rows count, but not those before the first row.
            if y > 0 {
                y += blank_rows;
            }
            is_after_a_gap |= blank_rows > 0;
            text.skip(blank);
            continue;
        }
        let line = first_line(view);
        if matches!(line[0], b'!' | b'#') {
            text.take_comment(&mut header.metadata)?;
            continue;
        }
        let is_a_divider = has_letters && is_after_a_gap && has_only_stars(line);
        let Some(kind) = RowKind::of(line).filter(|_| !is_a_divider) else {
            let is_pattern = if has_letters { is_live_row_and_no_divider } else { is_any_live_row };
            return take_trailing_prose(text, header, is_pattern, EXPECTED);
        };
        has_letters |= line.contains(&b'O');
        is_after_a_gap = false;
        let width = match kind {
            RowKind::Cells => read_row(text, Point { x: 0, y }, canvas)?,
            RowKind::Counts => dblife::read_row(text, y, canvas)?,
            RowKind::Command => {
                // As in Golly, a command between rows is an empty row.
                y += i64::from(y > 0);
                text.skip_line()?;
                continue;
            }
        };
        y += 1;
        header.add_row_to_frame(width, y);
    }
}

fn has_only_stars(line: &[u8]) -> bool {
    line.trim_ascii_end().iter().all(|byte| b"* ".contains(byte))
}

/// How a line of the pattern is written.
enum RowKind {
    /// A character for each cell.
    Cells,
    /// A row of dblife's, such as `23.O15.3O`.
    Counts,
    /// A command of dblife's, such as `2k3h@!`.
    Command,
}

impl RowKind {
    /// `None` for prose. A row with a typo is still a row, so that its fault is reported.
    fn of(line: &[u8]) -> Option<Self> {
        if line.iter().all(|&byte| is_cell(byte.into())) {
            return Some(Self::Cells);
        }
        match String::from_utf8_lossy(line).trim_end() {
            line if dblife::is_command(line) => Some(Self::Command),
            line if dblife::is_nearly_row(line) => Some(Self::Counts),
            line => is_nearly_row(line).then_some(Self::Cells),
        }
    }
}

/// Reads the rest of the line as cells from `start` eastwards, and says how many there were.
pub fn read_row(text: &mut TextReader, start: Point, canvas: &mut dyn Canvas) -> Result<i64> {
    let mut at = start;
    loop {
        let view = text.view()?;
        let (which, count) = first_cells(view, b'.');
        let is_trailing_space = |&&byte: &&u8| byte != b'>' && is_indentation(byte);
        let spaces = view[count..].iter().take_while(is_trailing_space).count();
        let ends = view.get(count + spaces).is_none_or(|&byte| byte == b'\n');
        if which != 0 {
            canvas.put(at, which, 1)?;
        }
        text.skip(count);
        at.x += count as i64;
        if ends {
            text.skip_line()?;
            return Ok(at.x - start.x);
        } else if count < 64 {
            return Err(text.unexpected(0, EXPECTED));
        }
    }
}

/// Reads up to 64 cells from the start of some bytes, in which `dead` is the mark of a dead cell.
/// Returns a bit for each live cell, and the number of cells.
#[inline]
pub fn first_cells(bytes: &[u8], dead: u8) -> (u64, usize) {
    let cells = bytes.iter().take(64).take_while(|&&byte| byte == dead || is_alive(byte.into()));
    cells
        .fold((0, 0), |(which, count), &byte| (which | u64::from(byte != dead) << count, count + 1))
}

pub fn write(export: &mut Export, out: &mut dyn Write) -> Result<()> {
    let prefixes = LinePrefixes { name: "!Name: ", author: "!Author: ", comment: "! " };
    export.metadata.write(out, prefixes)?;
    let Some(bounds) = export.region.bounds() else { return Ok(writeln!(out, ".")?) };
    let mut next_row = bounds.top;
    export.each_band(|band| {
        let rows = band[0].rect();
        // The region leaves out bands that have no cells.
        (next_row..rows.top).try_for_each(|_| writeln!(out, "."))?;
        next_row = rows.bottom();
        write_rows(band, Rect { left: bounds.left, width: bounds.width, ..rows }, b'O', out)
    })
}

/// Writes the rows of a part of a band, each up to its last live cell.
pub fn write_rows(band: &[Cells], part: Rect, alive: u8, out: &mut dyn Write) -> Result<()> {
    let mut line = Vec::new();
    for y in part.top..part.bottom() {
        line.clear();
        let own_part = |cells: &Cells| {
            part.left.max(cells.rect().left)..part.right().min(cells.rect().right())
        };
        for x in band.iter().flat_map(|cells| cells.alive_in_row(y, own_part(cells))) {
            line.resize((x - part.left) as usize, b'.');
            line.push(alive);
        }
        if line.is_empty() {
            line.push(b'.');
        }
        line.push(b'\n');
        out.write_all(&line)?;
    }
    Ok(())
}
