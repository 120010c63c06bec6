//! Chooses between the two engines by timing them. Both do real work while they are timed.
//!
//! The faster one leads, in turns that double in length. Between two turns, the other gets a trial.

use std::time::Duration;

use crate::Count;

const FIRST_TURN: Duration = Duration::from_millis(2);
const LONGEST_TURN: Duration = Duration::from_secs(2);
/// A turn is at least this many times as long as the trial before it.
const TURN_OVER_TRIAL: u32 = 8;
/// The first steps of a turn pay for the change of engine, and are not counted.
const SETTLING_STEPS: u32 = 2;
/// Hashlife gets faster as it learns, so it leads unless sparse is this many times as fast.
const MARGIN: f64 = 1.2;
/// About what a trial of sparse costs for each tile.
const TRIAL_TIME_A_TILE: Duration = Duration::from_micros(2);

/// A way to step the plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Sparse,
    Hashlife,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sparse => "sparse",
            Self::Hashlife => "hashlife",
        }
    }

    fn other(self) -> Self {
        match self {
            Self::Sparse => Self::Hashlife,
            Self::Hashlife => Self::Sparse,
        }
    }
}

/// The work of some steps.
#[derive(Clone, Copy, Default)]
struct Sample {
    time: Duration,
    generations: f64,
    patches: u64,
}

impl Sample {
    fn rate(self) -> f64 {
        self.generations / self.time.as_secs_f64().max(1e-9)
    }
}

pub struct Chooser {
    leader: Method,
    pub current: Method,
    turn: Duration,
    /// Of the present turn or trial: its time, its steps, and the work of its second half.
    spent: Duration,
    steps: u32,
    latest: Sample,
    /// The work of the step that is under way.
    step: Sample,
    /// The second half of the leader's last turn.
    leading: Sample,
}

impl Chooser {
    pub fn new() -> Self {
        Self {
            leader: Method::Hashlife,
            current: Method::Hashlife,
            turn: FIRST_TURN,
            spent: Duration::ZERO,
            steps: 0,
            latest: Sample::default(),
            step: Sample::default(),
            leading: Sample::default(),
        }
    }

    fn length(&self) -> Duration {
        match self.current {
            current if current == self.leader => self.turn,
            Method::Hashlife => self.turn / TURN_OVER_TRIAL,
            // Its speed does not change as it goes on.
            Method::Sparse => Duration::ZERO,
        }
    }

    /// Takes note of some work by the current engine, which completed so many generations.
    pub fn record(&mut self, time: Duration, generations: &Count, patches: u64) {
        self.step.time += time;
        self.step.patches += patches;
        if generations.is_zero() {
            return;
        }
        let step = std::mem::take(&mut self.step);
        if self.steps <= SETTLING_STEPS || self.spent < self.length() / 2 {
            self.latest = Sample::default();
        }
        self.latest.time += step.time;
        self.latest.patches += step.patches;
        self.latest.generations += generations.to_f64();
        self.spent += step.time;
        self.steps = self.steps.saturating_add(1);
        if self.steps > SETTLING_STEPS && self.spent >= self.length() {
            self.end_turn();
        }
    }

    fn end_turn(&mut self) {
        if self.current == self.leader {
            self.leading = self.latest;
            self.current = self.leader.other();
        } else {
            let bias = if self.current == Method::Hashlife { MARGIN } else { MARGIN.recip() };
            if self.latest.rate() * bias > self.leading.rate() {
                self.leader = self.current;
            } else {
                self.turn = (2 * self.turn).min(LONGEST_TURN).max(TURN_OVER_TRIAL * self.spent);
            }
            self.current = self.leader;
        }
        self.spent = Duration::ZERO;
        self.steps = 0;
    }

    /// The most tiles for which sparse is worth starting. It can win where hashlife steps patches
    /// for a good share of the tiles, and elsewhere it is tried if that costs next to nothing.
    pub fn most_tiles(&self) -> usize {
        if self.leader == Method::Sparse {
            return usize::MAX;
        }
        let patches_a_pass =
            16.0 * self.leading.patches as f64 / self.leading.generations.max(16.0);
        let cheap = self.leading.time.div_duration_f64(TRIAL_TIME_A_TILE) / 100.0;
        (8.0 * patches_a_pass).max(cheap) as usize
    }

    /// Gives hashlife the next turn, since sparse cannot take it.
    pub fn rule_out_sparse(&mut self) {
        *self = Self { turn: (2 * self.turn).min(LONGEST_TURN), ..Self::new() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of ten seconds that sparse gets, when its steps and hashlife's take these times.
    fn sparse_share(chooser: &mut Chooser, micros: [u64; 2]) -> f64 {
        let mut times = [Duration::ZERO; 2];
        while times[0] + times[1] < Duration::from_secs(10) {
            let engine = usize::from(chooser.current == Method::Hashlife);
            times[engine] += Duration::from_micros(micros[engine]);
            chooser.record(Duration::from_micros(micros[engine]), &16.into(), 0);
        }
        times[0].div_duration_f64(times[0] + times[1])
    }

    #[test]
    fn the_faster_engine_gets_most_of_the_time_also_after_the_pattern_changes() {
        let mut chooser = Chooser::new();
        assert!(sparse_share(&mut chooser, [100, 300]) > 0.85);
        assert!(sparse_share(&mut chooser, [300, 100]) < 0.25);
        assert!(sparse_share(&mut chooser, [300, 100]) < 0.01);
        assert!(sparse_share(&mut chooser, [100, 300]) > 0.65);
    }
}
