// Decides which tiles need stepping, with no word to the host. `engine::tiling` explains why the
// others may be skipped. `plan` and `launch` run before a stretch of passes, and `watch` after it.

@group(0) @binding(2) var previous_cells: texture_2d<u32>;
@group(0) @binding(3) var<storage, read_write> listed: array<u32>;
@group(0) @binding(4) var<storage, read_write> tiles: array<Tile>;
// The least activity near a tile that gets it stepped.
@group(0) @binding(5) var<uniform> threshold: u32;
@group(0) @binding(6) var<storage, read_write> counts: Counts;
// The workgroups of `watch`, then those of each chunk of the list.
@group(0) @binding(7) var<storage, read_write> launches: array<array<u32, 3>>;

struct Counts {
    growing: atomic<u32>,
    complete: u32,
}

// The tile before this one along an axis, two before, and likewise after. The second on a side
// counts only where the first is the last of the axis, which may be thin.
fn near(tile: u32, count: u32) -> array<u32, 5> {
    let before = (tile + count - 1u) % count;
    let after = (tile + 1u) % count;
    let further_back = select(before, (before + count - 1u) % count, before == count - 1u);
    return array(tile, before, further_back, after, select(after, 0u, after == count - 1u));
}

@compute @workgroup_size(64)
fn plan(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = group_number(group) * 64u + lane;
    if tile >= tile_count() {
        return;
    }
    let columns = near(tile % world.tiles_across, world.tiles_across);
    let rows = near(tile / world.tiles_across, world.tiles_down);
    var most = BLANK;
    for (var y = 0u; y < 5u; y++) { // unrolled
        for (var x = 0u; x < 5u; x++) { // unrolled
            most = max(most, tiles[rows[y] * world.tiles_across + columns[x]].activity);
        }
    }
    if most >= threshold {
        listed[atomicAdd(&counts.growing, 1u)] = tile;
        tiles[tile].flags = LISTED | TALLY_STALE | DENSITY_STALE;
    }
}

@compute @workgroup_size(1)
fn launch() {
    let count = atomicExchange(&counts.growing, 0u);
    counts.complete = count;
    launches[0] = array(min(count, GROUPS_ACROSS), (count + GROUPS_ACROSS - 1u) / GROUPS_ACROSS, 1u);
    for (var chunk = 0u; chunk * world.chunk_tiles < tile_count(); chunk++) {
        let left = count - min(chunk * world.chunk_tiles, count);
        launches[chunk + 1u] = array(min(left, world.chunk_tiles), 1u, 1u);
    }
}

var<workgroup> found: atomic<u32>;

// Compares a listed tile's two textures. A busy tile is told by its first texels, at little cost.
@compute @workgroup_size(64)
fn watch(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let is_listed = group_number(group) < counts.complete;
    let tile = listed[select(0u, group_number(group), is_listed)];
    let area = patch_of(tile);
    let texels = select(0u, area.size.x * area.size.y, is_listed);

    var activity = BLANK;
    for (var i = lane; i < texels && atomicLoad(&found) != BUSY; i += 64u) {
        let at = area.corner + vec2u(i % area.size.x, i / area.size.x);
        for (var plane = 0u; plane < world.planes; plane++) {
            let now = texel(at.x, at.y, plane);
            let before = textureLoad(previous_cells, place(at.x, at.y, plane), 0);
            activity = max(activity, select(BLANK, STILL, any(now != vec4u())));
            activity = select(activity, BUSY, any(now != before));
        }
        if activity == BUSY {
            atomicStore(&found, BUSY);
        }
    }
    atomicMax(&found, activity);
    workgroupBarrier();
    if lane == 0u && is_listed {
        tiles[tile] = Tile(atomicLoad(&found), tiles[tile].flags & ~LISTED);
    }
}
