//! A world that is shared among the ranks of an MPI job.
//!
//! Rank 0 runs the program as usual, on an engine that passes each call on as a request. Every
//! rank, rank 0 too, handles requests on its own share. Ghost rows go straight from rank to rank.

mod engine;
mod rank_worker;
mod tasks;
mod transport;

use std::io::{self, Write};
use std::sync::Arc;

use super::{Backend, Engine, EngineChoice, EngineSelector, SlabBackend, WorldSpec};
use crate::Result;
use crate::gpu::Gpu;
use crate::util::engine_note::EngineNote;
use crate::util::error::refuse;
use engine::Cluster;
use rank_worker::{RankWorker, Request};
pub use tasks::share_tasks;

/// Joins the job. Rank 0 calls `lead` with a selector whose engines are on all the ranks; the
/// others handle its requests, and return `None`.
pub fn run<T>(
    choice: &EngineChoice,
    lead: impl FnOnce(EngineSelector) -> Result<T>,
) -> Result<Option<T>> {
    let job = transport::MpiJob::join()?;
    let cpu = SlabBackend::cpu().with_slabs(choice.slabs);
    let mut notes = Vec::new();
    let own = choice.open_gpus(job.local_rank).map(|opened| {
        notes = opened.notes;
        opened.backend.unwrap_or(cpu.clone())
    });
    if job.share.rank > 0 {
        // A job with no GPUs at all is told so once, by rank 0.
        for note in notes.iter().filter(|&note| *note != EngineNote::NoGpuFound) {
            let _ = writeln!(io::stderr(), "note: rank {}: {note}", job.share.rank);
        }
        return RankWorker::new(job.share, own).serve().map(|()| None);
    }
    let led = own.and_then(|own| {
        let cluster =
            Arc::new(Cluster::new(job.share.ranks, RankWorker::new(job.share, Ok(own.clone()))));
        let on_ranks = |local| Arc::new(ClusterBackend { cluster: cluster.clone(), local }) as _;
        let gpu = own.gpu().is_some().then(|| on_ranks(own));
        let selector = EngineSelector::new(choice.clone()).among(gpu, on_ranks(cpu));
        selector.add_notes(notes);
        lead(selector)
    });
    (1..job.share.ranks).for_each(|rank| transport::send(rank, &(0, Request::End), &[]));
    led.map(Some)
}

struct ClusterBackend {
    cluster: Arc<Cluster>,
    /// Rank 0's own backend.
    local: SlabBackend,
}

impl Backend for ClusterBackend {
    fn name(&self) -> &'static str {
        self.local.name()
    }

    fn describe(&self) -> String {
        self.local.describe()
    }

    /// Returns 0 bytes, since each rank checks its own memory when it makes its share.
    fn memory_needed(&self, world: WorldSpec) -> Result<u64> {
        let world = world.require_a_grid()?;
        world.check()?;
        if world.edges.is_twisted() {
            refuse!("a world with twisted edges cannot be shared among ranks");
        }
        self.local.check_slabs(world).map(|()| 0)
    }

    fn engine(&self, world: WorldSpec) -> Result<Box<dyn Engine>> {
        self.cluster.engine(world.require_a_grid()?, self.gpu().is_none())
    }

    fn on_cpu(&self) -> Arc<dyn Backend> {
        Arc::new(Self { cluster: self.cluster.clone(), local: SlabBackend::cpu() })
    }

    fn gpu(&self) -> Option<&Gpu> {
        self.local.gpu()
    }

    fn ranks(&self) -> usize {
        self.cluster.ranks
    }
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
            let job = transport::MpiJob::join().unwrap();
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
