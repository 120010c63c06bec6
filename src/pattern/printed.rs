//! Reads the text of `--print`: a line for each row, in which a space is a dead cell.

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
    let (mut y, mut has_cells) = (0, false);
    loop {
        let view = text.view()?;
        if view.is_empty() {
            break;
        }
        let margin = &view[..view.iter().take_while(|&&byte| is_indentation(byte)).count()];
        let indentation = margin
            .iter()
            .rposition(|&byte| byte != b' ')
            .map_or(0, |last| last + 1 + usize::from(margin[last..].starts_with(b"> ")));
        let line = first_line(&view[indentation..]);
        if !line.iter().all(|&byte| byte == b' ' || plaintext::is_alive(byte.into()))
            && !is_nearly_row(&String::from_utf8_lossy(line))
        {
            let margin = margin.len();
            text.skip(margin);
            plaintext::trailing_prose(
                text,
                header,
                |line| line.contains('O') && is_row(line),
                EXPECTED,
            )?;
            break;
        }
        text.skip(indentation);
        let (width, is_live) = read_row(text, y, canvas)?;
        // Empty lines count only between rows.
        if width > 0 || y > 0 {
            y += 1;
        }
        has_cells |= is_live;
        if width > 0 {
            header.frame = [header.frame[0].max(width), y];
        }
    }
    if !has_cells {
        header.notes.push("it has only spaces, and is taken as a board with no live cells".into());
    }
    Ok(())
}

/// Whether a line is more likely a row with a typo than a word.
pub fn is_nearly_row(line: &str) -> bool {
    let marks = line.chars().filter(|&c| c != ' ').count();
    is_row(line) || 5 * line.matches('O').count() >= 3 * marks
}

/// Returns the row's width, and whether any cell of it is alive.
fn read_row(text: &mut TextReader, y: i64, canvas: &mut dyn Canvas) -> Result<(i64, bool)> {
    let (mut x, mut is_live) = (0, false);
    loop {
        let view = text.view()?;
        let cells = view
            .iter()
            .take(64)
            .take_while(|&&byte| byte == b' ' || plaintext::is_alive(byte.into()));
        let (which, count) = cells.fold((0, 0), |(which, count), &byte| {
            (which | u64::from(byte != b' ') << count, count + 1)
        });
        let ends = view.get(count).is_none_or(|&byte| byte == b'\n');
        if which != 0 {
            canvas.put(Point { x, y }, which, 1)?;
        }
        text.skip(count);
        x += count as i64;
        is_live |= which != 0;
        if ends {
            return text.skip_line().map(|()| (x, is_live));
        } else if count < 64 {
            return Err(text.unexpected(0, EXPECTED));
        }
    }
}
