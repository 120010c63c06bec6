//! A world that is shared among the ranks of an MPI job.
//!
//! Rank 0 runs the program as usual, on an engine that passes each call on as a request. Every
//! rank, rank 0 too, handles requests on its own share. Ghost rows go straight from rank to rank.
//!
//! | module | job |
//! |---|---|
//! | `backend`, `engine` | the engines' traits, on rank 0 |
//! | `leader`, `messages`, `rank_worker` | sending requests, what they say, and handling them |
//! | `transport` | every call of MPI |
//! | `tasks` | independent tasks in place of one world, for the search |

mod backend;
mod engine;
mod leader;
mod messages;
mod rank_worker;
mod tasks;
mod transport;

use std::io::{self, Write};
use std::sync::Arc;

use super::{Backend, EngineChoice, EngineSelector, OpenedGpus, SlabBackend};
use crate::Result;
use crate::util::engine_note::EngineNote;
use backend::ClusterBackend;
use leader::Leader;
use messages::LeaderMessage;
use rank_worker::RankWorker;
pub use tasks::share_tasks;
use transport::MpiJob;

/// Joins the job. Rank 0 calls `lead` with a selector whose engines are on all the ranks, and
/// returns its result. The other ranks handle its requests, and return `None`.
pub fn run<T>(
    choice: &EngineChoice,
    lead: impl FnOnce(EngineSelector) -> Result<T>,
) -> Result<Option<T>> {
    let job = MpiJob::join()?;
    let opened = choice.open_gpus(job.local_rank);
    if job.share.rank > 0 {
        follow(&job, choice, opened)?;
        return Ok(None);
    }
    let outcome = opened.and_then(|opened| lead(selector_for_all_ranks(&job, choice, opened)));
    // The other ranks are released even after an error.
    (1..job.share.ranks).for_each(|rank| transport::send(rank, &LeaderMessage::End, &[]));
    outcome.map(Some)
}

/// Serves rank 0 until it ends the job.
fn follow(job: &MpiJob, choice: &EngineChoice, opened: Result<OpenedGpus>) -> Result<()> {
    if let Ok(OpenedGpus { notes, .. }) = &opened {
        // A job with no GPUs at all is told so once, by rank 0.
        for note in notes.iter().filter(|&note| *note != EngineNote::NoGpuFound) {
            let _ = writeln!(io::stderr(), "note: rank {}: {note}", job.share.rank);
        }
    }
    let backend = opened.map(|opened| opened.backend.unwrap_or_else(|| choice.cpu_backend()));
    RankWorker::new(job.share, backend).serve()
}

/// Rank 0's selector, given the GPUs that rank 0 has opened.
fn selector_for_all_ranks(
    job: &MpiJob,
    choice: &EngineChoice,
    opened: OpenedGpus,
) -> EngineSelector {
    let own = opened.backend.clone().unwrap_or_else(|| choice.cpu_backend());
    let leader = Arc::new(Leader::new(job.share.ranks, RankWorker::new(job.share, Ok(own))));
    let on_all_ranks = |local: SlabBackend| -> Arc<dyn Backend> {
        Arc::new(ClusterBackend { leader: leader.clone(), local })
    };
    let gpu = opened.backend.map(on_all_ranks);
    let cpu = on_all_ranks(choice.cpu_backend());
    let selector = EngineSelector::new(choice.clone()).among(gpu, cpu);
    selector.add_notes(opened.notes);
    selector
}

#[cfg(test)]
mod tests {
    use std::env;
    use std::process::Command;

    use super::*;

    /// It runs itself under `mpirun`, with `TERALIFE_TEST_RANK` set.
    #[test]
    fn a_panic_on_one_rank_ends_the_job() {
        if env::var_os("TERALIFE_TEST_RANK").is_some() {
            let job = MpiJob::join().unwrap();
            assert_eq!(job.share.rank, 0, "a deliberate panic");
            // Rank 0 waits for an answer that never comes.
            transport::receive::<()>(1);
            return;
        }
        let ended = Command::new("mpirun")
            .args(["--allow-run-as-root", "--oversubscribe", "--timeout", "60", "-n", "2"])
            .arg(env::current_exe().unwrap())
            .args(["a_panic_on_one_rank_ends_the_job", "--nocapture"])
            .env("TERALIFE_TEST_RANK", "1")
            .output()
            .expect("this test needs mpirun, which scripts/test installs");
        let said = String::from_utf8_lossy(&ended.stderr);
        assert!(
            ended.status.code() == Some(1) && said.contains("rank 1: it has panicked"),
            "{said}"
        );
    }
}
