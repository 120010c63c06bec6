//! The statistics file: creating it, resuming it from a checkpoint, and keeping a backup of an
//! earlier file until the new one supersedes it.

use std::io::{self, BufRead, BufReader, Seek};
use std::path::{Path, PathBuf};

use super::row_file::RowFile;
use crate::util::error::refuse;
use crate::util::{files, format};
use crate::{Count, Result};

/// A row's generation and population.
pub type Sample = [Count; 2];

/// What a checkpoint knows of its run's statistics.
#[derive(Clone, Debug)]
pub struct Resumption {
    /// The checkpoint's generation and population.
    pub present: Sample,
    /// The last row that had been written, if any had.
    pub last_row: Option<Sample>,
    /// Whether the checkpoint would have recorded one. Those of the first release do not.
    pub records_rows: bool,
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
    OnCompletion,
    AtGeneration(Count),
    Never,
}

/// The result of reading a file.
#[derive(Default)]
struct Scan {
    has_header: bool,
    /// The bytes up to the end of the last row that is wanted, and whether that has its line end.
    kept: u64,
    is_ended: bool,
    /// The generation of the last row of all.
    last: Option<Count>,
}

impl StatsFile {
    /// A new file.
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
        mut keep: impl FnMut(Sample),
    ) -> Result<Self> {
        let mut file = Self { rows: RowFile::open(path)?, path: path.into(), backup: None };
        let [generation, _] = &from.present;
        let (mut latest, mut has_last_row) = (None, false);
        let scan = file.scan(header, generation, |row| {
            latest = Some(row.clone());
            has_last_row |= Some(&row) == from.last_row.as_ref();
            keep(row);
        })?;
        let name = format::path(path);
        if !scan.has_header {
            refuse!(
                "{name} has other columns than this run's, and is left as it is; name another file"
            );
        }
        // `None` if there is no way to tell.
        let is_ours = match latest {
            None if scan.last.is_none() => Some(true),
            Some(row) if row[0] == *generation => Some(row == from.present),
            _ if from.records_rows => Some(has_last_row),
            _ => None,
        };
        if is_ours == Some(false) {
            refuse!(
                "{name} is not of this run: its rows do not lead to the checkpoint at generation {generation}. It is left as it is; name another file"
            );
        }
        // Later rows will be written again. If the file may be another run's, its backup is never
        // deleted.
        let superseded = if is_ours.is_none() {
            Some(Superseded::Never)
        } else {
            scan.last.clone().filter(|last| last > generation).map(Superseded::AtGeneration)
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
        mut keep: impl FnMut(Sample),
    ) -> io::Result<Scan> {
        self.rows.file.rewind()?;
        let mut reader = BufReader::new(&self.rows.file);
        let mut line = Vec::new();
        let mut scan = Scan::default();
        let columns = header.split(',').count();
        let mut is_wanted = true;
        while reader.read_until(b'\n', &mut line)? > 0 {
            let text = String::from_utf8_lossy(&line);
            let fields: Vec<_> =
                text.split(',').map(|field| field.trim().trim_matches(['"', '\u{feff}'])).collect();
            if !scan.has_header {
                if fields.join(",") != header {
                    break;
                }
                scan.has_header = true;
                self.rows.line_end = if text.ends_with("\r\n") { "\r\n" } else { "\n" };
            } else if fields.len() == columns
                && let [Ok(at), Ok(population)] =
                    [0, 1].map(|field| fields[field].parse().map(Count))
            {
                scan.last = Some(at.clone());
                is_wanted &= at <= *generation;
                if is_wanted {
                    keep([at, population]);
                }
            } else {
                is_wanted = false;
            }
            if is_wanted {
                scan.kept += line.len() as u64;
                scan.is_ended = line.ends_with(b"\n");
            }
            line.clear();
        }
        Ok(scan)
    }

    fn cut(&mut self, scan: &Scan) -> io::Result<()> {
        self.rows.cut(scan.kept)?;
        if scan.is_ended { Ok(()) } else { self.rows.append("") }
    }

    /// Drops the rows after a generation, and gives the last that is left.
    pub fn cut_after(&mut self, header: &str, generation: &Count) -> io::Result<Option<Sample>> {
        let mut last = None;
        let scan = self.scan(header, generation, |row| last = Some(row))?;
        self.cut(&scan).map(|()| last)
    }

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
    pub fn note(&self) -> Option<String> {
        self.backup.as_ref().map(|backup| files::kept_as(&self.path, &backup.path))
    }
}
