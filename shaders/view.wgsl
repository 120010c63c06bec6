// Draws the world. Close up, a pixel shows its cell. From afar, it shows how full the four nearest
// blocks of cells are. The blocks are fixed to the world, so panning makes nothing shimmer.
//
// Places are in fixed point, with 16 binary places, as in `camera.rs`.
// Rust supplies `struct View` and the flags, which say where a block's count comes from.

@group(0) @binding(2) var<uniform> view: View;
// From `density.wgsl`: blocks of 16x16 cells, eight to an entry, and blocks of 128x32.
@group(0) @binding(3) var<storage, read> fine: array<vec4u>;
@group(0) @binding(4) var<storage, read> coarse: array<u32>;

const ONE = 65536u;

// One triangle that covers the target.
@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

fn world_size() -> vec2u {
    return vec2u(world.width, world.height);
}

// A pixel's cell, counted from the grid's top-left corner, and how far across the cell it is.
// Off a grid with dead edges, the cell is past the grid's size.
struct Spot {
    cell: vec2u,
    fraction: vec2u,
}

fn spot_at(pixel: vec2u) -> Spot {
    let blocks = view.fraction + pixel * view.step;
    let whole = (blocks >> vec2u(16u - min(view.level, 16u))) << vec2u(max(view.level, 16u) - 16u);
    var cell = view.origin + whole;
    if !DEAD_EDGES {
        cell %= world_size();
    }
    return Spot(cell, (blocks << vec2u(min(view.level, 16u))) & vec2u(ONE - 1u));
}

fn bit_of(cell: vec2u, plane: u32) -> u32 {
    let words = texel(cell.x >> 7u, cell.y, plane);
    let word = total(select(vec4u(), words, PHASES == vec4u(cell.x & 3u)));
    return (word >> ((cell.x & 127u) >> 2u)) & 1u;
}

fn cell_colour(cell: vec2u) -> vec3f {
    var counter = 0u;
    for (var plane = 1u; plane < PLANES; plane++) { // unrolled
        counter |= bit_of(cell, plane) << (plane - 1u);
    }
    let limit = max(f32(view.counter_limit), 1.0);
    if bit_of(cell, 0u) == 1u {
        let age = 2.0 * f32(counter) / limit;
        return mix(mix(view.alive, view.middle_aged, min(age, 1.0)), view.old, max(age - 1.0, 0.0)).rgb;
    }
    let faded = (f32(counter) - 1.0) / max(limit - 1.0, 1.0);
    return select(view.dead, mix(view.dying, view.nearly_dead, faded), counter > 0u).rgb;
}

// Grid lines fade in from six pixels a cell. Every tenth, counted from (0, 0), is stronger.
fn with_grid(colour: vec3f, spot: Spot) -> vec3f {
    let on_line = spot.fraction < vec2u(view.step * view.line_width);
    let tenth = (spot.cell + 10u - world_size() / 2u % 10u) % 10u == vec2u();
    let strength = select(vec2f(), select(vec2f(0.3), vec2f(0.6), tenth), on_line);
    let line = mix(view.dead.rgb, view.lines.rgb, max(strength.x, strength.y));
    return select(colour, mix(colour, line, view.grid), any(on_line));
}

// The live share of one block of side 2^level.
fn share(block: vec2u) -> f32 {
    let side = 1u << view.level;
    let start = block * side;
    let end = min(start + side, world_size());
    let column = start.x >> 7u;
    var sum = 0u;
    if FROM_CELLS {
        let wanted = first_cells(end.x - 128u * column) & ~first_cells(start.x - 128u * column);
        // A block has at most two bits of each word, so one word can hold them all.
        for (var row = start.y; row < end.y; row++) {
            let bits = (texel(column, row, 0u) & wanted) >> vec4u((start.x & 127u) >> 2u);
            sum += countOneBits(total(bits << (2u * PHASES)));
        }
    }
    if FROM_FINE {
        let pairs = 2u * PHASES - (start.x & 127u) / 16u;
        let wanted = select(vec4u(), vec4u(0xffffu), pairs < vec4u(side / 16u))
            | select(vec4u(), vec4u(0xffff0000u), pairs + 1u < vec4u(side / 16u));
        for (var band = start.y / 16u; band * 16u < end.y; band++) {
            sum += total(fine[band * world.columns + column] & wanted);
        }
        sum = (sum & 0xffffu) + (sum >> 16u);
    }
    if FROM_COARSE {
        for (var band = start.y / 32u; band * 32u < end.y; band++) {
            for (var x = column; x * 128u < end.x; x++) {
                sum += coarse[band * world.columns + x];
            }
        }
    }
    return f32(sum) / (f32(end.x - start.x) * f32(end.y - start.y));
}

fn density_colour(spot: Spot) -> vec3f {
    let side = 1u << view.level;
    let blocks = (world_size() + side - 1u) >> vec2u(view.level);
    let own = spot.cell >> vec2u(view.level);
    let across = (vec2f(spot.cell & vec2u(side - 1u)) + vec2f(spot.fraction) / f32(ONE)) / f32(side);

    // The pixel overlaps the nearer of the next blocks by this much.
    let width = min(f32(view.step) / f32(ONE), 1.0);
    let overlap = max(abs(across - 0.5) + 0.5 * width - 0.5, vec2f()) / width;
    var other = select(own + 1u, own + blocks - 1u, across < vec2f(0.5)) % blocks;
    if DEAD_EDGES {
        other = min(select(own + 1u, max(own, vec2u(1u)) - 1u, across < vec2f(0.5)), blocks - 1u);
    }
    let weights = vec4f(1.0 - overlap.x, overlap.x, 1.0 - overlap.x, overlap.x)
        * vec4f(1.0 - overlap.yy, overlap.yy);
    let fullness = vec4f(share(own), share(vec2u(other.x, own.y)), share(vec2u(own.x, other.y)), share(other));

    // However few its cells, a block is never darker than `faintest`: a lone glider stays in sight.
    let presence = sqrt(sqrt(dot(weights, vec4f(fullness > vec4f()))));
    let brightness = mix(pow(dot(weights, fullness), 0.7), 1.0, view.faintest) * presence;
    return mix(view.dead.rgb, view.alive.rgb, select(0.0, brightness, presence > 0.0));
}

@fragment
fn shade(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(position.xy);
    var spot = spot_at(pixel);
    let on_grid = all(spot.cell < world_size());
    spot.cell = min(spot.cell, world_size() - 1u);

    var colour: vec3f;
    if CLOSE_UP {
        colour = with_grid(cell_colour(spot.cell), spot);
    } else {
        colour = density_colour(spot);
    }
    if DEAD_EDGES {
        colour = select(view.outside.rgb, colour, on_grid);
    } else {
        // A torus repeats. Its seam is marked, and all but the copy nearest the middle is dimmed.
        let on_seam = any(spot_at(pixel + 1u).cell < spot.cell);
        colour = select(colour, mix(colour, view.lines.rgb, 0.6), on_seam);
        let is_copy = any(position.xy < view.nearest_copy.xy) || any(position.xy > view.nearest_copy.zw);
        colour = select(colour, mix(colour, view.outside.rgb, 0.75), is_copy);
    }
    if SRGB_TARGET {
        colour = select(pow((colour + 0.055) / 1.055, vec3f(2.4)), colour / 12.92, colour <= vec3f(0.04045));
    }
    return vec4f(colour, 1.0);
}
