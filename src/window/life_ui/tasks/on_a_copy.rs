//! The tasks that work on a copy of the world, so that the world itself can go on.

use super::export::{ExportJob, selected_pattern};
use super::outcome::{TaskKind, TaskOutcome};
use crate::Result;
use crate::analysis::{Census, identify_in_words};
use crate::engine::EngineSelector;
use crate::grid::Rect;
use crate::lab::verify;
use crate::simulation::{Runner, Simulation};
use crate::util::error::refuse;
use crate::window::life_ui::panels::Gallery;
use crate::window::worker::CopiedWorld;

/// The generations that are checked against the CPU.
const VERIFIED_GENERATIONS: u64 = 256;

/// What a copy of the world is wanted for.
pub enum CopyTask {
    Export(Box<ExportJob>),
    /// Say what the selection is, or the whole world if there is no selection.
    Identify(Option<Rect>),
    Census,
    Verify,
}

impl CopyTask {
    pub fn kind(&self) -> TaskKind {
        match self {
            Self::Export(_) => TaskKind::Saving,
            Self::Identify(_) => TaskKind::Identifying,
            Self::Census => TaskKind::Counting,
            Self::Verify => TaskKind::Verifying,
        }
    }

    pub fn run(self, copy: CopiedWorld, selector: &EngineSelector) -> Result<TaskOutcome> {
        let CopiedWorld { world, edit_count, ages } = copy;
        let simulation = &mut Simulation::selected(world.into_start(), selector)?;
        Ok(match self {
            Self::Export(job) => TaskOutcome::Message(job.run(simulation, ages)?),
            Self::Identify(selection) => TaskOutcome::Message(identify(simulation, selection)?),
            Self::Census => TaskOutcome::Counted(take_census(simulation, edit_count)?.into()),
            Self::Verify => TaskOutcome::Message(verify_against_the_cpu(simulation)?),
        })
    }
}

fn identify(simulation: &mut Simulation, selection: Option<Rect>) -> Result<String> {
    identify_in_words(&selected_pattern(simulation, selection)?)
}

fn take_census(simulation: &mut Simulation, edit_count: u64) -> Result<Gallery> {
    let generation = simulation.exact_generation().clone();
    let census = Census::of(simulation.cells(), &generation, Gallery::MAX_PLACES)?;
    Ok(Gallery::of_census(census, simulation.rule(), generation, edit_count))
}

fn verify_against_the_cpu(simulation: &mut Simulation) -> Result<String> {
    let first = simulation.exact_generation().short();
    let verdict = verify::run(simulation, &VERIFIED_GENERATIONS.into(), &mut Runner::default())?;
    if let Some(fault) = &verdict.fault {
        refuse!("Verification failed: {fault}");
    }
    let done = if verdict.is_verified() { "Verified" } else { "Partly checked" };
    Ok(format!("{done} {VERIFIED_GENERATIONS} generations from {first}: {}.", verdict.compared))
}
