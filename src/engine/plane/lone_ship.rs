//! A ship with nothing near it, which a small plane moves as a whole and does not step.

use crate::engine::cpu::TILE_DEPTH;
use crate::grid::{Cell, Point, Rect};

/// Cells that are further apart than this have no effect on each other within a pass.
const CLEARANCE: i64 = 2 * TILE_DEPTH as i64 + 2;

#[derive(Clone)]
pub struct LoneShip {
    /// Counted from the corner of `bounds`.
    cells: Vec<(Point, Cell)>,
    pub bounds: Rect,
    /// How far it moves in a pass.
    travel: Point,
}

impl LoneShip {
    pub const MAX_CELLS: u32 = 16;

    /// The ship that some cells are, if a pass has only moved them. Both lists are in reading order.
    pub fn of(before: &[(Point, Cell)], after: &[(Point, Cell)]) -> Option<Self> {
        let travel = after.first()?.0.plus(before.first()?.0.negated());
        let is_moved =
            before.iter().map(|&(at, cell)| (at.plus(travel), cell)).eq(after.iter().copied());
        if !is_moved || travel.x.abs().max(travel.y.abs()) > TILE_DEPTH as i64 {
            return None;
        }
        let bounds = Rect::around(before.iter().map(|&(at, _)| at))?;
        let cells = before.iter().map(|&(at, cell)| (at.plus(bounds.corner().negated()), cell));
        Some(Self { cells: cells.collect(), bounds, travel })
    }

    pub fn cells(&self) -> impl Iterator<Item = (Point, Cell)> {
        self.cells.iter().map(|&(at, cell)| (at.plus(self.bounds.corner()), cell))
    }

    /// The rectangle that must have no other cell for it to be alone during the next pass.
    pub fn surroundings(&self) -> Rect {
        self.bounds.grown(CLEARANCE)
    }

    pub fn advance(&mut self) {
        self.bounds = self.bounds.shifted(self.travel);
    }

    /// Whether one is clear of the other on some side, and will get no closer on that side.
    pub fn stays_clear_of(&self, other: &Self) -> bool {
        [(self, other), (other, self)].into_iter().any(|(first, second)| {
            (first.surroundings().right() <= second.bounds.left
                && first.travel.x <= second.travel.x)
                || (first.surroundings().bottom() <= second.bounds.top
                    && first.travel.y <= second.travel.y)
        })
    }
}
