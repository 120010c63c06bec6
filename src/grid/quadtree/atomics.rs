//! The atomics of the node table, and arrays of them that start as zeros and take memory only where
//! they are touched.
//!
//! The table takes all its atomics from here, so that a test can build it on a model checker's.

use std::alloc::Layout;
use std::marker::PhantomData;
use std::ops::Deref;
pub use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use crate::util::memory::ZeroedPages;

/// An atomic integer that can live in [`ZeroedPages`].
///
/// # Safety
///
/// [`AtomicArray`] treats raw, zeroed memory as a slice of the type, and shares it among threads. So:
///
/// - bytes that are all zero must be a valid value of the type;
/// - its alignment must be no greater than an `AtomicU64`'s, which is all that the pages promise;
/// - it must change its bytes only by atomic operations, since it is reached by shared references.
///
/// No value is ever dropped.
#[allow(unsafe_code)]
pub unsafe trait Atomic: Sync {}

// SAFETY: it is laid out as a `u32`, is aligned to 4 bytes, and has only atomic operations.
#[allow(unsafe_code)]
unsafe impl Atomic for AtomicU32 {}

// SAFETY: it is laid out as a `u64`, is aligned to 8 bytes, and has only atomic operations.
#[allow(unsafe_code)]
unsafe impl Atomic for AtomicU64 {}

/// A fixed number of atomic words, which are used as a slice.
pub struct AtomicArray<T> {
    /// Large enough for `count` words.
    pages: ZeroedPages,
    count: usize,
    word: PhantomData<T>,
}

impl<T: Atomic> AtomicArray<T> {
    /// `count` zeros. Running out of address space ends the program, as it does for a `Vec`.
    pub fn new(count: usize) -> Self {
        let layout = Layout::array::<T>(count).expect("a table fits the address space");
        Self { pages: ZeroedPages::new(layout), count, word: PhantomData }
    }
}

impl<T: Atomic> Deref for AtomicArray<T> {
    type Target = [T];

    #[inline(always)]
    #[allow(unsafe_code)]
    fn deref(&self) -> &[T] {
        // SAFETY: the pages belong to this value, are large enough for `count` words, and are only
        // ever reached through this slice. By the contract of `Atomic` they are aligned for `T`, the
        // zeros that they began as are values of `T`, and sharing those is no data race.
        unsafe { std::slice::from_raw_parts(self.pages.start().cast(), self.count) }
    }
}
