//! Every member of an ensemble goes as the reference says that it would go alone.

use proptest::prelude::*;

use crate::engine::cpu::levels;
use crate::engine::reference::Reference;
use crate::engine::{Bundle, CellReader, Engine, EngineExt, EnsembleStepper, GridSpec};
use crate::grid::{Cells, Edges, Size};
use crate::rule::Rule;
use crate::{Error, testing};

fn by_the_reference(world: GridSpec, states: &[u8], generations: u64) -> Vec<u8> {
    let grid = world.size.rect();
    let mut reference = Reference::new(world);
    reference.write(&Cells::from_states(grid, world.rule.layers(), states)).unwrap();
    reference.step(generations).unwrap();
    let cells = reference.read(grid).unwrap();
    grid.points().map(|at| cells.get(at).state()).collect()
}

/// Steps one full bundle and a part of another.
fn assert_matches_the_reference(stepper: &EnsembleStepper, generations: u64, seed: u64) {
    let world = stepper.world();
    let mut random = fastrand::Rng::with_seed(seed);
    let state = |_| match random.u8(..4) {
        0 => random.u16(..world.rule.states()) as u8,
        choice => choice % 2,
    };
    let area = world.size.area() as usize;
    let boards = Vec::from_iter((0..(Bundle::MEMBERS + 3) * area).map(state));

    let bundle_cells = Bundle::MEMBERS * area;
    let bundles = boards.chunks(bundle_cells).map(|boards| Bundle::from_boards(world, boards));
    let mut bundles = Vec::from_iter(bundles);
    stepper.step(&mut bundles, generations, &|| true).unwrap();
    let mut stepped = vec![9; boards.len()];
    for (bundle, stepped) in bundles.iter().zip(stepped.chunks_mut(bundle_cells)) {
        bundle.copy_boards_to(stepped);
    }
    for (board, stepped) in boards.chunks(area).zip(stepped.chunks(area)) {
        assert_eq!(stepped, by_the_reference(world, board, generations), "{world:?}");
    }
}

fn any_world() -> impl Strategy<Value = GridSpec> {
    let side = || prop_oneof![1..4u32, 4..40u32];
    let edges = prop_oneof![Just(Edges::Torus), Just(Edges::Dead)];
    let rule = prop_oneof![1 => Just(Rule::default()), 3 => testing::any_rule()];
    (side(), side(), edges, rule).prop_map(|(width, height, edges, rule)| {
        GridSpec::new(Size::new(width, height).unwrap(), edges, rule)
    })
}

proptest! {
    #![proptest_config(testing::cases(40))]

    #[test]
    fn an_ensemble_matches_the_reference_with_every_instruction_set(
        world in any_world(), generations in 0..12u64, seed: u64,
    ) {
        for level in levels() {
            assert_matches_the_reference(&EnsembleStepper::on_cpu(world, level), generations, seed);
        }
    }

    #[test]
    fn an_ensemble_matches_the_reference_on_the_gpu(
        world in any_world(), generations in 0..12u64, seed: u64,
    ) {
        let stepper = EnsembleStepper::on_gpu(world, testing::gpu());
        assert_matches_the_reference(&stepper, generations, seed);
    }
}

#[test]
fn an_ensemble_matches_the_reference_over_many_submissions_on_opengl() {
    let gl = testing::gl();
    let stepper = EnsembleStepper::on_gpu(testing::world("17x9", "/2/3"), gl.clone());
    assert_matches_the_reference(&stepper, 1001, 1);
}

#[test]
fn an_endless_ensemble_stops_when_it_is_told_to() {
    let world = testing::world("8", "Life");
    let steppers = [
        EnsembleStepper::on_cpu(world, levels()[0]),
        EnsembleStepper::on_gpu(world, testing::gpu()),
    ];
    for stepper in steppers {
        let looks = std::cell::Cell::new(0);
        let goes_on = || looks.replace(looks.get() + 1) < 2;
        let stepped = stepper.step(&mut [Bundle::from_boards(world, &[])], u64::MAX, &goes_on);
        assert!(matches!(stepped, Err(Error::Interrupted(_))));
    }
}
