// Steps bundles of small worlds by one generation, from one buffer into the other.
//
// A word holds the same cell of 32 worlds, so a cell's neighbours are whole words. A bundle is its
// layers in turn, each in reading order. An invocation walks down ROWS cells of one column.
//
// Rust supplies `rule`, the rule's circuit. `engine/gpu/bundles.rs` declares the constants.

@group(0) @binding(0) var<uniform> size: vec2u;
@group(0) @binding(1) var<storage, read> cells: array<u32>;
@group(0) @binding(2) var<storage, read_write> next_cells: array<u32>;

// One word of each layer.
alias Layers = array<u32, LAYERS>;
// The rule's input for a line of three cells: the cells, or the two bits of their sum.
alias Line = array<u32, 3>;

// The line around column x of row y, in the bundle that begins at `start`. The row may be -1, as an
// i32, or may lie below the world. Only the first row below is right.
fn line_at(start: u32, x: u32, y: u32) -> Line {
    let wrapped_y = select(select(0u, y, y < size.y), size.y - 1u, y == ~0u);
    let row = start + wrapped_y * size.x;
    let is_first = x == 0u;
    let is_last = x == size.x - 1u;
    var west = cells[row + select(x, size.x, is_first) - 1u];
    var own = cells[row + x];
    var east = cells[row + select(x + 1u, 0u, is_last)];
    if DEAD_EDGES {
        let is_outside = y >= size.y;
        west = select(west, 0u, is_outside || is_first);
        own = select(own, 0u, is_outside);
        east = select(east, 0u, is_outside || is_last);
    }
    if BY_SUMS {
        return Line(west ^ own ^ east, (west & own) | (west & east) | (own & east), 0u);
    } else {
        return Line(west, own, east);
    }
}

@compute @workgroup_size(64)
fn step(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let invocation = (group.y * GROUPS_ACROSS + group.x) * 64u + lane;
    let area = size.x * size.y;
    let bands = (size.y + ROWS - 1u) / ROWS;
    let x = invocation % size.x;
    let top = invocation / size.x % bands * ROWS;
    let start = invocation / size.x / bands * area * LAYERS;
    if start >= arrayLength(&cells) {
        return;
    }

    var north = line_at(start, x, top - 1u);
    var own = line_at(start, x, top);
    for (var row = 0u; row < ROWS; row++) { // unrolled
        let y = top + row;
        let south = line_at(start, x, y + 1u);
        let at = start + min(y, size.y - 1u) * size.x + x;
        var layers: Layers;
        for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
            layers[layer] = cells[at + layer * area];
        }
        let stepped = rule(array(north, own, south), layers);
        if y < size.y {
            for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
                next_cells[at + layer * area] = stepped[layer];
            }
        }
        north = own;
        own = south;
    }
}
