//! The `entries` of `range.wgsl`, and its constants.

use std::collections::BTreeMap;

use crate::gpu::shader::ShaderSource;
use crate::grid::texel::CELLS;
use crate::rule::{RangeRule, Term};

/// The most entries for a row that are written out in the shader, where their numbers are constants.
const MAX_UNROLLED: usize = 32;

/// A read, a term or a bound, as `range.wgsl` describes them.
type Entry = [i32; 4];

pub struct RangePlan {
    has_values: bool,
    totals: [i64; 2],
    /// The operations for the row above a strip, and for each of its own rows.
    across: Vec<Entry>,
    corners: Vec<Entry>,
    /// The totals at which birth or survival begins or ends.
    bounds: Vec<Entry>,
}

/// The reads and the terms that add up some terms, for each state that has a value.
fn operations(terms: &[Term], values: &[i32]) -> Vec<Entry> {
    let mut rows: BTreeMap<i32, Vec<Term>> = BTreeMap::new();
    terms.iter().for_each(|&term| rows.entry(term.y).or_default().push(term));
    let mut operations = Vec::new();
    let texel_of = |term: &Term| term.x.div_euclid(CELLS as i32);
    for (state, &value) in (0..).zip(values).filter(|&(_, &value)| value != 0) {
        // A row's factors add up to 0, so its running sums may begin at any place west of its terms.
        for (&y, row) in &rows {
            let first = texel_of(&row[0]);
            operations.push([first, y, state, 0]);
            for texel in first..=texel_of(&row[row.len() - 1]) {
                let later: i32 =
                    row.iter().filter(|term| texel_of(term) > texel).map(|term| term.factor).sum();
                operations.push([texel + 1, y, state, later * value]);
                let own = row.iter().filter(|term| texel_of(term) == texel);
                operations.extend(
                    own.map(|term| [term.x.rem_euclid(CELLS as i32), 0, 0, term.factor * value]),
                );
            }
        }
    }
    operations
}

impl RangePlan {
    pub fn new(rule: &RangeRule) -> Self {
        let sum = rule.sum();
        let values = sum.values.as_deref().unwrap_or(&[0, 1]);
        let [least, most] = sum.totals;
        let bounds =
            [(&sum.birth, !0), (&sum.survival, 0)].into_iter().flat_map(|(spans, mask)| {
                let ends = spans
                    .iter()
                    .flat_map(|&[low, high]| [low, high + 1])
                    .filter(move |&end| end <= most);
                ends.map(move |end| [(end - least) as i32, mask, 0, 0])
            });
        Self {
            has_values: sum.values.is_some(),
            totals: sum.totals,
            across: operations(&sum.across, values),
            corners: operations(&sum.corners, values),
            bounds: bounds.collect(),
        }
    }

    /// The turns of the shader's loops for the row above a strip, and for each of its own.
    pub fn turns(&self) -> [usize; 2] {
        [self.across.len() + 1, self.corners.len() + self.bounds.len() + 3]
    }

    /// With one more at the end, since a binding cannot be empty.
    pub fn entries(&self) -> Vec<Entry> {
        [&self.across[..], &self.corners, &self.bounds, &[[0; 4]]].concat()
    }

    /// Adds the constants that `range.wgsl` needs.
    pub fn declare(&self, source: ShaderSource) -> ShaderSource {
        let bits_of = |number: i64| number.max(1).ilog2() + 1;
        let bits = bits_of(self.totals[1] - self.totals[0]);
        // The positive factors add up to as much as the negative ones.
        let most = |operations: &[Entry]| {
            operations
                .iter()
                .filter(|entry| entry[2] == 0)
                .map(|term| i64::from(term[3].max(0)))
                .sum::<i64>()
        };
        let term_bits = 1 + bits_of(most(&self.across).max(most(&self.corners)));
        let [across, corners, bounds] =
            [&self.across, &self.corners, &self.bounds].map(|entries| entries.len() as u32);
        let is_unrolled = corners > 0 && self.corners.len() + self.bounds.len() <= MAX_UNROLLED;
        let entries = self.entries();
        let few = &entries[if is_unrolled { self.across.len() } else { entries.len() - 1 }..];
        let few =
            Vec::from_iter(few.iter().map(|[x, y, z, w]| format!("vec4i({x}, {y}, {z}, {w})")));
        source
            .number("BITS", bits)
            .number("TERM_BITS", term_bits.min(bits))
            .number("NO_NEIGHBOURS", -self.totals[0] as u32)
            .number("ACROSS_END", across)
            .number("CORNERS_END", across + corners)
            .number("BOUNDS_END", across + corners + bounds)
            .number("FEW_OPERATIONS", if is_unrolled { corners } else { 0 })
            .number("FEW_BOUNDS", if is_unrolled { bounds } else { 0 })
            .flag("HAS_VALUES", self.has_values)
            .code(&format!("const FEW = array({});", few.join(", ")))
    }
}
