//! The lines that David Bell's dblife format adds to plaintext: rows with counts, such as
//! `23.O15.3O`, and commands to move, such as `2k3h@!`.

use super::Canvas;
use super::text::TextReader;
use crate::Result;
use crate::grid::{MAX_COORDINATE, Point};

const EXPECTED: &str = "a row has only . for dead and O for alive, each perhaps after a count";

/// Whether a line is a row in which some cells have a count.
pub fn is_row(line: &str) -> bool {
    let is_run = |run: &str| {
        let count = run.strip_suffix(['.', 'O']);
        count.is_some_and(|count| {
            !count.starts_with('0') && count.bytes().all(|byte| byte.is_ascii_digit())
        })
    };
    has_digit(line) && line.split_inclusive(['.', 'O']).all(is_run)
}

pub fn is_live_row(line: &str) -> bool {
    is_row(line) && line.contains('O')
}

/// Whether a line is a row with counts, or more likely one with a typo than a word: three quarters
/// of its characters are those of such a row.
pub fn is_nearly_row(line: &str) -> bool {
    let usual = line.chars().filter(|c| matches!(c, '.' | 'O' | '0'..='9')).count();
    is_row(line) || (has_digit(line) && line.contains('O') && 4 * usual >= 3 * line.chars().count())
}

fn has_digit(line: &str) -> bool {
    line.contains(|c: char| c.is_ascii_digit())
}

/// Whether a line is a command. Its letters are the editor's keys for the eight directions.
pub fn is_command(line: &str) -> bool {
    let moves = line.strip_suffix("@!").or(line.strip_suffix('@'));
    moves.is_some_and(|moves| moves.chars().all(|c| c.is_ascii_digit() || "hjklyubn".contains(c)))
}

/// Reads the rest of the line as row `y`, and returns its width.
pub fn read_row(text: &mut TextReader, y: i64, canvas: &mut dyn Canvas) -> Result<i64> {
    let line = text.whole_line("a row with counts")?;
    let line = line.trim_end();
    let mut x = 0;
    let mut count = 0i64;
    for (offset, byte) in line.bytes().enumerate() {
        match byte {
            b'0' if count == 0 => return Err(text.unexpected(offset, EXPECTED)),
            b'0'..=b'9' => count = count.saturating_mul(10).saturating_add((byte - b'0').into()),
            b'.' | b'O' => {
                let length = std::mem::take(&mut count).max(1);
                if length > MAX_COORDINATE - x {
                    return Err(text.error(offset, "the count goes past the limit of 2^60 cells"));
                }
                if byte == b'O' {
                    canvas.run(Point { x, y }, length, 1)?;
                }
                x += length;
            }
            _ => return Err(text.unexpected(offset, EXPECTED)),
        }
    }
    if count > 0 {
        return Err(text.error(line.len(), "a count has nothing after it"));
    }
    text.skip_line()?;
    Ok(x)
}
