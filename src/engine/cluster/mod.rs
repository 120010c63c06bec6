//! A world that is shared among the ranks of an MPI job.
//!
//! Rank 0 runs the program as usual, on an engine that passes each call on as an order. Every
//! rank, rank 0 too, carries orders out on its own share. Halos go straight from rank to rank.

mod crew;
mod wire;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::slabs::{Leaps, most_ghost_rows};
use super::{Backend, Engine, World};
use crate::Result;
use crate::error::refuse;
use crate::grid::{Blocks, Cells, Rect, Soup, Tally, Turnover};
use crew::{Crew, Order, Reply};

/// Joins the job. Rank 0 calls `lead` with a backend of all the ranks; the others serve it, and
/// give `None`. `open` makes a rank's own backend, given its number among those on its machine.
pub fn run<T>(
    open: impl FnOnce(usize) -> Result<Backend>,
    lead: impl FnOnce(Backend) -> Result<T>,
) -> Result<Option<T>> {
    let job = wire::Job::join()?;
    let backend = open(job.seat);
    if job.share.rank > 0 {
        return Crew::new(job.share, backend).serve().map(|()| None);
    }
    let led = backend.and_then(|mut backend| {
        let crew = Mutex::new(Crew::new(job.share, Ok(backend.clone())));
        backend.cluster =
            Some(Arc::new(Cluster { ranks: job.share.ranks, crew, worlds: AtomicU64::new(0) }));
        lead(backend)
    });
    (1..job.share.ranks).for_each(|rank| wire::send(rank, &(0, Order::End), &[]));
    led.map(Some)
}

pub struct Cluster {
    pub ranks: usize,
    /// Whoever holds it may use MPI.
    crew: Mutex<Crew>,
    worlds: AtomicU64,
}

impl Cluster {
    pub(super) fn engine(self: &Arc<Self>, world: World, on_cpu: bool) -> Result<Box<dyn Engine>> {
        if self.ranks > world.size.height() as usize {
            refuse!("a {} world has too few rows for {} ranks", world.size, self.ranks);
        }
        let number = self.worlds.fetch_add(1, Ordering::Relaxed);
        let mut engine =
            Spread { cluster: self.clone(), number, world, leaps: None, slabs: Vec::new() };
        let replies = engine.ask_all(Order::make(world, on_cpu))?;
        let pass_length = replies.iter().map(|reply| reply.pass_length).fold(u32::MAX, u32::min);
        engine.slabs = replies.into_iter().flat_map(|reply| reply.slabs).collect();
        engine.leaps = Some(Leaps::new(world, &engine.slabs, most_ghost_rows(world), pass_length));
        Ok(Box::new(engine))
    }
}

/// A world on all the ranks.
struct Spread {
    cluster: Arc<Cluster>,
    number: u64,
    world: World,
    /// `None` until the ranks have made their shares.
    leaps: Option<Leaps>,
    slabs: Vec<u32>,
}

impl Spread {
    fn ask_all(&self, order: Order) -> Result<Vec<Reply>> {
        self.ask((0..self.cluster.ranks).map(|rank| (rank, order.clone(), Vec::new())).collect())
    }

    /// Gives some ranks, in rising order, an order each and its bytes. They work side by side.
    fn ask(&self, orders: Vec<(usize, Order, Vec<u8>)>) -> Result<Vec<Reply>> {
        let mut crew = self.cluster.crew.lock().unwrap_or_else(PoisonError::into_inner);
        for (rank, order, bytes) in orders.iter().filter(|(rank, ..)| *rank > 0) {
            wire::send(*rank, &(self.number, order), bytes);
        }
        let reply = |(rank, order, bytes): (usize, Order, Vec<u8>)| match rank {
            0 => crew.obey(self.number, order, &bytes),
            _ => Reply::receive(rank),
        };
        // Every reply is taken, even after a failure, or it would be mistaken for the next.
        orders.into_iter().map(reply).collect::<Vec<_>>().into_iter().collect()
    }

    /// The ranks that have some of a rectangle, and their parts of it.
    fn holders(&self, rect: Rect) -> impl Iterator<Item = (usize, Rect)> + use<> {
        let (grid, ranks) = (self.world.size.rect(), self.cluster.ranks);
        (0..ranks).filter_map(move |rank| Some((rank, grid.part(rank, ranks).intersection(rect)?)))
    }
}

impl Drop for Spread {
    fn drop(&mut self) {
        let _ = self.ask_all(Order::Forget);
    }
}

impl Engine for Spread {
    fn world(&self) -> World {
        self.world
    }

    fn sow(&mut self, soup: &Soup) -> Result<()> {
        self.leaps.iter_mut().for_each(Leaps::reset);
        let Soup { key, threshold, ref extras, inverted, .. } = *soup;
        self.ask_all(Order::Sow { key, threshold, extras: extras.clone(), inverted }).map(drop)
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        let mut cells = Cells::new(rect, self.world.rule.planes());
        for band in rect.bands() {
            let replies = self.ask(
                self.holders(band)
                    .map(|(rank, part)| (rank, Order::Read(part), Vec::new()))
                    .collect(),
            )?;
            for ((_, part), reply) in self.holders(band).zip(replies) {
                cells.bytes_mut(part.top..part.bottom()).copy_from_slice(&reply.bytes);
            }
        }
        Ok(cells)
    }

    fn write(&mut self, cells: &Cells) -> Result<()> {
        self.leaps.iter_mut().for_each(Leaps::reset);
        let order = |(rank, part): (usize, Rect)| {
            (rank, Order::Write(part), cells.bytes(part.top..part.bottom()).to_vec())
        };
        cells
            .rect()
            .bands()
            .try_for_each(|band| self.ask(self.holders(band).map(order).collect()).map(drop))
    }

    fn tally(&mut self) -> Result<Tally> {
        Ok(self
            .ask_all(Order::Tally)?
            .iter()
            .map(|reply| reply.tally)
            .fold(Tally::default(), Tally::plus))
    }

    fn population(&mut self) -> Result<u64> {
        Ok(self.ask_all(Order::Population)?.iter().map(|reply| reply.tally.population).sum())
    }

    fn turnover(&mut self) -> Result<Turnover> {
        Ok(self.ask_all(Order::Turnover)?.iter().map(|reply| reply.turnover).sum())
    }

    fn count_blocks(&mut self, blocks: Blocks) -> Result<Vec<u64>> {
        let mut counts = vec![0; blocks.count()];
        // Each rank counts only the rows of blocks that it has cells of.
        for (rank, part) in self.holders(blocks.rect()) {
            let [first, last] = [part.top, part.bottom() - 1]
                .map(|y| blocks.place_of(crate::grid::Point { y, ..blocks.corner })[1]);
            let own = Blocks {
                corner: blocks.block(0, first).corner(),
                down: last - first + 1,
                ..blocks
            };
            let reply = self.ask(vec![(rank, Order::Count(own), Vec::new())])?.remove(0);
            let more = reply.bytes.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
            counts[first as usize * blocks.across as usize..]
                .iter_mut()
                .zip(more)
                .for_each(|(count, more)| *count += more);
        }
        Ok(counts)
    }

    fn prepare(&mut self, generations: u64) -> Result<()> {
        self.ask_all(Order::Prepare(generations)).map(drop)
    }

    fn advance(&mut self, generations: u64) -> Result<u64> {
        let (mut leaps, mut is_signalled) = (self.leaps.expect("the shares are made"), false);
        let done = leaps.advance(generations, |action| {
            let replies = self.ask_all(Order::Act(action))?;
            is_signalled |= replies.iter().any(|reply| reply.is_signalled);
            Ok(replies.iter().all(|reply| reply.is_done))
        })?;
        self.leaps = Some(leaps);
        if is_signalled {
            // Rank 0 alone knows whether there is a checkpoint to save first.
            signal_hook::low_level::raise(signal_hook::consts::SIGTERM)?;
        }
        Ok(done)
    }

    fn slabs(&self) -> Vec<u32> {
        self.slabs.clone()
    }
}

#[cfg(test)]
mod tests {
    use std::env;
    use std::process::Command;

    use super::*;
    use crate::testing;

    /// It runs itself under `mpirun`, with the variable set.
    #[test]
    fn a_panic_on_one_rank_ends_the_job() {
        if env::var_os("TERALIFE_TEST_RANK").is_some() {
            let open = |seat| {
                Ok(Some(Backend::default()).filter(|_| seat == 0).expect("a deliberate panic"))
            };
            run(open, |backend| backend.engine(testing::world("64", "B3/S23")).map(drop)).unwrap();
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
