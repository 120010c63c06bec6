//! Times Golly's QuickLife on its best case: a 4096² soup at 50% on the open plane, less the time
//! to load it.

use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::engine::EngineKind;
use crate::grid::{Edges, Fill, Size};
use crate::simulation::Setup;
use crate::{Error, Result};

pub const SIDE: u32 = 4096;
pub const GENERATIONS: u64 = 1024;

pub struct QuickLife {
    folder: TempDir,
    /// The best times so far to load, and to load and step.
    best: [Duration; 2],
    population: Option<u64>,
}

impl QuickLife {
    /// `None` if bgolly is not installed.
    pub fn find() -> Result<Option<Self>> {
        if Command::new("bgolly").output().is_err() {
            return Ok(None);
        }
        let quicklife =
            Self { folder: tempfile::tempdir()?, best: [Duration::MAX; 2], population: None };
        let setup = Setup::new().size(Size::new(SIDE, SIDE)?).fill(Fill::Density(0.5)).seed(1);
        setup.edges(Edges::None).build()?.save(quicklife.soup())?;
        Ok(Some(quicklife))
    }

    fn soup(&self) -> std::path::PathBuf {
        self.folder.path().join("soup.rle")
    }

    pub fn run(&mut self) -> Result<()> {
        for (index, generations) in [0, GENERATIONS].into_iter().enumerate() {
            let (start, step) = (Instant::now(), GENERATIONS.to_string());
            let mut command = Command::new("bgolly");
            let output = command
                .args(["-a", "QuickLife", "-i", &step, "-m", &generations.to_string()])
                .arg(self.soup())
                .output()?;
            self.best[index] = self.best[index].min(start.elapsed());
            let text = String::from_utf8_lossy(&output.stdout);
            self.population = text
                .rsplit_once(": ")
                .and_then(|(_, count)| count.trim().replace(',', "").parse().ok());
        }
        Ok(())
    }

    /// The time that its stepping took, if its population matches ours on a grid whose edges are
    /// never reached.
    pub fn checked_time(&self) -> Result<Option<Duration>> {
        let population =
            self.population.ok_or_else(|| Error::Device("bgolly gave no population".into()))?;
        let side = SIDE + 2 * GENERATIONS as u32;
        let setup =
            Setup::new().pattern(self.soup()).size(Size::new(side, side)?).edges(Edges::Dead);
        let mut ours = setup.engine(EngineKind::Cpu).build()?;
        ours.step(GENERATIONS)?;
        Ok((ours.population()? == population).then(|| self.best[1].saturating_sub(self.best[0])))
    }
}
