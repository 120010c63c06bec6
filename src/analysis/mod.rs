//! Questions about patterns as they would be on the open plane.

mod census;
mod identify;
mod names;
mod sparse_pattern;

pub use census::Census;
pub use identify::{Cycle, Fate, GENERATIONS, identify};
pub use sparse_pattern::SparsePattern;
