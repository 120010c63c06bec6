//! A session's pen, and pasting.

use super::Session;
use super::clip::Clip;
use super::edit::{self, Edit, PasteMode};
use crate::engine::CellReaderExt;
use crate::grid::{Cell, Point, Rect, Space};
use crate::util::error::refuse;
use crate::{Error, Result};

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
        let Some(at) = world.space.cell_at(at) else {
            refuse!("{at} is outside the world ({})", world.space.size_label())
        };
        self.begin_stroke(at, None)
    }

    /// Puts the pen down. It draws with `ink`, or else with its own state, or erases if the cell
    /// there has that already. A pen of live cells also erases dying ones.
    pub fn begin_stroke(&mut self, at: Point, ink: Option<Cell>) -> Result<()> {
        self.stroke = None;
        if !Space::Plane.rect().contains(at) {
            return Err(too_far_to_edit());
        }
        self.finish_seeking()?;
        let state = self.cells().read_around(Rect::new(at, 1, 1))?.get(at).state();
        let erases = state == self.pen
            || (self.pen == 1 && state > 1 && self.simulation().rule().legend().is_none());
        self.begin_edit();
        self.stroke =
            Some((at, ink.unwrap_or(Cell::from_state(if erases { 0 } else { self.pen }))));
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
            self.push_edit(Edit::Line { from: part[0], to: part[part.len() - 1], cell });
        }
    }

    /// Lays a clip over the world, with its middle at this cell.
    pub fn paste(&mut self, clip: Clip, middle: Point, mode: PasteMode) -> Result<()> {
        let rect = clip.rect_at(middle);
        Clip::check_place(self.simulation().world().space, rect)?;
        self.begin_edit();
        self.push_edit(Edit::Paste(clip.cells, rect.corner(), mode));
        Ok(())
    }

    pub(super) fn push_edit(&mut self, edit: Edit) {
        self.count_edit();
        self.timeline.push(edit);
    }
}
