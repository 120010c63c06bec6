//! `.tlife`, the format that holds all of a world. `docs/formats.md` gives its layout.

mod checksum;
mod compression;
mod header;
mod states;
mod tree;
mod world_header;

#[cfg(test)]
mod tests;

use std::io::{self, BufReader, Read, Write};
use std::sync::Arc;

use super::Source;
use crate::Result;
use crate::grid::quadtree::{Folded, Quadtree};
use crate::grid::{BigRect, Cells, Rect, Region, Size, Space};
use crate::rule::Rule;
use crate::util::threads::prelude::*;
use checksum::{Checksummed, damaged};
pub use compression::{pack, unpack};
use header::MAGIC;
pub use header::{AutosaveHeader, DefaultTorus, RunTarget, TlifeExtras, read_header};
use states::{check_states, highest_state};
pub use world_header::WorldHeader;

/// A band of the world is cut into this many blocks, which are compressed in parallel.
const BLOCKS_IN_A_BAND: i64 = 8;

/// Writes the cells of an unbounded world.
pub fn write_tree(
    header: &WorldHeader,
    extras: &TlifeExtras,
    cells: &Quadtree,
    out: &mut dyn Write,
) -> Result<()> {
    let mut out = Checksummed::new(out);
    header::write(header, extras, &mut out)?;
    Ok(tree::write(cells, &mut out)?)
}

/// Writes the cells within a region of a grid. All others are dead.
pub fn write(
    header: &WorldHeader,
    extras: &TlifeExtras,
    size: Size,
    region: &Region,
    read: &mut dyn FnMut(Rect) -> Result<Cells>,
    out: &mut dyn Write,
) -> Result<()> {
    let mut out = Checksummed::new(out);
    header::write(header, extras, &mut out)?;
    // No two blocks may share a row, so a band is written from its first cell to its last.
    for band in region.bands().map(|band| band.bounds()) {
        let cells = read(band)?;
        let rows = (band.height / BLOCKS_IN_A_BAND).max((1 << 20) / band.width).max(1);
        let blocks: Vec<_> = band.bands_of(rows).collect();
        let packed = blocks.par_iter().map(|block| pack(cells.bytes(block.top..block.bottom())));
        for (block, packed) in blocks.iter().zip(packed.collect::<io::Result<Vec<_>>>()?) {
            let Some(payload) = packed else { continue };
            let (columns, rows) = size.indices(*block);
            let (width, height, length) = (columns.len(), rows.len(), payload.len());
            let head = [columns.start, rows.start, width as u32, height as u32, length as u32];
            out.write_with_checksum(&[bytemuck::bytes_of(&head), &payload])?;
        }
    }
    // A block's head of five zeros marks the end.
    Ok(out.write_with_checksum(&[&[0; 20]])?)
}

/// Writes bytes that follow an autosave's world, with their length and a checksum.
pub fn write_part(bytes: &[u8], out: &mut dyn Write) -> Result<()> {
    let length = (bytes.len() as u64).to_le_bytes();
    Ok(Checksummed::new(out).write_with_checksum(&[&length, bytes])?)
}

/// Reads what [`write_part`] wrote. Returns that, and the rest of the source.
pub fn read_part(source: &Source) -> Result<(Vec<u8>, Source)> {
    source.with_bytes(|bytes| {
        let mut file = Checksummed::new(bytes);
        let [low, high] = file.numbers()?.map(u64::from);
        let part = file.bytes((high << 32 | low).try_into().unwrap_or(usize::MAX))?;
        file.verify_checksum()?;
        Ok((part, source.after(file.position)))
    })
}

/// A file that has been read once, and whose checksums are right.
#[derive(Clone, Debug)]
pub struct TlifeFile {
    source: Source,
    pub header: WorldHeader,
    pub extras: TlifeExtras,
    /// A rectangle around all its blocks.
    bounds: Option<Rect>,
    /// An unbounded world has this in place of blocks.
    pub tree: Option<Arc<Quadtree>>,
    /// The bytes of its world.
    length: u64,
}

impl TlifeFile {
    /// Whether the bytes begin as a `.tlife` file does, however few they are.
    pub fn is_in(source: &Source) -> Result<bool> {
        source.with_bytes(|bytes| {
            let mut start = Vec::new();
            bytes.take(6).read_to_end(&mut start)?;
            Ok(!start.is_empty() && MAGIC.starts_with(&start))
        })
    }

    pub fn open(source: Source) -> Result<Self> {
        scan(&source, |_, _, _| Ok(()))
    }

    /// What follows its world, in an autosave.
    pub fn rest(&self) -> Source {
        self.source.after(self.length)
    }

    /// A rectangle around all its cells.
    pub fn bounds(&self) -> Option<BigRect> {
        self.tree.as_deref().map_or(self.bounds.map(BigRect::from), Quadtree::bounds)
    }

    /// The highest state of its cells. Its rule must have no maximum age.
    pub fn highest_state(&self) -> Result<u8> {
        let layers = self.header.rule.layers();
        if let Some(tree) = &self.tree {
            return Ok(tree.fold(0, |node| match node {
                Folded::Leaf(leaf) => (0..leaf[0].len())
                    .map(|word| highest_state(layers, |plane| leaf[plane][word]))
                    .fold(0, u8::max),
                Folded::Branch(_, quarters) => quarters.into_iter().fold(0, u8::max),
            }));
        }
        let mut highest = 0;
        self.each_block(|cells| {
            for at in cells.rect().word_starts() {
                highest = highest.max(highest_state(layers, |plane| cells.bits(plane, at)));
            }
            Ok(())
        })?;
        Ok(highest)
    }

    /// Reads the file again, a block at a time.
    pub fn each_block(&self, mut each: impl FnMut(Cells) -> Result<()>) -> Result<()> {
        scan(&self.source, |header, rect, payload| each(cells_of(header.rule, rect, payload)?))
            .map(drop)
    }
}

/// Reads a whole world. For a grid, it calls `each` with the rectangle and the payload of each block.
fn scan(
    source: &Source,
    mut each: impl FnMut(&WorldHeader, Rect, &[u8]) -> Result<()>,
) -> Result<TlifeFile> {
    source.with_bytes(|bytes| {
        let mut file = Checksummed::new(BufReader::new(bytes));
        let (header, extras) = header::read(&mut file)?;
        let mut bounds = None;
        let mut tree = None;
        match header.space {
            Space::Grid(grid) => read_blocks(&mut file, grid.size, |rect, payload| {
                bounds = Some(rect.including(bounds));
                each(&header, rect, payload)
            })?,
            Space::Strip(_) | Space::Plane => {
                tree = Some(Arc::new(tree::read(&mut file, header.rule, source)?));
            }
        }
        let is_in_an_autosave = extras.autosave.is_some() || source.is_a_part();
        if !is_in_an_autosave && file.stream.read(&mut [0])? > 0 {
            return Err(damaged("it goes on past its end"));
        }
        Ok(TlifeFile {
            source: source.clone(),
            header,
            extras,
            bounds,
            tree,
            length: file.position,
        })
    })
}

fn read_blocks(
    file: &mut Checksummed<impl Read>,
    size: Size,
    mut each: impl FnMut(Rect, &[u8]) -> Result<()>,
) -> Result<()> {
    // The part of the grid below all the blocks so far.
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

fn cells_of(rule: Rule, rect: Rect, payload: &[u8]) -> Result<Cells> {
    let cells = Cells::from_bytes(rect, rule.layers(), |bytes| unpack(payload, bytes));
    let cells = cells.ok_or_else(|| damaged("a block does not hold its cells"))?;
    if rule.layers() > 1 {
        rect.word_starts().try_for_each(|at| check_states(rule, |plane| cells.bits(plane, at)))?;
    }
    Ok(cells)
}
