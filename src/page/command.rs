//! The edits that the page's script can ask for.

use serde::Deserialize;

use super::board::Board;
use crate::Result;
use crate::grid::{Point, Rect};
use crate::session::Session;
use crate::simulation::Start;
use crate::util::error::refuse;

/// The most cells that one stroke passes over.
const MAX_STROKE_LENGTH: i64 = 1 << 16;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BoardCommand {
    /// Draws lines through these cells, or erases if the first cell has this state already.
    Stroke {
        cells: Vec<[i64; 2]>,
        state: u8,
    },
    StepBack,
    Undo,
    Redo,
    Clear,
}

impl BoardCommand {
    pub fn apply_to(&self, board: &mut Board) -> Result<()> {
        let goes_back = matches!(self, Self::StepBack | Self::Undo | Self::Redo);
        if goes_back && !board.allows_undo() {
            refuse!("this board is too large for undo and step back");
        }
        match self {
            Self::Stroke { cells, state } => board.change(|session| draw(session, cells, *state)),
            Self::StepBack => board.change(|session| {
                session.step_back();
                Ok(())
            }),
            Self::Undo => board.change(Session::undo),
            Self::Redo => board.change(Session::redo),
            Self::Clear => board.replace(Start::empty(board.world())),
        }
    }
}

fn draw(session: &mut Session, cells: &[[i64; 2]], state: u8) -> Result<()> {
    let points = Vec::from_iter(cells.iter().map(|&[x, y]| Point { x, y }));
    let drawable = session.simulation().world().space.rect();
    if !points.iter().all(|&at| drawable.contains(at)) {
        refuse!("that is outside the part of the board that can be drawn on");
    }
    let line_boxes = points.windows(2).map(|ends| Rect::between(ends[0], ends[1]));
    let length: i64 = line_boxes.map(|line| line.width.max(line.height)).sum();
    if length > MAX_STROKE_LENGTH {
        refuse!("that line is too long; draw it in parts");
    }
    let Some((&first, rest)) = points.split_first() else { return Ok(()) };
    session.set_pen(state)?;
    session.begin_stroke(first, None)?;
    for &to in rest {
        session.continue_stroke(to);
    }
    Ok(())
}
