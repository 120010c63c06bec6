//! Decides how far all the slabs of a world step at a time, and when they exchange rows.
//!
//! Each generation invalidates as many of a slab's ghost rows as the rule's range, from the outside
//! in. One step is as many generations as the valid rows allow and as fit the time budget, judged
//! by the time that the last step took. Where even one pass does not fit, the slabs work on it a
//! time slice at a time, and commit it together.

use std::time::Duration;

use crate::Result;
use crate::engine::GridSpec;
use crate::engine::gpu::SHORT_PASSES;
use crate::util::time::Instant;

/// The cell updates a second that are assumed until a step has been timed.
const ASSUMED_RATE: f64 = 2e10;

/// What every slab is told to do at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub enum SlabAction {
    /// Update this many ghost rows.
    Exchange(u32),
    /// Step this many generations.
    Step(u32),
    /// Work for about this long on a pass of this length.
    WorkOnPass(u32, Duration),
    /// Make the result of a finished pass the present generation.
    CommitPass,
}

#[derive(Clone, Copy, Debug)]
pub struct SlabSchedule {
    /// The ghost rows that an exchange updates on each side of a slab.
    ghost_rows: u32,
    /// How many of those are still right. It is never more than `ghost_rows`.
    valid_rows: u32,
    /// The rule's range, which is the number of ghost rows that each generation uses up.
    range: u32,
    /// Whether the edges are twisted. Their border serves for one pass, so each pass needs an exchange.
    has_a_border: bool,
    /// The longest pass that every slab can make.
    pass_length: u32,
    /// The time of one generation at [`ASSUMED_RATE`].
    assumed_seconds: f64,
    /// The estimated time of one generation.
    seconds: f64,
    /// The time spent so far on a pass that is unfinished. It is zero only if there is none.
    spent: Duration,
}

/// What the slabs are to do next.
#[derive(Clone, Copy)]
enum NextStep {
    /// Step this many generations within one time slice.
    Whole(u32),
    /// Work on one pass of this length, which may take several time slices.
    Sliced(u32),
}

impl SlabSchedule {
    /// For slabs that begin at these rows, with at most `most_ghost_rows` ghost rows.
    pub fn new(
        world: GridSpec,
        first_rows: &[u32],
        most_ghost_rows: u32,
        pass_length: u32,
    ) -> Self {
        let ends = first_rows[1..].iter().copied().chain([world.size.height()]);
        let heights = ends.zip(first_rows).map(|(end, start)| end - start);
        let thinnest = heights.min().expect("there is a slab");
        let seconds = world.size.area() as f64 / ASSUMED_RATE;
        Self {
            ghost_rows: most_ghost_rows.min(thinnest),
            valid_rows: 0,
            range: world.rule.range(),
            has_a_border: world.edges.is_twisted(),
            pass_length,
            assumed_seconds: seconds,
            seconds,
            spent: Duration::ZERO,
        }
    }

    /// Records that the cells have been changed from outside, so the ghost rows and the time may
    /// both be wrong.
    pub fn reset(&mut self) {
        self.valid_rows = 0;
        self.seconds = self.assumed_seconds;
        self.spent = Duration::ZERO;
    }

    /// Steps under the contract of [`Engine::advance`](crate::engine::Engine::advance).
    ///
    /// `act` runs an action on every slab, and returns
    /// whether they have all finished it.
    pub fn advance(
        &mut self,
        generations: u64,
        budget: Duration,
        mut act: impl FnMut(SlabAction) -> Result<bool>,
    ) -> Result<u64> {
        let Some(next) = self.next_step(generations, budget) else { return Ok(0) };
        let (NextStep::Whole(length) | NextStep::Sliced(length)) = next;

        let start = Instant::now();
        if length * self.range > self.valid_rows {
            act(SlabAction::Exchange(self.ghost_rows))?;
            self.valid_rows = self.ghost_rows;
        }
        let is_done = match next {
            NextStep::Whole(_) => act(SlabAction::Step(length))?,
            NextStep::Sliced(_) => {
                let has_finished = act(SlabAction::WorkOnPass(length, budget))?;
                if has_finished { act(SlabAction::CommitPass)? } else { false }
            }
        };
        self.spent += start.elapsed().max(Duration::from_nanos(1));
        if !is_done {
            return Ok(0);
        }
        self.seconds = std::mem::take(&mut self.spent).as_secs_f64() / f64::from(length);
        self.valid_rows = if self.has_a_border { 0 } else { self.valid_rows - length * self.range };
        Ok(length.into())
    }

    /// `None` if there is no generation to step.
    fn next_step(&self, generations: u64, budget: Duration) -> Option<NextStep> {
        let between_exchanges = self.ghost_rows / self.range;
        let most = generations.min(between_exchanges.into()) as u32;
        let longest_pass = most.min(self.pass_length);
        let mut pass_lengths = [self.pass_length].into_iter().chain(SHORT_PASSES);
        let pass = pass_lengths.find(|&pass| pass <= longest_pass)?;
        let affordable = (budget.as_secs_f64() / self.seconds) as u32;
        let is_under_way = !self.spent.is_zero();
        if pass > affordable || is_under_way || self.has_a_border {
            return Some(NextStep::Sliced(pass));
        }
        // A short pass at the end of each step would spoil the skipping of settled cells. So a step
        // is a whole number of the usual passes, unless it is the last or has no room for one.
        let length = most.min(affordable);
        let may_end_short = u64::from(length) == generations || pass < self.pass_length;
        Some(NextStep::Whole(if may_end_short { length } else { length / pass * pass }))
    }
}

#[cfg(test)]
mod tests {
    use super::SlabAction::*;
    use super::*;
    use crate::engine::TIME_SLICE;
    use crate::testing;

    /// The actions and result of one `advance`, given whether the slabs finish their pass.
    fn actions(
        schedule: &mut SlabSchedule,
        generations: u64,
        finishes: bool,
    ) -> (Vec<SlabAction>, u64) {
        let mut actions = Vec::new();
        let done = schedule.advance(generations, TIME_SLICE, |action| {
            actions.push(action);
            Ok(finishes)
        });
        (actions, done.unwrap())
    }

    #[test]
    fn a_vast_world_is_stepped_a_part_of_a_pass_at_a_time_until_it_proves_quick() {
        let mut schedule =
            SlabSchedule::new(testing::world("200000", "B3/S23"), &[0, 100_000], 64, 12);
        assert_eq!(
            actions(&mut schedule, 1000, false),
            (vec![Exchange(64), WorkOnPass(12, TIME_SLICE)], 0)
        );
        assert_eq!(
            actions(&mut schedule, 1000, true),
            (vec![WorkOnPass(12, TIME_SLICE), CommitPass], 12)
        );
        schedule.seconds = TIME_SLICE.as_secs_f64() / 40.0;
        assert_eq!(actions(&mut schedule, 988, true), (vec![Step(36)], 36));
        schedule.seconds = 1e-6;
        assert_eq!(actions(&mut schedule, 952, true), (vec![Exchange(64), Step(60)], 60));
    }
}
