//! Counts the objects in a world by their apgcodes, a tile at a time.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::SparsePattern;
use super::object::Object;
use super::sparse_pattern::foreground;
use super::splitter::{Effort, Splitter};
use super::walls::Walls;
use crate::engine::{CellReader, CellReaderExt, WorldSpec};
use crate::grid::{BigPoint, Blocks, Point, Rect, Region, Space};
use crate::pattern::apgcode;
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::util::format;
use crate::util::threads::{self, prelude::*};
use crate::{Count, Result};

/// With its margin, a tile never exceeds [`SparsePattern::MAX_CELLS`]. The margin is wider than an object.
const TILE_LEVEL: u32 = 9;
const TILE: u32 = 1 << TILE_LEVEL;
const MARGIN: i64 = 256;
/// A piece that is this near the margin's end may have been cut.
const CUT: i64 = 16;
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

/// One kind of object, in any phase and orientation.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ObjectCount {
    /// Its canonical code, which [`Setup::pattern`](crate::Setup::pattern) opens.
    pub apgcode: String,
    /// The name of a common object of Conway's rule.
    pub name: Option<&'static str>,
    /// How many there are.
    pub count: u64,
    /// The middles of the first few.
    #[serde(skip)]
    pub(crate) places: Vec<BigPoint>,
}

/// Objects by their apgcodes.
#[derive(Default)]
pub(super) struct Counts(BTreeMap<String, ObjectCount>);

impl Counts {
    pub fn of(objects: &[Object]) -> Self {
        let mut counts = Self::default();
        objects.iter().for_each(|object| counts.add(object, None));
        counts
    }

    pub fn add(&mut self, object: &Object, place: Option<BigPoint>) {
        let (apgcode, name) = (object.shape.apgcode.clone(), object.shape.name);
        self.merge(ObjectCount { apgcode, name, count: 1, places: Vec::from_iter(place) });
    }

    fn merge(&mut self, more: ObjectCount) {
        match self.0.get_mut(&more.apgcode) {
            Some(own) => {
                own.count += more.count;
                own.places.extend(more.places);
            }
            None => _ = self.0.insert(more.apgcode.clone(), more),
        }
    }

    /// What it has beyond another's objects, if it has all of those.
    pub fn without(mut self, other: &Self) -> Option<Self> {
        for (apgcode, fewer) in &other.0 {
            let own = self.0.get_mut(apgcode)?;
            own.count = own.count.checked_sub(fewer.count)?;
        }
        self.0.retain(|_, object| object.count > 0);
        Some(self)
    }

    pub fn total(&self) -> u64 {
        self.0.values().map(|object| object.count).sum()
    }

    /// The commonest first.
    pub fn into_list(self) -> Vec<ObjectCount> {
        let mut objects = Vec::from_iter(self.0.into_values());
        objects.sort_by_key(|object| std::cmp::Reverse(object.count));
        objects
    }
}

impl Census {
    /// The rules that have a census.
    pub(crate) const RULES: &str = "a rule of the nearest neighbours with no maximum age, that is two-state, History or Super, or Generations with no birth on zero";

    pub(crate) fn check(rule: Rule) -> Result<()> {
        if !rule.without_markings().has_census() {
            refuse!(NoCensus => "a census needs {}", Self::RULES);
        }
        Ok(())
    }

    /// Takes the census of a world that is at this generation, with so many places of each kind.
    pub(crate) fn of(
        cells: &mut dyn CellReader,
        generation: &Count,
        places: usize,
    ) -> Result<Self> {
        let WorldSpec { space, rule } = cells.world();
        Self::check(rule)?;
        let tiles = Tile::all(cells, generation)?;
        let mut splitters = Vec::from_iter(
            tiles.iter().take(threads::count()).map(|_| Splitter::new(rule.without_markings())),
        );
        let mut parts = Self::default();
        for tiles in tiles.chunks(splitters.len().max(1)) {
            let read = |tile: &Tile| {
                let around = tile.rect.grown(MARGIN);
                if space.is_unbounded() {
                    let around = [cells.read_from(&tile.origin, around)].into_iter();
                    return SparsePattern::empty(rule, generation)?.with_cells(around);
                }
                SparsePattern::of_rect(cells, space.clip(around).unwrap_or(tile.rect), generation)
            };
            let patterns = tiles.iter().map(read).collect::<Result<Vec<_>>>()?;
            let found = (patterns, tiles, &mut splitters)
                .into_par_iter()
                .map(|(pattern, tile, splitter)| Self::of_tile(splitter, &pattern, tile, space));
            parts = Self::sum([parts].into_iter().chain(found.collect::<Result<Vec<_>>>()?));
            parts.objects.iter_mut().for_each(|object| object.places.truncate(places));
        }
        Ok(parts)
    }

    /// Counts the objects whose first cell is in the tile.
    fn of_tile(
        splitter: &mut Splitter,
        pattern: &SparsePattern,
        Tile { rect: tile, origin }: &Tile,
        space: Space,
    ) -> Result<Self> {
        let walls = Walls::of(pattern);
        walls.check_run(pattern, 0)?;
        let (_, near) = space.far_and_near(origin);
        let whole = Some(tile.grown(MARGIN - CUT));
        let quick = Effort { whole, ..Effort::QUICK };
        let thorough = Effort { whole, ..Effort::of(Effort::MOST_PASSES) };
        let split = splitter.split_sparingly(pattern, quick, thorough);
        let in_tile = |at: &Point| tile.contains(*at);
        let (mut counts, mut other_cells) =
            (Counts::default(), pattern.points().filter(in_tile).count() as u64);
        for object in split.objects {
            let hull = object.hull();
            if !object.cycle().moves() {
                walls.check_cycle(object.cycle(), object.at)?;
            }
            // An edge that does not wrap changes an oscillator that reaches past it.
            if object.cycle().moves() || space.covers(hull.shifted(near)) {
                other_cells -= object.points().filter(in_tile).count() as u64;
                if in_tile(&object.at) {
                    counts.add(&object, Some(origin.plus(hull.middle())));
                }
            }
        }
        Ok(Self { objects: counts.into_list(), other_cells })
    }

    fn total(&self) -> u64 {
        self.objects.iter().map(|object| object.count).sum()
    }

    /// Such as `25 objects of 8 kinds, and 0 cells in none`.
    pub(crate) fn summary(&self) -> String {
        let counts = [
            (self.total(), "object"),
            (self.objects.len() as u64, "kind"),
            (self.other_cells, "cell"),
        ];
        let [objects, kinds, cells] = counts.map(|(count, thing)| format::counted(count, thing));
        format!("{objects} of {kinds}, and {cells} in none")
    }

    pub(crate) fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        let (mut counts, mut other_cells) = (Counts::default(), 0);
        for part in parts {
            part.objects.into_iter().for_each(|object| counts.merge(object));
            other_cells += part.other_cells;
        }
        Self { objects: counts.into_list(), other_cells }
    }
}

/// A part of the world whose objects are counted together.
struct Tile {
    rect: Rect,
    /// The point that its coordinates are counted from.
    origin: BigPoint,
}

impl Tile {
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
            let within = Rect::new(near, TILE.into(), TILE.into()).intersection(space.rect())?;
            Some(Self { rect: within.shifted(near.negated()), origin })
        };
        Ok(tree.occupied_squares(TILE_LEVEL)?.into_iter().filter_map(tile).collect())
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

/// A line of totals, and one for each of the commonest kinds.
impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = self.total();
        writeln!(f, "census      {}", self.summary())?;
        for object in self.objects.iter().take(MAX_LISTED) {
            let share = 100.0 * object.count as f64 / all as f64;
            writeln!(
                f,
                "{:10}  {share:5.2}%  {:23}{}",
                object.count,
                object.name.map_or_else(|| apgcode::kind(&object.apgcode), String::from),
                object.apgcode
            )?;
        }
        if self.objects.len() > MAX_LISTED {
            writeln!(f, "            and rarer ones, which the JSON lists")?;
        }
        Ok(())
    }
}
