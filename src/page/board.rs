//! One visitor's board: a paused session, with its version and the ages of the cells in view.

use super::limits::BoardLimits;
use super::version::BoardVersion;
use crate::analysis::SparsePattern;
use crate::engine::{CellReader, EngineSelector, WorldSpec};
use crate::grid::{BigRect, Cells, Rect};
use crate::session::Session;
use crate::simulation::{Revision, SaveData, Simulation, Start};
use crate::util::format;
use crate::util::remedy::Remedy;
use crate::view::density::Exposure;
use crate::view::picture::Ages;
use crate::{Count, Error, Result};

/// Between calls, a board is paused and its cells are up to date: it is neither running nor seeking.
pub struct Board {
    session: Session,
    limits: BoardLimits,
    pub version: BoardVersion,
    ages: Ages,
    /// The state of the cells, and the rectangle of them, for which `ages` is complete.
    ages_known_for: Option<(Revision, Rect)>,
    /// The state of the cells for which the session last found the population and the bounds.
    counted_at: Option<Revision>,
}

/// Making and replacing.
impl Board {
    /// A grid of more cells than this is *large*. It has no undo and no step back.
    pub const LARGE_AREA: u64 = 1 << 24;

    pub fn is_large(world: WorldSpec) -> bool {
        world.grid().is_some_and(|grid| grid.size.area() > Self::LARGE_AREA)
    }

    /// Whether a world is small enough for undo and step back, which need at least one keyframe.
    pub fn is_small_enough_for_undo(world: WorldSpec, limits: &BoardLimits) -> bool {
        let Some(grid) = world.grid() else { return true };
        let keyframe_bytes = Cells::bytes_for(grid.size.rect(), grid.rule.layers());
        !Self::is_large(world) && keyframe_bytes <= limits.keyframe_bytes()
    }

    pub fn new(start: Start, selector: &EngineSelector, limits: BoardLimits) -> Result<Self> {
        let allows_undo = Self::is_small_enough_for_undo(start.world(), &limits);
        let keyframe_budget = if allows_undo { limits.keyframe_bytes() } else { 0 };
        let mut session = Session::with_budget(load(start, selector, &limits)?, keyframe_budget);
        session.selector = selector.clone();
        if !allows_undo {
            session.forget_the_past()?;
        }
        Ok(Self {
            session,
            limits,
            version: BoardVersion::new(),
            ages: Ages::default(),
            ages_known_for: None,
            counted_at: None,
        })
    }

    /// Puts another world in this one's place. Undo takes that back, if both are small enough.
    pub fn replace(&mut self, start: Start) -> Result<()> {
        self.replace_on(start, self.session.selector.clone())
    }

    /// Does a [`Board::replace`], after which the board gets its engines from this selector.
    pub fn replace_on(&mut self, start: Start, selector: EngineSelector) -> Result<()> {
        let can_be_undone =
            self.allows_undo() && Self::is_small_enough_for_undo(start.world(), &self.limits);
        if !can_be_undone {
            *self = Self::new(start, &selector, self.limits)?;
            return Ok(());
        }
        let simulation = load(start, &selector, &self.limits)?;
        self.change(|session| {
            session.selector = selector;
            session.replace(simulation);
            Ok(())
        })
    }
}

/// Looking.
impl Board {
    pub fn limits(&self) -> &BoardLimits {
        &self.limits
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn simulation(&self) -> &Simulation {
        self.session.simulation()
    }

    pub fn world(&self) -> WorldSpec {
        self.simulation().world()
    }

    /// Whether this board keeps its past, for undo and step back.
    pub fn allows_undo(&self) -> bool {
        Self::is_small_enough_for_undo(self.world(), &self.limits)
    }

    pub fn cells(&mut self) -> &mut dyn CellReader {
        self.session.cells()
    }

    pub fn cells_and_ages(&mut self) -> (&mut dyn CellReader, &Ages) {
        (self.session.cells(), &self.ages)
    }

    /// Whether the present ages of all the cells in a rectangle have been recorded.
    pub(super) fn knows_ages_in(&self, rect: Rect) -> bool {
        let Some((revision, known)) = self.ages_known_for else { return false };
        revision == self.simulation().revision() && known.including(Some(rect)) == known
    }

    /// Notes the rectangle, if any, whose present ages have just been recorded.
    pub(super) fn set_known_ages(&mut self, rect: Option<Rect>) {
        self.ages_known_for = rect.map(|rect| (self.simulation().revision(), rect));
    }

    pub fn population(&mut self) -> Result<Count> {
        self.count_if_changed()?;
        let population =
            self.session.population_series.latest.clone().unwrap_or_default().population;
        Ok(population)
    }

    /// The bounding box of the cells, or `None` if there are none.
    pub fn bounds(&mut self) -> Result<Option<BigRect>> {
        self.count_if_changed()?;
        Ok(self.session.population_series.bounds.clone())
    }

    fn count_if_changed(&mut self) -> Result<()> {
        let revision = Some(self.simulation().revision());
        if self.counted_at != revision {
            self.session.refresh_stats()?;
            self.counted_at = revision;
        }
        Ok(())
    }

    /// The grid, or in an unbounded world the pattern's bounds. It is never empty.
    pub fn extent(&mut self) -> Result<BigRect> {
        match self.world().grid() {
            Some(grid) => Ok(grid.size.rect().into()),
            None => Ok(self.bounds()?.unwrap_or(Rect::centred(1, 1).into())),
        }
    }

    pub fn exposure(&mut self) -> Result<Exposure> {
        let is_a_soup = self.simulation().seed().is_some();
        Ok(Exposure::usual(self.world().space, is_a_soup, &self.population()?, self.bounds()?))
    }

    /// A copy of the cells, to be identified while the board goes on.
    pub fn sparse_pattern(&mut self) -> Result<SparsePattern> {
        let generation = self.session.generation();
        SparsePattern::of_world(self.cells(), &generation).map_err(|error| match error {
            // The usual remedy is to select a part, and the page has no selection.
            Error::WithRemedy(_, Remedy::RunUntilStable) => Error::Limit(format!(
                "this board is too large to identify: the limit is {} live cells, in a square of side 2^29",
                format::grouped(SparsePattern::MAX_CELLS as u64)
            )),
            other => other,
        })
    }

    /// Lends the present world to a function that saves it.
    pub fn with_save_data<T>(&mut self, save: impl FnOnce(SaveData) -> Result<T>) -> Result<T> {
        self.session.with_save_data(save)
    }
}

/// Changing.
impl Board {
    /// Lets `act` change the session. Then, even if `act` has failed, this pauses the session, brings
    /// its cells up to date, updates the version and trims what is kept for undo.
    pub fn change<T>(&mut self, act: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        self.change_with_ages(|session, _| act(session))
    }

    /// Does a [`Board::change`] that also records ages.
    pub(super) fn change_with_ages<T>(
        &mut self,
        act: impl FnOnce(&mut Session, &mut Ages) -> Result<T>,
    ) -> Result<T> {
        let moment = |session: &Session| (session.generation(), session.edit_count());
        let moment_before = moment(&self.session);
        let replacements_before = self.session.replacement_count();

        let acted = act(&mut self.session, &mut self.ages);
        self.session.pause();
        let caught_up = self.session.seek_to_the_end();

        if self.session.replacement_count() != replacements_before {
            self.version = BoardVersion::new();
            self.ages = Ages::default();
            self.ages_known_for = None;
        }
        if moment(&self.session) != moment_before {
            self.version.count_change();
        }
        caught_up?;
        self.trim_the_past(self.limits.undo_bytes)?;
        acted
    }

    /// Lets `replay` go back and step forwards again to the present generation. That is no change, so
    /// the version and the graph of the population stay as they are.
    pub(super) fn replay(
        &mut self,
        replay: impl FnOnce(&mut Session, &mut Ages) -> Result<()>,
    ) -> Result<()> {
        let present = self.session.generation();
        let populations = self.session.population_series.clone();
        let replayed = replay(&mut self.session, &mut self.ages);
        self.session.population_series = populations;
        if replayed.is_err() && self.allows_undo() {
            self.session.rewind_to(present);
        }
        let caught_up = self.session.seek_to_the_end();
        replayed.and(caught_up)
    }

    /// Forgets the oldest actions until what is kept for undo takes at most `max_bytes`.
    pub fn trim_the_past(&mut self, max_bytes: u64) -> Result<()> {
        if self.allows_undo() {
            self.session.trim_the_past(max_bytes)
        } else {
            self.session.forget_the_past()
        }
    }
}

/// Builds a board's simulation. A board that allows undo restarts from a copy of its first cells,
/// which frees the file or the text that they came from.
fn load(start: Start, selector: &EngineSelector, limits: &BoardLimits) -> Result<Simulation> {
    let restarts_from_a_copy =
        !start.is_soup() && Board::is_small_enough_for_undo(start.world(), limits);
    let mut simulation = Simulation::selected(start, selector)?;
    if restarts_from_a_copy {
        simulation.start_from_here()?;
    }
    Ok(simulation)
}
