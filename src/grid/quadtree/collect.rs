//! Makes room in a store: by growing it within a budget, or by freeing the nodes that no root needs.
//!
//! A collection has three phases, and can stop for a deadline anywhere in the first two.
//!
//! 1. *Mark* every node that can be reached from the roots, through quarters and through futures. If
//!    that would keep too much, mark again through quarters alone.
//! 2. *Sweep* the branches: forget each future that is not marked, and mark each step record that is
//!    still of use.
//! 3. Free all unmarked records at once.

use super::store::{Id, Memo, Store};
use super::table::{InternTable, RecordMarks, RecordSize};
use crate::util::time::Instant;
use crate::util::{format, memory};
use crate::{Error, Result};

/// A table does not grow by less than its capacity over this. Growing rebuilds the index, which a
/// small gain is not worth.
const CAPACITY_OVER_LEAST_GROWTH: usize = 8;
/// The branches that are marked, and the groups of them that are swept, between two checks of the
/// deadline. A group is 64 records, so these are the same amount of work.
const MARKS_BETWEEN_CHECKS: usize = 4096;
const GROUPS_BETWEEN_CHECKS: usize = 64;

impl Store {
    /// Grows each full table, as far as a budget of bytes allows. Returns whether all now have room.
    pub fn grow_within(&mut self, budget: u64) -> bool {
        let mut spare_bytes = budget.saturating_sub(self.bytes()) as usize;
        grow_if_full(&mut self.leaves, &mut spare_bytes)
            && grow_if_full(&mut self.branches, &mut spare_bytes)
    }
}

/// Returns whether a table has room, once it has grown by as much of `spare_bytes` as it needs to.
fn grow_if_full(table: &mut InternTable<impl RecordSize>, spare_bytes: &mut usize) -> bool {
    if !table.is_full() {
        return true;
    }
    let wanted = table.next_capacity() - table.capacity();
    let growth = wanted.min(*spare_bytes / table.record_bytes());
    if growth < table.capacity() / CAPACITY_OVER_LEAST_GROWTH {
        return false;
    }
    *spare_bytes -= growth * table.record_bytes();
    table.grow_to(table.capacity() + growth);
    true
}

/// A garbage collection that is under way. It may be dropped at any point, and it must be dropped if a
/// node is added to the store.
pub struct Collection {
    roots: Vec<Id>,
    /// Whether the futures of the nodes that are kept are kept too.
    keeps_futures: bool,
    leaf_marks: RecordMarks,
    branch_marks: RecordMarks,
    /// The marked branches whose quarters and futures have yet to be marked.
    to_visit: Vec<Id>,
    /// How many groups of branches have been swept, from the first.
    swept_groups: usize,
}

impl Collection {
    /// Begins a collection that keeps these roots and all that they need.
    pub fn new(store: &Store, roots: Vec<Id>) -> Self {
        let mut collection = Self {
            roots,
            keeps_futures: true,
            leaf_marks: store.leaves.no_marks(),
            branch_marks: store.branches.no_marks(),
            to_visit: Vec::new(),
            swept_groups: 0,
        };
        collection.mark_roots();
        collection
    }

    /// Works until the deadline, and returns itself if it has not finished.
    pub fn work(mut self, store: &mut Store, deadline: Instant) -> Result<Option<Self>> {
        loop {
            if !self.to_visit.is_empty() {
                self.mark_some(store);
            } else if self.swept_groups == 0 && self.keeps_futures && self.keeps_over_half(store) {
                self.restart_without_futures(store);
            } else if self.swept_groups < store.branches.groups() {
                self.sweep_some(store);
            } else {
                self.finish(store)?;
                return Ok(None);
            }
            if Instant::now() > deadline {
                return Ok(Some(self));
            }
        }
    }

    fn mark_roots(&mut self) {
        for index in 0..self.roots.len() {
            self.mark(self.roots[index]);
        }
    }

    fn is_marked(&self, node: Id) -> bool {
        let marks = if node.is_leaf() { &self.leaf_marks } else { &self.branch_marks };
        marks.has(node.number())
    }

    fn mark(&mut self, node: Id) {
        if node.is_leaf() {
            self.leaf_marks.insert(node.number());
            return;
        }
        let is_new = self.branch_marks.insert(node.number());
        if is_new {
            self.to_visit.push(node);
        }
    }

    fn mark_some(&mut self, store: &Store) {
        for _ in 0..MARKS_BETWEEN_CHECKS {
            let Some(branch) = self.to_visit.pop() else { return };
            for quarter in store.quarters(branch) {
                self.mark(quarter);
            }
            if self.keeps_futures
                && let Memo::Known([future]) = store.memo(branch)
            {
                self.mark(future);
            }
        }
    }

    /// Whether more than half of either table is marked, so that the collection would free too little.
    fn keeps_over_half(&self, store: &Store) -> bool {
        2 * self.leaf_marks.count() > store.leaves.capacity()
            || 2 * self.branch_marks.count() > store.branches.capacity()
    }

    fn restart_without_futures(&mut self, store: &Store) {
        self.keeps_futures = false;
        self.leaf_marks = store.leaves.no_marks();
        self.branch_marks = store.branches.no_marks();
        self.mark_roots();
    }

    /// Forgets futures that are not kept, and keeps each step record whose nodes are all kept.
    fn sweep_some(&mut self, store: &Store) {
        let end = store.branches.groups().min(self.swept_groups + GROUPS_BETWEEN_CHECKS);
        let groups = self.swept_groups..end;
        self.swept_groups = end;
        for record in groups.flat_map(|group| store.branches.numbers_in(group)).map(Id::of_branch) {
            let Some(nodes) = store.stepped_by(record) else {
                if matches!(store.memo(record), Memo::Known([future]) if !self.is_marked(future)) {
                    store.set_memo::<1>(record, Memo::Unknown);
                }
                continue;
            };
            if let Memo::Known::<2>(futures) = store.memo(record)
                && nodes.into_iter().chain(futures).all(|node| self.is_marked(node))
            {
                self.branch_marks.insert(record.number());
            }
        }
    }

    /// Frees the unmarked records. Both tables are freed before either grows, since that may fail.
    fn finish(self, store: &mut Store) -> Result<()> {
        let kept_leaves = self.leaf_marks.count();
        let kept_branches = self.branch_marks.count();
        store.leaves.retain(self.leaf_marks);
        store.branches.retain(self.branch_marks);
        grow_if_crowded(&mut store.leaves, kept_leaves)?;
        grow_if_crowded(&mut store.branches, kept_branches)
    }
}

/// Grows a table that is still more than two thirds full after a collection has `kept` some records.
/// The budget is ignored, since all of them are needed, but the memory must be there.
fn grow_if_crowded(table: &mut InternTable<impl RecordSize>, kept: usize) -> Result<()> {
    let least_capacity = kept * 3 / 2;
    if least_capacity <= table.capacity() {
        return Ok(());
    }
    // A quarter is added, so that the next collection need not grow it again.
    let capacity = least_capacity + least_capacity / 4;
    let added_bytes = (capacity - table.capacity()) * table.record_bytes();
    let can_grow = capacity <= table.next_capacity()
        && memory::has_room_for(added_bytes as u64)
        && table.can_map(capacity);
    if !can_grow {
        return Err(Error::Limit(format!(
            "the pattern has outgrown the memory: it takes {} and needs more",
            format::bytes(table.bytes() as u64)
        )));
    }
    table.grow_to(capacity);
    Ok(())
}
