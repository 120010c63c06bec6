//! The node table under many real threads, which race to add the same keys.

use std::collections::BTreeSet;
use std::sync::Barrier;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use crate::grid::quadtree::store::BranchRecords;
use crate::grid::quadtree::table::{Cursor, InternTable};

/// More than most machines that run the tests have cores, so that threads are also interrupted.
const THREADS: usize = 8;

fn key(index: usize) -> [u64; 2] {
    [index as u64 + 1, !(index as u64)]
}

/// Has every thread intern the keys `0..count` in the same order, as far as the table has room.
/// Returns the numbers that each thread got.
fn race(table: &mut InternTable<BranchRecords>, count: usize) -> Vec<Vec<u32>> {
    /// The threads wait for one another after this many keys. Otherwise one would run ahead, and the
    /// rest would only find its records.
    const KEYS_BETWEEN_MEETINGS: usize = 500;
    let barrier = Barrier::new(THREADS);
    let intern_all = || {
        let mut cursor = Cursor::default();
        let mut numbers = Vec::new();
        for index in 0..count {
            if index % KEYS_BETWEEN_MEETINGS == 0 {
                barrier.wait();
            }
            let is_stopped = numbers.len() < index;
            if !is_stopped {
                table.intern_all(&key(index), 2, &mut cursor, |_, number| numbers.push(number));
            }
        }
        (numbers, cursor)
    };
    let outcomes = thread::scope(|scope| {
        let threads = Vec::from_iter((0..THREADS).map(|_| scope.spawn(intern_all)));
        Vec::from_iter(threads.into_iter().map(|thread| thread.join().unwrap()))
    });
    let (numbers, cursors): (Vec<_>, Vec<_>) = outcomes.into_iter().unzip();
    cursors.into_iter().for_each(|mut cursor| table.release(&mut cursor));
    numbers
}

/// Checks that the threads agree, that each key has a record of its own, and that no other record is
/// in use. Returns the numbers of the keys that were added.
fn check_agreement(table: &InternTable<BranchRecords>, by_thread: &[Vec<u32>]) -> Vec<u32> {
    let numbers = by_thread.iter().max_by_key(|numbers| numbers.len()).unwrap();
    for own in by_thread {
        let differing = own.iter().zip(numbers).position(|(own, other)| own != other);
        assert_eq!(differing, None, "two threads have different numbers for a key");
    }
    for (index, &number) in numbers.iter().enumerate() {
        let record = Vec::from_iter(table.record(number).iter().map(|word| word.load(Relaxed)));
        assert_eq!(record, [key(index)[0], key(index)[1], 0]);
    }
    let in_use = (0..table.groups()).flat_map(|group| table.numbers_in(group));
    assert!(in_use.eq(BTreeSet::from_iter(numbers.iter().copied())), "a record was lost");
    numbers.clone()
}

#[test]
fn racing_threads_agree_on_every_number_as_the_table_fills_grows_and_is_collected() {
    // This takes more than one chunk of records.
    const KEYS: usize = 300_000;
    let mut table = InternTable::new(BranchRecords);
    let mut known = Vec::new();
    while known.len() < KEYS {
        table.grow_to(table.next_capacity());
        table.rebuild_index(None);
        let count = KEYS.min(table.capacity());
        let by_thread = race(&mut table, count);
        let numbers = check_agreement(&table, &by_thread);
        assert!(numbers.starts_with(&known), "growing changed a key's number");
        known = numbers;
    }

    // Every third key is kept, and the others are added again into the gaps between those.
    for _ in 0..4 {
        let mut marks = table.no_marks();
        for &number in known.iter().step_by(3) {
            marks.insert(number);
        }
        table.retain(marks);
        table.rebuild_index(None);
        let by_thread = race(&mut table, KEYS);
        let numbers = check_agreement(&table, &by_thread);
        assert_eq!(numbers.len(), KEYS);
        assert!(numbers.iter().step_by(3).eq(known.iter().step_by(3)));
        known = numbers;
    }
}
