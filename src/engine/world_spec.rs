//! The size, edges and rule of a world.

use crate::grid::{Edges, Size, Topology, Twist};
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::{Count, Result};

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

    pub fn plane(rule: Rule) -> Self {
        Self::on(Topology::PLANE, rule)
    }

    /// Refuses a grid that the rule cannot have, or that its edges cannot.
    pub fn check(self) -> Result<()> {
        let (size, rule) = (self.size, self.rule);
        if self.edges == Edges::Sphere && size.width() != size.height() {
            refuse!("a sphere is square, and {size} is not");
        }
        if rule.range_rule().is_some() && self.edges.is_twisted() {
            refuse!("a range rule such as {rule} needs a plain torus, dead edges or the plane");
        }
        if rule.range_rule().is_some() && size.width().min(size.height()) < 2 * rule.range() {
            refuse!(
                "under a rule of range {}, each side needs at least {} cells, and the world is {size}",
                rule.range(),
                2 * rule.range()
            );
        }
        Ok(())
    }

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
