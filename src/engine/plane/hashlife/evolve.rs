//! HashLife's recursion.
//!
//! A node of level n is a square of side 2^n. No change travels faster than a cell a generation, so
//! the node's own cells settle what its middle, a square of half the side, will be for up to 2^(n-2)
//! generations. That square is the node's *future*. Equal squares are one node, so a future is worked
//! out once, stored, and found again wherever and whenever the same square turns up.
//!
//! The future of four leaves is found by stepping their cells. Any larger node is a 4x4 grid of its
//! quarters' quarters, and each 2x2 part of that grid is a node of level n-1. There are **nine** of
//! those, and they overlap:
//!
//! ```text
//!   nw_nw  nw_ne | ne_nw  ne_ne
//!   nw_sw  nw_se | ne_sw  ne_se          nw    north   ne
//!   -------------+-------------          west  middle  east
//!   sw_nw  sw_ne | se_nw  se_ne          sw    south   se
//!   sw_sw  sw_se | se_sw  se_se
//! ```
//!
//! The futures of the nine do not overlap. They fit together as a 3x3 grid, 2^(n-3) generations on.
//! Each 2x2 part of that grid is again a node of level n-1, and there are **four** of those. Their
//! futures are another 2^(n-3) generations on, and are the four quarters of the answer. For a step
//! that is shorter than 2^(n-2) generations, the nine take all of it, and the four are not stepped
//! but only cut down to their middles.
//!
//! Most of the time would go on waiting for memory, since each node is found in a large table. So the
//! recursion takes a *batch* of nodes of one level at a time, and their waits overlap. While a thread
//! is idle, it is given half of the next batch that looks worth it. No thread waits for a node that
//! another is working on: it leaves that node until last, and then works on it too. Every result is
//! stored at once, so a recursion that is stopped and begun again soon gets back to where it was.
//!
//! `TREES` is 1 for plain HashLife. It is 2 for the pairs of nodes that [`streams`](super::streams)
//! describes.

use std::sync::Mutex;
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;

use super::bottom::{BottomScratch, BottomStep};
use super::lane_table::LaneTable;
use super::worker::{BATCH, NodeWorker, NodeWorkerState, SpareLists, Stopped, quarters_of};
use crate::engine::plane::background::Background;
use crate::engine::plane::leaf_stepper::LeafStepper;
use crate::grid::quadtree::{BranchKey, Id, Memo, Root, Store, with_stack};
use crate::util::threads;
use crate::util::time::Instant;

/// A thread takes one of its nodes as a sample each time that it has computed this many results.
pub const RESULTS_PER_SAMPLE: u64 = 8192;

/// What each background becomes in some number of generations, indexed by its value.
pub type BackgroundTable = [Background; 256];

/// A step of one node.
#[derive(Clone, Copy)]
pub struct NodeStep {
    /// The node's level.
    pub level: u32,
    /// The step is of 2 to this power generations. It is at most `level - 2`.
    pub exponent: u32,
    /// The background at the start of the step.
    pub background: Background,
}

impl NodeStep {
    fn is_longest(self) -> bool {
        self.exponent + 2 == self.level
    }

    /// A number that tells this step from every other that a node or a pair can take.
    fn kind<const TREES: usize>(self) -> u32 {
        self.exponent << 16 | u32::from(self.background.0) << 8 | TREES as u32
    }
}

/// What all threads share during one step of the root.
pub struct EvolveContext<'a> {
    pub store: &'a Store,
    pub stepper: &'a LeafStepper,
    /// Table n is for 2^n generations. There are no tables if the background never changes.
    pub backgrounds: &'a [BackgroundTable],
    /// A node's own record holds its future for the longest step from this background. Every other
    /// kind of step needs a step record.
    pub usual_background: Background,
    /// It is needed only for pairs.
    pub lanes: Option<&'a LaneTable>,
    pub deadline: Instant,
    /// A batch is shared only if it is expected to take at least this many results.
    pub least_shared_results: u64,
    /// The threads that have no work. It is only a guide, and may be negative for a moment.
    pub idle_threads: AtomicIsize,
    /// The states that no thread is using.
    pub spare_states: Mutex<Vec<EvolverState>>,
}

impl EvolveContext<'_> {
    /// Runs some work on this thread, with a state of its own.
    pub fn with_evolver<T>(&self, work: impl FnOnce(&mut Evolver<'_>) -> T) -> T {
        let spare_states = || self.spare_states.lock().expect("no thread has panicked");
        let EvolverState { worker, notes } = spare_states().pop().unwrap_or_default();
        let worker = NodeWorker::new(self.store, self.deadline, worker);
        let mut evolver = Evolver { context: self, worker, notes };
        let outcome = work(&mut evolver);
        spare_states().push(EvolverState { worker: evolver.worker.state, notes: evolver.notes });
        outcome
    }

    /// What a background becomes in 2^`exponent` generations.
    fn background_after(&self, background: Background, exponent: u32) -> Background {
        let table = self.backgrounds.get(exponent as usize);
        table.map_or(background, |table| table[usize::from(background.0)])
    }
}

/// What an [`Evolver`] keeps from one step to the next.
#[derive(Default)]
pub struct EvolverState {
    pub worker: NodeWorkerState,
    pub notes: EvolverNotes,
}

#[derive(Default)]
pub struct EvolverNotes {
    /// The cells that it has stepped, each times its generations.
    pub cell_updates: u64,
    /// The results that it has computed for steps that are shorter than the node's longest.
    pub short_steps: u64,
    /// A few of the nodes that it has worked on.
    pub samples: Vec<Root>,
    /// The number of results at which it takes the next sample.
    next_sample: u64,
    /// For each level, the results that its last batch took for each node, with those of lower levels.
    results_per_node: Vec<u64>,
    requests: SpareLists<FutureRequest>,
    bottom: BottomScratch,
}

/// A node of a list whose future is wanted.
#[derive(Clone, Copy, Default)]
struct FutureRequest {
    /// Its position in the list.
    position: u32,
    /// The record whose memo is that future.
    record: Id,
}

/// One thread's recursion.
pub struct Evolver<'a> {
    context: &'a EvolveContext<'a>,
    worker: NodeWorker<'a>,
    notes: EvolverNotes,
}

/// The four overlapping 2x2 squares of a 3x3 grid. All are in reading order.
#[inline(always)]
fn four_squares<T: Copy>(
    [nw, north, ne, west, middle, east, sw, south, se]: [T; 9],
) -> [[T; 4]; 4] {
    [
        [nw, north, west, middle],
        [north, ne, middle, east],
        [west, middle, sw, south],
        [middle, east, south, se],
    ]
}

/// Finding the futures that are known, and batching the rest.
impl Evolver<'_> {
    /// The futures of some nodes that all take the same step, in a spare list.
    pub fn futures<const TREES: usize>(
        &mut self,
        nodes: &[Id],
        step: NodeStep,
    ) -> Result<Vec<Id>, Stopped> {
        let mut futures = self.worker.empty_nodes(nodes.len());
        let mut requests = self.notes.requests.take();
        let outcome = self.find_futures::<TREES>(
            nodes.as_chunks().0,
            step,
            &mut requests,
            futures.as_chunks_mut().0,
        );
        if outcome.is_err() {
            self.keep_unfinished::<TREES>(nodes, &requests, &futures);
        }
        self.notes.requests.give_back(requests);
        outcome.map(|()| futures)
    }

    /// Lists some nodes as unfinished, with all of their futures that are known.
    #[cold]
    fn keep_unfinished<const TREES: usize>(
        &mut self,
        nodes: &[Id],
        requests: &[FutureRequest],
        futures: &[Id],
    ) {
        let unfinished = &mut self.worker.state.unfinished;
        unfinished.extend(nodes.iter().chain(futures));
        for request in requests {
            if let Memo::Known::<TREES>(future) = self.context.store.memo(request.record) {
                unfinished.extend(future);
            }
        }
    }

    /// Fills in `futures`, which begin empty, as far as it gets. An empty node's future stays empty.
    #[inline(always)]
    fn find_futures<const TREES: usize>(
        &mut self,
        nodes: &[[Id; TREES]],
        step: NodeStep,
        requests: &mut Vec<FutureRequest>,
        futures: &mut [[Id; TREES]],
    ) -> Result<(), Stopped> {
        // To need no branch, every node is listed, and only one that has cells is counted.
        requests.resize(nodes.len(), FutureRequest::default());
        let mut count = 0;
        for (position, node) in (0..).zip(nodes) {
            requests[count] = FutureRequest { position, record: Id::EMPTY };
            count += usize::from(*node != [Id::EMPTY; TREES]);
        }
        requests.truncate(count);
        if TREES == 2 {
            self.step_apart(nodes, step, requests, futures)?;
        }
        self.find_records(nodes, step, requests)?;

        let store = self.context.store;
        let mut batch = self.notes.requests.take();
        // A round answers the requests whose futures are known, and computes others. In the first, a
        // pending node is left to whoever has begun it. That may be this thread, for a repeated node.
        let mut is_first_round = true;
        while !requests.is_empty() {
            let mut unanswered = 0;
            for index in 0..requests.len() {
                let request = requests[index];
                let is_left_to_another = match store.memo(request.record) {
                    Memo::Known(future) => {
                        futures[request.position as usize] = future;
                        continue;
                    }
                    Memo::Unknown => false,
                    Memo::Pending => {
                        is_first_round || batch.iter().any(|other| other.record == request.record)
                    }
                };
                requests[unanswered] = request;
                unanswered += 1;
                if !is_left_to_another {
                    store.set_memo::<TREES>(request.record, Memo::Pending);
                    batch.push(request);
                }
                if batch.len() == BATCH {
                    self.compute(&batch, nodes, step)?;
                    batch.clear();
                }
            }
            requests.truncate(unanswered);
            if !batch.is_empty() {
                self.compute(&batch, nodes, step)?;
                batch.clear();
            }
            is_first_round = false;
        }
        self.notes.requests.give_back(batch);
        Ok(())
    }

    /// Gives each request its record: the node itself, or else a step record.
    #[inline(always)]
    fn find_records<const TREES: usize>(
        &mut self,
        nodes: &[[Id; TREES]],
        step: NodeStep,
        requests: &mut [FutureRequest],
    ) -> Result<(), Stopped> {
        if TREES == 1 && step.is_longest() && step.background == self.context.usual_background {
            for request in requests {
                request.record = nodes[request.position as usize][0];
            }
            return Ok(());
        }
        let key_of = |request: &FutureRequest| {
            BranchKey::of_step(nodes[request.position as usize], step.kind::<TREES>())
        };
        self.worker.state.keys.extend(requests.iter().map(key_of));
        let records = self.worker.intern_keys()?;
        requests.iter_mut().zip(&records).for_each(|(request, &record)| request.record = record);
        self.worker.state.lists.give_back(records);
        Ok(())
    }

    /// Answers and removes the requests for pairs whose two nodes cannot act on each other. Each node
    /// of those is stepped alone.
    fn step_apart<const TREES: usize>(
        &mut self,
        pairs: &[[Id; TREES]],
        step: NodeStep,
        requests: &mut Vec<FutureRequest>,
        futures: &mut [[Id; TREES]],
    ) -> Result<(), Stopped> {
        let EvolveContext { lanes, stepper, .. } = self.context;
        let lanes = lanes.expect("pairs are stepped only with a table of lanes");
        lanes.find(&mut self.worker, stepper, pairs.as_flattened(), step.level)?;
        let mut apart = self.notes.requests.take();
        let mut nodes = self.worker.state.lists.take();
        requests.retain(|&request| {
            let pair = pairs[request.position as usize];
            let pass_by = lanes.pass_by(pair[0], pair[TREES - 1]);
            if pass_by {
                apart.push(request);
                nodes.extend(pair);
            }
            !pass_by
        });
        let found = self.futures::<1>(&nodes, step)?;
        for (request, &pair) in apart.iter().zip(found.as_chunks().0) {
            futures[request.position as usize] = pair;
        }
        self.notes.requests.give_back(apart);
        self.worker.state.lists.give_back(nodes);
        self.worker.state.lists.give_back(found);
        Ok(())
    }
}

/// Computing a batch.
impl Evolver<'_> {
    /// Works out the futures of a batch of `nodes`, and stores them in their records.
    fn compute<const TREES: usize>(
        &mut self,
        batch: &[FutureRequest],
        nodes: &[[Id; TREES]],
        step: NodeStep,
    ) -> Result<(), Stopped> {
        self.worker.check_the_deadline()?;
        if !self.is_worth_sharing(batch.len(), step.level) {
            return self.compute_alone(batch, nodes, step);
        }
        // A thread that has finished its half is idle until the other has too.
        let context = self.context;
        let compute_half = |evolver: &mut Evolver<'_>, half: &[FutureRequest]| {
            let outcome = evolver.compute(half, nodes, step);
            context.idle_threads.fetch_add(1, Relaxed);
            outcome
        };
        let (own_half, other_half) = batch.split_at(batch.len() / 2);
        context.idle_threads.fetch_sub(1, Relaxed);
        let (own_outcome, other_outcome) = threads::join(
            || compute_half(self, own_half),
            || context.with_evolver(|other| compute_half(other, other_half)),
        );
        context.idle_threads.fetch_sub(1, Relaxed);
        own_outcome.and(other_outcome)
    }

    #[inline(always)]
    fn is_worth_sharing(&self, nodes: usize, level: u32) -> bool {
        if nodes < 2 || self.context.idle_threads.load(Relaxed) <= 0 {
            return false;
        }
        let results_per_node = self.notes.results_per_node.get(level as usize).copied();
        nodes as u64 * results_per_node.unwrap_or(0) >= self.context.least_shared_results
    }

    #[inline(always)]
    fn compute_alone<const TREES: usize>(
        &mut self,
        batch: &[FutureRequest],
        nodes: &[[Id; TREES]],
        step: NodeStep,
    ) -> Result<(), Stopped> {
        let store = self.context.store;
        let mut own_nodes = self.worker.state.lists.take();
        own_nodes.extend(batch.iter().flat_map(|request| nodes[request.position as usize]));
        let results_before = self.worker.state.results;
        let outcome = if step.level - 1 == store.lowest_level() {
            self.step_leaves::<TREES>(own_nodes.as_chunks().0, step)
        } else {
            with_stack(step.level, || self.step_branches::<TREES>(own_nodes.as_chunks().0, step))
        };
        if outcome.is_ok() {
            self.worker.state.results += batch.len() as u64;
            self.notes.short_steps += if step.is_longest() { 0 } else { batch.len() as u64 };
        }
        self.take_note(own_nodes[0], batch.len(), step.level, results_before);

        // Threads may race to write a memo. That is harmless: every future that they store is the
        // same, and one that is overwritten is only worked out again.
        let futures = outcome?;
        for (request, &future) in batch.iter().zip(futures.as_chunks::<TREES>().0) {
            store.set_memo(request.record, Memo::Known(future));
        }
        self.worker.state.lists.give_back(own_nodes);
        self.worker.state.lists.give_back(futures);
        Ok(())
    }

    /// Notes what a batch of so many nodes has cost, and now and then takes its first as a sample.
    #[inline(always)]
    fn take_note(&mut self, first: Id, nodes: usize, level: u32, results_before: u64) {
        let results = self.worker.state.results;
        let notes = &mut self.notes;
        if notes.results_per_node.len() <= level as usize {
            notes.results_per_node.resize(level as usize + 1, 0);
        }
        notes.results_per_node[level as usize] = (results - results_before) / nodes as u64;
        if results >= notes.next_sample {
            notes.next_sample = results + RESULTS_PER_SAMPLE;
            notes.samples.push(Root { node: first, level });
        }
    }

    /// The futures of some branches of branches.
    #[inline(always)]
    fn step_branches<const TREES: usize>(
        &mut self,
        branches: &[[Id; TREES]],
        step: NodeStep,
    ) -> Result<Vec<Id>, Stopped> {
        let level = step.level - 1;
        let first_step = NodeStep { level, exponent: step.exponent.min(level - 2), ..step };
        let nines = self.worker.nine_squares(branches)?;
        let nine_futures = self.futures::<TREES>(&nines, first_step)?;
        let is_halfway = first_step.exponent < step.exponent;
        let futures = self.join_nines::<TREES>(&nine_futures, first_step, is_halfway);
        let futures = self.worker.keep_if_stopped(futures, &nines);
        let futures = self.worker.keep_if_stopped(futures, &nine_futures);
        self.worker.state.lists.give_back(nines);
        self.worker.state.lists.give_back(nine_futures);
        futures
    }

    /// Makes one node of each nine results of `first_step`. If that was only half of the whole step,
    /// they are stepped as far again.
    #[inline(always)]
    fn join_nines<const TREES: usize>(
        &mut self,
        nines: &[Id],
        first_step: NodeStep,
        is_halfway: bool,
    ) -> Result<Vec<Id>, Stopped> {
        let nines = nines.as_chunks::<TREES>().0.as_chunks::<9>().0;
        for &nine in nines {
            four_squares(nine).into_iter().for_each(|square| self.worker.add_keys(square));
        }
        if !is_halfway {
            let middles = self.middles_of_keys(first_step.level - 1)?;
            let joined = self.join_fours::<TREES>(&middles);
            self.worker.state.lists.give_back(middles);
            return joined;
        }
        let fours = self.worker.intern_keys()?;
        let background = self.context.background_after(first_step.background, first_step.exponent);
        let futures = self.futures::<TREES>(&fours, NodeStep { background, ..first_step })?;
        let joined = self.join_fours::<TREES>(&futures);
        let joined = self.worker.keep_if_stopped(joined, &fours);
        let joined = self.worker.keep_if_stopped(joined, &futures);
        self.worker.state.lists.give_back(fours);
        self.worker.state.lists.give_back(futures);
        joined
    }

    /// Makes one node of each four quarters.
    #[inline(always)]
    fn join_fours<const TREES: usize>(&mut self, quarters: &[Id]) -> Result<Vec<Id>, Stopped> {
        for &four in quarters.as_chunks::<TREES>().0.as_chunks::<4>().0 {
            self.worker.add_keys(four);
        }
        Ok(self.worker.intern_keys()?)
    }

    /// For each of the worker's keys, whose four nodes are of this level, the node of the same level
    /// that lies in their middle.
    #[inline(never)]
    fn middles_of_keys(&mut self, level: u32) -> Result<Vec<Id>, Stopped> {
        let store = self.context.store;
        if level == store.lowest_level() {
            return Ok(self.notes.bottom.middles(&mut self.worker)?);
        }
        for BranchKey(four) in &self.worker.state.keys {
            four.iter().for_each(|&branch| store.prefetch_branch(branch));
        }
        for BranchKey(four) in &mut self.worker.state.keys {
            *four = store.inner_quarters(*four);
        }
        Ok(self.worker.intern_keys()?)
    }

    /// The futures of some nodes whose quarters are of the store's lowest level.
    #[inline(never)]
    fn step_leaves<const TREES: usize>(
        &mut self,
        nodes: &[[Id; TREES]],
        step: NodeStep,
    ) -> Result<Vec<Id>, Stopped> {
        let EvolveContext { store, stepper, .. } = self.context;
        for &node in nodes {
            self.worker.add_keys(quarters_of(store, node));
        }
        let generations = 1 << step.exponent;
        let cells_in_a_leaf = 1 << (2 * store.lowest_level());
        self.notes.cell_updates += nodes.len() as u64 * cells_in_a_leaf * u64::from(generations);
        let bottom_step = BottomStep {
            stepper,
            generations,
            before: step.background,
            after: self.context.background_after(step.background, step.exponent),
        };
        Ok(self.notes.bottom.step::<TREES>(&mut self.worker, bottom_step)?)
    }
}
