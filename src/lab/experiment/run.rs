//! One run of one world, with its statistics, its checkpoints and its animation.
//!
//! A caller fills in an [`ExperimentPlan`], and then takes three steps:
//! 1. [`Experiment::begin`] resumes from the checkpoint, if an earlier attempt at the run left one.
//! 2. [`Experiment::step`] steps the world, to a given generation or until it settles.
//! 3. [`Experiment::finish`] completes the files, however the stepping ended, and says how it did.

use std::path::PathBuf;

use super::checkpoint::Checkpoint;
use super::recording::RecordingPlan;
use super::resume::{EarlierFile, RunIdentity, WhyNotResumed};
use super::stats::{LastRow, Stats};
use super::stats_file::PopulationRow;
use super::stats_plan::StatsPlan;
use crate::analysis::period::Settled;
use crate::lab::verify::{self, Fault, Verdict};
use crate::simulation::{Runner, Setup, Simulation, Stability, Start};
use crate::{Count, Error, Result};

/// How far a run goes.
#[derive(Clone, Debug, Default)]
pub struct RunLength {
    /// The generations to step. With `until_stable`, the most to wait.
    pub generations: Count,
    /// What ends the run sooner, once it repeats.
    pub until_stable: Option<Stability>,
}

impl RunLength {
    /// Completes what a user has asked for. With no generations given, a world from a checkpoint goes
    /// on to that run's own end. It is `None` if nothing says how far to go.
    pub fn choose(
        start: &Start,
        generations: Option<Count>,
        until_stable: Option<Stability>,
    ) -> Option<Self> {
        if let Some(generations) = generations {
            return Some(Self { generations, until_stable });
        }
        if let Some(goal) = start.goal() {
            let own_stability = goal.until_stable.as_deref().and_then(Stability::named);
            // A run of a fixed length does not limit a new wait for its world to settle.
            if own_stability.is_some() || until_stable.is_none() {
                let generations = goal.generation.0.saturating_sub(&start.header.generation);
                return Some(Self { generations, until_stable: until_stable.or(own_stability) });
            }
        }
        until_stable.map(|_| Self { generations: Stability::DEFAULT_CAP.into(), until_stable })
    }
}

/// What a run is to do. The default does nothing.
#[derive(Default)]
pub struct ExperimentPlan {
    pub length: RunLength,
    /// Whether other engines step beside the world's own, and are compared with it.
    pub verifies: bool,
    pub stats: Option<StatsPlan>,
    pub checkpoint: Option<Checkpoint>,
    pub recording: Option<RecordingPlan>,
}

impl ExperimentPlan {
    /// Whether the run writes files as it goes. A signal should then interrupt the runner and not end
    /// the program, so that the files can be finished.
    pub fn has_files_to_finish(&self) -> bool {
        self.stats.is_some() || self.checkpoint.is_some() || self.recording.is_some()
    }
}

/// Where a run begins.
pub enum Beginning {
    /// At the first generation of the world that was given.
    AtTheStart,
    /// At the first generation too, after another file was moved away from the checkpoint's path.
    AfterMovingAFile { why: WhyNotResumed, moved_to: PathBuf },
    /// At the checkpoint that an earlier attempt at this run left.
    Resumed,
}

/// What a run has found out.
#[derive(Default)]
pub struct RunFindings {
    /// `None` if the run was not verified.
    pub verdict: Option<Verdict>,
    /// `None` if the run did not wait for the world to settle, and `Some(None)` if it waited in vain.
    pub settled: Option<Option<Settled>>,
}

impl RunFindings {
    pub fn fault(&self) -> Option<&Fault> {
        self.verdict.as_ref()?.fault.as_ref()
    }
}

/// How a run's stepping ended.
pub enum RunEnding {
    /// The world is at the run's last generation.
    Complete(RunFindings),
    /// Verification found a wrong cell. The world cannot be trusted, so no file was finished.
    Fault(RunFindings),
    /// The runner was interrupted, as this message says. The world is whole, at an earlier generation.
    Interrupted(String),
    /// The world met this limit part of the way. It is whole, at the last generation that it reached.
    AtLimit(Error),
    /// Anything else went wrong, and no file was finished.
    Failed(Error),
}

/// What became of a run and of its files.
pub struct Conclusion {
    pub ending: RunEnding,
    /// The errors in finishing the files.
    pub failures: Vec<Error>,
    /// The checkpoint from which a run that has stopped short can go on.
    pub checkpoint: Option<PathBuf>,
    /// Whether the same plan and setup would resume from that checkpoint. Otherwise it has to be
    /// opened as the pattern.
    pub resumes_if_repeated: bool,
}

/// A run that is under way.
pub struct Experiment {
    /// Its statistics, checkpoint and recording leave the plan as they become the runner's watchers.
    plan: ExperimentPlan,
    /// The generation at which the run ends, unless the world settles sooner.
    last: Count,
    /// What the checkpoints call this run. It is empty if there are none.
    name: String,
    resumes_if_repeated: bool,
    /// The checkpoint's path, once the runner has that watcher and will save it on finishing.
    watched_checkpoint: Option<PathBuf>,
    /// The errors of the watchers that have finished so far.
    failures: Vec<Error>,
}

impl Experiment {
    /// Begins a run of a new simulation, which was made from `setup`. Returns the world to step,
    /// which is the checkpoint's if the run is resumed. Any other file at the checkpoint's path is
    /// moved aside, unless it is the run's own input.
    pub fn begin(
        plan: ExperimentPlan,
        mut simulation: Simulation,
        setup: &Setup,
    ) -> Result<(Self, Simulation, Beginning)> {
        let last = simulation.generation_after(&plan.length.generations)?;
        let mut name = String::new();
        let mut resumes_if_repeated = false;
        let mut beginning = Beginning::AtTheStart;
        if let Some(checkpoint) = &plan.checkpoint {
            let identity = RunIdentity::new(setup, &mut simulation, plan.stats.as_ref())?;
            let needs_stepping = plan.length.until_stable.is_some() || plan.recording.is_some();
            let earlier = identity.examine(checkpoint, &last, plan.verifies, needs_stepping);
            name = identity.name();
            resumes_if_repeated = !plan.verifies && !matches!(earlier, EarlierFile::Input { .. });
            match earlier {
                EarlierFile::Input { run_name } => name = run_name.unwrap_or(name),
                EarlierFile::Other(why) => {
                    if let Some(moved_to) = checkpoint.move_earlier_file()? {
                        beginning = Beginning::AfterMovingAFile { why, moved_to };
                    }
                }
                EarlierFile::Attempt(start) => {
                    let backend = simulation.backend().clone();
                    // There may be no room for two worlds at once.
                    drop(simulation);
                    simulation = Simulation::new(*start, backend)?;
                    beginning = Beginning::Resumed;
                }
            }
        }
        let experiment = Self {
            plan,
            last,
            name,
            resumes_if_repeated,
            watched_checkpoint: None,
            failures: Vec::new(),
        };
        Ok((experiment, simulation, beginning))
    }

    /// The generation at which the run ends, unless the world settles sooner.
    pub fn last_generation(&self) -> &Count {
        &self.last
    }

    /// Steps the run. Its result goes to [`Experiment::finish`].
    ///
    /// A run that waits for its world to settle may take two passes. The search for a period steps
    /// past the end and comes back, which not every watcher can take, and verification cannot. So
    /// the first pass finds the end, and a second steps straight there for those that were left out.
    pub fn step(
        &mut self,
        simulation: &mut Simulation,
        runner: &mut Runner,
    ) -> Result<RunFindings> {
        let generations = &self.last - simulation.exact_generation();
        if let Some(stats) = &self.plan.stats {
            stats.check(simulation.world(), simulation.exact_generation(), &generations)?;
        }
        // Loading the cells and compiling are done before the runner's clock starts.
        simulation.prepare(generations.saturating_u64())?;
        simulation.finish()?;

        let mut findings = RunFindings::default();
        if let Some(stability) = self.plan.length.until_stable {
            findings.settled = Some(self.step_until_stable(simulation, runner, stability)?);
            if !self.needs_a_second_pass() {
                return Ok(findings);
            }
            self.failures.extend(runner.finish(simulation, true));
            self.last = simulation.exact_generation().clone();
            simulation.restart()?;
        }
        findings.verdict = self.step_to_the_end(simulation, runner)?;
        Ok(findings)
    }

    /// Searches for a period, with the watchers that can take back what they saw past the end.
    fn step_until_stable(
        &mut self,
        simulation: &mut Simulation,
        runner: &mut Runner,
        stability: Stability,
    ) -> Result<Option<Settled>> {
        if let Some(recording) = self.plan.recording.take_if(|plan| plan.can_record_a_search()) {
            runner.watchers.push(Box::new(recording.begin_search(simulation, &self.last)?));
        }
        let stats = self.plan.stats.take_if(|plan| plan.can_be_truncated());
        self.add_stats_and_checkpoint(simulation, runner, stats, Some(stability))?;
        let most = &self.last - simulation.exact_generation();
        stability.seek(simulation, runner, most.saturating_u64())
    }

    fn needs_a_second_pass(&self) -> bool {
        self.plan.verifies || self.plan.stats.is_some() || self.plan.recording.is_some()
    }

    /// Steps straight to the last generation, with every watcher that has not yet had its pass.
    /// Returns the verdict, if the run is verified.
    fn step_to_the_end(
        &mut self,
        simulation: &mut Simulation,
        runner: &mut Runner,
    ) -> Result<Option<Verdict>> {
        if let Some(recording) = self.plan.recording.take() {
            let recorder = recording.begin(simulation, &self.last, runner)?;
            runner.watchers.push(Box::new(recorder));
        }
        let stats = self.plan.stats.take();
        self.add_stats_and_checkpoint(simulation, runner, stats, None)?;
        let generations = &self.last - simulation.exact_generation();
        if self.plan.verifies {
            return verify::run(simulation, &generations, runner).map(Some);
        }
        runner.step(simulation, generations)?;
        Ok(None)
    }

    /// The statistics come before the checkpoint, so that it records a row that is already written.
    fn add_stats_and_checkpoint(
        &mut self,
        simulation: &mut Simulation,
        runner: &mut Runner,
        stats: Option<StatsPlan>,
        until_stable: Option<Stability>,
    ) -> Result<()> {
        let last_row = simulation.start().goal().and_then(PopulationRow::last_before);
        let last_row = LastRow::new(last_row.into());
        if let Some(plan) = stats {
            let stats = Stats::new(plan, simulation, self.last.clone(), last_row.clone())?;
            runner.watchers.push(Box::new(stats));
        }
        if let Some(checkpoint) = self.plan.checkpoint.take() {
            self.watched_checkpoint = Some(checkpoint.path().into());
            let saver = checkpoint.begin(&self.name, &self.last, until_stable, last_row);
            runner.watchers.push(Box::new(saver));
        }
        Ok(())
    }

    /// Finishes the watchers' files, if the world is whole. `stepped` is what [`Experiment::step`]
    /// returned.
    pub fn finish(
        mut self,
        simulation: &mut Simulation,
        runner: &mut Runner,
        stepped: Result<RunFindings>,
    ) -> Conclusion {
        let ending = match stepped {
            Ok(findings) if findings.fault().is_some() => RunEnding::Fault(findings),
            Ok(findings) => RunEnding::Complete(findings),
            Err(Error::Interrupted(message)) => RunEnding::Interrupted(message),
            Err(error) if matches!(error.cause(), Error::Limit(_)) && runner.stepped > 0 => {
                RunEnding::AtLimit(error)
            }
            Err(error) => RunEnding::Failed(error),
        };
        let mut checkpoint = None;
        match ending {
            RunEnding::Complete(_) => self.failures.extend(runner.finish(simulation, true)),
            RunEnding::Interrupted(_) | RunEnding::AtLimit(_) => {
                self.failures.extend(runner.finish(simulation, false));
                checkpoint = self.watched_checkpoint.filter(|_| self.failures.is_empty());
            }
            RunEnding::Fault(_) | RunEnding::Failed(_) => {}
        }
        let resumes_if_repeated = self.resumes_if_repeated;
        Conclusion { ending, failures: self.failures, checkpoint, resumes_if_repeated }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::time::Duration;

    use super::*;
    use crate::{EngineKind, Size};

    fn soup() -> Setup {
        Setup::new().size(Size::new(32, 32).unwrap()).seed(1).engine(EngineKind::Cpu)
    }

    /// Runs a plan to its end, and returns how it began, how many generations it stepped, and the world.
    fn run(plan: ExperimentPlan, setup: &Setup) -> (Beginning, u64, Simulation) {
        let (mut experiment, mut life, beginning) =
            Experiment::begin(plan, setup.build().unwrap(), setup).unwrap();
        let mut runner = Runner::default();
        let stepped = experiment.step(&mut life, &mut runner);
        let conclusion = experiment.finish(&mut life, &mut runner, stepped);
        assert!(matches!(conclusion.ending, RunEnding::Complete(_)));
        assert!(conclusion.failures.is_empty());
        (beginning, runner.stepped, life)
    }

    fn with_checkpoint(generations: u64, path: &Path) -> ExperimentPlan {
        ExperimentPlan {
            length: RunLength { generations: generations.into(), until_stable: None },
            checkpoint: Some(Checkpoint::new(path, Duration::MAX, drop).unwrap()),
            ..ExperimentPlan::default()
        }
    }

    #[test]
    fn a_longer_run_resumes_from_its_own_checkpoint_and_moves_another_run_s_aside() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("run.tlife");
        assert!(matches!(run(with_checkpoint(30, &path), &soup()).0, Beginning::AtTheStart));

        let (beginning, stepped, mut resumed) = run(with_checkpoint(50, &path), &soup());
        assert!(matches!(beginning, Beginning::Resumed));
        assert_eq!(stepped, 20);
        let mut straight = soup().build().unwrap();
        straight.step(50).unwrap();
        assert_eq!(resumed.digest().unwrap(), straight.digest().unwrap());

        let (beginning, ..) = run(with_checkpoint(60, &path), &soup().seed(2));
        let Beginning::AfterMovingAFile { why, moved_to } = beginning else { panic!("not moved") };
        assert_eq!(why, WhyNotResumed::OtherRun);
        assert_eq!(Setup::new().pattern(moved_to).start().unwrap().header.generation, 50);
    }
}
