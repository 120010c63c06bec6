//! How fast a watched world should go, and how fast it does.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

/// Generations a second. One step past the last is flat out.
pub const SPEEDS: [u32; 12] = [1, 2, 5, 10, 20, 30, 60, 120, 300, 1000, 3000, 10_000];
/// Flat out, this many generations are always owed: enough for the deepest kernel to pay.
const FLAT_OUT_BATCH: u64 = 1 << 40;
/// A world that cannot keep up is let off what is older than this.
const MAX_LAG: f64 = 0.25;

/// Says how many generations are due.
#[derive(Clone, Debug)]
pub struct Pace {
    running: bool,
    /// `None` for flat out.
    rate: Option<f64>,
    /// Generations that are owed.
    earned: f64,
    last_look: Instant,
}

impl Pace {
    pub fn new(running: bool, now: Instant) -> Self {
        Self {
            running,
            rate: Some(SPEEDS[Self::FIRST_SETTING].into()),
            earned: 0.0,
            last_look: now,
        }
    }

    pub fn is_running(&self) -> bool {
        self.running
    }

    pub fn toggle(&mut self, now: Instant) {
        *self = Self { rate: self.rate, ..Self::new(!self.running, now) };
    }

    /// The speeds, slowest first, as numbers for a slider.
    pub const SETTINGS: RangeInclusive<usize> = 0..=SPEEDS.len();

    /// 30 generations a second.
    pub const FIRST_SETTING: usize = 5;

    /// A setting in words.
    pub fn describe(setting: usize) -> String {
        SPEEDS.get(setting).map_or("flat out".into(), |speed| format!("{speed} gen/s"))
    }

    pub fn setting(&self) -> usize {
        self.rate
            .map_or(SPEEDS.len(), |rate| SPEEDS.partition_point(|&speed| f64::from(speed) < rate))
    }

    pub fn set(&mut self, setting: usize) {
        (self.rate, self.earned) = (SPEEDS.get(setting).map(|&rate| rate.into()), 0.0);
    }

    /// One every so many seconds; 0 is flat out.
    pub fn set_delay(&mut self, seconds: f64) {
        (self.rate, self.earned) = ((seconds > 0.0).then(|| seconds.recip()), 0.0);
    }

    pub fn faster(&mut self) {
        self.set(self.setting() + 1);
    }

    pub fn slower(&mut self) {
        self.set(self.setting().saturating_sub(1));
    }

    /// Speeds up, if need be, to this many generations a second.
    pub fn speed_up_to(&mut self, rate: u64) {
        self.set(SPEEDS.partition_point(|&speed| u64::from(speed) < rate).max(self.setting()));
    }

    /// Whether a front end has time to look at every generation.
    pub fn is_slow(&self) -> bool {
        self.rate().is_some_and(|rate| rate <= 300.0)
    }

    pub fn rate(&self) -> Option<f64> {
        self.rate
    }

    /// The generations to step now.
    pub fn due(&mut self, now: Instant) -> u64 {
        let elapsed = now.duration_since(std::mem::replace(&mut self.last_look, now));
        match self.rate() {
            _ if !self.running => 0,
            None => FLAT_OUT_BATCH,
            Some(rate) => {
                self.earned =
                    (self.earned + rate * elapsed.as_secs_f64()).min(1.0 + rate * MAX_LAG);
                self.earned as u64
            }
        }
    }

    pub fn stepped(&mut self, generations: u64) {
        self.earned = (self.earned - generations as f64).max(0.0);
    }

    /// When the next generation is due; `None` for never.
    pub fn next_due(&self) -> Option<Instant> {
        let wait = self.rate().map_or(0.0, |rate| (1.0 - self.earned).max(0.0) / rate);
        self.running.then(|| self.last_look + Duration::from_secs_f64(wait))
    }
}

/// Measures generations a second over the last few seconds.
#[derive(Clone, Debug, Default)]
pub struct Speedometer(VecDeque<(Instant, u64)>);

impl Speedometer {
    const SPAN: Duration = Duration::from_secs(2);

    pub fn record(&mut self, now: Instant, generation: u64) {
        self.0.push_back((now, generation));
        while self.0.len() > 2 && now - self.0[1].0 > Self::SPAN {
            self.0.pop_front();
        }
    }

    pub fn rate(&self) -> Option<f64> {
        let (&(start, first), &(end, last)) = self.0.front().zip(self.0.back())?;
        (end > start).then(|| last.saturating_sub(first) as f64 / (end - start).as_secs_f64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_at_30_a_second_is_30_generations() {
        let start = Instant::now();
        let mut pace = Pace::new(true, start);
        let mut total = 0;
        for tick in 1..=101 {
            let due = pace.due(start + Duration::from_millis(10 * tick));
            pace.stepped(due);
            total += due;
        }
        assert_eq!(total, 30);
    }
}
