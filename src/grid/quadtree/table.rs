//! A hash table that numbers its keys. Many threads can add to it at once, with no lock.
//!
//! Records lie in the order in which they were made, so those that are used together share cache
//! lines, and they never move. An index of open addressing finds them. It grows, and is rebuilt,
//! only between steps.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use super::atomic_array::AtomicArray;
use crate::grid::ones;
use crate::util::memory;
use crate::util::prefetch::prefetch;
use crate::util::time::Instant;

/// Records are handed to threads in groups of as many as a word has bits.
const GROUP: usize = 64;
/// Records in a chunk. A table grows by whole chunks, once its first is of full size.
const CHUNK: usize = 1 << 18;
const FIRST_CAPACITY: usize = 4 * GROUP;
/// A number leaves two bits of a word free.
const MAX_CAPACITY: usize = 1 << 30;
/// Slots of the index for each record.
const SLOTS_PER_RECORD: usize = 2;

pub struct Table {
    key_words: usize,
    /// A record begins with its key.
    record_words: usize,
    chunks: Vec<AtomicArray<AtomicU64>>,
    /// A slot is 0, or a record's number under `number_mask` with bits of its hash above that.
    index: AtomicArray<AtomicU32>,
    number_mask: u32,
    /// A bit for each record that is in use or in a cursor. Record 0 is never used.
    used: Vec<AtomicU64>,
    /// No earlier group has a free record.
    next_group: AtomicUsize,
    /// The groups that have yet to be put in the index.
    unindexed: usize,
    /// It is random, so that no file can be made whose keys all have one hash.
    seed: u64,
}

/// The free records that one thread may use.
#[derive(Default)]
pub struct Cursor {
    group: usize,
    free: u64,
    may_use_reserve: bool,
}

/// A bit for each record of a table.
pub struct Marks(Vec<u64>);

impl Marks {
    pub fn has(&self, number: u32) -> bool {
        self.0[number as usize / GROUP] >> (number as usize % GROUP) & 1 == 1
    }

    /// Marks a record, and returns whether that is new.
    pub fn insert(&mut self, number: u32) -> bool {
        let is_new = !self.has(number);
        self.0[number as usize / GROUP] |= 1 << (number as usize % GROUP);
        is_new
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }
}

impl Table {
    pub fn new(key_words: usize, record_words: usize) -> Self {
        let mut table = Self {
            key_words,
            record_words,
            chunks: Vec::new(),
            index: AtomicArray::new(1),
            number_mask: 0,
            used: vec![AtomicU64::new(1)],
            next_group: AtomicUsize::new(0),
            unindexed: 0,
            seed: RandomState::new().hash_one(key_words),
        };
        table.grow_to(FIRST_CAPACITY);
        table.unindexed = 0;
        table
    }

    /// The hash of a key, which has an even number of words.
    #[inline(always)]
    pub fn hash(&self, key: &[u64]) -> u64 {
        let fold = |a: u64, b: u64| {
            let product = u128::from(a) * u128::from(b);
            product as u64 ^ (product >> 64) as u64
        };
        let (mut sum, mut salt) = (0u64, self.seed);
        for &[a, b] in key.as_chunks().0 {
            salt = salt.wrapping_add(0x9e37_79b9_7f4a_7c15);
            sum = sum.wrapping_add(fold(a ^ salt, b ^ salt.rotate_left(29)));
        }
        fold(sum, 0xd6e8_feb8_6659_fd93)
    }

    pub fn capacity(&self) -> usize {
        self.used.len() * GROUP
    }

    /// The records that are in use.
    pub fn count(&self) -> usize {
        self.used.iter().map(|group| group.load(Relaxed).count_ones() as usize).sum()
    }

    /// The memory of one record, with its slots of the index.
    pub fn record_bytes(&self) -> usize {
        self.record_words * size_of::<u64>() + SLOTS_PER_RECORD * size_of::<u32>()
    }

    /// The capacity that it would usually grow to. Small tables grow faster, since a record takes
    /// no memory until it is used.
    pub fn next_capacity(&self) -> usize {
        (self.capacity() * if self.capacity() < 4 * CHUNK { 4 } else { 2 }).min(MAX_CAPACITY)
    }

    /// Whether `ulimit` lets it grow to a capacity, with room left for twice as much again. The cells
    /// need that when they move to another engine or are saved.
    pub fn can_map(&self, capacity: usize) -> bool {
        let (bytes, more) =
            (capacity * self.record_bytes(), (capacity - self.capacity()) * self.record_bytes());
        (more + 2 * bytes) as u64 <= memory::unmapped()
    }

    pub fn is_full(&self) -> bool {
        self.next_group.load(Relaxed) >= self.first_reserved_group()
    }

    /// The last groups are left to [`Table::insert`], so that the few nodes that are added between
    /// two steps do not make a full table grow.
    fn first_reserved_group(&self) -> usize {
        self.used.len() - self.used.len().div_ceil(32)
    }

    #[inline(always)]
    pub fn record(&self, number: u32) -> &[AtomicU64] {
        &self.chunks[number as usize / CHUNK][number as usize % CHUNK * self.record_words..]
            [..self.record_words]
    }

    #[inline(always)]
    fn first_slot(&self, hash: u64) -> usize {
        (((hash >> 32) * self.index.len() as u64) >> 32) as usize
    }

    /// Starts to fetch what [`Table::intern`] will read first.
    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(&self.index[self.first_slot(hash)]);
    }

    /// The number of a key's record, which is added if it is new, with zeros after the key. `None`
    /// if there is no room for that.
    #[inline(always)]
    pub fn intern(&self, key: &[u64], hash: u64, cursor: &mut Cursor) -> Option<u32> {
        let (mut slot, tag) = (self.first_slot(hash), hash as u32 & !self.number_mask);
        loop {
            let mut entry = self.index[slot].load(Acquire);
            if entry == 0 {
                let number = self.write_unpublished(key, cursor)?;
                match self.index[slot].compare_exchange(0, tag | number, AcqRel, Acquire) {
                    Ok(_) => {
                        cursor.free &= cursor.free - 1;
                        return Some(number);
                    }
                    Err(other) => entry = other,
                }
            }
            if entry & !self.number_mask == tag {
                let record = &self.record(entry ^ tag)[..key.len()];
                if key.iter().zip(record).all(|(&word, own)| own.load(Relaxed) == word) {
                    return Some(entry ^ tag);
                }
            }
            slot = if slot + 1 == self.index.len() { 0 } else { slot + 1 };
        }
    }

    /// Puts a key in the cursor's first free record, which stays free.
    #[inline(always)]
    fn write_unpublished(&self, key: &[u64], cursor: &mut Cursor) -> Option<u32> {
        while cursor.free == 0 {
            let end =
                if cursor.may_use_reserve { self.used.len() } else { self.first_reserved_group() };
            let next = |group: usize| (group < end).then_some(group + 1);
            cursor.group = self.next_group.fetch_update(Relaxed, Relaxed, next).ok()?;
            cursor.free = !self.used[cursor.group].swap(!0, Relaxed);
        }
        let number = (cursor.group * GROUP) as u32 + cursor.free.trailing_zeros();
        let (own_key, rest) = self.record(number).split_at(key.len());
        own_key.iter().zip(key).for_each(|(own, &word)| own.store(word, Relaxed));
        rest.iter().for_each(|own| own.store(0, Relaxed));
        Some(number)
    }

    /// Takes back the records that a cursor has not used.
    pub fn release(&mut self, cursor: Cursor) {
        if cursor.free != 0 {
            *self.used[cursor.group].get_mut() &= !cursor.free;
            let next_group = self.next_group.get_mut();
            *next_group = cursor.group.min(*next_group);
        }
    }

    /// As [`Table::intern`], growing if need be.
    pub fn insert(&mut self, key: &[u64]) -> u32 {
        loop {
            self.rebuild_index(None);
            let mut cursor = Cursor { may_use_reserve: true, ..Cursor::default() };
            let number = self.intern(key, self.hash(key), &mut cursor);
            self.release(cursor);
            match number {
                Some(number) => return number,
                None if self.can_map(self.next_capacity()) => self.grow_to(self.next_capacity()),
                None => self.grow_to(self.capacity() + self.capacity() / 4),
            }
        }
    }

    /// [`Table::rebuild_index`] must finish before the next key is interned.
    pub fn grow_to(&mut self, capacity: usize) {
        let capacity = capacity.next_multiple_of(GROUP);
        assert!(capacity > self.capacity(), "a table has at most 2^30 records");
        let first_words = capacity.min(CHUNK) * self.record_words;
        if self.chunks.first().is_none_or(|first| first.len() < first_words) {
            let first = AtomicArray::<AtomicU64>::new(first_words);
            for (new, old) in first.iter().zip(self.chunks.iter().flat_map(|old| old.iter())) {
                new.store(old.load(Relaxed), Relaxed);
            }
            self.chunks = vec![first];
        }
        self.chunks
            .resize_with(capacity.div_ceil(CHUNK), || AtomicArray::new(CHUNK * self.record_words));
        let groups = self.used.len();
        self.used.resize_with(capacity / GROUP, Default::default);
        self.clear_index(groups);
    }

    /// Marks for this table, with only the unused record 0 set.
    pub fn no_marks(&self) -> Marks {
        let mut marks = Marks(vec![0; self.used.len()]);
        marks.insert(0);
        marks
    }

    pub fn groups(&self) -> usize {
        self.used.len()
    }

    /// The records of a group that are in use.
    pub fn numbers_in(&self, group: usize) -> impl Iterator<Item = u32> + use<> {
        let numbers =
            ones(self.used[group].load(Relaxed)).map(move |bit| group * GROUP + bit as usize);
        numbers.filter(|&number| number != 0).map(|number| number as u32)
    }

    /// Frees every record that is not marked. [`Table::rebuild_index`] must finish before the next
    /// key is interned.
    pub fn retain(&mut self, marks: Marks) {
        self.used = marks.0.into_iter().map(AtomicU64::new).collect();
        self.clear_index(self.used.len());
    }

    fn clear_index(&mut self, groups_in_use: usize) {
        self.index = AtomicArray::new(SLOTS_PER_RECORD * self.capacity());
        self.number_mask = self.capacity().next_power_of_two() as u32 - 1;
        self.unindexed = groups_in_use;
        self.next_group = AtomicUsize::new(0);
    }

    /// Works on the index until it is whole or the deadline has passed, and returns whether it is.
    pub fn rebuild_index(&mut self, deadline: Option<Instant>) -> bool {
        let (mut key, mut hashes) = (Vec::new(), Vec::new());
        while self.unindexed > 0 {
            self.unindexed -= 1;
            for number in self.numbers_in(self.unindexed) {
                key.clear();
                key.extend(
                    self.record(number)[..self.key_words].iter().map(|own| own.load(Relaxed)),
                );
                hashes.push((number, self.hash(&key)));
                self.prefetch(hashes[hashes.len() - 1].1);
            }
            for (number, hash) in hashes.drain(..) {
                let (before, after) = self.index.split_at(self.first_slot(hash));
                let free = after.iter().chain(before).find(|slot| slot.load(Relaxed) == 0);
                free.expect("half of the slots are free")
                    .store(hash as u32 & !self.number_mask | number, Relaxed);
            }
            if self.unindexed.is_multiple_of(64) && deadline.is_some_and(|at| Instant::now() > at) {
                break;
            }
        }
        self.unindexed == 0
    }
}
