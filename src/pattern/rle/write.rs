//! Writes RLE that Golly opens in place.

use std::io::Write;
use std::mem;

use crate::Result;
use crate::grid::{Cell, Cells, Point};
use crate::pattern::Export;
use crate::util::threads::prelude::*;

const LINE: u8 = 70;
/// The cells that one thread encodes at a time, from the start of a line.
const PIECE_CELLS: i64 = 1 << 20;

pub fn write(export: &mut Export, out: &mut dyn Write) -> Result<()> {
    let bounds = export.region.bounds();
    let corner = bounds.map_or(Point::default(), |bounds| bounds.corner());
    let (width, height) = bounds.map_or((0, 0), |bounds| (bounds.width, bounds.height));
    let position = export.origin.plus(corner);
    write!(out, "#CXRLE Pos={},{}", position.x, position.y)?;
    if !export.generation.is_zero() {
        write!(out, " Gen={}", export.generation)?;
    }
    writeln!(out)?;
    export.metadata.write(out, ["#N ", "#O ", "#C "])?;
    writeln!(out, "x = {width}, y = {height}, rule = {}", export.rule)?;

    let multi_state = export.rule.rule.states() > 2;
    let (mut last, mut cursor_y) = (Lines::default(), corner.y);
    export.each_band(|band| {
        // Each row that has cells, and the row ends before it.
        let has_cells = |&y: &i64| !band.iter().all(|cells| cells.is_blank_row(y));
        let rows = (band[0].rect().top..band[0].rect().bottom()).filter(has_cells);
        let rows: Vec<_> = rows.map(|y| (y, y - mem::replace(&mut cursor_y, y))).collect();
        let pieces = rows.par_chunks((PIECE_CELLS / width).max(1) as usize);
        for piece in
            pieces.map(|rows| encode(band, corner.x, rows, multi_state)).collect::<Vec<_>>()
        {
            mem::replace(&mut last, piece).write(out)?;
        }
        Ok(())
    })?;
    last.token(1, [0, b'!']);
    last.write(out)?;
    export.write_rule_text(out, "")
}

/// Encodes rows that begin at column `left`.
fn encode(band: &[Cells], left: i64, rows: &[(i64, i64)], multi_state: bool) -> Lines {
    let mut lines = Lines::default();
    for &(y, row_ends) in rows {
        if row_ends > 0 {
            lines.token(row_ends as u64, [0, b'$']);
        }
        let runs = if multi_state { runs::<true> } else { runs::<false> };
        band.iter().fold(left, |start, cells| runs(cells, start, y, &mut lines));
    }
    lines
}

/// Writes each run in a row, except a final dead run. Takes the column at which the first dead run
/// starts, and returns that of the last.
fn runs<const MULTI_STATE: bool>(cells: &Cells, mut start: i64, y: i64, lines: &mut Lines) -> i64 {
    let (rect, mut state) = (cells.rect(), 0);
    for left in (rect.left..=rect.right()).step_by(64) {
        let (mut words, mut changes) = ([0; 9], 0);
        let layers = &mut words[..if MULTI_STATE { cells.layers() } else { 1 }];
        for (plane, word) in layers.iter_mut().enumerate() {
            *word = cells.bits(plane, Point { x: left, y });
            changes |= *word ^ cells.bits(plane, Point { x: left - 1, y });
        }
        while changes != 0 {
            let x = left + i64::from(changes.trailing_zeros());
            if x > start {
                lines.token(
                    (x - start) as u64,
                    if MULTI_STATE { tag(state) } else { [0, b"bo"[usize::from(state & 1)]] },
                );
            }
            state = if MULTI_STATE {
                Cell::in_words(layers.iter().copied(), x - left).state()
            } else {
                state ^ 1
            };
            (start, changes) = (x, changes & (changes - 1));
        }
    }
    start
}

/// A state's two letters. The first is 0 where there is only one.
#[inline]
fn tag(state: u8) -> [u8; 2] {
    match state {
        0..=24 => [0, b".ABCDEFGHIJKLMNOPQRSTUVWX"[usize::from(state)]],
        _ => [b'o' + (state - 1) / 24, b'A' + (state - 1) % 24],
    }
}

/// Lays tokens out in lines.
struct Lines {
    finished: Vec<u8>,
    /// As long as a `u8` can index, so that no index needs checking.
    line: [u8; 256],
    length: u8,
}

impl Default for Lines {
    fn default() -> Self {
        Self { finished: Vec::new(), line: [0; 256], length: 0 }
    }
}

impl Lines {
    #[inline(always)]
    fn token(&mut self, count: u64, [prefix, letter]: [u8; 2]) {
        let digits = if count < 10 { u8::from(count > 1) } else { count.ilog10() as u8 + 1 };
        let size = digits + u8::from(prefix != 0) + 1;
        if self.length + size > LINE {
            self.end_line();
        }
        let start = self.length;
        // Always written, and overwritten if not needed: on a soup, a branch would be mispredicted.
        self.line[usize::from(start)] = b'0'.wrapping_add(count as u8);
        if count >= 10 {
            self.line[usize::from(start)..usize::from(start + digits)].iter_mut().rfold(
                count,
                |rest, digit| {
                    *digit = b'0' + (rest % 10) as u8;
                    rest / 10
                },
            );
        }
        self.line[usize::from(start + digits)] = prefix;
        self.line[usize::from(start + size - 1)] = letter;
        self.length = start + size;
    }

    fn write(mut self, out: &mut dyn Write) -> Result<()> {
        if self.length > 0 {
            self.end_line();
        }
        Ok(out.write_all(&self.finished)?)
    }

    fn end_line(&mut self) {
        self.finished.extend(&self.line[..usize::from(self.length)]);
        self.finished.push(b'\n');
        self.length = 0;
    }
}
