//! Collisions against analytic values, and whole simulations against the laws of physics.

use super::Collisions::{Elastic, KeepSpeed};
use super::*;
use crate::gpu::{poll_until_ready, wait};
use crate::grid::Size;
use crate::testing;

fn ball(position: [f64; 2], velocity: [f64; 2], radius: f64) -> Ball {
    Ball { position, velocity, radius }
}

/// Checks the shader and the reference in a box of 200x200. `expected` has each ball's position and
/// velocity after the steps.
#[track_caller]
fn assert_becomes(
    mode: Collisions,
    balls: &[Ball],
    steps: u32,
    expected: &[([f64; 2], [f64; 2])],
    collisions: u64,
) {
    let physics = Physics::new(Size::new(200, 200).unwrap(), mode, balls);
    let mut sim = wait(BallSim::start(&testing::gpu(), physics, balls)).unwrap();
    let mut reference_balls = balls.to_vec();
    let mut reference_collisions = 0;
    for _ in 0..steps {
        sim.step().unwrap();
        let (next, more) = ReferenceSubstep::step(physics, reference_balls);
        reference_balls = next;
        reference_collisions += more;
    }
    let results = [(sim.balls().unwrap(), sim.collisions), (reference_balls, reference_collisions)];
    for (found, count) in results {
        let is_close = |a: [f64; 2], b: [f64; 2]| (a[0] - b[0]).hypot(a[1] - b[1]) < 1e-3;
        let is_right = |(ball, &(at, velocity)): (&Ball, _)| {
            is_close(ball.position, at) && is_close(ball.velocity, velocity)
        };
        assert!(found.iter().zip(expected).all(is_right), "{found:?}");
        assert_eq!(count, collisions);
    }
}

#[test]
fn head_on() {
    // They touch after 2.5 steps, at 55 and 85. The masses are as 1 to 4.
    let balls = [ball([50.0, 100.0], [2.0, 0.0], 10.0), ball([87.5, 100.0], [-1.0, 0.0], 20.0)];
    assert_becomes(
        KeepSpeed,
        &balls,
        5,
        &[([50.0, 100.0], [-2.0, 0.0]), ([87.5, 100.0], [1.0, 0.0])],
        1,
    );
    assert_becomes(
        Elastic,
        &balls,
        5,
        &[([48.0, 100.0], [-2.8, 0.0]), ([85.5, 100.0], [0.2, 0.0])],
        1,
    );
}

#[test]
fn glancing() {
    // They touch after 1.5 steps, along (4, 3). The first ball's speed of 2.5 has a component of 2
    // along that.
    let balls = [ball([46.25, 100.0], [2.5, 0.0], 10.0), ball([66.0, 112.0], [0.0, 0.0], 10.0)];
    assert_becomes(
        KeepSpeed,
        &balls,
        4,
        &[([48.25, 94.0], [-0.7, -2.4]), ([66.0, 112.0], [0.0, 0.0])],
        1,
    );
    assert_becomes(
        Elastic,
        &balls,
        4,
        &[([52.25, 97.0], [0.9, -1.2]), ([70.0, 115.0], [1.6, 1.2])],
        1,
    );
}

#[test]
fn into_a_corner() {
    for mode in [KeepSpeed, Elastic] {
        assert_becomes(
            mode,
            &[ball([13.0, 188.5], [-2.0, 1.0], 10.0)],
            4,
            &[([15.0, 187.5], [2.0, -1.0])],
            0,
        );
    }
}

#[test]
fn balls_are_started_stepped_and_read_by_polling_alone() {
    // The collision of `head_on`.
    let balls = [ball([50.0, 100.0], [2.0, 0.0], 10.0), ball([87.5, 100.0], [-1.0, 0.0], 20.0)];
    let physics = Physics::new(Size::new(200, 200).unwrap(), KeepSpeed, &balls);
    let mut sim = poll_until_ready(BallSim::start(&testing::gpu(), physics, &balls)).unwrap();
    let before = poll_until_ready(sim.request_balls(2)).unwrap();
    while sim.steps < 5 {
        poll_until_ready(sim.run_substeps(1)).unwrap();
    }
    let after = poll_until_ready(sim.request_balls(2)).unwrap();

    let after = poll_until_ready(after).unwrap();
    assert_eq!([after[0].velocity[0].round(), after[1].velocity[0].round()], [-2.0, 1.0]);
    assert_eq!(poll_until_ready(before).unwrap(), balls);
}

#[test]
fn three_at_once() {
    // Both outer balls reach the middle one after 1.5 steps. It swaps velocities with the first,
    // the third and the first again, and ends at rest.
    let balls = [
        ball([78.5, 100.0], [1.0, 0.0], 10.0),
        ball([100.0, 100.0], [0.0, 0.0], 10.0),
        ball([121.5, 100.0], [-1.0, 0.0], 10.0),
    ];
    let physics = Physics::new(Size::new(200, 200).unwrap(), Elastic, &balls);
    let mut sim = wait(BallSim::start(&testing::gpu(), physics, &balls)).unwrap();
    for _ in 0..10 {
        sim.step().unwrap();
        let share_of_energy = kinetic_energy(&sim.balls().unwrap()) / kinetic_energy(&balls);
        assert!((share_of_energy - 1.0).abs() < 1e-6, "{share_of_energy}");
    }
    // A GPU's division may be off in its last bits.
    let thousandths = |ball: &Ball| ball.velocity.map(|part| (1000.0 * part).round() as i32);
    let velocities: Vec<_> = sim.balls().unwrap().iter().map(thousandths).collect();
    assert_eq!((velocities, sim.collisions), (vec![[-1000, 0], [0, 0], [1000, 0]], 3));
}

#[test]
fn a_fast_ball_does_not_pass_through_another() {
    // It covers the 68 pixels between them in 0.68 of a step, and the other goes on from there.
    let balls = [ball([30.0, 100.0], [100.0, 0.0], 1.0), ball([100.0, 100.0], [0.0, 0.0], 1.0)];
    assert_becomes(
        Elastic,
        &balls,
        1,
        &[([98.0, 100.0], [0.0, 0.0]), ([132.0, 100.0], [100.0, 0.0])],
        1,
    );
}

/// The largest overlap of two balls, as a fraction of the smaller radius.
fn worst_overlap(balls: &[Ball]) -> f64 {
    let pairs =
        balls.iter().enumerate().flat_map(|(index, a)| balls[..index].iter().map(move |b| (a, b)));
    let overlap = |(a, b): (&Ball, &Ball)| {
        (a.radius + b.radius - (a.position[0] - b.position[0]).hypot(a.position[1] - b.position[1]))
            / a.radius.min(b.radius)
    };
    pairs.map(overlap).fold(0.0, f64::max)
}

fn is_in_the_box(ball: &Ball, size: Size) -> bool {
    let margin = ball.radius - 1e-6;
    let is_inside = |at: f64, side: u32| (margin..=f64::from(side) - margin).contains(&at);
    is_inside(ball.position[0], size.width()) && is_inside(ball.position[1], size.height())
}

#[test]
fn in_10_000_steps_energy_is_kept_and_no_ball_sticks_or_escapes() {
    for (collisions, count) in [(KeepSpeed, 60), (Elastic, 60)] {
        let settings = BallSettings { count, collisions, seed: 1, ..BallSettings::default() };
        let mut sim = BallSim::new(&testing::gpu(), &settings).unwrap();
        let energy = kinetic_energy(&sim.balls().unwrap());
        for _ in 0..500 {
            (0..20).for_each(|_| sim.step().unwrap());
            let balls = sim.balls().unwrap();
            assert!(
                worst_overlap(&balls) < 0.5
                    && balls.iter().all(|ball| is_in_the_box(ball, settings.size))
            );
        }
        assert!((kinetic_energy(&sim.balls().unwrap()) / energy - 1.0).abs() < 1e-4);
        assert!(sim.collisions > 10_000);
    }
}

#[test]
fn equal_elastic_balls_relax_to_the_maxwell_boltzmann_distribution() {
    let settings = BallSettings {
        count: 4000,
        size: Size::new(900, 900).unwrap(),
        radius: "4".parse().unwrap(),
        speed: "1".parse().unwrap(),
        collisions: Elastic,
        seed: 1,
    };
    let mut sim = BallSim::new(&testing::gpu(), &settings).unwrap();
    // The Kolmogorov-Smirnov distance from 1 - exp(-v²), the distribution of speeds in two
    // dimensions where the mean of v² is 1. By chance it exceeds 1.63 / √n one time in a hundred.
    let distance = |sim: &BallSim| {
        let mut speeds: Vec<_> = sim.balls().unwrap().iter().map(Ball::speed).collect();
        speeds.sort_by(f64::total_cmp);
        (0..)
            .zip(speeds)
            .map(|(rank, v)| (f64::from(rank) / 4000.0 - 1.0 + (-v * v).exp()).abs())
            .fold(0.0, f64::max)
    };
    assert!(distance(&sim) > 0.5);
    (0..200).for_each(|_| sim.step().unwrap());
    assert!(distance(&sim) < 1.63 / 4000f64.sqrt(), "{}", distance(&sim));
}

#[test]
fn as_many_balls_as_a_refusal_offers_are_placed_apart() {
    for (size, radius) in [
        ("800x400", "15..30"),
        ("100", "50"),
        ("3000x21", "1..10"),
        ("301", "7"),
        ("90x700", "0.5..40"),
    ] {
        let settings = BallSettings {
            count: 1 << 40,
            size: size.parse().unwrap(),
            radius: radius.parse().unwrap(),
            ..BallSettings::default()
        };
        let refusal = settings.place().unwrap_err().to_string();
        let room: u64 = refusal.split(' ').rev().nth(1).unwrap().parse().unwrap();
        for (seed, count) in (0..).zip([room, room.div_ceil(2), room * 2 / 3 + 1]) {
            let balls = BallSettings { count, seed, ..settings }.place().unwrap();
            assert_eq!((balls.len() as u64, worst_overlap(&balls)), (count, 0.0));
            assert!(balls.iter().all(|ball| is_in_the_box(ball, settings.size)), "{size} {count}");
        }
    }
}

#[test]
fn the_shader_matches_the_reference_in_a_crowd_on_vulkan_and_opengl() {
    let gl = testing::gl();
    for (gpu, collisions, count) in
        [(&testing::gpu(), KeepSpeed, 125), (&testing::gpu(), Elastic, 125), (&*gl, Elastic, 70)]
    {
        let settings = BallSettings { count, collisions, seed: 2, ..BallSettings::default() };
        let mut sim = BallSim::new(gpu, &settings).unwrap();
        let mut check = BallCheck::default();
        for _ in 0..100 {
            check.step(&mut sim).unwrap();
            assert_eq!(check.fault, None);
        }
        assert!(sim.collisions > 100 && worst_overlap(&sim.balls().unwrap()) < 0.5);
    }
}

#[test]
fn a_missed_collision_and_a_small_error_fail_the_check() {
    let balls = [ball([50.0, 50.0], [1.0, 0.0], 10.0), ball([70.5, 50.0], [0.0, 0.0], 10.0)];
    let reference = ReferenceSubstep {
        physics: Physics::new(Size::new(99, 99).unwrap(), Elastic, &balls),
        balls: &balls,
        duration: 1.0,
    };
    let compare = |found: [Ball; 2]| BallCheck::default().compare(&reference, &found, 1e-6);
    let stopped = ball([50.5, 50.0], [0.0, 0.0], 10.0);
    assert_eq!(compare([stopped, ball([71.0, 50.0], [1.0, 0.0], 10.0)]), None);
    assert!(
        compare([stopped, ball([71.0, 50.0], [1.002, 0.0], 10.0)]).unwrap().starts_with("ball 1 ")
    );
    assert!(
        compare([ball([51.0, 50.0], [1.0, 0.0], 10.0), balls[1]]).unwrap().starts_with("ball 0 ")
    );
}
