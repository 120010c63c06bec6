//! Finds a tree's nodes by their places: those in a view, and all those that have cells.

use std::ops::Range;

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use super::measure::MIN_DENSITY;
use super::store::{Id, LEAF_LEVEL, LEAF_SIDE};
use super::tree::{Folded, Quadtree, TREE_ORIGIN, with_stack};
use crate::grid::{BigPoint, BigRect, Point, Rect, Region, Space};
use crate::util::format;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// A pattern is taken cell by cell only if it lies in at most `MAX_SQUARES` squares of this level.
const REGION_LEVEL: u32 = 7;
const MAX_SQUARES: u64 = 1 << 22;

/// Squares of side 2^`level` in reading order, which lie where the nodes of that level do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Squares {
    /// The column and row of the first, counted in squares from the origin of tree coordinates.
    first: BigPoint,
    pub level: u32,
    pub across: u32,
    pub down: u32,
}

impl Squares {
    /// So many squares, from the one that has this cell.
    pub fn from_cell(cell: &BigPoint, level: u32, [across, down]: [u32; 2]) -> Self {
        Self { first: cell.minus(TREE_ORIGIN).map(|at| at >> level), level, across, down }
    }

    /// The fewest squares that have all of a rectangle, or `u32::MAX` each way if that is less.
    pub fn over(rect: &BigRect, level: u32) -> Self {
        let [first, last] = [&rect.corner, &rect.end.map(|at| at - 1)]
            .map(|cell| Self::from_cell(cell, level, [1, 1]));
        let apart = last.first.minus(&first.first);
        let [across, down] = apart.axes().map(|apart| (apart + 1u8).to_u32().unwrap_or(u32::MAX));
        Self { across, down, ..first }
    }

    pub fn count(&self) -> usize {
        self.across as usize * self.down as usize
    }

    /// The cells that they have.
    pub fn rect(&self) -> BigRect {
        let end = self.first.plus([self.across, self.down].map(BigInt::from));
        let [corner, end] =
            [&self.first, &end].map(|at| at.map(|at| at << self.level).plus(TREE_ORIGIN));
        BigRect { corner, end }
    }

    /// With one more square on every side.
    pub fn grown(&self) -> Self {
        Self {
            first: self.first.map(|at| at - 1),
            across: self.across + 2,
            down: self.down + 2,
            level: self.level,
        }
    }

    /// `down` of its rows, from row `top` on.
    pub fn rows(&self, top: u32, down: u32) -> Self {
        Self { first: self.first.plus(Point { x: 0, y: top.into() }), down, ..*self }
    }

    /// Its columns and its rows that have any of a space's cells.
    pub fn within(&self, space: Space) -> [Range<u32>; 2] {
        let all = Self::over(&space.rect().into(), self.level);
        [0, 1].map(|axis| {
            let count = [self.across, self.down][axis];
            let start = all.first.axes()[axis] - self.first.axes()[axis];
            let end = &start + [all.across, all.down][axis];
            let clamped =
                |at: BigInt| at.clamp(BigInt::ZERO, count.into()).to_u32().unwrap_or(count);
            if space.sides()[axis].is_some() { clamped(start)..clamped(end) } else { 0..count }
        })
    }

    fn index(&self, [column, row]: [i128; 2]) -> Option<usize> {
        let is_within =
            (0..self.across.into()).contains(&column) && (0..self.down.into()).contains(&row);
        is_within.then(|| row as usize * self.across as usize + column as usize)
    }
}

/// A node, and the square in which its top-left cell lies.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub node: Id,
    pub level: u32,
    pub square: [i128; 2],
}

impl Quadtree {
    /// The node of a level below the root's, at a column and row of such nodes within the root.
    pub(super) fn node_at(&self, level: u32, place: &BigPoint) -> Id {
        let depth = self.root().level - level;
        let place = place.map(|at| at + (BigInt::from(1) << (depth - 1)));
        (0..depth.into()).rev().fold(self.root().node, |node, bit| {
            self.store.quarters(node)
                [usize::from(place.x.bit(bit)) + 2 * usize::from(place.y.bit(bit))]
        })
    }

    /// At most four nodes that have all of the root's part of a rectangle, each with its place as
    /// [`Quadtree::node_at`] takes it. The rectangle is in squares of a level, from `first` on.
    pub(super) fn cover(
        &self,
        first: &BigPoint,
        square_level: u32,
        sides: [u64; 2],
    ) -> Vec<(BigPoint, Placed)> {
        let extent = sides[0].max(sides[1]).next_power_of_two().ilog2();
        let level = (square_level + extent).clamp(LEAF_LEVEL, self.root().level - 1);
        let half = BigInt::from(1) << (self.root().level - 1 - level);
        let places = [0, 1].map(|axis| {
            let first = first.axes()[axis];
            let start = ((first << square_level) >> level).max(-&half);
            let end = ((((first + sides[axis]) << square_level) - 1u8) >> level).min(&half - 1u8);
            let places = [start.clone(), start + 1u8].into_iter().filter(move |at| *at <= end);
            let square = |at: &BigInt| (((at << level) >> square_level) - first).to_i128();
            Vec::from_iter(places.filter_map(|at| Some((square(&at)?, at))))
        });
        let mut cover = Vec::new();
        for (row, y) in &places[1] {
            for (column, x) in &places[0] {
                let place = BigPoint { x: x.clone(), y: y.clone() };
                let placed =
                    Placed { node: self.node_at(level, &place), level, square: [*column, *row] };
                cover.push((place, placed));
            }
        }
        cover
    }

    /// Shows `visit` each node with cells in some squares: a leaf, or the part of the root that is
    /// in one square.
    pub(super) fn visit(&self, squares: &Squares, visit: &mut impl FnMut(Placed)) {
        let sides = [squares.across, squares.down].map(u64::from);
        let mut stack = Vec::from_iter(
            self.cover(&squares.first, squares.level, sides).into_iter().map(|(_, placed)| placed),
        );
        stack.retain(|placed| !placed.node.is_empty());
        while let Some(placed @ Placed { node, level, square }) = stack.pop() {
            if level <= squares.level.max(LEAF_LEVEL) {
                visit(placed);
                continue;
            }
            let half = 1 << (level - 1 - squares.level);
            for (quarter, node) in (0..).zip(self.store.quarters(node)) {
                let square = [square[0] + quarter % 2 * half, square[1] + quarter / 2 * half];
                let is_seen =
                    |axis: usize| square[axis] + half > 0 && square[axis] < sides[axis].into();
                if !node.is_empty() && is_seen(0) && is_seen(1) {
                    stack.push(Placed { node, level: level - 1, square });
                }
            }
        }
    }

    /// Adds to some zeros the share of each square's cells that are not dead, from level 1 up. A
    /// share stays 0 only for an empty square.
    pub fn add_densities(&self, squares: &Squares, shares: &mut [f32]) {
        let mut known = FxHashMap::default();
        let cell_share = 0.25f32.powi(squares.level as i32);
        self.visit(squares, &mut |Placed { node, level, square }| {
            if level <= squares.level {
                let share = self.store.density(node, level, &mut known);
                let share = share * 0.25f32.powi((squares.level - level) as i32);
                if let Some(index) = squares.index(square) {
                    shares[index] += share.max(MIN_DENSITY);
                }
                return;
            }
            // A word has two rows, so a square of two cells or more has whole words.
            let (words, side) = (self.store.occupied_bits(node), 1 << squares.level);
            let mask = ((1u64 << side) - 1) * (1 | 1 << LEAF_SIDE);
            for (row, words) in (square[1]..).zip(words.chunks(side / 2)) {
                let any = words.iter().fold(0, |any, word| any | word);
                for (column, x) in
                    (square[0]..).zip((0..LEAF_SIDE).step_by(side)).take_while(|_| any != 0)
                {
                    if any >> x & mask != 0
                        && let Some(index) = squares.index([column, row])
                    {
                        let count: u32 =
                            words.iter().map(|word| (word >> x & mask).count_ones()).sum();
                        shares[index] = count as f32 * cell_share;
                    }
                }
            }
        });
    }

    /// For each square of a leaf's side or more, a number that changes when its cells do.
    pub fn identities(&self, squares: &Squares) -> Vec<u32> {
        let mut identities = vec![0; squares.count()];
        self.visit(squares, &mut |Placed { node, square, .. }| {
            if let Some(index) = squares.index(square) {
                identities[index] = node.to_bits();
            }
        });
        identities
    }

    /// The top-left cell of a random leaf that has cells, if any has.
    pub fn random_leaf(&self, random: &mut fastrand::Rng) -> Option<BigPoint> {
        let (mut node, top) = (self.root().node, self.root().level);
        let mut corner = BigPoint::from(TREE_ORIGIN).map(|at| at - (BigInt::from(1) << (top - 1)));
        for level in (LEAF_LEVEL..top).rev() {
            let occupied =
                (0..).zip(self.store.quarters(node)).filter(|(_, node)| !node.is_empty());
            let (quarter, chosen): (u8, Id) = random.choice(Vec::from_iter(occupied))?;
            node = chosen;
            corner =
                corner.plus([quarter % 2, quarter / 2].map(|half| BigInt::from(half) << level));
        }
        Some(corner)
    }

    /// How many squares of a level have cells, or `u64::MAX` if that is less.
    pub fn count_occupied(&self, square_level: u32) -> u64 {
        let top = self.root().level;
        self.fold(0, |node| match node {
            Folded::Branch(level, parts) if level > square_level || level == top => {
                parts.into_iter().fold(0, u64::saturating_add)
            }
            _ => 1,
        })
    }

    /// The top-left cell of each square of a level that has cells, if they are not too many to be
    /// taken one by one.
    pub fn occupied_squares(&self, level: u32) -> Result<Vec<BigPoint>> {
        if self.count_occupied(REGION_LEVEL) > MAX_SQUARES {
            return Err(Error::Limit(format!(
                "the pattern's {} cells are too many to take one by one: the limit is {} squares of 128x128 with cells in them",
                self.population().brief(),
                format::grouped(MAX_SQUARES)
            ))
            .with_remedy(Remedy::Macrocell));
        }
        let (mut corners, top) = (Vec::new(), self.root().level - 1);
        for (quarter, node) in (0..).zip(self.store.quarters(self.root().node)) {
            let place = Point { x: quarter % 2 - 1, y: quarter / 2 - 1 }.into();
            self.list_occupied(node, top.saturating_sub(level), place, &mut corners);
        }
        Ok(corners.into_iter().map(|at| at.map(|at| at << level).plus(TREE_ORIGIN)).collect())
    }

    /// Adds the places of the nodes that are `depth` levels below one.
    fn list_occupied(&self, node: Id, depth: u32, place: BigPoint, places: &mut Vec<BigPoint>) {
        match depth {
            _ if node.is_empty() => {}
            0 => places.push(place),
            _ => {
                for (quarter, node) in (0..).zip(self.store.quarters(node)) {
                    if !node.is_empty() {
                        let place =
                            place.map(|at| at << 1).plus(Point { x: quarter % 2, y: quarter / 2 });
                        with_stack(depth, || self.list_occupied(node, depth - 1, place, places));
                    }
                }
            }
        }
    }

    /// A region whose bounds are exactly those of the cells, and the point that it is counted from.
    /// That is (0, 0) unless the cells are far from there.
    pub fn region(&self) -> Result<(Region, BigPoint)> {
        let Some(bounds) = self.bounds() else { return Ok(Default::default()) };
        let corners = self.occupied_squares(REGION_LEVEL)?;
        let origin = if bounds.near().is_some() { BigPoint::ORIGIN } else { bounds.corner.clone() };
        let Some(bounds) = bounds.counted_from(&origin) else {
            return Err(Error::Limit("the pattern is past the limit of 2^60 cells across".into())
                .with_remedy(Remedy::Macrocell));
        };
        let square = |corner: BigPoint| {
            let corner = corner.minus(&origin);
            let [x, y] = corner.axes().map(|at| at.to_i64().expect("it touches the bounds"));
            Rect::new(Point { x, y }, 1 << REGION_LEVEL, 1 << REGION_LEVEL).intersection(bounds)
        };
        Ok((Region::covering(corners.into_iter().filter_map(square), bounds), origin))
    }
}
