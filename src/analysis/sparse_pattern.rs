//! A pattern on the open plane, as a list of its cells. A step takes time in proportion to the
//! number of cells, however far apart they are.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::engine::CellReader;
use crate::engine::reference::{cell_of, is_alive, next_value, value_of};
use crate::grid::{Cell, Cells, Edges, Point, Rect, Region};
use crate::pattern::{Canvas, Pattern};
use crate::rule::{Dialect, Rule};
use crate::util::error::refuse;
use crate::util::format;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// A cell's position as one number, which increases in reading order.
type Key = i64;
const ROW: Key = 1 << 32;

fn key(at: Point) -> Key {
    at.y * ROW + at.x
}

fn point(key: Key) -> Point {
    let x = i64::from(key as i32);
    Point { x, y: (key - x) / ROW }
}

/// A 3x3 block with at least one of the pattern's cells.
pub(super) struct Block {
    pub at: Point,
    /// Its live cells, as an index into the rule's table.
    pub alive: usize,
    /// For each of its rows, the index in the pattern of the first live cell.
    pub firsts: [usize; 3],
    value: u8,
}

/// Three cells side by side, centred on a key, of which some are in the pattern.
#[derive(Clone, Copy)]
struct Line {
    key: Key,
    alive: u8,
    value: u8,
    first: u32,
}

/// The cells that differ from the background.
#[derive(Clone, Debug, PartialEq)]
pub struct SparsePattern {
    pub rule: Rule,
    /// Whether the background is alive, as it can be under birth on zero.
    pub is_full: bool,
    cells: Vec<(Key, u8)>,
}

impl SparsePattern {
    pub const MAX_CELLS: usize = 1 << 20;
    const MAX_COORDINATE: i64 = 1 << 29;

    /// A pattern with no cells, on the background that a rule has at this generation.
    pub fn empty(rule: Rule, generation: u64) -> Result<Self> {
        if rule.births_on_zero() && !rule.is_plain() {
            refuse!(
                "under birth on zero with ages or dying states, no pattern stands alone on the plane"
            );
        }
        Ok(Self { rule, is_full: rule.is_stored_complemented(generation), cells: Vec::new() })
    }

    /// A file's cells, in its own coordinates.
    pub fn of_pattern(pattern: &Pattern, rule: Rule, dialect: Dialect) -> Result<Self> {
        let mut canvas =
            PatternCanvas { sparse: Self::empty(rule, pattern.generation())?, dialect };
        pattern.paint(&mut canvas)?;
        canvas.sparse.cells.sort_unstable();
        canvas.sparse.cells.dedup_by_key(|&mut (key, _)| key);
        Ok(canvas.sparse)
    }

    /// A rectangle of a world that is at this generation. It may reach across edges.
    pub fn of_rect(cells: &mut dyn CellReader, rect: Rect, generation: u64) -> Result<Self> {
        Self::of_region(cells, &rect.into(), generation)
    }

    fn of_region(cells: &mut dyn CellReader, region: &Region, generation: u64) -> Result<Self> {
        let empty = Self::empty(cells.world().rule, generation)?;
        let is_full = empty.is_full;
        empty.with_cells(region.rects().map(|rect| {
            let mut piece = cells.read_around(rect)?;
            if is_full {
                piece.complement();
            }
            Ok(piece)
        }))
    }

    /// All of a world. If it lies over a torus's seam, it is put together again.
    pub fn of_world(cells: &mut dyn CellReader, generation: u64) -> Result<Self> {
        let (world, region) = (cells.world(), foreground(cells, generation)?);
        let sparse = Self::of_region(cells, &region, generation)?;
        Ok(match world.edges {
            Edges::Torus => sparse.joined_across_seams(world.size.rect()),
            Edges::Dead => sparse,
        })
    }

    fn joined_across_seams(mut self, grid: Rect) -> Self {
        let left = past_widest_gap(self.points().map(|at| at.x), grid.width);
        let top = past_widest_gap(self.points().map(|at| at.y), grid.height);
        for (place, _) in &mut self.cells {
            let Point { x, y } = point(*place);
            *place += key(Point {
                x: grid.width * i64::from(x < left),
                y: grid.height * i64::from(y < top),
            });
        }
        self.cells.sort_unstable();
        self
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
        if self.cells.len() >= Self::MAX_CELLS || at.x.abs().max(at.y.abs()) > Self::MAX_COORDINATE
        {
            return Err(Error::Limit(format!(
                "the pattern is past the limit of {} cells, within 2^29 of (0, 0), for identifying",
                format::grouped(Self::MAX_CELLS as u64)
            ))
            .with_remedy(Remedy::RunUntilStable));
        }
        self.cells.push((key(at), value_of(&self.rule, cell)));
        Ok(())
    }

    /// The same rule and background, with these live cells, which are in reading order.
    pub(super) fn with(&self, points: impl IntoIterator<Item = Point>) -> Self {
        Self { cells: points.into_iter().map(|at| (key(at), 1)).collect(), ..*self }
    }

    pub fn population(&self) -> usize {
        self.cells.len()
    }

    /// Its cells' places, in reading order.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.cells.iter().map(|&(key, _)| point(key))
    }

    pub fn contains(&self, at: Point) -> bool {
        self.cells.binary_search_by_key(&key(at), |&(key, _)| key).is_ok()
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.points().fold(None, |bounds, at| Some(Rect::new(at, 1, 1).including(bounds)))
    }

    /// The cells within a rectangle, on a dead background.
    pub fn cells(&self, rect: Rect) -> Cells {
        let mut cells = Cells::new(rect, self.rule.planes());
        for &(key, value) in self.cells.iter().filter(|&&(key, _)| rect.contains(point(key))) {
            cells.set(point(key), cell_of(&self.rule, value));
        }
        cells
    }

    /// Its cells, relative to the first.
    fn shape(&self) -> impl Iterator<Item = (Key, u8)> {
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

    pub fn next(&self) -> Self {
        self.next_visiting(|_, _| {})
    }

    /// Whether the centre of a block will differ from the next background.
    pub(super) fn differs_from_background(&self, block: usize) -> bool {
        let background = if self.is_full { 511 } else { 0 };
        self.rule.lives(block ^ background) != self.rule.lives(background)
    }

    /// The next generation. `visit` gets each block, and whether its centre is in the result.
    pub(super) fn next_visiting(&self, mut visit: impl FnMut(&Block, bool)) -> Self {
        let mut cells = Vec::with_capacity(self.cells.len());
        self.each_block(|block| {
            let value =
                next_value(&self.rule, block.value, self.differs_from_background(block.alive));
            visit(&block, value != 0);
            cells.extend((value != 0).then(|| (key(block.at), value)));
        });
        Self {
            rule: self.rule,
            is_full: self.rule.lives(if self.is_full { 511 } else { 0 }),
            cells,
        }
    }

    /// Merges the lines with themselves, a row up and a row down, into blocks in reading order.
    fn each_block(&self, mut visit: impl FnMut(Block)) {
        let mut lines = self.lines();
        lines.push(Line { key: Key::MAX - ROW, alive: 0, value: 0, first: 0 });
        let mut cursors = [0; 3];
        while cursors[0] + 1 < lines.len() {
            let centres = [0, 1, 2].map(|row| lines[cursors[row]].key + (1 - row as i64) * ROW);
            let centre = centres[0].min(centres[1]).min(centres[2]);
            let mut block = Block { at: point(centre), alive: 0, firsts: [0; 3], value: 0 };
            for row in 0..3 {
                let (line, is_here) = (lines[cursors[row]], centres[row] == centre);
                block.alive |= usize::from(line.alive * u8::from(is_here)) << (6 - 3 * row);
                block.value |= line.value * u8::from(is_here && row == 1);
                block.firsts[row] = line.first as usize;
                cursors[row] += usize::from(is_here);
            }
            visit(block);
        }
    }

    fn lines(&self) -> Vec<Line> {
        let mut lines: Vec<Line> = Vec::with_capacity(3 * self.cells.len() + 1);
        for (first, &(key, value)) in (0..).zip(&self.cells) {
            let fresh = lines.last().map_or(key - 1, |last| (last.key + 1).max(key - 1));
            lines.extend((fresh..=key + 1).map(|key| Line { key, alive: 0, value: 0, first }));
            let (end, alive) = (lines.len(), u8::from(is_alive(&self.rule, value)));
            for (place, line) in lines[end - 3..].iter_mut().enumerate() {
                line.alive |= alive << place;
            }
            lines[end - 2].value = value;
        }
        lines
    }
}

/// A region that has every cell that differs from the background, at this generation.
pub(super) fn foreground(cells: &mut dyn CellReader, generation: u64) -> Result<Region> {
    let world = cells.world();
    if world.rule.is_stored_complemented(generation) {
        Ok(world.size.rect().into())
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

struct PatternCanvas {
    sparse: SparsePattern,
    dialect: Dialect,
}

impl Canvas for PatternCanvas {
    fn put(&mut self, at: Point, which: u64, state: u8) -> Result<()> {
        let cell = Cell::from_state(self.dialect.state(state));
        let mut bits = crate::grid::ones(which).filter(|_| cell != Cell::DEAD);
        bits.try_for_each(|bit| self.sparse.push(Point { x: at.x + bit, ..at }, cell))
    }

    fn ignores(&self, state: u8) -> bool {
        self.dialect.state(state) == 0
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::engine::reference::Reference;
    use crate::engine::{Engine, WorldSpec};
    use crate::testing;

    proptest! {
        #![proptest_config(testing::cases(100))]

        #[test]
        fn a_sparse_pattern_steps_as_the_reference_does(rule in testing::any_rule(), seed: u64) {
            prop_assume!(SparsePattern::empty(rule, 0).is_ok());
            let mut reference = Reference::new(WorldSpec { rule, ..testing::world("40", "Life") });
            let (grid, mut random) = (reference.world().size.rect(), fastrand::Rng::with_seed(seed));
            let mut cells = Cells::new(grid, rule.planes());
            Rect::centred(9, 9).points().filter(|_| random.bool()).for_each(|at| cells.set(at, Cell::ALIVE));
            if rule.is_stored_complemented(0) {
                cells.complement();
            }
            reference.write(&cells).unwrap();
            let mut sparse = SparsePattern::of_rect(&mut reference, grid, 0).unwrap();
            for generation in 1..12 {
                reference.step(1).unwrap();
                sparse = sparse.next();
                prop_assert_eq!(&sparse, &SparsePattern::of_rect(&mut reference, grid, generation).unwrap());
            }
        }
    }
}
