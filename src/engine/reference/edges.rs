//! What is seen across each kind of edge, written out case by case.

use crate::engine::GridSpec;
use crate::grid::{Axis, Edges};

/// The cell that is seen at a position, counted from the grid's top left cell. Across a twisted edge
/// the position is one step off the grid.
pub fn cell_seen(world: &GridSpec, x: i64, y: i64) -> Option<(i64, i64)> {
    let (width, height) = (i64::from(world.size.width()), i64::from(world.size.height()));
    let (is_beside, is_above_or_below) = (x < 0 || x >= width, y < 0 || y >= height);
    if !is_beside && !is_above_or_below {
        return Some((x, y));
    }
    let shift = world.twist.shift;
    // A Klein bottle's shift counts as one cell, and only on an even side.
    let klein_shift = |side: i64| i64::from(side % 2 == 0 && shift % side != 0);
    let (x, y) = match (world.edges, world.twist.along) {
        (Edges::Dead | Edges::None, _) => return None,
        (Edges::ShiftedTorus, Axis::Width) if y < 0 => (x - shift % width, y),
        (Edges::ShiftedTorus, Axis::Width) if y >= height => (x + shift % width, y),
        (Edges::ShiftedTorus, Axis::Height) if x < 0 => (x, y - shift % height),
        (Edges::ShiftedTorus, Axis::Height) if x >= width => (x, y + shift % height),
        (Edges::Klein, Axis::Width) if is_above_or_below => (width - 1 - x - klein_shift(width), y),
        (Edges::Klein, Axis::Height) if is_beside => (x, height - 1 - y - klein_shift(height)),
        (Edges::Torus | Edges::ShiftedTorus | Edges::Klein, _) => (x, y),
        (Edges::CrossSurface | Edges::Sphere, _) if is_beside && is_above_or_below => {
            (x.clamp(0, width - 1), y.clamp(0, height - 1))
        }
        (Edges::CrossSurface, _) if is_beside => (x, height - 1 - y),
        (Edges::CrossSurface, _) => (width - 1 - x, y),
        (Edges::Sphere, _) if y < 0 => (0, x),
        (Edges::Sphere, _) if x < 0 => (y, 0),
        (Edges::Sphere, _) if is_beside => (y, height - 1),
        (Edges::Sphere, _) => (width - 1, x),
    };
    Some((x.rem_euclid(width), y.rem_euclid(height)))
}
