//! How fast a world really goes.

use std::collections::VecDeque;
use std::time::Duration;

use crate::Count;
use crate::util::time::Instant;

/// Measures generations a second over the last few seconds.
#[derive(Clone, Debug, Default)]
pub struct Speedometer {
    /// In order of time. Only the first may be older than [`Speedometer::SPAN`].
    readings: VecDeque<SpeedReading>,
}

#[derive(Clone, Debug)]
struct SpeedReading {
    time: Instant,
    generation: Count,
}

impl Speedometer {
    const SPAN: Duration = Duration::from_secs(2);

    pub fn record(&mut self, now: Instant, generation: Count) {
        self.readings.push_back(SpeedReading { time: now, generation });
        while self.readings.len() > 2 && now - self.readings[1].time > Self::SPAN {
            self.readings.pop_front();
        }
    }

    /// Generations a second. `None` until there are readings from two different times.
    pub fn rate(&self) -> Option<f64> {
        let first = self.readings.front()?;
        let last = self.readings.back()?;
        let generations = last.generation.saturating_sub(&first.generation).to_f64();
        (last.time > first.time).then(|| generations / (last.time - first.time).as_secs_f64())
    }
}
