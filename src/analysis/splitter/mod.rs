//! Splits any pattern into objects and leftover cells. Every census is taken with this.
//!
//! The splitter works on *groups* of cells. It steps a group alone, and if the group repeats, it
//! [separates](super::separate) it into objects.
//!
//! 1. Cells that are within reach of each other make the first groups.
//! 2. Two groups that each repeat may still act on one another in some phase. So groups whose
//!    objects can come within reach are merged, and stepped as one.
//! 3. A group that does not repeat may be one part of a larger object, such as a quarter of a
//!    pulsar. So it is tried together with the groups near it, at greater and greater distances.
//!
//! Ash has few different shapes, so the [`ShapeMemo`] has stepped nearly every group before.

mod effort;
mod groups;
mod memo;

pub use effort::SplitEffort;
use groups::{CellGroups, Link, is_small_enough};
use memo::ShapeMemo;

use super::clusters::Clusters;
use super::object::{Object, REACH};
use super::sparse_pattern::SparsePattern;
use crate::rule::Rule;

/// A greater effort is spent only on a pattern that has no more leftover groups than this. One with
/// more is probably still changing, and each of its leftovers would be stepped for long in vain.
const MAX_RETRIED_LEFTOVERS: usize = 24;

/// What a pattern is made of.
pub struct Split {
    pub objects: Vec<Object>,
    /// The groups of cells that do not repeat, without those that may have been
    /// [cut](SplitEffort::uncut).
    pub leftovers: Vec<SparsePattern>,
    /// Whether objects of one velocity are known to leave each other alone. They are not if some
    /// that lie close together were too large to be stepped as one.
    pub are_independent: bool,
}

impl Split {
    /// The objects, if the pattern has no other cells and those of one velocity leave each other
    /// alone.
    pub fn into_only_objects(self) -> Option<Vec<Object>> {
        (self.leftovers.is_empty() && self.are_independent).then_some(self.objects)
    }
}

/// Splits patterns of one rule. It remembers the shapes that it has met, and so gets faster as it
/// goes.
pub struct Splitter {
    memo: ShapeMemo,
}

impl Splitter {
    /// The rule must have a census.
    pub fn new(rule: Rule) -> Self {
        Self { memo: ShapeMemo::new(rule) }
    }

    pub fn split(&mut self, pattern: &SparsePattern, effort: SplitEffort) -> Split {
        self.memo.clear_if_full();
        let groups = CellGroups::new(Clusters::of(pattern.sorted_cells(), REACH), |cells| {
            self.memo.objects_in(pattern, cells, effort.passes)
        });
        Splitting { memo: &mut self.memo, pattern, effort, groups }.finish()
    }

    /// Splits with a `quick` effort, and again with a `thorough` one if a few groups are left over.
    pub fn split_sparingly(
        &mut self,
        pattern: &SparsePattern,
        quick: SplitEffort,
        thorough: SplitEffort,
    ) -> Split {
        let split = self.split(pattern, quick);
        let is_worth_retrying = (1..=MAX_RETRIED_LEFTOVERS).contains(&split.leftovers.len());
        if is_worth_retrying { self.split(pattern, thorough) } else { split }
    }

    /// A pattern's objects, if it has no other cells. It looks for periods of up to `longest`.
    pub fn only_objects(&mut self, pattern: &SparsePattern, longest: u64) -> Option<Vec<Object>> {
        let short_periods = SplitEffort::for_periods_to(SplitEffort::LEAST_PASSES);
        let long_periods = SplitEffort::for_periods_to(longest);
        self.split_sparingly(pattern, short_periods, long_periods).into_only_objects()
    }
}

/// The split of one pattern, while its groups are being merged.
struct Splitting<'a> {
    memo: &'a mut ShapeMemo,
    pattern: &'a SparsePattern,
    effort: SplitEffort,
    groups: CellGroups,
}

/// What becomes of linked groups that do not repeat together.
#[derive(Clone, Copy, PartialEq, Eq)]
enum IfNoRepeat {
    /// They destroy one another, so they become one leftover group.
    Merge,
    /// They were tried together only on the chance of an object.
    KeepApart,
}

impl Splitting<'_> {
    fn finish(mut self) -> Split {
        let mut are_independent = self.merge_close_objects();
        for &distance in self.effort.distances {
            if self.groups.leftovers(self.effort.uncut).next().is_none() {
                break;
            }
            let links = self.groups.links_around_leftovers(distance, self.effort.uncut);
            let has_new_objects = self.merge_linked(&links, IfNoRepeat::KeepApart);
            if has_new_objects {
                are_independent = self.merge_close_objects();
            }
        }
        let leftovers = self.groups.leftovers(self.effort.uncut);
        Split {
            objects: self.groups.objects(),
            leftovers: leftovers
                .map(|(_, cells)| self.pattern.with_sorted(cells.to_vec()))
                .collect(),
            are_independent,
        }
    }

    /// Merges the groups whose objects may act on one another, until no more can be merged. Returns
    /// whether that left none, which it does unless some are too large together.
    fn merge_close_objects(&mut self) -> bool {
        loop {
            let links = self.groups.links_between_close_objects();
            if !self.merge_linked(&links, IfNoRepeat::Merge) {
                return links.is_empty();
            }
        }
    }

    /// Steps each set of linked groups as one, and merges it if it repeats. Returns whether any was
    /// merged.
    fn merge_linked(&mut self, links: &[Link], if_no_repeat: IfNoRepeat) -> bool {
        if links.is_empty() {
            return false;
        }
        let mut has_merged = false;
        for set in self.groups.linked_sets(links) {
            let cells = self.groups.cells_of_all(&set);
            let objects = self.memo.objects_in(self.pattern, &cells, self.effort.passes);
            if objects.is_some() || (if_no_repeat == IfNoRepeat::Merge && is_small_enough(&cells)) {
                self.groups.merge(&set, cells, objects);
                has_merged = true;
            }
        }
        self.groups.remove_merged();
        has_merged
    }
}
