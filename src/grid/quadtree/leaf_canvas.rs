//! Builds a tree from cells that come in any order, as a pattern file's do.

use foldhash::{HashMap, HashSet};

use super::cells::{SIDE, locate, rows_mut};
use super::leaf::{LEAF_LEVEL, LeafLayer};
use super::tree::Quadtree;
use crate::grid::{BigPoint, Cell, Point};

/// Gathers cells that come in any order, and then makes a tree of them.
pub struct LeafCanvas {
    layers: usize,
    /// The place of the leaf that has the canvas's (0, 0). All other places are counted from it.
    origin_leaf: BigPoint,
    /// Where the canvas's (0, 0) is in that leaf.
    offset: Point,
    /// For the place of each leaf, where its layers begin in `leaves`.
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

    /// Sets each of the 64 cells from `at` eastwards whose bit is set in `which`.
    pub fn set_many(&mut self, at: Point, which: u64, cell: Cell) {
        let Point { x, y } = at.plus(self.offset);
        // The 64 cells may lie across three leaves.
        let which = u128::from(which) << x.rem_euclid(SIDE);
        let by_leaf = [0, 1, 2].map(|leaf| (which >> (SIDE * leaf)) as u32);
        for (column, bits) in (x >> LEAF_LEVEL..).zip(by_leaf) {
            if bits == 0 {
                continue;
            }
            let leaf = self.leaf_mut(Point { x: column, y: y >> LEAF_LEVEL });
            for (layer, words) in leaf.iter_mut().enumerate() {
                let row = &mut rows_mut(words)[y.rem_euclid(SIDE) as usize];
                *row = if cell.in_layer(layer) { *row | bits } else { *row & !bits };
            }
        }
    }

    /// The layers of the leaf at a place, which is added if it is new.
    #[inline]
    fn leaf_mut(&mut self, place: Point) -> &mut [LeafLayer] {
        let end = self.leaves.len();
        let start = *self.starts.entry(place).or_insert(end);
        if start == end {
            self.leaves.resize(end + self.layers, LeafLayer::default());
        }
        &mut self.leaves[start..][..self.layers]
    }

    /// Each leaf's layers, with its place counted from the leaf that has the canvas's (0, 0).
    pub fn leaves(&self) -> impl Iterator<Item = (Point, &[LeafLayer])> {
        self.starts.iter().map(|(&place, &start)| (place, &self.leaves[start..][..self.layers]))
    }

    /// About how many branches its tree has at each level, from the lowest up to the first level that
    /// has four or fewer. Equal branches are not counted as one.
    pub fn branches_by_level(&self) -> impl Iterator<Item = usize> + use<> {
        let parent = |place: &Point| Point { x: place.x >> 1, y: place.y >> 1 };
        let lowest_level: HashSet<Point> = self.starts.keys().map(parent).collect();
        let level_above = move |places: &HashSet<Point>| {
            (places.len() > 4).then(|| places.iter().map(parent).collect())
        };
        std::iter::successors(Some(lowest_level), level_above).map(|places| places.len())
    }

    pub fn into_tree(self) -> Quadtree {
        let mut tree = Quadtree::new(self.layers);
        let leaves =
            self.leaves().map(|(place, layers)| (place, tree.store.add_leaf(layers))).collect();
        tree.set_leaves(&self.origin_leaf, leaves);
        tree
    }
}
