//! The engine that is made of slabs. It passes each call on to them, and puts their answers
//! together.

use std::time::Duration;

use super::ghosts::{self, GhostExchange, most_ghost_rows};
use super::schedule::{SlabAction, SlabSchedule};
use super::share::RankShare;
use super::slab::{Slab, ask_each, read_across};
use crate::Result;
use crate::engine::gpu::Textures;
use crate::engine::slab_engine::SlabEngine;
use crate::engine::{CellReader, Engine, GridSpec, Partition, SlabPart, TIME_SLICE, WorldSpec};
use crate::grid::{Blocks, Cells, Rect, Size, Soup, Tally, Turnover};
use crate::util::threads;
use crate::util::time::Instant;

/// One process's share of a world, as slabs. As an [`Engine`], it has only that share's cells: all
/// others read as dead.
pub struct Slabs {
    /// The whole world.
    world: GridSpec,
    share: RankShare,
    /// From the top down. There is at least one, and the slabs of each device are adjacent.
    slabs: Vec<Slab>,
    /// Unused if the world is shared among ranks, since rank 0 then decides for all.
    schedule: SlabSchedule,
}

impl Slabs {
    /// Cuts a share into `count` slabs, and spreads those evenly over a number of `devices`. `make`
    /// is given the number of a device, and makes one slab's engine on it.
    pub fn new(
        world: GridSpec,
        share: RankShare,
        count: usize,
        devices: usize,
        make: impl Fn(usize, GridSpec, SlabPart) -> Result<Box<dyn SlabEngine>>,
    ) -> Result<Self> {
        let new_slab = |index| {
            let rect = share.rows(world.size).part(index, count);
            let device = index * devices / count;
            let (_, rows) = world.size.indices(rect);
            let ghost_rows = ghosts::ghost_rows_for(world, &rows);
            let part = SlabPart { whole: world.size, first_row: rows.start, ghost_rows };
            let size = Size::new(world.size.width(), rect.height as u32)?;
            Ok(Slab { rect, device, engine: make(device, GridSpec { size, ..world }, part)? })
        };
        let slabs: Vec<_> = (0..count).map(new_slab).collect::<Result<_>>()?;
        let schedule =
            SlabSchedule::new(world, &tops(&slabs), most_ghost_rows(world), pass_length(&slabs));
        Ok(Self { world, share, slabs, schedule })
    }

    /// The longest pass that all its slabs can make.
    #[cfg(feature = "mpi")]
    pub fn pass_length(&self) -> u32 {
        pass_length(&self.slabs)
    }

    /// Runs an action on every slab, and returns whether all have finished it. Only work on a pass
    /// can be left unfinished.
    pub fn act(&mut self, action: SlabAction) -> Result<bool> {
        match action {
            SlabAction::Exchange(rows) => {
                let Self { world, share, ref mut slabs, .. } = *self;
                GhostExchange { world, share, slabs, rows }.run()?;
                Ok(true)
            }
            SlabAction::Step(generations) => {
                self.on_each_device(|slabs| step(slabs, generations.into()).map(|()| true))
            }
            SlabAction::WorkOnPass(length, budget) => {
                self.on_each_device(|slabs| work_on_pass(slabs, length, budget))
            }
            SlabAction::CommitPass => {
                self.slabs.iter_mut().for_each(|slab| slab.engine.commit_pass());
                Ok(true)
            }
        }
    }

    /// Runs `work` on each device's slabs, and returns whether it has finished on them all. The
    /// first device has the calling thread, and each other device gets a thread of its own.
    fn on_each_device(
        &mut self,
        work: impl Fn(&mut [Slab]) -> Result<bool> + Sync,
    ) -> Result<bool> {
        let mut devices = self.slabs.chunk_by_mut(|a, b| a.device == b.device);
        let first = devices.next().expect("there is a slab");
        threads::dedicated_scope(|scope| {
            let others: Vec<_> = devices.map(|slabs| scope.spawn(|| work(slabs))).collect();
            let mut all_finished = work(first)?;
            for other in others {
                all_finished &= other.join().expect("no engine panics")?;
            }
            Ok(all_finished)
        })
    }
}

/// The world's row at which each slab begins.
fn tops(slabs: &[Slab]) -> Vec<u32> {
    slabs.iter().map(|slab| slab.engine.part().first_row).collect()
}

/// The longest pass that all these slabs can make.
fn pass_length(slabs: &[Slab]) -> u32 {
    slabs.iter().map(|slab| slab.engine.pass_length()).min().expect("there is a slab")
}

/// Steps the slabs of one device by exactly this many generations. It does not use
/// [`EngineExt::step`](crate::engine::EngineExt::step), which would wait for a GPU after each slab:
/// here every slab's work is submitted before the one wait.
fn step(slabs: &mut [Slab], generations: u64) -> Result<()> {
    for slab in &mut *slabs {
        let mut done = 0;
        while done < generations {
            done += slab.engine.advance(generations - done, TIME_SLICE)?;
        }
    }
    slabs[0].engine.finish()
}

/// Has the slabs of one device work on a pass for about `budget`, and returns whether it is
/// finished.
fn work_on_pass(slabs: &mut [Slab], length: u32, budget: Duration) -> Result<bool> {
    let start = Instant::now();
    for slab in &mut *slabs {
        while !slab.engine.has_finished_pass(length) {
            slab.engine.work_on_pass(length, budget.saturating_sub(start.elapsed()))?;
            if start.elapsed() > budget {
                return Ok(false);
            }
        }
    }
    slabs[0].engine.finish()?;
    Ok(true)
}

impl CellReader for Slabs {
    fn world(&self) -> WorldSpec {
        self.world.into()
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        read_across(&mut self.slabs, rect, self.world.rule.layers())
    }

    fn tally(&mut self) -> Result<Tally> {
        let tallies = ask_each(&mut self.slabs, Slab::tally)?;
        Ok(tallies.into_iter().fold(Tally::default(), Tally::plus))
    }

    fn turnover(&mut self) -> Result<Turnover> {
        Ok(ask_each(&mut self.slabs, |slab| slab.engine.turnover())?.into_iter().sum())
    }

    fn population(&mut self) -> Result<u64> {
        Ok(ask_each(&mut self.slabs, |slab| slab.engine.population())?.into_iter().sum())
    }

    fn occupied_rects(&mut self) -> Result<Vec<Rect>> {
        Ok(ask_each(&mut self.slabs, Slab::occupied_rects)?.concat())
    }

    fn count_blocks(&mut self, blocks: Blocks) -> Result<Vec<u64>> {
        let mut counts = vec![0; blocks.count()];
        for slab in &mut self.slabs {
            slab.add_block_counts(blocks, &mut counts)?;
        }
        Ok(counts)
    }

    fn gpu_textures(&self) -> Vec<&Textures> {
        self.slabs.iter().flat_map(|slab| slab.engine.gpu_textures()).collect()
    }

    /// The corners of tiles are those of the first slab.
    fn partition(&self) -> Partition {
        Partition { slab_tops: tops(&self.slabs), ..self.slabs[0].engine.partition() }
    }
}

impl Engine for Slabs {
    fn clear(&mut self) -> Result<()> {
        self.schedule.reset();
        ask_each(&mut self.slabs, |slab| slab.engine.clear()).map(drop)
    }

    fn fill_random(&mut self, soup: &Soup) -> Result<()> {
        self.schedule.reset();
        ask_each(&mut self.slabs, |slab| slab.engine.fill_random(soup)).map(drop)
    }

    fn write(&mut self, cells: &Cells) -> Result<()> {
        self.schedule.reset();
        self.slabs.iter_mut().try_for_each(|slab| slab.write(cells))
    }

    /// Prepares one slab at a time, so that the slabs on one device compile a kernel only once.
    fn prepare(&mut self, generations: u64) -> Result<()> {
        self.slabs.iter_mut().try_for_each(|slab| slab.engine.prepare(generations))
    }

    fn advance(&mut self, generations: u64, budget: Duration) -> Result<u64> {
        // The schedule is copied out, since the actions borrow all of `self`.
        let mut schedule = self.schedule;
        let done = schedule.advance(generations, budget, |action| self.act(action))?;
        self.schedule = schedule;
        Ok(done)
    }
}
