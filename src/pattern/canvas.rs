//! Where a reader puts a file's cells.

use crate::Result;
use crate::grid::{Point, Rect};

/// Receives a file's cells, in any order. Dead cells are left out.
pub trait Canvas {
    /// Each cell from `at` eastwards whose bit is set in `which` is in this state. At least one is set.
    fn put(&mut self, at: Point, which: u64, state: u8) -> Result<()>;

    /// `length` cells from `at` eastwards are in this state.
    fn run(&mut self, at: Point, length: i64, state: u8) -> Result<()> {
        self.expect_run(length)?;
        for done in (0..length).step_by(64) {
            let cells = (length - done).min(64);
            self.put(Point { x: at.x + done, ..at }, u64::MAX >> (64 - cells), state)?;
        }
        Ok(())
    }

    /// Refuses at once a run that is too long to hold.
    fn expect_run(&mut self, _length: i64) -> Result<()> {
        Ok(())
    }

    /// Whether a state is only a marking, and is skipped. Its runs may be far longer than the
    /// canvas.
    fn ignores(&self, _state: u8) -> bool {
        false
    }
}

/// Gives a canvas the live cells of a History or Super pattern, which are its odd states, as state 1.
pub struct LiveCells<'a>(pub &'a mut dyn Canvas);

impl Canvas for LiveCells<'_> {
    fn put(&mut self, at: Point, which: u64, state: u8) -> Result<()> {
        if self.ignores(state) { Ok(()) } else { self.0.put(at, which, 1) }
    }

    fn run(&mut self, at: Point, length: i64, state: u8) -> Result<()> {
        if self.ignores(state) { Ok(()) } else { self.0.run(at, length, 1) }
    }

    fn ignores(&self, state: u8) -> bool {
        state.is_multiple_of(2)
    }
}

/// The bounds and the highest state of a file's cells.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measure {
    /// Around all the cells. `None` if there are none, or if they are far.
    pub bounds: Option<Rect>,
    /// Around the cells in odd states, which are the live ones in a History or Super file.
    pub odd_bounds: Option<Rect>,
    pub highest_state: u8,
    /// Whether there are cells that 64-bit coordinates do not reach. There are then no bounds.
    pub is_far: bool,
}

impl Measure {
    fn include(&mut self, rect: Rect, state: u8) {
        self.bounds = Some(rect.including(self.bounds));
        if state % 2 == 1 {
            self.odd_bounds = Some(rect.including(self.odd_bounds));
        }
        self.highest_state = self.highest_state.max(state);
    }
}

impl Canvas for Measure {
    fn put(&mut self, at: Point, which: u64, state: u8) -> Result<()> {
        let (first, last) = (which.trailing_zeros(), which.ilog2());
        self.run(Point { x: at.x + i64::from(first), ..at }, (last - first + 1).into(), state)
    }

    fn run(&mut self, at: Point, length: i64, state: u8) -> Result<()> {
        self.include(Rect::new(at, length, 1), state);
        Ok(())
    }
}
