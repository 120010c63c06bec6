// Where there has been change, for colouring by activity.

@group(0) @binding(2) var<storage, read_write> heats: array<vec4u>;

// Keeps a word for each block of 32x32 cells: a hash of them, and in its lowest four bits a heat
// that is highest when the hash has just changed. A word of 0 means that the block has not been
// hashed yet.
@compute @workgroup_size(64)
fn track_activity(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = group_number(group) * 64u + lane;
    let column = index % world.columns;
    let top = index / world.columns * 32u;
    if top >= world.height {
        return;
    }
    var hashes = vec4u(1u);
    for (var row = top; row < min(top + 32u, world.height); row++) {
        let words = texel(column, row, 0u) & within(column);
        var blocks = vec4u();
        for (var k = 0u; k < 4u; k++) { // unrolled
            blocks |= ((vec4u(words[k]) >> (8u * PHASES)) & vec4u(255u)) << vec4u(8u * k);
        }
        hashes = mix4(hashes ^ blocks) + 1u;
    }
    hashes = (hashes | vec4u(16u)) & ~vec4u(15u);
    let old = heats[index];
    let changed = ((old & ~vec4u(15u)) != hashes) & (old != vec4u());
    heats[index] = hashes | select((old & vec4u(15u)) * 3u / 4u, vec4u(15u), changed);
}
