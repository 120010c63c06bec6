//! A sweep's CSV file: a row is added as each run ends, so it also records which runs are done.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::lock::Lock;
use super::row_file::RowFile;
use crate::util::error::refuse;
use crate::util::{atomic_file, format};
use crate::{Error, Result};

/// The columns are a stable interface: add to them at the end, and change none.
const HEADER: &str = "width,height,rule,edges,max_age,density,seed,generations,until_stable,\
    generation,population,final_density,period,stable_since,digest,seconds";

/// A run's inputs, which are the first columns.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SweepSettings {
    pub width: u32,
    pub height: u32,
    pub rule: String,
    pub edges: String,
    pub max_age: Option<u8>,
    pub density: f64,
    pub seed: u64,
    pub generations: u64,
    pub until_stable: Option<String>,
}

/// A run's outputs, which are the last columns.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunResults {
    pub generation: u64,
    pub population: u64,
    pub final_density: f64,
    pub period: Option<u64>,
    pub stable_since: Option<u64>,
    pub digest: String,
    pub seconds: f64,
}

pub type SweepRow = (SweepSettings, RunResults);

impl SweepSettings {
    /// Identifies the run among those in a file.
    pub fn key(&self) -> String {
        format!("{self:?}")
    }
}

/// A sweep's file, locked against other sweeps.
pub struct SweepCsv {
    rows: RowFile,
    path: PathBuf,
    _lock: Lock,
}

impl SweepCsv {
    /// Opens or creates the file, and returns its rows. An incomplete last row is dropped.
    pub fn open(path: &Path) -> Result<(Self, HashMap<String, SweepRow>)> {
        atomic_file::check(path)?;
        let name = format::path(path);
        let mut text = Vec::new();
        if atomic_file::is_stream(path) {
            refuse!("a sweep reads its rows back, and {name} is no plain file");
        }
        let lock = Lock::take(path, "sweep's file")?;
        let mut file = RowFile::open(path)?;
        file.file.read_to_end(&mut text)?;
        let whole = &text[..memchr::memrchr(b'\n', &text).map_or(0, |end| end + 1)];
        let mut reader = csv::Reader::from_reader(whole);
        let is_ours = reader.headers().is_ok_and(|names| names.iter().eq(HEADER.split(',')));
        // An empty file, or one that was cut off within its header, is started again.
        if !is_ours && !HEADER.as_bytes().starts_with(&text) {
            refuse!("{name} is not a sweep's file, and is left as it is; name another");
        }
        let rows = reader.records().map(|record| {
            let (settings, mut results) = record?.deserialize::<SweepRow>(None)?;
            // A spreadsheet may have rounded the density, but not the population.
            let area = f64::from(settings.width) * f64::from(settings.height);
            results.final_density = results.population as f64 / area;
            Ok((settings.key(), (settings, results)))
        });
        let rows = rows.collect::<csv::Result<_>>();
        let rows = rows.or_else(|error| {
            refuse!("{name}: {}; mend or delete that row", format::printable(&error.to_string()))
        })?;
        file.cut(whole.len() as u64)?;
        file.line_end = if whole.ends_with(b"\r\n") { "\r\n" } else { "\n" };
        let mut sweep_csv = Self { rows: file, path: path.into(), _lock: lock };
        if !is_ours {
            sweep_csv.write(HEADER)?;
        }
        Ok((sweep_csv, rows))
    }

    pub fn append(&mut self, row: &SweepRow) -> Result<()> {
        let mut line = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        line.serialize(row).map_err(io::Error::from)?;
        let line = line.into_inner().map_err(|error| error.into_error())?;
        self.write(String::from_utf8_lossy(&line).trim_end())
    }

    fn write(&mut self, row: &str) -> Result<()> {
        self.rows.append(row).map_err(|error| Error::writing(&self.path, error))
    }
}
