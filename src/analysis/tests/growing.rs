//! Guns and puffers, alone and among other things.

use super::{BUDGET, counts, fate, fate_of, sparse};
use crate::analysis::object_counts::ObjectCounts;
use crate::analysis::{Fate, FateKind, RunBudget, RunEnd, SettleRunner, SparsePattern, identify};
use crate::grid::{Point, Rect};
use crate::simulation::Setup;

/// Mike Playle's reflector, turned to meet the Simkin gun's gliders.
const SNARK_AND_SIMKIN_GUN: &str = "29bo$26bobobo$24b3obo2bo$23bo4bo3bo$23bo2b2ob4o$22b2obobobo3b2o$\
    23bobobobo2bo2bo$23bobob2o4b2o$24bo2$37b2o$28b2o7bo$28b2o5bobo$9bo25b2o$9b3o$12bo$11b2o3$2ob2o$\
    2obo21b2o$3bo22bo$3b3o4b2o11b3o22b2o$b2o3bo3b2o11bo22bo2bo$o2b4o21b2o14b5o$2obo15b2o8bo13bo$\
    bo2b3o12bobo7bobo12b3o$bo5bo13bo8b2o15bo$2b5o14b2o21b4o$4bo22bo11b2o3bo3b2o$25b3o11b2o4b3o2bo$\
    24bo22bob2o$24b2o21bo$46b2o3$38b2o$38bo$39b3o$14b2o25bo$13bobo5b2o$13bo7b2o$12b2o2$26bo$\
    22b2obobo$21bobobobo$18bo2bobobobob2o$18b4ob2o2bo2bo$22bo4b2o$20bobo$20b2o707$735b2o5b2o$\
    735b2o5b2o2$739b2o$739b2o5$757b2ob2o$756bo5bo$756bo6bo2b2o$756b3o3bo3b2o$761bo4$755b2o$755bo$\
    756b3o$758bo!";

/// Paul Callahan's ten cells, which become a block-laying switch engine.
const TEN_CELLS: &str = "6bo$4bob2o$4bobo$4bo$2bo$obo!";

fn of_rle(text: &str) -> SparsePattern {
    Setup::new().pattern_text(text).sparse_pattern().unwrap().pattern
}

/// A pattern with a built-in one added, which is moved by (x, y).
fn with(pattern: &SparsePattern, name: &str, x: i64, y: i64) -> SparsePattern {
    pattern.union(&sparse(name).shifted(Point { x, y }))
}

#[test]
fn guns_and_puffers_are_only_observed() {
    let gun = fate("gosper-gun");
    assert_eq!(
        (gun.kind, gun.period, counts(&gun.emits), gun.proved),
        (FateKind::Gun, Some(30), vec![("glider", 1)], false)
    );
    let puffer = fate("puffer-train");
    assert_eq!(
        (puffer.kind, puffer.period, puffer.speed.as_deref()),
        (FateKind::Puffer, Some(140), Some("c/2 orthogonal"))
    );
}

#[test]
fn a_gun_with_a_far_reflector_is_a_gun() {
    let gun = fate_of(&of_rle(SNARK_AND_SIMKIN_GUN));
    assert_eq!(
        (gun.kind, gun.period, counts(&gun.emits)),
        (FateKind::Gun, Some(120), vec![("glider", 1)])
    );
}

#[test]
fn what_takes_no_part_in_a_gun_or_a_puffer_is_not_in_its_period() {
    for (name, period) in [("gosper-gun", 30), ("space-rake", 20)] {
        let with_ash = with(&with(&sparse(name), "figure-eight", -300, 40), "pulsar", -350, 40);
        let fate = fate_of(&with(&with_ash, "copperhead", -400, 40));
        assert_eq!(
            (fate.period, counts(&fate.emits)),
            (Some(period), vec![("glider", 1)]),
            "{name}"
        );
        assert!(fate.leaves.is_empty());
    }
}

#[test]
fn something_far_behind_a_gun_does_not_hide_it() {
    for name in ["block", "lwss"] {
        let gun = fate_of(&with(&sparse("gosper-gun"), name, -100_000, 0));
        assert_eq!((gun.kind, gun.period), (FateKind::Gun, Some(30)), "{name}");
    }
}

/// A pattern under LifeHistory, with one wall. Both must be below and to the right of (-20000,
/// -20000).
fn with_a_wall(pattern: &SparsePattern, wall: Point) -> SparsePattern {
    const CORNER: i64 = -20_000;
    let mut letters = std::collections::BTreeMap::from([((wall.y, wall.x), 'F')]);
    letters.extend(pattern.points().map(|at| ((at.y, at.x), 'A')));
    let mut text = String::from("x = 0, y = 0, rule = LifeHistory\n");
    let mut next = Point { x: 0, y: CORNER };
    for ((y, x), letter) in letters {
        if y > next.y {
            text += &format!("{}$", y - next.y);
            next = Point { x: CORNER, y };
        }
        if x > next.x {
            text += &format!("{}.", x - next.x);
        }
        text.push(letter);
        next.x = x + 1;
    }
    of_rle(&(text + "!"))
}

#[test]
fn a_wall_matters_to_a_gun_only_if_its_gliders_come_to_it() {
    let gun = sparse("gosper-gun");
    let glider = gun.after(3000).points().last().unwrap();
    let fate_with_a_wall_at = |wall: Point| {
        let pattern = with_a_wall(&gun, wall);
        Fate::of(&pattern, &identify(&pattern, 10).unwrap(), 0, &Default::default())
    };
    assert_eq!(fate_with_a_wall_at(Point { x: -10_000, y: 0 }).unwrap().kind, FateKind::Gun);
    assert!(fate_with_a_wall_at(glider).is_err());
}

#[test]
fn a_gun_whose_gliders_will_meet_something_far_away_is_followed_further() {
    let gun = sparse("gosper-gun");
    let glider = gun.after(3000).points().last().unwrap();
    let both = with(&gun, "block", glider.x + 800, glider.y + 800);
    assert!(fate_of(&both).observed.unwrap() > 8000);
}

/// The sparse engine says where an eater works, and from when the whole repeats.
#[test]
fn a_gun_with_a_far_eater_settles_when_its_stream_is_full() {
    let gun = sparse("gosper-gun");
    let early = gun.after(600);
    let glider = early.points().last().unwrap();
    let eaters = (0..8).flat_map(|way| {
        let places = Rect::centred(9, 9).shifted(glider).points();
        places.map(move |at| sparse("eater").turned(way).shifted(at))
    });
    let repeats = |pattern: &SparsePattern| pattern.after(30) == *pattern;
    let eater = eaters.into_iter().find(|eater| repeats(&gun.union(eater).after(900))).unwrap();
    let whole = gun.union(&eater.shifted(Point { x: 20_000, y: 20_000 }));

    let fate = fate_of(&whole);
    assert_eq!((fate.kind, fate.period, fate.proved), (FateKind::Settles, Some(30), true));
    let lifespan = fate.lifespan.unwrap();
    assert!(repeats(&whole.after(lifespan)) && !repeats(&whole.after(lifespan - 1)));
}

/// The figures are LifeWiki's. A `SettleRunner` would find these first, unless they were part of
/// something larger.
#[test]
fn the_search_for_a_period_also_finds_what_dies_or_becomes_objects() {
    for (name, lifespan, population) in [("diehard", 130, 0), ("r-pentomino", 1103, 116)] {
        let fate = Fate::by_recurrence(&sparse(name), 1 << 14, &Default::default()).unwrap();
        assert_eq!((fate.lifespan, fate.final_population), (Some(lifespan), Some(population)));
    }
}

/// Each apgcode, and its count.
type Ash = Vec<(String, u64)>;

/// The codes of what grows in a pattern, and its ash, at each of the first times that they are
/// known.
fn growth_of(start: &SparsePattern) -> Vec<(Vec<String>, Ash)> {
    let budget = RunBudget { generations: 1 << 17, population: 1 << 16, work: 1 << 22, ..BUDGET };
    let mut runner = SettleRunner::new(start.rule);
    let mut end = runner.run(start, budget);
    let mut growths = Vec::new();
    while growths.len() < 2 {
        let RunEnd::GrowsLinearly(trend) = end else { panic!("it does not grow linearly") };
        let growth = runner.growth(start, trend).unwrap();
        let ash = ObjectCounts::of(&growth.ash).into_list().into_iter();
        growths.push((growth.codes, ash.map(|object| (object.apgcode, object.count)).collect()));
        end = runner.resume(start, budget);
    }
    growths
}

/// The codes are Catagolue's.
#[test]
fn a_switch_engine_has_its_code_and_the_same_ash_whenever_it_is_counted() {
    let time_bomb = "bo11b2o$obo4bo6bo$7bo4bo$2bo2bo3bo2bo$2b2o6bo$3bo!";
    for (text, code) in [
        (TEN_CELLS, "yl144_1_16_afb5f3db909e60548f086e22ee3353ac"),
        (time_bomb, "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326"),
    ] {
        let growths = growth_of(&of_rle(text));
        assert_eq!(growths[0].0, [code]);
        assert_eq!(growths[0], growths[1]);
    }
}

#[test]
fn each_thing_that_grows_has_its_own_code_whatever_ash_is_around_it() {
    let alone = growth_of(&sparse("gosper-gun")).remove(0);
    assert!(alone.0[0].starts_with("yl30_1_5_") && alone.1.is_empty(), "{alone:?}");

    let gun_and_beacon = with(&sparse("gosper-gun"), "beacon", -10, -12);
    let two_guns =
        gun_and_beacon.union(&sparse("gosper-gun").turned(3).shifted(Point { x: -60, y: -90 }));
    let (codes, ash) = growth_of(&two_guns).remove(0);
    assert_eq!(codes, [&*alone.0[0], &alone.0[0]]);
    assert_eq!(ash, [("xp2_318c".into(), 1)]);
}

#[test]
fn puffers_side_by_side_are_counted_apart() {
    let puffer = sparse("blinker-puffer");
    let (code, _) = growth_of(&puffer).remove(0);
    let first = puffer.bounds().unwrap();
    // Each is moved across its course, whichever way that is.
    let moves_across = puffer.after(800).bounds().unwrap().width > 300;
    let aside =
        |cells: i64| if moves_across { Point { x: 0, y: cells } } else { Point { x: cells, y: 0 } };
    let side = if moves_across { first.height } else { first.width };
    let (codes, _) = growth_of(&puffer.union(&puffer.clone().shifted(aside(side + 6)))).remove(0);
    assert_eq!(codes, [&*code[0], &code[0]]);
}
