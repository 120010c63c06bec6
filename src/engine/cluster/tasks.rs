//! Independent tasks, one for each rank at a time.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::transport::{self, MpiJob};
use crate::Result;

/// Joins the job. Rank 0 calls `lead` with the number of ranks, and a function that has each of up to
/// so many tasks done by a rank. The other ranks only `work`, and return `None`.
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
    let led = lead(job.share.ranks, &mut |tasks| {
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
    (1..job.share.ranks).for_each(|rank| transport::send(rank, &None::<Task>, &[]));
    Ok(Some(led))
}
