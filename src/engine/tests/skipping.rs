//! Skipping what is empty or settled changes no cell.

use std::time::Duration;

use super::*;

/// Something that happens to a mostly quiet world.
#[derive(Clone, Debug)]
enum Event {
    /// The world steps this many generations.
    Step(u64),
    /// The world works towards this many generations for the shortest time slice, which may stop in
    /// the middle of a pass.
    Slice(u64),
    /// A built-in pattern is put down at this column and row, which are near a corner of a tile or
    /// of the world.
    Drop(&'static str, [u32; 2]),
    /// A snapshot is taken, the engine steps on, and the snapshot is restored.
    Rewind(u64),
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
        1 => select(vec![1, 30, 133]).prop_map(Event::Rewind),
        3 => (select(vec!["glider", "lwss", "block", "blinker", "pulsar", "pi-heptomino"]), place).prop_map(|(name, at)| Event::Drop(name, at)),
    ]
}

/// Takes each engine through the events, and compares it with the reference after each.
fn check_events(engines: Vec<Box<dyn Engine>>, events: &[Event]) {
    for mut engine in engines {
        let engine = &mut *engine;
        let world = grid_of(engine);
        let mut reference = Reference::new(world);
        for event in events {
            match *event {
                Event::Step(generations) => {
                    engine.step(generations).and(reference.step(generations))
                }
                Event::Slice(generations) => {
                    reference.step(engine.advance(generations, Duration::ZERO).unwrap())
                }
                Event::Rewind(generations) => {
                    let snapshot = engine.snapshot().unwrap();
                    engine.step(generations).and(engine.restore(&snapshot))
                }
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
        let world = GridSpec { edges, ..testing::world(size, rule) };
        let gpu = testing::gpu();
        check_events(vec![
            Box::new(with_small_limits(&gpu, world, shape("d6-t1-r2-l4-halo"))),
            Box::new(with_small_limits(&gpu, world, shape("d6-t1-r2-l8-shuffle-h64"))),
            Box::new(CpuEngine::shaped(world, 32, cpu::levels()[0])),
            Box::new(CpuEngine::shaped(world, 200, cpu::levels()[0])),
            SlabBackend::cpu().with_slabs(Some(2)).engine(world.into()).unwrap(),
            SlabBackend::gpus(vec![gpu.clone()]).with_slabs(Some(2)).engine(world.into()).unwrap(),
        ], &events);
    }
}

/// A soup that has mostly settled, with some of it still busy.
fn ash(world: GridSpec, seed: u64) -> Cells {
    let mut engine = CpuEngine::new(world).unwrap();
    engine.stop_skipping();
    engine.fill_random(&testing::soup(world, seed)).unwrap();
    engine.step(5000).unwrap();
    engine.read(world.size.rect()).unwrap()
}

proptest! {
    #![proptest_config(cases(6))]

    /// The checker is the CPU engine with no skipping, which other tests compare with the
    /// reference.
    #[test]
    fn ash_is_exact_through_edits_and_odd_steps(
        size in select(vec!["4096x700", "4003x517", "2000x1100"]),
        edges in select(vec![Edges::Torus, Edges::Dead]),
        seed: u64,
        // Each round is some generations, and perhaps a place for an edit after them.
        rounds in prop::collection::vec(
            (prop_oneof![1..70u64, 100..1500u64], prop::option::of([0..4000u32, 0..1100u32])),
            8,
        ),
    ) {
        let gpu = testing::gpu();
        let world = GridSpec { edges, ..testing::world(size, "B3/S23") };
        let mut checker = CpuEngine::new(world).unwrap();
        checker.stop_skipping();
        let mut engines: [Box<dyn Engine>; 4] = [
            Box::new(CpuEngine::new(world).unwrap()),
            Box::new(with_usual_limits(world)),
            SlabBackend::cpu().with_slabs(Some(3)).engine(world.into()).unwrap(),
            Box::new(GpuEngine::planned(&gpu, world, Plan::new(&gpu, world.size, shape("d4-t1-r2-l8-shuffle"))).unwrap()),
        ];
        // The first edit writes the ash.
        let mut edit = Some(ash(world, seed));
        for (generations, place) in rounds {
            let edit_and_step = |engine: &mut dyn Engine| {
                edit.iter().try_for_each(|cells| engine.write(cells)).unwrap();
                engine.step(generations).unwrap();
            };
            edit_and_step(&mut checker);
            for engine in &mut engines {
                edit_and_step(&mut **engine);
                assert_same(&mut **engine, &mut checker, "in ash");
            }
            edit = place.map(|place| pattern_cells("r-pentomino", world, place));
        }
    }
}

#[test]
fn a_world_of_pulsars_comes_to_rest_and_an_edit_wakes_it() {
    let world = testing::world("3000x400", "B3/S23");
    let engines: [Box<dyn Engine>; 2] =
        [Box::new(CpuEngine::new(world).unwrap()), Box::new(with_usual_limits(world))];
    for mut engine in engines {
        let mut reference = Reference::new(world);
        let [pulsar, glider] = [("pulsar", [1977, 120]), ("glider", [100, 100])]
            .map(|(name, at)| pattern_cells(name, world, at));
        engine.write(&pulsar).and(reference.write(&pulsar)).unwrap();
        // Only an engine that knows the world is at rest can advance this far in one time slice.
        let slices: Vec<_> = (0..8).map(|_| engine.advance(1 << 30, TIME_SLICE).unwrap()).collect();
        assert!(slices[7] > 10_000, "{slices:?}");
        // A pulsar's period is 3.
        reference.step(slices.iter().sum::<u64>() % 3).unwrap();

        engine.write(&glider).and(reference.write(&glider)).unwrap();
        engine.step(61).and(reference.step(61)).unwrap();
        assert_same(&mut *engine, &mut reference, "after resting");
    }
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
        &mut with_small_limits(&testing::gpu(), world, shape("d4-t1-r2-l8-halo"))
            as &mut dyn Engine,
        &mut CpuEngine::shaped(world, 32, cpu::levels()[0]),
    ] {
        engine.write(&ship).unwrap();
        engine.step(257 * 8 + 10).unwrap();
        let moved = ship.rect().shifted(Point { x: 0, y: 10 });
        assert_eq!(engine.read(moved).unwrap(), ship.clone().moved_to(moved.corner()));
    }
}

#[test]
fn a_snapshot_of_far_apart_cells_has_only_what_is_near_them() {
    let gpu = testing::gpu();
    let world = testing::world("9000x2000", "B3/S23");
    let mut checker = CpuEngine::new(world).unwrap();
    checker.stop_skipping();
    let gliders = [[0, 0], [4000, 990], [8985, 1985]].map(|at| pattern_cells("glider", world, at));
    gliders.iter().try_for_each(|glider| checker.write(glider)).and(checker.step(50)).unwrap();
    for backend in [SlabBackend::cpu(), SlabBackend::gpus(vec![gpu])] {
        for slabs in [1, 2] {
            let mut engine = backend.clone().with_slabs(Some(slabs)).engine(world.into()).unwrap();
            gliders
                .iter()
                .try_for_each(|glider| engine.write(glider))
                .and(engine.step(50))
                .unwrap();
            let snapshot = engine.snapshot().unwrap();
            let whole_world_bytes = world.size.area() / 8;
            assert!(snapshot.bytes() < whole_world_bytes / 8, "{}", snapshot.bytes());
            assert!(snapshot.matches(&mut checker).unwrap());
            engine.step(4).unwrap();
            assert!(!snapshot.matches(&mut *engine).unwrap());
            engine.clear().and(engine.step(1)).unwrap();
            assert_eq!(engine.population().unwrap(), 0);
            engine.restore(&snapshot).unwrap();
            assert_same(&mut *engine, &mut checker, "when restored");
        }
    }
}
