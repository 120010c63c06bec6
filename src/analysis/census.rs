//! Counts the objects in a world by their apgcodes.
//!
//! The world is counted in square tiles, one for each thread at a time. A tile is read with a
//! margin that is wider than any object, and counts the objects whose first cell is within it. So
//! each is counted once.

use std::fmt;

use serde::Serialize;

use super::object_counts::{ObjectCount, ObjectCounts};
use super::sparse_pattern::{SparsePattern, foreground};
use super::splitter::{SplitEffort, Splitter};
use super::walls::Walls;
use crate::engine::{CellReader, CellReaderExt, WorldSpec};
use crate::grid::{BigPoint, Blocks, Point, Rect, Region, Space};
use crate::pattern::apgcode;
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::util::format;
use crate::util::interrupt::Interrupt;
use crate::util::threads::{self, prelude::*};
use crate::{Count, Result};

/// The base-2 logarithm of a tile's side. With its margin, a tile never exceeds
/// [`SparsePattern::MAX_CELLS`].
const TILE_LEVEL: u32 = 9;
const TILE_SIDE: u32 = 1 << TILE_LEVEL;
const MARGIN: i64 = 256;
/// A group of cells that is this near the margin's end may have been cut.
const CUT_DISTANCE: i64 = 16;
/// The most kinds that the text lists.
const MAX_LISTED: usize = 30;

/// The counts of a world's objects. It serialises with the keys of `teralife run --census --json`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Census {
    /// The commonest first.
    #[serde(rename = "census")]
    pub objects: Vec<ObjectCount>,
    /// The cells that are in no still life, oscillator or spaceship.
    pub other_cells: u64,
}

impl Census {
    /// The rules that have a census.
    pub(crate) const RULES: &str = "a rule of the nearest neighbours with no maximum age, that is two-state, History or Super, or Generations with no birth on zero";

    /// Refuses a rule that has no census.
    pub(crate) fn check(rule: Rule) -> Result<()> {
        if !rule.without_markings().has_census() {
            refuse!(NoCensus => "a census needs {}", Self::RULES);
        }
        Ok(())
    }

    /// Takes the census of a world that is at this generation. It keeps so many `places` of each
    /// kind of object.
    pub(crate) fn of(
        cells: &mut dyn CellReader,
        generation: &Count,
        places: usize,
    ) -> Result<Self> {
        Self::of_until(cells, generation, places, &Interrupt::default())
    }

    /// Does what [`Census::of`] does, unless it is interrupted.
    pub(crate) fn of_until(
        cells: &mut dyn CellReader,
        generation: &Count,
        places: usize,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let WorldSpec { space, rule } = cells.world();
        Self::check(rule)?;
        let tiles = CensusTile::all(cells, generation)?;
        let thread_count = threads::count().min(tiles.len());
        let mut splitters =
            Vec::from_iter((0..thread_count).map(|_| Splitter::new(rule.without_markings())));
        let mut census = Self::default();
        for batch in tiles.chunks(thread_count.max(1)) {
            interrupt.check()?;
            let patterns = batch.iter().map(|tile| tile.read_with_margin(cells, generation));
            let patterns = patterns.collect::<Result<Vec<_>>>()?;
            let counted = patterns
                .into_par_iter()
                .zip(batch)
                .zip(&mut splitters)
                .map(|((pattern, tile), splitter)| tile.census(&pattern, splitter, space))
                .collect::<Result<Vec<_>>>()?;
            census = Self::sum([census].into_iter().chain(counted));
            for object in &mut census.objects {
                object.places.truncate(places);
            }
        }
        Ok(census)
    }

    fn total(&self) -> u64 {
        self.objects.iter().map(|object| object.count).sum()
    }

    /// Its totals in words, such as `25 objects of 8 kinds, and 0 cells in none`.
    pub(crate) fn summary(&self) -> String {
        let objects = format::counted(self.total(), "object");
        let kinds = format::counted(self.objects.len() as u64, "kind");
        let cells = format::counted(self.other_cells, "cell");
        format!("{objects} of {kinds}, and {cells} in none")
    }

    pub(crate) fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut counts = ObjectCounts::default();
        let mut other_cells = 0;
        for part in parts {
            part.objects.into_iter().for_each(|object| counts.add(object));
            other_cells += part.other_cells;
        }
        Self { objects: counts.into_list(), other_cells }
    }
}

/// A part of the world whose objects are counted together.
struct CensusTile {
    rect: Rect,
    /// The point that the coordinates of `rect` are counted from.
    origin: BigPoint,
}

impl CensusTile {
    /// Tiles that have all of a world's cells, and do not overlap.
    fn all(cells: &mut dyn CellReader, generation: &Count) -> Result<Vec<Self>> {
        let space = cells.world().space;
        let Some(tree) = cells.tree()? else {
            let rects = tiles_over(&foreground(cells, generation)?).into_iter();
            return Ok(rects.map(|rect| Self { rect, origin: BigPoint::ORIGIN }).collect());
        };
        // On a tube, the part of a square that is past the edge would count some cells again.
        let tile = |origin: BigPoint| {
            let (_, near) = space.far_and_near(&origin);
            let within =
                Rect::new(near, TILE_SIDE.into(), TILE_SIDE.into()).intersection(space.rect())?;
            Some(Self { rect: within.shifted(near.negated()), origin })
        };
        Ok(tree.occupied_squares(TILE_LEVEL)?.into_iter().filter_map(tile).collect())
    }

    fn read_with_margin(
        &self,
        cells: &mut dyn CellReader,
        generation: &Count,
    ) -> Result<SparsePattern> {
        let WorldSpec { space, rule } = cells.world();
        let around = self.rect.grown(MARGIN);
        if space.is_unbounded() {
            let around = [cells.read_from(&self.origin, around)].into_iter();
            return SparsePattern::empty(rule, generation)?.with_cells(around);
        }
        SparsePattern::of_rect(cells, space.clip(around).unwrap_or(self.rect), generation)
    }

    /// Counts the objects whose first cell is in the tile. The pattern is the tile with its margin.
    fn census(
        &self,
        pattern: &SparsePattern,
        splitter: &mut Splitter,
        space: Space,
    ) -> Result<Census> {
        let walls = Walls::of(pattern);
        walls.check_run(pattern, 0)?;
        let uncut = Some(self.rect.grown(MARGIN - CUT_DISTANCE));
        let quick = SplitEffort { uncut, ..SplitEffort::QUICK };
        let thorough =
            SplitEffort { uncut, ..SplitEffort::for_periods_to(SplitEffort::MOST_PASSES) };
        let split = splitter.split_sparingly(pattern, quick, thorough);

        let (_, near) = space.far_and_near(&self.origin);
        let is_in_tile = |at: &Point| self.rect.contains(*at);
        let mut counts = ObjectCounts::default();
        let mut other_cells = pattern.points().filter(is_in_tile).count() as u64;
        for object in split.objects {
            let hull = object.hull();
            if !object.cycle().moves() {
                walls.check_cycle(object.cycle(), object.at)?;
                // An edge that does not wrap changes an oscillator that reaches past it.
                if !space.covers(hull.shifted(near)) {
                    continue;
                }
            }
            other_cells -= object.points().filter(is_in_tile).count() as u64;
            if is_in_tile(&object.at) {
                counts.add_one(&object, Some(self.origin.plus(hull.middle())));
            }
        }
        Ok(Census { objects: counts.into_list(), other_cells })
    }
}

/// The tiles of a region's bounds that intersect it.
fn tiles_over(region: &Region) -> Vec<Rect> {
    let bands = region.bounds().into_iter().flat_map(|bounds| bounds.bands_of(TILE_SIDE.into()));
    let tiles = bands.flat_map(|band| {
        let blocks = Blocks::over(band, TILE_SIDE);
        (0..blocks.across).filter_map(move |x| blocks.block(x, 0).intersection(band))
    });
    tiles.filter(|&tile| region.intersects(tile)).collect()
}

/// A line of totals, and one for each of the commonest kinds.
impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = self.total();
        writeln!(f, "census      {}", self.summary())?;
        for object in self.objects.iter().take(MAX_LISTED) {
            let percent = 100.0 * object.count as f64 / all as f64;
            let title = object.name.map_or_else(|| apgcode::kind(&object.apgcode), String::from);
            writeln!(f, "{:10}  {percent:5.2}%  {title:23}{}", object.count, object.apgcode)?;
        }
        if self.objects.len() > MAX_LISTED {
            writeln!(f, "            and rarer ones, which the JSON lists")?;
        }
        Ok(())
    }
}
