//! A world that is cut into bands of rows, each in an engine of its own: for its size, for several
//! GPUs, or as one rank's share of it.

mod backend;
mod ghosts;
mod schedule;

use std::time::Duration;

use super::gpu::Textures;
use super::slab_engine::SlabEngine;
use super::{CellReader, Engine, GridSpec, Part, Partition, TIME_SLICE, WorldSpec};
use crate::Result;
use crate::grid::texel::Texel;
use crate::grid::{Blocks, Cells, Point, Rect, Size, Soup, Tally, Turnover};
use crate::util::threads::{self, prelude::*};
use crate::util::time::Instant;
pub use backend::SlabBackend;
pub use schedule::{SlabAction, SlabSchedule};

/// Sends a message to each of some ranks, and returns the one that each sends here.
pub type Swap = fn(outgoing: &[(usize, Vec<Texel>)]) -> Vec<Vec<Texel>>;

/// The most ghost rows on each side of a slab: enough for the deepest pass, or fewer if rows are
/// very long, and always enough for one generation.
pub fn most_ghost_rows(world: GridSpec) -> u32 {
    // Twisted edges need an exchange after every generation.
    let deepest = if world.edges.is_twisted() { 1 } else { 64 };
    let affordable = (1 << 29) / (u64::from(world.size.width()) * world.rule.layers() as u64);
    (affordable.min(deepest) as u32).max(world.rule.range())
}

/// One process's place among those that hold a world.
#[derive(Clone, Copy)]
pub struct Share {
    pub rank: usize,
    pub ranks: usize,
    pub swap: Swap,
}

impl Share {
    pub const WHOLE: Self = Self { rank: 0, ranks: 1, swap: |_| Vec::new() };

    pub fn rows(self, size: Size) -> Rect {
        size.rect().part(self.rank, self.ranks)
    }
}

struct Slab {
    /// Its place in the world.
    rect: Rect,
    device: usize,
    engine: Box<dyn SlabEngine>,
}

impl Slab {
    /// From the world's coordinates to the engine's.
    fn offset_to_engine(&self) -> Point {
        Point { x: 0, y: self.engine.world().space.rect().top - self.rect.top }
    }

    /// The part of a rectangle that it has.
    fn read(&mut self, rect: Rect) -> Result<Option<Cells>> {
        let Some(own) = rect.intersection(self.rect) else { return Ok(None) };
        Ok(Some(self.engine.read(own.shifted(self.offset_to_engine()))?.moved_to(own.corner())))
    }

    fn write(&mut self, cells: &Cells) -> Result<()> {
        let Some(own) = cells.rect().intersection(self.rect) else { return Ok(()) };
        self.engine
            .write(&cells.cropped(own).moved_to(own.shifted(self.offset_to_engine()).corner()))
    }

    /// A rectangle of the engine's, in the world's coordinates.
    fn rect_in_world(&self, rect: Rect) -> Rect {
        rect.shifted(Point { x: 0, y: -self.offset_to_engine().y })
    }

    fn tally(&mut self) -> Result<Tally> {
        let tally = self.engine.tally()?;
        Ok(Tally { bounds: tally.bounds.map(|bounds| self.rect_in_world(bounds)), ..tally })
    }

    fn occupied_rects(&mut self) -> Result<Vec<Rect>> {
        Ok(self.engine.occupied_rects()?.into_iter().map(|rect| self.rect_in_world(rect)).collect())
    }
}

/// As an [`Engine`], it has only its share's cells: all others read as dead.
pub struct Slabs {
    world: GridSpec,
    share: Share,
    slabs: Vec<Slab>,
    /// Unused in a rank's share, where rank 0 decides for all.
    schedule: SlabSchedule,
}

impl Slabs {
    /// Makes `count` slabs on `devices` devices. `make` is given the number of a device.
    pub fn new(
        world: GridSpec,
        share: Share,
        count: usize,
        devices: usize,
        make: impl Fn(usize, GridSpec, Part) -> Result<Box<dyn SlabEngine>>,
    ) -> Result<Self> {
        let slab = |index| {
            let rect = share.rows(world.size).part(index, count);
            let device = index * devices / count;
            let rows = world.size.indices(rect).1;
            let ghost_rows = ghosts::rows_for(
                rows.clone(),
                world.size.height(),
                world.edges,
                most_ghost_rows(world),
            );
            let part = Part { whole: world.size, first_row: rows.start, ghost_rows };
            let size = Size::new(world.size.width(), rect.height as u32)?;
            Ok(Slab { rect, device, engine: make(device, GridSpec { size, ..world }, part)? })
        };
        let slabs: Vec<_> = (0..count).map(slab).collect::<Result<_>>()?;
        let schedule = SlabSchedule::new(
            world,
            &first_rows(&slabs),
            most_ghost_rows(world),
            pass_length(&slabs),
        );
        Ok(Self { world, share, slabs, schedule })
    }

    /// The longest pass that all its slabs can make.
    #[cfg(feature = "mpi")]
    pub fn pass_length(&self) -> u32 {
        pass_length(&self.slabs)
    }

    /// Runs an action on every slab, and returns whether all have finished it.
    pub fn act(&mut self, action: SlabAction) -> Result<bool> {
        match action {
            SlabAction::Exchange(rows) => self.exchange(rows).map(|()| true),
            SlabAction::Step(generations) => {
                self.on_each_device(|slabs| step_slabs(slabs, generations.into()))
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

    /// Gives each device's slabs to a thread, and returns whether all of those have finished.
    fn on_each_device(
        &mut self,
        work: impl Fn(&mut [Slab]) -> Result<bool> + Sync,
    ) -> Result<bool> {
        let mut devices = self.slabs.chunk_by_mut(|a, b| a.device == b.device);
        let first = devices.next().expect("there is a slab");
        threads::dedicated_scope(|scope| {
            let others: Vec<_> = devices.map(|slabs| scope.spawn(|| work(slabs))).collect();
            let first = work(first);
            others
                .into_iter()
                .try_fold(first?, |all, other| Ok(all & other.join().expect("no engine panics")?))
        })
    }

    /// Calls `ask` on every slab, in parallel.
    fn map_slabs<T: Send>(
        &mut self,
        ask: impl Fn(&mut Slab) -> Result<T> + Send + Sync,
    ) -> Result<Vec<T>> {
        self.slabs.par_iter_mut().with_max_len(1).map(ask).collect()
    }
}

fn first_rows(slabs: &[Slab]) -> Vec<u32> {
    slabs.iter().map(|slab| slab.engine.part().first_row).collect()
}

fn pass_length(slabs: &[Slab]) -> u32 {
    slabs.iter().map(|slab| slab.engine.pass_length()).min().expect("there is a slab")
}

/// Steps the slabs of one device. On a GPU, all are submitted before the one wait.
fn step_slabs(slabs: &mut [Slab], generations: u64) -> Result<bool> {
    for slab in &mut *slabs {
        let mut done = 0;
        while done < generations {
            done += slab.engine.advance(generations - done, TIME_SLICE)?;
        }
    }
    slabs[0].engine.finish().map(|()| true)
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
    slabs[0].engine.finish().map(|()| true)
}

impl CellReader for Slabs {
    fn world(&self) -> WorldSpec {
        self.world.into()
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        let mut cells = Cells::new(rect, self.world.rule.layers());
        for slab in &mut self.slabs {
            if let Some(part) = slab.read(rect)? {
                cells.paste(&part);
            }
        }
        Ok(cells)
    }

    fn tally(&mut self) -> Result<Tally> {
        Ok(self.map_slabs(Slab::tally)?.into_iter().fold(Tally::default(), Tally::plus))
    }

    fn population(&mut self) -> Result<u64> {
        Ok(self.map_slabs(|slab| slab.engine.population())?.into_iter().sum())
    }

    fn turnover(&mut self) -> Result<Turnover> {
        Ok(self.map_slabs(|slab| slab.engine.turnover())?.into_iter().sum())
    }

    fn count_blocks(&mut self, blocks: Blocks) -> Result<Vec<u64>> {
        let mut counts = vec![0; blocks.count()];
        for slab in
            self.slabs.iter_mut().filter(|slab| slab.rect.intersection(blocks.rect()).is_some())
        {
            let corner = blocks.rect().shifted(slab.offset_to_engine()).corner();
            let more = slab.engine.count_blocks(Blocks { corner, ..blocks })?;
            counts.iter_mut().zip(more).for_each(|(count, more)| *count += more);
        }
        Ok(counts)
    }

    fn occupied_rects(&mut self) -> Result<Vec<Rect>> {
        Ok(self.map_slabs(Slab::occupied_rects)?.concat())
    }

    fn gpu_textures(&self) -> Vec<&Textures> {
        self.slabs.iter().flat_map(|slab| slab.engine.gpu_textures()).collect()
    }

    fn partition(&self) -> Partition {
        Partition { slab_tops: first_rows(&self.slabs), ..self.slabs[0].engine.partition() }
    }
}

impl Engine for Slabs {
    fn clear(&mut self) -> Result<()> {
        self.schedule.reset();
        self.map_slabs(|slab| slab.engine.clear()).map(drop)
    }

    fn fill_random(&mut self, soup: &Soup) -> Result<()> {
        self.schedule.reset();
        self.map_slabs(|slab| slab.engine.fill_random(soup)).map(drop)
    }

    fn write(&mut self, cells: &Cells) -> Result<()> {
        self.schedule.reset();
        self.slabs.iter_mut().try_for_each(|slab| slab.write(cells))
    }

    /// One slab at a time, so that those on one device compile a kernel only once.
    fn prepare(&mut self, generations: u64) -> Result<()> {
        self.slabs.iter_mut().try_for_each(|slab| slab.engine.prepare(generations))
    }

    fn advance(&mut self, generations: u64, budget: Duration) -> Result<u64> {
        let mut schedule = self.schedule;
        let done = schedule.advance(generations, budget, |action| self.act(action))?;
        self.schedule = schedule;
        Ok(done)
    }
}
