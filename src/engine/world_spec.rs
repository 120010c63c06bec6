//! The space and the rule of a world.

use crate::grid::{Edges, Size, Space, Topology, Twist};
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::{Count, Result};

/// The fixed parameters of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorldSpec {
    pub space: Space,
    pub rule: Rule,
}

impl WorldSpec {
    /// The world as an engine for grids takes it, or `None` if it is unbounded.
    pub fn grid(self) -> Option<GridSpec> {
        self.space.grid().map(|topology| GridSpec::on(topology, self.rule))
    }

    /// The world as an engine for grids takes it. An unbounded world is refused.
    pub fn require_a_grid(self) -> Result<GridSpec> {
        let Some(grid) = self.grid() else {
            refuse!("this needs a bounded grid, and the world is a {}", self.space)
        };
        Ok(grid)
    }

    pub fn is_unbounded(self) -> bool {
        self.space.is_unbounded()
    }

    /// Whether only the engines for grids can step it. Hashlife and sparse step patches that have
    /// no edges, under rules of the nearest neighbours.
    pub fn needs_a_dense_engine(self) -> bool {
        match self.space {
            Space::Grid(_) | Space::Strip(_) => true,
            Space::Plane => self.rule.is_range_rule(),
        }
    }

    /// Refuses a space that the rule cannot have.
    pub fn check(self) -> Result<()> {
        let rule = self.rule;
        match self.space {
            Space::Grid(topology) => GridSpec::on(topology, rule).check(),
            Space::Strip(_) if rule.is_range_rule() => {
                refuse!("a range rule such as {rule} needs a plain torus, dead edges or the plane")
            }
            Space::Strip(_) | Space::Plane if !self.has_a_uniform_background() => {
                refuse!("{rule} changes empty space, so it needs a bounded grid")
            }
            Space::Strip(_) | Space::Plane => Ok(()),
        }
    }

    /// Whether the cells far from the pattern stay all alike, in a way that can be tracked. An
    /// unbounded world needs that. Under birth on zero, the cells beside a dead edge would differ
    /// from the rest.
    pub fn has_a_uniform_background(self) -> bool {
        let can_be_tracked = !self.rule.is_state_rule() && self.space.edges() != Edges::Dead;
        !self.rule.births_on_zero() || can_be_tracked
    }

    /// The last generation that it can reach.
    pub fn last_generation(self) -> Count {
        match self.space {
            Space::Grid(_) => u64::MAX.into(),
            Space::Strip(_) | Space::Plane => Count::power_of_two(Count::MAX_EXPONENT),
        }
    }
}

/// The fixed parameters of a world on a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridSpec {
    pub size: Size,
    pub edges: Edges,
    /// It matters only if the edges are twisted.
    pub twist: Twist,
    pub rule: Rule,
}

impl GridSpec {
    pub fn new(size: Size, edges: Edges, rule: Rule) -> Self {
        Self::on(Topology::new(size, edges), rule)
    }

    pub fn on(Topology { size, edges, twist }: Topology, rule: Rule) -> Self {
        Self { size, edges, twist, rule }
    }

    /// Refuses a size that the edges cannot have, and a size or edges that the rule cannot have.
    pub fn check(self) -> Result<()> {
        let Self { size, rule, .. } = self;
        if self.edges == Edges::Sphere && size.width() != size.height() {
            refuse!("a sphere is square, and {size} is not");
        }
        if rule.is_range_rule() && self.edges.is_twisted() {
            refuse!("a range rule such as {rule} needs a plain torus, dead edges or the plane");
        }
        let least_side = 2 * rule.range();
        if rule.is_range_rule() && size.width().min(size.height()) < least_side {
            refuse!(
                "under a rule of range {}, each side needs at least {least_side} cells, and the world is {size}",
                rule.range()
            );
        }
        Ok(())
    }

    /// The most generations that can be stepped from one [border](super::border), or `None` if the
    /// edges are not twisted.
    ///
    /// The cells of a mirrored or turned copy go on as the grid's own do only if the rule is the same
    /// every way round. And the border reaches no further than the nearest copies.
    pub fn border_depth(self) -> Option<u32> {
        /// As deep as the longest pass of any engine.
        const DEEPEST: u32 = 64;
        if !self.edges.is_twisted() {
            return None;
        }
        let copies_keep_pace = self.edges == Edges::ShiftedTorus || self.rule.is_isotropic();
        Some(if copies_keep_pace {
            DEEPEST.min(self.size.width()).min(self.size.height())
        } else {
            1
        })
    }

    pub fn topology(self) -> Topology {
        Topology { size: self.size, edges: self.edges, twist: self.twist }
    }

    pub fn space(self) -> Space {
        Space::Grid(self.topology())
    }
}

impl From<GridSpec> for WorldSpec {
    fn from(grid: GridSpec) -> Self {
        Self { space: grid.space(), rule: grid.rule }
    }
}
