//! `teralife run`, and `teralife --verify`.

mod flags;
mod job;
mod requeue;

use super::progress::Progress;
use super::{Outcome, note};
use crate::Result;
use crate::engine::{EngineKind, EngineSelector};
use crate::lab::experiment::{Runner, Stability};
use crate::simulation::{Setup, Simulation};
use crate::util::interrupt::Interrupt;
pub use flags::RunFlags;
use job::Job;

pub fn run(mut flags: RunFlags) -> Result<Outcome> {
    let mut setup = Setup::from(std::mem::take(&mut flags.world));
    // In `--until-stable population`, the last word is no pattern unless there is such a file.
    if let Some(stability) = setup
        .pattern_name()
        .filter(|name| !name.exists())
        .and_then(|name| Stability::named(name.to_str()?))
        && flags.watch.until_stable.is_some()
    {
        (flags.watch.until_stable, setup.pattern) = (Some(stability), None);
    }
    if flags.verify && setup.engine.kind == EngineKind::Auto {
        setup.engine.kind = EngineKind::Gpu;
    }
    if flags.mpi { run_on_ranks(flags, &setup) } else { run_on(flags, &setup, &setup.selector()) }
}

#[cfg(feature = "mpi")]
fn run_on_ranks(flags: RunFlags, setup: &Setup) -> Result<Outcome> {
    let led =
        crate::engine::cluster::run(&setup.engine, |selector| run_on(flags, setup, &selector))?;
    Ok(led.unwrap_or(Outcome::Done))
}

#[cfg(not(feature = "mpi"))]
fn run_on_ranks(_: RunFlags, _: &Setup) -> Result<Outcome> {
    Err(super::output::built_without("mpi"))
}

fn run_on(flags: RunFlags, setup: &Setup, selector: &EngineSelector) -> Result<Outcome> {
    let mut job = Job::new(flags, setup)?;
    let start = setup.start()?;
    let generations = job.validate(&start, setup)?;
    let interrupt =
        if job.has_files_to_finish() { Interrupt::catch()? } else { Interrupt::default() };
    let simulation = Simulation::selected(start, selector)?;
    let last = simulation.generation_after(generations)?;
    let (mut simulation, notes) = job.claim_checkpoint(simulation, setup, last)?;
    notes.into_iter().for_each(note);

    let generations = last - simulation.generation();
    let (first, progress) =
        (simulation.generation(), Progress::new(generations, simulation.size()));
    let show = |generation: u64| progress.show(generation - first);
    let mut runner = Runner { interrupt, progress: &show, ..Runner::default() };
    let stepped = job.step(&mut simulation, &mut runner, generations);
    progress.clear();
    let findings = job.finish(&mut simulation, &mut runner, stepped)?;
    job.deliver(&mut simulation, &runner, findings)
}
