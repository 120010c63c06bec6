//! What the engines count within their passes, against the reference stopped at every generation.

use std::time::Duration;

use super::families::{any_world, scattered};
use super::*;
use crate::engine::{Counting, GenerationCounts};
use crate::grid::Turnover;

fn any_counting() -> impl Strategy<Value = Counting> {
    select(vec![Counting::Population, Counting::PopulationAndTurnover])
}

/// The counts of the reference's next generations.
fn counted_one_by_one(
    reference: &mut Reference,
    counting: Counting,
    generations: u64,
) -> Vec<GenerationCounts> {
    let step_and_count = |_| {
        reference.step(1).unwrap();
        let turnover = match counting {
            Counting::Population => Turnover::default(),
            Counting::PopulationAndTurnover => reference.turnover().unwrap(),
        };
        GenerationCounts { population: reference.population().unwrap(), turnover }
    };
    (0..generations).map(step_and_count).collect()
}

/// Writes some cells, and compares the counts after each of `steps`. Before each, a pass of another
/// length is begun with no time to finish it.
fn check(engine: &mut dyn Engine, counting: Counting, cells: &Cells, steps: &[u64]) {
    let world = grid_of(engine);
    let mut reference = Reference::new(world);
    engine.write(cells).and(reference.write(cells)).unwrap();
    assert!(engine.start_counting(counting).unwrap());
    for &generations in steps {
        let done = engine.advance(4, Duration::ZERO).unwrap();
        engine.step(generations).unwrap();
        let expected = counted_one_by_one(&mut reference, counting, done + generations);
        assert_eq!(engine.take_counts().unwrap(), expected, "{world:?}");
    }
    assert_same(engine, &mut reference, "after counting");
}

/// An odd seed fills only a corner of the grid, so that the rest can be skipped.
fn random_cells(world: GridSpec, seed: u64) -> Cells {
    let grid = world.size.rect();
    let corner = Rect::new(grid.corner(), grid.width.min(90), grid.height.min(40));
    scattered(if seed % 2 == 1 { corner } else { grid }, world.rule, seed)
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn the_cpu_engine_counts_every_generation(
        world in prop_oneof![2 => grid_under(prop_oneof![mostly_conway(), any_rule()]), 1 => any_world()],
        counting in any_counting(),
        tile_rows in 32..100u32,
        level in select(cpu::levels()),
        seed: u64,
        steps in prop::collection::vec(1..40u64, 1..3),
    ) {
        check(&mut CpuEngine::shaped(world, tile_rows, level), counting, &random_cells(world, seed), &steps);
    }
}

proptest! {
    #![proptest_config(cases(16))]

    #[test]
    fn the_shader_counts_every_generation(
        world in grid_under(prop_oneof![2 => mostly_conway(), 1 => any_rule()]),
        counting in any_counting(),
        kernel in select(vec!["d4-t1-r2-l8-halo", "d4-t2-r1-l8-halo-warmup-h8", "d4-t1-r2-l8-shuffle"]),
        has_small_limits: bool,
        seed: u64,
        steps in prop::collection::vec(1..30u64, 1..3),
    ) {
        let gpu = testing::gpu();
        let mut engine = if has_small_limits {
            with_small_limits(&gpu, world, shape(kernel))
        } else {
            GpuEngine::planned(&gpu, world, Plan::new(&gpu, world.size, shape(kernel))).unwrap()
        };
        check(&mut engine, counting, &random_cells(world, seed), &steps);
    }
}

/// A pulsar's population changes in every generation, though a pass leaves it as it was.
#[test]
fn an_oscillator_is_counted_while_it_is_skipped() {
    let world = testing::world("300x200", "B3/S23");
    let mut cells = Cells::new(world.size.rect(), 1);
    for (name, y) in [("pulsar", -80), ("glider", 30)] {
        let mut pattern = Setup::new().pattern(name).build().unwrap();
        cells.paste(
            &pattern.reader().read(Rect::centred(20, 20)).unwrap().moved_to(Point { x: 0, y }),
        );
    }
    let counting = Counting::PopulationAndTurnover;
    check(&mut CpuEngine::shaped(world, 64, cpu::levels()[0]), counting, &cells, &[150, 120]);
    check(&mut with_usual_limits(world), counting, &cells, &[150]);
}

#[test]
fn the_shader_counts_more_generations_than_its_log_holds() {
    let world = testing::world("40", "B3/S23");
    let mut engine = with_usual_limits(world);
    check(&mut engine, Counting::Population, &random_cells(world, 2), &[5000]);
}
