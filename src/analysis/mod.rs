//! Identifies and counts patterns as they would behave on an unbounded plane.

mod blocks;
mod census;
mod change;
mod clusters;
mod cycle;
mod disjoint_sets;
mod fate;
mod follower;
mod growth;
mod growth_code;
mod identification;
mod identify;
mod lifespan;
mod names;
mod object;
mod recurrence;
mod separate;
mod settling;
mod sparse_pattern;
mod splitter;
mod statistics;
mod stepping;
mod texture;
mod velocity;
mod vicinity;
mod walls;

#[cfg(test)]
mod tests;

pub use census::{Census, ObjectCount};
pub use cycle::{Cycle, Frames};
pub use fate::{Fate, FateKind};
pub use follower::{Budget, Follower, RunEnd};
pub use growth::Growth;
pub use identification::Identification;
pub use identify::{GENERATIONS, Identity, identify};
pub use lifespan::Lifespan;
pub use names::name;
pub use settling::Settling;
pub use sparse_pattern::SparsePattern;
pub use statistics::Statistics;
