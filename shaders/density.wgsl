// Counts the occupied cells of the tiles that have changed, so that a distant view need not read every
// cell. A *fine* count is of 16x16 cells, and a *coarse* one of 128x32. `view.wgsl` sums them.

@group(0) @binding(2) var<storage, read_write> tiles: array<TileRecord>;
@group(0) @binding(3) var<storage, read_write> fine: array<vec4u>;
@group(0) @binding(4) var<storage, read_write> coarse: array<u32>;

// The eight fine counts across a column of texels, for the 16 rows from `top`. Word k has counts 2k and
// 2k + 1, the first in its low half.
//
// The 16 cells across a count are nibble n of each of a texel's four words. Each nibble is replaced by
// the number of its bits that are set, and those numbers are summed in bytes: the even nibbles in one
// word, and the odd ones in another. A byte could not hold the 256 cells of 16 rows, so the rows are
// taken eight at a time.
fn count_fine(column: u32, top: u32) -> vec4u {
    let inside = within(column);
    var even = 0u;
    var odd = 0u;
    var counts = vec4u();
    for (var half = 0u; half < 2u; half++) { // unrolled
        for (var row_of_half = 0u; row_of_half < 8u; row_of_half++) { // unrolled
            let row = top + 8u * half + row_of_half;
            var bits = select(vec4u(), occupied(column, min(row, world.height - 1u)) & inside, row < world.height);
            bits -= (bits >> vec4u(1u)) & vec4u(0x55555555u);
            bits = (bits & vec4u(0x33333333u)) + ((bits >> vec4u(2u)) & vec4u(0x33333333u));
            even += total(bits & vec4u(0x0f0f0f0fu));
            odd += total((bits >> vec4u(4u)) & vec4u(0x0f0f0f0fu));
        }
        let even_counts = (vec4u(even) >> (8u * PHASES)) & vec4u(255u);
        let odd_counts = (vec4u(odd) >> (8u * PHASES)) & vec4u(255u);
        counts += even_counts | (odd_counts << vec4u(16u));
        even = 0u;
        odd = 0u;
    }
    return counts;
}

// Each workgroup takes one tile. One that has nothing to count still goes on to the barrier, which every
// invocation must reach.
@compute @workgroup_size(64)
fn summarise(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = min(group_number(group), tile_count() - 1u);
    let flags = tiles[tile].flags;
    let is_stale = (flags & DENSITY_STALE) != 0u && tile == group_number(group);
    let area = rect_of_tile(tile);
    let coarse_counts = select(0u, area.size.x * ((area.size.y + 31u) / 32u), is_stale);
    for (var i = lane; i < coarse_counts; i += 64u) {
        let column = area.corner.x + i % area.size.x;
        let band = area.corner.y / 32u + i / area.size.x;
        // The low and the high halves of the words are summed side by side.
        var sum = 0u;
        for (var half = 0u; half < 2u; half++) { // unrolled
            let counts = count_fine(column, 32u * band + 16u * half);
            fine[(2u * band + half) * world.columns + column] = counts;
            sum += total(counts);
        }
        coarse[band * world.columns + column] = (sum & 0xffffu) + (sum >> 16u);
    }
    storageBarrier();
    if lane == 0u && is_stale {
        tiles[tile].flags = refreshed(flags, DENSITY_STALE);
    }
}
