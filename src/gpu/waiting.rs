//! The one place where a thread blocks on a device.
//!
//! wgpu reports finished work through callbacks. A browser calls them by itself, but a native
//! device calls them only while it is being polled. So each time that one of our futures is polled,
//! it polls its device, in one of two ways:
//!
//! - Inside [`wait`], the thread sleeps until the future's submission is done.
//! - Anywhere else, the device only reports what is done already. A browser wakes the future later. A
//!   native caller polls it again when it likes.
//!
//! A browser's thread cannot sleep, since the callbacks come from its event loop. There, [`wait`]
//! uses the [`Suspender`] that the program has set.

use std::cell::Cell;
use std::future::poll_fn;
use std::panic::{self, AssertUnwindSafe};
use std::pin::{Pin, pin};
use std::sync::OnceLock;

use futures_channel::oneshot;
use wgpu::{PollType, SubmissionIndex};

use super::device::Gpu;
use crate::Result;
use crate::util::IN_A_BROWSER;

thread_local! {
    /// Whether this thread is asleep in [`wait`], or about to be.
    static IS_WAITING: Cell<bool> = const { Cell::new(false) };
}

/// Runs a future to its end. While the future is pending, it suspends the calls that led to it, and
/// lets the browser's event loop run.
pub type Suspender = fn(Pin<&mut dyn Future<Output = ()>>);

static SUSPENDER: OnceLock<Suspender> = OnceLock::new();

/// Makes [`wait`] work in a browser. Only the first call counts.
pub fn set_suspender(suspender: Suspender) {
    SUSPENDER.get_or_init(|| suspender);
}

/// Returns a future's output, when it is ready. The caller goes no further until then.
pub fn wait<T>(future: impl Future<Output = T>) -> T {
    if IN_A_BROWSER { suspend_for(future) } else { sleep_for(future) }
}

fn suspend_for<T>(future: impl Future<Output = T>) -> T {
    let suspender = SUSPENDER.get().expect("a browser's program sets a suspender");
    let mut output = None;
    suspender(pin!(async { output = Some(future.await) }));
    output.expect("the future has been run to its end")
}

fn sleep_for<T>(future: impl Future<Output = T>) -> T {
    /// Puts [`IS_WAITING`] back as it was, also if the future panics.
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            IS_WAITING.set(self.0);
        }
    }

    let _restore = Restore(IS_WAITING.replace(true));
    pollster::block_on(future)
}

impl Gpu {
    /// Is ready when the device has finished a submission, and freed the memory of its uploads.
    /// Only a download, or [`Gpu::finish`], proves that the work has run.
    pub async fn completion(&self, submission: SubmissionIndex) -> Result<()> {
        if IS_WAITING.get() {
            // wgpu's callback is for all the work in the queue, which may include a later
            // submission from another thread. A thread that can sleep need not wait for that.
            return self.poll_device(&submission);
        }
        let (sender, mut done) = oneshot::channel();
        self.queue.on_submitted_work_done(move || _ = sender.send(()));
        poll_fn(|context| {
            self.poll_device(&submission)?;
            Pin::new(&mut done).poll(context).map_err(|error| self.failed(error))
        })
        .await
    }

    /// Has wgpu call the callbacks of finished work, and returns the device's error if it has one.
    /// Inside [`wait`], it first sleeps until the submission is done.
    pub(super) fn poll_device(&self, submission: &SubmissionIndex) -> Result<()> {
        self.check()?;
        let poll_type = if IS_WAITING.get() {
            PollType::Wait { submission_index: Some(submission.clone()), timeout: None }
        } else {
            PollType::Poll
        };
        // When the driver reports a lost device here, wgpu panics.
        let polled = panic::catch_unwind(AssertUnwindSafe(|| self.device.poll(poll_type)))
            .map_err(|_| self.give_up("the device was lost"))?;
        self.check()?;
        polled.map(drop).map_err(|error| self.failed(error))
    }
}

/// Keeps wgpu's panic for a lost device from being printed, since it is turned into an error.
pub fn silence_caught_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !info.payload_as_str().is_some_and(|text| text.starts_with("Error in Device::poll")) {
            print(info);
        }
    }));
}

/// Polls a future until it is ready, as a browser would. It never lets the thread block on a
/// device.
#[cfg(test)]
pub fn poll_until_ready<T>(future: impl Future<Output = T>) -> T {
    use std::task::{Context, Poll, Waker};

    let mut future = pin!(future);
    loop {
        match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(output) => return output,
            Poll::Pending => std::thread::yield_now(),
        }
    }
}
