//! Finds whether a pattern repeats as a whole.

use std::collections::HashMap;
use std::fmt;

use super::walls::Walls;
use super::{Cycle, SparsePattern};
use crate::Result;
use crate::grid::Point;

/// The generations that are searched, unless more are asked for.
pub const GENERATIONS: u64 = 2048;

/// What a pattern is, as a whole.
#[derive(Clone, Debug)]
pub enum Identity {
    Dies {
        generation: u64,
    },
    /// It is a phase of the cycle from generation `since` on.
    Repeats {
        since: u64,
        cycle: Cycle,
    },
    /// It neither died nor repeated within `generations`.
    Unknown {
        generations: u64,
    },
}

/// Steps a pattern until it repeats, for at most `generations`. The search ends sooner for a
/// growing pattern: the budget is `generations` steps of twice the initial population, or of 512
/// cells if that is more. It refuses a pattern whose walls would change the answer.
pub fn identify(sparse: &SparsePattern, generations: u64) -> Result<Identity> {
    let identity = search(sparse, generations);
    let walls = Walls::of(sparse);
    match &identity {
        &(Identity::Dies { generation: last } | Identity::Unknown { generations: last }) => {
            walls.check_run(sparse, last)?
        }
        Identity::Repeats { since, cycle } => {
            walls.check_run(sparse, since + cycle.period)?;
            walls.check_cycle(cycle, Point::default())?;
        }
    }
    Ok(identity)
}

fn search(sparse: &SparsePattern, generations: u64) -> Identity {
    let generations = generations.min(1 << 29);
    let mut budget = generations * (2 * sparse.population() as u64).max(512);
    let mut seen = HashMap::new();
    let mut searched = 0;
    for (generation, sparse) in (0..=generations).zip(sparse.generations()) {
        searched = generation;
        if sparse.population() == 0 {
            return Identity::Dies { generation };
        }
        // Fingerprints can collide, so the cells are compared over one more period.
        if let Some(since) = seen.insert(sparse.fingerprint(), generation)
            && let Some(cycle) = Cycle::starting_with(sparse.clone(), generation - since)
        {
            return Identity::Repeats { since, cycle };
        }
        let Some(left) = budget.checked_sub(sparse.population() as u64) else { break };
        budget = left;
    }
    Identity::Unknown { generations: searched }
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
        let (code, name) = cycle.names().unzip();
        name.flatten().map_or(Ok(()), |name| write!(f, ", the {name}"))?;
        match code {
            Some(code) if code.len() <= 200 => write!(f, ": {code}"),
            _ => write!(f, "."),
        }
    }
}
