//! The node table under loom, which runs a few threads in every order that the memory model allows.
//!
//! Real threads on x86 cannot show a memory ordering that is too weak, and seldom meet in the few
//! instructions between a load and a compare-exchange. Here the table's own file is compiled a second
//! time, on loom's atomics.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use table::{Cursor, InternTable, KeysOf};

#[allow(dead_code, clippy::duplicate_mod)]
#[path = "../table.rs"]
mod table;

/// What the table takes from the real module of this name.
mod atomics {
    pub use loom::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

    pub struct AtomicArray<T>(Vec<T>);

    impl<T: Default> AtomicArray<T> {
        pub fn new(count: usize) -> Self {
            Self(std::iter::repeat_with(T::default).take(count).collect())
        }
    }

    impl<T> std::ops::Deref for AtomicArray<T> {
        type Target = [T];

        fn deref(&self) -> &[T] {
            &self.0
        }
    }
}

type Key = [u64; 2];

/// Every key is given this hash, so that all compete for the same slots and have the same tag. It
/// names the last slot, so the search also has to wrap round.
const HASH: u64 = u64::MAX;

/// In every possible order, has one thread intern each list of keys. Each key must get one record of
/// its own, which its thread can read at once and which is found again later. No other record may stay
/// in use.
fn check_every_order(keys_by_thread: &'static [&'static [Key]]) {
    loom::model(move || {
        let table = Arc::new(InternTable::new(KeysOf(2)));
        let threads = Vec::from_iter(keys_by_thread.iter().map(|&keys| {
            let table = table.clone();
            loom::thread::spawn(move || intern_all(&table, keys))
        }));
        let outcomes = Vec::from_iter(threads.into_iter().map(|thread| thread.join().unwrap()));

        let mut table = Arc::into_inner(table).expect("the threads have ended");
        let mut all = Vec::new();
        for (numbered, mut cursor) in outcomes {
            all.extend(numbered);
            table.release(&mut cursor);
        }
        for (key, number) in &all {
            for (other_key, other_number) in &all {
                assert_eq!(key == other_key, number == other_number, "{all:?}");
            }
        }
        for (key, number) in &all {
            assert_eq!(
                table.intern(key, HASH, &mut Cursor::default()),
                Some(*number),
                "a key was lost"
            );
        }
        all.sort_unstable();
        all.dedup();
        // Record 0 always counts as used.
        assert_eq!(table.count(), all.len() + 1);
    });
}

fn intern_all(table: &InternTable, keys: &[Key]) -> (Vec<(Key, u32)>, Cursor) {
    let mut cursor = Cursor::default();
    let mut numbered = Vec::new();
    for &key in keys {
        let number = table.intern(&key, HASH, &mut cursor).expect("the table has room");
        assert!(table.record(number).iter().map(|word| word.load(Relaxed)).eq(key));
        numbered.push((key, number));
    }
    (numbered, cursor)
}

#[test]
fn two_threads_with_one_key_get_one_record() {
    check_every_order(&[&[[1, 2]], &[[1, 2]]]);
}

#[test]
fn two_keys_that_want_one_slot_each_get_a_record() {
    check_every_order(&[&[[1, 2]], &[[1, 3]]]);
}

#[test]
fn a_record_that_lost_a_race_is_used_for_the_next_key() {
    check_every_order(&[&[[1, 2], [3, 4]], &[[1, 2], [5, 6]]]);
}

#[test]
fn two_threads_that_add_two_keys_in_opposite_orders_agree() {
    check_every_order(&[&[[1, 2], [3, 4]], &[[3, 4], [1, 2]]]);
}
