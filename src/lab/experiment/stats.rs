//! Logs a run's population as CSV, and plots its density.

use std::cell::Cell;
use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::str::FromStr;

use super::lock::Lock;
use super::stats_file::{Resumption, Sample, StatsFile};
use super::{Chart, Watcher};
use crate::simulation::{Simulation, fields};
use crate::util::error::refuse;
use crate::util::{atomic_file, format};
use crate::{Error, Result};

/// The most points in a plot. Past that, every other one is dropped.
const MAX_POINTS: usize = 4096;

/// Which generations get a row, beside the first and the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Every {
    Multiple(NonZeroU64),
    /// Ten rows for each power of ten.
    Log,
}

impl Every {
    fn after(self, generation: u64) -> u64 {
        match self {
            Self::Multiple(step) => {
                (generation / step).saturating_add(1).saturating_mul(step.get())
            }
            Self::Log => {
                let mut rows =
                    (0..200).map(|tenth| 10f64.powf(f64::from(tenth) / 10.0).round() as u64);
                rows.find(|&row| row > generation).unwrap_or(u64::MAX)
            }
        }
    }
}

impl FromStr for Every {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match fields::whole_number(text).ok().and_then(NonZeroU64::new) {
            Some(step) => Ok(Self::Multiple(step)),
            None if text.eq_ignore_ascii_case("log") => Ok(Self::Log),
            None => refuse!("write a number of generations from 1 up, or log"),
        }
    }
}

/// What is to be logged, and where.
#[derive(Clone, Debug)]
pub struct StatsPlan {
    pub csv: Option<PathBuf>,
    pub plot: Option<PathBuf>,
    pub every: Every,
    pub turnover: bool,
    /// Whether the run has other outputs, and so continues after a broken pipe.
    pub ignores_broken_pipe: bool,
    pub warn: fn(String),
}

impl StatsPlan {
    /// The rows' path, if they go to a plain file.
    pub fn file(&self) -> Option<&Path> {
        self.csv.as_deref().filter(|path| path.as_os_str() != "-" && !atomic_file::is_stream(path))
    }

    /// Whether rows that were logged can be removed again.
    pub fn can_be_truncated(&self) -> bool {
        self.csv.is_none() || self.file().is_some()
    }

    fn header(&self) -> String {
        format!(
            "generation,population,density{}",
            if self.turnover { ",births,deaths" } else { "" }
        )
    }
}

/// The latest row, which a checkpoint records to recognise its run's file on resuming.
pub type LastRow = Rc<Cell<Option<Sample>>>;

/// Rows are written unbuffered, so that no checkpoint is ahead of the file.
enum Destination {
    File(StatsFile),
    Stream(Box<dyn Write>),
    Nowhere,
}

pub struct Stats {
    plan: StatsPlan,
    out: Destination,
    _lock: Option<Lock>,
    /// Whether the run was resumed without its earlier rows, so that the plot is incomplete.
    is_resumed: bool,
    last_row: LastRow,
    area: f64,

    /// The generations of the next row, of the run's start and end, and of the latest row.
    next: u64,
    first: u64,
    last: u64,
    logged: Option<u64>,
    /// Every `stride`th of the `rows` so far.
    points: Vec<Sample>,
    stride: u64,
    rows: u64,
}

impl Stats {
    /// Opens the output. If the run resumes from a checkpoint, the rows up to it are kept.
    pub fn new(
        plan: StatsPlan,
        simulation: &mut Simulation,
        last: u64,
        last_row: LastRow,
    ) -> Result<Self> {
        let first = simulation.generation();
        let mut stats = Self {
            _lock: plan.file().map(|path| Lock::take(path, "statistics")).transpose()?,
            is_resumed: false,
            plan,
            out: Destination::Nowhere,
            last_row,
            area: simulation.size().area() as f64,
            next: first,
            first,
            last,
            logged: None,
            points: Vec::new(),
            stride: 1,
            rows: 0,
        };
        let present = [first, simulation.population()?];
        let resumption = (simulation.start().goal()).map(|goal| Resumption {
            present,
            last_row: goal.last_row,
            records_rows: goal.run.is_some(),
        });
        stats.out = stats.open(resumption).map_err(|error| stats.failed(error))?;
        stats.is_resumed = resumption.is_some() && stats.logged.is_none();
        if let Some((path, logged)) = stats.plan.file().zip(stats.logged)
            && stats.plan.every.after(logged) < first
        {
            let name = format::path(path);
            (stats.plan.warn)(format!(
                "{name} has no rows between generations {logged} and {first}"
            ));
        }
        if stats.logged.is_some() {
            stats.next = stats.plan.every.after(first).min(last).max(first.saturating_add(1));
        } else if matches!(stats.out, Destination::Stream(_)) {
            stats.write(first, &stats.plan.header())?;
        }
        Ok(stats)
    }

    fn open(&mut self, resumption: Option<Resumption>) -> Result<Destination> {
        let (plan, header) = (self.plan.clone(), self.plan.header());
        let has_rows = |path: &Path| path.metadata().is_ok_and(|file| file.len() > 0);
        Ok(match (plan.file(), plan.csv.as_deref(), resumption) {
            (Some(path), _, Some(from)) if has_rows(path) => {
                Destination::File(StatsFile::resume(path, &header, from, |row| self.remember(row))?)
            }
            (Some(path), ..) => Destination::File(StatsFile::create(path, &header)?),
            (_, Some(path), _) if path.as_os_str() == "-" => {
                Destination::Stream(Box::new(io::stdout()))
            }
            (_, Some(path), _) => Destination::Stream(atomic_file::open_stream(path)?),
            _ => Destination::Nowhere,
        })
    }

    fn write(&mut self, generation: u64, row: &str) -> Result<()> {
        let written = match &mut self.out {
            Destination::File(file) => file.append(generation, row),
            Destination::Stream(stream) => stream.write_all(format!("{row}\n").as_bytes()),
            Destination::Nowhere => Ok(()),
        };
        match written {
            Err(error)
                if error.kind() == io::ErrorKind::BrokenPipe && self.plan.ignores_broken_pipe =>
            {
                self.out = Destination::Nowhere;
                Ok(())
            }
            written => written.map_err(|error| self.failed(error)),
        }
    }

    fn remember(&mut self, row: Sample) {
        if self.rows.is_multiple_of(self.stride) {
            self.points.push(row);
        }
        if self.points.len() > MAX_POINTS {
            (self.points, self.stride) =
                (self.points.iter().copied().step_by(2).collect(), 2 * self.stride);
        }
        (self.rows, self.logged) = (self.rows + 1, Some(row[0]));
        if self.plan.file().is_some() {
            self.last_row.set(Some(row));
        }
    }

    /// Makes this generation's row the last. A search for a repeat steps past its run's end.
    fn end_here(&mut self, simulation: &mut Simulation) -> Result<()> {
        let generation = simulation.generation();
        if self.logged > Some(generation) {
            self.points.retain(|&[at, _]| at <= generation);
            self.logged = self.points.last().map(|&[at, _]| at);
            if let Destination::File(file) = &mut self.out {
                let last_row = file
                    .cut_after(&self.plan.header(), generation)
                    .map_err(|error| self.failed(error))?;
                self.last_row.set(last_row);
                self.logged = last_row.map(|[at, _]| at);
            }
        }
        // A resumed run that has not stepped does not know its generation's births and deaths.
        let is_as_resumed = generation == self.first && self.logged.is_some();
        if is_as_resumed || self.logged == Some(generation) {
            Ok(())
        } else {
            self.observe(simulation)
        }
    }

    fn failed(&self, error: impl Into<Error>) -> Error {
        Error::writing(self.plan.csv.as_deref().unwrap_or("-".as_ref()), error)
    }
}

impl Watcher for Stats {
    /// Births and deaths can be counted only after a step of one.
    fn next_stop(&self, generation: u64) -> u64 {
        match self.out {
            Destination::Nowhere if self.plan.plot.is_none() => u64::MAX,
            _ if self.plan.turnover && generation + 1 < self.next => self.next - 1,
            _ => self.next,
        }
    }

    fn is_due(&self, generation: u64) -> bool {
        generation == self.next && self.logged != Some(generation)
    }

    fn observe(&mut self, simulation: &mut Simulation) -> Result<()> {
        let (generation, population) = (simulation.generation(), simulation.population()?);
        let turnover = match self.plan.turnover {
            true if generation > self.first => {
                let turnover = simulation.cells().turnover()?;
                format!(",{},{}", turnover.births, turnover.deaths)
            }
            true => ",0,0".into(),
            false => String::new(),
        };
        self.write(
            generation,
            &format!("{generation},{population},{}{turnover}", population as f64 / self.area),
        )?;
        self.remember([generation, population]);
        self.next = self.plan.every.after(generation).min(self.last);
        Ok(())
    }

    fn finish(mut self: Box<Self>, simulation: &mut Simulation, is_complete: bool) -> Result<()> {
        if is_complete {
            self.end_here(simulation)?;
            if let Destination::File(file) = &mut self.out {
                file.complete()?;
            }
        }
        let Some(path) = &self.plan.plot else { return Ok(()) };
        if (!is_complete || self.is_resumed)
            && let Some(aside) = atomic_file::move_aside(path)?
        {
            (self.plan.warn)(atomic_file::kept_as(path, &aside));
        }
        let seed = simulation.seed().map(|seed| format!(", seed {seed}")).unwrap_or_default();
        let point = |&[generation, population]: &Sample| {
            [generation as f64, population as f64 / self.area, 0.0]
        };
        let chart = Chart {
            title: format!("{} on {}{seed}", simulation.rule(), simulation.size()),
            axes: ["generation", "density"],
            is_logarithmic: self.plan.every == Every::Log,
            series: vec![(String::new(), self.points.iter().map(point).collect())],
        };
        chart.save(path)
    }
}

/// However the run ends, the user is told of an earlier file that is still kept.
impl Drop for Stats {
    fn drop(&mut self) {
        if let Destination::File(file) = &self.out {
            file.note().into_iter().for_each(self.plan.warn);
        }
    }
}
