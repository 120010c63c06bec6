//! Writes a macrocell file. A node's line is written when the node is first seen.

use std::collections::HashMap;
use std::io::Write;

use super::{LEAF_LEVEL, corners};
use crate::Result;
use crate::grid::{Cells, Point, Rect};
use crate::pattern::Export;

/// Cells are fetched for a node of this level at a time.
const FETCH_LEVEL: u8 = 11;

pub fn write(export: &mut Export, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "[M2] (teralife {})", env!("CARGO_PKG_VERSION"))?;
    writeln!(out, "#R {}", export.rule)?;
    if export.generation > 0 {
        writeln!(out, "#G {}", export.generation)?;
    }
    export.metadata.write(out, ["#C Name: ", "#C Author: ", "#C "])?;
    let Some(bounds) = export.region.bounds() else { return Ok(()) };

    let root =
        |level: u8| square(level, Point { x: -(1 << (level - 1)), y: 1 - (1 << (level - 1)) });
    let level = (LEAF_LEVEL + 1..).find(|&level| root(level).intersection(bounds) == Some(bounds));
    let level = level.expect("some square holds the grid");
    let multi_state = export.rule.rule.states() > 2;
    let mut writer = Writer { export, out, multi_state, numbers: HashMap::new() };
    writer.node(level, root(level).corner(), None).map(drop)
}

fn square(level: u8, corner: Point) -> Rect {
    Rect::new(corner, 1 << level, 1 << level)
}

struct Writer<'a, 'b> {
    export: &'a mut Export<'b>,
    out: &'a mut dyn Write,
    multi_state: bool,
    /// The number of each node so far, by its level and its quarters or cells.
    numbers: HashMap<(u8, [u32; 4]), u32>,
}

impl Writer<'_, '_> {
    /// The number of the node at this corner, given its cells if they have been fetched.
    fn node(&mut self, level: u8, corner: Point, cells: Option<&Cells>) -> Result<u32> {
        let occupied = || self.export.region.clipped(square(level, corner)).bounds();
        let area = cells.map_or_else(occupied, |cells| Some(cells.rect()));
        let Some(shared) = area.and_then(|area| area.intersection(square(level, corner))) else {
            return Ok(0);
        };
        let quarters = corners(level)
            .map(|[dx, dy]| Point { x: corner.x + dx as i64, y: corner.y + dy as i64 });
        let mut numbers = [0; 4];
        match cells {
            None if level <= FETCH_LEVEL => {
                let cells = (self.export.read)(shared)?;
                return if cells.is_blank() {
                    Ok(0)
                } else {
                    self.node(level, corner, Some(&cells))
                };
            }
            Some(cells) if level == LEAF_LEVEL && !self.multi_state => {
                return self.leaf(corner, shared, cells);
            }
            Some(cells) if level == 1 => {
                numbers = quarters
                    .map(|at| if shared.contains(at) { cells.get(at).state().into() } else { 0 });
            }
            _ => {
                for (number, corner) in numbers.iter_mut().zip(quarters) {
                    *number = self.node(level - 1, corner, cells)?;
                }
            }
        }
        let [nw, ne, sw, se] = numbers;
        self.number(level, numbers, || format!("{level} {nw} {ne} {sw} {se}"))
    }

    fn leaf(&mut self, corner: Point, shared: Rect, cells: &Cells) -> Result<u32> {
        let mut rows = [0u8; 8];
        for y in shared.top..shared.bottom() {
            rows[(y - corner.y) as usize] = cells.bits(0, Point { y, ..corner }) as u8;
        }
        let [upper, lower] = bytemuck::cast(rows);
        self.number(LEAF_LEVEL, [upper, lower, 0, 0], || {
            let used = &rows[..rows.iter().rposition(|&row| row != 0).map_or(0, |last| last + 1)];
            let text = |row: u8| {
                (0..u8::BITS - row.leading_zeros())
                    .map(move |x| if row >> x & 1 == 1 { '*' } else { '.' })
            };
            used.iter().flat_map(|&row| text(row).chain(['$'])).collect()
        })
    }

    fn number(
        &mut self,
        level: u8,
        content: [u32; 4],
        line: impl FnOnce() -> String,
    ) -> Result<u32> {
        if content == [0; 4] {
            return Ok(0);
        }
        let next = self.numbers.len() as u32 + 1;
        let number = *self.numbers.entry((level, content)).or_insert(next);
        if number == next {
            writeln!(self.out, "{}", line())?;
        }
        Ok(number)
    }
}
