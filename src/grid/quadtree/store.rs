//! The nodes of quadtrees, each stored once, with what is known of their futures.
//!
//! A branch's *future* is HashLife's result for it: the node that its middle becomes after a step.
//! Its [`Memo`] holds that once it is known.
//!
//! Leaves and branches each have an [`InternTable`]. A leaf's record is its cells. A branch's is:
//!
//! | word | low half | high half |
//! |---|---|---|
//! | 0 | north-west quarter | north-east quarter |
//! | 1 | south-west quarter | south-east quarter |
//! | 2 | memo | population, or 0 if it has not been counted |
//!
//! That memo is for one kind of step only. For any other kind, the memo is in a *step record*, which
//! is among the branches. It may be for a pair of nodes that lie over one another:
//!
//! | word | low half | high half |
//! |---|---|---|
//! | 0 | the node that is stepped | the second node of a pair, or else empty |
//! | 1 | a number for the kind of step | [`STEP_RECORD`] |
//! | 2 | memo | the second future of a pair |

use std::array;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use bytemuck::{Pod, Zeroable};

use super::atomics::AtomicU64;
use super::leaf::{
    LAYER_WORDS, LEAF_LEVEL, LEAF_SIDE, LeafLayer, MAX_LAYERS, RowOfStates, SMALL_LEAF_LEVEL,
    SMALL_LEAF_SIDE, SmallLeaf, bits_of_row, states_of_row,
};
use super::table::{Cursor, InternTable, KeysOf, RecordSize};
use crate::util::time::Instant;

const BRANCH_KEY_WORDS: usize = 2;
const SMALL_LEAF_WORDS: usize = size_of::<SmallLeaf>() / size_of::<u64>();

#[derive(Clone, Copy)]
pub(super) struct BranchRecords;

impl RecordSize for BranchRecords {
    #[inline(always)]
    fn key_words(self) -> usize {
        BRANCH_KEY_WORDS
    }

    #[inline(always)]
    fn record_words(self) -> usize {
        BRANCH_KEY_WORDS + 1
    }
}

/// Identifies a node within its store. Two nodes of one level have the same cells exactly when they
/// have the same id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Id(u32);

impl Id {
    /// The dead square of any level. It names record 0 of both tables, which is all zeros. So it reads
    /// as a dead leaf, and as a branch with empty quarters.
    pub const EMPTY: Self = Self(0);
    /// The bit that is set in the id of a record in the table of leaves.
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

    /// A number that no other node of the store has. A branch's is less than
    /// [`Store::branch_capacity`].
    pub fn to_bits(self) -> u32 {
        self.0
    }
}

/// What a branch or a step record is found by: the first two words of its record.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct BranchKey(pub [Id; 4]);

/// What a step record has in place of its last quarter. No node has this id.
const STEP_RECORD: Id = Id(u32::MAX);

impl BranchKey {
    /// The key of the step record for one node or a pair, and a kind of step.
    #[inline(always)]
    pub fn of_step<const TREES: usize>(nodes: [Id; TREES], kind: u32) -> Self {
        let second = nodes.get(1).copied().unwrap_or(Id::EMPTY);
        Self([nodes[0], second, Id(kind), STEP_RECORD])
    }
}

/// What is known of the future of a node, or of a pair of nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memo<const TREES: usize> {
    Unknown,
    /// A thread has begun to work it out.
    Pending,
    Known([Id; TREES]),
}

/// How memos are stored. A new record is zeros, and so its memo is unknown.
const UNKNOWN_CODE: u32 = 0;
const PENDING_CODE: u32 = 1;
/// A known future is stored as its id plus this.
const FIRST_KNOWN_CODE: u32 = 2;

/// A table has no room for another record.
#[derive(Clone, Copy, Debug)]
pub struct Full;

/// The free records that one thread may use, until [`Store::release`].
#[derive(Default)]
pub struct Cursors {
    leaves: Cursor,
    branches: Cursor,
}

/// How a store keeps the 32x32 cells of a leaf. Only HashLife sees the difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeafForm {
    /// As one record, of its layers. That suits a circuit, which steps a whole row at once.
    Whole,
    /// As three more levels of branches, over [`SmallLeaf`]s. That suits a rule table, whose cells
    /// are costly to step and repeat at a small scale. The cells must have no ages.
    Small,
}

pub struct Store {
    /// The layers of every leaf.
    layers: usize,
    form: LeafForm,
    pub(super) leaves: InternTable,
    /// Branches and step records.
    pub(super) branches: InternTable<BranchRecords>,
}

/// The quarter that is diagonally across from another.
#[inline(always)]
pub(super) fn opposite(quarter: usize) -> usize {
    3 - quarter
}

/// Reading.
impl Store {
    pub fn new(layers: usize, form: LeafForm) -> Self {
        let leaf_words = match form {
            LeafForm::Whole => layers * LAYER_WORDS,
            LeafForm::Small => SMALL_LEAF_WORDS,
        };
        Self {
            layers,
            form,
            leaves: InternTable::new(KeysOf(leaf_words)),
            branches: InternTable::new(BranchRecords),
        }
    }

    pub fn layers(&self) -> usize {
        self.layers
    }

    pub fn form(&self) -> LeafForm {
        self.form
    }

    /// The level of the nodes whose records have cells, and not quarters.
    #[inline(always)]
    pub fn lowest_level(&self) -> u32 {
        match self.form {
            LeafForm::Whole => LEAF_LEVEL,
            LeafForm::Small => SMALL_LEAF_LEVEL,
        }
    }

    /// The most memory that it takes before it has to grow.
    pub fn bytes(&self) -> u64 {
        self.leaves.bytes() as u64 + self.branches.bytes() as u64
    }

    /// A number that is no less than that of the different leaves that it holds.
    pub fn most_leaves(&self) -> usize {
        match self.form {
            LeafForm::Whole => self.leaves.count(),
            LeafForm::Small => self.branches.count(),
        }
    }

    /// The branches and step records that it has room for.
    pub fn branch_capacity(&self) -> usize {
        self.branches.capacity()
    }

    /// Whether the branch that has [these bits](Id::to_bits) is in use. A collection may have freed it.
    pub fn has_branch(&self, bits: u32) -> bool {
        self.branches.has(bits)
    }

    /// A branch's north-west, north-east, south-west and south-east quarters.
    #[inline(always)]
    pub fn quarters(&self, branch: Id) -> [Id; 4] {
        let record = self.branches.record(branch.0);
        bytemuck::cast([record[0].load(Relaxed), record[1].load(Relaxed)])
    }

    /// Of each of four branches that make a square, the quarter that touches the square's centre.
    #[inline(always)]
    pub fn inner_quarters(&self, branches: [Id; 4]) -> [Id; 4] {
        let [nw, ne, sw, se] = branches;
        [self.quarters(nw)[3], self.quarters(ne)[2], self.quarters(sw)[1], self.quarters(se)[0]]
    }

    /// Starts to fetch a branch into the cache.
    #[inline(always)]
    pub fn prefetch_branch(&self, branch: Id) {
        self.branches.prefetch_record(branch.0);
    }

    /// Starts to fetch a node of the [lowest level](Self::lowest_level) into the cache.
    #[inline(always)]
    pub fn prefetch_leaf(&self, leaf: Id) {
        self.leaves.prefetch_record(leaf.number());
    }

    #[inline(always)]
    pub fn leaf_layer(&self, leaf: Id, layer: usize) -> LeafLayer {
        if self.form == LeafForm::Small {
            return self.leaf(leaf)[layer];
        }
        let stored = &self.leaves.record(leaf.number())[layer * LAYER_WORDS..][..LAYER_WORDS];
        let mut words = LeafLayer::default();
        for index in 0..LAYER_WORDS {
            words[index] = stored[index].load(Relaxed);
        }
        words
    }

    /// A leaf's layers, followed by dead ones.
    #[inline(never)]
    pub fn leaf(&self, leaf: Id) -> [LeafLayer; MAX_LAYERS] {
        let mut layers = [LeafLayer::default(); MAX_LAYERS];
        let own_layers = layers[..self.layers].iter_mut().enumerate();
        match self.form {
            LeafForm::Whole => {
                own_layers.for_each(|(layer, words)| *words = self.leaf_layer(leaf, layer))
            }
            LeafForm::Small => {
                let mut states = [[0; LEAF_SIDE]; LEAF_SIDE];
                self.read_states(leaf, LEAF_SIDE, &mut states, 0);
                for (layer, words) in own_layers {
                    let rows: [u32; LEAF_SIDE] = array::from_fn(|y| bits_of_row(&states[y], layer));
                    *words = bytemuck::cast(rows);
                }
            }
        }
        layers
    }

    #[inline(always)]
    pub fn small_leaf(&self, leaf: Id) -> SmallLeaf {
        let record = self.leaves.record(leaf.number());
        bytemuck::cast([record[0].load(Relaxed), record[1].load(Relaxed)])
    }

    /// Copies a node that is `side` cells across into the first of some dead rows, from column `left`.
    fn read_states(&self, node: Id, side: usize, rows: &mut [RowOfStates], left: usize) {
        if node.is_empty() {
            return;
        }
        if side == SMALL_LEAF_SIDE {
            for (row, states) in rows.iter_mut().zip(self.small_leaf(node)) {
                row[left..][..side].copy_from_slice(&states);
            }
            return;
        }
        let half = side / 2;
        for (quarter, node) in self.quarters(node).into_iter().enumerate() {
            self.read_states(
                node,
                half,
                &mut rows[quarter / 2 * half..],
                left + quarter % 2 * half,
            );
        }
    }

    /// The nodes that a record is a step record of, if it is one. The second may be empty.
    pub(super) fn stepped_by(&self, record: Id) -> Option<[Id; 2]> {
        let [first, second, _, last] = self.quarters(record);
        (last == STEP_RECORD).then_some([first, second])
    }
}

/// Memos and populations, which any thread may change.
impl Store {
    #[inline(always)]
    fn memo_word(&self, record: Id) -> &AtomicU64 {
        &self.branches.record(record.0)[BRANCH_KEY_WORDS]
    }

    /// A memo is read with acquire ordering and written with release ordering, so a thread that finds
    /// a future also sees that node's record.
    #[inline(always)]
    pub fn memo<const TREES: usize>(&self, record: Id) -> Memo<TREES> {
        let [code, second]: [u32; 2] = bytemuck::cast(self.memo_word(record).load(Acquire));
        match code {
            UNKNOWN_CODE => Memo::Unknown,
            PENDING_CODE => Memo::Pending,
            _ => {
                let mut futures = [Id(second); TREES];
                futures[0] = Id(code - FIRST_KNOWN_CODE);
                Memo::Known(futures)
            }
        }
    }

    /// Replaces a memo. Any population that shares its word is forgotten, so that one store will do.
    #[inline(always)]
    pub fn set_memo<const TREES: usize>(&self, record: Id, memo: Memo<TREES>) {
        let halves = match memo {
            Memo::Unknown => [UNKNOWN_CODE, 0],
            Memo::Pending => [PENDING_CODE, 0],
            Memo::Known(futures) => {
                [futures[0].0 + FIRST_KNOWN_CODE, futures.get(1).map_or(0, |second| second.0)]
            }
        };
        self.memo_word(record).store(bytemuck::cast(halves), Release);
    }

    /// The population that was last stored for a branch, or 0.
    pub(super) fn stored_population(&self, branch: Id) -> u32 {
        (self.memo_word(branch).load(Relaxed) >> 32) as u32
    }

    pub(super) fn store_population(&self, branch: Id, population: u32) {
        self.memo_word(branch).fetch_or(u64::from(population) << 32, Relaxed);
    }
}

/// Adding from one thread. The tables grow as they need to.
impl Store {
    pub fn add_leaf(&mut self, layers: &[LeafLayer]) -> Id {
        match self.form {
            LeafForm::Whole => self.add_leaf_record(layers.as_flattened()),
            LeafForm::Small => {
                let rows: &[[u32; LEAF_SIDE]] = bytemuck::cast_slice(layers);
                let states: [RowOfStates; LEAF_SIDE] =
                    array::from_fn(|y| states_of_row(rows.len(), |layer| rows[layer][y]));
                self.add_states(LEAF_SIDE, &states, 0)
            }
        }
    }

    /// The node that is `side` cells across, and lies in the first of some rows from column `left`.
    fn add_states(&mut self, side: usize, rows: &[RowOfStates], left: usize) -> Id {
        if side == SMALL_LEAF_SIDE {
            let leaf: SmallLeaf = array::from_fn(|y| array::from_fn(|x| rows[y][left + x]));
            return self.add_leaf_record(&bytemuck::cast::<_, [u64; SMALL_LEAF_WORDS]>(leaf));
        }
        let half = side / 2;
        let quarters = array::from_fn(|quarter| {
            self.add_states(half, &rows[quarter / 2 * half..], left + quarter % 2 * half)
        });
        self.add_branch(quarters)
    }

    fn add_leaf_record(&mut self, key: &[u64]) -> Id {
        if key.iter().all(|&word| word == 0) {
            return Id::EMPTY;
        }
        Id(self.leaves.insert(key) | Id::LEAF)
    }

    pub fn add_branch(&mut self, quarters: [Id; 4]) -> Id {
        if quarters == [Id::EMPTY; 4] {
            return Id::EMPTY;
        }
        Id(self.branches.insert(&bytemuck::cast::<_, [u64; BRANCH_KEY_WORDS]>(quarters)))
    }
}

/// Adding from many threads, once [`Store::rebuild_indexes`] has finished. The more nodes are interned
/// in one call, the less each waits for memory.
impl Store {
    /// Works until the indexes are whole or the deadline has passed, and returns whether they are whole.
    pub fn rebuild_indexes(&mut self, deadline: Instant) -> bool {
        self.leaves.rebuild_index(Some(deadline)) && self.branches.rebuild_index(Some(deadline))
    }

    /// Sets `leaves` to some nodes of the [lowest level](Self::lowest_level). `words` has the layers
    /// of each in turn, or each [`SmallLeaf`].
    pub fn intern_leaves(
        &self,
        words: &[u64],
        cursors: &mut Cursors,
        leaves: &mut [Id],
    ) -> Result<(), Full> {
        leaves.fill(Id::EMPTY);
        let cursor = &mut cursors.leaves;
        let found = |position: usize, number| leaves[position] = Id(number | Id::LEAF);
        // The commonest sizes each get a loop of their own.
        match (self.form, self.layers) {
            (LeafForm::Small, _) => self.leaves.intern_all(words, SMALL_LEAF_WORDS, cursor, found),
            (LeafForm::Whole, 1) => self.leaves.intern_all(words, LAYER_WORDS, cursor, found),
            (LeafForm::Whole, layers) => {
                self.leaves.intern_all(words, layers * LAYER_WORDS, cursor, found)
            }
        }
        .ok_or(Full)
    }

    /// Sets `records` to the branches or the step records that have these keys.
    pub fn intern_branches(
        &self,
        keys: &[BranchKey],
        cursors: &mut Cursors,
        records: &mut [Id],
    ) -> Result<(), Full> {
        records.fill(Id::EMPTY);
        let found = |position: usize, number| records[position] = Id(number);
        let words = bytemuck::cast_slice(keys);
        self.branches.intern_all(words, BRANCH_KEY_WORDS, &mut cursors.branches, found).ok_or(Full)
    }

    /// Takes back the records that a thread has not used.
    pub fn release(&mut self, cursors: &mut Cursors) {
        self.leaves.release(&mut cursors.leaves);
        self.branches.release(&mut cursors.branches);
    }
}
