//! Rank 0's engine, which passes each call on to the ranks and puts their answers together.

use std::sync::Arc;
use std::time::Duration;

use super::leader::{Leader, RankCall, WorldHandle};
use super::messages::{PortableGrid, RankRequest};
use crate::Result;
use crate::engine::slabs::{SlabSchedule, most_ghost_rows};
use crate::engine::{CellReader, Engine, GridSpec, Partition, WorldSpec};
use crate::grid::{Blocks, Cells, Point, Rect, Soup, Tally, Turnover};
use crate::util::error::refuse;

/// A world that is shared among all the ranks.
pub struct ClusterEngine {
    handle: WorldHandle,
    world: GridSpec,
    /// The schedule of every rank's slabs.
    schedule: SlabSchedule,
    /// The row at which each slab of each rank begins, from the top down.
    slab_tops: Vec<u32>,
}

impl ClusterEngine {
    /// Has every rank make its share: on the CPU if `on_cpu` is set, and otherwise on the backend
    /// that the rank has opened.
    pub fn new(leader: &Arc<Leader>, world: GridSpec, on_cpu: bool) -> Result<Self> {
        if leader.ranks > world.size.height() as usize {
            refuse!("a {} world has too few rows for {} ranks", world.size, leader.ranks);
        }
        let handle = WorldHandle::new(leader);
        let shares =
            handle.ask_all(RankRequest::Make { world: PortableGrid::new(world), on_cpu })?;
        let pass_length =
            shares.iter().map(|share| share.pass_length).min().expect("there is a rank");
        let slab_tops = Vec::from_iter(shares.into_iter().flat_map(|share| share.slab_tops));
        let schedule = SlabSchedule::new(world, &slab_tops, most_ghost_rows(world), pass_length);
        Ok(Self { handle, world, schedule, slab_tops })
    }

    /// The ranks that have some of a rectangle, each with its part of the rectangle.
    fn ranks_holding(&self, rect: Rect) -> impl Iterator<Item = (usize, Rect)> + use<> {
        let grid = self.world.size.rect();
        let ranks = self.handle.ranks();
        (0..ranks).filter_map(move |rank| Some((rank, grid.part(rank, ranks).intersection(rect)?)))
    }
}

impl CellReader for ClusterEngine {
    fn world(&self) -> WorldSpec {
        self.world.into()
    }

    /// It asks for one band at a time, which keeps the messages small.
    fn read(&mut self, rect: Rect) -> Result<Cells> {
        let mut cells = Cells::new(rect, self.world.rule.layers());
        for band in rect.bands() {
            let call = |(rank, part)| RankCall::new(rank, RankRequest::Read(part));
            let responses = self.handle.ask(self.ranks_holding(band).map(call).collect())?;
            for ((_, part), response) in self.ranks_holding(band).zip(responses) {
                cells.bytes_mut(part.top..part.bottom()).copy_from_slice(&response.bytes);
            }
        }
        Ok(cells)
    }

    fn tally(&mut self) -> Result<Tally> {
        let responses = self.handle.ask_all(RankRequest::Tally)?;
        Ok(responses.iter().map(|response| response.tally).fold(Tally::default(), Tally::plus))
    }

    fn turnover(&mut self) -> Result<Turnover> {
        let responses = self.handle.ask_all(RankRequest::Turnover)?;
        Ok(responses.iter().map(|response| response.turnover).sum())
    }

    fn population(&mut self) -> Result<u64> {
        let responses = self.handle.ask_all(RankRequest::Population)?;
        Ok(responses.iter().map(|response| response.population).sum())
    }

    fn occupied_rects(&mut self) -> Result<Vec<Rect>> {
        let responses = self.handle.ask_all(RankRequest::OccupiedRects)?;
        Ok(responses.into_iter().flat_map(|response| response.occupied_rects).collect())
    }

    fn count_blocks(&mut self, blocks: Blocks) -> Result<Vec<u64>> {
        let mut counts = vec![0; blocks.count()];
        // Each rank counts only the rows of blocks that it has cells of.
        for (rank, part) in self.ranks_holding(blocks.rect()) {
            let row_of_blocks = |y| blocks.place_of(Point { y, ..blocks.corner })[1];
            let first = row_of_blocks(part.top);
            let last = row_of_blocks(part.bottom() - 1);
            let corner = blocks.block(0, first).corner();
            let request =
                RankRequest::CountBlocks(Blocks { corner, down: last - first + 1, ..blocks });
            let response = self.handle.ask(vec![RankCall::new(rank, request)])?.remove(0);
            let (rank_counts, _) = response.bytes.as_chunks();
            let start = first as usize * blocks.across as usize;
            for (count, &bytes) in counts[start..].iter_mut().zip(rank_counts) {
                *count += u64::from_le_bytes(bytes);
            }
        }
        Ok(counts)
    }

    fn partition(&self) -> Partition {
        Partition { slab_tops: self.slab_tops.clone(), ..Partition::default() }
    }
}

impl Engine for ClusterEngine {
    fn clear(&mut self) -> Result<()> {
        self.schedule.reset();
        self.handle.ask_all(RankRequest::Clear).map(drop)
    }

    fn fill_random(&mut self, soup: &Soup) -> Result<()> {
        self.schedule.reset();
        let Soup { key, threshold, ref extras, inverted, .. } = *soup;
        let request = RankRequest::FillRandom { key, threshold, extras: extras.clone(), inverted };
        self.handle.ask_all(request).map(drop)
    }

    /// It sends one band at a time, which keeps the messages small.
    fn write(&mut self, cells: &Cells) -> Result<()> {
        self.schedule.reset();
        let call = |(rank, part): (usize, Rect)| RankCall {
            rank,
            request: RankRequest::Write(part),
            bytes: cells.bytes(part.top..part.bottom()).to_vec(),
        };
        for band in cells.rect().bands() {
            self.handle.ask(self.ranks_holding(band).map(call).collect())?;
        }
        Ok(())
    }

    fn prepare(&mut self, generations: u64) -> Result<()> {
        self.handle.ask_all(RankRequest::Prepare(generations)).map(drop)
    }

    fn advance(&mut self, generations: u64, budget: Duration) -> Result<u64> {
        let mut is_signalled = false;
        let done = self.schedule.advance(generations, budget, |action| {
            let responses = self.handle.ask_all(RankRequest::Act(action))?;
            is_signalled |= responses.iter().any(|response| response.is_signalled);
            Ok(responses.iter().all(|response| response.is_done))
        })?;
        if is_signalled {
            // Another rank's signal is raised again here, since only rank 0 knows whether there is
            // a checkpoint to save before the job ends.
            signal_hook::low_level::raise(signal_hook::consts::SIGTERM)?;
        }
        Ok(done)
    }
}
