//! How long the cells in view have been alive, or dead, under a rule that does not itself count that.

use crate::engine::{CellReader, CellReaderExt};
use crate::grid::{Point, Rect, Size, Space};
use crate::util::threads::prelude::*;
use crate::{Count, Result};

/// A world of up to this many cells is tracked whole, so that panning loses no ages.
const WHOLE: u64 = 1 << 18;

/// Binary digits in an age.
const DIGITS: usize = 7;

/// 64 cells of a row. Their ages are bit-sliced: bit x of each `u64` belongs to cell x.
#[derive(Clone, Copy)]
struct Word {
    alive: u64,
    /// The digits of the generations since each cell last changed, lowest first.
    digits: [u64; DIGITS],
}

impl Word {
    const NEVER_ALIVE: Self = Self { alive: 0, digits: [!0; DIGITS] };

    /// Zeroes the ages of cells that have changed. In a new generation the others gain one, up to
    /// the oldest.
    fn update(&mut self, alive: u64, is_next_generation: bool) {
        let unchanged = !(self.alive ^ alive);
        let oldest = self.digits.iter().fold(!0, |all, digit| all & digit);
        let mut carry = if is_next_generation { !oldest } else { 0 };
        for digit in &mut self.digits {
            (*digit, carry) = ((*digit ^ carry) & unchanged, carry & *digit);
        }
        self.alive = alive;
    }

    /// The sum of some cells' counts.
    fn sum(&self, which: u64) -> u32 {
        self.digits.iter().rfold(0, |sum, digit| 2 * sum + (digit & which).count_ones())
    }
}

/// The cells that are tracked. On a torus they may reach over the seam.
#[derive(Clone, Copy)]
struct Tracked {
    space: Space,
    rect: Rect,
    /// The one that was last recorded.
    generation: u64,
}

impl Tracked {
    fn stride(self) -> usize {
        (self.rect.width as usize).div_ceil(64)
    }

    /// The index of a cell's word, and its bit in that.
    #[inline]
    fn place_of(self, at: Point) -> Option<(usize, u32)> {
        let (rect, grid) = (self.rect, self.space.rect());
        let mut apart = Point { x: at.x.checked_sub(rect.left)?, y: at.y.checked_sub(rect.top)? };
        if !rect.contains(at) {
            let [wraps_across, wraps_down] = self.space.wraps();
            if wraps_across {
                apart.x = apart.x.rem_euclid(grid.width);
            }
            if wraps_down {
                apart.y = apart.y.rem_euclid(grid.height);
            }
        }
        let is_tracked = Rect::new(Point::default(), rect.width, rect.height).contains(apart);
        is_tracked.then(|| {
            (apart.y as usize * self.stride() + apart.x as usize / 64, apart.x as u32 % 64)
        })
    }
}

/// The ages of the cells in a rectangle. They start again whenever a generation is missed.
#[derive(Clone, Default)]
pub struct Ages {
    tracked: Option<Tracked>,
    words: Vec<Word>,
}

impl Ages {
    /// The age from which cells all look alike.
    pub const OLDEST: u32 = (1 << DIGITS) - 1;

    /// The generations for which a dead cell leaves a trail.
    pub const TRAIL: u32 = 1 << (DIGITS - 2);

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
        let (space, generation) = (cells.world().space, generation.wrapping_u64());
        let is_small = space.grid().is_some_and(|grid| grid.size.area() <= WHOLE);
        let view = if is_small { space.rect() } else { view };
        let Some(view) = space.clip_to_one_copy(view) else { return Ok(()) };
        let earlier = self.tracked.take().filter(|earlier| {
            earlier.space == space
                && matches!(generation.checked_sub(earlier.generation), Some(0 | 1))
        });
        // After zooming in, most of the earlier rectangle would be tracked for nothing.
        let (enough, area) = (around(space, view), |rect: Rect| rect.width * rect.height);
        let rect = earlier
            .map(|earlier| earlier.rect)
            .filter(|&rect| covers(space, rect, view) && area(rect) <= 4 * area(enough));
        let tracked = Tracked { space, rect: rect.unwrap_or(enough), generation };
        if rect.is_none() {
            self.words = self.words_for(tracked, earlier);
        }
        let (now, rect) = (cells.read_around(tracked.rect)?, tracked.rect);
        let is_next = earlier.is_some_and(|earlier| earlier.generation < generation);
        self.words.par_chunks_mut(tracked.stride()).with_min_len(256).enumerate().for_each(
            |(row, words)| {
                for (x, word) in (rect.left..).step_by(64).zip(words) {
                    word.update(now.bits(0, Point { x, y: rect.top + row as i64 }), is_next);
                }
            },
        );
        self.tracked = Some(tracked);
        Ok(())
    }

    /// The words of another rectangle, with what is known of them.
    fn words_for(&self, Tracked { rect, .. }: Tracked, earlier: Option<Tracked>) -> Vec<Word> {
        let starts = rect.word_starts();
        let word = |at| match earlier.and_then(|earlier| earlier.place_of(at)) {
            Some((index, 0)) => self.words[index],
            _ => Word::NEVER_ALIVE,
        };
        starts.map(word).collect()
    }

    /// Each row of a square, as its word and the square's bits in that.
    #[inline]
    fn rows(&self, corner: Point, side: u32) -> impl Iterator<Item = (&Word, u64)> {
        let place =
            self.tracked.and_then(|tracked| Some((tracked.place_of(corner)?, tracked.stride())));
        let ((first, bit), stride) = place.unwrap_or(((self.words.len(), 0), 1));
        let rows = self.words[first..].iter().step_by(stride).take(side as usize);
        rows.map(move |word| (word, (!0 >> (64 - side.min(64))) << bit))
    }

    /// The age of a cell, from 1 to [`Ages::OLDEST`], if it is tracked and was alive when last seen.
    pub fn of(&self, at: Point) -> Option<u32> {
        self.mean(at, 1)
    }

    /// The same for the mean of a square's live cells.
    pub fn mean(&self, corner: Point, side: u32) -> Option<u32> {
        let (sum, count) = self.rows(corner, side).fold((0, 0), |(sum, count), (word, own)| {
            (sum + word.sum(word.alive & own), count + (word.alive & own).count_ones())
        });
        sum.checked_div(count).map(|mean| (mean + 1).min(Self::OLDEST))
    }

    /// The mean strength of a square's trails, from 1 where every cell has just died down to 0.
    pub fn trail(&self, corner: Point, side: u32) -> f32 {
        let strength = |(word, own): (&Word, u64)| match own
            & !(word.alive | word.digits[DIGITS - 1] | word.digits[DIGITS - 2])
        {
            0 => 0,
            recent => Self::TRAIL * recent.count_ones() - word.sum(recent),
        };
        self.rows(corner, side).map(strength).sum::<u32>() as f32
            / (Self::TRAIL * side * side) as f32
    }

    /// An age from 0 for the newborn to 1 for the oldest. Most cells die young, so it is logarithmic.
    pub fn share(age: u32) -> f32 {
        (age as f32).log(Self::OLDEST as f32)
    }
}

/// Whether a rectangle has every cell of a view.
fn covers(space: Space, rect: Rect, view: Rect) -> bool {
    let grid = space.rect();
    let has = |start: i64, length: i64, own: i64, own_length: i64, all: i64| {
        own_length == all || (own <= start && start + length <= own + own_length)
    };
    has(view.left, view.width, rect.left, rect.width, grid.width)
        && has(view.top, view.height, rect.top, rect.height, grid.height)
}

/// A view with a margin, which begins a whole number of words from the grid's left edge.
fn around(space: Space, view: Rect) -> Rect {
    let (grid, wide) = (space.rect(), view.grown(64));
    let left = wide.left - (wide.left - grid.left).rem_euclid(64);
    let columns =
        if wide.right() - left < grid.width { left..wide.right() } else { grid.left..grid.right() };
    let rows =
        if wide.height < grid.height { wide.top..wide.bottom() } else { grid.top..grid.bottom() };
    space.clip(Rect::spanning(columns, rows)).unwrap_or(view)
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

    #[test]
    fn ages_last_through_a_pan_and_over_the_seam_and_a_ship_leaves_a_fading_trail() {
        let setup = Setup::new()
            .pattern_text("#CXRLE Pos=-2048,0\nx = 0, y = 0\n2o8bo$2o9bo$9b3o!")
            .edges(crate::Edges::Torus);
        let mut life =
            setup.size(Size::new(4096, 4096).unwrap()).engine(EngineKind::Cpu).build().unwrap();
        let (mut ages, block) = (Ages::default(), Point { x: -2048, y: 0 });
        for generation in 0..=100u64 {
            let view = Rect::new(Point { x: 1700 + 3 * generation as i64, y: -5 }, 400, 50);
            ages.record(life.cells(), &generation.into(), view).unwrap();
            life.step(1).unwrap();
        }
        assert_eq!(ages.of(block), Some(101));
        let [old, recent] =
            [5, 23].map(|cells| ages.trail(Point { x: -2038 + cells, y: 1 + cells }, 1));
        assert!(old == 0.0 && recent > 0.5, "{old}, {recent}");
    }
}
