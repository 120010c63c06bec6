//! A still life, an oscillator or a spaceship: its phases, its speed and its apgcode.

use num_integer::Integer;

use super::SparsePattern;
use super::sparse_pattern::key;
use super::velocity::Velocity;
use crate::engine::plane::Background;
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

/// The phase and orientation that name a cycle.
pub(super) struct Canonical {
    pub phase: u64,
    /// As [`Rule::turned`].
    pub way: u8,
    /// The part of the apgcode that has the cells.
    code: String,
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

    /// The cycle that starts with a pattern, if that has its shape again after just this period.
    pub(super) fn with_period(first: SparsePattern, period: u64) -> Option<Self> {
        let travel = first.after(period).travel_from(&first)?;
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

    pub(super) fn shifted(self, by: Point) -> Self {
        Self { first: self.first.shifted(by), ..self }
    }

    /// As [`Rule::turned`].
    pub(super) fn turned(&self, way: u8) -> Self {
        let travel = self.first.rule.turned(self.travel, way);
        Self { period: self.period, travel, first: self.first.turned(way) }
    }

    /// The same cycle, from so many generations on.
    pub(super) fn later(&self, generations: u64) -> Self {
        Self { first: self.first.after(generations), ..*self }
    }

    /// Its cells at a generation, which may be before its first.
    pub(super) fn phase(&self, generation: i64) -> SparsePattern {
        let (periods, rest) = generation.div_mod_floor(&(self.period as i64));
        let travel = Point { x: self.travel.x * periods, y: self.travel.y * periods };
        self.first.after(rest as u64).shifted(travel)
    }

    /// Each generation of one period.
    pub fn phases(&self) -> impl Iterator<Item = SparsePattern> + use<> {
        self.first.generations().take(self.period as usize)
    }

    pub fn velocity(&self) -> Velocity {
        Velocity { period: self.period, travel: self.travel }
    }

    /// The bounds of all its phases, each moved back by its [`Velocity::offset`].
    pub fn hull(&self) -> Rect {
        let bounds = (0..).zip(self.phases()).filter_map(|(generation, phase)| {
            Some(phase.bounds()?.shifted(self.velocity().offset(generation, 1).negated()))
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
            phase.shifted(self.velocity().offset(generation, 1).negated()).states().collect()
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

    /// The phase and orientation with the shortest code, and then the first in order. Under an
    /// anisotropic rule, the pattern is not rotated or reflected.
    pub(super) fn canonical(&self) -> Canonical {
        let rule = self.first.rule;
        let ways = if rule.has_grid_symmetries() { rule.grid_symmetries() } else { 1 };
        // A code is read back at generation 0, so it must be of a phase with that background.
        let phases = (0..).zip(self.phases());
        let phases = phases.filter(|(_, cells)| cells.is_full == Background::is_full(rule, 0));
        let all = phases.flat_map(|(phase, cells)| {
            (0..ways).map(move |way| {
                let turned = cells.states().map(|(at, state)| (rule.turned(at, way), state));
                let code = apgcode::encode(&Vec::from_iter(turned), rule.states());
                Canonical { phase, way, code }
            })
        });
        all.min_by(|a, b| (a.code.len(), &a.code).cmp(&(b.code.len(), &b.code)))
            .expect("a phase has the background of generation 0")
    }

    /// Its canonical apgcode.
    pub fn apgcode(&self) -> Option<String> {
        let bounds = self.first.bounds()?;
        let is_too_large = bounds.width.max(bounds.height) > MAX_APGCODE_SIDE;
        if is_too_large || !self.first.rule.has_apgcodes() {
            return None;
        }
        let code = self.canonical().code;
        Some(match self.period {
            period if self.moves() => format!("xq{period}_{code}"),
            1 => format!("xs{}_{code}", self.first.population()),
            period => format!("xp{period}_{code}"),
        })
    }
}

/// The least common multiple of two periods, or the greatest number if it is past that.
pub fn common_period(a: u64, b: u64) -> u64 {
    a.saturating_mul(b / a.gcd(&b))
}

/// A speed as people write it: `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6 oblique`.
pub fn speed(travel: Point, period: u64) -> Option<String> {
    let [x, y] = [travel.x, travel.y].map(i64::unsigned_abs);
    let common = x.gcd(&y).gcd(&period);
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
