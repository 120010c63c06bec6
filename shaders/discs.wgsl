// Draws the box, and then each ball as an instance of one square, with smooth edges.
//
// Rust supplies `struct Sight`, and `target.wgsl`.

@group(0) @binding(0) var<uniform> sight: Sight;

const IVORY = vec3f(1.0, 1.0, 0.941);
const OUTSIDE = vec3f(0.84, 0.83, 0.78);
const RED = vec3f(1.0, 0.0, 0.0);

struct Disc {
    @builtin(position) position: vec4f,
    // From its centre, in the target's pixels, as is its radius.
    @location(0) offset: vec2f,
    @location(1) radius: f32,
    @location(2) colour: vec3f,
}

@fragment
fn shade_box(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let is_inside = all(position.xy >= sight.walls.xy) && all(position.xy <= sight.walls.zw);
    return for_target(select(OUTSIDE, IVORY, is_inside), 1.0);
}

@vertex
fn place_disc(
    @builtin(vertex_index) corner: u32,
    @location(0) position: vec2u,
    @location(1) velocity: vec2f,
    @location(2) radius: f32,
) -> Disc {
    let centre = sight.anchor_pixel + vec2f(bitcast<vec2i>(position - sight.anchor)) * sight.unit * sight.zoom;
    let offset = (vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0) * (max(radius * sight.zoom, 0.5) + 0.5);
    let pace = 2.0 * min(length(velocity) / max(sight.top_speed, 1e-20), 1.0);
    let by_speed = mix(mix(sight.slow, sight.middling, min(pace, 1.0)), sight.fast, max(pace - 1.0, 0.0)).rgb;
    let place = ((centre + offset) / sight.viewport * 2.0 - 1.0) * vec2f(1.0, -1.0);
    return Disc(vec4f(place, 0.0, 1.0), offset, radius * sight.zoom, select(RED, by_speed, sight.top_speed > 0.0));
}

@fragment
fn shade_disc(disc: Disc) -> @location(0) vec4f {
    // A ball that is smaller than a pixel gets fainter, not smaller.
    let drawn = max(disc.radius, 0.5);
    let depth = drawn - length(disc.offset);
    let opacity = saturate(depth + 0.5) * disc.radius / drawn;
    // The outline is thinner on small balls, which would otherwise be all outline.
    let outline = clamp((disc.radius - 2.0) / 6.0, 0.0, max(1.5, disc.radius / 16.0));
    let ink = saturate(outline - depth + 0.5) * min(outline, 1.0);
    return for_target(disc.colour * (1.0 - ink), opacity);
}
