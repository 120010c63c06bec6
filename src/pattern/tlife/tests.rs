//! Saved worlds come back whole, and damaged ones are refused.

use proptest::prelude::*;

use super::*;
use crate::engine::reference::Reference;
use crate::engine::{CellReader, Engine, EngineExt, GridSpec, WorldSpec};
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, Cell, Cells, Edges, Point, Region, Size};
use crate::pattern::{Metadata, Source};
use crate::rule::{Rule, RuleFinder};
use crate::testing;
use crate::util::count::JsonCount;
use crate::{Count, Error, Result};

fn header(world: impl Into<WorldSpec>) -> WorldHeader {
    let WorldSpec { space, rule } = world.into();
    let mut metadata = Metadata::default();
    metadata.name = Some("\"quoted\"\n".into());
    WorldHeader { space, rule, generation: u64::MAX.into(), seed: Some(u64::MAX), metadata }
}

fn file(world: GridSpec, cells: &Cells) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(
        &header(world),
        &TlifeExtras::default(),
        world.size,
        &cells.rect().into(),
        &mut |_| Ok(cells.clone()),
        &mut bytes,
    )
    .unwrap();
    bytes
}

fn open(bytes: &[u8]) -> Result<TlifeFile> {
    TlifeFile::open(Source::memory("the file", bytes), &RuleFinder::default())
}

fn load(bytes: &[u8]) -> Result<(WorldHeader, Cells)> {
    let saved = open(bytes)?;
    let mut cells = Cells::new(saved.header.space.rect(), saved.header.rule.layers());
    saved.each_chunk(|chunk| {
        cells.paste(&chunk);
        Ok(())
    })?;
    Ok((saved.header, cells))
}

fn evolved(world: GridSpec, generations: u64) -> Cells {
    let mut engine = Reference::new(world);
    engine.fill_random(&testing::soup(world, 1)).unwrap();
    engine.step(generations).unwrap();
    engine.read(world.size.rect()).unwrap()
}

proptest! {
    #![proptest_config(testing::cases(60))]

    #[test]
    fn every_state_and_age_comes_back(rule in testing::any_rule(), width in 1..200u32, generations in 0..20u64) {
        let world = GridSpec::new(Size::new(width, 31).unwrap(), Edges::Dead, rule);
        let cells = evolved(world, generations);
        prop_assert_eq!(load(&file(world, &cells)).unwrap(), (header(world), cells));
    }
}

#[test]
fn a_checkpoints_goal_comes_back() {
    let goal = Some(RunTarget {
        generation: JsonCount(Count::power_of_two(70)),
        until_stable: Some("world".into()),
        run: Some("a run".into()),
        last_row: Some([7, 3].map(|count| JsonCount(count.into()))),
    });
    let world = testing::world("8", "B3/S23");
    let header = header(world);
    let extras = TlifeExtras { goal, ..TlifeExtras::default() };
    let mut bytes = Vec::new();
    write(
        &header,
        &extras,
        world.size,
        &Region::default(),
        &mut |rect| Ok(Cells::new(rect, 1)),
        &mut bytes,
    )
    .unwrap();
    let saved = open(&bytes).unwrap();
    assert_eq!((saved.header, saved.extras), (header, extras));
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused() {
    let world = testing::world("70x9", "345/2/4");
    for whole in [file(world, &evolved(world, 3)), plane_file(world.rule, &BigPoint::ORIGIN).1] {
        for length in 1..whole.len() {
            assert!(load(&whole[..length]).unwrap_err().to_string().contains("cut short"));
        }
        for bit in 0..8 * whole.len() {
            let mut flipped = whole.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(matches!(load(&flipped), Err(Error::Input(_))), "bit {bit}");
        }
    }
}

#[test]
fn a_state_past_the_rules_last_is_refused() {
    let world = testing::world("8", "345/2/4");
    let mut cells = Cells::new(world.size.rect(), world.rule.layers());
    cells.set(Point::default(), Cell::from_state(4));
    assert!(load(&file(world, &cells)).unwrap_err().to_string().contains("its rule lacks"));
}

#[test]
fn ash_is_packed_and_a_soup_does_not_grow() {
    let world = testing::world("256", "B3/S23");
    assert!(file(world, &evolved(world, 1000)).len() < 8192 / 2);
    assert!(file(world, &evolved(world, 0)).len() < 8192 + 300);
}

fn plane_file(rule: Rule, origin: &BigPoint) -> (Quadtree, Vec<u8>) {
    let mut tree = Quadtree::new(rule.layers());
    let mut bytes = Vec::new();
    tree.write(origin, &evolved(GridSpec { rule, ..testing::world("40x9", "Life") }, 3));
    let header =
        WorldHeader { generation: Count::power_of_two(100), ..header(testing::plane(rule)) };
    write_tree(&header, &TlifeExtras::default(), &tree, &mut bytes).unwrap();
    (tree, bytes)
}

proptest! {
    #![proptest_config(testing::cases(30))]

    #[test]
    fn the_plane_comes_back_at_any_place_and_generation(rule in testing::any_rule(), distance in 0..300u32) {
        let (tree, bytes) = plane_file(rule, &BigPoint::from(Point { x: 3, y: -5 }).map(|at| at << distance));
        let saved = open(&bytes).unwrap();
        prop_assert_eq!((saved.header.generation, saved.header.rule), (Count::power_of_two(100), rule));
        prop_assert_eq!(saved.tree.unwrap().difference(&tree), None);
    }
}
