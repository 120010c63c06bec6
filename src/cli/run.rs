//! `teralife run`, and `teralife --verify`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;

use super::flags::WorldFlags;
use super::pictures::PictureFlags;
use super::progress::Progress;
use super::report::{Findings, Report};
use super::requeue::{self, Earlier};
use super::watch::WatchFlags;
use super::{Outcome, check_apart, introduction, note, print_json, tell};
use crate::analysis::Census;
use crate::engine::World;
use crate::error::refuse;
use crate::experiment::{Checkpoint, LastRow, Runner, Stability, Stats, StatsPlan};
use crate::interrupt::Interrupt;
use crate::pattern::Output;
use crate::picture::{Film, Kind};
use crate::simulation::fields::whole_number;
use crate::simulation::{Backend, EngineKind, Setup, Simulation, Start};
use crate::{Error, Result, atomic, verify, words};

const EXAMPLES: &str = "\
Examples:
  teralife run acorn --generations 5206 --census
  teralife run --size 16384 --density 50% --seed 1 --generations 1024 --json
  teralife run in.mc --generations 0 --output out.rle
  teralife run --generations 100000 --stats decay.csv --every log --plot decay.svg
  teralife run --size 256 --until-stable
  teralife run --size 65536 --generations 1000000 --checkpoint long.tlife
  teralife run glider --follow --grid --record glider.gif
  mpirun -n 4 teralife run --mpi --size 200000 --generations 1024";

#[derive(Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct RunFlags {
    /// The generations to step, on from the pattern's own [default: the rest of a checkpoint's run, or at most 1000000 with --until-stable]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = whole_number)]
    pub generations: Option<u64>,
    /// Step beside the CPU and compare; exit with 3 on a difference
    #[arg(long)]
    pub verify: bool,
    /// Save the result: .tlife, .png, or .rle, .cells, .lif, .l106, .mc or .apg, also with .gz; - for standard output
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write the board and nothing else: O for alive
    #[arg(long, conflicts_with = "json")]
    pub print: bool,
    /// Write the result as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Share the world among the ranks that mpirun or srun has started
    #[arg(long)]
    pub mpi: bool,
    #[command(flatten)]
    pub world: WorldFlags,
    #[command(flatten)]
    pub watch: WatchFlags,
    #[command(flatten)]
    pub pictures: PictureFlags,
}

/// Where the last generation goes.
enum Target {
    Pattern(Output),
    Picture(PathBuf),
}

/// A run whose files can all be written.
struct Job {
    flags: RunFlags,
    target: Option<Target>,
    stats: Option<StatsPlan>,
    checkpoint: Option<Checkpoint>,
    /// The run's name in its checkpoints.
    name: String,
    /// Whether the same command would go on to the same end.
    can_be_repeated: bool,
    /// Whether standard output is taken by a file.
    is_piped: bool,
}

pub fn run(mut flags: RunFlags) -> Result<Outcome> {
    let mut setup = Setup::from(std::mem::take(&mut flags.world));
    // In `--until-stable population`, the last word is no pattern unless there is such a file.
    if let Some(stability) = setup
        .pattern_name()
        .filter(|name| !name.exists())
        .and_then(|name| Stability::named(name.to_str()?))
        && flags.watch.until_stable.is_some()
    {
        (flags.watch.until_stable, setup.pattern) = (Some(stability), None);
    }
    if flags.verify && setup.engine == EngineKind::Auto {
        setup.engine = EngineKind::Gpu;
    }
    if flags.mpi {
        run_on_ranks(flags, &setup)
    } else {
        run_on(flags, &setup, |world| setup.backend_for(world))
    }
}

#[cfg(feature = "mpi")]
fn run_on_ranks(flags: RunFlags, setup: &Setup) -> Result<Outcome> {
    let led = crate::engine::cluster::run(
        |seat| setup.backend_at(seat),
        |backend| run_on(flags, setup, |_| Ok(backend)),
    )?;
    Ok(led.unwrap_or(Outcome::Done))
}

#[cfg(not(feature = "mpi"))]
fn run_on_ranks(_: RunFlags, _: &Setup) -> Result<Outcome> {
    refuse!("this teralife was built without MPI; build it with `--features mpi`")
}

fn run_on(
    flags: RunFlags,
    setup: &Setup,
    open: impl FnOnce(World) -> Result<Backend>,
) -> Result<Outcome> {
    let mut job = Job::new(flags, setup)?;
    let start = setup.start()?;
    let generations = job.suit(&start, setup)?;
    let interrupt =
        if job.has_files_to_finish() { Interrupt::catch()? } else { Interrupt::default() };
    let backend = open(start.world)?;
    let simulation = setup.build_on(start, backend)?;
    let last = simulation.generation_after(generations)?;
    let (mut simulation, notes) = job.claim_checkpoint(simulation, setup, last)?;
    notes.into_iter().for_each(note);

    let generations = last - simulation.generation();
    let (first, progress) =
        (simulation.generation(), Progress::new(generations, simulation.size()));
    let show = |generation: u64| progress.show(generation - first);
    let mut runner = Runner { interrupt, progress: &show, ..Runner::default() };
    let stepped = job.step(&mut simulation, &mut runner, generations);
    progress.clear();
    let findings = job.wind_up(&mut simulation, &mut runner, stepped)?;
    job.deliver(&mut simulation, &runner, findings)
}

impl Job {
    fn new(flags: RunFlags, setup: &Setup) -> Result<Self> {
        let (watch, film) = (&flags.watch, &flags.pictures.film.record);
        // A result may replace the pattern that it came from, and nothing else may.
        let input = setup.pattern_name().filter(|path| path.is_file()).map(PathBuf::from);
        [&flags.output, &watch.checkpoint, &input]
            .into_iter()
            .try_for_each(|world| check_apart([world, &watch.stats, &watch.plot, film]))?;
        film.as_deref().map(Film::check).transpose()?;
        let target = flags.output.as_deref().map(|path| match Kind::of(path) {
            Some(Kind::Png) => atomic::check(path).map(|()| Target::Picture(path.into())),
            Some(Kind::Gif) => refuse!("a GIF is made with --record, not --output"),
            None => Output::new(path).map(Target::Pattern),
        });
        let target = target.transpose()?;
        if flags.pictures.has_a_look()
            && film.is_none()
            && !matches!(target, Some(Target::Picture(_)))
        {
            refuse!(
                "--region, --scale, --palette and --grid are for --output FILE.png and --record"
            );
        }
        let is_piped = watch.logs_to_stdout()
            || matches!(&target, Some(Target::Pattern(output)) if output.is_standard_output());
        if is_piped && (flags.print || flags.json || watch.census) {
            refuse!(
                "- fills standard output; leave out --print, --json and --census, or name a file"
            );
        }
        Ok(Self {
            stats: watch.stats_plan(target.is_some() || film.is_some())?,
            target,
            name: String::new(),
            can_be_repeated: false,
            checkpoint: watch.checkpoint()?,
            is_piped,
            flags,
        })
    }

    /// Checks the job against its world, and says how many generations it has.
    fn suit(&mut self, start: &Start, setup: &Setup) -> Result<u64> {
        let RunFlags { generations, watch, pictures, .. } = &mut self.flags;
        if !start.is_soup() && !start.is_saved() && setup.size.is_none() {
            pictures.prefer_the_pattern();
        }
        pictures.check(start.world)?;
        if let Some(film) =
            pictures.film.record.as_deref().filter(|film| start.goal().is_some() && film.is_file())
        {
            refuse!(
                "a film cannot be continued, and {} would be lost; name another",
                words::path(film)
            );
        }
        if watch.census {
            Census::check(start.world.rule)?;
        }
        if let Some(goal) = start.goal().filter(|_| generations.is_none()) {
            let own = goal.until_stable.as_deref().and_then(Stability::named);
            if own.is_some() || watch.until_stable.is_none() {
                watch.until_stable = watch.until_stable.or(own);
                return Ok(goal.generation.saturating_sub(start.generation));
            }
        }
        let usual =
            watch.until_stable.map(|_| Stability::USUAL_CAP).or(pictures.follow.then_some(0));
        generations.or(usual).map_or_else(
            || refuse!("say how far to run, with --generations N or --until-stable\nsee --help"),
            Ok,
        )
    }

    /// Goes on from the checkpoint if an earlier attempt at this run has left it, and otherwise keeps
    /// what is there. Gives the world to step, and the notes with which the run begins.
    fn claim_checkpoint(
        &mut self,
        mut simulation: Simulation,
        setup: &Setup,
        last: u64,
    ) -> Result<(Simulation, Vec<String>)> {
        let notes = introduction(simulation.start(), setup);
        let Some(checkpoint) = &self.checkpoint else { return Ok((simulation, notes)) };
        let needs_stepping = self.flags.watch.until_stable.is_some() || self.films_the_run();
        let run = requeue::Run {
            setup,
            stats: self.stats.as_ref(),
            last,
            verifies: self.flags.verify,
            needs_stepping,
        };
        let earlier;
        (self.name, earlier) = run.examine(checkpoint, &mut simulation)?;
        self.can_be_repeated = !self.flags.verify && !matches!(earlier, Earlier::Input);
        match earlier {
            Earlier::Input => Ok((simulation, notes)),
            Earlier::Other(why) => checkpoint.keep_earlier(why).map(|()| (simulation, notes)),
            Earlier::Attempt(start) => {
                let (backend, path) = (simulation.backend().clone(), words::path(&checkpoint.path));
                let note = format!(
                    "going on from generation {} of {path}, which this run left",
                    start.generation
                );
                drop(simulation);
                Ok((setup.build_on(*start, backend)?, vec![note]))
            }
        }
    }

    fn films_the_run(&self) -> bool {
        self.flags.pictures.film.record.is_some() && !self.flags.pictures.follow
    }

    fn has_files_to_finish(&self) -> bool {
        self.stats.is_some() || self.checkpoint.is_some() || self.films_the_run()
    }

    fn step(
        &mut self,
        simulation: &mut Simulation,
        runner: &mut Runner,
        mut generations: u64,
    ) -> Result<Findings> {
        let (first, mut findings) = (simulation.generation(), Findings::default());
        simulation.engine().prepare(generations)?;
        simulation.engine().finish()?;
        let mut is_filmed = !self.films_the_run();
        if let Some(stability) = self.flags.watch.until_stable {
            let films = !is_filmed && self.flags.pictures.can_film_a_search();
            let stats = self.stats.take_if(|plan| plan.can_be_cut());
            self.watch(simulation, runner, first + generations, Some(stability), films, stats)?;
            findings.settled = Some(stability.seek(simulation, runner, generations)?);
            // Whatever needs to know the end beforehand gets another run.
            is_filmed |= films;
            if self.stats.is_none() && is_filmed && !self.flags.verify {
                return Ok(findings);
            }
            runner.finish(simulation, true)?;
            generations = simulation.generation() - first;
            simulation.restart()?;
        }
        let stats = self.stats.take();
        self.watch(simulation, runner, first + generations, None, !is_filmed, stats)?;
        match self.flags.verify {
            true => findings.verdict = Some(verify::run(simulation, generations, runner)?),
            false => runner.step(simulation, generations)?,
        }
        Ok(findings)
    }

    /// Gives the runner its watchers, for a run to generation `last` or until something repeats.
    fn watch(
        &mut self,
        simulation: &mut Simulation,
        runner: &mut Runner,
        last: u64,
        stability: Option<Stability>,
        films: bool,
        stats: Option<StatsPlan>,
    ) -> Result<()> {
        if films {
            let recording =
                self.flags.pictures.recording(simulation, last, stability.is_some(), runner)?;
            runner.watchers.extend(recording.map(|recording| Box::new(recording) as _));
        }
        let last_row =
            LastRow::new(simulation.start().goal().and_then(|goal| goal.last_row).into());
        if let Some(plan) = stats {
            runner.watchers.push(Box::new(Stats::new(plan, simulation, last, last_row.clone())?));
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
    fn wind_up(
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

                let path = self
                    .flags
                    .watch
                    .checkpoint
                    .as_deref()
                    .filter(|_| self.checkpoint.is_none())
                    .map(words::path);
                let remedy = path.map(|path| match self.can_be_repeated {
                    true => format!("; the same command goes on from {path}"),
                    false => format!("; `teralife run {path} --checkpoint {path}` goes on, given any other files' flags again"),
                });
                Err(Error::Interrupted(why + &remedy.unwrap_or_default()))
            }
            other => other,
        }
    }

    fn deliver(
        &self,
        simulation: &mut Simulation,
        runner: &Runner,
        mut findings: Findings,
    ) -> Result<Outcome> {
        let RunFlags { print, json, ref watch, ref pictures, .. } = self.flags;
        if let Some(fault) = findings.fault() {
            tell("verification failed", fault);
            json.then(|| print_json(&Report::new(simulation, runner, findings)?)).transpose()?;
            return Ok(Outcome::Difference);
        }
        // The result may go to a pipe, whose reader can end the program by leaving.
        pictures.save_loop(simulation)?;
        match &self.target {
            Some(Target::Pattern(output)) => simulation.save_to(output)?.into_iter().for_each(note),
            Some(Target::Picture(path)) => pictures.save_still(simulation, path)?,
            None => {}
        }
        let generation = simulation.generation();
        findings.census =
            watch.census.then(|| Census::of(simulation.engine(), generation)).transpose()?;
        if print || json || self.is_piped {
            findings.verdict.iter().for_each(|verdict| tell("verified", verdict));
        }
        let mut out = BufWriter::new(io::stdout().lock());
        if json {
            print_json(&Report::new(simulation, runner, findings)?)?;
        } else if print {
            simulation.print(&mut out)?;
        } else if !self.is_piped {
            write!(out, "{}", Report::new(simulation, runner, findings)?)?;
        }
        out.flush()?;
        Ok(Outcome::Done)
    }
}
