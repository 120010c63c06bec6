//! A rectangle of cells that is kept as a tree, so that it costs by its cells and not by its area.

use super::quadtree::{Quadtree, TREE_ORIGIN};
use super::{BigPoint, Cells, Kept, Rect, Region, Turn};
use crate::util::format;
use crate::{Error, Result};

/// The cells of a rectangle of any size.
#[derive(Debug)]
pub struct TreeCells {
    pub rect: Rect,
    /// It has no cell outside `rect`.
    pub tree: Quadtree,
}

impl TreeCells {
    /// The most different leaves that are taken from a world: those of a soup that is 23,000 across.
    const MAX_LEAVES: usize = 1 << 19;

    /// A rectangle of dead cells.
    pub fn new(rect: Rect, layers: usize) -> Self {
        Self { rect, tree: Quadtree::new(layers) }
    }

    /// A tree's cells, within their bounds. `None` if there are none, or if any is past 2^60.
    pub fn around(tree: Quadtree) -> Option<Self> {
        Some(Self { rect: tree.bounds()?.near()?, tree })
    }

    /// Refuses cells that would take too long to copy, or too much memory.
    pub fn check_size(&self) -> Result<()> {
        if self.tree.store.most_leaves() <= Self::MAX_LEAVES {
            return Ok(());
        }
        Err(Error::Limit(format!(
            "the cells are past the limit of {} different squares of 32x32 for copying and moving; \
             select fewer, or use a file",
            format::grouped(Self::MAX_LEAVES as u64)
        )))
    }

    /// The smallest rectangle around the cells that are not dead.
    pub fn bounds(&self) -> Option<Rect> {
        self.tree.bounds()?.near()
    }

    /// A region outside which every cell is dead.
    pub fn occupied(&self) -> Result<Region> {
        let (region, origin) = self.tree.region()?;
        if origin != BigPoint::ORIGIN {
            return Err(Error::Limit(
                "the cells lie past the limit of 2^60 from the centre".into(),
            ));
        }
        Ok(region)
    }

    pub fn read(&self, rect: Rect) -> Cells {
        self.tree.read(&BigPoint::ORIGIN, rect)
    }

    pub fn turned(&self, turn: Turn) -> Self {
        Self { rect: turn.about(self.rect, TREE_ORIGIN), tree: self.tree.turned(turn) }
    }

    /// What is kept of its cells, as cells with this many layers.
    pub fn converted(&self, kept: Kept, layers: usize) -> Self {
        let mut converted = Self::new(self.rect, layers);
        converted.tree.copy_from(&self.tree, kept);
        converted
    }
}

impl From<&Cells> for TreeCells {
    fn from(cells: &Cells) -> Self {
        let mut copy = Self::new(cells.rect(), cells.layers());
        copy.tree.write(&BigPoint::ORIGIN, cells);
        copy
    }
}
