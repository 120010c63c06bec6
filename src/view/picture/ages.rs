//! How long the cells in view have lived, under a rule that does not itself count that.

use crate::engine::CellReader;
use crate::grid::{Point, Rect, Size};
use crate::{Count, Result};

/// A world of up to this many cells is tracked whole, so that panning loses no ages.
const WHOLE: u64 = 1 << 18;
/// Binary digits in an age.
const DIGITS: usize = 7;

/// 64 cells of a row.
#[derive(Clone, Copy, Default)]
struct Word {
    alive: u64,
    /// The digits of each cell's age less one, lowest first.
    digits: [u64; DIGITS],
}

impl Word {
    fn update(&mut self, alive: u64, is_next_generation: bool) {
        let survivors = self.alive & alive;
        let oldest = self.digits.iter().fold(!0, |all, digit| all & digit);
        let mut carry = if is_next_generation { !oldest } else { 0 };
        for digit in &mut self.digits {
            (*digit, carry) = ((*digit ^ carry) & survivors, carry & *digit);
        }
        self.alive = alive;
    }
}

/// The ages of the cells in a rectangle. They start again whenever a generation is missed.
#[derive(Default)]
pub struct Ages {
    /// The rectangle, and the generation that was last recorded.
    seen: Option<(Rect, u64)>,
    words: Vec<Word>,
}

impl Ages {
    /// The age from which cells all look alike.
    pub const OLDEST: u32 = (1 << DIGITS) - 1;

    /// The memory that the ages of all of a world take.
    pub fn bytes_for(size: Size) -> u64 {
        u64::from(size.width().div_ceil(64)) * u64::from(size.height()) * size_of::<Word>() as u64
    }

    /// Records this generation of the cells in and around a view.
    pub fn record(
        &mut self,
        cells: &mut dyn CellReader,
        generation: &Count,
        view: Rect,
    ) -> Result<()> {
        let (size, generation) = (cells.world().size, generation.wrapping_u64());
        let view =
            if size.area() <= WHOLE { Some(size.rect()) } else { view.intersection(size.rect()) };
        let Some(view) = view else { return Ok(()) };
        let goes_on = |&(rect, last): &(Rect, u64)| {
            rect.intersection(view) == Some(view)
                && matches!(generation.checked_sub(last), Some(0 | 1))
        };
        let (rect, last) = self.seen.take().filter(goes_on).unwrap_or_else(|| {
            let rect = view.grown(64).intersection(size.rect()).unwrap_or(view);
            self.words = vec![Word::default(); stride(rect) * rect.height as usize];
            (rect, generation)
        });
        let now = cells.read(rect)?;
        for (y, row) in (rect.top..).zip(self.words.chunks_mut(stride(rect))) {
            for (x, word) in (rect.left..).step_by(64).zip(row) {
                word.update(now.bits(0, Point { x, y }), generation > last);
            }
        }
        self.seen = Some((rect, generation));
        Ok(())
    }

    /// The age of a cell, from 1 to [`Ages::OLDEST`], if it is tracked and was alive when last
    /// seen.
    pub fn of(&self, at: Point) -> Option<u32> {
        let (rect, _) = self.seen.filter(|(rect, _)| rect.contains(at))?;
        let [x, y] = [at.x - rect.left, at.y - rect.top].map(|index| index as usize);
        let (word, bit) =
            (&self.words[y * stride(rect) + x / 64], |word: u64| (word >> (x % 64) & 1) as u32);
        let count = || word.digits.iter().rfold(0, |count, &digit| count << 1 | bit(digit));
        (bit(word.alive) == 1).then(|| (count() + 1).min(Self::OLDEST))
    }

    /// An age from 0 for the newborn to 1 for the oldest. Most cells die young, so it is logarithmic.
    pub fn share(age: u32) -> f32 {
        (age as f32).log(Self::OLDEST as f32)
    }
}

/// Words in a row.
fn stride(rect: Rect) -> usize {
    (rect.width as usize).div_ceil(64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::EngineKind;
    use crate::simulation::Setup;

    #[test]
    fn a_blinkers_middle_grows_old_and_its_tips_do_not() {
        let mut life = Setup::new().built_in("blinker").engine(EngineKind::Cpu).build().unwrap();
        let mut ages = Ages::default();
        for generation in 0..=10 {
            ages.record(life.cells(), &generation.into(), Rect::centred(9, 9)).unwrap();
            life.step(1).unwrap();
        }
        assert_eq!([-1, 0, 1].map(|x| ages.of(Point { x, y: 0 })), [1, 11, 1].map(Some));
    }
}
