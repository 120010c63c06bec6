//! Work that is shared among the cores.
//!
//! Most of it runs on rayon's global pool. A browser has one thread, and does the same work in order.
//! So no piece of work may wait for another to start.

#[cfg(target_family = "wasm")]
mod in_order;
#[cfg(not(target_family = "wasm"))]
mod pool;

/// For work that needs a thread to itself. These panic in a browser, so only code that a browser
/// never reaches may start a thread: several GPUs at once, sweeps and searches.
pub use std::thread::{scope as dedicated_scope, spawn as spawn_dedicated};

#[cfg(target_family = "wasm")]
pub use in_order::{count, join, prelude, scope};
#[cfg(not(target_family = "wasm"))]
pub use pool::{ThreadPool, count, join, new_pool, prelude, scope};
