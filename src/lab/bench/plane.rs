//! Times the plane beside Golly and lifelib.
//!
//! Each program is a process of its own, which loads a file, steps it and counts it. So the times
//! are what a user waits for, and each has its own peak of memory.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::plane_cases::{PatternFolders, PlaneCase, PlanePeer, SOUP_NAME};
use super::process::{CommandOutput, output_of, teralife_run};
use crate::rule::RuleFinder;
use crate::util::count::JsonCount;
use crate::util::files;
use crate::{Error, Result};

/// A program is run up to `ROUNDS` times on a case, until it has taken `MIN_SECONDS`.
const ROUNDS: usize = 3;
const MIN_SECONDS: f64 = 3.0;
/// This prints the seconds from opening the file, which leave out Python's start and lifelib's
/// compiling, and then the population. Its last argument is 1 for HashLife, or -1 for StreamLife.
const LIFELIB_SCRIPT: &str = "\
import sys, time, lifelib
tree = lifelib.load_rules('b3s23').lifetree(memory=4000, n_layers=int(sys.argv[3]))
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
    Peer(PlanePeer),
}

impl TimedProgram {
    /// What its row calls it. Golly goes by the algorithm that it uses.
    fn name(self) -> &'static str {
        match self {
            Self::Teralife => "teralife",
            Self::Peer(PlanePeer::Golly(algorithm)) => algorithm,
            Self::Peer(PlanePeer::Lifelib) => "lifelib",
            Self::Peer(PlanePeer::StreamLife) => "StreamLife",
        }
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
            Self::Peer(_) => {
                output.text.split_whitespace().next_back()?.parse().ok().map(JsonCount)
            }
        }
    }

    /// The seconds that count: those of the whole process, unless it has timed itself.
    fn seconds(self, output: &CommandOutput) -> f64 {
        let printed = match self {
            Self::Peer(PlanePeer::Lifelib | PlanePeer::StreamLife) => {
                output.text.split_whitespace().nth_back(1)
            }
            Self::Teralife | Self::Peer(PlanePeer::Golly(_)) => None,
        };
        printed.and_then(|word| word.parse().ok()).unwrap_or(output.seconds)
    }
}

pub struct PlaneBench {
    has_golly: bool,
    has_lifelib: bool,
    patterns: PatternFolders,
    /// For the soup's file, and for copies without gzip.
    folder: files::TemporaryFolder,
}

impl PlaneBench {
    /// The cases must run while this process is small: a child's peak of memory includes its
    /// parent's.
    pub fn new(golly_patterns: Option<PathBuf>, giants: Option<PathBuf>) -> Result<Self> {
        Ok(Self {
            has_golly: Command::new("bgolly").output().is_ok(),
            has_lifelib: output_of(Command::new("python3").args(["-c", "import lifelib"])).is_ok(),
            patterns: PatternFolders {
                golly: golly_patterns.or_else(RuleFinder::golly_patterns),
                giants,
            },
            folder: files::temporary_folder("teralife-bench-")?,
        })
    }

    pub fn has_gollys_patterns(&self) -> bool {
        self.patterns.golly.is_some()
    }

    pub fn cases(&self, group: &'static str) -> Result<Vec<PlaneCase>> {
        PlaneCase::all_in(group, &self.patterns, self.folder.path())
    }

    /// Teralife, and then those of a case's peers that are installed.
    fn programs_for(&self, case: &PlaneCase) -> Vec<TimedProgram> {
        let is_installed = |peer: &PlanePeer| match peer {
            PlanePeer::Golly(_) => self.has_golly,
            PlanePeer::Lifelib | PlanePeer::StreamLife => self.has_lifelib,
        };
        let peers = case.peers.iter().copied().filter(is_installed);
        [TimedProgram::Teralife].into_iter().chain(peers.map(TimedProgram::Peer)).collect()
    }

    /// A row with each program's best time. They take turns. `None` if their populations differ.
    pub fn run(&self, case: &PlaneCase) -> Result<Option<Vec<PlaneRow>>> {
        let programs = self.programs_for(case);
        let mut runs_by_program: Vec<Vec<PlaneRow>> = vec![Vec::new(); programs.len()];
        for _ in 0..ROUNDS {
            for (&program, runs) in programs.iter().zip(&mut runs_by_program) {
                let spent: f64 = runs.iter().map(|run| run.seconds).sum();
                if spent < MIN_SECONDS {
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
        let name = program.name();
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
            TimedProgram::Peer(PlanePeer::Golly(algorithm)) => {
                command = Command::new("bgolly");
                if let Some(patterns) = &self.patterns.golly {
                    command.arg("-s").arg(patterns.with_file_name("Rules").join(""));
                }
                // -M is the memory in megabytes, -m the last generation, and -i the length of a
                // step.
                command.args([
                    "-a",
                    algorithm,
                    "-M",
                    "4000",
                    "-m",
                    &generations,
                    "-i",
                    &generations,
                ]);
                command.arg(&case.path);
            }
            TimedProgram::Peer(peer @ (PlanePeer::Lifelib | PlanePeer::StreamLife)) => {
                command = Command::new("python3");
                command
                    .args(["-c", LIFELIB_SCRIPT])
                    .arg(self.unpacked(&case.path)?)
                    .arg(generations)
                    .arg(if peer == PlanePeer::StreamLife { "-1" } else { "1" });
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
