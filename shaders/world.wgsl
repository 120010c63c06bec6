// The layout of a world in a texture. Every shader that touches cells begins with this file.
//
// A texel holds 128 cells of one row: cell x is bit x / 4 of word x % 4. A row takes
// `world.columns` texels, and the layers of a multi-state rule lie one below the other. Where a
// torus's width is no multiple of 128, its last texel is padded with copies of the row's first
// cells. A slab stores ghost rows above and below its own. Only stepping uses those.
//
// Rust supplies the structs `WorldUniform`, `TexelRect` and `TileRecord`, and the constants in
// capitals that are not declared here. `engine/gpu/preamble.rs` describes them.

@group(0) @binding(0) var<uniform> world: WorldUniform;
@group(0) @binding(1) var cells: texture_2d<u32>;

// The place of each word's cells among four that lie side by side.
const PHASES = vec4u(0u, 1u, 2u, 3u);

// The place of a texel in the texture, by its stored row. A world that is too tall or too wide for
// a texture is folded, as `engine/gpu/folding.rs` describes.
fn stored_place(column: u32, row: u32, layer: u32) -> vec2u {
    let y = layer * world.stored_rows + row;
    let folds = vec2u(column >> world.column_fold, y >> world.row_fold);
    return vec2u(
        column - (folds.x << world.column_fold) + folds.y * world.columns,
        y - (folds.y << world.row_fold) + folds.x * world.layers * world.stored_rows,
    );
}

// The place of a texel in the texture, by its row among the slab's own.
fn place(column: u32, row: u32, layer: u32) -> vec2u {
    return stored_place(column, world.ghosts_above + row, layer);
}

fn texel(column: u32, row: u32, layer: u32) -> vec4u {
    return textureLoad(cells, place(column, row, layer), 0);
}

fn stored_texel(column: u32, row: u32, layer: u32) -> vec4u {
    return textureLoad(cells, stored_place(column, row, layer), 0);
}

// The cells of a texel that are in any state but dead.
fn occupied(column: u32, row: u32) -> vec4u {
    var found = vec4u();
    for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
        found |= texel(column, row, layer);
    }
    return found;
}

// A texel whose first `count` cells are set, for a count up to 128.
fn first_cells(count: u32) -> vec4u {
    let bits = (count + 3u - PHASES) >> vec4u(2u);
    // A shift by 32 would be a shift by 0.
    return select((vec4u(1u) << bits) - 1u, vec4u(~0u), bits == vec4u(32u));
}

// The cells of a column's texels that are inside the world.
fn within(column: u32) -> vec4u {
    return first_cells(min(world.width - min(column * 128u, world.width), 128u));
}

fn total(four: vec4u) -> u32 {
    return four.x + four.y + four.z + four.w;
}

// A workgroup's number, in a dispatch that may have more of them than one dimension holds.
fn group_number(id: vec3u) -> u32 {
    return id.y * GROUPS_ACROSS + id.x;
}

// The texels that a tile covers, in the slab's own rows.
fn rect_of_tile(tile: u32) -> TexelRect {
    let full = vec2u(world.tile_columns, world.tile_rows);
    let corner = vec2u(tile % world.tiles_across, tile / world.tiles_across) * full;
    return TexelRect(corner, min(full, vec2u(world.columns, world.height) - corner));
}

fn tile_count() -> u32 {
    return world.tiles_across * world.tiles_down;
}

// A tile's flags with `stale` cleared. A listed tile is still being stepped, so it keeps the flag.
fn refreshed(flags: u32, stale: u32) -> u32 {
    return select(flags & ~stale, flags, (flags & LISTED) != 0u);
}

// The hash `mix` of `grid::texel`, for four words at a time.
fn mix4(words: vec4u) -> vec4u {
    var mixed = (words ^ (words >> vec4u(16u))) * 0x7feb352du;
    mixed = (mixed ^ (mixed >> vec4u(15u))) * 0x846ca68bu;
    return mixed ^ (mixed >> vec4u(16u));
}

// Two hashes of the place of each of a texel's words, as `place_hash` in `grid::texel` makes them.
fn place_hash(key: vec2u, column: u32, row: u32) -> array<vec4u, 2> {
    let words = 4u * column + PHASES;
    let first = mix4(words ^ vec4u(key.x)) + row;
    let second = mix4(first ^ vec4u(key.y)) + words;
    return array(mix4(second) + first, second);
}
