//! Splits a pattern that repeats into the most parts that each repeat alone.
//!
//! Cells that ever touch, or make a birth together, are one *island*. An island stands alone unless it
//! would give birth in a *gap*: a dead cell that others beside it keep dead. It is then joined to one
//! of those. So a pulsar is one object, and two blocks side by side are two.
//!
//! Where a gap leaves a choice, the choices are searched in the pattern's canonical phase and
//! orientation. The objects therefore do not depend on how the pattern lies.

use std::collections::BTreeSet;

use super::blocks::{Block, each_block};
use super::disjoint_sets::DisjointSets;
use super::{Cycle, SparsePattern};
use crate::rule::{Rule, compass};

/// The work of one search of the choices, in looks at an island or a gap. Past this, the best parts
/// so far are taken.
const SEARCH_WORK: usize = 1 << 22;

/// The objects in a cycle's first phase.
pub fn separate(cycle: &Cycle) -> Vec<SparsePattern> {
    let islands = Islands::of(cycle);
    let mut groups = DisjointSets::new(islands.count);
    if islands.join_without_choice(&mut groups).is_none() {
        return islands.parts(cycle.first(), groups);
    }
    // What has no say in a choice must not sway it, so that is taken away first.
    islands.join_across_gaps(&mut groups);
    let parts = match groups.count() {
        1 => best_parts(cycle),
        _ => islands.parts(cycle.first(), groups),
    };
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
    let mut search = Search {
        islands: &islands,
        best: DisjointSets::joined(islands.count),
        tries_left: SEARCH_WORK / (islands.count + islands.gaps.len()),
    };
    search.go_on_from(DisjointSets::new(islands.count));

    let way_back = cycle.first().rule.inverse_way(canonical.way);
    let in_first_phase = |part: SparsePattern| {
        let a_period_on = part.after(cycle.period - canonical.phase);
        a_period_on.turned(way_back).shifted(cycle.travel.negated())
    };
    islands.parts(turned.first(), search.best).into_iter().map(in_first_phase).collect()
}

struct Search<'a> {
    islands: &'a Islands,
    /// The most groups so far that all stand alone.
    best: DisjointSets,
    tries_left: usize,
}

impl Search<'_> {
    fn go_on_from(&mut self, mut groups: DisjointSets) {
        let need = self.islands.join_without_choice(&mut groups);
        if groups.count() <= self.best.count() {
            return;
        }
        let Some(Need { group, helpers }) = need else {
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

/// Those cells of a block that are in one set.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Share {
    set: usize,
    /// Their [`compass`] bits.
    cells: usize,
}

/// One share for each set that has any of these, in the order of the sets.
fn merged(shares: &[Share], sets: &mut DisjointSets) -> Vec<Share> {
    let by_root = shares.iter().map(|share| Share { set: sets.root(share.set), ..*share });
    let mut merged = Vec::from_iter(by_root);
    merged.sort_unstable();
    merged.dedup_by(|next, first| {
        if next.set == first.set {
            first.cells |= next.cells;
        }
        next.set == first.set
    });
    merged
}

/// A dead cell that stays dead, in some phase.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Gap {
    neighbours: Vec<Share>,
    /// The block of that phase's background.
    background: usize,
}

impl Gap {
    /// Whether it would be born with just these of its neighbours.
    fn is_born_of(&self, cells: usize, rule: &Rule) -> bool {
        rule.lives(cells ^ self.background) != rule.lives(self.background)
    }

    /// Whether it would be born with some of these shares, and not the rest.
    fn may_be_born(&self, shares: &[Share], rule: &Rule) -> bool {
        (1..1 << shares.len()).any(|chosen| {
            let taken = shares.iter().enumerate().filter(|(index, _)| chosen >> index & 1 == 1);
            self.is_born_of(taken.map(|(_, share)| share.cells).sum(), rule)
        })
    }
}

/// A group of islands that would give birth in a gap, and the other groups beside that gap.
struct Need {
    group: usize,
    helpers: Vec<usize>,
}

struct Islands {
    rule: Rule,
    count: usize,
    /// The island of each cell of the first phase.
    of_cells: Vec<usize>,
    /// Those that have a birth to prevent. Their sets are islands.
    gaps: Vec<Gap>,
}

impl Islands {
    fn of(cycle: &Cycle) -> Self {
        let rule = cycle.first().rule;
        let (touching, gaps) = trace_a_period(cycle);
        let count = touching.count();
        let of_cells = touching.into_numbers();
        let mut apart = DisjointSets::new(count);
        let between_islands = |gap: Gap| {
            let shares = gap.neighbours.iter();
            let shares = shares.map(|share| Share { set: of_cells[share.set], ..*share });
            let neighbours = merged(&Vec::from_iter(shares), &mut apart);
            gap.may_be_born(&neighbours, &rule).then_some(Gap { neighbours, ..gap })
        };
        let gaps = BTreeSet::from_iter(gaps.into_iter().filter_map(between_islands));
        Self { rule, count, of_cells, gaps: Vec::from_iter(gaps) }
    }

    fn need_at(&self, gap: &Gap, groups: &mut DisjointSets) -> Option<Need> {
        let shares = merged(&gap.neighbours, groups);
        let group = shares.iter().find(|share| gap.is_born_of(share.cells, &self.rule))?.set;
        let helpers = shares.iter().map(|share| share.set).filter(|&set| set != group);
        Some(Need { group, helpers: helpers.collect() })
    }

    /// Joins each group that has a need with only one helper. Returns a need that is left.
    fn join_without_choice(&self, groups: &mut DisjointSets) -> Option<Need> {
        loop {
            let mut left = None;
            let mut has_joined = false;
            for gap in &self.gaps {
                match self.need_at(gap, groups) {
                    Some(need) if need.helpers.len() == 1 => {
                        has_joined |= groups.join(need.group, need.helpers[0]);
                    }
                    need => left = left.or(need),
                }
            }
            if !has_joined {
                return left;
            }
        }
    }

    /// Joins all the groups that might help one another.
    fn join_across_gaps(&self, groups: &mut DisjointSets) {
        let mut before = groups.clone();
        for gap in &self.gaps {
            let shares = merged(&gap.neighbours, &mut before);
            if gap.may_be_born(&shares, &self.rule) {
                shares.iter().for_each(|share| _ = groups.join(shares[0].set, share.set));
            }
        }
    }

    /// The cells of each group.
    fn parts(&self, first: &SparsePattern, groups: DisjointSets) -> Vec<SparsePattern> {
        let mut parts = vec![Vec::new(); groups.count()];
        let group_of_island = groups.into_numbers();
        for (&cell, &island) in first.entries().iter().zip(&self.of_cells) {
            parts[group_of_island[island]].push(cell);
        }
        parts.into_iter().map(|cells| first.with(cells)).collect()
    }
}

/// Steps a cycle for a period. Returns the islands, as sets of the first phase's cells, and the gaps
/// that may lie between them.
fn trace_a_period(cycle: &Cycle) -> (DisjointSets, BTreeSet<Gap>) {
    let mut phase = cycle.first().clone();
    let mut sets = DisjointSets::new(phase.population());
    let mut gaps = BTreeSet::new();
    // For each cell of the phase, a cell of the first phase that is in its set.
    let mut labels = Vec::from_iter(0..phase.population());
    let mut shares = Vec::new();
    for next in cycle.first().generations().skip(1).take(cycle.period as usize) {
        let mut next_points = next.points().peekable();
        let mut next_labels = Vec::new();
        each_block(&phase, |block| {
            let is_occupied_next = next_points.next_if_eq(&block.at).is_some();
            if !is_occupied_next && block.occupied.is_power_of_two() {
                return;
            }
            list_members(&block, &phase.rule, &labels, &mut shares);
            if is_occupied_next || block.occupied & compass::CENTRE != 0 {
                shares.iter().for_each(|share| _ = sets.join(shares[0].set, share.set));
            } else if shares.iter().any(|share| sets.root(share.set) != sets.root(shares[0].set)) {
                let neighbours = merged(&shares, &mut sets);
                gaps.insert(Gap { neighbours, background: phase.background() });
            }
            next_labels.extend(is_occupied_next.then(|| shares[0].set));
        });
        drop(next_points);
        phase = next;
        labels = next_labels;
    }
    labels.into_iter().enumerate().for_each(|(cell, label)| _ = sets.join(cell, label));
    (sets, gaps)
}

/// Lists each cell that has a say in what becomes of a block's centre, with its label as its set.
fn list_members(block: &Block, rule: &Rule, labels: &[usize], members: &mut Vec<Share>) {
    members.clear();
    for (row, &first) in block.firsts.iter().enumerate() {
        let bits = (0..3).map(|column| compass::NW >> (3 * row + column));
        let occupied = bits.filter(|bit| block.occupied & bit != 0);
        for (&label, bit) in labels[first..].iter().zip(occupied) {
            if bit == compass::CENTRE || rule.neighbours(bit & block.alive) == 1 {
                members.push(Share { set: label, cells: bit });
            }
        }
    }
}
