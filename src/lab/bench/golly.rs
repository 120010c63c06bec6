//! Times bgolly on a soup, less the time to load it.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::cases::{Case, Comparison};
use crate::engine::EngineKind;
use crate::grid::{Edges, Size};
use crate::simulation::Setup;
use crate::util::files;
use crate::util::time::Instant;
use crate::{Error, Result};

pub struct Golly {
    /// What it steps.
    pub case: Case,
    pub name: &'static str,
    algorithm: &'static str,
    pub comparison: fn(f64) -> Comparison,
    /// The same soup, as we step it for a check.
    ours: Setup,
    folder: files::TemporaryFolder,
    /// The best times so far to load, and to load and step.
    best: [Duration; 2],
    population: Option<u64>,
}

impl Golly {
    /// The peer of a case, if its group has one and bgolly is installed. It steps the same world, except
    /// in the headline. There QuickLife gets its best case: a 4096² soup on the plane.
    pub fn for_case(case: &Case) -> Result<Option<Self>> {
        let (name, algorithm, comparison): (_, _, fn(f64) -> Comparison) = match case.group {
            "headline" => ("QuickLife", "QuickLife", Comparison::TimesQuicklife),
            "ranges" => ("bgolly", "Larger than Life", Comparison::TimesBgolly),
            "tables" => ("bgolly", "RuleLoader", Comparison::TimesBgolly),
            _ => return Ok(None),
        };
        if Command::new("bgolly").output().is_err() {
            return Ok(None);
        }
        let mut case = case.clone();
        let folder = files::temporary_folder("teralife-bench-")?;
        let mut ours = Setup::new().pattern(soup_in(&folder)).engine(EngineKind::Cpu);
        let mut soup = case.setup()?.engine(EngineKind::Cpu);
        if case.group == "headline" {
            case.size = Size::new(4096, 4096)?;
            soup = case.setup()?.edges(Edges::None);
            // These edges are never reached.
            let side = case.size.width() + 2 * case.generations as u32;
            ours = ours.size(Size::new(side, side)?).edges(Edges::Dead);
        }
        let mut soup = soup.build()?;
        soup.save(soup_in(&folder))?;
        if let Some(text) = soup.rule().file_text() {
            files::write(folder.path().join(format!("{}.rule", soup.rule())), text)?;
        }
        Ok(Some(Self {
            case,
            name,
            algorithm,
            comparison,
            ours,
            folder,
            best: [Duration::MAX; 2],
            population: None,
        }))
    }

    pub fn run(&mut self) -> Result<()> {
        for (index, generations) in [0, self.case.generations].into_iter().enumerate() {
            let start = Instant::now();
            let step = self.case.generations.to_string();
            let output = Command::new("bgolly")
                .args(["-a", self.algorithm, "-i", &step, "-m", &generations.to_string(), "-s"])
                .arg(self.folder.path().join(""))
                .arg(soup_in(&self.folder))
                .output()?;
            self.best[index] = self.best[index].min(start.elapsed());
            let text = String::from_utf8_lossy(&output.stdout);
            self.population = text
                .rsplit_once(": ")
                .and_then(|(_, count)| count.trim().replace(',', "").parse().ok());
        }
        Ok(())
    }

    /// The time that its stepping took, if its population matches ours.
    pub fn checked_time(&self) -> Result<Option<Duration>> {
        let population = self
            .population
            .ok_or_else(|| Error::OtherProgram("bgolly gave no population".into()))?;
        let mut ours = self.ours.build()?;
        ours.step(self.case.generations)?;
        Ok((ours.population()? == population).then(|| self.best[1].saturating_sub(self.best[0])))
    }
}

fn soup_in(folder: &files::TemporaryFolder) -> PathBuf {
    folder.path().join("soup.rle")
}
