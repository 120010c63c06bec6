//! Identifies and counts patterns as they would behave on an unbounded plane.

mod census;
mod identify;
mod names;
mod separate;
mod sparse_pattern;

pub use census::Census;
pub use identify::{Cycle, Fate, GENERATIONS, identify};
pub use sparse_pattern::SparsePattern;
