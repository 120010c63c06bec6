//! How fast a world really goes.

use std::collections::VecDeque;
use std::time::Duration;

use crate::Count;
use crate::util::time::Instant;

/// Measures generations a second over the last few seconds.
#[derive(Clone, Debug, Default)]
pub struct Speedometer(VecDeque<(Instant, Count)>);

impl Speedometer {
    const SPAN: Duration = Duration::from_secs(2);

    pub fn record(&mut self, now: Instant, generation: Count) {
        self.0.push_back((now, generation));
        while self.0.len() > 2 && now - self.0[1].0 > Self::SPAN {
            self.0.pop_front();
        }
    }

    pub fn rate(&self) -> Option<f64> {
        let ((start, first), (end, last)) = self.0.front().zip(self.0.back())?;
        (end > start).then(|| last.saturating_sub(first).to_f64() / (*end - *start).as_secs_f64())
    }
}
