//! Upper bounds on the memory and the disk that a board takes, so that room can be reserved for it.

use crate::engine::GridSpec;
use crate::engine::cpu::CpuEngine;
use crate::grid::Cells;
use crate::page::{Board, BoardLimits};
use crate::simulation::Start;
use crate::view::picture::Ages;

/// The most that the ages of one view can take.
const MAX_AGE_BYTES: u64 = 16 << 20;
/// An allowance for all of a board that is neither its cells nor its name and comments.
const HEADER_BYTES: u64 = 4096;
/// A file's header is JSON, which may escape one byte of text as six, such as `\u0001`.
const MAX_ESCAPED_BYTES: u64 = 6;
/// Memory for undo is reserved in units of this many bytes.
const UNDO_MEMORY_UNIT: u64 = 64 << 10;

/// Both are in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub memory: u64,
    pub disk: u64,
}

impl Cost {
    /// The cost of a new board, which has nothing to undo yet.
    pub fn of_start(start: &Start, limits: &BoardLimits) -> Self {
        let cells = match start.world().grid() {
            None => Self { memory: limits.tree_bytes(), disk: limits.plane_memory },
            Some(GridSpec { size, rule, .. }) => Self {
                memory: CpuEngine::bytes_needed(size, rule)
                    + Ages::bytes_for(size).min(MAX_AGE_BYTES),
                disk: Cells::bytes_for(size.rect(), rule.layers()),
            },
        };
        let text = HEADER_BYTES + start.header.metadata.bytes();
        Self { memory: cells.memory + text, disk: cells.disk + MAX_ESCAPED_BYTES * text }
    }

    /// The cost of a board that is in memory, with what it keeps for undo.
    pub fn of_board(board: &Board) -> Self {
        let cost = Self::of_start(board.simulation().start(), board.limits());
        let for_undo = board.session().past_bytes().next_multiple_of(UNDO_MEMORY_UNIT);
        Self { memory: cost.memory + for_undo, ..cost }
    }

    /// The cost of a board that is only in a file of this size.
    pub fn of_file(bytes: u64) -> Self {
        Self { memory: 0, disk: bytes }
    }
}
