//! When a changed board is next saved.

use std::time::{Duration, Instant};

use super::cost::Cost;
use crate::Result;
use crate::page::Board;

/// The least time from a change to its save.
const LEAST_DELAY: Duration = Duration::from_secs(1);
/// The delay is also at least this many times as long as a save takes, so that a large board spends
/// little of its time on being saved.
const DELAY_IN_SAVE_TIMES: u32 = 20;
/// The wait after a save has failed.
const RETRY_DELAY: Duration = Duration::from_secs(10);
/// A guess at the speed of saving, until a save has been timed.
const GUESSED_BYTES_A_SECOND: f64 = 2e8;

#[derive(Default)]
pub struct SaveSchedule {
    /// `None` while the file has every change.
    due_at: Option<Instant>,
    /// How long the last save took, or an estimate before the first.
    save_time: Duration,
    /// Whether the last attempt to save failed.
    has_failed: bool,
}

impl SaveSchedule {
    /// Forgets the timings of the last board, since this one has taken its place.
    pub fn restart_for(&mut self, board: &Board) {
        self.due_at = None;
        self.save_time = if Board::is_large(board.world()) {
            Duration::from_secs_f64(Cost::of_board(board).disk as f64 / GUESSED_BYTES_A_SECOND)
        } else {
            Duration::ZERO
        };
    }

    /// Plans a save, unless one is planned already.
    pub fn note_change(&mut self) {
        let delay = LEAST_DELAY.max(DELAY_IN_SAVE_TIMES * self.save_time);
        self.due_at.get_or_insert(Instant::now() + delay);
    }

    pub fn is_due(&self) -> bool {
        self.due_at.is_some_and(|due_at| due_at <= Instant::now())
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Calls `save` now if a save is planned, whether or not it is due. After a failure, another is
    /// planned.
    pub fn save_if_changed(&mut self, save: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.due_at.is_none() {
            return Ok(());
        }
        let began = Instant::now();
        // If the save fails or panics, these stay set.
        self.due_at = Some(began + RETRY_DELAY);
        self.has_failed = true;
        save()?;
        *self = Self { due_at: None, save_time: began.elapsed(), has_failed: false };
        Ok(())
    }
}
