//! Turns "step N generations" into short submissions.
//!
//! Work comes in *batches*: the device lists the jobs, steps them in passes of one length for as
//! long as the list is sure to be valid, then records how they changed. A pass over a very large
//! world is cut into *chunks* of the list, and may span many submissions.

use std::collections::HashMap;
use std::time::Duration;

use wgpu::ComputePass;

use super::jobs::{COUNT_BYTES, Jobs};
use super::kernels;
use super::one_generation::Tables;
use super::plan::{Plan, SUBMISSION_TIME, tile_cost};
use super::preamble::REACH;
use super::textures::Textures;
use crate::Result;
use crate::engine::tiling::{PASSES_AT_REST, Wake};
use crate::gpu::{Gpu, Kernel, ReadBack};

/// The most dispatches in one submission, however small they are.
const MAX_DISPATCHES: u64 = 256;
/// Kernels up to this depth compile quickly on any adapter.
const CHEAP_LENGTH: u32 = 4;

#[derive(Clone, Copy)]
struct Batch {
    length: u32,
    wake: Wake,
    passes_left: u32,
    /// The chunks of the present pass that have been dispatched.
    chunks_done: u32,
}

/// A submission that may not be done. It ends by copying the number of jobs in its last batch.
struct InFlight {
    job_count: ReadBack,
    /// If the count turns out to be 0, a pass of this length changes nothing.
    period: Option<u32>,
}

impl InFlight {
    /// Waits for it, and returns a length of pass that it has shown to change nothing.
    fn rest_period(self, gpu: &Gpu) -> Result<Option<u32>> {
        let has_no_jobs = self.job_count.finish(gpu, |bytes| bytes == [0; 4])?;
        Ok(self.period.filter(|_| has_no_jobs))
    }
}

pub struct GpuStepper {
    pub skips: bool,
    pub tables: Tables,
    plan: Plan,
    gates: usize,
    /// The step kernels that have been needed so far, by their passes' length.
    kernels: HashMap<u32, Kernel>,
    jobs: Jobs,
    batch: Option<Batch>,
    /// The length of the pass that the tiles' `changed` boxes describe.
    last_length: Option<u32>,
    /// A length of pass that is known to change nothing.
    rest_period: Option<u32>,
    in_flight: Option<InFlight>,
}

impl GpuStepper {
    pub fn new(textures: &Textures, plan: Plan, gates: usize) -> Result<Self> {
        Ok(Self {
            skips: true,
            tables: Tables::new(&textures.gpu, &textures.layout)?,
            plan,
            gates,
            kernels: HashMap::new(),
            jobs: Jobs::new(textures)?,
            batch: None,
            last_length: None,
            rest_period: None,
            in_flight: None,
        })
    }

    pub fn budget(&self) -> u64 {
        self.plan.budget
    }

    /// The cell updates for one submission that is to take no longer than this.
    fn updates_in(&self, budget: Duration) -> u64 {
        let share = budget.div_duration_f64(SUBMISSION_TIME).min(1.0);
        ((self.plan.budget as f64 * share) as u64).max(1)
    }

    /// Compiles the kernels that these generations need.
    pub fn prepare(&mut self, textures: &Textures, mut generations: u64) -> Result<()> {
        for length in textures.layout.shape.lengths() {
            let updates = generations.saturating_mul(textures.layout.part.whole.area());
            let is_worth_compiling =
                length <= CHEAP_LENGTH || updates >= self.plan.payback * u64::from(length);
            if generations >= length.into()
                && (is_worth_compiling || self.kernels.contains_key(&length))
            {
                self.compile(textures, length)?;
                generations %= u64::from(length);
            }
        }
        Ok(())
    }

    fn compile(&mut self, textures: &Textures, length: u32) -> Result<()> {
        if !self.kernels.contains_key(&length) {
            self.kernels.insert(
                length,
                kernels::compile(textures, &self.jobs, &self.tables, &self.plan.step, length)?,
            );
        }
        Ok(())
    }

    /// The longest pass that has a kernel, of at most `generations`.
    fn length_for(&self, generations: u64) -> u32 {
        let fitting =
            self.kernels.keys().copied().filter(|&length| u64::from(length) <= generations);
        fitting.max().expect("the kernels were prepared")
    }

    /// Makes one submission, unless the world is known to be at rest.
    pub fn advance(
        &mut self,
        textures: &mut Textures,
        generations: u64,
        budget: Duration,
    ) -> Result<u64> {
        if generations == 0 {
            return Ok(0);
        }
        self.prepare(textures, generations)?;
        if let Some(period) =
            self.rest_period.filter(|&period| period == self.length_for(generations))
        {
            return Ok((generations / u64::from(period)).min(PASSES_AT_REST) * u64::from(period));
        }
        let mut done = 0;
        let mut allowed = self.updates_in(budget);
        self.submit(&textures.gpu.clone(), |stepper, pass| {
            while done < generations && allowed > 0 {
                let length = stepper.length_for(generations - done);
                stepper.step_chunks(pass, textures, length, &mut allowed);
                if stepper.has_finished_pass(textures, length) {
                    stepper.commit_pass(textures);
                    done += u64::from(length);
                }
            }
        })?;
        Ok(done)
    }

    /// Makes one submission towards a pass.
    pub fn work_on_pass(
        &mut self,
        textures: &Textures,
        length: u32,
        budget: Duration,
    ) -> Result<()> {
        self.compile(textures, length)?;
        let mut allowed = self.updates_in(budget);
        self.submit(&textures.gpu, |stepper, pass| {
            stepper.step_chunks(pass, textures, length, &mut allowed)
        })
    }

    /// Whether all of a pass has been submitted.
    pub fn has_finished_pass(&self, textures: &Textures, length: u32) -> bool {
        self.batch.is_some_and(|batch| {
            batch.length == length && batch.chunks_done == textures.layout.chunks()
        })
    }

    /// Makes the other texture the present one.
    pub fn commit_pass(&mut self, textures: &mut Textures) {
        let batch = self.batch.as_mut().expect("a pass has been submitted");
        batch.passes_left -= 1;
        batch.chunks_done = 0;
        textures.current = 1 - textures.current;
    }

    /// Submits what `record` dispatches, and waits for the submission before: the device never
    /// idles, and never has more than two queued.
    fn submit(
        &mut self,
        gpu: &Gpu,
        record: impl FnOnce(&mut Self, &mut ComputePass<'_>),
    ) -> Result<()> {
        let job_count = gpu.begin_read_back(COUNT_BYTES, |commands, buffer| {
            commands.compute(|pass| record(self, pass));
            self.jobs.copy_count(commands.copies(), buffer);
        })?;
        let period =
            self.batch.filter(|batch| batch.wake == Wake::NearChanges).map(|batch| batch.length);
        let previous = self.in_flight.replace(InFlight { job_count, period });
        let rest_period = previous.map(|previous| previous.rest_period(gpu)).transpose()?;
        self.rest_period = rest_period.flatten().filter(|&length| Some(length) == period);
        Ok(())
    }

    /// Waits for the last submission.
    pub fn finish(&mut self, gpu: &Gpu) -> Result<()> {
        if let Some(last) = self.in_flight.take() {
            self.rest_period = last.rest_period(gpu)?;
        }
        Ok(())
    }

    /// Dispatches the chunks of a pass until the cell updates that are `allowed` are used up.
    fn step_chunks(
        &mut self,
        pass: &mut ComputePass<'_>,
        textures: &Textures,
        length: u32,
        allowed: &mut u64,
    ) {
        let layout = &textures.layout;
        let mut batch = match self.batch {
            Some(batch) if batch.length == length && batch.passes_left > 0 => batch,
            _ => self.begin_batch(pass, textures, length),
        };
        while batch.chunks_done < layout.chunks() && *allowed > 0 {
            self.kernels[&length].select(pass, 2 * batch.chunks_done as usize + textures.current);
            self.jobs.launch_chunk(pass, batch.chunks_done);
            // The host does not know how many jobs there are, so it allows for every tile.
            let tiles =
                (layout.tiles() - batch.chunks_done * layout.chunk_tiles).min(layout.chunk_tiles);
            let cost =
                u64::from(tiles) * tile_cost(layout.world, layout.tiling, self.gates, length);
            *allowed = allowed.saturating_sub(cost.max(self.plan.budget / MAX_DISPATCHES));
            batch.chunks_done += 1;
        }
        self.batch = Some(batch);
    }

    fn begin_batch(
        &mut self,
        pass: &mut ComputePass<'_>,
        textures: &Textures,
        length: u32,
    ) -> Batch {
        self.record_end_of_batch(pass, textures);
        let knows_changes = self.last_length == Some(length);
        let world = textures.layout.world;
        let reach = length * world.rule.range();
        let wake = if self.skips && reach <= REACH {
            Wake::of(world, knows_changes)
        } else {
            Wake::Everywhere
        };
        self.jobs.plan(pass, textures, wake);
        // After a change of length, one pass is enough to learn what can be skipped.
        let passes_left = if knows_changes || !self.skips { (REACH / reach).max(1) } else { 1 };
        Batch { length, wake, passes_left, chunks_done: 0 }
    }

    /// Ends the batch, if there is one. A pass that is not committed is abandoned.
    fn record_end_of_batch(&mut self, pass: &mut ComputePass<'_>, textures: &Textures) {
        let Some(batch) = self.batch.take() else { return };
        if self.skips {
            self.jobs.watch(pass, textures);
        }
        // After a part of a pass the other texture mixes two generations, so the recorded changes
        // are not valid.
        self.last_length = (batch.chunks_done == 0).then_some(batch.length);
    }

    /// Ends the batch now, so that the tiles' boxes are up to date.
    pub fn end_batch(&mut self, textures: &Textures) {
        if self.batch.is_some() {
            textures.gpu.compute(|pass| self.record_end_of_batch(pass, textures));
        }
    }

    /// Ends the batch before the cells are changed from outside.
    pub fn interrupt(&mut self, textures: &Textures) {
        self.end_batch(textures);
        self.rest_period = None;
        if let Some(submission) = &mut self.in_flight {
            submission.period = None;
        }
    }
}
