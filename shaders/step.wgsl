// Steps the listed tiles by DEPTH generations, from one texture into the other.
//
// An invocation walks down a strip that is TEXELS texels wide, through a pipeline of DEPTH stages.
// Stage g remembers two rows of generation g. Given the next, it passes on a row of generation
// g + 1. So each row is read once and written once, and all between stays in registers.
//
// A strip's edge cells need the cells beyond it, so a halo is stepped too. Its low half is the HALO
// cells to the east, and its high half the HALO cells to the west: with it, the words form a ring.
// Errors spread from the middle of the halo by a cell a generation, and never get out of it.
// Without SHUFFLE, each invocation has a halo of one word. With SHUFFLE, the ring runs through the
// whole workgroup, and its last invocation is the halo.
//
// Rust supplies `rule`, the rule's circuit. It also writes out each loop marked "unrolled", so that
// every array index is a constant, and keeps only the chosen side of each `if` on a constant.

@group(0) @binding(2) var next_cells: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(3) var<storage, read> listed: array<u32>;

// The words of a strip's texels, then its halo word, whose cells are in plain order. Each texel and
// the halo word is a segment of the ring.
alias Bits = array<u32, WORDS>;
alias Row = array<Bits, PLANES>;
alias Planes = array<u32, PLANES>;

// What the rule is told of a line of three cells: the cells, or the two bits of their sum.
alias Line = array<u32, 3>;

// The invocations that hold the cells to the west and the east.
var<private> west_lane: u32;
var<private> east_lane: u32;

// Each cell's neighbours in its row. Within a texel they are the next words, as they are.
struct Beside {
    west: Bits,
    east: Bits,
}

fn beside(bits: Bits) -> Beside {
    var found: Beside;
    for (var w = 0u; w < WORDS; w++) { // unrolled
        found.west[w] = bits[(w + WORDS - 1u) % WORDS];
        found.east[w] = bits[(w + 1u) % WORDS];
    }
    if SHUFFLE {
        found.west[0] = subgroupShuffle(bits[3], west_lane);
        found.east[3] = subgroupShuffle(bits[0], east_lane);
    }
    for (var s = 0u; s < SEGMENTS; s++) { // unrolled
        const first = 4u * s;
        const last = min(first + 3u, WORDS - 1u);
        found.west[first] = (bits[last] << 1u) | (found.west[first] >> 31u);
        found.east[last] = (bits[first] >> 1u) | (found.east[last] << 31u);
    }
    return found;
}

// A stage's memory of two rows.
struct Stage {
    centre: Row,
    // Where that row's live cells differ from the row's above.
    change: Bits,
}

// The next generation of a stage's centre row. The stage then moves down a row.
fn feed(stage: ptr<function, Stage>, below: Row) -> Row {
    let centre = stage.centre;
    let change = stage.change;
    var lines: array<array<Line, 3>, WORDS>;
    if BY_SUMS {
        var low: Bits;
        var high: Bits;
        for (var w = 0u; w < WORDS; w++) { // unrolled
            // A column's sum takes three gates, beside the one for the next `change`.
            low[w] = change[w] ^ below[0][w];
            high[w] = centre[0][w] ^ (change[w] & (centre[0][w] ^ below[0][w]));
        }
        let lows = beside(low);
        let highs = beside(high);
        for (var w = 0u; w < WORDS; w++) { // unrolled
            // Words 0 and 1 give the rule the same first two lines, so its gates on those run once.
            lines[w][w % 2u] = Line(low[w], high[w], 0u);
            lines[w][w % 2u + 1u] = Line(lows.east[w], highs.east[w], 0u);
            lines[w][(w % 2u + 2u) % 3u] = Line(lows.west[w], highs.west[w], 0u);
        }
    } else {
        var rows = array(change, centre[0], below[0]);
        for (var w = 0u; w < WORDS; w++) { // unrolled
            rows[0][w] ^= centre[0][w];
        }
        for (var r = 0u; r < 3u; r++) { // unrolled
            let sides = beside(rows[r]);
            for (var w = 0u; w < WORDS; w++) { // unrolled
                lines[w][r] = Line(sides.west[w], rows[r][w], sides.east[w]);
            }
        }
    }
    var next: Row;
    for (var w = 0u; w < WORDS; w++) { // unrolled
        var planes: Planes;
        for (var p = 0u; p < PLANES; p++) { // unrolled
            planes[p] = centre[p][w];
        }
        let stepped = rule(lines[w], planes);
        for (var p = 0u; p < PLANES; p++) { // unrolled
            next[p][w] = stepped[p];
        }
        stage.change[w] = centre[0][w] ^ below[0][w];
    }
    stage.centre = below;
    return next;
}

// Where an invocation works.
struct Strip {
    // Its first texel's column.
    column: u32,
    // The cells at which its halo's two halves begin. With SHUFFLE, the texel begins at `east`.
    west: u32,
    east: u32,
    // Which of its cells are inside the world.
    inside: Bits,
    writes: bool,
    is_halo: bool,
}

fn strip_of(tile: Patch, lane: u32) -> Strip {
    var strip: Strip;
    strip.writes = lane * TEXELS < tile.size.x;
    strip.is_halo = SHUFFLE && lane == LANES - 1u;
    // The last strip of a row overlaps its neighbour, if the texels do not come out even.
    let last = select(world.columns - TEXELS, world.columns, SHUFFLE);
    strip.column = min(tile.corner.x + lane * TEXELS, last);
    let start = select(strip.column, tile.corner.x, SHUFFLE) * 128u;
    let end = select(strip.column + TEXELS, strip.column, SHUFFLE) * 128u;
    strip.west = (start + world.width - HALO % world.width) % world.width;
    strip.east = end % world.width;

    let west_inside = vec4u(select(0u, ~0u, start > 0u));
    var inside: Bits;
    inside[WORDS - 1u] = halo_word(west_inside, within(end / 128u));
    for (var t = 0u; t < TEXELS; t++) { // unrolled
        let own = within(strip.column + t);
        set_texel(&inside, t, select(own, halo_texel(west_inside, own), strip.is_halo));
    }
    strip.inside = inside;
    return strip;
}

fn set_texel(bits: ptr<function, Bits>, t: u32, words: vec4u) {
    for (var k = 0u; k < 4u; k++) { // unrolled
        (*bits)[4u * t + k] = words[k];
    }
}

// A texel of the cells from x onwards, of which at least the first 64 are right.
fn cells_from(x: u32, row: u32, plane: u32) -> vec4u {
    let skipped = vec4u((x & 127u) >> 2u);
    var found = texel(x >> 7u, row, plane) >> skipped;
    if RAGGED {
        let following = texel(min((x >> 7u) + 1u, world.columns - 1u), row, plane);
        found |= (following << vec4u(1u)) << (31u - skipped);
        found = select(found, vec4u(found.yzw, found.x >> 1u), (x & 1u) != 0u);
        found = select(found, vec4u(found.zw, found.xy >> vec2u(1u)), (x & 2u) != 0u);
    }
    return found;
}

// The first 16 cells of two texels, in plain order.
fn halo_word(west_cells: vec4u, east_cells: vec4u) -> u32 {
    var spread = (east_cells & vec4u(15u)) | ((west_cells & vec4u(15u)) << vec4u(16u));
    spread = (spread | (spread << vec4u(6u))) & vec4u(0x03030303u);
    spread = (spread | (spread << vec4u(3u))) & vec4u(0x11111111u);
    return total(spread << PHASES);
}

// The first 64 cells of two texels, as one.
fn halo_texel(west_cells: vec4u, east_cells: vec4u) -> vec4u {
    return (east_cells & vec4u(0xffffu)) | (west_cells << vec4u(16u));
}

fn fetch(strip: Strip, row: u32, plane: u32) -> Bits {
    let west_cells = cells_from(strip.west, row, plane);
    let east_cells = cells_from(strip.east, row, plane);
    var bits: Bits;
    if SHUFFLE {
        set_texel(&bits, 0u, select(east_cells, halo_texel(west_cells, east_cells), strip.is_halo));
    } else {
        for (var t = 0u; t < TEXELS; t++) { // unrolled
            set_texel(&bits, t, texel(strip.column + t, row, plane));
        }
        bits[WORDS - 1u] = halo_word(west_cells, east_cells);
    }
    return bits;
}

fn deliver(strip: Strip, y: u32, row: Row) {
    for (var p = 0u; p < PLANES; p++) { // unrolled
        for (var t = 0u; t < TEXELS; t++) { // unrolled
            let words = vec4u(row[p][4u * t], row[p][4u * t + 1u], row[p][4u * t + 2u], row[p][4u * t + 3u]);
            textureStore(next_cells, place(strip.column + t, y, p), words);
        }
    }
}

// Kills whatever part of row y lies outside the world.
fn fenced(row: Row, inside: Bits, y: i32) -> Row {
    let on_grid = select(0u, ~0u, u32(y) < world.height);
    var kept: Row;
    for (var p = 0u; p < PLANES; p++) { // unrolled
        for (var w = 0u; w < WORDS; w++) { // unrolled
            kept[p][w] = row[p][w] & inside[w] & on_grid;
        }
    }
    return kept;
}

@compute @workgroup_size(LANES)
fn step(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    west_lane = (lane + LANES - 1u) % LANES;
    east_lane = (lane + 1u) % LANES;
    let tile = patch_of(listed[group.x]);
    let strip = strip_of(tile, lane);
    let top = i32(tile.corner.y);
    let bottom = top + i32(tile.size.y);

    var stages: array<Stage, DEPTH>;
    // The row to read, as it is and as the torus wraps it.
    var y = top - i32(DEPTH);
    var wrapped = (tile.corner.y + world.height - DEPTH % world.height) % world.height;
    loop {
        for (var turn = 0u; turn < ROWS_A_TURN; turn++) { // unrolled
            var row: Row;
            for (var p = 0u; p < PLANES; p++) { // unrolled
                row[p] = fetch(strip, wrapped, p);
            }
            for (var g = 0u; g < DEPTH; g++) { // unrolled
                if DEAD_EDGES {
                    row = fenced(row, strip.inside, y - i32(g));
                }
                var stage = stages[g];
                row = feed(&stage, row);
                stages[g] = stage;
            }
            if DEAD_EDGES {
                row = fenced(row, strip.inside, y - i32(DEPTH));
            }
            // Rows come out DEPTH behind, and the first to be right is the tile's top one.
            let done = y - i32(DEPTH);
            if strip.writes && done >= top && done < bottom {
                deliver(strip, u32(done), row);
            }
            y++;
            wrapped = select(wrapped + 1u, 0u, wrapped + 1u == world.height);
        }
        if y >= bottom + i32(DEPTH) {
            break;
        }
    }
}
