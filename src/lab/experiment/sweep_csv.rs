//! A sweep's CSV file: a row is added as each run ends, so it also records which runs are done.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::row_file::RowFile;
use crate::util::error::refuse;
use crate::util::files::Lock;
use crate::util::{files, format};
use crate::{Error, Result};

/// The columns are a stable interface: add to them at the end, and change none.
const HEADER: &str = "width,height,rule,edges,max_age,density,seed,generations,until_stable,\
    generation,population,final_density,period,stable_since,digest,seconds";
/// Version 2 has this column too. Only a sweep of a rule table needs it.
const TABLE_COLUMN: &str = "table_digest";

/// The inputs of one run of a sweep. They are the first columns of its row in a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SweepSettings {
    /// The grid's width.
    pub width: u32,
    /// The grid's height.
    pub height: u32,
    /// The rule's canonical spelling.
    pub rule: String,
    /// What lies past the grid, such as `torus`.
    pub edges: String,
    /// The most generations that a cell may live, if there is a limit.
    pub max_age: Option<u8>,
    /// Each cell's chance to start alive.
    pub density: f64,
    /// The soup's seed.
    pub seed: u64,
    /// The generations to step, unless it settles sooner.
    pub generations: u64,
    /// What has to repeat for it to end sooner, if anything: `world` or `population`.
    pub until_stable: Option<String>,
    /// A hash of what the rule does, if it is a table, since a table can change and keep its name.
    /// Its column comes after the results, and is read and written separately.
    #[serde(skip)]
    pub(crate) table_digest: Option<String>,
}

/// The outputs of one run of a sweep. They are the last columns of its row in a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunResults {
    /// The generation at which it ended.
    pub generation: u64,
    /// The cells that were not dead then.
    pub population: u64,
    /// Their share of the grid.
    pub final_density: f64,
    /// The period that it settled into, if it settled.
    pub period: Option<u64>,
    /// The generation at which it settled, if it did.
    pub stable_since: Option<u64>,
    /// The [digest](crate::Simulation::digest) of its last generation.
    pub digest: String,
    /// The time that its stepping took.
    pub seconds: f64,
}

/// One run of a sweep.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepRow {
    /// What was run.
    pub settings: SweepSettings,
    /// What came of it.
    pub results: RunResults,
}

impl SweepSettings {
    /// Identifies the run among those in a file.
    pub(crate) fn key(&self) -> String {
        format!("{self:?}")
    }
}

/// A sweep's file, locked against other sweeps.
pub struct SweepCsv {
    rows: RowFile,
    path: PathBuf,
    /// Whether the file is of version 2.
    has_table_column: bool,
    _lock: Lock,
}

impl SweepCsv {
    /// Opens or creates the file, and returns its rows by their keys. An incomplete last row is dropped. The file
    /// gains the column for rule tables if it is to have any.
    pub fn open(path: &Path, is_for_tables: bool) -> Result<(Self, HashMap<String, SweepRow>)> {
        files::check_writable(path)?;
        if files::is_stream(path) {
            refuse!("a sweep reads its rows back, and {} is no plain file", format::path(path));
        }
        let lock = Lock::take(path, "sweep's file")?;
        let mut text = Vec::new();
        RowFile::open(path)?.file.read_to_end(&mut text)?;
        let whole_lines = &text[..memchr::memrchr(b'\n', &text).map_or(0, |end| end + 1)];

        let mut reader = csv::Reader::from_reader(whole_lines);
        let names = reader.headers().cloned().unwrap_or_default();
        let had_table_column = names.iter().eq(header(true).split(','));
        let has_header = had_table_column || names.iter().eq(HEADER.split(','));
        // An empty file, or one that was cut off within its header, is started again.
        let is_barely_begun = header(true).as_bytes().starts_with(&text);
        if !has_header && !is_barely_begun {
            let name = format::path(path);
            refuse!("{name} is not a sweep's file, and is left as it is; name another");
        }
        let rows = read_rows(reader, path)?;

        let line_end = line_end_of(whole_lines);
        let mut length = whole_lines.len() as u64;
        if has_header && is_for_tables && !had_table_column {
            add_table_column(path, whole_lines, line_end)?;
            length = path.metadata()?.len();
        }
        let mut file = RowFile::open(path)?;
        file.cut(length)?;
        file.line_end = line_end;
        let has_table_column = had_table_column || is_for_tables;
        let mut sweep_csv = Self { rows: file, path: path.into(), has_table_column, _lock: lock };
        if !has_header {
            sweep_csv.write(&header(has_table_column))?;
        }
        Ok((sweep_csv, rows))
    }

    pub fn append(&mut self, SweepRow { settings, results }: &SweepRow) -> Result<()> {
        let mut line = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        let serialized = if self.has_table_column {
            line.serialize((settings, results, &settings.table_digest))
        } else {
            line.serialize((settings, results))
        };
        serialized.map_err(io::Error::from)?;
        let line = line.into_inner().map_err(|error| error.into_error())?;
        self.write(String::from_utf8_lossy(&line).trim_end())
    }

    fn write(&mut self, row: &str) -> Result<()> {
        self.rows.append(row).map_err(|error| Error::writing(&self.path, error))
    }
}

fn header(has_table_column: bool) -> String {
    if has_table_column { format!("{HEADER},{TABLE_COLUMN}") } else { HEADER.into() }
}

/// The line end of the first line. A spreadsheet may have saved the file with CRLF.
fn line_end_of(lines: &[u8]) -> &'static str {
    let first_line = lines.split(|&byte| byte == b'\n').next().unwrap_or_default();
    if first_line.ends_with(b"\r") { "\r\n" } else { "\n" }
}

fn read_rows(mut reader: csv::Reader<&[u8]>, path: &Path) -> Result<HashMap<String, SweepRow>> {
    let mut rows = HashMap::new();
    for record in reader.records() {
        match record.and_then(|record| read_row(&record)) {
            Ok(row) => rows.insert(row.settings.key(), row),
            Err(error) => {
                let why = format::printable(&error.to_string());
                refuse!("{}: {why}; mend or delete that row", format::path(path))
            }
        };
    }
    Ok(rows)
}

fn read_row(record: &csv::StringRecord) -> csv::Result<SweepRow> {
    let (mut settings, mut results) = record.deserialize::<(SweepSettings, RunResults)>(None)?;
    let table_digest = record.get(HEADER.split(',').count());
    settings.table_digest = table_digest.filter(|digest| !digest.is_empty()).map(String::from);
    // A spreadsheet may have rounded the density, but not the population.
    let area = f64::from(settings.width) * f64::from(settings.height);
    results.final_density = results.population as f64 / area;
    Ok(SweepRow { settings, results })
}

/// Rewrites the lines of a file of version 1 as version 2. The new column is empty.
fn add_table_column(path: &Path, lines: &[u8], line_end: &str) -> Result<()> {
    files::replace(path, |out| {
        let lines = lines.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
        for (index, line) in lines.filter(|line| !line.is_empty()).enumerate() {
            out.write_all(line)?;
            write!(out, ",{}{line_end}", if index == 0 { TABLE_COLUMN } else { "" })?;
        }
        Ok(())
    })
}
