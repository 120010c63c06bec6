//! Work on rayon's pools of threads.

use std::io;

pub use rayon::{ThreadPool, join, prelude, scope};

/// The number of threads in the current pool.
pub fn count() -> usize {
    rayon::current_num_threads()
}

/// A pool of its own, for work that must not hold up the global pool.
pub fn new_pool(threads: usize) -> io::Result<ThreadPool> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(io::Error::other)
}
