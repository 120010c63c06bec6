// Life the usual way, for `teralife bench` to compare with: a texel a cell, and nine loads each.

@group(0) @binding(0) var cells: texture_2d<u32>;
@group(0) @binding(1) var next_cells: texture_storage_2d<r32uint, write>;

@compute @workgroup_size(8, 8)
fn step(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(cells);
    // The live cells of the 3x3 square, the centre included.
    var alive = 0u;
    for (var i = 0u; i < 9u; i++) { // unrolled
        alive += textureLoad(cells, (id.xy + size + vec2u(i % 3u, i / 3u) - 1u) % size, 0).x;
    }
    let lives = alive == 3u || (alive == 4u && textureLoad(cells, id.xy, 0).x == 1u);
    textureStore(next_cells, id.xy, vec4u(u32(lives)));
}
