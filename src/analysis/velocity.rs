//! How fast something that repeats moves.

use crate::grid::Point;

#[derive(Clone, Copy)]
pub struct Velocity {
    pub period: u64,
    /// How far it moves in a period.
    pub travel: Point,
}

impl Velocity {
    /// How far it has moved by a generation at a steady speed, in 1/`parts` of a cell, rounded down.
    pub fn offset(self, generation: i64, parts: i64) -> Point {
        let moved = |cells: i64| (cells * parts * generation).div_euclid(self.period as i64);
        Point { x: moved(self.travel.x), y: moved(self.travel.y) }
    }

    /// How far another moves away from it in both their periods multiplied.
    pub fn drift_of(self, other: Self) -> [i64; 2] {
        [(self.travel.x, other.travel.x), (self.travel.y, other.travel.y)]
            .map(|(a, b)| b * self.period as i64 - a * other.period as i64)
    }

    pub fn keeps_pace_with(self, other: Self) -> bool {
        self.drift_of(other) == [0, 0]
    }
}
