//! The CPU engine's cells, as tiles, and the functions that read and write them.

use std::array;
use std::ops::Range;
use std::sync::Arc;

use super::tile::{CpuTile, GROUP_CELLS, GroupBytes, Row, STREAMS, TILE_TEXELS, TILE_WIDTH};
use crate::engine::border::{Border, BorderSource, GridSides};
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
    /// In a slab of a world with twisted edges, the whole world's sides in this generation.
    pub sides: Option<Arc<GridSides>>,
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

/// The same group of every line of a tile.
#[derive(Clone, Copy)]
pub enum StoredGroup<'a> {
    /// It lies off the grid.
    Dead,
    InTile(&'a CpuTile, u32),
}

impl<'a> StoredGroup<'a> {
    /// The group that has a column, in a row of tiles.
    #[inline(always)]
    fn at(tiles: &'a [CpuTile], column: u32) -> Self {
        // A tile's own groups begin at 1.
        Self::InTile(&tiles[(column / TILE_WIDTH) as usize], column % TILE_WIDTH / GROUP_CELLS + 1)
    }

    #[inline(always)]
    pub fn get(self, line: usize) -> GroupBytes {
        match self {
            Self::Dead => [0; STREAMS],
            Self::InTile(tile, group) => tile.group(line, group),
        }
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
            sides: None,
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

    /// Where the 32 cells from column `x` are in a row of tiles. `x` may lie off the grid. `None` if
    /// they are not one stored group.
    #[inline(always)]
    pub fn stored_group<'a>(&self, tiles: &'a [CpuTile], x: i64) -> Option<StoredGroup<'a>> {
        let width = i64::from(self.world.size.width());
        let is_whole = |cells: i64| cells % i64::from(GROUP_CELLS) == 0;
        if !is_whole(x) {
            return None;
        }
        if !self.world.edges.repeats() {
            let is_on_grid = (0..width).contains(&x);
            return Some(if is_on_grid {
                StoredGroup::at(tiles, x as u32)
            } else {
                StoredGroup::Dead
            });
        }
        if x >= 0 && x + i64::from(GROUP_CELLS) <= width {
            return Some(StoredGroup::at(tiles, x as u32));
        }
        is_whole(width).then(|| StoredGroup::at(tiles, x.rem_euclid(width) as u32))
    }

    /// The 32 cells of a line from column `x`, as a group. `x` is a multiple of 32, and may lie off
    /// the grid.
    #[inline(always)]
    pub fn group_from(&self, line: TileLine<'_>, x: i64) -> GroupBytes {
        if let Some(group) = self.stored_group(line.tiles, x) {
            return group.get(line.index);
        }
        let width = i64::from(self.world.size.width());
        let group_at = |column: u32| StoredGroup::at(line.tiles, column).get(line.index);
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

    /// One layer of the 32 cells of the border from column `x`, as a group. `y` is a row of the whole
    /// world, and `depth` says how far the border is needed.
    #[inline(never)]
    pub fn border_group(&self, layer: usize, x: i64, y: i64, depth: u32) -> GroupBytes {
        let cells = match &self.sides {
            Some(sides) => sides.border().cells(layer, x, y),
            None => {
                Border { topology: self.world.topology(), depth, source: self }.cells(layer, x, y)
            }
        };
        let quarters: [u16; STREAMS] = bytemuck::cast(texel::interleave(cells.into()));
        quarters.map(|quarter| quarter as u8)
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

/// A whole world reads its border from itself.
impl BorderSource for TileGrid {
    #[inline(always)]
    fn run(&self, layer: usize, column: u32, row: u32, count: u32) -> u32 {
        let line = self.line(layer, row);
        let skipped = column % GROUP_CELLS;
        let first = self.group_from(line, (column - skipped).into());
        if count == 1 {
            return u32::from(first[skipped as usize % STREAMS]) >> (skipped as usize / STREAMS);
        }
        let needs_another = skipped + count > GROUP_CELLS;
        let next_column = column - skipped + GROUP_CELLS;
        let second =
            if needs_another { self.group_from(line, next_column.into()) } else { [0; STREAMS] };
        let quarters: [u16; STREAMS] =
            array::from_fn(|stream| u16::from_le_bytes([first[stream], second[stream]]));
        (texel::deinterleave(bytemuck::cast(quarters)) >> skipped) as u32
    }
}
