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

use super::lookup::PHASES;
use super::tile::{GROUP_CELLS, OWN_GROUPS, ROW_GROUPS, Row, STREAMS};
use crate::grid::quadtree::state;
use crate::rule::RangeSum;

/// The groups that are worked on together.
const LANES: usize = 32;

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

impl Total for Wrapping<u8> {
    #[inline(always)]
    fn wrapped(value: i64) -> Self {
        Self(value as u8)
    }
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

/// The size of a [`Total`]. Each variant's value is its bytes.
#[derive(Clone, Copy)]
pub enum TotalWidth {
    Bits8 = 1,
    Bits16 = 2,
    Bits32 = 4,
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

    /// The fewest bits that can tell all the totals apart.
    pub fn total_width(&self) -> TotalWidth {
        let [least, greatest] = self.sum.totals;
        match greatest - least {
            ..=0xff => TotalWidth::Bits8,
            0x100..=0xffff => TotalWidth::Bits16,
            _ => TotalWidth::Bits32,
        }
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
        (entries * self.total_width() as usize).div_ceil(size_of::<Row>())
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
        Self { plan, stride, rows, totals, added: 0, input }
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
                for bit in 0..PHASES / STREAMS {
                    for stream in 0..STREAMS {
                        let at = (STREAMS * bit + stream) * stride + first_group;
                        let above = lanes(above, at);
                        let mut entries = sums;
                        for lane in 0..LANES {
                            sums[lane] += T::wrapped((streams[stream][lane] & 1).into());
                            streams[stream][lane] >>= 1;
                            entries[lane] = sums[lane] + above[lane];
                        }
                        row[at..][..LANES].copy_from_slice(&entries);
                    }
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
        // The totals begin at the first own group, and a row begins one group before that. So these
        // have room for one group more than a row has.
        let mut born = [[0; ROW_GROUPS + 1]; STREAMS];
        let mut survive = born;
        for first_group in (0..self.stride.min(ROW_GROUPS)).step_by(LANES) {
            for stream in 0..STREAMS {
                let groups = OWN_GROUPS.start + first_group..;
                let RangeSum { birth, survival, .. } = &self.plan.sum;
                born[stream][groups.clone()][..LANES].copy_from_slice(&self.cells_within(
                    birth,
                    stream,
                    first_group,
                ));
                survive[stream][groups][..LANES].copy_from_slice(&self.cells_within(
                    survival,
                    stream,
                    first_group,
                ));
            }
        }
        let mut lives = *alive;
        for (stream, cells) in lives.streams_mut().iter_mut().enumerate() {
            for group in 0..ROW_GROUPS {
                cells[group] =
                    !cells[group] & born[stream][group] | cells[group] & survive[stream][group];
            }
        }
        lives
    }

    /// One stream's byte of [`LANES`] groups, with a bit set for each cell whose total is in any span.
    #[inline(always)]
    fn cells_within(&self, spans: &[[i64; 2]], stream: usize, first_group: usize) -> [u8; LANES] {
        let mut cells = [0u8; LANES];
        for &[low, high] in spans {
            // A total below the span wraps around, so one comparison tests both ends.
            let extent = T::wrapped(high - low);
            let low = T::wrapped(low);
            for bit in 0..PHASES / STREAMS {
                let totals =
                    lanes(self.totals, (STREAMS * bit + stream) * self.stride + first_group);
                for lane in 0..LANES {
                    cells[lane] |= if totals[lane] - low <= extent { 1 << bit } else { 0 };
                }
            }
        }
        cells
    }

    /// Sets `totals` for the row that was added `range` rows ago.
    #[inline(always)]
    fn sum_corners(&mut self) {
        for (turn, terms) in self.plan.sum.corners.chunks(TERMS_AT_ONCE).enumerate() {
            // A square has just these four terms, which need no multiplying.
            let is_square = turn == 0 && terms.iter().map(|term| term.factor).eq([1, -1, -1, 1]);
            let mut placed =
                [PlacedTerm { factor: T::zeroed(), row_start: 0, first_cell: 0 }; TERMS_AT_ONCE];
            // The last turn may be short of terms. The others keep their factors of 0.
            for (placed, term) in placed.iter_mut().zip(terms) {
                let halo_cells = self.plan.halo_groups * PHASES;
                *placed = PlacedTerm {
                    factor: T::wrapped(term.factor.into()),
                    row_start: self.row_start((self.plan.sum.range as i32 - term.y) as usize),
                    first_cell: halo_cells.wrapping_add_signed(term.x as isize),
                };
            }
            // A term's entries are contiguous until it passes the last phase of its group, and goes
            // on with the first phase of the next. So the phases are done in runs in which no term
            // does that.
            let mut phase = 0;
            while phase < PHASES {
                let run = placed.iter().fold(PHASES - phase, |run, term| {
                    run.min(PHASES - (term.first_cell + phase) % PHASES)
                });
                let totals = self.totals[phase * self.stride..][..run * self.stride]
                    .as_chunks_mut::<LANES>()
                    .0;
                let entries_of = |term: PlacedTerm<T>| {
                    let cell = term.first_cell + phase;
                    let start = term.row_start + cell % PHASES * self.stride + cell / PHASES;
                    &self.rows[start..].as_chunks::<LANES>().0[..run * self.stride / LANES]
                };
                let [a, b, c, d] = placed;
                let entries = [entries_of(a), entries_of(b), entries_of(c), entries_of(d)];
                for (at, totals) in totals.iter_mut().enumerate() {
                    let [at_a, at_b, at_c, at_d] =
                        [entries[0][at], entries[1][at], entries[2][at], entries[3][at]];
                    let mut sums = if turn == 0 { [T::zeroed(); LANES] } else { *totals };
                    if is_square {
                        for lane in 0..LANES {
                            sums[lane] = at_a[lane] - at_b[lane] - at_c[lane] + at_d[lane];
                        }
                    } else {
                        for lane in 0..LANES {
                            sums[lane] += a.factor * at_a[lane]
                                + b.factor * at_b[lane]
                                + c.factor * at_c[lane]
                                + d.factor * at_d[lane];
                        }
                    }
                    *totals = sums;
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
        let count = streams[0][lane].count_ones() as u8
            + streams[1][lane].count_ones() as u8
            + streams[2][lane].count_ones() as u8
            + streams[3][lane].count_ones() as u8;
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
            sum += i64::from(values[usize::from(state(bit(&layers[0]), counter))]);
            within[lane] = T::wrapped(sum);
        }
    }
    within
}
