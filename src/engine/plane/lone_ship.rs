//! A ship with nothing near it, which a small plane moves as a whole and does not step.

use arrayvec::ArrayVec;

use crate::engine::cpu::TILE_DEPTH;
use crate::grid::{Cell, Point, Rect};

/// Cells that are further apart than this have no effect on each other within a pass, even if both
/// spread by a cell in each of its generations.
const CLEARANCE: i64 = 2 * TILE_DEPTH as i64 + 2;

/// The cells of what may be a ship.
pub type ShipCells = ArrayVec<(Point, Cell), { LoneShip::MAX_CELLS }>;

#[derive(Clone)]
pub struct LoneShip {
    /// Its cells in reading order, counted from the corner of `bounds`.
    cells: ShipCells,
    /// The smallest rectangle around its cells, where they are now.
    pub bounds: Rect,
    /// How far it moves in a pass.
    travel: Point,
    /// Some whole tiles that are known to have no cells.
    pub clear_area: Option<Rect>,
}

impl LoneShip {
    /// A tile with more cells than this is not examined for a ship.
    pub const MAX_CELLS: usize = 16;

    /// The ship that the cells `before` a pass are, if the cells `after` it are the same but for their
    /// place. Both lists are in reading order.
    pub fn of(before: &[(Point, Cell)], after: &[(Point, Cell)]) -> Option<Self> {
        let &(first_before, _) = before.first()?;
        let &(first_after, _) = after.first()?;
        let travel = first_after.minus(first_before);
        let moved = before.iter().map(|&(at, cell)| (at.plus(travel), cell));
        let is_faster_than_light = travel.x.abs().max(travel.y.abs()) > TILE_DEPTH as i64;
        if !moved.eq(after.iter().copied()) || is_faster_than_light {
            return None;
        }
        let bounds = Rect::around(before.iter().map(|&(at, _)| at))?;
        let cells = before.iter().map(|&(at, cell)| (at.minus(bounds.corner()), cell));
        Some(Self { cells: cells.collect(), bounds, travel, clear_area: None })
    }

    pub fn cells(&self) -> impl Iterator<Item = (Point, Cell)> {
        self.cells.iter().map(|&(at, cell)| (at.plus(self.bounds.corner()), cell))
    }

    /// The rectangle that must have no other cell for it to be alone during the next pass.
    pub fn surroundings(&self) -> Rect {
        self.bounds.grown(CLEARANCE)
    }

    /// Whether its surroundings lie within its clear area.
    pub fn is_within_its_clear_area(&self) -> bool {
        self.clear_area.is_some_and(|area| self.surroundings().including(Some(area)) == area)
    }

    /// Moves it by one pass.
    pub fn advance(&mut self) {
        self.bounds = self.bounds.shifted(self.travel);
    }

    /// Whether two ships can never meet, since they are apart along an axis and do not close the gap.
    pub fn stays_clear_of(&self, other: &Self) -> bool {
        self.stays_west_of(other)
            || self.stays_north_of(other)
            || other.stays_west_of(self)
            || other.stays_north_of(self)
    }

    fn stays_west_of(&self, other: &Self) -> bool {
        self.surroundings().right() <= other.bounds.left && self.travel.x <= other.travel.x
    }

    fn stays_north_of(&self, other: &Self) -> bool {
        self.surroundings().bottom() <= other.bounds.top && self.travel.y <= other.travel.y
    }
}
