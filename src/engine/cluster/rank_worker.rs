//! Handles rank 0's requests on one rank.

use std::collections::HashMap;
use std::mem;

use super::messages::{LeaderMessage, PortableGrid, RankError, RankRequest, RankResponse};
use super::transport;
use crate::Result;
use crate::engine::slabs::{RankShare, Slabs};
use crate::engine::{Backend, CellReader, Engine, SlabBackend};
use crate::grid::{Cells, Soup};
use crate::util::interrupt::Interrupt;

pub struct RankWorker {
    share: RankShare,
    /// If it could not be opened, the error is reported by each request that makes a world.
    backend: std::result::Result<SlabBackend, RankError>,
    /// Its share of each world, by number. There are two worlds under `--verify`.
    worlds: HashMap<u64, Slabs>,
}

impl RankWorker {
    pub fn new(share: RankShare, backend: Result<SlabBackend>) -> Self {
        Self { share, backend: backend.map_err(RankError::from), worlds: HashMap::new() }
    }

    /// Receives and answers rank 0's requests, until it ends the job.
    pub fn serve(mut self) -> Result<()> {
        let interrupt = Interrupt::catch()?;
        while let (LeaderMessage::Request { world, request }, bytes) = transport::receive(0) {
            let mut outcome = self.handle(world, request, &bytes).map_err(RankError::from);
            let mut response_bytes = Vec::new();
            if let Ok(response) = &mut outcome {
                response.is_signalled = interrupt.is_requested();
                response_bytes = mem::take(&mut response.bytes);
            }
            transport::send(0, &outcome, &response_bytes);
        }
        Ok(())
    }

    /// Handles a request about the world of this number. `bytes` are those that were sent with it.
    pub fn handle(
        &mut self,
        number: u64,
        request: RankRequest,
        bytes: &[u8],
    ) -> Result<RankResponse> {
        let mut response = RankResponse::default();
        match (request, self.worlds.get_mut(&number)) {
            (RankRequest::Make { world, on_cpu }, _) => {
                let slabs = self.make_share(world, on_cpu)?;
                response.slab_tops = slabs.partition().slab_tops;
                response.pass_length = slabs.pass_length();
                self.worlds.insert(number, slabs);
            }
            // A world that this rank failed to make is still removed from every rank.
            (RankRequest::Remove, _) | (_, None) => drop(self.worlds.remove(&number)),
            (RankRequest::FillRandom { key, threshold, extras, inverted }, Some(slabs)) => {
                let mut soup = Soup::uniform(slabs.world().require_a_grid()?.size, inverted);
                soup.key = key;
                soup.threshold = threshold;
                soup.extras = extras;
                slabs.fill_random(&soup)?;
            }
            (RankRequest::Read(rect), Some(slabs)) => {
                response.bytes = slabs.read(rect)?.bytes(rect.top..rect.bottom()).to_vec();
            }
            (RankRequest::Write(rect), Some(slabs)) => {
                let mut cells = Cells::new(rect, slabs.world().rule.layers());
                cells.bytes_mut(rect.top..rect.bottom()).copy_from_slice(bytes);
                slabs.write(&cells)?;
            }
            (RankRequest::Clear, Some(slabs)) => slabs.clear()?,
            (RankRequest::OccupiedRects, Some(slabs)) => {
                response.occupied_rects = slabs.occupied_rects()?;
            }
            (RankRequest::Tally, Some(slabs)) => response.tally = slabs.tally()?,
            (RankRequest::Population, Some(slabs)) => response.population = slabs.population()?,
            (RankRequest::Turnover, Some(slabs)) => response.turnover = slabs.turnover()?,
            (RankRequest::CountBlocks(blocks), Some(slabs)) => {
                response.bytes = bytemuck::cast_slice(&slabs.count_blocks(blocks)?).to_vec();
            }
            (RankRequest::Prepare(generations), Some(slabs)) => slabs.prepare(generations)?,
            (RankRequest::Act(action), Some(slabs)) => {
                // The ranks beside this one may be waiting for its ghost rows, and would wait for
                // ever. So an error aborts the job.
                response.is_done =
                    slabs.act(action).unwrap_or_else(|error| transport::abort(&error));
            }
        }
        Ok(response)
    }

    fn make_share(&self, world: PortableGrid, on_cpu: bool) -> Result<Slabs> {
        let world = world.parse()?;
        let own = self.backend.clone().map_err(|failure| failure.into_error(""))?;
        let backend = if on_cpu && own.gpu().is_some() { SlabBackend::cpu() } else { own };
        backend.share(world, self.share)
    }
}
