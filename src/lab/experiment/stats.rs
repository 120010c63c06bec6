//! Logs a run's population as CSV, and plots its density.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;

use super::Chart;
use super::stats_file::{Resumption, Sample, StatsFile};
use super::stats_plan::{Every, StatsPlan};
use crate::engine::CellReaderExt;
use crate::simulation::{Simulation, Watcher};
use crate::util::files::Lock;
use crate::util::{files, format};
use crate::{Count, Error, Result};

/// The most points in a plot. Past that, every other one is dropped.
const MAX_POINTS: usize = 4096;

/// The latest row, which a checkpoint records to recognise its run's file on resuming.
pub type LastRow = Rc<RefCell<Option<Sample>>>;

/// Rows are written unbuffered, so that no checkpoint is ahead of the file.
enum Destination {
    File(StatsFile),
    Stream(Box<dyn Write>),
    Nowhere,
}

pub struct Stats {
    plan: StatsPlan,
    out: Destination,
    /// Why a row could not be written, if the run has gone on without the rest.
    failure: Option<Error>,
    _lock: Option<Lock>,
    /// Whether the run was resumed without its earlier rows. The plot is then incomplete.
    lacks_earlier_rows: bool,
    last_row: LastRow,
    /// The world's cells. The plane has no area, and so no density.
    area: Option<f64>,

    /// The generations of the next row, of the run's start and end, and of the latest row.
    next: Count,
    first: Count,
    last: Count,
    logged: Option<Count>,
    /// The points to plot: every `stride`th of the `rows` so far.
    points: Vec<Sample>,
    stride: u64,
    rows: u64,
}

impl Stats {
    /// Opens the output. If the run resumes from a checkpoint, the rows up to it are kept.
    pub fn new(
        plan: StatsPlan,
        simulation: &mut Simulation,
        last: Count,
        last_row: LastRow,
    ) -> Result<Self> {
        let first = simulation.exact_generation().clone();
        let mut stats = Self {
            _lock: plan.file().map(|path| Lock::take(path, "statistics")).transpose()?,
            lacks_earlier_rows: false,
            plan,
            out: Destination::Nowhere,
            failure: None,
            last_row,
            area: simulation.world().grid().map(|grid| grid.size.area() as f64),
            next: first.clone(),
            first: first.clone(),
            last,
            logged: None,
            points: Vec::new(),
            stride: 1,
            rows: 0,
        };
        let present = [first.clone(), simulation.cells().exact_population()?];
        let resumption = (simulation.start().goal()).map(|goal| Resumption {
            present,
            last_row: goal.last_row(),
            records_rows: goal.run.is_some(),
        });
        stats.out = stats.open(resumption.as_ref()).map_err(|error| stats.write_error(error))?;
        stats.lacks_earlier_rows = resumption.is_some() && stats.logged.is_none();
        if let Some((path, logged)) = stats.plan.file().zip(stats.logged.as_ref())
            && stats.plan.every.after(logged) < first
        {
            let name = format::path(path);
            (stats.plan.warn)(format!(
                "{name} has no rows between generations {logged} and {first}"
            ));
        }
        if stats.logged.is_some() {
            stats.next = stats.plan.every.after(&first).min(stats.last.clone()).max(&first + 1);
        } else if matches!(stats.out, Destination::Stream(_)) {
            stats.write(&first, &stats.plan.header())?;
        }
        Ok(stats)
    }

    fn open(&mut self, resumption: Option<&Resumption>) -> Result<Destination> {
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
            (_, Some(path), _) => Destination::Stream(files::open_stream(path)?),
            _ => Destination::Nowhere,
        })
    }

    fn write(&mut self, generation: &Count, row: &str) -> Result<()> {
        let written = match &mut self.out {
            _ if self.failure.is_some() => Ok(()),
            Destination::File(file) => file.append(generation, row),
            Destination::Stream(stream) => stream.write_all(format!("{row}\n").as_bytes()),
            Destination::Nowhere => Ok(()),
        };
        let Err(error) = written.map_err(|error| self.write_error(error)) else { return Ok(()) };
        if self.plan.has_other_results && error.is_broken_pipe() {
            self.out = Destination::Nowhere;
        } else if self.plan.has_other_results && !self.plan.can_be_resumed {
            (self.plan.warn)(format!("{error}; the run goes on without it"));
            self.failure = Some(error);
        } else {
            return Err(error);
        }
        Ok(())
    }

    /// Writes the last row of a run that has reached its end.
    fn complete(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.end_here(simulation)?;
        match &mut self.out {
            Destination::File(file) if self.failure.is_none() => Ok(file.complete()?),
            _ => Ok(()),
        }
    }

    /// Records a row that is in the output, for the plot and for checkpoints.
    fn remember(&mut self, row: Sample) {
        if self.rows.is_multiple_of(self.stride) {
            self.points.push(row.clone());
        }
        if self.points.len() > MAX_POINTS {
            self.points = self.points.iter().cloned().step_by(2).collect();
            self.stride *= 2;
        }
        self.rows += 1;
        self.logged = Some(row[0].clone());
        if self.plan.file().is_some() {
            self.last_row.replace(Some(row));
        }
    }

    /// Makes this generation's row the last. A search for a repeat steps past its run's end.
    fn end_here(&mut self, simulation: &mut Simulation) -> Result<()> {
        let generation = simulation.exact_generation();
        if self.logged.as_ref() > Some(generation) {
            self.points.retain(|[at, _]| at <= generation);
            self.logged = self.points.last().map(|[at, _]| at.clone());
            if let Destination::File(file) = &mut self.out {
                let last_row = file
                    .cut_after(&self.plan.header(), generation)
                    .map_err(|error| self.write_error(error))?;
                self.last_row.replace(last_row.clone());
                self.logged = last_row.map(|[at, _]| at);
            }
        }
        // A resumed run that has not stepped does not know its generation's births and deaths.
        let is_as_resumed = *generation == self.first && self.logged.is_some();
        if is_as_resumed || self.logged.as_ref() == Some(generation) {
            Ok(())
        } else {
            self.observe(simulation)
        }
    }

    fn plot(&self, simulation: &Simulation, is_complete: bool) -> Result<()> {
        let Some(path) = &self.plan.plot else { return Ok(()) };
        if (!is_complete || self.lacks_earlier_rows)
            && let Some(aside) = files::move_aside(path)?
        {
            (self.plan.warn)(files::kept_as(path, &aside));
        }
        let seed = simulation.seed().map(|seed| format!(", seed {seed}")).unwrap_or_default();
        let is_logarithmic = self.plan.every == Every::Log;
        let point = |[generation, population]: &Sample| {
            let height = match self.area {
                Some(area) => population.to_f64() / area,
                None if is_logarithmic => population.to_f64().max(1.0).log10(),
                None => population.to_f64(),
            };
            [generation.to_f64(), height, 0.0]
        };
        let (world, measure) = match self.area {
            Some(_) => (simulation.size().to_string(), "density"),
            None => (
                "the plane".into(),
                if is_logarithmic { "log10 of the population" } else { "population" },
            ),
        };
        let chart = Chart {
            title: format!("{} on {world}{seed}", simulation.rule()),
            axes: ["generation", measure],
            is_logarithmic,
            series: vec![(String::new(), self.points.iter().map(point).collect())],
        };
        chart.save(path)
    }

    fn write_error(&self, error: impl Into<Error>) -> Error {
        Error::writing(self.plan.csv.as_deref().unwrap_or("-".as_ref()), error)
    }
}

impl Watcher for Stats {
    /// Births and deaths can be counted only after a step of one.
    fn next_stop(&self, generation: &Count) -> Option<Count> {
        match self.out {
            Destination::Nowhere if self.plan.plot.is_none() => None,
            _ if self.failure.is_some() && self.plan.plot.is_none() => None,
            _ if self.plan.turnover && generation + 1 < self.next => Some(&self.next - &1.into()),
            _ => Some(self.next.clone()),
        }
    }

    fn is_due(&self, generation: &Count) -> bool {
        *generation == self.next && self.logged.as_ref() != Some(generation)
    }

    fn observe(&mut self, simulation: &mut Simulation) -> Result<()> {
        let generation = simulation.exact_generation().clone();
        let population = simulation.cells().exact_population()?;
        let turnover = match self.plan.turnover {
            true if generation > self.first => {
                let turnover = simulation.cells().turnover()?;
                format!(",{},{}", turnover.births, turnover.deaths)
            }
            true => ",0,0".into(),
            false => String::new(),
        };
        let density =
            self.area.map_or(String::new(), |area| (population.to_f64() / area).to_string());
        self.write(&generation, &format!("{generation},{population},{density}{turnover}"))?;
        self.next = self.plan.every.after(&generation).min(self.last.clone());
        self.remember([generation, population]);
        Ok(())
    }

    fn finish(mut self: Box<Self>, simulation: &mut Simulation, is_complete: bool) -> Result<()> {
        let completed = if is_complete { self.complete(simulation) } else { Ok(()) };
        let plotted = self.plot(simulation, is_complete);
        match self.failure.take() {
            // The user has been told of this one already.
            Some(error) => plotted.and(Err(error)),
            None => completed.and(plotted),
        }
    }
}

/// However the run ends, the user is told of an earlier file that is still kept.
impl Drop for Stats {
    fn drop(&mut self) {
        if let Destination::File(file) = &self.out
            && let Some(note) = file.note()
        {
            (self.plan.warn)(note);
        }
    }
}
