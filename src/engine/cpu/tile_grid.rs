//! The CPU engine's cells, as tiles, and the functions that read and write them.

use std::ops::Range;

use super::tile::{CpuTile, GROUP_CELLS, GroupBytes, Row, STREAMS, TILE_TEXELS, TILE_WIDTH};
use crate::engine::ring::Ring;
use crate::engine::store::Area;
use crate::engine::tiling::{Tiling, overlap};
use crate::engine::{GridSpec, SlabPart};
use crate::grid::Soup;
use crate::grid::texel::{self, CELLS, Texel};

/// Every stored row. In a slab, the ghost rows are among them, and rows are counted from the first
/// of those.
pub struct TileGrid {
    /// Its size is that of the stored rows.
    pub world: GridSpec,
    pub part: SlabPart,
    /// The stored rows that are not ghost rows.
    pub own_rows: Range<u32>,
    pub tiling: Tiling,
    /// In reading order.
    pub tiles: Vec<CpuTile>,
    /// The rule's number of layers.
    pub layers: usize,
    /// What lies across twisted edges in this generation. `None` if the edges are not twisted.
    pub ring: Option<Ring>,
}

/// Where one layer of one row of the grid is.
#[derive(Clone, Copy)]
pub struct TileLine<'a> {
    /// The tiles that it runs through, from the west.
    pub tiles: &'a [CpuTile],
    /// Which line it is in each of those tiles.
    pub index: usize,
}

impl<'a> TileLine<'a> {
    /// The tile that has a column.
    #[inline(always)]
    pub fn tile_at(self, column: u32) -> &'a CpuTile {
        &self.tiles[(column / TILE_WIDTH) as usize]
    }
}

/// A line of texels that a tile and an area have in common.
struct SharedLine {
    /// Its stored row.
    y: u32,
    /// Which of the tile's lines it is.
    line: usize,
    /// Which of that line's texels are in the area.
    in_tile: Range<usize>,
    /// The index of the first of those among all the area's texels.
    in_area: usize,
}

impl TileGrid {
    /// An empty grid. The size of `own` leaves out the ghost rows.
    pub fn new(own: GridSpec, part: SlabPart, tile_rows: u32) -> Self {
        let size = part.stored(own.size);
        let layers = own.rule.layers();
        let tiling = Tiling::new(size, TILE_WIDTH, tile_rows);
        let new_tile = |tile| {
            CpuTile::new(tiling.columns(tile).len() as u32, tiling.rows(tile).len() * layers)
        };
        Self {
            world: GridSpec { size, ..own },
            part,
            own_rows: part.own_rows(own.size),
            tiling,
            tiles: (0..tiling.count()).map(new_tile).collect(),
            ring: None,
            layers,
        }
    }

    #[inline(always)]
    pub fn line(&self, layer: usize, y: u32) -> TileLine<'_> {
        TileLine {
            tiles: &self.tiles[self.tiling.at(0, y)..][..self.tiling.across as usize],
            index: (y % self.tiling.height) as usize * self.layers + layer,
        }
    }

    /// Converts one of its own rows to a row of the whole world.
    pub fn row_in_whole(&self, y: u32) -> u32 {
        self.part.first_row + (y - self.own_rows.start)
    }

    /// The 32 cells of a line from column `x`, as a group. `x` is a multiple of 32, and may lie off
    /// the grid.
    #[inline(always)]
    pub fn group_from(&self, line: TileLine<'_>, x: i64) -> GroupBytes {
        let width = i64::from(self.world.size.width());
        // The stored group that has a column. A tile's own groups begin at 1.
        let group_at = |x: u32| line.tile_at(x).group(line.index, x % TILE_WIDTH / GROUP_CELLS + 1);
        let on_grid = (0..width).contains(&x);
        if !self.world.edges.repeats() {
            return if on_grid { group_at(x as u32) } else { [0; STREAMS] };
        }
        if on_grid && x + i64::from(GROUP_CELLS) <= width {
            return group_at(x as u32);
        }
        if width % i64::from(GROUP_CELLS) == 0 {
            return group_at(x.rem_euclid(width) as u32);
        }
        // The width is not a whole number of groups, so across the edge the cells are out of step
        // with the stored groups. They are pieced together in plain order, and interleaved again.
        let mut cells = 0u64;
        let mut found = 0;
        let mut from = x.rem_euclid(width) as u32;
        while found < GROUP_CELLS {
            let piece =
                texel::to_plain(group_at(from).map(u32::from)) as u64 >> (from % GROUP_CELLS);
            let length = (GROUP_CELLS - from % GROUP_CELLS).min(width as u32 - from);
            cells |= piece << found;
            found += length;
            from = (from + length) % width as u32;
        }
        texel::from_plain((cells as u32).into()).map(|word| word as u8)
    }

    /// The bits of the cell in a column and a stored row, with layer 0 lowest.
    pub fn cell(&self, [x, y]: [u32; 2]) -> u32 {
        let in_group = x % GROUP_CELLS;
        let bit = |layer| {
            let group = self.group_from(self.line(layer, y), (x - in_group).into());
            let byte = group[in_group as usize % STREAMS];
            u32::from(byte >> (in_group as usize / STREAMS) & 1) << layer
        };
        (0..self.layers).map(bit).sum()
    }

    /// The tiles that have some of an area.
    pub fn tiles_under(&self, area: &Area) -> impl Iterator<Item = usize> + use<> {
        self.tiling.covering(area.cell_columns(self.world), area.rows.clone())
    }

    /// Each line of an area that a tile has a part of.
    fn shared_lines(&self, tile: usize, area: &Area) -> impl Iterator<Item = SharedLine> + use<> {
        let tile_rows = self.tiling.rows(tile);
        let layers = self.layers;
        let area = area.clone();
        let first_texel = self.tiling.columns(tile).start / CELLS;
        let shared = overlap(&(first_texel..first_texel + TILE_TEXELS as u32), &area.columns);
        let lines = overlap(&tile_rows, &area.rows)
            .flat_map(move |y| (0..layers).map(move |layer| (y, layer)));
        lines.map(move |(y, layer)| {
            let line_of_area = layer * area.rows.len() + (y - area.rows.start) as usize;
            SharedLine {
                y,
                line: (y - tile_rows.start) as usize * layers + layer,
                in_tile: (shared.start - first_texel) as usize..(shared.end - first_texel) as usize,
                in_area: line_of_area * area.columns.len()
                    + (shared.start - area.columns.start) as usize,
            }
        })
    }

    /// Adds a tile's cells to an area's texels. Two tiles may each have half of a texel.
    #[inline(always)]
    pub fn load(&self, tile: usize, area: &Area, texels: &mut [Texel]) {
        let left = self.tiling.columns(tile).start;
        for SharedLine { line, in_tile, in_area, .. } in self.shared_lines(tile, area) {
            let own = self.tiles[tile].get(line).to_texels(left);
            for (texel, index) in texels[in_area..].iter_mut().zip(in_tile) {
                (0..STREAMS).for_each(|stream| texel[stream] |= own[stream][index]);
            }
        }
    }

    /// Sets a tile's cells from an area's texels, and calls `on_change` with each row that this
    /// changes.
    #[inline(always)]
    pub fn save(
        &mut self,
        tile: usize,
        area: &Area,
        texels: &[Texel],
        mut on_change: impl FnMut(u32),
    ) {
        let left = self.tiling.columns(tile).start;
        for SharedLine { y, line, in_tile, in_area } in self.shared_lines(tile, area) {
            let tile = &mut self.tiles[tile];
            let before = tile.get(line);
            let mut own = before.to_texels(left);
            for (texel, index) in texels[in_area..].iter().zip(in_tile) {
                (0..STREAMS).for_each(|stream| own[stream][index] = texel[stream]);
            }
            let row = Row::from_texels(&own, left);
            if row != before {
                tile.allocate();
                tile.set(line, &row);
                on_change(y);
            }
        }
    }

    /// Fills the own rows of `tile` from a soup, as the grid's tile of this index.
    #[inline(always)]
    pub fn fill_random(&self, index: usize, soup: &Soup, tile: &mut CpuTile) {
        let columns = self.tiling.columns(index);
        let rows = self.tiling.rows(index);
        let own_cells = Row::mask(GROUP_CELLS..GROUP_CELLS + columns.len() as u32);
        tile.allocate();
        for y in overlap(&rows, &self.own_rows) {
            let texels = soup.texels(columns.start / CELLS, self.row_in_whole(y));
            let mut alive = Row::from_texels(&texels, columns.start);
            alive.keep(&own_cells);
            let line = (y - rows.start) as usize * self.layers;
            tile.set(line, &alive);
            (1..self.layers).for_each(|layer| tile.set(line + layer, &Row::default()));
        }
    }
}
