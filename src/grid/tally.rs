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

/// The second half of the key for hashing a word's place. The first is its layer. Digests are stored,
/// so this must never change.
const PLACE_KEY: u32 = 0x5bd1_e995;

/// Sums over the cells that are not dead. Tallies of parts add up, in any order, to the whole's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub struct Tally {
    /// The number of cells that are not dead.
    pub population: u64,
    /// The wrapping sums of two hashes of each word that is not zero, with its place and layer.
    pub hashes: [u32; 2],
    /// The smallest rectangle around the cells.
    pub bounds: Option<Rect>,
}

impl Tally {
    /// The tally of some whole rows of a world.
    pub fn of(cells: &Cells, size: Size) -> Self {
        let mut tally = Self::default();
        let (_, rows) = size.indices(cells.rect());
        let mut layers = Vec::new();
        for row in rows {
            let y = size.point(0, row).y;
            let mut texels_by_layer =
                Vec::from_iter((0..cells.layers()).map(|layer| cells.texels(layer, y)));
            for column in 0..size.width().div_ceil(texel::CELLS) {
                let texels = texels_by_layer.iter_mut().filter_map(Iterator::next);
                layers.clear();
                layers.extend(texels.map(|texel| texel.map(|word| [word])));
                tally.count(size.point(column * texel::CELLS, row), column, row, &layers);
            }
        }
        tally
    }

    /// Adds `N` neighbouring texels to the tally, given all their layers.
    ///
    /// For the bounds, their first cell is at `corner`. For the hashes, the first texel is at this
    /// `column` of texels and this `row` of the whole world.
    #[inline(always)]
    pub fn count<const N: usize>(
        &mut self,
        corner: Point,
        column: u32,
        row: u32,
        layers: &[Texels<N>],
    ) {
        // `k` is a word of a texel, and `i` is the texel. The loop over `i` becomes vector code.
        let mut occupied = [[0; N]; 4];
        let mut hashes = [[0u32; N]; 2];
        for (layer, texels) in (0..).zip(layers) {
            for k in 0..4 {
                // A live cell's counter is its age, which the digest leaves out.
                let aged = if layer == 0 { [0; N] } else { layers[0][k] };
                for i in 0..N {
                    occupied[k][i] |= texels[k][i];
                    let word = texels[k][i] & !aged[i];
                    let place = 4 * (column + i as u32) + k as u32;
                    let [a, b] = place_hash([layer, PLACE_KEY], place, row);
                    let first = mix(mix(word ^ a).wrapping_add(b));
                    let second = mix(first ^ a).wrapping_add(word);
                    let unless_zero = if word == 0 { 0 } else { !0 };
                    hashes[0][i] = hashes[0][i].wrapping_add(first & unless_zero);
                    hashes[1][i] = hashes[1][i].wrapping_add(second & unless_zero);
                }
            }
        }
        self.add_hashes(hashes.map(|sums| sums.into_iter().fold(0, u32::wrapping_add)));
        let ones = occupied.as_flattened().iter().map(|word| word.count_ones());
        self.population += u64::from(ones.fold(0, u32::wrapping_add));
        if let Some(bounds) = bounds_of(&occupied, corner) {
            self.bounds = Some(bounds.including(self.bounds));
        }
    }

    fn add_hashes(&mut self, hashes: [u32; 2]) {
        self.hashes = [0, 1].map(|half| self.hashes[half].wrapping_add(hashes[half]));
    }

    /// The tally of two separate parts together.
    pub fn plus(mut self, other: Self) -> Self {
        self.population += other.population;
        self.add_hashes(other.hashes);
        if let Some(bounds) = other.bounds {
            self.bounds = Some(bounds.including(self.bounds));
        }
        self
    }

    /// The digest of a world of this size, of which this is the whole tally.
    pub fn digest(&self, size: Size) -> Digest {
        Digest(place_hash(self.hashes, size.width(), size.height()))
    }
}

/// The smallest rectangle around the set bits of some neighbouring texels, which begin at `corner`.
#[inline(always)]
fn bounds_of<const N: usize>(texels: &Texels<N>, corner: Point) -> Option<Rect> {
    let has_cells = |&i: &usize| texels.iter().any(|words| words[i] != 0);
    let first = (0..N).find(has_cells)?;
    let last = (0..N).rfind(has_cells)?;
    // Each word of texel `i` that has cells, with its index `k`. Its bit j is cell 4j + k.
    let words_of = |i: usize| {
        (0..4).zip(texels.each_ref().map(|words| words[i])).filter(|&(_, word)| word != 0)
    };
    let left = words_of(first).fold(u32::MAX, |x, (k, word)| x.min(4 * word.trailing_zeros() + k));
    let right = words_of(last).fold(0, |x, (k, word)| x.max(4 * word.ilog2() + k));
    let cell =
        |i: usize, x: u32| Point { x: corner.x + i64::from(i as u32 * texel::CELLS + x), ..corner };
    Some(Rect::between(cell(first, left), cell(last, right)))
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
