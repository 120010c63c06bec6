//! Where a world has changed lately, in blocks of 32x32 cells, as `heat.wgsl` keeps it on a GPU.
//! On the plane it covers only the view, and from afar its blocks are those of the view.

use crate::Result;
use crate::engine::{CellReader, CellReaderExt};
use crate::grid::quadtree::{LEAF_LEVEL, Squares};
use crate::grid::texel::mix;
use crate::grid::{Point, Region, Size, Topology};

const SIDE: u32 = 32;
/// The heat of a block that has just changed. It loses a quarter each time that it has not.
const HOTTEST: u8 = 15;

pub struct Activity {
    /// The blocks across and down, and on the plane which they are.
    blocks: [u32; 2],
    squares: Option<Squares>,
    /// For each block, in reading order.
    hashes: Vec<u32>,
    heats: Vec<u8>,
}

impl Activity {
    /// The activity of a world now, given any earlier record of it and the plane's squares in view.
    pub fn after(
        earlier: Option<Self>,
        cells: &mut dyn CellReader,
        view: &Squares,
    ) -> Result<Self> {
        let (blocks, squares, hashes) = match cells.world().space.grid() {
            Some(Topology { size, .. }) => {
                let blocks = [size.width(), size.height()].map(|side| side.div_ceil(SIDE));
                (blocks, None, hashes(cells, size)?)
            }
            None => {
                let squares = Squares::over(&view.rect(), view.level.max(LEAF_LEVEL));
                let hashes =
                    cells.tree()?.map(|tree| tree.identities(&squares)).unwrap_or_default();
                ([squares.across, squares.down], Some(squares), hashes)
            }
        };
        let heat = |((now, before), heat): ((&u32, u32), u8)| {
            if *now == before { heat * 3 / 4 } else { HOTTEST }
        };
        let heats = match earlier.filter(|earlier| earlier.squares == squares) {
            Some(earlier) => {
                hashes.iter().zip(earlier.hashes).zip(earlier.heats).map(heat).collect()
            }
            None => vec![0; hashes.len()],
        };
        Ok(Self { blocks, squares, hashes, heats })
    }

    /// Whether it is of the plane's squares in a view, and if so how many of those lie between its
    /// corner and the view's.
    pub fn offset_of(&self, view: &Squares) -> Option<[u32; 2]> {
        let own = self
            .squares
            .as_ref()
            .filter(|own| **own == Squares::over(&view.rect(), view.level.max(LEAF_LEVEL)))?;
        let apart =
            view.rect().corner.minus(own.rect().corner).map(|at| at >> view.level).near()?;
        Some([apart.x as u32, apart.y as u32])
    }

    /// As [`Activity::heat`], for a square of the plane that is counted from its corner.
    #[inline]
    pub fn heat_of_square(&self, square: [u32; 2], level: u32) -> f32 {
        let [x, y] = square.map(|at| (at >> LEAF_LEVEL.saturating_sub(level)) as usize);
        f32::from(self.heats[y * self.blocks[0] as usize + x]) / f32::from(HOTTEST)
    }

    /// From 0 to 1: the greatest heat under a pixel that is 2^`level` cells wide, about this column
    /// and row.
    #[inline]
    pub fn heat(&self, [x, y]: [u32; 2], level: u32) -> f32 {
        let reach = ((1 << level) / 2u32).saturating_sub(1);
        let blocks = |cell: u32, length: u32| {
            (cell.saturating_sub(reach) / SIDE) as usize
                ..=((cell + reach) / SIDE).min(length - 1) as usize
        };
        let across = self.blocks[0] as usize;
        let rows = blocks(y, self.blocks[1]).map(|row| &self.heats[row * across..]);
        let hottest = rows.flat_map(|row| &row[blocks(x, self.blocks[0])]).max();
        f32::from(hottest.copied().unwrap_or(0)) / f32::from(HOTTEST)
    }
}

/// A hash of each block's live cells, which is 0 for an empty one.
fn hashes(cells: &mut dyn CellReader, size: Size) -> Result<Vec<u32>> {
    let across = size.width().div_ceil(SIDE) as usize;
    let mut hashes = vec![0u32; across * size.height().div_ceil(SIDE) as usize];
    for rect in Region::covering(cells.occupied_rects()?, size.rect()).rects() {
        let (piece, (columns, rows)) = (cells.read(rect)?, size.indices(rect));
        for (y, row) in (rect.top..).zip(rows) {
            let first = (row / SIDE) as usize * across + (columns.start / SIDE) as usize;
            for (x, hash) in
                (rect.left..rect.right()).step_by(SIDE as usize).zip(&mut hashes[first..])
            {
                let word = piece.bits(0, Point { x, y }) as u32;
                *hash = hash.wrapping_add(mix(mix(word).wrapping_mul(2 * row + 1)));
            }
        }
    }
    Ok(hashes)
}
