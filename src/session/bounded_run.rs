//! A counted run that is finished within one call, for a front end with no event loop of its own.

use super::state::Session;
use crate::engine::{CellReader, TIME_SLICE};
use crate::{Count, Result};

/// Is shown the cells of each generation, and that generation's number.
type Observer<'a> = &'a mut dyn FnMut(&mut dyn CellReader, &Count) -> Result<()>;

impl Session {
    /// Steps so many generations, as part of the last action for undoing, and says whether all of
    /// them were done.
    ///
    /// `may_go_on` is asked before each time slice. If it says no, or fails, the rest of the run is
    /// still owed until the caller pauses. With an observer, generations are stepped one at a time.
    pub fn step_while(
        &mut self,
        generations: Count,
        mut observer: Option<Observer>,
        mut may_go_on: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<bool> {
        self.continue_run(generations);
        while self.is_running() || self.is_seeking() {
            if !may_go_on(self)? {
                return Ok(false);
            }
            match &mut observer {
                Some(observer) => self.work_observed(TIME_SLICE, observer)?,
                None => self.work(TIME_SLICE)?,
            };
        }
        Ok(true)
    }
}
