//! A run's files and watchers, from checking that they can be written to writing the results.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::time::Duration;

use super::flags::RunFlags;
use super::requeue::{self, Earlier};
use crate::analysis::Census;
use crate::cli::report::{Findings, Report};
use crate::cli::{Outcome, check_apart, note, opening_notes, print_json, tell};
use crate::lab::experiment::{Checkpoint, LastRow, Runner, Stability, Stats, StatsPlan};
use crate::lab::verify;
use crate::pattern::Output;
use crate::pattern::tlife::RunTarget;
use crate::simulation::{Setup, Simulation, Start};
use crate::util::error::refuse;
use crate::util::{atomic_file, format};
use crate::view::picture::{Animation, Kind, write_letters};
use crate::{Count, Error, Result};

/// A run that has taken this long keeps its world when it meets a limit.
const WORTH_KEEPING: Duration = Duration::from_secs(2);

/// Where the last generation goes.
enum ResultFile {
    Pattern(Output),
    Picture(PathBuf),
}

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
}

impl Job {
    pub fn new(flags: RunFlags, setup: &Setup) -> Result<Self> {
        let (watch, animation) = (&flags.watch, &flags.pictures.animation.record);
        // Only `--output` and `--checkpoint` may overwrite the input pattern.
        let input = setup.pattern_name().filter(|path| path.is_file()).map(PathBuf::from);
        for world in [&flags.output, &watch.checkpoint, &input] {
            check_apart([world, &watch.stats, &watch.plot, animation])?;
        }
        if let Some(path) = animation {
            Animation::check(path)?;
        }
        let result_file = flags.output.as_deref().map(|path| match Kind::of(path) {
            Some(Kind::Png) => atomic_file::check(path).map(|()| ResultFile::Picture(path.into())),
            Some(Kind::Gif) => refuse!("a GIF is made with --record, not --output"),
            None => Output::new(path).map(ResultFile::Pattern),
        });
        let result_file = result_file.transpose()?;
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
            stats: watch.stats_plan(result_file.is_some() || animation.is_some())?,
            result_file,
            name: String::new(),
            can_be_repeated: false,
            checkpoint: watch.checkpoint()?,
            is_piped,
            flags,
        })
    }

    /// Checks the job against its world, and returns the number of generations to step.
    pub fn validate(&mut self, start: &Start, setup: &Setup) -> Result<Count> {
        let RunFlags { generations, watch, pictures, .. } = &mut self.flags;
        if start.world.is_unbounded()
            || (!start.is_soup() && !start.is_saved() && setup.size.is_none())
        {
            pictures.prefer_the_pattern(start.world);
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
            Census::check(start.world.rule)?;
        }
        // With no `--generations`, a checkpoint's run goes on to its own end.
        if let Some(goal) = start.goal().filter(|_| generations.is_none()) {
            let own = goal.until_stable.as_deref().and_then(Stability::named);
            if own.is_some() || watch.until_stable.is_none() {
                watch.until_stable = watch.until_stable.or(own);
                return Ok(goal.generation.0.saturating_sub(&start.generation));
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
                    start.generation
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
            runner.finish(simulation, true)?;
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
            if let Some(recording) = recording {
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

    /// Finishes the watchers' files, unless the cells cannot be trusted.
    pub fn finish(
        &self,
        simulation: &mut Simulation,
        runner: &mut Runner,
        stepped: Result<Findings>,
    ) -> Result<Findings> {
        match stepped {
            Ok(findings) if findings.fault().is_none() => {
                runner.finish(simulation, true).map(|()| findings)
            }
            Err(Error::Interrupted(why)) => {
                runner.finish(simulation, false)?;
                let path = self.saved_checkpoint();
                let remedy = path.map(|path| match self.can_be_repeated {
                    true => format!("; the same command goes on from {path}"),
                    false => format!("; `teralife run {path} --checkpoint {path}` goes on, given any other files' flags again"),
                });
                Err(Error::Interrupted(why + &remedy.unwrap_or_default()))
            }
            // The world is whole, at the last generation that could be reached.
            Err(limit) if matches!(limit.cause(), Error::Limit(_)) && runner.stepped > 0 => {
                runner.finish(simulation, false)?;
                let generation = simulation.exact_generation();
                match self.saved_checkpoint() {
                    Some(path) => note(format!("generation {generation} is kept in {path}")),
                    None if runner.stepping > WORTH_KEEPING => keep_the_world(simulation),
                    None => {}
                }
                Err(limit)
            }
            other => other,
        }
    }

    /// The checkpoint's path, if the runner has been given it, and so saves it when it finishes.
    fn saved_checkpoint(&self) -> Option<String> {
        self.flags
            .watch
            .checkpoint
            .as_deref()
            .filter(|_| self.checkpoint.is_none())
            .map(format::path)
    }

    /// Saves the results and prints the report, or else reports a failed verification.
    pub fn write_results(
        &self,
        simulation: &mut Simulation,
        runner: &Runner,
        mut findings: Findings,
    ) -> Result<Outcome> {
        let RunFlags { print, json, .. } = self.flags;
        if let Some(fault) = findings.fault() {
            tell("verification failed", fault);
            if json {
                print_json(&Report::new(simulation, runner, findings)?)?;
            }
            return Ok(Outcome::Difference);
        }
        findings.census = self.save_results(simulation).inspect_err(|error| {
            if matches!(error.cause(), Error::Limit(_)) && runner.stepping > WORTH_KEEPING {
                keep_the_world(simulation);
            }
        })?;
        if let Some(verdict) = &findings.verdict
            && (print || json || self.is_piped)
        {
            tell("verified", &verdict.compared);
        }
        let mut out = BufWriter::new(io::stdout().lock());
        if json {
            print_json(&Report::new(simulation, runner, findings)?)?;
        } else if print {
            write_letters(simulation.cells(), &mut out)?;
        } else if !self.is_piped {
            write!(out, "{}", Report::new(simulation, runner, findings)?)?;
        }
        out.flush()?;
        Ok(Outcome::Done)
    }

    /// Writes the files of the last generation, and takes any census.
    fn save_results(&self, simulation: &mut Simulation) -> Result<Option<Census>> {
        let RunFlags { watch, pictures, .. } = &self.flags;
        // The loop is saved first, since a broken pipe on the result ends the program.
        pictures.save_loop(simulation)?;
        match &self.result_file {
            Some(ResultFile::Pattern(output)) => {
                simulation.save_to(output)?.into_iter().for_each(note)
            }
            Some(ResultFile::Picture(path)) => pictures.save_still(simulation, path)?,
            None => {}
        }
        let generation = simulation.exact_generation().clone();
        watch.census.then(|| Census::of(simulation.cells(), &generation, 0)).transpose()
    }
}

/// Saves a world that has met a limit in a new file, so that its run need not be repeated.
fn keep_the_world(simulation: &mut Simulation) {
    let mut keep = || -> Result<PathBuf> {
        let file = tempfile::Builder::new()
            .prefix("teralife-")
            .suffix(".tlife")
            .tempfile()?
            .into_temp_path();
        simulation.save_to(&Output::new(&file)?)?;
        Ok(file.keep().map_err(io::Error::from)?)
    };
    if let Ok(path) = keep() {
        note(format!("the world is kept in {}", format::path(&path)));
    }
}
