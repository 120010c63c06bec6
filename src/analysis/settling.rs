//! Proves that a pattern settles, as its [`Fate`] does, within a budget that the caller sets.

use super::{Budget, Fate, Follower, Identity, RunEnd, SparsePattern, identify};

/// When a pattern has settled, counted from its present generation, and its period from then on.
#[derive(Clone, Copy, Debug)]
pub struct Settling {
    pub since: u64,
    pub period: u64,
}

impl Settling {
    /// `None` if there is no proof within so many generations and so much work, which is counted in
    /// steps of a tile or of a cell. A pattern that would meet its walls has none either.
    pub fn of(pattern: &SparsePattern, generations: u64, work: u64) -> Option<Self> {
        Self::into_objects(pattern, generations, work)
            .or_else(|| Self::as_a_whole(pattern, generations, work))
    }

    fn into_objects(pattern: &SparsePattern, generations: u64, work: u64) -> Option<Self> {
        if !pattern.rule.has_census() {
            return None;
        }
        let budget = Budget { generations, population: u64::MAX, work, ends_linear_growth: false };
        let mut follower = Follower::new(pattern.rule);
        let RunEnd::Settles(objects) = follower.follow(pattern, budget) else { return None };
        let fate = Fate::of_objects(pattern, follower.generation(), &objects, None).ok()?;
        Some(Self { since: fate.lifespan?, period: fate.period.unwrap_or(1) })
    }

    /// This also finds ships that are too large to be objects, and those of rules that have none.
    fn as_a_whole(pattern: &SparsePattern, generations: u64, work: u64) -> Option<Self> {
        let affordable = work / (pattern.population() as u64).max(1);
        match identify(pattern, generations.min(affordable)).ok()? {
            Identity::Dies { generation } => Some(Self { since: generation, period: 1 }),
            Identity::Repeats { since, cycle } => Some(Self { since, period: cycle.period }),
            Identity::Unknown { .. } => None,
        }
    }
}
