//! One thread's tools for a recursion over nodes: it makes nodes a list at a time, and knows when to
//! stop.
//!
//! An item of a list is `[Id; TREES]`: one node, or a pair of nodes that lie over one another.

use crate::engine::cpu::{PATCH_SIDE, PatchLayer};
use crate::engine::plane::leaf_stepper::join_quarters;
use crate::grid::quadtree::{BranchKey, Cursor, Cursors, Full, Id, Store};
use crate::util::time::Instant;

/// The most nodes that are worked on together.
pub const BATCH: usize = 32;

/// The results that a thread computes between two checks of the deadline.
const RESULTS_BETWEEN_CHECKS: u64 = 256;

/// The recursion stopped early, since the deadline has passed or a table is full.
pub struct Stopped;

impl From<Full> for Stopped {
    fn from(_: Full) -> Self {
        Self
    }
}

/// Lists that are not in use. A recursion takes its lists from here, and so seldom allocates.
pub struct SpareLists<T>(Vec<Vec<T>>);

impl<T> Default for SpareLists<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> SpareLists<T> {
    /// An empty list.
    #[inline(always)]
    pub fn take(&mut self) -> Vec<T> {
        self.0.pop().unwrap_or_default()
    }

    #[inline(always)]
    pub fn give_back(&mut self, mut list: Vec<T>) {
        list.clear();
        self.0.push(list);
    }
}

/// What a [`NodeWorker`] keeps from one step to the next.
#[derive(Default)]
pub struct NodeWorkerState {
    pub cursors: Cursors,
    /// For the table of lanes.
    pub lane_cursor: Cursor,
    /// After it has stopped, the nodes that a collection must keep for it to go on.
    pub unfinished: Vec<Id>,
    /// The results that it has computed in all.
    pub results: u64,
    /// The value of `results` at which it next checks the deadline.
    next_check: u64,
    pub lists: SpareLists<Id>,
    /// The branches that are to be interned next.
    pub keys: Vec<BranchKey>,
}

pub struct NodeWorker<'a> {
    pub store: &'a Store,
    deadline: Instant,
    pub state: NodeWorkerState,
}

/// The quarters of one node or of a pair, in reading order.
#[inline(always)]
pub fn quarters_of<const TREES: usize>(store: &Store, nodes: [Id; TREES]) -> [[Id; TREES]; 4] {
    let mut quarters = [[Id::EMPTY; TREES]; 4];
    for tree in 0..TREES {
        for (quarter, node) in quarters.iter_mut().zip(store.quarters(nodes[tree])) {
            quarter[tree] = node;
        }
    }
    quarters
}

/// One layer of the patch that four leaves make.
#[inline(always)]
pub fn patch_of(store: &Store, leaves: [Id; 4], layer: usize) -> PatchLayer {
    let [nw, ne, sw, se] = leaves;
    let quarters = [
        store.leaf_layer(nw, layer),
        store.leaf_layer(ne, layer),
        store.leaf_layer(sw, layer),
        store.leaf_layer(se, layer),
    ];
    let mut patch = [0; PATCH_SIDE];
    join_quarters(&quarters, &mut patch);
    patch
}

impl<'a> NodeWorker<'a> {
    pub fn new(store: &'a Store, deadline: Instant, mut state: NodeWorkerState) -> Self {
        // It always gets some results, however little time it has.
        state.next_check = state.results + RESULTS_BETWEEN_CHECKS;
        Self { store, deadline, state }
    }

    #[inline(always)]
    pub fn check_the_deadline(&mut self) -> Result<(), Stopped> {
        if self.state.results < self.state.next_check {
            return Ok(());
        }
        self.state.next_check = self.state.results + RESULTS_BETWEEN_CHECKS;
        if Instant::now() > self.deadline { Err(Stopped) } else { Ok(()) }
    }

    /// Passes on an outcome. If the recursion has stopped, it will need these nodes to go on.
    #[inline(always)]
    pub fn keep_if_stopped<T>(
        &mut self,
        outcome: Result<T, Stopped>,
        nodes: &[Id],
    ) -> Result<T, Stopped> {
        if outcome.is_err() {
            self.state.unfinished.extend(nodes);
        }
        outcome
    }

    /// A spare list of so many empty nodes.
    #[inline(always)]
    pub fn empty_nodes(&mut self, count: usize) -> Vec<Id> {
        let mut nodes = self.state.lists.take();
        nodes.resize(count, Id::EMPTY);
        nodes
    }

    /// Adds the key of the node that has these quarters, or a key for each node of a pair.
    #[inline(always)]
    pub fn add_keys<const TREES: usize>(&mut self, quarters: [[Id; TREES]; 4]) {
        let [nw, ne, sw, se] = quarters;
        for tree in 0..TREES {
            self.state.keys.push(BranchKey([nw[tree], ne[tree], sw[tree], se[tree]]));
        }
    }

    /// Interns the keys that have been added, and returns their records in a spare list.
    #[inline(always)]
    pub fn intern_keys(&mut self) -> Result<Vec<Id>, Full> {
        let mut records = self.empty_nodes(self.state.keys.len());
        let NodeWorkerState { keys, cursors, .. } = &mut self.state;
        let outcome = self.store.intern_branches(keys, cursors, &mut records);
        keys.clear();
        outcome.map(|()| records)
    }

    /// The nine overlapping squares of each of some branches of branches, in reading order.
    #[inline(never)]
    pub fn nine_squares<const TREES: usize>(
        &mut self,
        branches: &[[Id; TREES]],
    ) -> Result<Vec<Id>, Full> {
        let store = self.store;
        for &branch in branches.as_flattened() {
            store.quarters(branch).into_iter().for_each(|quarter| store.prefetch_branch(quarter));
        }
        for &branch in branches {
            let [nw, ne, sw, se] = quarters_of(store, branch);
            let [_, nw_ne, nw_sw, nw_se] = quarters_of(store, nw);
            let [ne_nw, _, ne_sw, ne_se] = quarters_of(store, ne);
            let [sw_nw, sw_ne, _, sw_se] = quarters_of(store, sw);
            let [se_nw, se_ne, se_sw, _] = quarters_of(store, se);
            let north = [nw_ne, ne_nw, nw_se, ne_sw];
            let west = [nw_sw, nw_se, sw_nw, sw_ne];
            let middle = [nw_se, ne_sw, sw_ne, se_nw];
            let east = [ne_sw, ne_se, se_nw, se_ne];
            let south = [sw_ne, se_nw, sw_se, se_sw];
            for square in [north, west, middle, east, south] {
                self.add_keys(square);
            }
        }
        let overlaps = self.intern_keys()?;
        let mut nines = self.state.lists.take();
        let fives = overlaps.as_chunks::<TREES>().0.as_chunks::<5>().0;
        for (&branch, &[north, west, middle, east, south]) in branches.iter().zip(fives) {
            let [nw, ne, sw, se] = quarters_of(store, branch);
            nines.extend([nw, north, ne, west, middle, east, sw, south, se].as_flattened());
        }
        self.state.lists.give_back(overlaps);
        Ok(nines)
    }
}
