//! Makes room in a store: by growing it within a budget, or by freeing the nodes that no root needs.

use super::store::{Id, Memo, Store};
use super::table::{Marks, Table};
use crate::util::time::Instant;
use crate::util::{format, memory};
use crate::{Error, Result};

impl Store {
    /// Grows each full table, as far as a budget of bytes allows. Returns whether all now have room.
    pub fn grow_within(&mut self, budget: u64) -> bool {
        let mut spare = budget.saturating_sub(self.bytes()) as usize;
        for table in [&mut self.leaves, &mut self.branches] {
            if !table.is_full() {
                continue;
            }
            let more = (table.next_capacity() - table.capacity()).min(spare / table.record_bytes());
            // Growing rebuilds the index, which a small gain is not worth.
            if more < table.capacity() / 8 {
                return false;
            }
            spare -= more * table.record_bytes();
            table.grow_to(table.capacity() + more);
        }
        true
    }
}

/// A mark-and-sweep garbage collection that is under way. It may be dropped at any point, and must be if a node is added.
pub struct Collection {
    roots: Vec<Id>,
    /// Whether the futures of the nodes that are kept are kept too.
    keeps_futures: bool,
    /// Of the leaves and of the branches.
    marks: [Marks; 2],
    /// Marked branches whose quarters may not be.
    stack: Vec<Id>,
    /// The groups of branches whose memos have been checked.
    swept: usize,
}

impl Collection {
    pub fn new(store: &Store, roots: Vec<Id>) -> Self {
        Self::starting(store, roots, true)
    }

    fn starting(store: &Store, roots: Vec<Id>, keeps_futures: bool) -> Self {
        let marks = store.tables().map(Table::no_marks);
        let mut collection =
            Self { roots: Vec::new(), keeps_futures, marks, stack: Vec::new(), swept: 0 };
        roots.iter().for_each(|&root| collection.mark(root));
        Self { roots, ..collection }
    }

    fn is_marked(&self, node: Id) -> bool {
        self.marks[usize::from(!node.is_leaf())].has(node.number())
    }

    fn mark(&mut self, node: Id) {
        if self.marks[usize::from(!node.is_leaf())].insert(node.number()) && !node.is_leaf() {
            self.stack.push(node);
        }
    }

    /// Works until the deadline, and returns itself if it has not finished.
    pub fn work(mut self, store: &mut Store, deadline: Instant) -> Result<Option<Self>> {
        loop {
            if !self.stack.is_empty() {
                self.mark_some(store);
            } else if self.swept == 0 && self.keeps_futures && self.keeps_over_half(store) {
                // Keeping the futures would free too little, so start again without them.
                self = Self::starting(store, self.roots, false);
            } else if self.swept < store.branches.groups() {
                self.sweep_some(store);
            } else {
                return self.finish(store).map(|()| None);
            }
            if Instant::now() > deadline {
                return Ok(Some(self));
            }
        }
    }

    fn mark_some(&mut self, store: &Store) {
        for _ in 0..4096 {
            let Some(branch) = self.stack.pop() else { return };
            store.quarters(branch).into_iter().for_each(|quarter| self.mark(quarter));
            if self.keeps_futures
                && let Memo::Known(future) = store.memo(branch)
            {
                self.mark(future);
            }
        }
    }

    fn keeps_over_half(&self, store: &Store) -> bool {
        let mut tables = self.marks.iter().zip(store.tables());
        tables.any(|(marks, table)| 2 * marks.count() > table.capacity())
    }

    /// Forgets futures that are not kept, and keeps each step record that links two kept nodes.
    fn sweep_some(&mut self, store: &Store) {
        let groups = self.swept..store.branches.groups().min(self.swept + 64);
        self.swept = groups.end;
        for record in groups.flat_map(|group| store.branches.numbers_in(group)).map(Id::of_branch) {
            let Memo::Known(future) = store.memo(record) else { continue };
            if !self.is_marked(future) {
                store.set_memo(record, Memo::Unknown);
            } else if store.stepped_by(record).is_some_and(|branch| self.is_marked(branch)) {
                self.marks[1].insert(record.number());
            }
        }
    }

    /// A table that is still nearly full grows whatever the budget, since all of it is needed.
    fn finish(self, store: &mut Store) -> Result<()> {
        let mut outcome = Ok(());
        for (marks, table) in self.marks.into_iter().zip([&mut store.leaves, &mut store.branches]) {
            let wanted = marks.count() * 3 / 2;
            table.retain(marks);
            if wanted > table.capacity() {
                outcome = outcome.and_then(|()| grow_if_free(table, wanted + wanted / 4));
            }
        }
        outcome
    }
}

fn grow_if_free(table: &mut Table, capacity: usize) -> Result<()> {
    let more = (capacity - table.capacity()) * table.record_bytes();
    let is_free = memory::has_room_for(more as u64);
    if capacity > table.next_capacity() || !is_free || !table.can_map(capacity) {
        return Err(Error::Limit(format!(
            "the pattern has outgrown the memory: it takes {} and needs more",
            format::bytes((table.capacity() * table.record_bytes()) as u64)
        )));
    }
    table.grow_to(capacity);
    Ok(())
}
