//! A small pattern on the open plane, as a sorted list of its cells.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::engine::plane::{Background, SmallPlane};
use crate::engine::reference::{cell_of, value_of};
use crate::engine::{CellReader, CellReaderExt};
use crate::grid::quadtree::Quadtree;
use crate::grid::{Cell, Cells, Edges, Point, Rect, Region, Space};
use crate::rule::{BOUNDARY, Grid, Rule};
use crate::util::error::refuse;
use crate::util::format;
use crate::util::remedy::Remedy;
use crate::{Count, Error, Result};

/// A cell's position as one number, which increases in reading order.
pub(super) type Key = i64;
pub(super) const ROW: Key = 1 << 32;
/// A cell's position, and its state or its age.
pub(super) type Entry = (Key, u8);

pub(super) fn key(at: Point) -> Key {
    at.y * ROW + at.x
}

pub(super) fn point(key: Key) -> Point {
    let x = i64::from(key as i32);
    Point { x, y: (key - x) / ROW }
}

/// The cells that differ from the background.
///
/// A History or Super pattern is its live cells under its two-state rule, and its walls.
#[derive(Clone, Debug, PartialEq)]
pub struct SparsePattern {
    pub rule: Rule,
    /// Whether the background is alive, as it can be under birth on zero.
    pub is_full: bool,
    cells: Vec<Entry>,
    /// `None` unless it is read from a History or Super world. What is made from it has no walls.
    walls: Option<Vec<Key>>,
}

impl SparsePattern {
    pub const MAX_CELLS: usize = 1 << 20;
    const MAX_COORDINATE: i64 = 1 << 29;

    /// A pattern with no cells, on the background that a rule has at this generation.
    pub fn empty(rule: Rule, generation: &Count) -> Result<Self> {
        if rule.births_on_zero() && !rule.has_apgcodes() {
            refuse!(
                "under birth on zero with ages, dying states or a table, no pattern stands alone on the plane"
            );
        }
        Ok(Self {
            rule: rule.without_markings(),
            is_full: Background::is_full(rule, generation.wrapping_u64()),
            cells: Vec::new(),
            walls: rule.has_markings().then(Vec::new),
        })
    }

    /// A rectangle of a world that is at this generation. It may reach across edges.
    pub fn of_rect(cells: &mut dyn CellReader, rect: Rect, generation: &Count) -> Result<Self> {
        Self::of_region(cells, &rect.into(), generation)
    }

    fn of_region(cells: &mut dyn CellReader, region: &Region, generation: &Count) -> Result<Self> {
        let empty = Self::empty(cells.world().rule, generation)?;
        let is_full = Background::inverts_grid(cells.world(), generation);
        empty.with_cells(region.rects().map(|rect| {
            let mut piece = cells.read_around(rect)?;
            if is_full {
                piece.complement();
            }
            Ok(piece)
        }))
    }

    /// All of a world. If it lies over the seam of a torus or a tube, it is put together again.
    pub fn of_world(cells: &mut dyn CellReader, generation: &Count) -> Result<Self> {
        let world = cells.world();
        let sparse = match cells.tree()? {
            Some(tree) => Self::empty(world.rule, generation)?.with_tree(tree)?,
            None => {
                let region = foreground(cells, generation)?;
                Self::of_region(cells, &region, generation)?
            }
        };
        Ok(sparse.joined_across_seams(world.space))
    }

    /// Adds a tree's cells, counted from the corner of their bounds.
    fn with_tree(self, tree: &Quadtree) -> Result<Self> {
        let Some(bounds) = tree.bounds() else { return Ok(self) };
        // A tree's population would count markings too.
        if (self.walls.is_none() && tree.population() > (Self::MAX_CELLS as u64).into())
            || bounds.longer_side() > Self::MAX_COORDINATE.into()
        {
            return Err(Self::too_large());
        }
        let (region, origin) = tree.region()?;
        let corner = region.bounds().map(Rect::corner).unwrap_or_default();
        self.with_cells(region.rects().map(|rect| {
            Ok(tree
                .read(&origin, rect)
                .moved_to(Point { x: rect.left - corner.x, y: rect.top - corner.y }))
        }))
    }

    fn too_large() -> Error {
        Error::Limit(format!(
            "the pattern is past the limit of {} cells, within 2^29 of (0, 0), for identifying",
            format::grouped(Self::MAX_CELLS as u64)
        ))
        .with_remedy(Remedy::RunUntilStable)
    }

    fn joined_across_seams(mut self, space: Space) -> Self {
        for axis in (0..2).filter(|&axis| space.wraps()[axis]) {
            self.join_across_seam(axis, space.sides()[axis].map_or(0, i64::from));
        }
        self
    }

    /// Puts a file's pattern together again, where its cells touch across the seam of its torus or tube.
    pub fn joined_where_it_wraps(mut self, grid: Grid) -> Self {
        let Some(bounds) = self.bounds().filter(|_| grid.edges == Edges::Torus) else {
            return self;
        };
        for (axis, length) in [bounds.width, bounds.height].into_iter().enumerate() {
            // Two cells act together on any cell that is within the range of both.
            let widest_gap = 2 * i64::from(self.rule.range()) - 1;
            let close_rings = length..=length + widest_gap;
            if let Some(ring) =
                grid.sides[axis].filter(|&ring| close_rings.contains(&(ring as i64)))
            {
                self.join_across_seam(axis, ring as i64);
            }
        }
        self
    }

    /// Moves the cells before the widest gap once round a ring of so many cells.
    fn join_across_seam(&mut self, axis: usize, ring: i64) {
        let along = |at: Point| [at.x, at.y][axis];
        let first = past_widest_gap(self.points().chain(self.walls()).map(along), ring);
        let once_round = key([Point { x: ring, y: 0 }, Point { x: 0, y: ring }][axis]);
        let places = self.cells.iter_mut().map(|(place, _)| place);
        let places = places.chain(self.walls.iter_mut().flatten());
        for place in places.filter(|place| along(point(**place)) < first) {
            *place += once_round;
        }
        self.cells.sort_unstable();
    }

    /// Adds cells that differ from the background. The pieces do not overlap.
    pub fn with_cells(mut self, pieces: impl Iterator<Item = Result<Cells>>) -> Result<Self> {
        for piece in pieces {
            piece?.occupied().try_for_each(|(at, cell)| self.push(at, cell))?;
        }
        self.cells.sort_unstable();
        Ok(self)
    }

    fn push(&mut self, at: Point, cell: Cell) -> Result<()> {
        let count = self.cells.len() + self.walls.as_ref().map_or(0, Vec::len);
        if count >= Self::MAX_CELLS || at.x.abs().max(at.y.abs()) > Self::MAX_COORDINATE {
            return Err(Self::too_large());
        }
        match &mut self.walls {
            None => self.cells.push((key(at), value_of(&self.rule, cell))),
            Some(walls) if cell.state() == BOUNDARY => walls.push(key(at)),
            Some(_) if cell.state() % 2 == 1 => self.cells.push((key(at), 1)),
            Some(_) => {}
        }
        Ok(())
    }

    /// The same rule and background, with these cells, which are in reading order.
    pub(super) fn with(&self, cells: Vec<Entry>) -> Self {
        Self { cells, walls: None, ..*self }
    }

    /// A pattern of its rule and background, with these cells in any order.
    pub(super) fn with_unsorted(&self, cells: impl Iterator<Item = Entry>) -> Self {
        let mut cells = Vec::from_iter(cells);
        cells.sort_unstable();
        self.with(cells)
    }

    /// Its cells and another's. Where they differ in a cell's state, it has both.
    pub(super) fn union(&self, other: &Self) -> Self {
        let mut cells = [&self.cells[..], &other.cells].concat();
        // The stable sort merges sorted runs.
        cells.sort();
        cells.dedup();
        self.with(cells)
    }

    /// Those of its cells that another lacks, or has in another state.
    pub(super) fn without(&self, other: &Self) -> Self {
        let mut others = other.cells.iter().peekable();
        let own = self.cells.iter().filter(|&cell| {
            while others.next_if(|&other| other < cell).is_some() {}
            others.peek() != Some(&cell)
        });
        self.with(own.copied().collect())
    }

    pub(super) fn has(&self, cell: &Entry) -> bool {
        self.cells.binary_search(cell).is_ok()
    }

    pub(super) fn contains(&self, other: &Self) -> bool {
        other.cells.iter().all(|cell| self.has(cell))
    }

    /// The same with live cells.
    pub fn with_live(&self, points: Vec<Point>) -> Self {
        self.with(points.into_iter().map(|at| (key(at), 1)).collect())
    }

    /// The same with a plane's cells.
    pub(super) fn with_cells_of(&self, plane: &SmallPlane) -> Self {
        let mut cells = Vec::with_capacity(plane.population() as usize);
        plane.for_each_cell(|at, cell| cells.push((key(at), cell.state())));
        cells.sort_unstable_by_key(|&(key, _)| key);
        self.with(cells)
    }

    /// Its rule must have a census.
    pub(super) fn load_into(&self, plane: &mut SmallPlane) {
        plane.load(self.is_full, self.states().map(|(at, state)| (at, Cell::from_state(state))));
    }

    pub(super) fn shifted(mut self, by: Point) -> Self {
        self.cells.iter_mut().for_each(|(place, _)| *place += key(by));
        self
    }

    /// As [`Rule::turned`].
    pub(super) fn turned(&self, way: u8) -> Self {
        self.with_unsorted(self.states().map(|(at, state)| (key(self.rule.turned(at, way)), state)))
    }

    pub(super) fn entries(&self) -> &[Entry] {
        &self.cells
    }

    pub(super) fn states(&self) -> impl Iterator<Item = (Point, u8)> {
        self.cells.iter().map(|&(key, value)| (point(key), value))
    }

    /// The 3x3 block of the background.
    pub(super) fn background(&self) -> usize {
        if self.is_full { 511 } else { 0 }
    }

    pub fn population(&self) -> usize {
        self.cells.len()
    }

    /// Its cells' places, in reading order.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.cells.iter().map(|&(key, _)| point(key))
    }

    pub(super) fn walls(&self) -> impl Iterator<Item = Point> {
        self.walls.iter().flatten().map(|&key| point(key))
    }

    pub fn bounds(&self) -> Option<Rect> {
        Rect::around(self.points())
    }

    /// The cells within a rectangle, on a dead background.
    pub fn cells(&self, rect: Rect) -> Cells {
        let mut cells = Cells::new(rect, self.rule.layers());
        for &(key, value) in self.cells.iter().filter(|&&(key, _)| rect.contains(point(key))) {
            cells.set(point(key), cell_of(&self.rule, value));
        }
        cells
    }

    /// Its cells, relative to the first.
    fn shape(&self) -> impl Iterator<Item = Entry> {
        self.cells.iter().map(|&(key, value)| (key - self.cells[0].0, value))
    }

    /// A hash that does not depend on its position.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.is_full.hash(&mut hasher);
        self.shape()
            .for_each(|(key, value)| hasher.write_i64(key.rotate_left(8) ^ i64::from(value)));
        hasher.finish()
    }

    /// The translation that maps an earlier pattern onto this one, if there is one.
    pub fn travel_from(&self, earlier: &Self) -> Option<Point> {
        let first = |sparse: &Self| sparse.cells.first().map_or(0, |&(key, _)| key);
        (self.is_full == earlier.is_full && self.shape().eq(earlier.shape()))
            .then(|| point(first(self) - first(earlier)))
    }
}

/// A region that has every cell that differs from the background, at this generation.
pub(super) fn foreground(cells: &mut dyn CellReader, generation: &Count) -> Result<Region> {
    let world = cells.world();
    if Background::inverts_grid(world, generation) {
        Ok(world.space.rect().into())
    } else {
        cells.occupied()
    }
}

/// Of some coordinates on a ring, the one that follows the widest gap.
fn past_widest_gap(coordinates: impl Iterator<Item = i64>, ring: i64) -> i64 {
    let mut sorted: Vec<_> = coordinates.collect();
    sorted.sort_unstable();
    let before = sorted.last().map(|last| last - ring).into_iter().chain(sorted.iter().copied());
    sorted.iter().zip(before).min_by_key(|&(at, before)| before - at).map_or(0, |(&at, _)| at)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::engine::reference::Reference;
    use crate::engine::{Engine, EngineExt, GridSpec};
    use crate::testing;

    proptest! {
        #![proptest_config(testing::cases(100))]

        #[test]
        fn a_sparse_pattern_steps_as_the_reference_does(rule in testing::any_rule(), seed: u64) {
            prop_assume!(SparsePattern::empty(rule, &Count::ZERO).is_ok());
            let side = (16 + 24 * rule.range()).to_string();
            let mut reference = Reference::new(GridSpec { rule, ..testing::world(&side, "Life") });
            let (grid, mut random) = (reference.world().space.rect(), fastrand::Rng::with_seed(seed));
            let mut cells = Cells::new(grid, rule.layers());
            Rect::centred(9, 9).points().filter(|_| random.bool()).for_each(|at| cells.set(at, Cell::ALIVE));
            if Background::is_full(rule, 0) {
                cells.complement();
            }
            reference.write(&cells).unwrap();
            let first = SparsePattern::of_rect(&mut reference, grid, &Count::ZERO).unwrap();
            for (generation, sparse) in (0..12).zip(first.generations()) {
                prop_assert_eq!(sparse, SparsePattern::of_rect(&mut reference, grid, &generation.into()).unwrap());
                reference.step(1).unwrap();
            }
        }
    }
}
