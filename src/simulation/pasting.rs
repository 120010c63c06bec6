//! Builds a pattern from parts: makes a [`Clip`] of each part, and pastes it into a world.

use std::path::Path;

use super::clip::Clip;
use super::regions::check_states;
use super::setup::Setup;
use super::world::Simulation;
use crate::engine::{CellReaderExt, EngineExt, EngineKind};
use crate::grid::{BigPoint, Cells, PasteMode, Point, Rect, Size, TreeCells};
use crate::pattern::Source;
use crate::pattern::tlife::TlifeFile;
use crate::rule::{Rule, RuleAccess};
use crate::util::error::refuse;
use crate::{Error, Result};

impl Clip {
    /// The cells of a file, a built-in pattern, an apgcode or a soup, within their bounds. A pattern
    /// that names no rule is read under `rule`.
    pub fn named(name: impl AsRef<Path>, rule: Rule) -> Result<Self> {
        let clip = Source::named(name.as_ref()).and_then(|source| Self::of_source(source, rule));
        clip.map_err(Error::into_public)
    }

    /// The cells of a pattern's text, in any format, within their bounds. A pattern that names no
    /// rule is read under `rule`.
    pub fn from_text(text: impl AsRef<[u8]>, rule: Rule) -> Result<Self> {
        let source = Source::memory("the pattern", text.as_ref());
        Self::of_source(source, rule).map_err(Error::into_public)
    }

    /// A rectangle of a rule's [states](crate::Cell::state), which are given row by row.
    pub fn from_states(size: Size, states: &[u8], rule: Rule) -> Result<Self> {
        check_states(size, states, rule)?;
        let rule = rule.without_max_age();
        let rect = Rect::new(Point::default(), size.width().into(), size.height().into());
        let cells = Cells::from_states(rect, rule.layers(), states);
        Ok(Self::new(TreeCells::from(&cells), Some(rule)))
    }

    fn of_source(source: Source, rule: Rule) -> Result<Self> {
        if !TlifeFile::is_in(&source)? {
            return Self::open(source, rule, &RuleAccess::default());
        }
        let mut saved = Setup::new().source(source).engine(EngineKind::Cpu).build()?;
        saved.clip_of_the_pattern()
    }
}

impl Simulation {
    /// A copy of all of a grid, or of an unbounded world's cells within their bounds.
    pub fn to_clip(&mut self) -> Result<Clip> {
        let clip = match self.world().grid() {
            Some(grid) => Clip::copy(self.reader(), grid.size.rect()),
            None => self.clip_of_the_pattern(),
        };
        clip.map_err(Error::into_public)
    }

    /// A copy of the cells within their bounds.
    fn clip_of_the_pattern(&mut self) -> Result<Clip> {
        let rule = self.rule();
        let Some(bounds) = self.reader().bounds()? else { return Ok(Clip::empty(rule)) };
        if let Some(rect) = bounds.near() {
            return Clip::copy(self.reader(), rect);
        }
        let Some(rect) = bounds.counted_from(&bounds.corner).filter(|rect| rect.is_small()) else {
            return Err(too_far_for_a_large_clip());
        };
        let cells = self.reader().read_from(&bounds.corner, rect)?;
        Ok(Clip::without_ages(TreeCells::from(&cells), rule))
    }

    /// Lays a clip over the world, with its top-left cell at (`x`, `y`). The clip's dead cells change
    /// nothing, and its live ones get age 1. On a torus it may reach across the edges.
    ///
    /// It is refused if the clip does not fit, or has a state that the rule lacks, and then no cell has
    /// changed. Of a History or Super pattern, any other rule takes just the live cells.
    ///
    /// ```
    /// # use teralife::{Clip, Edges, Fill, Setup, Turn};
    /// let mut life = Setup::new().edges(Edges::None).fill(Fill::Cells(0)).build()?;
    /// let glider = Clip::named("glider", life.rule())?;
    /// life.paste(&glider, 0, 0)?;
    /// life.paste(&glider.turned(Turn::LeftRight), 20, 1)?;
    /// assert_eq!(life.population()?, 10);
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn paste(&mut self, clip: &Clip, x: i64, y: i64) -> Result<()> {
        self.paste_at(clip, &Point { x, y }.into()).map_err(Error::into_public)
    }

    /// Pastes a clip with its top-left cell at any distance.
    pub(crate) fn paste_at(&mut self, clip: &Clip, corner: &BigPoint) -> Result<()> {
        let world = self.world();
        if clip.is_empty() {
            return Ok(());
        }
        if clip.has_states_missing_from(world.rule) {
            let highest = world.rule.states() - 1;
            refuse!("the pattern has states past {highest}, which is the last of {}", world.rule);
        }
        let clip = clip.under(world.rule);
        let (far, near) = world.space.far_and_near(corner);
        Clip::check_place(world.space, clip.cells().rect.moved_to(near))?;

        match clip.small_cells() {
            Some(over) => {
                let mut cells = self.reader().read_from(corner, over.rect())?;
                PasteMode::Or.lay(over, &mut cells);
                self.engine_to_change().write_from(corner, cells)?;
            }
            None if far == BigPoint::ORIGIN => {
                self.engine_to_change().paste_tree(clip.cells(), near, PasteMode::Or)?;
            }
            None => return Err(too_far_for_a_large_clip()),
        }
        self.note_edit();
        Ok(())
    }
}

fn too_far_for_a_large_clip() -> Error {
    Error::Limit(
        "a pattern whose bounds hold more than 2^20 cells can be copied and pasted only within 2^59 \
         of the centre"
            .into(),
    )
}
