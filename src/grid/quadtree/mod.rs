//! The cells of the unbounded plane, as a quadtree in which equal squares are one node.
//!
//! A node of level n is a square of side 2^n. A leaf is of level 5, and a branch names its four
//! quarters. The root's south-east quarter starts at (0, 1), as in a macrocell file. *Tree
//! coordinates* are counted from there, so that every node lies at a multiple of its side.

mod atomic_array;
mod cells;
mod collect;
mod leaf_canvas;
mod measure;
mod squares;
mod store;
mod table;
mod tree;

#[cfg(test)]
mod tests;

pub use cells::leaf_cells;
pub use collect::Collection;
pub use leaf_canvas::LeafCanvas;
pub use squares::Squares;
pub use store::{Cursors, Full, Id, LEAF_LEVEL, LEAF_SIDE, LeafLayer, Memo, Store};
pub use tree::{Folded, MAX_LEVEL, Quadtree, Root, TREE_ORIGIN, with_stack};
