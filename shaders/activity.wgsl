// Decides which cells need stepping, without waiting for the host. `engine::tiling` explains why
// the others may be skipped. `plan` runs before a batch of passes, and `watch` after it.
//
// A box is (~left, ~top, right, bottom), in texels and stored rows. So all zeros is the empty box,
// and the box around two others is their maximum. Outside a tile's `changed`, the two textures are
// equal. Outside its `occupied`, both are empty.

@group(0) @binding(2) var previous_cells: texture_2d<u32>;
// The jobs: each is the part of one tile that must be stepped.
@group(0) @binding(3) var<storage, read_write> jobs: array<TexelRect>;
@group(0) @binding(4) var<storage, read_write> tiles: array<TileRecord>;
// Which cells need stepping: NEAR_CHANGES, NEAR_CELLS, or else all.
@group(0) @binding(5) var<uniform> wake: u32;
// The arguments of indirect dispatches, three words each. The constants below say where each is.
@group(0) @binding(6) var<storage, read_write> launches: array<atomic<u32>>;
// Two launch buffers alternate. `plan` clears the one that the next batch will use.
@group(0) @binding(7) var<storage, read_write> next_launches: array<u32>;
// The first word of the launch buffer, for `watch`.
@group(0) @binding(8) var<storage, read> job_count: u32;
// The box around an edit, for `mark`.
@group(0) @binding(9) var<uniform> edited: vec4u;

// Indices into a launch buffer, as in `engine/gpu/jobs.rs`: the number of jobs, and the workgroups
// of `watch` along x and y.
const JOB_COUNT = 0u;
const WATCH_ACROSS = 3u;
const WATCH_DOWN = 4u;

// The index of the number of jobs in a chunk, which is its workgroups along y. Along x it has the
// most workgroups that a job needs, which never changes.
fn chunk_job_count(chunk: u32) -> u32 {
    return 7u + 3u * chunk;
}

// In a batch a change travels at most REACH cells. A ragged row's last texel is only partly inside
// the world, so across the seam a change can reach one texel further.
const MARGIN = vec2u(1u + u32(RAGGED), REACH);

// The box from one corner up to another. It is empty unless `end` is past `start` on both axes.
fn box_of(start: vec2u, end: vec2u) -> vec4u {
    return select(vec4u(), vec4u(~start, end), all(start < end));
}

// The box of a tile's stored rows. A slab's top and bottom tiles include its ghost rows.
fn stored_box(tile: u32) -> vec4u {
    let own = rect_of_tile(tile);
    let end = own.corner + own.size;
    let top = select(own.corner.y + world.ghosts_above, 0u, own.corner.y == 0u);
    let bottom = select(end.y + world.ghosts_above, world.stored_rows, end.y == world.height);
    return box_of(vec2u(own.corner.x, top), vec2u(end.x, bottom));
}

// The tile that a job is a part of.
fn tile_of(job: TexelRect) -> u32 {
    let row = min(max(job.corner.y, world.ghosts_above) - world.ghosts_above, world.height - 1u);
    return row / world.tile_rows * world.tiles_across + job.corner.x / world.tile_columns;
}

// The tiles along one axis from which a change can reach this one: itself, two before it and two
// after. The last tile of an axis may be thinner than the margin, so only there can a change cross
// a whole tile. Elsewhere the nearer neighbour is given twice.
fn near(tile: u32, count: u32) -> array<u32, 5> {
    let before = (tile + count - 1u) % count;
    let after = (tile + 1u) % count;
    let further_back = select(before, (before + count - 1u) % count, before == count - 1u);
    return array(tile, before, further_back, after, select(after, 0u, after == count - 1u));
}

// The box around the part of `own` that is within the margin of `source`, on a torus. Each axis is
// worked out alone, for `source` and for its copies one world before and one world after.
fn reached(own: vec4u, source: vec4u) -> vec4u {
    let size = vec2i(vec2u(world.columns, world.stored_rows));
    var first = vec2u(~0u);
    var last = vec2u();
    for (var copy = 0u; copy < 3u; copy++) { // unrolled
        let shift = (i32(copy) - 1) * size;
        let start = max(vec2i(~source.xy) - vec2i(MARGIN), vec2i(~own.xy) - shift);
        let end = min(vec2i(source.zw) + vec2i(MARGIN), vec2i(own.zw) - shift);
        first = select(first, min(first, vec2u(start + shift)), start < end);
        last = select(last, max(last, vec2u(end + shift)), start < end);
    }
    return select(vec4u(), box_of(first, last), source.z != 0u);
}

// An invocation takes a tile, and lists a job for the part of it that must be stepped.
@compute @workgroup_size(64)
fn plan(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = group_number(group) * 64u + lane;
    if tile >= tile_count() {
        return;
    }
    if tile == 0u {
        next_launches[JOB_COUNT] = 0u;
        next_launches[WATCH_ACROSS] = 0u;
        next_launches[WATCH_DOWN] = 0u;
    }
    if tile % world.chunk_tiles == 0u {
        next_launches[chunk_job_count(tile / world.chunk_tiles)] = 0u;
    }

    let own = stored_box(tile);
    var columns = near(tile % world.tiles_across, world.tiles_across);
    var rows = near(tile / world.tiles_across, world.tiles_down);
    // The box to step. It grows with each of the 5x5 tiles around, until it is the whole tile.
    var woken = select(own, vec4u(), wake == NEAR_CHANGES || wake == NEAR_CELLS);
    for (var i = 0u; i < 25u && any(woken != own); i++) {
        let other = rows[i / 5u] * world.tiles_across + columns[i % 5u];
        let source = select(tiles[other].occupied, tiles[other].changed, wake == NEAR_CHANGES);
        woken = max(woken, reached(own, source));
    }
    if woken.z != 0u {
        let job = atomicAdd(&launches[JOB_COUNT], 1u);
        jobs[job] = TexelRect(~woken.xy, woken.zw - ~woken.xy);
        tiles[tile].flags = LISTED | TALLY_STALE | DENSITY_STALE;
        atomicMax(&launches[WATCH_ACROSS], min(job + 1u, GROUPS_ACROSS));
        atomicMax(&launches[WATCH_DOWN], job / GROUPS_ACROSS + 1u);
        atomicAdd(&launches[chunk_job_count(job / world.chunk_tiles)], 1u);
    }
}

// The job's `changed` and `occupied` boxes, as accumulated so far.
var<workgroup> found: array<array<atomic<u32>, 4>, 2>;
const CHANGED = 0u;
const OCCUPIED = 1u;

// `watch` compares the textures in stacks: one texel across, and this many rows down.
const STACK_ROWS = 32u;

fn found_box(which: u32) -> vec4u {
    var sides: vec4u;
    for (var side = 0u; side < 4u; side++) { // unrolled
        sides[side] = atomicLoad(&found[which][side]);
    }
    return sides;
}

fn add_to_found(which: u32, stack: vec4u) {
    for (var side = 0u; side < 4u; side++) { // unrolled
        atomicMax(&found[which][side], stack[side]);
    }
}

// A workgroup compares a job's two textures, and records the boxes in its tile. It takes the stacks
// from the job's top and bottom inwards, and skips those inside the `changed` box found so far. So
// little of a busy job is read.
@compute @workgroup_size(64)
fn watch(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    // A spare workgroup does not return early, since every invocation must reach the barrier.
    let is_listed = group_number(group) < job_count;
    let job = jobs[select(0u, group_number(group), is_listed)];
    let end = job.corner + job.size;
    let bands = select(0u, (job.size.y + STACK_ROWS - 1u) / STACK_ROWS, is_listed);

    for (var i = lane; i < job.size.x * bands; i += 64u) {
        let index = select(i / 2u, job.size.x * bands - 1u - i / 2u, i % 2u == 1u);
        let corner = job.corner + vec2u(index % job.size.x, index / job.size.x * STACK_ROWS);
        let stack = box_of(corner, min(corner + vec2u(1u, STACK_ROWS), end));
        let is_known_to_change = all(stack <= found_box(CHANGED));
        let bottom = select(stack.w, 0u, is_known_to_change);
        var differences = vec4u();
        var present = vec4u();
        for (var row = corner.y; row < bottom && all(differences == vec4u()); row++) {
            for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
                let at = stored_place(corner.x, row, layer);
                let now = textureLoad(cells, at, 0);
                present |= now;
                differences |= now ^ textureLoad(previous_cells, at, 0);
            }
        }
        if any(differences != vec4u()) {
            add_to_found(CHANGED, stack);
        }
        if any((differences | present) != vec4u()) {
            add_to_found(OCCUPIED, stack);
        }
    }
    workgroupBarrier();
    if lane == 0u && is_listed {
        let tile = tile_of(job);
        // Cells that were at rest outside the job are still there. So the old box is kept, unless
        // the job has covered all of it.
        let before = tiles[tile].occupied;
        let kept = select(before, vec4u(), all(before <= box_of(job.corner, end)));
        tiles[tile].occupied = max(found_box(OCCUPIED), kept);
        tiles[tile].changed = found_box(CHANGED);
        tiles[tile].flags &= ~LISTED;
    }
}

// An invocation takes a tile, and records that its cells in `edited` were changed from outside.
@compute @workgroup_size(64)
fn mark(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = group_number(group) * 64u + lane;
    let shared_part = min(edited, stored_box(min(tile, tile_count() - 1u)));
    if tile < tile_count() && all(~shared_part.xy < shared_part.zw) {
        tiles[tile].changed = max(tiles[tile].changed, shared_part);
        tiles[tile].occupied = max(tiles[tile].occupied, shared_part);
        tiles[tile].flags |= TALLY_STALE | DENSITY_STALE;
    }
}
