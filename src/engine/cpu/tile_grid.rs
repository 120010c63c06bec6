//! The CPU engine's cells, as tiles, and the functions that read and write them.

use std::ops::Range;

use super::tile::{GROUP, Row, TILE_TEXELS, TILE_WIDTH, Tile};
use crate::engine::ring::Ring;
use crate::engine::store::Area;
use crate::engine::tiling::{Tiling, overlap};
use crate::engine::{GridSpec, Part};
use crate::grid::Soup;
use crate::grid::texel::{self, CELLS, Texel};

/// Every stored row. In a slab, the ghost rows are among them.
pub struct TileGrid {
    /// Its size is that of the stored rows.
    pub world: GridSpec,
    pub part: Part,
    pub own_rows: Range<u32>,
    pub tiling: Tiling,
    pub tiles: Vec<Tile>,
    pub layers: usize,
    /// What lies across twisted edges in this generation.
    pub ring: Option<Ring>,
}

/// Where one plane of a row is.
#[derive(Clone, Copy)]
pub struct TileLine<'a> {
    /// The tiles that it runs through, from the west.
    pub tiles: &'a [Tile],
    pub index: usize,
}

impl TileGrid {
    pub fn new(own: GridSpec, part: Part, tile_rows: u32) -> Self {
        let (size, layers) = (part.stored(own.size), own.rule.layers());
        let tiling = Tiling::new(size, TILE_WIDTH, tile_rows);
        let tile = |tile| {
            let (columns, rows) = tiling.extent(tile);
            Tile::new(columns.len() as u32, rows.len() * layers)
        };
        Self {
            world: GridSpec { size, ..own },
            part,
            own_rows: part.own_rows(own.size),
            tiling,
            tiles: (0..tiling.count()).map(tile).collect(),
            ring: None,
            layers,
        }
    }

    #[inline(always)]
    pub fn line(&self, plane: usize, y: u32) -> TileLine<'_> {
        TileLine {
            tiles: &self.tiles[self.tiling.at(0, y)..][..self.tiling.across as usize],
            index: (y % self.tiling.height) as usize * self.layers + plane,
        }
    }

    /// The row of the whole world that one of its own rows is.
    pub fn row_in_whole(&self, y: u32) -> u32 {
        self.part.first_row + (y - self.own_rows.start)
    }

    /// The 32 cells of a line from column `x`, which may lie anywhere, as a group.
    #[inline(always)]
    pub fn group_from(&self, line: TileLine<'_>, x: i64) -> [u8; 4] {
        let width = i64::from(self.world.size.width());
        let stored = |x: u32| {
            line.tiles[(x / TILE_WIDTH) as usize].group(line.index, x % TILE_WIDTH / GROUP + 1)
        };
        let on_grid = (0..width).contains(&x);
        if !self.world.edges.repeats() {
            return if on_grid { stored(x as u32) } else { [0; 4] };
        }
        if on_grid && x + i64::from(GROUP) <= width {
            return stored(x as u32);
        }
        if width % i64::from(GROUP) == 0 {
            return stored(x.rem_euclid(width) as u32);
        }
        // Across a ragged seam, the group is pieced together in plain order.
        let mut cells = 0u64;
        let mut found = 0;
        let mut from = x.rem_euclid(width) as u32;
        while found < GROUP {
            let piece = texel::to_plain(stored(from).map(u32::from)) as u64 >> (from % GROUP);
            let length = (GROUP - from % GROUP).min(width as u32 - from);
            cells |= piece << found;
            found += length;
            from = (from + length) % width as u32;
        }
        texel::from_plain((cells as u32).into()).map(|word| word as u8)
    }

    /// A stored cell's bits, with plane 0 lowest.
    pub fn cell(&self, [x, y]: [u32; 2]) -> u32 {
        let bit = |plane| {
            let group = self.group_from(self.line(plane, y), (x - x % GROUP).into());
            u32::from(group[x as usize % 4] >> (x % GROUP / 4) & 1) << plane
        };
        (0..self.layers).map(bit).sum()
    }

    /// The tiles that have some of an area.
    pub fn tiles_under(&self, area: &Area) -> impl Iterator<Item = usize> + use<> {
        self.tiling.covering(area.cell_columns(self.world), area.rows.clone())
    }

    /// For each line of an area that a tile has: its row, its index in the tile, the texels of the
    /// tile's that are in the area, and the place of the first among the area's.
    fn shared_lines(
        &self,
        tile: usize,
        area: &Area,
    ) -> impl Iterator<Item = (u32, usize, Range<usize>, usize)> + use<> {
        let (columns, rows) = self.tiling.extent(tile);
        let layers = self.layers;
        let area = area.clone();
        let first = columns.start / CELLS;
        let shared = overlap(&(first..first + TILE_TEXELS as u32), &area.columns);
        let lines =
            overlap(&rows, &area.rows).flat_map(move |y| (0..layers).map(move |plane| (y, plane)));
        lines.map(move |(y, plane)| {
            let in_area = plane * area.rows.len() + (y - area.rows.start) as usize;
            (
                y,
                (y - rows.start) as usize * layers + plane,
                (shared.start - first) as usize..(shared.end - first) as usize,
                in_area * area.columns.len() + (shared.start - area.columns.start) as usize,
            )
        })
    }

    /// Adds a tile's cells to an area's texels.
    #[inline(always)]
    pub fn load(&self, tile: usize, area: &Area, texels: &mut [Texel]) {
        let left = self.tiling.extent(tile).0.start;
        for (_, line, shared, first) in self.shared_lines(tile, area) {
            let own = self.tiles[tile].get(line).to_texels(left);
            for (texel, i) in texels[first..].iter_mut().zip(shared) {
                (0..4).for_each(|k| texel[k] |= own[k][i]);
            }
        }
    }

    /// Sets a tile's cells from an area's texels, and calls `changed` with each row that this
    /// changes.
    #[inline(always)]
    pub fn save(
        &mut self,
        tile: usize,
        area: &Area,
        texels: &[Texel],
        mut changed: impl FnMut(u32),
    ) {
        let left = self.tiling.extent(tile).0.start;
        for (y, line, shared, first) in self.shared_lines(tile, area) {
            let tile = &mut self.tiles[tile];
            let before = tile.get(line);
            let mut own = before.to_texels(left);
            for (texel, i) in texels[first..].iter().zip(shared) {
                (0..4).for_each(|k| own[k][i] = texel[k]);
            }
            let row = Row::from_texels(&own, left);
            if row != before {
                tile.allocate();
                tile.set(line, &row);
                changed(y);
            }
        }
    }

    /// Fills a tile from a soup.
    #[inline(always)]
    pub fn fill_random(&self, index: usize, soup: &Soup, tile: &mut Tile) {
        let (columns, rows) = self.tiling.extent(index);
        let own_cells = Row::mask(GROUP..GROUP + columns.len() as u32);
        tile.allocate();
        for y in overlap(&rows, &self.own_rows) {
            let texels = soup.texels(columns.start / CELLS, self.row_in_whole(y));
            let mut row = Row::from_texels(&texels, columns.start);
            row.keep(&own_cells);
            let line = (y - rows.start) as usize * self.layers;
            tile.set(line, &row);
            (1..self.layers).for_each(|plane| tile.set(line + plane, &Row::default()));
        }
    }
}
