//! What an engine is made for.

use crate::grid::{Edges, Size, Topology};
use crate::rule::Rule;

/// All that is fixed about a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorldSpec {
    pub size: Size,
    pub edges: Edges,
    pub rule: Rule,
}

impl WorldSpec {
    pub fn topology(self) -> Topology {
        Topology { size: self.size, edges: self.edges }
    }
}
