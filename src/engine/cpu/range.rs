//! Finds which cells live under a range rule, from a summed-area table.
//!
//! Rows go in at the bottom, and only the last `2 * range + 2` rows of the table are kept. They are in
//! the phase order of `lookup`, so a running sum along a row takes one vector addition for each phase.
//! Sums may wrap around, since only their differences are used.

use std::array;
use std::num::Wrapping;
use std::ops::{Add, AddAssign, Mul, Sub};

use bytemuck::Pod;

use super::lookup::{self, PHASES};
use super::tile::{GROUP, Row, TILE_WIDTH};
use crate::rule::RangeSum;

/// The groups that are worked on together.
const LANES: usize = 16;

/// A number that is wide enough for a rule's totals.
pub trait Total:
    Pod + Ord + Add<Output = Self> + AddAssign + Sub<Output = Self> + Mul<Output = Self>
{
    fn wrapped(value: i64) -> Self;
}

impl Total for Wrapping<u16> {
    #[inline(always)]
    fn wrapped(value: i64) -> Self {
        Self(value as u16)
    }
}

impl Total for Wrapping<u32> {
    #[inline(always)]
    fn wrapped(value: i64) -> Self {
        Self(value as u32)
    }
}

pub struct RangeSums {
    sum: RangeSum,
    /// The groups that are needed on each side of those that are stepped.
    pub halo: usize,
}

impl RangeSums {
    pub fn new(sum: RangeSum) -> Self {
        Self { halo: (sum.range + 1).div_ceil(GROUP) as usize, sum }
    }

    pub fn range(&self) -> usize {
        self.sum.range as usize
    }

    /// Whether 16 bits can tell all the totals apart.
    pub fn is_narrow(&self) -> bool {
        self.sum.totals[1] - self.sum.totals[0] <= u16::MAX.into()
    }

    /// The planes that the sums depend on, of a rule that has this many.
    pub fn planes_read(&self, planes: usize) -> usize {
        if self.sum.values.is_some() { planes } else { 1 }
    }

    fn kept_rows(&self) -> usize {
        2 * self.range() + 2
    }

    /// The groups in a row of the table, for this many that are stepped.
    fn stride(&self, groups: usize) -> usize {
        (groups + 2 * self.halo).next_multiple_of(LANES)
    }

    pub fn working_rows(&self) -> usize {
        let totals = (self.kept_rows() + 2) * PHASES * self.stride((TILE_WIDTH / GROUP) as usize);
        (totals * if self.is_narrow() { 2 } else { 4 }).div_ceil(size_of::<Row>())
    }
}

/// The table for one run of rows.
pub struct Table<'a, T> {
    sums: &'a RangeSums,
    stride: usize,
    /// The kept rows, and then room for a term to read past them.
    rows: &'a mut [T],
    totals: &'a mut [T],
    /// The rows that have been added.
    added: usize,
    /// The next row to add: each stream of each plane, as `stride` groups from the start of the halo.
    input: Vec<u8>,
    verdicts: Vec<u16>,
}

impl<'a, T: Total> Table<'a, T> {
    pub fn new(sums: &'a RangeSums, groups: usize, planes: usize, working: &'a mut [Row]) -> Self {
        let stride = sums.stride(groups);
        let (totals, rows) = bytemuck::cast_slice_mut(working).split_at_mut(PHASES * stride);
        rows[..PHASES * stride].fill(T::zeroed());
        let input = vec![0; sums.planes_read(planes) * 4 * stride];
        Self { sums, stride, rows, totals, added: 0, input, verdicts: vec![0; PHASES * stride] }
    }

    /// One stream of one plane of the row that is added next.
    #[inline(always)]
    pub fn input(&mut self, plane: usize, stream: usize) -> &mut [u8] {
        &mut self.input[(4 * plane + stream) * self.stride..][..self.stride]
    }

    /// Where the row that was added `age` rows ago begins.
    #[inline(always)]
    fn start(&self, age: usize) -> usize {
        (self.added - age) % self.sums.kept_rows() * PHASES * self.stride
    }

    #[inline(always)]
    pub fn add_row(&mut self) {
        self.added += 1;
        let (stride, length) = (self.stride, PHASES * self.stride);
        let places = [self.start(1), self.start(0)].map(|start| start..start + length);
        let [above, row] = self.rows.get_disjoint_mut(places).expect("the rows are apart");
        let mut carry = T::zeroed();
        for first in (0..stride).step_by(LANES) {
            let streams = |plane: usize| -> [[u8; LANES]; 4] {
                array::from_fn(
                    #[inline(always)]
                    |stream| *lanes(&self.input, (4 * plane + stream) * stride + first),
                )
            };
            let mut within = [[T::zeroed(); LANES]; PHASES];
            match &self.sums.sum.values {
                None => count_within_groups(streams(0), &mut within),
                Some(values) => {
                    let planes = Vec::from_iter((0..self.input.len() / (4 * stride)).map(streams));
                    sum_within_groups(&planes, values, &mut within);
                }
            }
            let mut before = [T::zeroed(); LANES];
            for (before, total) in before.iter_mut().zip(within[PHASES - 1]) {
                (*before, carry) = (carry, carry + total);
            }
            for (phase, within) in within.iter().enumerate() {
                let (at, mut sums) = (phase * stride + first, before);
                let above = lanes(above, at);
                (0..LANES).for_each(|lane| sums[lane] += within[lane] + above[lane]);
                row[at..][..LANES].copy_from_slice(&sums);
            }
        }
    }

    /// Which cells live in the row that was added `range` rows ago, whose live cells are `alive`.
    #[inline(always)]
    pub fn verdict(&mut self, alive: &Row) -> Row {
        self.sum_corners();
        self.verdicts.fill(0);
        for (spans, bit) in [(&self.sums.sum.birth, 1), (&self.sums.sum.survival, 1 << 8)] {
            for &[low, high] in spans {
                let (low, extent) = (T::wrapped(low), T::wrapped(high - low));
                for (verdict, &total) in self.verdicts.iter_mut().zip(&*self.totals) {
                    *verdict |= if total - low <= extent { bit } else { 0 };
                }
            }
        }
        // A row's own groups begin at 1.
        let mut both = [[0u16; 1 + 64]; 4];
        for first in (0..self.stride.min(64)).step_by(LANES) {
            for (stream, both) in both.iter_mut().enumerate() {
                let mut packed = [0; LANES];
                for bit in 0..8 {
                    let verdicts = lanes(&self.verdicts, (4 * bit + stream) * self.stride + first);
                    (0..LANES).for_each(|lane| packed[lane] |= verdicts[lane] << bit);
                }
                both[1 + first..][..LANES].copy_from_slice(&packed);
            }
        }
        let mut lives = *alive;
        for (bytes, both) in lives.streams_mut().iter_mut().zip(&both) {
            for (byte, &both) in bytes.iter_mut().zip(both) {
                *byte = !*byte & both as u8 | *byte & (both >> 8) as u8;
            }
        }
        lives
    }

    /// Finds the totals, from the first group that is stepped.
    #[inline(always)]
    fn sum_corners(&mut self) {
        self.totals.fill(T::zeroed());
        for term in &self.sums.sum.corners {
            let x = (self.sums.halo * PHASES).wrapping_add_signed(term.x as isize);
            let row = &self.rows
                [self.start((self.sums.sum.range as i32 - term.y) as usize) + x / PHASES..];
            // The last phases are moved into the first ones of the next group.
            let (early, late) = self.totals.split_at_mut((PHASES - x % PHASES) * self.stride);
            let factor = T::wrapped(term.factor.into());
            for (totals, sums) in [(early, &row[x % PHASES * self.stride..]), (late, &row[1..])] {
                totals.iter_mut().zip(sums).for_each(|(total, &sum)| *total += factor * sum);
            }
        }
    }
}

#[inline(always)]
fn lanes<T>(all: &[T], first: usize) -> &[T; LANES] {
    all[first..].first_chunk().expect("the stride is a multiple of the lanes")
}

/// The live cells of each group up to each phase.
#[inline(always)]
fn count_within_groups<T: Total>(mut streams: [[u8; LANES]; 4], within: &mut [[T; LANES]; PHASES]) {
    let mut counts = [0u8; LANES];
    for phases in within.chunks_exact_mut(4) {
        for (within, bytes) in phases.iter_mut().zip(&mut streams) {
            for lane in 0..LANES {
                counts[lane] += bytes[lane] & 1;
                bytes[lane] >>= 1;
                within[lane] = T::wrapped(counts[lane].into());
            }
        }
    }
}

/// The same where each state has a value.
fn sum_within_groups<T: Total>(
    planes: &[[[u8; LANES]; 4]],
    values: &[i32],
    within: &mut [[T; LANES]; PHASES],
) {
    for lane in 0..LANES {
        let mut sum = 0;
        for (phase, within) in within.iter_mut().enumerate() {
            let bit = |plane: &[[u8; LANES]; 4]| plane[phase % 4][lane] >> (phase / 4) & 1;
            let counter = planes[1..].iter().rfold(0, |counter, plane| 2 * counter + bit(plane));
            sum += i64::from(values[usize::from(lookup::state(bit(&planes[0]), counter))]);
            within[lane] = T::wrapped(sum);
        }
    }
}
