//! Buffers a decoder's cells until their row offset is known.

use crate::Result;
use crate::grid::Point;
use crate::pattern::Canvas;

#[derive(Default)]
pub struct Recording {
    puts: Vec<(Point, u64, u8)>,
    runs: Vec<(Point, i64, u8)>,
}

impl Recording {
    /// Gives the canvas all the cells, `top` rows further down.
    pub fn play(&self, top: i64, canvas: &mut dyn Canvas) -> Result<()> {
        let lowered = |at: Point| Point { y: at.y + top, ..at };
        self.puts
            .iter()
            .try_for_each(|&(at, which, state)| canvas.put(lowered(at), which, state))?;
        self.runs.iter().try_for_each(|&(at, length, state)| canvas.run(lowered(at), length, state))
    }
}

impl Canvas for Recording {
    fn put(&mut self, at: Point, which: u64, state: u8) -> Result<()> {
        self.puts.push((at, which, state));
        Ok(())
    }

    fn run(&mut self, at: Point, length: i64, state: u8) -> Result<()> {
        self.runs.push((at, length, state));
        Ok(())
    }
}
