//! Reads a tree's cells, as a rectangle or leaf by leaf.

use rustc_hash::FxHashMap;

use super::leaf::{LEAF_LEVEL, LEAF_SIDE, LeafLayer};
use super::squares::Squares;
use super::store::Id;
use super::tree::{Quadtree, Root, TREE_ORIGIN};
use super::visit::PlacedNode;
use crate::grid::{BigPoint, Cell, Cells, Point, Rect, ones};

/// A leaf's side, as a coordinate.
pub(super) const SIDE: i64 = LEAF_SIDE as i64;

/// The highest root whose cells all have coordinates that fit an `i64` with room to spare.
const MAX_NEAR_LEVEL: u32 = 62;

/// A leaf's layer as its rows, from the top.
pub(super) fn rows_mut(layer: &mut LeafLayer) -> &mut [u32; LEAF_SIDE] {
    bytemuck::cast_mut(layer)
}

/// The cells that are not dead in the leaf at a place, in tree coordinates.
pub fn leaf_cells(place: Point, layers: &[LeafLayer]) -> impl Iterator<Item = (Point, Cell)> {
    (0..layers[0].len()).flat_map(move |word| {
        let occupied = layers.iter().fold(0, |any, layer| any | layer[word]);
        ones(occupied).map(move |bit| {
            let x = bit % SIDE;
            let y = 2 * word as i64 + bit / SIDE;
            let cell = Cell::in_words(layers.iter().map(|layer| layer[word]), bit);
            (Point { x: place.x * SIDE + x, y: place.y * SIDE + y }, cell)
        })
    })
}

/// The place of the leaf that has a cell, and where the cell is within that leaf.
pub(super) fn locate(cell: &BigPoint) -> (BigPoint, Point) {
    let in_tree = cell.minus(TREE_ORIGIN);
    let place = in_tree.map(|at| at >> LEAF_LEVEL);
    let corner = place.map(|at| at << LEAF_LEVEL);
    (place, in_tree.minus(corner).near().expect("a leaf is small"))
}

impl Quadtree {
    /// The cells of a rectangle whose coordinates are counted from `origin`.
    pub fn read(&self, origin: &BigPoint, rect: Rect) -> Cells {
        let mut cells = Cells::new(rect, self.store.layers());
        // Squares of level 0 are single cells, so each leaf comes with the cell at which it starts.
        let sides = [rect.width as u32, rect.height as u32];
        let squares = Squares::from_cell(&origin.plus(rect.corner()), 0, sides);
        self.visit(&squares, &mut |PlacedNode { node: leaf, column, row, .. }| {
            let left = rect.left + column as i64;
            let top = rect.top + row as i64;
            for (layer, words) in self.store.leaf(leaf)[..cells.layers()].iter_mut().enumerate() {
                let rows = *rows_mut(words);
                for (y, bits) in (top..).zip(rows.map(u64::from)) {
                    if bits != 0 && (rect.top..rect.bottom()).contains(&y) {
                        cells.blend(layer, Point { x: left, y }, bits, bits);
                    }
                }
            }
        });
        cells
    }

    /// Gives `report` each square's first cell that is not dead, and then any first live one, with the
    /// square's index. In a square that is larger than a leaf, only one leaf is looked at.
    pub fn report_cells(&self, squares: &Squares, mut report: impl FnMut(usize, Cell)) {
        let mut known = FxHashMap::default();
        self.visit(squares, &mut |placed| {
            let find = || self.first_cells(self.first_leaf(placed), squares.level.min(LEAF_LEVEL));
            for &(square, cell) in known.entry(placed.node).or_insert_with(find).iter() {
                let column = placed.column + i128::from(square.x);
                let row = placed.row + i128::from(square.y);
                if let Some(index) = squares.index(column, row) {
                    report(index, cell);
                }
            }
        });
    }

    /// The first cell that is not dead, and any first live one, in each of a leaf's squares of a level.
    /// Each comes with its square's place in the leaf.
    fn first_cells(&self, leaf: Id, level: u32) -> Vec<(Point, Cell)> {
        // For each square, whether a cell has been found, and whether a live one has.
        let mut has_any = [[false; LEAF_SIDE]; LEAF_SIDE];
        let mut has_live = has_any;
        let mut found = Vec::new();
        let layers = self.store.leaf(leaf);
        for (at, cell) in leaf_cells(Point::default(), &layers[..self.store.layers()]) {
            let square = Point { x: at.x >> level, y: at.y >> level };
            let [column, row] = [square.x as usize, square.y as usize];
            if !has_any[row][column] || (cell.is_alive() && !has_live[row][column]) {
                found.push((square, cell));
            }
            has_any[row][column] = true;
            has_live[row][column] |= cell.is_alive();
        }
        found
    }

    /// A leaf that has cells, within a node that has some.
    fn first_leaf(&self, placed: PlacedNode) -> Id {
        (LEAF_LEVEL..placed.level).fold(placed.node, |node, _| {
            let mut quarters = self.store.quarters(node).into_iter();
            quarters.find(|quarter| !quarter.is_empty()).expect("the node has cells")
        })
    }

    /// Each leaf that has cells, with its place. `None` if they are more than `most`, or if the root
    /// is too large for their places to be [`Point`]s.
    pub fn leaves(&self, most: usize) -> Option<Vec<(Point, Id)>> {
        let Root { node: root, level } = self.root();
        if level > MAX_NEAR_LEVEL {
            return None;
        }
        let mut leaves = Vec::new();
        // Each branch is given with the place of its first leaf, and half of its side in leaves.
        let half = 1 << (level - 1 - LEAF_LEVEL);
        let mut to_visit = vec![(root, Point { x: -half, y: -half }, half)];
        while let Some((branch, corner, half)) = to_visit.pop() {
            for (quarter, node) in (0..).zip(self.store.quarters(branch)) {
                if node.is_empty() {
                    continue;
                }
                let place = corner.plus(Point { x: quarter % 2 * half, y: quarter / 2 * half });
                if half == 1 {
                    leaves.push((place, node));
                } else {
                    to_visit.push((node, place, half / 2));
                }
            }
            if leaves.len() > most {
                return None;
            }
        }
        Some(leaves)
    }
}
