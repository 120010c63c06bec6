//! One visitor's board, its history, and when it is saved.

use std::path::Path;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::limits::Limits;
use crate::engine::cpu::CpuEngine;
use crate::engine::{CellReader, EngineSelector, GridSpec, WorldSpec};
use crate::grid::{BigRect, Cells, Rect};
use crate::pattern::FileFormat;
use crate::session::Session;
use crate::simulation::{Revision, SaveData, Simulation, Start};
use crate::util::files;
use crate::view::picture::Ages;
use crate::{Count, Result};

/// A changed board is saved after this long, or after twenty times as long as saving takes.
const SAVE_DELAY: Duration = Duration::from_secs(1);
/// A guess at the bytes that are saved in a second, until a save has been timed.
const SAVE_RATE: f64 = 2e8;

/// The most that the ages of one view can take.
const MAX_AGE_BYTES: u64 = 16 << 20;

/// A history's memory is reserved in units of this many bytes.
const HISTORY_UNIT: u64 = 64 << 10;

/// The most bytes that a board can use.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub memory: u64,
    pub disk: u64,
}

impl Cost {
    /// Apart from its history.
    pub fn of(start: &Start, limits: &Limits) -> Self {
        let text = 4096 + start.header.metadata.bytes();
        let (memory, disk) = match start.world().grid() {
            None => (Board::max_tree_bytes(limits), limits.plane_memory),
            Some(GridSpec { size, rule, .. }) => (
                CpuEngine::bytes_needed(size, rule) + Ages::bytes_for(size).min(MAX_AGE_BYTES),
                Cells::bytes_for(size.rect(), rule.layers()),
            ),
        };
        Self { memory: memory + text, disk: disk + 6 * text }
    }
}

/// Lets a page tell whether what it shows is up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Version {
    /// A random ID. A board that replaces this one gets a new ID, and so ignores late commands.
    pub board: u32,
    changes: u32,
    /// Whether the board is the one that its visitor had when the server last stopped. Its ID was
    /// then another, but a page's commands for that one are meant for this.
    #[serde(skip)]
    pub is_inherited: bool,
}

impl Version {
    pub fn new() -> Self {
        Self { board: fastrand::u32(..), changes: 0, is_inherited: false }
    }

    pub fn inherited() -> Self {
        Self { is_inherited: true, ..Self::new() }
    }
}

/// The ages of some of a board's cells.
#[derive(Default)]
pub struct KnownAges {
    pub ages: Ages,
    /// The state of the board, and the rectangle of it, that they were recorded for.
    pub valid_for: Option<(Revision, Rect)>,
}

pub struct Board {
    session: Session,
    limits: Limits,
    pub version: Version,
    pub ages: KnownAges,
    /// The revision at which the session last found the population and the bounds.
    counted: Option<Revision>,
    /// When it is to be saved, if it has changed.
    save_at: Option<Instant>,
    /// How long the last save took, or an estimate before the first.
    save_time: Duration,
    /// Whether the last attempt to save it failed.
    pub is_unsaved: bool,
}

impl Board {
    /// A grid of more cells than this is saved only now and then, and runs on
    /// `Site::large_board_pool`.
    pub const LARGE_AREA: u64 = 1 << 24;

    pub fn is_large(world: WorldSpec) -> bool {
        world.grid().is_some_and(|grid| grid.size.area() > Self::LARGE_AREA)
    }

    /// Whether a world is small enough for undo and step back.
    pub fn keeps_history(world: WorldSpec, limits: &Limits) -> bool {
        let Some(grid) = world.grid() else { return true };
        let copy = Cells::bytes_for(grid.size.rect(), grid.rule.layers());
        !Self::is_large(world) && copy <= limits.history() / 4
    }

    /// An engine on the plane passes its budget when it must, so it is stopped at twice that.
    pub fn max_tree_bytes(limits: &Limits) -> u64 {
        2 * limits.plane_memory
    }

    pub fn new(start: Start, selector: &EngineSelector, limits: Limits) -> Result<Self> {
        let save_time = match Self::is_large(start.world()) {
            true => Duration::from_secs_f64(Cost::of(&start, &limits).disk as f64 / SAVE_RATE),
            false => Duration::ZERO,
        };
        let keeps_history = Self::keeps_history(start.world(), &limits);
        let keyframes = if keeps_history { limits.history() / 4 } else { 0 };
        let mut session = Session::with_budget(load(start, selector, &limits)?, keyframes);
        session.selector = selector.clone();
        session.sample_population();
        if !keeps_history {
            session.forget_history()?;
        }
        Ok(Self {
            session,
            limits,
            version: Version::new(),
            ages: KnownAges::default(),
            counted: None,
            save_at: None,
            save_time,
            is_unsaved: false,
        })
    }

    /// Puts another world in its place, which undo takes back if both keep a history.
    pub fn replace(&mut self, start: Start) -> Result<()> {
        let (selector, limits) = (self.session.selector.clone(), self.limits);
        if self.has_history() && Self::keeps_history(start.world(), &limits) {
            let simulation = load(start, &selector, &limits)?;
            return self.change(|session, _| {
                session.replace(simulation);
                Ok(())
            });
        }
        *self = Self { is_unsaved: self.is_unsaved, ..Self::new(start, &selector, limits)? };
        self.schedule_save();
        Ok(())
    }

    pub fn has_history(&self) -> bool {
        Self::keeps_history(self.simulation().world(), &self.limits)
    }

    pub fn cost(&self) -> Cost {
        let cost = Cost::of(self.simulation().start(), &self.limits);
        let history = self.session.history_bytes().next_multiple_of(HISTORY_UNIT);
        Cost { memory: cost.memory + history, ..cost }
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn simulation(&self) -> &Simulation {
        self.session.simulation()
    }

    pub fn cells(&mut self) -> &mut dyn CellReader {
        self.session.cells()
    }

    pub fn cells_and_ages(&mut self) -> (&mut dyn CellReader, &Ages) {
        (self.session.cells(), &self.ages.ages)
    }

    /// Calls `act` to change the board. Then pauses it, updates its version and schedules a save.
    pub fn change<T>(
        &mut self,
        act: impl FnOnce(&mut Session, &mut Ages) -> Result<T>,
    ) -> Result<T> {
        let state = |session: &Session| (session.generation(), session.edit_count());
        let before = state(&self.session);
        let replacements = self.session.replacement_count();
        let acted = act(&mut self.session, &mut self.ages.ages);
        self.session.pause();
        let finished = self.session.seek_to_the_end();
        if self.session.replacement_count() != replacements {
            self.version = Version::new();
            self.ages = KnownAges::default();
        }
        if state(&self.session) != before {
            self.version.changes = self.version.changes.wrapping_add(1);
            self.schedule_save();
        }
        finished.and_then(|()| self.trim_history(self.limits.history())).and(acted)
    }

    /// Calls `look`, which must end at the present generation. The version stays the same, and no
    /// save is scheduled.
    pub fn rewind_and_return(
        &mut self,
        look: impl FnOnce(&mut Session, &mut Ages) -> Result<()>,
    ) -> Result<()> {
        let present = self.session.generation();
        let populations = self.session.population_series.clone();
        let looked = look(&mut self.session, &mut self.ages.ages);
        self.session.population_series = populations;
        if looked.is_err() && self.has_history() {
            self.session.rewind_to(present);
        }
        looked.and(self.session.seek_to_the_end())
    }

    pub fn trim_history(&mut self, max_bytes: u64) -> Result<()> {
        match self.has_history() {
            true => self.session.trim_history(max_bytes),
            false => self.session.forget_history(),
        }
    }

    pub fn population_and_bounds(&mut self) -> Result<(Count, Option<BigRect>)> {
        let revision = Some(self.simulation().revision());
        if self.counted != revision {
            self.session.refresh_stats()?;
            self.counted = revision;
        }
        let history = &self.session.population_series;
        let [_, population] = history.latest.clone().unwrap_or_default();
        Ok((population, history.bounds.clone()))
    }

    /// The grid, or in an unbounded world the pattern's bounds.
    pub fn extent(&mut self) -> Result<BigRect> {
        if let Some(grid) = self.simulation().world().grid() {
            return Ok(grid.size.rect().into());
        }
        Ok(self.population_and_bounds()?.1.unwrap_or(Rect::centred(1, 1).into()))
    }

    pub fn with_save_data<T>(&mut self, save: impl FnOnce(SaveData) -> Result<T>) -> Result<T> {
        self.session.with_save_data(save)
    }

    pub fn schedule_save(&mut self) {
        self.save_at.get_or_insert(Instant::now() + SAVE_DELAY.max(20 * self.save_time));
    }

    pub fn is_due(&self) -> bool {
        self.save_at.is_some_and(|at| at <= Instant::now())
    }

    /// Saves it if it has changed. After a failure it is tried again later.
    pub fn save(&mut self, path: &Path) -> Result<()> {
        if self.save_at.is_none() {
            return Ok(());
        }
        let start = Instant::now();
        // If the save fails, these stay set.
        self.save_at = Some(start + 10 * SAVE_DELAY);
        self.is_unsaved = true;
        files::replace(path, |out| self.with_save_data(|data| data.write(FileFormat::Tlife, out)))?;
        self.save_at = None;
        self.save_time = start.elapsed();
        self.is_unsaved = false;
        Ok(())
    }
}

/// A board with a history restarts from a copy of its first cells, which frees the file or the text
/// that they came from.
fn load(start: Start, selector: &EngineSelector, limits: &Limits) -> Result<Simulation> {
    let (world, is_soup) = (start.world(), start.is_soup());
    let mut simulation = Simulation::selected(start, selector)?;
    if !is_soup && Board::keeps_history(world, limits) {
        simulation.start_from_here()?;
    }
    Ok(simulation)
}
