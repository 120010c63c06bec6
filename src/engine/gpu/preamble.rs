//! What Rust declares for every shader that touches a world's cells.

use crate::engine::GridSpec;
use crate::engine::tiling::Wake;
use crate::gpu::GROUPS_ACROSS;
use crate::gpu::shader::{ShaderSource, shared_struct};
use crate::grid::texel::CELLS;

/// How many cells a change may travel while a list of jobs stays valid: a texel's width, and the
/// least height of a tile.
pub const REACH: u32 = CELLS;

/// The structs of the shaders, under the names that they have there.
pub mod wgsl {
    use super::shared_struct;

    shared_struct! {
        pub struct WorldUniform {
            pub width: u32,
            pub height: u32,
            /// Texels in a row.
            pub columns: u32,
            pub layers: u32,
            /// The base-2 logarithms of the columns and the rows in a fold.
            pub column_fold: u32,
            pub row_fold: u32,
            pub tile_columns: u32,
            pub tile_rows: u32,
            pub tiles_across: u32,
            pub tiles_down: u32,
            /// Tiles in one dispatch.
            pub chunk_tiles: u32,
            /// Where a slab begins in its world.
            pub first_row: u32,
            pub ghosts_above: u32,
            /// Its own rows and its ghost rows.
            pub stored_rows: u32,
            /// About how many rows an invocation steps.
            pub strip_rows: u32,
        }
    }

    shared_struct! {
        pub struct Tile {
            /// Boxes, as `activity.wgsl` describes them.
            pub changed: [u32; 4],
            pub occupied: [u32; 4],
            pub flags: u32,
            pub padding: u32,
            pub more_padding: [u32; 2],
        }
    }

    /// The tile is being stepped.
    pub const LISTED: u32 = 1;
    /// The tile has changed since it was last tallied.
    pub const TALLY_STALE: u32 = 2;
    /// The tile has changed since it was last summed for drawing.
    pub const DENSITY_STALE: u32 = 4;
}

/// The start of every shader that touches this world's cells.
pub fn preamble(world: GridSpec) -> ShaderSource {
    ShaderSource::default()
        .number("LAYERS", world.rule.layers() as u32)
        .flag("DEAD_EDGES", !world.edges.repeats())
        .flag("RAGGED", is_ragged(world))
        .number("GROUPS_ACROSS", GROUPS_ACROSS)
        .number("LISTED", wgsl::LISTED)
        .number("TALLY_STALE", wgsl::TALLY_STALE)
        .number("DENSITY_STALE", wgsl::DENSITY_STALE)
        .code(&wgsl::WorldUniform::declaration())
        .code(&wgsl::Tile::declaration())
        .code(include_str!("../../../shaders/world.wgsl"))
}

pub fn activity_source(world: GridSpec) -> ShaderSource {
    preamble(world)
        .number("REACH", REACH)
        .number("NEAR_CHANGES", Wake::NearChanges as u32)
        .number("NEAR_CELLS", Wake::NearCells as u32)
        .code(include_str!("../../../shaders/activity.wgsl"))
}

/// Whether the last texel of each row is filled up with copies of the row's first cells.
pub fn is_ragged(world: GridSpec) -> bool {
    world.edges.repeats() && !world.size.width().is_multiple_of(CELLS)
}
