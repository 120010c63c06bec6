//! Finds a cell that differs between two trees, which have stores of their own.

use rustc_hash::FxHashSet;

use super::leaf::{LEAF_LEVEL, LEAF_SIDE};
use super::store::{Id, Store};
use super::tree::{Quadtree, quarter_offset, with_stack};
use crate::grid::{BigPoint, Point};

impl Quadtree {
    /// A cell that differs between two trees with the same layers, if any does.
    pub fn difference(&self, other: &Self) -> Option<BigPoint> {
        let root = self.root();
        let other_root = other.root();
        if root.level != other_root.level {
            let (lower, higher) =
                if root.level < other_root.level { (self, other) } else { (other, self) };
            let mut raised = lower.clone();
            raised.expand_to(higher.root().level);
            return raised.difference(higher);
        }
        let mut comparer =
            NodeComparer { first: &self.store, second: &other.store, seen: FxHashSet::default() };
        let within = comparer.difference(root.node, other_root.node, root.level)?;
        Some(root.corner().plus(within))
    }
}

/// Compares nodes of one store with nodes of another. Ids from two stores say nothing of each other.
struct NodeComparer<'a> {
    first: &'a Store,
    second: &'a Store,
    /// The pairs that have been compared. They were equal, or the search would have ended.
    seen: FxHashSet<(Id, Id)>,
}

impl NodeComparer<'_> {
    /// A cell that differs between two nodes of a level, counted from their corner.
    fn difference(&mut self, first: Id, second: Id, level: u32) -> Option<BigPoint> {
        if first.is_empty() && second.is_empty() {
            return None;
        }
        let is_new = self.seen.insert((first, second));
        if !is_new {
            return None;
        }
        if level == LEAF_LEVEL {
            return self.leaf_difference(first, second).map(BigPoint::from);
        }
        let pairs = self.first.quarters(first).into_iter().zip(self.second.quarters(second));
        pairs.enumerate().find_map(|(quarter, (first, second))| {
            let within = with_stack(level, || self.difference(first, second, level - 1))?;
            Some(within.plus(quarter_offset(quarter, level - 1)))
        })
    }

    /// The first cell that differs in the first layer in which any does.
    fn leaf_difference(&self, first: Id, second: Id) -> Option<Point> {
        let layers = self.first.leaf(first).into_iter().zip(self.second.leaf(second));
        for (first, second) in layers {
            let first_rows: [u32; LEAF_SIDE] = bytemuck::cast(first);
            let second_rows: [u32; LEAF_SIDE] = bytemuck::cast(second);
            for (y, (first, second)) in (0..).zip(first_rows.into_iter().zip(second_rows)) {
                if first != second {
                    return Some(Point { x: (first ^ second).trailing_zeros().into(), y });
                }
            }
        }
        None
    }
}
