//! Finds the nodes of a tree that lie in some [`Squares`], and samples them for a view.
//!
//! A view may be anywhere, so its place needs integers of any size. But four nodes of about its own
//! size are always enough to cover it. Once those are found, the rest is done in machine integers,
//! counted from the view's first square.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use super::leaf::{LEAF_LEVEL, LEAF_SIDE};
use super::measure::{MIN_DENSITY, area_share};
use super::squares::Squares;
use super::store::Id;
use super::tree::{Quadtree, Root};
use crate::grid::BigPoint;

/// A node, and the square in which its top-left cell lies. That square is counted from the first of a
/// rectangle of squares, and may be outside the rectangle.
#[derive(Clone, Copy)]
pub(super) struct PlacedNode {
    pub node: Id,
    pub level: u32,
    pub column: i128,
    pub row: i128,
}

/// The quarter to take at each branch, on the way from a root down to the node of a level at a place.
/// That node must lie within the root.
pub(super) fn path_to(
    root: Root,
    level: u32,
    place: &BigPoint,
) -> impl Iterator<Item = usize> + use<> {
    // Counted from the root's corner, each binary digit of the place chooses a half.
    let depth = root.level - level;
    let place = place.map(|at| at + (BigInt::from(1) << (depth - 1)));
    let digits = (0..u64::from(depth)).rev();
    digits.map(move |digit| usize::from(place.x.bit(digit)) + 2 * usize::from(place.y.bit(digit)))
}

impl Quadtree {
    /// At most four nodes of one level that have all of the root's part of a rectangle, each with its
    /// place. The rectangle is made of squares of `square_level`, from the place `first` on.
    pub(super) fn cover(
        &self,
        first: &BigPoint,
        square_level: u32,
        [across, down]: [u64; 2],
    ) -> Vec<(BigPoint, PlacedNode)> {
        let root = self.root();
        let levels_above_squares = across.max(down).next_power_of_two().ilog2();
        let level = (square_level + levels_above_squares).clamp(LEAF_LEVEL, root.level - 1);
        // Within the root, the places of that level's nodes are from `-half` to `half - 1`.
        let half = BigInt::from(1) << (root.level - 1 - level);

        // Along one axis: each covering node's place, and its first square counted from `first`.
        let along_axis = |first: &BigInt, count: u64| {
            let first_cell = first << square_level;
            let last_cell = ((first + count) << square_level) - 1u8;
            let start = (first_cell >> level).max(-&half);
            let end = (last_cell >> level).min(&half - 1u8);
            let places = [start.clone(), start + 1u8].into_iter().filter(|place| *place <= end);
            Vec::from_iter(places.filter_map(|place| {
                let square = ((&place << level) >> square_level) - first;
                Some((place, square.to_i128()?))
            }))
        };
        let columns = along_axis(&first.x, across);
        let rows = along_axis(&first.y, down);

        let mut cover = Vec::new();
        for &(ref y, row) in &rows {
            for &(ref x, column) in &columns {
                let place = BigPoint { x: x.clone(), y: y.clone() };
                let path = path_to(root, level, &place);
                let node = path.fold(root.node, |node, quarter| self.store.quarters(node)[quarter]);
                cover.push((place, PlacedNode { node, level, column, row }));
            }
        }
        cover
    }

    /// Shows `visit` the nodes that have cells and meet some squares. They are leaves if the squares are
    /// smaller than that. Otherwise each is a whole square, or the part of the root that is in one.
    pub(super) fn visit(&self, squares: &Squares, visit: &mut impl FnMut(PlacedNode)) {
        let cover =
            self.cover(&squares.first, squares.level, [squares.across.into(), squares.down.into()]);
        let mut to_visit = Vec::from_iter(cover.into_iter().map(|(_, placed)| placed));
        to_visit.retain(|placed| !placed.node.is_empty());
        while let Some(placed) = to_visit.pop() {
            if placed.level <= squares.level.max(LEAF_LEVEL) {
                visit(placed);
                continue;
            }
            let level = placed.level - 1;
            let side_in_squares = 1 << (level - squares.level);
            let overlaps =
                |start: i128, count: u32| start + side_in_squares > 0 && start < count.into();
            for (quarter, node) in (0..).zip(self.store.quarters(placed.node)) {
                let column = placed.column + quarter % 2 * side_in_squares;
                let row = placed.row + quarter / 2 * side_in_squares;
                if !node.is_empty()
                    && overlaps(column, squares.across)
                    && overlaps(row, squares.down)
                {
                    to_visit.push(PlacedNode { node, level, column, row });
                }
            }
        }
    }

    /// Finds the share of each square's cells that are not dead. `shares` must begin as zeros, and the
    /// squares must be of level 1 or more. A share stays 0 only for an empty square.
    pub fn add_densities(&self, squares: &Squares, shares: &mut [f32]) {
        let mut known = FxHashMap::default();
        let cell_share = area_share(squares.level);
        self.visit(squares, &mut |placed| {
            if placed.level > squares.level {
                self.count_squares_of_leaf(placed, squares, |index, count| {
                    shares[index] = count as f32 * cell_share;
                });
            } else if let Some(index) = squares.index(placed.column, placed.row) {
                let density = self.store.density(placed.node, placed.level, &mut known);
                let share = density * area_share(squares.level - placed.level);
                shares[index] += share.max(MIN_DENSITY);
            }
        });
    }

    /// Gives `report` the index and the population of each square that has cells of a leaf. The squares
    /// are smaller than the leaf.
    #[inline]
    fn count_squares_of_leaf(
        &self,
        leaf: PlacedNode,
        squares: &Squares,
        mut report: impl FnMut(usize, u32),
    ) {
        let side = 1 << squares.level;
        // A word has two rows, so a row of squares has whole words. This picks out the first square.
        let mask = ((1u64 << side) - 1) * (1 | 1 << LEAF_SIDE);
        let occupied = self.store.occupied_bits(leaf.node);
        for (row, words) in (leaf.row..).zip(occupied.chunks(side / 2)) {
            let any = words.iter().fold(0, |any, word| any | word);
            if any == 0 {
                continue;
            }
            for (column, x) in (leaf.column..).zip((0..LEAF_SIDE).step_by(side)) {
                if any >> x & mask != 0
                    && let Some(index) = squares.index(column, row)
                {
                    report(index, words.iter().map(|word| (word >> x & mask).count_ones()).sum());
                }
            }
        }
    }

    /// For each square, a number that changes when its cells do. The squares must be leaves or larger.
    pub fn identities(&self, squares: &Squares) -> Vec<u32> {
        let mut identities = vec![0; squares.count()];
        self.visit(squares, &mut |placed| {
            if let Some(index) = squares.index(placed.column, placed.row) {
                identities[index] = placed.node.to_bits();
            }
        });
        identities
    }
}
