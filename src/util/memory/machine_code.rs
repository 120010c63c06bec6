//! Memory for instructions that the program has made.

/// Instructions that the processor may run, and that nothing changes.
pub struct MachineCode(pages::CodePages);

impl MachineCode {
    /// `None` where the system forbids new code.
    #[cfg_attr(target_arch = "aarch64", allow(unsafe_code))]
    pub fn new(instructions: &[u8]) -> Option<Self> {
        let code = Self(pages::CodePages::new(instructions)?);
        // An Arm processor's instruction cache does not notice writes by itself.
        // SAFETY: the range is that of the instructions, which are mapped.
        #[cfg(target_arch = "aarch64")]
        unsafe { clear_cache::clear_cache(code.start(), code.start().add(instructions.len())) }
            .then_some(())?;
        Some(code)
    }

    /// The first instruction.
    pub fn start(&self) -> *const u8 {
        self.0.start()
    }
}

#[cfg(not(all(target_os = "macos", target_arch = "aarch64")))]
mod pages {
    use memmap2::{Mmap, MmapMut};

    pub struct CodePages(Mmap);

    impl CodePages {
        pub fn new(instructions: &[u8]) -> Option<Self> {
            let mut pages = MmapMut::map_anon(instructions.len()).ok()?;
            pages.copy_from_slice(instructions);
            pages.make_exec().ok().map(Self)
        }

        pub fn start(&self) -> *const u8 {
            self.0.as_ptr()
        }
    }
}

/// On Apple silicon, new code belongs in pages that were mapped with `MAP_JIT`. Each thread may either
/// write all such pages or run them, and switches between the two.
#[cfg(all(target_os = "macos", target_arch = "aarch64"))]
#[allow(unsafe_code)]
mod pages {
    use std::ffi::c_void;
    use std::ptr;

    pub struct CodePages {
        start: *mut c_void,
        length: usize,
    }

    // SAFETY: the pages belong to this value, and are never written once it exists.
    unsafe impl Send for CodePages {}
    // SAFETY: as for `Send`.
    unsafe impl Sync for CodePages {}

    impl CodePages {
        /// `None` under the hardened runtime, unless the program is entitled to make code.
        pub fn new(instructions: &[u8]) -> Option<Self> {
            let length = instructions.len();
            let access = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
            let kind = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_JIT;
            // SAFETY: this maps new pages, wherever the system likes.
            let start = unsafe { libc::mmap(ptr::null_mut(), length, access, kind, -1, 0) };
            if start == libc::MAP_FAILED {
                return None;
            }
            // SAFETY: the pages have room for the instructions. This thread runs no such code while
            // it may write them, and other threads are not affected.
            unsafe {
                libc::pthread_jit_write_protect_np(0);
                ptr::copy_nonoverlapping(instructions.as_ptr(), start.cast(), length);
                libc::pthread_jit_write_protect_np(1);
            }
            Some(Self { start, length })
        }

        pub fn start(&self) -> *const u8 {
            self.start.cast()
        }
    }

    impl Drop for CodePages {
        fn drop(&mut self) {
            // SAFETY: the pages were mapped by `new`, and their code is run only while this value lives.
            unsafe { libc::munmap(self.start, self.length) };
        }
    }
}
