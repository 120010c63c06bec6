//! Writes a run's last generation and its report. Each result is tried, whatever became of the others.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::flags::RunFlags;
use crate::analysis::Census;
use crate::cli::output::{Failures, Outcome, note, print_json, tell};
use crate::cli::report::RunReport;
use crate::lab::experiment::{Conclusion, RunEnding, RunFindings};
use crate::pattern::Output;
use crate::simulation::{Runner, Simulation, Start, losses};
use crate::util::error::refuse;
use crate::util::{files, format};
use crate::view::picture::{PictureFormat, write_letters};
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
        match PictureFormat::of(path) {
            Some(PictureFormat::Png) => {
                files::check_writable(path).map(|()| Self::Picture(path.into()))
            }
            Some(PictureFormat::Gif) => refuse!("a GIF is made with --record, not --output"),
            None => Output::new(path).map(Self::Pattern),
        }
    }

    fn path(&self) -> &Path {
        match self {
            Self::Pattern(output) => &output.path,
            Self::Picture(path) => path,
        }
    }

    /// Refuses, before a run to generation `last`, to replace the run's input by a file that would not
    /// hold all of the world.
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
pub struct Results {
    pub flags: RunFlags,
    /// The file of `--output`.
    pub file: Option<ResultFile>,
    /// Whether standard output is taken by a file.
    pub is_piped: bool,
}

impl Results {
    /// Writes the results of a run, or keeps what there is of one that has stopped short. Nothing is
    /// saved if the cells cannot be trusted.
    pub fn report(
        &self,
        conclusion: Conclusion,
        simulation: &mut Simulation,
        runner: &Runner,
    ) -> Result<Outcome> {
        let Conclusion { ending, failures: earlier_failures, checkpoint, resumes_if_repeated } =
            conclusion;
        let checkpoint = checkpoint.as_deref();
        let mut failures = Failures::default();
        failures.extend(earlier_failures);
        match ending {
            RunEnding::Fault(findings) => return self.report_fault(simulation, runner, findings),
            RunEnding::Complete(findings) => {
                self.write(simulation, runner, findings, &mut failures);
            }
            RunEnding::Interrupted(mut message) => {
                if let Some(path) = checkpoint {
                    message += &how_to_go_on(path, resumes_if_repeated);
                }
                failures.add(Error::Interrupted(message));
            }
            RunEnding::AtLimit(limit) => {
                self.keep_last_good_generation(simulation, runner, checkpoint, &mut failures);
                failures.add(limit);
            }
            RunEnding::Failed(error) => {
                // A file that cannot be written leaves the world itself whole.
                if matches!(error, Error::Io { .. }) && !error.is_broken_pipe() {
                    keep_if_worth_it(simulation, runner);
                }
                failures.add(error);
            }
        }
        failures.into_result().map(|()| Outcome::Done)
    }

    fn report_fault(
        &self,
        simulation: &mut Simulation,
        runner: &Runner,
        findings: RunFindings,
    ) -> Result<Outcome> {
        if let Some(fault) = findings.fault() {
            tell("verification failed", fault);
        }
        if self.flags.json {
            print_json(&RunReport::new(simulation, runner, findings, None)?)?;
        }
        Ok(Outcome::Difference)
    }

    /// Writes the results of a run that has reached its end.
    fn write(
        &self,
        simulation: &mut Simulation,
        runner: &Runner,
        findings: RunFindings,
        failures: &mut Failures,
    ) {
        failures.check(self.flags.pictures.save_loop(simulation));
        let is_saved_whole = match &self.file {
            Some(file) => failures.check(self.save(file, simulation)) == Some(true),
            None => false,
        };
        let mut census = None;
        if self.flags.watch.census {
            let generation = simulation.exact_generation().clone();
            census = failures.check(Census::of_until(
                simulation.reader(),
                &generation,
                0,
                &runner.interrupt,
            ));
        }
        if failures.has_any_but_a_closed_pipe() && !is_saved_whole {
            keep_if_worth_it(simulation, runner);
        }
        failures.check(self.print(simulation, runner, findings, census));
    }

    /// Saves the present generation, and returns whether the file holds all of the world.
    fn save(&self, file: &ResultFile, simulation: &mut Simulation) -> Result<bool> {
        match file {
            ResultFile::Pattern(output) => {
                let losses = simulation.save_to(output)?;
                if let Some(losses) = &losses {
                    note(losses);
                }
                Ok(losses.is_none())
            }
            ResultFile::Picture(path) => {
                self.flags.pictures.save_still(simulation, path)?;
                Ok(false)
            }
        }
    }

    /// Prints the report or the board, unless a file has standard output.
    fn print(
        &self,
        simulation: &mut Simulation,
        runner: &Runner,
        findings: RunFindings,
        census: Option<Census>,
    ) -> Result<()> {
        let RunFlags { print, json, .. } = self.flags;
        // The plain report has the verdict among its lines.
        if let Some(verdict) = &findings.verdict
            && (print || json || self.is_piped)
        {
            tell("verified", &verdict.compared);
        }
        let mut out = BufWriter::new(io::stdout().lock());
        if json {
            print_json(&RunReport::new(simulation, runner, findings, census)?)?;
        } else if print {
            write_letters(simulation.reader(), &mut out)?;
        } else if !self.is_piped {
            write!(out, "{}", RunReport::new(simulation, runner, findings, census)?)?;
        }
        Ok(out.flush()?)
    }

    /// Saves the generation at which a run has met a limit, and says where it is. The checkpoint, if
    /// one is given, holds it already.
    fn keep_last_good_generation(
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
        let is_saved_whole = match &self.file {
            Some(file) if can_take_an_earlier_generation(file.path(), simulation) => {
                failures.check(self.save_beside_earlier(file, simulation)) == Some(true)
            }
            _ => false,
        };
        if checkpoint.is_none() && !is_saved_whole {
            keep_if_worth_it(simulation, runner);
        }
    }

    /// Saves a run that has stopped short, and returns whether the file holds all of the world. Any
    /// earlier file is moved aside, since it may be of a complete run.
    fn save_beside_earlier(&self, file: &ResultFile, simulation: &mut Simulation) -> Result<bool> {
        let path = file.path();
        if let Some(aside) = files::move_aside(path).map_err(|error| Error::writing(path, error))? {
            note(files::kept_as(path, &aside));
        }
        self.save(file, simulation).inspect(|_| note_kept(simulation, path))
    }
}

/// Whether `--output` may get another generation than the one that was asked for. A pipe's reader
/// would take it for the last generation, and the input is needed to run again.
fn can_take_an_earlier_generation(path: &Path, simulation: &Simulation) -> bool {
    let is_the_input = simulation.start().file.as_ref().is_some_and(|input| input.is(path));
    path.as_os_str() != "-" && !files::is_stream(path) && !is_the_input
}

/// The end of the message about an interrupted run that has saved its checkpoint.
fn how_to_go_on(checkpoint: &Path, resumes_if_repeated: bool) -> String {
    let path = format::path(checkpoint);
    if resumes_if_repeated {
        format!("; the same command goes on from {path}")
    } else {
        format!(
            "; `teralife run {path} --checkpoint {path}` goes on, given any other files' flags again"
        )
    }
}

fn note_kept(simulation: &Simulation, path: &Path) {
    note(format!("generation {} is kept in {}", simulation.exact_generation(), format::path(path)));
}

/// Saves a world in a temporary file, if its run would take a while to repeat.
fn keep_if_worth_it(simulation: &mut Simulation, runner: &Runner) {
    if runner.stepping <= WORTH_KEEPING {
        return;
    }
    // The run is failing already, so another failure is not reported.
    if let Ok(path) = save_in_a_temporary_file(simulation) {
        note_kept(simulation, &path);
    }
}

fn save_in_a_temporary_file(simulation: &mut Simulation) -> Result<PathBuf> {
    let file = tempfile::Builder::new().prefix("teralife-").suffix(".tlife").tempfile()?;
    let path = file.into_temp_path();
    simulation.save_to(&Output::new(&path)?)?;
    Ok(path.keep().map_err(io::Error::from)?)
}
