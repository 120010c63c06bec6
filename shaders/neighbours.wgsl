// Steps one generation by looking up each cell with its eight neighbours. It follows generation.wgsl.
//
// Rust supplies `look_up`, which reads `entries` as `rule::Lookup` describes.

@group(0) @binding(5) var<storage, read> entries: array<u32>;

// One bit of a cell, as 0 or 1.
fn stored_cell(x: u32, y: u32, layer: u32) -> u32 {
    return (stored_texel(x >> 7u, y, layer)[x & 3u] >> ((x >> 2u) & 31u)) & 1u;
}

// Each of a texel's cells with its west and its east neighbour.
struct Beside {
    west: vec4u,
    centre: vec4u,
    east: vec4u,
}

// `before` and `after` are the cells on each side of the texel.
fn beside(before: u32, own: vec4u, after: u32) -> Beside {
    return Beside(vec4u((own.w << 1u) | before, own.xyz), own, vec4u(own.yzw, (own.x >> 1u) | (after << 31u)));
}

// Reads a texel with its neighbours in the row, across any kind of edge. `y` may be one row off the
// grid.
fn fetch(column: u32, y: i32, layer: u32) -> Beside {
    if TWISTED {
        let west = bordered_texel(i32(column) - 1, y, layer);
        let east = bordered_texel(i32(column) + 1, y, layer);
        return beside(west.w >> 31u, bordered_texel(i32(column), y, layer), east.x & 1u);
    } else {
        let row = wrapped(y, world.stored_rows);
        let left = 128u * column;
        var before = stored_cell(wrapped(i32(left) - 1, world.width), row, layer);
        var own = stored_texel(column, row, layer);
        var after = stored_cell((left + 128u) % world.width, row, layer);
        if DEAD_EDGES {
            let on_grid = select(0u, ~0u, i32(row) == y);
            before &= select(0u, on_grid, column > 0u);
            own &= vec4u(on_grid);
            after &= select(0u, on_grid, column + 1u < world.columns);
        }
        return beside(before, own, after);
    }
}

// The rows above, at and below a texel, in every layer.
alias ThreeRows = array<array<Beside, LAYERS>, 3>;

// The lowest bit of each byte.
const LOW_BITS = 0x01010101u;

// The states of the four cells at bits `bit`, `bit + 8` and so on, a byte each. Layer 0 is state 1,
// and the other layers are the bits of the state less one. `(layer + 31u) % 32u` is `layer - 1u`,
// written so that it is a valid constant for layer 0 too.
fn states_at(words: Layers, bit: u32) -> u32 {
    var counters = 0u;
    var any_layer = 0u;
    for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
        counters |= select(0u, (((words[layer] >> bit) & LOW_BITS) << ((layer + 31u) % 32u)), layer > 0u);
        any_layer |= words[layer];
    }
    return counters + ((any_layer >> bit) & LOW_BITS);
}

// The next generation of the middle row's texel. Each turn takes four cells of each word, turns the
// layers into a byte for each state, looks up the 16 cells, and turns their new states into layers.
fn by_lookup(rows: ThreeRows) -> Texels {
    var next: Texels;
    for (var bit = 0u; bit < 8u; bit++) {
        // For each row, the cells of the four words, between their west and their east neighbours.
        var states: array<array<u32, 6>, 3>;
        for (var r = 0u; r < 3u; r++) { // unrolled
            var words: array<Layers, 6>;
            for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
                words[0][layer] = rows[r][layer].west.x;
                words[5][layer] = rows[r][layer].east.w;
                for (var k = 0u; k < 4u; k++) { // unrolled
                    words[k + 1u][layer] = rows[r][layer].centre[k];
                }
            }
            for (var k = 0u; k < 6u; k++) { // unrolled
                states[r][k] = states_at(words[k], bit);
            }
        }
        // The new states, a byte each.
        var found = vec4u();
        for (var shift = 0u; shift < 32u; shift += 8u) {
            for (var k = 0u; k < 4u; k++) { // unrolled
                var around: array<u32, 9>;
                for (var at = 0u; at < 9u; at++) { // unrolled
                    around[at] = (states[at / 3u][k + at % 3u] >> shift) & 255u;
                }
                found[k] |= look_up(around) << shift;
            }
        }
        // State 1 is layer 0. The other layers are the bits of the state less one.
        let counters = found - any_bit(found);
        next[0] |= (any_bit(found) ^ any_bit(counters)) << vec4u(bit);
        for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
            if layer > 0u {
                next[layer] |= ((counters >> vec4u((layer + 31u) % 32u)) & vec4u(LOW_BITS)) << vec4u(bit);
            }
        }
    }
    return next;
}

// 1 in each byte that is not 0.
fn any_bit(bytes: vec4u) -> vec4u {
    return ((((bytes & vec4u(0x7f7f7f7fu)) + 0x7f7f7f7fu) | bytes) >> vec4u(7u)) & vec4u(LOW_BITS);
}

@compute @workgroup_size(LANES)
fn step(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let strip = strip_of(group, lane);
    var rows: ThreeRows;
    // The first two turns only read.
    for (var turn = 0u; turn < select(0u, strip.rows + 2u, strip.rows > 0u); turn++) {
        rows[0] = rows[1];
        rows[1] = rows[2];
        for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
            rows[2][layer] = fetch(strip.column, i32(strip.top + turn) - 1, layer);
        }
        if turn >= 2u {
            deliver(strip.column, strip.top + turn - 2u, by_lookup(rows));
        }
    }
}
