//! A session's pen, and pasting.

use super::edit::{self, Edit};
use super::state::{Session, Stroke};
use crate::engine::CellReaderExt;
use crate::grid::{Cell, PasteMode, Point, Rect, Space};
use crate::rule::Rule;
use crate::simulation::Clip;
use crate::util::error::refuse;
use crate::{Error, Result};

/// A stroke is logged in pieces of at most this many cells, so that a long diagonal reads only the
/// cells near it.
const LONGEST_PIECE: u32 = 256;

pub fn too_far_to_edit() -> Error {
    Error::Limit("cells can be edited within 2^60 of the centre".into())
}

/// The state that is so many places after another, among a rule's states from 1 up. It goes round at
/// the ends.
pub fn state_beside(state: u8, places: i32, rule: Rule) -> u8 {
    let choices = i32::from(rule.states()) - 1;
    (i32::from(state) - 1 + places).rem_euclid(choices) as u8 + 1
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

    /// Moves the pen to a later state, or to an earlier one if `places` is negative. It goes round past
    /// the last, and skips state 0.
    pub fn move_pen(&mut self, places: i32) {
        self.pen = state_beside(self.pen, places, self.simulation().rule());
    }

    pub fn state_at(&mut self, at: Point) -> Result<u8> {
        if !Space::Plane.rect().contains(at) {
            return Err(too_far_to_edit());
        }
        self.finish_seeking()?;
        Ok(self.cells().read_around(Rect::new(at, 1, 1))?.get(at).state())
    }

    /// Draws or erases one cell, as [`Session::begin_stroke`] does.
    pub fn toggle_cell(&mut self, at: Point) -> Result<()> {
        let world = self.simulation().world();
        let Some(at) = world.space.cell_at(at) else {
            refuse!("{at} is outside the world ({})", world.space.size_label())
        };
        self.begin_stroke(at, None)
    }

    /// Puts the pen down. It draws `ink`, if that is given, and otherwise what suits the cell there.
    pub fn begin_stroke(&mut self, at: Point, ink: Option<Cell>) -> Result<()> {
        self.stroke = None;
        let state = self.state_at(at)?;
        let ink = ink.unwrap_or(self.ink_over(state));
        self.begin_edit();
        self.stroke = Some(Stroke { at, ink });
        self.continue_stroke(at);
        Ok(())
    }

    /// What a stroke draws if it begins on a cell in this state. It erases if the cell has the pen's
    /// state already, or if the pen draws live cells and the cell is a dying one.
    fn ink_over(&self, state: u8) -> Cell {
        // The states of a rule with a legend each mean something of their own.
        let is_dying = state > 1 && self.simulation().rule().legend().is_none();
        let erases = state == self.pen || (self.pen == 1 && is_dying);
        if erases { Cell::DEAD } else { Cell::from_state(self.pen) }
    }

    /// Draws a line from where the pen is.
    pub fn continue_stroke(&mut self, to: Point) {
        let Some(Stroke { at: from, ink }) = self.stroke else { return };
        self.stroke = Some(Stroke { at: to, ink });
        // No piece is longer than the world, or its two ends could meet.
        let size = self.simulation().size();
        let length = size.width().min(size.height()).min(LONGEST_PIECE) as usize;
        let points: Vec<_> = edit::line(from, to).collect();
        for piece in points.chunks(length) {
            self.push_edit(Edit::Line { from: piece[0], to: piece[piece.len() - 1], cell: ink });
        }
    }

    /// Lays a clip over the world, with its middle at this cell.
    pub fn paste(&mut self, clip: Clip, middle: Point, mode: PasteMode) -> Result<()> {
        let clip = clip.under(self.simulation().rule());
        let rect = clip.rect_at(middle);
        Clip::check_place(self.simulation().world().space, rect)?;
        self.begin_edit();
        self.push_edit(Edit::pasting(&clip, rect.corner(), mode));
        Ok(())
    }
}
