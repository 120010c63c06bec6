//! The stream engine: HashLife for patterns in which streams of ships pass each other.
//!
//! Wherever two irregular streams go opposite ways, each of their relative positions is a new node. So
//! plain HashLife's work goes with the product of their lengths. Self-constructing patterns are made
//! of such streams. The way round that is Adam P. Goucher's StreamLife:
//!
//! - The cells are kept in two trees, and the recursion steps *pairs* of nodes, one from each. The
//!   second tree has the ships that head backwards, and the first has all else.
//! - If the [`lanes`](super::lanes) of a pair show that its two nodes cannot act on each other, each is
//!   stepped alone, by plain HashLife.
//! - Otherwise the recursion goes on. At the [`bottom`](super::bottom), a pair is merged and stepped,
//!   and its cells are sorted into the two trees again.
//!
//! It does not matter to the result which tree a cell is in. Only the test of the lanes must be exact.

use super::lane_table::LaneTable;
use crate::grid::quadtree::{Id, Quadtree, Root, Store};
use crate::rule::Rule;

pub struct Streams {
    pub lanes: LaneTable,
    /// Two nodes of the level of the tree's root, which have its cells between them. `None` until a step
    /// has sorted the cells.
    pub sorted: Option<[Id; 2]>,
}

impl Streams {
    /// Whether a rule's cells can be kept in two trees. Under any other, the stream engine is plain
    /// HashLife.
    pub fn suit(rule: Rule) -> bool {
        rule.is_plain() && !rule.births_on_zero()
    }

    pub fn new() -> Self {
        Self { lanes: LaneTable::new(), sorted: None }
    }

    /// The pair that has the cells of a tree.
    pub fn pair_of(&self, tree: &Quadtree) -> [Id; 2] {
        self.sorted.unwrap_or([tree.root().node, Id::EMPTY])
    }

    /// Gives a tree the cells of a pair of some level, which is the result of a step.
    pub fn set_pair(&mut self, tree: &mut Quadtree, pair: [Id; 2], level: u32) {
        let node = tree.store.union(pair, level);
        tree.set_root(Root { node, level });
        let tree_level = tree.root().level;
        let shrunk = |store: &mut Store, node| {
            (tree_level..level).fold(Root { node, level }, |root, _| store.shrunk(root)).node
        };
        self.sorted = Some(pair.map(|node| shrunk(&mut tree.store, node)));
        // No collection frees lanes, so they are all forgotten once they take much of the memory.
        if self.lanes.bytes() > tree.store.bytes() / 2 {
            self.lanes = LaneTable::new();
        }
    }
}
