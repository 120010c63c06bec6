//! Turns "step N generations" into short submissions.
//!
//! A *pass* steps the cells from one texture into the other, by a number of generations that is
//! called its *length*. Passes come in *batches*: the device lists the jobs, steps them in passes
//! of one length for as long as the list is sure to be valid, and then records how they changed. A
//! pass over a very large world is cut into *chunks* of the list, and may span many submissions.

use std::collections::HashMap;
use std::time::Duration;

use wgpu::{Buffer, ComputePass};

use super::generation_log::{GenerationLog, LOGGED_GENERATIONS};
use super::in_flight::{InFlight, SubmittedSteps};
use super::jobs::{COUNT_BYTES, Jobs};
use super::kernels::StepKernel;
use super::plan::{Plan, SUBMISSION_TIME};
use super::preamble::REACH;
use super::tables::Tables;
use super::textures::Textures;
use crate::Result;
use crate::engine::Counting;
use crate::engine::tiling::{PASSES_AT_REST, Wake};
use crate::gpu::{Commands, Gpu};

/// The most dispatches in one submission, however small they are.
const MAX_DISPATCHES: u64 = 256;
/// The kernels for passes up to this length compile quickly on any adapter.
const CHEAP_LENGTH: u32 = 4;

/// Passes of one length, which share a list of jobs.
#[derive(Clone, Copy)]
struct PassBatch {
    length: u32,
    /// Which cells were listed.
    wake: Wake,
    /// The passes for which the list is still valid, counting the present one.
    passes_left: u32,
    /// The chunks of the present pass that have been dispatched.
    chunks_done: u32,
}

pub struct GpuStepper {
    /// Whether cells that cannot change are skipped. If not, the tiles' boxes are not kept.
    pub skips: bool,
    pub tables: Tables,
    pub in_flight: InFlight,
    plan: Plan,
    /// The step kernels that have been needed so far, by their passes' length.
    kernels: HashMap<u32, StepKernel>,
    jobs: Jobs,
    /// The batch whose jobs have been listed, and whose changes have not yet been recorded.
    batch: Option<PassBatch>,
    /// The length of the pass that the tiles' `changed` boxes describe, if they are valid.
    last_length: Option<u32>,
}

impl GpuStepper {
    pub async fn new(textures: &Textures, plan: Plan) -> Result<Self> {
        Ok(Self {
            skips: true,
            tables: Tables::new(textures).await?,
            in_flight: InFlight::default(),
            plan,
            kernels: HashMap::new(),
            jobs: Jobs::new(textures).await?,
            batch: None,
            last_length: None,
        })
    }

    /// Has every later pass count its generations. Their kernel must be that of `step.wgsl`.
    pub async fn start_counting(&mut self, textures: &Textures, counting: Counting) -> Result<()> {
        self.interrupt(textures);
        self.tables.log = Some(GenerationLog::new(&textures.gpu, counting).await?);
        self.kernels.clear();
        Ok(())
    }

    /// The most cell updates in one submission.
    pub fn budget(&self) -> u64 {
        self.plan.budget
    }

    /// The cell updates for one submission that is to take no longer than this.
    fn updates_in(&self, budget: Duration) -> u64 {
        let share = budget.div_duration_f64(SUBMISSION_TIME).min(1.0);
        ((self.plan.budget as f64 * share) as u64).max(1)
    }

    /// Compiles the kernels that these generations need. A long pass is left out if the run is too
    /// short to repay its compiling, and shorter passes then do its work.
    pub async fn prepare(&mut self, textures: &Textures, mut generations: u64) -> Result<()> {
        for length in textures.layout.shape.lengths() {
            let updates = generations.saturating_mul(textures.layout.part.whole.area());
            let is_worth_using = length <= CHEAP_LENGTH
                || updates >= self.plan.payback * u64::from(length)
                || self.kernels.contains_key(&length);
            if generations >= length.into() && is_worth_using {
                self.compile(textures, length).await?;
                generations %= u64::from(length);
            }
        }
        Ok(())
    }

    /// Makes sure that there is a kernel for passes of this length.
    async fn compile(&mut self, textures: &Textures, length: u32) -> Result<()> {
        if !self.kernels.contains_key(&length) {
            let Self { jobs, tables, plan, .. } = self;
            let kernel = StepKernel::compile(textures, jobs, tables, &plan.step, length).await?;
            self.kernels.insert(length, kernel);
        }
        Ok(())
    }

    /// The longest pass that has a kernel, of at most `generations`.
    fn length_for(&self, generations: u64) -> u32 {
        let fitting =
            self.kernels.keys().copied().filter(|&length| u64::from(length) <= generations);
        fitting.max().expect("the kernels were prepared")
    }

    /// Makes one submission when the device has room, and returns the generations that it
    /// completes. If the world is known to be at rest, generations are counted with no submission.
    pub async fn submit_steps(
        &mut self,
        textures: &mut Textures,
        generations: u64,
        budget: Duration,
    ) -> Result<u64> {
        if generations == 0 {
            return Ok(0);
        }
        self.prepare(textures, generations).await?;
        self.in_flight.room().await?;
        if let Some(period) = self.in_flight.rest_period()
            && period == self.length_for(generations)
        {
            let passes = (generations / u64::from(period)).min(PASSES_AT_REST);
            return Ok(passes * u64::from(period));
        }
        let gpu = textures.gpu.clone();
        let most = self.ready_the_log(textures, generations);
        let mut done = 0;
        let mut updates_left = self.updates_in(budget);
        let record = |stepper: &mut Self, pass: &mut ComputePass<'_>| {
            while done < most && updates_left > 0 {
                let length = stepper.length_for(generations - done);
                stepper.step_chunks(pass, textures, length, &mut updates_left);
                if stepper.has_finished_pass(textures, length) {
                    stepper.kernels[&length].end_pass(pass);
                    stepper.commit_pass(textures);
                    done += u64::from(length);
                }
            }
        };
        self.submit(&gpu, record).await?;
        if let Some(log) = self.tables.log.as_mut().filter(|_| done > 0) {
            log.request(&gpu, done).await?;
        }
        Ok(done)
    }

    /// Readies any log for a submission towards so many generations. Returns the generations after
    /// which that submission must begin no more passes.
    fn ready_the_log(&self, textures: &Textures, generations: u64) -> u64 {
        let Some(log) = &self.tables.log else { return generations };
        let length = self.length_for(generations);
        let goes_on =
            self.batch.is_some_and(|batch| batch.length == length && batch.chunks_done > 0);
        if !goes_on {
            log.clear(&textures.gpu);
        }
        // A pass of several chunks may go on in the next submission, so it has the log to itself.
        if textures.layout.chunks() > 1 {
            1
        } else {
            generations.min(LOGGED_GENERATIONS - u64::from(length))
        }
    }

    /// Makes one submission towards a pass, and leaves it to the caller to commit the pass.
    pub async fn submit_part_of_pass(
        &mut self,
        textures: &Textures,
        length: u32,
        budget: Duration,
    ) -> Result<()> {
        self.compile(textures, length).await?;
        self.in_flight.room().await?;
        let mut updates_left = self.updates_in(budget);
        let record = |stepper: &mut Self, pass: &mut ComputePass<'_>| {
            stepper.step_chunks(pass, textures, length, &mut updates_left)
        };
        self.submit(&textures.gpu, record).await
    }

    /// Whether all of a pass has been submitted.
    pub fn has_finished_pass(&self, textures: &Textures, length: u32) -> bool {
        self.batch.is_some_and(|batch| {
            batch.length == length && batch.chunks_done == textures.layout.chunks()
        })
    }

    /// Makes the texture that a finished pass wrote the present one.
    pub fn commit_pass(&mut self, textures: &mut Textures) {
        let batch = self.batch.as_mut().expect("a pass has been submitted");
        batch.passes_left -= 1;
        batch.chunks_done = 0;
        textures.current = 1 - textures.current;
    }

    /// Submits what `record` dispatches. The device must have room for it.
    async fn submit(
        &mut self,
        gpu: &Gpu,
        record: impl FnOnce(&mut Self, &mut ComputePass<'_>),
    ) -> Result<()> {
        let step_and_count = |commands: &mut Commands<'_>, buffer: &Buffer| {
            commands.compute(|pass| record(self, pass));
            self.jobs.copy_count(commands.copies(), buffer);
        };
        let job_count =
            gpu.request_bytes(COUNT_BYTES, step_and_count, bytemuck::pod_read_unaligned).await?;
        let period_if_idle =
            self.batch.filter(|batch| batch.wake == Wake::NearChanges).map(|batch| batch.length);
        self.in_flight.push(SubmittedSteps { job_count, period_if_idle });
        Ok(())
    }

    /// Dispatches the chunks of a pass until it is finished, or no cell updates are left to spend.
    fn step_chunks(
        &mut self,
        pass: &mut ComputePass<'_>,
        textures: &Textures,
        length: u32,
        updates_left: &mut u64,
    ) {
        let layout = &textures.layout;
        let mut batch = match self.batch {
            Some(batch) if batch.length == length && batch.passes_left > 0 => batch,
            _ => self.begin_batch(pass, textures, length),
        };
        while batch.chunks_done < layout.chunks() && *updates_left > 0 {
            let chunk = batch.chunks_done;
            if chunk == 0 {
                self.kernels[&length].begin_pass(pass, textures.current);
            }
            self.kernels[&length].select(pass, chunk, textures.current);
            self.jobs.launch_chunk(pass, chunk);
            let least_cost = self.plan.budget / MAX_DISPATCHES;
            let cost = layout.chunk_cost(chunk, length).max(least_cost);
            *updates_left = updates_left.saturating_sub(cost);
            batch.chunks_done += 1;
        }
        self.batch = Some(batch);
    }

    /// Ends any batch that is under way, and has the device list the jobs of the next.
    fn begin_batch(
        &mut self,
        pass: &mut ComputePass<'_>,
        textures: &Textures,
        length: u32,
    ) -> PassBatch {
        self.record_end_of_batch(pass, textures);
        let knows_changes = self.last_length == Some(length);
        let world = textures.layout.world;
        let reach_of_a_pass = length * world.rule.range();
        let wake = if self.skips && reach_of_a_pass <= REACH {
            // Cells that are counted must be stepped, even if they have settled.
            Wake::of(world, knows_changes && self.tables.log.is_none())
        } else {
            Wake::Everywhere
        };
        self.jobs.plan(pass, textures, wake);
        // After a change of length, the batch is one pass: that is enough to learn what can be
        // skipped.
        let is_learning = self.skips && !knows_changes;
        let passes_left = if is_learning { 1 } else { (REACH / reach_of_a_pass).max(1) };
        PassBatch { length, wake, passes_left, chunks_done: 0 }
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
        self.in_flight.forget_rest();
    }
}
