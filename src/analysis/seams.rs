//! Puts together a pattern that lies over the seam of a torus or a tube.
//!
//! Along an axis that wraps, the cells lie on a ring. The pattern is taken to end at the widest gap
//! in that ring, and the cells before the gap are moved once round.

use crate::grid::Point;

/// A direction in which a world may wrap.
#[derive(Clone, Copy)]
pub enum SeamAxis {
    Across,
    Down,
}

impl SeamAxis {
    /// In the order of a space's sides.
    pub const BOTH: [Self; 2] = [Self::Across, Self::Down];

    fn coordinate(self, at: Point) -> i64 {
        match self {
            Self::Across => at.x,
            Self::Down => at.y,
        }
    }

    fn offset(self, cells: i64) -> Point {
        match self {
            Self::Across => Point { x: cells, y: 0 },
            Self::Down => Point { x: 0, y: cells },
        }
    }
}

/// Where each cell of a pattern goes, to put the pattern together across one seam.
pub struct SeamJoin {
    axis: SeamAxis,
    /// The length of the ring.
    ring: i64,
    /// The coordinate of the first cell after the widest gap.
    first: i64,
}

impl SeamJoin {
    /// The join for these cells, on a ring of so many.
    pub fn of(cells: impl Iterator<Item = Point>, axis: SeamAxis, ring: i64) -> Self {
        let mut sorted = Vec::from_iter(cells.map(|at| axis.coordinate(at)));
        sorted.sort_unstable();
        // Before the first cell comes the last, one turn of the ring earlier.
        let previous = sorted.last().map(|last| last - ring).into_iter().chain(sorted.clone());
        // Of equal gaps, this takes the first.
        let widest = sorted.iter().zip(previous).min_by_key(|&(at, previous)| previous - at);
        Self { axis, ring, first: widest.map_or(0, |(&at, _)| at) }
    }

    pub fn moved(&self, at: Point) -> Point {
        if self.axis.coordinate(at) < self.first {
            at.plus(self.axis.offset(self.ring))
        } else {
            at
        }
    }
}
