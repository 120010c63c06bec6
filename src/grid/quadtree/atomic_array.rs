//! Arrays of atomic words that start as zeros, and take memory only where they are touched.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::util::memory::ZeroedPages;

pub struct AtomicArray<T> {
    pages: ZeroedPages,
    count: usize,
    word: PhantomData<T>,
}

/// An integer for which zeros are a value, and which can be changed through a shared reference.
pub trait Atomic {}
impl Atomic for AtomicU32 {}
impl Atomic for AtomicU64 {}

impl<T: Atomic> AtomicArray<T> {
    /// Running out of address space ends the program, as it does for a `Vec`.
    pub fn new(count: usize) -> Self {
        let layout = std::alloc::Layout::array::<T>(count).expect("a table fits the address space");
        Self { pages: ZeroedPages::new(layout), count, word: PhantomData }
    }
}

impl<T: Atomic> Deref for AtomicArray<T> {
    type Target = [T];

    #[inline(always)]
    #[allow(unsafe_code)]
    fn deref(&self) -> &[T] {
        // SAFETY: the pages are private to this value, aligned, initialised and large enough for
        // `count` words. They are only ever reached through these atomics.
        unsafe { std::slice::from_raw_parts(self.pages.start().cast(), self.count) }
    }
}
