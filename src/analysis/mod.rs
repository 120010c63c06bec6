//! Identifies and counts patterns as they would behave on an unbounded plane.
//!
//! Everything here works on a [`SparsePattern`], which is a sorted list of cells.
//!
//! | question | answered by |
//! |---|---|
//! | When does it repeat? | the three searches in [`period`] |
//! | Is it a still life, an oscillator or a spaceship? | [`identify()`], which gives a [`Cycle`] |
//! | Which objects is it made of? | the `splitter`, and for a whole world a [`Census`] |
//! | What does a soup leave? | a [`SettleRunner`], and [`Growth`] if the soup grows for ever |
//! | Which ships have left a soup that does not settle? | the [`SettleRunner`] again, with `escape` |
//! | What does any pattern become? | its [`Fate`], which uses `recurrence` for guns and puffers |

mod census;
mod change;
mod clusters;
mod configurations;
mod cycle;
mod disjoint_sets;
mod escape;
mod fate;
mod growth;
mod growth_code;
mod identification;
mod identify;
mod islands;
mod lifespan;
mod names;
mod object;
mod object_counts;
pub mod period;
mod population_log;
mod recurrence;
mod seams;
mod separate;
mod settle_runner;
mod settling;
mod signature;
mod sparse_cell;
mod sparse_pattern;
mod splitter;
mod statistics;
mod stepping;
mod velocity;
mod vicinity;
mod walls;

#[cfg(test)]
mod tests;

pub use census::Census;
pub use cycle::{Cycle, Frames};
pub use fate::{Fate, FateKind};
pub use growth::Growth;
pub use identification::{Identification, identify_in_words};
pub use identify::{IDENTIFY_GENERATIONS, identify};
pub use lifespan::Lifespan;
pub use names::name;
pub use object::Object;
pub use object_counts::ObjectCount;
pub use settle_runner::{RunBudget, RunEnd, SettleRunner};
pub use settling::prove_settling;
pub use sparse_pattern::SparsePattern;
pub use statistics::Statistics;
