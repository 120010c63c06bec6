//! How fast a watched world should go.
//!
//! A user chooses among numbered *settings*. The first ones are the rates in [`SPEEDS`], and the next
//! is flat out. On the plane, HashLife's speed has no bound, so there the settings from flat out on
//! take one step for each frame, of a power of two generations. At the very last, the steps grow.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::Count;
use crate::util::time::Instant;

/// The paced settings, in generations a second.
pub const SPEEDS: [u32; 12] = [1, 2, 5, 10, 20, 30, 60, 120, 300, 1000, 3000, 10_000];
/// Flat out, this many generations are always owed: enough for the deepest kernel to pay.
const FLAT_OUT_BATCH: u64 = 1 << 40;
/// On the plane, the settings from flat out on take steps of 2 to these powers.
const EXPONENTS: [u32; 13] = [10, 12, 14, 16, 18, 20, 24, 28, 32, 40, 48, 64, 128];
/// The time from one such step to the next: a frame at 60 a second.
const FRAME: Duration = Duration::from_micros(16_667);
/// A growing step is the generation over 2 to this power, rounded down to a power of two.
const GROWTH: u64 = 4;
/// A world that cannot keep up owes at most this many seconds of generations.
const MAX_LAG: f64 = 0.25;
/// Up to this many generations a second, a front end has time to look at each.
const FASTEST_SLOW_RATE: f64 = 300.0;

/// Says how many generations are due.
#[derive(Clone, Debug)]
pub struct Pace {
    running: bool,
    /// Generations a second. `None` from flat out on.
    rate: Option<f64>,
    /// The generations that are due at `rate`, and not yet stepped.
    owed: f64,
    /// When `owed` was last brought up to date.
    last_update: Instant,
    /// `None` on a grid.
    steps: Option<FrameSteps>,
}

/// The plane's settings from flat out on.
#[derive(Clone, Debug)]
struct FrameSteps {
    /// An index into [`EXPONENTS`], or one past its end for growing steps.
    setting: usize,
    /// What is left of the present step.
    owed: Count,
    /// When the next step may begin.
    next: Instant,
}

impl FrameSteps {
    /// What is left of the present step, after beginning a new one if it is time.
    fn due(&mut self, now: Instant, generation: &Count) -> Count {
        if self.owed.is_zero() && now >= self.next {
            let growing = generation.0.bits().saturating_sub(GROWTH + 1) as u32;
            let exponent = EXPONENTS.get(self.setting).copied().unwrap_or(growing);
            self.owed = Count::power_of_two(exponent);
            self.next = now + FRAME;
        }
        self.owed.clone()
    }
}

impl Pace {
    pub fn new(running: bool, now: Instant) -> Self {
        Self {
            running,
            rate: Some(SPEEDS[Self::FIRST_SETTING].into()),
            owed: 0.0,
            last_update: now,
            steps: None,
        }
    }

    /// Turns on or off the settings past flat out, which only the plane has.
    pub fn use_steps(&mut self, is_plane: bool) {
        self.steps = is_plane.then_some(FrameSteps {
            setting: 0,
            owed: Count::ZERO,
            next: self.last_update,
        });
    }

    pub fn is_running(&self) -> bool {
        self.running
    }

    /// Pauses if it is running, and runs if it is paused.
    pub fn toggle(&mut self, now: Instant) {
        self.running = !self.running;
        self.last_update = now;
        self.forget_owed();
    }

    /// The speeds, slowest first, as numbers for a slider.
    pub fn settings(is_plane: bool) -> RangeInclusive<usize> {
        0..=SPEEDS.len() + if is_plane { EXPONENTS.len() } else { 0 }
    }

    /// 30 generations a second.
    pub const FIRST_SETTING: usize = 5;

    /// The generations of each step, for a setting that is past flat out and does not grow.
    pub fn step_of(setting: usize) -> Option<Count> {
        let index = setting.checked_sub(SPEEDS.len()).filter(|&index| index > 0)?;
        EXPONENTS.get(index).map(|&exponent| Count::power_of_two(exponent))
    }

    /// A setting in words.
    pub fn describe(setting: usize) -> String {
        match setting.checked_sub(SPEEDS.len()) {
            None => format!("{} gen/s", SPEEDS[setting]),
            Some(0) => "flat out".into(),
            Some(index) => EXPONENTS
                .get(index)
                .map_or("growing steps".into(), |exponent| format!("steps of 2^{exponent}")),
        }
    }

    /// The present setting. A rate between two of [`SPEEDS`] counts as the faster one.
    pub fn setting(&self) -> usize {
        let unpaced = SPEEDS.len() + self.steps.as_ref().map_or(0, |steps| steps.setting);
        self.rate.map_or(unpaced, |rate| SPEEDS.partition_point(|&speed| f64::from(speed) < rate))
    }

    /// Chooses a setting. A number past the last means the last.
    pub fn set(&mut self, setting: usize) {
        self.rate = SPEEDS.get(setting).map(|&rate| rate.into());
        if let Some(steps) = &mut self.steps {
            steps.setting = setting.saturating_sub(SPEEDS.len()).min(EXPONENTS.len());
        }
        self.forget_owed();
    }

    fn forget_owed(&mut self) {
        self.owed = 0.0;
        if let Some(steps) = &mut self.steps {
            steps.owed = Count::ZERO;
        }
    }

    /// Steps one generation every so many seconds. 0 is flat out.
    pub fn set_delay(&mut self, seconds: f64) {
        self.rate = (seconds > 0.0).then(|| seconds.recip());
        self.owed = 0.0;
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
        self.rate().is_some_and(|rate| rate <= FASTEST_SLOW_RATE)
    }

    /// Generations a second, or `None` from flat out on.
    pub fn rate(&self) -> Option<f64> {
        self.rate
    }

    /// The generations to step now, in a world that is at `generation`.
    pub fn due(&mut self, now: Instant, generation: &Count) -> Count {
        let elapsed = now.duration_since(std::mem::replace(&mut self.last_update, now));
        if !self.running {
            return Count::ZERO;
        }
        match (self.rate, &mut self.steps) {
            (Some(rate), _) => {
                let most_owed = 1.0 + rate * MAX_LAG;
                self.owed = (self.owed + rate * elapsed.as_secs_f64()).min(most_owed);
                (self.owed as u64).into()
            }
            (None, Some(steps)) => steps.due(now, generation),
            (None, None) => FLAT_OUT_BATCH.into(),
        }
    }

    /// Takes note that so many of the generations that were due have been stepped.
    pub fn stepped(&mut self, generations: &Count) {
        self.owed = (self.owed - generations.to_f64()).max(0.0);
        if let Some(steps) = &mut self.steps {
            steps.owed = steps.owed.saturating_sub(generations);
        }
    }

    /// When the next generation is due; `None` for never.
    pub fn next_due(&self) -> Option<Instant> {
        if !self.running {
            return None;
        }
        Some(match (self.rate, &self.steps) {
            (Some(rate), _) => {
                self.last_update + Duration::from_secs_f64((1.0 - self.owed).max(0.0) / rate)
            }
            (None, Some(steps)) if steps.owed.is_zero() => steps.next,
            (None, _) => self.last_update,
        })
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
            let due = pace.due(start + Duration::from_millis(10 * tick), &Count::ZERO);
            pace.stepped(&due);
            total += due.saturating_u64();
        }
        assert_eq!(total, 30);
    }

    #[test]
    fn on_the_plane_each_frame_takes_one_step_and_the_last_speed_grows() {
        let after = |setting, frames: u32| {
            let start = Instant::now();
            let mut generation = Count::ZERO;
            let mut pace = Pace::new(true, start);
            pace.use_steps(true);
            pace.set(setting);
            for half in 0..2 * frames {
                let due = pace.due(start + FRAME * (half / 2), &generation);
                pace.stepped(&due);
                generation += &due;
            }
            (Pace::describe(pace.setting()), generation)
        };
        assert_eq!(after(SPEEDS.len() + 11, 4), ("steps of 2^64".into(), Count::power_of_two(66)));
        // 32 steps of one generation, and then 16 for each doubling.
        assert_eq!(after(99, 32 + 16 * 95), ("growing steps".into(), Count::power_of_two(100)));
    }
}
