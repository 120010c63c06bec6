// Reads cells across twisted edges, for the kernels that step. It follows border.wgsl.

@group(0) @binding(6) var<storage, read> border: array<vec4u>;

// A texel of the grid with its border. `column` is from -1 to `world.columns`, and `y` is a stored row
// that may be off the grid. A negative number is large as a u32.
fn bordered_texel(column: i32, y: i32, layer: u32) -> vec4u {
    let row = y + i32(world.first_row) - i32(world.ghosts_above);
    let is_row_on_grid = u32(row) < world.whole_height;
    let last_column = world.columns - 1u;
    let stored = stored_texel(min(u32(column), last_column), min(u32(y), world.stored_rows - 1u), layer);
    var found = select(vec4u(), stored, is_row_on_grid && u32(column) <= last_column);
    if !is_row_on_grid || u32(column) >= last_column {
        found |= border[border_index(column, row, layer)];
    }
    return found;
}
