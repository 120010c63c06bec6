// What the kernels that step one generation a pass have in common. Rows are stored rows.
//
// Rust supplies `rule`, if the kernel has a circuit.

@group(0) @binding(2) var next_cells: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(3) var<storage, read> jobs: array<TexelRect>;

// One word of each layer.
alias Layers = array<u32, LAYERS>;
// The rule's input for a line of three cells: the cells, or the two bits of their sum.
alias Line = array<u32, 3>;
// A texel of each layer.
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
    // The invocations in a band, and the bands in a workgroup.
    let across = max(job.size.x, 1u);
    let bands = LANES / across;
    // The job has enough bands for about `strip_rows` rows each, rounded up to whole workgroups.
    let wanted_bands = max((job.size.y + world.strip_rows / 2u) / world.strip_rows, 1u);
    let all_bands = (wanted_bands + bands - 1u) / bands * bands;
    let band_rows = (job.size.y + all_bands - 1u) / all_bands;
    let band = lane / across;
    let rows_above = min((group.x * bands + band) * band_rows, job.size.y);
    let rows = select(0u, min(band_rows, job.size.y - rows_above), band < bands);
    return Strip(job.corner.x + lane % across, job.corner.y + rows_above, rows);
}

// Wraps a position around an axis, with no division. The position may be up to one length before
// the axis or after it. Of the three candidates, those that are too low wrap around to large
// numbers.
fn wrapped(position: i32, length: u32) -> u32 {
    let ahead = u32(position) + length;
    return min(ahead, min(ahead - length, ahead - 2u * length));
}

// Writes a texel of each layer to the next generation.
fn deliver(column: u32, row: u32, texels: Texels) {
    let inside = select(vec4u(~0u), within(column), DEAD_EDGES);
    for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
        textureStore(next_cells, stored_place(column, row, layer), texels[layer] & inside);
    }
}
