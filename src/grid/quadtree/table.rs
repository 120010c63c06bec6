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
use crate::util::IN_A_BROWSER;
use crate::util::memory;
use crate::util::prefetch::prefetch;
use crate::util::threads::prelude::*;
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
const GROUPS_BETWEEN_CHECKS: usize = 2048;
/// The fewest groups that are worth giving to another thread for that.
const GROUPS_PER_TASK: usize = 128;

const EMPTY_SLOT: u32 = 0;

/// The size of a table's records. A size that is known to the compiler makes searches quicker.
pub trait RecordSize: Copy + Sync {
    /// The words of a key, which must be even.
    fn key_words(self) -> usize;

    /// The words of a record, with its key.
    fn record_words(self) -> usize;
}

/// Records that are just keys, of this many words.
#[derive(Clone, Copy)]
pub struct KeysOf(pub usize);

impl RecordSize for KeysOf {
    #[inline(always)]
    fn key_words(self) -> usize {
        self.0
    }

    #[inline(always)]
    fn record_words(self) -> usize {
        self.0
    }
}

pub struct InternTable<Size = KeysOf> {
    size: Size,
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

/// Multiplies two words, and mixes the product's halves into one.
#[inline(always)]
fn folded_product(a: u64, b: u64) -> u64 {
    if IN_A_BROWSER {
        // A product of 128 bits is a call to a library there. Leaving out its carries saves that.
        let [a_low, a_high] = [a & u64::from(u32::MAX), a >> 32];
        let [b_low, b_high] = [b & u64::from(u32::MAX), b >> 32];
        let middle = (a_low * b_high) ^ (a_high * b_low);
        return (a_low * b_low) ^ (a_high * b_high) ^ middle.rotate_left(32);
    }
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

/// The free records that one thread may use, until [`InternTable::release`].
#[derive(Default)]
pub struct Cursor {
    group: usize,
    /// A bit for each record of the group that is free. No other cursor has it.
    free: u64,
    may_use_reserve: bool,
    /// Scratch space for [`InternTable::intern_all`].
    searches: Vec<KeySearch>,
}

/// The search for one of many keys.
#[derive(Clone, Copy, Default)]
struct KeySearch {
    /// Which of the keys it is for.
    position: u32,
    tag: u32,
    /// The slot that it looks at next.
    slot: usize,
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
impl<Size: RecordSize> InternTable<Size> {
    /// An empty table.
    pub fn new(size: Size) -> Self {
        let mut table = Self {
            size,
            chunks: Vec::new(),
            index: AtomicArray::new(1),
            number_mask: 0,
            // Record 0 is taken from the start.
            used: vec![AtomicU64::new(1)],
            next_group: AtomicUsize::new(0),
            unindexed_groups: 0,
            seed: RandomState::new().hash_one(()),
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
        self.size.record_words() * size_of::<u64>() + SLOTS_PER_RECORD * size_of::<u32>()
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
impl<Size: RecordSize> InternTable<Size> {
    #[inline(always)]
    pub fn hash(&self, key: &[u64]) -> u64 {
        self.hash_pairs(key.as_chunks().0.iter().copied())
    }

    /// The hash of a key, given as pairs of words. Each pair is salted by its position and multiplied
    /// together.
    #[inline(always)]
    fn hash_pairs(&self, pairs: impl Iterator<Item = [u64; 2]>) -> u64 {
        /// 2^64 over the golden ratio: a step that visits all words evenly.
        const SALT_STEP: u64 = 0x9e37_79b9_7f4a_7c15;
        /// An odd number with no pattern in its bits, which spreads the sum over the whole hash.
        const SPREADER: u64 = 0xd6e8_feb8_6659_fd93;
        let mut sum = 0u64;
        let mut salt = self.seed;
        for [a, b] in pairs {
            salt = salt.wrapping_add(SALT_STEP);
            sum = sum.wrapping_add(folded_product(a ^ salt, b ^ salt.rotate_left(29)));
        }
        folded_product(sum, SPREADER)
    }

    #[inline(always)]
    pub fn record(&self, number: u32) -> &[AtomicU64] {
        let chunk = &self.chunks[number as usize / CHUNK];
        &chunk[number as usize % CHUNK * self.size.record_words()..][..self.size.record_words()]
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

    #[inline(always)]
    fn slot_after(&self, slot: usize) -> usize {
        if slot + 1 == self.index.len() { 0 } else { slot + 1 }
    }

    /// Starts to fetch the first and the last word of a record.
    #[inline(always)]
    pub fn prefetch_record(&self, number: u32) {
        let record = self.record(number);
        prefetch(&record[0]);
        prefetch(&record[record.len() - 1]);
    }

    /// Interns each `key_words` of `keys`, and gives `found` the key's position and its number. A key
    /// of zeros is passed over. `None` if there is no room for a new key.
    ///
    /// A search reads a slot and then a record, and in a large table each is a miss of the cache. So
    /// all the slots are fetched first, and then all the records, which lets the misses overlap.
    /// `key_words` is the table's own, but as a constant it lets the compiler unroll the loops.
    #[inline(always)]
    pub fn intern_all(
        &self,
        keys: &[u64],
        key_words: usize,
        cursor: &mut Cursor,
        mut found: impl FnMut(usize, u32),
    ) -> Option<()> {
        let mut searches = std::mem::take(&mut cursor.searches);
        if searches.len() * key_words < keys.len() {
            searches.resize(keys.len() / key_words, KeySearch::default());
        }
        let mut count = 0;
        for (position, key) in (0..).zip(keys.chunks_exact(key_words)) {
            // To need no branch, every key is listed, and only one that is not zeros is counted.
            searches[count].position = position;
            count += usize::from(key.iter().fold(0, |any, word| any | word) != 0);
        }
        let key_of =
            |search: &KeySearch| &keys[search.position as usize * key_words..][..key_words];
        for search in &mut searches[..count] {
            let hash = self.hash(key_of(search));
            search.tag = self.tag(hash);
            search.slot = self.first_slot(hash);
            prefetch(&self.index[search.slot]);
        }
        for search in &mut searches[..count] {
            // A slot that has another tag will always have it, so the search can pass it now.
            let mut entry = self.index[search.slot].load(Relaxed);
            while (entry != EMPTY_SLOT) & (entry & !self.number_mask != search.tag) {
                search.slot = self.slot_after(search.slot);
                entry = self.index[search.slot].load(Relaxed);
            }
            self.prefetch_record(entry & self.number_mask);
        }
        for search in &searches[..count] {
            let number = self.intern_from(search.slot, key_of(search), search.tag, cursor)?;
            found(search.position as usize, number);
        }
        cursor.searches = searches;
        Some(())
    }

    /// The number of a key's record, which is added if it is new, with zeros after the key. `None`
    /// if there is no room for that.
    #[inline(always)]
    pub fn intern(&self, key: &[u64], hash: u64, cursor: &mut Cursor) -> Option<u32> {
        self.intern_from(self.first_slot(hash), key, self.tag(hash), cursor)
    }

    /// Goes on with the search for a key, from a slot before which it is not.
    #[inline(always)]
    fn intern_from(
        &self,
        mut slot: usize,
        key: &[u64],
        tag: u32,
        cursor: &mut Cursor,
    ) -> Option<u32> {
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
            slot = self.slot_after(slot);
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

    /// Whether a record is in use.
    pub fn has(&self, number: u32) -> bool {
        self.used[number as usize / GROUP].load(Relaxed) >> (number as usize % GROUP) & 1 == 1
    }

    /// The records of a group that are in use.
    pub fn numbers_in(&self, group: usize) -> impl Iterator<Item = u32> + use<Size> {
        let bits = ones(self.used[group].load(Relaxed));
        bits.map(move |bit| (group * GROUP) as u32 + bit as u32).filter(|&number| number != 0)
    }
}

/// Between steps, from one thread.
impl<Size: RecordSize> InternTable<Size> {
    /// Takes back the records that a cursor has not used.
    pub fn release(&mut self, cursor: &mut Cursor) {
        let free = std::mem::take(&mut cursor.free);
        if free != 0 {
            let used = &self.used[cursor.group];
            used.store(used.load(Relaxed) & !free, Relaxed);
            self.next_group.store(self.next_group.load(Relaxed).min(cursor.group), Relaxed);
        }
    }

    /// The number of a key's record, which is added if it is new. The table grows if it has to.
    pub fn insert(&mut self, key: &[u64]) -> u32 {
        loop {
            self.rebuild_index(None);
            let mut cursor = Cursor { may_use_reserve: true, ..Cursor::default() };
            let number = self.intern(key, self.hash(key), &mut cursor);
            self.release(&mut cursor);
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
        let first_chunk_words = capacity.min(CHUNK) * self.size.record_words();
        if self.chunks.first().is_none_or(|first| first.len() < first_chunk_words) {
            let first = AtomicArray::<AtomicU64>::new(first_chunk_words);
            for (new, old) in first.iter().zip(self.chunks.iter().flat_map(|old| old.iter())) {
                new.store(old.load(Relaxed), Relaxed);
            }
            self.chunks = vec![first];
        }
        let new_chunk = || AtomicArray::new(CHUNK * self.size.record_words());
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
        while self.unindexed_groups > 0 {
            let first = self.unindexed_groups.saturating_sub(GROUPS_BETWEEN_CHECKS);
            let groups = (first..self.unindexed_groups).into_par_iter();
            groups.with_min_len(GROUPS_PER_TASK).for_each(|group| self.add_to_index(group));
            self.unindexed_groups = first;
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                break;
            }
        }
        self.unindexed_groups == 0
    }

    /// Puts a group's records in the index, which lacks them. Many threads can do that at once.
    fn add_to_index(&self, group: usize) {
        // The whole group is hashed before any of it is placed, so that the cache misses overlap.
        let mut hashes = [0; GROUP];
        for (hash, number) in hashes.iter_mut().zip(self.numbers_in(group)) {
            let pairs = self.record(number)[..self.size.key_words()].as_chunks().0.iter();
            *hash = self.hash_pairs(pairs.map(|[a, b]| [a.load(Relaxed), b.load(Relaxed)]));
            prefetch(&self.index[self.first_slot(*hash)]);
        }
        for (hash, number) in hashes.into_iter().zip(self.numbers_in(group)) {
            let entry = self.tag(hash) | number;
            let mut slot = self.first_slot(hash);
            while self.index[slot].compare_exchange(EMPTY_SLOT, entry, Relaxed, Relaxed).is_err() {
                slot = self.slot_after(slot);
            }
        }
    }
}
