//! Something that is done again when it is out of date, but not so often that stepping suffers.

use std::time::{Duration, Instant};

/// However dear a chore is, a window that shows nothing new for longer than this looks stuck.
const LONGEST_GAP: Duration = Duration::from_secs(3);

pub struct Throttle {
    /// The revision of the cells that it was last done for; `None` if it is wanted regardless.
    revision: Option<u64>,
    /// When it may next be done while stepping keeps up, and while stepping is behind.
    earliest: [Instant; 2],
}

impl Throttle {
    pub fn new() -> Self {
        Self { revision: None, earliest: [Instant::now(); 2] }
    }

    /// Asks for it as soon as its least gap allows.
    pub fn want(&mut self) {
        self.revision = None;
    }

    pub fn is_wanted(&self) -> bool {
        self.revision.is_none()
    }

    /// Records one that began at `start`. When stepping is behind, it gets 1/`share` of the time.
    pub fn done(&mut self, revision: u64, start: Instant, least_gap: Duration, share: u32) {
        self.revision = Some(revision);
        self.earliest =
            [start + least_gap, start + (start.elapsed() * share).clamp(least_gap, LONGEST_GAP)];
    }

    /// The end of its least gap.
    pub fn rested(&self) -> Instant {
        self.earliest[0]
    }

    pub fn due(&self, revision: u64, behind: bool) -> Option<Instant> {
        (self.revision != Some(revision))
            .then_some(self.earliest[usize::from(behind && !self.is_wanted())])
    }
}
