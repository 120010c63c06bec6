//! Times bgolly on a soup, less the time to load it.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::cases::GridCase;
use super::row::BenchComparison;
use crate::engine::EngineKind;
use crate::grid::{Edges, Size};
use crate::simulation::Setup;
use crate::util::files;
use crate::util::time::Instant;
use crate::{Error, Result};

/// In the headline, QuickLife gets its best case: a soup of this side on the plane.
const HEADLINE_SIDE: u32 = 4096;

/// The algorithm of Golly's that a group is compared with.
pub struct GollyPeer {
    /// What its row calls it.
    pub name: &'static str,
    /// What bgolly calls it.
    algorithm: &'static str,
    /// Makes the comparison of a row that is so many times as fast.
    pub comparison: fn(f64) -> BenchComparison,
}

impl GollyPeer {
    fn of_group(group: &str) -> Option<Self> {
        let peer = |name, algorithm, comparison| Some(Self { name, algorithm, comparison });
        match group {
            "headline" => {
                peer("QuickLife", "QuickLife", BenchComparison::TimesQuicklife as fn(_) -> _)
            }
            "ranges" => peer("bgolly", "Larger than Life", BenchComparison::TimesBgolly),
            "tables" => peer("bgolly", "RuleLoader", BenchComparison::TimesBgolly),
            _ => None,
        }
    }
}

/// Golly's runs of one case.
pub struct Golly {
    /// What it steps.
    pub case: GridCase,
    pub peer: GollyPeer,
    /// Its soup, as we step that to check its population.
    ours: Setup,
    /// This has the soup's file, and the rule's if there is one.
    folder: files::TemporaryFolder,
    /// The best time so far to load the soup.
    best_load: Duration,
    /// The best time so far to load the soup and step it.
    best_load_and_step: Duration,
    /// What it printed at the end of its last run.
    population: Option<u64>,
}

impl Golly {
    /// `None` unless the case's group is compared with Golly, and bgolly is installed. Golly steps
    /// the case's own world, except in the headline.
    pub fn for_case(case: &GridCase) -> Result<Option<Self>> {
        let Some(peer) = GollyPeer::of_group(case.group) else { return Ok(None) };
        if Command::new("bgolly").output().is_err() {
            return Ok(None);
        }
        let mut case = case.clone();
        let folder = files::temporary_folder("teralife-bench-")?;
        let mut ours = Setup::new().pattern(soup_in(&folder)).engine(EngineKind::Cpu);
        let mut soup = case.setup()?.engine(EngineKind::Cpu);
        if case.group == "headline" {
            case.size = Size::new(HEADLINE_SIDE, HEADLINE_SIDE)?;
            soup = case.setup()?.edges(Edges::None);
            // These edges are never reached.
            let side = case.size.width() + 2 * case.generations as u32;
            ours = ours.size(Size::new(side, side)?).edges(Edges::Dead);
        }
        let mut soup = soup.build()?;
        soup.save(soup_in(&folder))?;
        if let Some(text) = soup.rule().file_text() {
            files::write(folder.path().join(format!("{}.rule", soup.rule())), text.as_bytes())?;
        }
        Ok(Some(Self {
            case,
            peer,
            ours,
            folder,
            best_load: Duration::MAX,
            best_load_and_step: Duration::MAX,
            population: None,
        }))
    }

    /// Runs bgolly twice: only to load the soup, and to load and step it.
    pub fn run(&mut self) -> Result<()> {
        self.best_load = self.best_load.min(self.run_for(0)?);
        self.best_load_and_step = self.best_load_and_step.min(self.run_for(self.case.generations)?);
        Ok(())
    }

    fn run_for(&mut self, generations: u64) -> Result<Duration> {
        let start = Instant::now();
        let step = self.case.generations.to_string();
        // -i is the length of a step, -m the last generation, and -s the folder of rule files.
        let output = Command::new("bgolly")
            .args(["-a", self.peer.algorithm, "-i", &step, "-m", &generations.to_string(), "-s"])
            .arg(self.folder.path().join(""))
            .arg(soup_in(&self.folder))
            .output()?;
        let time = start.elapsed();
        // Its last line is a generation and a population, such as `1,024: 703,651`.
        let text = String::from_utf8_lossy(&output.stdout);
        let population = text.rsplit_once(": ").map(|(_, count)| count.trim().replace(',', ""));
        self.population = population.and_then(|count| count.parse().ok());
        Ok(time)
    }

    /// The time that its stepping took. `None` if its population differs from ours.
    pub fn checked_time(&self) -> Result<Option<Duration>> {
        let population = self
            .population
            .ok_or_else(|| Error::OtherProgram("bgolly gave no population".into()))?;
        let mut ours = self.ours.build()?;
        ours.step(self.case.generations)?;
        let stepping = self.best_load_and_step.saturating_sub(self.best_load);
        Ok((ours.population()? == population).then_some(stepping))
    }
}

fn soup_in(folder: &files::TemporaryFolder) -> PathBuf {
    folder.path().join("soup.rle")
}
