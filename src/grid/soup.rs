//! Random soups. A soup is a pure function of its seed and a texel's place, so any engine on any
//! machine can make any part of it, in any order. `soup.wgsl` implements the same on the GPU.
//!
//! The hashes choose the *marked* cells, which are the minority: the live cells in a soup that is at
//! most half full, and otherwise the dead ones.
//!
//! Stored worlds name their soups by seed, so nothing here may change which cells a seed gives.

use std::array;
use std::collections::BTreeSet;

use super::texel::{self, Texel, Texels, mix, place_hash};
use super::{Cells, Rect, Size};
use crate::Result;
use crate::util::error::refuse;
use crate::util::threads::prelude::*;

/// How full a soup is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fill {
    /// Each cell's chance to be alive, from 0 to 1.
    Density(f64),
    /// Exactly this many live cells.
    Cells(u64),
}

impl Fill {
    pub(crate) const DEFAULT_DENSITY: f64 = 0.3;

    /// Whether it makes no cell alive.
    pub(crate) fn is_empty(self) -> bool {
        matches!(self, Self::Density(0.0) | Self::Cells(0))
    }
}

impl Default for Fill {
    fn default() -> Self {
        Self::Density(Self::DEFAULT_DENSITY)
    }
}

/// The parameters that determine every cell of a random world.
#[derive(Clone, Debug)]
pub struct Soup {
    size: Size,
    /// The hashed seed.
    pub key: [u32; 2],
    /// A cell is marked if its 32 random bits, as a number, are below this.
    pub threshold: u32,
    /// Further marked cells that make a count exact, as `[row, column]` in ascending order.
    pub extras: Vec<[u32; 2]>,
    /// Whether the marked cells are the dead ones. They are always the minority.
    pub inverted: bool,
}

/// 2^32 over the golden ratio: a step that visits all words evenly.
const STRIDE: u32 = 0x9e37_79b9;

/// For an exact count, chance is asked for this many standard deviations fewer, so that it seldom gives
/// too many and has to be tried again.
const SHORTFALL_IN_DEVIATIONS: f64 = 3.0;

impl Soup {
    pub fn new(size: Size, fill: Fill, seed: u64) -> Result<Self> {
        Self::check(size, fill)?;
        // Each half of the key depends on both halves of the seed.
        let first = mix((seed as u32).wrapping_add(STRIDE));
        let second = mix((seed >> 32) as u32 ^ first).wrapping_add(STRIDE);
        let key = [first ^ mix(second), second];
        let mut soup = Self { key, ..Self::uniform(size, false) };
        match fill {
            Fill::Density(density) => {
                soup.inverted = density > 0.5;
                soup.mark_with_chance(density.min(1.0 - density));
            }
            Fill::Cells(count) => {
                soup.inverted = count > size.area() / 2;
                soup.mark_exactly(count.min(size.area() - count));
            }
        }
        Ok(soup)
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Refuses a fill that no world of this size can have.
    pub fn check(size: Size, fill: Fill) -> Result<()> {
        match fill {
            Fill::Density(density) if !(0.0..=1.0).contains(&density) => {
                refuse!("a density is from 0 to 1, or from 0% to 100%, not {density}")
            }
            Fill::Cells(count) if count > size.area() => {
                refuse!("{count} cells do not fit: a {size} world has room for {}", size.area())
            }
            _ => Ok(()),
        }
    }

    /// A world that is all alive or all dead.
    pub fn uniform(size: Size, alive: bool) -> Self {
        Self { size, key: [0; 2], threshold: 0, extras: Vec::new(), inverted: alive }
    }

    fn mark_with_chance(&mut self, chance: f64) {
        self.threshold = (chance * 2f64.powi(32)).round() as u32;
    }

    /// Marks slightly too few cells by chance, then adds the rest one by one. No cell is favoured
    /// at either stage, so every set of `count` cells is equally likely.
    fn mark_exactly(&mut self, count: u64) {
        let mut expected = count as f64;
        let marked = loop {
            expected = (expected - SHORTFALL_IN_DEVIATIONS * (count as f64).sqrt()).max(0.0);
            self.mark_with_chance(expected / self.size.area() as f64);
            let marked = self.count_marked();
            if marked <= count {
                break marked;
            }
        };
        let mut extras = BTreeSet::new();
        let mut draws = 0..;
        while marked + (extras.len() as u64) < count {
            let row = self.draw_below(self.size.height(), &mut draws);
            let x = self.draw_below(self.size.width(), &mut draws);
            let marks = texel::to_plain(self.marked_texel(x / texel::CELLS, row));
            if marks >> (x % texel::CELLS) & 1 == 0 {
                extras.insert([row, x]);
            }
        }
        self.extras = extras.into_iter().collect();
    }

    /// The next random number below `bound`. `draws` counts the numbers so far. They are the hashes of
    /// the places in a row that no world has.
    fn draw_below(&self, bound: u32, draws: &mut impl Iterator<Item = u32>) -> u32 {
        let [high, low] = place_hash(self.key, draws.next().unwrap_or(0), u32::MAX);
        ((u64::from(high) << 32 | u64::from(mix(low))) % u64::from(bound)) as u32
    }

    /// The number of cells that chance marks, without the extras.
    fn count_marked(&self) -> u64 {
        if self.threshold == 0 {
            return 0;
        }
        let width = self.size.width();
        let in_texel = |column, row| -> u64 {
            let marked = self.marked_texel(column, row);
            let within = texel::within(width, column);
            (0..4).map(|k| u64::from((marked[k] & within[k]).count_ones())).sum()
        };
        let columns = width.div_ceil(texel::CELLS);
        let in_row = |row| (0..columns).map(|column| in_texel(column, row)).sum::<u64>();
        (0..self.size.height()).into_par_iter().map(in_row).sum()
    }

    /// The cells that chance marks in `N` texels, from this column of texels on.
    ///
    /// Each cell's random number is compared with the threshold a binary digit at a time, from the top,
    /// for the 32 cells of a word at once. A cell is decided at the first digit that differs, and is
    /// marked if its own digit is the lower. Each digit decides half of the remaining cells, so few of
    /// the 32 digits are ever generated.
    #[inline(always)]
    fn marked<const N: usize>(&self, column: u32, row: u32) -> Texels<N> {
        let mut texels = [[0; N]; 4];
        for (k, marked) in (0..).zip(&mut texels) {
            // The two hashes of the place of word `k` in each texel.
            let mut first = [0; N];
            let mut second = [0; N];
            for i in 0..N {
                [first[i], second[i]] = place_hash(self.key, 4 * (column + i as u32) + k, row);
            }
            let mut undecided = [!0u32; N];
            // Once only zeros are left of the threshold, no more cells can turn out to be below it.
            let mut digits_left = self.threshold;
            let mut salt = 0u32;
            while digits_left != 0 && undecided.iter().fold(0, |any, word| any | word) != 0 {
                // The threshold's next digit, in every bit.
                let digit = ((digits_left as i32) >> 31) as u32;
                for i in 0..N {
                    let drawn = mix(mix(first[i].wrapping_add(salt)) ^ second[i]);
                    marked[i] |= undecided[i] & digit & !drawn;
                    undecided[i] &= !(drawn ^ digit);
                }
                digits_left <<= 1;
                salt = salt.wrapping_add(STRIDE);
            }
        }
        texels
    }

    fn marked_texel(&self, column: u32, row: u32) -> Texel {
        self.marked::<1>(column, row).map(|[word]| word)
    }

    /// The live cells of `N` texels, from this column of texels on. Those past the world's width are random.
    #[inline(always)]
    pub fn texels<const N: usize>(&self, column: u32, row: u32) -> Texels<N> {
        let mut texels = self.marked::<N>(column, row);
        let first_extra = self.extras.partition_point(|&cell| cell < [row, column * texel::CELLS]);
        let is_in_these = |&&[y, x]: &&[u32; 2]| y == row && x / texel::CELLS < column + N as u32;
        for &[_, x] in self.extras[first_extra..].iter().take_while(is_in_these) {
            let i = x / texel::CELLS - column;
            texels[x as usize % 4][i as usize] |= 1 << (x % texel::CELLS / 4);
        }
        if self.inverted {
            texels.as_flattened_mut().iter_mut().for_each(|word| *word = !*word);
        }
        texels
    }

    /// The live cells of a texel. Those past the world's width are dead.
    pub fn texel(&self, column: u32, row: u32) -> Texel {
        let alive = self.texels::<1>(column, row);
        let within = texel::within(self.size.width(), column);
        array::from_fn(|k| alive[k][0] & within[k])
    }

    /// The cells of a band of whole rows.
    pub fn cells(&self, band: Rect, layers: usize) -> Cells {
        let mut cells = Cells::new(band, layers);
        let (_, rows) = self.size.indices(band);
        for row in rows {
            let columns = 0..self.size.width().div_ceil(texel::CELLS);
            let texels = Vec::from_iter(columns.map(|column| self.texel(column, row)));
            cells.set_texels(0, self.size.point(0, row), &texels);
        }
        cells
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(size: Size, fill: Fill, seed: u64) -> Vec<u128> {
        let soup = Soup::new(size, fill, seed).unwrap();
        (0..size.height()).map(|row| texel::to_plain(soup.texel(0, row))).collect()
    }

    fn population(rows: impl IntoIterator<Item = u128>) -> u64 {
        rows.into_iter().map(|row| u64::from(row.count_ones())).sum()
    }

    fn assert_binomial(hits: u64, trials: u64, chance: f64) {
        let deviation = (trials as f64 * chance * (1.0 - chance)).sqrt();
        let expected = trials as f64 * chance;
        assert!((hits as f64 - expected).abs() <= 4.5 * deviation, "{hits} for {expected}");
    }

    #[test]
    fn cells_are_alive_by_the_density_and_independently() {
        let size = Size::new(128, 20_000).unwrap();
        for density in [0.0, 0.001, 0.3, 0.5, 0.85, 1.0] {
            let soup = rows(size, Fill::Density(density), 1);
            assert_binomial(population(soup.clone()), size.area(), density);
            let next_seed = rows(size, Fill::Density(density), 2);
            // Pairs of cells that are one above the other, side by side, and in two soups.
            let pairs = [
                population(soup.chunks(2).map(|pair| pair[0] & pair[1])),
                population(soup.iter().map(|row| row & row >> 1 & (u128::MAX / 3))),
                population(soup.iter().zip(&next_seed).take(10_000).map(|(a, b)| a & b)),
            ];
            for both_alive in pairs {
                assert_binomial(both_alive, size.area() / 2, density * density);
            }
        }
    }

    #[test]
    fn a_count_is_exact_from_empty_to_full() {
        let size = Size::new(37, 11).unwrap();
        for count in 0..=size.area() {
            assert_eq!(population(rows(size, Fill::Cells(count), count)), count);
        }
    }

    #[test]
    fn an_exact_count_favours_no_cell() {
        let size = Size::new(10, 10).unwrap();
        let soups: Vec<_> = (0..2000).map(|seed| rows(size, Fill::Cells(30), seed)).collect();
        for cell in 0..100 {
            let alive = population(soups.iter().map(|soup| soup[cell / 10] >> (cell % 10) & 1));
            assert_binomial(alive, 2000, 0.3);
        }
    }
}
