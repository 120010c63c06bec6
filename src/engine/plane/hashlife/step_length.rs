//! Decides how long HashLife's steps are.
//!
//! Steps are powers of two. They start short and grow for as long as that pays, since a pattern that
//! repeats takes little more time for a step that is twice as long.
//!
//! A step of 2^n generations does two kinds of work. The nodes of up to level n + 2 take their
//! *longest* steps, whose results serve every later step too. The nodes above them take *short* steps,
//! whose results serve no step of another length. In a giant pattern the short steps are most of the
//! work, and then the length grows by more than a factor of two at a time.

use std::time::Duration;

/// The first step is of 2 to this power generations. A shorter one would have to cut leaves in half.
const FIRST_EXPONENT: u32 = 5;
/// A step that takes this long grows only while that pays, since no checkpoint can be saved in the
/// middle of a step.
const LONG_STEP: Duration = Duration::from_secs(2);
/// Nor can another engine take over then, and in spreading chaos each step takes several times as long
/// as the last. So a step that takes this long does not grow if it has taken [`CHAOTIC_GROWTH`] times as
/// long as the one before it, and has few short steps to save.
const NOTICEABLE_STEP: Duration = Duration::from_millis(5);
const CHAOTIC_GROWTH: f64 = 3.0;
/// Short steps are few if they are at most one result in this many.
const RESULTS_PER_FEW_SHORT_STEPS: u64 = 64;
/// Doubling has paid if the step took less than this many times as long as the one before it. At 2 it
/// would have gained nothing.
const WORTHWHILE_GROWTH: f64 = 1.6;
/// After each slow step that was not doubled, the time that it must beat is raised by this factor. So
/// if steps stop getting slower, a longer one is soon tried again.
const LENIENCY_PER_STEP: f64 = 1.05;
/// A step is at most 2 to this power times as long as the one before it.
const MOST_DOUBLINGS: u32 = 4;
/// A step grows as far as would make its longest steps this many times the work of its short ones.
const LONGEST_OVER_SHORT_STEPS: f64 = 8.0;

/// The results that a step has computed.
#[derive(Clone, Copy, Default)]
pub struct StepWork {
    pub all: u64,
    /// Those that were for short steps.
    pub short: u64,
}

pub struct StepLength {
    /// No step is longer than 2 to this power.
    pub max_exponent: u32,
    /// The time of the step after which `max_exponent` was last raised, with any leniency since.
    shorter_step_time: Duration,
}

impl Default for StepLength {
    fn default() -> Self {
        Self { max_exponent: FIRST_EXPONENT, shorter_step_time: Duration::ZERO }
    }
}

impl StepLength {
    /// Decides whether steps get longer, after one of the greatest length so far.
    pub fn grow_if_it_pays(&mut self, time: Duration, work: StepWork) {
        let growth = time.div_duration_f64(self.shorter_step_time);
        let is_long = time >= LONG_STEP && growth >= WORTHWHILE_GROWTH;
        let has_few_short_steps = work.short * RESULTS_PER_FEW_SHORT_STEPS <= work.all;
        let is_chaotic = time >= NOTICEABLE_STEP && growth >= CHAOTIC_GROWTH && has_few_short_steps;
        if is_long || is_chaotic {
            self.shorter_step_time = self.shorter_step_time.mul_f64(LENIENCY_PER_STEP);
            return;
        }
        // At worst, the work of the longest steps grows as the length does.
        let longest_steps = (work.all - work.short).max(1) as f64;
        let time_of_longest_steps = time.as_secs_f64() * longest_steps / work.all.max(1) as f64;
        let by_work = LONGEST_OVER_SHORT_STEPS * work.short as f64 / longest_steps;
        let by_time = LONG_STEP.as_secs_f64() / time_of_longest_steps;
        self.max_exponent += (by_work.min(by_time).log2() as u32).clamp(1, MOST_DOUBLINGS);
        self.shorter_step_time = time;
    }
}
