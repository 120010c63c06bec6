//! Works out the [`Lanes`] of nodes, and remembers them. Many threads can use it at once.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::lanes::{Headings, LANES_WORDS, Lanes, MAX_LANE_LEVEL, StoredLanes};
use super::worker::{BATCH, NodeWorker, Stopped, patch_of};
use crate::engine::plane::leaf_stepper::LeafStepper;
use crate::grid::quadtree::{Cursor, Full, Id, InternTable, KeysOf, LEAF_LEVEL, Store};

/// What a node has in place of a record's number until its lanes are known.
const UNKNOWN: u32 = 0;
/// What it has if its lanes are [`Lanes::MIXED`].
const MIXED: u32 = u32::MAX;

pub struct LaneTable {
    /// For each branch, by its bits, the number of its lanes in `different`. It is read with acquire
    /// ordering and written with release ordering, so a thread that finds a number also sees its record.
    numbers: Vec<AtomicU32>,
    /// Each different [`Lanes`], once. They are far fewer than the nodes.
    different: InternTable,
}

/// Between steps, from one thread.
impl LaneTable {
    pub fn new() -> Self {
        Self { numbers: Vec::new(), different: InternTable::new(KeysOf(LANES_WORDS)) }
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(&self.numbers[..]) + self.different.bytes()) as u64
    }

    /// Readies it for all the nodes that a store has room for.
    pub fn make_room(&mut self, store: &Store) {
        self.numbers.resize_with(store.branch_capacity(), AtomicU32::default);
        if self.different.is_full() {
            self.different.grow_to(self.different.next_capacity());
            self.different.rebuild_index(None);
        }
    }

    /// Must be called after each collection, since a record that it has freed will be another node.
    pub fn forget_freed_nodes(&mut self, store: &Store) {
        for (bits, number) in (0..).zip(&mut self.numbers) {
            if !store.has_branch(bits) {
                *number.get_mut() = UNKNOWN;
            }
        }
    }

    pub fn release(&mut self, cursor: &mut Cursor) {
        self.different.release(cursor);
    }
}

impl LaneTable {
    #[inline(always)]
    fn number_of(&self, node: Id) -> u32 {
        self.numbers[node.to_bits() as usize].load(Acquire)
    }

    /// The lanes of a node, which must have been [found](Self::find).
    #[inline(always)]
    fn lanes_of(&self, node: Id) -> StoredLanes<'_> {
        match self.number_of(node) {
            _ if node.is_empty() => StoredLanes::CLEAR,
            MIXED => StoredLanes::MIXED,
            number => StoredLanes::in_record(self.different.record(number)),
        }
    }

    /// Whether one node's cells all head forwards, another's all head backwards, and they never meet.
    /// Both nodes must have been [found](Self::find).
    #[inline(always)]
    pub fn pass_by(&self, forward: Id, backward: Id) -> bool {
        if self.number_of(forward) == MIXED || self.number_of(backward) == MIXED {
            return false;
        }
        self.lanes_of(forward).passes_by(self.lanes_of(backward))
    }

    fn remember(&self, worker: &mut NodeWorker<'_>, node: Id, lanes: &Lanes) -> Result<(), Full> {
        let number = if lanes.headings == Headings::NONE {
            MIXED
        } else {
            let key = lanes.to_words();
            let cursor = &mut worker.state.lane_cursor;
            self.different.intern(&key, self.different.hash(&key), cursor).ok_or(Full)?
        };
        self.numbers[node.to_bits() as usize].store(number, Release);
        worker.state.results += 1;
        Ok(())
    }

    /// Makes sure that it knows the lanes of some branches of one level.
    pub fn find(
        &self,
        worker: &mut NodeWorker<'_>,
        stepper: &LeafStepper,
        nodes: &[Id],
        level: u32,
    ) -> Result<(), Stopped> {
        let mut unknown = worker.state.lists.take();
        unknown.extend(
            nodes.iter().filter(|&&node| !node.is_empty() && self.number_of(node) == UNKNOWN),
        );
        unknown.sort_unstable();
        unknown.dedup();
        let outcome = unknown
            .chunks(BATCH)
            .try_for_each(|batch| self.work_out(worker, stepper, batch, level));
        worker.state.lists.give_back(unknown);
        worker.keep_if_stopped(outcome, nodes)
    }

    fn work_out(
        &self,
        worker: &mut NodeWorker<'_>,
        stepper: &LeafStepper,
        batch: &[Id],
        level: u32,
    ) -> Result<(), Stopped> {
        worker.check_the_deadline()?;
        let store = worker.store;
        if level > MAX_LANE_LEVEL {
            return Ok(batch
                .iter()
                .try_for_each(|&node| self.remember(worker, node, &Lanes::MIXED))?);
        }
        if level == LEAF_LEVEL + 1 {
            for &node in batch {
                let patch = patch_of(store, store.quarters(node), 0);
                self.remember(worker, node, &Lanes::of_patch(stepper, &patch))?;
            }
            return Ok(());
        }

        // A node with a mixed quarter is mixed, whatever its other squares are.
        let mut hopeful = worker.state.lists.take();
        for &node in batch {
            let is_mixed = |quarter: Id| self.number_of(quarter) == MIXED;
            if store.quarters(node).into_iter().any(is_mixed) {
                self.remember(worker, node, &Lanes::MIXED)?;
            } else {
                hopeful.push(node);
            }
        }
        let nines = worker.nine_squares::<1>(hopeful.as_chunks().0)?;
        self.find(worker, stepper, &nines, level - 1)?;
        let outcome = hopeful.iter().zip(nines.as_chunks::<9>().0).try_for_each(|(&node, nine)| {
            let squares = nine.map(|square| self.lanes_of(square));
            Ok(self.remember(worker, node, &Lanes::of_nine(&squares, 1 << (level - 2)))?)
        });
        let outcome = worker.keep_if_stopped(outcome, &nines);
        worker.state.lists.give_back(hopeful);
        worker.state.lists.give_back(nines);
        outcome
    }
}
