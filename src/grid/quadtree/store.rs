//! The nodes of quadtrees, each stored once, with what is known of their futures.
//!
//! A branch's *future* is HashLife's result for it: the node that its middle becomes after a step.
//! Its [`Memo`] holds that once it is known.
//!
//! Leaves and branches each have an [`InternTable`]. A leaf's record is its layers. A branch's is:
//!
//! | word | low half | high half |
//! |---|---|---|
//! | 0 | north-west quarter | north-east quarter |
//! | 1 | south-west quarter | south-east quarter |
//! | 2 | memo | population, or 0 if it has not been counted |
//!
//! That memo is for one kind of step only. For any other kind, the memo is in a *step record*. It has
//! the form of a branch, whose quarters are the branch that is stepped, two numbers that say how, and
//! [`STEP_RECORD`].

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::atomics::AtomicU64;
use super::table::{Cursor, InternTable};
use crate::util::time::Instant;

pub const LEAF_LEVEL: u32 = 5;
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;
/// The most layers that a cell has.
pub const MAX_LAYERS: usize = 9;

const LAYER_WORDS: usize = LEAF_SIDE / 2;
const BRANCH_KEY_WORDS: usize = 2;
const BRANCH_WORDS: usize = 3;

/// One layer of a leaf: 32 rows of 32 bits, two to a word. The leftmost cell is the lowest bit.
pub type LeafLayer = [u64; LAYER_WORDS];

/// Identifies a node within its store. Two nodes of one level have the same cells exactly when they
/// have the same id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

impl Id {
    /// The dead square of any level. It names record 0 of both tables, which is all zeros. So it reads
    /// as a dead leaf, and as a branch with empty quarters.
    pub const EMPTY: Self = Self(0);
    /// The bit that is set in a leaf's id.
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

/// How memos are stored. A new record is zeros, and so its memo is unknown.
impl Memo {
    const UNKNOWN_CODE: u32 = 0;
    const PENDING_CODE: u32 = 1;
    /// A known future is stored as its id plus this.
    const FIRST_KNOWN_CODE: u32 = 2;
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
    /// The layers of every leaf.
    layers: usize,
    pub(super) leaves: InternTable,
    /// Branches and step records.
    pub(super) branches: InternTable,
}

/// What a step record has in place of its last quarter. No node has this id.
const STEP_RECORD: Id = Id(u32::MAX);

/// The key of a branch whose quarters are all empty. It is never stored: the branch is [`Id::EMPTY`].
const EMPTY_KEY: [u64; BRANCH_KEY_WORDS] = [0, 0];

#[inline(always)]
fn key_of([nw, ne, sw, se]: [Id; 4]) -> [u64; BRANCH_KEY_WORDS] {
    [u64::from(nw.0) | u64::from(ne.0) << 32, u64::from(sw.0) | u64::from(se.0) << 32]
}

/// The quarter that is diagonally across from another.
#[inline(always)]
pub(super) fn opposite(quarter: usize) -> usize {
    3 - quarter
}

/// Reading.
impl Store {
    pub fn new(layers: usize) -> Self {
        let leaf_words = layers * LAYER_WORDS;
        Self {
            layers,
            leaves: InternTable::new(leaf_words, leaf_words),
            branches: InternTable::new(BRANCH_KEY_WORDS, BRANCH_WORDS),
        }
    }

    pub fn layers(&self) -> usize {
        self.layers
    }

    /// The most memory that it takes before it has to grow.
    pub fn bytes(&self) -> u64 {
        self.leaves.bytes() as u64 + self.branches.bytes() as u64
    }

    /// The number of leaves that it holds, with any that no tree needs.
    pub fn leaf_count(&self) -> usize {
        self.leaves.count()
    }

    /// A branch's north-west, north-east, south-west and south-east quarters.
    #[inline(always)]
    pub fn quarters(&self, branch: Id) -> [Id; 4] {
        let record = self.branches.record(branch.0);
        let north = record[0].load(Relaxed);
        let south = record[1].load(Relaxed);
        [Id(north as u32), Id((north >> 32) as u32), Id(south as u32), Id((south >> 32) as u32)]
    }

    /// Of each of four branches that make a square, the quarter that touches the square's centre.
    #[inline(always)]
    pub fn inner_quarters(&self, branches: [Id; 4]) -> [Id; 4] {
        std::array::from_fn(|quarter| self.quarters(branches[quarter])[opposite(quarter)])
    }

    #[inline(always)]
    pub fn leaf_layer(&self, leaf: Id, layer: usize) -> LeafLayer {
        let words = &self.leaves.record(leaf.number())[layer * LAYER_WORDS..][..LAYER_WORDS];
        std::array::from_fn(|index| words[index].load(Relaxed))
    }

    /// A leaf's layers, followed by dead ones.
    pub fn leaf(&self, leaf: Id) -> [LeafLayer; MAX_LAYERS] {
        let mut layers = [LeafLayer::default(); MAX_LAYERS];
        for (layer, words) in layers[..self.layers].iter_mut().enumerate() {
            *words = self.leaf_layer(leaf, layer);
        }
        layers
    }

    /// The branch that a record is a step record of, if it is one.
    pub(super) fn stepped_by(&self, record: Id) -> Option<Id> {
        let [branch, _, _, last] = self.quarters(record);
        (last == STEP_RECORD).then_some(branch)
    }
}

/// Memos and populations, which any thread may change.
impl Store {
    #[inline(always)]
    fn memo_and_population(&self, branch: Id) -> &AtomicU64 {
        &self.branches.record(branch.0)[BRANCH_KEY_WORDS]
    }

    /// A memo is read with acquire ordering and written with release ordering, so a thread that finds
    /// a future also sees that node's record.
    #[inline(always)]
    pub fn memo(&self, record: Id) -> Memo {
        match self.memo_and_population(record).load(Acquire) as u32 {
            Memo::UNKNOWN_CODE => Memo::Unknown,
            Memo::PENDING_CODE => Memo::Pending,
            code => Memo::Known(Id(code - Memo::FIRST_KNOWN_CODE)),
        }
    }

    /// Replaces a memo. The population that shares its word is forgotten, so that one store will do.
    #[inline(always)]
    pub fn set_memo(&self, record: Id, memo: Memo) {
        let code = match memo {
            Memo::Unknown => Memo::UNKNOWN_CODE,
            Memo::Pending => Memo::PENDING_CODE,
            Memo::Known(Id(future)) => future + Memo::FIRST_KNOWN_CODE,
        };
        self.memo_and_population(record).store(code.into(), Release);
    }

    /// The population that was last stored for a branch, or 0.
    pub(super) fn stored_population(&self, branch: Id) -> u32 {
        (self.memo_and_population(branch).load(Relaxed) >> 32) as u32
    }

    pub(super) fn store_population(&self, branch: Id, population: u32) {
        self.memo_and_population(branch).fetch_or(u64::from(population) << 32, Relaxed);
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
            EMPTY_KEY => Id::EMPTY,
            key => Id(self.branches.insert(&key)),
        }
    }
}

/// Adding from many threads, once [`Store::rebuild_indexes`] has finished.
impl Store {
    /// Works until the indexes are whole or the deadline has passed, and returns whether they are whole.
    pub fn rebuild_indexes(&mut self, deadline: Instant) -> bool {
        self.leaves.rebuild_index(Some(deadline)) && self.branches.rebuild_index(Some(deadline))
    }

    #[inline(always)]
    pub fn intern_leaf(&self, layers: &[LeafLayer], cursors: &mut Cursors) -> Result<Id, Full> {
        let key = layers.as_flattened();
        if key.iter().fold(0, |any, word| any | word) == 0 {
            return Ok(Id::EMPTY);
        }
        let hash = self.leaves.hash(key);
        let number = self.leaves.intern(key, hash, &mut cursors.leaves).ok_or(Full)?;
        Ok(Id(number | Id::LEAF))
    }

    /// Interns several branches. All are hashed first, so that their cache misses overlap.
    #[inline(always)]
    pub fn intern_branches<const N: usize>(
        &self,
        all_quarters: [[Id; 4]; N],
        cursors: &mut Cursors,
    ) -> Result<[Id; N], Full> {
        let mut hashes = [0; N];
        for (hash, quarters) in hashes.iter_mut().zip(all_quarters) {
            *hash = self.branches.hash(&key_of(quarters));
            if N > 1 {
                self.branches.prefetch(*hash);
            }
        }

        let mut branches = [Id::EMPTY; N];
        for index in 0..N {
            let key = key_of(all_quarters[index]);
            if key != EMPTY_KEY {
                let number = self.branches.intern(&key, hashes[index], &mut cursors.branches);
                branches[index] = Id(number.ok_or(Full)?);
            }
        }
        Ok(branches)
    }

    /// The record whose memo is a branch's future in 2^`exponent` generations from a background.
    pub fn step_record(
        &self,
        branch: Id,
        exponent: u32,
        background: u8,
        cursors: &mut Cursors,
    ) -> Result<Id, Full> {
        let key = [branch, Id(exponent), Id(background.into()), STEP_RECORD];
        self.intern_branches([key], cursors).map(|[record]| record)
    }

    /// Takes back the records that a thread has not used.
    pub fn release(&mut self, cursors: Cursors) {
        self.leaves.release(cursors.leaves);
        self.branches.release(cursors.branches);
    }
}
