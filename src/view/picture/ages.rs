//! How long the cells in view have lived, under a rule that does not itself count that.

use crate::Result;
use crate::engine::Engine;
use crate::grid::{Cells, Point, Rect, ones};

/// A world of up to this many cells is watched whole, so that panning loses no ages.
const WHOLE: u64 = 1 << 18;

/// The birthdays of the cells in a region. They start again whenever a generation is missed.
#[derive(Default)]
pub struct Ages {
    /// The cells as they were last seen, and when.
    seen: Option<(Cells, u64)>,
    /// The low bits of the generation in which each was born.
    born: Vec<u32>,
}

impl Ages {
    /// The age from which cells all look alike.
    pub const OLDEST: u32 = 127;
    /// The most cells that are watched.
    pub const MOST_CELLS: i64 = 1 << 21;

    /// Takes in this generation of the cells in and around a view.
    pub fn record(&mut self, engine: &mut dyn Engine, generation: u64, view: Rect) -> Result<()> {
        let size = engine.world().size;
        let view =
            if size.area() <= WHOLE { Some(size.rect()) } else { view.intersection(size.rect()) };
        let Some(view) = view.filter(|view| view.width * view.height <= Self::MOST_CELLS) else {
            *self = Self::default();
            return Ok(());
        };
        let goes_on = |(cells, last): &(Cells, u64)| {
            cells.rect().intersection(view) == Some(view)
                && matches!(generation.checked_sub(*last), Some(0 | 1))
        };
        let before =
            self.seen.take().filter(goes_on).map(|(cells, _)| cells).unwrap_or_else(|| {
                let rect = view.grown(64).intersection(size.rect()).unwrap_or(view);
                self.born = vec![0; (rect.width * rect.height) as usize];
                Cells::new(rect, 1)
            });
        let (rect, now) = (before.rect(), engine.read(before.rect())?);
        for y in rect.top..rect.bottom() {
            for at in (rect.left..rect.right()).step_by(64).map(|x| Point { x, y }) {
                for bit in ones(now.bits(0, at) & !before.bits(0, at)) {
                    self.born[index(rect, at) + bit as usize] = generation as u32;
                }
            }
        }
        self.seen = Some((now, generation));
        Ok(())
    }

    /// The age of a live cell, from 1.
    pub fn of(&self, at: Point) -> u32 {
        match &self.seen {
            Some((cells, generation)) if cells.rect().contains(at) => (*generation as u32)
                .wrapping_sub(self.born[index(cells.rect(), at)])
                .saturating_add(1),
            _ => 1,
        }
    }
}

fn index(rect: Rect, at: Point) -> usize {
    ((at.y - rect.top) * rect.width + at.x - rect.left) as usize
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulation::{EngineKind, Setup};

    #[test]
    fn a_blinkers_middle_grows_old_and_its_tips_do_not() {
        let mut life = Setup::new().built_in("blinker").engine(EngineKind::Cpu).build().unwrap();
        let mut ages = Ages::default();
        for generation in 0..=10 {
            ages.record(life.engine(), generation, Rect::centred(9, 9)).unwrap();
            life.step(1).unwrap();
        }
        assert_eq!([-1, 0, 1].map(|x| ages.of(Point { x, y: 0 })), [1, 11, 1]);
    }
}
