//! A counted run that is finished within one call, for a front end with no event loop of its own.

use std::time::Duration;

use super::state::Session;
use crate::engine::CellReader;
use crate::util::time::Instant;
use crate::{Count, Result};

/// Is shown the cells of each generation, and that generation's number.
type Observer<'a> = &'a mut dyn FnMut(&mut dyn CellReader, &Count) -> Result<()>;

impl Session {
    /// Steps so many generations, as part of the last action for undoing, and says whether all of
    /// them were done.
    ///
    /// `may_go_on` is asked before each `time_slice`. If it says no, or fails, the rest of the run is
    /// still owed until the caller pauses. With an observer, generations are stepped one at a time.
    pub fn step_while(
        &mut self,
        generations: Count,
        time_slice: Duration,
        mut observer: Option<Observer>,
        mut may_go_on: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<bool> {
        self.continue_run(generations);
        while self.is_running() || self.is_seeking() {
            if !may_go_on(self)? {
                return Ok(false);
            }
            self.work_for(time_slice, &mut observer)?;
        }
        Ok(true)
    }

    /// Works until the time is up, through any stops for samples, or until there is no more to do.
    fn work_for(&mut self, time: Duration, observer: &mut Option<Observer>) -> Result<()> {
        let deadline = Instant::now() + time;
        let mut time_left = time;
        loop {
            let has_more = match observer {
                Some(observer) => self.work_observed(time_left, observer)?,
                None => self.work(time_left)?,
            };
            time_left = deadline.saturating_duration_since(Instant::now());
            if !has_more || time_left.is_zero() {
                return Ok(());
            }
        }
    }
}
