//! Hints to the processor's caches. They do nothing except on x86-64, AArch64 and WebAssembly.

/// Asks for a value that is about to be used to be brought into the first-level cache.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    prefetch_into::<1, T>(value);
}

/// Asks for a value that is needed later to be brought into the second-level cache.
#[inline(always)]
pub fn prefetch_for_later<T>(value: &T) {
    prefetch_into::<2, T>(value);
}

#[inline(always)]
#[allow(unsafe_code, unused_variables)]
fn prefetch_into<const CACHE_LEVEL: u32, T>(value: &T) {
    let address = std::ptr::from_ref(value);
    // SAFETY: every x86-64 processor has the instructions, and they change nothing but the cache.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        match CACHE_LEVEL {
            1 => _mm_prefetch::<_MM_HINT_T0>(address.cast()),
            _ => _mm_prefetch::<_MM_HINT_T1>(address.cast()),
        }
    }
    // SAFETY: every AArch64 processor has the instructions, and they change nothing but the cache.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!(
            "prfm pldl{level}keep, [{address}]",
            level = const CACHE_LEVEL,
            address = in(reg) address,
            options(nostack, readonly, preserves_flags),
        );
    }
    // WebAssembly has no hint. A load whose value is unused does as well, since the processor goes on
    // past it.
    // SAFETY: the byte is part of a value that is borrowed, there is no other thread to write it, and
    // it may be uninitialised.
    #[cfg(all(target_family = "wasm", not(target_feature = "atomics")))]
    if CACHE_LEVEL == 1 && size_of::<T>() > 0 {
        unsafe { address.cast::<std::mem::MaybeUninit<u8>>().read_volatile() };
    }
}
