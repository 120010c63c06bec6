//! Writes a run's last generation and its report. Each result is tried, whatever became of the others.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::flags::RunFlags;
use crate::analysis::Census;
use crate::cli::report::{Findings, Report};
use crate::cli::{Failures, Outcome, note, print_json, tell};
use crate::pattern::Output;
use crate::simulation::{Runner, Simulation, Start, losses};
use crate::util::error::refuse;
use crate::util::{files, format};
use crate::view::picture::{Kind, write_letters};
use crate::{Count, Error, Result};

/// A run that has taken this long keeps its world in a temporary file, if no other file has it.
const WORTH_KEEPING: Duration = Duration::from_secs(2);

/// Where the last generation goes.
pub enum ResultFile {
    Pattern(Output),
    Picture(PathBuf),
}

impl ResultFile {
    /// Refuses a path that cannot be written.
    pub fn new(path: &Path) -> Result<Self> {
        match Kind::of(path) {
            Some(Kind::Png) => files::check_writable(path).map(|()| Self::Picture(path.into())),
            Some(Kind::Gif) => refuse!("a GIF is made with --record, not --output"),
            None => Output::new(path).map(Self::Pattern),
        }
    }

    fn path(&self) -> &Path {
        match self {
            Self::Pattern(output) => &output.path,
            Self::Picture(path) => path,
        }
    }

    /// Refuses, before a run to this generation, to replace its input by an export.
    pub fn check(&self, start: &Start, last: &Count) -> Result<()> {
        let Some(input) = &start.file else { return Ok(()) };
        match self {
            Self::Picture(path) => input.check_picture(path),
            Self::Pattern(output) => {
                match losses(output.format, start.world(), last, &start.header.metadata) {
                    Some(losses) => input.check_export(&output.path, &losses),
                    None => Ok(()),
                }
            }
        }
    }
}

/// The results that a run was asked for.
pub struct Results<'a> {
    pub flags: &'a RunFlags,
    pub file: Option<&'a ResultFile>,
    /// Whether standard output is taken by a file.
    pub is_piped: bool,
}

impl Results<'_> {
    pub fn report_fault(
        &self,
        simulation: &mut Simulation,
        runner: &Runner,
        findings: Findings,
    ) -> Result<Outcome> {
        if let Some(fault) = findings.fault() {
            tell("verification failed", fault);
        }
        if self.flags.json {
            print_json(&Report::new(simulation, runner, findings)?)?;
        }
        Ok(Outcome::Difference)
    }

    /// Writes the results of a run that has reached its end.
    pub fn write(
        &self,
        simulation: &mut Simulation,
        runner: &Runner,
        mut findings: Findings,
        failures: &mut Failures,
    ) {
        failures.check(self.flags.pictures.save_loop(simulation));
        let is_saved = self.file.and_then(|file| failures.check(self.save(file, simulation)));
        if self.flags.watch.census {
            let generation = simulation.exact_generation().clone();
            findings.census = failures.check(Census::of(simulation.cells(), &generation, 0));
        }
        if failures.has_any_but_a_closed_pipe() && is_saved != Some(true) {
            keep_if_worth_it(simulation, runner);
        }
        failures.check(self.print(simulation, runner, findings));
    }

    /// Returns whether the file holds all of the world.
    fn save(&self, file: &ResultFile, simulation: &mut Simulation) -> Result<bool> {
        match file {
            ResultFile::Pattern(output) => {
                Ok(simulation.save_to(output)?.inspect(|losses| note(losses)).is_none())
            }
            ResultFile::Picture(path) => {
                self.flags.pictures.save_still(simulation, path).map(|()| false)
            }
        }
    }

    fn print(
        &self,
        simulation: &mut Simulation,
        runner: &Runner,
        findings: Findings,
    ) -> Result<()> {
        let RunFlags { print, json, .. } = *self.flags;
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
        Ok(out.flush()?)
    }

    /// Writes the generation at which a run has met a limit, and says where it is. `checkpoint`
    /// has it already.
    pub fn keep_last_good_generation(
        &self,
        simulation: &mut Simulation,
        runner: &Runner,
        checkpoint: Option<&Path>,
        failures: &mut Failures,
    ) {
        note(format!("the run has stopped at generation {}", simulation.exact_generation()));
        if let Some(path) = checkpoint {
            note_kept(simulation, path);
        }
        // A pipe's reader would take it for the last generation, and the input is needed to run again.
        let is_free = |path: &Path| {
            let is_the_input = simulation.start().file.as_ref().is_some_and(|input| input.is(path));
            path.as_os_str() != "-" && !files::is_stream(path) && !is_the_input
        };
        let file = self.file.filter(|file| is_free(file.path()));
        let is_saved =
            file.and_then(|file| failures.check(self.save_beside_earlier(file, simulation)));
        if checkpoint.is_none() && is_saved != Some(true) {
            keep_if_worth_it(simulation, runner);
        }
    }

    /// As [`Results::save`], for a partial result, which must not replace an earlier file.
    fn save_beside_earlier(&self, file: &ResultFile, simulation: &mut Simulation) -> Result<bool> {
        let path = file.path();
        if let Some(aside) = files::move_aside(path).map_err(|error| Error::writing(path, error))? {
            note(files::kept_as(path, &aside));
        }
        self.save(file, simulation).inspect(|_| note_kept(simulation, path))
    }
}

fn note_kept(simulation: &Simulation, path: &Path) {
    note(format!("generation {} is kept in {}", simulation.exact_generation(), format::path(path)));
}

/// Saves a world in a temporary file, if its run would take a while to repeat.
pub fn keep_if_worth_it(simulation: &mut Simulation, runner: &Runner) {
    let mut keep = || -> Result<PathBuf> {
        let file = tempfile::Builder::new()
            .prefix("teralife-")
            .suffix(".tlife")
            .tempfile()?
            .into_temp_path();
        simulation.save_to(&Output::new(&file)?)?;
        Ok(file.keep().map_err(io::Error::from)?)
    };
    if runner.stepping > WORTH_KEEPING
        && let Ok(path) = keep()
    {
        note_kept(simulation, &path);
    }
}
