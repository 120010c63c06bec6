//! Splits any pattern into objects and other cells. Every census is taken with this.
//!
//! Cells within reach of each other make a piece, which is stepped alone to see whether it repeats.
//! Pieces whose phases may come within reach are then tried as one. So is a piece that does not repeat,
//! with more and more of what lies around it. What is found of a piece is kept by its shape.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::clusters::Clusters;
use super::disjoint_sets::DisjointSets;
use super::object::{Object, REACH, Shape};
use super::separate::separate;
use super::sparse_pattern::{Entry, Key, point};
use super::{Cycle, SparsePattern};
use crate::engine::plane::{LeafStepper, SmallPlane};
use crate::grid::{Point, Rect};
use crate::rule::Rule;

/// The longest side of an object.
pub const MAX_SIDE: i64 = 240;
/// If no more pieces than this are left over, they are tried harder.
const FEW_PIECES: usize = 24;
/// The cells of all the shapes that are kept.
const MAX_KNOWN_CELLS: usize = 1 << 21;

/// How hard a piece that does not repeat is tried.
#[derive(Clone, Copy)]
pub struct Effort {
    /// The passes that a piece is stepped for. Every period up to this is found.
    pub passes: u64,
    /// The distances within which other pieces are added to it.
    pub distances: &'static [i64],
    /// If the pattern was cut from a larger one, the pieces outside this may not be whole.
    pub whole: Option<Rect>,
}

impl Effort {
    pub const LEAST_PASSES: u64 = 32;
    pub const MOST_PASSES: u64 = 4096;

    /// Enough for nearly all ash.
    pub const QUICK: Self = Self { passes: Self::LEAST_PASSES, distances: &[4, 8], whole: None };

    pub fn of(passes: u64) -> Self {
        let passes = passes.clamp(Self::LEAST_PASSES, Self::MOST_PASSES);
        Self { passes, distances: &[4, 8, 16, 32, 128], whole: None }
    }
}

pub struct Split {
    pub objects: Vec<Object>,
    /// The whole pieces that do not repeat.
    pub others: Vec<SparsePattern>,
    /// Whether objects of one velocity are known to leave each other alone.
    pub is_checked: bool,
}

/// What a shape is known to do.
#[derive(Clone)]
struct Known {
    /// The passes that it has been stepped for. If it has objects, it repeated after the last.
    passes: u64,
    /// Their places are counted from its first cell.
    objects: Option<Arc<[Object]>>,
}

struct Piece {
    /// In [`Pieces::cells`].
    cells: Range<usize>,
    objects: Option<Arc<[Object]>>,
}

struct Pieces {
    cells: Vec<Entry>,
    list: Vec<Piece>,
}

pub struct Splitter {
    plane: SmallPlane,
    pieces: FxHashMap<Box<[Key]>, Known>,
    shapes: FxHashMap<Box<[Key]>, Arc<Shape>>,
    known_cells: usize,
    /// The key that was last looked up.
    key: Vec<Key>,
}

impl Splitter {
    /// The rule must have a census.
    pub fn new(rule: Rule) -> Self {
        Self {
            plane: SmallPlane::new(LeafStepper::new(rule)),
            pieces: FxHashMap::default(),
            shapes: FxHashMap::default(),
            known_cells: 0,
            key: Vec::new(),
        }
    }

    pub fn split(&mut self, pattern: &SparsePattern, effort: Effort) -> Split {
        if self.known_cells > MAX_KNOWN_CELLS {
            *self = Self::new(pattern.rule);
        }
        let clusters = Clusters::of(pattern.entries(), REACH);
        let list = Vec::from_iter(clusters.spans().map(|span| Piece {
            objects: self.objects_in(pattern, &clusters.cells[span.clone()], effort.passes),
            cells: span,
        }));
        let mut pieces = Pieces { list, cells: clusters.cells };
        let mut is_checked = self.join_neighbours(&mut pieces, pattern, effort);
        for &distance in effort.distances {
            let links = pieces.links_of_others(distance, effort);
            if self.join(&mut pieces, &links, pattern, effort, false) > 0 {
                is_checked = self.join_neighbours(&mut pieces, pattern, effort);
            }
        }
        let others = pieces.others(effort).map(|(_, cells)| pattern.with(cells.to_vec())).collect();
        Split { objects: pieces.objects().map(|(_, object)| object).collect(), others, is_checked }
    }

    /// Splits with one effort, and then with a greater one if only a few pieces are left over.
    pub fn split_sparingly(
        &mut self,
        pattern: &SparsePattern,
        first: Effort,
        then: Effort,
    ) -> Split {
        let split = self.split(pattern, first);
        let is_worth_it = (1..=FEW_PIECES).contains(&split.others.len());
        if is_worth_it { self.split(pattern, then) } else { split }
    }

    /// A pattern's objects, if it has no other cells. Their periods are at most `longest`.
    pub fn split_whole(&mut self, pattern: &SparsePattern, longest: u64) -> Option<Vec<Object>> {
        let split = self.split_sparingly(pattern, Effort::of(0), Effort::of(longest));
        (split.others.is_empty() && split.is_checked).then_some(split.objects)
    }

    /// Joins the pieces whose objects may act on one another. Says whether none were too large to.
    fn join_neighbours(
        &mut self,
        pieces: &mut Pieces,
        pattern: &SparsePattern,
        effort: Effort,
    ) -> bool {
        loop {
            let links = pieces.links_of_objects();
            if self.join(pieces, &links, pattern, effort, true) == 0 {
                return links.is_empty();
            }
        }
    }

    /// Makes one piece of each set of linked ones, if that repeats or it `keeps_failures`. Says how many it made.
    fn join(
        &mut self,
        pieces: &mut Pieces,
        links: &[[usize; 2]],
        pattern: &SparsePattern,
        effort: Effort,
        keeps_failures: bool,
    ) -> usize {
        if links.is_empty() {
            return 0;
        }
        let (count, mut sets) = (pieces.list.len(), DisjointSets::new(pieces.list.len()));
        links.iter().for_each(|&[a, b]| _ = sets.join(a, b));
        for set in sets.sets(&Vec::from_iter(0..count)).into_iter().filter(|set| set.len() > 1) {
            let mut cells =
                Vec::from_iter(set.iter().flat_map(|&piece| pieces.cells_of(piece)).copied());
            cells.sort_unstable();
            let objects = self.objects_in(pattern, &cells, effort.passes);
            if objects.is_some() || (keeps_failures && fits(&cells)) {
                set.into_iter().for_each(|piece| pieces.list[piece].cells = 0..0);
                pieces.list.push(Piece {
                    cells: pieces.cells.len()..pieces.cells.len() + cells.len(),
                    objects,
                });
                pieces.cells.extend(cells);
            }
        }
        let made = pieces.list.len() - count;
        pieces.list.retain(|piece| !piece.cells.is_empty());
        made
    }

    fn set_key(&mut self, is_full: bool, cells: &[Entry]) {
        self.key.clear();
        self.key
            .extend(cells.iter().map(|&(key, state)| (key - cells[0].0) << 8 | Key::from(state)));
        self.key[0] |= Key::from(is_full) << 8;
    }

    /// The objects that some of a pattern's cells are, if they repeat within so many passes. The
    /// answer does not depend on what was asked before.
    fn objects_in(
        &mut self,
        pattern: &SparsePattern,
        cells: &[Entry],
        passes: u64,
    ) -> Option<Arc<[Object]>> {
        self.set_key(pattern.is_full, cells);
        match self.pieces.get(&self.key[..]) {
            Some(known) if known.passes > passes => return None,
            Some(known) if known.objects.is_some() || known.passes == passes => {
                return known.objects.clone();
            }
            _ if !fits(cells) => return None,
            _ => {}
        }
        let (key, alone) = (
            self.key[..].into(),
            pattern.with(cells.to_vec()).shifted(point(cells[0].0).negated()),
        );
        let known = match self.passes_to_repeat(&alone, passes) {
            Some(passes) => {
                Known { passes, objects: self.objects_of(alone, passes * SmallPlane::PASS) }
            }
            None => Known { passes, objects: None },
        };
        self.known_cells += cells.len();
        self.pieces.insert(key, known.clone());
        known.objects
    }

    fn passes_to_repeat(&mut self, alone: &SparsePattern, most: u64) -> Option<u64> {
        alone.load_into(&mut self.plane);
        for passes in 1..=most {
            self.plane.pass();
            if self.plane.population() == alone.population() as u64
                && alone.with_cells_of(&self.plane).travel_from(alone).is_some()
            {
                return Some(passes);
            }
            if self.plane.is_at_rest() || (passes % 8 == 0 && self.plane.least_span() > MAX_SIDE) {
                break;
            }
        }
        None
    }

    /// Separates a pattern that repeats after so many generations.
    fn objects_of(&mut self, alone: SparsePattern, generations: u64) -> Option<Arc<[Object]>> {
        let parts = separate(&Cycle::starting_with(alone, generations)?);
        let object = |part: SparsePattern| {
            let at = part.points().next()?;
            self.set_key(part.is_full, part.entries());
            if !self.shapes.contains_key(&self.key[..]) {
                let shape =
                    Shape::new(Cycle::starting_with(part.shifted(at.negated()), generations)?)?;
                self.shapes.insert(self.key[..].into(), shape.into());
            }
            Some(Object { shape: self.shapes[&self.key[..]].clone(), at })
        };
        parts.into_iter().map(object).collect()
    }
}

impl Pieces {
    fn cells_of(&self, piece: usize) -> &[Entry] {
        &self.cells[self.list[piece].cells.clone()]
    }

    /// Each object, with its piece.
    fn objects(&self) -> impl Iterator<Item = (usize, Object)> {
        self.list.iter().enumerate().flat_map(|(index, piece)| {
            let first = point(self.cells[piece.cells.start].0);
            let objects = piece.objects.as_deref().unwrap_or_default().iter();
            objects.map(move |object| {
                (index, Object { shape: object.shape.clone(), at: first.plus(object.at) })
            })
        })
    }

    /// The whole pieces that do not repeat, and their cells.
    fn others(&self, effort: Effort) -> impl Iterator<Item = (usize, &[Entry])> {
        let others = (0..self.list.len()).filter(|&piece| self.list[piece].objects.is_none());
        others.map(|piece| (piece, self.cells_of(piece))).filter(move |(_, cells)| {
            effort
                .whole
                .is_none_or(|whole| cells.iter().all(|&(key, _)| whole.contains(point(key))))
        })
    }

    /// Pairs of pieces with objects that keep pace and may come within reach. Still lifes never do.
    fn links_of_objects(&self) -> Vec<[usize; 2]> {
        let mut objects =
            Vec::from_iter(self.objects().map(|(piece, object)| (object.hull(), piece, object)));
        objects.sort_unstable_by_key(|(hull, ..)| hull.top);
        let mut links = Vec::new();
        for (index, (hull, piece, object)) in objects.iter().enumerate() {
            let near = hull.grown(REACH);
            let below =
                objects[index + 1..].iter().take_while(|(hull, ..)| hull.top < near.bottom());
            let linked = below.filter(|(hull, other_piece, other)| {
                near.intersection(*hull).is_some()
                    && piece != other_piece
                    && [object, other]
                        .iter()
                        .any(|one| one.cycle().period > 1 || one.cycle().moves())
                    && object.cycle().velocity().keeps_pace_with(other.cycle().velocity())
            });
            links.extend(linked.map(|&(_, other, _)| [*piece, other]));
        }
        links
    }

    /// Pairs of a piece that does not repeat and one within a distance of it.
    fn links_of_others(&self, distance: i64, effort: Effort) -> Vec<[usize; 2]> {
        let others = Vec::from_iter(self.others(effort).filter(|(_, cells)| fits(cells)));
        if others.is_empty() {
            return Vec::new();
        }
        let small = (0..self.list.len()).filter(|&piece| fits(self.cells_of(piece)));
        let mut all = Vec::from_iter(small.map(|piece| (bounds(self.cells_of(piece)), piece)));
        all.sort_unstable_by_key(|(bounds, _)| bounds.top);
        let links = others.into_iter().flat_map(|(piece, cells)| {
            let near = bounds(cells).grown(distance);
            let [start, end] = [near.top - MAX_SIDE, near.bottom()]
                .map(|y| all.partition_point(|(bounds, _)| bounds.top < y));
            let linked = all[start..end]
                .iter()
                .filter(move |(bounds, _)| near.intersection(*bounds).is_some());
            linked.map(move |&(_, other)| [piece, other])
        });
        links.collect()
    }
}

fn bounds(cells: &[Entry]) -> Rect {
    let [first, last] = [cells[0], cells[cells.len() - 1]].map(|(key, _)| point(key));
    let columns = cells.iter().map(|&(key, _)| point(key).x);
    let (left, right) =
        columns.fold((first.x, first.x), |(left, right), x| (left.min(x), right.max(x)));
    Rect::between(Point { x: left, ..first }, Point { x: right, ..last })
}

fn fits(cells: &[Entry]) -> bool {
    let bounds = bounds(cells);
    bounds.width.max(bounds.height) <= MAX_SIDE
}
