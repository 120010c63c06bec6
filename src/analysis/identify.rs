//! Finds whether a pattern repeats as a whole.

use std::fmt;

use super::cycle::Cycle;
use super::period::shape::SeenShapes;
use super::sparse_pattern::SparsePattern;
use super::walls::Walls;
use crate::Result;
use crate::grid::Point;
use crate::util::interrupt::Interrupt;

/// The generations that are searched, unless more are asked for.
pub const IDENTIFY_GENERATIONS: u64 = 2048;
/// No search is longer, so that cells at the speed of light stay within what a sparse pattern can
/// hold.
const MAX_GENERATIONS: u64 = 1 << 29;
/// A search can always afford to step so many cells in each of its generations.
const AFFORDABLE_POPULATION: u64 = 512;
/// A longer apgcode is left out of a sentence.
const MAX_QUOTED_CODE: usize = 200;

/// What a pattern is, as a whole.
#[derive(Clone, Debug)]
pub enum Identity {
    /// It has no cells from `generation` on.
    Dies { generation: u64 },
    /// It is a phase of the cycle from generation `since` on.
    Repeats { since: u64, cycle: Cycle },
    /// It neither died nor repeated within `generations`.
    Unknown { generations: u64 },
}

/// Steps a pattern until it repeats, for at most `generations`. The search ends sooner for a
/// pattern that grows. A pattern whose walls would change the answer is refused.
pub fn identify(pattern: &SparsePattern, generations: u64) -> Result<Identity> {
    identify_until(pattern, generations, &Interrupt::default())
}

/// Does what [`identify`] does, unless it is interrupted.
pub(super) fn identify_until(
    pattern: &SparsePattern,
    generations: u64,
    interrupt: &Interrupt,
) -> Result<Identity> {
    let identity = search(pattern, generations.min(MAX_GENERATIONS), interrupt)?;
    let walls = Walls::of(pattern);
    match &identity {
        &Identity::Dies { generation } => walls.check_run(pattern, generation)?,
        &Identity::Unknown { generations } => walls.check_run(pattern, generations)?,
        Identity::Repeats { since, cycle } => {
            walls.check_run(pattern, since + cycle.period)?;
            walls.check_cycle(cycle, Point::default())?;
        }
    }
    Ok(identity)
}

fn search(start: &SparsePattern, generations: u64, interrupt: &Interrupt) -> Result<Identity> {
    // The cells that may still be stepped: enough for all the generations, if the population only
    // doubles.
    let mut budget = generations * (2 * start.population() as u64).max(AFFORDABLE_POPULATION);
    let mut seen = SeenShapes::default();
    let mut searched = 0;
    for (generation, pattern) in (0..=generations).zip(start.generations()) {
        interrupt.check()?;
        searched = generation;
        if pattern.population() == 0 {
            return Ok(Identity::Dies { generation });
        }
        if let Some((since, velocity)) = seen.record(generation, &pattern) {
            return Ok(Identity::Repeats { since, cycle: Cycle::new(pattern, velocity) });
        }
        let Some(left) = budget.checked_sub(pattern.population() as u64) else { break };
        budget = left;
    }
    Ok(Identity::Unknown { generations: searched })
}

impl Identity {
    pub fn cycle(&self) -> Option<&Cycle> {
        if let Self::Repeats { cycle, .. } = self { Some(cycle) } else { None }
    }

    /// The generation from which it is dead or repeats.
    pub fn since(&self) -> Option<u64> {
        match *self {
            Self::Dies { generation: since } | Self::Repeats { since, .. } => Some(since),
            Self::Unknown { .. } => None,
        }
    }

    /// The `kind` in `teralife identify --json`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Dies { .. } => "dies out",
            Self::Repeats { cycle, .. } if cycle.moves() => "spaceship",
            Self::Repeats { cycle, .. } if cycle.period == 1 => "still life",
            Self::Repeats { .. } => "oscillator",
            Self::Unknown { .. } => "none",
        }
    }
}

/// One sentence.
impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (since, cycle) = match self {
            Self::Dies { generation } => {
                return write!(f, "It dies out after {generation} generations.");
            }
            Self::Unknown { generations } => {
                return write!(f, "It does not repeat within {generations} generations.");
            }
            Self::Repeats { since, cycle } => (since, cycle),
        };
        match since {
            0 => write!(f, "It is ")?,
            since => write!(f, "From generation {since} it is ")?,
        }
        match (cycle.speed(), cycle.period) {
            (Some(speed), period) => write!(f, "a {speed} spaceship of period {period}")?,
            (None, 1) => write!(f, "a still life")?,
            (None, period) => write!(f, "an oscillator of period {period}")?,
        }
        let Some((code, name)) = cycle.names() else { return write!(f, ".") };
        if let Some(name) = name {
            write!(f, ", the {name}")?;
        }
        if code.len() <= MAX_QUOTED_CODE { write!(f, ": {code}") } else { write!(f, ".") }
    }
}
