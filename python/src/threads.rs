//! The threads that step worlds, in a process that may have been forked.

use std::process;
use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Does some work with threads to share it. A forked process has none of its parent's threads, and
/// would wait for them for ever, so it gets a pool of its own.
pub fn with_pool<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();
    static FORKED: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);

    let id = process::id();
    if *FIRST_PROCESS.get_or_init(|| id) == id {
        return Ok(work());
    }
    let mut forked = FORKED.lock().unwrap_or_else(PoisonError::into_inner);
    let pool = match *forked {
        Some((owner, pool)) if owner == id => pool,
        _ => {
            &*Box::leak(Box::new(ThreadPoolBuilder::new().build().map_err(std::io::Error::other)?))
        }
    };
    *forked = Some((id, pool));
    drop(forked);
    Ok(pool.install(work))
}
