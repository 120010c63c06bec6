// Records where a slab has changed lately, for colouring by activity.
//
// Each zone of 32x32 cells has one word. Its lowest four bits are the zone's heat, and the rest are a
// hash of its live cells. A zone whose hash has changed is as hot as can be, and any other loses a
// quarter of its heat. A word of 0 means that the zone has not been hashed yet.

// An entry has the four zones across one texel.
@group(0) @binding(2) var<storage, read_write> heats: array<vec4u>;

const ZONE_SIDE = 32u;
const HEAT_BITS = vec4u(15u);
const HOTTEST = HEAT_BITS;
// This bit of a hash is always set, so that no hash is 0.
const IS_HASHED = vec4u(16u);

// Sorts a texel's cells by zone. Byte p of each word belongs to zone p, and goes to word p.
fn by_zone(words: vec4u) -> vec4u {
    var zones = vec4u();
    for (var word = 0u; word < 4u; word++) { // unrolled
        zones |= ((vec4u(words[word]) >> (8u * PHASES)) & vec4u(255u)) << vec4u(8u * word);
    }
    return zones;
}

// Each invocation updates one entry.
@compute @workgroup_size(64)
fn track_activity(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = group_number(group) * 64u + lane;
    let column = index % world.columns;
    let top = index / world.columns * ZONE_SIDE;
    if top >= world.height {
        return;
    }
    var hashes = vec4u(1u);
    for (var row = top; row < min(top + ZONE_SIDE, world.height); row++) {
        hashes = mix4(hashes ^ by_zone(texel(column, row, 0u) & within(column))) + 1u;
    }
    hashes = (hashes | IS_HASHED) & ~HEAT_BITS;

    let old = heats[index];
    let has_changed = ((old & ~HEAT_BITS) != hashes) & (old != vec4u());
    let cooled = (old & HEAT_BITS) * 3u / 4u;
    heats[index] = hashes | select(cooled, HOTTEST, has_changed);
}
