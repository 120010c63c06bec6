//! A run's files and watchers, from checking that they can be written to finishing them.

use std::path::{Path, PathBuf};

use super::flags::RunFlags;
use super::requeue::{self, Earlier};
use super::results::{ResultFile, Results, keep_if_worth_it};
use crate::analysis::Census;
use crate::cli::report::Findings;
use crate::cli::{Failures, Outcome, check_apart, opening_notes};
use crate::lab::experiment::{Checkpoint, LastRow, Stability, Stats, StatsPlan};
use crate::lab::verify;
use crate::pattern::tlife::RunTarget;
use crate::rule::GivenRule;
use crate::simulation::{Runner, Setup, Simulation, Start};
use crate::util::error::refuse;
use crate::util::format;
use crate::view::picture::Animation;
use crate::{Count, Error, Result};

/// A run whose files can all be written.
pub struct Job {
    flags: RunFlags,
    result_file: Option<ResultFile>,
    stats: Option<StatsPlan>,
    checkpoint: Option<Checkpoint>,
    /// The run's name in its checkpoints.
    name: String,
    /// Whether running the same command again would resume this run.
    can_be_repeated: bool,
    /// Whether standard output is taken by a file.
    is_piped: bool,
    /// The results that could not be written.
    failures: Failures,
}

impl Job {
    pub fn new(flags: RunFlags, setup: &Setup) -> Result<Self> {
        let (watch, animation) = (&flags.watch, &flags.pictures.animation.record);
        // Only `--output` and `--checkpoint` may overwrite the input pattern.
        let file_or_archive =
            |name: &Path| name.ancestors().find(|path| path.is_file()).map(PathBuf::from);
        let input = setup.pattern_name().and_then(file_or_archive);
        let rule_file = match &setup.rule {
            Some(GivenRule::File(path, _)) => Some(path.clone()),
            _ => None,
        };
        for world in [&flags.output, &watch.checkpoint, &input] {
            check_apart([world, &rule_file, &watch.stats, &watch.plot, animation])?;
        }
        if let Some(path) = animation {
            Animation::check(path)?;
        }
        let result_file = flags.output.as_deref().map(ResultFile::new).transpose()?;
        if flags.pictures.has_style_flags()
            && animation.is_none()
            && !matches!(result_file, Some(ResultFile::Picture(_)))
        {
            refuse!(
                "--region, --scale, --palette and --grid are for --output FILE.png and --record"
            );
        }
        let is_piped = watch.logs_to_stdout()
            || matches!(&result_file, Some(ResultFile::Pattern(output)) if output.is_standard_output());
        if is_piped && (flags.print || flags.json || watch.census) {
            refuse!(
                "- fills standard output; leave out --print, --json and --census, or name a file"
            );
        }
        Ok(Self {
            stats: watch.stats_plan(flags.wants_the_last_generation() || animation.is_some())?,
            result_file,
            name: String::new(),
            can_be_repeated: false,
            checkpoint: watch.checkpoint()?,
            is_piped,
            failures: Failures::default(),
            flags,
        })
    }

    /// Checks the job against its world, and returns the number of generations to step.
    pub fn validate(&mut self, start: &Start, setup: &Setup) -> Result<Count> {
        let generations = self.settle_flags(start, setup)?;
        if let Some(file) = &self.result_file {
            file.check(start, &(&start.header.generation + &generations))?;
        }
        Ok(generations)
    }

    /// Fills in the flags that depend on the world, and returns the number of generations to step.
    fn settle_flags(&mut self, start: &Start, setup: &Setup) -> Result<Count> {
        let RunFlags { generations, watch, pictures, .. } = &mut self.flags;
        if start.world().is_unbounded()
            || (!start.is_soup() && !start.is_saved() && setup.size.is_none())
        {
            pictures.prefer_the_pattern(start.world());
        }
        pictures.check(start)?;
        if let Some(animation) = pictures
            .animation
            .record
            .as_deref()
            .filter(|animation| start.goal().is_some() && animation.is_file())
        {
            refuse!(
                "an animation cannot be continued, and {} would be lost; name another",
                format::path(animation)
            );
        }
        if watch.census {
            Census::check(start.world().rule)?;
        }
        // With no `--generations`, a checkpoint's run goes on to its own end.
        if let Some(goal) = start.goal().filter(|_| generations.is_none()) {
            let own = goal.until_stable.as_deref().and_then(Stability::named);
            if own.is_some() || watch.until_stable.is_none() {
                watch.until_stable = watch.until_stable.or(own);
                return Ok(goal.generation.0.saturating_sub(&start.header.generation));
            }
        }
        match generations {
            Some(generations) => Ok(generations.clone()),
            None if watch.until_stable.is_some() => Ok(Stability::DEFAULT_CAP.into()),
            None if pictures.follow => Ok(Count::ZERO),
            None => {
                refuse!("say how far to run, with --generations N or --until-stable\nsee --help")
            }
        }
    }

    /// Resumes from the checkpoint if an earlier attempt at this run left it, and otherwise renames
    /// any file that is there. Returns the world to step, and the notes with which the run begins.
    pub fn claim_checkpoint(
        &mut self,
        mut simulation: Simulation,
        setup: &Setup,
        last: &Count,
    ) -> Result<(Simulation, Vec<String>)> {
        let mut notes = opening_notes(simulation.start(), setup);
        let Some(checkpoint) = &self.checkpoint else {
            if self.flags.generations.is_none()
                && simulation.start().goal().is_some_and(|_| simulation.exact_generation() < last)
            {
                notes.push(
                    "the rest of this run saves no checkpoint unless --checkpoint is given again"
                        .into(),
                );
            }
            return Ok((simulation, notes));
        };
        let needs_stepping = self.flags.watch.until_stable.is_some() || self.records_the_run();
        let run = requeue::Run {
            setup,
            stats: self.stats.as_ref(),
            last,
            verifies: self.flags.verify,
            needs_stepping,
        };
        let (name, earlier) = run.examine(checkpoint, &mut simulation)?;
        self.name = name;
        self.can_be_repeated = !self.flags.verify && !matches!(earlier, Earlier::Input);
        match earlier {
            Earlier::Input => Ok((simulation, notes)),
            Earlier::Other(why) => checkpoint.keep_earlier(why).map(|()| (simulation, notes)),
            Earlier::Attempt(start) => {
                let backend = simulation.backend().clone();
                let path = format::path(&checkpoint.path);
                let note = format!(
                    "going on from generation {} of {path}, which this run left",
                    start.header.generation
                );
                drop(simulation);
                Ok((Simulation::new(*start, backend)?, vec![note]))
            }
        }
    }

    /// Whether an animation is recorded while stepping. That of `--follow` is made afterwards.
    fn records_the_run(&self) -> bool {
        self.flags.pictures.animation.record.is_some() && !self.flags.pictures.follow
    }

    /// Whether a signal must be caught, so that files can be finished first.
    pub fn has_files_to_finish(&self) -> bool {
        self.stats.is_some() || self.checkpoint.is_some() || self.records_the_run()
    }

    /// Steps the run, with its watchers. `--until-stable` may step it twice: once to find its end,
    /// and again for `--verify` and for outputs that must know the last generation in advance.
    pub fn step(
        &mut self,
        simulation: &mut Simulation,
        runner: &mut Runner,
        mut generations: Count,
    ) -> Result<Findings> {
        let first = simulation.exact_generation().clone();
        let mut findings = Findings::default();
        if let Some(plan) = &self.stats {
            plan.check(simulation.world(), &first, &generations)?;
        }
        simulation.prepare(generations.saturating_u64())?;
        simulation.finish()?;
        let mut is_recorded = !self.records_the_run();
        if let Some(stability) = self.flags.watch.until_stable {
            let records = !is_recorded && self.flags.pictures.can_record_a_search();
            let stats = self.stats.take_if(|plan| plan.can_be_truncated());
            self.add_watchers(
                simulation,
                runner,
                &first + &generations,
                Some(stability),
                records,
                stats,
            )?;
            findings.settled =
                Some(stability.seek(simulation, runner, generations.saturating_u64())?);

            is_recorded |= records;
            if self.stats.is_none() && is_recorded && !self.flags.verify {
                return Ok(findings);
            }
            self.failures.extend(runner.finish(simulation, true));
            generations = simulation.exact_generation() - &first;
            simulation.restart()?;
        }
        let stats = self.stats.take();
        self.add_watchers(simulation, runner, &first + &generations, None, !is_recorded, stats)?;
        match self.flags.verify {
            true => findings.verdict = Some(verify::run(simulation, &generations, runner)?),
            false => runner.step(simulation, generations)?,
        }
        Ok(findings)
    }

    /// Gives the runner its watchers, for a run to generation `last` or until something repeats.
    fn add_watchers(
        &mut self,
        simulation: &mut Simulation,
        runner: &mut Runner,
        last: Count,
        stability: Option<Stability>,
        records: bool,
        stats: Option<StatsPlan>,
    ) -> Result<()> {
        if records {
            let recording =
                self.flags.pictures.recording(simulation, &last, stability.is_some(), runner)?;
            if let Some(mut recording) = recording {
                let watch = &self.flags.watch;
                let other_files = [&watch.stats, &watch.plot, &watch.checkpoint];
                recording.has_other_results = self.flags.wants_the_last_generation()
                    || other_files.iter().any(|file| file.is_some());
                runner.watchers.push(Box::new(recording));
            }
        }
        let last_row = LastRow::new(simulation.start().goal().and_then(RunTarget::last_row).into());
        if let Some(plan) = stats {
            runner.watchers.push(Box::new(Stats::new(
                plan,
                simulation,
                last.clone(),
                last_row.clone(),
            )?));
        }
        if let Some(checkpoint) = self.checkpoint.take() {
            runner.watchers.push(Box::new(checkpoint.towards(
                self.name.clone(),
                last,
                stability,
                last_row,
            )));
        }
        Ok(())
    }

    /// Finishes the watchers' files and writes the results, or keeps what there is of a run that has
    /// stopped short. Nothing is written if the cells cannot be trusted.
    pub fn finish(
        mut self,
        simulation: &mut Simulation,
        runner: &mut Runner,
        stepped: Result<Findings>,
    ) -> Result<Outcome> {
        // The runner saves the checkpoint as it finishes, if it has been given it.
        let checkpoint =
            self.flags.watch.checkpoint.as_deref().filter(|_| self.checkpoint.is_none());
        let results = Results {
            flags: &self.flags,
            file: self.result_file.as_ref(),
            is_piped: self.is_piped,
        };
        let failures = &mut self.failures;
        match stepped {
            Ok(findings) if findings.fault().is_some() => {
                return results.report_fault(simulation, runner, findings);
            }
            Ok(findings) => {
                failures.extend(runner.finish(simulation, true));
                results.write(simulation, runner, findings, failures);
            }
            Err(Error::Interrupted(why)) => {
                failures.extend(runner.finish(simulation, false));
                let path = checkpoint.filter(|_| failures.is_empty()).map(format::path);
                let remedy = path.map(|path| match self.can_be_repeated {
                    true => format!("; the same command goes on from {path}"),
                    false => format!("; `teralife run {path} --checkpoint {path}` goes on, given any other files' flags again"),
                });
                failures.add(Error::Interrupted(why + &remedy.unwrap_or_default()));
            }
            // The world is whole, at the last generation that could be reached.
            Err(limit) if matches!(limit.cause(), Error::Limit(_)) && runner.stepped > 0 => {
                failures.extend(runner.finish(simulation, false));
                let checkpoint = checkpoint.filter(|_| failures.is_empty());
                results.keep_last_good_generation(simulation, runner, checkpoint, failures);
                failures.add(limit);
            }
            Err(error) => {
                if matches!(error, Error::Io { .. }) && !error.is_broken_pipe() {
                    keep_if_worth_it(simulation, runner);
                }
                failures.add(error);
            }
        }
        self.failures.into_result().map(|()| Outcome::Done)
    }
}
