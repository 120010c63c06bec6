//! All that is found out about one pattern.

use serde::Serialize;

use super::cycle::Cycle;
use super::fate::Fate;
use super::identify::{IDENTIFY_GENERATIONS, Identity, identify, identify_until};
use super::sparse_pattern::SparsePattern;
use super::statistics::Statistics;
use crate::Result;
use crate::util::interrupt::Interrupt;

/// What a pattern is and what it becomes on the unbounded plane. It serialises with the keys of
/// `teralife identify --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Identification {
    /// `still life`, `oscillator`, `spaceship`, `dies out` or `none`.
    pub kind: &'static str,
    /// The name of a common object of Conway's rule.
    pub name: Option<&'static str>,
    /// The period with which it repeats as a whole.
    pub period: Option<u64>,
    /// The cells that it moves to the right in a period.
    pub dx: i64,
    /// The cells that it moves down in a period.
    pub dy: i64,
    /// A ship's speed, such as `c/4 diagonal`.
    pub speed: Option<String>,
    /// Its canonical code, if it repeats.
    pub apgcode: Option<String>,
    /// The generation from which it is of its kind.
    pub stable_since: Option<u64>,
    /// If its kind is `none`, the generations that were tried for a repeat.
    pub searched: Option<u64>,
    /// Its population as it was given.
    pub population: u64,
    /// The rule's canonical spelling.
    pub rule: String,
    /// More figures, if it repeats.
    #[serde(flatten)]
    pub statistics: Statistics,
    /// What it becomes.
    #[serde(flatten)]
    pub fate: Fate,
    /// If the cells came from a world with edges, a warning that this answer leaves the edges out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Identification {
    /// Identifies a pattern, and waits at most so many generations for the whole of it to repeat.
    pub(crate) fn of(
        pattern: &SparsePattern,
        generations: u64,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let identity = identify_until(pattern, generations, interrupt)?;
        let cycle = identity.cycle();
        let (apgcode, name) = cycle.and_then(Cycle::names).unzip();
        interrupt.check()?;
        let searched = match identity {
            Identity::Unknown { generations } => Some(generations),
            Identity::Dies { .. } | Identity::Repeats { .. } => None,
        };
        Ok(Self {
            kind: identity.kind(),
            name: name.flatten(),
            period: cycle.map(|cycle| cycle.period),
            dx: cycle.map_or(0, |cycle| cycle.travel.x),
            dy: cycle.map_or(0, |cycle| cycle.travel.y),
            speed: cycle.and_then(Cycle::speed),
            apgcode,
            stable_since: identity.since(),
            searched,
            population: pattern.population() as u64,
            rule: pattern.rule.to_string(),
            statistics: cycle.map(Statistics::of).unwrap_or_default(),
            fate: Fate::of(pattern, &identity, generations, interrupt)?,
            note: None,
        })
    }
}

/// Says what a pattern is or, if it does not repeat, what it becomes.
pub fn identify_in_words(pattern: &SparsePattern) -> Result<String> {
    Ok(match identify(pattern, IDENTIFY_GENERATIONS)? {
        unknown @ Identity::Unknown { .. } => {
            Fate::of(pattern, &unknown, 0, &Interrupt::default())?.to_string()
        }
        identity => identity.to_string(),
    })
}
