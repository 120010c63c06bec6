//! The tasks that work on a copy of the world, so that the world itself can go on.

use std::sync::atomic::{AtomicU8, Ordering};

use super::export::ExportJob;
use super::outcome::{TaskKind, TaskOutcome};
use super::period_loop;
use crate::analysis::{Census, SparsePattern, identify_in_words};
use crate::engine::EngineSelector;
use crate::grid::Rect;
use crate::lab::verify;
use crate::simulation::{Runner, Simulation};
use crate::util::error::refuse;
use crate::window::life_ui::panels::Gallery;
use crate::window::worker::CopiedWorld;
use crate::{Count, Result};

/// The generations that are checked against the CPU.
const VERIFIED_GENERATIONS: u64 = 256;

/// How much of a task is done. Its own thread writes this, and the window's reads it.
#[derive(Default)]
pub struct TaskProgress(AtomicU8);

impl TaskProgress {
    /// It is 0 for a task that does not say.
    pub fn percentage(&self) -> u8 {
        self.0.load(Ordering::Relaxed)
    }

    /// Takes note that this share is done. A task that goes over some work again does not seem to go back.
    fn reach(&self, share: f64) {
        self.0.fetch_max((100.0 * share) as u8, Ordering::Relaxed);
    }
}

/// What a copy of the world is wanted for.
pub enum CopyTask {
    Export(Box<ExportJob>),
    /// Say what the selection is, or the whole world if there is no selection.
    Identify(Option<Rect>),
    /// Find the ship or the oscillator that the selection is, or that the whole world is.
    FindLoop(Option<Rect>),
    Census,
    Verify,
}

impl CopyTask {
    pub fn kind(&self) -> TaskKind {
        match self {
            Self::Export(_) => TaskKind::Saving,
            Self::Identify(_) | Self::FindLoop(_) => TaskKind::Identifying,
            Self::Census => TaskKind::Counting,
            Self::Verify => TaskKind::Verifying,
        }
    }

    pub fn run(
        self,
        copy: CopiedWorld,
        selector: &EngineSelector,
        progress: &TaskProgress,
    ) -> Result<TaskOutcome> {
        let CopiedWorld { world, edit_count, ages } = copy;
        let simulation = &mut Simulation::selected(world.into_start(), selector)?;
        Ok(match self {
            Self::Export(job) => TaskOutcome::Message(job.run(simulation, ages)?),
            Self::Identify(selection) => TaskOutcome::Message(identify(simulation, selection)?),
            Self::FindLoop(selection) => {
                let pattern = selected_pattern(simulation, selection)?;
                TaskOutcome::LoopFound(match selection {
                    Some(_) => period_loop::in_a_selection(&pattern)?,
                    None => period_loop::in_a_world(pattern)?,
                })
            }
            Self::Census => TaskOutcome::Counted(take_census(simulation, edit_count)?.into()),
            Self::Verify => TaskOutcome::Message(verify_against_the_cpu(simulation, progress)?),
        })
    }
}

fn identify(simulation: &mut Simulation, selection: Option<Rect>) -> Result<String> {
    identify_in_words(&selected_pattern(simulation, selection)?)
}

fn take_census(simulation: &mut Simulation, edit_count: u64) -> Result<Gallery> {
    let generation = simulation.exact_generation().clone();
    let census = Census::of(simulation.reader(), &generation, Gallery::MAX_PLACES)?;
    Ok(Gallery::of_census(census, simulation.rule(), generation, edit_count))
}

fn verify_against_the_cpu(simulation: &mut Simulation, progress: &TaskProgress) -> Result<String> {
    let first = simulation.exact_generation().clone();
    let generations = Count::from(VERIFIED_GENERATIONS);
    let report = |now: &Count| progress.reach(now.saturating_sub(&first).share_of(&generations));
    let mut runner = Runner { progress: &report, ..Runner::default() };
    let verdict = verify::run(simulation, &generations, &mut runner)?;
    if let Some(fault) = &verdict.fault {
        refuse!("Verification failed: {fault}");
    }
    Ok(if verdict.is_verified() {
        format!(
            "Verified. The next {generations} generations were worked out in two different ways, \
             and came out the same."
        )
    } else {
        format!(
            "No fault was found, but the world is too large for all of the next {generations} \
             generations to be worked out in a second way."
        )
    })
}

/// The selection's cells, or all of the world's if there is no selection.
fn selected_pattern(simulation: &mut Simulation, selection: Option<Rect>) -> Result<SparsePattern> {
    let generation = &simulation.exact_generation().clone();
    match selection {
        Some(rect) => SparsePattern::of_selection(simulation.reader(), rect, generation),
        None => SparsePattern::of_world(simulation.reader(), generation),
    }
}
