//! The ways in which all of a node's cells may be travelling, and the lanes that they then keep to.
//!
//! A *lane* is a line of cells along an axis. It is numbered from the node's top-left cell.
//!
//! Only the cells that can affect a node's future matter: after t generations, those that are t or
//! more from its edges. Suppose that after one period all of those are the node's first cells, moved
//! by some distance. Each later period then starts from the same cells, moved, and so moves them
//! again. So the cells that matter never leave the lanes that they take up during the first period.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use arrayvec::ArrayVec;
use fearless_simd::dispatch;

use super::ships::{SHIP_PERIOD, ShipAxis, ShipTest, without_rim};
use crate::engine::cpu::{PATCH_SIDE, PatchLayer};
use crate::engine::plane::leaf_stepper::LeafStepper;

/// The highest level whose lanes can be numbered.
pub const MAX_LANE_LEVEL: u32 = 27;
/// The lanes of all four axes are numbered in one series, of which each axis has 2^30. An axis's own
/// lane 0 is in the middle of those.
const AXIS_SHIFT: u32 = 30;

/// The most spans that are kept for a node. Beyond that, those that are closest together are joined.
const MAX_SPANS: usize = 15;
/// The words of a [`Lanes`] as it is stored.
pub const LANES_WORDS: usize = 1 + MAX_SPANS;

/// The axes along which all of a node's cells may be travelling, a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Headings {
    forwards: u8,
    backwards: u8,
}

impl Headings {
    /// Those of a node that has no cells.
    pub const ALL: Self = Self { forwards: 0b1111, backwards: 0b1111 };
    pub const NONE: Self = Self { forwards: 0, backwards: 0 };

    pub fn shared_with(self, other: Self) -> Self {
        Self {
            forwards: self.forwards & other.forwards,
            backwards: self.backwards & other.backwards,
        }
    }

    fn has_axis(self, axis: ShipAxis) -> bool {
        (self.forwards | self.backwards) >> axis as u8 & 1 == 1
    }
}

/// Neighbouring lanes of one axis, by their numbers in the series of all axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct LaneSpan {
    first: u32,
    last: u32,
}

impl LaneSpan {
    fn axis(self) -> ShipAxis {
        ShipAxis::ALL[(self.first >> AXIS_SHIFT) as usize]
    }

    fn shifted(self, lanes: i32) -> Self {
        Self {
            first: self.first.wrapping_add_signed(lanes),
            last: self.last.wrapping_add_signed(lanes),
        }
    }
}

/// Room for the spans of nine nodes, or for all that a patch can have.
type UnsortedSpans = ArrayVec<LaneSpan, { 9 * MAX_SPANS }>;

/// The lane of an axis that has the cell in column `x` and row `y`.
fn lane_of(axis: ShipAxis, x: i32, y: i32) -> i32 {
    match axis {
        ShipAxis::SouthEast => x - y,
        ShipAxis::SouthWest => x + y,
        ShipAxis::East => y,
        ShipAxis::South => x,
    }
}

/// The most lanes by which two cells can be apart, and still have a neighbour in common.
fn lanes_within_reach(axis: ShipAxis) -> u32 {
    match axis {
        ShipAxis::SouthEast | ShipAxis::SouthWest => 4,
        ShipAxis::East | ShipAxis::South => 2,
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lanes {
    pub headings: Headings,
    /// The lanes that have cells, for each axis of `headings`. They are in order, and apart. Each goes
    /// on for [`lanes_within_reach`] past its last cell, so cells can meet only if their spans overlap.
    spans: ArrayVec<LaneSpan, MAX_SPANS>,
}

impl Lanes {
    /// Those of a node whose cells do not all travel together.
    pub const MIXED: Self = Self { headings: Headings::NONE, spans: ArrayVec::new_const() };

    pub fn of_patch(stepper: &LeafStepper, patch: &PatchLayer) -> Self {
        let test = ShipTest::of(stepper, patch);
        let mut headings = Headings::NONE;
        dispatch!(stepper.patches().level(), _ => for axis in ShipAxis::ALL {
            headings.forwards |= u8::from(test.all_move_by(axis.forwards())) << axis as u8;
            headings.backwards |= u8::from(test.all_move_by(axis.backwards())) << axis as u8;
        });
        if headings == Headings::NONE {
            return Self::MIXED;
        }
        let mut phase = [*patch];
        let mut ever_alive = *patch;
        for generation in 1..SHIP_PERIOD {
            stepper.patches().step_whole(&mut phase, 1);
            let known = without_rim(phase[0], generation);
            ever_alive.iter_mut().zip(known).for_each(|(ever, now)| *ever |= now);
        }
        let axes = ShipAxis::ALL.into_iter().filter(|&axis| headings.has_axis(axis));
        let mut spans =
            UnsortedSpans::from_iter(axes.flat_map(|axis| spans_of_cells(&ever_alive, axis)));
        Self::of_spans(headings, &mut spans)
    }

    /// Those of a branch, given those of its nine overlapping squares in reading order. `spacing` is
    /// the cells from one square to the next.
    pub fn of_nine(nine: &[StoredLanes<'_>; 9], spacing: i32) -> Self {
        let headings =
            nine.iter().map(|square| square.headings).fold(Headings::ALL, Headings::shared_with);
        let mut spans = UnsortedSpans::new();
        for (index, square) in (0..).zip(nine) {
            let x = index % 3 * spacing;
            let y = index / 3 * spacing;
            for span in square.spans().filter(|span| headings.has_axis(span.axis())) {
                spans.push(span.shifted(lane_of(span.axis(), x, y)));
            }
        }
        Self::of_spans(headings, &mut spans)
    }

    /// `spans` may be in any order, and may overlap.
    fn of_spans(headings: Headings, spans: &mut [LaneSpan]) -> Self {
        spans.sort_unstable();
        let mut joined = UnsortedSpans::new();
        for &mut span in spans {
            match joined.last_mut() {
                Some(before) if span.first <= before.last => {
                    before.last = before.last.max(span.last)
                }
                _ => joined.push(span),
            }
        }
        // The gap between two axes is far wider than any within one, so it is never chosen.
        while joined.len() > MAX_SPANS {
            let gap_before = |&index: &usize| joined[index].first - joined[index - 1].last;
            let nearest = (1..joined.len()).min_by_key(gap_before).expect("there are many spans");
            joined[nearest - 1].last = joined.remove(nearest).last;
        }
        Self { headings, spans: joined.iter().copied().collect() }
    }

    /// The first word has the headings and the number of spans. Each later word is a span, or 0.
    pub fn to_words(&self) -> [u64; LANES_WORDS] {
        let Headings { forwards, backwards } = self.headings;
        let mut words = [0; LANES_WORDS];
        words[0] = u64::from_le_bytes([forwards, backwards, self.spans.len() as u8, 0, 0, 0, 0, 0]);
        for (word, span) in words[1..].iter_mut().zip(&self.spans) {
            *word = bytemuck::cast([span.first, span.last]);
        }
        words
    }
}

/// A [`Lanes`] that is read where it is stored.
#[derive(Clone, Copy)]
pub struct StoredLanes<'a> {
    headings: Headings,
    span_words: &'a [AtomicU64],
}

impl<'a> StoredLanes<'a> {
    /// Those of a node that has no cells.
    pub const CLEAR: Self = Self { headings: Headings::ALL, span_words: &[] };
    pub const MIXED: Self = Self { headings: Headings::NONE, span_words: &[] };

    /// `record` has the words that [`Lanes::to_words`] gave.
    #[inline(always)]
    pub fn in_record(record: &'a [AtomicU64]) -> Self {
        let [forwards, backwards, count, ..] = record[0].load(Relaxed).to_le_bytes();
        Self { headings: Headings { forwards, backwards }, span_words: &record[1..=count.into()] }
    }

    #[inline(always)]
    fn spans(self) -> impl Iterator<Item = LaneSpan> {
        self.span_words.iter().map(|word| {
            let [first, last] = bytemuck::cast(word.load(Relaxed));
            LaneSpan { first, last }
        })
    }

    /// Whether its cells head forwards, another node's head backwards, and the two never meet.
    #[inline(always)]
    pub fn passes_by(self, other: Self) -> bool {
        let axes = self.headings.forwards & other.headings.backwards;
        let mut axes_that_meet = 0;
        for own in self.spans() {
            if other.spans().any(|others| own.first <= others.last && others.first <= own.last) {
                axes_that_meet |= 1 << own.axis() as u8;
            }
        }
        axes & !axes_that_meet != 0
    }
}

/// The spans of an axis that some cells take up. There are at most 26 of them.
fn spans_of_cells(cells: &PatchLayer, axis: ShipAxis) -> impl Iterator<Item = LaneSpan> + use<> {
    let lowest_lane = lane_of(axis, 0, PATCH_SIDE as i32 - 1).min(0);
    // A bit for each lane that has a cell, from the lowest.
    let mut lanes = 0u128;
    for (y, &row) in (0..).zip(cells) {
        let along_the_row = if axis == ShipAxis::East { u64::from(row != 0) } else { row };
        lanes |= u128::from(along_the_row) << (lane_of(axis, 0, y) - lowest_lane);
    }
    let lane_zero = (axis as u32) << AXIS_SHIFT | 1 << (AXIS_SHIFT - 1);
    let reach = lanes_within_reach(axis);
    std::iter::from_fn(move || {
        if lanes == 0 {
            return None;
        }
        // The span takes in each next lane that is within its reach.
        let first = lanes.trailing_zeros();
        let mut last = first + reach;
        while lanes.trailing_zeros() <= last && lanes != 0 {
            last = lanes.trailing_zeros() + reach;
            lanes &= lanes - 1;
        }
        Some(LaneSpan { first: lane_zero + first, last: lane_zero + last }.shifted(lowest_lane))
    })
}
