//! The read-only part of an engine's interface.
//!
//! This file has what engines implement. Reads that are built from those, such as a read across the
//! world's edges, are in [`CellReaderExt`](super::CellReaderExt).

use super::WorldSpec;
use super::gpu::Textures;
use crate::Result;
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, BigRect, Blocks, Cells, Rect, Region, Size, Tally, Turnover};

/// A world's cells, for reading. The methods take `&mut self` because engines cache their counts.
///
/// An engine must implement the first four methods. The next four have defaults, which an engine
/// replaces where it has a quicker way. Each of the last three serves one kind of caller.
///
/// In an unbounded world, the methods that take or give 64-bit coordinates reach only the middle.
pub trait CellReader: Send {
    fn world(&self) -> WorldSpec;

    /// The cells of a rectangle that lies within [`Space::rect`](crate::grid::Space::rect).
    fn read(&mut self, rect: Rect) -> Result<Cells>;

    /// The population, the digest's sums and the bounds.
    fn tally(&mut self) -> Result<Tally>;

    /// The births and deaths of the last generation. It is valid only straight after a step of one
    /// generation.
    fn turnover(&mut self) -> Result<Turnover>;

    /// The number of live cells.
    fn population(&mut self) -> Result<u64> {
        Ok(self.tally()?.population)
    }

    /// The smallest rectangle around the cells that are not dead.
    fn bounds(&mut self) -> Result<Option<BigRect>> {
        Ok(self.tally()?.bounds.map(BigRect::from))
    }

    /// Rectangles on the grid, outside which every cell is dead. They may overlap.
    fn occupied_rects(&mut self) -> Result<Vec<Rect>> {
        Ok(vec![self.world().space.rect()])
    }

    /// The number of live cells in each block, for a distant view. Only cells on the grid count.
    fn count_blocks(&mut self, blocks: Blocks) -> Result<Vec<u64>> {
        count_by_reading(self, blocks)
    }

    /// The cells beyond the reach of 64 bits. It is `Some` exactly if the world is unbounded.
    fn unbounded(&mut self) -> Option<&mut dyn UnboundedReader> {
        None
    }

    /// For the renderer: the textures of each of a grid's slabs, from the top down. It is empty
    /// unless the cells are on this process's GPUs.
    fn gpu_textures(&self) -> Vec<&Textures> {
        Vec::new()
    }

    /// For the verifier and for reports: where the engine has cut the world into pieces.
    fn partition(&self) -> Partition {
        Partition::default()
    }
}

/// The two forms in which an unbounded world's cells can be read at any coordinates.
pub trait UnboundedReader {
    /// All the cells. They may first have to be copied out of a grid, so the methods of
    /// [`CellReader`] are quicker.
    fn quadtree(&mut self) -> Result<&Quadtree>;

    /// The grid that holds the cells, if the world is being stepped in a grid just now.
    fn placed_grid(&mut self) -> Option<PlacedGrid<'_>>;
}

/// The grid in which an unbounded world is being stepped. Every cell outside it is dead.
pub struct PlacedGrid<'a> {
    pub cells: &'a mut dyn CellReader,
    /// The place in the world of the grid's cell (0, 0).
    pub origin: &'a BigPoint,
}

impl PlacedGrid<'_> {
    /// A rectangle of the world in the grid's coordinates, if it lies within the largest grid there
    /// can be. Shaders and block counts reach no further, since they count cells in 32 bits.
    pub fn locate(&self, rect: &BigRect) -> Option<Rect> {
        let reach = Rect::centred(Size::MAX_SIDE.into(), Size::MAX_SIDE.into());
        let on_grid = rect.counted_from(self.origin)?;
        (reach.intersection(on_grid) == Some(on_grid)).then_some(on_grid)
    }
}

/// Where an engine has cut a world into pieces. A fault is likeliest where two pieces meet.
pub struct Partition {
    /// The first row of each slab, from the top down. There is at least one, and the first is 0.
    pub slab_tops: Vec<u32>,
    /// The column and row of a few places where tiles meet. They may lie past the grid's edges.
    pub tile_corners: Vec<[u32; 2]>,
}

/// A world that is all in one piece.
impl Default for Partition {
    fn default() -> Self {
        Self { slab_tops: vec![0], tile_corners: Vec::new() }
    }
}

/// Counts blocks by reading their cells. It works for any engine and any blocks.
pub fn count_by_reading(
    cells: &mut (impl CellReader + ?Sized),
    blocks: Blocks,
) -> Result<Vec<u64>> {
    let mut counts = vec![0; blocks.count()];
    let occupied = Region::covering(cells.occupied_rects()?, cells.world().space.rect());
    for rect in occupied.clipped(blocks.rect()).rects() {
        blocks.add(&cells.read(rect)?, &mut counts);
    }
    Ok(counts)
}
