// Counts the occupied cells in the blocks of a view. An invocation takes one unit: a square that is
// a whole block, or a part of a larger one as wide as a texel.
//
// Rust supplies `struct Units`.

@group(0) @binding(2) var<uniform> units: Units;
// A count for each block, in reading order. The host clears them.
@group(0) @binding(3) var<storage, read_write> counts: array<atomic<u32>>;

@compute @workgroup_size(64)
fn count(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = group_number(group) * 64u + lane;
    if index >= units.count.x * units.count.y {
        return;
    }
    let unit = units.first + vec2u(index % units.count.x, index / units.count.x);
    let corner = units.corner + unit * units.side;
    let column = corner.x >> 7u;
    let left = corner.x & 127u;
    let wanted = first_cells(left + units.side) & ~first_cells(left) & within(column);

    var sums = vec4u();
    // A unit may begin above the grid, where its row is negative, and may end below it.
    let bottom = min(corner.y + units.side, world.height);
    for (var row = u32(max(bitcast<i32>(corner.y), 0)); row < bottom; row++) {
        sums += countOneBits(occupied(column, row) & wanted);
    }
    let block = unit / units.in_a_block;
    atomicAdd(&counts[block.y * units.blocks_across + block.x], total(sums));
}
