//! Times the plane beside Golly and lifelib, on patterns that come with Golly.
//!
//! Each program is a process of its own, which loads a file, steps it and counts it. So the times
//! are what a user waits for, and each has its own peak of memory.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::plane_cases::{PlaneCase, SOUP_NAME};
use super::process::{CommandOutput, output_of, teralife_run};
use crate::rule::RuleFinder;
use crate::util::count::JsonCount;
use crate::util::files;
use crate::{Error, Result};

/// A program is run up to `ROUNDS` times on a case, until it has taken `MIN_SECONDS`.
const ROUNDS: usize = 3;
const MIN_SECONDS: f64 = 3.0;
/// This prints the seconds from opening the file, which leave out Python's start and lifelib's
/// compiling, and then the population.
const LIFELIB_SCRIPT: &str = "\
import sys, time, lifelib
tree = lifelib.load_rules('b3s23').lifetree(memory=4000, n_layers=1)
start = time.perf_counter()
population = tree.load(sys.argv[1])[int(sys.argv[2])].population
print(time.perf_counter() - start, population)";

/// One program's result for one case. The field names are a stable interface.
#[derive(Clone, Serialize)]
pub struct PlaneRow {
    pub group: &'static str,
    pub pattern: String,
    pub generations: JsonCount,
    pub program: &'static str,
    pub seconds: f64,
    pub peak_bytes: u64,
    pub population: JsonCount,
    /// Its time divided by teralife's.
    pub times_teralife: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TimedProgram {
    Teralife,
    Golly,
    Lifelib,
}

impl TimedProgram {
    /// What its row calls it. Golly goes by the algorithm that it uses.
    fn name(self, case: &PlaneCase) -> &'static str {
        match self {
            Self::Teralife => "teralife",
            Self::Golly => case.algorithm,
            Self::Lifelib => "lifelib",
        }
    }

    /// Our script for lifelib knows only Life.
    fn can_run(self, case: &PlaneCase) -> bool {
        self != Self::Lifelib || case.algorithm != "RuleLoader"
    }

    /// The population in what it printed.
    fn population(self, output: &CommandOutput) -> Option<JsonCount> {
        #[derive(Deserialize)]
        struct ReportedPopulation {
            population: JsonCount,
        }

        match self {
            Self::Teralife => {
                let report: ReportedPopulation = serde_json::from_str(&output.text).ok()?;
                Some(report.population)
            }
            Self::Golly | Self::Lifelib => {
                output.text.split_whitespace().next_back()?.parse().ok().map(JsonCount)
            }
        }
    }

    /// The seconds that count: those of the whole process, unless it has timed itself.
    fn seconds(self, output: &CommandOutput) -> f64 {
        let printed = match self {
            Self::Lifelib => output.text.split_whitespace().nth_back(1),
            Self::Teralife | Self::Golly => None,
        };
        printed.and_then(|word| word.parse().ok()).unwrap_or(output.seconds)
    }
}

pub struct PlaneBench {
    /// Those that are installed. Teralife comes first.
    programs: Vec<TimedProgram>,
    /// Golly's `Patterns` folder.
    patterns: Option<PathBuf>,
    /// For the soup's file, and for copies without gzip.
    folder: files::TemporaryFolder,
}

impl PlaneBench {
    /// The cases must run while this process is small: a child's peak of memory includes its
    /// parent's.
    pub fn new(patterns: Option<PathBuf>) -> Result<Self> {
        let has_golly = Command::new("bgolly").output().is_ok();
        let has_lifelib = output_of(Command::new("python3").args(["-c", "import lifelib"])).is_ok();
        let mut programs = vec![TimedProgram::Teralife];
        if has_golly {
            programs.push(TimedProgram::Golly);
        }
        if has_lifelib {
            programs.push(TimedProgram::Lifelib);
        }
        Ok(Self {
            programs,
            patterns: patterns.or_else(RuleFinder::golly_patterns),
            folder: files::temporary_folder("teralife-bench-")?,
        })
    }

    pub fn has_patterns(&self) -> bool {
        self.patterns.is_some()
    }

    /// The cases of the group `plane`, `hashlife` or `loops`.
    pub fn cases(&self, group: &'static str) -> Result<Vec<PlaneCase>> {
        PlaneCase::all_in(group, self.patterns.as_deref(), self.folder.path())
    }

    /// A row with each program's best time. They take turns. `None` if their populations differ.
    pub fn run(&self, case: &PlaneCase) -> Result<Option<Vec<PlaneRow>>> {
        let mut runs_by_program: Vec<Vec<PlaneRow>> = vec![Vec::new(); self.programs.len()];
        for _ in 0..ROUNDS {
            for (&program, runs) in self.programs.iter().zip(&mut runs_by_program) {
                let spent: f64 = runs.iter().map(|run| run.seconds).sum();
                if program.can_run(case) && spent < MIN_SECONDS {
                    runs.push(self.run_once(program, case)?);
                }
            }
        }
        let best = |runs: &Vec<PlaneRow>| {
            runs.iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)).cloned()
        };
        let mut rows = Vec::from_iter(runs_by_program.iter().filter_map(best));
        let ours = rows[0].clone();
        if runs_by_program.iter().flatten().any(|run| run.population != ours.population) {
            return Ok(None);
        }
        for row in &mut rows {
            row.times_teralife = row.seconds / ours.seconds;
        }
        Ok(Some(rows))
    }

    fn run_once(&self, program: TimedProgram, case: &PlaneCase) -> Result<PlaneRow> {
        let output = output_of(&mut self.command(program, case)?)?;
        let name = program.name(case);
        let Some(population) = program.population(&output) else {
            return Err(Error::OtherProgram(format!(
                "{name} gave no population for {}",
                case.name
            )));
        };
        Ok(PlaneRow {
            group: case.group,
            pattern: case.name.clone(),
            generations: JsonCount(case.generations.clone()),
            program: name,
            seconds: program.seconds(&output),
            peak_bytes: output.peak_bytes,
            population,
            times_teralife: 1.0,
        })
    }

    fn command(&self, program: TimedProgram, case: &PlaneCase) -> Result<Command> {
        let generations = case.generations.to_string();
        let mut command;
        match program {
            TimedProgram::Teralife => {
                command = teralife_run(&case.generations)?;
                // An MCell file has a grid of its own.
                command.args(["--edges", "none"]).arg(&case.path);
            }
            TimedProgram::Golly => {
                command = Command::new("bgolly");
                if let Some(patterns) = &self.patterns {
                    command.arg("-s").arg(patterns.with_file_name("Rules").join(""));
                }
                // -M is the memory in megabytes, -m the last generation, and -i the length of a
                // step.
                command.args([
                    "-a",
                    case.algorithm,
                    "-M",
                    "4000",
                    "-m",
                    &generations,
                    "-i",
                    &generations,
                ]);
                command.arg(&case.path);
            }
            TimedProgram::Lifelib => {
                command = Command::new("python3");
                command
                    .args(["-c", LIFELIB_SCRIPT])
                    .arg(self.unpacked(&case.path)?)
                    .arg(generations);
            }
        }
        Ok(command)
    }

    /// The file itself, or a copy without gzip if it has that, since lifelib does not read gzip.
    fn unpacked(&self, path: &Path) -> Result<PathBuf> {
        let is_gzip = path.extension().is_some_and(|extension| extension == "gz");
        let Some(name) = path.file_stem().filter(|_| is_gzip) else { return Ok(path.into()) };
        let copy = self.folder.path().join(name);
        io::copy(
            &mut flate2::read::GzDecoder::new(files::File::open(path)?),
            &mut files::File::create(&copy)?,
        )?;
        Ok(copy)
    }
}

/// The geometric mean of a program's times over teralife's, on the cases that suit HashLife.
pub fn mean_ratio(rows: &[PlaneRow], program: &str) -> Option<f64> {
    let own = rows.iter().filter(|row| row.program == program && row.pattern != SOUP_NAME);
    let logarithms = Vec::from_iter(own.map(|row| row.times_teralife.ln()));
    (!logarithms.is_empty())
        .then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}
