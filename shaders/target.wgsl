// What both scenes need to draw into a target. Rust supplies the flag SRGB_TARGET.

// One triangle that covers the target.
@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

// An sRGB colour, converted to linear if the target's format is sRGB.
fn for_target(srgb: vec3f, opacity: f32) -> vec4f {
    var colour = srgb;
    if SRGB_TARGET {
        colour = select(pow((colour + 0.055) / 1.055, vec3f(2.4)), colour / 12.92, colour <= vec3f(0.04045));
    }
    return vec4f(colour, opacity);
}
