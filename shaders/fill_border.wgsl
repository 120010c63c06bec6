// Fills the border of a whole grid, DEPTH cells deep, before a pass. It follows border.wgsl.

// The nine copies of the grid, in reading order. Rust supplies `GridCopyRecord`.
@group(0) @binding(2) var<storage, read> copies: array<GridCopyRecord>;
@group(0) @binding(3) var<storage, read_write> border: array<vec4u>;

// A texel with its cells moved east by `distance`, which is less than 128. Those that pass its end
// come in at its start.
fn rotated(words: vec4u, distance: u32) -> vec4u {
    var moved = select(words, words.wxyz, (distance & 1u) != 0u);
    moved = select(moved, moved.zwxy, (distance & 2u) != 0u);
    let bits = ((distance + 3u - PHASES) >> vec4u(2u)) & vec4u(31u);
    return (moved << bits) | (moved >> ((32u - bits) & vec4u(31u)));
}

// Which copy of the grid a place is in, along each axis: -1, 0 or 1.
fn copy_with(at: vec2i, size: vec2i) -> vec2i {
    return vec2i(at >= size) - vec2i(at < vec2i());
}

// An invocation takes one texel of the border, in every layer.
@compute @workgroup_size(64)
fn fill(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = group_number(group) * 64u + lane;
    let size = vec2i(vec2u(world.width, world.whole_height));

    // This undoes `border_index`.
    let outside = i32(index / border_row_length()) - i32(world.border_rows);
    var column = i32(index % border_row_length()) - 1;
    var row = select(size.y + outside, outside, outside < 0);
    if index >= border_sides_start() {
        let among_the_sides = index - border_sides_start();
        column = select(i32(world.columns + among_the_sides % 3u) - 2, -1, among_the_sides % 3u == 0u);
        row = i32(among_the_sides / 3u);
    }
    if index >= border_layer_length() || row < -i32(DEPTH) || row >= size.y + i32(DEPTH) {
        return;
    }

    var found: array<vec4u, LAYERS>;
    let left = 128 * column;
    let end = min(left + 128, size.x + i32(DEPTH));
    let is_row_on_grid = row >= 0 && row < size.y;
    var x = max(left, select(-i32(DEPTH), size.x, is_row_on_grid && column >= 0));
    // Each turn takes a run of cells that are in one copy, and in one texel of the grid.
    while x < end {
        let which = copy_with(vec2i(x, row), size);
        let copy = copies[3 * which.y + which.x + 4];
        let in_copy = vec2i(x, row) - which * size;
        let unwrapped = copy.first + in_copy.x * copy.eastwards + in_copy.y * copy.southwards;
        let shown = unwrapped - copy_with(unwrapped, size) * size;

        let is_mirrored = copy.eastwards.x < 0;
        let in_texel = select(shown.x & 127, 127 - (shown.x & 127), is_mirrored);
        var count = min(min(end - x, size.x - in_copy.x), 128 - in_texel);
        count = select(count, min(count, size.x - shown.x), copy.eastwards.x > 0);
        // A copy that is turned shows one of the grid's columns.
        count = select(count, 1, copy.eastwards.x == 0);

        let start = u32(x - left);
        let run = first_cells(start + u32(count)) ^ first_cells(start);
        for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
            let source = stored_texel(u32(shown.x) >> 7u, u32(shown.y), layer);
            let in_order = select(source, reverseBits(source.wzyx), is_mirrored);
            found[layer] |= rotated(in_order, (start - u32(in_texel)) & 127u) & run;
        }
        x += count;
    }
    for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
        border[layer * border_layer_length() + index] = found[layer];
    }
}
