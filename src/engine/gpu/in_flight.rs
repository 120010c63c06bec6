//! The submissions of steps that the device may still be working on.
//!
//! There are at most two: one that runs, and one that is queued behind it so that the device never
//! idles. Each ends by downloading the number of jobs in its last batch. That proves that the
//! submission has run, and tells the host when the world has come to rest.
//!
//! A submission takes some tens of milliseconds, which is far too short for a system's watchdog to
//! reset the driver.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use crate::Result;
use crate::gpu::Download;

/// A submission of steps that may not be done.
pub struct SubmittedSteps {
    /// The number of jobs in its last batch.
    pub job_count: Download<u32>,
    /// The length of that batch's passes, if its jobs were the cells near changes. If there turn
    /// out to be no jobs, then a pass of this length changes nothing.
    pub period_if_idle: Option<u32>,
}

#[derive(Default)]
pub struct InFlight {
    /// The submission before `latest`. While there is one, there is no room for another.
    earlier: Option<SubmittedSteps>,
    /// The last submission, until it is known to be done.
    latest: Option<SubmittedSteps>,
    /// A length of pass that a finished submission has shown to change nothing.
    rest_period: Option<u32>,
}

impl InFlight {
    /// A length of pass that is known to leave the present cells as they are.
    pub fn rest_period(&self) -> Option<u32> {
        self.rest_period
    }

    /// Adds a submission. [`InFlight::poll_room`] must have been ready since the last was added.
    pub fn push(&mut self, submitted: SubmittedSteps) {
        assert!(self.earlier.is_none(), "two submissions are in flight already");
        self.earlier = self.latest.replace(submitted);
        self.rest_period = None;
    }

    /// Is ready when at most one submission is in flight.
    pub fn poll_room(&mut self, context: &mut Context<'_>) -> Poll<Result<()>> {
        if self.earlier.is_some() {
            let shown = ready!(poll_rest_period(&mut self.earlier, context))?;
            // What the earlier one has shown still holds only if the latest made the same passes.
            let latest = self.latest.as_ref().and_then(|latest| latest.period_if_idle);
            self.rest_period = shown.filter(|&period| Some(period) == latest);
        }
        Poll::Ready(Ok(()))
    }

    /// A future that is ready when there is room for another submission.
    pub async fn room(&mut self) -> Result<()> {
        poll_fn(|context| self.poll_room(context)).await
    }

    /// Is ready when no submission is in flight.
    pub async fn idle(&mut self) -> Result<()> {
        self.room().await?;
        if self.latest.is_some() {
            self.rest_period =
                poll_fn(|context| poll_rest_period(&mut self.latest, context)).await?;
        }
        Ok(())
    }

    /// Forgets all evidence that the world is at rest, because its cells are being changed.
    pub fn forget_rest(&mut self) {
        self.rest_period = None;
        for submitted in self.earlier.iter_mut().chain(&mut self.latest) {
            submitted.period_if_idle = None;
        }
    }
}

/// Is ready when the submission in `slot` is done, and then empties the slot. It gives the length
/// of pass, if any, that the submission has shown to change nothing.
fn poll_rest_period(
    slot: &mut Option<SubmittedSteps>,
    context: &mut Context<'_>,
) -> Poll<Result<Option<u32>>> {
    let submitted = slot.as_mut().expect("a submission is in flight");
    let job_count = ready!(Pin::new(&mut submitted.job_count).poll(context));
    let period = submitted.period_if_idle;
    *slot = None;
    Poll::Ready(job_count.map(|jobs| period.filter(|_| jobs == 0)))
}
