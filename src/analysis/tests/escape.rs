//! The ships that leave a pattern which has not settled.

use super::{BUDGET, soup};
use crate::analysis::escape::leaving_ships;
use crate::analysis::object::REACH;
use crate::analysis::splitter::Splitter;
use crate::analysis::{RunBudget, RunEnd, SettleRunner, SparsePattern};
use crate::engine::reference::Reference;
use crate::engine::{CellReader, Engine, EngineExt, GridSpec};
use crate::grid::{Point, Rect};
use crate::rule::{Rule, with_hasty_circuits};
use crate::simulation::Setup;
use crate::{Count, testing};

/// What the reference stepper makes of a pattern, on a torus of this side.
fn by_reference(pattern: &SparsePattern, generations: u64, side: i64) -> SparsePattern {
    let world = GridSpec { rule: pattern.rule, ..testing::world(&side.to_string(), "Life") };
    let mut reference = Reference::new(world);
    let grid = reference.world().space.rect();
    reference.write(&pattern.cells(grid)).unwrap();
    reference.step(generations).unwrap();
    SparsePattern::of_rect(&mut reference, grid, &Count::ZERO).unwrap()
}

/// The apgcodes of the ships that are leaving these patterns of Life, each with its corner at a place.
fn leaving(parts: &[(&str, i64, i64)]) -> Vec<String> {
    let placed = parts.iter().map(|&(cells, x, y)| {
        let part = Setup::new().pattern_text(cells).sparse_pattern().unwrap().pattern;
        let corner = part.bounds().unwrap().corner();
        part.shifted(Point { x, y }.minus(corner))
    });
    let pattern = placed.reduce(|all, part| all.union(&part)).unwrap();
    let ships = leaving_ships(&pattern, &mut Splitter::new(pattern.rule));
    ships.iter().map(|ship| ship.shape.apgcode.clone()).collect()
}

#[test]
fn a_ship_is_leaving_only_if_it_flies_away_from_all_else() {
    let to_the_south_east = "x = 3, y = 3\nbo$2bo$3o!";
    let r_pentomino = "x = 3, y = 3\nb2o$2o$bo!";
    let chaos = (r_pentomino, 0, 0);
    let block = "x = 2, y = 2\n2o$2o!";
    let glider = (to_the_south_east, 20, 20);
    assert_eq!(leaving(&[chaos, glider]), ["xq4_153"]);
    assert_eq!(leaving(&[chaos, glider, (block, 90, 60)]), ["xq4_153"]);
    assert_eq!(leaving(&[chaos, glider, (to_the_south_east, 40, 40)]), ["xq4_153"; 2]);

    assert!(leaving(&[chaos, (to_the_south_east, -20, -20)]).is_empty());
    assert!(leaving(&[chaos, glider, (block, 60, 60)]).is_empty());
    assert!(leaving(&[chaos, glider, (r_pentomino, 70, 50)]).is_empty());
    assert!(leaving(&[chaos, (block, 20, 20)]).is_empty());
}

#[test]
fn the_reference_finds_each_escaped_ship_alone_in_its_place_and_moves_it() {
    const SOUPS_WITH_SHIPS: usize = 2;
    let budget = RunBudget { generations: 96, population: u64::MAX, ..BUDGET };
    for rule in ["Seeds", "B37/S023", "BriansBrain", "B3-e/S23"] {
        let rule: Rule = rule.parse().unwrap();
        let mut runner = with_hasty_circuits(|| SettleRunner::new(rule));
        let escapes = (0..1000).filter_map(|id| {
            let start = soup(rule, id);
            let is_set_aside = !matches!(runner.run(&start, budget), RunEnd::Settles(_));
            let ships = if is_set_aside { runner.escaped_ships(&start) } else { Vec::new() };
            (!ships.is_empty()).then(|| (start, runner.generation(), ships))
        });
        let escapes = Vec::from_iter(escapes.take(SOUPS_WITH_SHIPS));
        assert_eq!(escapes.len(), SOUPS_WITH_SHIPS, "{rule}");

        for (start, generation, ships) in escapes {
            // Nothing can go round a torus of this side.
            let side = 2 * (generation as i64 + 20);
            let expected = by_reference(&start, generation, side);
            let all_ships = ships
                .iter()
                .fold(start.with_live(Vec::new()), |all, ship| all.union(&ship.phase(0)));
            for ship in ships {
                let cells = ship.phase(0);
                assert!(expected.contains(&cells), "{rule}: {}", ship.shape.apgcode);
                let is_near =
                    |at| cells.points().any(|own| Rect::new(own, 1, 1).grown(REACH).contains(at));
                assert!(!expected.without(&all_ships).points().any(is_near), "{rule}");

                let cycle = ship.cycle();
                let later = by_reference(cycle.first(), cycle.period, 100);
                assert!(cycle.moves() && later.travel_from(cycle.first()) == Some(cycle.travel));
            }
        }
    }
}

#[test]
fn a_hasty_circuit_steps_as_the_reference_does() {
    for rule in ["B2-a/S12", "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e", "B2o/S2m34H", "2-a34/2ce3/5"] {
        let start = soup(rule.parse().unwrap(), 1);
        assert_eq!(with_hasty_circuits(|| start.after(12)), by_reference(&start, 12, 64), "{rule}");
    }
}
