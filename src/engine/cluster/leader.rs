//! Rank 0's side of the job: it sends requests to the ranks, and collects their responses.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::messages::{LeaderMessage, RankError, RankRequest, RankResponse};
use super::rank_worker::RankWorker;
use super::transport;
use crate::Result;

/// Rank 0's handle on the job, which all its worlds share.
pub struct Leader {
    pub ranks: usize,
    /// Rank 0's own worker. This lock also keeps two threads from calling MPI at once.
    own_worker: Mutex<RankWorker>,
    /// The number of worlds made so far.
    worlds: AtomicU64,
}

impl Leader {
    pub fn new(ranks: usize, own_worker: RankWorker) -> Self {
        Self { ranks, own_worker: own_worker.into(), worlds: AtomicU64::new(0) }
    }
}

/// A request for one rank.
pub struct RankCall {
    pub rank: usize,
    pub request: RankRequest,
    /// The cells of a write, and otherwise empty.
    pub bytes: Vec<u8>,
}

impl RankCall {
    pub fn new(rank: usize, request: RankRequest) -> Self {
        Self { rank, request, bytes: Vec::new() }
    }
}

/// The number by which the ranks know one world. Dropping it frees every rank's share of that
/// world.
pub struct WorldHandle {
    leader: Arc<Leader>,
    number: u64,
}

impl WorldHandle {
    /// A handle with a new number. The ranks have no such world until they are asked to make it.
    pub fn new(leader: &Arc<Leader>) -> Self {
        Self { leader: leader.clone(), number: leader.worlds.fetch_add(1, Ordering::Relaxed) }
    }

    pub fn ranks(&self) -> usize {
        self.leader.ranks
    }

    /// Sends the same request to every rank, and returns their responses in order.
    pub fn ask_all(&self, request: RankRequest) -> Result<Vec<RankResponse>> {
        self.ask((0..self.ranks()).map(|rank| RankCall::new(rank, request.clone())).collect())
    }

    /// Makes some calls, which the ranks work on in parallel, and returns the responses in order.
    /// The ranks must be in ascending order: rank 0 does its own part before it waits for any
    /// other.
    pub fn ask(&self, calls: Vec<RankCall>) -> Result<Vec<RankResponse>> {
        let mut own_worker = self.leader.own_worker.lock().unwrap_or_else(PoisonError::into_inner);
        for call in calls.iter().filter(|call| call.rank > 0) {
            let message =
                LeaderMessage::Request { world: self.number, request: call.request.clone() };
            transport::send(call.rank, &message, &call.bytes);
        }
        let respond = |call: RankCall| match call.rank {
            0 => own_worker.handle(self.number, call.request, &call.bytes),
            rank => receive_response(rank),
        };
        // Receive every response, even after a failure, or it would be read as the response to the
        // next request.
        let responses: Vec<Result<RankResponse>> = calls.into_iter().map(respond).collect();
        responses.into_iter().collect()
    }
}

impl Drop for WorldHandle {
    fn drop(&mut self) {
        let _ = self.ask_all(RankRequest::Remove);
    }
}

/// Waits for another rank's response. An error names that rank.
fn receive_response(rank: usize) -> Result<RankResponse> {
    match transport::receive::<std::result::Result<RankResponse, RankError>>(rank) {
        (Ok(response), bytes) => Ok(RankResponse { bytes, ..response }),
        (Err(failure), _) => Err(failure.into_error(&format!("rank {rank}: "))),
    }
}
