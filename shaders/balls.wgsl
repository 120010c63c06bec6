// One sub-step of the bouncing balls: `enlist`, `choose`, then `advance`. `balls/reference.rs` is
// the same algorithm on the CPU.
//
// A position is in fixed point, so its precision is the same everywhere in a large box.
// Rust supplies `struct Tank` and `struct Packed`.

@group(0) @binding(0) var<uniform> tank: Tank;
@group(0) @binding(1) var<storage, read> balls: array<Packed>;
@group(0) @binding(2) var<storage, read_write> next_balls: array<Packed>;
// A uniform grid with an empty border. Each cell has a linked list of its balls. An entry is a
// ball's index plus one, and 0 ends the list.
@group(0) @binding(3) var<storage, read_write> heads: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> links: array<u32>;
@group(0) @binding(5) var<storage, read_write> choices: array<u32>;
// The collisions since the host last cleared this buffer, and the bits of the highest speed.
@group(0) @binding(6) var<storage, read_write> totals: array<atomic<u32>, 2>;
// The same buffer as `heads`, once it is complete.
@group(0) @binding(7) var<storage, read> firsts: array<u32>;

const NEVER = 1e30;

fn ball_number(group: vec3u, lane: u32) -> u32 {
    return (group.y * GROUPS_ACROSS + group.x) * 64u + lane;
}

// The cell above and to the left of a position's own.
fn corner_cell(position: vec2u) -> u32 {
    let cell = position / tank.cell_side;
    return cell.y * tank.cells_across + cell.x;
}

// From one position to another, in pixels.
fn between(start: vec2u, end: vec2u) -> vec2f {
    return vec2f(bitcast<vec2i>(end - start)) * tank.unit;
}

// The time at which two approaching balls touch, or NEVER. Swapping `a` and `b` gives the same
// bits.
fn meeting(a: Packed, b: Packed) -> f32 {
    let apart = between(a.position, b.position);
    let drift = b.velocity - a.velocity;
    let touching = a.radius + b.radius;
    let closing = -dot(apart, drift);
    let excess = dot(apart, apart) - touching * touching;
    let discriminant = closing * closing - dot(drift, drift) * excess;
    let time = excess / max(closing + sqrt(max(discriminant, 0.0)), 1e-20);
    let is_near = dot(apart, apart) <= (touching + tank.reach) * (touching + tank.reach);
    return select(NEVER, time, is_near && closing > 0.0 && discriminant >= 0.0 && time <= tank.span);
}

// The velocity of `a` after it meets `b` at this time.
fn bounce(a: Packed, b: Packed, time: f32) -> vec2f {
    let drift = b.velocity - a.velocity;
    let normal = between(a.position, b.position) + time * drift;
    let share = b.radius * b.radius / (a.radius * a.radius + b.radius * b.radius);
    let push = select(-max(dot(a.velocity, normal), 0.0), share * dot(drift, normal), tank.is_elastic == 1u);
    return a.velocity + 2.0 * push / dot(normal, normal) * normal;
}

// Moves a ball by `path` pixels, and mirrors it in any wall that it passes.
fn moved(ball: Packed, path: vec2f, velocity: vec2f) -> Packed {
    let low = between(ball.position, vec2u()) + ball.radius;
    let high = between(ball.position, tank.size) - ball.radius;
    let mirrored = select(select(path, 2.0 * high - path, path > high), 2.0 * low - path, path < low);
    let turned = select(select(velocity, -abs(velocity), path > high), abs(velocity), path < low);
    let margin = vec2i(i32(ceil(ball.radius / tank.unit)));
    let position = vec2i(ball.position) + vec2i(round(mirrored / tank.unit));
    return Packed(vec2u(min(max(position, margin), vec2i(tank.size) - margin)), turned, ball.radius, 0u);
}

// Adds each ball to the list of its cell.
@compute @workgroup_size(64)
fn enlist(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own = ball_number(group, lane);
    if own < tank.count {
        links[own] = atomicExchange(&heads[corner_cell(balls[own].position) + tank.cells_across + 1u], own + 1u);
    }
}

// Finds the ball that each would meet first, among those in the nine cells around it.
// The order of a cell's list is nondeterministic, but the choice does not depend on it.
@compute @workgroup_size(64)
fn choose(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own = ball_number(group, lane);
    if own >= tank.count {
        return;
    }
    let ball = balls[own];
    let corner = corner_cell(ball.position);
    var soonest = NEVER;
    var choice = own;
    for (var cell = 0u; cell < 9u; cell++) { // unrolled
        for (var entry = firsts[corner + cell / 3u * tank.cells_across + cell % 3u]; entry != 0u; entry = links[entry - 1u]) {
            let time = meeting(ball, balls[entry - 1u]);
            if time < soonest || (time == soonest && time < NEVER && entry - 1u < choice) {
                soonest = time;
                choice = entry - 1u;
            }
        }
    }
    choices[own] = choice;
}

// Bounces the balls that chose each other, and moves every ball.
@compute @workgroup_size(64)
fn advance(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own = ball_number(group, lane);
    if own >= tank.count {
        return;
    }
    let ball = balls[own];
    let other = choices[own];
    var time = 0.0;
    var velocity = ball.velocity;
    if other != own && choices[other] == own {
        time = clamp(meeting(ball, balls[other]), 0.0, tank.span);
        velocity = bounce(ball, balls[other], time);
        if own < other {
            atomicAdd(&totals[0], 1u);
        }
    }
    next_balls[own] = moved(ball, time * ball.velocity + (tank.span - time) * velocity, velocity);
    // The bits of positive numbers are in the same order as the numbers.
    let speed = bitcast<u32>(length(velocity));
    if speed > atomicLoad(&totals[1]) {
        atomicMax(&totals[1], speed);
    }
}
