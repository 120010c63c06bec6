//! Finds which cells live under a range rule, from a summed-area table.
//!
//! An entry of the table is the sum of the values of all the cells above it and to its west, its
//! own row and column included. A cell's *total* is then a few entries, each times a factor:
//! [`RangeSum::corners`] lists those terms. Entries may wrap around, since only their differences
//! are used.
//!
//! Rows go in at the bottom, and only the last `2 * range + 2` rows of the table are kept. They are
//! in the phase order of `lookup`, so a running sum along a row takes one vector addition for each
//! phase.

// The loops over lanes are plain indexed ones, which the compiler inlines and vectorises.
#![allow(clippy::needless_range_loop)]

use std::array;
use std::num::Wrapping;
use std::ops::{Add, AddAssign, Mul, Sub};

use bytemuck::Pod;

use super::lookup::{self, PHASES};
use super::tile::{GROUP_CELLS, OWN_GROUPS, Row, STREAMS};
use crate::rule::RangeSum;

/// The groups that are worked on together.
const LANES: usize = 16;

/// The terms that one loop over the totals adds.
const TERMS_AT_ONCE: usize = 4;

/// One layer of [`LANES`] groups, as each stream's byte of each group.
type LaneStreams = [[u8; LANES]; STREAMS];

/// A wrapping number that is wide enough for a rule's totals.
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

/// A rule's [`RangeSum`], with the sizes of the [`SummedArea`] that it needs.
pub struct SummedAreaPlan {
    sum: RangeSum,
    /// The groups that are needed on each side of those that are stepped.
    pub halo_groups: usize,
}

impl SummedAreaPlan {
    pub fn new(sum: RangeSum) -> Self {
        // Terms reach one cell further west than the range.
        Self { halo_groups: (sum.range + 1).div_ceil(GROUP_CELLS) as usize, sum }
    }

    pub fn range(&self) -> usize {
        self.sum.range as usize
    }

    /// Whether 16 bits can tell all the totals apart. Otherwise they take 32.
    pub fn fits_16_bits(&self) -> bool {
        let [least, greatest] = self.sum.totals;
        greatest - least <= u16::MAX.into()
    }

    /// The layers that the sums depend on, of a rule that has this many.
    pub fn layers_read(&self, layers: usize) -> usize {
        if self.sum.values.is_some() { layers } else { 1 }
    }

    /// The rows that a neighbourhood spans, and the row above them.
    fn kept_rows(&self) -> usize {
        2 * self.range() + 2
    }

    /// The entries in each phase of a row of the table, for this many groups that are stepped.
    fn stride(&self, groups: usize) -> usize {
        (groups + 2 * self.halo_groups).next_multiple_of(LANES)
    }

    /// The scratch rows that the table of the widest tile takes.
    pub fn working_rows(&self) -> usize {
        // One more row holds the totals, and another is room for a term to read past the last.
        let entries = (self.kept_rows() + 2) * PHASES * self.stride(OWN_GROUPS.len());
        let entry_bytes = if self.fits_16_bits() { size_of::<u16>() } else { size_of::<u32>() };
        (entries * entry_bytes).div_ceil(size_of::<Row>())
    }
}

/// The summed-area table for one run of a tile's rows.
pub struct SummedArea<'a, T> {
    plan: &'a SummedAreaPlan,
    /// The entries in each phase of a row: one for each group, from the start of the halo.
    stride: usize,
    /// The kept rows, as a ring, and then room for a term to read past them.
    rows: &'a mut [T],
    /// The totals of the row that is being stepped, in phase order, from its first own group.
    totals: &'a mut [T],
    /// The number of rows that have been added.
    added: usize,
    /// The next row to add: each stream of each layer, as `stride` groups from the start of the
    /// halo.
    input: Vec<u8>,
    /// For each stream and group, the cells that would be born in the low byte, and the cells that
    /// would survive in the high byte.
    verdicts: Vec<u16>,
}

/// One term of the totals, placed in the table.
#[derive(Clone, Copy)]
struct PlacedTerm<T> {
    factor: T,
    /// Where its row begins in [`SummedArea::rows`].
    row_start: usize,
    /// The cell of that row which it reads for the first own cell, counted from the start of the
    /// halo.
    first_cell: usize,
}

impl<'a, T: Total> SummedArea<'a, T> {
    /// An empty table in the `working` rows, for stepping this many groups.
    pub fn new(
        plan: &'a SummedAreaPlan,
        groups: usize,
        layers: usize,
        working: &'a mut [Row],
    ) -> Self {
        let stride = plan.stride(groups);
        let (totals, rows) = bytemuck::cast_slice_mut(working).split_at_mut(PHASES * stride);
        totals.fill(T::zeroed());
        rows[..PHASES * stride].fill(T::zeroed());
        let input = vec![0; plan.layers_read(layers) * STREAMS * stride];
        Self { plan, stride, rows, totals, added: 0, input, verdicts: vec![0; STREAMS * stride] }
    }

    /// One stream of one layer of the row that is added next.
    #[inline(always)]
    pub fn input(&mut self, layer: usize, stream: usize) -> &mut [u8] {
        &mut self.input[(STREAMS * layer + stream) * self.stride..][..self.stride]
    }

    /// Where the row that was added `age` rows ago begins.
    #[inline(always)]
    fn row_start(&self, age: usize) -> usize {
        (self.added - age) % self.plan.kept_rows() * PHASES * self.stride
    }

    /// Adds the row in `input` to the bottom of the table.
    ///
    /// An entry is the entry above it, plus the sum of the groups to its west, plus the sum of its
    /// own group up to its phase.
    #[inline(always)]
    pub fn add_row(&mut self) {
        self.added += 1;
        let stride = self.stride;
        let places =
            [self.row_start(1), self.row_start(0)].map(|start| start..start + PHASES * stride);
        let [above, row] = self.rows.get_disjoint_mut(places).expect("the rows are apart");
        let mut carry = T::zeroed();
        for first_group in (0..stride).step_by(LANES) {
            let streams_in = |layer: usize| -> LaneStreams {
                array::from_fn(
                    #[inline(always)]
                    |stream| *lanes(&self.input, (STREAMS * layer + stream) * stride + first_group),
                )
            };
            let Some(values) = &self.plan.sum.values else {
                // A live cell counts 1, so each phase adds the next bit of its stream.
                let mut streams = streams_in(0);
                let mut sums = sums_before(&mut carry, count_groups(&streams));
                for phase in 0..PHASES {
                    let at = phase * stride + first_group;
                    let bytes = &mut streams[phase % STREAMS];
                    let above = lanes(above, at);
                    let mut entries = sums;
                    for lane in 0..LANES {
                        sums[lane] += T::wrapped((bytes[lane] & 1).into());
                        bytes[lane] >>= 1;
                        entries[lane] = sums[lane] + above[lane];
                    }
                    row[at..][..LANES].copy_from_slice(&entries);
                }
                continue;
            };
            let layers = Vec::from_iter((0..self.input.len() / (STREAMS * stride)).map(streams_in));
            let within = sum_within_groups::<T>(&layers, values);
            let before = sums_before(&mut carry, within[PHASES - 1]);
            for (phase, within) in within.iter().enumerate() {
                for (lane, at) in (phase * stride + first_group..).take(LANES).enumerate() {
                    row[at] = before[lane] + within[lane] + above[at];
                }
            }
        }
    }

    /// Which cells live in the row that was added `range` rows ago, whose live cells are `alive`.
    #[inline(always)]
    pub fn verdict(&mut self, alive: &Row) -> Row {
        self.sum_corners();
        self.verdicts.fill(0);
        for (spans, lowest_bit) in [(&self.plan.sum.birth, 1), (&self.plan.sum.survival, 1 << 8)] {
            for &[low, high] in spans {
                // A total below the span wraps around, so one comparison tests both ends.
                let extent = T::wrapped(high - low);
                let low = T::wrapped(low);
                // Each four phases are one bit of the four streams.
                for (bit, totals) in self.totals.chunks_exact(STREAMS * self.stride).enumerate() {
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
            for (cells, &verdict) in bytes[OWN_GROUPS.start..].iter_mut().zip(verdicts) {
                let (born, survives) = (verdict as u8, (verdict >> 8) as u8);
                *cells = !*cells & born | *cells & survives;
            }
        }
        lives
    }

    /// Sets `totals` for the row that was added `range` rows ago.
    #[inline(always)]
    fn sum_corners(&mut self) {
        for (turn, terms) in self.plan.sum.corners.chunks(TERMS_AT_ONCE).enumerate() {
            let terms: [PlacedTerm<T>; TERMS_AT_ONCE] = array::from_fn(|index| {
                // The last turn may be short of terms. It is filled up with factors of 0.
                let (term, factor) =
                    terms.get(index).map_or((&terms[0], 0), |term| (term, term.factor));
                let halo_cells = self.plan.halo_groups * PHASES;
                PlacedTerm {
                    factor: T::wrapped(factor.into()),
                    row_start: self.row_start((self.plan.sum.range as i32 - term.y) as usize),
                    first_cell: halo_cells.wrapping_add_signed(term.x as isize),
                }
            });
            // A term's entries are contiguous until it passes the last phase of its group, and goes
            // on with the first phase of the next. So the phases are done in runs in which no term
            // does that.
            let mut phase = 0;
            while phase < PHASES {
                let run = terms.iter().fold(PHASES - phase, |run, term| {
                    run.min(PHASES - (term.first_cell + phase) % PHASES)
                });
                let totals = &mut self.totals[phase * self.stride..][..run * self.stride];
                let [(a_factor, a), (b_factor, b), (c_factor, c), (d_factor, d)] =
                    terms.map(|term| {
                        let cell = term.first_cell + phase;
                        let start = term.row_start + cell % PHASES * self.stride + cell / PHASES;
                        (term.factor, &self.rows[start..][..totals.len()])
                    });
                for at in 0..totals.len() {
                    let earlier = if turn == 0 { T::zeroed() } else { totals[at] };
                    totals[at] = earlier
                        + a_factor * a[at]
                        + b_factor * b[at]
                        + c_factor * c[at]
                        + d_factor * d[at];
                }
                phase += run;
            }
        }
    }
}

/// Given the sums of some groups, returns for each the sum of all the groups before it in its row.
/// `carry` is the sum of the groups that came before these, and has these added to it.
#[inline(always)]
fn sums_before<T: Total>(carry: &mut T, mut groups: [T; LANES]) -> [T; LANES] {
    for group in &mut groups {
        (*group, *carry) = (*carry, *carry + *group);
    }
    groups
}

/// The [`LANES`] items from `first` on.
#[inline(always)]
fn lanes<T>(all: &[T], first: usize) -> &[T; LANES] {
    all[first..].first_chunk().expect("the stride is a multiple of the lanes")
}

/// The number of live cells in each group.
#[inline(always)]
fn count_groups<T: Total>(streams: &LaneStreams) -> [T; LANES] {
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

/// For each phase and each group, the sum of the group's cells up to and including that phase.
/// `values` says what each state counts.
fn sum_within_groups<T: Total>(layers: &[LaneStreams], values: &[i32]) -> [[T; LANES]; PHASES] {
    let mut within = [[T::zeroed(); LANES]; PHASES];
    for lane in 0..LANES {
        let mut sum = 0;
        for (phase, within) in within.iter_mut().enumerate() {
            let bit = |layer: &LaneStreams| layer[phase % STREAMS][lane] >> (phase / STREAMS) & 1;
            let counter = layers[1..].iter().rfold(0, |counter, layer| 2 * counter + bit(layer));
            let state = lookup::state(bit(&layers[0]), counter);
            sum += i64::from(values[usize::from(state)]);
            within[lane] = T::wrapped(sum);
        }
    }
    within
}
