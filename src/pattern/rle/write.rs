//! Writes RLE that Golly opens in place.

use std::io::{self, Write};

use crate::Result;
use crate::grid::{Cells, Point};
use crate::pattern::Export;

const LINE: usize = 70;

pub fn write(export: &mut Export, out: &mut dyn Write) -> Result<()> {
    let corner = export.bounds.map_or(Point::default(), |bounds| bounds.corner());
    let (width, height) = export.bounds.map_or((0, 0), |bounds| (bounds.width, bounds.height));
    write!(out, "#CXRLE Pos={},{}", corner.x, corner.y)?;
    if export.generation > 0 {
        write!(out, " Gen={}", export.generation)?;
    }
    writeln!(out)?;
    export.about.write(out, ["#N ", "#O ", "#C "])?;
    writeln!(out, "x = {width}, y = {height}, rule = {}", export.rule)?;

    let multi_state = export.rule.rule.states() > 2;
    let mut lines = Lines { out, buffer: vec![0; 1 << 16], length: 0, line_start: 0 };
    let mut cursor_y = corner.y;
    export.each_band(|cells| {
        for y in cells.rect().top..cells.rect().bottom() {
            runs(cells, y, multi_state, |length, state| {
                if cursor_y < y {
                    lines.token((y - cursor_y) as u64, [0, b'$'])?;
                    cursor_y = y;
                }
                lines.token(length, tag(state, multi_state))
            })?;
        }
        Ok(())
    })?;
    lines.token(1, [0, b'!'])?;
    lines.out.write_all(&lines.buffer[..lines.length])?;
    Ok(writeln!(lines.out)?)
}

/// Gives the length and state of each run in a row, but for a last one that is dead.
#[inline]
fn runs(
    cells: &Cells,
    y: i64,
    multi_state: bool,
    mut each: impl FnMut(u64, u8) -> io::Result<()>,
) -> io::Result<()> {
    let rect = cells.rect();
    let (mut start, mut state) = (rect.left, 0);
    for left in (rect.left..=rect.right()).step_by(64) {
        let changes_in = |plane| {
            cells.bits(plane, Point { x: left, y }) ^ cells.bits(plane, Point { x: left - 1, y })
        };
        let mut changes = (0..if multi_state { cells.planes() } else { 1 })
            .fold(0, |all, plane| all | changes_in(plane));
        while changes != 0 {
            let x = left + i64::from(changes.trailing_zeros());
            if x > start {
                each((x - start) as u64, state)?;
            }
            state = if multi_state && x < rect.right() {
                cells.get(Point { x, y }).state()
            } else {
                state ^ 1
            };
            (start, changes) = (x, changes & (changes - 1));
        }
    }
    Ok(())
}

/// A state's two letters. The first is 0 where there is only one.
#[inline]
fn tag(state: u8, multi_state: bool) -> [u8; 2] {
    match state {
        _ if !multi_state => [0, b'b' + (b'o' - b'b') * state],
        0 => [0, b'.'],
        1..=24 => [0, b'A' + state - 1],
        _ => [b'o' + (state - 1) / 24, b'A' + (state - 1) % 24],
    }
}

/// Lays tokens out in lines.
struct Lines<'a> {
    out: &'a mut dyn Write,
    buffer: Vec<u8>,
    length: usize,
    line_start: usize,
}

impl Lines<'_> {
    #[inline]
    fn token(&mut self, count: u64, [prefix, letter]: [u8; 2]) -> io::Result<()> {
        let digits = if count < 10 { usize::from(count > 1) } else { count.ilog10() as usize + 1 };
        let size = digits + usize::from(prefix != 0) + 1;
        if self.length + size > self.line_start + LINE {
            self.end_line()?;
        }
        let token = &mut self.buffer[self.length..self.length + size];
        // Written blind, then overwritten if there is no count: a soup's runs cannot be predicted.
        token[0] = b'0' + (count % 10) as u8;
        if count >= 10 {
            token[..digits].iter_mut().rfold(count, |rest, digit| {
                *digit = b'0' + (rest % 10) as u8;
                rest / 10
            });
        }
        token[digits] = prefix;
        token[size - 1] = letter;
        self.length += size;
        Ok(())
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.buffer[self.length] = b'\n';
        self.length += 1;
        if self.length + 2 * LINE > self.buffer.len() {
            self.out.write_all(&self.buffer[..self.length])?;
            self.length = 0;
        }
        self.line_start = self.length;
        Ok(())
    }
}
