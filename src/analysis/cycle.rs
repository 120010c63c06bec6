//! A still life, an oscillator or a spaceship: its phases, its speed and its apgcode.

use super::SparsePattern;
use super::sparse_pattern::key;
use crate::grid::{Point, Rect};
use crate::pattern::apgcode;
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::util::format;
use crate::{Count, Result};

/// A pattern that is wider or taller than this has no apgcode.
const MAX_APGCODE_SIDE: i64 = 4096;
/// The most cells in all the frames of an animation. A larger one has only its first.
const MAX_FRAME_CELLS: u64 = 1 << 15;

/// A pattern that comes back to its own shape.
#[derive(Clone, Debug)]
pub struct Cycle {
    pub period: u64,
    /// How far it moves in a period.
    pub travel: Point,
    first: SparsePattern,
}

/// A cycle's phases as a camera that moves with it sees them.
pub struct Frames {
    pub bounds: Rect,
    /// Each one's cells, with their states.
    pub phases: Vec<Vec<(Point, u8)>>,
}

impl Frames {
    /// How long a period takes to show: six generations a second, or faster if that would take long.
    pub fn seconds(&self) -> f32 {
        let count = self.phases.len() as f32;
        (count / 6.0).min(3.0).max(count / 30.0)
    }
}

impl Cycle {
    /// The cycle that starts with a pattern, if its period is at most so many generations.
    pub fn starting_with(first: SparsePattern, generations: u64) -> Option<Self> {
        let mut later = (1..=generations).zip(first.generations().skip(1));
        let (period, travel) =
            later.find_map(|(period, later)| Some((period, later.travel_from(&first)?)))?;
        Some(Self { period, travel, first })
    }

    /// The object that a census has given this code.
    pub fn of_apgcode(rule: Rule, code: &str) -> Result<Self> {
        let rule = rule.without_markings();
        let cells =
            apgcode::cells(code, rule)?.into_iter().map(|(at, state)| (key(at), state)).collect();
        let first = SparsePattern::empty(rule, &Count::ZERO)?.with(cells);
        match Self::starting_with(first, apgcode::period(code)) {
            Some(cycle) => Ok(cycle),
            None => refuse!("{} does not repeat under {rule}", format::quoted(code)),
        }
    }

    pub fn first(&self) -> &SparsePattern {
        &self.first
    }

    pub fn moves(&self) -> bool {
        self.travel != Point::default()
    }

    /// Each generation of one period.
    pub fn phases(&self) -> impl Iterator<Item = SparsePattern> + use<> {
        self.first.generations().take(self.period as usize)
    }

    /// How far it has moved by a generation at a steady speed, in 1/`parts` of a cell, rounded down.
    pub fn offset(&self, generation: i64, parts: i64) -> Point {
        let [x, y] = [self.travel.x, self.travel.y]
            .map(|cells| (cells * parts * generation).div_euclid(self.period as i64));
        Point { x, y }
    }

    /// The bounds of all its phases, each moved back by its [`Cycle::offset`].
    pub fn hull(&self) -> Rect {
        let bounds = (0..).zip(self.phases()).filter_map(|(generation, phase)| {
            Some(phase.bounds()?.shifted(self.offset(generation, 1).negated()))
        });
        bounds.reduce(|hull, bounds| bounds.including(Some(hull))).unwrap_or(Rect::centred(1, 1))
    }

    pub fn frames(&self) -> Frames {
        let count = if self.period * self.first.population() as u64 > MAX_FRAME_CELLS {
            1
        } else {
            self.period
        };
        let phases = (0..count as i64).zip(self.phases());
        let phases = phases.map(|(generation, phase)| {
            phase.shifted(self.offset(generation, 1).negated()).states().collect()
        });
        Frames { bounds: self.hull(), phases: phases.collect() }
    }

    /// A ship's speed.
    pub fn speed(&self) -> Option<String> {
        speed(self.travel, self.period)
    }

    /// `still life`, `period 3` or a ship's speed.
    pub fn motion(&self) -> String {
        self.speed().unwrap_or_else(|| match self.period {
            1 => "still life".into(),
            period => format!("period {period}"),
        })
    }

    /// Its apgcode, and its common name if it has one.
    pub fn names(&self) -> Option<(String, Option<&'static str>)> {
        let code = self.apgcode()?;
        let name = super::names::name(self.first.rule, &code);
        Some((code, name))
    }

    /// The canonical apgcode: the shortest over phases and orientations, then the first in order.
    /// Under an anisotropic rule, the pattern is not rotated or reflected.
    pub fn apgcode(&self) -> Option<String> {
        let (rule, bounds) = (self.first.rule, self.first.bounds()?);
        if !rule.has_apgcodes() || bounds.width.max(bounds.height) > MAX_APGCODE_SIDE {
            return None;
        }
        let ways = if rule.has_grid_symmetries() { rule.grid_symmetries() } else { 1 };
        // A code is read back at generation 0, so it must be of a phase with that background.
        let phases = self.phases().filter(|phase| phase.is_full == rule.is_stored_complemented(0));
        let codes = phases.flat_map(|phase| {
            (0..ways).map(move |way| {
                let turned =
                    Vec::from_iter(phase.states().map(|(at, state)| (rule.turned(at, way), state)));
                apgcode::encode(&turned, rule.states())
            })
        });
        let code = codes.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)))?;
        Some(match self.period {
            period if self.moves() => format!("xq{period}_{code}"),
            1 => format!("xs{}_{code}", self.first.population()),
            period => format!("xp{period}_{code}"),
        })
    }
}

/// A speed as people write it: `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6 oblique`.
pub fn speed(travel: Point, period: u64) -> Option<String> {
    let [x, y] = [travel.x, travel.y].map(i64::unsigned_abs);
    let common = (1..=period).rfind(|d| [x, y, period].iter().all(|n| n % d == 0))?;
    let (far, near, period) = (x.max(y) / common, x.min(y) / common, period / common);
    let (cells, direction) = match (far, near) {
        (0, _) => return None,
        (_, 0) => (far.to_string(), "orthogonal"),
        _ if far == near => (far.to_string(), "diagonal"),
        _ => (format!("({far},{near})"), "oblique"),
    };
    let over = if period == 1 { String::new() } else { format!("/{period}") };
    Some(format!("{}c{over} {direction}", if cells == "1" { "" } else { &cells }))
}
