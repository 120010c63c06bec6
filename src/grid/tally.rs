//! The population, bounds and digest of some cells, found in one pass. `tally.wgsl` implements the
//! same on the GPU.

use std::fmt;

use super::texel::{self, Texels, mix, place_hash};
use super::{Cells, Point, Rect, Size};

/// A 64-bit fingerprint of a world's size and its cells' states, shown in hexadecimal.
/// It does not depend on the engine, the generation or the cells' ages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest([u32; 2]);

impl Digest {
    pub(crate) fn from_bits(bits: u64) -> Self {
        Self([(bits >> 32) as u32, bits as u32])
    }

    pub(crate) fn halves(self) -> [u32; 2] {
        self.0
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}{:08x}", self.0[0], self.0[1])
    }
}

/// Sums over the cells that are not dead. Tallies of parts add up, in any order, to the whole's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub struct Tally {
    pub population: u64,
    /// The wrapping sums of two hashes of each word that is not zero, with its place and plane.
    pub hashes: [u32; 2],
    /// The smallest rectangle around the cells.
    pub bounds: Option<Rect>,
}

impl Tally {
    /// The tally of some whole rows of a world.
    pub fn of(cells: &Cells, size: Size) -> Self {
        let mut tally = Self::default();
        for row in size.indices(cells.rect()).1 {
            let mut lines: Vec<_> = (0..cells.layers())
                .map(|plane| cells.texels(plane, size.point(0, row).y))
                .collect();
            for column in 0..size.width().div_ceil(texel::CELLS) {
                let texels = lines.iter_mut().filter_map(Iterator::next);
                let layers: Vec<_> = texels.map(|texel| texel.map(|word| [word])).collect();
                tally.count(size.point(column * texel::CELLS, row), column, row, &layers);
            }
        }
        tally
    }

    /// Adds some texels to the tally, given all their layers. Their first cell is at `corner`, and
    /// they are hashed as those from this column on, in this row of the whole world.
    #[inline(always)]
    pub fn count<const N: usize>(
        &mut self,
        corner: Point,
        column: u32,
        row: u32,
        layers: &[Texels<N>],
    ) {
        let (mut occupied, mut hashes) = ([[0; N]; 4], [[0u32; N]; 2]);
        for (plane, texels) in (0..).zip(layers) {
            for k in 0..4 {
                // A live cell's counter is its age, which the digest leaves out.
                let aged = if plane == 0 { [0; N] } else { layers[0][k] };
                for i in 0..N {
                    occupied[k][i] |= texels[k][i];
                    let word = texels[k][i] & !aged[i];
                    let place = 4 * (column + i as u32) + k as u32;
                    let [a, b] = place_hash([plane, 0x5bd1_e995], place, row);
                    let first = mix(mix(word ^ a).wrapping_add(b));
                    let second = mix(first ^ a).wrapping_add(word);
                    let counts = if word == 0 { 0 } else { !0 };
                    hashes[0][i] = hashes[0][i].wrapping_add(first & counts);
                    hashes[1][i] = hashes[1][i].wrapping_add(second & counts);
                }
            }
        }
        self.add_hashes(hashes.map(|sums| sums.into_iter().fold(0, u32::wrapping_add)));
        let ones = occupied.as_flattened().iter().map(|word| word.count_ones());
        self.population += u64::from(ones.fold(0, u32::wrapping_add));

        let has_cells = |&i: &usize| occupied.iter().any(|words| words[i] != 0);
        if let Some((first, last)) = (0..N).find(has_cells).zip((0..N).rfind(has_cells)) {
            let cells = |i: usize| {
                (0..4).zip(occupied.each_ref().map(|words| words[i])).filter(|&(_, word)| word != 0)
            };
            let left =
                cells(first).fold(u32::MAX, |x, (k, word)| x.min(4 * word.trailing_zeros() + k));
            let right = cells(last).fold(0, |x, (k, word)| x.max(4 * word.ilog2() + k));
            let at = |i: usize, x: u32| Point {
                x: corner.x + i64::from(i as u32 * texel::CELLS + x),
                ..corner
            };
            self.bounds =
                Some(Rect::between(at(first, left), at(last, right)).including(self.bounds));
        }
    }

    fn add_hashes(&mut self, hashes: [u32; 2]) {
        self.hashes = [0, 1].map(|half| self.hashes[half].wrapping_add(hashes[half]));
    }

    /// The tally of two separate parts together.
    pub fn plus(mut self, other: Self) -> Self {
        self.population += other.population;
        self.add_hashes(other.hashes);
        self.bounds = other.bounds.map(|rect| rect.including(self.bounds)).or(self.bounds);
        self
    }

    /// The digest of a world of this size, of which this is the whole tally.
    pub fn digest(&self, size: Size) -> Digest {
        Digest(place_hash(self.hashes, size.width(), size.height()))
    }
}

/// The cells that came alive in one generation, and those that died.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub struct Turnover {
    pub births: u64,
    pub deaths: u64,
}

impl Turnover {
    /// The births and deaths among 64 cells.
    #[inline(always)]
    pub fn between(before: u64, now: u64) -> Self {
        Self {
            births: (now & !before).count_ones().into(),
            deaths: (before & !now).count_ones().into(),
        }
    }
}

impl std::iter::Sum for Turnover {
    #[inline(always)]
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |all, part| Self {
            births: all.births + part.births,
            deaths: all.deaths + part.deaths,
        })
    }
}
