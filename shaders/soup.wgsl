// Fills rows with a random soup: the same cells that `grid::Soup` makes, and by the same method.
//
// Some cells are marked by chance, and a few extra ones from a list. The marked cells are alive, or
// in an inverted soup dead. An invocation makes one texel. Rust supplies `struct SoupUniform`.

@group(0) @binding(2) var next_cells: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(3) var<uniform> soup: SoupUniform;
// Row and column of each extra marked cell, in ascending order.
@group(0) @binding(4) var<storage, read> extras: array<vec2u>;

// 2^32 divided by the golden ratio: the step from the seed of one binary digit to that of the next.
const GOLDEN_RATIO = 0x9e3779b9u;

// The cells whose random number is below the threshold. The numbers are drawn and compared a binary
// digit at a time, and `open` has the cells that are still undecided.
fn marked_by_chance(column: u32, row: u32) -> vec4u {
    let hashes = place_hash(soup.key, column, row);
    var marked = vec4u();
    var open = vec4u(~0u);
    var offset = 0u;
    for (var digits = soup.threshold; digits != 0u && any(open != vec4u()); digits <<= 1u) {
        let digit = vec4u(0u - (digits >> 31u));
        let drawn = mix4(mix4(hashes[0] + offset) ^ hashes[1]);
        marked |= open & digit & ~drawn;
        open &= ~(drawn ^ digit);
        offset += GOLDEN_RATIO;
    }
    return marked;
}

// A texel in which only the cell of column x is set.
fn one_cell(x: u32) -> vec4u {
    return select(vec4u(), vec4u(1u << ((x & 127u) >> 2u)), PHASES == vec4u(x & 3u));
}

// The cells of a texel that are in `extras`, found by a binary search for the first of them.
fn marked_extra(column: u32, row: u32) -> vec4u {
    var first = 0u;
    var end = soup.extras;
    while first < end {
        let middle = (first + end) / 2u;
        let extra = extras[middle];
        if extra.x < row || (extra.x == row && extra.y >> 7u < column) {
            first = middle + 1u;
        } else {
            end = middle;
        }
    }
    var marked = vec4u();
    for (; first < soup.extras && extras[first].x == row && extras[first].y >> 7u == column; first++) {
        marked |= one_cell(extras[first].y);
    }
    return marked;
}

fn alive(column: u32, row: u32) -> vec4u {
    let marked = marked_by_chance(column, world.first_row + row) | marked_extra(column, world.first_row + row);
    return (marked ^ vec4u(0u - soup.inverted)) & within(column);
}

// The copies of a row's first cells that pad its last texel in a ragged world.
fn seam_padding(row: u32) -> vec4u {
    let first = alive(0u, row);
    var copied = vec4u();
    for (var x = world.width; x < world.columns * 128u; x++) {
        copied |= select(vec4u(), one_cell(x), any((first & one_cell(x % world.width)) != vec4u()));
    }
    return copied;
}

@compute @workgroup_size(64)
fn fill_random(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = soup.first_texel + group_number(group) * 64u + lane;
    let column = index % world.columns;
    let row = index / world.columns;
    if row >= world.height {
        return;
    }
    var new_cells = alive(column, row);
    if RAGGED && column == world.columns - 1u {
        new_cells |= seam_padding(row);
    }
    textureStore(next_cells, place(column, row, 0u), new_cells);
    for (var layer = 1u; layer < world.layers; layer++) {
        textureStore(next_cells, place(column, row, layer), vec4u());
    }
}
