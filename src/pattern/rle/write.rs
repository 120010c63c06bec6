//! Writes RLE that Golly opens in place.

use std::io::Write;
use std::mem;

use crate::Result;
use crate::grid::{Cell, Cells, Point};
use crate::pattern::Export;
use crate::pattern::metadata::LinePrefixes;
use crate::util::threads::prelude::*;

/// The most characters in a line of cells.
const LINE_LENGTH: u8 = 70;
/// The cells that one thread encodes at a time, from the start of a line.
const PIECE_CELLS: i64 = 1 << 20;

/// A tag's two letters. The first is 0 where there is only one.
type Tag = [u8; 2];
const ROW_END: Tag = [0, b'$'];
const PATTERN_END: Tag = [0, b'!'];

/// A row that has cells.
struct OccupiedRow {
    y: i64,
    /// The ends of rows to write before it, which is its distance from the last such row.
    row_ends: i64,
}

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
    export.metadata.write(out, LinePrefixes { name: "#N ", author: "#O ", comment: "#C " })?;
    writeln!(out, "x = {width}, y = {height}, rule = {}", export.rule)?;

    let multi_state = export.rule.rule.states() > 2;
    let rows_in_a_piece = (PIECE_CELLS / width.max(1)).max(1) as usize;
    let mut last_y = corner.y;
    // The latest piece is held back, so that the `!` can go on its last line.
    let mut last_piece = RleLines::default();
    export.each_band(|band| {
        let rect = band[0].rect();
        let has_cells = |&y: &i64| !band.iter().all(|cells| cells.is_blank_row(y));
        let occupied_row = |y| OccupiedRow { y, row_ends: y - mem::replace(&mut last_y, y) };
        let rows = Vec::from_iter((rect.top..rect.bottom()).filter(has_cells).map(occupied_row));
        let encode_piece = |rows| encode(band, corner.x, rows, multi_state);
        let pieces: Vec<RleLines> = rows.par_chunks(rows_in_a_piece).map(encode_piece).collect();
        for piece in pieces {
            mem::replace(&mut last_piece, piece).write(out)?;
        }
        Ok(())
    })?;
    last_piece.token(1, PATTERN_END);
    last_piece.write(out)?;
    export.write_rule_text(out, "")
}

/// Encodes rows that begin at column `left`.
fn encode(band: &[Cells], left: i64, rows: &[OccupiedRow], multi_state: bool) -> RleLines {
    let mut lines = RleLines::default();
    let runs = if multi_state { runs::<true> } else { runs::<false> };
    for &OccupiedRow { y, row_ends } in rows {
        if row_ends > 0 {
            lines.token(row_ends as u64, ROW_END);
        }
        let mut dead_run_start = left;
        for cells in band {
            dead_run_start = runs(cells, dead_run_start, y, &mut lines);
        }
    }
    lines
}

/// Writes each run in a row, except a final dead run. Takes the column at which the first dead run
/// starts, and returns that of the last.
fn runs<const MULTI_STATE: bool>(
    cells: &Cells,
    mut start: i64,
    y: i64,
    lines: &mut RleLines,
) -> i64 {
    let rect = cells.rect();
    // The state of the run that begins at `start`.
    let mut state = 0;
    for left in (rect.left..=rect.right()).step_by(64) {
        let mut words = [0; 9];
        // A bit for each of these 64 cells that differs from the cell to its west.
        let mut changes = 0;
        let layers = &mut words[..if MULTI_STATE { cells.layers() } else { 1 }];
        for (layer, word) in layers.iter_mut().enumerate() {
            *word = cells.bits(layer, Point { x: left, y });
            changes |= *word ^ cells.bits(layer, Point { x: left - 1, y });
        }
        while changes != 0 {
            let x = left + i64::from(changes.trailing_zeros());
            if x > start {
                let tag = if MULTI_STATE { tag(state) } else { [0, b"bo"[usize::from(state & 1)]] };
                lines.token((x - start) as u64, tag);
            }
            state = if MULTI_STATE {
                Cell::in_words(layers.iter().copied(), x - left).state()
            } else {
                state ^ 1
            };
            start = x;
            // Clear the lowest bit.
            changes &= changes - 1;
        }
    }
    start
}

/// A state's tag, under a rule of more than two states.
#[inline]
fn tag(state: u8) -> Tag {
    match state {
        0..=24 => [0, b".ABCDEFGHIJKLMNOPQRSTUVWX"[usize::from(state)]],
        _ => [b'o' + (state - 1) / 24, b'A' + (state - 1) % 24],
    }
}

/// Lays runs out in lines. No run is split between two lines.
struct RleLines {
    /// The lines that have been ended.
    finished: Vec<u8>,
    /// The present line. It is as long as a `u8` can index, so that no index needs checking.
    line: [u8; 256],
    /// How much of `line` is used: at most [`LINE_LENGTH`].
    length: u8,
}

impl Default for RleLines {
    fn default() -> Self {
        Self { finished: Vec::new(), line: [0; 256], length: 0 }
    }
}

impl RleLines {
    /// Adds a run. A count of 1 is left out.
    #[inline(always)]
    fn token(&mut self, count: u64, [prefix, letter]: Tag) {
        let digits = if count < 10 { u8::from(count > 1) } else { count.ilog10() as u8 + 1 };
        let size = digits + u8::from(prefix != 0) + 1;
        if self.length + size > LINE_LENGTH {
            self.end_line();
        }
        let start = self.length;
        // Always written, and overwritten if not needed: on a soup, a branch would be mispredicted.
        self.line[usize::from(start)] = b'0'.wrapping_add(count as u8);
        if count >= 10 {
            let mut rest = count;
            for digit in self.line[usize::from(start)..usize::from(start + digits)].iter_mut().rev()
            {
                *digit = b'0' + (rest % 10) as u8;
                rest /= 10;
            }
        }
        // Likewise, the letter overwrites a prefix of 0.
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
