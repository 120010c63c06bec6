// Counts each tile's cells, or its births and deaths, much faster than `tally.wgsl`.

@group(0) @binding(2) var previous_cells: texture_2d<u32>;
@group(0) @binding(3) var<storage, read> tiles: array<Tile>;
// Two for each tile.
@group(0) @binding(4) var<storage, read_write> counts: array<atomic<u32>>;

// A tile's patch. It has no rows where both textures are known to be empty.
fn patch_to_count(tile: u32) -> Patch {
    let last = min(tile, tile_count() - 1u);
    let is_blank = tiles[last].occupied.z == 0u && (tiles[last].flags & LISTED) == 0u;
    let area = patch_of(last);
    return Patch(area.corner, select(area.size, vec2u(), is_blank || tile != last));
}

@compute @workgroup_size(64)
fn population(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = group_number(group);
    let area = patch_to_count(tile);
    let end = area.corner + area.size;
    var sums = vec4u();
    for (var column = area.corner.x + lane % 8u; column < end.x; column += 8u) {
        let inside = within(column);
        for (var row = area.corner.y + lane / 8u; row < end.y; row += 8u) {
            var occupied = vec4u();
            for (var plane = 0u; plane < LAYERS; plane++) { // unrolled
                occupied |= texel(column, row, plane);
            }
            sums += countOneBits(occupied & inside);
        }
    }
    if any(sums != vec4u()) {
        atomicAdd(&counts[2u * tile], total(sums));
    }
}

@compute @workgroup_size(64)
fn turnover(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = group_number(group);
    let area = patch_to_count(tile);
    var births = vec4u();
    var deaths = vec4u();
    for (var i = lane; i < area.size.x * area.size.y; i += 64u) {
        let at = area.corner + vec2u(i % area.size.x, i / area.size.x);
        let now = texel(at.x, at.y, 0u) & within(at.x);
        let before = textureLoad(previous_cells, place(at.x, at.y, 0u), 0) & within(at.x);
        births += countOneBits(now & ~before);
        deaths += countOneBits(before & ~now);
    }
    if any((births | deaths) != vec4u()) {
        atomicAdd(&counts[2u * tile], total(births));
        atomicAdd(&counts[2u * tile + 1u], total(deaths));
    }
}
