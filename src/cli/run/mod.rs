//! `teralife run`, and `teralife --verify`.

mod flags;
mod job;
mod requeue;

use super::progress::Progress;
use super::{Outcome, note};
use crate::engine::{EngineChoice, EngineKind, EngineSelector};
use crate::lab::experiment::{Runner, Stability};
use crate::simulation::{Setup, Simulation};
use crate::util::error::refuse;
use crate::util::interrupt::Interrupt;
use crate::{Count, Result};
pub use flags::RunFlags;
use job::Job;

pub fn run(mut flags: RunFlags) -> Result<Outcome> {
    let mut setup = Setup::from(std::mem::take(&mut flags.world));
    // clap reads the last word of `--until-stable population` as the pattern, since the flag's value
    // needs an `=`. It is taken as the value unless there is such a file.
    if let Some(stability) = setup
        .pattern_name()
        .filter(|name| !name.exists())
        .and_then(|name| Stability::named(name.to_str()?))
        && flags.watch.until_stable.is_some()
    {
        flags.watch.until_stable = Some(stability);
        setup.pattern = None;
    }
    // On a grid, it is the shader that is to be verified.
    let mut choice = setup.engine.clone();
    if flags.verify && choice.kind == EngineKind::Auto {
        choice.kind = EngineKind::Gpu;
    }
    if flags.mpi {
        run_on_ranks(flags, &setup, &choice)
    } else {
        run_on(flags, &setup, &EngineSelector::new(choice))
    }
}

#[cfg(feature = "mpi")]
fn run_on_ranks(flags: RunFlags, setup: &Setup, choice: &EngineChoice) -> Result<Outcome> {
    let outcome = crate::engine::cluster::run(choice, |selector| run_on(flags, setup, &selector))?;
    // Only the leading rank has an outcome.
    Ok(outcome.unwrap_or(Outcome::Done))
}

#[cfg(not(feature = "mpi"))]
fn run_on_ranks(_: RunFlags, _: &Setup, _: &EngineChoice) -> Result<Outcome> {
    Err(super::output::built_without("mpi"))
}

fn run_on(flags: RunFlags, setup: &Setup, selector: &EngineSelector) -> Result<Outcome> {
    let is_on_ranks = flags.mpi;
    let mut job = Job::new(flags, setup)?;
    let start = if is_on_ranks { setup.start()? } else { setup.start_on(selector)? };
    if is_on_ranks && start.world.is_plane() {
        refuse!("--mpi is for bounded grids; the plane runs on one machine's cores");
    }
    let generations = job.validate(&start, setup)?;
    let interrupt =
        if job.has_files_to_finish() { Interrupt::catch()? } else { Interrupt::default() };
    let simulation = Simulation::selected(start, selector)?;
    let last = simulation.generation_after(&generations)?;
    let (mut simulation, notes) = job.claim_checkpoint(simulation, setup, &last)?;
    notes.into_iter().for_each(note);

    let first = simulation.exact_generation().clone();
    let generations = &last - &first;
    let progress = Progress::new(&generations, simulation.world());
    let show = |generation: &Count| progress.show(generation - &first);
    let mut runner = Runner { interrupt, progress: &show, ..Runner::default() };
    let stepped = job.step(&mut simulation, &mut runner, generations);
    progress.clear();
    let findings = job.finish(&mut simulation, &mut runner, stepped)?;
    job.write_results(&mut simulation, &runner, findings)
}
