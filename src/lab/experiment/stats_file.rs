//! The statistics file: creating it, resuming it from a checkpoint, and keeping a backup of an
//! earlier file until the new one supersedes it.

use std::io::{self, BufRead, BufReader, Seek};
use std::path::{Path, PathBuf};

use super::row_file::RowFile;
use crate::pattern::tlife::RunTarget;
use crate::util::count::JsonCount;
use crate::util::error::refuse;
use crate::util::{files, format};
use crate::{Count, Result};

/// The first two columns of a row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PopulationRow {
    pub generation: Count,
    pub population: Count,
}

impl PopulationRow {
    /// The last row that had been written when a checkpoint was saved.
    pub fn last_before(checkpoint: &RunTarget) -> Option<Self> {
        let [generation, population] = checkpoint.last_row()?;
        Some(Self { generation, population })
    }

    /// The row as a checkpoint stores it.
    pub fn into_json(self) -> [JsonCount; 2] {
        [JsonCount(self.generation), JsonCount(self.population)]
    }

    /// Reads a line's fields, if they are a whole row of so many columns.
    fn parse(fields: &[&str], columns: usize) -> Option<Self> {
        if fields.len() != columns {
            return None;
        }
        let generation = Count(fields[0].parse().ok()?);
        let population = Count(fields[1].parse().ok()?);
        Some(Self { generation, population })
    }
}

/// What a checkpoint knows of its run's statistics.
#[derive(Clone, Debug)]
pub struct Resumption {
    /// The checkpoint's generation and population.
    present: PopulationRow,
    /// The last row that had been written, if any had.
    last_row: Option<PopulationRow>,
    /// Whether the checkpoint would have recorded one. Those of the first release do not.
    records_rows: bool,
}

impl Resumption {
    pub fn new(checkpoint: &RunTarget, present: PopulationRow) -> Self {
        let last_row = PopulationRow::last_before(checkpoint);
        Self { present, last_row, records_rows: checkpoint.run.is_some() }
    }
}

/// Whether a file's rows are those of the run that is being resumed.
enum Ownership {
    Ours,
    Another,
    /// The file has no row for the checkpoint's generation, and the checkpoint records none.
    Unknown,
}

pub struct StatsFile {
    rows: RowFile,
    path: PathBuf,
    backup: Option<Backup>,
}

/// The file that was at the path before this run.
struct Backup {
    path: PathBuf,
    superseded: Superseded,
}

/// When a backup is deleted.
#[derive(PartialEq, Eq)]
enum Superseded {
    /// The backup is of an earlier run, which this one replaces once it is complete.
    OnCompletion,
    /// The backup is of an earlier attempt, whose rows went up to this generation.
    AtGeneration(Count),
    /// The backup may be of another run.
    Never,
}

/// The result of reading a file.
#[derive(Default)]
struct Scan {
    has_header: bool,
    /// The bytes up to the end of the last row that is wanted.
    kept_bytes: u64,
    /// Whether that row has its line end.
    has_line_end: bool,
    /// The generation of the last row of all.
    last: Option<Count>,
}

impl StatsFile {
    /// Begins a new file. Any earlier one becomes the backup.
    pub fn create(path: &Path, header: &str) -> io::Result<Self> {
        let earlier = files::move_aside(path)?;
        let mut rows = RowFile::open(path)?;
        if let Some(earlier) = &earlier {
            rows.file.set_permissions(files::metadata(earlier)?.permissions())?;
        }
        rows.cut(0)?;
        rows.append(header)?;
        Ok(Self {
            rows,
            path: path.into(),
            backup: earlier.map(|path| Backup { path, superseded: Superseded::OnCompletion }),
        })
    }

    /// Reopens the file of a checkpoint's run, and calls `keep` with each row up to the checkpoint.
    pub fn resume(
        path: &Path,
        header: &str,
        from: &Resumption,
        mut keep: impl FnMut(PopulationRow),
    ) -> Result<Self> {
        let mut file = Self { rows: RowFile::open(path)?, path: path.into(), backup: None };
        let generation = &from.present.generation;
        let mut latest_kept = None;
        let mut has_last_row = false;
        let scan = file.scan(header, generation, |row| {
            latest_kept = Some(row.clone());
            has_last_row |= Some(&row) == from.last_row.as_ref();
            keep(row);
        })?;
        let name = format::path(path);
        if !scan.has_header {
            refuse!(
                "{name} has other columns than this run's, and is left as it is; name another file"
            );
        }
        let ours_if = |is_ours| if is_ours { Ownership::Ours } else { Ownership::Another };
        let ownership = match latest_kept {
            None if scan.last.is_none() => Ownership::Ours,
            Some(row) if row.generation == *generation => ours_if(row == from.present),
            _ if from.records_rows => ours_if(has_last_row),
            _ => Ownership::Unknown,
        };
        // The rows after the checkpoint are cut off, so a copy is kept until they are written again.
        let superseded = match ownership {
            Ownership::Ours => {
                scan.last.clone().filter(|last| last > generation).map(Superseded::AtGeneration)
            }
            Ownership::Unknown => Some(Superseded::Never),
            Ownership::Another => refuse!(
                "{name} is not of this run: its rows do not lead to the checkpoint at generation {generation}. It is left as it is; name another file"
            ),
        };
        if let Some(superseded) = superseded {
            file.backup = files::copy_aside(path)?.map(|path| Backup { path, superseded });
        }
        file.cut(&scan)?;
        Ok(file)
    }

    /// Reads the file, and calls `keep` with each row up to this generation.
    fn scan(
        &mut self,
        header: &str,
        generation: &Count,
        mut keep: impl FnMut(PopulationRow),
    ) -> io::Result<Scan> {
        self.rows.file.rewind()?;
        let mut reader = BufReader::new(&self.rows.file);
        let mut line = Vec::new();
        let mut scan = Scan::default();
        let columns = header.split(',').count();
        // Once a line is malformed or past the generation, neither it nor any later line is wanted.
        let mut is_wanted = true;
        while reader.read_until(b'\n', &mut line)? > 0 {
            let text = String::from_utf8_lossy(&line);
            // A spreadsheet may have added quotes and a byte order mark.
            let fields: Vec<_> =
                text.split(',').map(|field| field.trim().trim_matches(['"', '\u{feff}'])).collect();
            if !scan.has_header {
                if fields.join(",") != header {
                    break;
                }
                scan.has_header = true;
                self.rows.line_end = if text.ends_with("\r\n") { "\r\n" } else { "\n" };
            } else if let Some(row) = PopulationRow::parse(&fields, columns) {
                scan.last = Some(row.generation.clone());
                is_wanted &= row.generation <= *generation;
                if is_wanted {
                    keep(row);
                }
            } else {
                is_wanted = false;
            }
            if is_wanted {
                scan.kept_bytes += line.len() as u64;
                scan.has_line_end = line.ends_with(b"\n");
            }
            line.clear();
        }
        Ok(scan)
    }

    /// Truncates the file to the lines that a scan wanted, and ends the last of them.
    fn cut(&mut self, scan: &Scan) -> io::Result<()> {
        self.rows.cut(scan.kept_bytes)?;
        if scan.has_line_end { Ok(()) } else { self.rows.append("") }
    }

    /// Drops the rows after a generation, and gives the last that is left.
    pub fn cut_after(
        &mut self,
        header: &str,
        generation: &Count,
    ) -> io::Result<Option<PopulationRow>> {
        let mut last = None;
        let scan = self.scan(header, generation, |row| last = Some(row))?;
        self.cut(&scan).map(|()| last)
    }

    /// Adds this generation's row, and deletes a backup that has no later rows.
    pub fn append(&mut self, generation: &Count, row: &str) -> io::Result<()> {
        self.rows.append(row)?;
        self.delete_backup_if(
            |when| matches!(when, Superseded::AtGeneration(from) if generation >= from),
        )
    }

    /// Deletes the backup that was waiting for the run to complete.
    pub fn complete(&mut self) -> io::Result<()> {
        self.delete_backup_if(|when| *when == Superseded::OnCompletion)
    }

    fn delete_backup_if(&mut self, is_due: impl FnOnce(&Superseded) -> bool) -> io::Result<()> {
        match self.backup.take_if(|backup| is_due(&backup.superseded)) {
            Some(backup) => files::remove_file(backup.path),
            None => Ok(()),
        }
    }

    /// A note on the earlier file, if that is still kept.
    pub fn note_on_the_backup(&self) -> Option<String> {
        self.backup.as_ref().map(|backup| files::kept_as(&self.path, &backup.path))
    }
}
