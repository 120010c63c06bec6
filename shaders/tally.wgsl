// Brings each changed tile's tally up to date: the sums of `grid::Tally`, by the same method. A
// workgroup takes a tile. Rust supplies `struct TileTally`.

@group(0) @binding(2) var<storage, read_write> tiles: array<TileRecord>;
@group(0) @binding(3) var<storage, read_write> tallies: array<TileTally>;

// The population, and the two sums of hashes.
var<workgroup> sums: array<atomic<u32>, 3>;
// The greatest ~x, ~y, x and y of any cell. Minima are complemented, so that `max` finds all four.
var<workgroup> extremes: array<atomic<u32>, 4>;

fn greatest(four: vec4u) -> u32 {
    return max(max(four.x, four.y), max(four.z, four.w));
}

// A texel's share of the digest's two sums. An empty word adds nothing.
fn hashes_of(words: vec4u, at: vec2u, layer: u32) -> vec2u {
    let key = place_hash(vec2u(layer, 0x5bd1e995u), at.x, world.first_row + at.y);
    let first = mix4(mix4(words ^ key[0]) + key[1]);
    let second = mix4(first ^ key[0]) + words;
    let counted = words != vec4u();
    return vec2u(total(select(vec4u(), first, counted)), total(select(vec4u(), second, counted)));
}

// A texel's share of `extremes`.
fn extremes_of(occupied: vec4u, at: vec2u) -> vec4u {
    let counted = occupied != vec4u();
    let first = at.x * 128u + 4u * firstTrailingBit(occupied) + PHASES;
    let last = at.x * 128u + 4u * firstLeadingBit(occupied) + PHASES;
    let columns = vec2u(greatest(select(vec4u(), ~first, counted)), greatest(select(vec4u(), last, counted)));
    return select(vec4u(), vec4u(columns.x, ~at.y, columns.y, at.y), any(counted));
}

@compute @workgroup_size(64)
fn tally(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    // A workgroup with nothing to do does not return early, since every invocation must reach the
    // barrier.
    let tile = min(group_number(group), tile_count() - 1u);
    let flags = tiles[tile].flags;
    let stale = (flags & TALLY_STALE) != 0u && tile == group_number(group);
    let area = rect_of_tile(tile);

    var own_sums = vec3u();
    var own_extremes = vec4u();
    for (var i = lane; i < select(0u, area.size.x * area.size.y, stale); i += 64u) {
        let at = area.corner + vec2u(i % area.size.x, i / area.size.x);
        let alive = texel(at.x, at.y, 0u) & within(at.x);
        var occupied = alive;
        var hashes = hashes_of(alive, at, 0u);
        for (var layer = 1u; layer < LAYERS; layer++) { // unrolled
            let dying = texel(at.x, at.y, layer) & within(at.x) & ~alive;
            occupied |= dying;
            hashes += hashes_of(dying, at, layer);
        }
        own_sums += vec3u(total(countOneBits(occupied)), hashes);
        own_extremes = max(own_extremes, extremes_of(occupied, at));
    }
    for (var i = 0u; i < 3u; i++) { // unrolled
        atomicAdd(&sums[i], own_sums[i]);
    }
    for (var i = 0u; i < 4u; i++) { // unrolled
        atomicMax(&extremes[i], own_extremes[i]);
    }
    workgroupBarrier();
    if lane == 0u && stale {
        tallies[tile] = TileTally(
            vec2u(~atomicLoad(&extremes[0]), ~atomicLoad(&extremes[1])),
            vec2u(atomicLoad(&extremes[2]), atomicLoad(&extremes[3])),
            vec2u(atomicLoad(&sums[1]), atomicLoad(&sums[2])),
            atomicLoad(&sums[0]),
            0u,
        );
        tiles[tile].flags = refreshed(flags, TALLY_STALE);
    }
}
