//! Reads and writes cells by Python's `[row, column]`.

use num_bigint::BigInt;

use crate::grid::{BigPoint, Size};
use crate::{Result, Simulation};

/// A cell as Python indexes it. On a grid the indices count from the top-left cell, and in an
/// unbounded world they are the coordinates.
pub struct Place {
    /// The index on the y axis.
    pub row: BigInt,
    /// The index on the x axis.
    pub column: BigInt,
}

impl Place {
    pub(super) fn of(point: BigPoint, world: &Simulation) -> Self {
        let BigPoint { x, y } = point.minus(origin(world));
        Self { row: y, column: x }
    }

    pub(super) fn into_point(self, world: &Simulation) -> BigPoint {
        origin(world).plus([self.column, self.row])
    }
}

/// The coordinates of Python's `[0, 0]`.
fn origin(world: &Simulation) -> BigPoint {
    world.world().space.grid().map_or(BigPoint::ORIGIN, |grid| grid.size.rect().corner().into())
}

/// The top-left corner of the rectangle around the cells, and the place just past its bottom-right
/// corner. `None` if there are no cells.
pub fn bounds(world: &mut Simulation) -> Result<Option<(Place, Place)>> {
    let Some(bounds) = world.reader().bounds()? else { return Ok(None) };
    Ok(Some((Place::of(bounds.corner, world), Place::of(bounds.end, world))))
}

/// Fills an array of zeros with the states of a rectangle that has this top-left corner.
pub fn read(world: &mut Simulation, corner: Place, size: Size, states: &mut [u8]) -> Result<()> {
    world.read_states(&corner.into_point(world), size, states)
}

/// Replaces the cells of a rectangle that has this top-left corner.
pub fn write(world: &mut Simulation, corner: Place, size: Size, states: &[u8]) -> Result<()> {
    world.write_states(&corner.into_point(world), size, states)
}
