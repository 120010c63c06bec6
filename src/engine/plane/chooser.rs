//! Chooses among the algorithms by timing them. Each does real work while it is timed.
//!
//! The fastest one *leads*, in turns that double in length. Between two turns, one of the others
//! gets a *trial*, and takes the lead if it is faster. A trial begins with copying all the cells, so
//! an algorithm is passed over while estimates say that it could not win, or that its trial would cost
//! too much.
//!
//! Hashlife is slow until it has learnt a pattern, and can then outrun any other algorithm. So the
//! dense algorithms also wait until it has had a share of the time that they would need for the run.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::algorithm::Algorithm;
use crate::Count;
use crate::util::threads;

const FIRST_TURN: Duration = Duration::from_millis(2);
const LONGEST_TURN: Duration = Duration::from_secs(2);
/// A turn is at least this many times as long as the trial before it.
const TURN_OVER_TRIAL: u32 = 8;
/// A dense leader's turns are short, since chaos may turn to ash at any moment. Instead, an algorithm
/// that loses to it *rests*: for as long as the run has lasted, but at least `TURN_OVER_TRIAL` and at
/// most `REST_OVER_TRIAL` times as long as its trial.
const LONGEST_DENSE_TURN: Duration = Duration::from_millis(200);
const REST_OVER_TRIAL: u32 = 32;
/// The first steps of a turn pay for the change of algorithm, and are not counted.
const SETTLING_STEPS: u32 = 2;
/// Hashlife gets faster as it learns, so it leads unless another algorithm is this many times as fast.
const MARGIN: f64 = 1.2;
/// The longest that the dense algorithms wait for hashlife to learn.
const LEARNING_TIME: Duration = Duration::from_secs(2);

// Estimates, from soups of Life on two cores of an AMD EPYC. They need only be right to a factor of
// a few, since they decide what is tried, and never what leads.

/// What a trial of sparse costs for each tile.
const SPARSE_TRIAL_A_TILE: Duration = Duration::from_micros(2);
/// What a trial of hashlife costs for each tile of chaos, and the generations that it steps.
const HASHLIFE_TRIAL_A_TILE: Duration = Duration::from_micros(10);
const HASHLIFE_TRIAL_GENERATIONS: f64 = 112.0;
/// The cell updates in a second on one core of the cpu engine.
const CPU_RATE: f64 = 1.5e11;
/// The cpu engine skips empty space, so it may be this many times as fast as its area suggests.
const SKIPPING_GAIN: f64 = 4.0;
/// What a new grid costs, and the cells that are copied into it and out again in a second.
const GRID_TIME: Duration = Duration::from_micros(500);
const COPY_RATE: f64 = 1e9;
/// A guess at what it costs to compile a GPU's kernels, and to open it first.
const COMPILING_TIME: Duration = Duration::from_millis(200);
const OPENING_TIME: Duration = Duration::from_millis(300);

/// What is known of the work ahead, when a trial is to be chosen.
#[derive(Clone, Copy)]
pub struct Workload {
    /// The generations that have been asked for and are not yet done.
    pub generations: f64,
    /// The cells in the pattern's bounds.
    pub area: f64,
    /// About how many different tiles of 32x32 cells it has.
    pub tiles: f64,
    pub is_gpu_open: bool,
}

impl Workload {
    /// The generations that the cpu engine would step in a second.
    fn cpu_rate(self) -> f64 {
        CPU_RATE * threads::count() as f64 / self.area.max(1.0)
    }

    /// The seconds that a trial of an algorithm would take.
    fn trial_cost(self, algorithm: Algorithm) -> f64 {
        let copying = GRID_TIME.as_secs_f64() + self.area / COPY_RATE;
        let opening = if self.is_gpu_open { Duration::ZERO } else { OPENING_TIME };
        match algorithm {
            Algorithm::Hashlife => HASHLIFE_TRIAL_A_TILE.as_secs_f64() * self.tiles,
            Algorithm::Sparse => SPARSE_TRIAL_A_TILE.as_secs_f64() * self.tiles,
            Algorithm::Cpu => copying,
            Algorithm::Gpu => copying + (opening + COMPILING_TIME).as_secs_f64(),
        }
    }

    /// The seconds that hashlife gets for learning, before the cpu engine is tried.
    fn learning_time(self) -> f64 {
        let share = self.generations / self.cpu_rate() / f64::from(TURN_OVER_TRIAL);
        share.min(LEARNING_TIME.as_secs_f64())
    }

    /// Whether even hashlife's first turn would be too long, and the cpu engine would take less.
    fn is_large_chaos(self) -> bool {
        let first_turn = self.trial_cost(Algorithm::Hashlife);
        let on_cpu = self.trial_cost(Algorithm::Cpu) + HASHLIFE_TRIAL_GENERATIONS / self.cpu_rate();
        first_turn > self.learning_time().max(2.0 * on_cpu)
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// Nothing has been stepped.
    Start,
    Turn,
    /// A turn has ended, and the next trial has yet to be chosen.
    BetweenTurns,
    Trial(Algorithm),
}

pub struct Chooser {
    /// The algorithms that can step the world, the one that has waited longest for a trial first.
    algorithms: Vec<Algorithm>,
    /// The one that leads at first, and whenever the leader cannot go on.
    fallback: Algorithm,
    leader: Algorithm,
    phase: Phase,
    turn: Duration,
    /// The time of all steps so far.
    elapsed: Duration,
    /// For each algorithm that has had a trial, the value of `elapsed` until which it rests.
    rests_until: FxHashMap<Algorithm, Duration>,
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
    /// The first of the algorithms is the fallback.
    pub fn new(algorithms: Vec<Algorithm>) -> Self {
        Self {
            fallback: algorithms[0],
            leader: algorithms[0],
            algorithms,
            phase: Phase::Start,
            turn: FIRST_TURN,
            elapsed: Duration::ZERO,
            rests_until: FxHashMap::default(),
            spent: Duration::ZERO,
            steps: 0,
            latest: Sample::default(),
            step: Sample::default(),
            leading: Sample::default(),
        }
    }

    /// The algorithm for the next step. `None` until [`Chooser::choose`] has been called.
    pub fn current(&self) -> Option<Algorithm> {
        match self.phase {
            Phase::Start | Phase::BetweenTurns => None,
            Phase::Turn => Some(self.leader),
            Phase::Trial(algorithm) => Some(algorithm),
        }
    }

    /// Begins the first turn, a trial, or if no algorithm is worth trying another turn.
    pub fn choose(&mut self, work: Workload) -> Algorithm {
        if self.phase == Phase::Start {
            if self.algorithms.contains(&Algorithm::Cpu) && work.is_large_chaos() {
                self.leader = Algorithm::Cpu;
            }
            self.phase = Phase::Turn;
            return self.leader;
        }
        let Some(index) =
            self.algorithms.iter().position(|&algorithm| self.is_worth_trying(algorithm, work))
        else {
            self.lengthen_turn();
            self.phase = Phase::Turn;
            return self.leader;
        };
        self.algorithms[index..].rotate_left(1);
        let algorithm = self.algorithms[self.algorithms.len() - 1];
        self.rests_until.insert(algorithm, Duration::ZERO);
        self.phase = Phase::Trial(algorithm);
        algorithm
    }

    fn is_worth_trying(&self, algorithm: Algorithm, work: Workload) -> bool {
        let cost = work.trial_cost(algorithm);
        let elapsed = self.elapsed.as_secs_f64();
        // An algorithm's first trial may be paid for out of the time that the leader would still need.
        let is_first = !self.rests_until.contains_key(&algorithm);
        let time_left = if is_first { work.generations / self.leading.rate() } else { 0.0 };
        let is_cheap = f64::from(TURN_OVER_TRIAL) * cost <= elapsed.max(time_left);
        // A dense algorithm is expected to win, so it need only be able to save what it costs.
        let may_pay = 2.0 * cost <= time_left;
        let is_resting = self.rests_until.get(&algorithm).is_some_and(|&end| self.elapsed < end);
        match algorithm {
            _ if algorithm == self.leader => false,
            _ if self.leader.is_dense() && is_resting => false,
            Algorithm::Hashlife | Algorithm::Sparse => !self.leader.is_dense() || is_cheap,
            Algorithm::Cpu if self.leader == Algorithm::Gpu => is_cheap,
            Algorithm::Cpu => {
                let may_win = SKIPPING_GAIN * work.cpu_rate() > self.leading.rate();
                may_win && elapsed >= work.learning_time() && (is_cheap || may_pay)
            }
            Algorithm::Gpu => self.leader == Algorithm::Cpu && (is_cheap || may_pay),
        }
    }

    /// How long the present turn or trial is to be.
    fn length(&self) -> Duration {
        match self.phase {
            Phase::Trial(Algorithm::Hashlife) => self.turn.min(LONGEST_TURN) / TURN_OVER_TRIAL,
            // The others' speeds do not change as they go on.
            Phase::Trial(_) => Duration::ZERO,
            _ if self.leader.is_dense() => self.turn.min(LONGEST_DENSE_TURN),
            Phase::Start | Phase::Turn | Phase::BetweenTurns => self.turn,
        }
    }

    /// Takes note of some work by the current algorithm, which completed so many generations.
    pub fn record(&mut self, time: Duration, generations: &Count, patches: u64) {
        self.elapsed += time;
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
        if self.steps <= SETTLING_STEPS || self.spent < self.length() {
            return;
        }
        match self.phase {
            Phase::Trial(algorithm) => self.end_trial(algorithm),
            Phase::Start | Phase::Turn | Phase::BetweenTurns => {
                self.leading = self.latest;
                self.begin(Phase::BetweenTurns);
            }
        }
    }

    fn end_trial(&mut self, algorithm: Algorithm) {
        let bias = match (algorithm, self.leader) {
            (Algorithm::Hashlife, _) => MARGIN,
            (_, Algorithm::Hashlife) => MARGIN.recip(),
            _ => 1.0,
        };
        let leaders_advantage = self.leading.rate() / (bias * self.latest.rate());
        if leaders_advantage < 1.0 {
            self.leader = algorithm;
        } else {
            self.lengthen_turn();
            self.turn = self.turn.max(TURN_OVER_TRIAL * self.spent);
            let rest =
                self.elapsed.clamp(TURN_OVER_TRIAL * self.spent, REST_OVER_TRIAL * self.spent);
            self.rests_until.insert(algorithm, self.elapsed + rest);
        }
        self.begin(Phase::Turn);
    }

    fn lengthen_turn(&mut self) {
        self.turn = (2 * self.turn).min(LONGEST_TURN);
    }

    fn begin(&mut self, phase: Phase) {
        self.phase = phase;
        self.spent = Duration::ZERO;
        self.steps = 0;
        self.step = Sample::default();
    }

    /// The most tiles for which sparse is worth starting. It can beat hashlife where that steps
    /// patches for a good share of the tiles, and elsewhere it is tried if that costs next to nothing.
    pub fn most_tiles(&self) -> usize {
        if self.leader != Algorithm::Hashlife {
            return usize::MAX;
        }
        let patches_a_pass =
            16.0 * self.leading.patches as f64 / self.leading.generations.max(16.0);
        let cheap = self.leading.time.div_duration_f64(SPARSE_TRIAL_A_TILE) / 100.0;
        (8.0 * patches_a_pass).max(cheap) as usize
    }

    /// Gives the next turn to another algorithm, since this one cannot take the pattern as it is now.
    /// Returns the other, or `None` if there is none.
    pub fn pass_over(&mut self, algorithm: Algorithm) -> Option<Algorithm> {
        if algorithm == self.leader && algorithm == self.fallback {
            return None;
        }
        if algorithm == self.leader {
            self.leader = self.fallback;
        }
        self.lengthen_turn();
        self.begin(Phase::Turn);
        Some(self.leader)
    }

    /// Never tries an algorithm again.
    pub fn remove(&mut self, algorithm: Algorithm) {
        self.algorithms.retain(|&own| own != algorithm);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALL: [Algorithm; 4] =
        [Algorithm::Hashlife, Algorithm::Sparse, Algorithm::Cpu, Algorithm::Gpu];
    const SMALL_SOUP: Workload =
        Workload { generations: 1e4, area: 1e6, tiles: 1e3, is_gpu_open: false };

    /// Each algorithm's share of some seconds, when its steps of 16 generations take these times.
    fn shares(chooser: &mut Chooser, work: Workload, seconds: f64, micros: [u64; 4]) -> [f64; 4] {
        let mut times = [0.0; 4];
        while times.iter().sum::<f64>() < seconds {
            let algorithm = chooser.current().unwrap_or_else(|| chooser.choose(work));
            let time = Duration::from_micros(micros[algorithm as usize]);
            times[algorithm as usize] += time.as_secs_f64();
            chooser.record(time, &16.into(), 0);
        }
        times.map(|time| time / seconds)
    }

    #[test]
    fn the_faster_of_two_gets_most_of_the_time_also_after_the_pattern_changes() {
        let mut chooser = Chooser::new(ALL[..2].into());
        let mut sparse_share = |micros| shares(&mut chooser, SMALL_SOUP, 10.0, micros)[1];
        assert!(sparse_share([300, 100, 0, 0]) > 0.85);
        assert!(sparse_share([100, 300, 0, 0]) < 0.25);
        assert!(sparse_share([100, 300, 0, 0]) < 0.01);
        assert!(sparse_share([300, 100, 0, 0]) > 0.65);
    }

    #[test]
    fn the_fastest_of_four_gets_most_of_the_time() {
        for fastest in 0..4 {
            let mut micros = [3000, 1000, 300, 400];
            micros[fastest] = 100;
            let shares = shares(&mut Chooser::new(ALL.into()), SMALL_SOUP, 60.0, micros);
            assert!(shares[fastest] > 0.85, "{shares:?}");
        }
    }

    #[test]
    fn sparse_takes_over_soon_after_a_large_soup_has_turned_to_ash() {
        let soup = Workload { generations: 3e4, area: 6.7e7, tiles: 65536.0, ..SMALL_SOUP };
        let mut chooser = Chooser::new(ALL[..3].into());
        shares(&mut chooser, soup, 1.0, [90_000, 30_000, 3000, 0]);
        assert!(shares(&mut chooser, soup, 2.0, [9000, 500, 3000, 0])[1] > 0.5);
    }

    #[test]
    fn a_short_run_of_a_large_soup_is_all_on_the_cpu_engine() {
        let soup = Workload { generations: 2048.0, area: 6.7e7, tiles: 65536.0, ..SMALL_SOUP };
        let shares = shares(&mut Chooser::new(ALL.into()), soup, 0.4, [90_000, 30_000, 3000, 100]);
        assert_eq!([shares[0], shares[1], shares[3]], [0.0; 3]);
    }

    #[test]
    fn hashlife_has_time_to_learn_before_a_run_that_no_dense_algorithm_could_finish() {
        let mut chooser = Chooser::new(ALL.into());
        let endless = Workload { generations: 1e12, ..SMALL_SOUP };
        let shares = shares(&mut chooser, endless, 1.9, [300, 1000, 100, 100]);
        assert_eq!(shares[2..], [0.0; 2]);
    }
}
