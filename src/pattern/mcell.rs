//! MCell's format, which is read and not written.

use super::text::{TextReader, after};
use super::{Canvas, Header, Measure, RuleLine};
use crate::Result;
use crate::grid::{MAX_COORDINATE, Point, Size};

pub const SIGNATURE: &str = "#MCell";

/// A state past `highest_state` is read as 1.
pub fn read(
    text: &mut TextReader,
    header: &mut Header,
    canvas: &mut dyn Canvas,
    highest_state: u8,
) -> Result<()> {
    let mut cells = CellLines { highest_state, ..CellLines::default() };
    let (mut board, mut wraps) = (None, false);
    text.lower_gzip_allowance();
    while let Some(line) = text.next_line()? {
        let (tag, value) = line.split_at(line.find([' ', '\t']).unwrap_or(line.len()));
        match tag {
            "#L" => cells.read(text, &line, canvas)?,
            "#GOLLY" | "#RULE" => {
                header.rule = header.rule.take().or_else(|| text.rule(&line, value))
            }
            "#BOARD" => {
                let size = value.trim().parse::<Size>();
                board = Some(size.map_err(|error| text.error_in(&line, value, error))?);
            }
            "#WRAP" => wraps = value.trim() == "1",
            _ if after(&line, "#D").is_some() || tag == "#N" => {
                text.take_comment(&mut header.metadata)?;
                continue;
            }
            _ => {}
        }
        text.skip_line()?;
    }
    // A board becomes the rule's grid suffix, and the cells are centred on it.
    if let Some(board) = board {
        let rule = header
            .rule
            .get_or_insert_with(|| RuleLine { text: "B3/S23".into(), place: text.place(0) });
        if !rule.text.contains(':') {
            rule.text +=
                &format!(":{}{},{}", if wraps { 'T' } else { 'P' }, board.width(), board.height());
        }
        let grid = board.rect();
        header.origin = cells.measure.bounds.map(|bounds| {
            let x = grid.left + (grid.width + 1 - bounds.width) / 2 - bounds.left;
            Point { x, y: grid.top + (grid.height + 1 - bounds.height) / 2 - bounds.top }.into()
        });
    }
    Ok(())
}

/// Reads the `#L` lines, which are runs as in RLE. A run may go on in the next line.
#[derive(Default)]
struct CellLines {
    highest_state: u8,
    at: Point,
    count: i64,
    /// What a prefix adds to the next letter's state.
    base: u16,
    measure: Measure,
}

impl CellLines {
    fn read(&mut self, text: &mut TextReader, line: &str, canvas: &mut dyn Canvas) -> Result<()> {
        text.whole_line("a line of cells")?;
        for (offset, byte) in line.bytes().enumerate().skip(2) {
            let length = self.count.max(1);
            match byte {
                b' ' | b'\t' | b'!' => {}
                b'0'..=b'9' => {
                    self.count = self
                        .count
                        .saturating_mul(10)
                        .saturating_add((byte - b'0').into())
                        .min(MAX_COORDINATE)
                }
                b'a'..=b'j' => self.base = 24 * u16::from(byte - b'a' + 1),
                b'$' => {
                    self.at = Point { x: 0, y: self.at.y + length };
                    self.count = 0;
                }
                b'.' => {
                    self.at.x += length;
                    self.count = 0;
                }
                b'A'..=b'X' => {
                    let state = u8::try_from(self.base + u16::from(byte - b'A' + 1)).ok();
                    let state = state.filter(|&state| state <= self.highest_state).unwrap_or(1);
                    self.measure.run(self.at, length, state)?;
                    canvas.run(self.at, length, state)?;
                    self.at.x += length;
                    self.count = 0;
                    self.base = 0;
                }
                _ => {
                    return Err(text.unexpected(
                        offset,
                        "MCell's cells are '.', A to X after any of a to j, '$' and counts",
                    ));
                }
            }
            if self.at.x.max(self.at.y) >= MAX_COORDINATE {
                return Err(text.error(offset, "the cells go past the limit of 2^60"));
            }
        }
        Ok(())
    }
}
