//! Counts the objects in a world by their apgcodes.
//!
//! The world is taken a tile at a time. Each tile is separated into objects, which are then
//! identified one by one.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use serde::Serialize;

use super::names::name;
use super::separate::separate;
use super::sparse_pattern::foreground;
use super::{SparsePattern, identify};
use crate::engine::{CellReader, WorldSpec};
use crate::grid::{BigPoint, Blocks, Edges, Point, Rect, Region};
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::{Count, Result};

/// The generations that are stepped to separate objects. `LONG_RUN` is also the longest period.
const SHORT_RUN: i64 = 32;
const LONG_RUN: i64 = 128;
const FEW_CELLS: u64 = 500;
/// The longest side of an object.
const MAX_SIDE: i64 = 64;
/// A tile with its margin never exceeds [`SparsePattern::MAX_CELLS`].
const TILE: u32 = 800;
/// On the plane, the tiles are the squares of this level that have cells.
const PLANE_TILE_LEVEL: u32 = 9;

/// The counts of a world's objects. The JSON keys are a stable interface.
#[derive(Debug, Serialize)]
pub struct Census {
    /// The commonest first.
    #[serde(rename = "census")]
    pub objects: Vec<ObjectCount>,
    /// The cells that are in no still life, oscillator or spaceship.
    pub other_cells: u64,
}

#[derive(Debug, Serialize)]
pub struct ObjectCount {
    pub apgcode: String,
    pub name: Option<&'static str>,
    pub count: u64,
}

/// Objects by their apgcodes, and the other cells under `None`.
type Counts = BTreeMap<Option<String>, u64>;

impl Census {
    /// Refuses a rule whose objects have no apgcodes.
    pub fn check(rule: Rule) -> Result<()> {
        if !rule.is_plain() {
            refuse!(NoCensus => "a census needs a two-state rule of the nearest neighbours, with no maximum age");
        }
        Ok(())
    }

    /// Takes the census of a world that is at this generation.
    pub fn of(cells: &mut dyn CellReader, generation: &Count) -> Result<Self> {
        let WorldSpec { size, edges, rule, .. } = cells.world();
        Self::check(rule)?;
        let walls = (edges != Edges::Torus && edges != Edges::None).then(|| size.rect());
        let mut counts = Counts::new();
        // Each tile, and the point that its coordinates are counted from.
        let tiles: Vec<(Rect, BigPoint)> = match cells.plane() {
            Some(tree) => {
                let tile =
                    Rect::new(Point::default(), 1 << PLANE_TILE_LEVEL, 1 << PLANE_TILE_LEVEL);
                tree.occupied_squares(PLANE_TILE_LEVEL)?
                    .into_iter()
                    .map(|corner| (tile, corner))
                    .collect()
            }
            None => tiles_over(&foreground(cells, generation)?)
                .into_iter()
                .map(|tile| (tile, BigPoint::ORIGIN))
                .collect(),
        };
        for tiles in tiles.chunks(2 * rayon::current_num_threads()) {
            let read = |(tile, origin): &(Rect, BigPoint)| {
                let around = tile.grown(SHORT_RUN + MAX_SIDE + 2);
                if let Some(tree) = cells.plane() {
                    return SparsePattern::empty(rule, generation)?
                        .with_cells([Ok(tree.read(origin, around))].into_iter());
                }
                let within = cells.world().topology().clip(around).unwrap_or(*tile);
                SparsePattern::of_rect(cells, within, generation)
            };
            let patterns = tiles.iter().map(read).collect::<Result<Vec<_>>>()?;
            let found = patterns
                .into_par_iter()
                .zip(tiles)
                .map(|(sparse, &(tile, _))| count(sparse, tile, walls));
            for (apgcode, count) in found.collect::<Vec<_>>().into_iter().flatten() {
                *counts.entry(apgcode).or_default() += count;
            }
        }
        let other_cells = counts.remove(&None).unwrap_or(0);
        let named = counts.into_iter().filter_map(|(apgcode, count)| {
            apgcode.map(|apgcode| ObjectCount { name: name(rule, &apgcode), apgcode, count })
        });
        let mut objects: Vec<_> = named.collect();
        objects.sort_by_key(|object| std::cmp::Reverse(object.count));
        Ok(Self { objects, other_cells })
    }
}

/// The tiles of a region's bounds that intersect it.
fn tiles_over(region: &Region) -> Vec<Rect> {
    let bands = region.bounds().into_iter().flat_map(|bounds| bounds.bands_of(TILE.into()));
    let tiles = bands.flat_map(|band| {
        let blocks = Blocks::over(band, TILE);
        (0..blocks.across).filter_map(move |x| blocks.block(x, 0).intersection(band))
    });
    tiles.filter(|&tile| region.intersects(tile)).collect()
}

/// Counts the objects whose first cell is in the tile. If a few cells are left over, they may be
/// parts of a slow oscillator that have not yet met, so the tile is stepped for longer.
fn count(sparse: SparsePattern, tile: Rect, walls: Option<Rect>) -> Counts {
    let brief = count_after(SHORT_RUN, &sparse, tile, walls);
    if !(1..=FEW_CELLS).contains(&brief[&None]) {
        return brief;
    }
    std::cmp::min_by_key(brief, count_after(LONG_RUN, &sparse, tile, walls), |counts| counts[&None])
}

fn count_after(
    generations: i64,
    sparse: &SparsePattern,
    tile: Rect,
    walls: Option<Rect>,
) -> Counts {
    let (mut counts, mut known) = (Counts::new(), HashMap::new());
    let mut other_cells = sparse.points().filter(|&at| tile.contains(at)).count() as u64;
    for object in separate(generations, sparse.clone(), walls) {
        let Some((apgcode, offsets)) =
            known.entry(object.fingerprint()).or_insert_with(|| trace_back(&object, generations))
        else {
            continue;
        };
        let first = object.points().next().unwrap_or_default();
        let cells =
            offsets.iter().map(|offset| Point { x: first.x + offset.x, y: first.y + offset.y });
        // An object that formed during these steps is not in the original world, and is not
        // counted.
        if cells.clone().all(|at| sparse.contains(at)) {
            other_cells = other_cells
                .saturating_sub(cells.clone().filter(|&at| tile.contains(at)).count() as u64);
            if cells.take(1).any(|at| tile.contains(at)) {
                *counts.entry(Some(apgcode.clone())).or_default() += 1;
            }
        }
    }
    counts.insert(None, other_cells);
    counts
}

/// If an object repeats, its apgcode, and where its cells were `generations` ago, relative to its
/// first cell now.
fn trace_back(object: &SparsePattern, generations: i64) -> Option<(String, Vec<Point>)> {
    object.bounds().filter(|bounds| bounds.width.max(bounds.height) <= MAX_SIDE)?;
    let (fate, first) = (identify(object, LONG_RUN as u64), object.points().next()?);
    let cycle = fate.cycle().filter(|cycle| cycle.since == 0)?;
    let periods = (generations as u64).div_ceil(cycle.period) as i64;
    let later = object.after((periods * cycle.period as i64 - generations) as u64);
    let back = |at: Point| Point {
        x: at.x - periods * cycle.travel.x - first.x,
        y: at.y - periods * cycle.travel.y - first.y,
    };
    Some((cycle.apgcode()?, later.points().map(back).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::names::NAMES;
    use crate::engine::Engine;
    use crate::engine::cpu::CpuEngine;
    use crate::simulation::Setup;
    use crate::testing;

    fn sparse(apgcode: &str) -> SparsePattern {
        Setup::new().pattern(apgcode).sparse_pattern().unwrap()
    }

    #[test]
    fn every_named_object_is_counted_once_in_each_phase_and_over_every_seam() {
        for (apgcode, name) in NAMES {
            let mut engine = CpuEngine::new(testing::world("900x100", "Life")).unwrap();
            let phases: Vec<_> =
                identify(&sparse(apgcode), 100).cycle().expect(name).phases().collect();
            for (phase, x) in phases.iter().cycle().zip([448, 348, 0, -100]) {
                let cells = phase.cells(phase.bounds().unwrap());
                engine.write_around(&cells.moved_to(Point { x, y: 48 })).unwrap();
            }
            let census = Census::of(&mut engine, &Count::ZERO).unwrap();
            let found: Vec<_> = census
                .objects
                .iter()
                .map(|object| (&*object.apgcode, object.name, object.count))
                .collect();
            assert_eq!((found, census.other_cells), (vec![(apgcode, Some(name), 4)], 0));
        }
    }

    #[test]
    fn objects_that_lie_close_but_leave_each_other_alone_are_apart() {
        // A bi-block, and a traffic light.
        for (together, apgcode, count) in
            [("xs8_rr", "xs4_33", 2), ("xp2_s01110szw222", "xp2_7", 4)]
        {
            let counts = super::count(sparse(together), Rect::centred(99, 99), None);
            assert_eq!(counts, Counts::from([(Some(apgcode.into()), count), (None, 0)]));
        }
    }

    #[test]
    fn a_slow_oscillator_is_one_object_in_every_phase_and_what_is_yet_to_form_is_none() {
        let bees = identify(&sparse("twin-bees-shuttle"), 100);
        for phase in bees.cycle().unwrap().phases() {
            let counts = count(phase, Rect::centred(999, 999), None);
            assert_eq!(counts, Counts::from([(bees.cycle().unwrap().apgcode(), 1), (None, 0)]));
        }
        let pre_block = sparse("xs3_31");
        assert_eq!(count(pre_block, Rect::centred(9, 9), None), Counts::from([(None, 3)]));
    }
}
