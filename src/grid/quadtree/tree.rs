//! A root in a store, and the operations that go through a whole tree.

use std::fmt;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::leaf::{LEAF_LEVEL, LeafLayer};
use super::store::{Id, LeafForm, Store, opposite};
use crate::grid::{BigPoint, Kept, Point};
use crate::util::count::Count;
use crate::util::memory;

/// The highest level that a file may have. Cells that move at the speed of light from the furthest
/// place that a file can name stay within the next few levels.
pub const MAX_LEVEL: u32 = Count::MAX_EXPONENT + 8;

/// Where tree coordinates are counted from.
pub const TREE_ORIGIN: Point = Point { x: 0, y: 1 };

/// A branch whose centre is at [`TREE_ORIGIN`]. Everything outside it is dead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Root {
    pub node: Id,
    pub level: u32,
}

impl Root {
    /// The root of a tree with no cells. No root has a lower level.
    pub const EMPTY: Self = Self { node: Id::EMPTY, level: LEAF_LEVEL + 1 };

    /// The cells from its centre to each of its sides.
    pub(super) fn half_side(self) -> BigInt {
        BigInt::from(1) << (self.level - 1)
    }

    /// Its top-left cell.
    pub(super) fn corner(self) -> BigPoint {
        let half_side = self.half_side();
        BigPoint::from(TREE_ORIGIN).map(|at| at - &half_side)
    }
}

/// All the cells of a plane.
pub struct Quadtree {
    pub store: Store,
    /// Always of the lowest level that has all the cells, so that equal patterns have equal trees.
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
    const LEVELS_BETWEEN_CHECKS: u32 = 32;
    /// The stack that must be left for the levels until the next check.
    const LEAST_FREE_BYTES: usize = 256 << 10;
    const NEW_STACK_BYTES: usize = 4 << 20;
    if level.is_multiple_of(LEVELS_BETWEEN_CHECKS) {
        memory::grow_stack_if_short(LEAST_FREE_BYTES, NEW_STACK_BYTES, work)
    } else {
        work()
    }
}

/// How far a quarter's corner is from its branch's corner, given the quarter's level.
pub(super) fn quarter_offset(quarter: usize, level: u32) -> BigPoint {
    BigPoint { x: BigInt::from(quarter % 2) << level, y: BigInt::from(quarter / 2) << level }
}

impl Store {
    /// Puts a root in the middle of one of the next level, with dead space around it.
    pub fn expanded(&mut self, root: Root) -> Root {
        let old_quarters = self.quarters(root.node);
        let new_quarters = std::array::from_fn(|quarter| {
            let mut parts = [Id::EMPTY; 4];
            parts[opposite(quarter)] = old_quarters[quarter];
            self.add_branch(parts)
        });
        Root { node: self.add_branch(new_quarters), level: root.level + 1 }
    }

    /// The middle of a root, as one of the level below.
    pub fn shrunk(&mut self, root: Root) -> Root {
        let middle = self.inner_quarters(self.quarters(root.node));
        Root { node: self.add_branch(middle), level: root.level - 1 }
    }

    /// The node that has the cells of two nodes of a level. They must have one layer.
    pub fn union(&mut self, nodes: [Id; 2], level: u32) -> Id {
        self.union_knowing(nodes, level, &mut FxHashMap::default())
    }

    fn union_knowing(
        &mut self,
        nodes: [Id; 2],
        level: u32,
        known: &mut FxHashMap<[Id; 2], Id>,
    ) -> Id {
        if let [only, Id::EMPTY] | [Id::EMPTY, only] = nodes {
            return only;
        }
        if let Some(&union) = known.get(&nodes) {
            return union;
        }
        let union = if level == LEAF_LEVEL {
            let [first, second] = nodes.map(|leaf| self.leaf_layer(leaf, 0));
            self.add_leaf(&[std::array::from_fn(|word| first[word] | second[word])])
        } else {
            let [first, second] = nodes.map(|branch| self.quarters(branch));
            let of_quarter =
                |at: usize| self.union_knowing([first[at], second[at]], level - 1, known);
            let quarters = with_stack(level, || std::array::from_fn(of_quarter));
            self.add_branch(quarters)
        };
        known.insert(nodes, union);
        union
    }

    /// Whether a branch of branches has no cells outside the square of half its side in its middle.
    fn has_a_dead_rim(&self, branch: Id) -> bool {
        self.quarters(branch).into_iter().enumerate().all(|(quarter, node)| {
            let mut parts = self.quarters(node).into_iter().enumerate();
            parts.all(|(part, node)| part == opposite(quarter) || node.is_empty())
        })
    }
}

impl Quadtree {
    pub fn new(layers: usize) -> Self {
        Self::with_leaf_form(layers, LeafForm::Whole)
    }

    pub fn with_leaf_form(layers: usize, form: LeafForm) -> Self {
        Self { store: Store::new(layers, form), root: Root::EMPTY }
    }

    pub fn root(&self) -> Root {
        self.root
    }

    pub fn is_empty(&self) -> bool {
        self.root.node.is_empty()
    }

    /// Replaces every cell by those of a branch of the store. Any dead rim is cut off.
    pub fn set_root(&mut self, mut root: Root) {
        while root.level > Root::EMPTY.level && self.store.has_a_dead_rim(root.node) {
            root = self.store.shrunk(root);
        }
        self.root = root;
    }

    /// Raises the root to at least a level. It stays so until [`Quadtree::set_root`] trims it again.
    pub(super) fn expand_to(&mut self, level: u32) {
        while self.root.level < level {
            self.root = self.store.expanded(self.root);
        }
    }

    /// Computes a value for each distinct node from those of its quarters, and returns the root's.
    /// Every empty node has the value `empty`.
    pub fn fold<T: Clone>(&self, empty: T, mut value_of: impl FnMut(Folded<'_, T>) -> T) -> T {
        let mut known = FxHashMap::from_iter([(Id::EMPTY, empty)]);
        self.fold_node(self.root.node, self.root.level, &mut known, &mut value_of)
    }

    fn fold_node<T: Clone>(
        &self,
        node: Id,
        level: u32,
        known: &mut FxHashMap<Id, T>,
        value_of: &mut impl FnMut(Folded<'_, T>) -> T,
    ) -> T {
        if let Some(value) = known.get(&node) {
            return value.clone();
        }
        let value = if level == LEAF_LEVEL {
            value_of(Folded::Leaf(&self.store.leaf(node)[..self.store.layers()]))
        } else {
            let fold_quarter = |quarter| self.fold_node(quarter, level - 1, known, value_of);
            let values = with_stack(level, || self.store.quarters(node).map(fold_quarter));
            value_of(Folded::Branch(level, values))
        };
        known.insert(node, value.clone());
        value
    }

    /// Replaces every cell by another tree's, which has as many layers. It keeps the larger of the two
    /// stores: copying would take time, and what its own store knows may be of use.
    pub fn replace_by(&mut self, other: Self) {
        if other.store.form() == self.store.form() && other.store.bytes() > self.store.bytes() {
            *self = other;
        } else {
            self.copy_from(&other, Kept::Layers(other.store.layers()));
        }
    }

    /// Replaces every cell by what is kept of another tree's.
    pub fn copy_from(&mut self, source: &Self, kept: Kept) {
        let mut layers = vec![LeafLayer::default(); self.store.layers()];
        let node = source.fold(Id::EMPTY, |node| match node {
            Folded::Leaf(source_layers) => {
                for (layer, words) in layers.iter_mut().enumerate() {
                    *words = std::array::from_fn(|word| {
                        kept.word(layer, source_layers.len(), |layer| source_layers[layer][word])
                    });
                }
                self.store.add_leaf(&layers)
            }
            Folded::Branch(_, quarters) => self.store.add_branch(quarters),
        });
        self.set_root(Root { node, level: source.root.level });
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
