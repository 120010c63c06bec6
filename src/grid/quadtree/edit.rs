//! Changes a tree's cells.
//!
//! A node never changes, so an edit makes new nodes for all that it touches, up to a new root. It first
//! finds the four or fewer nodes that cover the edit. Only the paths down to those need coordinates
//! of any size; the work inside them is done in machine integers.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::cells::{SIDE, locate, rows_mut};
use super::leaf::{LEAF_LEVEL, LeafLayer};
use super::node_part::NodePart;
use super::store::Id;
use super::tree::{Quadtree, Root, TREE_ORIGIN};
use super::visit::{PlacedNode, path_to};
use crate::grid::{BigPoint, BigRect, Cells, Point, Rect};

impl Quadtree {
    /// Replaces the cells of a rectangle whose coordinates are counted from `origin`.
    pub fn write(&mut self, origin: &BigPoint, cells: &Cells) {
        // The rectangle is widened to whole leaves, with the cells that the tree has there now.
        let rect = cells.rect();
        let (first_place, within) = locate(&origin.plus(rect.corner()));
        let corner = rect.corner().minus(within);
        let across = (within.x + rect.width + SIDE - 1) / SIDE;
        let down = (within.y + rect.height + SIDE - 1) / SIDE;
        let widened_rect = Rect::new(corner, across * SIDE, down * SIDE);
        let mut widened = Cow::Borrowed(cells);
        if widened_rect != rect {
            widened = Cow::Owned(self.read(origin, widened_rect));
            widened.to_mut().paste(cells);
        }

        let mut layers = vec![LeafLayer::default(); self.store.layers()];
        let leaf_at = |place: Point| {
            let top = corner.y + place.y * SIDE;
            for (layer, words) in layers.iter_mut().enumerate() {
                for (y, row) in (top..).zip(rows_mut(words)) {
                    let rows_of_leaves: &[u32] = bytemuck::cast_slice(widened.row(layer, y));
                    *row = rows_of_leaves[place.x as usize];
                }
            }
            (place, self.store.add_leaf(&layers))
        };
        let leaves = Rect::new(Point::default(), across, down).points().map(leaf_at).collect();
        self.set_leaves(&first_place, leaves);
    }

    /// Replaces some leaves, whose places are counted from the place `origin`.
    pub fn set_leaves(&mut self, origin: &BigPoint, mut leaves: Vec<(Point, Id)>) {
        let Some(bounds) = Rect::around(leaves.iter().map(|&(place, _)| place)) else { return };
        let places = BigRect::from(bounds).shifted(origin);
        self.replace_covering_nodes(&places, LEAF_LEVEL, |tree, covering| {
            let left = covering.column + i128::from(bounds.left);
            let top = covering.row + i128::from(bounds.top);
            let side = 1 << (covering.level - LEAF_LEVEL);
            let (inside, _) = partition(&mut leaves, |place| {
                (left..left + side).contains(&place.x.into())
                    && (top..top + side).contains(&place.y.into())
            });
            tree.with_leaves(covering.node, left, top, side, inside)
        });
    }

    /// A node with some of its leaves replaced. It is `side` leaves across, and its first leaf is at
    /// the place (`left`, `top`).
    fn with_leaves(
        &mut self,
        node: Id,
        left: i128,
        top: i128,
        side: i128,
        leaves: &mut [(Point, Id)],
    ) -> Id {
        let Some(&(_, first_leaf)) = leaves.first() else { return node };
        if side == 1 {
            return first_leaf;
        }
        let half = side / 2;
        let is_west = |place: Point| i128::from(place.x) < left + half;
        let (north, south) = partition(leaves, |place| i128::from(place.y) < top + half);
        let (in_nw, in_ne) = partition(north, is_west);
        let (in_sw, in_se) = partition(south, is_west);
        let [nw, ne, sw, se] = self.store.quarters(node);
        let quarters = [
            self.with_leaves(nw, left, top, half, in_nw),
            self.with_leaves(ne, left + half, top, half, in_ne),
            self.with_leaves(sw, left, top + half, half, in_sw),
            self.with_leaves(se, left + half, top + half, half, in_se),
        ];
        self.store.add_branch(quarters)
    }

    /// Kills the cells of a rectangle, however large it is.
    pub fn erase(&mut self, rect: Rect) {
        let mut known = FxHashMap::default();
        let in_tree = BigRect::from(rect).shifted(&TREE_ORIGIN.negated().into());
        let all = NodePart::of_size(rect);
        self.replace_covering_nodes(
            &in_tree,
            0,
            |tree, PlacedNode { node, level, column, row }| {
                tree.erased(node, level, all.counted_from(column, row), &mut known)
            },
        );
    }

    /// A node without some of its cells. `known` holds the results so far, since along a long edge of
    /// the erasure the same node may be cut in the same way many times.
    fn erased(
        &mut self,
        node: Id,
        level: u32,
        erasure: NodePart,
        known: &mut FxHashMap<(Id, NodePart), Id>,
    ) -> Id {
        let side = 1 << level;
        let erasure = erasure.clipped(side);
        if node.is_empty() || erasure.is_empty() {
            return node;
        }
        if erasure.is_all_of(side) {
            return Id::EMPTY;
        }
        if let Some(&erased) = known.get(&(node, erasure)) {
            return erased;
        }
        let erased = if level == LEAF_LEVEL {
            self.erased_leaf(node, erasure)
        } else {
            let mut quarters = self.store.quarters(node);
            let half = side / 2;
            for (quarter, node) in (0..).zip(&mut quarters) {
                let part = erasure.counted_from(quarter % 2 * half, quarter / 2 * half);
                *node = self.erased(*node, level - 1, part, known);
            }
            self.store.add_branch(quarters)
        };
        known.insert((node, erasure), erased);
        erased
    }

    fn erased_leaf(&mut self, leaf: Id, erasure: NodePart) -> Id {
        let mut layers = self.store.leaf(leaf);
        for layer in &mut layers {
            for row in &mut rows_mut(layer)[erasure.rows()] {
                *row &= !erasure.columns_of_a_leaf();
            }
        }
        self.store.add_leaf(&layers[..self.store.layers()])
    }

    /// Replaces each of the four or fewer nodes that cover a rectangle. The rectangle is made of the
    /// places of squares of `square_level`. The root is first made large enough to hold it.
    fn replace_covering_nodes(
        &mut self,
        squares: &BigRect,
        square_level: u32,
        mut replacement: impl FnMut(&mut Self, PlacedNode) -> Id,
    ) {
        let coordinates = [squares.corner.axes(), squares.end.axes()].concat();
        let most_bits = coordinates.iter().map(|at| at.bits() as u32).fold(0, u32::max);
        self.expand_to(square_level + most_bits + 1);
        let sides = squares.sides().map(|side| side.try_into().expect("a side fits 64 bits"));
        let mut root = self.root();
        for (place, covering) in self.cover(&squares.corner, square_level, sides) {
            let node = replacement(self, covering);
            root.node = self.with_node(root, covering.level, &place, node);
        }
        self.set_root(root);
    }

    /// A root's node, with the node of a level at a place replaced by `new`.
    pub(super) fn with_node(&mut self, root: Root, level: u32, place: &BigPoint, new: Id) -> Id {
        // On the way down, each branch's quarters are noted, and which of them the path takes.
        let mut ancestors = Vec::new();
        let mut node = root.node;
        for quarter in path_to(root, level, place) {
            let quarters = self.store.quarters(node);
            ancestors.push((quarters, quarter));
            node = quarters[quarter];
        }
        let mut node = new;
        for (mut quarters, quarter) in ancestors.into_iter().rev() {
            quarters[quarter] = node;
            node = self.store.add_branch(quarters);
        }
        node
    }
}

type PlacedLeaves<'a> = &'a mut [(Point, Id)];

/// Reorders some leaves, and splits them into those whose places pass a test and the rest.
fn partition(
    leaves: PlacedLeaves<'_>,
    test: impl Fn(Point) -> bool,
) -> (PlacedLeaves<'_>, PlacedLeaves<'_>) {
    let mut passed = 0;
    for index in 0..leaves.len() {
        let (place, _) = leaves[index];
        if test(place) {
            leaves.swap(passed, index);
            passed += 1;
        }
    }
    leaves.split_at_mut(passed)
}
