//! The cells of the unbounded plane, as a quadtree in which equal squares are one node.
//!
//! A node of level n is a square of side 2^n. A leaf is of level 5, and a branch names its four
//! quarters. Quarters are always in reading order: north-west, north-east, south-west, south-east. So
//! quarter q is in column `q % 2` and row `q / 2`.
//!
//! The root's south-east quarter starts at (0, 1), as in a macrocell file. *Tree coordinates* are
//! counted from there, so that every node lies at a multiple of its side. A node's *place* is its
//! column and row among the nodes of its level, counted from the same point.
//!
//! | file | has |
//! |---|---|
//! | `atomics`, `table` | a hash table that many threads can add to |
//! | `leaf` | the forms of a leaf's cells |
//! | `store`, `collect` | the nodes, in two such tables, and their garbage collection |
//! | `tree` | a root in a store |
//! | `cells`, `edit`, `leaf_canvas` | reading and changing a tree's cells, and building a tree |
//! | `paste`, `turn`, `node_part` | laying one tree over another, turning a tree, and the part of a node that an edit reaches |
//! | `measure`, `difference` | counting, hashing and comparing |
//! | `squares`, `visit`, `occupied` | finding the nodes in a view, and those that have cells |

mod atomics;
mod cells;
mod collect;
mod difference;
mod edit;
mod leaf;
mod leaf_canvas;
mod measure;
mod node_part;
mod occupied;
mod paste;
mod squares;
mod store;
mod table;
mod tree;
mod turn;
mod visit;

#[cfg(test)]
mod tests;

pub use cells::leaf_cells;
pub use collect::Collection;
pub use leaf::{LEAF_LEVEL, LEAF_SIDE, LeafLayer, SmallLeaf, bits_of_row, state, states_of_row};
pub use leaf_canvas::LeafCanvas;
pub use squares::Squares;
pub use store::{BranchKey, Cursors, Full, Id, LeafForm, Memo, Store};
pub use table::{Cursor, InternTable, KeysOf};
pub use tree::{Folded, MAX_LEVEL, Quadtree, Root, TREE_ORIGIN, with_stack};
