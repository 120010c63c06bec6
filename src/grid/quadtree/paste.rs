//! Lays a rectangle of one tree over another, at any offset, in time that goes by the distinct nodes.
//!
//! The two trees' nodes seldom line up. So a node of the target lies under a *window* of the source:
//! two by two nodes of its own level. Each quarter of that node has a window among the sixteen quarters
//! of those four. The offset is the same everywhere, so a node and a window always give the same
//! result, and that is worked out only once.

use std::array;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::cells::rows_mut;
use super::leaf::{LEAF_LEVEL, LEAF_SIDE, LeafLayer, MAX_LAYERS};
use super::node_part::NodePart;
use super::store::{Id, Store};
use super::tree::{Quadtree, TREE_ORIGIN};
use super::visit::{PlacedNode, path_to};
use crate::grid::{BigPoint, PasteMode, Point, Rect};

/// Four nodes of the source in reading order. The target's node begins within the first.
type Window = [Id; 4];

/// One paste that is under way.
struct TreePaste<'a> {
    source: &'a Store,
    /// From a cell of the source to the cell of the target that it is laid on.
    offset: Point,
    mode: PasteMode,
    /// The results so far, by the target's node, its window, and the part of it that is pasted over.
    known: FxHashMap<(Id, Window, NodePart), Id>,
}

impl Quadtree {
    /// Lays a rectangle of another tree over this one, with its top-left cell at `corner`. The two
    /// trees have the same layers.
    pub fn paste(&mut self, source: &Self, rect: Rect, corner: Point, mode: PasteMode) {
        let target = rect.moved_to(corner);
        if mode == PasteMode::Copy {
            self.erase(target);
        }
        let offset = corner.minus(rect.corner());
        let mut paste =
            TreePaste { source: &source.store, offset, mode, known: FxHashMap::default() };
        let first_cell = rect.corner().minus(TREE_ORIGIN).into();
        for (_, placed) in source.cover(&first_cell, 0, [rect.width as u64, rect.height as u64]) {
            self.paste_node(&mut paste, placed, target);
        }
    }

    /// Pastes as much of one node of the source as falls within `target`, from whose corner the node's
    /// place is counted. It reaches four nodes of this tree, and is alone in the window of each.
    fn paste_node(&mut self, paste: &mut TreePaste, placed: PlacedNode, target: Rect) {
        let PlacedNode { node, level, column, row } = placed;
        let side = 1i128 << level;
        let Point { x: left, y: top } = target.corner().minus(TREE_ORIGIN);
        let [left, top] = [left, top].map(i128::from);
        // The node of this tree that begins within the source's node has it first in its window.
        let last_column = (left + column + side - 1) >> level;
        let last_row = (top + row + side - 1) >> level;
        for position in 0..4 {
            let x = last_column - position % 2;
            let y = last_row - position / 2;
            let mut window = [Id::EMPTY; 4];
            window[position as usize] = node;
            let part = NodePart::of_size(target).counted_from(x * side - left, y * side - top);

            let place = BigPoint { x: BigInt::from(x), y: BigInt::from(y) };
            self.expand_to(level + place.x.bits().max(place.y.bits()) as u32 + 1);
            let mut root = self.root();
            let under = path_to(root, level, &place)
                .fold(root.node, |branch, quarter| self.store.quarters(branch)[quarter]);
            let pasted = paste.over(&mut self.store, under, level, window, part);
            root.node = self.with_node(root, level, &place, pasted);
            self.set_root(root);
        }
    }
}

impl TreePaste<'_> {
    /// Where the corner of a target's node of this level lies within the first node of its window.
    fn shift(&self, level: u32) -> Point {
        let within = |offset: i64| (-offset).rem_euclid(1 << level);
        Point { x: within(self.offset.x), y: within(self.offset.y) }
    }

    /// A node of the target, with its window laid over a part of it.
    fn over(
        &mut self,
        target: &mut Store,
        node: Id,
        level: u32,
        mut window: Window,
        part: NodePart,
    ) -> Id {
        let part = part.clipped(1 << level);
        // Where the nodes do line up, the window's other column or row makes no difference.
        let shift = self.shift(level);
        for (position, source_node) in window.iter_mut().enumerate() {
            if (position % 2 == 1 && shift.x == 0) || (position / 2 == 1 && shift.y == 0) {
                *source_node = Id::EMPTY;
            }
        }
        if part.is_empty() || window == [Id::EMPTY; 4] {
            return node;
        }
        if let Some(&pasted) = self.known.get(&(node, window, part)) {
            return pasted;
        }
        let pasted = if level == LEAF_LEVEL {
            self.over_leaf(target, node, window, part)
        } else {
            self.over_branch(target, node, level, window, part)
        };
        self.known.insert((node, window, part), pasted);
        pasted
    }

    fn over_branch(
        &mut self,
        target: &mut Store,
        branch: Id,
        level: u32,
        window: Window,
        part: NodePart,
    ) -> Id {
        let half = 1 << (level - 1);
        let of_window = window.map(|node| self.source.quarters(node));
        let sixteenth = |x: usize, y: usize| of_window[x / 2 + y / 2 * 2][x % 2 + y % 2 * 2];
        let shift = self.shift(level);
        let mut quarters = target.quarters(branch);
        for (quarter, node) in quarters.iter_mut().enumerate() {
            let [column, row] = [quarter % 2, quarter / 2];
            let x = column + usize::from(shift.x >= half);
            let y = row + usize::from(shift.y >= half);
            let window = array::from_fn(|position| sixteenth(x + position % 2, y + position / 2));
            let [left, top] = [column, row].map(|halves| halves as i128 * i128::from(half));
            *node = self.over(target, *node, level - 1, window, part.counted_from(left, top));
        }
        target.add_branch(quarters)
    }

    #[inline(never)]
    fn over_leaf(&self, target: &mut Store, leaf: Id, window: Window, part: NodePart) -> Id {
        let layers = target.layers();
        let shift = self.shift(LEAF_LEVEL);
        let mut sources = window.map(|leaf| self.source.leaf(leaf));
        let mut pasted = [LeafLayer::default(); MAX_LAYERS];
        for (layer, words) in pasted[..layers].iter_mut().enumerate() {
            for y in part.rows() {
                let source_y = y + shift.y as usize;
                let west = source_y / LEAF_SIDE * 2;
                let mut row_of = |position: usize| {
                    u64::from(rows_mut(&mut sources[position][layer])[source_y % LEAF_SIDE])
                };
                let both = row_of(west) | row_of(west + 1) << LEAF_SIDE;
                rows_mut(words)[y] = (both >> shift.x) as u32 & part.columns_of_a_leaf();
            }
        }
        let mut result = target.leaf(leaf);
        for word in 0..pasted[0].len() {
            let masks =
                self.mode.masks(layers, |layer| result[layer][word], |layer| pasted[layer][word]);
            for (under, over) in result[..layers].iter_mut().zip(&pasted) {
                under[word] = masks.apply(under[word], over[word]);
            }
        }
        target.add_leaf(&result[..layers])
    }
}
