//! Decides what to do with a file that is already at a run's checkpoint path. A scheduler restarts
//! a requeued job with the same command.

use crate::lab::experiment::{Checkpoint, StatsPlan, fingerprint};
use crate::pattern::tlife::{RunTarget, WorldHeader};
use crate::rule::{Grid, Rule};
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
        let (world, cells) = (simulation.world(), self.first_cells(simulation)?);
        let name = self.name(simulation, world.rule, &cells);
        let found = checkpoint.earlier();
        if simulation.start().file.as_ref().is_some_and(|input| input.is(&checkpoint.path)) {
            let same_world = found.filter(|(header, _)| {
                header.space == world.space && header.rule.acts_as(&world.rule)
            });
            return Ok((same_world.and_then(|(_, goal)| goal.run).unwrap_or(name), Earlier::Input));
        }
        // A table may have been renamed since, or changed and not renamed.
        let is_of_this_run = |(header, goal): &(WorldHeader, RunTarget)| {
            goal.run.as_ref() == Some(&self.name(simulation, header.rule, &cells))
        };
        let Some((header, goal)) = found.filter(is_of_this_run) else {
            return Ok((name, Earlier::Other("the checkpoint's file is not of this run")));
        };
        let has_ended = header.generation == goal.generation.0;
        let lacks_rows =
            self.stats.is_some_and(|stats| !stats.file().is_some_and(|file| file.is_file()));
        let earlier = if !header.rule.acts_as(&world.rule) {
            Earlier::Other("the checkpoint's run had another rule")
        } else if header.generation > *self.last {
            Earlier::Other("the checkpoint is past this run's end")
        } else if self.verifies {
            Earlier::Other("--verify checks a run from its start")
        } else if has_ended
            && (self.needs_stepping || lacks_rows || self.has_a_random_seed(simulation))
        {
            Earlier::Other("the checkpoint's run has ended, so this one starts afresh")
        } else {
            let setup =
                Setup::new().pattern(&checkpoint.path).edges(simulation.edges()).rule(world.rule);
            setup.start().map_or(Earlier::Other("the checkpoint is damaged"), |start| {
                Earlier::Attempt(Start { file: simulation.start().file.clone(), ..start }.into())
            })
        };
        Ok((name, earlier))
    }

    fn has_a_random_seed(&self, simulation: &Simulation) -> bool {
        simulation.start().is_soup() && self.setup.seed.is_none()
    }

    /// Identifies the first cells. A soup with no `--seed` is identified by its fill, since the same
    /// command gives other cells each time.
    fn first_cells(&self, simulation: &mut Simulation) -> Result<String> {
        Ok(match self.has_a_random_seed(simulation) {
            true => format!("any soup of {:?}", self.setup.fill.unwrap_or_default()),
            false => format!("cells {:016x}", fingerprint(simulation.cells())?),
        })
    }

    /// Identifies a run under this rule by all that decides its cells and rows, except its last
    /// generation and what a rule table does.
    fn name(&self, simulation: &Simulation, rule: Rule, cells: &str) -> String {
        let (space, size, edges) =
            (simulation.world().space, simulation.size(), simulation.edges());
        let generation = simulation.exact_generation();
        let age = rule.max_age().map_or(String::new(), |age| format!(", maximum age {age}"));
        let rows = self.stats.map_or(String::new(), |stats| {
            format!(", rows {:?}, turnover {}", stats.every, stats.turnover)
        });
        let twist = Grid::of_unusual(space).map(|grid| format!(" {grid}")).unwrap_or_default();
        format!("{size} {edges}{twist}, {rule}{age}, from {cells} at generation {generation}{rows}")
    }
}
