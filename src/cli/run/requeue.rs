//! Decides what to do with a file that is already at a run's checkpoint path. A scheduler restarts
//! a requeued job with the same command.

use crate::engine::WorldSpec;
use crate::lab::experiment::{Checkpoint, StatsPlan, fingerprint};
use crate::rule::Grid;
use crate::simulation::{Setup, Simulation, Start};
use crate::{Count, Result};

/// How the existing file relates to this run.
pub enum Earlier {
    /// The run's input pattern.
    Input,
    /// A checkpoint of the same run, to resume from.
    Attempt(Box<Start>),
    /// Anything else, and why the run does not resume from it.
    Other(&'static str),
}

/// The settings that decide whether a run can resume from a checkpoint.
pub struct Run<'a> {
    pub setup: &'a Setup,
    pub stats: Option<&'a StatsPlan>,
    pub last: &'a Count,
    pub verifies: bool,
    /// Whether it has a result that the final world alone cannot give: a period, or an animation.
    pub needs_stepping: bool,
}

impl Run<'_> {
    /// The name for a new simulation's checkpoints, and how the existing file relates to it.
    pub fn examine(
        &self,
        checkpoint: &Checkpoint,
        simulation: &mut Simulation,
    ) -> Result<(String, Earlier)> {
        let name = self.name(simulation)?;
        let found = checkpoint.earlier();
        let input = self.setup.pattern_name();
        if input
            .is_some_and(|input| same_file::is_same_file(input, &checkpoint.path).unwrap_or(false))
        {
            let world = simulation.world();
            let same_world = found.filter(|(header, _)| {
                WorldSpec { space: header.space, rule: header.rule } == world
            });
            return Ok((same_world.and_then(|(_, goal)| goal.run).unwrap_or(name), Earlier::Input));
        }
        let Some((header, goal)) = found.filter(|(_, goal)| goal.run.as_ref() == Some(&name))
        else {
            return Ok((name, Earlier::Other("the checkpoint's file is not of this run")));
        };
        let has_ended = header.generation == goal.generation.0;
        let lacks_rows =
            self.stats.is_some_and(|stats| !stats.file().is_some_and(|file| file.is_file()));
        let earlier = if header.generation > *self.last {
            Earlier::Other("the checkpoint is past this run's end")
        } else if self.verifies {
            Earlier::Other("--verify checks a run from its start")
        } else if has_ended
            && (self.needs_stepping || lacks_rows || self.has_a_random_seed(simulation))
        {
            Earlier::Other("the checkpoint's run has ended, so this one starts afresh")
        } else {
            let start = Setup::new().pattern(&checkpoint.path).edges(simulation.edges()).start();
            start.map_or(Earlier::Other("the checkpoint is damaged"), |start| {
                Earlier::Attempt(start.into())
            })
        };
        Ok((name, earlier))
    }

    fn has_a_random_seed(&self, simulation: &Simulation) -> bool {
        simulation.start().is_soup() && self.setup.seed.is_none()
    }

    /// Identifies a run by all that decides its cells and rows, except its last generation. A soup
    /// with no `--seed` is identified by its fill, since the same command gives other cells each
    /// time.
    fn name(&self, simulation: &mut Simulation) -> Result<String> {
        let WorldSpec { space, rule } = simulation.world();
        let (size, edges) = (simulation.size(), simulation.edges());
        let generation = simulation.exact_generation().clone();
        let cells = match self.has_a_random_seed(simulation) {
            true => format!("any soup of {:?}", self.setup.fill.unwrap_or_default()),
            false => format!("cells {:016x}", fingerprint(simulation.cells())?),
        };
        let age = rule.max_age().map_or(String::new(), |age| format!(", maximum age {age}"));
        let rows = self.stats.map_or(String::new(), |stats| {
            format!(", rows {:?}, turnover {}", stats.every, stats.turnover)
        });
        let twist = Grid::of_unusual(space).map(|grid| format!(" {grid}")).unwrap_or_default();
        Ok(format!(
            "{size} {edges}{twist}, {rule}{age}, from {cells} at generation {generation}{rows}"
        ))
    }
}
