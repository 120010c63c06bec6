//! The selection, and what can be done to the cells inside it and outside it.

use super::edit::Edit;
use super::editing::too_far_to_edit;
use super::state::{LiftedSelection, Session};
use crate::engine::CellReaderExt;
use crate::grid::{PasteMode, Point, Rect, TreeCells, Turn};
use crate::simulation::Clip;
use crate::util::error::refuse;
use crate::{Error, Result};

/// The longest side of a random fill in an unbounded world, where a selection may be of any size.
const MAX_FILL_SIDE: i64 = 1 << 15;

/// What is done to a selection's cells.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SelectionChange {
    Move,
    TurnOrStep,
}

impl Session {
    pub fn selection(&self) -> Option<Rect> {
        self.selection
    }

    /// Selects as much of a rectangle as the world has.
    pub fn select(&mut self, rect: Option<Rect>) {
        let space = self.simulation().world().space;
        self.selection = rect.and_then(|rect| space.clip_to_one_copy(rect));
        self.lifted = None;
    }

    /// Selects the pattern, or the whole world if it is empty.
    pub fn select_all(&mut self) -> Result<()> {
        let bounds = self.editable_bounds()?;
        self.select(bounds.or(Some(self.simulation().world().space.default_view())));
        Ok(())
    }

    /// The pattern's bounds. It is an error if they reach past where cells can be edited.
    fn editable_bounds(&mut self) -> Result<Option<Rect>> {
        self.finish_seeking()?;
        self.cells().bounds()?.map(|bounds| bounds.near().ok_or_else(too_far_to_edit)).transpose()
    }

    /// Shrinks the selection to the cells in it.
    pub fn shrink_selection(&mut self) -> Result<()> {
        self.finish_seeking()?;
        let rect = self.selected()?;
        let bounds = self.cells().bounds_within(rect)?;
        if bounds.is_none() {
            refuse!("the selection has no cells");
        }
        self.select(bounds);
        Ok(())
    }

    fn selected(&self) -> Result<Rect> {
        let Some(rect) = self.selection else { refuse!("nothing is selected") };
        Ok(rect)
    }

    pub fn copy(&mut self) -> Result<Clip> {
        self.finish_seeking()?;
        let rect = self.selected()?;
        Clip::copy(self.cells(), rect)
    }

    /// Replaces the selection with a soup. A density of 0 clears it.
    pub fn fill(&mut self, density: f64, seed: u64) -> Result<()> {
        let rect = self.selected()?;
        if density > 0.0
            && self.simulation().world().is_unbounded()
            && rect.width.max(rect.height) > MAX_FILL_SIDE
        {
            return Err(Error::Limit(format!(
                "{}x{} cells are past the limit of {MAX_FILL_SIDE} a side for a random fill on the plane",
                rect.width, rect.height
            )));
        }
        self.begin_edit();
        self.push_fill(rect, density, seed);
        Ok(())
    }

    /// Kills every cell that is not selected.
    pub fn clear_outside(&mut self) -> Result<()> {
        let kept = self.selected()?;
        let world = self.simulation().world();
        let Some(bounds) = self.editable_bounds()? else { return Ok(()) };
        // A selection may lie over a seam, so a side that wraps is counted from its corner.
        let once_round = world.space.rect();
        let [wraps_across, wraps_down] = world.space.wraps();
        let columns = if wraps_across {
            kept.left..kept.left + once_round.width
        } else {
            bounds.left..bounds.right()
        };
        let rows = if wraps_down {
            kept.top..kept.top + once_round.height
        } else {
            bounds.top..bounds.bottom()
        };
        let all = Rect::spanning(columns, rows);
        self.begin_edit();
        all.without(kept).for_each(|rect| self.push_erase(rect));
        Ok(())
    }

    /// Moves the selection and its cells. Moves that follow each other are undone as one.
    pub fn move_selection(&mut self, corner: Point) -> Result<()> {
        self.transform(SelectionChange::Move, |clip, _| Ok((clip, corner)))
    }

    /// Turns or mirrors the selection about its middle.
    pub fn turn(&mut self, turn: Turn) -> Result<()> {
        self.transform(SelectionChange::TurnOrStep, |clip, old| {
            let turned = clip.turned(turn);
            let corner = turned.rect_at(old.middle()).corner();
            Ok((turned, corner))
        })
    }

    /// Steps the selection's cells once, as if there were no others. It grows to hold them.
    pub fn step_inside(&mut self) -> Result<()> {
        let world = self.simulation().world();
        self.transform(SelectionChange::TurnOrStep, |clip, old| {
            let next = clip.next_cells(world.rule)?;
            let to_the_world = old.corner().minus(clip.cells().rect.corner());
            let bounds = next.bounds().map(|bounds| bounds.shifted(to_the_world));
            let rect = world.space.clip_to_one_copy(old.including(bounds)).unwrap_or(old);
            let mut kept = TreeCells::new(rect, next.tree.store.layers());
            let source = rect.shifted(to_the_world.negated());
            kept.tree.paste(&next.tree, source, rect.corner(), PasteMode::Or);
            Ok((Clip::new(kept, Some(world.rule.without_max_age())), rect.corner()))
        })
    }

    /// Steps the other cells once, as if the selection were empty.
    pub fn step_outside(&mut self) -> Result<()> {
        let rect = self.selected()?;
        Clip::check_rule(self.simulation().rule())?;
        self.pause();
        // An edit in the log must not fail, so a selection that is too large is refused now.
        self.copy()?;
        self.begin_edit();
        self.push_edit(Edit::StepOutside(rect));
        Ok(())
    }

    /// Replaces the selection's cells. `change` is given those cells and their rectangle, and returns
    /// the new cells and their top-left corner.
    fn transform(
        &mut self,
        kind: SelectionChange,
        change: impl FnOnce(Clip, Rect) -> Result<(Clip, Point)>,
    ) -> Result<()> {
        self.pause();
        let old = self.selected()?;
        let present = self.timeline.present();
        self.lifted.take_if(|lifted| lifted.moment != present);
        let clip = match &self.lifted {
            Some(lifted) => lifted.clip.clone(),
            None => self.copy()?,
        };
        let (clip, corner) = change(clip, old)?;
        let clip = clip.under(self.simulation().rule());
        let new = clip.cells().rect.moved_to(corner);
        Clip::check_place(self.simulation().world().space, new)?;

        let lifted = self.lifted.take();
        let is_a_move = kind == SelectionChange::Move;
        let continues_a_move = is_a_move && lifted.as_ref().is_some_and(|lifted| lifted.was_moved);
        if !continues_a_move {
            self.begin_edit();
        }
        match lifted {
            Some(lifted) => self.push_edit(lifted.uncover),
            None => self.push_erase(old),
        }
        // If this fails, the cells are still put down, so that they are not lost.
        let uncover = self.seek_to_the_end().and_then(|()| Edit::restoring(self.cells(), new));
        self.push_edit(Edit::pasting(&clip, corner, PasteMode::Or));
        self.selection = Some(new);
        self.lifted = Some(LiftedSelection {
            clip,
            uncover: uncover?,
            moment: self.timeline.present(),
            was_moved: is_a_move,
        });
        Ok(())
    }

    fn push_erase(&mut self, rect: Rect) {
        self.push_fill(rect, 0.0, 0);
    }

    /// Logs a fill as one edit for each band, so that each fits a time slice.
    fn push_fill(&mut self, rect: Rect, density: f64, seed: u64) {
        if density == 0.0 && self.simulation().world().is_unbounded() {
            return self.push_edit(Edit::Erase(rect));
        }
        for (index, band) in (0..).zip(rect.bands()) {
            self.push_edit(Edit::Fill { band, density, seed: seed.wrapping_add(index) });
        }
    }
}
