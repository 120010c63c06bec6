//! The gpu and the cpu engine against the reference, cell for cell.
//!
//! This file has the checks and the strategies that its modules share, and the tests of plain
//! grids.

mod bgolly;
mod counting;
mod ensembles;
pub mod families;
mod skipping;
mod slabs;
mod unbounded;

use proptest::prelude::*;
use proptest::sample::select;

use super::comparison::first_difference;
use super::cpu::{self, CpuEngine};
use super::gpu::{GpuEngine, KernelShape, Plan};
use super::reference::Reference;
use super::{Backend, CellReader, Engine, EngineExt, GridSpec, SlabBackend, TIME_SLICE};
use crate::gpu::Gpu;
use crate::grid::{Blocks, Cell, Cells, Edges, Fill, Point, Rect, Size, Soup};
use crate::rule::Rule;
use crate::simulation::Setup;
use crate::testing::{self, any_rule, cases, life_like_rule};

fn grid_of(engine: &dyn Engine) -> GridSpec {
    engine.world().grid().unwrap()
}

/// Compares every cell of two engines, and what they count. `when` goes in the message of a
/// failure.
#[track_caller]
fn assert_same(engine: &mut dyn Engine, checker: &mut dyn Engine, when: &str) {
    let world = engine.world();
    assert_eq!(
        first_difference(engine, checker).unwrap(),
        None,
        "first wrong cell {when}, in {world:?}"
    );
    assert_eq!(engine.tally().unwrap(), checker.tally().unwrap(), "tally {when}, in {world:?}");
    assert_eq!(engine.bounds().unwrap(), checker.bounds().unwrap(), "bounds {when}, in {world:?}");
    assert_eq!(engine.population().unwrap(), checker.population().unwrap(), "{when}, in {world:?}");
}

/// Steps both by one more generation, and compares its births and deaths.
#[track_caller]
fn assert_same_turnover(engine: &mut dyn Engine, checker: &mut dyn Engine) {
    engine.step(1).and(checker.step(1)).unwrap();
    assert_eq!(engine.turnover().unwrap(), checker.turnover().unwrap(), "{:?}", engine.world());
}

/// Fills both with one soup, and compares them after each of these numbers of generations.
fn check_soup(engine: &mut dyn Engine, checker: &mut dyn Engine, seed: u64, steps: &[u64]) {
    let soup = testing::soup(grid_of(engine), seed);
    engine.fill_random(&soup).unwrap();
    checker.fill_random(&soup).unwrap();
    for &generations in steps {
        engine.step(generations).unwrap();
        checker.step(generations).unwrap();
        assert_same(engine, checker, &format!("after a step of {generations}"));
    }
}

/// An engine with limits so small that even a small world has every kind of seam: folds, small
/// tiles, and passes in chunks.
fn with_small_limits(gpu: &Gpu, world: GridSpec, shape: KernelShape) -> GpuEngine {
    let texels =
        world.size.width().div_ceil(128) * world.size.height() * world.rule.layers() as u32;
    let plan = Plan {
        texture_side: (4 * texels).isqrt().next_power_of_two().max(2),
        strip_rows: shape.height.unwrap_or(32),
        budget: 1 << 21,
        payback: 0,
        ..Plan::new(gpu, world.size, shape)
    };
    GpuEngine::planned(gpu, world, plan).unwrap()
}

/// A GPU engine with the limits that its adapter really has.
fn with_usual_limits(world: GridSpec) -> GpuEngine {
    let gpu = testing::gpu();
    GpuEngine::planned(&gpu, world, Plan::new(&gpu, world.size, shape("d12-t1-r2-l8-halo")))
        .unwrap()
}

fn dense_backend(on_gpu: bool) -> SlabBackend {
    if on_gpu { SlabBackend::gpus(vec![testing::gpu()]) } else { SlabBackend::cpu() }
}

fn shape(text: &str) -> KernelShape {
    text.parse().unwrap()
}

/// Sizes near the boundaries of words, texels and tiles, and smaller than a halo.
fn size() -> impl Strategy<Value = Size> {
    let near = select(vec![32u32, 128, 256, 896, 1024, 1984, 2048])
        .prop_flat_map(|border| border - 17..border + 18);
    let width = prop_oneof![1..20u32, 1..300u32, near, select(vec![128u32, 896, 1024, 2176])];
    (width, prop_oneof![1..8u32, 1..140u32])
        .prop_map(|(width, height)| Size::new(width, height).unwrap())
}

/// A torus or a grid with dead edges, under one of these rules.
fn grid_under(rule: impl Strategy<Value = Rule>) -> impl Strategy<Value = GridSpec> {
    (size(), select(vec![Edges::Torus, Edges::Dead]), rule)
        .prop_map(|(size, edges, rule)| GridSpec::new(size, edges, rule))
}

fn mostly_conway() -> impl Strategy<Value = Rule> {
    prop_oneof![2 => Just(Rule::default()), 1 => life_like_rule().prop_map(|rule| rule.parse().unwrap())]
}

/// A few numbers of generations, some shorter than any pass and some longer.
fn steps() -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(prop_oneof![0..6u64, 0..70u64], 1..4)
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn the_shader_matches_the_reference_on_vulkan(
        world in grid_under(mostly_conway()),
        seed: u64,
        steps in steps(),
        kernel in select(vec![
            "d4-t1-r2-l8-halo",
            "d4-t2-r1-l8-halo-warmup-h8",
            "d4-t1-r2-l8-shuffle",
            "d6-t1-r2-l8-shuffle-ternary-warmup-h16",
            "d6-t1-r4-l8-shuffle-ternary-warmup-prefetch-h16",
        ]),
    ) {
        let mut engine = with_small_limits(&testing::gpu(), world, shape(kernel));
        check_soup(&mut engine, &mut Reference::new(world), seed, &steps);
    }

    #[test]
    fn the_shader_runs_every_family_of_rule(
        world in grid_under(any_rule()),
        seed: u64,
        steps in steps(),
        kernel in select(vec!["d4-t1-r1-l8-halo", "d4-t1-r1-l8-shuffle"]),
    ) {
        let mut engine = with_small_limits(&testing::gpu(), world, shape(kernel));
        check_soup(&mut engine, &mut Reference::new(world), seed, &steps);
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn the_shader_matches_the_reference_on_opengl(
        world in grid_under(prop_oneof![3 => mostly_conway(), 1 => any_rule()]),
        seed: u64,
        steps in steps(),
    ) {
        let gl = testing::gl();
        let mut engine = with_small_limits(&gl, world, shape("d4-t1-r2-l8-halo"));
        check_soup(&mut engine, &mut Reference::new(world), seed, &steps);
    }
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn the_cpu_engine_matches_the_reference_on_every_instruction_set(
        world in grid_under(prop_oneof![mostly_conway(), any_rule()]),
        tile_rows in 32..100u32,
        seed: u64,
        steps in steps(),
    ) {
        let soup = testing::soup(world, seed);
        let mut reference = Reference::new(world);
        reference.fill_random(&soup).unwrap();
        reference.step(steps.iter().sum()).unwrap();
        for level in cpu::levels() {
            let mut engine = CpuEngine::shaped(world, tile_rows, level);
            engine.fill_random(&soup).unwrap();
            steps.iter().for_each(|&generations| engine.step(generations).unwrap());
            assert_same(&mut engine, &mut reference, &format!("on {level:?}"));
        }
    }
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn a_narrow_world_matches_the_reference_on_every_instruction_set(
        quarter_width in prop_oneof![1..=64u32, Just(64)],
        height in prop_oneof![1..40u32, (1..9u32).prop_map(|bands| 8 * bands)],
        edges_and_rule in grid_under(mostly_conway()),
        seed: u64,
        steps in steps(),
    ) {
        let world = GridSpec { size: Size::new(4 * quarter_width, height).unwrap(), ..edges_and_rule };
        for level in cpu::levels() {
            let mut engine = CpuEngine::shaped(world, 128, level);
            let mut reference = Reference::new(world);
            check_soup(&mut engine, &mut reference, seed, &steps);
            assert_same_turnover(&mut engine, &mut reference);
        }
    }
}

/// Every shape that may be raced. A shuffle cannot reach past a subgroup, so the shapes that
/// shuffle are narrowed to this adapter's subgroups.
fn every_candidate(gpu: &Gpu) -> Vec<KernelShape> {
    let narrowed = |shape: KernelShape| KernelShape {
        lanes: if shape.shuffle { shape.lanes.min(gpu.subgroup_size()) } else { shape.lanes },
        ..shape
    };
    let mut shapes: Vec<_> =
        KernelShape::all(true).chain(KernelShape::all(false)).map(narrowed).collect();
    shapes.sort_by_key(KernelShape::to_string);
    shapes.dedup();
    shapes
}

proptest! {
    #![proptest_config(cases(4))]

    #[test]
    fn every_candidate_kernel_matches_the_reference(size in size(), seed: u64) {
        let gpu = testing::gpu();
        let edges = if seed % 3 == 0 { Edges::Dead } else { Edges::Torus };
        let world = GridSpec::new(size, edges, Rule::default());
        for shape in every_candidate(&gpu) {
            let steps = [2 * u64::from(shape.depth)];
            let mut engine = with_small_limits(&gpu, world, shape);
            check_soup(&mut engine, &mut Reference::new(world), seed, &steps);
        }
    }
}

#[test]
fn the_deepest_kernel_has_halo_enough_at_any_seam() {
    let gpu = testing::gpu();
    for size in ["1x70", "63x3", "65x64", "129x70", "191x9", "897x130", "1023x70"] {
        let world = testing::world(size, "B3/S23");
        let mut engine = with_small_limits(&gpu, world, shape("d64-t1-r2-l8-shuffle"));
        check_soup(&mut engine, &mut Reference::new(world), 1, &[64]);
    }
}

#[test]
fn a_kernel_whose_workgroup_is_not_one_subgroup_does_without_shuffles() {
    let gpu = testing::gpu();
    let world = testing::world("5000x70", "B3/S23");
    let too_wide = KernelShape { lanes: 2 * gpu.subgroup_size(), ..shape("d4-t1-r2-l8-shuffle") };
    check_soup(&mut with_small_limits(&gpu, world, too_wide), &mut Reference::new(world), 1, &[9]);
}

#[test]
fn worlds_longer_than_a_texture_are_exact() {
    for (size, edges) in [
        ("17000x9", Edges::Torus),
        ("9x17000", Edges::Torus),
        ("9x40009", Edges::Dead),
        ("2100003x2", Edges::Torus),
    ] {
        let world = GridSpec { edges, ..testing::world(size, "B3/S23") };
        check_soup(&mut with_usual_limits(world), &mut Reference::new(world), 1, &[21]);
        check_soup(&mut CpuEngine::new(world).unwrap(), &mut Reference::new(world), 1, &[21]);
    }
}

#[test]
fn an_exact_count_is_the_same_soup_on_every_engine() {
    let world = testing::world("300x70", "B3/S23");
    for count in [0, 1, 123, 10_500, 20_999, 21_000] {
        let soup = Soup::new(world.size, Fill::Cells(count), count).unwrap();
        let mut reference = Reference::new(world);
        reference.fill_random(&soup).unwrap();
        assert_eq!(reference.read(world.size.rect()).unwrap().alive().count() as u64, count);
        for engine in [
            &mut with_small_limits(&testing::gpu(), world, shape("d4-t1-r2-l8-halo"))
                as &mut dyn Engine,
            &mut CpuEngine::new(world).unwrap(),
        ] {
            engine.fill_random(&soup).unwrap();
            assert_same(engine, &mut reference, "when filled");
        }
    }
}

/// A built-in pattern in a square of 15x15 cells, placed as near to a column and row as it fits.
fn pattern_cells(name: &str, world: GridSpec, [column, row]: [u32; 2]) -> Cells {
    let size = Size::new(15, 15).unwrap();
    let mut reference = Reference::new(GridSpec { size, ..world });
    Setup::new().pattern(name).size(size).start().unwrap().load(&mut reference).unwrap();
    let corner =
        world.size.point(column.min(world.size.width() - 15), row.min(world.size.height() - 15));
    reference.read(size.rect()).unwrap().moved_to(corner)
}

proptest! {
    #![proptest_config(testing::cases(24))]

    #[test]
    fn blocks_are_counted_as_a_cell_at_a_time_would_be(
        world in grid_under(prop_oneof![mostly_conway(), any_rule()]),
        sides in prop::collection::vec(
            prop_oneof![(0..10u32).prop_map(|level| 1 << level), 1..200u32],
            6,
        ),
        // The blocks are moved off the grid by whole blocks across, and by cells down.
        (before, above) in (0..3i64, -40..40i64),
    ) {
        let mut engines: [Box<dyn Engine>; 2] = [
            Box::new(CpuEngine::new(world).unwrap()),
            Box::new(with_usual_limits(world)),
        ];
        let grid = world.size.rect();
        let mut checker = Reference::new(world);
        checker.fill_random(&testing::soup(world, 1)).unwrap();
        checker.step(2).unwrap();
        let cells = checker.read(grid).unwrap();
        for engine in &mut engines {
            engine.write(&cells).unwrap();
            prop_assert_eq!(engine.population().unwrap(), cells.occupied().count() as u64);
            for &side in &sides {
                let corner = Point { x: (1 - before) * i64::from(side), y: above };
                let blocks = Blocks::over(grid.shifted(corner), side);
                let mut expected = vec![0; blocks.count()];
                for (at, _) in cells.occupied().filter(|&(at, _)| blocks.rect().contains(at)) {
                    let [column, row] = blocks.place_of(at);
                    expected[(row * blocks.across + column) as usize] += 1;
                }
                prop_assert!(engine.count_blocks(blocks).unwrap() == expected, "{blocks:?}");
            }
        }
    }
}
