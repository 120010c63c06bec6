//! Plaintext: a line for each row, `.` for dead and `O` for alive. Its reader also takes the
//! lines of [`dblife`].

use std::io::Write;

use super::text::{TextReader, first_line, is_indentation};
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

fn is_row_of_letters(line: &str) -> bool {
    (is_live_row(line) && line.contains(|c| c != '*')) || dblife::is_live_row(line)
}

/// Whether a line is more likely a row with a typo than a word.
pub fn is_nearly_row(line: &str) -> bool {
    // Some people write another mark for dead, or a remark after a row.
    let is_usual = |c: &char| {
        matches!(c, '.' | 'O' | '*')
            || (matches!(*c, '-' | '_' | '·' | char::REPLACEMENT_CHARACTER) && line.contains('O'))
    };
    let first_word = line.split(' ').next().unwrap_or_default();
    is_row(line)
        || 5 * line.chars().filter(is_usual).count() >= 3 * line.chars().count()
        || (first_word.len() >= 3 && first_word.contains('O') && is_row(first_word))
}

pub fn read(text: &mut TextReader, header: &mut Header, canvas: &mut dyn Canvas) -> Result<()> {
    let (mut y, mut has_letters, mut is_after_a_gap) = (0, false, false);
    loop {
        let view = text.view()?;
        let blank = view.iter().take_while(|&&byte| byte == b'\n' || is_indentation(byte)).count();
        // Blank rows count, but not those before the first row or after the last.
        if y > 0 {
            y += view[..blank].iter().filter(|&&byte| byte == b'\n').count() as i64;
        }
        let line = first_line(&view[blank..]);
        if view.is_empty() {
            return Ok(());
        } else if blank > 0 {
            is_after_a_gap |= view[..blank].contains(&b'\n');
            text.skip(blank);
        } else if matches!(line[0], b'!' | b'#') {
            text.take_comment(&mut header.metadata)?;
        } else if has_letters
            && is_after_a_gap
            && line.trim_ascii_end().iter().all(|byte| b"* ".contains(byte))
        {
            // Below a pattern of letters, a line of `*` is a text divider, not cells.
            return trailing_prose(text, header, is_row_of_letters, EXPECTED);
        } else if let Some(kind) = RowKind::of(line) {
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
            header.frame = [header.frame[0].max(width), y];
        } else if has_letters {
            return trailing_prose(text, header, is_row_of_letters, EXPECTED);
        } else {
            let is_pattern = |line: &str| is_live_row(line) || dblife::is_live_row(line);
            return trailing_prose(text, header, is_pattern, EXPECTED);
        }
    }
}

/// How a line of the pattern is written.
enum RowKind {
    /// A character for each cell.
    Cells,
    Counts,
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
        let cells = view.iter().take(64).take_while(|&&byte| is_cell(byte.into()));
        let (which, count) = cells.fold((0, 0), |(which, count), &byte| {
            (which | u64::from(byte != b'.') << count, count + 1)
        });
        let spaces =
            view[count..].iter().take_while(|&&byte| byte != b'>' && is_indentation(byte)).count();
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

/// Takes the rest as comments, unless more of the pattern follows: then this line is an error.
pub fn trailing_prose(
    text: &mut TextReader,
    header: &mut Header,
    is_pattern: fn(&str) -> bool,
    expected: &str,
) -> Result<()> {
    let cells = text.view()?.iter().take_while(|&&byte| is_cell(byte.into())).count();
    let fault = text.unexpected(cells, expected);
    let (place, comments) = (text.place(0), header.metadata.comments.len());
    text.take_comments(header)?;
    if header.metadata.is_truncated()
        || header.metadata.comments[comments..].iter().any(|line| is_pattern(line))
    {
        return Err(fault);
    }
    header.notes.push(format!("took the text from {place} on as comments"));
    Ok(())
}

pub fn write(export: &mut Export, out: &mut dyn Write) -> Result<()> {
    export.metadata.write(out, ["!Name: ", "!Author: ", "! "])?;
    let Some(bounds) = export.region.bounds() else { return Ok(writeln!(out, ".")?) };
    let mut next_row = bounds.top;
    export.each_band(|band| {
        let rows = band[0].rect();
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
        line.resize(line.len().max(1), b'.');
        line.push(b'\n');
        out.write_all(&line)?;
    }
    Ok(())
}
