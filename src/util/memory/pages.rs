//! Memory for large tables, which is mapped straight from the system.

use std::alloc::Layout;

/// Bytes that start as zeros, and are aligned for any integer. Where the system can map them, they
/// take memory only once they are touched.
pub struct ZeroedPages {
    #[cfg(not(target_family = "wasm"))]
    pages: memmap2::MmapRaw,
    /// WebAssembly has no maps, and so these come from the allocator.
    #[cfg(target_family = "wasm")]
    pages: Box<[std::sync::atomic::AtomicU64]>,
}

#[cfg(not(target_family = "wasm"))]
impl ZeroedPages {
    /// Running out of address space ends the program, as it does for a `Vec`.
    pub fn new(layout: Layout) -> Self {
        let map = memmap2::MmapMut::map_anon(layout.size())
            .unwrap_or_else(|_| std::alloc::handle_alloc_error(layout));
        // Lookups in a large hash table would otherwise spend most of their time on page tables.
        #[cfg(target_os = "linux")]
        {
            const HUGE_PAGE: usize = 2 << 20;
            if layout.size() >= HUGE_PAGE {
                let _ = map.advise(memmap2::Advice::HugePage);
            }
        }
        Self { pages: map.into() }
    }

    /// The first byte. The bytes may be written through it, with atomics if they are shared.
    #[inline(always)]
    pub fn start(&self) -> *const u8 {
        self.pages.as_ptr()
    }
}

#[cfg(target_family = "wasm")]
impl ZeroedPages {
    pub fn new(layout: Layout) -> Self {
        let words = layout.size().div_ceil(size_of::<u64>());
        Self { pages: std::iter::repeat_with(Default::default).take(words).collect() }
    }

    #[inline(always)]
    pub fn start(&self) -> *const u8 {
        self.pages.as_ptr().cast()
    }
}
