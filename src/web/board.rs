//! One visitor's board, and when it is saved.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::Result;
use crate::engine::cpu::CpuEngine;
use crate::engine::{CellReader, EngineSelector};
use crate::grid::Blocks;
use crate::pattern::FileFormat;
use crate::session::Session;
use crate::simulation::{Revision, SaveData, Simulation, Start};
use crate::util::atomic_file;
use crate::view::palette::Shade;
use crate::view::picture::{Ages, Shading};

/// A changed board is saved after this long, or after twenty times as long as saving takes.
const SAVE_GAP: Duration = Duration::from_secs(1);
/// A guess at the bytes that are saved in a second, until a save has been timed.
const SAVE_RATE: f64 = 2e8;

/// The most that the ages of one view can take.
const MAX_AGE_BYTES: u64 = 16 << 20;

/// The most bytes that a board can use.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub memory: u64,
    pub disk: u64,
}

impl Cost {
    pub fn of(start: &Start) -> Self {
        let (size, rule, metadata) = (start.world.size, start.world.rule, &start.metadata);
        let lines = metadata.name.iter().chain(&metadata.author).chain(&metadata.comments);
        let text = 4096 + lines.map(|line| line.len() as u64 + 32).sum::<u64>();
        let plane = 8 * u64::from(size.width().div_ceil(64)) * u64::from(size.height());
        let ages = Ages::bytes_for(size).min(MAX_AGE_BYTES);
        Self {
            memory: CpuEngine::bytes_needed(size, rule) + ages + text,
            disk: plane * rule.planes() as u64 + 6 * text,
        }
    }
}

pub struct Board {
    session: Session,
    pub cost: Cost,
    ages: Ages,
    population: Option<(Revision, u64)>,
    /// When it is to be saved, if it has changed.
    save_at: Option<Instant>,
    save_time: Duration,
    /// Whether the last attempt to save it failed.
    pub is_unsaved: bool,
}

impl Board {
    /// A board of more cells than this is saved only now and then, and runs on the `Site::heavy`
    /// thread pool.
    pub const LARGE: u64 = 1 << 24;

    pub fn new(start: Start, selector: &EngineSelector) -> Result<Self> {
        let (cost, backend) = (Cost::of(&start), selector.select(start.world)?);
        let mut session = Session::with_budget(Simulation::new(start, backend)?, 0);
        session.forget_history()?;
        let save_time = Duration::from_secs_f64(cost.disk as f64 / SAVE_RATE);
        Ok(Self {
            session,
            cost,
            ages: Ages::default(),
            population: None,
            save_at: None,
            save_time,
            is_unsaved: false,
        })
    }

    pub fn is_large(&self) -> bool {
        self.simulation().size().area() > Self::LARGE
    }

    pub fn simulation(&self) -> &Simulation {
        self.session.simulation()
    }

    pub fn cells(&mut self) -> &mut dyn CellReader {
        self.session.cells()
    }

    /// Has `act` change the board, which is then paused, and due to be saved. The server keeps no
    /// history, since its limits do not count that memory.
    pub fn change(
        &mut self,
        act: impl FnOnce(&mut Session, &mut Ages) -> Result<()>,
    ) -> Result<()> {
        let before = self.simulation().revision();
        let acted = act(&mut self.session, &mut self.ages);
        self.session.pause();
        let finished = self.session.forget_history();
        if self.simulation().revision() != before {
            self.schedule_save();
        }
        acted.and(finished)
    }

    pub fn population(&mut self) -> Result<u64> {
        let revision = self.simulation().revision();
        let known = self.population.filter(|&(counted, _)| counted == revision);
        let population = known.map_or_else(|| self.cells().population(), |(_, count)| Ok(count))?;
        Ok(self.population.insert((revision, population)).1)
    }

    /// A shade for each block, with live cells coloured by their ages or not.
    pub fn shades(&mut self, blocks: Blocks, by_age: bool) -> Result<Vec<Shade>> {
        Shading { ages: by_age.then_some(&self.ages), wraps: false }
            .sample(self.session.cells(), blocks)
    }

    pub fn with_save_data<T>(&mut self, save: impl FnOnce(SaveData) -> Result<T>) -> Result<T> {
        self.session.with_save_data(save)
    }

    pub fn schedule_save(&mut self) {
        self.save_at.get_or_insert(Instant::now() + SAVE_GAP.max(20 * self.save_time));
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
                self.with_save_data(|data| data.write(FileFormat::Tlife, out)).map(drop)
            })?;
            (self.save_at, self.save_time, self.is_unsaved) = (None, start.elapsed(), false);
        }
        Ok(())
    }
}
