// The border of a grid with twisted edges, which `engine::border` describes. It follows world.wgsl.
//
// The border is a buffer of texels, in which the cells that are on the grid are dead. Each layer has
// the rows above the grid and the rows below it, each from column -1 to column `world.columns`. Then
// come three texels for each of the grid's rows: those of columns -1, `world.columns` - 1 and
// `world.columns`. Rows here are those of the whole world, of which a slab has only some.

fn border_row_length() -> u32 {
    return world.columns + 2u;
}

// The texels that come before those beside the grid's rows.
fn border_sides_start() -> u32 {
    return 2u * world.border_rows * border_row_length();
}

fn border_layer_length() -> u32 {
    return border_sides_start() + 3u * world.whole_height;
}

// The index of a texel that the border has. Any row that is further out gives one of its outermost.
fn border_index(column: i32, row: i32, layer: u32) -> u32 {
    let rows = i32(world.border_rows);
    let outside = clamp(select(row - i32(world.whole_height), row, row < 0), -rows, rows - 1);
    let above_or_below = u32(outside + rows) * border_row_length() + u32(column + 1);
    let which_of_three = select(u32(column) + 2u - world.columns, 0u, column < 0);
    let beside = border_sides_start() + 3u * u32(row) + which_of_three;
    return layer * border_layer_length() + select(above_or_below, beside, u32(row) < world.whole_height);
}
