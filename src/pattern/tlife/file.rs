//! Reads and writes a whole `.tlife` file.

use std::io::{BufReader, Read, Write};
use std::sync::Arc;

use super::checksum::{Checksummed, damaged};
use super::header::{self, MAGIC, TlifeExtras};
use super::states::highest_state;
use super::world_header::WorldHeader;
use super::{rectangles, tree};
use crate::Result;
use crate::grid::quadtree::{Folded, Quadtree};
use crate::grid::{BigRect, Cells, Rect, Region, Size};
use crate::pattern::source::Source;
use crate::rule::{RuleFinder, RuleHold};

/// The bytes of [`MAGIC`] before its line end, which a copy as text may have changed.
const MAGIC_BEFORE_LINE_END: u64 = 6;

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
    rectangles::write(size, region, read, &mut out)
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
        let length = high << 32 | low;
        let part = file.bytes(length.try_into().unwrap_or(usize::MAX))?;
        file.verify_checksum()?;
        Ok((part, source.after(file.position)))
    })
}

/// A file that has been read once, and whose checksums are right. A grid's cells stay in the file
/// until they are asked for.
#[derive(Clone, Debug)]
pub struct TlifeFile {
    source: Source,
    pub header: WorldHeader,
    pub extras: TlifeExtras,
    /// The size of the grid that its rectangles are in. `None` if it was saved as a tree.
    grid_size: Option<Size>,
    /// A rectangle around all of those rectangles.
    bounds: Option<Rect>,
    /// The cells of an unbounded world.
    pub tree: Option<Arc<Quadtree>>,
    /// The bytes of its world, which in an autosave are not all of the file.
    length: u64,
    /// Keeps the header's rule valid, even if the world is given another.
    _rule_hold: RuleHold,
}

impl TlifeFile {
    /// Whether the bytes begin as a `.tlife` file does, however few they are.
    pub fn is_in(source: &Source) -> Result<bool> {
        source.with_bytes(|bytes| {
            let mut start = Vec::new();
            bytes.take(MAGIC_BEFORE_LINE_END).read_to_end(&mut start)?;
            Ok(!start.is_empty() && MAGIC.starts_with(&start))
        })
    }

    /// Reads the file through. It has its own rule, so `finder` only decides how long that is kept.
    pub fn open(source: Source, finder: &RuleFinder) -> Result<Self> {
        source.with_bytes(|bytes| {
            let mut file = Checksummed::new(BufReader::new(bytes));
            let (header, extras) = header::read(&mut file, finder)?;
            let grid_size = header.space.grid().map(|grid| grid.size);
            let mut bounds = None;
            let mut tree = None;
            match grid_size {
                Some(size) => rectangles::read(&mut file, size, |rect, _| {
                    bounds = Some(rect.including(bounds));
                    Ok(())
                })?,
                None => tree = Some(Arc::new(tree::read(&mut file, header.rule, &source)?)),
            }
            let is_in_an_autosave = extras.autosave.is_some() || source.is_a_part();
            if !is_in_an_autosave && file.stream.read(&mut [0])? > 0 {
                return Err(damaged("it goes on past its end"));
            }
            Ok(Self {
                source: source.clone(),
                _rule_hold: header.rule.hold(),
                header,
                extras,
                grid_size,
                bounds,
                tree,
                length: file.position,
            })
        })
    }

    /// What follows its world, in an autosave.
    pub fn rest(&self) -> Source {
        self.source.after(self.length)
    }

    /// A rectangle around all its cells.
    pub fn bounds(&self) -> Option<BigRect> {
        match &self.tree {
            Some(tree) => tree.bounds(),
            None => self.bounds.map(BigRect::from),
        }
    }

    /// The highest state of its cells. Its rule must have no maximum age.
    pub fn highest_state(&self) -> Result<u8> {
        let layers = self.header.rule.layers();
        if let Some(tree) = &self.tree {
            return Ok(tree.fold(0, |node| match node {
                Folded::Leaf(leaf) => (0..leaf[0].len())
                    .map(|word| highest_state(layers, |layer| leaf[layer][word]))
                    .fold(0, u8::max),
                Folded::Branch(_, quarters) => quarters.into_iter().fold(0, u8::max),
            }));
        }
        let mut highest = 0;
        self.each_chunk(|cells| {
            for at in cells.rect().word_starts() {
                highest = highest.max(highest_state(layers, |layer| cells.bits(layer, at)));
            }
            Ok(())
        })?;
        Ok(highest)
    }

    /// Reads a grid's cells from the file again, a chunk at a time. A tree has no such chunks.
    pub fn each_chunk(&self, mut each: impl FnMut(Cells) -> Result<()>) -> Result<()> {
        let Some(size) = self.grid_size else { return Ok(()) };
        self.source.with_bytes(|bytes| {
            let mut file = Checksummed::new(BufReader::new(bytes));
            // Each checksum covers all the bytes before it, so the header is read again too.
            header::read_json(&mut file)?;
            rectangles::read(&mut file, size, |rect, payload| {
                each(rectangles::cells_of(self.header.rule, rect, payload)?)
            })
        })
    }
}
