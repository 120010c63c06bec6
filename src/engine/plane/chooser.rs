//! Chooses among the algorithms by timing them. Each does real work while it is timed.
//!
//! The fastest algorithm *leads*, in *turns* that double in length. Between two turns, one of the
//! others gets a *trial*, and takes the lead if it is faster. A trial begins with copying all the
//! cells, so an algorithm is not tried while the estimates say that it could not win, or that its trial
//! would cost too much.
//!
//! Hashlife is slow until it has learnt a pattern, and can then outrun any other algorithm. So the
//! dense algorithms also wait until it has had a share of the time that they would need for the run.
//!
//! While a dense algorithm leads, its turns stay short, since chaos may turn to ash at any moment. To
//! keep the trials rare all the same, an algorithm that loses to it *rests* for a while.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::algorithm::Algorithm;
use super::estimates::{SPARSE_TRIAL_PER_TILE, WorkAhead};
use crate::Count;
use crate::grid::quadtree::LEAF_SIDE;
use crate::util::format;

const FIRST_TURN: Duration = Duration::from_millis(2);
/// A change in the pattern goes unnoticed until a turn ends, so turns do not double past these.
const LONGEST_TURN: Duration = Duration::from_secs(2);
const LONGEST_DENSE_TURN: Duration = Duration::from_millis(200);
/// The leader gets at least this many times as long as a trial takes, which bounds the time that
/// trials can waste.
const TURN_OVER_TRIAL: u32 = 8;
/// A rest is as long as the run has lasted so far. But it is at least `TURN_OVER_TRIAL` times as long
/// as the trial that was lost, and at most this many times.
const LONGEST_REST_OVER_TRIAL: u32 = 32;
/// The first steps after a change of algorithm pay for that change, and are not counted.
const SETTLING_STEPS: u32 = 2;
/// Hashlife gets faster as it learns, so it leads unless another algorithm is this many times as fast.
const HASHLIFE_MARGIN: f64 = 1.2;
/// The longest that the dense algorithms wait for hashlife to learn.
const LONGEST_LEARNING: Duration = Duration::from_secs(2);
/// The cpu engine skips empty space, so it may be this many times as fast as its area suggests.
const SKIPPING_GAIN: f64 = 4.0;
/// The cpu engine leads from the start only if it is expected to be this many times as fast as
/// hashlife. The margin allows for the roughness of the estimates.
const HEAD_START_MARGIN: f64 = 2.0;
/// A dense algorithm is expected to win its first trial. So the trial is worth its cost if the leader
/// would still need this many times as long.
const TIME_LEFT_OVER_DENSE_TRIAL: f64 = 2.0;
/// A leader counts as much slower once it takes this many times as long for a generation.
const MUCH_SLOWER: f64 = 2.0;
/// Sparse may beat hashlife only if hashlife steps the cells of one tile in this many.
const TILES_PER_STEPPED_TILE: f64 = 8.0;
const CELLS_PER_TILE: f64 = (LEAF_SIDE * LEAF_SIDE) as f64;
/// Sparse is tried even so, if the leader's timed work took this many times as long as that would.
const TURN_OVER_IDLE_TRIAL: f64 = 100.0;

/// The work of some steps.
#[derive(Clone, Copy, Default)]
struct TimedWork {
    time: Duration,
    generations: f64,
    /// The cells that hashlife stepped, each times its generations.
    cell_updates: u64,
}

impl TimedWork {
    /// Generations in a second. A time that is too short for the clock counts as a nanosecond.
    fn rate(self) -> f64 {
        format::per_second(self.generations, self.time)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ChooserPhase {
    /// Nothing has been stepped.
    Start,
    Turn,
    /// A turn has ended, and the next trial has yet to be chosen.
    BetweenTurns,
    Trial(Algorithm),
}

pub struct Chooser {
    /// The algorithms that can step the world. The one that has waited longest for a trial is first.
    algorithms: Vec<Algorithm>,
    /// The algorithm that takes the lead whenever the leader cannot go on.
    fallback: Algorithm,
    leader: Algorithm,
    /// The challengers that could not take the pattern, since the last step.
    passed_over: Vec<Algorithm>,
    phase: ChooserPhase,
    /// The length of the leader's turns, before a dense leader's limit is applied.
    turn: Duration,
    /// The time of all steps so far.
    elapsed: Duration,
    /// For each algorithm that has lost a trial, the value of `elapsed` until which it rests.
    rests_until: FxHashMap<Algorithm, Duration>,
    /// For each algorithm that has had a trial, the leader's rate just before the last one.
    rates_to_beat: FxHashMap<Algorithm, f64>,
    /// The time of the finished steps of the present turn or trial.
    phase_time: Duration,
    /// The algorithm that completed the last step.
    last_stepped: Option<Algorithm>,
    /// The steps that it has taken since any other took one.
    steps_in_a_row: u32,
    /// The work by which the present turn or trial is judged: its second half, after any settling.
    timed: TimedWork,
    /// The work so far of the step that is under way. It has no generations until the step ends.
    unfinished_step: TimedWork,
    /// What `timed` was at the end of the leader's last turn.
    leaders_work: TimedWork,
    /// The seconds that the present trial may cost.
    trial_allowance: f64,
}

/// The seconds that hashlife gets for learning, before the cpu engine is tried.
fn learning_time(work: WorkAhead) -> f64 {
    let on_cpu = work.generations / work.cpu_rate();
    (on_cpu / f64::from(TURN_OVER_TRIAL)).min(LONGEST_LEARNING.as_secs_f64())
}

/// Whether even hashlife's first turn would be too long, and the cpu engine would take far less.
fn is_large_chaos(work: WorkAhead) -> bool {
    let first_turn = work.trial_cost(Algorithm::Hashlife);
    first_turn > learning_time(work).max(HEAD_START_MARGIN * work.cpu_cost_of_a_hashlife_trial())
}

/// Choosing.
impl Chooser {
    /// The first of the algorithms is the fallback, and usually leads at first.
    pub fn new(algorithms: Vec<Algorithm>) -> Self {
        Self {
            fallback: algorithms[0],
            leader: algorithms[0],
            algorithms,
            passed_over: Vec::new(),
            phase: ChooserPhase::Start,
            turn: FIRST_TURN,
            elapsed: Duration::ZERO,
            rests_until: FxHashMap::default(),
            rates_to_beat: FxHashMap::default(),
            phase_time: Duration::ZERO,
            last_stepped: None,
            steps_in_a_row: 0,
            timed: TimedWork::default(),
            unfinished_step: TimedWork::default(),
            leaders_work: TimedWork::default(),
            trial_allowance: 0.0,
        }
    }

    /// The algorithm for the next step. `None` means that [`Chooser::choose`] must be called.
    pub fn current(&self) -> Option<Algorithm> {
        match self.phase {
            ChooserPhase::Start | ChooserPhase::BetweenTurns => None,
            ChooserPhase::Turn => Some(self.leader),
            ChooserPhase::Trial(algorithm) => Some(algorithm),
        }
    }

    /// Begins the first turn, or a trial, or another turn if no algorithm is worth trying.
    pub fn choose(&mut self, work: WorkAhead) -> Algorithm {
        if self.phase == ChooserPhase::Start {
            if self.algorithms.contains(&Algorithm::Cpu) && is_large_chaos(work) {
                self.leader = Algorithm::Cpu;
            }
            self.phase = ChooserPhase::Turn;
            return self.leader;
        }
        let is_worth_trying = |&algorithm: &Algorithm| self.is_worth_trying(algorithm, work);
        let Some(index) = self.algorithms.iter().position(is_worth_trying) else {
            self.lengthen_turn();
            self.phase = ChooserPhase::Turn;
            return self.leader;
        };
        // The challenger goes to the back of the queue.
        let challenger = self.algorithms.remove(index);
        self.algorithms.push(challenger);
        self.trial_allowance = self.allowance_for(challenger, work);
        self.rates_to_beat.insert(challenger, self.leaders_work.rate());
        self.phase = ChooserPhase::Trial(challenger);
        challenger
    }

    /// The seconds that the leader would still need, if a trial may be paid for out of those. It may if
    /// it is the algorithm's first, or if the leader has become much slower since its last.
    fn time_to_pay_from(&self, algorithm: Algorithm, work: WorkAhead) -> f64 {
        let rate = self.leaders_work.rate();
        let earlier_rate = self.rates_to_beat.get(&algorithm);
        let has_a_new_chance = earlier_rate.is_none_or(|&earlier| earlier > MUCH_SLOWER * rate);
        if has_a_new_chance { work.generations / rate } else { 0.0 }
    }

    /// The seconds that a trial of an algorithm may cost, and still be cheap.
    fn allowance_for(&self, algorithm: Algorithm, work: WorkAhead) -> f64 {
        let run = self.elapsed.as_secs_f64().max(self.time_to_pay_from(algorithm, work));
        run / f64::from(TURN_OVER_TRIAL)
    }

    fn is_worth_trying(&self, algorithm: Algorithm, work: WorkAhead) -> bool {
        let rests_until = self.rests_until.get(&algorithm);
        let is_resting = rests_until.is_some_and(|&end| self.elapsed < end);
        if algorithm == self.leader
            || self.passed_over.contains(&algorithm)
            || (self.leader.is_dense() && is_resting)
        {
            return false;
        }
        let cost = work.trial_cost(algorithm);
        let elapsed = self.elapsed.as_secs_f64();
        let is_cheap = cost <= self.allowance_for(algorithm, work);
        let may_pay = TIME_LEFT_OVER_DENSE_TRIAL * cost <= self.time_to_pay_from(algorithm, work);
        match algorithm {
            Algorithm::Hashlife | Algorithm::Sparse => !self.leader.is_dense() || is_cheap,
            Algorithm::Cpu if self.leader == Algorithm::Gpu => is_cheap,
            Algorithm::Cpu => {
                let may_win = SKIPPING_GAIN * work.cpu_rate() > self.leaders_work.rate();
                let has_hashlife_learnt = elapsed >= learning_time(work);
                may_win && has_hashlife_learnt && (is_cheap || may_pay)
            }
            Algorithm::Gpu => self.leader == Algorithm::Cpu && (is_cheap || may_pay),
        }
    }

    /// The most tiles for which sparse is worth starting. There is a limit only while hashlife leads,
    /// since a pattern that suits hashlife may have far more tiles than could ever be stepped.
    pub fn most_tiles(&self) -> usize {
        if self.leader != Algorithm::Hashlife {
            return usize::MAX;
        }
        let TimedWork { time, generations, cell_updates } = self.leaders_work;
        let tiles_stepped = cell_updates as f64 / generations.max(1.0) / CELLS_PER_TILE;
        let could_win_with = TILES_PER_STEPPED_TILE * tiles_stepped;
        let affordable = self.trial_allowance / SPARSE_TRIAL_PER_TILE.as_secs_f64();
        let costs_nothing_with =
            time.div_duration_f64(SPARSE_TRIAL_PER_TILE) / TURN_OVER_IDLE_TRIAL;
        could_win_with.min(affordable).max(costs_nothing_with) as usize
    }

    /// Leaves an algorithm out until the next step, since it cannot take the pattern as it is now. Returns
    /// false if there is no other.
    pub fn pass_over(&mut self, algorithm: Algorithm) -> bool {
        if algorithm != self.leader {
            self.passed_over.push(algorithm);
            self.begin(ChooserPhase::BetweenTurns);
            return true;
        }
        self.leader = self.fallback;
        self.lengthen_turn();
        self.begin(ChooserPhase::Turn);
        algorithm != self.fallback
    }

    /// Never tries an algorithm again.
    pub fn remove(&mut self, unfit: Algorithm) {
        self.algorithms.retain(|&algorithm| algorithm != unfit);
    }
}

/// Timing.
impl Chooser {
    /// Takes note of some work by the current algorithm. If it completed no generations, its step is
    /// still under way.
    pub fn record(&mut self, time: Duration, generations: &Count, cell_updates: u64) {
        self.passed_over.clear();
        self.elapsed += time;
        self.unfinished_step.time += time;
        self.unfinished_step.cell_updates += cell_updates;
        if generations.is_zero() {
            return;
        }
        let step = std::mem::take(&mut self.unfinished_step);
        if self.last_stepped != self.current() {
            self.last_stepped = self.current();
            self.steps_in_a_row = 0;
        }
        let earlier_steps_count =
            self.steps_in_a_row > SETTLING_STEPS && self.phase_time >= self.phase_length() / 2;
        if !earlier_steps_count {
            self.timed = TimedWork::default();
        }
        self.timed.time += step.time;
        self.timed.cell_updates += step.cell_updates;
        self.timed.generations += generations.to_f64();
        self.phase_time += step.time;
        self.steps_in_a_row = self.steps_in_a_row.saturating_add(1);

        let is_over =
            self.steps_in_a_row > SETTLING_STEPS && self.phase_time >= self.phase_length();
        if !is_over {
            return;
        }
        if let ChooserPhase::Trial(challenger) = self.phase {
            self.end_trial(challenger);
        } else {
            self.leaders_work = self.timed;
            self.begin(ChooserPhase::BetweenTurns);
        }
    }

    /// How long the present turn or trial is to be.
    fn phase_length(&self) -> Duration {
        match self.phase {
            ChooserPhase::Trial(Algorithm::Hashlife) => {
                self.turn.min(LONGEST_TURN) / TURN_OVER_TRIAL
            }
            // The others' speeds do not change as they go on, so one step after settling is enough.
            ChooserPhase::Trial(_) => Duration::ZERO,
            _ if self.leader.is_dense() => self.turn.min(LONGEST_DENSE_TURN),
            ChooserPhase::Start | ChooserPhase::Turn | ChooserPhase::BetweenTurns => self.turn,
        }
    }

    fn end_trial(&mut self, challenger: Algorithm) {
        let challengers_bonus = match (challenger, self.leader) {
            (Algorithm::Hashlife, _) => HASHLIFE_MARGIN,
            (_, Algorithm::Hashlife) => HASHLIFE_MARGIN.recip(),
            _ => 1.0,
        };
        let leaders_advantage = self.leaders_work.rate() / (challengers_bonus * self.timed.rate());
        if leaders_advantage < 1.0 {
            self.leader = challenger;
        } else {
            let trial = self.phase_time;
            self.lengthen_turn();
            self.turn = self.turn.max(TURN_OVER_TRIAL * trial);
            let rest = self.elapsed.clamp(TURN_OVER_TRIAL * trial, LONGEST_REST_OVER_TRIAL * trial);
            self.rests_until.insert(challenger, self.elapsed + rest);
        }
        self.begin(ChooserPhase::Turn);
    }

    fn lengthen_turn(&mut self) {
        self.turn = (2 * self.turn).min(LONGEST_TURN);
    }

    fn begin(&mut self, phase: ChooserPhase) {
        self.phase = phase;
        self.phase_time = Duration::ZERO;
        self.unfinished_step = TimedWork::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALL: [Algorithm; 4] = Algorithm::ALL;
    const SMALL_SOUP: WorkAhead = WorkAhead {
        generations: 1e4,
        area: 1e6,
        tiles: 1e3,
        cores: 2,
        is_gpu_open: false,
        needs_lookups: false,
    };

    /// Each algorithm's share of some seconds, when its steps of 16 generations take these times. Both
    /// arrays are in the order of `ALL`: hashlife, sparse, cpu, gpu.
    fn shares(chooser: &mut Chooser, work: WorkAhead, seconds: f64, micros: [u64; 4]) -> [f64; 4] {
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
        let soup = WorkAhead { generations: 3e4, area: 6.7e7, tiles: 65536.0, ..SMALL_SOUP };
        let mut chooser = Chooser::new(ALL[..3].into());
        shares(&mut chooser, soup, 1.0, [90_000, 30_000, 3000, 0]);
        assert!(shares(&mut chooser, soup, 2.0, [9000, 500, 3000, 0])[1] > 0.5);
    }

    #[test]
    fn a_short_run_of_a_large_soup_is_all_on_the_cpu_engine() {
        let soup = WorkAhead { generations: 2048.0, area: 6.7e7, tiles: 65536.0, ..SMALL_SOUP };
        let shares = shares(&mut Chooser::new(ALL.into()), soup, 0.4, [90_000, 30_000, 3000, 100]);
        assert_eq!([shares[0], shares[1], shares[3]], [0.0; 3]);
    }

    #[test]
    fn a_challenger_that_cannot_take_the_pattern_leaves_its_trial_to_the_next() {
        let mut chooser = Chooser::new(ALL[..3].into());
        assert!(chooser.choose(WorkAhead { tiles: 1.0, ..SMALL_SOUP }) == Algorithm::Hashlife);
        (0..3).for_each(|_| chooser.record(Duration::from_secs(1), &16.into(), 0));
        for challenger in [Algorithm::Sparse, Algorithm::Cpu] {
            assert!(chooser.choose(SMALL_SOUP) == challenger);
            assert!(chooser.pass_over(challenger));
        }
        assert!(chooser.choose(SMALL_SOUP) == Algorithm::Hashlife);
    }

    /// The run is too young to pay for a second trial out of the time that has gone.
    #[test]
    fn the_cpu_engine_gets_another_trial_as_soon_as_hashlife_is_much_slower() {
        let work = WorkAhead { generations: 2000.0, area: 1.6e7, tiles: 10.0, ..SMALL_SOUP };
        for (later_micros, is_tried_again) in [(2000, false), (6000, true)] {
            let mut chooser = Chooser::new(vec![Algorithm::Hashlife, Algorithm::Cpu]);
            chooser.elapsed = Duration::from_millis(100);
            chooser.rates_to_beat.insert(Algorithm::Cpu, 16.0 / 0.002);
            let time = Duration::from_micros(later_micros);
            chooser.leaders_work = TimedWork { time, generations: 16.0, cell_updates: 0 };
            assert_eq!(chooser.is_worth_trying(Algorithm::Cpu, work), is_tried_again);
        }
    }

    #[test]
    fn hashlife_has_time_to_learn_before_a_run_that_no_dense_algorithm_could_finish() {
        let mut chooser = Chooser::new(ALL.into());
        let endless = WorkAhead { generations: 1e12, ..SMALL_SOUP };
        let shares = shares(&mut chooser, endless, 1.9, [300, 1000, 100, 100]);
        assert_eq!(shares[2..], [0.0; 2]);
    }
}
