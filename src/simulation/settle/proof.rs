//! Finds that a run on the plane has settled, though it never repeats: its ships fly off for ever.
//!
//! Each time the run's length has doubled, a copy of its cells is given to [`prove_settling`],
//! which runs them a little way ahead. That may find that they had settled already. The cells of
//! the attempt before are then run too, to find when. This has no search for a period of its own.

use crate::Result;
use crate::analysis::period::Settled;
use crate::analysis::{self, SparsePattern, prove_settling};
use crate::grid::Space;
use crate::simulation::Simulation;

/// The work of one attempt: a fraction of a second.
const WORK_OF_AN_ATTEMPT: u64 = 1 << 20;

/// The attempts to prove that one run has settled. Times are generations from the run's start.
#[derive(Default)]
pub struct SettleProof {
    /// The time at which the next attempt is due.
    next_attempt: u64,
    /// In the order of their times.
    earlier_attempts: Vec<ProofAttempt>,
}

struct ProofAttempt {
    time: u64,
    /// The cells then. `None` if they were past a sparse pattern's limits.
    pattern: Option<SparsePattern>,
}

impl SettleProof {
    pub fn is_due(&self, now: u64) -> bool {
        now >= self.next_attempt
    }

    /// When the world settles, if that can be proved now.
    pub fn attempt(&mut self, simulation: &mut Simulation, now: u64) -> Result<Option<Settled>> {
        self.next_attempt = now.saturating_mul(2).max(analysis::IDENTIFY_GENERATIONS);
        if simulation.world().space != Space::Plane {
            return Ok(None);
        }
        let generation = simulation.exact_generation().clone();
        let pattern = match SparsePattern::of_world(simulation.reader(), &generation) {
            Ok(pattern) => Some(pattern),
            Err(error) if error.is_user_error() => None,
            Err(error) => return Err(error),
        };
        // Objects of longer periods take longer to prove, and a longer run can afford that.
        let ahead = (now / 4).max(analysis::IDENTIFY_GENERATIONS);
        let found =
            pattern.as_ref().and_then(|pattern| prove_settling(pattern, ahead, WORK_OF_AN_ATTEMPT));
        let settled = found.and_then(|found| self.traced_back(now, found, now + ahead));
        self.earlier_attempts.push(ProofAttempt { time: now, pattern });
        Ok(settled)
    }

    /// When the world first settled, given what was `found` of its cells at `time`. That proof
    /// needed no generation past `end`. This goes back through the attempts, to the last one before
    /// it had settled.
    fn traced_back(&self, mut time: u64, mut found: Settled, end: u64) -> Option<Settled> {
        for attempt in self.earlier_attempts.iter().rev() {
            if found.since > 0 {
                break;
            }
            time = attempt.time;
            // A longer run tries for a proof less often, so it may need to go further.
            found = prove_settling(attempt.pattern.as_ref()?, 2 * (end - time), u64::MAX)?;
        }
        Some(Settled { since: time + found.since, ..found })
    }
}
