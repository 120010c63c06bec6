//! Both engines against the reference, cell for cell.

use proptest::prelude::*;
use proptest::sample::select;

use super::cpu::{self, CpuEngine};
use super::gpu::{GpuEngine, Plan, Shape};
use super::part::SlabEngine;
use super::reference::Reference;
use super::slabs::{Action, Share, Slabs};
use super::{Backend, Engine, Part, World};
use crate::gpu::Gpu;
use crate::grid::{Blocks, Cell, Cells, Edges, Fill, Point, Rect, Size, Soup};
use crate::rule::Rule;
use crate::simulation::Setup;
use crate::testing::{self, any_rule, cases, life_like_rule};
use crate::verify::first_difference;

#[track_caller]
fn assert_same(engine: &mut dyn Engine, witness: &mut dyn Engine, when: &str) {
    let world = engine.world();
    assert_eq!(
        first_difference(engine, witness).unwrap(),
        None,
        "first wrong cell {when}, in {world:?}"
    );
    assert_eq!(engine.tally().unwrap(), witness.tally().unwrap(), "tally {when}, in {world:?}");
    assert_eq!(engine.population().unwrap(), witness.population().unwrap(), "{when}, in {world:?}");
}

/// Steps both by one more generation, and compares its births and deaths.
#[track_caller]
fn assert_same_turnover(engine: &mut dyn Engine, witness: &mut dyn Engine) {
    engine.step(1).and(witness.step(1)).unwrap();
    assert_eq!(engine.turnover().unwrap(), witness.turnover().unwrap(), "{:?}", engine.world());
}

/// Sows one soup in both, and compares them after each of these numbers of generations.
fn check_soup(engine: &mut dyn Engine, witness: &mut dyn Engine, seed: u64, steps: &[u64]) {
    let soup = testing::soup(engine.world(), seed);
    engine.sow(&soup).unwrap();
    witness.sow(&soup).unwrap();
    for &generations in steps {
        engine.step(generations).unwrap();
        witness.step(generations).unwrap();
        assert_same(engine, witness, &format!("after a step of {generations}"));
    }
}

/// A plan that makes a small world meet every seam: folds, small tiles, and passes in chunks.
fn cramped(gpu: &Gpu, world: World, shape: Shape) -> GpuEngine {
    let texels =
        world.size.width().div_ceil(128) * world.size.height() * world.rule.planes() as u32;
    let plan = Plan {
        texture_side: (4 * texels).isqrt().next_power_of_two().max(2),
        strip_rows: shape.height.unwrap_or(32),
        budget: 1 << 21,
        payback: 0,
        ..Plan::new(gpu, world.size, shape)
    };
    GpuEngine::planned(gpu, world, plan).unwrap()
}

fn whole(world: World) -> GpuEngine {
    let gpu = testing::gpu();
    GpuEngine::planned(&gpu, world, Plan::new(&gpu, world.size, shape("d12-t1-r2-l8-halo")))
        .unwrap()
}

fn shape(text: &str) -> Shape {
    text.parse().unwrap()
}

/// Sizes about the borders of words, texels and tiles, and smaller than a halo.
fn size() -> impl Strategy<Value = Size> {
    let near = select(vec![32u32, 128, 256, 896, 1024, 1984, 2048])
        .prop_flat_map(|border| border - 17..border + 18);
    let width = prop_oneof![1..20u32, 1..300u32, near, select(vec![128u32, 896, 1024, 2176])];
    (width, prop_oneof![1..8u32, 1..140u32])
        .prop_map(|(width, height)| Size::new(width, height).unwrap())
}

fn world(rule: impl Strategy<Value = Rule>) -> impl Strategy<Value = World> {
    (size(), select(vec![Edges::Torus, Edges::Dead]), rule).prop_map(|(size, edges, rule)| World {
        size,
        edges,
        rule,
    })
}

fn mostly_conway() -> impl Strategy<Value = Rule> {
    prop_oneof![2 => Just(Rule::default()), 1 => life_like_rule().prop_map(|rule| rule.parse().unwrap())]
}

fn steps() -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(prop_oneof![0..6u64, 0..70u64], 1..4)
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn the_shader_matches_the_reference_on_vulkan(world in world(mostly_conway()), seed: u64, steps in steps(), kernel in select(vec!["d4-t1-r2-l8-halo", "d4-t2-r1-l8-halo-warmup-h8", "d4-t1-r2-l8-shuffle", "d6-t1-r2-l8-shuffle-ternary-warmup-h16"])) {
        let mut engine = cramped(&testing::gpu(), world, shape(kernel));
        check_soup(&mut engine, &mut Reference::new(world), seed, &steps);
    }

    #[test]
    fn the_shader_runs_every_family_of_rule(world in world(any_rule()), seed: u64, steps in steps(), kernel in select(vec!["d4-t1-r1-l8-halo", "d4-t1-r1-l8-shuffle"])) {
        let mut engine = cramped(&testing::gpu(), world, shape(kernel));
        check_soup(&mut engine, &mut Reference::new(world), seed, &steps);
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn the_shader_matches_the_reference_on_opengl(world in world(prop_oneof![3 => mostly_conway(), 1 => any_rule()]), seed: u64, steps in steps()) {
        let gl = testing::gl();
        let mut engine = cramped(&gl, world, shape("d4-t1-r2-l8-halo"));
        check_soup(&mut engine, &mut Reference::new(world), seed, &steps);
    }
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn the_cpu_engine_matches_the_reference_on_every_instruction_set(
        world in world(prop_oneof![mostly_conway(), any_rule()]),
        tile_rows in 32..100u32,
        seed: u64,
        steps in steps(),
    ) {
        let soup = testing::soup(world, seed);
        let mut reference = Reference::new(world);
        reference.sow(&soup).unwrap();
        reference.step(steps.iter().sum()).unwrap();
        for level in cpu::levels() {
            let mut engine = CpuEngine::shaped(world, tile_rows, level);
            engine.sow(&soup).unwrap();
            steps.iter().for_each(|&generations| engine.step(generations).unwrap());
            assert_same(&mut engine, &mut reference, &format!("on {level:?}"));
        }
    }
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn a_narrow_world_matches_the_reference_on_every_instruction_set(
        quarter in prop_oneof![1..=64u32, Just(64)],
        height in prop_oneof![1..40u32, (1..9u32).prop_map(|bands| 8 * bands)],
        like in world(mostly_conway()),
        seed: u64,
        steps in steps(),
    ) {
        let world = World { size: Size::new(4 * quarter, height).unwrap(), ..like };
        for level in cpu::levels() {
            let (mut engine, mut reference) = (CpuEngine::shaped(world, 128, level), Reference::new(world));
            check_soup(&mut engine, &mut reference, seed, &steps);
            assert_same_turnover(&mut engine, &mut reference);
        }
    }
}

/// A shuffle cannot reach past a subgroup, so those shapes are narrowed to this adapter's.
fn every_candidate(gpu: &Gpu) -> Vec<Shape> {
    let narrowed = |shape: Shape| Shape {
        lanes: if shape.shuffle { shape.lanes.min(gpu.subgroup_size()) } else { shape.lanes },
        ..shape
    };
    let mut shapes: Vec<_> = Shape::all(true).chain(Shape::all(false)).map(narrowed).collect();
    shapes.sort_by_key(Shape::to_string);
    shapes.dedup();
    shapes
}

proptest! {
    #![proptest_config(cases(4))]

    #[test]
    fn every_candidate_kernel_matches_the_reference(size in size(), seed: u64) {
        let gpu = testing::gpu();
        let edges = if seed % 3 == 0 { Edges::Dead } else { Edges::Torus };
        let world = World { size, edges, rule: Rule::default() };
        for shape in every_candidate(&gpu) {
            let steps = [2 * u64::from(shape.depth)];
            check_soup(&mut cramped(&gpu, world, shape), &mut Reference::new(world), seed, &steps);
        }
    }
}

#[test]
fn the_deepest_kernel_has_halo_enough_at_any_seam() {
    let gpu = testing::gpu();
    for size in ["1x70", "63x3", "65x64", "129x70", "191x9", "897x130", "1023x70"] {
        let world = testing::world(size, "B3/S23");
        let mut engine = cramped(&gpu, world, shape("d64-t1-r2-l8-shuffle"));
        check_soup(&mut engine, &mut Reference::new(world), 1, &[64]);
    }
}

#[test]
fn worlds_longer_than_a_texture_are_exact() {
    for (size, edges) in [
        ("17000x9", Edges::Torus),
        ("9x17000", Edges::Torus),
        ("9x40009", Edges::Dead),
        ("2100003x2", Edges::Torus),
    ] {
        let world = World { edges, ..testing::world(size, "B3/S23") };
        check_soup(&mut whole(world), &mut Reference::new(world), 1, &[21]);
        check_soup(&mut CpuEngine::new(world).unwrap(), &mut Reference::new(world), 1, &[21]);
    }
}

#[test]
fn an_exact_count_is_the_same_soup_on_every_engine() {
    let world = testing::world("300x70", "B3/S23");
    for count in [0, 1, 123, 10_500, 20_999, 21_000] {
        let soup = Soup::new(world.size, Fill::Cells(count), count).unwrap();
        let mut reference = Reference::new(world);
        reference.sow(&soup).unwrap();
        assert_eq!(reference.read(world.size.rect()).unwrap().alive().count() as u64, count);
        for engine in [
            &mut cramped(&testing::gpu(), world, shape("d4-t1-r2-l8-halo")) as &mut dyn Engine,
            &mut CpuEngine::new(world).unwrap(),
        ] {
            engine.sow(&soup).unwrap();
            assert_same(engine, &mut reference, "when sown");
        }
    }
}

/// Something that happens to a mostly quiet world.
#[derive(Clone, Debug)]
enum Event {
    Step(u64),
    /// One time slice, which may stop in the middle of a pass.
    Slice(u64),
    /// A built-in pattern is put down near this corner of a tile, or of the world.
    Drop(&'static str, [u32; 2]),
}

fn event() -> impl Strategy<Value = Event> {
    let near = |borders: Vec<u32>| {
        (select(borders), 0..24u32)
            .prop_map(|(border, offset)| (border + offset).saturating_sub(12))
    };
    let place = [near(vec![0, 512, 1024, 1984, 2048, 2600]), near(vec![0, 32, 64, 128, 192, 260])];
    prop_oneof![
        3 => select(vec![1, 2, 3, 6, 30, 33, 64, 90, 132]).prop_map(Event::Step),
        1 => select(vec![1, 6]).prop_map(Event::Slice),
        3 => (select(vec!["glider", "lwss", "block", "blinker", "pulsar", "pi-heptomino"]), place).prop_map(|(name, at)| Event::Drop(name, at)),
    ]
}

fn pattern_cells(name: &str, world: World, [column, row]: [u32; 2]) -> Cells {
    let size = Size::new(15, 15).unwrap();
    let mut reference = Reference::new(World { size, ..world });
    Setup::new().pattern(name).size(size).start().unwrap().load(&mut reference).unwrap();
    let corner =
        world.size.point(column.min(world.size.width() - 15), row.min(world.size.height() - 15));
    reference.read(size.rect()).unwrap().moved_to(corner)
}

fn live_through(engines: Vec<Box<dyn Engine>>, events: &[Event]) {
    for mut engine in engines {
        let (world, engine) = (engine.world(), &mut *engine);
        let mut reference = Reference::new(world);
        for event in events {
            match *event {
                Event::Step(generations) => {
                    engine.step(generations).and(reference.step(generations))
                }
                Event::Slice(generations) => reference.step(engine.advance(generations).unwrap()),
                Event::Drop(name, at) => {
                    let cells = pattern_cells(name, world, at);
                    engine.write(&cells).and(reference.write(&cells))
                }
            }
            .unwrap();
            assert_same(engine, &mut reference, &format!("after {event:?}"));
        }
        for _ in 0..3 {
            assert_same_turnover(engine, &mut reference);
        }
    }
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn skipping_quiet_tiles_changes_nothing(
        size in select(vec!["2600x260", "2049x161", "2561x193"]),
        edges in select(vec![Edges::Torus, Edges::Torus, Edges::Dead]),
        rule in select(vec!["B3/S23", "B3/S23", "B3/S23", "B0123478/S01234678", "B03/S23", "23/3/5"]),
        events in prop::collection::vec(event(), 8..14),
    ) {
        let world = World { edges, ..testing::world(size, rule) };
        let gpu = testing::gpu();
        live_through(vec![
            Box::new(cramped(&gpu, world, shape("d6-t1-r2-l4-halo"))),
            Box::new(cramped(&gpu, world, shape("d6-t1-r2-l8-shuffle-h64"))),
            Box::new(CpuEngine::shaped(world, 32, cpu::levels()[0])),
            Box::new(CpuEngine::shaped(world, 200, cpu::levels()[0])),
            Backend::default().with_slabs(Some(2)).engine(world).unwrap(),
            Backend::default().on(&gpu).with_slabs(Some(2)).engine(world).unwrap(),
        ], &events);
    }
}

/// A soup that has mostly settled, with some of it still busy.
fn ash(world: World, seed: u64) -> Cells {
    let mut engine = CpuEngine::new(world).unwrap();
    engine.stop_skipping();
    engine.sow(&testing::soup(world, seed)).unwrap();
    engine.step(5000).unwrap();
    engine.read(world.size.rect()).unwrap()
}

proptest! {
    #![proptest_config(cases(6))]

    /// The witness is the CPU engine with no skipping, which other tests hold to the reference.
    #[test]
    fn ash_is_exact_through_edits_and_odd_steps(
        size in select(vec!["4096x700", "4003x517", "2000x1100"]),
        edges in select(vec![Edges::Torus, Edges::Dead]),
        seed: u64,
        rounds in prop::collection::vec((prop_oneof![1..70u64, 100..1500u64], prop::option::of([0..4000u32, 0..1100u32])), 8),
    ) {
        let (gpu, world) = (testing::gpu(), World { edges, ..testing::world(size, "B3/S23") });
        let mut witness = CpuEngine::new(world).unwrap();
        witness.stop_skipping();
        let mut engines: [Box<dyn Engine>; 4] = [
            Box::new(CpuEngine::new(world).unwrap()),
            Box::new(whole(world)),
            Backend::default().with_slabs(Some(3)).engine(world).unwrap(),
            Box::new(GpuEngine::planned(&gpu, world, Plan::new(&gpu, world.size, shape("d4-t1-r2-l8-shuffle"))).unwrap()),
        ];
        let first = ash(world, seed);
        let edits = rounds.iter().map(|(_, at)| at.map(|at| pattern_cells("r-pentomino", world, at)));
        for (edit, &(generations, _)) in [Some(first)].into_iter().chain(edits).zip(&rounds) {
            for engine in [&mut witness as &mut dyn Engine].into_iter().chain(engines.iter_mut().map(|engine| &mut **engine as _)) {
                edit.iter().try_for_each(|cells| engine.write(cells)).unwrap();
                engine.step(generations).unwrap();
            }
            engines.iter_mut().for_each(|engine| assert_same(&mut **engine, &mut witness, "in ash"));
        }
    }
}

#[test]
fn a_world_of_pulsars_comes_to_rest_and_an_edit_wakes_it() {
    let world = testing::world("3000x400", "B3/S23");
    let engines: [Box<dyn Engine>; 2] =
        [Box::new(CpuEngine::new(world).unwrap()), Box::new(whole(world))];
    for mut engine in engines {
        let mut reference = Reference::new(world);
        let [pulsar, glider] = [("pulsar", [1977, 120]), ("glider", [100, 100])]
            .map(|(name, at)| pattern_cells(name, world, at));
        engine.write(&pulsar).and(reference.write(&pulsar)).unwrap();
        // No engine gets so far in a time slice by stepping.
        let slices: Vec<_> = (0..8).map(|_| engine.advance(1 << 30).unwrap()).collect();
        assert!(slices[7] > 10_000, "{slices:?}");
        reference.step(slices.iter().sum::<u64>() % 3).unwrap();

        engine.write(&glider).and(reference.write(&glider)).unwrap();
        engine.step(61).and(reference.step(61)).unwrap();
        assert_same(&mut *engine, &mut reference, "after resting");
    }
}

#[test]
fn a_kernel_whose_workgroup_is_not_one_subgroup_does_without_shuffles() {
    let (gpu, world) = (testing::gpu(), testing::world("5000x70", "B3/S23"));
    let too_wide = Shape { lanes: 2 * gpu.subgroup_size(), ..shape("d4-t1-r2-l8-shuffle") };
    check_soup(&mut cramped(&gpu, world, too_wide), &mut Reference::new(world), 1, &[9]);
}

#[test]
fn a_ship_at_the_speed_of_light_wakes_each_tile_in_time() {
    // The last row of tiles is one cell tall, so the ship is through it within a pass.
    let world = testing::world("40x257", "B2/S");
    let mut ship = Cells::new(Rect::centred(4, 2), 1);
    for (x, y) in [(-2, -1), (1, -1), (-1, 0), (0, 0)] {
        ship.set(Point { x, y }, Cell::ALIVE);
    }
    for engine in [
        &mut cramped(&testing::gpu(), world, shape("d4-t1-r2-l8-halo")) as &mut dyn Engine,
        &mut CpuEngine::shaped(world, 32, cpu::levels()[0]),
    ] {
        engine.write(&ship).unwrap();
        engine.step(257 * 8 + 10).unwrap();
        let moved = ship.rect().shifted(Point { x: 0, y: 10 });
        assert_eq!(engine.read(moved).unwrap(), ship.clone().moved_to(moved.corner()));
    }
}

#[test]
fn every_shader_validates_and_translates() {
    use naga::back::{hlsl, msl, spv};
    let mut sources = vec![crate::bench::baseline_source()];
    sources.extend(crate::balls::sources());
    for world in [
        testing::world("1000", "B3/S23"),
        World { edges: Edges::Dead, ..testing::world("1024", "B2-a/S12/C5") },
    ] {
        let shapes = Shape::all(true).chain(Shape::all(false));
        sources.extend(shapes.map(|shape| shape.source(world, super::gpu::STEP)));
        sources.extend(super::gpu::other_sources(world));
        sources.extend(crate::render::sources(world));
    }
    for source in sources {
        let text = source.text();
        let module = naga::front::wgsl::parse_str(text)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)));
        let mut validator = naga::valid::Validator::new(
            naga::valid::ValidationFlags::all(),
            naga::valid::Capabilities::SUBGROUP,
        );
        let info = validator
            .validate(&module)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)));

        let spirv = spv::Options { lang_version: (1, 3), ..Default::default() };
        assert!(!spv::write_vec(&module, &info, &spirv, None).unwrap().is_empty());
        let metal = msl::Options { lang_version: (2, 2), ..Default::default() };
        let (_, metal) = msl::write_string(&module, &info, &metal, &Default::default()).unwrap();
        assert!(metal.entry_point_names.iter().all(Result::is_ok));
        let direct = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
        let direct = hlsl::Writer::new(&mut String::new(), &direct, &Default::default())
            .write(&module, &info, None)
            .unwrap();
        assert!(direct.entry_point_names.iter().all(Result::is_ok));
    }
}

proptest! {
    #![proptest_config(testing::cases(24))]

    #[test]
    fn blocks_are_counted_as_a_cell_at_a_time_would_be(
        world in world(prop_oneof![mostly_conway(), any_rule()]),
        sides in prop::collection::vec(prop_oneof![(0..10u32).prop_map(|level| 1 << level), 1..200u32], 6),
        (before, above) in (0..3i64, -40..40i64),
    ) {
        let mut engines: [Box<dyn Engine>; 2] = [
            Box::new(CpuEngine::new(world).unwrap()),
            Box::new(whole(world)),
        ];
        let (mut witness, grid) = (Reference::new(world), world.size.rect());
        witness.sow(&testing::soup(world, 1)).unwrap();
        witness.step(2).unwrap();
        let cells = witness.read(grid).unwrap();
        for engine in &mut engines {
            engine.write(&cells).unwrap();
            prop_assert_eq!(engine.population().unwrap(), cells.occupied().count() as u64);
            for &side in &sides {
                let corner = Point { x: (1 - before) * i64::from(side), y: above };
                let blocks = Blocks::over(grid.shifted(corner), side);
                let mut expected = vec![0; blocks.count()];
                for at in cells.alive().filter(|&at| blocks.rect().contains(at)) {
                    let [column, row] = blocks.place_of(at);
                    expected[(row * blocks.across + column) as usize] += 1;
                }
                prop_assert!(engine.count_blocks(blocks).unwrap() == expected, "{blocks:?}");
            }
        }
    }
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn slabs_match_the_reference_however_thin_and_uneven(
        world in world(prop_oneof![mostly_conway(), any_rule()]),
        slabs in prop_oneof![2..9u32, 2..140u32],
        on_gpu in prop::bool::weighted(0.2),
        seed: u64,
        steps in steps(),
    ) {
        let backend = if on_gpu { Backend::default().on(&testing::gpu()) } else { Backend::default() };
        let slabs = slabs.min(world.size.height()).min(if on_gpu { 4 } else { slabs });
        let (mut engine, mut reference) = (backend.with_slabs(Some(slabs)).engine(world).unwrap(), Reference::new(world));
        prop_assert_eq!(engine.slabs().len(), slabs as usize);
        check_soup(&mut *engine, &mut reference, seed, &steps);
        assert_same_turnover(&mut *engine, &mut reference);
        let blocks = Blocks::over(world.size.rect(), 8);
        prop_assert_eq!(engine.count_blocks(blocks).unwrap(), reference.count_blocks(blocks).unwrap());
    }
}

#[test]
fn slabs_show_the_earlier_generation_until_a_pass_is_committed() {
    let (gpu, world) = (testing::gpu(), testing::world("333x301", "345/2/4"));
    // Folded textures, and a second device, take the other ways of copying ghost rows.
    type Make<'a> = &'a dyn Fn(usize, World, Part) -> crate::Result<Box<dyn SlabEngine>>;
    let on_cpu: Make = &|_, world, part| Ok(Box::new(CpuEngine::slab(world, part)?));
    let on_gpu: Make = &|_, world, part| {
        let plan =
            Plan { texture_side: 64, ..Plan::new(&gpu, world.size, shape("d4-t1-r2-l8-halo")) };
        Ok(Box::new(GpuEngine::slab(&gpu, world, plan, part)?))
    };
    for make in [on_cpu, on_gpu] {
        let (mut slabs, mut reference) =
            (Slabs::new(world, Share::WHOLE, [4, 2], make).unwrap(), Reference::new(world));
        check_soup(&mut slabs, &mut reference, 1, &[5]);
        let edit = pattern_cells("lwss", world, [100, 70]);
        for is_abandoned in [true, false] {
            slabs.act(Action::Exchange(4)).unwrap();
            while !slabs.act(Action::WorkOnPass(4)).unwrap() {}
            assert_same(&mut slabs, &mut reference, "before a commit");
            if is_abandoned {
                slabs.write(&edit).and(reference.write(&edit)).unwrap();
            }
        }
        slabs.act(Action::CommitPass).and(reference.step(4)).unwrap();
        assert_same(&mut slabs, &mut reference, "after a commit");
    }
}
