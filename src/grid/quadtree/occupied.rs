//! Finds the parts of a tree that have cells, for work that goes through them one by one.

use num_traits::ToPrimitive;

use super::leaf::LEAF_LEVEL;
use super::store::Id;
use super::tree::{Folded, Quadtree, TREE_ORIGIN, quarter_offset, with_stack};
use crate::grid::{BigPoint, Point, Rect, Region};
use crate::util::format;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// A tree's region is made of squares of this level, which are 128x128.
const REGION_LEVEL: u32 = 7;
/// A pattern is taken cell by cell only if it has cells in at most this many of those squares.
const MAX_SQUARES: u64 = 1 << 22;

impl Quadtree {
    /// The top-left cell of a random leaf that has cells, if any has. At each branch, all the quarters
    /// that have cells are equally likely.
    pub fn random_leaf(&self, random: &mut fastrand::Rng) -> Option<BigPoint> {
        let mut node = self.root().node;
        let mut corner = self.root().corner();
        for quarter_level in (LEAF_LEVEL..self.root().level).rev() {
            let quarters = self.store.quarters(node).into_iter().enumerate();
            let occupied = Vec::from_iter(quarters.filter(|(_, node)| !node.is_empty()));
            let (quarter, chosen) = random.choice(occupied)?;
            node = chosen;
            corner = corner.plus(quarter_offset(quarter, quarter_level));
        }
        Some(corner)
    }

    /// How many squares of a level have cells, but at most `u64::MAX`.
    pub fn count_occupied(&self, square_level: u32) -> u64 {
        // However small the root is, its quarters lie in four different squares.
        let root_level = self.root().level;
        self.fold(0, |node| match node {
            Folded::Branch(level, counts) if level > square_level || level == root_level => {
                counts.into_iter().fold(0, u64::saturating_add)
            }
            Folded::Branch(..) | Folded::Leaf(_) => 1,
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
        let depth = (self.root().level - 1).saturating_sub(level);
        let mut places = Vec::new();
        for (quarter, node) in (0..).zip(self.store.quarters(self.root().node)) {
            if !node.is_empty() {
                let place = Point { x: quarter % 2 - 1, y: quarter / 2 - 1 };
                self.list_occupied(node, place.into(), depth, &mut places);
            }
        }
        let corner_of = |place: BigPoint| place.map(|at| at << level).plus(TREE_ORIGIN);
        Ok(places.into_iter().map(corner_of).collect())
    }

    /// Adds to `places` those of the nodes that have cells and are `depth` levels below a node, which
    /// is not empty.
    fn list_occupied(&self, node: Id, place: BigPoint, depth: u32, places: &mut Vec<BigPoint>) {
        if depth == 0 {
            places.push(place);
            return;
        }
        for (quarter, node) in (0..).zip(self.store.quarters(node)) {
            if !node.is_empty() {
                let place = place.map(|at| at << 1).plus(Point { x: quarter % 2, y: quarter / 2 });
                with_stack(depth, || self.list_occupied(node, place, depth - 1, places));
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
        let square_within_bounds = |corner: BigPoint| {
            let corner = corner.minus(&origin);
            let [x, y] = corner.axes().map(|at| at.to_i64().expect("it touches the bounds"));
            Rect::new(Point { x, y }, 1 << REGION_LEVEL, 1 << REGION_LEVEL).intersection(bounds)
        };
        let squares = corners.into_iter().filter_map(square_within_bounds);
        Ok((Region::covering(squares, bounds), origin))
    }
}
