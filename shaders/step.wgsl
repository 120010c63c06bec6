// Steps the listed jobs by DEPTH generations, from one texture into the other. Rows are stored rows.
//
// An invocation walks down a strip that is TEXELS texels wide, through a pipeline of DEPTH stages.
// Stage g remembers two rows of generation g. Given the next, it passes on a row of generation
// g + 1. So each row is read once and written once, and all between stays in registers.
//
// A job is a rectangle, which is cut into bands of rows. The strips of a band lie side by side, and
// a workgroup takes as many bands as it has invocations for.
//
// A strip's edge cells need the cells beyond it, so a halo is stepped too. Its low half is the HALO
// cells to the east, and its high half the HALO cells to the west: with it, the words form a ring.
// Errors spread from the middle of the halo by a cell a generation, and never get out of it.
// Without SHUFFLE, each invocation has a halo of one word. With SHUFFLE, the ring runs through a
// whole band, and one more invocation is the halo.
//
// With TWISTED, nothing wraps around: what lies past the grid's edges is read from its border. With
// COUNTED, each stage also counts the cells that it passes on.
//
// Rust supplies `rule`, the rule's circuit. It also writes out each loop marked "unrolled", so that
// every array index is a constant, and keeps only the chosen side of each `if` on a constant.
// `engine/gpu/shape.rs` declares the constants.

@group(0) @binding(2) var next_cells: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(3) var<storage, read> jobs: array<TexelRect>;
// With SHUFFLE, an empty job sets this to 1 if the workgroup is one subgroup's first LANES lanes.
@group(0) @binding(4) var<storage, read_write> can_shuffle: u32;

// The words of a strip's texels, then its halo word, whose cells are in plain order. Each texel and
// the halo word is a segment of the ring.
alias Bits = array<u32, WORDS>;
alias Row = array<Bits, LAYERS>;
// One word of each layer.
alias Layers = array<u32, LAYERS>;

// The rule's input for a line of three cells: the cells, or the two bits of their sum.
alias Line = array<u32, 3>;

// With SHUFFLE, the invocations that hold the cells to the west and the east.
var<private> west_lane: u32;
var<private> east_lane: u32;

// Each cell's neighbours in its row. Within a texel they are the adjacent words, with no shift.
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
    // At the ends of a segment, the neighbours are its own word from the other end, shifted by one
    // cell. The cell that is shifted in comes from the adjacent segment.
    for (var s = 0u; s < SEGMENTS; s++) { // unrolled
        const first = 4u * s;
        const last = min(first + 3u, WORDS - 1u);
        found.west[first] = (bits[last] << 1u) | (found.west[first] >> 31u);
        found.east[last] = (bits[first] >> 1u) | (found.east[last] << 31u);
    }
    return found;
}

// The two rows that a stage keeps.
struct Stage {
    centre: Row,
    // The live cells of the row above. With KEEPS_CHANGE, where they differ from the centre's.
    above: Bits,
}

// The next generation of a stage's centre row. The stage then moves down a row.
fn feed(stage: ptr<function, Stage>, below: Row) -> Row {
    let centre = stage.centre;
    let above = stage.above;
    var lines: array<array<Line, 3>, WORDS>;
    if BY_SUMS {
        // The lines are columns. Each column of three cells is summed once, to a low and a high
        // bit.
        var low: Bits;
        var high: Bits;
        for (var w = 0u; w < WORDS; w++) { // unrolled
            if KEEPS_CHANGE {
                // Three two-input gates, plus one that is shared with the next row's `above`.
                low[w] = above[w] ^ below[0][w];
                high[w] = centre[0][w] ^ (above[w] & (centre[0][w] ^ below[0][w]));
            } else {
                // Two gates of three inputs. NVIDIA's compiler fuses this form of the majority into
                // one instruction, and the shorter forms into two.
                low[w] = above[w] ^ centre[0][w] ^ below[0][w];
                high[w] = (above[w] & centre[0][w]) | (above[w] & below[0][w]) | (centre[0][w] & below[0][w]);
            }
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
        // The lines are the three rows.
        let rows = array(above, centre[0], below[0]);
        for (var r = 0u; r < 3u; r++) { // unrolled
            let sides = beside(rows[r]);
            for (var w = 0u; w < WORDS; w++) { // unrolled
                lines[w][r] = Line(sides.west[w], rows[r][w], sides.east[w]);
            }
        }
    }
    var next: Row;
    for (var w = 0u; w < WORDS; w++) { // unrolled
        var layers: Layers;
        for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
            layers[layer] = centre[layer][w];
        }
        let stepped = rule(lines[w], layers);
        for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
            next[layer][w] = stepped[layer];
        }
        stage.above[w] = centre[0][w] ^ select(0u, below[0][w], KEEPS_CHANGE);
    }
    stage.centre = below;
    return next;
}

// Where an invocation works.
struct Strip {
    // Its first texel's column, and its first row.
    column: u32,
    top: u32,
    // The rows in each of the job's bands. Every invocation of a workgroup steps this many.
    band_rows: u32,
    // The rows that it writes: fewer at the bottom of a job, and none if it is the halo or is
    // spare.
    written_rows: u32,
    // The cells at which its halo's two halves begin. With SHUFFLE, the texel begins at `east`.
    west: u32,
    east: u32,
    // Which of its cells are inside the world.
    inside: Bits,
    // With COUNTED, those of them that no other strip counts.
    counted: Bits,
    // With SHUFFLE, whether this invocation is the halo of its band.
    is_halo: bool,
}

fn divide_up(a: u32, b: u32) -> u32 {
    return (a + b - 1u) / b;
}

// The strip of an invocation in the job's workgroup number `part`. Every job is given as many
// workgroups as the largest can need. In those that this job does not need, the bands have no rows.
fn strip_of(job: TexelRect, part: u32, lane: u32) -> Strip {
    // The invocations in a band, and the bands in a workgroup.
    let across = divide_up(job.size.x, TEXELS) + u32(SHUFFLE);
    let bands = LANES / across;
    // The workgroups that the job needs, for its bands to come nearest to `strip_rows` rows each.
    let parts = max((job.size.y + bands * world.strip_rows / 2u) / (bands * world.strip_rows), 1u);
    let band = lane / across;
    let position = lane % across;
    west_lane = (band * across + (position + across - 1u) % across) % LANES;
    east_lane = (band * across + (position + 1u) % across) % LANES;

    var strip: Strip;
    strip.is_halo = SHUFFLE && position == across - 1u;
    strip.band_rows = select(0u, divide_up(job.size.y, bands * parts), part < parts);
    let rows_above = min((part * bands + band) * strip.band_rows, job.size.y);
    strip.top = job.corner.y + rows_above;
    strip.written_rows = select(0u, min(strip.band_rows, job.size.y - rows_above), band < bands && !strip.is_halo);
    // The last strip of a row overlaps its neighbour, if the width is not a multiple of TEXELS.
    let last = select(world.columns - TEXELS, world.columns, SHUFFLE);
    strip.column = min(job.corner.x + position * TEXELS, last);
    // The halo's west half ends at the cell `start`, and its east half begins at the cell `end`.
    let start = select(strip.column, job.corner.x, SHUFFLE) * 128u;
    let end = select(strip.column + TEXELS, strip.column, SHUFFLE) * 128u;
    strip.west = (start + world.width - HALO % world.width) % world.width;
    strip.east = end % world.width;
    if TWISTED {
        strip.west = start - HALO;
        strip.east = end;
    }

    let west_inside = vec4u(select(0u, ~0u, start > 0u));
    var inside: Bits;
    inside[WORDS - 1u] = halo_word(west_inside, within(end / 128u));
    for (var t = 0u; t < TEXELS; t++) { // unrolled
        let own = within(strip.column + t);
        set_texel(&inside, t, select(own, halo_texel(west_inside, own), strip.is_halo));
    }
    strip.inside = inside;
    if COUNTED {
        var counted: Bits;
        for (var t = 0u; t < TEXELS; t++) { // unrolled
            let in_job = strip.column + t - job.corner.x;
            let is_own = in_job >= position * TEXELS && in_job < job.size.x;
            set_texel(&counted, t, select(vec4u(), within(strip.column + t), is_own));
        }
        strip.counted = counted;
    }
    return strip;
}

fn set_texel(bits: ptr<function, Bits>, t: u32, words: vec4u) {
    for (var k = 0u; k < 4u; k++) { // unrolled
        (*bits)[4u * t + k] = words[k];
    }
}

// With TWISTED, the column and the row may be off the grid, and negative as i32s.
fn source_texel(column: u32, row: u32, layer: u32) -> vec4u {
    if TWISTED {
        return bordered_texel(i32(column), i32(row), layer);
    } else {
        return stored_texel(column, row, layer);
    }
}

// A texel of the cells from x onwards, of which at least the first 64 are valid. Unless the world
// is RAGGED, x is `offset` cells into a texel.
fn cells_from(x: u32, offset: u32, row: u32, layer: u32) -> vec4u {
    let skipped = vec4u(select(offset, x & 127u, RAGGED) >> 2u);
    var found = source_texel(u32(i32(x) >> 7u), row, layer) >> skipped;
    if RAGGED {
        // x can be any cell. Whole fours of cells come by shifts, and the rest by rotating the
        // words.
        let following = stored_texel(min((x >> 7u) + 1u, world.columns - 1u), row, layer);
        found |= (following << vec4u(1u)) << (31u - skipped);
        found = select(found, vec4u(found.y, found.z, found.w, found.x >> 1u), (x & 1u) != 0u);
        found = select(found, vec4u(found.z, found.w, found.x >> 1u, found.y >> 1u), (x & 2u) != 0u);
    }
    return found;
}

// A halo word: the first 16 cells of each of two texels, in plain order. Those are four bits of
// each word, which are spread out to every fourth bit and then interleaved.
fn halo_word(west_cells: vec4u, east_cells: vec4u) -> u32 {
    var spread = (east_cells & vec4u(15u)) | ((west_cells & vec4u(15u)) << vec4u(16u));
    spread = (spread | (spread << vec4u(6u))) & vec4u(0x03030303u);
    spread = (spread | (spread << vec4u(3u))) & vec4u(0x11111111u);
    return total(spread << PHASES);
}

// A halo texel: the first 64 cells of each of two texels.
fn halo_texel(west_cells: vec4u, east_cells: vec4u) -> vec4u {
    return (east_cells & vec4u(0xffffu)) | (west_cells << vec4u(16u));
}

// Reads one layer of a strip's row, with its halo.
fn fetch(strip: Strip, row: u32, layer: u32) -> Bits {
    let west_cells = cells_from(strip.west, 128u - HALO, row, layer);
    let east_cells = cells_from(strip.east, 0u, row, layer);
    var bits: Bits;
    if SHUFFLE {
        // `east_cells` is the invocation's own texel. In the halo, the cells to the west replace
        // half of it.
        let west_half = vec4u(select(0u, 0xffff0000u, strip.is_halo));
        set_texel(&bits, 0u, (east_cells & ~west_half) | ((west_cells << vec4u(16u)) & west_half));
    } else {
        for (var t = 0u; t < TEXELS; t++) { // unrolled
            set_texel(&bits, t, source_texel(strip.column + t, row, layer));
        }
        bits[WORDS - 1u] = halo_word(west_cells, east_cells);
    }
    return bits;
}

// The next row to read.
struct Cursor {
    // Not wrapped: above the grid it is negative, as an i32.
    y: u32,
    // Wrapped around the torus.
    wrapped: u32,
}

// Reads every layer of the cursor's row, and moves the cursor down.
fn read_row(strip: Strip, cursor: ptr<function, Cursor>) -> Row {
    var row: Row;
    for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
        row[layer] = fetch(strip, select(cursor.wrapped, cursor.y, TWISTED), layer);
    }
    cursor.y++;
    cursor.wrapped = select(cursor.wrapped + 1u, 0u, cursor.wrapped + 1u == world.stored_rows);
    return row;
}

// Writes a strip's row to the next generation, without its halo.
fn deliver(strip: Strip, y: u32, row: Row) {
    for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
        for (var t = 0u; t < TEXELS; t++) { // unrolled
            const w = 4u * t;
            var words = vec4u(row[layer][w], row[layer][w + 1u], row[layer][w + 2u], row[layer][w + 3u]);
            if TWISTED {
                words &= vec4u(strip.inside[w], strip.inside[w + 1u], strip.inside[w + 2u], strip.inside[w + 3u]);
            }
            textureStore(next_cells, stored_place(strip.column + t, y, layer), words);
        }
    }
}

// Clears the cells of row y that lie outside the world.
fn fenced(row: Row, inside: Bits, y: u32) -> Row {
    let on_grid = select(0u, ~0u, y < world.stored_rows);
    var kept: Row;
    for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
        for (var w = 0u; w < WORDS; w++) { // unrolled
            kept[layer][w] = row[layer][w] & inside[w] & on_grid;
        }
    }
    return kept;
}

// The population, births and deaths of a strip's row, which was `before` in the last generation.
fn counts_of(strip: Strip, before: Row, row: Row) -> vec3u {
    var counts = vec3u();
    for (var t = 0u; t < TEXELS; t++) { // unrolled
        for (var k = 0u; k < 4u; k++) { // unrolled
            const w = 4u * t + k;
            var not_dead = 0u;
            for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
                not_dead |= row[layer][w];
            }
            let born = row[0][w] & ~before[0][w];
            let died = before[0][w] & ~row[0][w];
            let cells = vec3u(not_dead, born, died);
            for (var which = 0u; which < COUNTS; which++) { // unrolled
                counts[which] += countOneBits(cells[which] & strip.counted[w]);
            }
        }
    }
    return counts;
}

// With SHUFFLE, LANE_BUILTIN is `subgroup_invocation_id`. WGSL promises no relation between that
// and `local_invocation_index`, which it is otherwise.
@compute @workgroup_size(LANES)
fn step(@builtin(workgroup_id) group: vec3u, @builtin(LANE_BUILTIN) lane: u32) {
    let job = jobs[group.y];
    if SHUFFLE {
        if job.size.x == 0u {
            can_shuffle = u32(subgroupAdd(u32(lane < LANES)) == LANES);
        }
    }
    let strip = strip_of(TexelRect(job.corner, max(job.size, vec2u(1u, 0u))), group.x, lane);
    if strip.band_rows == 0u {
        return;
    }

    var stages: array<Stage, DEPTH>;
    // With COUNTED, what each stage has counted so far.
    var counts: array<vec3u, DEPTH>;
    // The number of rows that the first stage has been given.
    var fed = 0u;
    // The first row is DEPTH above the strip.
    let first_wrapped = (strip.top + world.stored_rows - DEPTH % world.stored_rows) % world.stored_rows;
    var cursor = Cursor(strip.top - DEPTH, first_wrapped);
    // With PREFETCH, the rows of the next turn. They are read a turn early, so that they arrive
    // while the stages work.
    var ahead: array<Row, ROWS_A_TURN>;
    if PREFETCH {
        for (var turn = 0u; turn < ROWS_A_TURN; turn++) { // unrolled
            ahead[turn] = read_row(strip, &cursor);
        }
    }
    for (var loop_number = 0u; loop_number < LOOPS; loop_number++) { // unrolled
        // Stage g has no valid input for the first 2g rows. With two loops, the first does those
        // rows, and skips such stages.
        const warming_up = loop_number + 1u < LOOPS;
        loop {
            for (var turn = 0u; turn < ROWS_A_TURN; turn++) { // unrolled
                // Stage g is given row y - g, not wrapped.
                let y = strip.top + fed - DEPTH;
                var row: Row;
                if PREFETCH {
                    row = ahead[turn];
                    ahead[turn] = read_row(strip, &cursor);
                } else {
                    row = read_row(strip, &cursor);
                }
                for (var g = 0u; g < DEPTH; g++) { // unrolled
                    if !warming_up || fed >= 2u * g {
                        if FENCED {
                            row = fenced(row, strip.inside, y - g);
                        }
                        var stage = stages[g];
                        let before = stage.centre;
                        row = feed(&stage, row);
                        if COUNTED {
                            // The stage has passed on the row above the one that it was given.
                            let is_own_row = fed - DEPTH - g - 1u < strip.written_rows;
                            counts[g] += select(vec3u(), counts_of(strip, before, row), is_own_row);
                        }
                        stages[g] = stage;
                    }
                }
                if FENCED {
                    row = fenced(row, strip.inside, y - DEPTH);
                }
                // Output lags input by DEPTH rows. The first valid output is the strip's top row.
                // Before that, the subtraction wraps around to a large number.
                if !warming_up && fed - 2u * DEPTH < strip.written_rows {
                    deliver(strip, y - DEPTH, row);
                }
                fed++;
            }
            // The warm-up ends before the turn that would give output, and the main loop after the
            // last row.
            if select(fed >= 2u * DEPTH + strip.band_rows, fed + ROWS_A_TURN > 2u * DEPTH, warming_up) {
                break;
            }
        }
    }
    if COUNTED {
        for (var g = 0u; g < DEPTH; g++) { // unrolled
            if SHUFFLE {
                // All invocations add to the same words, and wait for each other there. So one adds
                // for its whole workgroup.
                counts[g] = select(vec3u(), subgroupAdd(counts[g]), lane == 0u);
            }
            add_to_log(g, counts[g]);
        }
    }
}
