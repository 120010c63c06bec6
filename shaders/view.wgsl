// Draws the world. Close up, a pixel shows its cell. From afar, it shows how full the four nearest
// blocks of cells are. The blocks are fixed to the world, so panning makes nothing shimmer.
//
// Positions are in fixed point, as in `camera.rs`. `render/sampled` draws the same picture on the CPU.
//
// Rust supplies `struct ViewUniform` and these flags:
// - `CLOSE_UP`: a block is one cell. Otherwise `FROM_CELLS`, `FROM_FINE` or `FROM_COARSE` says where a
//   block's count comes from.
// - `HAS_OTHER_SLABS`: this slab has only some of the grid's rows, and draws only their pixels.
// - `IS_PLACED`: the grid is a part of an unbounded world, and every cell outside it is dead.
// - `BOUNDED`: no block is blended with the one across the slab's edges.
// - `OWN_COLOURS`: the rule has a colour for each state.
// - `BY_ACTIVITY`: the picture is tinted by `heats`.

@group(0) @binding(2) var<uniform> view: ViewUniform;

// Counts of occupied cells, from `density.wgsl`. An entry of `fine` has eight counts of 16 bits, for the
// eight squares of 16x16 cells across a texel. An entry of `coarse` counts 128x32 cells.
@group(0) @binding(3) var<storage, read> fine: array<vec4u>;
@group(0) @binding(4) var<storage, read> coarse: array<u32>;

// From `heat.wgsl`: a word for each zone of 32x32 cells, with its heat in the lowest four bits.
@group(0) @binding(5) var<storage, read> heats: array<vec4u>;
const ZONE_SIDE = 32u;
const HEAT_BITS = 15u;

const FRACTION_BITS = 16u;
const ONE = 1u << FRACTION_BITS;

// How far these lines are from the colour under them to `view.lines`.
const TENTH_LINE_STRENGTH = 0.6;
const SEAM_STRENGTH = 0.6;

// When colouring by activity, what has settled keeps this much of its colour.
const SETTLED_BRIGHTNESS = 0.4;
// Close up, the cells of a hot zone that are not alive are this far towards the hot colour.
const HOT_GLOW = 0.25;
// A pixel within this distance of the live colour counts as alive.
const NEARLY_ALIVE = 0.1;

// The size of the slab that is drawn. A world that is not cut is one slab.
fn slab_size() -> vec2u {
    return vec2u(world.width, world.height);
}

// The size of the grid, with all its slabs.
fn whole_size() -> vec2u {
    return vec2u(world.width, view.whole_height);
}

// A pixel's cell, counted from the grid's top-left corner, and how far across the cell it is, in
// fixed point.
// Off a grid that is not shown as a torus, the cell is past the grid's size.
struct Spot {
    cell: vec2u,
    fraction: vec2u,
}

fn spot_at(pixel: vec2u) -> Spot {
    // How far the pixel is past `view.origin`, in fixed-point blocks. Multiplying that by 2^level gives
    // fixed-point cells, which may pass 32 bits. So the whole part and the fraction are shifted apart.
    let blocks = view.fraction + pixel * view.step;
    let level_in_fraction = min(view.level, FRACTION_BITS);
    let level_past_fraction = max(view.level, FRACTION_BITS) - FRACTION_BITS;
    let whole_cells = (blocks >> vec2u(FRACTION_BITS - level_in_fraction)) << vec2u(level_past_fraction);
    var cell = view.origin + whole_cells;
    if !DEAD_EDGES && !IS_PLACED {
        cell %= whole_size();
    }
    return Spot(cell, (blocks << vec2u(level_in_fraction)) & vec2u(ONE - 1u));
}

// `words[index]`, without indexing a vector by a variable.
fn word_at(words: vec4u, index: u32) -> u32 {
    return total(select(vec4u(), words, PHASES == vec4u(index)));
}

// A cell's bit in one layer. Cell x of a texel is bit x / 4 of word x % 4.
fn bit_of(cell: vec2u, layer: u32) -> u32 {
    let word = word_at(texel(cell.x >> 7u, cell.y, layer), cell.x & 3u);
    return (word >> ((cell.x & 127u) >> 2u)) & 1u;
}

// `age` is 0 for the newborn, 1 for the middle-aged and 2 for the oldest.
fn age_colour(age: f32) -> vec3f {
    let when_young = mix(view.alive, view.middle_aged, min(age, 1.0));
    return mix(when_young, view.old, max(age - 1.0, 0.0)).rgb;
}

// From 0 to 1: the greatest heat of the zones that a pixel about this cell covers.
fn heat_at(cell: vec2u) -> f32 {
    let reach = max((1u << view.level) >> 1u, 1u) - 1u;
    let first = (max(cell, vec2u(reach)) - reach) / ZONE_SIDE;
    let last = min(cell + reach, slab_size() - 1u) / ZONE_SIDE;
    var heat = 0u;
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            heat = max(heat, word_at(heats[y * world.columns + x / 4u], x % 4u) & HEAT_BITS);
        }
    }
    return f32(heat) / f32(HEAT_BITS);
}

fn cell_colour(cell: vec2u) -> vec3f {
    let alive = bit_of(cell, 0u);
    // The other layers hold a live cell's age less one, or any other cell's state less one.
    var counter = 0u;
    for (var layer = 1u; layer < LAYERS; layer++) { // unrolled
        counter |= bit_of(cell, layer) << (layer - 1u);
    }
    if OWN_COLOURS {
        if counter > 0u || alive == 1u {
            // The 256 colours are two arrays, each of 32 vectors of four.
            return unpack4x8unorm(view.states[counter >> 7u][(counter >> 2u) & 31u][counter & 3u]).rgb;
        }
    }
    let limit = max(f32(view.counter_limit), 1.0);
    if alive != view.inverted {
        return age_colour(2.0 * f32(counter) / limit);
    }
    let faded = (f32(counter) - 1.0) / max(limit - 1.0, 1.0);
    return select(view.dead, mix(view.dying, view.nearly_dead, faded), counter > 0u).rgb;
}

// A grid line runs along the top and the left of each cell. Those at multiples of ten are stronger.
fn with_grid_line(colour: vec3f, spot: Spot) -> vec3f {
    let is_on_a_line = spot.fraction < vec2u(view.step * view.line_width);
    let is_a_tenth = (spot.cell + view.to_tenths) % 10u == vec2u();
    let line_strength = select(vec2f(view.grid_line_strength), vec2f(TENTH_LINE_STRENGTH), is_a_tenth);
    let strength = select(vec2f(), line_strength, is_on_a_line);
    let line = mix(view.dead.rgb, view.lines.rgb, max(strength.x, strength.y));
    return select(colour, mix(colour, line, view.grid_opacity), any(is_on_a_line));
}

// The share of a block's cells that are not dead. A block at the slab's far edges may be cut short.
fn share_of(block: vec2u) -> f32 {
    let side = 1u << view.level;
    let start = block * side;
    let end = min(start + side, slab_size());
    let column = start.x >> 7u;
    var count = 0u;
    if FROM_CELLS {
        let wanted = first_cells(end.x - 128u * column) & ~first_cells(start.x - 128u * column);
        // A row of the block has at most two bits of each word, so they are gathered into one word.
        for (var row = start.y; row < end.y; row++) {
            let bits = (occupied(column, row) & wanted) >> vec4u((start.x & 127u) >> 2u);
            count += countOneBits(total(bits << (2u * PHASES)));
        }
    }
    if FROM_FINE {
        // The place in the block of each word's low count. For a count that is left of the block, it
        // wraps to a huge number.
        let places = 2u * PHASES - (start.x & 127u) / 16u;
        let wanted = select(vec4u(), vec4u(0xffffu), places < vec4u(side / 16u))
            | select(vec4u(), vec4u(0xffff0000u), places + 1u < vec4u(side / 16u));
        // The low counts and the high counts are summed side by side, and then added together.
        for (var band = start.y / 16u; band * 16u < end.y; band++) {
            count += total(fine[band * world.columns + column] & wanted);
        }
        count = (count & 0xffffu) + (count >> 16u);
    }
    if FROM_COARSE {
        for (var band = start.y / 32u; band * 32u < end.y; band++) {
            for (var x = column; x * 128u < end.x; x++) {
                count += coarse[band * world.columns + x];
            }
        }
    }
    let area = (end.x - start.x) * (end.y - start.y);
    let shown = select(count, area - count, view.inverted == 1u);
    return f32(shown) / (f32(end.x - start.x) * f32(end.y - start.y));
}

// A pixel's tone, from the shares of four blocks and how much of the pixel lies over each.
// `density.rs` explains tones.
fn blended_tone(shares: vec4f, weights: vec4f) -> f32 {
    let has_cells = vec4f(shares > vec4f());
    let fullest = max(max(shares.x, shares.y), max(shares.z, shares.w));
    let help_needed = saturate(1.0 - fullest / view.ample_share);
    let least_tone = view.least_tones[max(total(vec4u(has_cells)), 1u) - 1u] * help_needed;
    let mean_share = dot(weights, shares);
    // With the fourth root, a lone block stays bright even when it is split among four pixels.
    let presence = sqrt(sqrt(dot(weights, has_cells)));
    return select(0.0, max(pow(mean_share, view.tone_exponent), least_tone * presence), mean_share > 0.0);
}

// This is `Palette::by_density`.
fn tone_colour(tone: f32) -> vec3f {
    // Where the tone lies among the ramp's stops, from 0 to 4, and how far it is through each stretch.
    let stop = select(4.0 + log2(max(tone, 0.125)), 8.0 * tone, tone < 0.125);
    let through = saturate(vec4f(stop) - vec4f(0.0, 1.0, 2.0, 3.0));
    let lower_half = mix(mix(view.dead, view.sparse, through.x), view.active_region, through.y);
    let on_the_ramp = mix(mix(lower_half, view.dense, through.z), view.alive, through.w);
    return mix(mix(view.dead, view.alive, tone), on_the_ramp, view.hue_strength).rgb;
}

// The colour of a pixel from afar.
fn density_colour(spot: Spot) -> vec3f {
    let side = 1u << view.level;
    let block_count = (slab_size() + side - 1u) >> vec2u(view.level);
    let own = spot.cell >> vec2u(view.level);
    let across_block = (vec2f(spot.cell & vec2u(side - 1u)) + vec2f(spot.fraction) / f32(ONE)) / f32(side);

    // Along each axis, `other` is the nearer of the two blocks next to the pixel's own, and `overlap` is
    // how much of the pixel lies over it.
    let width = min(f32(view.step) / f32(ONE), 1.0);
    let overlap = max(abs(across_block - 0.5) + 0.5 * width - 0.5, vec2f()) / width;
    let is_in_first_half = across_block < vec2f(0.5);
    var other = select(own + 1u, own + block_count - 1u, is_in_first_half) % block_count;
    if BOUNDED {
        other = min(select(own + 1u, max(own, vec2u(1u)) - 1u, is_in_first_half), block_count - 1u);
    }
    let weights = vec4f(1.0 - overlap.x, overlap.x, 1.0 - overlap.x, overlap.x)
        * vec4f(1.0 - overlap.yy, overlap.yy);
    let shares = vec4f(
        share_of(own),
        share_of(vec2u(other.x, own.y)),
        share_of(vec2u(own.x, other.y)),
        share_of(other),
    );
    return tone_colour(blended_tone(shares, weights));
}

// Dims what has settled, and lights what is hot. From afar, a hot zone is a solid colour, so that a
// single one shows.
fn with_activity(colour: vec3f, heat: f32) -> vec3f {
    let glow = select(1.0, HOT_GLOW, view.level == 0u);
    let is_alive = distance(colour, view.alive.rgb) < NEARLY_ALIVE;
    let when_hot = select(mix(colour, view.hot.rgb, glow), view.hot.rgb, is_alive);
    let when_settled = mix(view.dead.rgb, colour, SETTLED_BRIGHTNESS);
    return mix(when_settled, when_hot, heat);
}

@fragment
fn shade(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(position.xy);
    let in_grid = spot_at(pixel);
    let is_on_grid = all(in_grid.cell < whole_size());
    // A pixel that is off the grid reads a cell at its edge, and is painted over below.
    var in_slab = Spot(min(in_grid.cell, whole_size() - 1u), in_grid.fraction);
    if HAS_OTHER_SLABS {
        // A row above this slab wraps to a huge number.
        in_slab.cell.y -= world.first_row;
        if in_slab.cell.y >= world.height {
            discard;
        }
    }

    var colour: vec3f;
    if CLOSE_UP {
        colour = cell_colour(in_slab.cell);
    } else {
        colour = density_colour(in_slab);
    }
    if IS_PLACED {
        colour = select(view.dead.rgb, colour, is_on_grid);
    }
    if CLOSE_UP {
        colour = with_grid_line(colour, in_grid);
    }
    if BY_ACTIVITY {
        colour = with_activity(colour, heat_at(in_slab.cell));
    }
    let is_past_an_edge = any(position.xy < view.world_pixels.xy) || any(position.xy > view.world_pixels.zw);
    if DEAD_EDGES || IS_PLACED {
        let is_outside = select(!is_on_grid, is_past_an_edge, IS_PLACED);
        colour = select(colour, view.outside.rgb, is_outside);
    } else {
        // A torus repeats. Its seam is marked, and the copies beyond that are dimmed.
        let is_on_seam = any(spot_at(pixel + 1u).cell < in_grid.cell);
        colour = select(colour, mix(colour, view.lines.rgb, SEAM_STRENGTH), is_on_seam);
        colour = select(colour, mix(colour, view.outside.rgb, view.copy_dimming), is_past_an_edge);
    }
    return for_target(colour, 1.0);
}
