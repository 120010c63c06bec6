// Counts the occupied cells of changed tiles in blocks, so that a distant view need not read them all.
// `view.wgsl` has the two sizes of block.

@group(0) @binding(2) var<storage, read_write> tiles: array<Tile>;
@group(0) @binding(3) var<storage, read_write> fine: array<vec4u>;
@group(0) @binding(4) var<storage, read_write> coarse: array<u32>;

// The counts of a texel's eight blocks of 16x16 cells. Word k has blocks 2k and 2k + 1, low first.
fn count_fine(column: u32, top: u32) -> vec4u {
    let inside = within(column);
    // A nibble of each word belongs to a block. Bytes count the even and the odd blocks.
    var even = 0u;
    var odd = 0u;
    var counts = vec4u();
    for (var half = 0u; half < 2u; half++) { // unrolled
        for (var r = 0u; r < 8u; r++) { // unrolled
            let row = top + 8u * half + r;
            var bits = select(vec4u(), occupied(column, min(row, world.height - 1u)) & inside, row < world.height);
            bits -= (bits >> vec4u(1u)) & vec4u(0x55555555u);
            bits = (bits & vec4u(0x33333333u)) + ((bits >> vec4u(2u)) & vec4u(0x33333333u));
            even += total(bits & vec4u(0x0f0f0f0fu));
            odd += total((bits >> vec4u(4u)) & vec4u(0x0f0f0f0fu));
        }
        let bytes = 8u * PHASES;
        counts += ((vec4u(even) >> bytes) & vec4u(255u)) | (((vec4u(odd) >> bytes) & vec4u(255u)) << vec4u(16u));
        even = 0u;
        odd = 0u;
    }
    return counts;
}

@compute @workgroup_size(64)
fn summarise(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = min(group_number(group), tile_count() - 1u);
    let flags = tiles[tile].flags;
    let stale = (flags & DENSITY_STALE) != 0u && tile == group_number(group);
    let area = patch_of(tile);
    let blocks = select(0u, area.size.x * ((area.size.y + 31u) / 32u), stale);
    for (var i = lane; i < blocks; i += 64u) {
        let column = area.corner.x + i % area.size.x;
        let band = area.corner.y / 32u + i / area.size.x;
        var sum = 0u;
        for (var half = 0u; half < 2u; half++) { // unrolled
            let counts = count_fine(column, 32u * band + 16u * half);
            fine[(2u * band + half) * world.columns + column] = counts;
            sum += total(counts);
        }
        coarse[band * world.columns + column] = (sum & 0xffffu) + (sum >> 16u);
    }
    storageBarrier();
    if lane == 0u && stale {
        tiles[tile].flags = refreshed(flags, DENSITY_STALE);
    }
}
