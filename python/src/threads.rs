//! The threads that step worlds, in a process that may have been forked.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;
use std::{io, process};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// How often a forked process runs its signal handlers during some work.
const SIGNAL_POLL: Duration = Duration::from_millis(50);

/// Does some work with threads to share it. The work is given a function that says whether to go on.
/// `goes_on` is only ever called on this thread, since Python runs signal handlers on no other.
pub fn run<T: Send>(
    goes_on: &dyn Fn() -> bool,
    work: impl FnOnce(&dyn Fn() -> bool) -> T + Send,
) -> io::Result<T> {
    let Some(pool) = pool_if_forked()? else { return Ok(work(goes_on)) };
    // The work runs in the pool, while this thread polls `goes_on` and passes on its answer.
    let is_wanted = &AtomicBool::new(true);
    let (sender, finished) = mpsc::channel();
    let result = pool.in_place_scope(|scope| {
        scope.spawn(move |_| drop(sender.send(work(&|| is_wanted.load(Ordering::Relaxed)))));
        loop {
            match finished.recv_timeout(SIGNAL_POLL) {
                Err(RecvTimeoutError::Timeout) => is_wanted.store(goes_on(), Ordering::Relaxed),
                result => return result,
            }
        }
    });
    Ok(result.expect("the scope passes on a panic of the work"))
}

/// A forked process has none of its parent's threads, and would wait for them for ever, so it gets
/// a pool of its own.
fn pool_if_forked() -> io::Result<Option<&'static ThreadPool>> {
    /// The id of the process that first called the library, and so has rayon's own threads.
    static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();
    /// A process's id and its pool. A pool that was inherited has no threads, so none is ever dropped.
    static FORKED: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);

    let id = process::id();
    if *FIRST_PROCESS.get_or_init(|| id) == id {
        return Ok(None);
    }
    let mut forked = FORKED.lock().unwrap_or_else(PoisonError::into_inner);
    let pool = match *forked {
        Some((owner, pool)) if owner == id => pool,
        _ => &*Box::leak(Box::new(ThreadPoolBuilder::new().build().map_err(io::Error::other)?)),
    };
    *forked = Some((id, pool));
    Ok(Some(pool))
}
