//! A still life, an oscillator or a spaceship: its phases, its speed and its apgcode.

use num_integer::Integer;

use super::names;
use super::period::shape;
use super::sparse_cell::SparseCell;
use super::sparse_pattern::SparsePattern;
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
/// The most cells in all the frames of an animation. A larger animation has only its first frame.
const MAX_FRAME_CELLS: u64 = 1 << 15;
/// An animation shows `USUAL_FRAME_RATE` generations a second. If a period would then take longer
/// than `PATIENCE_SECONDS`, it is shown faster, up to `MAX_FRAME_RATE`.
const USUAL_FRAME_RATE: f32 = 6.0;
const PATIENCE_SECONDS: f32 = 3.0;
const MAX_FRAME_RATE: f32 = 30.0;

/// A pattern that comes back to its own shape.
#[derive(Clone, Debug)]
pub struct Cycle {
    pub period: u64,
    /// How far it moves in a period.
    pub travel: Point,
    /// The phase that its generations are counted from.
    first: SparsePattern,
}

/// The phase and orientation that name a cycle.
pub(super) struct Canonical {
    /// The generations from the cycle's first phase.
    pub phase: u64,
    /// A rotation or reflection, as [`Rule::turned`] numbers them.
    pub way: u8,
    /// The part of the apgcode that has the cells.
    code: String,
}

/// A cycle's phases as a camera that moves with it sees them.
pub struct Frames {
    /// A rectangle around all the phases.
    pub bounds: Rect,
    /// Each phase's cells, with their states.
    pub phases: Vec<Vec<(Point, u8)>>,
}

impl Frames {
    /// How long a period takes to show.
    pub fn seconds(&self) -> f32 {
        let count = self.phases.len() as f32;
        (count / USUAL_FRAME_RATE).min(PATIENCE_SECONDS).max(count / MAX_FRAME_RATE)
    }
}

impl Cycle {
    /// The cycle of a pattern that is known to repeat with this velocity.
    pub(super) fn new(first: SparsePattern, Velocity { period, travel }: Velocity) -> Self {
        Self { period, travel, first }
    }

    /// The cycle that starts with a pattern, if its period is at most so many generations.
    pub fn starting_with(first: SparsePattern, generations: u64) -> Option<Self> {
        shape::least_period(&first, generations).map(|velocity| Self::new(first, velocity))
    }

    /// The cycle that starts with a pattern, if that has its shape again after just this period.
    pub(super) fn with_period(first: SparsePattern, period: u64) -> Option<Self> {
        shape::test_period(&first, period).map(|velocity| Self::new(first, velocity))
    }

    /// The object that a census has given this code.
    pub fn of_apgcode(rule: Rule, code: &str) -> Result<Self> {
        let rule = rule.without_markings();
        let cells = apgcode::cells(code, rule)?.into_iter();
        let cells = cells.map(|(at, state)| SparseCell::new(at, state)).collect();
        let first = SparsePattern::empty(rule, &Count::ZERO)?.with_sorted(cells);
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

    /// Rotates or reflects it about (0, 0), in a way that [`Rule::turned`] numbers.
    pub(super) fn turned(&self, way: u8) -> Self {
        let travel = self.first.rule.turned(self.travel, way);
        Self { period: self.period, travel, first: self.first.turned(way) }
    }

    /// This cycle, with the phase that is so many generations on as its first.
    pub(super) fn later(&self, generations: u64) -> Self {
        Self { first: self.first.after(generations), ..*self }
    }

    /// Its cells at a generation, which may be before its first.
    pub(super) fn phase(&self, generation: i64) -> SparsePattern {
        let (periods, remainder) = generation.div_mod_floor(&(self.period as i64));
        let travel = Point { x: self.travel.x * periods, y: self.travel.y * periods };
        self.first.after(remainder as u64).shifted(travel)
    }

    /// Each generation of one period.
    pub fn phases(&self) -> impl Iterator<Item = SparsePattern> + use<> {
        self.first.generations().take(self.period as usize)
    }

    pub fn velocity(&self) -> Velocity {
        Velocity { period: self.period, travel: self.travel }
    }

    /// How far a camera that moves with it at a steady speed must move a generation's cells back.
    fn camera_shift(&self, generation: i64) -> Point {
        self.velocity().offset(generation, 1).negated()
    }

    /// The bounds of all its phases, as a camera that moves with it sees them.
    pub fn hull(&self) -> Rect {
        let bounds = (0..).zip(self.phases()).filter_map(|(generation, phase)| {
            Some(phase.bounds()?.shifted(self.camera_shift(generation)))
        });
        bounds.reduce(|hull, bounds| bounds.including(Some(hull))).unwrap_or(Rect::centred(1, 1))
    }

    pub fn frames(&self) -> Frames {
        let is_too_large = self.period * self.first.population() as u64 > MAX_FRAME_CELLS;
        let count = if is_too_large { 1 } else { self.period };
        let phases = (0..count as i64).zip(self.phases()).map(|(generation, phase)| {
            phase.shifted(self.camera_shift(generation)).states().collect()
        });
        Frames { bounds: self.hull(), phases: phases.collect() }
    }

    /// A ship's speed, such as `c/4 diagonal`.
    pub fn speed(&self) -> Option<String> {
        self.velocity().speed()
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
        let name = names::name(self.first.rule, &code);
        Some((code, name))
    }

    /// The phase and orientation with the shortest code, and of those the first in alphabetical
    /// order. Under an anisotropic rule, the pattern is not rotated or reflected.
    pub(super) fn canonical(&self) -> Canonical {
        let rule = self.first.rule;
        let ways = if rule.has_grid_symmetries() { rule.grid_symmetries() } else { 1 };
        // A code is read back at generation 0, so it must be of a phase with that background.
        let phases = (0..).zip(self.phases());
        let phases = phases.filter(|(_, cells)| cells.is_full == Background::is_full(rule, 0));
        let candidates = phases.flat_map(|(phase, cells)| {
            (0..ways).map(move |way| {
                let turned = cells.states().map(|(at, state)| (rule.turned(at, way), state));
                let code = apgcode::encode(&Vec::from_iter(turned), rule.states());
                Canonical { phase, way, code }
            })
        });
        candidates
            .min_by(|a, b| (a.code.len(), &a.code).cmp(&(b.code.len(), &b.code)))
            .expect("a phase has the background of generation 0")
    }

    /// Its canonical apgcode, unless it is too large or its rule has no such codes.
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
