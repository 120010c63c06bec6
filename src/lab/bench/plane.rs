//! Times the plane beside Golly and lifelib, on patterns that come with Golly.
//!
//! Each program is a process of its own, which loads a file, steps it and counts it. So the times
//! are what a user waits for, and each has its own peak of memory.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::process::{CommandOutput, output_of, teralife};
use crate::rule::RuleFinder;
use crate::util::count::JsonCount;
use crate::util::files;
use crate::{Count, Error, Result};

/// The group `plane`: files in Golly's `Patterns` folder, and the base-2 logarithms of their generations.
const PLANE_FILES: [(&str, u32); 5] = [
    ("Life/Methuselahs/lidka-predecessor.rle", 30),
    ("Life/Signal-Circuitry/Turing-Machine-3-state.rle", 24),
    ("HashLife/metapixel-galaxy.mc.gz", 20),
    ("HashLife/linear-propagator-p237228340.mc.gz", 22),
    ("HashLife/gotts-dots.mc", 36),
];
/// The group `hashlife`: the rest of Golly's `HashLife` folder, but for its one-dimensional rule.
/// Each goes to where Golly takes a second or two.
const HASHLIFE_FILES: [(&str, u32); 22] = [
    ("broken-lines.mc", 20),
    ("catacryst.mc", 25),
    ("demonoid-c512-hashlife-friendly.mc.gz", 17),
    ("hashlife-oddity1.mc", 13),
    ("hashlife-oddity2.mc", 13),
    ("hexadecimal.mc.gz", 14),
    ("jagged.mc", 21),
    ("jagged2.mc", 18),
    ("loafer-gun-p8388608-linear.mc.gz", 18),
    ("logarithmic-width.mc", 25),
    ("metacatacryst.mc", 27),
    ("metapixel-p216-gun.mc.gz", 16),
    ("metapixel-parity64.mc.gz", 19),
    ("mosquito5.mc", 14),
    ("nick-gotts-1.mc", 18),
    ("nick-gotts-2.mc", 22),
    ("puzzle.mc", 13),
    ("ruler.mc", 37),
    ("totalperiodic.mc", 20),
    ("triple-Snark-wick-extruder.rle.gz", 12),
    ("unlimited-novelty.mc", 15),
    ("wedge-grow.mc", 26),
];
/// The group `loops`: Golly's self-replicating loops and its WireWorld computers.
const LOOPS_FILES: [(&str, u32); 8] = [
    ("Loops/Langtons-Loops.rle", 16),
    ("Loops/Byl-Loop.rle", 18),
    ("Loops/SDSR-Loop.rle", 12),
    ("Loops/Evoloop.rle", 13),
    ("Loops/Perrier-Loop.rle", 20),
    ("Loops/Tempesti-Loop.rle", 13),
    ("WireWorld/primes.mc", 19),
    ("WireWorld/NylesHeise.mcl", 12),
];
const SOUP_FLAGS: &str = "--edges none --size 1024 --density 0.5 --seed 1";
const SOUP_EXPONENT: u32 = 15;
/// A program is run up to three times on a case, until it has taken so many seconds.
const MIN_SECONDS: f64 = 3.0;
/// It prints the seconds from opening the file, which leave out Python's start and lifelib's compiling.
const LIFELIB_SCRIPT: &str = "\
import sys, time, lifelib
tree = lifelib.load_rules('b3s23').lifetree(memory=4000, n_layers=1)
start = time.perf_counter()
population = tree.load(sys.argv[1])[int(sys.argv[2])].population
print(time.perf_counter() - start, population)";

pub struct PlaneCase {
    group: &'static str,
    pub name: String,
    path: PathBuf,
    generations: Count,
    /// The better of Golly's two for it.
    algorithm: &'static str,
}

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
    /// Its time over teralife's.
    pub times_teralife: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Program {
    Teralife,
    Golly,
    Lifelib,
}

pub struct PlaneBench {
    /// Teralife comes first.
    programs: Vec<Program>,
    patterns: Option<PathBuf>,
    folder: files::TemporaryFolder,
}

impl PlaneBench {
    /// It must run while this process is small: a child's peak of memory includes its parent's.
    pub fn new(patterns: Option<PathBuf>) -> Result<Self> {
        let has_golly = Command::new("bgolly").output().is_ok();
        let has_lifelib = output_of(Command::new("python3").args(["-c", "import lifelib"])).is_ok();
        let mut programs = vec![Program::Teralife];
        if has_golly {
            programs.push(Program::Golly);
        }
        if has_lifelib {
            programs.push(Program::Lifelib);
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
        let (subfolder, files, algorithm) = match group {
            "plane" => ("", &PLANE_FILES[..], "HashLife"),
            "loops" => ("", &LOOPS_FILES[..], "RuleLoader"),
            _ => ("HashLife", &HASHLIFE_FILES[..], "HashLife"),
        };
        let case = |path: PathBuf, exponent, algorithm| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let name = name.split('.').next().unwrap_or_default().into();
            PlaneCase { group, name, path, generations: Count::power_of_two(exponent), algorithm }
        };
        let mut cases = Vec::new();
        if let Some(patterns) = &self.patterns {
            let folder = patterns.join(subfolder);
            for &(file, exponent) in files {
                cases.push(case(folder.join(file), exponent, algorithm));
            }
        }
        if group == "plane" {
            let soup = self.folder.path().join("soup.rle");
            output_of(
                teralife(&Count::ZERO)?.args(SOUP_FLAGS.split(' ')).arg("--output").arg(&soup),
            )?;
            cases.push(case(soup, SOUP_EXPONENT, "QuickLife"));
        }
        Ok(cases)
    }

    /// Each program's best time, taking turns. `None` if their populations differ.
    pub fn run(&self, case: &PlaneCase) -> Result<Option<Vec<PlaneRow>>> {
        let mut runs: Vec<Vec<PlaneRow>> = vec![Vec::new(); self.programs.len()];
        for _ in 0..3 {
            for (&program, runs) in self.programs.iter().zip(&mut runs) {
                let takes_part = program != Program::Lifelib || case.algorithm != "RuleLoader";
                if takes_part && runs.iter().map(|run| run.seconds).sum::<f64>() < MIN_SECONDS {
                    runs.push(self.run_once(program, case)?);
                }
            }
        }
        let best = |runs: &Vec<PlaneRow>| {
            runs.iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)).cloned()
        };
        let rows = Vec::from_iter(runs.iter().filter_map(best));
        let agree = runs.iter().flatten().all(|run| run.population == rows[0].population);
        let compared = |row: &PlaneRow| PlaneRow {
            times_teralife: row.seconds / rows[0].seconds,
            ..row.clone()
        };
        Ok(agree.then(|| rows.iter().map(compared).collect()))
    }

    fn run_once(&self, program: Program, case: &PlaneCase) -> Result<PlaneRow> {
        #[derive(Deserialize)]
        struct Report {
            population: JsonCount,
        }

        let generations = case.generations.to_string();
        let (name, CommandOutput { text, mut seconds, peak_bytes }) = match program {
            Program::Teralife => {
                // An MCell file has a grid of its own.
                let mut command = teralife(&case.generations)?;
                ("teralife", output_of(command.args(["--edges", "none"]).arg(&case.path))?)
            }
            Program::Golly => {
                let flags =
                    ["-a", case.algorithm, "-M", "4000", "-m", &generations, "-i", &generations];
                let mut command = Command::new("bgolly");
                if let Some(patterns) = &self.patterns {
                    command.arg("-s").arg(patterns.with_file_name("Rules").join(""));
                }
                (case.algorithm, output_of(command.args(flags).arg(&case.path))?)
            }
            Program::Lifelib => {
                let path = self.unpacked(&case.path)?;
                (
                    "lifelib",
                    output_of(
                        Command::new("python3")
                            .args(["-c", LIFELIB_SCRIPT])
                            .arg(path)
                            .arg(generations),
                    )?,
                )
            }
        };
        let mut words = text.split_whitespace().rev();
        let population = match program {
            Program::Teralife => {
                serde_json::from_str(&text).ok().map(|report: Report| report.population)
            }
            Program::Golly | Program::Lifelib => {
                words.next().and_then(|word| word.parse().ok()).map(JsonCount)
            }
        };
        if program == Program::Lifelib {
            seconds = words.next().and_then(|word| word.parse().ok()).unwrap_or(seconds);
        }
        Ok(PlaneRow {
            group: case.group,
            pattern: case.name.clone(),
            generations: JsonCount(case.generations.clone()),
            program: name,
            seconds,
            peak_bytes,
            population: population.ok_or_else(|| {
                Error::OtherProgram(format!("{name} gave no population for {}", case.name))
            })?,
            times_teralife: 1.0,
        })
    }

    /// A copy without gzip, which lifelib does not read.
    fn unpacked(&self, path: &Path) -> Result<PathBuf> {
        let Some(name) =
            path.file_stem().filter(|_| path.extension().is_some_and(|end| end == "gz"))
        else {
            return Ok(path.into());
        };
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
    let own = rows.iter().filter(|row| row.program == program && row.pattern != "soup");
    let logarithms = Vec::from_iter(own.map(|row| row.times_teralife.ln()));
    (!logarithms.is_empty())
        .then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}
