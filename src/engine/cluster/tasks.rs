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
        let (others, mut tasks) = (1..tasks.len(), tasks.into_iter());
        let own = tasks.next();
        others.clone().zip(tasks).for_each(|(rank, task)| transport::send(rank, &Some(task), &[]));
        let own = own.map(&mut work);
        own.into_iter().chain(others.map(|rank| transport::receive(rank).0)).collect()
    });
    (1..job.share.ranks).for_each(|rank| transport::send(rank, &None::<Task>, &[]));
    Ok(Some(led))
}
