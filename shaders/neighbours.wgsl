// Steps one generation from each cell's eight neighbours: by a lookup, or by the rule's circuit on
// a grid with twisted edges. It follows generation.wgsl.
//
// For a lookup, Rust supplies `look_up`, which reads `entries` as `rule::Lookup` describes.

@group(0) @binding(5) var<storage, read> entries: array<u32>;
// The cells just outside twisted edges, in the order of `engine::ring`: the row above the grid with
// its corners, the row below, the column to the west, and the column to the east. Each entry is the
// column and row of the cell that it shows. In a slab, it is that cell's bits and then NO_ROW.
@group(0) @binding(6) var<storage, read> ring: array<vec2u>;

// One bit of a cell, as 0 or 1.
fn stored_cell(x: u32, y: u32, layer: u32) -> u32 {
    return (stored_texel(x >> 7u, y, layer)[x & 3u] >> ((x >> 2u) & 31u)) & 1u;
}

fn ring_cell(index: u32, layer: u32) -> u32 {
    let shown = ring[index];
    if shown.y == NO_ROW {
        return (shown.x >> layer) & 1u;
    }
    return stored_cell(shown.x, shown.y, layer);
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

// A texel of the row above the grid or below it, which begins in the ring at the index `first`.
fn ring_row(first: u32, column: u32, layer: u32) -> Beside {
    let left = first + 1u + 128u * column;
    let last = first + world.width + 1u;
    var own = vec4u();
    for (var i = left; i <= min(left + 127u, last); i++) {
        own |= select(vec4u(), vec4u(ring_cell(i, layer) << ((i - left) >> 2u)), PHASES == vec4u((i - left) & 3u));
    }
    return beside(ring_cell(left - 1u, layer), own, ring_cell(min(left + 128u, last), layer));
}

// Reads a texel with its neighbours in the row, across any kind of edge. `y` may be one row off the
// grid.
fn fetch(column: u32, y: i32, layer: u32) -> Beside {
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
    if TWISTED {
        let row_length = world.width + 2u;
        let height = arrayLength(&ring) / 2u - row_length;
        // The row's place in the whole world. Above the world it is negative, and so large as a
        // u32.
        let in_whole = y + i32(world.first_row) - i32(world.ghosts_above);
        if u32(in_whole) >= height {
            return ring_row(select(row_length, 0u, in_whole < 0), column, layer);
        }
        let west = 2u * row_length + u32(in_whole);
        if column == 0u {
            before = ring_cell(west, layer);
        }
        if column + 1u == world.columns {
            let inside = world.width - left;
            after = ring_cell(west + height, layer);
            // If the world ends within this texel, the ring's cell is put just past its last cell.
            own |= (first_cells(min(inside + 1u, 128u)) ^ first_cells(inside)) * after;
        }
    }
    return beside(before, own, after);
}

// The rows above, at and below a texel, in every layer.
alias ThreeRows = array<array<Beside, LAYERS>, 3>;

// The next generation of the middle row's texel, a word at a time.
fn by_circuit(rows: ThreeRows) -> Texels {
    var next: Texels;
    for (var k = 0u; k < 4u; k++) { // unrolled
        var lines: array<Line, 3>;
        for (var r = 0u; r < 3u; r++) { // unrolled
            let west = rows[r][0].west[k];
            let centre = rows[r][0].centre[k];
            let east = rows[r][0].east[k];
            lines[r] = Line(west, centre, east);
            if BY_SUMS {
                lines[r] = Line(west ^ centre ^ east, (west & centre) | ((west | centre) & east), 0u);
            }
        }
        var layers: Layers;
        for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
            layers[layer] = rows[1][layer].centre[k];
        }
        let stepped = rule(lines, layers);
        for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
            next[layer][k] = stepped[layer];
        }
    }
    return next;
}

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
            if BY_LOOKUP {
                deliver(strip.column, strip.top + turn - 2u, by_lookup(rows));
            } else {
                deliver(strip.column, strip.top + turn - 2u, by_circuit(rows));
            }
        }
    }
}
