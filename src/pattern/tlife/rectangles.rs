//! A grid's cells in a `.tlife` file: rectangles from the top down, no two of which share a row.
//!
//! Each chunk has a head of five numbers: the rectangle's first column and row, its width and height,
//! and the length of the payload that follows. A head with no height marks the end.

use std::io::{self, Read, Write};

use super::checksum::{Checksummed, damaged};
use super::compression::{pack, unpack};
use super::states::check_states;
use crate::Result;
use crate::grid::{Cells, Rect, Region, Size};
use crate::rule::Rule;
use crate::util::threads::prelude::*;

/// A band of the world is cut into this many chunks, which are compressed in parallel.
const CHUNKS_IN_A_BAND: i64 = 8;
/// It is cut into fewer if they would have much fewer cells than this.
const LEAST_CHUNK_CELLS: i64 = 1 << 20;

const LAST_HEAD: [u32; 5] = [0; 5];

/// Writes the cells within a region of a grid. Chunks with no cells are left out.
pub fn write(
    size: Size,
    region: &Region,
    read: &mut dyn FnMut(Rect) -> Result<Cells>,
    out: &mut Checksummed<impl Write>,
) -> Result<()> {
    // No two chunks may share a row, so a band is written from its first cell to its last.
    for band in region.bands().map(|band| band.bounds()) {
        let cells = read(band)?;
        let height = (band.height / CHUNKS_IN_A_BAND).max(LEAST_CHUNK_CELLS / band.width).max(1);
        let rects: Vec<Rect> = band.bands_of(height).collect();
        let payloads = rects.par_iter().map(|rect| pack(cells.bytes(rect.top..rect.bottom())));
        let payloads: Vec<Option<Vec<u8>>> = payloads.collect::<io::Result<_>>()?;
        for (&rect, payload) in rects.iter().zip(payloads) {
            let Some(payload) = payload else { continue };
            let (columns, rows) = size.indices(rect);
            let (width, height) = (columns.len() as u32, rows.len() as u32);
            let head = [columns.start, rows.start, width, height, payload.len() as u32];
            out.write_with_checksum(&[bytemuck::bytes_of(&head), &payload])?;
        }
    }
    Ok(out.write_with_checksum(&[bytemuck::bytes_of(&LAST_HEAD)])?)
}

/// Calls `each` with the rectangle and the payload of each chunk.
pub fn read(
    file: &mut Checksummed<impl Read>,
    size: Size,
    mut each: impl FnMut(Rect, &[u8]) -> Result<()>,
) -> Result<()> {
    // The part of the grid below all the chunks so far.
    let mut free = size.rect();
    loop {
        let [column, row, width, height, length] = file.numbers()?;
        let payload = file.bytes(length as usize)?;
        file.verify_checksum()?;
        if height == 0 {
            return Ok(());
        }
        let rect = Rect::new(size.point(column, row), width.into(), height.into());
        if free.intersection(rect) != Some(rect) {
            return Err(damaged("a block is out of place"));
        }
        free = Rect::spanning(free.left..free.right(), rect.bottom()..free.bottom());
        each(rect, &payload)?;
    }
}

/// The cells in a chunk's payload, which must all be in states that the rule has.
pub fn cells_of(rule: Rule, rect: Rect, payload: &[u8]) -> Result<Cells> {
    let cells = Cells::from_bytes(rect, rule.layers(), |bytes| unpack(payload, bytes));
    let cells = cells.ok_or_else(|| damaged("a block does not hold its cells"))?;
    if rule.layers() > 1 {
        rect.word_starts().try_for_each(|at| check_states(rule, |layer| cells.bits(layer, at)))?;
    }
    Ok(cells)
}
