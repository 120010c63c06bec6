//! Times chaos on the plane beside the same on a torus, with the default engine on both.
//!
//! Each run is a process of its own, so its time includes making the cells, choosing an engine and
//! the report.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::process::{output_of, teralife_run};
use crate::util::files;
use crate::{Error, Result};

/// The side of the torus, and of the soup.
pub const CHAOS_SIDE: u32 = 8192;
/// Under Seeds these spread at the speed of light. In 4000 generations they just fit the torus.
const FOUR_CELLS: &str = "x = 3, y = 3, rule = B2/S\n2o$2bo$bo!\n";
/// Each case is run so many times on the plane and on the torus, by turns.
const ROUNDS: usize = 7;

/// The times of one case. The field names are a stable interface.
#[derive(Serialize)]
pub struct ChaosRow {
    pub pattern: &'static str,
    pub generations: u64,
    /// The median of the rounds on the plane.
    pub plane_seconds: f64,
    /// The median of the rounds on the torus.
    pub torus_seconds: f64,
    /// The plane's time divided by the torus's.
    pub times_torus: f64,
}

/// The part of a run's JSON report that is checked.
#[derive(Deserialize)]
struct ReportedDigest {
    digest: String,
}

/// `None` if the plane's cells differ from the sparse engine's.
pub fn time_chaos() -> Result<Option<Vec<ChaosRow>>> {
    let folder = files::temporary_folder("teralife-bench-")?;
    files::write(folder.path().join("seeds.rle"), FOUR_CELLS)?;
    let soup = format!("--size {CHAOS_SIDE} --density 0.5 --seed 1");
    let cases = [
        ChaosCase {
            name: "soup",
            generations: 2048,
            on_the_plane: format!("{soup} --edges none"),
            on_a_torus: soup,
        },
        ChaosCase {
            name: "seeds",
            generations: 4000,
            on_the_plane: "seeds.rle".into(),
            on_a_torus: format!("seeds.rle --size {CHAOS_SIDE}"),
        },
    ];
    cases.iter().map(|case| case.time(folder.path())).collect()
}

struct ChaosCase {
    name: &'static str,
    generations: u64,
    /// The arguments of `teralife run` for the plane.
    on_the_plane: String,
    /// Its arguments for the torus.
    on_a_torus: String,
}

impl ChaosCase {
    fn time(&self, folder: &Path) -> Result<Option<ChaosRow>> {
        let (_, expected) = self.run(folder, &format!("{} --engine sparse", self.on_the_plane))?;
        let mut plane_times = Vec::new();
        let mut torus_times = Vec::new();
        for _ in 0..ROUNDS {
            let (seconds, digest) = self.run(folder, &self.on_the_plane)?;
            if digest != expected {
                return Ok(None);
            }
            plane_times.push(seconds);
            let (seconds, _) = self.run(folder, &self.on_a_torus)?;
            torus_times.push(seconds);
        }
        let plane_seconds = median(plane_times);
        let torus_seconds = median(torus_times);
        Ok(Some(ChaosRow {
            pattern: self.name,
            generations: self.generations,
            plane_seconds,
            torus_seconds,
            times_torus: plane_seconds / torus_seconds,
        }))
    }

    /// The seconds of one run, and its digest.
    fn run(&self, folder: &Path, arguments: &str) -> Result<(f64, String)> {
        let mut command = teralife_run(&self.generations.into())?;
        let output = output_of(command.current_dir(folder).args(arguments.split(' ')))?;
        let report: ReportedDigest = serde_json::from_str(&output.text).map_err(|_| {
            Error::OtherProgram(format!("`teralife run {arguments}` gave no digest"))
        })?;
        Ok((output.seconds, report.digest))
    }
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
