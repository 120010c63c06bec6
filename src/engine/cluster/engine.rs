//! Rank 0's engine, which passes each call on to the ranks.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::rank_worker::{RankWorker, Request, Response};
use super::transport;
use crate::Result;
use crate::engine::slabs::{SlabSchedule, most_ghost_rows};
use crate::engine::{CellReader, Engine, GridSpec, Partition, WorldSpec};
use crate::grid::{Blocks, Cells, Point, Rect, Soup, Tally, Turnover};
use crate::util::error::refuse;

/// Rank 0's handle on the job. It makes engines that span all the ranks.
pub struct Cluster {
    pub ranks: usize,
    /// Rank 0's worker. This lock also serializes MPI calls.
    rank_worker: Mutex<RankWorker>,
    /// The worlds made so far. Each request carries the number of its world.
    worlds: AtomicU64,
}

impl Cluster {
    pub fn new(ranks: usize, own: RankWorker) -> Self {
        Self { ranks, rank_worker: own.into(), worlds: AtomicU64::new(0) }
    }

    pub fn engine(self: &Arc<Self>, world: GridSpec, on_cpu: bool) -> Result<Box<dyn Engine>> {
        if self.ranks > world.size.height() as usize {
            refuse!("a {} world has too few rows for {} ranks", world.size, self.ranks);
        }
        let number = self.worlds.fetch_add(1, Ordering::Relaxed);
        let mut engine = ClusterEngine {
            cluster: self.clone(),
            number,
            world,
            schedule: None,
            slabs: Vec::new(),
        };
        let responses = engine.ask_all(Request::make(world, on_cpu))?;
        let pass_length =
            responses.iter().map(|response| response.pass_length).fold(u32::MAX, u32::min);
        engine.slabs = responses.into_iter().flat_map(|response| response.slabs).collect();
        engine.schedule =
            Some(SlabSchedule::new(world, &engine.slabs, most_ghost_rows(world), pass_length));
        Ok(Box::new(engine))
    }
}

/// A world on all the ranks.
struct ClusterEngine {
    cluster: Arc<Cluster>,
    number: u64,
    world: GridSpec,
    /// `None` until the ranks have made their shares.
    schedule: Option<SlabSchedule>,
    slabs: Vec<u32>,
}

impl ClusterEngine {
    fn ask_all(&self, request: Request) -> Result<Vec<Response>> {
        self.ask((0..self.cluster.ranks).map(|rank| (rank, request.clone(), Vec::new())).collect())
    }

    /// Sends each listed rank a request and its bytes, and collects the responses. The ranks must
    /// be in ascending order, and work in parallel.
    fn ask(&self, requests: Vec<(usize, Request, Vec<u8>)>) -> Result<Vec<Response>> {
        let mut rank_worker =
            self.cluster.rank_worker.lock().unwrap_or_else(PoisonError::into_inner);
        for (rank, request, bytes) in requests.iter().filter(|(rank, ..)| *rank > 0) {
            transport::send(*rank, &(self.number, request), bytes);
        }
        let response = |(rank, request, bytes): (usize, Request, Vec<u8>)| match rank {
            0 => rank_worker.handle(self.number, request, &bytes),
            _ => Response::receive(rank),
        };
        // Receive every response, even after a failure, or it would be read as the response to the
        // next request.
        let responses: Vec<Result<Response>> = requests.into_iter().map(response).collect();
        responses.into_iter().collect()
    }

    fn reset_schedule(&mut self) {
        if let Some(schedule) = &mut self.schedule {
            schedule.reset();
        }
    }

    /// The ranks that have some of a rectangle, and their parts of it.
    fn ranks_holding(&self, rect: Rect) -> impl Iterator<Item = (usize, Rect)> + use<> {
        let (grid, ranks) = (self.world.size.rect(), self.cluster.ranks);
        (0..ranks).filter_map(move |rank| Some((rank, grid.part(rank, ranks).intersection(rect)?)))
    }
}

impl Drop for ClusterEngine {
    fn drop(&mut self) {
        let _ = self.ask_all(Request::Remove);
    }
}

impl CellReader for ClusterEngine {
    fn world(&self) -> WorldSpec {
        self.world.into()
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        let mut cells = Cells::new(rect, self.world.rule.layers());
        for band in rect.bands() {
            let responses = self.ask(
                self.ranks_holding(band)
                    .map(|(rank, part)| (rank, Request::Read(part), Vec::new()))
                    .collect(),
            )?;
            for ((_, part), response) in self.ranks_holding(band).zip(responses) {
                cells.bytes_mut(part.top..part.bottom()).copy_from_slice(&response.bytes);
            }
        }
        Ok(cells)
    }

    fn tally(&mut self) -> Result<Tally> {
        let responses = self.ask_all(Request::Tally)?;
        Ok(responses.iter().map(|response| response.tally).fold(Tally::default(), Tally::plus))
    }

    fn population(&mut self) -> Result<u64> {
        let responses = self.ask_all(Request::Population)?;
        Ok(responses.iter().map(|response| response.tally.population).sum())
    }

    fn turnover(&mut self) -> Result<Turnover> {
        Ok(self.ask_all(Request::Turnover)?.iter().map(|response| response.turnover).sum())
    }

    fn count_blocks(&mut self, blocks: Blocks) -> Result<Vec<u64>> {
        let mut counts = vec![0; blocks.count()];
        // Each rank counts only the rows of blocks that it has cells of.
        for (rank, part) in self.ranks_holding(blocks.rect()) {
            let [first, last] = [part.top, part.bottom() - 1]
                .map(|y| blocks.place_of(Point { y, ..blocks.corner })[1]);
            let own = Blocks {
                corner: blocks.block(0, first).corner(),
                down: last - first + 1,
                ..blocks
            };
            let response = self.ask(vec![(rank, Request::Count(own), Vec::new())])?.remove(0);
            let more = response.bytes.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
            let start = first as usize * blocks.across as usize;
            for (count, more) in counts[start..].iter_mut().zip(more) {
                *count += more;
            }
        }
        Ok(counts)
    }

    fn partition(&self) -> Partition {
        Partition { slab_tops: self.slabs.clone(), ..Partition::default() }
    }

    fn occupied_rects(&mut self) -> Result<Vec<Rect>> {
        let responses = self.ask_all(Request::Occupied)?;
        Ok(responses.into_iter().flat_map(|response| response.rects).collect())
    }
}

impl Engine for ClusterEngine {
    fn clear(&mut self) -> Result<()> {
        self.reset_schedule();
        self.ask_all(Request::Clear).map(drop)
    }

    fn fill_random(&mut self, soup: &Soup) -> Result<()> {
        self.reset_schedule();
        let Soup { key, threshold, ref extras, inverted, .. } = *soup;
        self.ask_all(Request::FillRandom { key, threshold, extras: extras.clone(), inverted })
            .map(drop)
    }

    fn write(&mut self, cells: &Cells) -> Result<()> {
        self.reset_schedule();
        let request = |(rank, part): (usize, Rect)| {
            (rank, Request::Write(part), cells.bytes(part.top..part.bottom()).to_vec())
        };
        cells.rect().bands().try_for_each(|band| {
            self.ask(self.ranks_holding(band).map(request).collect()).map(drop)
        })
    }

    fn prepare(&mut self, generations: u64) -> Result<()> {
        self.ask_all(Request::Prepare(generations)).map(drop)
    }

    fn advance(&mut self, generations: u64, budget: Duration) -> Result<u64> {
        let mut schedule = self.schedule.expect("the shares are made");
        let mut is_signalled = false;
        let done = schedule.advance(generations, budget, |action| {
            let responses = self.ask_all(Request::Act(action))?;
            is_signalled |= responses.iter().any(|response| response.is_signalled);
            Ok(responses.iter().all(|response| response.is_done))
        })?;
        self.schedule = Some(schedule);
        if is_signalled {
            // Forward the signal to rank 0, which alone knows whether there is a checkpoint to save
            // first.
            signal_hook::low_level::raise(signal_hook::consts::SIGTERM)?;
        }
        Ok(done)
    }
}
