//! Decides what to do with a file that is already at a run's checkpoint path.
//!
//! A scheduler restarts a job with the same command, which should then go on from its checkpoint. A
//! different run must neither go on from that file nor overwrite it. So each checkpoint records its
//! run's *name*: a sentence with all that decides the run's cells and rows. The name leaves out the
//! last generation, so that a run can be extended.

use super::checkpoint::Checkpoint;
use super::stats_plan::StatsPlan;
use crate::pattern::tlife::{RunTarget, WorldHeader};
use crate::rule::{Grid, Rule};
use crate::simulation::{Setup, Simulation, Start, fingerprint};
use crate::{Count, Result};

/// How the file at the checkpoint's path relates to a run.
pub enum EarlierFile {
    /// It is the run's input pattern. If it is also a checkpoint of the same space and rule, the run
    /// keeps the name that is in it.
    Input { run_name: Option<String> },
    /// It is a checkpoint of the same run, to resume from.
    Attempt(Box<Start>),
    /// It is anything else, or there is no file.
    Other(WhyNotResumed),
}

/// Why a run does not resume from the file at its checkpoint's path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhyNotResumed {
    /// The file is another run's checkpoint, or no checkpoint at all.
    OtherRun,
    /// A rule table has been changed, and has kept its name.
    OtherRule,
    PastTheEnd,
    /// Verification must see a run from its start.
    Verifying,
    /// The earlier attempt is complete, and its last generation cannot give what this one asks for.
    AlreadyEnded,
    Damaged,
}

/// What identifies a run.
pub struct RunIdentity<'a> {
    /// The run's world, at its first generation.
    simulation: &'a Simulation,
    stats: Option<&'a StatsPlan>,
    /// Whether the world is a soup with no seed given, and so has other cells at each attempt.
    has_a_random_seed: bool,
    /// The part of the name that identifies the first cells.
    first_cells: String,
}

impl<'a> RunIdentity<'a> {
    pub fn new(
        setup: &Setup,
        simulation: &'a mut Simulation,
        stats: Option<&'a StatsPlan>,
    ) -> Result<Self> {
        let has_a_random_seed = simulation.start().is_soup() && setup.seed.is_none();
        let first_cells = if has_a_random_seed {
            format!("any soup of {:?}", setup.fill.unwrap_or_default())
        } else {
            format!("cells {:016x}", fingerprint(simulation.reader())?)
        };
        Ok(Self { simulation, stats, has_a_random_seed, first_cells })
    }

    /// The run's name.
    pub fn name(&self) -> String {
        self.name_under(self.simulation.rule())
    }

    /// The name that the run would have under this rule. Checkpoints store it, so its text must never
    /// change, and that includes the `Debug` forms of `Fill` and `Every`.
    fn name_under(&self, rule: Rule) -> String {
        let size = self.simulation.size();
        let edges = self.simulation.edges();
        let twist = Grid::of_unusual(self.simulation.world().space)
            .map_or(String::new(), |grid| format!(" {grid}"));
        let age = rule.max_age().map_or(String::new(), |age| format!(", maximum age {age}"));
        let cells = &self.first_cells;
        let generation = self.simulation.exact_generation();
        let rows = self.stats.map_or(String::new(), |stats| {
            format!(", rows {:?}, turnover {}", stats.every, stats.turnover)
        });
        format!("{size} {edges}{twist}, {rule}{age}, from {cells} at generation {generation}{rows}")
    }

    /// Reads the file at the checkpoint's path, for a run that ends at generation `last`.
    /// `needs_stepping` says whether the run has a result that its last generation alone cannot
    /// give: a period, or an animation.
    pub fn examine(
        &self,
        checkpoint: &Checkpoint,
        last: &Count,
        verifies: bool,
        needs_stepping: bool,
    ) -> EarlierFile {
        let world = self.simulation.world();
        let earlier = checkpoint.read_earlier_file();
        let input = self.simulation.start().file.as_ref();
        if input.is_some_and(|input| input.is(checkpoint.path())) {
            let of_this_world = earlier.filter(|(header, _)| {
                header.space == world.space && header.rule.acts_as(&world.rule)
            });
            return EarlierFile::Input { run_name: of_this_world.and_then(|(_, goal)| goal.run) };
        }
        let Some((header, goal)) = earlier.filter(|(header, goal)| self.has_written(header, goal))
        else {
            return EarlierFile::Other(WhyNotResumed::OtherRun);
        };
        let has_ended = header.generation == goal.generation.0;
        let why_not = if !header.rule.acts_as(&world.rule) {
            WhyNotResumed::OtherRule
        } else if header.generation > *last {
            WhyNotResumed::PastTheEnd
        } else if verifies {
            WhyNotResumed::Verifying
        } else if has_ended && (needs_stepping || self.lacks_its_rows() || self.has_a_random_seed) {
            WhyNotResumed::AlreadyEnded
        } else {
            match self.start_from(checkpoint) {
                Ok(start) => return EarlierFile::Attempt(start.into()),
                Err(_) => WhyNotResumed::Damaged,
            }
        };
        EarlierFile::Other(why_not)
    }

    /// Whether a checkpoint has this run's name. The name is made with the checkpoint's own rule,
    /// since a rule table may have been renamed. What the two rules do is compared separately.
    fn has_written(&self, header: &WorldHeader, goal: &RunTarget) -> bool {
        goal.run.as_ref() == Some(&self.name_under(header.rule))
    }

    /// Whether the run has statistics, and no file holds the earlier attempt's rows.
    fn lacks_its_rows(&self) -> bool {
        self.stats.is_some_and(|stats| !stats.file().is_some_and(|file| file.is_file()))
    }

    /// The checkpoint's world, under the run's rule. Its own file is still the run's input.
    fn start_from(&self, checkpoint: &Checkpoint) -> Result<Start> {
        let setup = Setup::new()
            .pattern(checkpoint.path())
            .edges(self.simulation.edges())
            .rule(self.simulation.rule());
        Ok(Start { file: self.simulation.start().file.clone(), ..setup.start()? })
    }
}
