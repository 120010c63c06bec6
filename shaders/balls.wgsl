// One sub-step of the bouncing balls: `enlist`, `choose`, then `advance`. `balls/reference.rs` is
// the same algorithm on the CPU.
//
// A position is in fixed point, so its precision is the same everywhere in a large box.
// Rust supplies `struct BallUniform` and `struct PackedBall`.

@group(0) @binding(0) var<uniform> scene: BallUniform;
@group(0) @binding(1) var<storage, read> balls: array<PackedBall>;
@group(0) @binding(2) var<storage, read_write> next_balls: array<PackedBall>;
// The first entry for each cell of a uniform grid, which has an empty border. Each cell has a
// linked list of its balls. An entry is a ball's index plus one, and 0 ends the list.
@group(0) @binding(3) var<storage, read_write> heads: array<atomic<u32>>;
// The entry after each ball in its list.
@group(0) @binding(4) var<storage, read_write> links: array<u32>;
// The index of the ball that each would meet first, or its own if it would meet none.
@group(0) @binding(5) var<storage, read_write> choices: array<u32>;
// The collisions since the host last cleared this buffer, and the bits of the highest speed.
@group(0) @binding(6) var<storage, read_write> totals: array<atomic<u32>, 2>;
// The same buffer as `heads`, once it is complete.
@group(0) @binding(7) var<storage, read> finished_heads: array<u32>;

// Indices into `totals`.
const COLLISIONS = 0u;
const HIGHEST_SPEED = 1u;

// The time of a collision that does not happen.
const NEVER = 1e30;

fn ball_number(group: vec3u, lane: u32) -> u32 {
    return (group.y * GROUPS_ACROSS + group.x) * 64u + lane;
}

// The index of the cell above and to the left of a position's own: the first of the nine around it.
fn corner_cell(position: vec2u) -> u32 {
    let cell = position / scene.cell_side;
    return cell.y * scene.cells_across + cell.x;
}

// From one position to another, in pixels.
fn between(start: vec2u, end: vec2u) -> vec2f {
    return vec2f(bitcast<vec2i>(end - start)) * scene.unit;
}

// The time at which two approaching balls touch in this sub-step, or NEVER. It is the earlier root
// of a quadratic, and is negative if they overlap. Swapping `a` and `b` gives the same bits.
fn collision_time(a: PackedBall, b: PackedBall) -> f32 {
    let apart = between(a.position, b.position);
    let relative_velocity = b.velocity - a.velocity;
    let touching = a.radius + b.radius;
    let closing = -dot(apart, relative_velocity);
    let excess = dot(apart, apart) - touching * touching;
    let discriminant = closing * closing - dot(relative_velocity, relative_velocity) * excess;
    let time = excess / max(closing + sqrt(max(discriminant, 0.0)), 1e-20);
    let is_near = dot(apart, apart) <= (touching + scene.reach) * (touching + scene.reach);
    return select(NEVER, time, is_near && closing > 0.0 && discriminant >= 0.0 && time <= scene.duration);
}

// The velocity of `a` after it meets `b` at this time.
fn bounce(a: PackedBall, b: PackedBall, time: f32) -> vec2f {
    let relative_velocity = b.velocity - a.velocity;
    let normal = between(a.position, b.position) + time * relative_velocity;
    // The share of b in their mass.
    let share = b.radius * b.radius / (a.radius * a.radius + b.radius * b.radius);
    let elastic_push = share * dot(relative_velocity, normal);
    // To keep its speed, a ball is mirrored, unless it is already moving away from the contact.
    let mirroring_push = -max(dot(a.velocity, normal), 0.0);
    let push = select(mirroring_push, elastic_push, scene.is_elastic == 1u);
    return a.velocity + 2.0 * push / dot(normal, normal) * normal;
}

// Moves a ball by `path` pixels, and mirrors it in any wall that it passes.
fn moved(ball: PackedBall, path: vec2f, velocity: vec2f) -> PackedBall {
    // The paths at which it would touch the walls.
    let low = between(ball.position, vec2u()) + ball.radius;
    let high = between(ball.position, scene.size) - ball.radius;
    let mirrored = select(select(path, 2.0 * high - path, path > high), 2.0 * low - path, path < low);
    let turned = select(select(velocity, -abs(velocity), path > high), abs(velocity), path < low);
    // Rounding must not leave it in a wall.
    let margin = vec2i(i32(ceil(ball.radius / scene.unit)));
    let position = vec2i(ball.position) + vec2i(round(mirrored / scene.unit));
    return PackedBall(vec2u(min(max(position, margin), vec2i(scene.size) - margin)), turned, ball.radius, 0u);
}

// Adds each ball to the list of its cell.
@compute @workgroup_size(64)
fn enlist(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own = ball_number(group, lane);
    if own < scene.count {
        let cell = corner_cell(balls[own].position) + scene.cells_across + 1u;
        links[own] = atomicExchange(&heads[cell], own + 1u);
    }
}

// Finds the ball that each would meet first, among those in the nine cells around it.
// The order of a cell's list is nondeterministic, but a tie goes to the lower index.
@compute @workgroup_size(64)
fn choose(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own = ball_number(group, lane);
    if own >= scene.count {
        return;
    }
    let ball = balls[own];
    let corner = corner_cell(ball.position);
    var soonest = NEVER;
    var choice = own;
    for (var cell = 0u; cell < 9u; cell++) { // unrolled
        let head = finished_heads[corner + cell / 3u * scene.cells_across + cell % 3u];
        for (var entry = head; entry != 0u; entry = links[entry - 1u]) {
            let other = entry - 1u;
            let time = collision_time(ball, balls[other]);
            if time < soonest || (time == soonest && time < NEVER && other < choice) {
                soonest = time;
                choice = other;
            }
        }
    }
    choices[own] = choice;
}

// Bounces the balls that chose each other, and moves every ball.
@compute @workgroup_size(64)
fn advance(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own = ball_number(group, lane);
    if own >= scene.count {
        return;
    }
    let ball = balls[own];
    let other = choices[own];
    var time = 0.0;
    var velocity = ball.velocity;
    if other != own && choices[other] == own {
        time = clamp(collision_time(ball, balls[other]), 0.0, scene.duration);
        velocity = bounce(ball, balls[other], time);
        if own < other {
            atomicAdd(&totals[COLLISIONS], 1u);
        }
    }
    let path = time * ball.velocity + (scene.duration - time) * velocity;
    next_balls[own] = moved(ball, path, velocity);
    // The bits of positive numbers are in the same order as the numbers.
    let speed = bitcast<u32>(length(velocity));
    if speed > atomicLoad(&totals[HIGHEST_SPEED]) {
        atomicMax(&totals[HIGHEST_SPEED], speed);
    }
}
