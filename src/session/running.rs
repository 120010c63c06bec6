//! Running and pausing, and the time slices that bring the cells up to date.
//!
//! A session runs in one of three ways: at its pace until it is paused, flat out for a counted number
//! of generations, or at its pace for a counted number. Its front end calls [`Session::work`] whenever
//! [`Session::next_due`] says so.
//!
//! A run goes in *strides*, such as the period of a gun. A time slice may end within one, but the front
//! end shows the world only between two, and a pause leaves it there. So periodic parts stand still.

use std::time::Duration;

use num_integer::Integer;

use super::state::{CountedRun, Session};
use crate::engine::{CellReader, CellReaderExt, TIME_SLICE};
use crate::util::time::Instant;
use crate::{Count, Result};

/// A paced run is sped up until it takes about this many seconds, or goes flat out.
const PACED_RUN_SECONDS: u64 = 3;
/// On the plane, an observer is not shown every generation of a step that is longer than this.
const LONGEST_OBSERVED: u64 = 1 << 11;
/// A command waits this long for a stride to be finished.
const USUAL_WAIT: Duration = Duration::from_millis(500);
/// It waits longer if the stride is on course to be finished within this time.
const LONGEST_WAIT: Duration = Duration::from_secs(4);

/// Strides.
impl Session {
    /// The generations that have been stepped since the last whole stride, and those of a stride.
    fn place_in_the_stride(&self) -> (Count, Count) {
        match &self.counted_run {
            Some(CountedRun { first, stride, .. }) if !self.pace.is_running() => {
                (Count((&self.generation() - first).0 % &stride.0), stride.clone())
            }
            _ => (self.pace.past_the_stride().clone(), self.pace.stride().clone()),
        }
    }

    /// How much of a stride is done, from 0 to 1. `None` between two strides.
    pub fn stride_progress(&self) -> Option<f32> {
        let (done, stride) = self.place_in_the_stride();
        (!done.is_zero()).then(|| done.share_of(&stride) as f32)
    }

    /// Whether the cells are of a generation that is not to be shown.
    pub fn is_within_a_stride(&self) -> bool {
        self.stride_progress().is_some()
    }

    /// The generation at which the last whole stride ended.
    pub fn shown_generation(&self) -> Count {
        let (done, _) = self.place_in_the_stride();
        &self.generation() - &done
    }

    /// Finishes any stride that has been begun, or takes it back if that takes too long. A front end
    /// calls it before a command that reads or changes the cells, or that changes the speed.
    pub fn leave_the_stride(&mut self) -> Result<()> {
        let Some(done_before) = self.stride_progress() else { return Ok(()) };
        let began = Instant::now();
        while let Some(done) = self.stride_progress() {
            let share_of_the_rest = (done - done_before) / (1.0 - done_before);
            let is_on_course = share_of_the_rest > began.elapsed().div_duration_f32(LONGEST_WAIT);
            if began.elapsed() > USUAL_WAIT && !is_on_course {
                break;
            }
            self.work(TIME_SLICE)?;
        }
        self.take_back_the_stride();
        Ok(())
    }

    fn take_back_the_stride(&mut self) {
        if self.is_within_a_stride() {
            self.timeline.seek(self.shown_generation());
            self.pace.forget_owed();
        }
    }
}

/// Running.
impl Session {
    pub fn is_running(&self) -> bool {
        self.pace.is_running() || self.counted_run.is_some()
    }

    /// How much of a counted run is done, from 0 to 1.
    pub fn progress(&self) -> Option<f32> {
        let CountedRun { first, last, .. } = self.counted_run.as_ref()?;
        Some((&self.generation() - first).share_of(&(last - first)) as f32)
    }

    /// What is left of a counted run.
    pub fn generations_owed(&self) -> Count {
        self.counted_run.as_ref().map_or(Count::ZERO, |run| &run.last - &self.generation())
    }

    pub fn run_or_pause(&mut self) {
        if self.is_running() {
            return self.pause();
        }
        self.begin_run();
        self.pace.toggle(Instant::now());
    }

    /// Begins the action that a run is, and gives its samples a new allowance of time.
    fn begin_run(&mut self) {
        self.begin_action();
        self.sample_schedule.restart();
    }

    /// Stops any run, counted or not, at the last whole stride.
    pub fn pause(&mut self) {
        self.take_back_the_stride();
        self.stop_here();
    }

    fn stop_here(&mut self) {
        self.counted_run = None;
        if self.pace.is_running() {
            self.pace.toggle(Instant::now());
        }
    }

    /// Steps so many generations flat out, on top of any such steps that are still owed, and pauses.
    pub fn step(&mut self, generations: impl Into<Count>) {
        self.begin_run();
        self.continue_run(generations);
    }

    /// Steps so many generations as [`Session::step`] does, but as one stride.
    pub fn take_a_stride(&mut self, generations: Count) {
        self.begin_run();
        self.extend_counted_run(&generations, &generations);
    }

    /// Steps so many generations flat out, as [`Session::step`] does, but as part of the last action:
    /// one undo takes back both.
    pub fn continue_run(&mut self, generations: impl Into<Count>) {
        self.extend_counted_run(&generations.into(), &1.into());
    }

    fn extend_counted_run(&mut self, generations: &Count, stride: &Count) {
        if self.pace.is_running() {
            self.pause();
        }
        let mut run = self.counted_run.take().unwrap_or_else(|| CountedRun {
            first: self.generation(),
            last: self.generation(),
            stride: stride.clone(),
        });
        run.last = (&run.last + generations).min(self.simulation().world().last_generation());
        run.stride = Count(run.stride.0.gcd(&stride.0));
        self.counted_run = (run.first < run.last).then_some(run);
    }

    /// Steps so many generations slowly enough to be watched, and pauses.
    pub fn step_paced(&mut self, generations: Count) {
        let rate = generations.saturating_u64() / PACED_RUN_SECONDS;
        self.pause();
        self.step(generations);
        if self.counted_run.is_some() {
            self.pace.speed_up_to(rate);
            if self.pace.rate().is_some() {
                self.pace.toggle(Instant::now());
            }
        }
    }

    fn is_counted_flat_out(&self) -> bool {
        self.counted_run.is_some() && !self.pace.is_running()
    }

    /// When there will next be work to do; `None` for not until a command.
    pub fn next_due(&self) -> Option<Instant> {
        if self.is_counted_flat_out() || self.timeline.has_work() {
            Some(Instant::now())
        } else {
            self.pace.next_due()
        }
    }

    /// The generations to step now.
    fn due(&mut self) -> Count {
        let paced = self.pace.due(Instant::now(), &self.generation());
        let (done, stride) = self.place_in_the_stride();
        match self.counted_run {
            Some(_) if self.pace.is_running() => self.generations_owed().min(paced),
            Some(_) if !done.is_zero() => self.generations_owed().min(&stride - &done),
            Some(_) => self.generations_owed(),
            None => paced,
        }
    }

    /// Compiles what the next time slice will need, for at most so many generations at once.
    pub fn prepare(&mut self, most: u64) -> Result<()> {
        let due = if self.timeline.has_work() { Count::ZERO } else { self.due() };
        self.timeline.simulation.prepare(due.saturating_u64().min(most))
    }

    /// Does a time slice of about `budget` at most, and says whether there is more to do at once.
    pub fn work(&mut self, budget: Duration) -> Result<bool> {
        self.work_up_to(None, budget)
    }

    /// Does a time slice in which it steps one generation at a time, and shows each to `observe`, as
    /// the cells' ages need. It says whether there is more to do at once.
    pub fn work_observed(
        &mut self,
        budget: Duration,
        mut observe: impl FnMut(&mut dyn CellReader, &Count) -> Result<()>,
    ) -> Result<bool> {
        if self.simulation().world().is_unbounded()
            && self.due().saturating_u64() > LONGEST_OBSERVED
        {
            return self.work(budget);
        }
        let began = Instant::now();
        loop {
            let before = self.simulation().revision();
            let has_more = self.work_up_to(Some(&1.into()), budget)?;
            if self.simulation().revision() != before && !self.is_seeking() {
                let generation = self.generation();
                observe(self.cells(), &generation)?;
            }
            if !has_more || began.elapsed() >= budget {
                return Ok(has_more);
            }
        }
    }

    /// Does the timeline's work if there is any, and otherwise steps at most `most` of the generations
    /// that are due. Says whether there is more to do at once.
    fn work_up_to(&mut self, most: Option<&Count>, budget: Duration) -> Result<bool> {
        if self.timeline.has_work() {
            return self.timeline.work(budget).map(|()| true);
        }
        // What is due within a stride is only the rest of it, so more may be due at its end.
        let was_within_a_stride = self.is_within_a_stride();
        let due = self.due();
        let wanted = most.map_or(&due, |most| most.min(&due));
        let done = if due.is_zero() { Count::ZERO } else { self.step_and_sample(wanted, budget)? };
        self.pace.stepped(&done);
        let last = match &self.counted_run {
            Some(run) => run.last.clone(),
            None => self.simulation().world().last_generation(),
        };
        if self.generation() == last {
            self.stop_here();
        }
        let is_behind = done < due || was_within_a_stride;
        Ok(self.is_seeking() || (is_behind && self.is_running()))
    }

    /// Steps up to `wanted` generations, and returns how many. It stops early to count the population
    /// if a sample is due.
    fn step_and_sample(&mut self, wanted: &Count, budget: Duration) -> Result<Count> {
        let began = Instant::now();
        let to_sample = self.generations_to_next_sample(wanted).filter(|left| left <= wanted);
        let done = self.timeline.step(to_sample.as_ref().unwrap_or(wanted), budget)?;
        if to_sample.as_ref() == Some(&done) {
            let population = self.cells().exact_population()?;
            self.population_series.sample(&self.generation(), &population);
        }
        match to_sample {
            Some(_) => self.sample_schedule.add_sampling_time(began.elapsed()),
            None => self.sample_schedule.add_stepping_time(began.elapsed()),
        }
        Ok(done)
    }

    /// `None` if the population is not sampled, or sampling has used up its time.
    fn generations_to_next_sample(&self, wanted: &Count) -> Option<Count> {
        let age = &self.generation() - self.generations().start();
        // In an unbounded world, a long run is done in long steps, which close samples would break up.
        let run_length = match &self.counted_run {
            _ if !self.simulation().world().is_unbounded() => Count::ZERO,
            Some(run) => &run.last - &run.first,
            None => wanted.clone(),
        };
        self.sample_schedule.next_sample(&age, &run_length)
    }
}
