//! Logs a run's population as CSV, and plots its density.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;

use super::axis::AxisScale;
use super::plot::{Chart, ChartPoint, Series};
use super::stats_file::{PopulationRow, Resumption, StatsFile};
use super::stats_plan::{Every, StatsPlan};
use crate::engine::{CellReaderExt, Counting};
use crate::grid::Turnover;
use crate::simulation::{Simulation, Watcher};
use crate::util::files::{self, Lock};
use crate::util::format;
use crate::{Count, Error, Result};

/// The most points in a plot. Past that, every other one is dropped.
const MAX_POINTS: usize = 4096;

/// If rows are at most this many generations apart, the engine counts every generation as it steps.
/// With rows that are further apart, stopping for each costs less.
const MOST_COUNTED_SPACING: u64 = 5;

/// The latest row in the file. The statistics set it, and a checkpoint records it, so that a resumed
/// run can recognise its own file.
pub type LastRow = Rc<RefCell<Option<PopulationRow>>>;

/// Where the rows go. They are not buffered, so that no checkpoint is ahead of the file.
enum RowSink {
    File(StatsFile),
    /// Standard output, a pipe or a device, from which no row can be taken back.
    Stream(Box<dyn Write>),
    /// Only a plot was asked for, or a pipe's reader has gone.
    Nowhere,
}

/// An evenly spaced choice of at most [`MAX_POINTS`] rows.
struct RowsToPlot {
    /// Every `stride`th of the rows so far.
    kept: Vec<PopulationRow>,
    stride: u64,
    /// How many rows there have been.
    count: u64,
}

impl RowsToPlot {
    fn add(&mut self, row: &PopulationRow) {
        if self.count.is_multiple_of(self.stride) {
            self.kept.push(row.clone());
        }
        if self.kept.len() > MAX_POINTS {
            self.kept = self.kept.iter().cloned().step_by(2).collect();
            self.stride *= 2;
        }
        self.count += 1;
    }
}

/// The watcher that writes the rows, and draws the plot at the end.
pub struct Stats {
    plan: StatsPlan,
    sink: RowSink,
    /// Why a row could not be written, if the run has gone on without the rest.
    failure: Option<Error>,
    _lock: Option<Lock>,
    /// Whether the run was resumed without its earlier rows. The plot is then incomplete.
    lacks_earlier_rows: bool,
    /// Whether the engine counts every generation, so that the run need not stop for a row.
    is_counted: bool,
    /// The number of a grid's cells. The plane has no area, and so no density.
    area: Option<f64>,
    /// The generation at which this attempt at the run began.
    first: Count,
    /// The last generation that the run may reach, which always gets a row.
    last: Count,
    /// The generation of the next row.
    next: Count,
    /// The generation of the latest row, which may be from an earlier attempt.
    logged: Option<Count>,
    last_row: LastRow,
    to_plot: RowsToPlot,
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
        let has_close_rows =
            matches!(&plan.every, Every::Multiple(step) if *step <= MOST_COUNTED_SPACING.into());
        let counting =
            if plan.turnover { Counting::PopulationAndTurnover } else { Counting::Population };
        let mut stats = Self {
            is_counted: has_close_rows && simulation.start_counting(counting)?,
            _lock: plan.file().map(|path| Lock::take(path, "statistics")).transpose()?,
            plan,
            sink: RowSink::Nowhere,
            failure: None,
            lacks_earlier_rows: false,
            area: simulation.world().grid().map(|grid| grid.size.area() as f64),
            first: first.clone(),
            last,
            next: first.clone(),
            logged: None,
            last_row,
            to_plot: RowsToPlot { kept: Vec::new(), stride: 1, count: 0 },
        };
        let present = present_row(simulation)?;
        let resumption = simulation.start().goal().map(|goal| Resumption::new(goal, present));
        stats.sink = stats.open(resumption.as_ref()).map_err(|error| stats.write_error(error))?;
        match stats.logged.clone() {
            Some(logged) => stats.go_on_after(&logged),
            None => {
                stats.lacks_earlier_rows = resumption.is_some();
                // A file has written its own header.
                if matches!(stats.sink, RowSink::Stream(_)) {
                    stats.write(&first, &stats.plan.header())?;
                }
            }
        }
        Ok(stats)
    }

    fn open(&mut self, resumption: Option<&Resumption>) -> Result<RowSink> {
        let Some(path) = self.plan.csv.clone() else { return Ok(RowSink::Nowhere) };
        if path.as_os_str() == "-" {
            return Ok(RowSink::Stream(Box::new(io::stdout())));
        }
        if files::is_stream(&path) {
            return Ok(RowSink::Stream(files::open_stream(&path)?));
        }
        let header = self.plan.header();
        let is_empty = !path.metadata().is_ok_and(|file| file.len() > 0);
        let file = match resumption {
            Some(from) if !is_empty => {
                StatsFile::resume(&path, &header, from, |row| self.remember(row))?
            }
            _ => StatsFile::create(&path, &header)?,
        };
        Ok(RowSink::File(file))
    }

    /// Chooses the next row of a resumed run, whose file ends at generation `logged`.
    fn go_on_after(&mut self, logged: &Count) {
        let first = &self.first;
        if let Some(path) = self.plan.file()
            && self.plan.every.after(logged) < *first
        {
            let name = format::path(path);
            (self.plan.warn)(format!(
                "{name} has no rows between generations {logged} and {first}"
            ));
        }
        self.next = self.row_after(first).max(first + 1);
    }

    /// The first generation after this one that gets a row, or else the run's last.
    fn row_after(&self, generation: &Count) -> Count {
        self.plan.every.after(generation).min(self.last.clone())
    }

    /// Writes a line. A failure ends the run only if it has nothing else to give, or can be resumed.
    fn write(&mut self, generation: &Count, line: &str) -> Result<()> {
        if self.failure.is_some() {
            return Ok(());
        }
        let written = match &mut self.sink {
            RowSink::File(file) => file.append(generation, line),
            RowSink::Stream(stream) => stream.write_all(format!("{line}\n").as_bytes()),
            RowSink::Nowhere => Ok(()),
        };
        let Err(error) = written.map_err(|error| self.write_error(error)) else { return Ok(()) };
        if self.plan.has_other_results && error.is_broken_pipe() {
            self.sink = RowSink::Nowhere;
        } else if self.plan.has_other_results && !self.plan.can_be_resumed {
            (self.plan.warn)(format!("{error}; the run goes on without it"));
            self.failure = Some(error);
        } else {
            return Err(error);
        }
        Ok(())
    }

    /// Records a row that is in the output, for the plot and for checkpoints.
    fn remember(&mut self, row: PopulationRow) {
        self.to_plot.add(&row);
        self.logged = Some(row.generation.clone());
        if self.plan.file().is_some() {
            self.last_row.replace(Some(row));
        }
    }

    /// Makes the present generation's row the last, in a run that has reached its end.
    fn complete(&mut self, simulation: &mut Simulation) -> Result<()> {
        let generation = simulation.exact_generation();
        // A search for a period steps past its run's end.
        if self.logged.as_ref().is_some_and(|logged| logged > generation) {
            self.drop_rows_after(generation)?;
        }
        let has_its_row = self.logged.as_ref() == Some(generation);
        // A resumed run that has not stepped does not know its generation's births and deaths.
        let is_as_resumed = *generation == self.first && self.logged.is_some();
        if !has_its_row && !is_as_resumed {
            self.log_the_present(simulation)?;
        }
        match &mut self.sink {
            RowSink::File(file) if self.failure.is_none() => Ok(file.complete()?),
            _ => Ok(()),
        }
    }

    fn drop_rows_after(&mut self, generation: &Count) -> Result<()> {
        self.to_plot.kept.retain(|row| row.generation <= *generation);
        self.logged = self.to_plot.kept.last().map(|row| row.generation.clone());
        if let RowSink::File(file) = &mut self.sink {
            let last_row = file
                .cut_after(&self.plan.header(), generation)
                .map_err(|error| self.write_error(error))?;
            self.logged = last_row.as_ref().map(|row| row.generation.clone());
            self.last_row.replace(last_row);
        }
        Ok(())
    }

    /// Saves the plot, if one was asked for. A plot of part of a run does not replace an earlier file.
    fn save_plot(&self, simulation: &Simulation, is_complete: bool) -> Result<()> {
        let Some(path) = &self.plan.plot else { return Ok(()) };
        let is_partial = !is_complete || self.lacks_earlier_rows;
        if is_partial && let Some(aside) = files::move_aside(path)? {
            (self.plan.warn)(files::kept_as(path, &aside));
        }
        self.chart(simulation).save(path)
    }

    fn chart(&self, simulation: &Simulation) -> Chart {
        let is_logarithmic = self.plan.every == Every::Log;
        let height = |population: f64| match self.area {
            Some(area) => population / area,
            None if is_logarithmic => population.max(1.0).log10(),
            None => population,
        };
        let y_label = match self.area {
            Some(_) => "density",
            None if is_logarithmic => "log10 of the population",
            None => "population",
        };
        let points = self.to_plot.kept.iter().map(|row| ChartPoint {
            x: row.generation.to_f64(),
            y: height(row.population.to_f64()),
            error: 0.0,
        });
        let world =
            if self.area.is_some() { simulation.size().to_string() } else { "the plane".into() };
        let seed = simulation.seed().map(|seed| format!(", seed {seed}")).unwrap_or_default();
        Chart {
            title: format!("{} on {world}{seed}", simulation.rule()),
            x_label: "generation",
            y_label,
            x_scale: if is_logarithmic { AxisScale::Logarithmic } else { AxisScale::Linear },
            y_scale: AxisScale::Linear,
            footnote: None,
            series: vec![Series { name: String::new(), points: points.collect() }],
        }
    }

    /// Logs the rows that are due among the generations which the engine has counted.
    fn log_counted_rows(&mut self, simulation: &mut Simulation) -> Result<()> {
        let all_counts = simulation.take_counts()?;
        let present = simulation.exact_generation();
        while self.next <= *present && self.logged.as_ref() != Some(&self.next) {
            let age = (present - &self.next).saturating_u64() as usize;
            let Some(counts) = all_counts.iter().nth_back(age) else { break };
            let row = PopulationRow {
                generation: self.next.clone(),
                population: counts.population.into(),
            };
            self.log(row, counts.turnover)?;
        }
        Ok(())
    }

    fn log_the_present(&mut self, simulation: &mut Simulation) -> Result<()> {
        let row = present_row(simulation)?;
        let has_turnover = self.plan.turnover && row.generation > self.first;
        let turnover =
            if has_turnover { simulation.reader().turnover()? } else { Turnover::default() };
        self.log(row, turnover)
    }

    fn log(&mut self, row: PopulationRow, Turnover { births, deaths }: Turnover) -> Result<()> {
        let PopulationRow { generation, population } = &row;
        let density =
            self.area.map_or(String::new(), |area| (population.to_f64() / area).to_string());
        let turnover =
            if self.plan.turnover { format!(",{births},{deaths}") } else { String::new() };
        self.write(generation, &format!("{generation},{population},{density}{turnover}"))?;
        self.next = self.row_after(generation);
        self.remember(row);
        Ok(())
    }

    fn write_error(&self, error: impl Into<Error>) -> Error {
        Error::writing(self.plan.csv.as_deref().unwrap_or(Path::new("-")), error)
    }
}

fn present_row(simulation: &mut Simulation) -> Result<PopulationRow> {
    let population = simulation.reader().exact_population()?;
    Ok(PopulationRow { generation: simulation.exact_generation().clone(), population })
}

impl Watcher for Stats {
    fn next_stop(&self, generation: &Count) -> Option<Count> {
        let writes_rows = self.failure.is_none() && !matches!(self.sink, RowSink::Nowhere);
        if self.is_counted || (!writes_rows && self.plan.plot.is_none()) {
            return None;
        }
        // Births and deaths can be counted only after a step of one generation.
        if self.plan.turnover && generation + 1 < self.next {
            return Some(&self.next - &1.into());
        }
        Some(self.next.clone())
    }

    fn is_due(&self, generation: &Count) -> bool {
        let has_come =
            if self.is_counted { *generation >= self.next } else { *generation == self.next };
        has_come && self.logged.as_ref() != Some(generation)
    }

    fn observe(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.log_counted_rows(simulation)?;
        if self.is_due(simulation.exact_generation()) {
            self.log_the_present(simulation)?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, simulation: &mut Simulation, is_complete: bool) -> Result<()> {
        let completed = if is_complete { self.complete(simulation) } else { Ok(()) };
        let plotted = self.save_plot(simulation, is_complete);
        match self.failure.take() {
            // The user has been warned of the failed row already, so an error in the plot comes first.
            Some(error) => plotted.and(Err(error)),
            None => completed.and(plotted),
        }
    }
}

/// However the run ends, the user is told of an earlier file that is still kept.
impl Drop for Stats {
    fn drop(&mut self) {
        if let RowSink::File(file) = &self.sink
            && let Some(note) = file.note_on_the_backup()
        {
            (self.plan.warn)(note);
        }
    }
}
