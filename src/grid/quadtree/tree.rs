//! A root in a store, and the operations on whole trees.

use std::fmt;

use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::store::{Id, LEAF_LEVEL, LeafLayer, MAX_LAYERS, Store};
use crate::grid::{BigPoint, Kept, Point};
use crate::util::count::Count;
use crate::util::memory;

/// The highest level that a file may have. Cells that move at the speed of light from the furthest
/// place that a file can name stay within the next few levels.
pub const MAX_LEVEL: u32 = Count::MAX_EXPONENT + 8;

/// Where tree coordinates are counted from.
pub const TREE_ORIGIN: Point = Point { x: 0, y: 1 };

/// A node whose middle is the origin. All else is dead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Root {
    pub node: Id,
    pub level: u32,
}

impl Root {
    pub const EMPTY: Self = Self { node: Id::EMPTY, level: LEAF_LEVEL + 1 };
}

/// All the cells of a plane.
pub struct Quadtree {
    pub store: Store,
    /// Always of the lowest level that has all the cells, so that equal layers have equal trees.
    root: Root,
}

/// A node that is not empty, as [`Quadtree::fold`] shows it.
pub enum Folded<'a, T> {
    Leaf(&'a [LeafLayer]),
    /// Its level, and the values of its quarters.
    Branch(u32, [T; 4]),
}

/// Runs one level of a recursion over a tree, and grows the stack if it is nearly used up. A tree
/// may be thousands of levels deep.
#[inline(always)]
pub fn with_stack<T>(level: u32, work: impl FnOnce() -> T) -> T {
    if level.is_multiple_of(32) {
        memory::grow_stack_if_short(256 << 10, 4 << 20, work)
    } else {
        work()
    }
}

impl Store {
    /// A leaf's layers, followed by dead ones.
    pub fn leaf(&self, leaf: Id) -> [LeafLayer; MAX_LAYERS] {
        let mut layers = [LeafLayer::default(); MAX_LAYERS];
        (0..self.layers()).for_each(|plane| layers[plane] = self.leaf_layer(leaf, plane));
        layers
    }

    /// The same cells in a root of the next level.
    pub fn expanded(&mut self, root: Root) -> Root {
        let quarters = self.quarters(root.node);
        let quarters = std::array::from_fn(|quarter| {
            let mut around = [Id::EMPTY; 4];
            around[3 - quarter] = quarters[quarter];
            self.add_branch(around)
        });
        Root { node: self.add_branch(quarters), level: root.level + 1 }
    }
}

impl Quadtree {
    pub fn new(layers: usize) -> Self {
        Self { store: Store::new(layers), root: Root::EMPTY }
    }

    pub fn root(&self) -> Root {
        self.root
    }

    pub fn is_empty(&self) -> bool {
        self.root.node.is_empty()
    }

    /// Replaces every cell by those of a branch of the store.
    pub fn set_root(&mut self, mut root: Root) {
        while root.level > Root::EMPTY.level {
            let quarters = self.store.quarters(root.node).map(|node| self.store.quarters(node));
            let is_rim_dead = |quarter: usize| {
                (0..4).all(|part| part == 3 - quarter || quarters[quarter][part].is_empty())
            };
            if !(0..4).all(is_rim_dead) {
                break;
            }
            let middle = std::array::from_fn(|quarter| quarters[quarter][3 - quarter]);
            root = Root { node: self.store.add_branch(middle), level: root.level - 1 };
        }
        self.root = root;
    }

    /// Raises the root to at least a level, until [`Quadtree::set_root`].
    pub(super) fn expand_to(&mut self, level: u32) {
        while self.root.level < level {
            self.root = self.store.expanded(self.root);
        }
    }

    /// Computes a value for each distinct node from those of its quarters, and returns the root's.
    pub fn fold<T: Clone>(&self, empty: T, mut value_of: impl FnMut(Folded<'_, T>) -> T) -> T {
        let mut known = FxHashMap::from_iter([(Id::EMPTY, empty)]);
        self.fold_node(self.root, &mut known, &mut value_of)
    }

    fn fold_node<T: Clone>(
        &self,
        Root { node, level }: Root,
        known: &mut FxHashMap<Id, T>,
        value_of: &mut impl FnMut(Folded<'_, T>) -> T,
    ) -> T {
        if let Some(value) = known.get(&node) {
            return value.clone();
        }
        let value = if level == LEAF_LEVEL {
            value_of(Folded::Leaf(&self.store.leaf(node)[..self.store.layers()]))
        } else {
            let quarter = |node| self.fold_node(Root { node, level: level - 1 }, known, value_of);
            let values = with_stack(level, || self.store.quarters(node).map(quarter));
            value_of(Folded::Branch(level, values))
        };
        known.insert(node, value.clone());
        value
    }

    /// Replaces every cell by what is kept of another tree's.
    pub fn copy_from(&mut self, other: &Self, kept: Kept) {
        let mut layers = vec![LeafLayer::default(); self.store.layers()];
        let node = other.fold(Id::EMPTY, |node| match node {
            Folded::Leaf(others) => {
                for (plane, words) in layers.iter_mut().enumerate() {
                    *words = std::array::from_fn(|word| {
                        kept.word(plane, others.len(), |plane| others[plane][word])
                    });
                }
                self.store.add_leaf(&layers)
            }
            Folded::Branch(_, quarters) => self.store.add_branch(quarters),
        });
        self.set_root(Root { node, level: other.root.level });
    }

    /// A cell that differs between two trees with the same layers, if any does.
    pub fn difference(&self, other: &Self) -> Option<BigPoint> {
        if self.root.level != other.root.level {
            let (low, high) =
                if self.root.level < other.root.level { (self, other) } else { (other, self) };
            let mut raised = low.clone();
            raised.expand_to(high.root.level);
            return raised.difference(high);
        }
        let nodes = [self.root.node, other.root.node];
        let within =
            self.node_difference(other, nodes, self.root.level, &mut FxHashSet::default())?;
        let half = BigInt::from(1) << (self.root.level - 1);
        Some(within.map(|at| at - &half).plus(TREE_ORIGIN))
    }

    /// A differing cell's place from the nodes' corner. Pairs that are in `seen` have none.
    fn node_difference(
        &self,
        other: &Self,
        nodes: [Id; 2],
        level: u32,
        seen: &mut FxHashSet<[Id; 2]>,
    ) -> Option<BigPoint> {
        if nodes == [Id::EMPTY; 2] || !seen.insert(nodes) {
            return None;
        }
        if level == LEAF_LEVEL {
            let (own, others) = (self.store.leaf(nodes[0]), other.store.leaf(nodes[1]));
            let words = own.as_flattened().iter().zip(others.as_flattened()).map(|(a, b)| a ^ b);
            let (word, differing) = (0..).zip(words).find(|&(_, differing)| differing != 0)?;
            let bit = (64 * word + i64::from(differing.trailing_zeros())) % (1 << (2 * LEAF_LEVEL));
            return Some(Point { x: bit % (1 << LEAF_LEVEL), y: bit >> LEAF_LEVEL }.into());
        }
        let (own, others) = (self.store.quarters(nodes[0]), other.store.quarters(nodes[1]));
        (0..4).find_map(|quarter| {
            let pair = [own[quarter], others[quarter]];
            let within = with_stack(level, || self.node_difference(other, pair, level - 1, seen))?;
            Some(
                within
                    .plus([quarter % 2, quarter / 2].map(|half| BigInt::from(half) << (level - 1))),
            )
        })
    }
}

/// The copy has only the nodes that the root needs.
impl Clone for Quadtree {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.store.layers());
        copy.copy_from(self, Kept::Layers(self.store.layers()));
        copy
    }
}

impl fmt::Debug for Quadtree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root.fmt(f)
    }
}
