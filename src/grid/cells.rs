//! A rectangle of cells in the host's memory, a bit a cell in each of its layers.
//!
//! Layer 0 says which cells are alive. Any further layers are the binary digits of a counter:
//! how long a live cell has lived, or how long a dying one has been dying.

use std::ops::Range;

use super::texel::{self, Texel};
use super::{Point, Rect};
use crate::util::threads::prelude::*;

/// What one cell holds.
// Bit n is the cell's bit in layer n. The counter is a live cell's age less one, or a dying cell's
// state less one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cell(u16);

impl Cell {
    /// A dead cell.
    pub const DEAD: Self = Self(0);
    /// A live cell, just born.
    pub const ALIVE: Self = Self(1);

    /// The cell in one of Golly's states: 0 dead, 1 alive, 2 and up dying.
    pub fn from_state(state: u8) -> Self {
        Self(if state < 2 { state.into() } else { u16::from(state - 1) << 1 })
    }

    /// A live cell of this age, or a dead one for 0.
    pub(crate) fn from_age(age: u8) -> Self {
        Self(if age == 0 { 0 } else { u16::from(age - 1) << 1 | 1 })
    }

    /// Whether its neighbours count it.
    pub fn is_alive(self) -> bool {
        self.in_layer(0)
    }

    /// Its state as Golly numbers them: 0 dead, 1 alive, 2 and up dying.
    pub fn state(self) -> u8 {
        match self {
            Self::DEAD => 0,
            _ if self.is_alive() => 1,
            _ => self.counter_plus_one(),
        }
    }

    /// The generations that it has been alive, from 1; 0 if it is not alive.
    /// Ages are counted only under a maximum age: otherwise every live cell's is 1.
    pub fn age(self) -> u8 {
        if self.is_alive() { self.counter_plus_one() } else { 0 }
    }

    /// The cell at one `bit` of some words, given one word from each layer in order.
    #[inline]
    pub(crate) fn in_words(words: impl DoubleEndedIterator<Item = u64>, bit: i64) -> Self {
        Self(words.rfold(0, |code, word| code << 1 | (word >> bit & 1) as u16))
    }

    /// A live cell's age, or a dying cell's state.
    fn counter_plus_one(self) -> u8 {
        ((self.0 >> 1) as u8).saturating_add(1)
    }

    /// Whether its bit in a layer is set.
    pub(crate) fn in_layer(self, layer: usize) -> bool {
        self.0 >> layer & 1 == 1
    }
}

/// The cells of a rectangle. In a row, the leftmost cell is the lowest bit of the first word, and
/// the bits past the last cell are zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cells {
    rect: Rect,
    layers: usize,
    /// The rows from the top. Each is its layers in turn, and each of those is [`Cells::stride`] words.
    words: Vec<u64>,
}

impl Cells {
    /// A rectangle of dead cells.
    pub fn new(rect: Rect, layers: usize) -> Self {
        let words = Self::stride(rect) * rect.height as usize * layers;
        Self { rect, layers, words: vec![0; words] }
    }

    /// Makes the cells on all cores. `make` is given a band of the rectangle's rows, and returns its cells.
    pub fn from_bands(rect: Rect, layers: usize, make: impl Fn(Rect) -> Self + Sync) -> Self {
        /// The rows that one thread makes at a time.
        const ROWS: usize = 128;
        let mut cells = Self::new(rect, layers);
        let bands = Vec::from_iter(rect.bands_of(ROWS as i64));
        let chunks = cells.words.par_chunks_mut(ROWS * layers * Self::stride(rect));
        chunks.zip(bands).for_each(|(words, band)| words.copy_from_slice(&make(band).words));
        cells
    }

    /// Makes cells by letting `fill` write all their [`Cells::bytes`]. `None` if it returns false, or
    /// sets a bit past the end of a row.
    pub fn from_bytes(
        rect: Rect,
        layers: usize,
        fill: impl FnOnce(&mut [u8]) -> bool,
    ) -> Option<Self> {
        let mut cells = Self::new(rect, layers);
        let is_filled = fill(bytemuck::cast_slice_mut(&mut cells.words));
        let stride = Self::stride(rect);
        let last_word_start = rect.left + 64 * (stride as i64 - 1);
        let padding = !cells.inside(last_word_start);
        let is_padding_clear = cells.words.chunks(stride).all(|row| row[stride - 1] & padding == 0);
        (is_filled && is_padding_clear).then_some(cells)
    }

    /// The bytes of some rows. Each row is its layers in turn, and each layer is little-endian words.
    pub fn bytes(&self, rows: Range<i64>) -> &[u8] {
        bytemuck::cast_slice(&self.words[self.words_of_rows(rows)])
    }

    pub fn bytes_mut(&mut self, rows: Range<i64>) -> &mut [u8] {
        let range = self.words_of_rows(rows);
        bytemuck::cast_slice_mut(&mut self.words[range])
    }

    fn words_of_rows(&self, rows: Range<i64>) -> Range<usize> {
        self.row_range(0, rows.start).start..self.row_range(0, rows.end).start
    }

    /// The words in one row of one layer.
    fn stride(rect: Rect) -> usize {
        (rect.width as usize).div_ceil(64)
    }

    /// The memory that the cells of a rectangle take.
    pub fn bytes_for(rect: Rect, layers: usize) -> u64 {
        Self::stride(rect) as u64 * 8 * rect.height as u64 * layers as u64
    }

    pub fn rect(&self) -> Rect {
        self.rect
    }

    pub fn layers(&self) -> usize {
        self.layers
    }

    /// Moves the cells, so that the top-left one is at `corner`.
    pub fn moved_to(self, corner: Point) -> Self {
        Self { rect: self.rect.moved_to(corner), ..self }
    }

    pub fn moved_by(self, offset: Point) -> Self {
        Self { rect: self.rect.shifted(offset), ..self }
    }

    /// The smallest rectangle around the cells that are not dead.
    pub fn bounds(&self) -> Option<Rect> {
        self.rect.word_starts().fold(None, |bounds, at| {
            let bits = self.occupied_bits(at);
            if bits == 0 {
                return bounds;
            }
            let left = at.x + i64::from(bits.trailing_zeros());
            let right = at.x + 64 - i64::from(bits.leading_zeros());
            Some(Rect::spanning(left..right, at.y..at.y + 1).including(bounds))
        })
    }

    /// Where one row of one layer is in `words`.
    fn row_range(&self, layer: usize, y: i64) -> Range<usize> {
        let stride = Self::stride(self.rect);
        let start = ((y - self.rect.top) as usize * self.layers + layer) * stride;
        start..start + stride
    }

    /// The words of one row of one layer.
    pub fn row(&self, layer: usize, y: i64) -> &[u64] {
        &self.words[self.row_range(layer, y)]
    }

    fn row_mut(&mut self, layer: usize, y: i64) -> &mut [u64] {
        let range = self.row_range(layer, y);
        &mut self.words[range]
    }

    #[inline]
    pub fn get(&self, at: Point) -> Cell {
        let column = at.x - self.rect.left;
        Cell::in_words(
            (0..self.layers).map(|layer| self.row(layer, at.y)[column as usize / 64]),
            column % 64,
        )
    }

    pub fn set(&mut self, at: Point, cell: Cell) {
        self.set_many(at, 1, cell);
    }

    /// Sets each cell from `at` eastwards whose bit is set in `which`.
    #[inline]
    pub fn set_many(&mut self, at: Point, which: u64, cell: Cell) {
        for layer in 0..self.layers {
            self.blend(layer, at, which, if cell.in_layer(layer) { which } else { 0 });
        }
    }

    /// The 64 bits of a layer from `at` eastwards, with zeros for what lies to either side.
    #[inline]
    pub fn bits(&self, layer: usize, at: Point) -> u64 {
        let row = self.row(layer, at.y);
        let column = at.x - self.rect.left;
        // A negative index becomes a huge one, and so is past the row too.
        let word = |index: i64| u128::from(row.get(index as usize).copied().unwrap_or(0));
        let two_words = word(column >> 6) | word((column >> 6) + 1) << 64;
        (two_words >> (column & 63)) as u64
    }

    /// Which of the 64 cells from `at` eastwards are not dead.
    #[inline]
    pub fn occupied_bits(&self, at: Point) -> u64 {
        (0..self.layers).fold(0, |any, layer| any | self.bits(layer, at))
    }

    /// A row of a layer as texels, from its first cell.
    pub fn texels(&self, layer: usize, y: i64) -> impl Iterator<Item = Texel> {
        let plain = |pair: &[u64]| {
            u128::from(pair[0]) | u128::from(pair.get(1).copied().unwrap_or(0)) << 64
        };
        self.row(layer, y).chunks(2).map(plain).map(texel::from_plain)
    }

    /// Replaces the bits of a layer from `at` eastwards with those of some texels.
    pub fn set_texels(&mut self, layer: usize, mut at: Point, mut texels: &[Texel]) {
        if at.x == self.rect.left {
            // The texels that lie wholly within the rectangle need no shifting and no masks.
            let whole = texels.len().min(self.rect.width as usize / 128);
            let (pairs, _) = self.row_mut(layer, at.y).as_chunks_mut();
            for (pair, &texel) in pairs.iter_mut().zip(&texels[..whole]) {
                let plain = texel::to_plain(texel);
                *pair = [plain as u64, (plain >> 64) as u64];
            }
            at.x += 128 * whole as i64;
            texels = &texels[whole..];
        }
        for (x, plain) in (at.x..).step_by(128).zip(texels.iter().copied().map(texel::to_plain)) {
            self.blend(layer, Point { x, ..at }, !0, plain as u64);
            self.blend(layer, Point { x: x + 64, ..at }, !0, (plain >> 64) as u64);
        }
    }

    /// Replaces those of the 64 bits of a layer from `at` eastwards that are set in `which`.
    /// What lies to either side of the rectangle is ignored.
    #[inline]
    pub fn blend(&mut self, layer: usize, at: Point, which: u64, bits: u64) {
        let column = at.x - self.rect.left;
        // The 64 bits may lie across two words of the row.
        let which = u128::from(which & self.inside(at.x)) << (column & 63);
        let bits = u128::from(bits) << (column & 63);
        let row = self.row_mut(layer, at.y);
        for half in 0..2 {
            if let Some(word) = row.get_mut(((column >> 6) + half) as usize) {
                let new = (bits >> (64 * half)) as u64;
                let mask = (which >> (64 * half)) as u64;
                *word ^= (*word ^ new) & mask;
            }
        }
    }

    /// Which of the 64 columns from `x` eastwards lie within the rectangle.
    #[inline]
    pub fn inside(&self, x: i64) -> u64 {
        let before = |edge: i64| ((1u128 << (edge - x).clamp(0, 64)) - 1) as u64;
        before(self.rect.right()) & !before(self.rect.left)
    }

    /// Copies the cells of `other` where the two rectangles overlap.
    pub fn paste(&mut self, other: &Self) {
        let Some(shared) = self.rect.intersection(other.rect) else { return };
        let row_layout = |cells: &Self| (cells.rect.left, cells.rect.width, cells.layers);
        if row_layout(self) == row_layout(other) {
            let rows = shared.top..shared.bottom();
            self.bytes_mut(rows.clone()).copy_from_slice(other.bytes(rows));
            return;
        }
        for (layer, at) in words_of_layers(shared, self.layers.min(other.layers)) {
            self.blend(layer, at, other.inside(at.x), other.bits(layer, at));
        }
    }

    /// A copy that is cut or extended to another rectangle. Any new cells are dead.
    pub fn cropped(&self, rect: Rect) -> Self {
        Self::gathered(rect, self.layers, std::slice::from_ref(self))
    }

    /// A rectangle's cells from whichever parts have them. The rest are dead.
    pub fn gathered(rect: Rect, layers: usize, parts: &[Self]) -> Self {
        let mut cells = Self::new(rect, layers);
        parts.iter().for_each(|part| cells.paste(part));
        cells
    }

    /// Swaps live and dead cells, and clears all counters.
    pub fn complement(&mut self) {
        for (layer, at) in words_of_layers(self.rect, self.layers) {
            let bits = if layer == 0 { !self.bits(0, at) } else { 0 };
            self.blend(layer, at, !0, bits);
        }
    }

    /// The first cell in reading order that differs between two copies of one rectangle.
    pub fn first_difference(&self, other: &Self) -> Option<Point> {
        if self == other {
            return None;
        }
        self.rect.word_starts().find_map(|at| {
            let differing_in = |layer| self.bits(layer, at) ^ other.bits(layer, at);
            let differing = (0..self.layers).fold(0, |any, layer| any | differing_in(layer));
            ones(differing).next().map(|bit| Point { x: at.x + bit, ..at })
        })
    }

    /// Every live cell, in reading order.
    #[cfg(test)]
    pub fn alive(&self) -> impl Iterator<Item = Point> {
        let row = |y| {
            self.alive_in_row(y, self.rect.left..self.rect.right()).map(move |x| Point { x, y })
        };
        (self.rect.top..self.rect.bottom()).flat_map(row)
    }

    /// Whether every cell of a row is dead.
    pub fn is_blank_row(&self, y: i64) -> bool {
        (0..self.layers).all(|layer| self.row(layer, y).iter().all(|&word| word == 0))
    }

    /// Whether every cell is dead.
    pub fn is_blank(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// Every cell that is not dead, in reading order.
    pub fn occupied(&self) -> impl Iterator<Item = (Point, Cell)> {
        self.rect.word_starts().flat_map(move |start| {
            ones(self.occupied_bits(start))
                .map(move |bit| Point { x: start.x + bit, ..start })
                .map(|at| (at, self.get(at)))
        })
    }

    /// The columns of the live cells in part of a row, from the left.
    pub fn alive_in_row(&self, y: i64, columns: Range<i64>) -> impl Iterator<Item = i64> {
        columns.clone().step_by(64).flat_map(move |left| {
            let word = self.bits(0, Point { x: left, y }) & low_bits(columns.end - left);
            ones(word).map(move |bit| left + bit)
        })
    }
}

/// A word whose lowest `count` bits are set, or all 64 if it is more. `count` must be at least 1.
#[inline]
pub(super) fn low_bits(count: i64) -> u64 {
    !0 >> (64 - count.min(64))
}

/// The indices of a word's set bits, lowest first.
pub fn ones(word: u64) -> impl Iterator<Item = i64> {
    let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros().into())
}

/// The layer and the leftmost cell of each 64-cell word of a rectangle, in reading order.
fn words_of_layers(rect: Rect, layers: usize) -> impl Iterator<Item = (usize, Point)> {
    (rect.top..rect.bottom()).flat_map(move |y| {
        (0..layers).flat_map(move |layer| {
            (rect.left..rect.right()).step_by(64).map(move |x| (layer, Point { x, y }))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_state_and_age_survives_the_layers() {
        let mut cells = Cells::new(Rect::centred(256, 2), 9);
        for value in 0..=255 {
            let x = i64::from(value) - 128;
            cells.set(Point { x, y: -1 }, Cell::from_state(value));
            cells.set(Point { x, y: 0 }, Cell::from_age(value));
            assert_eq!(cells.get(Point { x, y: -1 }).state(), value);
            assert_eq!(cells.get(Point { x, y: 0 }).age(), value);
        }
    }

    #[test]
    fn pasting_changes_the_overlap_alone() {
        let mut canvas = Cells::new(Rect::spanning(0..200, 0..2), 1);
        let mut patch = Cells::new(Rect::spanning(-5..70, 1..9), 1);
        patch.complement();
        canvas.paste(&patch);
        assert_eq!(canvas.alive_in_row(0, 0..200).count(), 0);
        assert!(canvas.alive_in_row(1, 0..200).eq(0..70));
        let blank = Cells::new(canvas.rect(), 1);
        assert_eq!(canvas.first_difference(&blank), Some(Point { x: 0, y: 1 }));
    }
}
