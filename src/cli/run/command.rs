//! Chooses a run's engine, and takes the run from its flags to its results.

use super::flags::RunFlags;
use super::job::Job;
use crate::cli::output::{Outcome, note, opening_notes};
use crate::cli::progress::Progress;
use crate::engine::{EngineChoice, EngineKind, EngineSelector};
use crate::lab::experiment::{Beginning, Experiment, WhyNotResumed};
use crate::lab::verify;
use crate::simulation::{Runner, Setup, Simulation, Stability, Start};
use crate::util::interrupt::Interrupt;
use crate::util::{files, format};
use crate::{Count, Result};

pub fn run(mut flags: RunFlags) -> Result<Outcome> {
    let mut setup = Setup::from(std::mem::take(&mut flags.world));
    if let Some(stability) = stability_read_as_the_pattern(&flags, &setup) {
        flags.watch.until_stable = Some(stability);
        setup.pattern = None;
    }
    // It is the shader that is to be verified, unless another engine is named.
    let mut preferred = setup.engine.clone();
    if flags.verify && preferred.kind == EngineKind::Auto {
        preferred.kind = EngineKind::Gpu;
    }
    if flags.mpi {
        return run_on_ranks(flags, &setup, &preferred);
    }
    run_on(flags, &setup, |start, generations| select(&setup, preferred, start, generations))
}

/// clap reads the last word of `--until-stable population` as the pattern, since the flag's value
/// needs an `=`. That word is taken as the value after all, unless there is a file of its name.
fn stability_read_as_the_pattern(flags: &RunFlags, setup: &Setup) -> Option<Stability> {
    let word = setup.pattern_name()?;
    let is_the_value = flags.watch.until_stable.is_some() && !word.exists();
    if is_the_value { Stability::named(word.to_str()?) } else { None }
}

/// The selector for the preferred engine. If only `--verify` has asked for the shader, and a pattern
/// may outgrow what the shader can hold, the user's own choice stands.
fn select(
    setup: &Setup,
    preferred: EngineChoice,
    start: &Start,
    generations: &Count,
) -> EngineSelector {
    let is_only_for_verifying = preferred.kind != setup.engine.kind;
    let selector = EngineSelector::new(preferred);
    if !is_only_for_verifying || !start.world().is_unbounded() {
        return selector;
    }
    let can_do_it =
        verify::stays_small(start, generations) && selector.select(start.world()).is_ok();
    if can_do_it { selector } else { setup.selector() }
}

#[cfg(feature = "mpi")]
fn run_on_ranks(flags: RunFlags, setup: &Setup, choice: &EngineChoice) -> Result<Outcome> {
    let lead = |selector| run_on(flags, setup, |_, _| selector);
    // Only the leading rank has an outcome.
    Ok(crate::engine::cluster::run(choice, lead)?.unwrap_or(Outcome::Done))
}

#[cfg(not(feature = "mpi"))]
fn run_on_ranks(_: RunFlags, _: &Setup, _: &EngineChoice) -> Result<Outcome> {
    Err(crate::cli::output::built_without("mpi"))
}

/// `select` is given the first world, and the generations that it is to be stepped.
fn run_on(
    flags: RunFlags,
    setup: &Setup,
    select: impl FnOnce(&Start, &Count) -> EngineSelector,
) -> Result<Outcome> {
    let Job { start, plan, results } = Job::new(flags, setup)?;
    let interrupt =
        if plan.has_files_to_finish() { Interrupt::catch()? } else { Interrupt::default() };
    let selector = select(&start, &plan.length.generations);
    let simulation = Simulation::selected(start, &selector)?;
    let (mut experiment, mut simulation, beginning) = Experiment::begin(plan, simulation, setup)?;

    let first = simulation.exact_generation().clone();
    let generations = experiment.last_generation() - &first;
    let notes = notes_on(beginning, &results.flags, setup, simulation.start(), &generations);
    notes.into_iter().for_each(note);

    let progress = Progress::new(&generations, simulation.world());
    let show = |generation: &Count| progress.show(generation - &first);
    let mut runner = Runner { interrupt, progress: &show, ..Runner::default() };
    let stepped = experiment.step(&mut simulation, &mut runner);
    progress.clear();
    let conclusion = experiment.finish(&mut simulation, &mut runner, stepped);
    results.report(conclusion, &mut simulation, &runner)
}

/// The notes with which a run of so many generations begins.
fn notes_on(
    beginning: Beginning,
    flags: &RunFlags,
    setup: &Setup,
    start: &Start,
    generations: &Count,
) -> Vec<String> {
    let mut notes = opening_notes(start, setup);
    let Some(checkpoint) = &flags.watch.checkpoint else {
        let continues_a_checkpoint = start.goal().is_some() && flags.generations.is_none();
        if continues_a_checkpoint && !generations.is_zero() {
            notes.push(
                "the rest of this run saves no checkpoint unless --checkpoint is given again"
                    .into(),
            );
        }
        return notes;
    };
    match beginning {
        Beginning::AtTheStart => {}
        Beginning::AfterMovingAFile { why, moved_to } => {
            let kept = files::kept_as(checkpoint, &moved_to);
            notes.insert(0, format!("{}; {kept}", in_words(why)));
        }
        // The first attempt has given the other notes.
        Beginning::Resumed => {
            let generation = &start.header.generation;
            let path = format::path(checkpoint);
            notes = vec![format!(
                "going on from generation {generation} of {path}, which this run left"
            )];
        }
    }
    notes
}

fn in_words(why: WhyNotResumed) -> &'static str {
    match why {
        WhyNotResumed::OtherRun => "the checkpoint's file is not of this run",
        WhyNotResumed::OtherRule => "the checkpoint's run had another rule",
        WhyNotResumed::PastTheEnd => "the checkpoint is past this run's end",
        WhyNotResumed::Verifying => "--verify checks a run from its start",
        WhyNotResumed::AlreadyEnded => "the checkpoint's run has ended, so this one starts afresh",
        WhyNotResumed::Damaged => "the checkpoint is damaged",
    }
}
