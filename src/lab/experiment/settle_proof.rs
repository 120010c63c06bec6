//! Finds that a run on the plane has settled, though it never repeats: its ships fly off for ever.
//!
//! Each time the run's length has doubled, its cells are given to [`Settling`], which follows them a
//! little way ahead. That may find that they had settled already. The cells of the look before are
//! then followed, to find when.

use crate::Result;
use crate::analysis::{self, Settling, SparsePattern};
use crate::grid::Space;
use crate::simulation::Simulation;

/// The work of one look ahead: a fraction of a second.
const WORK_OF_A_LOOK: u64 = 1 << 20;

#[derive(Default)]
pub struct SettleProof {
    /// The time of the next look.
    next_look: u64,
    /// The time and the cells of each earlier look. `None` where they were past the limits.
    earlier: Vec<(u64, Option<SparsePattern>)>,
}

impl SettleProof {
    pub fn is_due(&self, now: u64) -> bool {
        now >= self.next_look
    }

    /// When the world settles, if that can be proved now. Times are counted from the run's start.
    pub fn look(&mut self, simulation: &mut Simulation, now: u64) -> Result<Option<Settling>> {
        self.next_look = now.saturating_mul(2).max(analysis::GENERATIONS);
        if simulation.world().space != Space::Plane {
            return Ok(None);
        }
        let generation = simulation.exact_generation().clone();
        let pattern = match SparsePattern::of_world(simulation.cells(), &generation) {
            Err(error) if error.is_user_error() => None,
            pattern => Some(pattern?),
        };
        // Objects of longer periods take longer to prove, and a longer run can afford that.
        let ahead = (now / 4).max(analysis::GENERATIONS);
        let found =
            pattern.as_ref().and_then(|pattern| Settling::of(pattern, ahead, WORK_OF_A_LOOK));
        let settled = found.and_then(|found| self.first_settled(now, found, now + ahead));
        self.earlier.push((now, pattern));
        Ok(settled)
    }

    /// Goes back through the earlier looks to the last one before the world had settled. The proof
    /// that was `found` at time `now` needed no generation past `end`.
    fn first_settled(&self, mut now: u64, mut found: Settling, end: u64) -> Option<Settling> {
        for (time, pattern) in self.earlier.iter().rev() {
            if found.since > 0 {
                break;
            }
            // A longer run tries for a proof less often, so it may need to go further.
            found = Settling::of(pattern.as_ref()?, 2 * (end - time), u64::MAX)?;
            now = *time;
        }
        Some(Settling { since: now + found.since, ..found })
    }
}
