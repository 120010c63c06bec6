//! One visitor's board, and when it is saved.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::Result;
use crate::engine::cpu::CpuEngine;
use crate::simulation::{Backend, Simulation, Start};
use crate::util::atomic_file;
use crate::view::picture::Ages;

/// A changed board is saved after this long, or after twenty times as long as saving takes.
const SAVE_GAP: Duration = Duration::from_secs(1);
/// A guess at the bytes that are saved in a second, until a save has been timed.
const SAVE_RATE: f64 = 2e8;

/// The bytes that a board may come to take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub memory: u64,
    pub disk: u64,
}

impl Cost {
    pub fn of(start: &Start) -> Self {
        let (size, rule, metadata) = (start.world.size, start.world.rule, start.metadata());
        let lines = metadata.name.iter().chain(&metadata.author).chain(&metadata.comments);
        let text = 4096 + lines.map(|line| line.len() as u64 + 32).sum::<u64>();
        let plane = 8 * u64::from(size.width().div_ceil(64)) * u64::from(size.height());
        let ages = 5 * size.area().min(Ages::MOST_CELLS as u64);
        Self {
            memory: CpuEngine::bytes_needed(size, rule) + ages + text,
            disk: plane * rule.planes() as u64 + 6 * text,
        }
    }
}

pub struct Board {
    simulation: Simulation,
    pub cost: Cost,
    pub ages: Ages,
    population: Option<u64>,
    /// When it is to be saved, if it has changed.
    save_at: Option<Instant>,
    save_time: Duration,
    /// How many times it has been changed, and whether the last attempt to save it failed.
    pub changes: u64,
    pub is_unsaved: bool,
}

impl Board {
    /// A board of more cells than this is saved only now and then, and has the heavy threads.
    pub const LARGE: u64 = 1 << 24;

    pub fn new(start: Start, backend: Backend) -> Result<Self> {
        let (cost, mut simulation) = (Cost::of(&start), Simulation::new(start, backend)?);
        simulation.forget_first_cells();
        let save_time = Duration::from_secs_f64(cost.disk as f64 / SAVE_RATE);
        Ok(Self {
            simulation,
            cost,
            ages: Ages::default(),
            population: None,
            save_at: None,
            save_time,
            changes: 0,
            is_unsaved: false,
        })
    }

    pub fn is_large(&self) -> bool {
        self.simulation.size().area() > Self::LARGE
    }

    /// The world, for looking.
    pub fn world(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// The world and its ages.
    pub fn parts(&mut self) -> (&mut Simulation, &mut Ages) {
        (&mut self.simulation, &mut self.ages)
    }

    /// The world, for changing.
    pub fn change(&mut self) -> &mut Simulation {
        let save_at = self.save_at.unwrap_or_else(|| self.next_save());
        (self.population, self.save_at) = (None, Some(save_at));
        self.changes += 1;
        &mut self.simulation
    }

    pub fn population(&mut self) -> Result<u64> {
        let population = self.population.map_or_else(|| self.simulation.population(), Ok)?;
        Ok(*self.population.insert(population))
    }

    fn next_save(&self) -> Instant {
        Instant::now() + SAVE_GAP.max(20 * self.save_time)
    }

    pub fn is_due(&self) -> bool {
        self.save_at.is_some_and(|at| at <= Instant::now())
    }

    /// Saves it if it has changed. After a failure it is tried again later.
    pub fn save(&mut self, path: &Path) -> Result<()> {
        if self.save_at.is_some() {
            let start = Instant::now();
            (self.save_at, self.is_unsaved) = (Some(start + 10 * SAVE_GAP), true);
            atomic_file::replace(path, |out| {
                self.simulation.stored(|stored| stored.write(None, out)).map(drop)
            })?;
            (self.save_at, self.save_time, self.is_unsaved) = (None, start.elapsed(), false);
        }
        Ok(())
    }
}
