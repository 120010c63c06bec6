// Counts each tile's cells, or its births and deaths, much faster than `tally.wgsl`. A workgroup
// takes a tile.

@group(0) @binding(2) var previous_cells: texture_2d<u32>;
@group(0) @binding(3) var<storage, read> tiles: array<TileRecord>;
// Two for each tile: its population and 0, or its births and its deaths. The host clears them.
@group(0) @binding(4) var<storage, read_write> counts: array<atomic<u32>>;

// The texels of a tile. There are none if both textures are known to be empty there, or if the
// number is past the last tile.
fn rect_to_count(tile: u32) -> TexelRect {
    let last = min(tile, tile_count() - 1u);
    let is_blank = tiles[last].occupied.z == 0u && (tiles[last].flags & LISTED) == 0u;
    let area = rect_of_tile(last);
    return TexelRect(area.corner, select(area.size, vec2u(), is_blank || tile != last));
}

@compute @workgroup_size(64)
fn population(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = group_number(group);
    let area = rect_to_count(tile);
    let end = area.corner + area.size;
    var sums = vec4u();
    // The 64 invocations take a square of 8x8 texels at a time.
    for (var column = area.corner.x + lane % 8u; column < end.x; column += 8u) {
        let inside = within(column);
        for (var row = area.corner.y + lane / 8u; row < end.y; row += 8u) {
            sums += countOneBits(occupied(column, row) & inside);
        }
    }
    if any(sums != vec4u()) {
        atomicAdd(&counts[2u * tile], total(sums));
    }
}

@compute @workgroup_size(64)
fn turnover(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = group_number(group);
    let area = rect_to_count(tile);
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
