//! The plane and strips on every engine, against the reference on a grid that has room.

use std::sync::Arc;

use super::families::{many_state_rule, range_rule, scattered};
use super::*;
use crate::engine::plane::{AlgorithmChoice, Background, PlaneBackend};
use crate::engine::{CellReaderExt, WorldSpec};
use crate::grid::{Axis, Space, Strip};

fn in_a_grid_on(backend: SlabBackend) -> AlgorithmChoice {
    AlgorithmChoice::Dense(Arc::new(backend))
}

fn plane_engine(algorithm: AlgorithmChoice, world: WorldSpec) -> Box<dyn Engine> {
    PlaneBackend { algorithm, memory: None }.engine(world).unwrap()
}

fn strip() -> impl Strategy<Value = Space> {
    (select(vec![Axis::Width, Axis::Height]), 1..70u32, any::<bool>())
        .prop_map(|(bounded, length, is_tube)| Space::Strip(Strip { bounded, length, is_tube }))
}

fn range_rule_with_birth_on_zero() -> impl Strategy<Value = Rule> {
    let rules =
        ["R2,C0,M1,S8..25,B0..9,NM", "R2,C0,M0,S3..12,B0..6,NM", "R3,C0,M1,S5..20,B0..7,NN"];
    select(rules.to_vec()).prop_map(|rule| rule.parse().unwrap())
}

/// Steps a rectangle of random cells by each of `steps`, and compares all that it can have reached
/// with the reference.
fn check(algorithm: AlgorithmChoice, world: WorldSpec, seed: u64, steps: &[u64]) {
    let WorldSpec { space, rule } = world;
    let generations: u64 = steps.iter().sum();
    let patch = Rect::spanning(-30..21, -9..40).intersection(space.rect()).unwrap();
    let reach = (generations as i64 + 1) * i64::from(rule.range());
    let [width, height] = space.sides().map(|side| side.unwrap_or(80 + 2 * reach as u32));
    // Nothing reaches the edges that stand in for unbounded sides, so they may be of either kind.
    let edges = if space.edges() == Edges::Dead { Edges::Dead } else { Edges::Torus };
    let grid = GridSpec::new(Size::new(width, height).unwrap(), edges, rule);

    let mut cells = scattered(patch, rule, seed).cropped(grid.size.rect());
    let mut engine = plane_engine(algorithm, world);
    engine.write(&cells.cropped(patch)).unwrap();
    steps.iter().for_each(|&generations| engine.step(generations).unwrap());

    // An unbounded world stores only what differs from its background, and a grid stores every
    // cell.
    let mut reference = Reference::new(grid);
    Background::at(rule, &0.into()).exchange(rule, &mut cells);
    reference.write(&cells).and_then(|()| reference.step(generations)).unwrap();
    let mut expected = reference.read(cells.rect()).unwrap();
    Background::at(rule, &generations.into()).exchange(rule, &mut expected);

    assert_eq!(engine.read(expected.rect()).unwrap().first_difference(&expected), None);
    assert_eq!(engine.population().unwrap(), expected.occupied().count() as u64);
    let tree = engine.tree().unwrap().unwrap();
    assert_eq!(tree.population(), expected.occupied().count() as u64);
}

fn few_steps() -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(1..25u64, 1..3)
}

proptest! {
    #![proptest_config(cases(45))]

    #[test]
    fn tables_match_on_the_plane_in_a_tree(
        rule in many_state_rule(),
        on_hashlife: bool,
        seed: u64,
        steps in few_steps(),
    ) {
        let world = testing::plane(rule);
        prop_assume!(world.has_a_uniform_background());
        check(if on_hashlife { AlgorithmChoice::Hashlife } else { AlgorithmChoice::Sparse }, world, seed, &steps);
    }

    #[test]
    fn every_family_matches_on_the_plane_in_a_grid(
        rule in prop_oneof![2 => any_rule(), 2 => many_state_rule(), 2 => range_rule(6), 1 => range_rule_with_birth_on_zero()],
        on_gpu in prop::bool::weighted(0.2),
        slabs in 1..3u32,
        seed: u64,
        steps in few_steps(),
    ) {
        let world = testing::plane(rule);
        prop_assume!(world.has_a_uniform_background());
        let backend = dense_backend(on_gpu);
        check(in_a_grid_on(backend.with_slabs(Some(slabs))), world, seed, &steps);
    }

    #[test]
    fn strips_and_tubes_match(
        space in strip(),
        rule in prop_oneof![any_rule(), many_state_rule()],
        on_gpu in prop::bool::weighted(0.1),
        seed: u64,
        steps in few_steps(),
    ) {
        let world = WorldSpec { space, rule };
        prop_assume!(world.has_a_uniform_background());
        let algorithm = if on_gpu { in_a_grid_on(SlabBackend::gpus(vec![testing::gpu()])) } else { AlgorithmChoice::Auto(None) };
        check(algorithm, world, seed, &steps);
    }
}

/// Under these rules a soup spreads at the speed of light, so it outgrows several grids.
#[test]
fn a_pattern_outgrows_its_grid_on_the_cpu_engine() {
    for rule in ["B2/S", "B01/S7", "/2/3", "R2,C0,M1,S1..4,B1..2,NM"] {
        let world = testing::plane(rule.parse().unwrap());
        check(
            in_a_grid_on(SlabBackend::cpu()),
            world,
            1,
            &[1, 250 / u64::from(world.rule.range()), 31],
        );
    }
}

/// A GPU's margin is too wide for the reference to cross, so the sparse engine checks it.
#[test]
fn a_pattern_outgrows_its_grid_on_the_shader() {
    let world = testing::plane("B2/S".parse().unwrap());
    let [shader, sparse] =
        [in_a_grid_on(SlabBackend::gpus(vec![testing::gpu()])), AlgorithmChoice::Sparse].map(
            |algorithm| {
                let mut engine = plane_engine(algorithm, world);
                engine.write(&scattered(Rect::centred(9, 9), world.rule, 1)).unwrap();
                engine.step(1700).unwrap();
                engine.tally().unwrap()
            },
        );
    assert!(sparse.bounds.unwrap().width > 3400);
    assert_eq!(shader, sparse);
}
