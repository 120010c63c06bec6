//! How a world is arranged on a device: its folds, its tiles, and the chunks that a pass is cut
//! into.

use super::folding::Folding;
use super::preamble::wgsl;
use super::shape::KernelShape;
use crate::engine::store::Area;
use crate::engine::tiling::Tiling;
use crate::engine::{GridSpec, SlabPart};
use crate::grid::texel::CELLS;

/// Budgets are counted in cell updates of Conway's rule. Another rule costs one such update for
/// each so many of its gates, or for each of its layers if that is more.
const GATES_AN_UPDATE: usize = 24;
/// A shorter pass is bound by memory, and costs as much as a pass of this length.
const LEAST_COSTED_LENGTH: u32 = 6;

/// The whole arrangement of a world on a device. It never changes.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// Its size is that of the engine's own rows, which in a slab are only a part of the world's.
    pub world: GridSpec,
    pub part: SlabPart,
    /// The plan's shape, cut down to suit the world.
    pub shape: KernelShape,
    pub folding: Folding,
    /// A tile is as wide as one workgroup can step.
    pub tiling: Tiling,
    /// About how many rows an invocation steps.
    pub strip_rows: u32,
    /// The most tiles that one dispatch steps.
    pub chunk_tiles: u32,
    /// A generation of the rule takes about as long as a circuit of this many gates.
    pub gates: usize,
}

impl Layout {
    /// The layout as the shaders see it.
    pub fn uniform(&self) -> wgsl::WorldUniform {
        wgsl::WorldUniform {
            width: self.world.size.width(),
            height: self.world.size.height(),
            columns: self.folding.columns,
            layers: self.folding.layers,
            column_fold: self.folding.column_fold,
            row_fold: self.folding.row_fold,
            tile_columns: self.tiling.width / CELLS,
            tile_rows: self.tiling.height,
            tiles_across: self.tiling.across,
            tiles_down: self.tiling.down,
            chunk_tiles: self.chunk_tiles,
            first_row: self.part.first_row,
            ghosts_above: self.part.ghost_rows.above,
            stored_rows: self.folding.stored_rows,
            strip_rows: self.strip_rows,
            whole_height: self.part.whole.height(),
            border_rows: self.border_rows(),
        }
    }

    /// With twisted edges, the rows that the border has room for above the grid, and below it.
    pub fn border_rows(&self) -> u32 {
        if self.world.edges.is_twisted() { self.shape.depth } else { 0 }
    }

    /// The column and row of the cell where four tiles first meet, and of the cell where folds
    /// first meet. Either may lie outside the world.
    pub fn seams(&self) -> [[u32; 2]; 2] {
        let fold_columns = (1u32 << self.folding.column_fold).saturating_mul(CELLS);
        let fold_rows = (1u32 << self.folding.row_fold).saturating_sub(self.part.ghost_rows.above);
        [[self.tiling.width, self.tiling.height], [fold_columns, fold_rows]]
    }

    pub fn tiles(&self) -> u32 {
        self.tiling.count() as u32
    }

    /// The dispatches in one pass.
    pub fn chunks(&self) -> u32 {
        self.tiles().div_ceil(self.chunk_tiles)
    }

    /// What a chunk of a pass takes out of a submission's budget. The host does not know how many
    /// jobs the chunk has, so it allows for a job in every tile.
    pub fn chunk_cost(&self, chunk: u32, length: u32) -> u64 {
        let tiles = (self.tiles() - chunk * self.chunk_tiles).min(self.chunk_tiles);
        u64::from(tiles) * tile_cost(self.world, self.tiling, self.gates, length)
    }

    /// Every stored texel.
    pub fn stored(&self) -> Area {
        Area { columns: 0..self.folding.columns, rows: 0..self.folding.stored_rows }
    }

    /// The workgroups that share a job of `rows` rows, if each takes `bands` bands. It is the
    /// number that brings a band nearest to `strip_rows` rows, as in `strip_of` in `step.wgsl`.
    pub fn groups_for(&self, rows: u32, bands: u32) -> u32 {
        let rows_a_group = bands * self.strip_rows;
        ((rows + rows_a_group / 2) / rows_a_group).max(1)
    }

    /// The most workgroups that a job needs.
    pub fn groups_a_job(&self) -> u32 {
        let ghost_rows = self.part.ghost_rows.total();
        let tallest_job = (self.tiling.height + ghost_rows).min(self.folding.stored_rows);
        self.groups_for(tallest_job, 1)
    }
}

/// What a pass of this length over one tile takes out of a submission's budget.
pub fn tile_cost(world: GridSpec, tiling: Tiling, gates: usize, length: u32) -> u64 {
    let weight = gates.div_ceil(GATES_AN_UPDATE).max(world.rule.layers()) as u64;
    // A world that is shorter than a tile has only its own rows and their halo.
    let rows = tiling.height.min(world.size.height() + 2 * length);
    let cells = u64::from(tiling.width) * u64::from(rows);
    cells * u64::from(length.max(LEAST_COSTED_LENGTH)) * weight
}
