//! Finds which cells live under a range rule, from a summed-area table.
//!
//! Rows go in at the bottom, and only the last `2 * range + 2` rows of the table are kept. They are in
//! the phase order of `lookup`, so a running sum along a row takes one vector addition for each phase.
//! Sums may wrap around, since only their differences are used.

// The loops over lanes are plain indexed ones, which the compiler inlines and vectorises.
#![allow(clippy::needless_range_loop)]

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

/// A rule's [`RangeSum`], with the sizes of the [`Table`] that it needs.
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

    /// The layers that the sums depend on, of a rule that has this many.
    pub fn layers_read(&self, layers: usize) -> usize {
        if self.sum.values.is_some() { layers } else { 1 }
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
    pub fn new(sums: &'a RangeSums, groups: usize, layers: usize, working: &'a mut [Row]) -> Self {
        let stride = sums.stride(groups);
        let (totals, rows) = bytemuck::cast_slice_mut(working).split_at_mut(PHASES * stride);
        totals.fill(T::zeroed());
        rows[..PHASES * stride].fill(T::zeroed());
        let input = vec![0; sums.layers_read(layers) * 4 * stride];
        Self { sums, stride, rows, totals, added: 0, input, verdicts: vec![0; 4 * stride] }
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

    /// Adds the row in `input` to the bottom of the table.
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
            let Some(values) = &self.sums.sum.values else {
                let mut streams = streams(0);
                let mut sums = sums_before(&mut carry, count_groups(&streams));
                for phase in 0..PHASES {
                    let (at, bytes) = (phase * stride + first, &mut streams[phase % 4]);
                    let (above, mut found) = (lanes(above, at), sums);
                    for lane in 0..LANES {
                        sums[lane] += T::wrapped((bytes[lane] & 1).into());
                        bytes[lane] >>= 1;
                        found[lane] = sums[lane] + above[lane];
                    }
                    row[at..][..LANES].copy_from_slice(&found);
                }
                continue;
            };
            let layers = Vec::from_iter((0..self.input.len() / (4 * stride)).map(streams));
            let within = sum_within_groups::<T>(&layers, values);
            let before = sums_before(&mut carry, within[PHASES - 1]);
            for (phase, within) in within.iter().enumerate() {
                for (lane, at) in (phase * stride + first..).take(LANES).enumerate() {
                    row[at] = before[lane] + within[lane] + above[at];
                }
            }
        }
    }

    /// Which cells live in the row that was added `range` rows ago, whose live cells are `alive`.
    #[inline(always)]
    pub fn verdict(&mut self, alive: &Row) -> Row {
        self.sum_corners();
        // Each four phases are one bit of the four streams. Births are in the low byte, and survivals in the high one.
        self.verdicts.fill(0);
        for (spans, lowest_bit) in [(&self.sums.sum.birth, 1), (&self.sums.sum.survival, 1 << 8)] {
            for &[low, high] in spans {
                let (low, extent) = (T::wrapped(low), T::wrapped(high - low));
                for (bit, totals) in self.totals.chunks_exact(4 * self.stride).enumerate() {
                    for (verdict, &total) in self.verdicts.iter_mut().zip(totals) {
                        *verdict |= if total - low <= extent { lowest_bit << bit } else { 0 };
                    }
                }
            }
        }
        let mut lives = *alive;
        for (bytes, verdicts) in
            lives.streams_mut().iter_mut().zip(self.verdicts.chunks_exact(self.stride))
        {
            // A row's own groups begin at 1.
            for (byte, &both) in bytes[1..].iter_mut().zip(verdicts) {
                *byte = !*byte & both as u8 | *byte & (both >> 8) as u8;
            }
        }
        lives
    }

    /// Finds the totals, from the first group that is stepped.
    #[inline(always)]
    fn sum_corners(&mut self) {
        for (turn, terms) in self.sums.sum.corners.chunks(4).enumerate() {
            // Each term's factor, where its row begins, and its cell in that.
            let terms: [_; 4] = array::from_fn(|index| {
                let (term, factor) =
                    terms.get(index).map_or((&terms[0], 0), |term| (term, term.factor));
                let start = self.start((self.sums.sum.range as i32 - term.y) as usize);
                (
                    T::wrapped(factor.into()),
                    start,
                    (self.sums.halo * PHASES).wrapping_add_signed(term.x as isize),
                )
            });
            // A term's last phases are the first ones of the next group.
            let mut phase = 0;
            while phase < PHASES {
                let phases = terms.iter().fold(PHASES - phase, |least, term| {
                    least.min(PHASES - (term.2 + phase) % PHASES)
                });
                let totals = &mut self.totals[phase * self.stride..][..phases * self.stride];
                let [a, b, c, d] = terms.map(|(factor, start, cell)| {
                    let cell = cell + phase;
                    (
                        factor,
                        &self.rows[start + cell % PHASES * self.stride + cell / PHASES..]
                            [..totals.len()],
                    )
                });
                for at in 0..totals.len() {
                    let earlier = if turn == 0 { T::zeroed() } else { totals[at] };
                    totals[at] =
                        earlier + a.0 * a.1[at] + b.0 * b.1[at] + c.0 * c.1[at] + d.0 * d.1[at];
                }
                phase += phases;
            }
        }
    }
}

/// For each group, the sum of all before it in its row. `carry` is that of the groups so far.
#[inline(always)]
fn sums_before<T: Total>(carry: &mut T, mut groups: [T; LANES]) -> [T; LANES] {
    for group in &mut groups {
        (*group, *carry) = (*carry, *carry + *group);
    }
    groups
}

#[inline(always)]
fn lanes<T>(all: &[T], first: usize) -> &[T; LANES] {
    all[first..].first_chunk().expect("the stride is a multiple of the lanes")
}

/// The live cells of each group.
#[inline(always)]
fn count_groups<T: Total>(streams: &[[u8; LANES]; 4]) -> [T; LANES] {
    let mut counts = [T::zeroed(); LANES];
    for lane in 0..LANES {
        let count = streams[0][lane].count_ones()
            + streams[1][lane].count_ones()
            + streams[2][lane].count_ones()
            + streams[3][lane].count_ones();
        counts[lane] = T::wrapped(count.into());
    }
    counts
}

/// The sum of each group's values up to each phase, where each state has a value.
fn sum_within_groups<T: Total>(
    layers: &[[[u8; LANES]; 4]],
    values: &[i32],
) -> [[T; LANES]; PHASES] {
    let mut within = [[T::zeroed(); LANES]; PHASES];
    for lane in 0..LANES {
        let mut sum = 0;
        for (phase, within) in within.iter_mut().enumerate() {
            let bit = |plane: &[[u8; LANES]; 4]| plane[phase % 4][lane] >> (phase / 4) & 1;
            let counter = layers[1..].iter().rfold(0, |counter, plane| 2 * counter + bit(plane));
            sum += i64::from(values[usize::from(lookup::state(bit(&layers[0]), counter))]);
            within[lane] = T::wrapped(sum);
        }
    }
    within
}
