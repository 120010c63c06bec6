//! Golly's rule files: a table of transitions or a tree, with colours and names for the states.
//!
//! A `place` has `source`s, which are texts. A source has one `rule_file` or several, and each of
//! those is a list of `section`s. `transitions`, `tree` and `legend` parse the sections.

pub(super) mod legend;
pub(super) mod place;
mod rule_file;
pub(super) mod section;
pub(super) mod source;
pub(super) mod transitions;
pub(super) mod tree;

pub use source::MAX_BYTES;
pub use transitions::{TableSymmetry, Transition, TransitionField, TransitionTable};
pub use tree::RuleTree;
