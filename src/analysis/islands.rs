//! The islands of a pattern that repeats, and which of them depend on one another.
//!
//! Cells that ever touch, or make a birth together, are one *island*. A *gap* is a dead cell
//! between islands that stays dead, but would be born if some of those islands were taken away. A
//! *group* is a set of islands that is meant to stand alone. It can if it would give birth in no
//! gap.

use std::collections::BTreeSet;

use super::configurations::{LocalConfiguration, for_each_configuration};
use super::cycle::Cycle;
use super::disjoint_sets::DisjointSets;
use super::sparse_pattern::SparsePattern;
use crate::rule::{Rule, compass};

/// A group that would give birth in a gap if it were alone.
pub struct StrayBirth {
    pub group: usize,
    /// The other groups beside that gap. It must be joined to at least one of them.
    pub helpers: Vec<usize>,
}

/// The islands of a cycle, numbered from 0. The methods take their groups as a [`DisjointSets`] of
/// those numbers.
pub struct Islands {
    rule: Rule,
    pub count: usize,
    /// The island of each cell of the first phase.
    island_of_cell: Vec<usize>,
    /// Their neighbours' sets are islands.
    gaps: Vec<Gap>,
}

/// A dead cell that stays dead, in some phase.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Gap {
    /// Its live neighbours, with one entry for each set that has any.
    neighbours: Vec<NeighboursInSet>,
    /// The configuration of that phase's background.
    background: usize,
}

/// Those cells of a configuration that belong to one set: of cells, of an island, or of a group.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct NeighboursInSet {
    set: usize,
    /// Their [`compass`] bits.
    cells: usize,
}

impl Islands {
    pub fn of(cycle: &Cycle) -> Self {
        let rule = cycle.first().rule;
        let (touching_cells, gaps_between_cells) = trace_a_period(cycle);
        let count = touching_cells.count();
        let island_of_cell = touching_cells.into_set_indices();

        let mut lone_islands = DisjointSets::new(count);
        let mut gaps = BTreeSet::new();
        for gap in gaps_between_cells {
            let by_island = |cells: &NeighboursInSet| NeighboursInSet {
                set: island_of_cell[cells.set],
                ..*cells
            };
            let neighbours = Vec::from_iter(gap.neighbours.iter().map(by_island));
            let neighbours = merged_by_set(&neighbours, &mut lone_islands);
            if gap.is_born_of_some(&neighbours, &rule) {
                gaps.insert(Gap { neighbours, ..gap });
            }
        }
        Self { rule, count, island_of_cell, gaps: Vec::from_iter(gaps) }
    }

    pub fn gap_count(&self) -> usize {
        self.gaps.len()
    }

    /// Makes every join that leaves no choice: of a group with a stray birth, to its only helper.
    /// Returns a stray birth that is left, which has several helpers, or `None` if every group
    /// stands alone.
    pub fn join_without_choice(&self, groups: &mut DisjointSets) -> Option<StrayBirth> {
        loop {
            let mut first_left = None;
            let mut has_joined = false;
            for gap in &self.gaps {
                let Some(birth) = self.stray_birth_in(gap, groups) else { continue };
                if let [only_helper] = birth.helpers[..] {
                    has_joined |= groups.join(birth.group, only_helper);
                } else {
                    first_left.get_or_insert(birth);
                }
            }
            if !has_joined {
                return first_left;
            }
        }
    }

    fn stray_birth_in(&self, gap: &Gap, groups: &mut DisjointSets) -> Option<StrayBirth> {
        let by_group = merged_by_set(&gap.neighbours, groups);
        let group = by_group.iter().find(|own| gap.is_born_of(own.cells, &self.rule))?.set;
        let helpers = by_group.iter().map(|other| other.set).filter(|&other| other != group);
        Some(StrayBirth { group, helpers: helpers.collect() })
    }

    /// Joins all the groups that some choice might make one another's helpers.
    pub fn join_across_gaps(&self, groups: &mut DisjointSets) {
        let mut groups_before = groups.clone();
        for gap in &self.gaps {
            let by_group = merged_by_set(&gap.neighbours, &mut groups_before);
            if gap.is_born_of_some(&by_group, &self.rule) {
                join_all(&by_group, groups);
            }
        }
    }

    /// The cells of each group, given the cycle's first phase.
    pub fn parts(&self, first: &SparsePattern, groups: DisjointSets) -> Vec<SparsePattern> {
        let mut parts = vec![Vec::new(); groups.count()];
        let group_of_island = groups.into_set_indices();
        for (&cell, &island) in first.sorted_cells().iter().zip(&self.island_of_cell) {
            parts[group_of_island[island]].push(cell);
        }
        parts.into_iter().map(|cells| first.with_sorted(cells)).collect()
    }
}

impl Gap {
    /// Whether it would be born with just these neighbours, which are [`compass`] bits.
    fn is_born_of(&self, cells: usize, rule: &Rule) -> bool {
        rule.lives(cells ^ self.background) != rule.lives(self.background)
    }

    /// Whether it would be born with the neighbours of some choice of these sets, and none of the
    /// others'.
    fn is_born_of_some(&self, sets: &[NeighboursInSet], rule: &Rule) -> bool {
        // Each bit of a choice says whether one set is taken.
        (1..1 << sets.len()).any(|choice| {
            let taken = sets.iter().enumerate().filter(|(index, _)| choice >> index & 1 == 1);
            self.is_born_of(taken.map(|(_, set)| set.cells).sum(), rule)
        })
    }
}

/// Merges the neighbours that are in one of `sets` into one entry. The entries are in the order of
/// the sets' roots.
fn merged_by_set(neighbours: &[NeighboursInSet], sets: &mut DisjointSets) -> Vec<NeighboursInSet> {
    let by_root = neighbours.iter().map(|own| NeighboursInSet { set: sets.root(own.set), ..*own });
    let mut merged = Vec::from_iter(by_root);
    merged.sort_unstable();
    merged.dedup_by(|next, kept| {
        let is_same_set = next.set == kept.set;
        if is_same_set {
            kept.cells |= next.cells;
        }
        is_same_set
    });
    merged
}

fn join_all(neighbours: &[NeighboursInSet], sets: &mut DisjointSets) {
    for other in neighbours {
        sets.join(neighbours[0].set, other.set);
    }
}

/// Steps a cycle for a period. Returns the islands, as sets of the first phase's cells, and the
/// dead cells that may be gaps between them.
///
/// Each cell of each phase has a *label*: the index of a cell of the first phase that is on its
/// island. A cell joins its neighbours' labels into one set, and passes one of them on to the next
/// phase.
fn trace_a_period(cycle: &Cycle) -> (DisjointSets, BTreeSet<Gap>) {
    let mut phase = cycle.first().clone();
    let mut islands = DisjointSets::new(phase.population());
    let mut gaps = BTreeSet::new();
    let mut labels = Vec::from_iter(0..phase.population());
    let mut deciding = Vec::new();
    for next in cycle.first().generations().skip(1).take(cycle.period as usize) {
        let mut next_points = next.points().peekable();
        let mut next_labels = Vec::new();
        for_each_configuration(&phase, |configuration| {
            let is_occupied_next = next_points.next_if_eq(&configuration.at).is_some();
            // One cell alone has nothing to be joined to, and no gap.
            if !is_occupied_next && configuration.occupied.is_power_of_two() {
                return;
            }
            list_deciding_cells(&configuration, &phase.rule, &labels, &mut deciding);
            if is_occupied_next || configuration.occupied & compass::CENTRE != 0 {
                join_all(&deciding, &mut islands);
            } else if deciding
                .iter()
                .any(|cell| islands.root(cell.set) != islands.root(deciding[0].set))
            {
                let neighbours = merged_by_set(&deciding, &mut islands);
                gaps.insert(Gap { neighbours, background: phase.background() });
            }
            if is_occupied_next {
                next_labels.push(deciding[0].set);
            }
        });
        drop(next_points);
        phase = next;
        labels = next_labels;
    }
    // After a period, each cell stands for the cell of the first phase that has its index.
    for (cell, label) in labels.into_iter().enumerate() {
        islands.join(cell, label);
    }
    (islands, gaps)
}

/// Lists the occupied cells that decide what becomes of a configuration's middle: that cell itself,
/// and its live neighbours. Each has its label as its set.
fn list_deciding_cells(
    configuration: &LocalConfiguration,
    rule: &Rule,
    labels: &[usize],
    deciding: &mut Vec<NeighboursInSet>,
) {
    deciding.clear();
    for (row, &first_index) in configuration.first_indices.iter().enumerate() {
        let bits = (0..3).map(|column| compass::NW >> (3 * row + column));
        let occupied = bits.filter(|bit| configuration.occupied & bit != 0);
        for (&label, bit) in labels[first_index..].iter().zip(occupied) {
            if bit == compass::CENTRE || rule.neighbours(bit & configuration.alive) == 1 {
                deciding.push(NeighboursInSet { set: label, cells: bit });
            }
        }
    }
}
