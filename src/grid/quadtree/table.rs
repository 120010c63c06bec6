//! A hash table that numbers its keys. Many threads can add to it at once, with no lock.
//!
//! A *record* is a few words that begin with a key, and its number is its position. Records lie in the
//! order in which they were made, so those that are used together share cache lines. The *index* finds
//! a key's record by open addressing: it looks through its slots one by one, from the slot that the
//! hash names, until it meets the key or an empty slot.
//!
//! To add a key, a thread writes it into a free record that no other thread has, and then *publishes*
//! the record's number in the empty slot with a compare-exchange. That has release ordering and every
//! read of a slot has acquire ordering, so whoever sees the number also sees the key. If another thread
//! fills the slot first, the record stays free and the search goes on from that slot, which may now
//! hold the very same key. Slots are never emptied meanwhile, so two threads with one key always meet
//! at one slot and get one number.
//!
//! Everything else takes `&mut self`, and so happens between steps, while no thread is adding: growing,
//! freeing records, and rebuilding the index after either.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::atomics::{AtomicArray, AtomicU32, AtomicU64, AtomicUsize};
use crate::grid::ones;
use crate::util::memory;
use crate::util::prefetch::prefetch;
use crate::util::time::Instant;

/// Records are handed to threads in groups of as many as a word has bits.
const GROUP: usize = 64;
/// The records in a chunk of memory. Once the first chunk has reached this size, a table grows by
/// adding chunks, and copies nothing.
const CHUNK: usize = 1 << 18;
const FIRST_CAPACITY: usize = 4 * GROUP;
/// A table of fewer records than this grows fourfold, since a record takes no memory until it is used.
/// A larger one doubles.
const LARGE_CAPACITY: usize = 4 * CHUNK;
/// A record's number leaves two bits of a `u32` free, for the store's use.
const MAX_CAPACITY: usize = 1 << 30;
/// The slots of the index for each record. It is never more than half full, so searches are short.
const SLOTS_PER_RECORD: usize = 2;
/// One group in this many is reserved for [`InternTable::insert`], so that the few nodes that are added
/// between two steps do not make a full table grow.
const GROUPS_PER_RESERVED: usize = 32;
/// The groups that are put in the index between two checks of the deadline.
const GROUPS_BETWEEN_CHECKS: usize = 64;

const EMPTY_SLOT: u32 = 0;

pub struct InternTable {
    key_words: usize,
    /// The words of a record, of which the key is the first `key_words`.
    record_words: usize,
    /// The records, [`CHUNK`] to an array. Record 0 is all zeros, and is never given to a key.
    chunks: Vec<AtomicArray<AtomicU64>>,
    /// A slot that is not empty has a record's number in the bits of `number_mask`. Its other bits are
    /// a *tag* from the key's hash, which rules out most other keys with no read of the record.
    index: AtomicArray<AtomicU32>,
    number_mask: u32,
    /// A word for each group, with a bit for each record that is in use or that a cursor holds.
    used: Vec<AtomicU64>,
    /// The next group that a cursor will take. No earlier group has a free record.
    next_group: AtomicUsize,
    /// The index lacks the records of this many groups, from the first. It must be 0 for interning.
    unindexed_groups: usize,
    /// It is random, so that no file can be made whose keys all have one hash.
    seed: u64,
}

/// The free records that one thread may use, until [`InternTable::release`].
#[derive(Default)]
pub struct Cursor {
    group: usize,
    /// A bit for each record of the group that is free. No other cursor has it.
    free: u64,
    may_use_reserve: bool,
}

/// A bit for each record of a table, which says whether a garbage collection keeps it.
pub struct RecordMarks(Vec<u64>);

impl RecordMarks {
    pub fn has(&self, number: u32) -> bool {
        self.0[number as usize / GROUP] >> (number as usize % GROUP) & 1 == 1
    }

    /// Marks a record, and returns whether it was unmarked before.
    pub fn insert(&mut self, number: u32) -> bool {
        let is_new = !self.has(number);
        self.0[number as usize / GROUP] |= 1 << (number as usize % GROUP);
        is_new
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }
}

/// Sizes.
impl InternTable {
    /// An empty table. `key_words` must be even.
    pub fn new(key_words: usize, record_words: usize) -> Self {
        let mut table = Self {
            key_words,
            record_words,
            chunks: Vec::new(),
            index: AtomicArray::new(1),
            number_mask: 0,
            // Record 0 is taken from the start.
            used: vec![AtomicU64::new(1)],
            next_group: AtomicUsize::new(0),
            unindexed_groups: 0,
            seed: RandomState::new().hash_one(key_words),
        };
        table.grow_to(FIRST_CAPACITY);
        table.unindexed_groups = 0;
        table
    }

    /// The records that it has room for.
    pub fn capacity(&self) -> usize {
        self.groups() * GROUP
    }

    pub fn groups(&self) -> usize {
        self.used.len()
    }

    /// The records that are in use.
    pub fn count(&self) -> usize {
        self.used.iter().map(|group| group.load(Relaxed).count_ones() as usize).sum()
    }

    /// The memory of one record, with its slots of the index.
    pub fn record_bytes(&self) -> usize {
        self.record_words * size_of::<u64>() + SLOTS_PER_RECORD * size_of::<u32>()
    }

    /// The memory that it takes once it is full.
    pub fn bytes(&self) -> usize {
        self.capacity() * self.record_bytes()
    }

    /// The capacity that it would usually grow to.
    pub fn next_capacity(&self) -> usize {
        let factor = if self.capacity() < LARGE_CAPACITY { 4 } else { 2 };
        (factor * self.capacity()).min(MAX_CAPACITY)
    }

    /// Whether `ulimit` lets it grow to a capacity, with room left for twice as much again. The cells
    /// need that when they move to another engine or are saved.
    pub fn can_map(&self, capacity: usize) -> bool {
        let grown_bytes = capacity * self.record_bytes();
        let added_bytes = grown_bytes - self.bytes();
        (added_bytes + 2 * grown_bytes) as u64 <= memory::unmapped()
    }

    /// Whether threads have taken every group but the reserved ones.
    pub fn is_full(&self) -> bool {
        self.next_group.load(Relaxed) >= self.first_reserved_group()
    }

    fn first_reserved_group(&self) -> usize {
        self.groups() - self.groups().div_ceil(GROUPS_PER_RESERVED)
    }
}

/// Finding and adding keys, from any number of threads.
impl InternTable {
    /// The hash of a key. Each pair of words is salted by its position and multiplied together.
    #[inline(always)]
    pub fn hash(&self, key: &[u64]) -> u64 {
        /// 2^64 over the golden ratio: a step that visits all words evenly.
        const SALT_STEP: u64 = 0x9e37_79b9_7f4a_7c15;
        /// An odd number with no pattern in its bits, which spreads the sum over the whole hash.
        const SPREADER: u64 = 0xd6e8_feb8_6659_fd93;
        let folded_product = |a: u64, b: u64| {
            let product = u128::from(a) * u128::from(b);
            product as u64 ^ (product >> 64) as u64
        };
        let mut sum = 0u64;
        let mut salt = self.seed;
        for &[a, b] in key.as_chunks().0 {
            salt = salt.wrapping_add(SALT_STEP);
            sum = sum.wrapping_add(folded_product(a ^ salt, b ^ salt.rotate_left(29)));
        }
        folded_product(sum, SPREADER)
    }

    #[inline(always)]
    pub fn record(&self, number: u32) -> &[AtomicU64] {
        let chunk = &self.chunks[number as usize / CHUNK];
        &chunk[number as usize % CHUNK * self.record_words..][..self.record_words]
    }

    /// Where the search for a key begins: the high half of its hash, scaled to the number of slots.
    #[inline(always)]
    fn first_slot(&self, hash: u64) -> usize {
        (((hash >> 32) * self.index.len() as u64) >> 32) as usize
    }

    /// The bits from the low half of a hash that go into a slot beside the record's number.
    #[inline(always)]
    fn tag(&self, hash: u64) -> u32 {
        hash as u32 & !self.number_mask
    }

    /// Starts to fetch what [`InternTable::intern`] will read first.
    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(&self.index[self.first_slot(hash)]);
    }

    /// The number of a key's record, which is added if it is new, with zeros after the key. `None`
    /// if there is no room for that.
    #[inline(always)]
    pub fn intern(&self, key: &[u64], hash: u64, cursor: &mut Cursor) -> Option<u32> {
        let tag = self.tag(hash);
        let mut slot = self.first_slot(hash);
        loop {
            let mut entry = self.index[slot].load(Acquire);
            if entry == EMPTY_SLOT {
                let number = self.write_unpublished(key, cursor)?;
                match self.index[slot].compare_exchange(EMPTY_SLOT, tag | number, AcqRel, Acquire) {
                    Ok(_) => {
                        // The record was the cursor's lowest free bit.
                        cursor.free &= cursor.free - 1;
                        return Some(number);
                    }
                    Err(other_threads) => entry = other_threads,
                }
            }
            if entry & !self.number_mask == tag {
                let number = entry ^ tag;
                let stored_key = &self.record(number)[..key.len()];
                if key.iter().zip(stored_key).all(|(&word, stored)| stored.load(Relaxed) == word) {
                    return Some(number);
                }
            }
            slot = if slot + 1 == self.index.len() { 0 } else { slot + 1 };
        }
    }

    /// Writes a key into the cursor's first free record, which stays free. A cursor with none takes
    /// the next group. `None` if there are no more groups.
    #[inline(always)]
    fn write_unpublished(&self, key: &[u64], cursor: &mut Cursor) -> Option<u32> {
        while cursor.free == 0 {
            let end =
                if cursor.may_use_reserve { self.groups() } else { self.first_reserved_group() };
            let next = |group: usize| (group < end).then_some(group + 1);
            cursor.group = self.next_group.fetch_update(Relaxed, Relaxed, next).ok()?;
            cursor.free = !self.used[cursor.group].swap(!0, Relaxed);
        }
        let number = (cursor.group * GROUP) as u32 + cursor.free.trailing_zeros();
        let (stored_key, rest) = self.record(number).split_at(key.len());
        stored_key.iter().zip(key).for_each(|(stored, &word)| stored.store(word, Relaxed));
        rest.iter().for_each(|stored| stored.store(0, Relaxed));
        Some(number)
    }

    /// The records of a group that are in use.
    pub fn numbers_in(&self, group: usize) -> impl Iterator<Item = u32> + use<> {
        let bits = ones(self.used[group].load(Relaxed));
        bits.map(move |bit| (group * GROUP) as u32 + bit as u32).filter(|&number| number != 0)
    }
}

/// Between steps, from one thread.
impl InternTable {
    /// Takes back the records that a cursor has not used.
    pub fn release(&mut self, cursor: Cursor) {
        if cursor.free != 0 {
            let used = &self.used[cursor.group];
            used.store(used.load(Relaxed) & !cursor.free, Relaxed);
            self.next_group.store(self.next_group.load(Relaxed).min(cursor.group), Relaxed);
        }
    }

    /// The number of a key's record, which is added if it is new. The table grows if it has to.
    pub fn insert(&mut self, key: &[u64]) -> u32 {
        loop {
            self.rebuild_index(None);
            let mut cursor = Cursor { may_use_reserve: true, ..Cursor::default() };
            let number = self.intern(key, self.hash(key), &mut cursor);
            self.release(cursor);
            match number {
                Some(number) => return number,
                None if self.can_map(self.next_capacity()) => self.grow_to(self.next_capacity()),
                // Address space is short, so it grows by only a little.
                None => self.grow_to(self.capacity() + self.capacity() / 4),
            }
        }
    }

    /// Makes room for more records. Each keeps its number. [`InternTable::rebuild_index`] must finish
    /// before the next key is interned.
    pub fn grow_to(&mut self, capacity: usize) {
        let capacity = capacity.next_multiple_of(GROUP);
        assert!(capacity > self.capacity(), "a table has at most 2^30 records");
        let first_chunk_words = capacity.min(CHUNK) * self.record_words;
        if self.chunks.first().is_none_or(|first| first.len() < first_chunk_words) {
            let first = AtomicArray::<AtomicU64>::new(first_chunk_words);
            for (new, old) in first.iter().zip(self.chunks.iter().flat_map(|old| old.iter())) {
                new.store(old.load(Relaxed), Relaxed);
            }
            self.chunks = vec![first];
        }
        let new_chunk = || AtomicArray::new(CHUNK * self.record_words);
        self.chunks.resize_with(capacity.div_ceil(CHUNK), new_chunk);
        let old_groups = self.groups();
        self.used.resize_with(capacity / GROUP, Default::default);
        self.clear_index(old_groups);
    }

    /// Marks for this table, with only record 0 set.
    pub fn no_marks(&self) -> RecordMarks {
        let mut marks = RecordMarks(vec![0; self.groups()]);
        marks.insert(0);
        marks
    }

    /// Frees every record that is not marked. [`InternTable::rebuild_index`] must finish before the
    /// next key is interned.
    pub fn retain(&mut self, marks: RecordMarks) {
        self.used = marks.0.into_iter().map(AtomicU64::new).collect();
        self.clear_index(self.groups());
    }

    /// Makes an empty index for the present capacity. Only the first `groups_in_use` have records.
    fn clear_index(&mut self, groups_in_use: usize) {
        self.index = AtomicArray::new(SLOTS_PER_RECORD * self.capacity());
        self.number_mask = self.capacity().next_power_of_two() as u32 - 1;
        self.unindexed_groups = groups_in_use;
        self.next_group = AtomicUsize::new(0);
    }

    /// Works on the index until it is whole or the deadline has passed, and returns whether it is whole.
    pub fn rebuild_index(&mut self, deadline: Option<Instant>) -> bool {
        let mut key = Vec::new();
        let mut hashes = Vec::new();
        while self.unindexed_groups > 0 {
            self.unindexed_groups -= 1;
            // A whole group is hashed before any of it is placed, so that the cache misses overlap.
            for number in self.numbers_in(self.unindexed_groups) {
                let stored_key = &self.record(number)[..self.key_words];
                key.clear();
                key.extend(stored_key.iter().map(|stored| stored.load(Relaxed)));
                let hash = self.hash(&key);
                self.prefetch(hash);
                hashes.push((number, hash));
            }
            for (number, hash) in hashes.drain(..) {
                let (before, after) = self.index.split_at(self.first_slot(hash));
                let slot = after.iter().chain(before).find(|slot| slot.load(Relaxed) == EMPTY_SLOT);
                slot.expect("half of the slots are free").store(self.tag(hash) | number, Relaxed);
            }
            let is_check_due = self.unindexed_groups.is_multiple_of(GROUPS_BETWEEN_CHECKS);
            if is_check_due && deadline.is_some_and(|deadline| Instant::now() > deadline) {
                break;
            }
        }
        self.unindexed_groups == 0
    }
}
