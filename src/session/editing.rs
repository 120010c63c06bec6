//! A session's pen, selection and clipboard.

use std::sync::Arc;

use super::Session;
use super::clip::{Clip, Turn};
use super::edit::{self, Edit};
use crate::grid::{Cell, Point, Rect, Size};
use crate::util::error::refuse;
use crate::{Error, Result};

const MAX_FILL_SIDE: i64 = 1 << 15;

pub fn too_far_to_edit() -> Error {
    Error::Limit("cells can be edited within 2^60 of the centre".into())
}

impl Session {
    /// The state that the pen draws.
    pub fn pen(&self) -> u8 {
        self.pen
    }

    pub fn set_pen(&mut self, state: u8) -> Result<()> {
        let rule = self.simulation().rule();
        if !(1..rule.states()).contains(&state.into()) {
            refuse!("under {rule}, the state to draw is from 1 to {}", rule.states() - 1);
        }
        self.pen = state;
        Ok(())
    }

    /// Draws or erases one cell, as [`Session::begin_stroke`] does.
    pub fn toggle_cell(&mut self, at: Point) -> Result<()> {
        let world = self.simulation().world();
        let Some(at) = world.topology().cell_at(at) else {
            refuse!("{at} is outside the {} world", world.size)
        };
        self.begin_stroke(at, None)
    }

    /// Puts the pen down. It draws with `ink`, or else with its own state, or erases if the cell
    /// there has that already. A pen of live cells also erases dying ones.
    pub fn begin_stroke(&mut self, at: Point, ink: Option<Cell>) -> Result<()> {
        self.stroke = None;
        if self.simulation().world().is_plane() && !Size::PLANE.rect().contains(at) {
            return Err(too_far_to_edit());
        }
        self.finish_seeking()?;
        let state = self.cells().read_around(Rect::new(at, 1, 1))?.get(at).state();
        let erases = state == self.pen
            || (self.pen == 1 && state > 1 && self.simulation().rule().legend().is_none());
        self.stroke =
            Some((at, ink.unwrap_or(Cell::from_state(if erases { 0 } else { self.pen }))));
        self.begin_action();
        self.continue_stroke(at);
        Ok(())
    }

    /// Draws a line from where the pen is.
    pub fn continue_stroke(&mut self, to: Point) {
        let Some((from, cell)) = self.stroke else { return };
        self.stroke = Some((to, cell));
        // In short lengths, a long diagonal reads only the cells near it. No length is longer than
        // the world, or its two ends could meet.
        let size = self.simulation().size();
        let length = size.width().min(size.height()).min(256) as usize;
        for part in edit::line(from, to).collect::<Vec<_>>().chunks(length) {
            self.push(Edit::Line { from: part[0], to: part[part.len() - 1], cell });
        }
    }

    pub fn selection(&self) -> Option<Rect> {
        self.selection
    }

    /// Selects as much of a rectangle as the world has.
    pub fn select(&mut self, rect: Option<Rect>) {
        let topology = self.simulation().world().topology();
        self.selection = rect.and_then(|rect| topology.clip_to_one_copy(rect));
    }

    /// Selects the pattern, or the whole world if it is empty.
    pub fn select_all(&mut self) -> Result<()> {
        self.finish_seeking()?;
        let bounds = self.cells().bounds()?.map(|bounds| bounds.near().ok_or_else(too_far_to_edit));
        self.selection =
            bounds.transpose()?.or(Some(self.simulation().world().topology().default_view()));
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
            && self.simulation().world().is_plane()
            && rect.width.max(rect.height) > MAX_FILL_SIDE
        {
            return Err(Error::Limit(format!(
                "{}x{} cells are past the limit of {MAX_FILL_SIDE} a side for a random fill on the plane",
                rect.width, rect.height
            )));
        }
        self.begin_action();
        self.push_fill(rect, density, seed);
        Ok(())
    }

    /// Lays a clip over the world, with its middle at this cell.
    pub fn paste(&mut self, clip: Clip, middle: Point) -> Result<()> {
        let rect = clip.place(self.simulation().world().topology(), middle)?;
        self.begin_action();
        self.push(Edit::Paste(Arc::new(clip.cells.moved_to(rect.corner()))));
        Ok(())
    }

    /// Turns or mirrors the selection about its middle.
    pub fn turn(&mut self, turn: Turn) -> Result<()> {
        let (old, clip) = (self.selected()?, self.copy()?.turned(turn));
        let new = clip.place(self.simulation().world().topology(), old.middle())?;
        self.begin_action();
        self.push_fill(old, 0.0, 0);
        self.push(Edit::Paste(Arc::new(clip.cells.moved_to(new.corner()))));
        self.selection = Some(new);
        Ok(())
    }

    fn push_fill(&mut self, rect: Rect, density: f64, seed: u64) {
        if density == 0.0 && self.simulation().world().is_plane() {
            return self.push(Edit::Erase(rect));
        }
        for (index, band) in (0..).zip(rect.bands()) {
            self.push(Edit::Fill { band, density, seed: seed.wrapping_add(index) });
        }
    }

    fn push(&mut self, edit: Edit) {
        self.edit_count += 1;
        self.timeline.push(edit);
    }
}
