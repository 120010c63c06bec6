//! Buffers a decoder's cells until their row offset is known.

use crate::Result;
use crate::grid::Point;
use crate::pattern::Canvas;

/// The arguments of each call that a canvas was to get.
#[derive(Default)]
pub struct RecordedCells {
    puts: Vec<(Point, u64, u8)>,
    runs: Vec<(Point, i64, u8)>,
}

impl RecordedCells {
    /// Gives the canvas all the cells, `top` rows further down.
    pub fn play(&self, top: i64, canvas: &mut dyn Canvas) -> Result<()> {
        let lowered = |at: Point| Point { y: at.y + top, ..at };
        for &(at, which, state) in &self.puts {
            canvas.put(lowered(at), which, state)?;
        }
        for &(at, length, state) in &self.runs {
            canvas.run(lowered(at), length, state)?;
        }
        Ok(())
    }
}

impl Canvas for RecordedCells {
    fn put(&mut self, at: Point, which: u64, state: u8) -> Result<()> {
        self.puts.push((at, which, state));
        Ok(())
    }

    fn run(&mut self, at: Point, length: i64, state: u8) -> Result<()> {
        self.runs.push((at, length, state));
        Ok(())
    }
}
