//! Gathers a sweep's runs as they end, and adds their rows to its file.

use std::collections::HashSet;

use super::sweep_csv::{SweepCsv, SweepRow};
use crate::Error;
use crate::analysis::Census;

pub struct FinishedRun {
    pub row: SweepRow,
    pub census: Option<Census>,
    /// The generations that were stepped, which a search for a period makes more than the row's.
    pub stepped: u64,
    /// Why it was not on the GPU that was to be expected.
    pub notes: Vec<String>,
}

/// Gathers the results of a sweep that is under way.
pub struct SweepLedger {
    /// The row of each run that is done, by its number.
    pub rows: Vec<Option<SweepRow>>,
    /// The sum so far for each group of seeds. It is empty if no census was asked for.
    pub censuses: Vec<Census>,
    /// The number of runs in a group.
    pub seeds: usize,
    /// `None` if there is no file, or if a row could not be written to it.
    pub file: Option<SweepCsv>,
    pub failure: Option<Error>,
    /// How many runs are done.
    pub done: u64,
    pub updates: f64,
    /// The notes that have been passed on, since many runs may give the same.
    pub told: HashSet<String>,
}

impl SweepLedger {
    pub fn record(&mut self, number: usize, run: FinishedRun, note: impl Fn(String)) {
        let FinishedRun { row, census, stepped, notes } = run;
        notes.into_iter().filter(|text| self.told.insert(text.clone())).for_each(&note);
        // A run that was repeated only for its census is in the file already.
        if self.rows[number].is_none() {
            self.write_row(&row, note);
        }
        if let Some(census) = census {
            let sum = &mut self.censuses[number / self.seeds];
            *sum = Census::sum([std::mem::take(sum), census]);
        }
        let area = f64::from(row.settings.width) * f64::from(row.settings.height);
        self.updates += area * stepped as f64;
        self.rows[number] = Some(row);
        self.done += 1;
    }

    fn write_row(&mut self, row: &SweepRow, note: impl Fn(String)) {
        let Some(file) = &mut self.file else { return };
        if let Err(error) = file.append(row) {
            note(format!("{error}; the sweep goes on without it"));
            self.file = None;
            self.failure = Some(error);
        }
    }
}
