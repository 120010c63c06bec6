//! The tasks that work on a copy of the world, so that the world itself can go on.
//!
//! The worker is asked for the copy, and the task's thread starts when that arrives.

use super::LifeUi;
use super::export;
use super::gallery::{self, Gallery};
use super::tasks::{SnapshotTask, TaskResult};
use crate::Result;
use crate::analysis::{self, Census, Fate, Identity};
use crate::engine::EngineSelector;
use crate::lab::verify;
use crate::simulation::{Runner, Simulation, WorldCopy};
use crate::util::error::refuse;
use crate::window::worker::{CopiedWorld, SessionCommand};

const VERIFIED_GENERATIONS: u64 = 256;

impl LifeUi {
    pub(super) fn work_on_a_copy(&mut self, task: SnapshotTask) {
        self.tab.worker.send(SessionCommand::CopyWorld);
        self.tasks.wait_for_copy(task);
    }

    pub(super) fn use_copy(&mut self, copy: Result<Box<CopiedWorld>>) -> Result<()> {
        let Some(task) = self.tasks.take_waiting() else { return Ok(()) };
        let copy = copy.inspect_err(|_| self.cancel_close())?;
        let selector = self.host.selector.clone();
        self.tasks.spawn(task.kind(), move || run(task, *copy, &selector));
        Ok(())
    }
}

fn run(
    task: SnapshotTask,
    CopiedWorld { world, edit_count, ages }: CopiedWorld,
    selector: &EngineSelector,
) -> Result<TaskResult> {
    let simulation = |world: WorldCopy| Simulation::selected(world.into_start(), selector);
    Ok(match task {
        SnapshotTask::Export(job) => TaskResult::Message(job.run(&mut simulation(world)?, ages)?),
        SnapshotTask::Identify(selection) => {
            let pattern = export::selected_pattern(&mut simulation(world)?, selection)?;
            TaskResult::Message(match analysis::identify(&pattern, analysis::GENERATIONS)? {
                unknown @ Identity::Unknown { .. } => Fate::of(&pattern, &unknown, 0)?.to_string(),
                identity => identity.to_string(),
            })
        }
        SnapshotTask::Census => {
            let mut simulation = simulation(world)?;
            let (rule, generation) = (simulation.rule(), simulation.exact_generation().clone());
            let census = Census::of(simulation.cells(), &generation, gallery::MAX_PLACES)?;
            TaskResult::Counted(Gallery::of_census(census, rule, generation, edit_count).into())
        }
        SnapshotTask::Verify => TaskResult::Message(verify_from(&mut simulation(world)?)?),
    })
}

fn verify_from(simulation: &mut Simulation) -> Result<String> {
    let first = simulation.exact_generation().short();
    let verdict = verify::run(simulation, &VERIFIED_GENERATIONS.into(), &mut Runner::default())?;
    if let Some(fault) = &verdict.fault {
        refuse!("Verification failed: {fault}");
    }
    let done = if verdict.is_verified() { "Verified" } else { "Partly checked" };
    Ok(format!("{done} {VERIFIED_GENERATIONS} generations from {first}: {}.", verdict.compared))
}
