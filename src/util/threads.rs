//! Work that is shared among the cores.
//!
//! Everything here runs on rayon's pool. Where no thread can be started, as in a browser, the pool
//! is the calling thread alone. So no piece of work may wait for another to start.

pub use rayon::{in_place_scope, join, prelude, scope};

/// The number of threads that share the work.
pub fn count() -> usize {
    rayon::current_num_threads()
}
