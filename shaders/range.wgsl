// Steps one generation of a range rule. It follows generation.wgsl.
//
// A cell's total is a sum of a few terms. Each term is a running sum along some row, times a
// factor, as `rule::RangeSum` describes. An invocation walks down a strip, and keeps the totals of
// a texel's 128 cells. It adds up all the terms for the row above the strip. For each row after
// that, it adds only the change from the row above.
//
// From one cell to the next, a running sum grows by one cell. So the terms' cells are added up
// first, and then one running sum is taken along the texel.
//
// Numbers are bit-sliced: a texel holds one bit of each of 128 numbers. The least possible total is
// subtracted from every total, and sums wrap around at BITS bits.

// Three lists, which `engine/gpu/range_plan.rs` makes:
// - up to ACROSS_END, the operations for the row above a strip;
// - up to CORNERS_END, the operations for each of the strip's own rows;
// - up to BOUNDS_END, the bounds: each total at which birth or survival begins or ends, and a mask that
//   is all ones for birth.
// If the last two lists are short, Rust repeats them as the constant `UNROLLED`.
@group(0) @binding(5) var<storage, read> entries: array<vec4i>;

// A number for each cell of a texel, from its lowest bit.
alias Numbers = array<vec4u, BITS>;

// All ones if this bit of `number` is set, and otherwise 0.
fn all_if(number: u32, bit: u32) -> vec4u {
    return vec4u(0u - ((number >> bit) & 1u));
}

// `number` in the chosen cells, and 0 in the others.
fn numbers_in(chosen: vec4u, number: u32) -> Numbers {
    var numbers: Numbers;
    for (var b = 0u; b < BITS; b++) { // unrolled
        numbers[b] = chosen & all_if(number, b);
    }
    return numbers;
}

// A ripple-carry adder for 128 pairs of numbers.
fn add(first: Numbers, second: Numbers) -> Numbers {
    var sum: Numbers;
    var carry = vec4u();
    for (var b = 0u; b < BITS; b++) { // unrolled
        sum[b] = first[b] ^ second[b] ^ carry;
        carry = (first[b] & second[b]) | ((first[b] ^ second[b]) & carry);
    }
    return sum;
}

// The sum up to each cell, from `start`. The numbers given are signed, and have TERM_BITS bits.
//
// It is a parallel prefix sum. Two additions sum each four cells that lie side by side, which are
// the same bit of the four words. Five more, at doubling distances, sum the 32 fours along the
// texel.
fn running_sums(given: Numbers, start: u32) -> Numbers {
    var sums: Numbers;
    var moved: Numbers;
    for (var b = 0u; b < BITS; b++) { // unrolled
        sums[b] = given[min(b, TERM_BITS - 1u)];
        moved[b] = vec4u(0u, sums[b].x, 0u, sums[b].z);
    }
    sums = add(sums, moved);
    for (var b = 0u; b < BITS; b++) { // unrolled
        moved[b] = vec4u(0u, 0u, sums[b].yy);
    }
    sums = add(sums, moved);
    // Each four cells have been summed. These are the sums of the fours before them.
    var before: Numbers;
    for (var b = 0u; b < BITS; b++) { // unrolled
        before[b] = vec4u((sums[b].w << 1u) | ((start >> b) & 1u));
    }
    for (var level = 0u; level < 5u; level++) { // unrolled
        for (var b = 0u; b < BITS; b++) { // unrolled
            moved[b] = before[b] << vec4u(1u << level);
        }
        before = add(before, moved);
    }
    return add(sums, before);
}

// The cells whose number is `bound` or more. They are compared from the lowest bit up.
fn at_least(numbers: Numbers, bound: u32) -> vec4u {
    var found = vec4u(~0u);
    for (var b = 0u; b < BITS; b++) { // unrolled
        found = (numbers[b] & found) | ((numbers[b] | found) & ~all_if(bound, b));
    }
    return found;
}

// The 128 cells from `offset` cells into the first of two texels.
fn joined(first: vec4u, second: vec4u, offset: u32) -> vec4u {
    let skipped = (offset + 3u - PHASES) >> vec4u(2u);
    // A word is shifted by 0 to 32 bits. A shift by 32 would be a shift by 0, so each is done in
    // halves.
    let low = skipped >> vec4u(1u);
    var words = ((first >> low) >> (skipped - low)) | ((second << (16u - low)) << (16u + low - skipped));
    words = select(words, words.yzwx, (offset & 1u) != 0u);
    return select(words, words.zwxy, (offset & 2u) != 0u);
}

// The cells of a texel that are in a state. Unless states have values, that is always state 1.
fn in_state(column: u32, row: u32, state: u32) -> vec4u {
    var found = stored_texel(column, row, 0u);
    if HAS_VALUES {
        // The state's bit in each layer: layer 0 for state 1, and the state less one in the others.
        let bits = max(2u * state - 2u, 1u);
        found = vec4u(~0u);
        for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
            found &= ~(stored_texel(column, row, layer) ^ all_if(bits, layer));
        }
    }
    return found;
}

// No texel that is read begins more than this many cells west of the grid.
const FURTHEST_WEST = 640u;

// Which of 128 cells are in a state. They begin `128 * column` cells along row `y`, and may lie
// across the edges.
fn cells_from(column: i32, y: i32, state: u32) -> vec4u {
    let row = wrapped(y, world.stored_rows);
    let last = world.columns - 1u;
    if DEAD_EDGES {
        let found = in_state(min(u32(column), last), row, state);
        let is_on_grid = u32(column) <= last && i32(row) == y;
        return select(vec4u(), found, is_on_grid);
    }
    if !RAGGED {
        return in_state(wrapped(column, world.columns), row, state);
    }
    // Across the seam, the cells are no longer in line with the texels. Whole widths are added to
    // the first cell's place, so that it is not negative.
    let left = (u32(128 * column) + (FURTHEST_WEST / world.width + 1u) * world.width) % world.width;
    var second = in_state(select((left >> 7u) + 1u, 0u, left >> 7u == last), row, state);
    if left >> 7u == last {
        second = joined(second, in_state(min(1u, last), row, state), 128u * world.columns % world.width);
    }
    return joined(in_state(left >> 7u, row, state), second, left & 127u);
}

// A sum of terms that is being made.
struct Sum {
    // What the sum grows by at each cell.
    changes: Numbers,
    // The sum just before the texel's first cell.
    start: u32,
    // The last two texels that were read for it.
    first: vec4u,
    second: vec4u,
}

// The sum after one more operation.
//
// An operation is one of these, as `Operation` in `engine/gpu/range_plan.rs` describes:
// - a read of the next texel of a row: (texels east, rows south, state, factor);
// - a term that lies within the last two texels: (offset in cells, 0, 0, factor).
fn after(operation: vec4i, before: Sum, column: u32, y: i32) -> Sum {
    var sum = before;
    // The cells that count towards `start`: a whole texel for a read, and for a term those before
    // it.
    var counted = sum.second;
    if operation.z != 0 {
        sum.first = sum.second;
        sum.second = cells_from(i32(column) + operation.x, y + operation.y, u32(operation.z));
    } else {
        counted = sum.first & first_cells(u32(operation.x));
        let term_cells = joined(sum.first, sum.second, u32(operation.x));
        sum.changes = add(sum.changes, numbers_in(term_cells, u32(operation.w)));
    }
    sum.start += u32(operation.w) * total(countOneBits(counted));
    return sum;
}

// The sum at each cell of a texel that the entries from `first` up to `end` make.
fn sum_of(first: u32, end: u32, column: u32, y: i32) -> Numbers {
    var sum: Sum;
    for (var index = first; index < end; index++) {
        sum = after(entries[index], sum, column, y);
    }
    return running_sums(sum.changes, sum.start);
}

// A texel's totals, less those of the row above.
fn change_at(column: u32, y: i32) -> Numbers {
    if UNROLLED_OPERATIONS == 0u {
        return sum_of(ACROSS_END, CORNERS_END, column, y);
    }
    var sum: Sum;
    for (var index = 0u; index < UNROLLED_OPERATIONS; index++) { // unrolled
        sum = after(UNROLLED[index], sum, column, y);
    }
    return running_sums(sum.changes, sum.start);
}

// The cells whose total has reached a bound: dead ones for a bound of birth, and live ones for
// survival.
fn past(bound: vec4i, totals: Numbers, alive: vec4u) -> vec4u {
    return at_least(totals, u32(bound.x)) & (alive ^ vec4u(bitcast<u32>(bound.y)));
}

// The cells that are born or survive: those that are past an odd number of bounds.
fn verdict(totals: Numbers, alive: vec4u) -> vec4u {
    var lives = vec4u();
    if UNROLLED_OPERATIONS == 0u {
        for (var index = CORNERS_END; index < BOUNDS_END; index++) {
            lives ^= past(entries[index], totals, alive);
        }
    }
    for (var index = 0u; index < UNROLLED_BOUNDS; index++) { // unrolled
        lives ^= past(UNROLLED[UNROLLED_OPERATIONS + index], totals, alive);
    }
    return lives;
}

@compute @workgroup_size(LANES)
fn step(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let strip = strip_of(group, lane);
    let above = sum_of(0u, select(0u, ACROSS_END, strip.rows > 0u), strip.column, i32(strip.top) - 1);
    var totals = add(above, numbers_in(vec4u(~0u), NO_NEIGHBOURS));
    for (var y = strip.top; y < strip.top + strip.rows; y++) {
        totals = add(totals, change_at(strip.column, i32(y)));
        var now: Texels;
        for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
            now[layer] = stored_texel(strip.column, y, layer);
        }
        let lives = verdict(totals, now[0]);
        var next: Texels;
        for (var k = 0u; k < 4u; k++) { // unrolled
            var layers: Layers;
            for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
                layers[layer] = now[layer][k];
            }
            let stepped = rule(array(Line(lives[k], 0u, 0u), Line(), Line()), layers);
            for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
                next[layer][k] = stepped[layer];
            }
        }
        deliver(strip.column, y, next);
    }
}
