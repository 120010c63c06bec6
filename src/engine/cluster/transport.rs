//! All of teralife's MPI calls.

use std::fmt::Display;
use std::io::{self, Write};

use mpi::Threading;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::engine::slabs::{GhostMessage, RankShare};
use crate::grid::texel::Texel;
use crate::{Error, Result};

/// The tag of all that goes through [`send`].
const VALUE_TAG: mpi::Tag = 1;
/// The tag of ghost rows.
const GHOST_TAG: mpi::Tag = 2;

/// This process's membership of the MPI job. Dropping it finalizes MPI.
pub struct MpiJob {
    _universe: Universe,
    pub share: RankShare,
    /// Its number among the ranks on its machine.
    pub local_rank: usize,
}

impl MpiJob {
    /// Initializes MPI. Any thread may then call it, though only one at a time.
    pub fn join() -> Result<Self> {
        let joined = mpi::initialize_with_threading(Threading::Serialized)
            .filter(|&(_, granted)| granted >= Threading::Serialized);
        let (universe, _) = joined.ok_or_else(|| {
            Error::OtherProgram(
                "this MPI lacks MPI_THREAD_SERIALIZED; use another build of it".into(),
            )
        })?;
        let world = universe.world();
        let share = RankShare { rank: world.rank() as usize, ranks: world.size() as usize, swap };
        let local_rank = world.split_shared(world.rank()).rank() as usize;
        Ok(Self { _universe: universe, share, local_rank })
    }
}

/// Aborts the job on a panic. Finalizing MPI would deadlock: it waits for the other ranks, which
/// are waiting for this one.
impl Drop for MpiJob {
    fn drop(&mut self) {
        if std::thread::panicking() {
            abort(&"it has panicked");
        }
    }
}

/// Sends a value as JSON, and then some bytes.
pub fn send(rank: usize, value: &impl Serialize, bytes: &[u8]) {
    let world = SimpleCommunicator::world();
    let text = serde_json::to_vec(value).unwrap_or_else(|error| abort(&error));
    for part in [&text[..], bytes] {
        world.process_at_rank(rank as i32).send_with_tag(part, VALUE_TAG);
    }
}

/// Waits for the value and the bytes that a rank has sent with [`send`].
pub fn receive<T: DeserializeOwned>(rank: usize) -> (T, Vec<u8>) {
    let world = SimpleCommunicator::world();
    let receive_part =
        || world.process_at_rank(rank as i32).receive_vec_with_tag::<u8>(VALUE_TAG).0;
    let text = receive_part();
    let bytes = receive_part();
    match serde_json::from_slice(&text) {
        Ok(value) => (value, bytes),
        Err(error) => abort(&format!("{error}; every rank must run the same teralife")),
    }
}

/// Exchanges ghost rows with the neighbouring ranks, for [`RankShare::swap`]. The sends do not
/// block, so two ranks that send to each other cannot deadlock.
fn swap(outgoing: &[GhostMessage]) -> Vec<Vec<Texel>> {
    let world = SimpleCommunicator::world();
    let peer = |message: &GhostMessage| world.process_at_rank(message.to_rank as i32);
    mpi::request::scope(|scope| {
        let mut sends = Vec::new();
        for message in outgoing {
            let words = message.texels.as_flattened();
            sends.push(peer(message).immediate_send_with_tag(scope, words, GHOST_TAG));
        }
        // Two ranks on a torus send each other two messages. The first is sent upwards and arrives
        // from below, so they are received in the opposite order.
        let receive = |message: &GhostMessage| {
            let (words, _) = peer(message).receive_vec_with_tag::<u32>(GHOST_TAG);
            let (texels, _) = words.as_chunks();
            texels.to_vec()
        };
        let mut incoming: Vec<_> = outgoing.iter().rev().map(receive).collect();
        sends.into_iter().for_each(|send| send.wait_without_status());
        incoming.reverse();
        incoming
    })
}

/// Ends the whole job at once.
pub fn abort(why: &dyn Display) -> ! {
    let world = SimpleCommunicator::world();
    let _ = writeln!(io::stderr(), "error: rank {}: {why}", world.rank());
    world.abort(1)
}
