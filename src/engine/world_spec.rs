//! The size, edges and rule of a world.

use crate::grid::{Edges, Size, Topology};
use crate::rule::Rule;

/// The fixed parameters of a world.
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
