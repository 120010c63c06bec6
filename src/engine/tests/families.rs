//! Tables, History, Super and Investigator rules, range rules and twisted edges on every engine,
//! against the reference.

use super::*;
use crate::grid::{Axis, Twist};
use crate::rule::RuleFinder;

pub fn many_state_rule() -> impl Strategy<Value = Rule> {
    let named = [
        "WireWorld",
        "LangtonsAnt",
        "Cyclic",
        "Sandpile",
        "LifeHistory",
        "B36/S23Super",
        "B2/S34HHistory",
        "B13/S012VSuper",
    ];
    prop_oneof![
        2 => any::<u64>().prop_map(testing::table_rule),
        1 => select(named.to_vec()).prop_map(|name| RuleFinder::stored(name, None).unwrap()),
    ]
}

/// A random rule of up to this range. The letters are the neighbourhoods that it may have.
pub fn range_rule(most_range: u32) -> impl Strategy<Value = Rule> {
    any::<u64>().prop_map(move |seed| {
        testing::random_range_rule(seed, "MMMNC2BD+X*#HA3G@WV", most_range).parse().unwrap()
    })
}

fn twisted_world() -> impl Strategy<Value = GridSpec> {
    let edges = select(vec![Edges::ShiftedTorus, Edges::Klein, Edges::CrossSurface, Edges::Sphere]);
    let twist = (select(vec![Axis::Width, Axis::Height]), -9..9i64);
    (size(), edges, twist, prop_oneof![mostly_conway(), any_rule(), many_state_rule()]).prop_map(
        |(size, edges, (along, shift), rule)| {
            let size = if edges == Edges::Sphere {
                Size::new(size.height(), size.height()).unwrap()
            } else {
                size
            };
            GridSpec { size, edges, twist: Twist { along, shift }, rule }
        },
    )
}

/// A grid under a rule of many states, or under a range rule, or with twisted edges.
pub fn any_world() -> impl Strategy<Value = GridSpec> {
    let ranged = grid_under(range_rule(40)).prop_map(|world| {
        let [width, height] =
            [world.size.width(), world.size.height()].map(|side| side.max(2 * world.rule.range()));
        GridSpec { size: Size::new(width, height).unwrap(), ..world }
    });
    prop_oneof![grid_under(many_state_rule()), ranged, twisted_world()]
}

/// Cells in any of the rule's states, most of them in its first few.
pub fn scattered(rect: Rect, rule: Rule, seed: u64) -> Cells {
    /// Each cell draws one of these, and is then in a random state from 1 up to that, or dead for
    /// 0.
    const HIGHEST_STATES: [u16; 10] = [0, 0, 0, 1, 1, 1, 3, 3, 255, 255];

    let mut cells = Cells::new(rect, rule.layers());
    let mut random = fastrand::Rng::with_seed(seed);
    for at in rect.points() {
        let highest = HIGHEST_STATES[random.usize(..10)].min(rule.states() - 1) as u8;
        cells.set(at, Cell::from_state(random.u8(highest.min(1)..=highest)));
    }
    cells
}

/// Compares an engine with the reference after each of `steps`. An odd seed fills only a corner of
/// the grid, so that the rest can be skipped.
fn check(engine: &mut dyn Engine, seed: u64, steps: &[u64]) {
    let world = grid_of(engine);
    let grid = world.size.rect();
    let mut reference = Reference::new(world);
    let filled = if seed % 2 == 1 {
        Rect::new(grid.corner(), grid.width.min(90), grid.height.min(40))
    } else {
        grid
    };
    let cells = scattered(filled, world.rule, seed);
    engine.write(&cells).and(reference.write(&cells)).unwrap();
    for &generations in steps {
        engine.step(generations).and(reference.step(generations)).unwrap();
        assert_same(engine, &mut reference, &format!("after a step of {generations}"));
    }
    let blocks = Blocks::over(grid, 8);
    assert_eq!(
        engine.count_blocks(blocks).unwrap(),
        reference.count_blocks(blocks).unwrap(),
        "{world:?}"
    );
}

fn few_steps() -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(prop_oneof![1..3u64, 1..15u64], 1..3)
}

proptest! {
    #![proptest_config(cases(120))]

    #[test]
    fn the_cpu_engine_matches(
        world in any_world(),
        tile_rows in 32..100u32,
        level in select(Vec::from_iter(cpu::levels())),
        seed: u64,
        steps in few_steps(),
    ) {
        check(&mut CpuEngine::shaped(world, tile_rows, level), seed, &steps);
    }
}

proptest! {
    #![proptest_config(cases(45))]

    #[test]
    fn the_shader_matches_on_vulkan(world in any_world(), seed: u64, steps in few_steps()) {
        check(&mut with_small_limits(&testing::gpu(), world, shape("d4-t1-r1-l8-halo")), seed, &steps);
    }

    #[test]
    fn slabs_match(
        world in any_world(),
        slabs in 2..5u32,
        on_gpu in prop::bool::weighted(0.25),
        seed: u64,
        steps in few_steps(),
    ) {
        let backend = dense_backend(on_gpu);
        let slabs = slabs.min(world.size.height() / world.rule.range());
        check(&mut *backend.with_slabs(Some(slabs)).engine(world.into()).unwrap(), seed, &steps);
    }
}

proptest! {
    #![proptest_config(cases(9))]

    #[test]
    fn the_shader_matches_on_opengl(world in any_world(), seed: u64, steps in few_steps()) {
        let gl = testing::gl();
        check(&mut with_small_limits(&gl, world, shape("d4-t1-r1-l8-halo")), seed, &steps);
    }
}

/// Every way to join the sides of a grid, but for a torus's. Only a square can be a sphere.
fn all_twisted_grids(size: Size, rule: Rule) -> Vec<GridSpec> {
    let square = Size::new(size.height(), size.height()).unwrap();
    let mut grids = vec![
        GridSpec::new(size, Edges::CrossSurface, rule),
        GridSpec::new(square, Edges::Sphere, rule),
    ];
    for along in [Axis::Width, Axis::Height] {
        for (edges, shift) in [(Edges::Klein, 0), (Edges::Klein, 1), (Edges::ShiftedTorus, -37)] {
            grids.push(GridSpec { size, edges, twist: Twist { along, shift }, rule });
        }
    }
    grids
}

/// A border that is many cells deep holds only if the rule is the same every way round, which the
/// hexagonal one is not.
#[test]
fn long_passes_match_across_every_twisted_edge() {
    for (size, rule) in
        [("2050x70", "B3/S23"), ("256x134", "B36/S23"), ("31x30", "345/2/4"), ("66x66", "B245/S3H")]
    {
        for world in all_twisted_grids(size.parse().unwrap(), rule.parse().unwrap()) {
            check(&mut CpuEngine::shaped(world, 40, cpu::levels()[0]), 2, &[64]);
            let in_slabs = SlabBackend::cpu().with_slabs(Some(2));
            check(&mut *in_slabs.engine(world.into()).unwrap(), 2, &[34]);
        }
    }
}

#[test]
fn the_shader_s_long_passes_match_across_every_twisted_edge() {
    for (size, kernel) in
        [("300x134", "d20-t1-r2-l8-shuffle"), ("256x30", "d6-t2-r2-l8-halo-warmup-prefetch")]
    {
        for world in all_twisted_grids(size.parse().unwrap(), Rule::default()) {
            let shape = shape(kernel);
            check(
                &mut with_small_limits(&testing::gpu(), world, shape),
                2,
                &[2 * u64::from(shape.depth)],
            );
        }
    }
}

/// Past a range of 128 the shader steps every tile, and past 127 the cpu engine's totals are 32
/// bits.
#[test]
fn the_longest_ranges_match() {
    for (size, edges, rule) in [
        ("1100x1000", Edges::Torus, "R500,C0,M1,S1..445000,B1..444000,NM"),
        ("2100x300", Edges::Dead, "R140,C3,M0,S9000..27000,B20..26000,NC"),
    ] {
        let world = GridSpec { edges, ..testing::world(size, rule) };
        check(&mut CpuEngine::new(world).unwrap(), 1, &[2]);
        check(&mut with_usual_limits(world), 1, &[2]);
    }
}

#[test]
fn investigator_rules_match() {
    for rule in
        ["LifeInvestigator", "B2-a/S12Investigator", "B2/S34HInvestigator", "B1/S12VInvestigator"]
    {
        let world = testing::world("200x100", rule);
        check(&mut CpuEngine::new(world).unwrap(), 2, &[1, 4]);
        check(&mut with_usual_limits(world), 2, &[1, 4]);
    }
}

/// A rule table that is too large to expand, so that its rows are searched at each cell. What makes
/// it large is that each line pairs two cells which are far apart in the order of a decision tree.
pub fn searched_table_rule() -> Rule {
    let all = Vec::from_iter((0..200).map(|state| state.to_string())).join(",");
    let mut text =
        String::from("@RULE Wide\n@TABLE\nn_states:200\nneighborhood:Moore\nsymmetries:none\n");
    text.extend("abcdefgh".chars().map(|name| format!("var {name}={{{all}}}\n")));
    text += "a,b,c,d,e,b,f,g,h,b\na,b,c,d,e,f,c,g,h,c\na,b,c,d,e,f,g,d,h,d\na,b,c,d,e,f,g,h,e,e\n";
    let rule = RuleFinder::stored("Wide", Some(text)).unwrap();
    assert!(matches!(
        rule.state_rule().unwrap().lookup.form,
        crate::rule::lookup::Form::Rows { .. }
    ));
    rule
}

#[test]
fn a_table_that_is_searched_matches() {
    let rule = searched_table_rule();
    let world = GridSpec { rule, ..testing::world("150x20", "Life") };
    check(&mut CpuEngine::new(world).unwrap(), 2, &[3]);
    check(&mut with_usual_limits(world), 2, &[3]);
}
