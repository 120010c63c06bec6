//! Where a world has changed lately, as `heat.wgsl` records it on a GPU.
//!
//! The world is cut into *zones* of 32x32 cells, and each has a hash of its cells and a *heat*. A
//! zone whose hash has changed is as hot as can be, and any other cools. In an unbounded world the map
//! covers only the view, and from afar its zones are the view's own blocks.

use std::ops::RangeInclusive;

use crate::Result;
use crate::engine::{CellReader, CellReaderExt};
use crate::grid::quadtree::{LEAF_LEVEL, Squares};
use crate::grid::texel::mix;
use crate::grid::{Point, Region, Size};

/// The side of a grid's zones, in cells.
const ZONE_SIDE: u32 = 32;
/// The heat of a zone that has just changed.
const HOTTEST: u8 = 15;

pub struct CpuHeatMap {
    /// The number of zones across and down.
    size: [u32; 2],
    /// In an unbounded world, where the zones are.
    squares: Option<Squares>,
    /// These two have an entry for each zone, in reading order.
    hashes: Vec<u32>,
    heats: Vec<u8>,
}

impl CpuHeatMap {
    /// The map of a world now, given any earlier map of it. `view` matters only in an unbounded world.
    /// With no earlier map of the same zones, all are cold.
    pub fn after(
        earlier: Option<Self>,
        cells: &mut dyn CellReader,
        view: &Squares,
    ) -> Result<Self> {
        let mut map = Self::cold(cells, view)?;
        if let Some(earlier) = earlier.filter(|earlier| earlier.squares == map.squares) {
            let earlier = earlier.hashes.iter().zip(earlier.heats);
            for ((heat, hash), (old_hash, old_heat)) in
                map.heats.iter_mut().zip(&map.hashes).zip(earlier)
            {
                *heat = if hash == old_hash { cooled(old_heat) } else { HOTTEST };
            }
        }
        Ok(map)
    }

    fn cold(cells: &mut dyn CellReader, view: &Squares) -> Result<Self> {
        let Some(grid) = cells.world().space.grid() else {
            let squares = zones_over(view);
            // Equal squares are one node of the tree, so a node's identity serves as a hash.
            let hashes = cells.tree()?.map(|tree| tree.identities(&squares)).unwrap_or_default();
            let size = [squares.across, squares.down];
            return Ok(Self { size, squares: Some(squares), heats: vec![0; hashes.len()], hashes });
        };
        let size = [grid.size.width(), grid.size.height()].map(|side| side.div_ceil(ZONE_SIDE));
        let hashes = hashes_of_grid(cells, grid.size)?;
        Ok(Self { size, squares: None, heats: vec![0; hashes.len()], hashes })
    }

    /// The heats for drawing a view. `None` if this is the map of some other view of an unbounded world.
    pub fn seen_in(&self, view: &Squares) -> Option<HeatsInView<'_>> {
        let Some(own) = &self.squares else {
            return Some(HeatsInView { map: self, view_offset: None });
        };
        if *own != zones_over(view) {
            return None;
        }
        let cells_apart = view.rect().corner.minus(own.rect().corner);
        let blocks_apart = cells_apart.map(|at| at >> view.level).near()?;
        let view_offset = Some([blocks_apart.x as u32, blocks_apart.y as u32]);
        Some(HeatsInView { map: self, view_offset })
    }

    /// The heat at a block of an unbounded world, counted from the map's corner.
    #[inline]
    fn heat_of_block(&self, block: [u32; 2], level: u32) -> u8 {
        let [x, y] = block.map(|at| (at >> LEAF_LEVEL.saturating_sub(level)) as usize);
        self.heats[y * self.size[0] as usize + x]
    }

    /// The greatest heat under a pixel that is 2^`level` cells wide, about a cell of a grid.
    #[inline]
    fn hottest_about(&self, [x, y]: [u32; 2], level: u32) -> u8 {
        let reach = ((1 << level) / 2u32).saturating_sub(1);
        let zones_about = |cell: u32, zone_count: u32| -> RangeInclusive<usize> {
            let first = cell.saturating_sub(reach) / ZONE_SIDE;
            let last = ((cell + reach) / ZONE_SIDE).min(zone_count - 1);
            first as usize..=last as usize
        };
        let [across, down] = self.size;
        let rows = zones_about(y, down).map(|row| &self.heats[row * across as usize..]);
        rows.flat_map(|row| &row[zones_about(x, across)]).max().copied().unwrap_or(0)
    }
}

/// A heat map, and where a view lies on it.
pub struct HeatsInView<'a> {
    map: &'a CpuHeatMap,
    /// In an unbounded world, how many of the view's blocks lie between the map's corner and its own.
    view_offset: Option<[u32; 2]>,
}

impl HeatsInView<'_> {
    /// The heat of a pixel, from 0 to 1, given the `PixelLine::position` of its column and its row.
    #[inline]
    pub fn at(&self, [column, row]: [u32; 2], level: u32) -> f32 {
        let heat = match self.view_offset {
            Some([left, top]) => self.map.heat_of_block([left + column, top + row], level),
            None => self.map.hottest_about([column, row], level),
        };
        f32::from(heat) / f32::from(HOTTEST)
    }
}

/// A zone that has not changed loses a quarter of its heat.
fn cooled(heat: u8) -> u8 {
    heat * 3 / 4
}

/// The zones for a view of an unbounded world. They are never smaller than the tree's leaves.
fn zones_over(view: &Squares) -> Squares {
    Squares::over(&view.rect(), view.level.max(LEAF_LEVEL))
}

/// A hash of each zone's live cells. It is a sum over the zone's rows, in which an empty row adds 0,
/// so only the occupied parts of the grid are read.
fn hashes_of_grid(cells: &mut dyn CellReader, size: Size) -> Result<Vec<u32>> {
    let across = size.width().div_ceil(ZONE_SIDE) as usize;
    let down = size.height().div_ceil(ZONE_SIDE) as usize;
    let mut hashes = vec![0u32; across * down];
    for rect in Region::covering(cells.occupied_rects()?, size.rect()).rects() {
        let piece = cells.read(rect)?;
        let (columns, rows) = size.indices(rect);
        for (y, row) in (rect.top..).zip(rows) {
            let first = (row / ZONE_SIDE) as usize * across + (columns.start / ZONE_SIDE) as usize;
            let lefts = (rect.left..rect.right()).step_by(ZONE_SIDE as usize);
            for (x, hash) in lefts.zip(&mut hashes[first..]) {
                let row_of_zone = piece.bits(0, Point { x, y }) as u32;
                // An odd factor loses no bits, and makes the same cells count differently in each row.
                *hash = hash.wrapping_add(mix(mix(row_of_zone).wrapping_mul(2 * row + 1)));
            }
        }
    }
    Ok(hashes)
}
