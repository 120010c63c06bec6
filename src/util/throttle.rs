//! Limits how often a repeated job runs, so that it takes only a share of the time.

use std::time::Duration;

use crate::util::time::Instant;

/// However slow the job is, a display that shows nothing new for longer than this looks stuck.
const MAX_GAP: Duration = Duration::from_secs(3);

pub struct Throttle {
    /// The least time from one start of the job to the next.
    min_gap: Duration,
    /// While other work is behind, the job gets `1 / share` of the time.
    share: u32,
    /// `None` until the job has run once.
    last_start: Option<Instant>,
    /// How long the job took when it last ran.
    last_cost: Duration,
}

impl Throttle {
    pub fn new(min_gap: Duration, share: u32) -> Self {
        Self { min_gap, share, last_start: None, last_cost: Duration::ZERO }
    }

    /// Records that the job, which began at `start`, has just ended.
    pub fn done(&mut self, start: Instant) {
        self.last_start = Some(start);
        self.last_cost = start.elapsed();
    }

    /// When the job may next begin, given whether other work is behind.
    pub fn next(&self, is_behind: bool) -> Instant {
        let fair_gap = if is_behind { self.last_cost * self.share } else { Duration::ZERO };
        self.last_start
            .map_or_else(Instant::now, |start| start + fair_gap.clamp(self.min_gap, MAX_GAP))
    }

    pub fn is_due(&self, is_behind: bool) -> bool {
        self.next(is_behind) <= Instant::now()
    }
}
