//! The nodes of quadtrees, each stored once, with what is known of their futures.
//!
//! A branch's *future* is HashLife's result for it: the node that its middle becomes after a step.
//! Its [`Memo`] holds that once it is known.
//!
//! A branch is three words: its northern quarters, its southern ones, and its memo beside its
//! population. A *step record* has the same form, and holds a memo for a further kind of step.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::table::{Cursor, Table};
use crate::util::time::Instant;

pub const LEAF_LEVEL: u32 = 5;
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;
/// The most layers that a cell has.
pub const MAX_LAYERS: usize = 9;

/// One plane of a leaf: 32 rows of 32 bits, two to a word. The leftmost cell is the lowest bit.
pub type LeafLayer = [u64; LEAF_SIDE / 2];

/// Identifies a node within its store. Two nodes have the same cells only if they have the same id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

impl Id {
    /// The dead square of any level.
    pub const EMPTY: Self = Self(0);
    const LEAF: u32 = 1 << 31;

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    pub(super) fn is_leaf(self) -> bool {
        self.0 & Self::LEAF != 0
    }

    /// Its record in the table of leaves or of branches.
    #[inline(always)]
    pub(super) fn number(self) -> u32 {
        self.0 & !Self::LEAF
    }

    pub(super) fn of_branch(number: u32) -> Self {
        Self(number)
    }

    /// A number that no other node of the store has.
    pub fn to_bits(self) -> u32 {
        self.0
    }
}

/// What is known of a branch's future.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memo {
    Unknown,
    /// A thread is working it out.
    Pending,
    Known(Id),
}

/// A table has no room for another record.
#[derive(Clone, Copy, Debug)]
pub struct Full;

/// The free records that one thread may use, until [`Store::release`].
#[derive(Default)]
pub struct Cursors {
    leaves: Cursor,
    branches: Cursor,
}

pub struct Store {
    layers: usize,
    pub(super) leaves: Table,
    pub(super) branches: Table,
}

/// In place of a step record's last quarter. No node has this id.
const STEP_RECORD: Id = Id(u32::MAX);

#[inline(always)]
fn key_of([nw, ne, sw, se]: [Id; 4]) -> [u64; 2] {
    [u64::from(nw.0) | u64::from(ne.0) << 32, u64::from(sw.0) | u64::from(se.0) << 32]
}

/// Reading.
impl Store {
    pub fn new(layers: usize) -> Self {
        let leaf_words = layers * LEAF_SIDE / 2;
        Self { layers, leaves: Table::new(leaf_words, leaf_words), branches: Table::new(2, 3) }
    }

    pub fn layers(&self) -> usize {
        self.layers
    }

    /// The most memory that it takes before it has to grow.
    pub fn bytes(&self) -> u64 {
        self.tables().map(|table| (table.capacity() * table.record_bytes()) as u64).iter().sum()
    }

    /// The leaves that it holds, with any that no tree needs.
    pub fn leaf_count(&self) -> usize {
        self.leaves.count()
    }

    pub(super) fn tables(&self) -> [&Table; 2] {
        [&self.leaves, &self.branches]
    }

    /// A branch's north-west, north-east, south-west and south-east quarters.
    #[inline(always)]
    pub fn quarters(&self, branch: Id) -> [Id; 4] {
        let record = self.branches.record(branch.0);
        let [north, south] = [record[0].load(Relaxed), record[1].load(Relaxed)];
        [Id(north as u32), Id((north >> 32) as u32), Id(south as u32), Id((south >> 32) as u32)]
    }

    /// Of each of four branches that make a square, the quarter that touches the square's centre.
    #[inline(always)]
    pub fn inner_quarters(&self, branches: [Id; 4]) -> [Id; 4] {
        std::array::from_fn(|quarter| self.quarters(branches[quarter])[3 - quarter])
    }

    #[inline(always)]
    pub fn leaf_layer(&self, leaf: Id, plane: usize) -> LeafLayer {
        let words = &self.leaves.record(leaf.number())[plane * LEAF_SIDE / 2..][..LEAF_SIDE / 2];
        std::array::from_fn(|index| words[index].load(Relaxed))
    }

    #[inline(always)]
    fn last_word(&self, branch: Id) -> &AtomicU64 {
        &self.branches.record(branch.0)[2]
    }

    #[inline(always)]
    pub fn memo(&self, record: Id) -> Memo {
        match self.last_word(record).load(Acquire) as u32 {
            0 => Memo::Unknown,
            1 => Memo::Pending,
            known => Memo::Known(Id(known - 2)),
        }
    }

    /// It also forgets the branch's population.
    #[inline(always)]
    pub fn set_memo(&self, record: Id, memo: Memo) {
        let code = match memo {
            Memo::Unknown => 0,
            Memo::Pending => 1,
            Memo::Known(Id(known)) => known + 2,
        };
        self.last_word(record).store(code.into(), Release);
    }

    /// The population that was last stored for a branch, or 0.
    pub(super) fn stored_population(&self, branch: Id) -> u32 {
        (self.last_word(branch).load(Relaxed) >> 32) as u32
    }

    pub(super) fn store_population(&self, branch: Id, population: u32) {
        self.last_word(branch).fetch_or(u64::from(population) << 32, Relaxed);
    }

    /// The branch that a record is a step record of, if it is one.
    pub(super) fn stepped_by(&self, record: Id) -> Option<Id> {
        let [branch, _, _, last] = self.quarters(record);
        (last == STEP_RECORD).then_some(branch)
    }
}

/// Adding from one thread. The tables grow as they need to.
impl Store {
    pub fn add_leaf(&mut self, layers: &[LeafLayer]) -> Id {
        let key = layers.as_flattened();
        if key.iter().all(|&word| word == 0) {
            return Id::EMPTY;
        }
        Id(self.leaves.insert(key) | Id::LEAF)
    }

    pub fn add_branch(&mut self, quarters: [Id; 4]) -> Id {
        match key_of(quarters) {
            [0, 0] => Id::EMPTY,
            key => Id(self.branches.insert(&key)),
        }
    }
}

/// Adding from many threads, once [`Store::rebuild_indexes`] has finished.
impl Store {
    /// Works until the indexes are whole or the deadline has passed, and returns whether they are.
    pub fn rebuild_indexes(&mut self, deadline: Instant) -> bool {
        self.leaves.rebuild_index(Some(deadline)) && self.branches.rebuild_index(Some(deadline))
    }

    #[inline(always)]
    pub fn intern_leaf(&self, layers: &[LeafLayer], cursors: &mut Cursors) -> Result<Id, Full> {
        let key = layers.as_flattened();
        if key.iter().fold(0, |any, word| any | word) == 0 {
            return Ok(Id::EMPTY);
        }
        let number =
            self.leaves.intern(key, self.leaves.hash(key), &mut cursors.leaves).ok_or(Full)?;
        Ok(Id(number | Id::LEAF))
    }

    /// Several branches at once, so that their cache misses overlap.
    #[inline(always)]
    pub fn intern_branches<const N: usize>(
        &self,
        all_quarters: [[Id; 4]; N],
        cursors: &mut Cursors,
    ) -> Result<[Id; N], Full> {
        let (mut hashes, mut branches) = ([0; N], [Id::EMPTY; N]);
        for (own, quarters) in hashes.iter_mut().zip(all_quarters) {
            *own = self.branches.hash(&key_of(quarters));
            if N > 1 {
                self.branches.prefetch(*own);
            }
        }

        for index in 0..N {
            let key = key_of(all_quarters[index]);
            if key != [0, 0] {
                let number = self.branches.intern(&key, hashes[index], &mut cursors.branches);
                branches[index] = Id(number.ok_or(Full)?);
            }
        }
        Ok(branches)
    }

    /// The record whose memo is a branch's future under one kind of step.
    pub fn step_record(
        &self,
        branch: Id,
        [first, second]: [u32; 2],
        cursors: &mut Cursors,
    ) -> Result<Id, Full> {
        let key = [branch, Id(first), Id(second), STEP_RECORD];
        self.intern_branches([key], cursors).map(|[record]| record)
    }

    pub fn release(&mut self, cursors: Cursors) {
        self.leaves.release(cursors.leaves);
        self.branches.release(cursors.branches);
    }
}
