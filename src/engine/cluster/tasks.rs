//! Shares independent tasks, such as a search's batches of soups, among the ranks of an MPI job.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::transport::{self, MpiJob};
use crate::Result;

/// Joins the job. Rank 0 calls `lead`, and returns its result. The other ranks call `work` on each
/// task that they are sent, and return `None` once `lead` has returned.
///
/// `lead` is given the number of ranks, and a function that runs one round. A round has at most one
/// task for each rank, and returns the results in the order of the tasks.
pub fn share_tasks<Task, Done, T>(
    mut work: impl FnMut(Task) -> Done,
    lead: impl FnOnce(usize, &mut dyn FnMut(Vec<Task>) -> Vec<Done>) -> T,
) -> Result<Option<T>>
where
    Task: Serialize + DeserializeOwned,
    Done: Serialize + DeserializeOwned,
{
    let job = MpiJob::join()?;
    if job.share.rank > 0 {
        while let (Some(task), _) = transport::receive::<Option<Task>>(0) {
            transport::send(0, &work(task), &[]);
        }
        return Ok(None);
    }
    let outcome = lead(job.share.ranks, &mut |tasks| {
        // Task 0 is done here, and task n by rank n.
        let other_ranks = 1..tasks.len();
        let mut tasks = tasks.into_iter();
        let own_task = tasks.next();
        for (rank, task) in other_ranks.clone().zip(tasks) {
            transport::send(rank, &Some(task), &[]);
        }
        let mut results = Vec::from_iter(own_task.map(&mut work));
        results.extend(other_ranks.map(|rank| transport::receive::<Done>(rank).0));
        results
    });
    // No task means that the job is over.
    (1..job.share.ranks).for_each(|rank| transport::send(rank, &None::<Task>, &[]));
    Ok(Some(outcome))
}
