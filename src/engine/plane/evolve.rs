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
//! Every thread runs the same recursion from the root. A node that another thread is working on is
//! left until last, so the threads spread out over whatever can be done side by side. No thread ever
//! waits: if the node is still unfinished by then, both work on it. Every result is stored at once, so
//! a recursion that is stopped and begun again soon gets back to where it was.

use std::sync::atomic::{AtomicBool, Ordering};

use super::background::Background;
use super::leaf_stepper::{LeafPass, LeafStepper, join_quarters, middle_of};
use crate::engine::cpu::PatchLayer;
use crate::grid::quadtree::{
    Cursors, Full, Id, LEAF_LEVEL, LEAF_SIDE, LeafLayer, Memo, Store, with_stack,
};
use crate::util::time::Instant;

/// The results that a thread computes between two checks of whether it should stop.
const RESULTS_BETWEEN_CHECKS: u32 = 256;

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

/// What all threads share during one step of the root.
pub struct EvolveContext<'a> {
    pub store: &'a Store,
    pub stepper: &'a LeafStepper,
    /// Table n is for 2^n generations. There are no tables if the background never changes.
    pub backgrounds: &'a [BackgroundTable],
    /// A node's own record holds its future for the longest step from this background. Every other
    /// kind of step needs a step record.
    pub usual_background: Background,
    pub deadline: Instant,
    /// Set once the leading thread has returned, or any thread has the answer.
    pub is_stopped: AtomicBool,
}

/// The recursion stopped early: the deadline passed, the store is full, another thread has stopped
/// or finished, or this helper thread was only repeating the work of others.
pub struct Stopped;

impl From<Full> for Stopped {
    fn from(_: Full) -> Self {
        Self
    }
}

/// One thread's recursion.
pub struct Evolver<'a> {
    context: &'a EvolveContext<'a>,
    /// False for the one thread that leads the step. A helper may give up without ending the step.
    is_helper: bool,
    pub cursors: Cursors,
    /// After it has stopped, the nodes that a collection must keep for it to go on.
    pub unfinished: Vec<Id>,
    /// The number of patches that it has stepped.
    pub patches: u64,
    /// The results that it has computed since it last checked whether to stop.
    results: u32,
    /// The results that another thread had stored first. A quarter of this is forgotten at each check.
    repeats: u32,
    /// Scratch space for the layers of one patch, and of the leaf in its middle.
    patch: Vec<PatchLayer>,
    leaf: Vec<LeafLayer>,
}

/// The four overlapping 2x2 squares of a 3x3 grid of nodes. All are in reading order.
#[inline(always)]
fn four_squares([nw, north, ne, west, middle, east, sw, south, se]: [Id; 9]) -> [[Id; 4]; 4] {
    [
        [nw, north, west, middle],
        [north, ne, middle, east],
        [west, middle, sw, south],
        [middle, east, south, se],
    ]
}

impl<'a> Evolver<'a> {
    pub fn new(context: &'a EvolveContext<'a>, is_helper: bool) -> Self {
        let layers = context.store.layers();
        Self {
            context,
            is_helper,
            cursors: Cursors::default(),
            unfinished: Vec::new(),
            patches: 0,
            results: 0,
            repeats: 0,
            patch: vec![[0; 2 * LEAF_SIDE]; layers],
            leaf: vec![LeafLayer::default(); layers],
        }
    }

    /// The futures of some nodes that all take the same step.
    #[inline(always)]
    pub fn futures<const N: usize>(
        &mut self,
        nodes: [Id; N],
        step: NodeStep,
    ) -> Result<[Id; N], Stopped> {
        let mut futures = [Id::EMPTY; N];
        let outcome = self.find_futures(&nodes, step, &mut futures);
        if outcome.is_err() {
            self.unfinished.extend(nodes.into_iter().chain(futures));
        }
        outcome.map(|()| futures)
    }

    /// Fills in `futures`, which begin empty, as far as it gets. An empty node's future stays empty.
    #[inline(always)]
    fn find_futures<const N: usize>(
        &mut self,
        nodes: &[Id; N],
        step: NodeStep,
        futures: &mut [Id; N],
    ) -> Result<(), Stopped> {
        let store = self.context.store;
        // For each node, the record whose memo is its future under this kind of step.
        let mut records = *nodes;
        let is_longest = step.exponent + 2 == step.level;
        if !is_longest || step.background != self.context.usual_background {
            for record in records.iter_mut().filter(|node| !node.is_empty()) {
                *record = store.step_record(
                    *record,
                    step.exponent,
                    step.background.0,
                    &mut self.cursors,
                )?;
            }
        }
        // A bit for each node that another thread is working on.
        let mut left_until_last = 0u32;
        for index in (0..N).filter(|&index| !nodes[index].is_empty()) {
            match store.memo(records[index]) {
                Memo::Known(future) => futures[index] = future,
                Memo::Unknown => {
                    futures[index] = self.compute_future(nodes[index], records[index], step)?
                }
                Memo::Pending => left_until_last |= 1 << index,
            }
        }
        while left_until_last != 0 {
            let index = left_until_last.trailing_zeros() as usize;
            left_until_last &= left_until_last - 1;
            futures[index] = match store.memo(records[index]) {
                Memo::Known(future) => future,
                Memo::Unknown | Memo::Pending => {
                    self.compute_future(nodes[index], records[index], step)?
                }
            };
        }
        Ok(())
    }

    /// Works out a node's future, and stores it in a record.
    fn compute_future(&mut self, node: Id, record: Id, step: NodeStep) -> Result<Id, Stopped> {
        let store = self.context.store;
        if self.results >= RESULTS_BETWEEN_CHECKS {
            self.check_for_stop()?;
        }
        store.set_memo(record, Memo::Pending);
        let future = if step.level - 1 == LEAF_LEVEL {
            self.step_leaves(store.quarters(node), step)
        } else {
            with_stack(step.level, || self.step_branches(store.quarters(node), step))
        };
        // Threads may race to write a memo. That is harmless: every future that they store is the
        // same node, and one that is overwritten is only worked out again.
        match (&future, store.memo(record)) {
            (_, Memo::Known(_)) => self.repeats += 1,
            (&Ok(future), _) => store.set_memo(record, Memo::Known(future)),
            (Err(Stopped), _) => store.set_memo(record, Memo::Unknown),
        }
        self.results += 1;
        future
    }

    /// Stops at the deadline, or with the other threads. A helper also stops once more than about a
    /// quarter of its recent results are repeats, which is when `repeats` passes the limit here.
    #[cold]
    fn check_for_stop(&mut self) -> Result<(), Stopped> {
        let is_useless = self.is_helper && self.repeats > RESULTS_BETWEEN_CHECKS;
        self.results = 0;
        self.repeats -= self.repeats / 4;
        let is_late = Instant::now() > self.context.deadline;
        if is_useless || is_late || self.context.is_stopped.load(Ordering::Relaxed) {
            return Err(Stopped);
        }
        Ok(())
    }

    /// What a background becomes in 2^`exponent` generations.
    fn background_after(&self, background: Background, exponent: u32) -> Background {
        let table = self.context.backgrounds.get(exponent as usize);
        table.map_or(background, |table| table[usize::from(background.0)])
    }

    /// The future of the node that has these four branches as its quarters.
    #[inline(always)]
    fn step_branches(&mut self, [nw, ne, sw, se]: [Id; 4], step: NodeStep) -> Result<Id, Stopped> {
        let store = self.context.store;
        let [_, nw_ne, nw_sw, nw_se] = store.quarters(nw);
        let [ne_nw, _, ne_sw, ne_se] = store.quarters(ne);
        let [sw_nw, sw_ne, _, sw_se] = store.quarters(sw);
        let [se_nw, se_ne, se_sw, _] = store.quarters(se);
        let north = [nw_ne, ne_nw, nw_se, ne_sw];
        let west = [nw_sw, nw_se, sw_nw, sw_ne];
        let middle = [nw_se, ne_sw, sw_ne, se_nw];
        let east = [ne_sw, ne_se, se_nw, se_ne];
        let south = [sw_ne, se_nw, sw_se, se_sw];
        let [north, west, middle, east, south] =
            store.intern_branches([north, west, middle, east, south], &mut self.cursors)?;
        let nine = [nw, north, ne, west, middle, east, sw, south, se];

        let level = step.level - 1;
        let first_step = NodeStep { level, exponent: step.exponent.min(level - 2), ..step };
        let nine_futures = self.futures(nine, first_step)?;
        let is_halfway = first_step.exponent < step.exponent;
        let future = self.join_nine(nine_futures, first_step, is_halfway);
        if future.is_err() {
            self.unfinished.extend(nine.into_iter().chain(nine_futures));
        }
        future
    }

    /// Makes one node of the nine results of `first_step`. If that was only half of the whole step,
    /// they are stepped as far again.
    #[inline(always)]
    fn join_nine(
        &mut self,
        nine: [Id; 9],
        first_step: NodeStep,
        is_halfway: bool,
    ) -> Result<Id, Stopped> {
        let store = self.context.store;
        let mut quarters = [Id::EMPTY; 4];
        if is_halfway {
            let four = store.intern_branches(four_squares(nine), &mut self.cursors)?;
            let background = self.background_after(first_step.background, first_step.exponent);
            quarters = self.futures(four, NodeStep { background, ..first_step })?;
        } else {
            for (quarter, square) in quarters.iter_mut().zip(four_squares(nine)) {
                *quarter = self.middle(square, first_step.level - 1)?;
            }
        }
        let [joined] = store.intern_branches([quarters], &mut self.cursors)?;
        Ok(joined)
    }

    /// The node of a level that lies in the middle of four nodes of that level.
    #[inline(never)]
    fn middle(&mut self, quarters: [Id; 4], level: u32) -> Result<Id, Full> {
        let store = self.context.store;
        if level > LEAF_LEVEL {
            let inner = store.inner_quarters(quarters);
            let [middle] = store.intern_branches([inner], &mut self.cursors)?;
            return Ok(middle);
        }
        self.load_patch(quarters);
        self.leaf.iter_mut().zip(&self.patch).for_each(|(leaf, patch)| *leaf = middle_of(patch));
        store.intern_leaf(&self.leaf, &mut self.cursors)
    }

    /// The future of the node that has these four leaves as its quarters.
    #[inline(never)]
    fn step_leaves(&mut self, leaves: [Id; 4], step: NodeStep) -> Result<Id, Stopped> {
        let EvolveContext { store, stepper, .. } = self.context;
        let next_background = self.background_after(step.background, step.exponent);
        self.load_patch(leaves);
        let pass =
            LeafPass::new(stepper.rule, 1 << step.exponent, step.background, next_background);
        stepper.step(pass, &mut self.patch, &mut self.leaf);
        self.patches += 1;
        Ok(store.intern_leaf(&self.leaf, &mut self.cursors)?)
    }

    #[inline(always)]
    fn load_patch(&mut self, leaves: [Id; 4]) {
        for (layer, patch) in self.patch.iter_mut().enumerate() {
            join_quarters(&leaves.map(|leaf| self.context.store.leaf_layer(leaf, layer)), patch);
        }
    }
}
