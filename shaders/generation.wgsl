// What the kernels that step one generation a pass have in common. Rows are stored rows.
//
// Rust supplies `rule`, if the kernel has a circuit.

@group(0) @binding(2) var next_cells: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(3) var<storage, read> jobs: array<Patch>;

alias Layers = array<u32, LAYERS>;
alias Line = array<u32, 3>;
// A texel of each plane.
alias Texels = array<vec4u, LAYERS>;

// The texels that an invocation steps: `rows` of them, one below another.
struct Strip {
    column: u32,
    top: u32,
    rows: u32,
}

// A job is cut into bands of rows, and a workgroup takes as many bands as it has invocations for.
fn strip_of(group: vec3u, lane: u32) -> Strip {
    let job = jobs[group.y];
    let across = max(job.size.x, 1u);
    let bands = LANES / across;
    let parts = max((job.size.y + world.strip_rows / 2u) / world.strip_rows, 1u);
    let all_bands = (parts + bands - 1u) / bands * bands;
    let band_rows = (job.size.y + all_bands - 1u) / all_bands;
    let skipped = min((group.x * bands + lane / across) * band_rows, job.size.y);
    let rows = select(0u, min(band_rows, job.size.y - skipped), lane / across < bands);
    return Strip(job.corner.x + lane % across, job.corner.y + skipped, rows);
}

fn stored_texel(column: u32, row: u32, plane: u32) -> vec4u {
    return textureLoad(cells, stored_place(column, row, plane), 0);
}

// The place on an axis of a position that is at most the axis's length before it or after it.
fn wrapped(position: i32, length: u32) -> u32 {
    let ahead = u32(position) + length;
    return min(ahead, min(ahead - length, ahead - 2u * length));
}

// Writes a texel of each plane to the next generation.
fn deliver(column: u32, row: u32, texels: Texels) {
    let inside = select(vec4u(~0u), within(column), DEAD_EDGES);
    for (var p = 0u; p < LAYERS; p++) { // unrolled
        textureStore(next_cells, stored_place(column, row, p), texels[p] & inside);
    }
}
