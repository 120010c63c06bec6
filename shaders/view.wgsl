// Draws the world. Close up, a pixel shows its cell. From afar, it shows how full the four nearest
// blocks of cells are. The blocks are fixed to the world, so panning makes nothing shimmer.
//
// Positions are in fixed point, with 16 fractional bits, as in `camera.rs`.
// Rust supplies `struct ViewUniform` and the flags, which say where a block's count comes from.
// With `IS_PLACED`, the grid is a part of an unbounded world, and every cell outside it is dead.

@group(0) @binding(2) var<uniform> view: ViewUniform;
// From `density.wgsl`: blocks of 16x16 cells, eight to an entry, and blocks of 128x32.
@group(0) @binding(3) var<storage, read> fine: array<vec4u>;
@group(0) @binding(4) var<storage, read> coarse: array<u32>;

// From `heat.wgsl`: each block's heat.
@group(0) @binding(5) var<storage, read> heats: array<vec4u>;

const ONE = 65536u;

// The size of the slab that is drawn. A world that is not cut is one slab.
fn slab_size() -> vec2u {
    return vec2u(world.width, world.height);
}

fn whole_size() -> vec2u {
    return vec2u(world.width, view.whole_height);
}

// A pixel's cell, counted from the grid's top-left corner, and how far across the cell it is.
// Off a grid that is not shown as a torus, the cell is past the grid's size.
struct Spot {
    cell: vec2u,
    fraction: vec2u,
}

fn spot_at(pixel: vec2u) -> Spot {
    let blocks = view.fraction + pixel * view.step;
    let whole = (blocks >> vec2u(16u - min(view.level, 16u))) << vec2u(max(view.level, 16u) - 16u);
    var cell = view.origin + whole;
    if !DEAD_EDGES && !IS_PLACED {
        cell %= whole_size();
    }
    return Spot(cell, (blocks << vec2u(min(view.level, 16u))) & vec2u(ONE - 1u));
}

fn bit_of(cell: vec2u, words: vec4u) -> u32 {
    let word = total(select(vec4u(), words, PHASES == vec4u(cell.x & 3u)));
    return (word >> ((cell.x & 127u) >> 2u)) & 1u;
}

// From 0 for the newborn to 2 for the oldest.
fn age_colour(age: f32) -> vec3f {
    return mix(mix(view.alive, view.middle_aged, min(age, 1.0)), view.old, max(age - 1.0, 0.0)).rgb;
}

// From 0 to 1: how recently anything changed in the blocks of 32x32 that a pixel covers.
fn heat_at(cell: vec2u) -> f32 {
    let reach = max((1u << view.level) >> 1u, 1u) - 1u;
    let first = (max(cell, vec2u(reach)) - reach) / 32u;
    let last = min(cell + reach, slab_size() - 1u) / 32u;
    var heat = 0u;
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            heat = max(heat, total(select(vec4u(), heats[y * world.columns + x / 4u], PHASES == vec4u(x % 4u))) & 15u);
        }
    }
    return f32(heat) / 15.0;
}

fn cell_colour(cell: vec2u) -> vec3f {
    let column = cell.x >> 7u;
    var counter = 0u;
    for (var plane = 1u; plane < LAYERS; plane++) { // unrolled
        counter |= bit_of(cell, texel(column, cell.y, plane)) << (plane - 1u);
    }
    if OWN_COLOURS {
        let is_alive = bit_of(cell, texel(column, cell.y, 0u)) == 1u;
        if counter > 0u || is_alive {
            return unpack4x8unorm(view.states[counter >> 7u][(counter >> 2u) & 31u][counter & 3u]).rgb;
        }
    }
    let limit = max(f32(view.counter_limit), 1.0);
    if bit_of(cell, texel(column, cell.y, 0u)) != view.inverted {
        return age_colour(2.0 * f32(counter) / limit);
    }
    let faded = (f32(counter) - 1.0) / max(limit - 1.0, 1.0);
    return select(view.dead, mix(view.dying, view.nearly_dead, faded), counter > 0u).rgb;
}

// Grid lines fade in from six pixels a cell. Every tenth, counted from (0, 0), is stronger.
fn with_grid(colour: vec3f, spot: Spot) -> vec3f {
    let on_line = spot.fraction < vec2u(view.step * view.line_width);
    let tenth = (spot.cell + view.to_tenths) % 10u == vec2u();
    let strength = select(vec2f(), select(vec2f(0.3), vec2f(0.6), tenth), on_line);
    let line = mix(view.dead.rgb, view.lines.rgb, max(strength.x, strength.y));
    return select(colour, mix(colour, line, view.grid), any(on_line));
}

// The occupied fraction of one block of side 2^level.
fn share(block: vec2u) -> f32 {
    let side = 1u << view.level;
    let start = block * side;
    let end = min(start + side, slab_size());
    let column = start.x >> 7u;
    var sum = 0u;
    if FROM_CELLS {
        let wanted = first_cells(end.x - 128u * column) & ~first_cells(start.x - 128u * column);
        // A block has at most two bits of each word, so one word can hold them all.
        for (var row = start.y; row < end.y; row++) {
            let bits = (occupied(column, row) & wanted) >> vec4u((start.x & 127u) >> 2u);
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
    let area = (end.x - start.x) * (end.y - start.y);
    return f32(select(sum, area - sum, view.inverted == 1u)) / (f32(end.x - start.x) * f32(end.y - start.y));
}

fn density_colour(spot: Spot) -> vec3f {
    let side = 1u << view.level;
    let blocks = (slab_size() + side - 1u) >> vec2u(view.level);
    let own = spot.cell >> vec2u(view.level);
    let across = (vec2f(spot.cell & vec2u(side - 1u)) + vec2f(spot.fraction) / f32(ONE)) / f32(side);

    // The pixel overlaps the nearer of the next blocks by this much.
    let width = min(f32(view.step) / f32(ONE), 1.0);
    let overlap = max(abs(across - 0.5) + 0.5 * width - 0.5, vec2f()) / width;
    var other = select(own + 1u, own + blocks - 1u, across < vec2f(0.5)) % blocks;
    if BOUNDED {
        other = min(select(own + 1u, max(own, vec2u(1u)) - 1u, across < vec2f(0.5)), blocks - 1u);
    }
    let weights = vec4f(1.0 - overlap.x, overlap.x, 1.0 - overlap.x, overlap.x)
        * vec4f(1.0 - overlap.yy, overlap.yy);
    let fullness = vec4f(share(own), share(vec2u(other.x, own.y)), share(vec2u(own.x, other.y)), share(other));

    // This is `view::density`.
    let occupied_blocks = vec4f(fullness > vec4f());
    let fullest = max(max(fullness.x, fullness.y), max(fullness.z, fullness.w));
    let least = view.least_tones[max(total(vec4u(occupied_blocks)), 1u) - 1u] * saturate(1.0 - fullest / view.ample_share);
    let mean = dot(weights, fullness);
    let presence = sqrt(sqrt(dot(weights, occupied_blocks)));
    let tone = select(0.0, max(pow(mean, view.tone_exponent), least * presence), mean > 0.0);
    let place = select(4.0 + log2(max(tone, 0.125)), 8.0 * tone, tone < 0.125);
    let along = saturate(vec4f(place) - vec4f(0.0, 1.0, 2.0, 3.0));
    let sparse = mix(mix(view.dead, view.sparse, along.x), view.active_region, along.y);
    let on_ramp = mix(mix(sparse, view.dense, along.z), view.alive, along.w);
    return mix(mix(view.dead, view.alive, tone), on_ramp, view.hue_strength).rgb;
}

@fragment
fn shade(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(position.xy);
    var spot = spot_at(pixel);
    let cell = spot.cell;
    let on_grid = all(cell < whole_size());
    spot.cell = min(cell, whole_size() - 1u);
    if IS_A_PART {
        spot.cell.y -= world.first_row;
        if spot.cell.y >= world.height {
            discard;
        }
    }

    var colour: vec3f;
    if CLOSE_UP {
        colour = cell_colour(spot.cell);
    } else {
        colour = density_colour(spot);
    }
    if IS_PLACED {
        colour = select(view.dead.rgb, colour, on_grid);
    }
    if CLOSE_UP {
        colour = with_grid(colour, Spot(cell, spot.fraction));
    }
    if BY_ACTIVITY {
        // Settled areas are dimmed. Zoomed out, active blocks are a solid colour, so that a single
        // one shows.
        let glow = select(1.0, 0.25, view.level == 0u);
        let lit = select(mix(colour, view.hot.rgb, glow), view.hot.rgb, distance(colour, view.alive.rgb) < 0.1);
        colour = mix(mix(view.dead.rgb, colour, 0.4), lit, heat_at(spot.cell));
    }
    let is_past_an_edge = any(position.xy < view.world_pixels.xy) || any(position.xy > view.world_pixels.zw);
    if DEAD_EDGES || IS_PLACED {
        let is_outside = select(!on_grid, is_past_an_edge, IS_PLACED);
        colour = select(colour, view.outside.rgb, is_outside);
    } else {
        // A torus repeats. Its seam is marked, and the copies beyond that are dimmed.
        let on_seam = any(spot_at(pixel + 1u).cell < cell);
        colour = select(colour, mix(colour, view.lines.rgb, 0.6), on_seam);
        colour = select(colour, mix(colour, view.outside.rgb, view.copy_dimming), is_past_an_edge);
    }
    return for_target(colour, 1.0);
}
