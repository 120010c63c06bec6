//! Separates a pattern that repeats into the most parts that each repeat alone.
//!
//! Each of its [islands](super::islands) stands alone, unless it would then give birth in a gap
//! that other islands keep dead. Such an island is joined to one of those helpers. So a pulsar is
//! one object, and two blocks side by side are two.
//!
//! Where there is a choice of helpers, the choices are searched in the pattern's canonical phase
//! and orientation. The objects therefore do not depend on how the pattern lies.

use super::cycle::Cycle;
use super::disjoint_sets::DisjointSets;
use super::islands::{Islands, StrayBirth};
use super::sparse_pattern::SparsePattern;

/// The work of one search of the choices, in looks at an island or a gap. Past this, the best parts
/// so far are taken.
const SEARCH_WORK: usize = 1 << 22;

/// The objects in a cycle's first phase.
pub fn separate(cycle: &Cycle) -> Vec<SparsePattern> {
    let islands = Islands::of(cycle);
    let mut groups = DisjointSets::new(islands.count);
    let has_a_choice = islands.join_without_choice(&mut groups).is_some();
    if !has_a_choice {
        return islands.parts(cycle.first(), groups);
    }
    // Islands that take no part in a choice would still change the canonical orientation, and so
    // could sway it. They are taken apart first, and each part is then separated by itself.
    islands.join_across_gaps(&mut groups);
    let parts =
        if groups.count() == 1 { best_parts(cycle) } else { islands.parts(cycle.first(), groups) };
    if parts.len() == 1 {
        return parts;
    }
    let cycles = parts.into_iter().map(|part| {
        Cycle::starting_with(part, cycle.period).expect("a part repeats as the whole does")
    });
    cycles.flat_map(|part| separate(&part)).collect()
}

/// The most parts that any choices give, in a cycle's first phase.
fn best_parts(cycle: &Cycle) -> Vec<SparsePattern> {
    let canonical = cycle.canonical();
    let turned = cycle.later(canonical.phase).turned(canonical.way);
    let islands = Islands::of(&turned);
    let mut search = HelperSearch {
        islands: &islands,
        best: DisjointSets::joined(islands.count),
        tries_left: SEARCH_WORK / (islands.count + islands.gap_count()),
    };
    search.go_on_from(DisjointSets::new(islands.count));

    let way_back = cycle.first().rule.inverse_way(canonical.way);
    let in_first_phase = |part: SparsePattern| {
        let a_period_on = part.after(cycle.period - canonical.phase);
        a_period_on.turned(way_back).shifted(cycle.travel.negated())
    };
    islands.parts(turned.first(), search.best).into_iter().map(in_first_phase).collect()
}

/// A depth-first search of the choices of helpers, for the one that leaves the most groups.
struct HelperSearch<'a> {
    islands: &'a Islands,
    /// The most groups so far that all stand alone.
    best: DisjointSets,
    tries_left: usize,
}

impl HelperSearch<'_> {
    fn go_on_from(&mut self, mut groups: DisjointSets) {
        let stray_birth = self.islands.join_without_choice(&mut groups);
        // Further joins can only make the groups fewer.
        if groups.count() <= self.best.count() {
            return;
        }
        let Some(StrayBirth { group, helpers }) = stray_birth else {
            self.best = groups;
            return;
        };
        for helper in helpers {
            if self.tries_left == 0 {
                return;
            }
            self.tries_left -= 1;
            let mut joined = groups.clone();
            joined.join(group, helper);
            self.go_on_from(joined);
        }
    }
}
