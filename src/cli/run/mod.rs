//! `teralife run`, and `teralife --verify`.

mod flags;
mod job;
mod requeue;
mod results;

use super::progress::Progress;
use super::{Outcome, note};
use crate::engine::{EngineChoice, EngineKind, EngineSelector};
use crate::lab::experiment::Stability;
use crate::lab::verify;
use crate::simulation::{Runner, Setup, Simulation, Start};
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
    let mut on_the_shader = setup.engine.clone();
    if flags.verify && on_the_shader.kind == EngineKind::Auto {
        on_the_shader.kind = EngineKind::Gpu;
    }
    if flags.mpi {
        return run_on_ranks(flags, &setup, &on_the_shader);
    }
    // It is the shader that is to be verified, unless only the other engines can do the run.
    let select = |start: &Start, generations: &Count| {
        let shader = EngineSelector::new(on_the_shader.clone());
        let can_do_it =
            || verify::stays_small(start, generations) && shader.select(start.world()).is_ok();
        let needs_another =
            on_the_shader.kind != setup.engine.kind && start.world().is_unbounded() && !can_do_it();
        if needs_another { setup.selector() } else { shader }
    };
    run_on(flags, &setup, select)
}

#[cfg(feature = "mpi")]
fn run_on_ranks(flags: RunFlags, setup: &Setup, choice: &EngineChoice) -> Result<Outcome> {
    let lead = |selector| run_on(flags, setup, |_, _| selector);
    // Only the leading rank has an outcome.
    Ok(crate::engine::cluster::run(choice, lead)?.unwrap_or(Outcome::Done))
}

#[cfg(not(feature = "mpi"))]
fn run_on_ranks(_: RunFlags, _: &Setup, _: &EngineChoice) -> Result<Outcome> {
    Err(super::output::built_without("mpi"))
}

/// `select` is given the first world, and the generations that it is to be stepped.
fn run_on(
    flags: RunFlags,
    setup: &Setup,
    select: impl FnOnce(&Start, &Count) -> EngineSelector,
) -> Result<Outcome> {
    let mut job = Job::new(flags, setup)?;
    let start = setup.start()?;
    let generations = job.validate(&start, setup)?;
    let interrupt =
        if job.has_files_to_finish() { Interrupt::catch()? } else { Interrupt::default() };
    let selector = select(&start, &generations);
    let simulation = Simulation::selected(start, &selector)?;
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
    job.finish(&mut simulation, &mut runner, stepped)
}
