//! Macrocell: HashLife's quadtree, a line for each distinct node, the root last.
//!
//! A node of level `n` is a square of 2^n cells a side. Nodes are numbered from 1 in the order of
//! their lines, and 0 is the empty node of any level. A two-state file's smallest nodes are 8x8
//! leaves, such as `.*$..*$***$`. Any other line is a level and four quarters, such as `4 1 0 0 2`,
//! and at level 1 those are the states of four cells.

mod read;
mod tree;
mod write;

pub use read::read;
pub use write::write;
