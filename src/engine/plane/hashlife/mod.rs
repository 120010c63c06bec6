//! The hashlife and stream engines. This file takes the steps, and makes room in the store as it goes.
//! A step is stopped whenever the deadline passes or a table fills, and is then begun again from the
//! root.
//!
//! | job | modules |
//! |---|---|
//! | the recursion. Read this first | `evolve` |
//! | its tools, and its lowest level | `worker`, `bottom` |
//! | choose the length of each step | `step_length` |
//! | step opposing streams apart | `streams`, which explains how; `ships`, `lanes`, `lane_table` |
//! | notice that a pattern has such streams | `stream_watch` |

mod bottom;
mod evolve;
mod lane_table;
mod lanes;
mod ships;
mod step_length;
mod stream_watch;
mod streams;
mod worker;

use std::mem;
use std::sync::atomic::AtomicIsize;
use std::time::Duration;

use super::background::Background;
use super::leaf_stepper::LeafStepper;
use crate::grid::quadtree::{Collection, Id, Quadtree, Root};
use crate::rule::Rule;
use crate::util::threads;
use crate::util::time::Instant;
use crate::{Count, Result};
use evolve::{BackgroundTable, EvolveContext, EvolverState, NodeStep};
use step_length::{StepLength, StepWork};
use stream_watch::StreamWatch;
use streams::Streams;

/// Another thread takes time to wake, and starts with none of the nodes in its cache. So work is shared
/// only if it is expected to take this many results.
const LEAST_SHARED_RESULTS: u64 = 1024;

/// A tiny store may fill up again before the recursion has got back to where it was. So if it is full
/// after fewer results than this, it grows in spite of the budget.
const LEAST_RESULTS_PER_COLLECTION: u64 = 64;

/// When the cells are stepped as [`Streams`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StreamUse {
    Never,
    /// Once that looks faster, and until the next edit.
    WhenFaster,
    Always,
}

/// A step of the whole pattern.
#[derive(Clone, Copy)]
struct RootStep {
    /// The cells at its start: a root and an empty node, or a pair of roots for the streams.
    nodes: [Id; 2],
    /// The level of those roots.
    level: u32,
    /// It is of 2 to this power generations.
    exponent: u32,
    /// The background at its start.
    background: Background,
}

pub struct Hashlife {
    /// The bytes that the tree's store may take.
    pub budget: u64,
    /// Table n is for 2^n generations. There are no tables if the background never changes.
    backgrounds: Vec<BackgroundTable>,
    step_length: StepLength,
    /// The time spent so far on the step that is under way.
    step_time: Duration,
    /// The work of all earlier steps.
    earlier_work: StepWork,
    /// The step that gave the tree its cells, unless they have come from elsewhere.
    last_step: Option<RootStep>,
    /// The nodes that the step under way needs to go on from where it stopped.
    unfinished: Vec<Id>,
    /// The garbage collection that is under way, if any is.
    collection: Option<Collection>,
    /// The results that had been computed in all, when the store was last found full.
    results_at_collection: u64,
    stream_use: StreamUse,
    /// It is `Some` while the cells are stepped as streams.
    streams: Option<Streams>,
    stream_watch: StreamWatch,
    /// One for each thread that has worked.
    evolvers: Vec<EvolverState>,
    /// [`LEAST_SHARED_RESULTS`], except in tests.
    pub least_shared_results: u64,
}

impl Hashlife {
    pub fn new(rule: Rule, stream_use: StreamUse, budget: u64) -> Self {
        let stream_use = if Streams::suit(rule) { stream_use } else { StreamUse::Never };
        Self {
            budget,
            backgrounds: Vec::new(),
            step_length: StepLength::default(),
            step_time: Duration::ZERO,
            earlier_work: StepWork::default(),
            last_step: None,
            unfinished: Vec::new(),
            collection: None,
            results_at_collection: 0,
            stream_use,
            streams: (stream_use == StreamUse::Always).then(Streams::new),
            stream_watch: StreamWatch::default(),
            evolvers: Vec::new(),
            least_shared_results: LEAST_SHARED_RESULTS,
        }
    }

    /// The cells that it has stepped in all, each times its generations.
    pub fn cell_updates(&self) -> u64 {
        self.evolvers.iter().map(|evolver| evolver.notes.cell_updates).sum()
    }

    fn work(&self) -> StepWork {
        StepWork {
            all: self.evolvers.iter().map(|evolver| evolver.worker.results).sum(),
            short: self.evolvers.iter().map(|evolver| evolver.notes.short_steps).sum(),
        }
    }

    /// Whether the cells are stepped as streams just now.
    #[cfg(test)]
    pub fn uses_streams(&self) -> bool {
        self.streams.is_some()
    }

    /// Must be called when anything else has stepped the tree's cells. It goes back to short steps.
    pub fn start_afresh(&mut self) {
        self.step_length = StepLength::default();
        self.step_time = Duration::ZERO;
        self.earlier_work = self.work();
        self.last_step = None;
        self.unfinished.clear();
        if let Some(streams) = &mut self.streams {
            streams.sorted = None;
        }
    }

    /// Must be called before the tree's cells are edited.
    pub fn expect_an_edit(&mut self) {
        self.abandon_collection();
        self.start_afresh();
        // The edit may replace the whole store, so no lanes are kept.
        self.streams = (self.stream_use == StreamUse::Always).then(Streams::new);
        self.stream_watch = StreamWatch::default();
    }

    /// Must be called before anything else adds a node to the store, since a collection that is under
    /// way would free that node.
    pub fn abandon_collection(&mut self) {
        self.collection = None;
    }

    /// Begins to free every node that neither the tree nor the step under way needs.
    pub fn begin_collection(&mut self, tree: &Quadtree) {
        let mut roots = [&self.unfinished[..], &[tree.root().node]].concat();
        roots.extend(self.streams.iter().flat_map(|streams| streams.pair_of(tree)));
        roots.extend(self.last_step.iter().flat_map(|step| step.nodes));
        self.collection = Some(Collection::new(&tree.store, roots));
    }

    /// Works on any collection, and then on the indexes. Returns whether that is all done.
    pub fn collect_and_reindex(&mut self, tree: &mut Quadtree, deadline: Instant) -> Result<bool> {
        if let Some(collection) = self.collection.take() {
            let outcome = collection.work(&mut tree.store, deadline);
            // A collection that fails has still freed its nodes.
            if let (Ok(None) | Err(_), Some(streams)) = (&outcome, &mut self.streams) {
                streams.lanes.forget_freed_nodes(&tree.store);
            }
            self.collection = outcome?;
        }
        if self.collection.is_some() {
            return Ok(false);
        }
        Ok(tree.store.rebuild_indexes(deadline))
    }

    /// Works on one step of at most `most` generations, and returns the generations that it completed.
    /// If the deadline comes first it returns 0, and the next call goes on with the same step.
    pub fn advance(
        &mut self,
        tree: &mut Quadtree,
        stepper: &LeafStepper,
        most: &Count,
        background: Background,
        deadline: Instant,
    ) -> Result<Count> {
        let (step, generations) = self.next_step(tree, most, background);
        let start = Instant::now();
        let is_done = self.work_on(step, tree, stepper, deadline)?;
        self.step_time += start.elapsed();
        if is_done {
            self.end_step(step);
        }
        if self.stream_watch.has_found_streams() && self.streams.is_none() {
            self.streams = Some(Streams::new());
            self.start_afresh();
        }
        Ok(if is_done { generations } else { Count::ZERO })
    }

    /// The longest step that may be taken, and the generations by which it takes the tree further.
    ///
    /// The lowest binary digit of what is left goes first, which leaves a multiple of a longer step.
    /// If it can, a step begins where the last one did, and so includes it. Otherwise a step could
    /// never be more than twice as long as the last.
    fn next_step(
        &self,
        tree: &Quadtree,
        most: &Count,
        background: Background,
    ) -> (RootStep, Count) {
        let exponent_for = |generations: &Count| {
            let lowest_digit = generations.0.trailing_zeros().unwrap_or(0) as u32;
            lowest_digit.min(self.step_length.max_exponent)
        };
        if let Some(last) = self.last_step {
            let done = Count::power_of_two(last.exponent);
            let exponent = exponent_for(&(&done + most));
            if exponent > last.exponent {
                return (RootStep { exponent, ..last }, &Count::power_of_two(exponent) - &done);
            }
        }
        let Root { node, level } = tree.root();
        let nodes =
            self.streams.as_ref().map_or([node, Id::EMPTY], |streams| streams.pair_of(tree));
        let exponent = exponent_for(most);
        (RootStep { nodes, level, exponent, background }, Count::power_of_two(exponent))
    }

    fn end_step(&mut self, step: RootStep) {
        let time = mem::take(&mut self.step_time);
        let total = self.work();
        let earlier = mem::replace(&mut self.earlier_work, total);
        let work = StepWork { all: total.all - earlier.all, short: total.short - earlier.short };
        self.stream_watch.note_step(work.all);
        if step.exponent == self.step_length.max_exponent {
            self.step_length.grow_if_it_pays(time, work);
        }
        self.last_step = Some(step);
    }

    /// Works on a step, and returns whether the tree has taken it.
    fn work_on(
        &mut self,
        step: RootStep,
        tree: &mut Quadtree,
        stepper: &LeafStepper,
        deadline: Instant,
    ) -> Result<bool> {
        self.tabulate_backgrounds(stepper, step.exponent);
        loop {
            let has_room = self.make_room(tree, deadline)?;
            if !has_room {
                return Ok(false);
            }
            let is_done = match self.streams {
                None => self.attempt::<1>(step, tree, stepper, deadline),
                Some(_) => self.attempt::<2>(step, tree, stepper, deadline),
            };
            self.look_at_samples(tree, stepper);
            if is_done || Instant::now() > deadline {
                return Ok(is_done);
            }
        }
    }

    /// Shows the stream watch the samples of the last attempt, which a collection would not keep.
    fn look_at_samples(&mut self, tree: &Quadtree, stepper: &LeafStepper) {
        let is_watching = self.stream_use == StreamUse::WhenFaster && self.streams.is_none();
        let samples = self.evolvers.iter_mut().flat_map(|state| state.notes.samples.drain(..));
        for sample in samples.filter(|_| is_watching) {
            self.stream_watch.add(&tree.store, stepper, sample);
        }
    }

    /// Readies the store for threads to add nodes. A full table grows if the budget allows, and
    /// otherwise garbage is collected. Returns false if the deadline comes first.
    fn make_room(&mut self, tree: &mut Quadtree, deadline: Instant) -> Result<bool> {
        let is_earlier_work_done = self.collect_and_reindex(tree, deadline)?;
        if !is_earlier_work_done {
            return Ok(false);
        }
        let lane_bytes = self.streams.as_ref().map_or(0, |streams| streams.lanes.bytes());
        let mut has_room = tree.store.grow_within(self.budget.saturating_sub(lane_bytes));
        let results = self.work().all;
        if !has_room && results < self.results_at_collection + LEAST_RESULTS_PER_COLLECTION {
            has_room = tree.store.grow_within(2 * tree.store.bytes());
        }
        if !has_room {
            self.results_at_collection = results;
            self.begin_collection(tree);
        }
        self.collect_and_reindex(tree, deadline)
    }

    /// Extends `backgrounds` to cover steps of up to 2^`exponent` generations.
    fn tabulate_backgrounds(&mut self, stepper: &LeafStepper, exponent: u32) {
        let rule = stepper.rule;
        while rule.births_on_zero() && self.backgrounds.len() <= exponent as usize {
            let table = std::array::from_fn(|value| match self.backgrounds.last() {
                None => Background(value as u8).after(rule, &1.into()),
                Some(half_step) => half_step[usize::from(half_step[value].0)],
            });
            self.backgrounds.push(table);
        }
    }

    /// Works on a step until the deadline comes or a table fills. Returns whether the tree has taken it.
    fn attempt<const TREES: usize>(
        &mut self,
        RootStep { nodes, level, exponent, background }: RootStep,
        tree: &mut Quadtree,
        stepper: &LeafStepper,
        deadline: Instant,
    ) -> bool {
        // The future is only the middle half of each side, and the cells may spread by one each
        // generation. So they must lie in the middle quarter, and the step be no longer than an eighth
        // of the side.
        let step = NodeStep { level: (level + 2).max(exponent + 3), exponent, background };
        let padded = nodes.map(|node| {
            (level..step.level).fold(Root { node, level }, |root, _| tree.store.expanded(root)).node
        });
        if let Some(streams) = &mut self.streams {
            streams.lanes.make_room(&tree.store);
        }
        let context = EvolveContext {
            store: &tree.store,
            stepper,
            backgrounds: &self.backgrounds,
            usual_background: Background::at(stepper.rule, &Count::ZERO),
            lanes: self.streams.as_ref().map(|streams| &streams.lanes),
            deadline,
            least_shared_results: self.least_shared_results,
            idle_threads: AtomicIsize::new(threads::count() as isize - 1),
            spare_states: mem::take(&mut self.evolvers).into(),
        };
        let futures =
            context.with_evolver(|evolver| evolver.futures::<TREES>(&padded[..TREES], step));
        self.evolvers = context.spare_states.into_inner().expect("no thread has panicked");

        self.unfinished.clear();
        for EvolverState { worker, .. } in &mut self.evolvers {
            tree.store.release(&mut worker.cursors);
            if let Some(streams) = &mut self.streams {
                streams.lanes.release(&mut worker.lane_cursor);
            }
            self.unfinished.append(&mut worker.unfinished);
        }
        let Ok(futures) = futures else { return false };
        let level = step.level - 1;
        match &mut self.streams {
            None => tree.set_root(Root { node: futures[0], level }),
            Some(streams) => streams.set_pair(tree, [futures[0], futures[1]], level),
        }
        true
    }
}
