//! How fast something that repeats moves.

use num_integer::Integer;

use crate::grid::Point;

/// A period, and a distance that is covered in it. A still life or an oscillator covers none.
#[derive(Clone, Copy, Debug)]
pub struct Velocity {
    pub period: u64,
    /// How far it moves in a period.
    pub travel: Point,
}

impl Velocity {
    /// How far it has moved by a generation at a steady speed, in 1/`parts` of a cell, rounded
    /// down.
    pub fn offset(self, generation: i64, parts: i64) -> Point {
        let moved = |cells: i64| (cells * parts * generation).div_euclid(self.period as i64);
        Point { x: moved(self.travel.x), y: moved(self.travel.y) }
    }

    /// How far `other` moves relative to this, in as many generations as the product of their
    /// periods.
    pub fn drift_of(self, other: Self) -> Point {
        let drift = |own: i64, others: i64| others * self.period as i64 - own * other.period as i64;
        Point { x: drift(self.travel.x, other.travel.x), y: drift(self.travel.y, other.travel.y) }
    }

    /// Whether both have the same speed and direction, whatever their periods.
    pub fn keeps_pace_with(self, other: Self) -> bool {
        self.drift_of(other) == Point::default()
    }

    /// The speed as people write it: `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6 oblique`.
    /// `None` for what does not move.
    pub fn speed(self) -> Option<String> {
        let across = self.travel.x.unsigned_abs();
        let down = self.travel.y.unsigned_abs();
        let common = across.gcd(&down).gcd(&self.period);
        let longer = across.max(down) / common;
        let shorter = across.min(down) / common;
        let period = self.period / common;

        let (cells, direction) = match (longer, shorter) {
            (0, _) => return None,
            (_, 0) => (longer.to_string(), "orthogonal"),
            _ if longer == shorter => (longer.to_string(), "diagonal"),
            _ => (format!("({longer},{shorter})"), "oblique"),
        };
        let numerator = if cells == "1" { "" } else { &cells };
        let denominator = if period == 1 { String::new() } else { format!("/{period}") };
        Some(format!("{numerator}c{denominator} {direction}"))
    }
}
