//! Builds a tree from cells that come in any order, as a pattern file's do.

use foldhash::{HashMap, HashSet};

use super::cells::{SIDE, locate, rows_mut};
use super::store::{LEAF_LEVEL, LeafLayer};
use super::tree::Quadtree;
use crate::grid::{BigPoint, Cell, Point};

/// Gathers cells that come in any order, and then makes a tree of them.
pub struct LeafCanvas {
    layers: usize,
    /// The column and row of the leaf that has the canvas's (0, 0).
    origin_leaf: BigPoint,
    /// Where the canvas's (0, 0) is in that leaf.
    offset: Point,
    /// Where each leaf's layers begin in `leaves`.
    starts: HashMap<Point, usize>,
    leaves: Vec<LeafLayer>,
}

impl LeafCanvas {
    /// `origin` is where its (0, 0) lies on the plane.
    pub fn new(layers: usize, origin: &BigPoint) -> Self {
        let (origin_leaf, offset) = locate(origin);
        Self { layers, origin_leaf, offset, starts: HashMap::default(), leaves: Vec::new() }
    }

    /// The memory that it has taken for cells.
    pub fn bytes(&self) -> u64 {
        size_of_val(&self.leaves[..]) as u64
    }

    /// As [`Cells::set_many`](crate::grid::Cells::set_many).
    pub fn set_many(&mut self, at: Point, which: u64, cell: Cell) {
        let (x, y) = (at.x + self.offset.x, at.y + self.offset.y);
        let which = u128::from(which) << x.rem_euclid(SIDE);
        for (column, bits) in
            (x >> LEAF_LEVEL..).zip([0, 1, 2].map(|part| (which >> (SIDE * part)) as u32))
        {
            if bits == 0 {
                continue;
            }
            let end = self.leaves.len();
            let start = *self.starts.entry(Point { x: column, y: y >> LEAF_LEVEL }).or_insert(end);
            self.leaves.resize(end.max(start + self.layers), LeafLayer::default());
            for (plane, own) in self.leaves[start..][..self.layers].iter_mut().enumerate() {
                let row = &mut rows_mut(own)[y.rem_euclid(SIDE) as usize];
                *row = if cell.in_layer(plane) { *row | bits } else { *row & !bits };
            }
        }
    }

    /// Each leaf's layers, with its column and row from the leaf that has the canvas's (0, 0).
    pub fn leaves(&self) -> impl Iterator<Item = (Point, &[LeafLayer])> {
        self.starts.iter().map(|(&place, &start)| (place, &self.leaves[start..][..self.layers]))
    }

    /// About how many branches its tree has at each level, from the lowest up to the last few.
    pub fn branches_by_level(&self) -> impl Iterator<Item = usize> + use<> {
        let parent = |place: &Point| Point { x: place.x >> 1, y: place.y >> 1 };
        let lowest: HashSet<Point> = self.starts.keys().map(parent).collect();
        let above = move |places: &HashSet<Point>| {
            (places.len() > 4).then(|| places.iter().map(parent).collect())
        };
        std::iter::successors(Some(lowest), above).map(|places| places.len())
    }

    pub fn into_tree(self) -> Quadtree {
        let mut tree = Quadtree::new(self.layers);
        let leaves =
            self.leaves().map(|(place, layers)| (place, tree.store.add_leaf(layers))).collect();
        tree.set_leaves(&self.origin_leaf, leaves);
        tree
    }
}
