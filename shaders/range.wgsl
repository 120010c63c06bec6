// Steps one generation of a range rule. It follows generation.wgsl.
//
// An invocation walks down a strip, and keeps the totals of a texel's 128 cells as bit planes. A
// total is a few terms of the running sums along rows, as `rule::RangeSum` describes. The strip's first
// row adds up all of them, and each later row adds only the change from the row above. From one cell to
// the next, a running sum grows by one cell. So the terms' cells are added up, and then summed along
// the texel. Totals are kept less the least that they can be, and wrap around at BITS bits.

// The terms of a strip's first row, up to ACROSS_END, and of its later rows, up to CORNERS_END. Each is
// an offset, a factor and the state that it counts. Then, up to BOUNDS_END, the totals at which birth
// or survival begins or ends, each with a mask that is all ones for birth.
@group(0) @binding(5) var<storage, read> entries: array<vec4i>;

// A number for each cell of a texel, from its lowest bit.
alias Numbers = array<vec4u, BITS>;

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
        for (var p = 0u; p < PLANES; p++) { // unrolled
            found &= ~(stored_texel(column, row, p) ^ all_if(bits, p));
        }
    }
    return found;
}

// The same for the 128 cells from any position.
fn cells_from(x: i32, y: i32, state: u32) -> vec4u {
    let row = wrapped(y, world.stored_rows);
    var first: vec4u;
    var second: vec4u;
    var offset = u32(x) & 127u;
    if DEAD_EDGES {
        let columns = vec2u(vec2i(0, 1) + (x >> 7u));
        let last = world.columns - 1u;
        first = select(vec4u(), in_state(min(columns.x, last), row, state), columns.x <= last && i32(row) == y);
        second = select(vec4u(), in_state(min(columns.y, last), row, state), columns.y <= last && i32(row) == y);
    } else {
        let left = wrapped(x, world.width);
        let is_last = (left >> 7u) + 1u == world.columns;
        first = in_state(left >> 7u, row, state);
        second = in_state(select((left >> 7u) + 1u, 0u, is_last), row, state);
        offset = left & 127u;
        if RAGGED {
            if is_last {
                second = joined(second, in_state(min(1u, world.columns - 1u), row, state), 128u * world.columns % world.width);
            }
        }
    }
    return joined(first, second, offset);
}

// The sum of some terms at each cell of a texel.
fn sum_of(first_term: u32, end: u32, left: i32, y: i32) -> Numbers {
    var changes: Numbers;
    var start = 0u;
    for (var index = first_term; index < end; index++) {
        let term = entries[index];
        // A row's factors add up to 0, so its running sums may begin at the range's west side.
        for (var x = -i32(RANGE); x < term.x; x += 128) {
            let counted = cells_from(left + x, y + term.y, u32(term.w)) & first_cells(u32(min(term.x - x, 128)));
            start += u32(term.z) * total(countOneBits(counted));
        }
        var own = cells_from(left + term.x, y + term.y, u32(term.w));
        own.x &= select(~0u, ~1u, term.x < -i32(RANGE));
        changes = add(changes, numbers_in(own, u32(term.z)));
    }
    return running_sums(changes, start);
}

@compute @workgroup_size(LANES)
fn step(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let strip = strip_of(group, lane);
    var totals = numbers_in(vec4u(~0u), NO_NEIGHBOURS);
    for (var turn = 0u; turn < strip.rows; turn++) {
        let y = strip.top + turn;
        let terms = select(vec2u(ACROSS_END, CORNERS_END), vec2u(0u, ACROSS_END), turn == 0u);
        totals = add(totals, sum_of(terms.x, terms.y, i32(128u * strip.column), i32(y)));
        var now: Texels;
        for (var p = 0u; p < PLANES; p++) { // unrolled
            now[p] = stored_texel(strip.column, y, p);
        }
        var lives = vec4u();
        for (var index = CORNERS_END; index < BOUNDS_END; index++) {
            let bound = vec4u(entries[index]);
            lives ^= at_least(totals, bound.x) & (now[0] ^ vec4u(bound.y));
        }
        var next: Texels;
        for (var k = 0u; k < 4u; k++) { // unrolled
            var planes: Planes;
            for (var p = 0u; p < PLANES; p++) { // unrolled
                planes[p] = now[p][k];
            }
            let stepped = rule(array(Line(lives[k], 0u, 0u), Line(), Line()), planes);
            for (var p = 0u; p < PLANES; p++) { // unrolled
                next[p][k] = stepped[p];
            }
        }
        deliver(strip.column, y, next);
    }
}
