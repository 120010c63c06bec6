//! Turns a range rule into the `entries` of `range.wgsl`, and that shader's constants.
//!
//! A cell's total is a sum of *terms*, each a running sum along some row times a factor. For each
//! row that has terms, the shader reads texels from west to east, and keeps the last two. It adds a
//! term while the 128 cells from the term's offset lie within those two.

use std::collections::BTreeMap;

use crate::gpu::shader::ShaderSource;
use crate::grid::texel::CELLS;
use crate::rule::{RangeRule, Term};

/// The most entries for a row that are written out in the shader, where their numbers are
/// constants.
const MAX_UNROLLED: usize = 32;

/// An [`Operation`] or a [`Bound`], as `range.wgsl` reads it.
type Entry = [i32; 4];

/// An unused entry at the end of each list, since neither a binding nor an array may be empty.
const PADDING: Entry = [0; 4];

/// One step towards a sum of terms.
#[derive(Clone, Copy)]
enum Operation {
    /// Reads the cells that are in `state`, from the texel that is this many texels east and rows
    /// south of the invocation's. First, the texel that was read last is counted `factor` times,
    /// for the terms whose running sums take in the whole of it.
    Read { texels_east: i32, rows_south: i32, state: i32, factor: i32 },
    /// Adds a term that begins `offset` cells into the first of the last two texels.
    AddTerm { offset: i32, factor: i32 },
}

/// A total at which birth or survival begins or ends.
#[derive(Clone, Copy)]
struct Bound {
    /// The total, less the least that a total can be.
    total: i32,
    is_for_birth: bool,
}

impl Operation {
    fn entry(&self) -> Entry {
        match *self {
            Self::Read { texels_east, rows_south, state, factor } => {
                [texels_east, rows_south, state, factor]
            }
            // State 0 has no value and is never read, so it marks a term.
            Self::AddTerm { offset, factor } => [offset, 0, 0, factor],
        }
    }
}

impl Bound {
    fn entry(&self) -> Entry {
        let mask = if self.is_for_birth { !0 } else { 0 };
        [self.total, mask, 0, 0]
    }
}

/// The turns that the shader's loops take.
pub struct LoopTurns {
    /// For the row above a strip.
    pub row_above: usize,
    /// For each of the strip's own rows.
    pub each_row: usize,
}

pub struct RangePlan {
    /// Whether each state has a value of its own. If not, only state 1 counts.
    has_values: bool,
    least_total: i64,
    greatest_total: i64,
    /// The operations that give the totals of the row above a strip.
    across: Vec<Operation>,
    /// The operations that give the change in the totals from one row to the next.
    corners: Vec<Operation>,
    bounds: Vec<Bound>,
}

impl RangePlan {
    pub fn new(rule: &RangeRule) -> Self {
        let sum = rule.sum();
        let values = sum.values.as_deref().unwrap_or(&[0, 1]);
        let [least_total, greatest_total] = sum.totals;
        let mut bounds = Vec::new();
        for (spans, is_for_birth) in [(&sum.birth, true), (&sum.survival, false)] {
            let ends = spans.iter().flat_map(|&[first, last]| [first, last + 1]);
            for end in ends.filter(|&end| end <= greatest_total) {
                bounds.push(Bound { total: (end - least_total) as i32, is_for_birth });
            }
        }
        Self {
            has_values: sum.values.is_some(),
            least_total,
            greatest_total,
            across: operations(&sum.across, values),
            corners: operations(&sum.corners, values),
            bounds,
        }
    }

    /// Each loop takes one turn more than it has entries. A row has two loops, and is itself a turn
    /// of the loop over the strip.
    pub fn turns(&self) -> LoopTurns {
        LoopTurns {
            row_above: self.across.len() + 1,
            each_row: self.corners.len() + self.bounds.len() + 3,
        }
    }

    /// The contents of the shader's `entries`.
    pub fn entries(&self) -> Vec<Entry> {
        let across = self.across.iter().map(Operation::entry);
        across.chain(self.entries_of_a_row()).chain([PADDING]).collect()
    }

    /// The entries that are used for each of a strip's own rows.
    fn entries_of_a_row(&self) -> impl Iterator<Item = Entry> {
        self.corners.iter().map(Operation::entry).chain(self.bounds.iter().map(Bound::entry))
    }

    /// Adds the constants that `range.wgsl` needs.
    pub fn declare(&self, source: ShaderSource) -> ShaderSource {
        let bits = bits_of(self.greatest_total - self.least_total);
        let greatest_change = positive_factors(&self.across).max(positive_factors(&self.corners));
        let bits_with_sign = 1 + bits_of(greatest_change);

        let across = self.across.len() as u32;
        let corners = self.corners.len() as u32;
        let bounds = self.bounds.len() as u32;
        let is_unrolled = corners > 0 && (corners + bounds) as usize <= MAX_UNROLLED;
        let mut unrolled = if is_unrolled { self.entries_of_a_row().collect() } else { Vec::new() };
        unrolled.push(PADDING);
        let in_wgsl = |[x, y, z, w]: Entry| format!("vec4i({x}, {y}, {z}, {w})");
        let unrolled = Vec::from_iter(unrolled.into_iter().map(in_wgsl)).join(", ");

        source
            .number("BITS", bits)
            .number("TERM_BITS", bits_with_sign.min(bits))
            .number("NO_NEIGHBOURS", -self.least_total as u32)
            .number("ACROSS_END", across)
            .number("CORNERS_END", across + corners)
            .number("BOUNDS_END", across + corners + bounds)
            .number("UNROLLED_OPERATIONS", if is_unrolled { corners } else { 0 })
            .number("UNROLLED_BOUNDS", if is_unrolled { bounds } else { 0 })
            .flag("HAS_VALUES", self.has_values)
            .code(&format!("const UNROLLED = array({unrolled});"))
    }
}

/// The operations that add up some terms, for each state that has a value.
fn operations(terms: &[Term], values: &[i32]) -> Vec<Operation> {
    let mut terms_by_row: BTreeMap<i32, Vec<Term>> = BTreeMap::new();
    for &term in terms {
        terms_by_row.entry(term.y).or_default().push(term);
    }
    let mut operations = Vec::new();
    for (state, &value) in (0..).zip(values).filter(|&(_, &value)| value != 0) {
        for row in terms_by_row.values() {
            push_row(&mut operations, row, state, value);
        }
    }
    operations
}

/// Adds the operations for one state, and the terms of one row from west to east.
fn push_row(operations: &mut Vec<Operation>, row: &[Term], state: i32, value: i32) {
    let texel_of = |term: &Term| term.x.div_euclid(CELLS as i32);
    let rows_south = row[0].y;
    let read = |texels_east, factor| Operation::Read { texels_east, rows_south, state, factor };
    // A row's factors add up to 0, so its running sums may begin at any place west of its terms.
    let first_texel = texel_of(&row[0]);
    let last_texel = texel_of(&row[row.len() - 1]);
    operations.push(read(first_texel, 0));
    for texel in first_texel..=last_texel {
        let further_east = row.iter().filter(|term| texel_of(term) > texel);
        let their_factors: i32 = further_east.map(|term| term.factor).sum();
        operations.push(read(texel + 1, their_factors * value));
        for term in row.iter().filter(|term| texel_of(term) == texel) {
            let offset = term.x.rem_euclid(CELLS as i32);
            operations.push(Operation::AddTerm { offset, factor: term.factor * value });
        }
    }
}

/// The sum of the terms' positive factors. The negative ones add up to as much, so a total changes
/// by no more than this from one cell to the next.
fn positive_factors(operations: &[Operation]) -> i64 {
    let positive_factor = |operation: &Operation| match *operation {
        Operation::AddTerm { factor, .. } => i64::from(factor.max(0)),
        Operation::Read { .. } => 0,
    };
    operations.iter().map(positive_factor).sum()
}

/// The bits that a number needs, which are at least 1.
fn bits_of(number: i64) -> u32 {
    number.max(1).ilog2() + 1
}
