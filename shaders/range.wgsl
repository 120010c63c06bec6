// Steps one generation of a range rule. It follows generation.wgsl.
//
// An invocation walks down a strip, and keeps the totals of a texel's 128 cells as layers. A
// total is a few terms of the running sums along rows, as `rule::RangeSum` describes. The row above a
// strip adds up all of them, and each row then adds only the change from the row above. From one cell to
// the next, a running sum grows by one cell. So the terms' cells are added up, and then summed along
// the texel. Totals are kept less the least that they can be, and wrap around at BITS bits.

// The operations for the row above a strip, up to ACROSS_END, and for each of its rows, up to
// CORNERS_END. Then, up to BOUNDS_END, the totals at which birth or survival begins or ends, each with a
// mask that is all ones for birth. Where those for a row are few, Rust repeats them as the constant `FEW`.
@group(0) @binding(5) var<storage, read> entries: array<vec4i>;

// A number for each cell of a texel, from its lowest bit.
alias Numbers = array<vec4u, BITS>;

// All ones if this bit of `number` is set, and otherwise 0.
fn all_if(number: u32, bit: u32) -> vec4u {
    return vec4u(0u - ((number >> bit) & 1u));
}

// `number` in these cells, and 0 in the others.
fn numbers_in(chosen: vec4u, number: u32) -> Numbers {
    var numbers: Numbers;
    for (var b = 0u; b < BITS; b++) { // unrolled
        numbers[b] = chosen & all_if(number, b);
    }
    return numbers;
}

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

// The cells whose number is `bound` or more.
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
    let low = skipped >> vec4u(1u);
    var words = (first >> low >> (skipped - low)) | (second << (16u - low) << (16u + low - skipped));
    words = select(words, words.yzwx, (offset & 1u) != 0u);
    return select(words, words.zwxy, (offset & 2u) != 0u);
}

// The cells of a texel that are in a state. Unless states have values, it is state 1.
fn in_state(column: u32, row: u32, state: u32) -> vec4u {
    var found = stored_texel(column, row, 0u);
    if HAS_VALUES {
        let bits = max(2u * state - 2u, 1u);
        found = vec4u(~0u);
        for (var p = 0u; p < LAYERS; p++) { // unrolled
            found &= ~(stored_texel(column, row, p) ^ all_if(bits, p));
        }
    }
    return found;
}

// The same for 128 cells from any row, and from any multiple of 128 cells along it.
fn cells_from(column: i32, y: i32, state: u32) -> vec4u {
    let row = wrapped(y, world.stored_rows);
    let last = world.columns - 1u;
    if DEAD_EDGES {
        return select(vec4u(), in_state(min(u32(column), last), row, state), u32(column) <= last && i32(row) == y);
    }
    if !RAGGED {
        return in_state(wrapped(column, world.columns), row, state);
    }
    let left = (u32(128 * column) + (640u / world.width + 1u) * world.width) % world.width;
    var second = in_state(select((left >> 7u) + 1u, 0u, left >> 7u == last), row, state);
    if left >> 7u == last {
        second = joined(second, in_state(min(1u, last), row, state), 128u * world.columns % world.width);
    }
    return joined(in_state(left >> 7u, row, state), second, left & 127u);
}

// A sum of terms that is being made, and the last two texels that were read for it.
struct Sum {
    changes: Numbers,
    start: u32,
    first: vec4u,
    second: vec4u,
}

// The sum after one more operation.
//
// An operation reads the next texel of a row, or adds a term that lies within the last two. A read is
// the texel's offset, its state, and the factors of all the terms that lie past the texel before it. A term
// is its offset in cells, 0, the state 0, and its factor.
fn after(operation: vec4i, before: Sum, column: u32, y: i32) -> Sum {
    var sum = before;
    var counted = sum.second;
    if operation.z != 0 {
        sum.first = sum.second;
        sum.second = cells_from(i32(column) + operation.x, y + operation.y, u32(operation.z));
    } else {
        counted = sum.first & first_cells(u32(operation.x));
        sum.changes = add(sum.changes, numbers_in(joined(sum.first, sum.second, u32(operation.x)), u32(operation.w)));
    }
    sum.start += u32(operation.w) * total(countOneBits(counted));
    return sum;
}

// The sum of some entries' terms at each cell of a texel.
fn sum_of(first: u32, end: u32, column: u32, y: i32) -> Numbers {
    var sum: Sum;
    for (var index = first; index < end; index++) {
        sum = after(entries[index], sum, column, y);
    }
    return running_sums(sum.changes, sum.start);
}

// A texel's totals, less those of the row above.
fn change_at(column: u32, y: i32) -> Numbers {
    if FEW_OPERATIONS == 0u {
        return sum_of(ACROSS_END, CORNERS_END, column, y);
    }
    var sum: Sum;
    for (var index = 0u; index < FEW_OPERATIONS; index++) { // unrolled
        sum = after(FEW[index], sum, column, y);
    }
    return running_sums(sum.changes, sum.start);
}

// The cells whose total has reached a bound: dead ones for a bound of birth, and live ones for survival.
fn past(bound: vec4i, totals: Numbers, alive: vec4u) -> vec4u {
    return at_least(totals, u32(bound.x)) & (alive ^ vec4u(bitcast<u32>(bound.y)));
}

// The cells that are born or survive: those that are past an odd number of bounds.
fn verdict(totals: Numbers, alive: vec4u) -> vec4u {
    var lives = vec4u();
    if FEW_OPERATIONS == 0u {
        for (var index = CORNERS_END; index < BOUNDS_END; index++) {
            lives ^= past(entries[index], totals, alive);
        }
    }
    for (var index = 0u; index < FEW_BOUNDS; index++) { // unrolled
        lives ^= past(FEW[FEW_OPERATIONS + index], totals, alive);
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
        for (var p = 0u; p < LAYERS; p++) { // unrolled
            now[p] = stored_texel(strip.column, y, p);
        }
        let lives = verdict(totals, now[0]);
        var next: Texels;
        for (var k = 0u; k < 4u; k++) { // unrolled
            var layers: Layers;
            for (var p = 0u; p < LAYERS; p++) { // unrolled
                layers[p] = now[p][k];
            }
            let stepped = rule(array(Line(lives[k], 0u, 0u), Line(), Line()), layers);
            for (var p = 0u; p < LAYERS; p++) { // unrolled
                next[p][k] = stepped[p];
            }
        }
        deliver(strip.column, y, next);
    }
}
