//! MCell's format, which is read and not written.

use super::text::{TextReader, after};
use super::{Canvas, Header, Measure, RuleLine};
use crate::Result;
use crate::grid::{MAX_COORDINATE, Point, Rect, Size};

pub const SIGNATURE: &str = "#MCell";

/// A state past `highest_state` is read as 1.
pub fn read(
    text: &mut TextReader,
    header: &mut Header,
    canvas: &mut dyn Canvas,
    highest_state: u8,
) -> Result<()> {
    let mut cells = CellLines { highest_state, ..CellLines::default() };
    let mut board = None;
    let mut wraps = false;
    text.lower_gzip_allowance();
    while let Some(line) = text.next_line()? {
        let (tag, value) = line.split_at(line.find([' ', '\t']).unwrap_or(line.len()));
        match tag {
            "#L" => cells.read(text, &line, canvas)?,
            // The first of these that a file has gives the rule.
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
            let edges = if wraps { 'T' } else { 'P' };
            rule.text += &format!(":{edges}{},{}", board.width(), board.height());
        }
        header.origin = cells.measure.bounds.map(|bounds| centring(bounds, board.rect()).into());
    }
    Ok(())
}

/// The offset that puts some cells in the middle of a grid. An odd margin is wider at the top and left.
fn centring(cells: Rect, grid: Rect) -> Point {
    let left_margin = (grid.width + 1 - cells.width) / 2;
    let top_margin = (grid.height + 1 - cells.height) / 2;
    Point { x: grid.left + left_margin - cells.left, y: grid.top + top_margin - cells.top }
}

/// Reads the `#L` lines, which are runs as in RLE. A run may go on in the next line.
#[derive(Default)]
struct CellLines {
    highest_state: u8,
    /// Where the next run begins.
    at: Point,
    /// The run length whose digits are being read, or 0 if there are none.
    count: i64,
    /// What a prefix adds to the next letter's state.
    base: u16,
    /// Of the cells so far, for centring them.
    measure: Measure,
}

impl CellLines {
    fn read(&mut self, text: &mut TextReader, line: &str, canvas: &mut dyn Canvas) -> Result<()> {
        // A line that is longer than the view would be cut short, so it is refused.
        text.whole_line("a line of cells")?;
        for (offset, byte) in line.bytes().enumerate().skip("#L".len()) {
            let length = self.count.max(1);
            match byte {
                b' ' | b'\t' | b'!' => {}
                b'0'..=b'9' => {
                    let count = self.count.saturating_mul(10).saturating_add((byte - b'0').into());
                    self.count = count.min(MAX_COORDINATE);
                }
                // There are 24 letters from A to X, and each prefix adds as many again.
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
