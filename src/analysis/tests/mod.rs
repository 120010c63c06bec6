//! Objects, censuses and fates, against published figures and the reference stepper.

mod escape;
mod growing;
mod separation;

use proptest::prelude::*;

use super::names::NAMES;
use super::*;
use crate::engine::cpu::{CpuEngine, levels};
use crate::engine::plane::{LeafStepper, SmallPlane};
use crate::engine::reference::Reference;
use crate::engine::{CellReader, Engine, EngineExt, GridSpec};
use crate::grid::{Point, Rect};
use crate::pattern::SoupKind;
use crate::rule::Rule;
use crate::simulation::Setup;
use crate::{Count, testing};

const BUDGET: RunBudget =
    RunBudget { generations: 4096, population: 2000, work: 1 << 14, ends_linear_growth: true };

fn sparse(name: &str) -> SparsePattern {
    Setup::new().pattern(name).sparse_pattern().unwrap().pattern
}

fn soup(rule: Rule, id: u64) -> SparsePattern {
    SparsePattern::empty(rule, &Count::ZERO)
        .unwrap()
        .with_live(SoupKind::default().soup(&id.to_string(), rule))
}

fn counts(objects: &[ObjectCount]) -> Vec<(&str, u64)> {
    objects.iter().map(|object| (object.name.unwrap_or(&object.apgcode), object.count)).collect()
}

/// The census of a torus that has these patterns, with their corners at these places.
fn census_of<'a>(
    rule: Rule,
    patterns: impl IntoIterator<Item = (&'a SparsePattern, Point)>,
) -> Census {
    let mut engine =
        CpuEngine::new(GridSpec { rule, ..testing::world("900x300", "Life") }).unwrap();
    for (pattern, corner) in patterns {
        engine.write_around(&pattern.cells(pattern.bounds().unwrap()).moved_to(corner)).unwrap();
    }
    Census::of(&mut engine, &Count::ZERO, 0).unwrap()
}

fn census_alone(pattern: &SparsePattern) -> Census {
    census_of(pattern.rule, [(pattern, Point::default())])
}

proptest! {
    #![proptest_config(testing::cases(60))]

    #[test]
    fn a_small_plane_steps_as_the_reference_does(rule in testing::any_rule(), id: u64, x in -40..40i64, y in -40..40i64) {
        prop_assume!(rule.has_census());
        let start = soup(rule, id).shifted(Point { x, y });
        let mut reference = Reference::new(GridSpec { rule, ..testing::world("180", "Life") });
        let grid = reference.world().space.rect();
        let mut cells = start.cells(grid);
        if start.is_full {
            cells.complement();
        }
        reference.write(&cells).unwrap();
        reference.step(4 * SmallPlane::PASS).unwrap();
        let expected = SparsePattern::of_rect(&mut reference, grid, &32.into()).unwrap();
        for level in levels() {
            let mut plane = SmallPlane::new(LeafStepper::on(rule, level));
            start.load_into(&mut plane);
            (0..4).for_each(|_| plane.pass());
            prop_assert_eq!(plane.population(), expected.population() as u64);
            prop_assert_eq!(&start.with_cells_of(&plane), &expected);
        }
    }
}

/// The soups leave still lifes and blinkers on the tiles' edges, and later activity runs into those.
#[test]
fn a_small_plane_steps_soups_among_ash_as_the_sparse_engine_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for rule in ["B3/S23", "B36/S23", "B3/S2-i34q"].repeat(3) {
        let rule: Rule = rule.parse().unwrap();
        let places = Rect::centred(4, 4).points().map(|at| Point { x: 45 * at.x, y: 41 * at.y });
        let soups = places.map(|at| soup(rule, random.u64(..)).shifted(at));
        let start = soups.reduce(|all, soup| all.union(&soup)).unwrap();
        let expected = start.after(100 * SmallPlane::PASS);
        for level in levels() {
            let mut plane = SmallPlane::new(LeafStepper::on(rule, level));
            start.load_into(&mut plane);
            (0..100).for_each(|_| plane.pass());
            assert!(start.with_cells_of(&plane) == expected, "{rule} on {level:?}");
        }
    }
}

/// Gliders are taken out of the tiles, and put back when they come near ash or one another.
#[test]
fn a_small_plane_steps_lone_ships_as_the_sparse_engine_does() {
    let mut random = fastrand::Rng::with_seed(1);
    let glider = sparse("glider");
    let mut plane = SmallPlane::new(LeafStepper::new(glider.rule));
    for _ in 0..30 {
        let places = Rect::centred(6, 6)
            .points()
            .map(|at| Point { x: 50 * at.x + random.i64(0..40), y: 50 * at.y + random.i64(0..40) });
        let gliders = (0..).zip(places).map(|(way, at)| glider.turned(way * 3 % 7).shifted(at));
        let start = glider.with_unsorted(gliders.flat_map(|glider| glider.sorted_cells().to_vec()));
        start.load_into(&mut plane);
        (0..150).for_each(|_| plane.pass());
        let expected = start.after(150 * SmallPlane::PASS);
        assert_eq!(
            (plane.population() as usize, start.with_cells_of(&plane)),
            (expected.population(), expected)
        );
    }
}

/// The sparse engine steps each soup far past its end, where it must be its objects and nothing
/// else.
#[test]
fn a_soup_that_is_said_to_have_settled_stays_just_its_objects() {
    for rule in [
        "B3/S23",
        "B36/S245",
        "B3/S2-i34q",
        "B2/S34H",
        "345/3/6",
        "23/3/3",
        "B013468/S02",
        "B0123478/S34678",
    ] {
        let rule = rule.parse().unwrap();
        let mut runner = SettleRunner::new(rule);
        let mut settled = 0;
        for start in (0..25).map(|id| soup(rule, id)) {
            let RunEnd::Settles(objects) = runner.run(&start, BUDGET) else { continue };
            let later =
                objects.iter().map(|object| object.cycle().first().after(600).shifted(object.at));
            let mut cells = Vec::from_iter(later.flat_map(|object| object.sorted_cells().to_vec()));
            cells.sort_unstable();
            assert_eq!(start.after(runner.generation() + 600).sorted_cells(), cells, "{rule}");
            for shape in objects.iter().map(|object| &object.shape) {
                assert_eq!(
                    Cycle::of_apgcode(rule, &shape.apgcode).unwrap().apgcode().unwrap(),
                    shape.apgcode
                );
            }
            settled += 1;
        }
        assert!(settled >= 5, "{rule}: {settled}");
    }
}

#[test]
fn every_named_object_is_counted_once_in_each_phase_and_over_every_seam() {
    for (apgcode, name) in NAMES {
        let phases =
            Vec::from_iter(identify(&sparse(apgcode), 100).unwrap().cycle().expect(name).phases());
        let corners = [448, 60, 0, -100].map(|x| Point { x, y: 148 });
        let census = census_of(Rule::default(), phases.iter().cycle().zip(corners));
        assert_eq!((counts(&census.objects), census.other_cells), (vec![(name, 4)], 0));
    }
}

#[test]
fn objects_that_lie_close_but_leave_each_other_alone_are_apart() {
    // A bi-block, and a traffic light.
    for (together, name, count) in [("xs8_rr", "block", 2), ("xp2_s01110szw222", "blinker", 4)] {
        let census = census_alone(&sparse(together));
        assert_eq!((counts(&census.objects), census.other_cells), (vec![(name, count)], 0));
    }
}

#[test]
fn a_slow_oscillator_is_one_object_in_every_phase_and_what_is_yet_to_form_is_none() {
    let bees = identify(&sparse("twin-bees-shuttle"), 100).unwrap();
    let cycle = bees.cycle().unwrap();
    let apgcode = cycle.apgcode().unwrap();
    for census in cycle.phases().map(|phase| census_alone(&phase)) {
        assert_eq!((counts(&census.objects), census.other_cells), (vec![(&*apgcode, 1)], 0));
    }
    let pre_block = census_alone(&sparse("xs3_31"));
    assert_eq!((pre_block.objects.len(), pre_block.other_cells), (0, 3));
}

#[test]
fn tlifes_common_p160_is_found_in_soups_and_counted_in_every_phase() {
    let rule = "B3/S2-i34q".parse().unwrap();
    let mut runner = SettleRunner::new(rule);
    let found = (0..2000).find_map(|id| match runner.run(&soup(rule, id), BUDGET) {
        RunEnd::Settles(objects) => objects.into_iter().find(|object| object.cycle().period == 160),
        _ => None,
    });
    let shape = found.unwrap().shape;
    for census in shape.cycle.phases().step_by(7).map(|phase| census_alone(&phase)) {
        assert_eq!((counts(&census.objects), census.other_cells), (vec![(&*shape.apgcode, 1)], 0));
    }
}

fn fate_of(pattern: &SparsePattern) -> Fate {
    Fate::of(pattern, &identify(pattern, 10).unwrap(), 0, &Default::default()).unwrap()
}

fn fate(name: &str) -> Fate {
    fate_of(&sparse(name))
}

/// The figures are LifeWiki's.
#[test]
fn methuselahs_end_when_and_as_they_are_known_to() {
    for (name, lifespan, population, gliders) in
        [("r-pentomino", 1103, 116, 6), ("acorn", 5206, 633, 13)]
    {
        let fate = fate(name);
        assert_eq!(
            (fate.lifespan, fate.final_population, fate.proved),
            (Some(lifespan), Some(population), true)
        );
        assert_eq!(counts(&fate.emits), [("glider", gliders)]);
    }
    let leaves =
        [("block", 8), ("blinker", 4), ("beehive", 4), ("boat", 1), ("ship", 1), ("loaf", 1)];
    assert_eq!(counts(&fate("r-pentomino").leaves), leaves);
    assert_eq!((fate("diehard").lifespan, fate("diehard").final_population), (Some(130), Some(0)));
}

#[test]
fn a_glider_on_its_way_to_a_far_block_has_not_settled() {
    let glider = sparse("glider");
    let travel = identify(&glider, 4).unwrap().cycle().unwrap().travel;
    let far = sparse("block").shifted(Point { x: 500 * travel.x, y: 500 * travel.y });
    assert!(fate_of(&glider.union(&far)).lifespan.unwrap() > 1980);
}

/// The figures are LifeWiki's.
#[test]
fn an_objects_statistics_are_the_published_ones() {
    let of = |name| Statistics::of(identify(&sparse(name), 100).unwrap().cycle().unwrap());
    let (glider, pulsar, pentadecathlon) = (of("glider"), of("pulsar"), of("pentadecathlon"));
    assert_eq!(
        (glider.bounding_box, glider.heat, glider.modulus),
        (Some([3, 3]), Some(4.0), Some(2))
    );
    assert_eq!([glider.min_rule.unwrap(), glider.max_rule.unwrap()], ["B3/S23", "B3678/S0235678"]);
    assert_eq!((pulsar.bounding_box, pulsar.population_range), (Some([15, 15]), Some([48, 72])));
    assert_eq!(
        format!("{:.1} {:.2}", pulsar.heat.unwrap(), pulsar.volatility.unwrap()),
        "42.7 0.73"
    );
    assert_eq!((pentadecathlon.heat, pentadecathlon.volatility), (Some(22.4), Some(1.0)));
}

#[test]
fn a_ship_works_in_just_the_rules_between_its_least_and_its_greatest() {
    let ship = sparse("lwss");
    let around = Rect::centred(99, 99);
    let statistics = Statistics::of(identify(&ship, 4).unwrap().cycle().unwrap());
    let [least, most] = [statistics.min_isotropic_rule, statistics.max_isotropic_rule]
        .map(|rule| rule.unwrap().parse::<Rule>().unwrap());
    for rule in Rule::default().neighbouring_rules(crate::rule::Family::Letters) {
        let under_it = SparsePattern::empty(rule, &Count::ZERO)
            .unwrap()
            .with_sorted(ship.sorted_cells().to_vec());
        let works = (1..=4).all(|generations| {
            under_it.after(generations).cells(around) == ship.after(generations).cells(around)
        });
        let is_between = |configuration| {
            (least.lives(configuration)..=most.lives(configuration))
                .contains(&rule.lives(configuration))
        };
        assert_eq!(works, (0..512).all(is_between), "{rule}");
    }
}

#[test]
fn a_hexagonal_object_has_one_code_and_one_mod_in_every_orientation() {
    let empty = SparsePattern::empty("B2/S34H".parse().unwrap(), &Count::ZERO).unwrap();
    for neighbour in [Point { x: 1, y: 0 }, Point { x: 0, y: 1 }, Point { x: 1, y: 1 }] {
        let found = Identification::of(
            &empty.with_live(vec![Point::default(), neighbour]),
            2,
            &Default::default(),
        )
        .unwrap();
        assert_eq!((found.apgcode.as_deref(), found.statistics.modulus), (Some("xp2_3"), Some(2)));
    }
}
