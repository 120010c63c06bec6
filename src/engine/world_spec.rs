//! The size, edges and rule of a world.

use crate::Count;
use crate::grid::{Edges, Size, Topology, Twist};
use crate::rule::Rule;

/// The fixed parameters of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorldSpec {
    pub size: Size,
    pub edges: Edges,
    pub twist: Twist,
 pub rule: Rule,
}

impl WorldSpec {
pub fn new(size: Size, edges: Edges, rule: Rule) -> Self {
Self::on(Topology::new(size, edges), rule)
}

pub fn on(Topology { size, edges, twist }: Topology, rule: Rule) -> Self {
Self { size, edges, twist, rule }
}

pub fn plane(rule: Rule) -> Self { Self::on(Topology::PLANE, rule) }

    pub fn is_plane(self) -> bool {
        self.topology().is_plane()
    }

    /// Whether its engine's dead cells are the pattern at this generation, on a background that is
    /// alive. The plane's engines never store that background.
    pub fn is_inverted(self, generation: &Count) -> bool {
        !self.is_plane() && self.rule.is_stored_complemented(generation.wrapping_u64())
    }

    /// The last generation that it can reach.
    pub fn last_generation(self) -> Count {
        if self.is_plane() { Count::power_of_two(Count::MAX_EXPONENT) } else { u64::MAX.into() }
    }

    pub fn topology(self) -> Topology {
        Topology { size: self.size, edges: self.edges, twist: self.twist }
    }
}
