// Steps one generation from each cell's eight neighbours: by a lookup, or by the rule's circuit on a
// grid with twisted edges. It follows generation.wgsl.
//
// For a lookup, Rust supplies `look_up`, which reads `entries` as `rule::Lookup` describes.

@group(0) @binding(5) var<storage, read> entries: array<u32>;
// The cells just outside twisted edges, in the order of `engine::ring`. Each is the column and row
// of the cell that it shows. In a slab, it is that cell's bits and then NO_ROW.
@group(0) @binding(6) var<storage, read> ring: array<vec2u>;

fn stored_cell(x: u32, y: u32, plane: u32) -> u32 {
    return (stored_texel(x >> 7u, y, plane)[x & 3u] >> ((x >> 2u) & 31u)) & 1u;
}

fn ring_cell(index: u32, plane: u32) -> u32 {
    let shown = ring[index];
    if shown.y == NO_ROW {
        return (shown.x >> plane) & 1u;
    }
    return stored_cell(shown.x, shown.y, plane);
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

// A texel of the ring's row that begins at `first`.
fn ring_row(first: u32, column: u32, plane: u32) -> Beside {
    let left = first + 1u + 128u * column;
    let last = first + world.width + 1u;
    var own = vec4u();
    for (var i = left; i <= min(left + 127u, last); i++) {
        own |= select(vec4u(), vec4u(ring_cell(i, plane) << ((i - left) >> 2u)), PHASES == vec4u((i - left) & 3u));
    }
    return beside(ring_cell(left - 1u, plane), own, ring_cell(min(left + 128u, last), plane));
}

// Reads a texel with its neighbours in the row, across any kind of edge. `y` may be one row off the grid.
fn fetch(column: u32, y: i32, plane: u32) -> Beside {
    let row = wrapped(y, world.stored_rows);
    let left = 128u * column;
    var before = stored_cell(wrapped(i32(left) - 1, world.width), row, plane);
    var own = stored_texel(column, row, plane);
    var after = stored_cell((left + 128u) % world.width, row, plane);
    if DEAD_EDGES {
        let on_grid = select(0u, ~0u, i32(row) == y);
        before &= select(0u, on_grid, column > 0u);
        own &= vec4u(on_grid);
        after &= select(0u, on_grid, column + 1u < world.columns);
    }
    if TWISTED {
        let row_length = world.width + 2u;
        let height = arrayLength(&ring) / 2u - row_length;
        let in_whole = y + i32(world.first_row) - i32(world.ghosts_above);
        if u32(in_whole) >= height {
            return ring_row(select(row_length, 0u, in_whole < 0), column, plane);
        }
        let west = 2u * row_length + u32(in_whole);
        if column == 0u {
            before = ring_cell(west, plane);
        }
        if column + 1u == world.columns {
            let inside = world.width - left;
            after = ring_cell(west + height, plane);
            own |= (first_cells(min(inside + 1u, 128u)) ^ first_cells(inside)) * after;
        }
    }
    return beside(before, own, after);
}

// The rows above, at and below a texel.
alias Block = array<array<Beside, LAYERS>, 3>;

fn by_circuit(block: Block) -> Texels {
    var next: Texels;
    for (var k = 0u; k < 4u; k++) { // unrolled
        var lines: array<Line, 3>;
        for (var r = 0u; r < 3u; r++) { // unrolled
            let west = block[r][0].west[k];
            let centre = block[r][0].centre[k];
            let east = block[r][0].east[k];
            lines[r] = Line(west, centre, east);
            if BY_SUMS {
                lines[r] = Line(west ^ centre ^ east, (west & centre) | ((west | centre) & east), 0u);
            }
        }
        var layers: Layers;
        for (var p = 0u; p < LAYERS; p++) { // unrolled
            layers[p] = block[1][p].centre[k];
        }
        let stepped = rule(lines, layers);
        for (var p = 0u; p < LAYERS; p++) { // unrolled
            next[p][k] = stepped[p];
        }
    }
    return next;
}

const LOW_BITS = 0x01010101u;

// The states of the four cells at bits `bit`, `bit + 8` and so on, a byte each.
fn states_at(words: Layers, bit: u32) -> u32 {
    var counters = 0u;
    var any_plane = 0u;
    for (var p = 0u; p < LAYERS; p++) { // unrolled
        counters |= select(0u, (((words[p] >> bit) & LOW_BITS) << ((p + 31u) % 32u)), p > 0u);
        any_plane |= words[p];
    }
    return counters + ((any_plane >> bit) & LOW_BITS);
}

fn by_lookup(block: Block) -> Texels {
    var next: Texels;
    for (var bit = 0u; bit < 8u; bit++) {
        // For each row, the cells of the four words, between their west and their east neighbours.
        var states: array<array<u32, 6>, 3>;
        for (var r = 0u; r < 3u; r++) { // unrolled
            var words: array<Layers, 6>;
            for (var p = 0u; p < LAYERS; p++) { // unrolled
                words[0][p] = block[r][p].west.x;
                words[5][p] = block[r][p].east.w;
                for (var k = 0u; k < 4u; k++) { // unrolled
                    words[k + 1u][p] = block[r][p].centre[k];
                }
            }
            for (var k = 0u; k < 6u; k++) { // unrolled
                states[r][k] = states_at(words[k], bit);
            }
        }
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
        // State 1 is plane 0. The other layers are the bits of the state less one.
        let counters = found - any_bit(found);
        next[0] |= (any_bit(found) ^ any_bit(counters)) << vec4u(bit);
        for (var p = 0u; p < LAYERS; p++) { // unrolled
            if p > 0u {
                next[p] |= ((counters >> vec4u((p + 31u) % 32u)) & vec4u(LOW_BITS)) << vec4u(bit);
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
    var block: Block;
    // The first two turns only read.
    for (var turn = 0u; turn < select(0u, strip.rows + 2u, strip.rows > 0u); turn++) {
        block[0] = block[1];
        block[1] = block[2];
        for (var p = 0u; p < LAYERS; p++) { // unrolled
            block[2][p] = fetch(strip.column, i32(strip.top + turn) - 1, p);
        }
        if turn >= 2u {
            if BY_LOOKUP {
                deliver(strip.column, strip.top + turn - 2u, by_lookup(block));
            } else {
                deliver(strip.column, strip.top + turn - 2u, by_circuit(block));
            }
        }
    }
}
