//! A hint to the processor's cache.

/// Asks for a value to be brought into the second-level cache. It does nothing except on x86-64.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub fn prefetch<T>(value: &T) {
    // SAFETY: every x86-64 processor has the instruction, and it changes nothing but the cache.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(
            std::ptr::from_ref(value).cast(),
        );
    }
}
