//! Says how many generations are due in a watched world, at the [`Speed`] that its user has chosen.

use std::time::Duration;

use num_integer::Integer;

use super::speed::{EXPONENTS, SPEEDS, Speed};
use crate::Count;
use crate::util::time::Instant;

/// Flat out, this many steps are always owed: enough for the deepest kernel to pay.
const FLAT_OUT_BATCH: u64 = 1 << 40;
/// The time from one leap to the next: a frame at 60 a second.
const FRAME: Duration = Duration::from_micros(16_667);
/// A growing leap is the steps so far over 2 to this power, rounded down to a power of two.
const GROWTH: u64 = 4;
/// A world that cannot keep up owes at most this many seconds of steps.
const MAX_LAG: f64 = 0.25;
/// Up to this many generations a second, a front end has time to look at each.
const FASTEST_SLOW_RATE: f64 = 300.0;

/// Says how many generations are due.
#[derive(Clone, Debug)]
pub struct Pace {
    running: bool,
    /// Steps a second. `None` from flat out on.
    rate: Option<f64>,
    /// The generations of a step. It is never 0.
    step: Count,
    /// The steps that are due at `rate`, and not yet finished.
    owed: f64,
    /// When `owed` was last brought up to date.
    last_update: Instant,
    /// The generations that have been stepped since the last whole [`Pace::stride`].
    past_the_stride: Count,
    /// `None` on a grid.
    leaps: Option<Leaps>,
}

/// The plane's settings from flat out on.
#[derive(Clone, Debug)]
struct Leaps {
    /// An index into [`EXPONENTS`], or one past its end for growing leaps.
    setting: usize,
    /// The generations of the present leap, or of the last.
    length: Count,
    /// What is left of the present leap.
    owed: Count,
    /// When the next leap may begin.
    next: Instant,
}

impl Leaps {
    /// What is left of the present leap, after beginning a new one if it is time.
    fn due(&mut self, now: Instant, generation: &Count, step: &Count) -> Count {
        if self.owed.is_zero() && now >= self.next {
            let growing = (&generation.0 / &step.0).bits().saturating_sub(GROWTH + 1) as u32;
            let exponent = EXPONENTS.get(self.setting).copied().unwrap_or(growing);
            self.length = Count(&step.0 << exponent);
            self.owed = self.length.clone();
            self.next = now + FRAME;
        }
        self.owed.clone()
    }
}

impl Pace {
    pub fn new(running: bool, now: Instant) -> Self {
        let Speed { setting, step } = Speed::default();
        Self {
            running,
            rate: Some(SPEEDS[setting].into()),
            step,
            owed: 0.0,
            last_update: now,
            past_the_stride: Count::ZERO,
            leaps: None,
        }
    }

    /// Turns on or off the settings past flat out, which only the plane has.
    pub fn use_leaps(&mut self, is_plane: bool) {
        self.leaps = is_plane.then_some(Leaps {
            setting: 0,
            length: 1.into(),
            owed: Count::ZERO,
            next: self.last_update,
        });
        self.forget_owed();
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

    /// The present speed. A rate between two of [`SPEEDS`] counts as the faster one.
    pub fn speed(&self) -> Speed {
        let setting = match self.rate {
            Some(rate) => SPEEDS.partition_point(|&speed| f64::from(speed) < rate),
            None => Speed::FLAT_OUT + self.leaps.as_ref().map_or(0, |leaps| leaps.setting),
        };
        Speed { setting, step: self.step.clone() }
    }

    /// Chooses a speed, whose steps begin at the present generation. A setting past the last means the
    /// last.
    pub fn set_speed(&mut self, Speed { setting, step }: Speed) {
        self.rate = SPEEDS.get(setting).map(|&rate| rate.into());
        self.step = step;
        if let Some(leaps) = &mut self.leaps {
            leaps.setting = setting.saturating_sub(Speed::FLAT_OUT).min(EXPONENTS.len());
        }
        self.forget_owed();
    }

    fn change_setting(&mut self, change: impl FnOnce(usize) -> usize) {
        let speed = self.speed();
        self.set_speed(Speed { setting: change(speed.setting), ..speed });
    }

    /// Gives up all that is due. The next step begins at the present generation.
    pub fn forget_owed(&mut self) {
        self.owed = 0.0;
        self.past_the_stride = Count::ZERO;
        if let Some(leaps) = &mut self.leaps {
            leaps.owed = Count::ZERO;
        }
    }

    /// Takes one step every so many seconds. 0 is flat out.
    pub fn set_delay(&mut self, seconds: f64) {
        self.rate = (seconds > 0.0).then(|| seconds.recip());
        self.owed = 0.0;
    }

    pub fn faster(&mut self) {
        self.change_setting(|setting| setting + 1);
    }

    pub fn slower(&mut self) {
        self.change_setting(|setting| setting.saturating_sub(1));
    }

    /// Speeds up, if need be, to this many generations a second.
    pub fn speed_up_to(&mut self, rate: u64) {
        let steps = rate / self.step.saturating_u64();
        let enough = SPEEDS.partition_point(|&speed| u64::from(speed) < steps);
        self.change_setting(|setting| setting.max(enough));
    }

    /// Whether a front end has time to look at every generation.
    pub fn is_slow(&self) -> bool {
        self.rate().is_some_and(|rate| rate * self.step.to_f64() <= FASTEST_SLOW_RATE)
    }

    /// Steps a second, or `None` from flat out on.
    pub fn rate(&self) -> Option<f64> {
        self.rate
    }

    /// The generations from one that may be shown to the next: a step, or past flat out a leap.
    pub fn stride(&self) -> &Count {
        match &self.leaps {
            Some(leaps) if self.rate.is_none() && leaps.setting > 0 => &leaps.length,
            _ => &self.step,
        }
    }

    /// The generations that have been stepped since the last whole [`Pace::stride`].
    pub fn past_the_stride(&self) -> &Count {
        &self.past_the_stride
    }

    /// The generations to step now, in a world that is at `generation`. A stride that has been begun
    /// is finished before any more is due.
    pub fn due(&mut self, now: Instant, generation: &Count) -> Count {
        let elapsed = now.duration_since(std::mem::replace(&mut self.last_update, now));
        if !self.running {
            return Count::ZERO;
        }
        let due = match (self.rate, &mut self.leaps) {
            (Some(rate), _) => {
                let most_owed = 1.0 + rate * MAX_LAG;
                self.owed = (self.owed + rate * elapsed.as_secs_f64()).min(most_owed);
                Count(&self.step.0 * self.owed as u64)
            }
            (None, Some(leaps)) => leaps.due(now, generation, &self.step),
            (None, None) => Count(&self.step.0 * FLAT_OUT_BATCH),
        };
        if self.past_the_stride.is_zero() { due } else { self.stride() - &self.past_the_stride }
    }

    /// Takes note that so many of the generations that were due have been stepped.
    pub fn stepped(&mut self, generations: &Count) {
        if !self.running {
            return;
        }
        let (strides, rest) = (&self.past_the_stride + generations).0.div_rem(&self.stride().0);
        self.past_the_stride = Count(rest);
        self.owed = (self.owed - Count(strides).to_f64()).max(0.0);
        if let Some(leaps) = &mut self.leaps {
            leaps.owed = leaps.owed.saturating_sub(generations);
        }
    }

    /// When the next generation is due; `None` for never.
    pub fn next_due(&self) -> Option<Instant> {
        if !self.running {
            return None;
        }
        Some(match (self.rate, &self.leaps) {
            (Some(rate), _) => {
                self.last_update + Duration::from_secs_f64((1.0 - self.owed).max(0.0) / rate)
            }
            (None, Some(leaps)) if leaps.owed.is_zero() => leaps.next,
            (None, _) => self.last_update,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_at_30_a_second_is_30_steps() {
        for step in [1, 46] {
            let start = Instant::now();
            let mut pace = Pace::new(true, start);
            pace.set_speed(Speed::default().with_step(step.into()));
            let mut total = 0;
            for tick in 1..=101 {
                let due = pace.due(start + Duration::from_millis(10 * tick), &Count::ZERO);
                pace.stepped(&due);
                total += due.saturating_u64();
            }
            assert_eq!(total, 30 * step);
        }
    }

    #[test]
    fn on_the_plane_each_frame_takes_one_leap_and_the_last_speed_grows() {
        let after = |setting, frames: u32| {
            let start = Instant::now();
            let mut generation = Count::ZERO;
            let mut pace = Pace::new(true, start);
            pace.use_leaps(true);
            pace.set_speed(Speed { setting, ..Speed::default() });
            for half in 0..2 * frames {
                let due = pace.due(start + FRAME * (half / 2), &generation);
                pace.stepped(&due);
                generation += &due;
            }
            (pace.speed().to_string(), generation)
        };
        assert_eq!(after(SPEEDS.len() + 11, 4), ("steps of 2^64".into(), Count::power_of_two(66)));
        // 32 leaps of one generation, and then 16 for each doubling.
        assert_eq!(after(99, 32 + 16 * 95), ("growing steps".into(), Count::power_of_two(100)));
    }

    #[test]
    fn a_step_that_was_cut_short_is_finished_before_any_other() {
        let now = Instant::now();
        let mut pace = Pace::new(true, now);
        pace.set_speed(Speed { setting: Speed::FLAT_OUT, step: 30.into() });
        pace.stepped(&100.into());
        assert_eq!(pace.due(now, &100.into()), Count::from(20));
        pace.stepped(&20.into());
        assert!(pace.due(now, &120.into()).saturating_u64() > 30);
    }
}
