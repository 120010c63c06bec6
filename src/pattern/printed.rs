//! Reads the text of `--print`: a line for each row, in which a space is a dead cell.

use super::prose::take_trailing_prose;
use super::text::{TextReader, first_line, is_indentation};
use super::{Canvas, Header, plaintext};
use crate::Result;
use crate::grid::Point;

const EXPECTED: &str = "a row has only spaces for dead and O for alive";

/// Whether a line is a row of `--print`, or one with another letter for alive.
pub fn is_row(line: &str) -> bool {
    line.chars().all(|c| c == ' ' || plaintext::is_alive(c))
}

/// Whether bytes are all as `--print` writes them.
pub fn is_exact(bytes: &[u8]) -> bool {
    bytes.contains(&b' ') && bytes.iter().all(|byte| matches!(byte, b' ' | b'O' | b'\n'))
}

/// Reads rows in which every space counts. A tab, or the `> ` of a quoted post, is indentation.
pub fn read(text: &mut TextReader, header: &mut Header, canvas: &mut dyn Canvas) -> Result<()> {
    let mut y = 0;
    let mut has_cells = false;
    loop {
        let view = text.view()?;
        if view.is_empty() {
            break;
        }
        let margin = view.iter().take_while(|&&byte| is_indentation(byte)).count();
        let indentation = indentation_in(&view[..margin]);
        if is_prose(first_line(&view[indentation..])) {
            text.skip(margin);
            take_trailing_prose(text, header, |line| line.contains('O') && is_row(line), EXPECTED)?;
            break;
        }
        text.skip(indentation);
        let (width, is_live) = read_row(text, y, canvas)?;
        has_cells |= is_live;
        if width > 0 {
            y += 1;
            header.add_row_to_frame(width, y);
        } else if y > 0 {
            // Empty lines count only between rows.
            y += 1;
        }
    }
    if !has_cells {
        header.notes.push("it has only spaces, and is taken as a board with no live cells".into());
    }
    Ok(())
}

/// How much of a line's margin is indentation. The spaces at the end of the margin are dead cells,
/// except for one after a `>`.
fn indentation_in(margin: &[u8]) -> usize {
    let Some(last_mark) = margin.iter().rposition(|&byte| byte != b' ') else { return 0 };
    last_mark + if margin[last_mark..].starts_with(b"> ") { 2 } else { 1 }
}

fn is_prose(line: &[u8]) -> bool {
    let is_valid_row = line.iter().all(|&byte| byte == b' ' || plaintext::is_alive(byte.into()));
    !is_valid_row && !is_nearly_row(&String::from_utf8_lossy(line))
}

/// Whether a line is more likely a row with a typo than a word: three fifths of its marks are `O`.
pub fn is_nearly_row(line: &str) -> bool {
    let marks = line.chars().filter(|&c| c != ' ').count();
    is_row(line) || 5 * line.matches('O').count() >= 3 * marks
}

/// Reads the rest of the line as row `y`. Returns the row's width, and whether any cell of it is alive.
fn read_row(text: &mut TextReader, y: i64, canvas: &mut dyn Canvas) -> Result<(i64, bool)> {
    let mut x = 0;
    let mut is_live = false;
    loop {
        let view = text.view()?;
        let (which, count) = plaintext::first_cells(view, b' ');
        let ends = view.get(count).is_none_or(|&byte| byte == b'\n');
        if which != 0 {
            canvas.put(Point { x, y }, which, 1)?;
        }
        text.skip(count);
        x += count as i64;
        is_live |= which != 0;
        if ends {
            text.skip_line()?;
            return Ok((x, is_live));
        } else if count < 64 {
            return Err(text.unexpected(0, EXPECTED));
        }
    }
}
