//! Proves that a pattern settles, as its [`Fate`] does, but within a budget that the caller sets.

use super::fate::Fate;
use super::identify::{Identity, identify};
use super::period::Settled;
use super::settle_runner::{RunBudget, RunEnd, SettleRunner};
use super::sparse_pattern::SparsePattern;

/// When a pattern has settled, counted from its present generation, and its period from then on.
///
/// `None` if there is no proof within so many generations and so much work, which is counted in
/// steps of a tile or of a cell. A pattern that would meet its walls has no proof either.
pub fn prove_settling(pattern: &SparsePattern, generations: u64, work: u64) -> Option<Settled> {
    settles_into_objects(pattern, generations, work)
        .or_else(|| repeats_as_a_whole(pattern, generations, work))
}

fn settles_into_objects(pattern: &SparsePattern, generations: u64, work: u64) -> Option<Settled> {
    if !pattern.rule.has_census() {
        return None;
    }
    let budget = RunBudget { generations, population: u64::MAX, work, ends_linear_growth: false };
    let mut runner = SettleRunner::new(pattern.rule);
    let RunEnd::Settles(objects) = runner.run(pattern, budget) else { return None };
    let fate = Fate::of_objects(pattern, runner.generation(), &objects, None).ok()?;
    Some(Settled { since: fate.lifespan?, period: fate.period.unwrap_or(1) })
}

/// Finds ships that are too large to be objects, and the cycles of rules that have no census.
fn repeats_as_a_whole(pattern: &SparsePattern, generations: u64, work: u64) -> Option<Settled> {
    let affordable = work / (pattern.population() as u64).max(1);
    match identify(pattern, generations.min(affordable)).ok()? {
        Identity::Dies { generation } => Some(Settled { since: generation, period: 1 }),
        Identity::Repeats { since, cycle } => Some(Settled { since, period: cycle.period }),
        Identity::Unknown { .. } => None,
    }
}
