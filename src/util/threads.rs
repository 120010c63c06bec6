//! Work that is shared among the cores.
//!
//! Most of it runs on rayon's global pool. Where no thread can be started, as in a browser, that
//! pool is the calling thread alone. So no piece of work on it may wait for another to start.

use std::io;
/// For work that needs a thread to itself. These panic in a browser, so only code that a browser
/// never reaches may start a thread: several GPUs at once, sweeps and searches.
pub use std::thread::{scope as dedicated_scope, spawn as spawn_dedicated};

pub use rayon::{ThreadPool, join, prelude, scope};

/// The number of threads in the current pool.
pub fn count() -> usize {
    rayon::current_num_threads()
}

/// A pool of its own, for work that must not hold up the global pool.
pub fn new_pool(threads: usize) -> io::Result<ThreadPool> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(io::Error::other)
}
