//! The threads that step worlds, in a process that may have been forked.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;
use std::{io, panic, process, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};
use teralife::internal::bindings::Interrupt;

/// How often the signal handlers are run while another thread does some work.
const SIGNAL_POLL: Duration = Duration::from_millis(50);
/// How long interrupted work is waited for. That is several of an engine's time slices.
const TIME_TO_END: Duration = Duration::from_secs(1);
/// The stack of a program's main thread on Linux, on which the library's other calls run.
const STACK_BYTES: usize = 8 << 20;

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

/// Does some work on a thread of its own, while this one polls `goes_on`. Once that is false, the
/// work is interrupted, and the result is `None`. Work that is slow to end is left to end by itself.
pub fn run_interruptibly<T: Send + 'static>(
    goes_on: &dyn Fn() -> bool,
    work: impl FnOnce(&Interrupt) -> T + Send + 'static,
) -> io::Result<Option<T>> {
    let pool = pool_if_forked()?;
    let interrupt = Interrupt::default();
    let (sender, finished) = mpsc::channel();
    let its_interrupt = interrupt.clone();
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let result = match pool {
            Some(pool) => pool.install(|| work(&its_interrupt)),
            None => work(&its_interrupt),
        };
        drop(sender.send(result));
    })?;
    loop {
        match finished.recv_timeout(SIGNAL_POLL) {
            Ok(result) => return Ok(Some(result)),
            Err(RecvTimeoutError::Timeout) if goes_on() => {}
            Err(RecvTimeoutError::Timeout) => break,
            Err(RecvTimeoutError::Disconnected) => {
                panic::resume_unwind(worker.join().expect_err("only a panic sends no result"))
            }
        }
    }
    interrupt.request();
    drop(finished.recv_timeout(TIME_TO_END));
    Ok(None)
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
