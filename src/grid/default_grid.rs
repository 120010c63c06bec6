//! A torus that stands in for the plane.

use super::BigPoint;

/// The torus that a pattern gets when nothing says what its world is. Until the pattern reaches an
/// edge, its cells are those that it would have on the plane.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DefaultGrid {
    /// Where the grid's (0, 0) is in the pattern's own coordinates.
    pub origin: BigPoint,
    pub reached_edge: bool,
}
