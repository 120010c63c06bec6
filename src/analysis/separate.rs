//! Splits a pattern that repeats into the sets of cells that act on one another.
//!
//! It is stepped for a period, and two cells are joined whenever they touch, make a birth together,
//! or one prevents a birth of the other's. So a pulsar is one object, and two blocks side by side are
//! two.

use super::blocks::{Block, each_block};
use super::disjoint_sets::DisjointSets;
use super::{Cycle, SparsePattern};
use crate::rule::{Rule, compass};

/// The objects in a cycle's first phase.
pub fn separate(cycle: &Cycle) -> Vec<SparsePattern> {
    let first = cycle.first();
    let mut sets = DisjointSets::new(first.population());
    // Whether a birth is prevented depends on the sets so far, so a join calls for another period.
    while join_for_a_period(cycle, &mut sets) && !sets.is_one() {}
    sets.sets(first.entries()).into_iter().map(|cells| first.with(cells)).collect()
}

/// Says whether it has joined any sets.
fn join_for_a_period(cycle: &Cycle, sets: &mut DisjointSets) -> bool {
    let (mut phase, mut has_joined) = (cycle.first().clone(), false);
    // For each cell of the phase, a cell of the first phase that is in its set.
    let mut labels = Vec::from_iter(0..phase.population());
    for next in cycle.first().generations().skip(1).take(cycle.period as usize) {
        let (mut next_points, mut next_labels) = (next.points().peekable(), Vec::new());
        each_block(&phase, |block| {
            let lives = next_points.next_if_eq(&block.at).is_some();
            if !lives && block.occupied.is_power_of_two() {
                return;
            }
            let (members, count) = members(&block, &phase.rule, &labels, sets);
            let members = &members[..count];
            let alone =
                |set| members.iter().filter(|member| member.0 == set).map(|member| member.1).sum();
            if lives
                || block.occupied & compass::CENTRE != 0
                || members.iter().any(|member| phase.differs_from_background_after(alone(member.0)))
            {
                members.iter().for_each(|member| has_joined |= sets.join(members[0].0, member.0));
            }
            next_labels.extend(lives.then(|| members[0].0));
        });
        drop(next_points);
        (phase, labels) = (next, next_labels);
    }
    labels.into_iter().enumerate().for_each(|(cell, label)| has_joined |= sets.join(cell, label));
    has_joined
}

/// The set and the bit of each cell that has a say in what becomes of a block's centre, and their number.
fn members(
    block: &Block,
    rule: &Rule,
    labels: &[usize],
    sets: &mut DisjointSets,
) -> ([(usize, usize); 9], usize) {
    let (mut members, mut count) = ([(0, 0); 9], 0);
    for (row, &first) in block.firsts.iter().enumerate() {
        let bits = (0..3).map(|column| compass::NW >> (3 * row + column));
        for (&label, bit) in
            labels[first..].iter().zip(bits.filter(|bit| block.occupied & bit != 0))
        {
            members[count] = (sets.root(label), bit);
            count += usize::from(bit == compass::CENTRE || rule.neighbours(bit & block.alive) == 1);
        }
    }
    (members, count)
}
