//! Turns and mirrors a whole tree about its centre.

use super::cells::rows_mut;
use super::leaf::{LEAF_SIDE, LeafLayer};
use super::store::Id;
use super::tree::{Folded, Quadtree, Root};
use crate::grid::{Point, Turn, ones};

impl Quadtree {
    /// Its cells, turned about the top-left corner of the cell at [`TREE_ORIGIN`](super::TREE_ORIGIN).
    pub fn turned(&self, turn: Turn) -> Self {
        let mut turned = Self::new(self.store.layers());
        let node = self.fold(Id::EMPTY, |node| match node {
            Folded::Leaf(layers) => {
                let layers = Vec::from_iter(layers.iter().map(|&layer| turned_layer(layer, turn)));
                turned.store.add_leaf(&layers)
            }
            Folded::Branch(_, quarters) => {
                let mut moved = [Id::EMPTY; 4];
                for (quarter, node) in (0..).zip(quarters) {
                    let Point { x, y } = turn.within(Point { x: quarter % 2, y: quarter / 2 }, 2);
                    moved[(x + 2 * y) as usize] = node;
                }
                turned.store.add_branch(moved)
            }
        });
        turned.set_root(Root { node, level: self.root().level });
        turned
    }
}

fn turned_layer(mut layer: LeafLayer, turn: Turn) -> LeafLayer {
    let mut turned = LeafLayer::default();
    for (y, &row) in (0..).zip(&*rows_mut(&mut layer)) {
        for x in ones(row.into()) {
            let to = turn.within(Point { x, y }, LEAF_SIDE as i64);
            rows_mut(&mut turned)[to.y as usize] |= 1 << to.x;
        }
    }
    turned
}
