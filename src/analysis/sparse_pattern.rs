//! A small pattern on the open plane, as a sorted list of its cells.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::seams::{SeamAxis, SeamJoin};
use super::sparse_cell::{SparseCell, key, point};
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

/// The configuration in which all 3x3 cells are alive.
const FULL_CONFIGURATION: usize = (1 << 9) - 1;

/// The cells that differ from the background.
///
/// A History or Super pattern is its live cells under its two-state rule, and its walls.
#[derive(Clone, Debug, PartialEq)]
pub struct SparsePattern {
    pub rule: Rule,
    /// Whether the background is alive, as it can be under birth on zero.
    pub is_full: bool,
    /// Always in reading order.
    cells: Vec<SparseCell>,
    /// `None` unless the pattern was read from a History or Super world. Patterns that are made
    /// from this one have no walls.
    walls: Option<Vec<Point>>,
}

impl SparsePattern {
    /// A pattern that is read from a world has at most this many cells and walls.
    pub const MAX_CELLS: usize = 1 << 20;
    /// Its cells are at most this far from (0, 0). A key holds four times as much, which leaves
    /// them room to move.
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

    /// The cells of a rectangle of any size, which may be moved nearer to (0, 0). The time goes by the
    /// cells, and not by the area.
    pub fn of_selection(
        cells: &mut dyn CellReader,
        rect: Rect,
        generation: &Count,
    ) -> Result<Self> {
        let world = cells.world();
        if Background::inverts_grid(world, generation) {
            return Self::of_rect(cells, rect, generation);
        }
        Self::empty(world.rule, generation)?.with_tree(&cells.read_as_tree(rect)?.tree)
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
        // With markings, a tree's population counts cells that are not kept, and `push` checks the
        // limit.
        let has_markings = self.walls.is_some();
        let has_too_many = !has_markings && tree.population() > (Self::MAX_CELLS as u64).into();
        if has_too_many || bounds.longer_side() > Self::MAX_COORDINATE.into() {
            return Err(Self::too_large());
        }
        let (region, origin) = tree.region()?;
        let corner = region.bounds().map(Rect::corner).unwrap_or_default();
        self.with_cells(
            region
                .rects()
                .map(|rect| Ok(tree.read(&origin, rect).moved_to(rect.corner().minus(corner)))),
        )
    }

    fn too_large() -> Error {
        Error::Limit(format!(
            "the pattern is past the limit of {} cells, within 2^29 of (0, 0), for identifying",
            format::grouped(Self::MAX_CELLS as u64)
        ))
        .with_remedy(Remedy::RunUntilStable)
    }

    fn joined_across_seams(mut self, space: Space) -> Self {
        for (index, axis) in SeamAxis::BOTH.into_iter().enumerate() {
            if space.wraps()[index] {
                self.join_across_seam(axis, space.sides()[index].map_or(0, i64::from));
            }
        }
        self
    }

    /// Puts a file's pattern together again, where its cells touch across the seam of its torus or
    /// tube.
    pub fn joined_where_it_wraps(mut self, grid: Grid) -> Self {
        let Some(bounds) = self.bounds().filter(|_| grid.edges == Edges::Torus) else {
            return self;
        };
        // Two cells act together on any cell that is within the range of both.
        let widest_gap = 2 * i64::from(self.rule.range()) - 1;
        let lengths = [bounds.width, bounds.height];
        for (index, axis) in SeamAxis::BOTH.into_iter().enumerate() {
            let Some(ring) = grid.sides[index] else { continue };
            let touches_itself =
                (lengths[index]..=lengths[index] + widest_gap).contains(&(ring as i64));
            if touches_itself {
                self.join_across_seam(axis, ring as i64);
            }
        }
        self
    }

    /// Puts it together along an axis on which its world is a ring of so many cells.
    fn join_across_seam(&mut self, axis: SeamAxis, ring: i64) {
        let join = SeamJoin::of(self.points().chain(self.walls()), axis, ring);
        for cell in &mut self.cells {
            cell.key = key(join.moved(cell.at()));
        }
        for wall in self.walls.iter_mut().flatten() {
            *wall = join.moved(*wall);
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
            None => self.cells.push(SparseCell::new(at, value_of(&self.rule, cell))),
            Some(walls) if cell.state() == BOUNDARY => walls.push(at),
            // Under a History or Super rule, the odd states are alive and the even ones are
            // markings.
            Some(_) if cell.state() % 2 == 1 => self.cells.push(SparseCell::new(at, 1)),
            Some(_) => {}
        }
        Ok(())
    }

    /// A pattern of its rule and background, with these cells, which are in reading order.
    pub(super) fn with_sorted(&self, cells: Vec<SparseCell>) -> Self {
        Self { cells, walls: None, ..*self }
    }

    /// A pattern of its rule and background, with these cells in any order.
    pub(super) fn with_unsorted(&self, cells: impl Iterator<Item = SparseCell>) -> Self {
        let mut cells = Vec::from_iter(cells);
        cells.sort_unstable();
        self.with_sorted(cells)
    }

    /// Those of its cells that pass a test.
    pub(super) fn filtered(&self, keeps: impl Fn(&SparseCell) -> bool) -> Self {
        self.with_sorted(self.cells.iter().copied().filter(keeps).collect())
    }

    /// Its cells and another's. Where they differ in a cell's state, it has both.
    pub(super) fn union(&self, other: &Self) -> Self {
        let mut cells = [&self.cells[..], &other.cells].concat();
        // The stable sort merges sorted runs.
        cells.sort();
        cells.dedup();
        self.with_sorted(cells)
    }

    /// Those of its cells that another lacks, or has in another state.
    pub(super) fn without(&self, other: &Self) -> Self {
        // Both lists are sorted, so one cursor passes through the other's.
        let mut others = other.cells.iter().peekable();
        let own = self.cells.iter().filter(|&cell| {
            while others.next_if(|&other| other < cell).is_some() {}
            others.peek() != Some(&cell)
        });
        self.with_sorted(own.copied().collect())
    }

    pub(super) fn has(&self, cell: &SparseCell) -> bool {
        self.cells.binary_search(cell).is_ok()
    }

    /// Whether it has every cell of another, in the same state.
    pub(super) fn contains(&self, other: &Self) -> bool {
        other.cells.iter().all(|cell| self.has(cell))
    }

    /// A pattern of its rule and background, with live cells at these points, which are in reading
    /// order.
    pub fn with_live(&self, points: Vec<Point>) -> Self {
        self.with_sorted(points.into_iter().map(|at| SparseCell::new(at, 1)).collect())
    }

    /// A pattern of its rule and background, with a small plane's cells.
    pub(super) fn with_cells_of(&self, plane: &SmallPlane) -> Self {
        let mut cells = Vec::with_capacity(plane.population() as usize);
        plane.for_each_cell(|at, cell| cells.push(SparseCell::new(at, cell.state())));
        cells.sort_unstable_by_key(|cell| cell.key);
        self.with_sorted(cells)
    }

    /// Replaces a small plane's cells with its own. Its rule must have a census.
    pub(super) fn load_into(&self, plane: &mut SmallPlane) {
        plane.load(self.is_full, self.states().map(|(at, state)| (at, Cell::from_state(state))));
    }

    pub(super) fn shifted(mut self, by: Point) -> Self {
        self.cells.iter_mut().for_each(|cell| cell.key += key(by));
        self
    }

    /// Rotates or reflects it about (0, 0), in a way that [`Rule::turned`] numbers.
    pub(super) fn turned(&self, way: u8) -> Self {
        let turned = |(at, value)| SparseCell::new(self.rule.turned(at, way), value);
        self.with_unsorted(self.states().map(turned))
    }

    /// Its cells, in reading order.
    pub(super) fn sorted_cells(&self) -> &[SparseCell] {
        &self.cells
    }

    /// Each cell's place, and its state or its age, in reading order.
    pub(super) fn states(&self) -> impl Iterator<Item = (Point, u8)> {
        self.cells.iter().map(|cell| (cell.at(), cell.value))
    }

    /// The configuration of 3x3 cells of the background.
    pub(super) fn background(&self) -> usize {
        if self.is_full { FULL_CONFIGURATION } else { 0 }
    }

    pub fn population(&self) -> usize {
        self.cells.len()
    }

    /// Its cells' places, in reading order.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.cells.iter().map(|cell| cell.at())
    }

    pub(super) fn walls(&self) -> impl Iterator<Item = Point> {
        self.walls.iter().flatten().copied()
    }

    pub fn bounds(&self) -> Option<Rect> {
        Rect::around(self.points())
    }

    /// The cells within a rectangle, on a dead background.
    pub fn cells(&self, rect: Rect) -> Cells {
        let mut cells = Cells::new(rect, self.rule.layers());
        for (at, value) in self.states().filter(|&(at, _)| rect.contains(at)) {
            cells.set(at, cell_of(&self.rule, value));
        }
        cells
    }

    /// Its cells, with their positions counted from the first.
    fn shape(&self) -> impl Iterator<Item = SparseCell> {
        self.cells.iter().map(|cell| cell.relative_to(self.cells[0]))
    }

    /// A hash of its cells and its background that does not depend on its position.
    pub(super) fn shape_hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.is_full.hash(&mut hasher);
        for cell in self.shape() {
            hasher.write_i64(cell.key.rotate_left(u8::BITS) ^ i64::from(cell.value));
        }
        hasher.finish()
    }

    /// The translation that maps an earlier pattern onto this one, if there is one.
    pub fn travel_from(&self, earlier: &Self) -> Option<Point> {
        let first_key = |pattern: &Self| pattern.cells.first().map_or(0, |cell| cell.key);
        let is_alike = self.is_full == earlier.is_full && self.shape().eq(earlier.shape());
        is_alike.then(|| point(first_key(self) - first_key(earlier)))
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
