//! What is seen across each kind of edge, written out case by case.

use crate::engine::GridSpec;
use crate::grid::{Axis, Edges};

/// The column and row of the cell that is seen at a position, or `None` past a dead edge. Both are
/// counted from the grid's top left cell. Across a twisted edge, the position must be only one step
/// off the grid.
pub fn cell_seen(world: &GridSpec, x: i64, y: i64) -> Option<(i64, i64)> {
    let width = i64::from(world.size.width());
    let height = i64::from(world.size.height());
    let is_beside = x < 0 || x >= width;
    let is_above_or_below = y < 0 || y >= height;
    if !is_beside && !is_above_or_below {
        return Some((x, y));
    }
    let shift = world.twist.shift;
    // A Klein bottle's shift counts as one cell, and only on an even side.
    let klein_shift = |side: i64| i64::from(side % 2 == 0 && shift % side != 0);
    // Each case gives a position that still has to be wrapped onto the grid.
    let (x, y) = match (world.edges, world.twist.along) {
        (Edges::Dead | Edges::None, _) => return None,

        // One pair of edges is joined with a shift.
        (Edges::ShiftedTorus, Axis::Width) if y < 0 => (x - shift % width, y),
        (Edges::ShiftedTorus, Axis::Width) if y >= height => (x + shift % width, y),
        (Edges::ShiftedTorus, Axis::Height) if x < 0 => (x, y - shift % height),
        (Edges::ShiftedTorus, Axis::Height) if x >= width => (x, y + shift % height),

        // One pair of edges is joined in reverse.
        (Edges::Klein, Axis::Width) if is_above_or_below => (width - 1 - x - klein_shift(width), y),
        (Edges::Klein, Axis::Height) if is_beside => (x, height - 1 - y - klein_shift(height)),

        // The other pair is joined as a torus's edges are.
        (Edges::Torus | Edges::ShiftedTorus | Edges::Klein, _) => (x, y),

        // On the last two surfaces, a corner cell is its own diagonal neighbour.
        (Edges::CrossSurface | Edges::Sphere, _) if is_beside && is_above_or_below => {
            (x.clamp(0, width - 1), y.clamp(0, height - 1))
        }

        // Both pairs of edges are joined in reverse.
        (Edges::CrossSurface, _) if is_beside => (x, height - 1 - y),
        (Edges::CrossSurface, _) => (width - 1 - x, y),

        // The top edge is joined to the left edge, and the bottom edge to the right edge.
        (Edges::Sphere, _) if y < 0 => (0, x),
        (Edges::Sphere, _) if x < 0 => (y, 0),
        (Edges::Sphere, _) if is_beside => (y, height - 1),
        (Edges::Sphere, _) => (width - 1, x),
    };
    Some((x.rem_euclid(width), y.rem_euclid(height)))
}
