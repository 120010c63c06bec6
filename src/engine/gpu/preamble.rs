//! What Rust declares for every shader that touches a world's cells.

use crate::engine::GridSpec;
use crate::engine::tiling::Wake;
use crate::gpu::GROUPS_ACROSS;
use crate::gpu::shader::ShaderSource;
use crate::grid::texel::CELLS;

/// How many cells a change may travel while a list of jobs stays valid: a texel's width, and the
/// least height of a tile.
pub const REACH: u32 = CELLS;

/// What the shaders and Rust share, under the names that it has in WGSL.
pub mod wgsl {
    use crate::engine::store::Area;
    use crate::gpu::shader::shared_struct;

    shared_struct! {
        /// The layout of a world, or of one slab of it.
        pub struct WorldUniform {
            /// The cells in a row.
            pub width: u32,
            /// The slab's own rows, without its ghost rows.
            pub height: u32,
            /// The texels in a row.
            pub columns: u32,
            pub layers: u32,
            /// The base-2 logarithm of the columns in a fold.
            pub column_fold: u32,
            /// The base-2 logarithm of the rows in a fold.
            pub row_fold: u32,
            /// The size of a whole tile, in texels and rows.
            pub tile_columns: u32,
            pub tile_rows: u32,
            pub tiles_across: u32,
            pub tiles_down: u32,
            /// The most jobs in one dispatch.
            pub chunk_tiles: u32,
            /// The row of the whole world at which the slab's own rows begin.
            pub first_row: u32,
            /// The ghost rows that are stored before the slab's own.
            pub ghosts_above: u32,
            /// The slab's own rows and all its ghost rows.
            pub stored_rows: u32,
            /// About how many rows an invocation steps.
            pub strip_rows: u32,
            /// The rows of the whole world.
            pub whole_height: u32,
            /// With twisted edges, the rows that the border has room for above the grid, and below it.
            pub border_rows: u32,
        }
    }

    shared_struct! {
        /// A rectangle, in texels across and rows down. A job is one of these.
        pub struct TexelRect {
            pub corner: [u32; 2],
            pub size: [u32; 2],
        }
    }

    shared_struct! {
        /// What the device knows about one tile.
        pub struct TileRecord {
            /// The box outside which the two textures are equal.
            pub changed: [u32; 4],
            /// The box outside which both textures are empty.
            pub occupied: [u32; 4],
            /// Any of [`LISTED`], [`TALLY_STALE`] and [`DENSITY_STALE`].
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

    /// A *box* is `[!left, !top, right, bottom]`, in texels and stored rows. `activity.wgsl` says
    /// why.
    pub const EMPTY_BOX: [u32; 4] = [0; 4];

    pub fn box_around(Area { columns, rows }: &Area) -> [u32; 4] {
        [!columns.start, !rows.start, columns.end, rows.end]
    }

    /// The texels of a box, unless it is empty.
    pub fn area_in(sides: [u32; 4]) -> Option<Area> {
        let [not_left, not_top, right, bottom] = sides;
        (sides != EMPTY_BOX).then_some(Area { columns: !not_left..right, rows: !not_top..bottom })
    }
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
        .code(&wgsl::TexelRect::declaration())
        .code(&wgsl::TileRecord::declaration())
        .code(include_str!("../../../shaders/world.wgsl"))
}

/// The start of a shader that steps this world's cells.
pub fn step_preamble(world: GridSpec) -> ShaderSource {
    let source = preamble(world).flag("TWISTED", world.edges.is_twisted());
    if !world.edges.is_twisted() {
        return source;
    }
    source
        .code(include_str!("../../../shaders/border.wgsl"))
        .code(include_str!("../../../shaders/bordered.wgsl"))
}

/// The shader that lists jobs, and keeps the record of the tiles.
pub fn activity_source(world: GridSpec) -> ShaderSource {
    preamble(world)
        .number("REACH", REACH)
        .number("NEAR_CHANGES", Wake::NearChanges as u32)
        .number("NEAR_CELLS", Wake::NearCells as u32)
        .code(include_str!("../../../shaders/activity.wgsl"))
}

/// Whether the world wraps around at a width that is no multiple of a texel. The last texel of each
/// row is then padded with copies of the row's first cells.
pub fn is_ragged(world: GridSpec) -> bool {
    world.edges.repeats() && !world.size.width().is_multiple_of(CELLS)
}
