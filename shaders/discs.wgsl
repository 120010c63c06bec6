// Draws the box, and then each ball as an instance of one square, with smooth edges.
//
// Rust supplies `struct DiscsUniform`, and `target.wgsl`.

@group(0) @binding(0) var<uniform> view: DiscsUniform;

// What a corner of a ball's square passes on to its pixels.
struct Disc {
    @builtin(position) position: vec4f,
    // The place from the disc's centre, in the target's pixels.
    @location(0) offset: vec2f,
    // In the target's pixels too.
    @location(1) radius: f32,
    @location(2) colour: vec3f,
}

@fragment
fn shade_box(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let is_inside = all(position.xy >= view.walls.xy) && all(position.xy <= view.walls.zw);
    return for_target(select(view.outside.rgb, view.inside.rgb, is_inside), 1.0);
}

@vertex
fn place_disc(
    @builtin(vertex_index) corner: u32,
    @location(0) position: vec2u,
    @location(1) velocity: vec2f,
    @location(2) radius: f32,
) -> Disc {
    let from_anchor = vec2f(bitcast<vec2i>(position - view.anchor));
    let centre = view.anchor_pixel + from_anchor * view.unit * view.zoom;
    // The square is at least a pixel wide, with half a pixel more on each side for the smooth edge.
    let half_side = max(radius * view.zoom, 0.5) + 0.5;
    let offset = (vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0) * half_side;
    // The place on the ramp of colours: 0 for slow, 1 for middling, and 2 for fast.
    let pace = 2.0 * min(length(velocity) / max(view.top_speed, 1e-20), 1.0);
    let by_speed = mix(mix(view.slow, view.middling, min(pace, 1.0)), view.fast, max(pace - 1.0, 0.0)).rgb;
    let place = ((centre + offset) / view.viewport * 2.0 - 1.0) * vec2f(1.0, -1.0);
    return Disc(vec4f(place, 0.0, 1.0), offset, radius * view.zoom, select(view.plain.rgb, by_speed, view.top_speed > 0.0));
}

@fragment
fn shade_disc(disc: Disc) -> @location(0) vec4f {
    // A ball that is smaller than a pixel gets fainter, not smaller.
    let drawn = max(disc.radius, 0.5);
    // How far inside the edge this pixel is.
    let depth = drawn - length(disc.offset);
    let opacity = saturate(depth + 0.5) * disc.radius / drawn;
    // The width of the black outline. It is thinner on small balls, which would otherwise be all
    // outline.
    let outline = clamp((disc.radius - 2.0) / 6.0, 0.0, max(1.5, disc.radius / 16.0));
    let ink = saturate(outline - depth + 0.5) * min(outline, 1.0);
    return for_target(disc.colour * (1.0 - ink), opacity);
}
