//! How long the cells in view have been alive, or dead, under a rule that does not itself count that.
//!
//! Each tracked cell has a *count* of the generations since it last changed. For a live cell that gives
//! its age, and for a dead one the strength of its trail. The counts are bit-sliced, so 64 of them are
//! advanced at once.

use std::ops::Range;

use crate::engine::{CellReader, CellReaderExt};
use crate::grid::{Point, Rect, Size, Space};
use crate::util::threads::prelude::*;
use crate::{Count, Result};

/// A grid of up to this many cells is tracked whole, so that panning loses no ages.
const MAX_AREA_TRACKED_WHOLE: u64 = 1 << 18;
/// In a larger world, this many cells on each side of the view are tracked too.
const MARGIN: i64 = 64;
/// After zooming in, a rectangle is given up once it is more than this many times the area needed.
const MAX_SURPLUS: i64 = 4;
/// The fewest rows that one thread updates.
const LEAST_ROWS_A_THREAD: usize = 256;

/// Binary digits in a count.
const DIGITS: usize = 7;
/// The cells in an [`AgeWord`].
const WORD_CELLS: u32 = u64::BITS;

/// 64 cells of a row. Bit x of each `u64` belongs to cell x.
#[derive(Clone, Copy)]
struct AgeWord {
    alive: u64,
    /// The binary digits of the cells' counts, lowest first. A count stops when they are all 1.
    digits: [u64; DIGITS],
}

impl AgeWord {
    const NEVER_ALIVE: Self = Self { alive: 0, digits: [!0; DIGITS] };

    /// Zeroes the counts of cells that have changed. In a new generation, the other counts gain one.
    fn update(&mut self, alive: u64, is_next_generation: bool) {
        let unchanged = !(self.alive ^ alive);
        let at_the_limit = self.digits.iter().fold(!0, |all, digit| all & digit);
        let mut carry = if is_next_generation { !at_the_limit } else { 0 };
        for digit in &mut self.digits {
            let sum = *digit ^ carry;
            carry &= *digit;
            *digit = sum & unchanged;
        }
        self.alive = alive;
    }

    /// The sum of the counts of the cells in a mask.
    fn sum_of_counts(&self, mask: u64) -> u32 {
        self.digits.iter().rfold(0, |sum, digit| 2 * sum + (digit & mask).count_ones())
    }

    /// The dead cells whose counts are below [`Ages::TRAIL`], and so lack the two highest digits.
    fn lately_dead(&self) -> u64 {
        !(self.alive | self.digits[DIGITS - 1] | self.digits[DIGITS - 2])
    }
}

/// Which cells have counts, and as of when.
#[derive(Clone, Copy)]
struct TrackedCells {
    space: Space,
    /// On a torus it may reach over the seam, but it has no cell twice.
    rect: Rect,
    /// The lowest 64 bits of the generation that was last recorded.
    generation: u64,
}

impl TrackedCells {
    fn words_a_row(self) -> usize {
        (self.rect.width as usize).div_ceil(WORD_CELLS as usize)
    }

    /// The index of a cell's word, and its bit in that word. `None` if the cell is not tracked.
    #[inline]
    fn place_of(self, at: Point) -> Option<(usize, u32)> {
        let rect = self.rect;
        let grid = self.space.rect();
        let mut apart = Point { x: at.x.checked_sub(rect.left)?, y: at.y.checked_sub(rect.top)? };
        if !rect.contains(at) {
            // A copy of the cell across the world's edges may be tracked.
            let [wraps_across, wraps_down] = self.space.wraps();
            if wraps_across {
                apart.x = apart.x.rem_euclid(grid.width);
            }
            if wraps_down {
                apart.y = apart.y.rem_euclid(grid.height);
            }
        }
        if !rect.moved_to(Point::default()).contains(apart) {
            return None;
        }
        let index = apart.y as usize * self.words_a_row() + apart.x as usize / WORD_CELLS as usize;
        Some((index, apart.x as u32 % WORD_CELLS))
    }

    /// Whether these counts can be carried on to a generation, which must be theirs or the next.
    fn leads_to(self, space: Space, generation: u64) -> bool {
        self.space == space && matches!(generation.checked_sub(self.generation), Some(0 | 1))
    }

    /// Whether every cell of a view is tracked.
    fn covers(self, view: Rect) -> bool {
        let covers_along = |tracked: Range<i64>, seen: Range<i64>, world_length: i64| {
            let is_whole = tracked.end - tracked.start == world_length;
            is_whole || (tracked.start <= seen.start && seen.end <= tracked.end)
        };
        let rect = self.rect;
        let grid = self.space.rect();
        covers_along(rect.left..rect.right(), view.left..view.right(), grid.width)
            && covers_along(rect.top..rect.bottom(), view.top..view.bottom(), grid.height)
    }
}

/// The ages of the cells in a rectangle. They start again whenever a generation is missed.
#[derive(Clone, Default)]
pub struct Ages {
    /// `None` until a generation has been recorded.
    tracked: Option<TrackedCells>,
    /// The tracked rectangle, in reading order. Each row begins a new word.
    words: Vec<AgeWord>,
}

impl Ages {
    /// The age from which cells all look alike.
    pub const OLDEST: u32 = (1 << DIGITS) - 1;

    /// The generations for which a dead cell leaves a trail.
    pub const TRAIL: u32 = 1 << (DIGITS - 2);

    /// The memory that the ages of a whole grid take.
    pub fn bytes_for(size: Size) -> u64 {
        let words = u64::from(size.width().div_ceil(WORD_CELLS)) * u64::from(size.height());
        words * size_of::<AgeWord>() as u64
    }

    /// Records this generation of the cells in and around a view. Recording a generation again, as after
    /// an edit, only zeroes the counts of the cells that have changed.
    pub fn record(
        &mut self,
        cells: &mut dyn CellReader,
        generation: &Count,
        view: Rect,
    ) -> Result<()> {
        let space = cells.world().space;
        let generation = generation.wrapping_u64();
        let is_small = space.grid().is_some_and(|grid| grid.size.area() <= MAX_AREA_TRACKED_WHOLE);
        let view = if is_small { space.rect() } else { view };
        let Some(view) = space.clip_to_one_copy(view) else { return Ok(()) };

        let earlier = self.tracked.take().filter(|earlier| earlier.leads_to(space, generation));
        let needed = with_margin(space, view);
        let area = |rect: Rect| rect.width * rect.height;
        let rect = match earlier {
            Some(earlier)
                if earlier.covers(view) && area(earlier.rect) <= MAX_SURPLUS * area(needed) =>
            {
                earlier.rect
            }
            _ => {
                self.words = self.words_for(needed, earlier);
                needed
            }
        };
        let tracked = TrackedCells { space, rect, generation };

        let now = cells.read_around(rect)?;
        let is_next_generation = earlier.is_some_and(|earlier| earlier.generation < generation);
        let rows = self.words.par_chunks_mut(tracked.words_a_row());
        rows.with_min_len(LEAST_ROWS_A_THREAD).enumerate().for_each(|(row, words)| {
            let y = rect.top + row as i64;
            for (x, word) in (rect.left..).step_by(WORD_CELLS as usize).zip(words) {
                word.update(now.bits(0, Point { x, y }), is_next_generation);
            }
        });
        self.tracked = Some(tracked);
        Ok(())
    }

    /// The words for a new rectangle. Those that line up with an earlier word are copies of it.
    fn words_for(&self, rect: Rect, earlier: Option<TrackedCells>) -> Vec<AgeWord> {
        let word_at = |start| match earlier.and_then(|earlier| earlier.place_of(start)) {
            Some((index, 0)) => self.words[index],
            _ => AgeWord::NEVER_ALIVE,
        };
        rect.word_starts().map(word_at).collect()
    }

    /// For each row of a block, the word that has its first cell, and a mask of the block's cells in
    /// that word. There are no rows if the block's corner is not tracked.
    #[inline]
    fn rows_of_block(&self, corner: Point, side: u32) -> impl Iterator<Item = (&AgeWord, u64)> {
        let place = self.tracked.and_then(|tracked| tracked.place_of(corner));
        let (first_word, first_bit) = place.unwrap_or((self.words.len(), 0));
        let words_a_row = self.tracked.map_or(1, TrackedCells::words_a_row);
        let mask = (!0 >> (WORD_CELLS - side.min(WORD_CELLS))) << first_bit;
        let words = self.words[first_word..].iter().step_by(words_a_row).take(side as usize);
        words.map(move |word| (word, mask))
    }

    /// The age of a cell, from 1 to [`Ages::OLDEST`], if it is tracked and was alive when last seen.
    pub fn of(&self, at: Point) -> Option<u32> {
        self.mean(at, 1)
    }

    /// The mean age of a block's live cells, if it is tracked and has any.
    pub fn mean(&self, corner: Point, side: u32) -> Option<u32> {
        let mut sum = 0;
        let mut population = 0;
        for (word, mask) in self.rows_of_block(corner, side) {
            let alive = word.alive & mask;
            sum += word.sum_of_counts(alive);
            population += alive.count_ones();
        }
        // A newborn cell has a count of 0, and an age of 1.
        let mean_count = sum.checked_div(population)?;
        Some((mean_count + 1).min(Self::OLDEST))
    }

    /// The mean strength of a block's trails, from 1 where every cell has just died down to 0.
    pub fn trail(&self, corner: Point, side: u32) -> f32 {
        let generations_left = |(word, mask): (&AgeWord, u64)| match word.lately_dead() & mask {
            0 => 0,
            fading => Self::TRAIL * fading.count_ones() - word.sum_of_counts(fading),
        };
        let sum: u32 = self.rows_of_block(corner, side).map(generations_left).sum();
        sum as f32 / (Self::TRAIL * side * side) as f32
    }

    /// An age as a place on the ramp of colours, from 0 for the newborn to 1 for the oldest. Most cells
    /// die young, so it is logarithmic.
    pub fn share(age: u32) -> f32 {
        (age as f32).log(Self::OLDEST as f32)
    }
}

/// The rectangle to track for a view. It begins a whole number of words from the world's left edge, so
/// that after a pan its words line up with the earlier ones. Along an axis on which it would be as long
/// as the world, it is the world.
fn with_margin(space: Space, view: Rect) -> Rect {
    let grid = space.rect();
    let wide = view.grown(MARGIN);
    let left = wide.left - (wide.left - grid.left).rem_euclid(WORD_CELLS.into());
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
            ages.record(life.reader(), &generation.into(), Rect::centred(9, 9)).unwrap();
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
        let mut ages = Ages::default();
        let block = Point { x: -2048, y: 0 };
        for generation in 0..=100u64 {
            let view = Rect::new(Point { x: 1700 + 3 * generation as i64, y: -5 }, 400, 50);
            ages.record(life.reader(), &generation.into(), view).unwrap();
            life.step(1).unwrap();
        }
        assert_eq!(ages.of(block), Some(101));
        let [old, recent] =
            [5, 23].map(|cells| ages.trail(Point { x: -2038 + cells, y: 1 + cells }, 1));
        assert!(old == 0.0 && recent > 0.5, "{old}, {recent}");
    }
}
