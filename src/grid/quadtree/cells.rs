//! Reads and changes a tree's cells.

use std::borrow::Cow;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::squares::{Placed, Squares};
use super::store::{Id, LEAF_LEVEL, LEAF_SIDE, LeafLayer};
use super::tree::{Quadtree, Root, TREE_ORIGIN};
use crate::grid::{BigPoint, BigRect, Cell, Cells, Point, Rect, ones};

pub(super) const SIDE: i64 = LEAF_SIDE as i64;

pub(super) fn rows_mut(plane: &mut LeafLayer) -> &mut [u32; LEAF_SIDE] {
    bytemuck::cast_mut(plane)
}

/// The cells of the leaf at a column and row that are not dead, in tree coordinates.
pub fn leaf_cells(place: Point, layers: &[LeafLayer]) -> impl Iterator<Item = (Point, Cell)> {
    (0..layers[0].len()).flat_map(move |word| {
        ones(layers.iter().fold(0, |any, plane| any | plane[word])).map(move |bit| {
            let (x, y) = (bit % SIDE, 2 * word as i64 + bit / SIDE);
            let cell = Cell::in_words(layers.iter().map(|plane| plane[word]), bit);
            (Point { x: place.x * SIDE + x, y: place.y * SIDE + y }, cell)
        })
    })
}

/// The column and row of the leaf that has a cell, and the cell's place in that leaf.
pub(super) fn locate(cell: &BigPoint) -> (BigPoint, Point) {
    let at = cell.minus(TREE_ORIGIN);
    let leaf = at.map(|at| at >> LEAF_LEVEL);
    let within = at.minus(leaf.map(|at| at << LEAF_LEVEL)).near().expect("a leaf is small");
    (leaf, within)
}

impl Quadtree {
    /// The cells of a rectangle whose coordinates are counted from `origin`.
    pub fn read(&self, origin: &BigPoint, rect: Rect) -> Cells {
        let mut cells = Cells::new(rect, self.store.layers());
        let sides = [rect.width, rect.height].map(|side| side as u32);
        let squares = Squares::from_cell(&origin.plus(rect.corner()), 0, sides);
        self.visit(&squares, &mut |Placed { node, square: [column, row], .. }| {
            let (x, top) = (rect.left + column as i64, rect.top + row as i64);
            for plane in 0..cells.layers() {
                let rows = *rows_mut(&mut self.store.leaf_layer(node, plane));
                for (y, row) in (top..).zip(rows.map(u64::from)) {
                    if row != 0 && (rect.top..rect.bottom()).contains(&y) {
                        cells.blend(plane, Point { x, y }, row, row);
                    }
                }
            }
        });
        cells
    }

    /// Replaces the cells of a rectangle whose coordinates are counted from `origin`.
    pub fn write(&mut self, origin: &BigPoint, cells: &Cells) {
        let rect = cells.rect();
        let (first, within) = locate(&origin.plus(rect.corner()));
        let corner = Point { x: rect.left - within.x, y: rect.top - within.y };
        let [across, down] =
            [within.x + rect.width, within.y + rect.height].map(|to| (to + SIDE - 1) / SIDE);
        let leaves_rect = Rect::new(corner, across * SIDE, down * SIDE);
        let mut whole = Cow::Borrowed(cells);
        if leaves_rect != rect {
            whole = Cow::Owned(self.read(origin, leaves_rect));
            whole.to_mut().paste(cells);
        }
        let mut layers = vec![LeafLayer::default(); self.store.layers()];
        let leaf = |place: Point| {
            let top = corner.y + place.y * SIDE;
            for (plane, own) in layers.iter_mut().enumerate() {
                for (y, row) in (top..).zip(rows_mut(own)) {
                    *row = bytemuck::cast_slice(whole.row(plane, y))[place.x as usize];
                }
            }
            (place, self.store.add_leaf(&layers))
        };
        let leaves = Rect::new(Point::default(), across, down).points().map(leaf).collect();
        self.set_leaves(&first, leaves);
    }

    /// Each leaf that has cells, by its column and row. `None` if they are more than `most`, or if
    /// the root is too large for such places.
    pub fn leaves(&self, most: usize) -> Option<Vec<(Point, Id)>> {
        let Root { node, level } = self.root();
        if level > 62 {
            return None;
        }
        let half = 1 << (level - 1 - LEAF_LEVEL);
        let mut leaves = Vec::new();
        let mut stack = vec![(Point { x: -half, y: -half }, node, half)];
        while leaves.len() <= most
            && let Some((corner, node, half)) = stack.pop()
        {
            for (quarter, node) in (0..).zip(self.store.quarters(node)) {
                let place =
                    Point { x: corner.x + quarter % 2 * half, y: corner.y + quarter / 2 * half };
                match half {
                    _ if node.is_empty() => {}
                    1 => leaves.push((place, node)),
                    _ => stack.push((place, node, half / 2)),
                }
            }
        }
        (leaves.len() <= most).then_some(leaves)
    }

    /// Replaces some leaves, whose columns and rows are counted from that of the leaf `origin`.
    pub fn set_leaves(&mut self, origin: &BigPoint, mut leaves: Vec<(Point, Id)>) {
        let bounds = Rect::around(leaves.iter().map(|&(at, _)| at));
        let Some(bounds) = bounds else { return };
        self.change(&BigRect::from(bounds).shifted(origin), LEAF_LEVEL, |tree, placed| {
            let corner = [
                placed.square[0] + i128::from(bounds.left),
                placed.square[1] + i128::from(bounds.top),
            ];
            let side = 1 << (placed.level - LEAF_LEVEL);
            let is_within = |at: Point| {
                [at.x, at.y]
                    .into_iter()
                    .zip(corner)
                    .all(|(at, start)| (start..start + side).contains(&at.into()))
            };
            let [own, _] = partition(&mut leaves, is_within);
            tree.with_leaves(placed.node, corner, side, own)
        });
    }

    /// A node of so many leaves a side, with some of them replaced.
    fn with_leaves(
        &mut self,
        node: Id,
        [x, y]: [i128; 2],
        side: i128,
        leaves: &mut [(Point, Id)],
    ) -> Id {
        match leaves {
            [] => return node,
            [(_, leaf), ..] if side == 1 => return *leaf,
            _ => {}
        }
        let (half, mut quarters) = (side / 2, self.store.quarters(node));
        let [north, south] = partition(leaves, |at| i128::from(at.y) < y + half);
        for ((pair, row), y) in quarters.chunks_mut(2).zip([north, south]).zip([y, y + half]) {
            let [west, east] = partition(row, |at| i128::from(at.x) < x + half);
            pair[0] = self.with_leaves(pair[0], [x, y], half, west);
            pair[1] = self.with_leaves(pair[1], [x + half, y], half, east);
        }
        self.store.add_branch(quarters)
    }

    /// Kills the cells of a rectangle, however large it is.
    pub fn erase(&mut self, rect: Rect) {
        let mut known = FxHashMap::default();
        let in_tree = BigRect::from(rect).shifted(&BigPoint::ORIGIN.minus(TREE_ORIGIN));
        self.change(&in_tree, 0, |tree, Placed { node, level, square: [x, y] }| {
            let spans = [[-x, i128::from(rect.width) - x], [-y, i128::from(rect.height) - y]];
            tree.erased(node, level, spans, &mut known)
        });
    }

    /// A node without the cells in some columns and rows, which are counted from its corner.
    fn erased(
        &mut self,
        node: Id,
        level: u32,
        spans: [[i128; 2]; 2],
        known: &mut FxHashMap<(Id, [[i128; 2]; 2]), Id>,
    ) -> Id {
        let side = 1 << level;
        let spans @ [[left, right], [top, bottom]] =
            spans.map(|span| span.map(|at| at.clamp(0, side)));
        if node.is_empty() || left == right || top == bottom {
            return node;
        }
        if let Some(&known) = known.get(&(node, spans)) {
            return known;
        }
        let erased = if spans == [[0, side]; 2] {
            Id::EMPTY
        } else if level == LEAF_LEVEL {
            let mut layers = self.store.leaf(node);
            let columns = ((1u64 << right) - (1 << left)) as u32;
            for plane in &mut layers {
                for row in &mut rows_mut(plane)[top as usize..bottom as usize] {
                    *row &= !columns;
                }
            }
            self.store.add_leaf(&layers[..self.store.layers()])
        } else {
            let mut quarters = self.store.quarters(node);
            for (quarter, node) in (0..).zip(&mut quarters) {
                let spans =
                    [0, 1].map(|axis| spans[axis].map(|at| at - (quarter >> axis & 1) * side / 2));
                *node = self.erased(*node, level - 1, spans, known);
            }
            self.store.add_branch(quarters)
        };
        known.insert((node, spans), erased);
        erased
    }

    /// Replaces each of the few nodes that cover a rectangle of squares, in tree coordinates.
    fn change(
        &mut self,
        squares: &BigRect,
        square_level: u32,
        mut replace: impl FnMut(&mut Self, Placed) -> Id,
    ) {
        let corners = [squares.corner.axes(), squares.end.axes()].concat();
        let reach = corners.iter().map(|at| at.bits() as u32).fold(0, u32::max);
        self.expand_to(square_level + reach + 1);
        let sides = squares.sides().map(|side| side.try_into().expect("a side fits 64 bits"));
        let mut root = self.root();
        for (place, placed) in self.cover(&squares.corner, square_level, sides) {
            let node = replace(self, placed);
            root.node = self.with_node(root, placed.level, &place, node);
        }
        self.set_root(root);
    }

    /// A root's node, with the one at a place replaced. The place is as for [`Quadtree::node_at`].
    fn with_node(&mut self, root: Root, level: u32, place: &BigPoint, new: Id) -> Id {
        let depth = root.level - level;
        let place = place.map(|at| at + (BigInt::from(1) << (depth - 1)));
        let (mut path, mut node) = (Vec::new(), root.node);
        for bit in (0..depth.into()).rev() {
            let quarter = usize::from(place.x.bit(bit)) + 2 * usize::from(place.y.bit(bit));
            path.push((self.store.quarters(node), quarter));
            node = self.store.quarters(node)[quarter];
        }
        path.into_iter().rfold(new, |new, (mut quarters, quarter)| {
            quarters[quarter] = new;
            self.store.add_branch(quarters)
        })
    }
}

/// Reorders some leaves, and splits them into those whose places pass a test and the rest.
fn partition(leaves: &mut [(Point, Id)], test: impl Fn(Point) -> bool) -> [&mut [(Point, Id)]; 2] {
    let mut passed = 0;
    for index in 0..leaves.len() {
        if test(leaves[index].0) {
            leaves.swap(passed, index);
            passed += 1;
        }
    }
    leaves.split_at_mut(passed).into()
}
