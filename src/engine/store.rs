//! Reads and writes any rectangle of cells in an engine that holds whole texels.

use std::ops::Range;

use super::tiling::overlap;
use super::{GridSpec, SlabPart};
use crate::Result;
use crate::grid::texel::{CELLS, Texel};
use crate::grid::{Cells, Rect};

/// A rectangle of texels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Area {
    /// Counted in texels, from the grid's west edge.
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

impl Area {
    /// The texels that hold a rectangle's cells.
    pub fn around(world: GridSpec, rect: Rect) -> Self {
        let (columns, rows) = world.size.indices(rect);
        Self { columns: columns.start / CELLS..columns.end.div_ceil(CELLS), rows }
    }

    /// This area, moved up or down so that its first row is `top`.
    pub fn moved_to(&self, top: u32) -> Self {
        Self { columns: self.columns.clone(), rows: top..top + self.rows.len() as u32 }
    }

    /// The columns of its cells in this world.
    pub fn cell_columns(&self, world: GridSpec) -> Range<u32> {
        self.columns.start * CELLS..(self.columns.end * CELLS).min(world.size.width())
    }

    /// The texels that it has, in all its layers together.
    pub fn texel_count(&self, layers: usize) -> usize {
        layers * self.rows.len() * self.columns.len()
    }

    /// The rectangle of its cells in this world.
    pub fn rect(&self, world: GridSpec) -> Rect {
        let columns = self.cell_columns(world);
        let corner = world.size.point(columns.start, self.rows.start);
        Rect::new(corner, columns.len() as i64, self.rows.len() as i64)
    }

    /// The layer and row of each of its lines of texels, in the order that a [`TexelStore`] has
    /// them.
    pub fn lines(&self, layers: usize) -> impl Iterator<Item = (usize, u32)> {
        (0..layers).flat_map(move |layer| self.rows.clone().map(move |row| (layer, row)))
    }

    /// Where this area of an engine's own rows is stored, after any ghost rows.
    pub fn stored_in(&self, part: SlabPart) -> Self {
        self.moved_to(part.ghost_rows.above + self.rows.start)
    }

    /// Copies this area's texels, in the order of [`Area::lines`], into the cells that they
    /// overlap.
    pub fn unpack(&self, world: GridSpec, texels: &[Texel], cells: &mut Cells) {
        let lines = self.lines(cells.layers()).zip(texels.chunks(self.columns.len()));
        for ((layer, row), line) in lines {
            cells.set_texels(layer, world.size.point(self.columns.start * CELLS, row), line);
        }
    }

    /// This area's texels, in the order of [`Area::lines`]. The cells have exactly its columns.
    pub fn pack(&self, world: GridSpec, cells: &Cells) -> Vec<Texel> {
        let mut texels = Vec::with_capacity(self.texel_count(cells.layers()));
        for (layer, row) in self.lines(cells.layers()) {
            texels.extend(cells.texels(layer, world.size.point(0, row).y));
        }
        texels
    }
}

/// An engine's cells, as texels. An area's texels are listed layer by layer, and each layer in
/// reading order. Cells past the world's width are dead. Rows are counted from the first that is
/// stored, which in a slab may be a ghost row.
pub trait TexelStore {
    /// Where its rows lie in the world.
    fn part(&self) -> SlabPart;

    /// The texels of an area.
    fn load(&mut self, area: &Area) -> Result<Vec<Texel>>;

    /// Replaces the texels of an area.
    fn save(&mut self, area: &Area, texels: &[Texel]) -> Result<()>;
}

/// Some stored areas as rectangles of an engine's own cells, without the parts in its ghost rows.
pub fn own_rects(areas: Vec<Area>, world: GridSpec, part: SlabPart) -> Vec<Rect> {
    let own_rows = part.own_rows(world.size);
    let own_rect = |area: Area| {
        let shared = overlap(&area.rows, &own_rows);
        if shared.is_empty() {
            return None;
        }
        let rows = shared.start - own_rows.start..shared.end - own_rows.start;
        Some(Area { rows, ..area }.rect(world))
    };
    areas.into_iter().filter_map(own_rect).collect()
}

/// Reads a rectangle, by loading the texels around it.
pub fn read(store: &mut impl TexelStore, world: GridSpec, rect: Rect) -> Result<Cells> {
    let mut cells = Cells::new(rect, world.rule.layers());
    for band in rect.bands() {
        let area = Area::around(world, band);
        let texels = store.load(&area.stored_in(store.part()))?;
        area.unpack(world, &texels, &mut cells);
    }
    Ok(cells)
}

/// Writes a rectangle. Texels that it covers only in part are read first.
pub fn write(store: &mut impl TexelStore, world: GridSpec, cells: &Cells) -> Result<()> {
    for band in cells.rect().bands() {
        let area = Area::around(world, band);
        let texels = if area.rect(world) == band {
            area.pack(world, cells)
        } else {
            let mut whole_texels = read(store, world, area.rect(world))?;
            whole_texels.paste(cells);
            area.pack(world, &whole_texels)
        };
        store.save(&area.stored_in(store.part()), &texels)?;
    }
    Ok(())
}
