//! Arrays of atomic words that start as zeros, and take memory only where they are touched.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, AtomicU64};

use memmap2::{MmapMut, MmapRaw};

/// An array of at least this many bytes asks for huge pages. Lookups in a hash table would
/// otherwise spend most of their time on page tables.
#[cfg(target_os = "linux")]
const HUGE_PAGE: usize = 2 << 20;

pub struct AtomicArray<T> {
    map: MmapRaw,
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
        let map = MmapMut::map_anon(layout.size())
            .unwrap_or_else(|_| std::alloc::handle_alloc_error(layout));
        #[cfg(target_os = "linux")]
        if layout.size() >= HUGE_PAGE {
            let _ = map.advise(memmap2::Advice::HugePage);
        }
        Self { map: map.into(), word: PhantomData }
    }
}

impl<T: Atomic> Deref for AtomicArray<T> {
    type Target = [T];

    #[inline(always)]
    #[allow(unsafe_code)]
    fn deref(&self) -> &[T] {
        // SAFETY: the map is private to this value, aligned to a page and initialised, and it is
        // only ever reached through these atomics.
        unsafe {
            std::slice::from_raw_parts(
                self.map.as_mut_ptr().cast(),
                self.map.len() / size_of::<T>(),
            )
        }
    }
}
